"""A polynomial times the exponential of a quadratic, over any interval.

On the whole line the integrand may also hold sines and cosines of a multiple of the variable, or one Φ of a
linear argument.
"""

from __future__ import annotations

from symverify.prove.analysis import algebra, cases, fourier
from symverify.prove.form import atoms, exponentials, powers, special, trigonometry
from symverify.prove.form.poly import ONE, ZERO, Atom, Monomial, Poly, Variable, separate, term, total
from symverify.prove.form.workspace import note, spend


def integral(variable: Variable, monomial: Monomial) -> Poly | None:
    growing, rest = separate(monomial, lambda atom: isinstance(atom.kind, exponentials.Exp))
    plain, others = separate(rest, lambda atom: atom.kind is atoms.INDEX)
    quadratic = algebra.polynomial(exponentials.log(term(growing)), variable, 2)
    if quadratic is None or not quadratic[2] or algebra.polynomial(term(plain), variable) is None:
        return None
    if others and atoms.ends_of([variable]):
        return None
    precision = algebra.cancelled(quadratic[2] * -2)
    waves, cdf = fourier.waves_of(others, variable), term(others).atom
    if waves is None and not (cdf is not None and _is_linear_cdf(cdf, variable)):
        return None
    if not cases.is_positive(precision):
        return None
    note("the Gaussian integral")
    return total(
        _standardised(variable, term(plain), precision, quadratic[1] + shift, None if waves else cdf) * weight
        for shift, weight in (waves or {ZERO: ONE}).items()
    )


def _is_linear_cdf(atom: Atom, variable: Variable) -> bool:
    return (
        isinstance(atom.kind, special.NormalCdf)
        and algebra.polynomial(atom.operands[0], variable, 1) is not None
    )


def _standardised(variable: Variable, weight: Poly, precision: Poly, slope: Poly, cdf: Atom | None) -> Poly:
    """∫ weight · exp(slope x − precision x²/2) dx, through x = mean + z/√precision."""
    root, mean = powers.sqrt(precision), algebra.cancelled(slope / precision)
    z = algebra.real_between()
    point = mean + atoms.value_of(z) / root
    coefficients = algebra.polynomial(algebra.put(weight, variable, point), z)
    assert coefficients is not None
    if cdf is None:
        _, lower, upper = variable.range
        ends = [None if end is None else algebra.cancelled((end - mean) * root) for end in (lower, upper)]
        moments = _truncated_moments(len(coefficients), *ends)
    else:
        line = algebra.polynomial(algebra.put(cdf.operands[0], variable, point), z, 1)
        assert line is not None
        moments = _tilted_moments(len(coefficients), *map(algebra.cancelled, line))
    mean_value = total(part * moment for part, moment in zip(coefficients, moments, strict=True))
    peak = exponentials.exp(algebra.cancelled(slope * mean / 2))
    return algebra.tidy(mean_value * peak) * powers.sqrt(2 * trigonometry.pi()) / root


def _truncated_moments(count: int, lower: Poly | None, upper: Poly | None) -> list[Poly]:
    """∫ zⁿ φ(z) dz between the ends, by parts."""
    mass = (ONE if upper is None else special.normal_cdf(upper)) - (
        ZERO if lower is None else special.normal_cdf(lower)
    )
    sides = [(end, side) for end, side in ((lower, 1), (upper, -1)) if end is not None]
    moments = [mass]
    for n in range(1, count):
        spend()
        edges = total(end ** (n - 1) * special.normal_pdf(end) * side for end, side in sides)
        moments.append(edges + moments[n - 2] * (n - 1))
    return moments


def _tilted_moments(count: int, start: Poly, slope: Poly) -> list[Poly]:
    """∫ zⁿ φ(z) Φ(start + slope z) dz over the whole line, by parts."""
    spread = algebra.cancelled(1 + slope**2)
    moments = [special.normal_cdf(algebra.cancelled(start / powers.sqrt(spread)))]
    z = algebra.real_between()
    height = special.normal_pdf(start) * special.normal_pdf(ZERO) * slope
    for n in range(1, count):
        both = _standardised(z, atoms.value_of(z) ** (n - 1), spread, -start * slope, None)
        moments.append(both * height + moments[n - 2] * (n - 1))
    return moments
