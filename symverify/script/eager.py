"""A mark on what the page shows as written and SymPy works out.

To SymPy, `diff` has a value and `Derivative` has none yet; `u.dot(v)` is a scalar and `u.T*v` a matrix.
"""

from __future__ import annotations

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.script.names import rewrite_through_definitions


class WorkedOut(x.Add):
    """A sum of one term, so that it has that term's shape and value. It never reaches a step."""


def worked_out(expr: Expr) -> Expr:
    return WorkedOut((expr,))


def as_on_the_page(expr: Expr) -> Expr:
    def unmarked(node: Expr) -> Expr:
        if not isinstance(node, WorkedOut):
            return node
        return node.terms[0].replace(span=node.span or node.terms[0].span)

    return rewrite_through_definitions(expr, unmarked)
