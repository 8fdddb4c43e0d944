"""One comparison of the sides at one point, under the rules of evidence."""

from __future__ import annotations

import enum
from dataclasses import dataclass, replace
from math import inf, isfinite

from flint import acb, ctx, fmpq

from symverify.core.limits import OverBudgetError
from symverify.numeric.evaluate import SIGNS, Evaluator
from symverify.numeric.points.point import Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.points.sampling import Numbers, Role, coordinates, from_coordinates
from symverify.numeric.premises.solver import UnmetError
from symverify.numeric.search.sides import IncomparableError, Sides, sides_of
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import magnitude
from symverify.numeric.values.scalars import Scalar
from symverify.numeric.values.work import (
    FURTHEST_FEATURE,
    SIMULATION,
    EvaluationError,
    ImpreciseError,
    UndefinedError,
    Work,
)

BITS = 200
"""The working precision: 60 digits."""
_MORE_BITS = 1200
_MOST_BITS = 6000
_MODERATE = 30


class TrialResult(enum.Enum):
    HOLDS = enum.auto()
    FAILS = enum.auto()
    DOUBTFUL = enum.auto()
    UNDECIDED = enum.auto()
    """Both sides are defined."""
    UNDEFINED = enum.auto()
    UNSUPPORTED = enum.auto()
    UNMET = enum.auto()
    COSTLY = enum.auto()

    @property
    def is_defined(self) -> bool:
        return self.value <= TrialResult.UNDECIDED.value


@dataclass(frozen=True)
class Trial:
    outcome: TrialResult
    point: Point
    reason: str = ""
    sides: Sides | None = None
    estimates: tuple[str, ...] = ()
    is_exact: bool = False
    margin: float = inf
    """By how much an inequality holds."""
    scale: float = 1.0


def try_at(prepared: PreparedClaim, point: Point, work: Work, confirmed: bool = True) -> Trial:
    """The point must meet the facts. Afterwards its `read` holds the members that the sides depend on.

    Unless it is to be `confirmed`, a failure may rest on one estimate.
    """
    trial = _attempt(prepared, point, work)
    if trial.reason == _TOO_WIDE and not trial.estimates:
        with ctx.workprec(_MORE_BITS):
            trial = _attempt(prepared, point, work)
    elif trial.outcome is TrialResult.HOLDS and not (trial.is_exact or trial.estimates or point.values):
        # With no other point to try, only more digits can tell tanh 500 from 1.
        with ctx.workprec(_MOST_BITS):
            trial = _attempt(prepared, point, work)
    if trial.outcome is TrialResult.UNDECIDED and trial.reason == _TOO_WIDE and _is_a_tie(trial):
        return replace(trial, outcome=TrialResult.DOUBTFUL, estimates=("the sides agree to 300 digits",))
    if trial.outcome is not TrialResult.FAILS:
        return trial
    if prepared.continuous - prepared.constrained and not _fails_nearby(prepared, point, work):
        return replace(trial, outcome=TrialResult.UNMET, reason="they differ only with probability 0")
    if reason := prepared.caveat or work.caveat or _too_extreme(trial):
        return replace(trial, outcome=TrialResult.UNDECIDED, reason=_CAVEAT + reason)
    return _with_second_opinion(prepared, trial, work) if trial.estimates and confirmed else trial


_TOO_WIDE = "the error bounds are too wide"
_CAVEAT = "they differ at a sample point, but "


def has_caveat(trial: Trial) -> bool:
    return trial.reason.startswith(_CAVEAT) and not trial.reason.endswith(_EXTREME)


def _fails_nearby(prepared: PreparedClaim, point: Point, work: Work) -> bool:
    """Random quantities are equal if they are so almost surely."""
    values = {}
    for place, (key, kind) in enumerate(point.kinds.items()):
        if key[0] in prepared.continuous:
            numbers = enumerate(coordinates(point.values[key], kind))
            values[key] = from_coordinates([n + fmpq(1 + k + 7 * place, 10**12) for k, n in numbers], kind)
    return _attempt(prepared, point.changed(values), work).outcome is TrialResult.FAILS


def _attempt(prepared: PreparedClaim, point: Point, work: Work) -> Trial:
    point.read, work.estimates, work.caveat = {}, [], ""
    try:
        sides = sides_of(Evaluator(prepared, point, work), prepared.relation)
        return _compared(sides, point, tuple(work.estimates))
    except EvaluationError as error:
        reason = _TOO_WIDE if isinstance(error, ImpreciseError) else str(error)
        outcome = next((o for kind, o in _OUTCOMES if isinstance(error, kind)), TrialResult.UNSUPPORTED)
        return Trial(outcome, point, reason, estimates=tuple(work.estimates))


_OUTCOMES = (
    (UndefinedError, TrialResult.UNDEFINED),
    (IncomparableError, TrialResult.UNDECIDED),
    (UnmetError, TrialResult.UNMET),
)


def _compared(sides: Sides, point: Point, estimates: tuple[str, ...]) -> Trial:
    pairs = m.entries(m.entrywise(lambda *pair: pair, sides.left, sides.right))
    scale = max(magnitude(entry) for pair in pairs for entry in pair)
    tolerance = 0.1 if SIMULATION in estimates else 1e-5 if estimates else 1e-25
    # Where both sides are 0 within their errors, only an absolute test is left.
    is_blank = all(s.may_be_zero(entry) for pair in pairs for entry in pair)
    allowed = tolerance * (1 if is_blank else scale)
    clearance = 1 if SIMULATION in estimates else 100 if estimates else 2**20
    gaps = [left - right for left, right in pairs]
    verdicts = [_holds(gap, sides.sign, allowed, clearance) for gap in gaps]
    # "Not equal" needs one entry to differ, and the other relations need every entry.
    decisive = sides.sign == "!="
    holds = decisive if decisive in verdicts else None if None in verdicts else not decisive
    outcome = {True: TrialResult.HOLDS, False: TrialResult.FAILS, None: TrialResult.UNDECIDED}[holds]
    is_exact = not estimates and all(type(gap) is fmpq for gap in gaps)
    trial = Trial(outcome, point, _TOO_WIDE if holds is None else "", sides, estimates, is_exact)
    if sides.sign in ("=", "!="):
        return trial
    margin = min(s.approximate(gap).real * (1 if ">" in sides.sign else -1) for gap in gaps)
    size = s.approximate(scale).real
    return replace(trial, margin=margin, scale=size or 1.0) if isfinite(margin) and isfinite(size) else trial


def _holds(gap: Scalar, sign: str, allowed: Scalar, clearance: int) -> bool | None:
    if type(gap) is acb and sign not in ("=", "!="):
        if not s.may_be_zero(gap.imag):
            raise UndefinedError("complex numbers have no order")
        gap = gap.real
    if s.is_zero(gap):
        return 0 in SIGNS[sign]
    if type(gap) is fmpq or abs(gap.mid()) > clearance * gap.rad():
        return (1 if type(gap) is acb else s.sign(gap)) in SIGNS[sign]
    is_close = s.may_be_zero(gap) and magnitude(gap) <= allowed
    return True if is_close and 0 in SIGNS[sign] else None


def _is_a_tie(trial: Trial) -> bool:
    """Whether a strict inequality seems to be tight at a notable point. Balls cannot prove that it is."""
    sides, point = trial.sides, trial.point
    if sides is None or sides.sign not in ("<", ">", "!=") or trial.estimates or type(sides.left) is m.Matrix:
        return False
    return _largest(point) <= 4 and bool(magnitude(sides.left - sides.right) < 1e-300)


def _largest(point: Point) -> float:
    values = (value for key, value in point.values.items() if point.kinds[key].role is not Role.TABLE)
    return max((abs(s.approximate(entry)) for value in values for entry in m.entries(value)), default=0.0)


_EXTREME = "its values are too extreme to be trusted"


def _too_extreme(trial: Trial) -> str:
    """Estimates, and facts that hold only within rounding, are trusted at moderate values alone."""
    point, sides = trial.point, trial.sides
    if not (trial.estimates or point.is_approximate):
        return ""
    assert sides is not None
    is_wild = point.sampler.style.numbers is Numbers.WIDE or _largest(point) > _MODERATE
    gap = max(map(magnitude, m.entries(m.subtract(sides.left, sides.right))))
    return _EXTREME if is_wild or (point.is_approximate and 0 < gap < 1e-12) else ""


def _with_second_opinion(prepared: PreparedClaim, first: Trial, work: Work) -> Trial:
    """Two methods must agree with each other far more closely than the sides do."""
    read = first.point.read
    work.second_opinion = True
    try:
        second = _attempt(prepared, first.point, work)
    except OverBudgetError:
        second = Trial(TrialResult.COSTLY, first.point)
    finally:
        work.second_opinion, first.point.read = False, read
    if second.outcome is TrialResult.HOLDS:
        return replace(first, outcome=TrialResult.UNDECIDED, reason="two numeric methods disagree")
    doubtful = replace(first, outcome=TrialResult.DOUBTFUL)
    if prepared.reach > FURTHEST_FEATURE or prepared.may_switch_late:
        return doubtful
    if second.outcome is not TrialResult.FAILS or first.sides is None or second.sides is None:
        return doubtful
    a, b = first.sides, second.sides
    if m.dimensions(a.left) != m.dimensions(b.left) or set(second.estimates) <= set(first.estimates):
        return doubtful
    discord = max(
        magnitude(e) for pair in ((a.left, b.left), (a.right, b.right)) for e in m.entries(m.subtract(*pair))
    )
    gaps = m.entries(m.subtract(a.left, a.right))
    failing = [gap for gap in gaps if _holds(gap, a.sign, 0, 1) is False]
    if not any(s.ball(gap).abs_lower() > 1000 * discord for gap in failing):
        return doubtful
    return replace(first, estimates=tuple(dict.fromkeys(first.estimates + second.estimates)))
