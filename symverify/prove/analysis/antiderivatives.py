"""Antiderivatives by undetermined coefficients, each checked by differentiating it.

The candidates are the terms whose derivatives would hold a term of the integrand. It misses whatever needs
a new function other than a logarithm, an arctangent or an arcsine, and denominators of degree three and up.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from math import floor

from symverify.prove.analysis import algebra, cases, limits, smoothness, unevaluated
from symverify.prove.form import atoms, exponentials, powers, signs, substitution, symbols, trigonometry
from symverify.prove.form.poly import (
    ONE,
    ZERO,
    Atom,
    Factor,
    Monomial,
    Poly,
    Variable,
    multiply,
    product,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, note

_ROUNDS = 8
_MOST_CANDIDATES = 36
_Row = dict[Monomial, Poly]


def integral(variable: Variable, body: Poly) -> Poly | None:
    """By the fundamental theorem, with each end taken as a limit."""
    found = antiderivative(variable, body)
    if found is None:
        return None
    start, stop = (limits.finite_limit(found, variable, end) for end in limits.ends(variable))
    return stop - start


def antiderivative(variable: Variable, body: Poly) -> Poly | None:
    """One that is smooth on the whole of the variable's range."""
    by_power = algebra.coefficients(body, variable)
    if by_power is not None and -1 not in by_power:
        value = atoms.value_of(variable)
        found: Poly | None = total(value ** (n + 1) * part / (n + 1) for n, part in by_power.items())
    else:
        found = _searched(variable, body) if smoothness.throughout(body, variable) else None
    if found is None or not smoothness.throughout(found, variable):
        return None
    if not algebra.is_zero(substitution.derivative(found, variable) - body):
        return None
    assumed = _divisors(body)
    if not all(
        cases.is_nonzero(a.poly) for a in _divisors(found) if variable not in a.arguments and a not in assumed
    ):
        return None
    note("an antiderivative, checked by differentiating")
    return found


def _divisors(poly: Poly) -> list[Atom]:
    return list(dict.fromkeys(atom for monomial in poly.terms for atom, e in monomial if e < 0))


def _searched(variable: Variable, body: Poly) -> Poly | None:
    extra = list(_new_functions(variable, body))
    inner = [atom for atom in atoms.inner_atoms(body) if variable in atom.arguments]
    pieces = [atoms.value_of(variable), *(found for atom in inner for found in _generators(atom, variable))]
    steps = list(dict.fromkeys(step for piece in (*pieces, *extra) for step in _steps(piece, variable)))
    slopes = {candidate: substitution.derivative(candidate, variable) for candidate in extra}
    seen: set[Monomial] = set()
    for _ in range(_ROUNDS):
        wanted = {m: None for poly in (body, *slopes.values()) for m in algebra.varying(poly, variable)}
        fresh = [monomial for monomial in wanted if monomial not in seen]
        seen.update(fresh)
        count = len(slopes)
        for monomial in fresh:
            for candidate in _candidates(monomial, steps, variable):
                if candidate not in slopes and len(slopes) < _MOST_CANDIDATES:
                    slopes[candidate] = substitution.derivative(candidate, variable)
        if (found := _combination(slopes, body, variable)) is not None or len(slopes) == count:
            return found
    return None


def _generators(atom: Atom, variable: Variable) -> Iterator[Poly]:
    """The atom, and the functions that have it as their derivative."""
    kind = atom.kind
    if not isinstance(kind, powers.Group):
        yield atom.poly
    if isinstance(kind, (trigonometry.Sin, trigonometry.Cos)):
        yield from trigonometry.cos_and_sin(atom.operands[0])
    elif isinstance(kind, symbols.Applied):
        for slot in dict.fromkeys(symbols.slots_of(atom)):
            for lower in kind.build(*atom.operands[:-1], atom.operands[-1] / slot.poly).atoms:
                yield from _generators(lower, variable)


def _steps(piece: Poly, variable: Variable) -> Iterator[tuple[Factor, ...]]:
    """The function over each term of its derivative: a term times this has that term in its derivative."""
    for own in algebra.varying(piece, variable):
        for monomial in algebra.varying(substitution.derivative(term(own), variable), variable):
            exponents = dict(own)
            for atom, exponent in monomial:
                exponents[atom] = exponents.get(atom, 0) - exponent
            yield tuple(factor for factor in exponents.items() if factor[1])


def _candidates(monomial: Monomial, steps: list[tuple[Factor, ...]], variable: Variable) -> Iterator[Poly]:
    own, index = dict(monomial), atoms.value_of(variable).atoms[0]
    has_power = any(isinstance(a.kind, exponentials.Exp) and exponentials.Log() in a.head.kinds for a in own)
    is_steady = any(_keeps_its_degree(atom) for atom in own)
    moves = [step for step in steps if not (is_steady and step == ((index, 1),))]
    for atom in own:
        if isinstance(atom.kind, powers.Group):
            moves += [((atom, 1), (index, shift)) for shift in (-1, 0, 1)]
            moves += [((atom, 1), *step) for step in _inverse_slopes(atom.operands[0], variable)]
        elif isinstance(atom.kind, exponentials.Exp):
            moves.append(())
    for move in moves:
        if all(
            own.get(atom, 0) < 0
            or own.get(atom, 0) + exponent >= 0
            or (atom in own and isinstance(atom.kind, exponentials.Exp))
            or (atom == index and has_power)
            for atom, exponent in move
        ):
            yield from (
                term(found) for found in algebra.varying(product([*monomial, *move]), variable) if found
            )


def _keeps_its_degree(atom: Atom) -> bool:
    """Whether a polynomial times the atom has an antiderivative of no higher degree."""
    is_exponential = isinstance(atom.kind, exponentials.Exp) and exponentials.Log() not in atom.head.kinds
    return is_exponential or isinstance(atom.kind, trigonometry.Wave)


def _inverse_slopes(base: Poly, variable: Variable) -> Iterator[tuple[Factor, ...]]:
    for monomial in algebra.varying(substitution.derivative(base, variable), variable):
        yield tuple((atom, -exponent) for atom, exponent in monomial)


def _new_functions(variable: Variable, body: Poly) -> Iterator[Poly]:
    """Functions that an antiderivative may hold although the integrand does not."""
    value = atoms.value_of(variable)
    slopes = [substitution.derivative(a.poly, variable) for a in body.atoms if variable in a.arguments]
    monomials = dict.fromkeys(m for poly in (body, *slopes) for m in algebra.varying(poly, variable))
    found: list[Poly] = [value]
    for monomial in monomials:
        for atom, exponent in monomial:
            if exponent <= -1 and exponent.denominator == 1 and not isinstance(atom.kind, exponentials.Exp):
                found += [exponentials.log(atom.poly), *_arctangent(atom.poly, variable)]
                found += [atom.poly**-k for k in range(1, min(-int(exponent), _ROUNDS))]
        halves = [
            atom.poly for atom, e in monomial if e.denominator == 2 and isinstance(atom.kind, powers.Group)
        ]
        with suppress(NoRuleError):
            found += _of_radicand(multiply(halves), variable)
    found += [
        each
        for atom in body.atoms
        if isinstance(atom.kind, symbols.Applied)
        for each in _area(atom, variable)
    ]
    yield from dict.fromkeys(term(m) for poly in found for m in algebra.varying(poly, variable) if m)


def _arctangent(base: Poly, variable: Variable) -> Iterator[Poly]:
    c, b, a = algebra.polynomial(base, variable, 2) or (ZERO, ZERO, ZERO)
    if a and signs.is_positive(spread := a * c * 4 - b * b):
        yield trigonometry.Arctan().build((a * atoms.value_of(variable) * 2 + b) / powers.sqrt(spread))


def _of_radicand(radicand: Poly, variable: Variable) -> Iterator[Poly]:
    c, b, a = algebra.polynomial(radicand, variable, 2) or (ZERO, ZERO, ZERO)
    slope = a * atoms.value_of(variable) * 2 + b
    if signs.is_positive(a):
        yield exponentials.log(powers.sqrt(a * radicand) * 2 + slope)
    elif signs.is_positive(-a) and signs.is_positive(spread := b * b - a * c * 4):
        yield trigonometry.Arcsin().build(-slope / powers.sqrt(spread))


def _area(atom: Atom, variable: Variable) -> Iterator[Poly]:
    """The area under an arbitrary function, up to its one moving argument."""
    assert isinstance(atom.kind, symbols.Applied)
    operands = list(atom.operands)
    places = [place for place, operand in enumerate(operands) if variable in operand.variables]
    if len(places) != 1 or places[0] >= atom.kind.arity or operands[places[0]].has(atoms.Lambda):
        return
    if all(slot.kind != symbols.Slot(places[0]) for slot in symbols.slots_of(atom)):
        free = algebra.real_between()
        end, operands[places[0]] = operands[places[0]], atoms.value_of(free)
        yield unevaluated.primitive(free, atom.kind.build(*operands), end)


def _combination(slopes: dict[Poly, Poly], body: Poly, variable: Variable) -> Poly | None:
    """A sum of candidates whose derivative is the body, if the parameters are in general position."""
    *rows, goal = _rows([*slopes.values(), body], variable)
    basis: list[tuple[Monomial, _Row, _Row]] = []
    for candidate, row in zip(slopes, rows, strict=True):
        row, parts = _reduced(row, {next(iter(candidate.terms)): ONE}, basis)
        if row:
            pivot = min(row, key=lambda m: (len(row[m]), not signs.is_nonzero(row[m])))
            basis.append((pivot, row, parts))
    rest, parts = _reduced(goal, {}, basis)
    return None if rest else -total(term(monomial) * part for monomial, part in parts.items())


def _rows(polys: list[Poly], variable: Variable) -> list[_Row]:
    """The forms over one denominator, so that their terms are independent."""
    depths: dict[Atom, int] = {}
    for atom, exponent in (factor for poly in polys for monomial in poly.terms for factor in monomial):
        if exponent < 0 and variable in atom.arguments and atom.kind.reducible:
            depths[atom] = max(depths.get(atom, 0), -floor(exponent))
    cleared = (total(product([*m, *depths.items()], value) for m, value in poly) for poly in polys)
    return [_without_zeros(algebra.varying(poly, variable)) for poly in cleared]


def _without_zeros(row: _Row) -> _Row:
    return {key: value for key, part in row.items() if (value := algebra.cancelled(part))}


def _reduced(row: _Row, parts: _Row, basis: list[tuple[Monomial, _Row, _Row]]) -> tuple[_Row, _Row]:
    for pivot, other, other_parts in basis:
        if pivot in row:
            weight = algebra.cancelled(row[pivot] / other[pivot])
            row, parts = _less(row, weight, other), _less(parts, weight, other_parts)
            row.pop(pivot, None)
    return row, parts


def _less(row: _Row, weight: Poly, other: _Row) -> _Row:
    changed = {key: algebra.cancelled(row.get(key, ZERO) - weight * part) for key, part in other.items()}
    return {key: value for key, value in (row | changed).items() if value}
