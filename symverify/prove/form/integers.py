"""Greatest common divisors and modular inverses. Both are defined for integers only.

Euclid's algorithm runs on leading coefficients, so it cannot see a divisor that depends on a remainder.
"""

from __future__ import annotations

from math import gcd

from symverify.prove.form import atoms, powers, signs
from symverify.prove.form.poly import NONNEGATIVE, POSITIVE, Atom, Kind, Poly, Signs, as_poly
from symverify.prove.form.workspace import NoRuleError, UndefinedError, spend

_MOST_DIVISIONS = 40


class Gcd(Kind):
    continuous = False

    def build(self, *operands: Poly) -> Poly:
        first, second = operands
        powers.require_real(first, second)
        for _ in range(_MOST_DIVISIONS):
            spend()
            if not (
                shared := [monomial for monomial in second.terms if monomial in first.terms and monomial]
            ):
                break
            if first.terms[shared[0]] ** 2 < second.terms[shared[0]] ** 2:
                first, second = second, first
            first -= second * (first.terms[shared[0]] // second.terms[shared[0]])
        for number, other in ((first, second), (second, first)):
            if not number:
                return powers.absolute(other)
            if number.constant is not None and signs.is_whole(rest := (other - other.offset) / number):
                spend(len(rest))
                return as_poly(gcd(_integer(number), _integer(as_poly(other.offset))))
        return atoms.intern(self, [(first, second), (second, first)]).poly

    def signs(self, atom: Atom) -> Signs:
        return POSITIVE if any(map(signs.is_nonzero, atom.operands)) else NONNEGATIVE

    def is_whole(self, atom: Atom) -> bool:
        return True

    def is_defined(self, atom: Atom) -> bool:
        return all(map(signs.is_whole, atom.operands))


def _integer(poly: Poly) -> int:
    if poly.constant is None:
        raise NoRuleError("a modular inverse is worked out only for numbers")
    if poly.constant.denominator != 1:
        raise UndefinedError("an integer is needed")
    return int(poly.constant)


def modular_inverse(value: Poly, modulus: Poly) -> Poly:
    try:
        return as_poly(pow(_integer(value), -1, _integer(modulus)))
    except ValueError:
        raise UndefinedError("a number has no modular inverse") from None
