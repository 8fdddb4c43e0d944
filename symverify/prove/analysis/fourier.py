"""Sines and cosines as exponentials, and their integral against a Cauchy density.

It knows no other Fourier transform of a rational function.
"""

from __future__ import annotations

from symverify.prove.analysis import algebra
from symverify.prove.form import atoms, exponentials, powers, signs, trigonometry
from symverify.prove.form.poly import ONE, ZERO, Monomial, Poly, Variable, separate, total
from symverify.prove.form.workspace import note


def waves_of(monomial: Monomial, variable: Variable) -> dict[Poly, Poly] | None:
    """A product of sines and cosines as a sum of `weight · exp(shift · x)`, by Euler's formula."""
    found = {ZERO: ONE}
    for atom, times in monomial:
        if not isinstance(atom.kind, (trigonometry.Sin, trigonometry.Cos)) or times < 0 or times % 1:
            return None
        line = algebra.polynomial(atom.operands[0], variable, 1)
        if line is None or line[0]:
            return None
        unit = powers.imaginary_unit()
        for _ in range(int(times)):
            before, found = found, {}
            for shift, weight in before.items():
                for side in (1, -1):
                    half = (
                        weight / 2 if isinstance(atom.kind, trigonometry.Cos) else weight * unit * -side / 2
                    )
                    key = shift + line[1] * unit * side
                    found[key] = found.get(key, ZERO) + half
    return found


def cauchy_integral(variable: Variable, monomial: Monomial) -> Poly | None:
    """Of waves over a quadratic without real roots, on the whole line."""
    below, others = separate(monomial, lambda atom: isinstance(atom.kind, powers.Group))
    if atoms.ends_of([variable]) or not others or [exponent for _, exponent in below] != [-1]:
        return None
    waves = waves_of(others, variable)
    c, b, a = algebra.polynomial(below[0][0].poly, variable, 2) or (ZERO, ZERO, ZERO)
    if waves is None or not signs.is_positive(a) or not signs.is_positive(spread := a * c * 4 - b * b):
        return None
    note("the Fourier transform of the Cauchy density")
    centre, width = -b / (a * 2), powers.sqrt(spread) / (a * 2)
    parts = (
        exponentials.exp(s * centre - powers.absolute(s) * width) * weight for s, weight in waves.items()
    )
    return total(parts) * trigonometry.pi() / (a * width)
