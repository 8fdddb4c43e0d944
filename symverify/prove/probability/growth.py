"""Which random forms have every moment finite, so that limits, derivatives and means of them commute.

It cannot tell that of a form whose factors tame each other, such as sin(X)/X.
"""

from __future__ import annotations

from collections.abc import Callable

from symverify.prove.form import (
    atoms,
    brackets,
    exponentials,
    powers,
    products,
    signs,
    special,
    sums,
    symbols,
)
from symverify.prove.form import trigonometry as trig
from symverify.prove.form.poly import Atom, Kind, Poly, Rational, Variable, collect, term
from symverify.prove.form.workspace import NoRuleError, note
from symverify.prove.probability import draws
from symverify.prove.probability.draws import Draw

_BOUNDED = (brackets.Bracket, trig.Wave, trig.Arc, special.NormalCdf)
_POLYNOMIAL = (sums.Sum, products.Product, atoms.Lambda, powers.Abs, powers.Group, special.Floor)
_LIGHT_TAILS = (*draws.GAUSSIAN, *draws.COUNTS, "Uniform", "Beta")


class Growth:
    """Of forms in `variable`: a world or, with `law`, one variable of that law."""

    def __init__(self, variable: Variable, law: str | None = None) -> None:
        self.variable = variable
        self.law = law

    def is_tame(self, poly: Poly) -> bool:
        return all(self._factor(atom, exponent) for monomial in poly.terms for atom, exponent in monomial)

    def is_smooth(self, poly: Poly) -> bool:
        """Whether it is differentiable in the draws, whatever their values."""
        for atom in atoms.inner_atoms(poly, under_binders=True):
            if self.variable in atom.arguments and (has_kink(atom.kind) or not atom.kind.is_defined(atom)):
                return False
            if not all(map(self._has_plain_powers, atoms.parts_of(atom))):
                return False
        return self._has_plain_powers(poly)

    def _has_plain_powers(self, poly: Poly) -> bool:
        return all(
            self.variable not in atom.arguments
            or (e > 0 and e % 1 == 0)
            or self._has_tame_reciprocal(atom.poly)
            for monomial in poly.terms
            for atom, e in monomial
        )

    def _factor(self, atom: Atom, exponent: Rational) -> bool:
        kind = atom.kind
        if self.variable not in atom.arguments:
            return True
        if isinstance(kind, exponentials.Exp):
            power = atom.operands[0] * exponent
            return signs.is_nonnegative(-power) or self._is_light(power)
        if exponent < 0:
            return self._has_tame_reciprocal(atom.poly)
        if kind is atoms.INDEX:
            return self.law != "Cauchy"
        if isinstance(kind, Draw):
            return self._draw(atom)
        if isinstance(kind, exponentials.Log):
            return self._logarithm(atom.operands[0])
        if atom.head.bound and not isinstance(kind, _POLYNOMIAL):
            return is_tame_mean(atom) and self.is_tame(atoms.opened(atom)[1])
        if isinstance(kind, (*_POLYNOMIAL, symbols.Applied, Marker)):
            return all(map(self.is_tame, atoms.parts_of(atom)))
        return isinstance(kind, _BOUNDED)

    def _draw(self, atom: Atom) -> bool:
        law = draws.law_of(atom)
        if law.name == "Gamma":
            return self.is_tame(law.parameters[0]) and self._has_tame_reciprocal(law.parameters[1])
        return law.name != "Cauchy" and all(map(self.is_tame, law.parameters))

    def _logarithm(self, argument: Poly) -> bool:
        atom = argument.atom
        if atom is not None and self._plain_law(atom) in ("Gamma", "Beta", "Uniform", *draws.SYMMETRIC):
            return True
        return self.is_tame(argument) and self._has_tame_reciprocal(argument)

    def _plain_law(self, atom: Atom) -> str | None:
        """The law of a draw whose parameters are not random."""
        if atom.kind is atoms.INDEX:
            return self.law
        if not isinstance(atom.kind, Draw):
            return None
        law = draws.law_of(atom)
        return None if any(self.variable in part.variables for part in law.parameters) else law.name

    def _is_light(self, poly: Poly) -> bool:
        """Whether the exponential of every multiple of it has a mean."""
        for monomial in poly.terms:
            random = [(a, e) for a, e in monomial if self.variable in a.arguments]
            growing = [(a, e) for a, e in random if not (e > 0 and self._is_bounded(a))]
            if len(growing) > 1 or not all(e == 1 and self._is_light_atom(a) for a, e in growing):
                return False
        return True

    def _is_bounded(self, atom: Atom) -> bool:
        return isinstance(atom.kind, _BOUNDED) or self._plain_law(atom) in ("Uniform", "Beta", "Bernoulli")

    def _is_light_atom(self, atom: Atom) -> bool:
        if isinstance(atom.kind, sums.Sum):
            return sums.has_free_limits(atom, [self.variable]) and self._is_light(atoms.opened(atom)[1])
        if isinstance(atom.kind, powers.Abs):
            return self._is_light(atom.operands[0])
        return self._plain_law(atom) in _LIGHT_TAILS

    def _has_tame_reciprocal(self, poly: Poly) -> bool:
        """A sum of terms of one sign is no smaller than any one of them."""
        if self.variable not in poly.variables:
            return signs.is_nonzero(poly)
        atom = poly.atom
        if atom is None:
            if len(poly) == 1:
                [monomial] = poly.terms
                return all(self._factor(a, -e) and signs.is_nonzero(a.poly) for a, e in monomial)
            parts = [term(*part) for part in poly]
            is_one_sign = any(all(signs.is_nonnegative(part * sign) for part in parts) for sign in (1, -1))
            return is_one_sign and any(map(self._has_tame_reciprocal, parts))
        if isinstance(atom.kind, exponentials.Exp):
            return self._factor(atom, -1)
        if isinstance(atom.kind, powers.Group):
            return self._has_tame_reciprocal(atom.operands[0])
        if isinstance(atom.kind, sums.Sum):
            return signs.is_positive(poly) and self._has_tame_reciprocal(atoms.opened(atom)[1])
        return False


class Marker(Kind):
    """A factor that tells a mean its law, or what it is given. It has no value of its own."""


def has_kink(kind: Kind) -> bool:
    return isinstance(kind, powers.Abs) or not (kind.continuous or isinstance(kind, Mean))


def is_tame_mean(atom: Atom) -> bool:
    return isinstance(atom.kind, Mean) and atom.kind.is_tame(atom)


class Mean(atoms.Binding):
    """A mean that has no closed form.

    A body is split over its terms even if some term has no mean. That is sound because the mean extends
    to a linear map on all random variables, so only the rules that need more than linearity ask `is_tame`.
    """

    continuous = False

    def is_tame(self, atom: Atom) -> bool:
        raise NotImplementedError

    def is_defined(self, atom: Atom) -> bool:
        return self.is_tame(atom)


def _is_tilt(atom: Atom, variable: Variable, derivative: Callable[[Poly], Poly]) -> bool:
    if not isinstance(atom.kind, exponentials.Exp) or not derivative(atom.operands[0]):
        return False
    [exponent] = atom.operands[0].terms
    random = [factor for factor in exponent if variable in factor[0].arguments]
    return not derivative(term(random)) and Growth(variable).is_tame(term(random))


def derivative_inside(growth: Growth, body: Poly, derivative: Callable[[Poly], Poly]) -> Poly:
    """The derivative of a mean's body, if it may be taken before the mean."""
    for atom in atoms.inner_atoms(body, under_binders=True):
        if has_kink(atom.kind) and any(map(derivative, atoms.parts_of(atom))):
            raise NoRuleError("a derivative does not pass into an expectation of a jump or kink")
    change = derivative(body)
    # Where a transform E[g exp(θ X)] exists around θ, it is analytic there.
    tilts = [a for a in body.atoms if _is_tilt(a, growth.variable, derivative)]
    untilted = [rest for part in (body, change) for rest in collect(part, tilts.__contains__).values()]
    if change and not all(map(growth.is_tame, untilted)):
        raise NoRuleError("this derivative is not known to pass into its expectation")
    note("differentiating under the expectation")
    return change
