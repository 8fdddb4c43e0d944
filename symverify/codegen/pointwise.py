"""The NumPy or SciPy routine for each built-in function. One that has none is computed by its formula."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from symverify.codegen.tensors import Array

_NUMPY = {
    **{name: name for name in "exp log sin cos tan arctan arcsin arccos sinh cosh tanh".split()},
    **{name: name for name in ("abs", "sign", "floor", "conjugate")},
    "arsinh": "arcsinh",
    "arcosh": "arccosh",
    "artanh": "arctanh",
    "ceiling": "ceil",
    "max": "maximum",
    "min": "minimum",
    "re": "real",
    "im": "imag",
}
_SCIPY = {
    **{name: name for name in ("erf", "erfc", "gamma", "polygamma", "digamma", "beta", "logit")},
    "sigmoid": "expit",
    "normal_cdf": "ndtr",
}
# Where the logarithm is finite long after the function itself has overflowed or vanished.
_SCIPY_LOGARITHMS = {"sigmoid": "log_expit", "normal_cdf": "log_ndtr", "beta": "betaln"}

COMPARISONS = {
    "=": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


def routine(name: str) -> Callable[..., Any] | None:
    if name in _NUMPY:
        return partial(_on_floats, getattr(np, _NUMPY[name]))
    if name in _SCIPY:
        return _special(_SCIPY[name])
    return _OTHERS.get(name)


def logarithm_of(name: str) -> Callable[..., Any] | None:
    if name == "gamma":
        return lambda a: np.where(_special("gammasgn")(a) > 0, _special("gammaln")(a), np.nan)
    return _special(_SCIPY_LOGARITHMS[name]) if name in _SCIPY_LOGARITHMS else None


def _special(name: str) -> Callable[..., Any]:
    import scipy.special

    found: Callable[..., Any] = getattr(scipy.special, name)
    return found


def _on_floats(function: Callable[..., Any], *arrays: Array) -> Any:
    return function(*map(inexact, arrays))


def inexact(array: Array) -> Array:
    """Whole numbers as floats, which neither wrap around nor refuse a negative power."""
    return array if array.dtype.kind in "fc" else array.astype(float)


def power(base: Array, exponent: Array) -> Any:
    return inexact(base) ** exponent[()]


def odd_root_power(numerator: int, base: Array, exponent: Array) -> Any:
    """A power whose exponent has an odd denominator, which is real for a negative base."""
    if base.dtype.kind == "c":
        return base**exponent
    return np.abs(inexact(base)) ** exponent * (np.sign(base) if numerator % 2 else 1)


def choose(*parts: Array) -> Any:
    """Values and their conditions in turn: the first value whose condition holds."""
    return np.select([condition != 0 for condition in parts[1::2]], parts[::2], np.nan)


def every(*conditions: Array) -> Any:
    return reduce(np.logical_and, conditions)


def some(*conditions: Array) -> Any:
    return reduce(np.logical_or, conditions)


def _binomial(n: Array, k: Array) -> Any:
    """With a negative whole number on top, by reflection: SciPy leaves that undefined."""
    reflects = (n < 0) & (n % 1 == 0) & (k % 1 == 0)
    sign = np.where(reflects, 1 - 2 * (k % 2), 1) * ~(reflects & (k < 0))
    return sign * _special("binom")(
        np.where(reflects, np.abs(k) - n - 1, n), np.where(reflects, np.abs(k), k)
    )


def _on_integers(function: Callable[[int, int], int]) -> Callable[..., Any]:
    """Not a number where an argument is no integer, or the function has no value."""

    def entry(first: float, second: float) -> float:
        try:
            return math.nan if first % 1 or second % 1 else function(int(first), int(second))
        except ValueError:
            return math.nan

    return np.vectorize(entry, otypes=[float])


_OTHERS: dict[str, Callable[..., Any]] = {
    "relu": lambda a: np.maximum(a, 0.0),
    "softplus": lambda a: np.logaddexp(0.0, a),
    "binomial": _binomial,
    "gcd": _on_integers(math.gcd),
    "lcm": _on_integers(math.lcm),
    "modular_inverse": _on_integers(lambda a, m: pow(a, -1, m)),
}
