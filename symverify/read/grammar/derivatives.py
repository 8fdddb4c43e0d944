"""Derivatives and gradients, and a bar that evaluates at a point."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.fitting import likely_shape
from symverify.core.plaintext import plain_text
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols
from symverify.read.grammar import dependence, name_matching, opaque
from symverify.read.grammar.state import unknown_size
from symverify.read.grammar.surroundings import Notice
from symverify.read.grammar.trees import is_counter, name_of, names_within
from symverify.read.names import letters
from symverify.read.names.glossary import Function
from symverify.read.names.name import Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Item,
    Items,
    Kind,
    find,
    has,
    is_one_name,
    is_only,
    letters_in,
    source,
    split,
    units,
)

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

_MARKS = (*v.DIFFERENTIALS, r"\partial")
_HESSIANS = ("H", r"\mathbf{H}")
OPENERS = frozenset({*_MARKS, *_HESSIANS, r"\nabla", r"\frac", r"\pdv", r"\dv", "("})
_HIGHEST_ORDER = 8


def derivative(p: Parser) -> Expr | None:
    item, start = p.peek(), p.position
    if item.kind is Kind.SIGN and item.text in (r"\nabla", r"\partial"):
        return _slashed(p) or _gradient(p)
    if item.text in _HESSIANS:
        return _hessian(p)
    if item.kind is Kind.LETTER:
        return _slashed(p) if item.text in _MARKS and not p.state.knows(item.text) else None
    if item.text == r"\frac" and _is_quotient(p, *(part.children for part in item.children)):
        p.take()
        return _quotient(p, item.children[0].children, item.children[1].children, start)
    if item.text in (r"\pdv", r"\dv"):
        return _physics(p, p.take(), start)
    if is_only(item.children, (r"\nabla",)) or item.text != "(" or p.peek(1).text != "(":
        return None
    return _gradient_at(p)


def _is_quotient(p: Parser, above: Items, below: Items) -> bool:
    if not above or len(below) < 2 or above[0].text not in _MARKS or below[0].text not in _MARKS:
        return False
    if above[0].text != "d":
        return True
    if below[1].kind is not Kind.LETTER or find(below, v.ADDING) is not None:
        return False
    # Beside a declared `d`, only the bare operator or a plain `dy/dx` is a derivative.
    return not p.state.is_settled("d") or len(units(below)) == 2 or len(units(above)) == 1


def _slashed(p: Parser) -> Expr | None:
    """`∂f/∂x`."""
    start, parts = p.position, units(p.items[p.position : p.position + 20])
    slash = next((n for n in (1, 2, 3) if n + 2 < len(parts) and parts[n][0].text == "/"), None)
    if slash is None or parts[slash + 1][0].text != parts[0][0].text or parts[0][0].text == r"\nabla":
        return None
    above = [item for part in parts[:slash] for item in part]
    below = [*parts[slash + 1], *parts[slash + 2]]
    if parts[slash + 2][0].kind is not Kind.LETTER or find(above, v.ADDING) is not None:
        return None
    p.position += len(above) + 1 + len(below)
    return _quotient(p, above, below, start)


def _order(raised: Items) -> int | None:
    is_small = len(raised) == 1 and raised[0].text in map(str, range(1, _HIGHEST_ORDER + 1))
    return int(raised[0].text) if is_small else None


def _quotient(p: Parser, above: Items, below: Items, start: int) -> Expr:
    mark = units(above)[0]
    order = _order(mark[1].children) if len(mark) == 2 and mark[1].text == "^" else None if mark[1:] else 1
    written: list[list[Item]] = []
    is_known = order is not None
    for unit in units(below):
        if unit[0].text == below[0].text and (not written or written[-1]):
            written.append([])
            is_known = is_known and all(script.text == "^" for script in unit[1:])
        else:
            written[-1] += unit
    variables: list[Items] = []
    for name in written:
        repeats = (
            _order(name[-1].children) if name and name[-1].text == "^" and order != len(written) else None
        )
        variables += [name[:-1]] * repeats if repeats else [name]
    if len(variables) == 1 and order is not None and len(units(below)[0]) == 2:
        variables *= order
    operand, point = above[len(mark) :], p.peek()
    if is_one_name(operand) and point.text == "(" and _is_point(point, variables):
        p.take()
        if not all(map(is_one_name, split(point.children))):
            return opaque.written(p, start, opaque.mentioned(p, [*operand, *point.children]))
        operand = [*operand, point]
    elif len(operand) == 1 and (bracket := _arguments_nearby(p, operand[0], variables)):
        operand = [*operand, *bracket]
    body = p.read(operand) if operand else _operand(p)
    if not is_known or len(variables) != order:
        return opaque.written(p, start, [body, *opaque.mentioned(p, [*mark[1:], *below[1:]])])
    return _differentiated(p, body, list(map(p.read, variables)), start)


def _arguments_nearby(p: Parser, name: Item, variables: list[Items]) -> Items:
    """In `∂f/∂x` beside `f(x, y)`, the `f` is that call."""
    state = p.state
    bracket = state.local.arguments.get(name.text) if name.kind is Kind.LETTER else None
    meaning = state.meaning(name.text)
    if (
        not bracket
        or state.latest_function(name.text)
        or (meaning is not None and not isinstance(meaning, Function))
    ):
        return ()
    own = {Name.of(letter).letter for letter in letters_in(bracket[0].children)}
    if name.text in state.bound or not all(one and Name.of(one[0].text).letter in own for one in variables):
        return ()
    state.guess(NotationGuess.SHORT_FOR, Name.of(name.text), plain_text(source([name, *bracket])))
    return bracket


def _is_point(bracket: Item, variables: list[Items]) -> bool:
    """Whether the bracket after `∂f/∂x` holds the arguments of `f`, and is no factor."""
    parts = split(bracket.children)
    return len(parts) > 1 or source(parts[0]) in map(source, variables)


def _physics(p: Parser, item: Item, start: int) -> Expr:
    parts = [part.children for part in item.children]
    count = parts.pop(0) if item.children[0].text == "[" else ()
    above = parts.pop(0) if len(parts) > 1 else ()
    body = p.read(above) if above else _operand(p)
    order = _order(count) if count else 1
    if order is None:
        return opaque.written(p, start, [body, *opaque.mentioned(p, [*count, *parts[0]])])
    return _differentiated(p, body, list(map(p.read, parts)) * order, start)


def _operand(p: Parser, is_gradient: bool = False) -> Expr:
    """The rest of the term, up to another derivative. An author may mean the next factor alone."""
    first = p.position

    def stop() -> bool:
        if not p.starts_operand() and not p.at_sign(*v.MULTIPLYING):
            return p.at_sign(r"\mid")
        if _starts_derivative(p.peek(p.at_sign(*v.MULTIPLYING))):
            return not p.state.otherwise(NotationGuess.DERIVATIVE_OF_DERIVATIVE, against_rule=True)
        done = units(p.items[first : p.position])
        is_call = len(done) == 2 and done[0][0].kind is Kind.LETTER and done[1][0].text == "("
        if len(done) > 1 + is_call or done[0][0].kind in (Kind.NUMBER, Kind.COMMAND):
            return False
        is_turned = is_call and bool(done[1][1:]) and is_only(done[1][-1].children, v.TRANSPOSES)
        is_closed = done[0][0].text == "[" and len(done[0]) == 1 and p.peek().text != "["
        return p.state.either(
            (is_gradient and is_turned) or is_closed,
            NotationGuess.DERIVATIVE_SHORT,
            NotationGuess.DERIVATIVE_LONG,
        )

    return p.terms(p.position, stop)


def _starts_derivative(item: Item) -> bool:
    if item.text == r"\frac":
        return all(part.children and part.children[0].text in _MARKS for part in item.children)
    return item.text in (r"\nabla", r"\partial", r"\pdv", r"\dv")


def _gradient(p: Parser) -> Expr:
    start, sign = p.position, p.take()
    lowered, raised = p.script("_"), p.script("^")
    if p.at_sign(r"\cdot", r"\times"):
        p.take()
        return opaque.written(p, start, [p.factor()])
    body = _operand(p, sign.text == r"\nabla")
    # In `∇f(x)^T`, the `T` is a transpose even where it is also a size.
    is_raised = isinstance(body, x.Power) and name_of(body.exponent) == "T" and p.peek(-2).text == "("
    is_turned = is_raised or (isinstance(body, x.Transpose) and likely_shape(body.operand) == x.SCALAR)
    body = body.children[0] if is_turned else body
    order = _order(raised) if raised else 1
    found: Expr | None = None
    if order is not None and is_one_name(lowered):
        found = _differentiated(p, body, [p.read(lowered)] * order, start)
    elif (
        order == 1
        and has(lowered, (",",))
        and all(map(is_one_name, split(lowered)))
        and sign.text == r"\nabla"
    ):
        found = x.Blocks(tuple((_differentiated(p, body, [p.read(part)], start),) for part in split(lowered)))
    elif order is not None and not lowered and sign.text == r"\nabla":
        found = _unnamed_gradient(p, body, order, start)
    if found is None:
        shape = unknown_size(opaque.text_since(p, start)) if sign.text == r"\nabla" else None
        return opaque.written(p, start, [body, *opaque.mentioned(p, [*lowered, *raised])], shape)
    if order == 2 and sign.text == r"\nabla" and p.state.undeclared:
        p.state.doubt(NotationDoubt.LAPLACIAN, within=body)
    return x.Transpose(found) if is_turned else found


def _unnamed_gradient(p: Parser, body: Expr, order: int, start: int) -> Expr | None:
    """`∇` is by the argument of its function, or by what the gradients around it are by."""
    state = p.state
    if isinstance(body, (x.Use, x.Apply)):
        name = body.name if isinstance(body, x.Apply) else body.definition.name
        if name.endswith("(#)") and len(body.arguments) == name.count("#"):
            if isinstance(body.arguments[-1], Symbol) and not body.arguments[-1].indices:
                return _differentiated(p, body, [body.arguments[-1]] * order, start)
            return x.Prime(body, order)
        scalars = [
            a for a in body.arguments if isinstance(a, Symbol) and a.shape == x.SCALAR and not a.indices
        ]
        is_several = len(set(scalars)) == len(body.arguments) > 1 and "_" not in name and "mid" not in name
        is_several = is_several and not any(one.name in state.clues.gradients for one in scalars)
        if is_several and order == 2:
            rows = (tuple(_differentiated(p, body, [a, b], start) for b in scalars) for a in scalars)
            return x.Blocks(tuple(rows))
        if is_several and order == 1:
            partials = [_differentiated(p, body, [scalar], start) for scalar in scalars]
            return x.Blocks(
                (tuple(partials),)
                if state.otherwise(NotationGuess.ROWS)
                else tuple((one,) for one in partials)
            )
    inside = names_within(body)
    for shown in (state.varied(), state.local.gradients.values(), state.clues.gradients.values()):
        candidates = [items for items in shown if name_matching.literal(items) in inside]
        if len(candidates) == 1:
            return _differentiated(p, body, [p.read(candidates[0])] * order, start)
    free = [
        symbol for name, symbol in free_symbols(body).items() if name in inside and not is_counter(symbol)
    ]
    return _differentiated(p, body, free * order, start) if len(free) == 1 and not free[0].indices else None


def _hessian(p: Parser) -> Expr | None:
    """`H f(x, y)` or `H_f(x, y)`."""
    start, sign, name, bracket = p.position, p.peek(), p.peek(1), p.peek(2)
    name = name.children[0] if name.text == "_" and len(name.children) == 1 else name
    is_call = name.text in letters.SIGNALS and bracket.text == "(" and len(split(bracket.children)) > 1
    if not is_call or p.state.knows(sign.text) or not all(map(is_one_name, split(bracket.children))):
        return None
    if p.state.otherwise(NotationGuess.VARIABLE, Name.of(sign.text)):
        return None
    p.position += 3
    p.state.guess(NotationGuess.HESSIAN, Name.of(sign.text))
    body = p.read([name, bracket])
    return _unnamed_gradient(p, body, 2, start) or opaque.written(p, start, [body])


def _gradient_at(p: Parser) -> Expr | None:
    """`(∇f)(a)`."""
    inner = p.peek().children
    if len(inner) < 2 or inner[0].text != r"\nabla" or not is_one_name(inner[1:]):
        return None
    start = p.position
    p.position += 2
    call = p.read([*inner[1:], p.peek(-1)])
    return x.Prime(call) if isinstance(call, (x.Apply, x.Use)) else opaque.written(p, start, [call])


def _differentiated(p: Parser, body: Expr, variables: Sequence[Expr], start: int) -> Expr:
    state, found = p.state, body
    if len(variables) > 1:
        state.notice(Notice.HIGHER_DERIVATIVE)
    for variable in variables:
        if is_counter(variable) and isinstance(variable, Symbol) and not state.is_settled(variable.name):
            state.notice(Notice.CONTINUOUS, variable.name)
        state.derivatives[x.Derivative(body, variable)] = None
        found = x.Derivative(found, variable, span=p.since(start))
    if all(_is_variable(variable) and dependence.is_shown(p, body, variable) for variable in variables):
        return found
    shapes = {likely_shape(part) for part in (body, *variables)}
    shape = likely_shape(found) if x.SCALAR in shapes and len(variables) == 1 else None
    return opaque.written(p, start, [body, *variables], shape)


def _is_variable(tree: Expr) -> bool:
    match tree:
        case x.Transpose(operand=inner):
            return _is_variable(inner)
        case x.Power(base=Symbol() as root, exponent=x.Number(value=2)):
            return root.shape == x.SCALAR
        case x.Entry(matrix=Symbol(), row=Expr(), column=Expr()) | x.Use() | x.Random():
            return True
    return isinstance(tree, Symbol) and tree.domain is x.Domain.REAL


def evaluated(p: Parser, body: Expr, start: int) -> Expr:
    """`body` with the scripts of a bar or bracket: at one point, or between two."""
    lowered, raised = p.script("_"), p.script("^")
    if not lowered:
        raise InputError("this bar does not say where to evaluate", p.peek(-1).span)
    points = [split(part, ("=",)) for part in split(lowered)]
    is_named = all(len(point) == 2 and is_one_name(point[0]) for point in points)
    variables = (
        [p.read(point[0]) for point in points] if is_named else _unnamed_variable(p, body, lowered, raised)
    )
    symbols = [found for found in variables if isinstance(found, Symbol) and not found.indices]
    is_known = bool(symbols) and len(symbols) == len(points) and not (raised and len(points) > 1)
    if not is_known or any(opaque.may_hide(p, body, symbol) for symbol in symbols):
        return opaque.written(p, start, [body, *opaque.mentioned(p, [*lowered, *raised])], likely_shape(body))
    found = body
    for symbol, point in zip(symbols, points, strict=True):
        found = _at(found, symbol, p.read(point[-1]))
    if raised:
        found = _at(body, symbols[0], p.read(split(raised, ("=",))[-1])) - found
    return found.replace(span=p.since(start))


def _at(body: Expr, variable: Symbol, value: Expr) -> Expr:
    if x.INFINITY in (value, *value.children):
        return x.Limit(body, variable, value)
    return x.At(body, variable, value)


def _unnamed_variable(p: Parser, body: Expr, lowered: Items, raised: Items) -> list[Expr]:
    """Between two limits, it is the variable of the integrals nearby, or else the only one."""
    if not raised:
        # Another letter after the bar is what is held fixed.
        held = {Name.of(letter).letter for letter in letters_in(lowered)}
        is_point = isinstance(body, x.Derivative) and held <= {Name.of(name_of(body.variable)).letter}
        return [body.variable] if is_point and isinstance(body, x.Derivative) else []
    ends = source([*lowered, *raised])
    free = {name: s for name, s in free_symbols(body).items() if not is_counter(s) and name != ends}
    for integrated in (p.state.local.integrated, p.state.clues.integrated, ("x",)):
        if len(candidates := [symbol for name, symbol in free.items() if name in integrated]) == 1:
            return list(candidates)
    return list(free.values()) if len(free) == 1 else []
