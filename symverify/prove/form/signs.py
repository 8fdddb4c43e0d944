"""What sign a form can have under the hypotheses.

It reads signs off terms and factors, and does linear arithmetic with the hypotheses and the bounds of
atoms. It cannot decide a nonlinear inequality that does not factor.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from fractions import Fraction
from typing import Any

from symverify.core.limits import OverBudgetError
from symverify.prove.form import atoms, exponentials, factoring, knowledge, renaming, substitution
from symverify.prove.form.linear import Row, contradiction
from symverify.prove.form.poly import (
    ANY_SIGN,
    INTEGER,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    REAL,
    Atom,
    Kind,
    Monomial,
    Poly,
    Range,
    Rational,
    Signs,
    as_poly,
    collect,
    term,
)
from symverify.prove.form.workspace import NoRuleError, current, spend

_MOST_MONOMIALS = 14
_MOST_TERMS = 60
_MOST_IN_SQUARE = 8
_DEEPEST = 3
_PRECISION_BITS = 400
_DECIDED = (POSITIVE, NEGATIVE, NULL)
_Answer = tuple[Signs, Collection[int]]
"""With the positions of the facts that it rests on."""


class ImaginaryUnit(Kind):
    reducible = True

    def reduced(self, atom: Atom, exponent: Rational) -> Poly | None:
        if exponent == 1:
            return None
        pairs, odd = divmod(int(exponent), 2)
        return term([(atom, 1)] * odd, -1 if pairs % 2 else 1)


IMAGINARY = ImaginaryUnit()


def is_complex(poly: Poly) -> bool:
    return IMAGINARY in poly.kinds


def of_number(value: Rational) -> Signs:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else NULL


def flipped(signs: Signs) -> Signs:
    return signs & NULL | (signs & POSITIVE) >> 2 | (signs & NEGATIVE) << 2


def times(first: Signs, second: Signs) -> Signs:
    result = (first | second) & NULL
    if first & POSITIVE:
        result |= second
    if first & NEGATIVE:
        result |= flipped(second)
    return result


def plus(first: Signs, second: Signs) -> Signs:
    either = (first | second) & NONZERO
    return ANY_SIGN if either == NONZERO else either | first & second & NULL


def raised(signs: Signs, exponent: Rational) -> Signs:
    if exponent < 0:
        signs &= NONZERO
    return signs if exponent % 2 == 1 else signs & NULL | (POSITIVE if signs & NONZERO else 0)


def is_within(poly: Poly, allowed: Signs) -> bool:
    workspace = current()
    earlier = None if poly.variables else workspace.knowledge.earlier.get(poly)
    if earlier is not None and not earlier[0] & ~allowed:
        workspace.used.update(earlier[1])
        return True
    return (earlier is None or bool(earlier[0] & allowed)) and not of(poly) & ~allowed


def is_positive(poly: Poly) -> bool:
    return is_within(poly, POSITIVE)


def is_nonnegative(poly: Poly) -> bool:
    return is_within(poly, NONNEGATIVE)


def is_nonzero(poly: Poly) -> bool:
    return is_within(poly, NONZERO)


def is_whole(poly: Poly) -> bool:
    for monomial, value in poly.terms.items():
        if value.denominator != 1:
            return False
        for atom, exponent in monomial:
            if exponent.denominator != 1 or exponent < 0 or not atom.kind.is_whole(atom):
                return False
    return True


def length(span: Range) -> Poly:
    """From one end to the other, which must both exist."""
    memo = current().memo
    found: Poly | None = memo.get(span)
    if found is None:
        assert span.lower is not None and span.upper is not None
        found = memo[span] = span.upper - span.lower
    return found


def is_inhabited(span: Range) -> bool:
    if span.lower is None or span.upper is None:
        return True
    return is_within(length(span), POSITIVE if span.sort == REAL else NONNEGATIVE)


def lies_in(value: Poly, span: Range) -> bool:
    variable = atoms.variable_in(value)
    if variable is not None and variable.range == span:
        return True
    if span.sort == INTEGER and not is_whole(value):
        return False
    allowed = POSITIVE if span.sort == REAL else NONNEGATIVE
    return (span.lower is None or is_within(value - span.lower, allowed)) and (
        span.upper is None or is_within(span.upper - value, allowed)
    )


def is_defined(poly: Poly) -> bool:
    """Whether the hypotheses show it to be defined, without relying on where it came from."""
    for monomial, _ in poly:
        for atom, exponent in monomial:
            if exponent < 0 and not is_nonzero(atom.poly):
                return False
            if exponent.denominator != 1 and not is_nonnegative(atom.poly):
                return False
    return all(
        atom.kind.is_defined(atom) and all(map(is_defined, atoms.parts_of(atom))) for atom in poly.atoms
    )


def of(poly: Poly) -> Signs:
    if (value := poly.constant) is not None:
        return of_number(value)
    workspace = current()
    memo = workspace.knowledge.memo
    found = memo.get(poly)
    if found is None:
        key = (poly, workspace.depth) if workspace.depth else poly
        found = memo.get(key) or _answer(poly, key)
    signs: Signs = found[0]
    if found[1]:
        workspace.used.update(found[1])
    return signs


def _answer(poly: Poly, key: object) -> _Answer:
    workspace = current()
    memo, earlier, depth = workspace.knowledge.memo, workspace.knowledge.earlier, workspace.depth
    outline = renaming.outline([poly])[0] if poly.variables else poly
    found: _Answer | None = earlier.get(outline)
    if found is None or found[0] not in _DECIDED:
        found = memo.get((outline, 0)) or memo.get((outline, depth))
    if found is None:
        memo[key] = (ANY_SIGN, ())  # A question that leads back to itself gets no answer.
        outer, workspace.used = workspace.used, set()
        try:
            signs = _decide(poly)
            found = memo[outline, depth] = (signs, workspace.used if signs != ANY_SIGN else ())
        except OverBudgetError:
            del memo[key]
            raise
        finally:
            workspace.used = outer
        if signs != ANY_SIGN and poly.kinds.isdisjoint(workspace.stand_ins):
            earlier[outline] = found
    memo[key] = found
    return found


def _decide(poly: Poly) -> Signs:
    if is_complex(poly):
        return ANY_SIGN
    spend(len(poly))
    signs = ANY_SIGN
    for method in _METHODS:
        signs &= method(poly)
        if signs in _DECIDED or len(poly) > _MOST_TERMS:
            break
    return signs


def _by_terms(poly: Poly) -> Signs:
    if (atom := poly.atom) is not None:
        return atom.kind.signs(atom)
    result = NULL
    for monomial, value in poly:
        result = plus(result, times(of_number(value), of_factors(monomial)))
        if result == ANY_SIGN:
            break
    return result


def of_factors(monomial: Monomial) -> Signs:
    result = POSITIVE
    for atom, exponent in monomial:
        result = times(result, raised(of(atom.poly), exponent))
    return result


def _by_factors(poly: Poly) -> Signs:
    if len(poly) == 1:
        return ANY_SIGN
    value, factors = factoring.factor(poly)
    if len(factors) == 1 and factors[0][1] == 1 and len(factors[0][0]) == len(poly):
        return ANY_SIGN
    result = of_number(value)
    for base, exponent in factors:
        result = times(result, raised(of(base), exponent))
    return result


def _by_square(poly: Poly) -> Signs:
    """a t² + b t + c is a (t + b/2a)² + c − b²/4a."""
    for atom in poly.atoms if 2 < len(poly) <= _MOST_IN_SQUARE else ():
        groups = collect(poly, atom.__eq__)
        a, b = groups.pop(((atom, 2),), None), groups.pop(((atom, 1),), None)
        if a is not None and b is not None and set(groups) == {()} and len(a) == 1 and not of(a) & NULL:
            rest = groups[()] - b * b / (a * 4)
            if len(rest) < len(poly):
                return plus(of(a) | NULL, of(rest))
    return ANY_SIGN


def _by_continuity(poly: Poly) -> Signs:
    """A strict sign at the point of a derivative holds around it too, but not at once for endless values."""
    if poly.kinds.isdisjoint(current().stand_ins) or any(
        variable.range.sort != INTEGER or variable.range.upper is None for variable in poly.variables
    ):
        return ANY_SIGN
    for kind, point in reversed(current().stand_ins.items()):
        if kind in poly.kinds and all(inner.continuous for inner in poly.kinds):
            try:
                there = of(substitution.replace(poly, kind, point))
            except NoRuleError:
                break
            return ANY_SIGN if there & NULL else there
    return ANY_SIGN


def _by_logarithms(poly: Poly) -> Signs:
    """A difference of two positive terms has the sign of the difference of their logarithms."""
    if len(poly) != 2 or not any(isinstance(atom.kind, exponentials.Exp) for atom in poly.atoms):
        return ANY_SIGN
    (first, a), (second, b) = poly
    if a * b > 0 or of_factors(first) != POSITIVE or of_factors(second) != POSITIVE:
        return ANY_SIGN
    return times(of_number(a), of(exponentials.log(term(first, a)) - exponentials.log(term(second, b))))


def _by_exponentials(poly: Poly) -> Signs:
    """ln a − ln b has the sign of a − b."""
    if len(poly) != 2 or not poly.has(exponentials.Log):
        return ANY_SIGN
    logs = [term(monomial).atom for monomial in poly.terms]
    if not all(atom is not None and isinstance(atom.kind, exponentials.Log) for atom in logs):
        return ANY_SIGN
    (first, a), (second, b) = poly
    if a + b:
        return ANY_SIGN
    return times(of_number(a), of(exponentials.exp(term(first)) - exponentials.exp(term(second))))


def _by_hypotheses(poly: Poly) -> Signs:
    """An instance of a hypothesis raises new questions, without end if it is a recurrence."""
    workspace = current()
    workspace.depth += 1
    try:
        return _from_instances(poly)
    finally:
        workspace.depth -= 1


def _from_instances(poly: Poly) -> Signs:
    signs, used = ANY_SIGN, current().used
    for fact in knowledge.instances(poly, sharing_a_term=True):
        ratio = _ratio(poly, fact.poly)
        if ratio is not None and signs & ~(stated := times(of_number(ratio), fact.signs)):
            signs &= stated
            used.update(fact.sources)
    if signs in _DECIDED or len(poly) > _MOST_MONOMIALS or current().depth > _DEEPEST:
        return signs
    rows = _relevant_rows(poly)
    for side in (NEGATIVE, POSITIVE) if rows else ():
        # Where one sign cannot be excluded, it cannot be excluded together with 0.
        for excluded in (side, side | NULL):
            if signs & excluded:
                if (sources := contradiction([*rows, *_rows(poly, excluded)])) is None:
                    break
                signs &= ~excluded
                used.update(sources)
        if signs in (POSITIVE, NEGATIVE, 0):
            break
    return signs


def _ratio(first: Poly, second: Poly) -> Rational | None:
    if first.terms.keys() != second.terms.keys():
        return None
    monomial = next(iter(first.terms))
    ratio = Fraction(first.terms[monomial]) / second.terms[monomial]
    return ratio if second * ratio == first else None


def _rows(poly: Poly, signs: Signs, sources: frozenset[int] = frozenset()) -> Iterator[Row]:
    for sign in (POSITIVE, NEGATIVE):
        if not signs & flipped(sign):
            side = poly if sign == POSITIVE else -poly
            is_strict = signs == sign
            yield (
                Row(side - 1, False, sources)
                if is_strict and is_whole(side)
                else Row(side, is_strict, sources)
            )


def _relevant_rows(poly: Poly) -> list[Row]:
    """What is known about the monomials of `poly`, and about those that it is compared with."""
    rows: dict[Row, None] = {}
    monomials = [monomial for monomial in poly.terms if monomial]
    for monomial in monomials:
        alone, found = _stated_rows(monomial)
        if alone != poly and (signs := _by_terms(alone)) not in (ANY_SIGN, NONZERO):
            found = [*found, *_rows(alone, signs)]
        for row in found:
            new = [other for other in row.poly.terms if other and other not in monomials]
            if len(monomials) + len(new) <= _MOST_MONOMIALS:
                monomials.extend(new)
                rows[row] = None
    return list(rows)


def _stated_rows(monomial: Monomial) -> tuple[Poly, list[Row]]:
    """The monomial as a form, and the hypotheses and bounds that are linear in it."""
    workspace = current()
    memo, key = workspace.knowledge.memo, ("rows", monomial, workspace.depth)
    found: tuple[Poly, list[Row]] | None = memo.get(key)
    if found is None:
        alone = term(monomial)
        facts = [
            fact for fact in knowledge.instances(alone, sharing_a_term=True) if monomial in fact.poly.terms
        ]
        rows = [row for fact in facts for row in _rows(fact.poly, fact.signs, fact.sources)]
        if (atom := alone.atom) is not None:
            rows += [row for bound, signs in atom.kind.bounds(atom) for row in _rows(bound, signs)]
        found = memo[key] = alone, rows
    return found


def _by_enclosure(poly: Poly) -> Signs:
    if poly.variables or any(type(kind).enclose is Kind.enclose for kind in poly.kinds):
        return ANY_SIGN
    import flint

    with flint.ctx.workprec(_PRECISION_BITS):
        try:
            ball = enclosure(poly)
        except NoRuleError:
            return ANY_SIGN
    return POSITIVE if ball > 0 else NEGATIVE if ball < 0 else ANY_SIGN


def enclosure(poly: Poly | Rational) -> Any:
    """A ball that holds the value of a form without variables, at python-flint's present precision."""
    import flint

    result = flint.arb(0)
    for monomial, value in as_poly(poly):
        ball = flint.arb(value.numerator) / value.denominator
        for atom, exponent in monomial:
            inner = None if atom.head.bound else atom.kind.enclose(*map(enclosure, atom.operands))
            if inner is None:
                raise NoRuleError("this is not a number")
            ball *= inner ** (int(exponent) if exponent.denominator == 1 else enclosure(exponent))
        result += ball
    return result


_METHODS = (
    _by_terms,
    _by_enclosure,
    _by_continuity,
    _by_hypotheses,
    _by_factors,
    _by_square,
    _by_logarithms,
    _by_exponentials,
)
