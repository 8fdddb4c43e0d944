"""Integrals from 0 that are Gamma or Beta functions, or their derivatives by a parameter.

Besides a power of the variable, the integrand may hold one exponential, sine or cosine of a power, or one
power of a binomial. With exp(−ax − b/x) it knows only the half-integer powers.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from symverify.prove.analysis import algebra, cases, kernels, limits, smoothness
from symverify.prove.analysis.kernels import Kernel
from symverify.prove.form import atoms, exponentials, powers, signs, special, substitution, trigonometry
from symverify.prove.form.poly import NEGATIVE, ONE, ZERO, Poly, Variable
from symverify.prove.form.substitution import derivative
from symverify.prove.form.workspace import note, spend


def integral(variable: Variable, kernel: Kernel) -> Poly | None:
    """The variable's range starts at 0."""
    value = atoms.value_of(variable)
    shape = kernel.powers.get(value, ZERO) + 1
    bases = [base for base in dict.fromkeys([*kernel.powers, *kernel.logs]) if base != value]
    if len(bases) == 1 and not kernel.exponent and not kernel.others:
        found = _beta(variable, kernel, shape, bases[0])
    elif bases or variable.range.upper is not None:
        return None
    elif kernel.others:
        found = None if kernel.exponent or kernel.logs else _wave(variable, kernel, shape)
    else:
        terms = kernels.monomials_in(-kernel.exponent, variable) or []
        logs = kernel.logs.get(value, 0)
        if len(terms) == 1:
            found = _gamma(shape, *terms[0], logs)
        else:
            found = _bessel(shape, terms) if len(terms) == 2 and not logs else None
    return None if found is None else found * kernel.scale


def _repeated(step: Callable[[Poly], Poly], times: int, poly: Poly) -> Poly:
    spend(times)
    for _ in range(times):
        poly = step(poly)
    return poly


def _gamma(shape: Poly, rate: Poly, degree: Poly, logs: int) -> Poly | None:
    """∫ x^(shape − 1) (ln x)^logs exp(−rate x^degree) dx."""
    if not (cases.is_nonzero(degree) and cases.is_positive(rate)):
        return None
    order = algebra.cancelled(shape / degree)
    if not cases.is_positive(order):
        return None
    note("the Gamma integral")
    u = algebra.real_between(ZERO)
    whole = special.gamma(atoms.value_of(u)) * exponentials.power(rate, -atoms.value_of(u))
    whole = _repeated(lambda poly: derivative(poly, u) / degree, logs, whole)
    return algebra.put(whole, u, order) / powers.absolute(degree)


def _bessel(shape: Poly, terms: list[tuple[Poly, Poly]]) -> Poly | None:
    """∫ x^(shape − 1) exp(−a x^r − b x^−r) dx, by differentiating the case shape = r/2 by a or by b."""
    (a, degree), (b, opposite) = terms
    if degree + opposite or not signs.is_nonzero(degree):
        return None
    steps = (algebra.cancelled(shape / degree) - Fraction(1, 2)).constant
    if steps is None or steps.denominator != 1:
        return None
    if steps < 0:
        a, b, steps = b, a, -steps - 1
    if not cases.is_positive(a) or (not signs.is_nonnegative(b) and cases.sign_of(b) == NEGATIVE):
        return None
    note("the integral of exp(−ax − b/x)/√x")
    u = algebra.real_between(ZERO)
    root = powers.sqrt(atoms.value_of(u))
    whole = powers.sqrt(trigonometry.pi()) / root * exponentials.exp(root * powers.sqrt(b) * -2)
    whole = _repeated(lambda poly: -derivative(poly, u), int(steps), whole)
    return algebra.put(whole, u, a) / powers.absolute(degree)


def _wave(variable: Variable, kernel: Kernel, shape: Poly) -> Poly | None:
    """∫ x^(shape − 1) sin(rate x^degree) dx, or the same with the cosine."""
    (wave, times), *rest = kernel.others
    atom = wave.atom
    if rest or times != 1 or atom is None or not isinstance(atom.kind, (trigonometry.Sin, trigonometry.Cos)):
        return None
    terms = kernels.monomials_in(atom.operands[0], variable)
    if terms is None or len(terms) != 1:
        return None
    [(rate, degree)], is_sine = terms, isinstance(atom.kind, trigonometry.Sin)
    if not (signs.is_positive(degree) and cases.is_positive(rate)):
        return None
    order = algebra.cancelled(shape / degree)
    if not (signs.is_positive(1 - order) and signs.is_positive(order + int(is_sine))):
        return None
    note("the Dirichlet and Fresnel integrals")
    if not cases.is_nonzero(order):
        return trigonometry.pi() / degree / 2
    turn = trigonometry.cos_and_sin(trigonometry.pi() * order / 2)[is_sine]
    return special.gamma(order) * turn * exponentials.power(rate, -order) / degree


def _beta(variable: Variable, kernel: Kernel, shape: Poly, base: Poly) -> Poly | None:
    """∫ x^(shape − 1) (c ± d x^degree)^power dx, up to infinity or to the root of the binomial."""
    terms = sorted(kernels.monomials_in(base, variable) or [], key=lambda item: bool(item[1]))
    if len(terms) != 2 or terms[0][1] or not signs.is_positive(terms[0][0]):
        return None
    (c, _), (d, degree) = terms
    power, upper = kernel.powers.get(base, ZERO), variable.range.upper
    if upper is not None:
        is_root = smoothness.at(base, variable, upper, smooth=False) and algebra.is_zero(
            limits.finite_limit(base, variable, limits.ends(variable)[1])
        )
        if not (is_root and signs.is_positive(degree)):
            return None
        d = -d
    if not (signs.is_positive(d) and signs.is_nonzero(degree)):
        return None
    first = algebra.cancelled(shape / degree)
    second = -power - first if upper is None else power + 1
    logs = kernel.logs.get(atoms.value_of(variable), 0)
    if (
        not second
        and upper == c == d == ONE
        and logs
        and base not in kernel.logs
        and cases.is_positive(first)
    ):
        note("the integral for the polygamma function")
        return -special.Polygamma(logs).build(first) / degree ** (logs + 1)
    if not (cases.is_positive(first) and cases.is_positive(second)):
        return None
    note("the Beta integral")
    u, w = algebra.real_between(ZERO), algebra.real_between(ZERO)
    p, q = atoms.value_of(u), atoms.value_of(w)
    whole = special.gamma(p) * special.gamma(q) * special.reciprocal_gamma(p + q) * exponentials.power(d, -p)
    whole *= exponentials.power(c, -q if upper is None else p + q - 1)
    drift = ONE if upper is None else ZERO
    whole = _repeated(
        lambda poly: (derivative(poly, u) - derivative(poly, w) * drift) / degree,
        logs,
        whole,
    )
    whole = _repeated(lambda poly: derivative(poly, w) * (1 - drift * 2), kernel.logs.get(base, 0), whole)
    return substitution.substitute(whole, {u: first, w: second}) / powers.absolute(degree)
