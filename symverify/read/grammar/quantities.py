"""Whether the units of a step convert its numbers, as in `5 km = 5000 m`, or only label them.

Authors often give a unit to the result alone. So units convert only where the step has like ones to compare.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import permutations

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.traverse import rational_value, rewrite
from symverify.core.units import UNITS, agree, value_of
from symverify.read.grammar import numbers
from symverify.read.grammar.state import ParseState
from symverify.read.grammar.trees import holds, names_within, nodes_within, written_out

_AMBIGUOUS = ("quarter",)
"""A coin, a season or a fourth."""
_GONE = x.Number(Fraction(1))
"""A 1 that stands where a unit was."""
_HUNDRED = x.wrap(100)


def settled(
    state: ParseState, sides: Sequence[Expr], others: Sequence[Expr]
) -> Callable[[Expr], Expr | None]:
    """How to read each tree of the step. A statement whose units cannot be kept gives `None`."""
    dropped = _dropped_factors(state, sides)
    measures = [_measures(side) for side in sides]
    every = sorted({name for tree in (*sides, *others) for name in _measures(tree)})
    own, joined = sorted(set().union(*measures)), written_out(x.Add(tuple(sides)))
    ratios = _ratios(every)
    has_variables = bool(names_within(joined))
    is_compared = all(measures) and not has_variables
    if every and agree(joined) and (ratios or is_compared):
        # In `2 h × 60 = 120 min`, the author has converted already.
        is_converted = any(node.value in ratios for node in _bare_numbers(joined)) or {"day", "week"} & {*own}
        if not (is_converted and ratios and state.otherwise(NotationGuess.UNITS_IGNORED)):
            if has_variables:
                state.doubt(NotationDoubt.UNITS)
            return lambda tree: _without(tree, dropped) if tree in sides or agree(written_out(tree)) else None
    elif own:
        _note_labels(state, sides, measures, is_mixed=bool(ratios))

    def as_labels(tree: Expr) -> Expr | None:
        is_lost = ratios and tree not in sides and _measures(tree)
        return None if is_lost else _without(tree, {*every, *dropped})

    return as_labels


def _units(tree: Expr) -> set[str]:
    return {node.name for node in nodes_within(tree) if isinstance(node, x.Unit)}


def _measures(tree: Expr) -> set[str]:
    return {name for name in _units(tree) if name not in UNITS or UNITS[name].dimension}


def _ratios(names: Sequence[str]) -> set[Fraction]:
    """The factors between different units of one dimension."""
    return {
        ratio
        for one, other in permutations([name for name in names if name in UNITS], 2)
        if UNITS[one].dimension == UNITS[other].dimension
        and (ratio := rational_value(value_of(x.Unit(one)) / value_of(x.Unit(other))))
    }


def _bare_numbers(tree: Expr) -> list[x.Number]:
    """Those that multiply or divide, and have no unit."""
    products = (
        node for node in nodes_within(tree) if isinstance(node, (x.Mul, x.Div)) and not _is_lone(node)
    )
    return [part for node in products for part in node.children if isinstance(part, x.Number)]


def _is_lone(tree: Expr) -> bool:
    """Whether it is one number, with or without units."""
    exponents = sum(isinstance(node, x.Power) and holds([node.base], x.Unit) for node in nodes_within(tree))
    count = sum(isinstance(node, x.Number) for node in nodes_within(tree))
    return count - exponents == 1 and not names_within(tree)


def _note_labels(state: ParseState, sides: Sequence[Expr], measures: list[set[str]], is_mixed: bool) -> None:
    own = sorted(set().union(*measures))
    are_lone = all(map(_is_lone, sides))
    is_unlike = all(measures) and len(own) > 1 and not measures[-1] <= measures[0]
    if (is_unlike and not _bare_numbers(sides[0]) and len(measures[0]) == 1) or (
        is_mixed and not all(measures)
    ):
        state.doubt(NotationDoubt.UNKNOWN_CONVERSION, own[0], own[-1])
    elif short := [name for name in own if numbers.is_abbreviation(name) or name in _AMBIGUOUS]:
        state.doubt(NotationDoubt.UNKNOWN_CONVERSION, short[0], "a bare number")
    elif are_lone and not all(measures) and own[0] in UNITS:
        state.doubt(NotationDoubt.UNKNOWN_CONVERSION, own[0], "a bare number")
    elif not all(measures) or not agree(x.Add(tuple(sides))):
        state.doubt(NotationDoubt.UNITS)
    is_physical = all(name in UNITS for name in own) and all(measures) and not any(map(_bare_numbers, sides))
    adds_unlike = any(
        isinstance(side, x.Add) and len(_measures(side)) > 1 and not agree(side) for side in sides
    )
    is_wrong = is_physical and (len(own) == 1 or adds_unlike) and not agree(x.Add(tuple(sides)))
    is_wrong |= len(own) > 1 and all(map(numbers.is_abbreviation, own))
    if is_mixed or is_wrong or (are_lone and is_unlike):
        state.guess(NotationGuess.UNITS_IGNORED)
    elif len(own) > 1:
        state.guess(NotationGuess.UNITS_LABEL)


def _dropped_factors(state: ParseState, sides: Sequence[Expr]) -> set[str]:
    """Degrees among angles, "million" among millions, and the `%` of `¼ × 100 = 25%`."""
    factors = [_units(side) - _measures(side) for side in sides]
    nodes = [node for side in sides for node in nodes_within(side)]
    found = set().union(*factors)
    is_angle = "degree" in found and "rad" not in found and x.PI not in nodes and not holds(sides, x.Call)
    if is_angle and state.otherwise(NotationGuess.UNITS_LABEL):
        return {"degree"}
    one_sided = (
        found - set.intersection(*factors) - {"degree", "rad"} - (set() if _HUNDRED in nodes else {"%"})
    )
    is_arithmetic = not all(map(_is_lone, sides))
    return (
        one_sided if one_sided and is_arithmetic and state.otherwise(NotationGuess.UNITS_IGNORED) else set()
    )


def _without(tree: Expr, names: set[str]) -> Expr:
    def is_gone(node: Expr) -> bool:
        return node is _GONE

    def drop(node: Expr) -> Expr:
        match node:
            case x.Unit() if node.name in names:
                return _GONE
            case x.Use():
                return node.replace(
                    definition=replace(node.definition, body=_without(node.definition.body, names))
                )
            case x.Mul() if any(map(is_gone, node.factors)):
                kept = tuple(factor for factor in node.factors if not is_gone(factor)) or (_GONE,)
                return kept[0] if len(kept) == 1 else node.replace(factors=kept)
            case x.Div() if is_gone(node.denominator):
                return _GONE if node.numerator is x.ONE else node.numerator
            case x.Power() if is_gone(node.base):
                return _GONE
        return node

    return rewrite(tree, drop) if names and holds([tree], x.Unit) else tree
