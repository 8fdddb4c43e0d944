"""The answer for one step, as plain data that can be stored, sent and printed."""

from __future__ import annotations

import enum
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from symverify.core.evidence import Counterexample, Simulation
from symverify.core.expr import Expr
from symverify.core.ledger import LedgerEntry
from symverify.core.source import Span
from symverify.core.step import Passage, Source, Step


class Verdict(enum.StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    SUSPECT = "suspect"
    GIVEN = "given"
    UNKNOWN = "unknown"
    UNREAD = "unread"


@dataclass(frozen=True)
class Judgement:
    """Holds no place, so that it stays valid when its step moves.

    `facts`, `conditions`, `constant`, `repair`, `declarations` and `reading` are LaTeX, without `$`.
    The other texts are plain.
    """

    verdict: Verdict
    message: str = ""
    method: str = ""
    rules: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    evidence: str = ""
    trials: int = 0
    """How many numeric trials agreed, where that is all that `evidence` comes to."""
    counterexample: Counterexample | None = None
    simulation: Simulation | None = None
    hint: str | None = None
    slip: tuple[int, ...] | None = None
    """The path through `children` from the step's written relation to the node that the hint is about.
    The empty path is the relation sign."""
    repair: str | None = None
    """What that node should be."""
    declarations: tuple[str, ...] = ()
    """What to write after `symverify:` to settle the step."""
    reading: str = ""
    constant: str | None = None
    """The factor of a proportionality."""
    tried: tuple[str, ...] = ()
    used: tuple[tuple[int, int], ...] = ()
    """What a `proved` or `tested` verdict used: positions in the step's `readings` and that one's `uses`."""


@dataclass(frozen=True)
class Result:
    step: Step
    judgement: Judgement
    echo: bool = False
    """Whether it is folded into an earlier finding: it fails, or holds, only through that step."""
    rests_on: tuple[LedgerEntry, ...] = ()
    """What it uses, directly or through other steps, that is neither proved nor a definition."""
    cause: Span | None = None
    """For an echo, the sign of the finding that it is folded into."""

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def slip_span(self) -> Span | None:
        """The source of the node that the hint is about."""
        if self.judgement.slip is None or self.step.written is None:
            return None
        if not self.judgement.slip:
            return self.step.span
        node: Expr = self.step.written
        span = None
        for position in self.judgement.slip:
            node = node.children[position]
            span = node.span or span
        return span


@dataclass(frozen=True)
class Checked:
    """One script or document, with a result for each of its steps."""

    source: Source
    results: tuple[Result, ...]

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, position: int) -> Result:
        return self.results[position]

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(result.verdict for result in self.results)

    @property
    def passages(self) -> list[tuple[Passage, tuple[Result, ...]]]:
        results = iter(self.results)
        return [(passage, tuple(islice(results, len(passage.steps)))) for passage in self.source.passages]


def grouped(events: Iterable[Source | Result]) -> Iterator[Checked]:
    """From a stream in which each source is followed by its results."""
    events = iter(events)
    for source in events:
        assert isinstance(source, Source)
        results = islice(events, len(source.steps))
        yield Checked(source, tuple(result for result in results if isinstance(result, Result)))
