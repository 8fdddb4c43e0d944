"""The counts of a run, and its last line."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from symverify.core.source import Problem
from symverify.core.step import Source
from symverify.core.verdict import Checked, Result, Verdict

Event = Source | Result


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass
class Tally:
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    files: int = 0
    failed_files: int = 0
    skipped: int = 0
    hidden: int = 0
    parts_not_read: int = 0

    @classmethod
    def of(cls, checked: Iterable[Checked]) -> Tally:
        tally = cls()
        for one in checked:
            tally.include(one)
        return tally

    def include(self, checked: Checked) -> None:
        self.add(checked.source)
        self.verdicts += checked.counts

    def add(self, event: Event) -> None:
        if isinstance(event, Result):
            self.verdicts[event.verdict] += 1
        else:
            self.files += 1
            self.failed_files += any(map(is_fatal, event.problems))
            self.skipped += event.skipped
            self.hidden += event.hidden
            self.parts_not_read += sum(problem.severity == "error" for problem in event.problems)

    def follow(self, events: Iterable[Event]) -> Iterator[Event]:
        """Count the events as they pass."""
        for event in events:
            self.add(event)
            yield event

    @property
    def steps(self) -> int:
        return self.verdicts.total()

    def present(self) -> list[tuple[Verdict, int]]:
        return [(verdict, self.verdicts[verdict]) for verdict in Verdict if self.verdicts[verdict]]

    def coverage(self) -> str:
        """One line, worded so that a run which checked nothing cannot look like a success."""
        files = counted(self.files, "file")
        if self.steps:
            counts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.present())
            parts = [f"{counted(self.steps, 'step')} in {files}: {counts}"]
        else:
            parts = [f"No steps {'listed' if self.hidden else 'found'} in {files}"]
        if self.skipped:
            parts.append(f"{self.skipped:,} skipped")
        if self.hidden:
            parts.append(f"{self.hidden:,} hidden by the baseline")
        if self.parts_not_read:
            parts.append(f"{counted(self.parts_not_read, 'part')} not read")
        if self.failed_files:
            parts.append(f"{counted(self.failed_files, 'file')} could not be opened or run")
        decided = (Verdict.PROVED, Verdict.TESTED, Verdict.REFUTED, Verdict.SUSPECT)
        if not self.hidden and not any(self.verdicts[verdict] for verdict in decided):
            parts.append("nothing was checked")
        return "; ".join(parts) + "."


def is_fatal(problem: Problem) -> bool:
    return problem.severity == "fatal"
