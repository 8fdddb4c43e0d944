"""The expansion of a form as one variable tends to a point or to infinity.

It knows only that an oscillating function is bounded, and nothing of an arbitrary function at infinity or
of a sum whose length grows.
"""

from __future__ import annotations

from fractions import Fraction
from math import factorial, prod
from typing import NamedTuple

from symverify.prove.analysis import algebra, cases, smoothness
from symverify.prove.analysis.expansions import BOUNDED, CoarseError, Expansion, Scales
from symverify.prove.form import (
    atoms,
    brackets,
    exponentials,
    extrema,
    knowledge,
    matrices,
    powers,
    signs,
    special,
    substitution,
    sums,
    trigonometry,
)
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import (
    NEGATIVE,
    NONZERO,
    NULL,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Kind,
    Monomial,
    Poly,
    Rational,
    Variable,
    as_poly,
    term,
)
from symverify.prove.form.workspace import NoRuleError, note

_STIRLING = (0, Fraction(1, 12), 0, Fraction(-1, 360), 0, Fraction(1, 1260), 0)
_DIGAMMA = (0, Fraction(-1, 2), Fraction(-1, 12), 0, Fraction(1, 120), 0)


class Approach(NamedTuple):
    """To `point` from above (`side` 1) or below (−1); without a point, to infinity of that sign."""

    point: Poly | None
    side: int


class Bounded(Kind):
    """An unknown function of its operand that stays bounded in the limit."""

    continuous = False

    serial: int


def _no_rule() -> NoRuleError:
    return NoRuleError("there is no rule for this limit")


class Expander:
    def __init__(self, variable: Variable, approach: Approach, order: int) -> None:
        self.variable = variable
        self.approach = approach
        self.scales = Scales(order)
        point, side = approach
        self._moving = self.scales.large * side if point is None else point + side / self.scales.large
        self._done: dict[Atom, Expansion] = {}

    def __call__(self, poly: Poly) -> Expansion:
        scales, groups = self.scales, algebra.varying(poly, self.variable).items()
        return scales.add(*(scales.times(Expansion(c), self._of_monomial(m)) for m, c in groups))

    def _of_monomial(self, monomial: Monomial) -> Expansion:
        """Exponents are added up before the exponential is taken, since their large parts often cancel."""
        scales, result, exponents = self.scales, Expansion(ONE), []
        for atom, exponent in monomial:
            if (logarithm := self._logarithm(atom)) is not None:
                exponents.append(scales.times(logarithm, Expansion(as_poly(exponent))))
            else:
                result = scales.times(result, scales.power(self._of_atom(atom), exponent))
        return scales.times(result, scales.exp(scales.add(*exponents))) if exponents else result

    def _logarithm(self, atom: Atom) -> Expansion | None:
        scales = self.scales
        if isinstance(atom.kind, exponentials.Exp):
            return self(atom.operands[0])
        if isinstance(atom.kind, exponentials.Power) and not self._is_smooth(atom):
            base, exponent = map(self, atom.operands)
            if scales.sign(base) == POSITIVE:
                return scales.times(exponent, scales.log(base))
        if isinstance(atom.kind, special.ReciprocalGamma) and self._tends_to_infinity(
            z := self(atom.operands[0])
        ):
            note("Stirling's formula")
            main = scales.times(scales.add(z, Expansion(ONE / -2)), scales.log(z))
            correction = scales.composed(_STIRLING[: scales.order], scales.power(z, -1))
            constant = exponentials.log(2 * trigonometry.pi()) / 2
            return _negated(scales.add(main, _negated(z), Expansion(constant), correction))
        return None

    def _tends_to_infinity(self, value: Expansion) -> bool:
        return bool(self.scales.split(value)[0]) and self.scales.sign(value) == POSITIVE

    def _of_atom(self, atom: Atom) -> Expansion:
        if atom not in self._done:
            self._done[atom] = self._expanded(atom)
        return self._done[atom]

    def _expanded(self, atom: Atom) -> Expansion:
        kind, scales = atom.kind, self.scales
        if kind is atoms.INDEX:
            return scales.made(self._moving)
        if isinstance(kind, (Bounded, trigonometry.Alternating)):
            return BOUNDED
        if isinstance(kind, powers.Group):
            return self(atom.operands[0])
        if isinstance(kind, exponentials.Log):
            return self._log_of_sum(algebra.logged_atom(atom)) or scales.log(self(atom.operands[0]))
        if isinstance(kind, brackets.Bracket):
            wanted = POSITIVE if isinstance(kind, brackets.Step) else NULL
            return Expansion(ONE if scales.sign(self(atom.operands[0])) == wanted else ZERO)
        if isinstance(kind, brackets.Guarded):
            mask = self(atom.operands[0])
            return mask if mask == Expansion(ZERO) else scales.times(mask, self(atom.operands[1]))
        if isinstance(kind, powers.Abs):
            inner = self(atom.operands[0])
            return inner if not inner.terms or scales.sign(inner) == POSITIVE else _negated(inner)
        if self._is_smooth(atom):
            return self._by_taylor(atom)
        if isinstance(kind, exponentials.Power):
            return self._of_negative_base(atom)
        if atom.head.bound or isinstance(kind, (matrices.Inverse, matrices.Determinant)):
            return self._by_reciprocal(atom)
        return self._of_function(atom)

    def _is_smooth(self, atom: Atom) -> bool:
        point = self.approach.point
        return point is not None and smoothness.at(atom.poly, self.variable, point)

    def _by_taylor(self, atom: Atom) -> Expansion:
        point, side = self.approach
        assert point is not None
        coefficients = taylor(atom.poly, self.variable, point, self.scales.order)
        return self.scales.composed(coefficients, Expansion(side / self.scales.large))

    def _by_reciprocal(self, atom: Atom) -> Expansion:
        """A sum or a matrix function at infinity, which may be smooth in the reciprocal of the variable."""
        if self.approach.point is not None or self.variable.range.sort != self.scales.variable.range.sort:
            raise _no_rule()
        small = algebra.real_between(ZERO)
        inner = Expander(small, Approach(ZERO, 1), self.scales.order)
        inner.scales, inner._moving = self.scales, 1 / self.scales.large
        return inner(algebra.put(atom.poly, self.variable, self.approach.side / atoms.value_of(small)))

    def _of_negative_base(self, atom: Atom) -> Expansion:
        scales = self.scales
        base, exponent = map(self, atom.operands)
        if scales.sign(base) != NEGATIVE or not signs.is_whole(atom.operands[1]):
            raise _no_rule()
        is_fixed = self.variable not in atom.operands[1].variables
        sign = Expansion(exponentials.power(-ONE, atom.operands[1])) if is_fixed else BOUNDED
        return scales.times(sign, scales.exp(scales.times(exponent, scales.log(base))))

    def _log_of_sum(self, atom: Atom | None) -> Expansion | None:
        """A sum of positive terms lies between its largest term and a fixed multiple of that."""
        if atom is None or not isinstance(atom.kind, sums.Sum) or atom.head.bound != 1:
            return None
        [index], body = atoms.opened(atom)
        is_fixed = not any(self.variable in end.variables for end in atoms.ends_of([index]))
        if not (is_fixed and signs.is_inhabited(index.range) and signs.is_positive(body)):
            return None
        moving = [item for item in algebra.varying(exponentials.log(body), self.variable).items() if item[0]]
        if len(moving) != 1 or index in term(moving[0][0]).variables:
            return None
        rate = self(term(moving[0][0]))
        if not self.scales.split(rate)[0]:
            return None
        note("the largest term dominates a sum")
        side = 1 if self.scales.sign(rate) == POSITIVE else -1
        largest = extrema.maximum_over(index, moving[0][1] * side) * side
        return self.scales.add(self.scales.times(rate, Expansion(largest)), BOUNDED)

    def _of_function(self, atom: Atom) -> Expansion:
        """A function of one moving operand."""
        kind, scales = atom.kind, self.scales
        places = [place for place, part in enumerate(atom.operands) if self.variable in part.variables]
        if len(places) != 1 or atom.operands[places[0]].has(atoms.Lambda):
            raise _no_rule()
        argument = self(atom.operands[places[0]])
        growing, constant, small = scales.split(argument)
        if isinstance(kind, trigonometry.Wave) and (growing or not scales.is_small(small)):
            return BOUNDED
        if isinstance(kind, special.Floor):
            return scales.add(argument, BOUNDED)
        if growing:
            return self._at_infinity(kind, argument)
        if isinstance(kind, special.ReciprocalGamma) and not constant:
            return scales.times(argument, self(atoms.make(kind, atom.operands[0] + 1)))
        free = algebra.real_between()
        operands = list(atom.operands)
        operands[places[0]] = atoms.value_of(free)
        function = kind.build(*operands)
        if not smoothness.at(function, free, constant):
            raise _no_rule()
        return scales.composed(taylor(function, free, constant, scales.order), small)

    def _at_infinity(self, kind: Kind, argument: Expansion) -> Expansion:
        scales = self.scales
        side, inverse = 1 if scales.sign(argument) == POSITIVE else -1, scales.power(argument, -1)
        if not scales.is_small(inverse):
            raise CoarseError
        odd = range(1, scales.order + 1, 2)
        if isinstance(kind, trigonometry.Arctan):
            series = _odd_series([Fraction((-1) ** (k // 2 + 1), k) for k in odd])
            return scales.add(Expansion(trigonometry.pi() * side / 2), scales.composed(series, inverse))
        if isinstance(kind, special.NormalCdf):
            series = _odd_series([(-1) ** (k // 2 + 1) * prod(range(1, k, 2)) for k in odd])
            bell = scales.exp(scales.times(scales.power(argument, 2), Expansion(ONE / -2)))
            tail = scales.times(bell, scales.composed(series, inverse))
            scaled = scales.times(tail, Expansion(special.normal_pdf(ZERO)))
            return scales.add(Expansion(ONE if side > 0 else ZERO), scaled)
        if kind == special.Polygamma(0) and side > 0:
            return scales.add(scales.log(argument), scales.composed(_DIGAMMA[: scales.order], inverse))
        raise _no_rule()


def _negated(value: Expansion) -> Expansion:
    return value._replace(terms=-value.terms)


def _odd_series(coefficients: list[Rational]) -> list[Rational]:
    return [part for coefficient in coefficients for part in (0, coefficient)]


def taylor(poly: Poly, variable: Variable, point: Poly, count: int) -> list[Poly]:
    """The first coefficients. The form must be smooth at the point."""
    note("Taylor's theorem")
    near = [
        Known(atom.poly, NONZERO)
        for atom in atoms.inner_atoms(poly)
        if isinstance(atom.kind, matrices.Determinant)
        and signs.is_nonzero(algebra.put(atom.poly, variable, point))
    ]
    slopes = [poly]
    with knowledge.assuming(*near):
        while len(slopes) < count:
            slopes.append(substitution.derivative(slopes[-1], variable))
    return [algebra.put(slope, variable, point) / factorial(k) for k, slope in enumerate(slopes)]


def require_settled_bases(poly: Poly, variable: Variable) -> None:
    """Ask for the sign of each fixed base of a moving exponent."""
    for atom in atoms.inner_atoms(poly):
        is_moving_power = isinstance(atom.kind, exponentials.Power) and variable in atom.arguments
        if is_moving_power and variable not in atom.operands[0].variables:
            cases.sign_of(atom.operands[0])
