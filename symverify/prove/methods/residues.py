"""A congruence with a number as its modulus, by trying each remainder of each variable.

It uses only the facts that are congruences or equations between whole numbers, and cannot go past a few
thousand combinations.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from math import gcd, lcm, prod
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.claim import Fact
from symverify.core.expr import Domain, Expr
from symverify.core.statements import as_congruence
from symverify.core.traverse import free_symbols, rational_value, walk
from symverify.core.unfold import node_count, unfold
from symverify.prove.form import signs
from symverify.prove.form.workspace import NoRuleError, current, note, spend
from symverify.prove.lowering import Scope
from symverify.prove.lowering.remainders import remainder

_MOST_CASES = 20_000
_NODES_PER_UNIT = 12


class _Congruence(NamedTuple):
    difference: Expr
    modulus: int

    def holds(self, values: Mapping[str, int]) -> bool:
        return remainder(self.difference, self.modulus, values) == 0


def _congruence_in(statement: Expr) -> _Congruence | None:
    match as_congruence(statement), statement:
        case (left, right, modulus), _:
            pass
        case None, x.Relation(x.Call("mod", (left, modulus)), "=", x.Number() as right):
            if not 0 <= right.value < (rational_value(modulus) or 0):
                return None
        case _:
            return None
    size = rational_value(modulus)
    return _Congruence(left - right, int(size)) if size and size.denominator == 1 and size > 0 else None


def _is_plain(node: Expr, symbols: Mapping[str, x.Symbol]) -> bool:
    """Whether it is a polynomial in the symbols and in powers whose exponents are polynomials in them."""
    exponents = (part.exponent for part in walk(node) if isinstance(part, x.Power))
    if any(isinstance(part, x.Power) and free_symbols(part.exponent) for e in exponents for part in walk(e)):
        return False
    kinds = (x.Number, x.Symbol, x.Add, x.Neg, x.Mul, x.Power)
    return all(
        isinstance(part, kinds) and (not isinstance(part, x.Number) or part.value.denominator == 1)
        for part in walk(node)
    ) and all(
        s.domain in (Domain.INTEGER, Domain.NATURAL) and not s.indices and s.shape == x.SCALAR
        for s in symbols.values()
    )


def holds(scope: Scope, relation: x.Relation, facts: Sequence[Fact]) -> bool:
    goal = _congruence_in(relation)
    symbols = dict(free_symbols(relation))
    if goal is None or not symbols or not _is_plain(goal.difference, symbols):
        return False
    stated: dict[int, _Congruence] = {}
    for position, fact in enumerate(facts):
        statement = unfold(fact.statement)
        found = _congruence_in(statement)
        if found is None and isinstance(statement, x.Relation) and statement.sign == "=":
            found = _Congruence(statement.left - statement.right, goal.modulus)
        if found is not None and _is_plain(found.difference, free_symbols(statement)):
            stated[position] = found
            symbols.update(free_symbols(statement))
    every = [goal, *stated.values()]
    values = {name: _values(scope, symbol, every) for name, symbol in symbols.items()}
    count = prod(map(len, values.values()))
    if count > _MOST_CASES:
        return False
    spend(count * sum(node_count(each.difference) for each in every) // _NODES_PER_UNIT)
    for chosen in product(*values.values()):
        point = dict(zip(values, chosen, strict=True))
        if not goal.holds(point):
            excluding = next((position for position, fact in stated.items() if not fact.holds(point)), None)
            if excluding is None:
                return False
            current().used.add(excluding)
    note("trying each remainder")
    return True


def _values(scope: Scope, symbol: x.Symbol, congruences: Sequence[_Congruence]) -> range:
    """Enough of them to meet each behaviour. Powers repeat, once past the primes of the modulus."""
    modulus = lcm(*(each.modulus for each in congruences))
    if modulus > _MOST_CASES:
        raise NoRuleError("the modulus is too large to try each remainder")
    parts = (part for each in congruences for part in walk(each.difference))
    exponents = [
        p.exponent for p in parts if isinstance(p, x.Power) and symbol.name in free_symbols(p.exponent)
    ]
    if not exponents:
        return range(modulus)
    first = next((k for k in (2, 1, 0) if signs.is_nonnegative(scope.entry(symbol - k))), None)
    # Such an exponent is at least its variable, less a constant.
    grows = (scope.entry(exponent) for exponent in exponents)
    polys = [poly for poly in grows if all(v > 0 for m, v in poly if m) and len(poly.atoms) == 1]
    if first is None or len(polys) < len(exponents):
        raise NoRuleError("an exponent is not known to grow with its variable")
    spend(modulus // 10)
    period = lcm(modulus, sum(gcd(k, modulus) == 1 for k in range(modulus)))
    delay = modulus.bit_length() + max(0, *(-int(poly.offset) for poly in polys))
    return range(first, first + delay + period)
