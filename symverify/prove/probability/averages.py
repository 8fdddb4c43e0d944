"""The mean over one variable of a named law. Its support is cut where a bracket or absolute value turns.

It cannot cut at a turn that is not the root of a linear or a pure quadratic factor. A term that has no
closed form stays an atom, the same for every variable of that law.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from symverify.prove.analysis import algebra, integrals, series, unevaluated
from symverify.prove.form import (
    atoms,
    brackets,
    exponentials,
    factoring,
    knowledge,
    powers,
    renaming,
    signs,
    substitution,
    sums,
    symbols,
    trigonometry,
)
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import (
    ANY_SIGN,
    NEGATIVE,
    NONPOSITIVE,
    ONE,
    POSITIVE,
    REAL,
    ZERO,
    Atom,
    Monomial,
    Poly,
    Range,
    Signs,
    Variable,
    as_poly,
    collect,
    fresh_variable,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, attempt, current, note
from symverify.prove.probability import draws, growth, moments
from symverify.prove.probability.draws import Law
from symverify.prove.probability.growth import Growth

_MOST_VALUES = 12
_UNITS_FOR_AN_INTEGRAL = 12_000


class _Weight(growth.Marker):
    """The operands are the variable and its law's parameters."""

    law: str


class Average(growth.Mean):
    def __str__(self) -> str:
        return "E"

    def close(self, variables: Sequence[Variable], body: Poly) -> Poly:
        return average(*_unmarked(variables[0], body)) if body else ZERO

    def derive(self, atom: Atom, derivative: Callable[[Poly], Poly]) -> Poly:
        law, variable, body = opened(atom)
        change = growth.derivative_inside(Growth(variable, law.name), body, derivative)
        if any(map(derivative, law.parameters)):
            if law.name not in ("Gamma", "Beta", "Poisson"):
                raise NoRuleError("there is no rule for this derivative of an expectation")
            change += body * derivative(exponentials.log(moments.density(law, atoms.value_of(variable))))
        return average(law, variable, change)

    def is_tame(self, atom: Atom) -> bool:
        law, variable, body = opened(atom)
        return Growth(variable, law.name).is_tame(body)

    def signs(self, atom: Atom) -> Signs:
        return unevaluated.sign_of_whole(opened(atom)[2]) if self.is_tame(atom) else ANY_SIGN


def opened(atom: Atom) -> tuple[Law, Variable, Poly]:
    [variable], body = atoms.opened(atom)
    return _unmarked(variable, body)


def _unmarked(variable: Variable, body: Poly) -> tuple[Law, Variable, Poly]:
    [([(weight, _)], rest)] = collect(body, lambda atom: isinstance(atom.kind, _Weight)).items()
    assert isinstance(weight.kind, _Weight)
    return Law(weight.kind.law, weight.operands[1:]), variable, rest


def as_integrals(poly: Poly) -> Poly:
    """With the integral or series that each mean over one variable stands for."""

    def direct(atom: Atom) -> Poly | None:
        if not isinstance(atom.kind, Average):
            return None
        law, variable, body = opened(atom)
        weighted = rewriter(body) * moments.density(law, atoms.value_of(variable))
        if law.name == "Binomial":
            return sums.sum_over([variable], weighted)
        return (series.partly if law.name == "Poisson" else integrals.partly)(variable, weighted)

    rewriter: substitution.Rewriter = substitution.Rewriter(lambda atom: Average() in atom.head.kinds, direct)
    return rewriter(poly)


def average(law: Law, variable: Variable, body: Poly) -> Poly:
    """The variable's range must be the law's support."""
    groups = algebra.varying(body, variable)
    return total(_of_term(law, variable, monomial) * rest for monomial, rest in groups.items())


def _of_term(law: Law, variable: Variable, monomial: Monomial) -> Poly:
    if not monomial:
        return ONE
    body = term(monomial)
    try:
        found = closed_form(law, variable, body)
    except NoRuleError:
        pass
    else:
        note(f"integrating over the {law.name} distribution")
        return found
    if (lowered := _of_lower_degree(law, variable, monomial)) is not None:
        return average(law, variable, lowered)
    if (summed := _by_calculus(law, variable, body)) is not None:
        return summed
    if law.name == "Cauchy" and all(atom.kind is atoms.INDEX for atom, _ in monomial):
        raise NoRuleError("a Cauchy variable has no moments")
    if (standard := _standardised(law)) is not None:
        law, location, scale = standard
        unit = fresh_variable(law.support)
        return average(
            law, unit, substitution.substitute(body, {variable: location + scale * atoms.value_of(unit)})
        )
    if law.name in (*draws.SYMMETRIC, "Uniform") and Growth(variable, law.name).is_tame(body):
        mirrored = int(law.name == "Uniform") - atoms.value_of(variable)
        body = (body + substitution.substitute(body, {variable: mirrored})) / 2
    weight = atoms.make(_Weight(law.name), atoms.value_of(variable), *law.parameters)
    groups = algebra.varying(body, variable)
    return total(
        rest * (atoms.bind(Average(), [variable], term(inside) * weight) if inside else ONE)
        for inside, rest in groups.items()
    )


def _standardised(law: Law) -> tuple[Law, Poly, Poly] | None:
    """A law with fewer parameters, and the location and scale that give this one."""
    match law.name, law.parameters:
        case "Uniform", (low, high) if (low, high) != (ZERO, ONE):
            return Law("Uniform", (ZERO, ONE)), low, high - low
        case "Gamma", (shape, rate) if rate != ONE:
            return Law("Gamma", (shape, ONE)), ZERO, 1 / rate
    return None


def closed_form(law: Law, variable: Variable, body: Poly) -> Poly:
    polys = (atoms.value_of(variable), body, *law.parameters)
    return renaming.recalled((closed_form, law.name), polys, partial(_closed_form, law, variable, body))


def _closed_form(law: Law, variable: Variable, body: Poly) -> Poly:
    if law.name in draws.COUNTS:
        return _over_counts(law, variable, body)
    if law.name == "Laplace":
        return _cut(law, variable, body, ZERO)
    return _in_pieces(law, variable, body)


def _of_lower_degree(law: Law, variable: Variable, monomial: Monomial) -> Poly | None:
    """A body with the same mean: E[t g(t)] is E[g′(t)] for a Gaussian, and λ E[g(t + 1)] for a Poisson."""
    value, measure = atoms.value_of(variable), Growth(variable, law.name)

    def degree(poly: Poly) -> int:
        return max((int(e) for m in poly.terms for atom, e in m if atom.poly == value), default=0)

    body = term(monomial)
    if degree(body) < 1 or not measure.is_tame(body):
        return None
    if law.name == "Poisson":
        lowered = substitution.substitute(body / value, {variable: value + 1}) * law.parameters[0]
    elif law.name == "Normal" and measure.is_smooth(body):
        lowered = substitution.derivative(body / value, variable)
    else:
        return None
    if degree(lowered) >= degree(body) or not measure.is_tame(lowered):
        return None
    note("Stein's lemma")
    return lowered


def _by_calculus(law: Law, variable: Variable, body: Poly) -> Poly | None:
    """An integral or series that oscillates may converge although the expectation does not."""
    is_absolute = not body.has(trigonometry.Wave) or Growth(variable, law.name).is_tame(body)
    if not is_absolute or law.name in ("Bernoulli", "Binomial") or body.has((symbols.Smooth, growth.Mean)):
        return None
    found: list[Poly] = []

    def evaluate() -> bool:
        weighted = body * moments.density(law, atoms.value_of(variable))
        found.append(
            (series.sum_series if law.name == "Poisson" else integrals.integrate)(variable, weighted)
        )
        return True

    memo, key = current().memo, ("no integral", law, atoms.abstracted(variable, body))
    if key not in memo and attempt(evaluate, _UNITS_FOR_AN_INTEGRAL):
        return found[0]
    memo[key] = True
    return None


def _whole_range(law: Law, variable: Variable, body: Poly) -> Poly:
    groups = algebra.varying(body, variable)
    return total(moments.mean_on(law, variable, monomial) * rest for monomial, rest in groups.items())


def _at(law: Law, variable: Variable, body: Poly, value: Poly) -> Poly:
    """One value's share of the mean. The body may be undefined at a value that has no chance."""
    chance, there = moments.density(law, value), substitution.substitute(body, {variable: value})
    if signs.is_defined(there):
        return chance * there
    return chance * brackets.guarded(1 - brackets.delta(chance), lambda: there)


def _over_counts(law: Law, variable: Variable, body: Poly) -> Poly:
    last = None if variable.range.upper is None else variable.range.upper.constant
    if last is not None and last <= _MOST_VALUES:
        return total(_at(law, variable, body, as_poly(value)) for value in range(int(last) + 1))
    for atom in body.atoms:
        line = (
            moments.line_in(atom.operands[0], variable) if isinstance(atom.kind, brackets.Bracket) else None
        )
        if line is None or line[1].constant not in (1, -1) or not signs.is_whole(root := -line[0] / line[1]):
            continue
        without, within = (substitution.replace_atom(body, atom, value) for value in (ZERO, ONE))
        if isinstance(atom.kind, brackets.Delta) and signs.lies_in(root, variable.range):
            return _over_counts(law, variable, without) + _at(law, variable, within - without, root)
        if (
            isinstance(atom.kind, brackets.Step)
            and root.constant is not None
            and root.constant < _MOST_VALUES
        ):
            late = within if line[1] == ONE else without
            early = [as_poly(value) for value in range(int(root.constant) + 1)]
            if all(signs.lies_in(value, variable.range) for value in early):
                return _over_counts(law, variable, late) + total(
                    _at(law, variable, body - late, v) for v in early
                )
    return _whole_range(law, variable, body)


def _in_pieces(law: Law, variable: Variable, body: Poly) -> Poly:
    body = _almost_everywhere(variable, body)
    turn = next(_turns(variable, body), None)
    if turn is not None:
        return _cut_at_turn(law, variable, body, *turn)
    if law.name in draws.SYMMETRIC and variable.range == Range(REAL, None, ZERO):
        mirrored = fresh_variable(Range(REAL, ZERO))
        variable, body = mirrored, substitution.substitute(body, {variable: -atoms.value_of(mirrored)})
    return _whole_range(law, variable, body)


def _almost_everywhere(variable: Variable, body: Poly) -> Poly:
    """A polynomial that is not constant has only a few roots, and so has a multiple of |t| less a number."""
    size = powers.absolute(atoms.value_of(variable))

    def direct(atom: Atom) -> Poly | None:
        if not isinstance(atom.kind, brackets.Delta):
            return None
        parts = algebra.varying(atom.operands[0], variable)
        parts.pop((), None)
        is_polynomial = all(a.kind is atoms.INDEX for monomial in parts for a, _ in monomial)
        has_few_roots = is_polynomial or list(map(term, parts)) == [size]
        return ZERO if has_few_roots and any(map(signs.is_nonzero, parts.values())) else None

    return substitution.Rewriter(lambda atom: variable in atom.arguments, direct)(body)


def _turns(variable: Variable, body: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Factors of open sign inside a bracket, each with a form of that sign that is linear in t or in t²."""
    value = atoms.value_of(variable)
    for atom in atoms.inner_atoms(body):
        if variable in atom.arguments and isinstance(atom.kind, (brackets.Step, powers.Abs)):
            for base, _ in factoring.factor(atom.operands[0])[1]:
                fixed, varying = _fixed_and_varying(base, variable)
                if varying and signs.of(base) not in (POSITIVE, NEGATIVE):
                    if (line := _in_logarithms(variable, fixed, varying)) is not None:
                        yield base, line
                    for power in (1, 2):
                        if variable not in (varying / value**power).variables:
                            yield base, base


def _in_logarithms(variable: Variable, fixed: Poly, varying: Poly) -> Poly | None:
    """The difference of two positive terms has the sign of the difference of their logarithms."""
    for side in (1, -1):
        if len(varying) == 1 and signs.is_positive(varying * side) and signs.is_positive(-fixed * side):
            line = (exponentials.log(varying) - exponentials.log(fixed)) * side
            return line if moments.line_in(line, variable) else None
    return None


def _fixed_and_varying(poly: Poly, variable: Variable) -> tuple[Poly, Poly]:
    """The terms without the variable, and those with it."""
    fixed = algebra.varying(poly, variable).get((), ZERO)
    return fixed, poly - fixed


def by_sign(pivot: Poly, body: Poly, value: Callable[[Poly], Poly]) -> Poly:
    """`value(body)` where the pivot is positive, and again where it is not."""

    def case(known: Signs) -> Poly:
        with knowledge.assuming(Known(pivot, known)):
            return value(substitution.simplified(body))

    above = brackets.step(pivot)
    return brackets.guarded(above, lambda: case(POSITIVE)) + brackets.guarded(
        1 - above, lambda: case(NONPOSITIVE)
    )


def _cut_at_turn(law: Law, variable: Variable, body: Poly, base: Poly, simple: Poly) -> Poly:
    fixed, varying = _fixed_and_varying(simple, variable)
    slope = total(algebra.varying(varying, variable).values())
    known = signs.of(slope)
    if known not in (POSITIVE, NEGATIVE):
        if not signs.is_nonzero(slope):
            raise NoRuleError("a bracket may not depend on its variable")
        return by_sign(slope, body, partial(_in_pieces, law, variable))
    root, side = -fixed / slope, 1 if known == POSITIVE else -1
    if varying != slope * atoms.value_of(variable):
        if not signs.is_nonnegative(root):
            raise NoRuleError("a bracket may never turn")
        if not signs.is_nonnegative(atoms.value_of(variable)) and not signs.is_nonnegative(
            -atoms.value_of(variable)
        ):
            return _cut(law, variable, body, ZERO)
        half = 1 if signs.is_nonnegative(atoms.value_of(variable)) else -1
        root, side = powers.sqrt(root) * half, side * half
    return _cut(law, variable, body, root, base * side)


def _cut(law: Law, variable: Variable, body: Poly, point: Poly, rising: Poly | None = None) -> Poly:
    """`rising` is negative before the point and positive after it."""
    _, lower, upper = variable.range
    gaps = [ONE if lower is None else point - lower, ONE if upper is None else upper - point]
    for gap in gaps:
        if not signs.is_nonnegative(gap) and not signs.is_nonnegative(-gap):
            return by_sign(gap, body, lambda inner: _cut(law, variable, inner, point, rising))
    has_before, has_after = (not signs.is_nonnegative(-gap) for gap in gaps)
    pieces = [(Range(REAL, lower, point if has_after else upper), NEGATIVE)] * has_before
    pieces += [(Range(REAL, point if has_before else lower, upper), POSITIVE)] * has_after
    parts = []
    for span, known in pieces:
        piece = fresh_variable(span)
        names = {variable: piece}
        with knowledge.assuming(*([] if rising is None else [Known(rising.renamed(names), known)])):
            settled = substitution.simplified(body.renamed(names))
            if rising is not None and next(_turns(piece, settled), None) == next(
                _turns(piece, body.renamed(names)), 0
            ):
                raise NoRuleError("a bracket could not be settled")
            parts.append(_in_pieces(law, piece, settled))
    return total(parts)
