"""What the two judges hand back about one claim."""

from __future__ import annotations

import enum
from dataclasses import dataclass, field

from symverify.core.claim import Fact
from symverify.core.expr import Expr


@dataclass(frozen=True)
class Proof:
    """Made only by `symverify.prove`. It stands once the numeric side has exhibited a witness."""

    method: str
    rules: tuple[str, ...] = ()
    """In a student's words, in the order first used."""
    facts: tuple[Fact, ...] = ()
    conditions: tuple[Expr, ...] = ()
    """What the sides need in order to be defined, less what the facts already give."""
    constant: Expr | None = None
    """The factor of a `∝`, where it can be written down."""
    work: int = field(default=0, compare=False)
    """The units of the prover's budget that it took."""


@dataclass(frozen=True)
class NoProof:
    reason: str
    difference: Expr | None = None
    """Left minus right, simplified, where that is short."""
    work: int = field(default=0, compare=False)
    """The units of the prover's budget that it took."""


@dataclass(frozen=True)
class Counterexample:
    values: tuple[tuple[str, str], ...]
    """Plain-text names and values, sizes first."""
    left: str
    right: str
    method: str
    """How the sides were separated."""


@dataclass(frozen=True)
class Simulation:
    """A Monte Carlo estimate of one entry of a side, against the other side's value."""

    target: float
    trace: tuple[tuple[int, float, float], ...]
    """Samples so far, estimate and standard error."""

    @property
    def distance(self) -> float:
        """From the last estimate to the target, in standard errors."""
        _, estimate, error = self.trace[-1]
        return abs(estimate - self.target) / error if error else 0.0


class Finding(enum.Enum):
    AGREED = "agreed"
    """Both sides were defined at a generic point that meets the facts, and every trial agreed."""
    SEPARATED = "separated"
    """A counterexample that meets the contract's rules of evidence."""
    DOUBTFUL = "doubtful"
    """A lone estimate disagrees, at a point where both sides are defined."""
    DEGENERATE = "degenerate"
    """Shown to be defined nowhere, or only where an unassumed equation holds."""
    INCONCLUSIVE = "inconclusive"
    """Both sides are defined somewhere, but could not be compared closely enough."""
    NO_WITNESS = "no witness"


@dataclass(frozen=True)
class Evidence:
    finding: Finding
    summary: str
    """One line, such as "8 trials at sizes up to 4 agree exactly"."""
    trials: int = 0
    counterexample: Counterexample | None = None
    simulation: Simulation | None = None
    work: int = field(default=0, compare=False)
    """The units of the search's budget that it took."""
