"""SymPy's assumptions on a symbol, as a domain and facts."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import sympy

from symverify.core import expr as x
from symverify.core.expr import ZERO, Domain, Expr
from symverify.core.source import InputError
from symverify.script.names import declared_symbol

# The strongest first: only the first that applies is stated.
_SIGNS: dict[str, x.Sign] = {
    "zero": "=",
    "positive": ">",
    "negative": "<",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "!=",
}
_UNDERSTOOD = ("real", "complex", "finite", "integer", "even", "odd", *_SIGNS)


def scalar_symbol(origin: Any, indices: tuple[Expr, ...] = ()) -> x.Symbol:
    """Of a SymPy `Symbol` or `IndexedBase`. A scalar is real unless it is declared `complex=True`."""
    name = origin.name.lstrip("_") if isinstance(origin, sympy.Dummy) else origin.name
    holds = _understood(name, tuple(sorted(origin.assumptions0.items())))
    if "integer" in holds:
        domain = Domain.NATURAL if "positive" in holds else Domain.INTEGER
    else:
        domain = Domain.COMPLEX if "complex" in holds and "real" not in holds else Domain.REAL

    def facts(symbol: Expr) -> list[Expr]:
        signs = [sign for word, sign in _SIGNS.items() if word in holds and domain is not Domain.NATURAL]
        found: list[Expr] = [x.Relation(symbol, sign, ZERO) for sign in signs[:1]]
        if "even" in holds or "odd" in holds:
            even = 2 * x.call("floor", symbol / 2)
            found.append(x.Relation(symbol, "=", even if "even" in holds else even + 1))
        return found

    return declared_symbol(name, domain=domain, indices=indices, facts=facts, origin=origin)


@lru_cache(maxsize=256)
def _understood(name: str, assumptions: tuple[tuple[str, bool], ...]) -> tuple[str, ...]:
    """To drop an assumption could refute a true step, so one that the others do not imply is refused."""
    holds = tuple(word for word, value in assumptions if value and word in _UNDERSTOOD)
    implied = sympy.Dummy(**dict.fromkeys(holds or ("real",), True)).assumptions0
    lost = [f"{word}={value}" for word, value in assumptions if implied.get(word) != value]
    if lost:
        remedy = (
            "declare it real, complex, integer, even, odd or of some sign, and state the rest with d.assume"
        )
        raise InputError(f"the assumptions of {name} are not supported: {', '.join(lost[:3])}", remedy=remedy)
    return holds
