"""Variables that run over reals, vectors or matrices: those of `∀ x, y` and of `min`, `sup` and `argmax`."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

from symverify.core import expr as x
from symverify.core.expr import Expr, Shape, Symbol
from symverify.core.fitting import likely_shape
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.sizes import total_size
from symverify.core.source import InputError
from symverify.core.traverse import conjuncts, free_symbols, rational_value
from symverify.read.grammar import binders, name_matching, opaque, ranges, sets
from symverify.read.grammar.state import WHOLE
from symverify.read.grammar.surroundings import Notice
from symverify.read.grammar.trees import is_counter, names_within, nodes_within
from symverify.read.names.glossary import Function
from symverify.read.names.name import Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Items,
    Kind,
    every_item,
    every_run,
    has,
    is_one_name,
    is_only,
    source,
    span_of,
    split,
    units,
)

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

OPTIMA: dict[str, Literal["min", "max", "inf", "sup", "argmin", "argmax"]] = {
    "min": "min",
    "max": "max",
    "inf": "inf",
    "sup": "sup",
    "argmin": "argmin",
    "argmax": "argmax",
}
_VERBS = (*v.RELATIONS, r"\in")


class _Variables(NamedTuple):
    names: list[Items]
    bound: dict[str, Expr]
    """Those that must be bound. The others are read as free names, so that their shapes are inferred."""
    conditions: list[Items]
    is_placed: bool
    """Whether a set or a condition is given."""


def _variables(p: Parser, written: Items, body: Items) -> _Variables:
    """Raises `InputError` for a set that is not known."""
    names: list[Items] = []
    spaces: dict[str, sets.Space] = {}
    conditions: list[Items] = []
    waiting: list[Items] = []
    parts = split(
        [item._replace(kind=Kind.SIGN, text=",") if item.kind is Kind.PROSE else item for item in written],
        (",", ":", r"\mid", ";"),
    )
    if len(parts) > 2 and is_only(parts[-2], (r"\dots",)) and len(ends := split(parts[0], ("=",))) == 2:
        sign = parts[0][len(ends[0])]._replace(text=r"\le")
        parts = [[*ends[1], sign, *ends[0], sign, *parts[-1]]]
    for part in filter(None, parts):
        sides = split(part, _VERBS)
        if len(sides) == 1:
            waiting += units(part)
            continue
        own = sides[1] if len(sides) == 3 else sides[0]
        if has(part, (r"\in",)):
            space = sets.space(p, sides[1])
            spaces |= {name_matching.literal(name): space for name in (*waiting, own) if is_one_name(name)}
            conditions += [[*name, *part[len(own) :]] for name in (*waiting, own) if space.is_restricted]
        else:
            is_shared = (
                len(sides) == 2
                and is_one_name(own)
                and not has(written, (":", r"\mid"))
                and source(own) not in map(source, waiting)
            )
            conditions += [part, *([*name, *part[len(own) :]] for name in waiting if is_shared)]
        if not is_one_name(own) or (
            has(written, (":", r"\mid")) and (names or waiting) and not has(part, (r"\in",))
        ):
            # In `‖x‖ = 1`, the variable is the one small letter.
            found = {
                item.text: [item]
                for item in every_item(part)
                if item.kind is Kind.LETTER and not Name.of(item.text).is_capital
            }
            waiting += list(found.values()) if len(found) == 1 and not (names or waiting) else []
        else:
            waiting.append(own)
        names, waiting = names + waiting, []
    names = list({source(name): name for name in names + waiting}.values())
    if not names or not all(map(is_one_name, names)):
        raise InputError("this does not say which variable it binds", span_of(written))
    bound: dict[str, Expr] = {}
    for name in names:
        if (symbol := _bound(p, name, spaces.get(name_matching.literal(name)), body)) is not None:
            bound[symbol.name] = symbol
    return _Variables(names, bound, conditions, bool(spaces or conditions))


def _bound(p: Parser, written: Items, space: sets.Space | None, body: Items) -> Symbol | None:
    state, name = p.state, name_matching.literal(written)
    if space is not None:
        sizes = [p.read(size) for size in space.sizes]
        state.noticed.update((Notice.SIZE, one) for size in sizes for one in free_symbols(size))
        is_whole = space.domain in WHOLE
        return Symbol(
            name, (), Shape(*(*sizes, x.ONE, x.ONE)[:2]), x.Domain.INTEGER if is_whole else space.domain
        )
    for function, bracket in (pair for run in every_run(body) for pair in pairwise(run)):
        meaning = state.meaning(function.text) if source(bracket.children) == source(written) else None
        if isinstance(meaning, Function) and len(meaning.takes) == 1:
            return Symbol(name, shape=meaning.takes[0])
    is_plain = len(written) == 1 and not state.knows(name) and not state.described(name).sorts
    if is_plain and name not in (r"\pi", "e"):
        return None
    return state.variable(name).replace(properties=x.Property.NONE)


def _read(
    p: Parser, found: _Variables, read: Callable[[], Expr]
) -> tuple[Expr, list[tuple[Symbol, list[Expr]]]]:
    """The body, and each variable with the conditions that need no later one."""
    state = p.state
    with state.binding(found.bound):
        body = read()
        conditions = [one for part in found.conditions for one in conjuncts(p.statement(part))]
    keys = list(map(name_matching.literal, found.names))
    state.quantified.update(keys)
    variables = []
    for key in reversed(keys):
        own = [one for one in conditions if key in free_symbols(one) or key == keys[0]]
        conditions = [one for one in conditions if one not in own]
        symbol = free_symbols(x.And((body, *own))).get(key) or state.variable(key)
        variables.append((symbol, own))
    return body, variables


def _all(conditions: list[Expr]) -> Expr | None:
    return x.And(tuple(conditions)) if len(conditions) > 1 else next(iter(conditions), None)


def for_all(p: Parser, statement: Items, written: Items) -> Expr:
    body, variables = _read(p, _variables(p, written, statement), lambda: p.statement(statement))
    for variable, conditions in variables:
        if variable.name not in free_symbols(body):
            continue
        if not is_counter(variable):
            body = x.Every(body, variable, _all(conditions))
        elif conditions or variable.domain is x.Domain.NATURAL:
            body = _for_whole_numbers(body, variable, conditions)
        else:
            body = ranges.for_all(body, [variable.name])
    return body


def _for_whole_numbers(body: Expr, variable: Symbol, conditions: list[Expr]) -> Expr:
    lower: Expr = x.Neg(x.INFINITY)
    upper: Expr = x.INFINITY
    others = []
    for one in conditions:
        if not (isinstance(one, x.Relation) and one.sign[0] in "<>" and variable in one.children):
            others.append(one)
            continue
        other, is_strict = one.right if one.left == variable else one.left, len(one.sign) == 1
        is_lower = (one.sign[0] == ">") == (one.left == variable)
        is_whole = rational_value(other) is None or rational_value(other) % 1 == 0  # type: ignore[operator]
        if not is_whole or (lower if is_lower else upper) not in (x.INFINITY, x.Neg(x.INFINITY)):
            others.append(one)
        elif is_lower:
            lower = total_size([other, x.wrap(int(is_strict))])
        else:
            upper = total_size([other, x.wrap(-int(is_strict))])
    if variable.domain is x.Domain.NATURAL and not isinstance(lower, (x.Number, x.Add, Symbol)):
        lower = x.ONE
    return x.ForAll(body, variable, lower, upper, _all(others))


def optimum(p: Parser, word: str) -> Expr:
    """Over a set that is not known, or over whole numbers, it is opaque."""
    state, start = p.state, p.position
    p.take()
    lowered, raised = p.script("_"), p.script("^")
    is_point = word.startswith("arg")
    try:
        found = _variables(p, lowered, p.items[p.position :]) if lowered and not raised else None
    except InputError:
        found = None
    if found is None or (is_point and len(found.names) > 1):
        return binders.unknown_operator(p, start, [*lowered, *raised])
    own = [name[0].text for name in found.names]
    body, variables = _read(p, found, p.expression if is_point else lambda: binders.operand(p, own))
    is_vague = any(
        is_counter(one) or one.name not in free_symbols(body) or one.domain is not x.Domain.REAL
        for one, _ in variables
    )
    if is_vague or likely_shape(body) != x.SCALAR or _hides_variable(p, body, variables):
        return opaque.written(p, start, [body, *opaque.mentioned(p, lowered)], None if is_point else x.SCALAR)
    for variable, conditions in variables:
        body = x.Optimum(body, variable, _all(conditions), OPTIMA[word], span=p.since(start))
        if not found.is_placed and not state.is_declared(variable.name):
            state.guess(NotationGuess.ALL_VALUES, Name.of(variable.name).shown, within=body)
            state.doubt(NotationDoubt.UNKNOWN_VALUES, Name.of(variable.name).shown, within=body)
    return body


def _hides_variable(p: Parser, body: Expr, variables: list[tuple[Symbol, list[Expr]]]) -> bool:
    """Whether the variable is also an index, or what a density or an unknown quantity is of."""
    own = {variable.name for variable, _ in variables}
    opaque_names = {
        name for doubt in p.state.doubts if doubt.kind is NotationDoubt.OPAQUE for name in doubt.names
    }
    is_outcome = any(isinstance(node, x.Outcome) and node.variable in own for node in nodes_within(body))
    return is_outcome or not opaque_names.isdisjoint(names_within(body))
