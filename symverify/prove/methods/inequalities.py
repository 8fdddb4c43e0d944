"""The order in which the methods of `prove.order` are tried on an inequality, and their shares of the budget.

It cannot decide one that needs an idea outside those methods.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.shapes import is_scalar
from symverify.prove import generalities
from symverify.prove.analysis import algebra
from symverify.prove.combining.method import by_combining
from symverify.prove.form import signs, substitution, sums
from symverify.prove.form.poly import NONZERO, NULL, POSITIVE, Poly
from symverify.prove.form.workspace import current
from symverify.prove.lowering import Scope, logic, positivity
from symverify.prove.methods import eigenbasis, schedule
from symverify.prove.methods.schedule import Effort, Method, Path, first_to_succeed
from symverify.prove.order import (
    induction,
    lemmas,
    monotony,
    probing,
    quadratic_forms,
    real_arithmetic,
    rearranging,
    tangents,
    termwise,
)
from symverify.prove.order.goals import Finish, Goal, allowance, any_of
from symverify.prove.probability import inequalities as chance

if TYPE_CHECKING:
    from symverify.prove.methods.search import ProofSearch


def _by_instances(goal: Goal, finish: Finish, of_functions: bool = True) -> bool:
    return generalities.instantiate(goal.poly, lambda poly: finish(goal.of(poly)), of_functions)


def _by_instances_of_formulas(goal: Goal, finish: Finish) -> bool:
    """Combining finds the instances for a function by itself."""
    return _by_instances(goal, finish, of_functions=False)


def _in_eigenbasis(goal: Goal, finish: Finish) -> bool:
    return eigenbasis.change_basis(goal.poly, lambda poly: finish(goal.of(poly)))


_METHODS: Sequence[Method[Goal]] = (
    Method("information inequalities", chance.by_information, 0.4, 1, is_quick=True),
    Method("a statement for all values", _by_instances_of_formulas, 0.9, 1, is_quick=True, is_final=True),
    Method("monotonicity", rearranging.by_logarithms_of_products, 0.7, 1, is_quick=True),
    Method("an eigenbasis", _in_eigenbasis, 0.4, 1),
    Method("combining inequalities", by_combining, 0.9, 2, is_quick=True),
    Method("closed forms of sums", induction.by_geometric_sums, 0.7, 1, is_quick=True),
    Method("induction", induction.by_unrolling, 0.7, 1, is_quick=True),
    Method("a statement for all values", _by_instances, 0.9, 1, is_final=True),
    Method("real arithmetic", real_arithmetic.decide, 0.5, 1),
    Method("signs", rearranging.by_alignment, 0.8, 2, is_quick=True),
    Method("cases", rearranging.by_cases, 0.9, 6, is_quick=True, is_final=True),
    Method("comparing values", chance.by_values, 0.6, 1),
    Method("bounds on a maximum", lemmas.by_largest_term, 0.9, 3, is_final=True),
    Method("standard inequalities", lemmas.with_lemmas, 0.9, 3, is_final=True),
    Method("monotonicity", rearranging.by_logarithms_first, 0.7, 1),
    Method("signs", rearranging.by_factors, 0.6, 12, is_quick=True),
    Method("comparing terms", termwise.by_terms, 0.4, 3, is_quick=True),
    Method("comparing terms", termwise.by_integrands, 0.5, 2),
    Method("positive definiteness", quadratic_forms.by_inner_products, 0.4, 2),
    Method("convexity", tangents.by_tangents, 0.5, 1),
    Method("substitution", rearranging.by_substitution, 0.5, 3),
    Method("monotonicity", rearranging.by_squares, 0.4, 2),
    Method("monotonicity", monotony.by_calculus, 0.75, 10),
    Method("monotonicity", rearranging.by_logarithms, 0.6, 1),
    Method("monotonicity", rearranging.by_exponentials, 0.6, 1),
    Method("induction", induction.by_induction, 0.9, 1),
)


class Ordering:
    def __init__(self, effort: Effort) -> None:
        self._methods = schedule.allowed(_METHODS, effort)
        self.method = "signs"
        """The outermost method that the proof took, other than reading off signs."""

    def shows(self, goal: Goal, path: Path[Goal] = ()) -> bool:
        poly = goal.poly
        if signs.is_complex(poly):
            return False
        known = signs.of(poly)
        if not known & ~goal.allowed or (not goal.strict and algebra.is_zero(poly)):
            return True
        failed = current().knowledge.memo.setdefault("failed goals", set())
        if not known & goal.allowed or goal in failed or probing.signs_seen(poly) & ~goal.allowed:
            return False
        failed.add(goal)  # A goal that leads back to itself is not tried again either.
        method = first_to_succeed(self._methods, goal, path, self.shows, allowance)
        if method is not None:
            self.method = self.method if method.name == "signs" else method.name
            failed.discard(goal)
        return method is not None


def holds(scope: Scope, relation: x.Relation, search: ProofSearch) -> bool:
    difference, allowed = logic.difference_of(relation), logic.SIGNS[relation.sign]
    if is_scalar(difference) and not positivity.sign(scope, difference) & ~allowed:
        search.method = "signs"
        return True
    if search.effort is Effort.NORMAL_FORM:
        return False
    _learn_written_signs(scope, difference)
    lemmas.learn_term_bounds()
    polys = [substitution.simplified(scope.entry(difference, *place)) for place in scope.entries(difference)]
    if allowed == NONZERO:
        return any(_is_nonzero(poly, search) for poly in polys)
    side = 1 if allowed & POSITIVE else -1
    goals = [Goal(poly * side, strict=not allowed & NULL) for poly in polys]
    return all(any_of(_ways(scope, difference, goal, search), share=0.9) for goal in goals)


def _ways(scope: Scope, difference: Expr, goal: Goal, search: ProofSearch) -> Iterator[Callable[[], bool]]:
    ways = [
        partial(chance.by_lemmas, scope, difference, goal, partial(_shows, search=search)),
        partial(_shows, goal, search),
    ]
    # Where a function has stated properties, those are likelier to matter than the lemmas for means.
    yield from reversed(ways) if current().generalities else ways
    if not goal.strict and not probing.signs_seen(goal.poly) & NONZERO:
        yield partial(search.vanishes, goal.poly)


def _shows(goal: Goal, search: ProofSearch) -> bool:
    ordering = Ordering(search.effort)
    if not ordering.shows(goal):
        return False
    search.method = ordering.method
    return True


def _is_nonzero(poly: Poly, search: ProofSearch) -> bool:
    ways = [partial(_shows, Goal(poly * side, strict=True), search) for side in (1, -1)]
    return not signs.is_complex(poly) and any_of([partial(real_arithmetic.has_sign, poly, NONZERO), *ways])


def _learn_written_signs(scope: Scope, node: Expr) -> None:
    """A square or a definite form keeps its sign once it is multiplied out."""
    if isinstance(node, (x.Add, x.Neg, x.Mul, x.Div, x.Power, x.Root, x.Call)):
        for child in node.children:
            _learn_written_signs(scope, child)
    if (
        is_scalar(node)
        and isinstance(node, (x.Mul, x.Power, x.Sum, x.Trace))
        and scope.entry(node).has(sums.Sum)
    ):
        positivity.signed(scope, node)
