"""A formula that is laid down as a density must sum or integrate to 1."""

from __future__ import annotations

from collections.abc import Iterator

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.expr import Expr, Relation, Symbol
from symverify.core.traverse import (
    consists_of,
    contains,
    free_symbols,
    inline,
    rational_value,
    substitute,
    walk,
)
from symverify.read.argument.names import has_parameters, initial
from symverify.read.argument.situation import Situation
from symverify.read.argument.stated import Stated
from symverify.read.names import letters
from symverify.read.prose.cues import Cue

_PLAIN = (x.Symbol, x.Number, x.Constant, x.Add, x.Neg, x.Mul, x.Div, x.Power, x.Root, x.Call)


def totals(s: Situation) -> tuple[Claim, ...]:
    """That it does so, for each range of values that the text may mean. One of them must hold."""
    variable = _variable(s) if s.is_equation and not (s.continues or s.is_marked) else None
    if variable is None or s.parse.mismatch is not None:
        return ()
    formula = inline(s.parse.trees[1])
    symbols = free_symbols(formula)
    is_plain = consists_of(formula, _PLAIN) and isinstance(formula, (x.Mul, x.Div))
    if not is_plain or variable not in symbols or any(one.children for one in symbols.values()):
        return ()
    if any(_narrows(one) for one in s.scope.about([variable])):
        return ()
    facts = tuple(
        Fact(Relation(one, ">", x.ZERO), Basis.GUESS) for name, one in symbols.items() if name != variable
    )
    return tuple(Claim(Relation(x.ONE, "=", total), facts) for total in _totals(formula, symbols[variable]))


def _variable(s: Situation) -> str | None:
    left, head = s.parse.trees[0], s.heads[0]
    if isinstance(left, x.Density) and len(left.of) == 1 and isinstance(left.of[0].value, Symbol):
        return left.of[0].value.name
    is_said = head is not None and s.has(Cue.DENSITY) and initial(head.name) in letters.DENSITY_FUNCTIONS
    if head is None or not is_said or head.indices or not head.arguments:
        return None
    return head.letters[0] if len(head.letters) == 1 or has_parameters(head.name) else None


def _narrows(stated: Stated) -> bool:
    """Whether it may cut the range off anywhere but at 0."""
    tree = stated.tree
    is_sign = isinstance(tree, Relation) and any(rational_value(side) == 0 for side in tree.children)
    return stated.is_premise and not stated.is_equation and not is_sign


def _totals(formula: Expr, variable: Symbol) -> Iterator[Expr]:
    """Only a factorial or an exponential tail shows that the range has no other end."""
    calls = [one for one in walk(formula) if isinstance(one, x.Call) and variable.name in free_symbols(one)]
    powers = (one.exponent for one in walk(formula) if isinstance(one, x.Power) and one.base == x.E)
    exponents = [*powers, *(one.arguments[0] for one in calls if one.function == "exp")]
    if [one.arguments for one in calls if one.function != "exp"] == [(variable,)] and any(
        one.function == "factorial" for one in calls
    ):
        count = Symbol(variable.name, domain=x.Domain.INTEGER)
        body = substitute(formula, {variable.name: count})
        yield from (x.Sum(body, count, lower, x.INFINITY) for lower in (x.ZERO, x.ONE))
    elif variable.domain is x.Domain.REAL and any(variable.name in free_symbols(one) for one in exponents):
        is_even = any(contains(one, (x.Power, x.Call)) for one in exponents)
        lowers = (-x.INFINITY, x.ZERO) if is_even else (x.ZERO, -x.INFINITY)
        yield from (x.Integral(formula, variable, lower, x.INFINITY) for lower in lowers)
