"""The exit status of a run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from symverify.core.step import Source
from symverify.core.verdict import Result, Verdict
from symverify.report.tally import Event, is_fatal

FAILING = {
    "refuted": (Verdict.REFUTED,),
    "suspect": (Verdict.REFUTED, Verdict.SUSPECT),
    "unknown": (Verdict.REFUTED, Verdict.SUSPECT, Verdict.UNKNOWN, Verdict.UNREAD),
}
"""For each value of `--fail-on`, the verdicts that fail a run."""


class Status:
    def __init__(
        self, strict: bool = False, fail_on: Callable[[Source], str | None] = lambda _: None
    ) -> None:
        self._strict = strict
        self._fail_on = fail_on
        self._failing: tuple[Verdict, ...] = FAILING["refuted"]
        self._worst = 0
        self._found_a_step = False
        self.read_a_file = False
        """Whether any input could be checked."""

    def follow(self, events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            self.add(event)
            yield event

    def add(self, event: Event) -> None:
        if isinstance(event, Result):
            self._worst = max(self._worst, int(event.verdict in self._failing))
            return
        self._failing = FAILING["unknown" if self._strict else self._fail_on(event) or "refuted"]
        has_failed = any(map(is_fatal, event.problems))
        is_incomplete = self._strict and any(problem.severity == "error" for problem in event.problems)
        self._worst = max(self._worst, 2 if has_failed else int(is_incomplete))
        self._found_a_step |= bool(event.passages and event.steps) or bool(event.hidden)
        self.read_a_file |= not has_failed or self._found_a_step

    def code(self, expects_steps: bool = True) -> int:
        return max(self._worst, int(self._strict and expects_steps and not self._found_a_step))
