"""A second evaluation of a tree, by mpmath, to check the first.

It uses mpmath's own functions, not the formulas that both judges share. Derivatives, integrals,
expectations and the like are taken from the first evaluator.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any, TypeAlias

from flint import acb, fmpq
from mpmath import mp

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.traverse import rational_value
from symverify.numeric.evaluate import Evaluator, Scope, infinite_sign
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.scalars import Scalar

Matrix: TypeAlias = Any
"""An mpmath matrix; a scalar is 1 by 1."""

DIGITS = 50
_SAME_NAME = (
    "exp log sin cos tan cot sec csc sinh cosh tanh coth sech csch erf erfc gamma digamma beta factorial"
)
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(mp, name) for name in f"{_SAME_NAME} re im sigmoid".split()},
    **{f"arc{name}": getattr(mp, f"a{name}") for name in ("sin", "cos", "tan")},
    **{f"ar{name}": getattr(mp, f"a{name}") for name in ("sinh", "cosh", "tanh")},
    "logbase": lambda base, a: mp.log(a, base),
    "softplus": lambda a: mp.log1p(mp.exp(a)),
    "relu": lambda a: max(a, 0),
    "abs": abs,
    "max": max,
    "min": min,
    "normal_cdf": mp.ncdf,
    "normal_pdf": mp.npdf,
    "conjugate": mp.conj,
}


def confirms(ev: Evaluator, side: Expr) -> bool | None:
    """Whether mpmath finds the same value; `None` if it finds none. Cancellation gets more digits."""
    entries = m.entries(ev.value(side, {}))
    for digits in (DIGITS, 8 * DIGITS):
        with mp.workdps(digits):
            try:
                theirs = [entry for row in _value(ev, side, {}).tolist() for entry in row]
            except (ArithmeticError, ValueError, TypeError):
                return None
            ours = list(map(_converted, entries))
            radius = max(_converted(s.ball(entry).rad()) for entry in entries)
            allowed = mp.mpf(10) ** -30 * (max(map(abs, ours)) or 1) + 4 * radius
            if all(abs(a - b) <= allowed or abs(a - b) < 1e-45 for a, b in zip(ours, theirs, strict=True)):
                return True
    return False


def _converted(value: Scalar) -> Any:
    if type(value) is fmpq:
        return mp.mpf(int(value.p)) / int(value.q)
    if type(value) is acb:
        return mp.mpc(_converted(value.real), _converted(value.imag))
    mantissa, exponent = value.mid().man_exp()
    return mp.ldexp(int(mantissa), int(exponent))


def _scalar(value: Any) -> Matrix:
    return mp.matrix([[value]])


def _entrywise(function: Callable[..., Any], parts: list[Matrix]) -> Matrix:
    height, width = max(part.rows for part in parts), max(part.cols for part in parts)
    cells = [[[p[i % p.rows, j % p.cols] for p in parts] for j in range(width)] for i in range(height)]
    return mp.matrix([[function(*cell) for cell in row] for row in cells])


def _times(left: Matrix, right: Matrix) -> Matrix:
    if any(part.rows == part.cols == 1 for part in (left, right)):
        return _entrywise(mp.fmul, [left, right])
    return left * right


def _power(base: Matrix, exponent: Any, written: Expr) -> Matrix:
    if base.rows > 1:
        return base ** int(exponent)
    literal, number = rational_value(written), base[0, 0]
    if literal is not None and literal.denominator % 2 and not isinstance(number, mp.mpc) and number < 0:
        return _scalar((-1) ** (literal.numerator % 2) * (-number) ** exponent)
    return _scalar(number**exponent)


def _value(ev: Evaluator, node: Expr, scope: Scope) -> Matrix:
    def parts() -> list[Matrix]:
        values = [_value(ev, child, scope) for child in node.children]
        ev.work.spend(sum(40 * part.rows * part.cols for part in values))
        return values

    match node:
        case x.Constant(name="pi" | "e"):
            return _scalar(+getattr(mp, node.name))
        case x.Add():
            return _entrywise(lambda *terms: mp.fsum(terms), parts())
        case x.Neg():
            return -parts()[0]
        case x.Mul():
            return reduce(_times, parts())
        case x.Div() | x.Hadamard():
            return _entrywise(mp.fdiv if isinstance(node, x.Div) else mp.fmul, parts())
        case x.Power():
            base, exponent = parts()
            return _power(base, exponent[0, 0], node.exponent)
        case x.Root() if rational_value(node.degree) is not None:
            radicand, degree = parts()
            return _power(radicand, 1 / degree[0, 0], 1 / node.degree)
        case x.Call() if node.function in _FUNCTIONS:
            return _entrywise(_FUNCTIONS[node.function], parts())
        case x.Transpose():
            return parts()[0].T
        case x.Trace():
            square = parts()[0]
            return _scalar(mp.fsum(square[i, i] for i in range(square.rows)))
        case x.Determinant():
            return _scalar(mp.det(parts()[0]))
        case x.Norm(order="2" | "F"):
            return _scalar(mp.mnorm(parts()[0], "F"))
        case x.Sum() | x.Product() if not (infinite_sign(node.lower) or infinite_sign(node.upper)):
            if terms := [_value(ev, node.body, inner) for inner in ev.scopes(node, scope)]:
                return _entrywise(
                    lambda *all_: (mp.fsum if isinstance(node, x.Sum) else mp.fprod)(all_), terms
                )
    return mp.matrix([list(map(_converted, row)) for row in m.rows(ev.value(node, scope))])
