"""A trial repeated by other means: by mpmath at 50 digits, and by simulation."""

from __future__ import annotations

from symverify.core import expr as x
from symverify.core.evidence import Simulation
from symverify.core.limits import OverBudgetError
from symverify.core.traverse import contains, walk
from symverify.numeric.evaluate import Evaluator, infinite_sign
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.search.trials import Trial
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.work import STANDARD_ERRORS, EvaluationError, Work

_UNITS = 200_000
_SAMPLES = (250, 1000, 4000, 16_000)


def shares_a_formula(relation: x.Relation) -> bool:
    """Whether it has a function that both judges know by the same formula, where one slip would fool both."""
    calls = (node.function for node in walk(relation) if isinstance(node, x.Call))
    return contains(relation, x.Call) and not all(name in s.PRIMITIVES for name in calls)


def mpmath_agrees(trial: Trial) -> bool | None:
    """`None` where it has nothing to add."""
    prepared = trial.prepared
    sides = prepared.relation.children
    if (
        trial.estimates
        or contains(prepared.relation, (x.BigO, x.Order, x.Antiderivative))
        or any(map(infinite_sign, sides))
    ):
        return None
    from symverify.numeric.search.reference import confirms

    ev = Evaluator(prepared, trial.point.detached(), Work(_UNITS))
    try:
        answers = [confirms(ev, side) for side in sides]
    except (EvaluationError, OverBudgetError):
        return None
    return False if False in answers else None if None in answers else True


def simulation(trial: Trial) -> Simulation | None:
    """Of the first side that has an expectation over named laws, at its largest entry."""
    prepared = trial.prepared
    if prepared.relation.sign != "=" or trial.sides is None or trial.sides.second or trial.sides.remark:
        return None
    for side, others in zip(prepared.relation.children, reversed(trial.sides.shown), strict=True):
        bodies = [node.body for node in walk(side) if isinstance(node, x.Expectation) and not node.given]
        laws = {node.law for body in bodies for node in walk(body) if isinstance(node, x.Random)}
        if laws and "Arbitrary" not in laws and others and type(others[0]) is not float:
            try:
                return _traced(prepared, trial, side, others[0])
            except (EvaluationError, OverBudgetError):
                return None
    return None


def _traced(prepared: PreparedClaim, trial: Trial, side: x.Expr, other: Value) -> Simulation | None:
    targets = [s.approximate(entry).real for entry in m.entries(other)]
    position = max(range(len(targets)), key=lambda i: abs(targets[i]))
    work, trace = Work(_UNITS), []
    for work.samples in _SAMPLES:
        estimate = m.entries(Evaluator(prepared, trial.point.detached(), work).value(side, {}))[position]
        error = float(s.ball(estimate).rad()) / STANDARD_ERRORS
        trace.append((work.samples, s.approximate(estimate).real, error))
    return Simulation(targets[position], tuple(trace))
