"""Putting the author's names back into a tree that was unfolded, for showing it."""

from __future__ import annotations

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.limits import OverBudgetError
from symverify.core.source import InputError
from symverify.core.traverse import instantiate, walk
from symverify.core.unfold import unfold

_NOTATION = (
    x.Use,
    x.Prime,
    x.Covariance,
    x.Mean,
    x.Divergence,
    x.Inner,
    x.Probability,
    x.Event,
    x.SingularValue,
    x.Norm,
)
_MOST_NAMES = 200


def refold(expr: Expr, written: Expr) -> Expr:
    """`expr`, with each part that `written` has a name or a notation for put that way."""
    names = _names(written)

    def folded(node: Expr) -> Expr:
        return names[node] if node in names else node.map(folded)

    return folded(expr) if names else expr


def _names(written: Expr) -> dict[Expr, Expr]:
    """By unfolded tree. A name that is written wins over one that is reached through a definition."""
    names: dict[Expr, Expr] = {}
    seen: set[Expr] = set()
    pending = [written]
    for part in pending:
        for node in walk(part):
            if not isinstance(node, _NOTATION) or node in seen or len(seen) >= _MOST_NAMES:
                continue
            seen.add(node)
            try:
                meaning = unfold(node)
            except (InputError, OverBudgetError):
                continue
            # A name for a number or a variable would replace it everywhere.
            if meaning.children and not isinstance(meaning, x.Symbol):
                names.setdefault(meaning, node)
            if isinstance(node, x.Use):
                pending.append(instantiate(node, node.definition.body))
    return names
