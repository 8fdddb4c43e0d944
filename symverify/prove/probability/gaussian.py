"""Averaging out Gaussian draws of any size, by Stein's lemma, tilting, and reduction to one linear form.

It cannot decide a function of several linear forms that depend on each other, beyond taking its polynomial
factors away, unless it is an exponential or the indicator of a quadrant at the mean.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from fractions import Fraction

from symverify.prove.analysis import algebra, multivariate
from symverify.prove.form import (
    atoms,
    brackets,
    exponentials,
    factoring,
    knowledge,
    matrices,
    powers,
    signs,
    special,
    substitution,
    sums,
    symbols,
    trigonometry,
)
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import (
    NONNEGATIVE,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Kind,
    Monomial,
    Poly,
    Variable,
    collect,
    fresh_variable,
    multiply,
    product,
    separate,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, current, note
from symverify.prove.probability import averages, draws, moments
from symverify.prove.probability.draws import Law
from symverify.prove.probability.growth import Growth

_STANDARD = Law("Normal")


class Noise:
    """Gaussian draws of these kinds. Each rule keeps the mean given all the other draws."""

    def __init__(self, world: Variable, kinds: Collection[Kind]) -> None:
        self.world = world
        self.kinds = frozenset(kinds)
        self._touched: dict[Atom, bool] = {}

    def is_draw(self, atom: Atom) -> bool:
        return atom.kind in self.kinds and draws.is_draw(atom, self.world)

    def touches(self, atom: Atom) -> bool:
        if self.world not in atom.arguments or self.kinds.isdisjoint(atom.head.kinds):
            return False
        if atom not in self._touched:
            self._touched[atom] = any(map(self.is_draw, draws.draws_in(atom.poly, self.world)))
        return self._touched[atom]

    def is_in(self, poly: Poly) -> bool:
        return any(map(self.touches, poly.atoms))

    def mapped(self, poly: Poly, value: Callable[[Atom], Poly]) -> Poly:
        return substitution.Rewriter(self.touches, lambda a: value(a) if self.is_draw(a) else None)(poly)

    def is_affine(self, poly: Poly) -> bool:
        for monomial in collect(poly, self.touches):
            if len(monomial) > 1 or not all(e == 1 and self._is_linear(atom) for atom, e in monomial):
                return False
        return True

    def _is_linear(self, atom: Atom) -> bool:
        if not isinstance(atom.kind, sums.Sum):
            return self.is_draw(atom)
        variables, body = atoms.opened(atom)
        return not any(map(self.is_in, atoms.ends_of(variables))) and self.is_affine(body)

    def along(self, poly: Poly, change: Callable[[Atom], Poly]) -> Poly:
        """The derivative in the direction that moves each draw by `change`."""
        return substitution.Derivation(self.touches, lambda a: change(a) if self.is_draw(a) else None)(poly)

    def covariance(self, first: Poly, second: Poly) -> Poly:
        """Of affine forms."""
        return self.along(first, lambda draw: self.along(second, lambda other: _covariance(draw, other)))

    def reduced(self, monomial: Monomial) -> Poly | None:
        """A simpler form with the same mean. Every factor must hold some of the draws."""
        indices, body = sums.opened_sums(monomial, self._has_fixed_limits)
        if indices:
            return sums.sum_over(indices, self._each(body))
        bare, others = separate(monomial, self.is_draw)
        if any(exponent < 0 or exponent % 1 for _, exponent in bare):
            return None
        if not others:
            note("the moments of a Gaussian")
            return self._moment(term(bare), lambda draw: ZERO, _covariance)
        for way in (
            self._off_plane,
            self._tilted,
            self._by_stein,
            self._in_one_form,
            self._in_orthant,
            self._in_bell,
        ):
            try:
                if (found := way(bare, others)) is not None:
                    return found
            except NoRuleError:
                continue
        return None

    def _has_fixed_limits(self, atom: Atom) -> bool:
        return not any(map(self.is_in, atoms.ends_of(atoms.opened(atom)[0])))

    def _each(self, poly: Poly) -> Poly:
        parts = []
        for monomial, rest in collect(poly, self.touches).items():
            if (found := self.reduced(monomial) if monomial else ONE) is None:
                raise NoRuleError("there is no rule for this Gaussian expectation")
            parts.append(found * rest)
        return total(parts)

    def _moment(
        self, poly: Poly, mean: Callable[[Atom], Poly], covariance: Callable[[Atom, Atom], Poly]
    ) -> Poly:
        """Of a polynomial in draws that are given this mean and covariance."""
        done = []
        while poly:
            lowered = []
            for monomial, scale in collect(poly, self.is_draw).items():
                if not monomial:
                    done.append(scale)
                    continue
                first = monomial[0][0]
                rest = product([*monomial, (first, -1)])
                paired = self.along(rest, lambda other: covariance(first, other))  # noqa: B023
                lowered.append((rest * mean(first) + paired) * scale)
            poly = total(lowered)
        return total(done)

    def _off_plane(self, bare: Monomial, others: Monomial) -> Poly | None:
        """A linear form that varies is almost never 0."""
        forms = (atom.operands[0] for atom, _ in others if isinstance(atom.kind, brackets.Delta))
        is_null = any(
            self.is_affine(form) and signs.is_nonzero(self.covariance(form, form)) for form in forms
        )
        return ZERO if is_null else None

    def _in_bell(self, bare: Monomial, others: Monomial) -> Poly | None:
        """The exponential of a quadratic form in one vector, as an integral against its density."""
        body = term(bare) * term(others)
        found = [draw for draw in draws.draws_in(body, self.world) if self.is_draw(draw)]
        kind, law = draws.kind_of(found[0]), draws.law_of(found[0])
        if (
            not all(isinstance(atom.kind, exponentials.Exp) for atom, _ in others)
            or kind.family
            or not kind.sides
        ):
            return None
        if any(draw.kind != kind for draw in found) or kind.law != draws.CORRELATED:
            return None
        entry, covariance = (
            symbols.Named(kind.name, part=f"∫{next(current().serials)}"),
            matrices.unpacked(law.parameters[0]),
        )
        row, column = map(atoms.value_of, covariance[:2])
        distance = sums.sum_over(
            covariance[:2], entry.build(row) * matrices.inverse(covariance)(row, column) * entry.build(column)
        )
        volume = exponentials.power(2 * trigonometry.pi(), covariance.size / 2) * powers.sqrt(
            matrices.determinant(covariance)
        )
        weighted = self.mapped(body, lambda draw: entry.build(*draws.place_of(draw))) * exponentials.exp(
            distance / -2
        )
        return multivariate.integral(entry, covariance.size, weighted) / volume

    def _tilted(self, bare: Monomial, others: Monomial) -> Poly | None:
        """E[exp(u) g(ξ)] = exp(Var u / 2) E[g(ξ + Cov(ξ, u))]."""
        waves, rest = separate(others, lambda a: moments.is_exponential(a) and self.is_affine(a.operands[0]))
        if rest:
            waves, rest = separate(
                others, lambda a: isinstance(a.kind, exponentials.Exp) and a in dict(waves)
            )
            if not waves or self._has_exponential(term(rest)):
                return None
        parts = []
        for weight, exponent in moments.as_exponentials(waves):
            fixed = self.mapped(exponent, lambda draw: ZERO)
            moved = self.mapped(term(bare) * term(rest), lambda d: d.poly + self.covariance(d.poly, exponent))  # noqa: B023
            parts.append(weight * exponentials.exp(fixed + self.covariance(exponent, exponent) / 2) * moved)
        note("the moment-generating function of a Gaussian")
        return total(parts)

    def _has_exponential(self, poly: Poly) -> bool:
        inner = atoms.inner_atoms(poly, under_binders=True)
        return any(isinstance(atom.kind, exponentials.Exp) and self.touches(atom) for atom in inner)

    def _by_stein(self, bare: Monomial, others: Monomial) -> Poly | None:
        """E[ξ g] = Σ Cov(ξ, ξ′) E[∂g/∂ξ′], taken only where that lowers the degree."""
        growth, body = Growth(self.world), term(others)
        if not bare or not growth.is_smooth(body) or not growth.is_tame(body):
            return None
        first = bare[0][0]
        lowered = self.along(product([*bare, (first, -1)]) * body, lambda other: _covariance(first, other))
        if self._degree(lowered) >= self._degree(term(bare)) or not growth.is_tame(lowered):
            return None
        note("Stein's lemma")
        return lowered

    def _degree(self, poly: Poly) -> int:
        def of(atom: Atom) -> int:
            return (
                self._degree(atoms.opened(atom)[1]) if isinstance(atom.kind, sums.Sum) else self.is_draw(atom)
            )

        return max((sum(of(atom) * int(e) for atom, e in m if e > 0) for m in poly.terms), default=0)

    def _in_one_form(self, bare: Monomial, others: Monomial) -> Poly | None:
        """Given the one linear form that the other factors use, the draws are still Gaussian."""
        form = next(self._forms(term(others)), None)
        if form is None:
            return None
        variance = self.covariance(form, form)
        if not signs.is_nonnegative(variance):
            knowledge.learn(Known(variance, NONNEGATIVE))
        variable = fresh_variable(_STANDARD.support)
        value = atoms.value_of(variable)

        def integrated() -> Poly:
            spread = powers.sqrt(variance)

            def share(draw: Atom) -> Poly:
                return self.covariance(draw.poly, form) / spread

            given = self._moment(
                term(bare),
                lambda draw: share(draw) * value,
                lambda a, b: _covariance(a, b) - share(a) * share(b),
            )
            return averages.average(
                _STANDARD, variable, given * self._through(term(others), form, spread * value)
            )

        def if_positive() -> Poly:
            with knowledge.assuming(Known(variance, POSITIVE)):
                return integrated()

        note("a linear form in Gaussian variables is Gaussian")
        if signs.is_nonzero(variance) or (not bare and Growth(self.world).is_smooth(term(others))):
            return integrated()
        is_null = brackets.delta(variance)
        constant = brackets.guarded(is_null, lambda: self._through(term(others), form, ZERO))
        spread_out = brackets.guarded(1 - is_null, if_positive)
        return brackets.without_null_terms(
            spread_out + constant * self._moment(term(bare), lambda d: ZERO, _covariance)
        )

    def _in_orthant(self, bare: Monomial, others: Monomial) -> Poly | None:
        """A polynomial where two linear forms are positive, as in the arc-cosine kernel."""
        forms = [atom.operands[0] for atom, _ in others if isinstance(atom.kind, brackets.Step)]
        if len(others) != 2 or len(forms) != 2 or not all(map(self.is_affine, forms)):
            return None
        variances = [self.covariance(form, form) for form in forms]
        if any(self.mapped(form, lambda draw: ZERO) for form in forms) or not all(
            map(signs.is_nonzero, variances)
        ):
            return None
        spreads = [powers.sqrt(variance) for variance in variances]
        note("the chance of an orthant")
        if not bare:
            angle = trigonometry.Arcsin().build(self.covariance(*forms) / multiply(spreads))
            return angle / (2 * trigonometry.pi()) + Fraction(1, 4)
        first = bare[0][0]
        rest = product([*bare, (first, -1)])
        parts = [self.along(rest, lambda other: _covariance(first, other)) * term(others)]
        for edge, other, spread in zip(forms, forms[::-1], spreads, strict=True):
            weight = self.covariance(first.poly, edge) * special.normal_pdf(ZERO) / spread
            parts.append(weight * self._on_edge(rest, edge, other))
        return total(parts)

    def _on_edge(self, poly: Poly, edge: Poly, other: Poly) -> Poly:
        """The polynomial where `other` is positive, given that `edge` is 0. If both are 0, it counts half."""

        def projected(part: Poly) -> Poly:
            return self.mapped(
                part, lambda d: d.poly - self.covariance(d.poly, edge) / self.covariance(edge, edge) * edge
            )

        if not self.is_in(poly):
            return poly / 2
        side = projected(other)
        return projected(poly) * (1 + brackets.step(side) - brackets.step(-side)) / 2

    def _forms(self, poly: Poly) -> Iterator[Poly]:
        """Linear forms inside the nonlinear factors, without any common scale."""
        for monomial in poly.terms:
            exponent, others = algebra.split_exponential(monomial)
            operands = [o for a, _ in others if self._is_curved(a) and not a.head.bound for o in a.operands]
            for operand in [*operands, exponent]:
                yield from self._forms_in(operand)

    def _forms_in(self, operand: Poly) -> Iterator[Poly]:
        yield from self._forms(operand) if not self.is_affine(operand) else ()
        terms = collect(operand, self.touches)
        linear = [(m, scale) for m, scale in terms.items() if m and self.is_affine(term(m))]
        if len(linear) > 1:
            bases = factoring.factor(total(term(m) * scale for m, scale in linear))[1]
            yield from (base for base, e in bases if e == 1 and self.is_in(base) and self.is_affine(base))
        yield from (atom.poly for m in terms for atom, _ in m if self._is_linear(atom))

    def _is_curved(self, atom: Atom) -> bool:
        return self.touches(atom) and not self._is_linear(atom)

    def _through(self, poly: Poly, form: Poly, value: Poly) -> Poly:
        """The form in which `value` stands for the linear form, if no other use of the draws is left."""
        parts = []
        for curved, straight in collect(poly, self._is_curved).items():
            exponent, others = algebra.split_exponential(curved)
            if any(self.is_draw(atom) for atom, _ in others):
                raise NoRuleError("this is not a function of one linear form")
            factors = [
                a.kind.rebuild(a, lambda part: self._through(part, form, value)) ** e for a, e in others
            ]
            factors.append(exponentials.exp(self._through(exponent, form, value)) if exponent else ONE)
            parts.append(multiply(factors) * self._multiple(straight, form, value))
        return total(parts)

    def _multiple(self, poly: Poly, form: Poly, value: Poly) -> Poly:
        """`poly` as a polynomial in the linear form."""
        if not self.is_in(poly):
            return poly
        own, found = collect(form, self.touches), ZERO
        pivot, weight = next((m, scale) for m, scale in own.items() if m)
        for degree in range(self._degree(poly), 0, -1):
            [key] = (term(pivot) ** degree).terms
            if part := collect(poly, self.touches).get(key):
                scale = _quotient(part, weight**degree)
                found, poly = found + scale * value**degree, poly - scale * form**degree
        fixed = collect(poly, self.touches).get((), ZERO)
        if factoring.numerator(poly - fixed):
            raise NoRuleError("this is not a function of one linear form")
        return found + fixed


def through_covariances(world: Variable, body: Poly, derivative: Callable[[Poly], Poly]) -> Poly:
    """Price's theorem: a change of covariance acts on a mean as half the Hessian does."""
    parts = []
    for kind, law in {(draws.kind_of(d), draws.law_of(d)): None for d in draws.draws_in(body, world)}:
        matrix = matrices.unpacked(law.parameters[0]) if kind.law == draws.CORRELATED else None
        if matrix is not None and (change := derivative(matrix.body)):
            noise, curvature, growth = Noise(world, [kind]), body, Growth(world)
            if kind.family or world in change.variables or not growth.is_smooth(body):
                raise NoRuleError("there is no rule for this derivative of an expectation")
            for index in map(atoms.value_of, matrix[:2]):
                curvature = noise.along(curvature, lambda d: brackets.delta(draws.place_of(d)[0] - index))  # noqa: B023
            if not growth.is_tame(body) or not growth.is_tame(curvature):
                raise NoRuleError("this derivative is not known to pass into its expectation")
            parts.append(sums.sum_over(matrix[:2], change * curvature) / 2)
    return total(parts)


def _quotient(dividend: Poly, divisor: Poly) -> Poly:
    number, factors = factoring.factor(dividend)
    found = multiply([1 / divisor, *(base**exponent for base, exponent in factors)]) * number
    if not signs.is_nonzero(divisor) and not (signs.is_defined(found) and found * divisor == dividend):
        raise NoRuleError("this is not a function of one linear form")
    return found


def _covariance(first: Atom, second: Atom) -> Poly:
    if first.kind != second.kind:
        return ZERO
    pairs = list(zip(draws.place_of(first), draws.place_of(second), strict=True))
    entry = ONE
    if draws.kind_of(first).law == draws.CORRELATED:
        entry = matrices.unpacked(draws.law_of(first).parameters[0]).at(*pairs.pop())
    return multiply(brackets.delta(a - b) for a, b in pairs) * entry
