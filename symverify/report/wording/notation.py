"""Printing a tree for a reader who has only the page: notation that hides nothing, and notes on the rest."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.functions import FUNCTIONS
from symverify.core.printing import latex
from symverify.core.shapes import shape_of
from symverify.core.sizes import is_hole
from symverify.core.source import InputError
from symverify.core.traverse import rewrite, walk
from symverify.report.typeset.prose import Math, Phrase, formulas_in_a_list, in_a_list

_LETTERS = {x.E: ("e", r"\mathrm{e}"), x.PI: (r"\pi", r"\mathrm{pi}")}
_NAMED = {
    "normal_cdf": (r"\Phi", " is the standard normal distribution function"),
    "normal_pdf": (r"\varphi", " is the standard normal density"),
    "polygamma": (r"\psi^{(n)}", " is the polygamma function"),
    "beta": (r"\mathrm{B}", " is the beta function"),
}
_LAWS = {
    "Gamma": " takes a shape and a rate",
    "Exponential": " takes a rate",
    "Laplace": " takes a location and a scale",
    "Cauchy": " takes a location and a scale",
}
_BOLD = re.compile(r"\\(?:mathbf|boldsymbol)\{([^{}]*)\}")


class Notation:
    """For one derivation, whose `names` decide which short forms would be ambiguous."""

    def __init__(self, names: Collection[str] = ()) -> None:
        self._names = names

    def latex(self, expr: Expr) -> str:
        return latex(rewrite(expr, self._explicit))

    def _explicit(self, node: Expr) -> Expr:
        match node:
            case x.Identity() if not is_hole(node.size):
                return x.Symbol(r"\mathbf{I}_{#}", (node.size,), x.Shape(node.size, node.size))
            case x.Filled(value=1) if not any(map(is_hole, node.shape)):
                if node.shape.columns == x.ONE:
                    return x.Symbol(r"\mathbf{1}_{#}", (node.shape.rows,), node.shape)
                return x.Symbol(r"\mathbf{1}_{# \times #}", tuple(node.shape), node.shape)
            case x.Call(function="abs") if _is_matrix(node):
                # Bars around a square matrix are its determinant.
                return x.Apply(r"\operatorname{abs}(#)", node.arguments, _shape(node))
            case x.Prime(x.Apply() as call, 1 | 2) if _is_of_a_vector(call):
                operator = r"\nabla " if node.order == 1 else r"\nabla^{2} "
                return x.Apply(operator + call.name, call.arguments, _shape(node))
            case x.Transpose(x.Entry()):
                # Without brackets it could be a row of the transpose. A sum of one term gets them.
                return x.Transpose(x.Add((node.operand,)))
            case x.Power(x.Entry(column=column), x.Neg()) if column != x.ONE:
                return node.replace(base=x.Add((node.base,)))
            case x.Norm(order="2") if _is_matrix(node.operand):
                return node.replace(order="F")
            case x.Constant() if node in _LETTERS and _LETTERS[node][0] in self._names:
                return x.Symbol(_LETTERS[node][1])
            case x.Entry(matrix=x.Symbol() | x.Random() as matrix) if self._has_namesake(matrix.name):
                return node.replace(matrix=x.Add((matrix,)))
        return node

    def _has_namesake(self, name: str) -> bool:
        """Whether `w_i` would be taken for a member of a family `w`, and not for an entry of the bold one."""
        letter = _BOLD.sub(r"\1", name)
        return f"{letter}_{{#}}" in self._names or f"{letter}_{{# #}}" in self._names


def notes(expressions: Iterable[Expr]) -> list[Phrase]:
    """Clauses that explain the notation for which there is more than one convention."""
    nodes = [node for expr in expressions for node in walk(expr)]
    found = dict.fromkeys(note for node in nodes for note in _notes_on(node))
    heads = list(dict.fromkeys(_head(n) for n in nodes if isinstance(n, x.Call) and _shape(n) != x.SCALAR))
    verb = " acts" if len(heads) == 1 else " act"
    return [*([(*formulas_in_a_list(heads), verb + " entry by entry")] if heads else []), *found]


def _notes_on(node: Expr) -> Iterator[Phrase]:
    match node:
        case x.Call() if node.function in _NAMED:
            name, words = _NAMED[node.function]
            yield Math(name), words
        case x.Random() if node.law in _LAWS:
            yield Math(rf"\operatorname{{{node.law}}}"), _LAWS[node.law]
        case x.Indicator():
            yield Math(r"\mathbb{1}[\cdot]"), " is the indicator"
        case x.Stack():
            yield Math(r"[\cdot]_{i=1}^{n}"), " stacks ", Math("n"), " terms vertically"
        case x.Entry(row=None) | x.Entry(column=None):
            yield (f"a colon selects a whole {'column' if node.row is None else 'row'}",)
        case x.Norm(order="1" | "inf") if _is_matrix(node.operand):
            yield "the norm ", Math(latex(node.replace(operand=x.Symbol(r"\cdot")))), " is entrywise"
        case x.Relation(sign="<" | "<=" | ">" | ">=") if _shape(node.left) != x.SCALAR:
            yield ("inequalities hold entry by entry",)
        case x.Derivative() if x.SCALAR not in (_shape(node.body), _shape(node.variable)):
            yield (f"a Jacobian has one {'column' if node.transposed else 'row'} for each output",)
        case x.Derivative(variable=x.Symbol() as matrix) if (
            x.Property.SYMMETRIC in matrix.properties.implied()
        ):
            yield "a derivative by ", Math(latex(matrix)), " varies its entries independently"


def limit_notes(relation: Expr) -> Phrase:
    """Such as "as $h \\to 0$", for the order terms of a step."""
    orders = (node for node in walk(relation) if isinstance(node, x.Order | x.BigO))
    limits = dict.fromkeys((node.variable, getattr(node, "point", x.ZERO)) for node in orders)
    found = in_a_list([(Math(rf"{latex(variable)} \to {latex(point)}"),) for variable, point in limits])
    return found and ("as ", *found)


def _head(call: x.Call) -> str:
    pattern = r"\operatorname{abs}(#)" if call.function == "abs" and _is_matrix(call) else ""
    pattern = pattern or FUNCTIONS[call.function].latex
    return re.sub(r"\(#(, #)*\)$", "", pattern).replace("#", r"{\cdot}")


def _shape(expr: Expr) -> x.Shape:
    """A step whose shapes do not fit is printed too."""
    try:
        return shape_of(expr)
    except InputError:
        return x.SCALAR


def _is_of_a_vector(call: x.Apply) -> bool:
    """Whether it is a scalar function whose only argument is a vector, so that it has a gradient."""
    return call.shape == x.SCALAR and call.name.endswith("(#)") and _shape(call.arguments[-1]) != x.SCALAR


def _is_matrix(expr: Expr) -> bool:
    return x.ONE not in _shape(expr)
