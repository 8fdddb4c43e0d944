"""One term of an integrand, sorted into powers, logarithms and an exponential."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from symverify.prove.analysis import algebra
from symverify.prove.form import atoms, exponentials, powers, signs
from symverify.prove.form.poly import (
    NEGATIVE,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Poly,
    Rational,
    Variable,
    as_poly,
    term,
)


@dataclass
class Kernel:
    """`scale · Π base^power · Π (ln base)^times · exp(exponent) · Π others`. The bases are positive."""

    scale: Poly = ONE
    powers: dict[Poly, Poly] = field(default_factory=dict)
    logs: dict[Poly, int] = field(default_factory=dict)
    exponent: Poly = ZERO
    others: list[tuple[Poly, Rational]] = field(default_factory=list)


def kernel_of(factors: Iterable[tuple[Poly, Rational]], variable: Variable) -> Kernel:
    kernel = Kernel()
    for base, exponent in factors:
        atom = base.atom
        if variable not in base.variables:
            kernel.scale *= base**exponent
        elif atom is not None and isinstance(atom.kind, exponentials.Exp):
            _add_exponential(kernel, atom.operands[0] * exponent, variable)
        elif (inner := _logged(atom)) is not None and exponent > 0 and exponent.denominator == 1:
            kernel.logs[inner] = int(exponent)
        elif (atom is None or atom.kind is atoms.INDEX) and (positive := _oriented(base)) is not None:
            kernel.scale *= ONE if positive == base else as_poly(-1) ** exponent
            kernel.powers[positive] = kernel.powers.get(positive, ZERO) + exponent
        else:
            kernel.others.append((base, exponent))
    return kernel


def _add_exponential(kernel: Kernel, exponent: Poly, variable: Variable) -> None:
    [(monomial, weight)] = algebra.varying(exponent, variable).items()
    if (base := _logged(term(monomial).atom)) is not None:
        kernel.powers[base] = kernel.powers.get(base, ZERO) + weight
    else:
        kernel.exponent += exponent


def _logged(atom: Atom | None) -> Poly | None:
    return (
        _oriented(atom.operands[0]) if atom is not None and isinstance(atom.kind, exponentials.Log) else None
    )


def _oriented(base: Poly) -> Poly | None:
    return {POSITIVE: base, NEGATIVE: -base}.get(signs.of(base))


def monomials_in(poly: Poly, variable: Variable) -> list[tuple[Poly, Poly]] | None:
    """The coefficient and the exponent of each term, if all are powers of a positive variable."""
    value, found = atoms.value_of(variable), []
    for monomial, part in algebra.varying(poly, variable).items():
        kernel = kernel_of(((atom.poly, exponent) for atom, exponent in monomial), variable)
        if kernel.logs or kernel.exponent or kernel.others or set(kernel.powers) - {value}:
            return None
        powers.require_real(part)
        found.append((algebra.cancelled(part * kernel.scale), kernel.powers.get(value, ZERO)))
    return found
