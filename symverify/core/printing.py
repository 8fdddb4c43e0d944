"""A tree as LaTeX, with the brackets that it needs to be read back as the same tree."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fractions import Fraction

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.functions import FUNCTIONS
from symverify.core.plaintext import plain_text
from symverify.core.sizes import is_hole
from symverify.core.statements import as_congruence
from symverify.core.units import UNITS

SIGNS = {
    "=": "=",
    "!=": r"\ne",
    "<": "<",
    "<=": r"\le",
    ">": ">",
    ">=": r"\ge",
    "propto": r"\propto",
    "approx": r"\approx",
    "preceq": r"\preceq",
    "prec": r"\prec",
    "succeq": r"\succeq",
    "succ": r"\succ",
}
_CONSTANTS = {"pi": r"\pi", "e": "e", "i": r"\mathrm{i}", "infinity": r"\infty"}
_OPERATORS = {x.Sum: r"\sum", x.Product: r"\prod", x.Maximum: r"\max", x.Minimum: r"\min"}
_NORMS = {"2": "", "F": "_F", "1": "_1", "inf": r"_\infty", "op": r"_{\mathrm{op}}"}
_ORDERS = {"O": "O", "o": "o", "Theta": r"\Theta", "Omega": r"\Omega"}
_TRAITS = {"lipschitz": "Lipschitz"}
_TALL = (r"\frac", r"\sum", r"\prod", r"\int", r"\begin", r"\binom")

# How tightly a node holds together. An open-ended one, such as a sum, swallows what follows it.
_STATEMENT, _SUM, _OPEN, _PRODUCT, _POWER, _ATOM = range(6)


def plain(expr: Expr) -> str:
    return plain_text(latex(expr))


def latex(expr: Expr) -> str:
    match expr:
        case x.Number():
            return _number(expr)
        case x.Constant():
            return _CONSTANTS[expr.name]
        case x.Symbol() if is_hole(expr):
            return _unnamed_size(expr)
        case x.Symbol() | x.Random() | x.Event() | x.Past():
            return fill(expr.name, expr.indices)
        case x.Apply():
            return fill(expr.name, expr.arguments)
        case x.Use():
            return fill(expr.definition.name, expr.arguments)
        case x.Call():
            return _call(expr)
        case x.Const():
            return r"\text{const}"
        case x.BigO():
            return f"O({latex(expr.variable if expr.order == 1 else expr.variable**expr.order)})"
        case x.Order():
            return r"\cdots" if expr.kind == "dots" else _ORDERS[expr.kind] + _bracket(latex(expr.bound))
        case x.Unit():
            return UNITS[expr.name].latex if expr.name in UNITS else rf"\text{{ {expr.name}}}"
        case x.PlusMinus():
            return (r"\mp " if expr.flipped else r"\pm ") + _within(expr.operand, _OPEN)
        case x.OneOf():
            return r" \text{ or } ".join(map(latex, expr.values))
        case x.Add():
            return latex(expr.terms[0]) + "".join(map(signed_term, expr.terms[1:]))
        case x.Neg():
            return "-" + _within(expr.operand, _OPEN)
        case x.Mul():
            return _product(expr.factors)
        case x.Div():
            return rf"\frac{{{latex(expr.numerator)}}}{{{latex(expr.denominator)}}}"
        case x.Power():
            is_log = isinstance(expr.base, x.Call) and expr.base.function == "log" and expr.exponent != x.TWO
            base = _bracket(latex(expr.base)) if is_log else _within(expr.base, _ATOM)
            return f"{base}^{{{_inline(expr.exponent)}}}"
        case x.Root():
            degree = "" if expr.degree == x.TWO else f"[{latex(expr.degree)}]"
            return rf"\sqrt{degree}{{{latex(expr.radicand)}}}"
        case x.Binder():
            return _binder(expr)
    return _matrix(expr) or _statement(expr) or _analysis(expr)


def signed_term(term: Expr) -> str:
    """A later term of a sum, with its sign."""
    if isinstance(term, x.Neg):
        return " - " + _within(term.operand, _OPEN)
    return f" {latex(term)}" if isinstance(term, x.PlusMinus) else " + " + _within(term, _OPEN)


def fill(name: str, arguments: Iterable[Expr]) -> str:
    """`name` with the arguments in place of its `#` marks."""
    first, *pieces = name.split("#")
    texts = [latex(argument) for argument in arguments][: len(pieces)]
    if "# #" in name and any(len(text) > 1 for text in texts):
        pieces = [", " if piece == " " else piece for piece in pieces]
    if first.endswith("(") and pieces[-1].endswith(")") and _is_tall("".join(texts)):
        first, pieces[-1] = first[:-1] + r"\left(", pieces[-1][:-1] + r"\right)"
    return first + "".join(text + piece for text, piece in zip(texts, pieces, strict=True))


def _is_tall(text: str) -> bool:
    return any(command in text for command in _TALL)


def _bracket(text: str, opening: str = "(", closing: str = ")") -> str:
    return rf"\left{opening}{text}\right{closing}" if _is_tall(text) else f"{opening}{text}{closing}"


def _tightness(expr: Expr) -> int:
    if x.is_statement(expr) and not isinstance(expr, (x.Event, x.Use)):
        return _STATEMENT
    match expr:
        case x.Add() | x.Neg() | x.PlusMinus() | x.Hadamard() | x.Kronecker():
            return _SUM
        case x.Call(function="mod" | "modular_inverse"):
            return _SUM
        case x.Stack() | x.At():
            return _POWER
        case x.Binder() | x.Derivative() | x.Antiderivative() | x.Cases():
            return _OPEN
        case x.Mul():
            return _OPEN if _tightness(expr.factors[-1]) == _OPEN else _PRODUCT
        case x.Number() if expr.value < 0:
            return _SUM
        case x.Number() if expr.value.denominator != 1 and expr.decimals is None:
            return _POWER
        case x.Div() | x.Power() | x.Transpose() | x.Root() | x.Call(function="factorial"):
            return _POWER
        case x.Symbol() | x.Random() if "^" in expr.name or expr.name.endswith("'"):
            return _POWER
        case x.Use() if "^" in expr.definition.name and not expr.definition.name.endswith(")"):
            return _POWER
    return _ATOM


def _within(expr: Expr, tightness: int) -> str:
    return latex(expr) if _tightness(expr) >= tightness else _bracket(latex(expr))


def enclosed(expr: Expr) -> str:
    """`expr` as a factor that others may follow."""
    return _within(expr, _PRODUCT)


def _inline(exponent: Expr) -> str:
    match exponent:
        case x.Div(numerator=x.Number() | x.Symbol() as top, denominator=x.Number() | x.Symbol() as bottom):
            return f"{latex(top)}/{latex(bottom)}"
        case x.Number(value=value, decimals=None):
            return str(value)
    return latex(exponent)


def _number(number: x.Number) -> str:
    value: Fraction = abs(number.value)
    sign = "-" if number.value < 0 else ""
    if number.decimals:
        whole, part = divmod(int(value * 10**number.decimals), 10**number.decimals)
        return f"{sign}{whole}.{part:0{number.decimals}}"
    if value.denominator == 1:
        return f"{sign}{value.numerator}"
    return rf"{sign}\frac{{{value.numerator}}}{{{value.denominator}}}"


def _product(factors: tuple[Expr, ...]) -> str:
    text = ""
    for position, factor in enumerate(factors, 1):
        part = _within(factor, _OPEN if position == len(factors) else _PRODUCT)
        # A number before a fraction of numbers would read as a mixed number.
        is_mixed = text[-1:].isdigit() and re.match(r"\\frac\{\d+\}\{\d+\}", part)
        text += (r" \cdot " if part[0].isdigit() or is_mixed else " ") + part if text else part
    return text


def _call(node: x.Call) -> str:
    if node.function == "factorial":
        (operand,) = node.arguments
        is_call = isinstance(operand, (x.Call, x.Trace, x.Determinant))
        return (_bracket(latex(operand)) if is_call else _within(operand, _ATOM)) + "!"
    if node.function in ("mod", "modular_inverse"):
        first, second = (_within(argument, _ATOM) for argument in node.arguments)
        return rf"{first}{'' if node.function == 'mod' else '^{-1}'} \bmod {second}"
    return fill(FUNCTIONS[node.function].latex, node.arguments)


def _listed(parts: Iterable[Expr]) -> str:
    return ", ".join(map(latex, parts))


def _matrix(expr: Expr) -> str:
    match expr:
        case x.Transpose():
            return _within(expr.operand, _ATOM) + r"^{\top}"
        case x.Trace():
            return r"\operatorname{tr}" + _bracket(latex(expr.operand))
        case x.Determinant():
            return r"\det" + _bracket(latex(expr.operand))
        case x.Diag():
            return r"\operatorname{diag}" + _bracket(latex(expr.operand))
        case x.Norm():
            return _bracket(latex(expr.operand), r"\lVert ", r"\rVert") + (_NORMS[expr.order] or "{}")
        case x.Hadamard():
            return rf"{_within(expr.left, _POWER)} \odot {_within(expr.right, _POWER)}"
        case x.Kronecker():
            return rf"{_within(expr.left, _POWER)} \otimes {_within(expr.right, _POWER)}"
        case x.Vec():
            return r"\operatorname{vec}" + _bracket(latex(expr.operand))
        case x.Inner():
            return _bracket(_listed(expr.children), r"\langle ", r"\rangle") + "{}"
        case x.Eigenvalue() | x.SingularValue():
            letter = r"\lambda" if isinstance(expr, x.Eigenvalue) else r"\sigma"
            return rf"{letter}_{{\{expr.which}}}" + _bracket(latex(expr.matrix))
        case x.Entry():
            return _entry(expr)
        case x.Identity():
            return r"\mathbf{I}"
        case x.Filled():
            return rf"\mathbf{{{expr.value}}}"
        case x.Blocks():
            rows = r" \\ ".join(" & ".join(map(latex, row)) for row in expr.rows)
            return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"
    return ""


def _entry(entry: x.Entry) -> str:
    indices = [entry.row] if entry.column == x.ONE and _is_vector(entry.matrix) else [entry.row, entry.column]
    texts = [":" if index is None else latex(index) for index in indices]
    subscript = (" " if all(text.isalpha() and len(text) == 1 for text in texts) else ",").join(texts)
    matrix = latex(entry.matrix)
    if not isinstance(entry.matrix, (x.Symbol, x.Random, x.Use)) or "_" in matrix or "(" in matrix:
        return f"{_bracket(matrix, '[', ']')}_{{{subscript}}}"
    for bold in (r"\mathbf{", r"\boldsymbol{"):
        if matrix.startswith(bold) and matrix.index("}") == len(matrix) - 1 and None not in indices:
            matrix = matrix[len(bold) : -1]
    return f"{matrix}_{{{subscript}}}"


def _is_vector(matrix: Expr) -> bool:
    return not isinstance(matrix, (x.Symbol, x.Random)) or matrix.shape.columns == x.ONE


def _statement(expr: Expr) -> str:
    match expr:
        case x.Relation() if (parts := as_congruence(expr)) is not None:
            return rf"{latex(parts[0])} \equiv {latex(parts[1])} \pmod{{{latex(parts[2])}}}"
        case x.Relation(right=x.OneOf(values=values)):
            return r" \text{ or } ".join(latex(expr.replace(right=value)) for value in values)
        case x.Relation():
            return f"{latex(expr.left)} {SIGNS[expr.sign]} {latex(expr.right)}"
        case x.And() | x.Or() if _is_set(expr):
            sign = r" \cap " if isinstance(expr, x.And) else r" \cup "
            return sign.join(map(_set_operand, expr.parts))
        case x.Not() if _is_set(expr):
            return _within(expr.operand, _ATOM) + "^{c}"
        case x.And():
            parts_of = (_bracket(latex(p)) if isinstance(p, x.Or) else latex(p) for p in expr.parts)
            return r" \text{ and } ".join(parts_of)
        case x.Or():
            return r" \text{ or } ".join(map(latex, expr.parts))
        case x.Not():
            return r"\text{not } " + _bracket(latex(expr.operand))
        case x.Has():
            words = ", ".join(str(flag.name).lower().replace("_", " ") for flag in expr.property)
            return rf"{latex(expr.matrix)} \text{{ is {words}}}"
        case x.Independent():
            return rf"{_listed(expr.left)} \perp {_listed(expr.right)}{_given(expr.given)}"
        case x.Sample():
            return rf"{_listed(expr.members)} \text{{ are {'i.i.d.' if expr.identical else 'independent'}}}"
        case x.Delta():
            return fill(r"\delta_{# #}", expr.children)
        case x.Indicator():
            return rf"\mathbb{{1}}[{latex(expr.condition)}]"
        case x.Cases():
            rows = r" \\ ".join(
                latex(value)
                + (r" & \text{otherwise}" if guard is None else rf" & \text{{if }} {latex(guard)}")
                for value, guard in expr.branches
            )
            return rf"\begin{{cases}} {rows} \end{{cases}}"
    return ""


def _is_set(expr: Expr) -> bool:
    """Whether it is made of named events, which are combined as sets."""
    if isinstance(expr, (x.ForAll, x.Exists)):
        return _is_set(expr.body)
    return isinstance(expr, x.Event) or (
        isinstance(expr, (x.And, x.Or, x.Not)) and all(map(_is_set, expr.children))
    )


def _set_operand(expr: Expr) -> str:
    return latex(expr) if isinstance(expr, (x.Event, x.Not)) else _bracket(latex(expr))


def _continuous(expr: x.Continuous) -> str:
    variable, body = latex(expr.variable), latex(expr.body)
    if isinstance(expr, x.Optimum):
        operator = rf"\arg\{expr.kind[3:]}" if expr.kind.startswith("arg") else rf"\{expr.kind}"
        where = "" if expr.where is None else f" : {latex(expr.where)}"
        return f"{operator}_{{{variable}{where}}} {_within(expr.body, _OPEN)}"
    where = "" if expr.where is None else rf" \text{{ with }} {latex(expr.where)}"
    if not isinstance(expr, x.Trait):
        return rf"{body} \text{{ for all }} {variable}{where}"
    words = ("strictly " if expr.strict else "") + _TRAITS.get(expr.kind, expr.kind)
    constant = "" if expr.constant is None else rf"}} {_within(expr.constant, _POWER)}\text{{-"
    return rf"{body} \text{{ is {constant}{words} in }} {variable}{where}"


def _given(given: tuple[Expr, ...]) -> str:
    return rf" \mid {_listed(given)}" if given else ""


def _between(expr: x.Ranged) -> str:
    if expr.upper == x.INFINITY:
        return rf"{latex(expr.variable)} \ge {latex(expr.lower)}"
    if expr.lower == -x.INFINITY:
        return rf"{latex(expr.variable)} \le {latex(expr.upper)}"
    return rf"{latex(expr.lower)} \le {latex(expr.variable)} \le {latex(expr.upper)}"


def _binder(expr: x.Binder) -> str:
    variable, body = latex(expr.variable), _within(expr.body, _OPEN)
    match expr:
        case x.Continuous():
            return _continuous(expr)
        case x.ForAll() | x.Exists() if _is_set(expr) and expr.where is None:
            operator = r"\bigcap" if isinstance(expr, x.ForAll) else r"\bigcup"
            ends = "}" if is_hole(expr.upper) else f"={latex(expr.lower)}}}^{{{latex(expr.upper)}}}"
            return f"{operator}_{{{variable}{ends} {_set_operand(expr.body)}"
        case x.Exists():
            return rf"{latex(expr.body)} \text{{ for some }} {_between(expr)}"
        case x.ForAll():
            is_whole = is_hole(expr.upper) or (expr.lower, expr.upper) == (-x.INFINITY, x.INFINITY)
            limits = [] if is_whole else [_between(expr)]
            limits += [] if expr.where is None else [latex(expr.where)]
            return latex(expr.body) + (r" \text{ for } " + ", ".join(limits) if limits else "")
        case x.Ranged():
            operator = _OPERATORS[type(expr)]
            where = "" if expr.where is None else f", {latex(expr.where)}"
            if is_hole(expr.upper):
                return f"{operator}_{{{variable}{where}}} {body}"
            if isinstance(expr, (x.Maximum, x.Minimum)):
                return f"{operator}_{{{_between(expr)}{where}}} {body}"
            return f"{operator}_{{{variable}={latex(expr.lower)}{where}}}^{{{latex(expr.upper)}}} {body}"
        case x.Stack():
            return f"{_bracket(latex(expr.body), '[', ']')}_{{{variable}=1}}^{{{latex(expr.size)}}}"
        case x.Integral():
            return rf"\int_{{{latex(expr.lower)}}}^{{{latex(expr.upper)}}} {body} \, \mathrm{{d}}{variable}"
        case x.Total():
            return (
                rf"\int {body} \, \mathrm{{d}}{variable}" if expr.integral else rf"\sum_{{{variable}}} {body}"
            )
        case x.Limit():
            side = "" if expr.side == "both" else f"^{expr.side}"
            return rf"\lim_{{{variable} \to {latex(expr.point)}{side}}} {body}"
    assert isinstance(expr, x.At)
    return rf"\left. {latex(expr.body)} \right|_{{{variable} = {latex(expr.value)}}}"


def _analysis(expr: Expr) -> str:
    match expr:
        case x.Derivative():
            return rf"\frac{{\partial}}{{\partial {latex(expr.variable)}}} {_within(expr.body, _OPEN)}"
        case x.Antiderivative():
            return rf"\int {_within(expr.body, _OPEN)} \, \mathrm{{d}}{latex(expr.variable)}"
        case x.Prime():
            head, bracket, rest = latex(expr.call).replace(r"\left(", "(", 1).partition("(")
            return head + "'" * expr.order + (r"\left(" if rest.endswith(r"\right)") else bracket) + rest
        case x.Expectation():
            return r"\mathbb{E}" + _bracket(latex(expr.body) + _given(expr.given), "[", "]")
        case x.Probability():
            return r"\mathbb{P}" + _bracket(latex(expr.event) + _given(expr.given))
        case x.Mean():
            return rf"\mathbb{{E}}_{{{latex(expr.under)}}}" + _bracket(latex(expr.body), "[", "]")
        case x.Covariance():
            name, parts = ("Var", [expr.left]) if expr.right is None else ("Cov", [expr.left, expr.right])
            return rf"\operatorname{{{name}}}" + _bracket(_listed(parts) + _given(expr.given))
        case x.Divergence():
            return r"\mathrm{KL}" + _bracket(rf"{latex(expr.left)} \,\|\, {latex(expr.right)}")
        case x.NormalDensity():
            return r"\mathcal{N}" + _bracket(latex(expr.point) + _given((expr.mean, expr.covariance)))
        case x.Outcome():
            value = latex(expr.value)
            is_member = "#" in expr.variable and isinstance(expr.value, (x.Symbol, x.Entry, x.Use))
            variable = expr.variable.replace("#", r"\cdot")
            return value if value == variable or is_member else f"{variable} = {value}"
    assert isinstance(expr, x.Density)
    parameters = f"; {_listed(expr.parameters)}" if expr.parameters else ""
    return expr.name + _bracket(_listed(expr.of) + _given(expr.given) + parameters)


def _unnamed_size(hole: x.Symbol) -> str:
    name, _, side = hole.name[1:].rpartition(" ")
    return rf"\operatorname{{{side}}}({name})" if name and side in ("rows", "columns") else r"\mathrm{size}"
