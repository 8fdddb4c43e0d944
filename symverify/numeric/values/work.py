"""The ways an evaluation can fail, and the record of what it cost and how far it can be trusted."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from symverify.core.limits import Budget

SIMULATION = "simulation"
FURTHEST_FEATURE = 1000
"""With a larger number in the claim, two estimates may both miss what happens there."""
STANDARD_ERRORS = 6
"""How far the ball of a simulated value reaches."""


class EvaluationError(Exception):
    """There is no value to report at this point."""


class UndefinedError(EvaluationError):
    """The expression certainly has no value here."""


class OutOfRangeError(UndefinedError):
    """A matrix has no such entry."""


class ShapeMismatchError(UndefinedError):
    def __init__(self) -> None:
        super().__init__("the shapes do not fit")


class KinkError(UndefinedError):
    def __init__(self) -> None:
        super().__init__("a derivative at a kink")


class DivergentError(UndefinedError):
    """An integral, series or limit has no finite value. `direction` is ±1 if it tends to ±∞, else 0."""

    def __init__(self, message: str, direction: int = 0) -> None:
        super().__init__(message)
        self.direction = direction


class ImpreciseError(EvaluationError):
    """A ball is too wide to decide a sign. More precision may help."""


class UnsupportedError(EvaluationError):
    """None of our methods applies, which says nothing about whether there is a value."""


class SymbolicError(UnsupportedError):
    """A number was needed where a variable is still being carried symbolically."""


class Work(Budget):
    """One evaluation's budget, in units of about a microsecond, and the estimates that it relied on.

    Each estimating method has an independent twin, which is used instead when `second_opinion` is set.
    """

    def __init__(self, units: int, second_opinion: bool = False) -> None:
        super().__init__(units, "the numeric check")
        self.second_opinion = second_opinion
        self.spare = 0
        """Further units, which only a second opinion may use."""
        self.samples = 0
        """If not 0, expectations are simulated with this many samples, even where they could be computed."""
        self.trusts_ties = False
        """Whether two balls that overlap closely count as equal in a condition."""
        self.too_dear: set[object] | None = None
        """The expectations that ran over the largest budget, and are simulated; `None` under another."""
        self.quadrature_depth = 0
        self.estimates: list[str] = []
        self.caveat = ""
        """Why a disagreement here would be no counterexample, if it would not."""
        self.extreme_bits = 0
        """The binary exponent, without its sign, of the largest or smallest ball that a function gave."""
        self.is_coarse = False
        """Whether a ball is wide by its method, so that more precision would not help."""

    @contextmanager
    def limited_to(self, units: int) -> Iterator[int]:
        """Keeps back all but this much, and says how much that is."""
        kept = max(self.left - units, 0)
        self.left -= kept
        try:
            yield kept
        finally:
            # Work that was refused was not done.
            self.left = max(self.left, -1) + kept

    def estimated(self, method: str) -> None:
        if method not in self.estimates:
            self.estimates.append(method)
