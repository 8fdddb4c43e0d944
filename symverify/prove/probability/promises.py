"""What follows from a mean or total being defined, which splitting it over its terms would hide."""

from __future__ import annotations

from collections.abc import Callable

from symverify.core import expr as x
from symverify.core.conditions import conditions_of
from symverify.core.expr import Expr
from symverify.core.shapes import is_scalar
from symverify.prove.form import signs
from symverify.prove.form.poly import ANY_SIGN, Poly
from symverify.prove.lowering import Scope, logic, positivity


def defined(scope: Scope, body: Expr, chosen: Callable[[Expr], bool]) -> None:
    """Learn the chosen conditions of a body that is defined for every value of its variable."""
    for condition in conditions_of(body) if not scope.is_conditional else ():
        if isinstance(condition, x.Relation) and is_scalar(condition.left) and chosen(condition):
            poly = scope.entry(logic.difference_of(condition))
            if not signs.is_complex(poly):
                scope.promise(poly, logic.SIGNS[condition.sign])


def signed(scope: Scope, whole: Poly, inner: Scope, body: Expr) -> None:
    """The whole has the sign that its body has for every value."""
    if not scope.is_conditional:
        known = positivity.sign(inner, body)
        if signs.plus(known, known) != ANY_SIGN:
            scope.promise(whole, signs.plus(known, known))
