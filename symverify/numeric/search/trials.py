"""One comparison of the sides at one point, under the rules of evidence."""

from __future__ import annotations

import enum
from math import inf, isfinite
from typing import NamedTuple

from flint import acb, ctx, fmpq

from symverify.core.limits import OverBudgetError
from symverify.numeric.evaluate import SIGNS, Evaluator
from symverify.numeric.points.kinds import Role, coordinates, from_coordinates
from symverify.numeric.points.point import Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.points.sampling import Numbers
from symverify.numeric.search.comparison import IncomparableError, Sides
from symverify.numeric.search.sides import sides_of
from symverify.numeric.search.surds import are_equal_at_surds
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
_MOST_BITS_FOR_A_TINY_TERM = 40_000
_MODERATE = 30


class TrialResult(enum.IntEnum):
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
        return self <= TrialResult.UNDECIDED


class Obstacle(enum.Enum):
    """Why a trial decided nothing, where the search acts on that."""

    WIDE_BOUNDS = "the error bounds are too wide"
    TINY_TERM = "a term is too small beside the others for a difference to show"
    UNCONFIRMED = "there was no budget left for a second method"
    CAVEAT = "they differ at a sample point, but {}"
    EXTREME = "they differ at a sample point, but its values are too extreme to be trusted"


class Trial(NamedTuple):
    outcome: TrialResult
    prepared: PreparedClaim
    """The case of the claim that was tried."""
    point: Point
    reason: str = ""
    obstacle: Obstacle | None = None
    sides: Sides | None = None
    estimates: tuple[str, ...] = ()
    is_exact: bool = False
    margin: float = inf
    """By how much an inequality holds."""
    scale: float = 1.0

    def as_(self, outcome: TrialResult, reason: str = "") -> Trial:
        return self._replace(outcome=outcome, reason=reason)

    def blocked(self, obstacle: Obstacle, detail: str = "") -> Trial:
        return self.as_(TrialResult.UNDECIDED, obstacle.value.format(detail))._replace(obstacle=obstacle)


def try_at(prepared: PreparedClaim, point: Point, work: Work, confirmed: bool = True) -> Trial:
    """The point must meet the facts. Afterwards its `read` holds the members that the sides depend on.

    Unless it is to be `confirmed`, a failure may rest on one estimate.
    """
    trial = _precise(prepared, point, work)
    if trial.outcome is TrialResult.UNDECIDED and trial.obstacle is Obstacle.WIDE_BOUNDS and _is_a_tie(trial):
        if not are_equal_at_surds(prepared, point, work):
            return trial.as_(TrialResult.DOUBTFUL)._replace(estimates=("the sides agree to 300 digits",))
        trial = trial.as_(TrialResult.FAILS)._replace(obstacle=None, is_exact=True)
    if trial.outcome is not TrialResult.FAILS:
        return trial
    if prepared.continuous - prepared.constrained and not _fails_nearby(prepared, point, work):
        return trial.as_(TrialResult.UNMET, "they differ only with probability 0")
    if caveat := prepared.caveat or work.caveat:
        return trial.blocked(Obstacle.CAVEAT, caveat)
    if _is_too_extreme(trial):
        return trial.blocked(Obstacle.EXTREME)
    return _with_second_opinion(trial, work) if trial.estimates and confirmed else trial


def _precise(prepared: PreparedClaim, point: Point, work: Work) -> Trial:
    """With more digits where the first attempt leaves a doubt that they could settle."""
    trial = _attempt(prepared, point, work)
    if trial.is_exact or trial.estimates or work.is_coarse:
        return trial
    bits = _MORE_BITS if trial.obstacle is Obstacle.WIDE_BOUNDS else 0
    if trial.outcome is TrialResult.HOLDS and not 0 < trial.margin < inf:
        # With no other point to try, only more digits can tell tanh 500 from 1.
        bits = 0 if point.values else _MOST_BITS
        if work.extreme_bits and point.style.numbers is not Numbers.WIDE and point.style.sizes[1] < 5:
            bits = max(bits, 2 * work.extreme_bits + BITS)
    if bits > _MOST_BITS_FOR_A_TINY_TERM:
        return trial.blocked(Obstacle.TINY_TERM)
    if not bits:
        return trial
    with ctx.workprec(bits):
        try:
            return _attempt(prepared, point, work)
        except OverBudgetError:
            return trial.blocked(Obstacle.TINY_TERM) if work.extreme_bits else trial


def _fails_nearby(prepared: PreparedClaim, point: Point, work: Work) -> bool:
    """Random quantities are equal if they are so almost surely."""
    values = {}
    for place, (key, kind) in enumerate(point.kinds.items()):
        if key[0] in prepared.continuous:
            numbers = enumerate(coordinates(point.values[key], kind))
            values[key] = from_coordinates([n + fmpq(1 + k + 7 * place, 10**12) for k, n in numbers], kind)
    return _attempt(prepared, point.changed(values), work).outcome is TrialResult.FAILS


def _attempt(prepared: PreparedClaim, point: Point, work: Work) -> Trial:
    point.read, work.estimates, work.caveat, work.extreme_bits = {}, [], "", 0
    try:
        sides = sides_of(Evaluator(prepared, point, work), prepared.relation)
        return _compared(Trial(TrialResult.HOLDS, prepared, point, sides=sides), sides, work)
    except EvaluationError as error:
        outcome = next((o for kind, o in _OUTCOMES if isinstance(error, kind)), TrialResult.UNSUPPORTED)
        obstacle = Obstacle.WIDE_BOUNDS if isinstance(error, ImpreciseError) else None
        reason = obstacle.value if obstacle else str(error)
        return Trial(outcome, prepared, point, reason, obstacle, estimates=tuple(work.estimates))


_OUTCOMES = (
    (UndefinedError, TrialResult.UNDEFINED),
    (IncomparableError, TrialResult.UNDECIDED),
)


def _compared(trial: Trial, sides: Sides, work: Work) -> Trial:
    estimates = tuple(work.estimates)
    pairs = m.entries(m.entrywise(lambda *pair: pair, sides.left, sides.right))
    gaps = [left - right for left, right in pairs]
    is_exact = not estimates and all(type(gap) is fmpq for gap in gaps)
    if is_exact and sides.sign == "=":
        return trial._replace(outcome=TrialResult.FAILS if any(gaps) else TrialResult.HOLDS, is_exact=True)
    scale = max(magnitude(entry) for pair in pairs for entry in pair)
    tolerance = 0.1 if SIMULATION in estimates else 1e-5 if estimates else 1e-25
    # Where both sides are 0 within their errors, only an absolute test is left.
    is_blank = all(s.may_be_zero(entry) for pair in pairs for entry in pair)
    allowed = tolerance * (1 if is_blank else scale)
    clearance = 1 if SIMULATION in estimates else 100 if estimates else 2 if work.is_coarse else 2**20
    verdicts = [_holds(gap, sides.sign, allowed, clearance) for gap in gaps]
    # "Not equal" needs one entry to differ, and the other relations need every entry.
    decisive = sides.sign == "!="
    holds = decisive if decisive in verdicts else None if None in verdicts else not decisive
    trial = trial._replace(estimates=estimates, is_exact=is_exact)
    if not holds:
        trial = trial.blocked(Obstacle.WIDE_BOUNDS) if holds is None else trial.as_(TrialResult.FAILS)
    if sides.sign in ("=", "!="):
        return trial
    way = 1 if ">" in sides.sign else -1
    margin = min(0.0 if s.may_be_zero(gap) else s.approximate(gap).real * way for gap in gaps)
    size = s.approximate(scale).real
    return trial._replace(margin=margin, scale=size or 1.0) if isfinite(margin) and isfinite(size) else trial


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
    """Whether a strict inequality seems to be tight at a notable point. Balls alone cannot prove it."""
    sides, point = trial.sides, trial.point
    if sides is None or sides.sign not in ("<", ">", "!=") or trial.estimates or type(sides.left) is m.Matrix:
        return False
    return _largest(point) <= 4 and bool(magnitude(sides.left - sides.right) < 1e-300)


def _largest(point: Point) -> float:
    tables = {key for key, kind in point.kinds.items() if kind.role is Role.TABLE}
    values = (value for key, value in point.all_values().items() if key not in tables)
    return max((abs(s.approximate(entry)) for value in values for entry in m.entries(value)), default=0.0)


def _is_too_extreme(trial: Trial) -> bool:
    """Estimates, and facts that hold only within rounding, are trusted at moderate values alone."""
    point, sides = trial.point, trial.sides
    if not (trial.estimates or point.is_approximate):
        return False
    assert sides is not None
    is_wild = point.style.numbers is Numbers.WIDE or _largest(point) > _MODERATE
    gap = max(map(magnitude, m.entries(m.subtract(sides.left, sides.right))))
    return bool(is_wild or (point.is_approximate and 0 < gap < 1e-12))


def _with_second_opinion(first: Trial, work: Work) -> Trial:
    """Two methods must agree with each other far more closely than the sides do."""
    prepared, read = first.prepared, first.point.read
    work.second_opinion, work.left, work.spare = True, work.left + work.spare, 0
    try:
        second = _attempt(prepared, first.point, work)
    except OverBudgetError:
        return first.as_(TrialResult.DOUBTFUL)._replace(obstacle=Obstacle.UNCONFIRMED)
    finally:
        work.second_opinion, first.point.read = False, read
    if second.outcome is TrialResult.HOLDS:
        return first.as_(TrialResult.UNDECIDED, "two numeric methods disagree")
    doubtful = first.as_(TrialResult.DOUBTFUL)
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
    return first._replace(estimates=tuple(dict.fromkeys(first.estimates + second.estimates)))
