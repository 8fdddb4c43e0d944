"""A baseline: the findings that a project has accepted for now, so that only new ones are reported.

An entry holds a step's file and its text as it was typed, and no line. So it follows the step when lines
move, and lapses when the step is edited or its verdict gets worse.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from symverify.check.run.selection import narrowed
from symverify.cli.output import UsageError
from symverify.core.limits import NOTEBOOK_BYTES
from symverify.core.source import Problem, Span
from symverify.core.step import Step
from symverify.core.verdict import Checked, Result
from symverify.report.findings import Texts

_VERSION_KEY = "symverify-baseline"
_VERSION = 1
_STEP_LEVELS = {"unread": 1, "unknown": 1, "suspect": 2, "refuted": 3}
_PROBLEM_LEVELS = ("error", "note")


class Entry(NamedTuple):
    file: str
    """From the baseline's folder, with forward slashes."""
    text: str
    level: str
    """A verdict, or the severity of a problem."""

    def covers(self, level: str) -> bool:
        return level == self.level or _STEP_LEVELS.get(self.level, 0) >= _STEP_LEVELS.get(level, 4)


class Baseline:
    def __init__(self, file: str, entries: Iterable[Entry] = ()) -> None:
        self._folder = os.path.dirname(os.path.realpath(file))
        self.entries = list(entries)
        self._unused: dict[tuple[str, str], list[Entry]] = {}
        for entry in sorted(self.entries, key=lambda entry: _STEP_LEVELS.get(entry.level, 0)):
            self._unused.setdefault(_identity(entry), []).append(entry)

    @classmethod
    def load(cls, file: str) -> Baseline:
        try:
            if os.path.getsize(file) > NOTEBOOK_BYTES or not os.path.isfile(file):
                raise ValueError(f"it is no file of at most {NOTEBOOK_BYTES // 10**6} MB")
            with open(file, "rb") as stream:
                return cls(file, _entries_in(json.load(stream)))
        except OSError as error:
            reason = f"{error.strerror}; write it with --write-baseline"
        except (ValueError, RecursionError) as error:
            reason = str(error)
        raise UsageError(f"cannot read the baseline {file}: {reason}")

    def record(self, checked: Iterable[Checked]) -> int:
        """Replace the entries of these sources' files, and drop those of deleted files. Returns how many."""
        found: list[Entry] = []
        files = set()
        for one in checked:
            texts = Texts(one.source)
            items: list[Result | Problem] = [*one.source.problems, *one.results]
            found += filter(None, (self._entry(item, texts) for item in items))
            spans = (step.span.file for step in one.source.steps)
            files |= {self._relative(file) for file in {one.source.file, *spans}}
        files |= {entry.file for entry in found}
        kept = (entry for entry in self.entries if entry.file not in files)
        self.entries = [
            *found,
            *(one for one in kept if os.path.exists(os.path.join(self._folder, one.file))),
        ]
        return len(found)

    def text(self) -> str:
        rows = (json.dumps(entry._asdict(), ensure_ascii=False) for entry in sorted(self.entries))
        listed = ",".join(f"\n  {row}" for row in rows)
        return f'{{"{_VERSION_KEY}": {_VERSION}, "findings": [{listed}\n]}}\n'

    def without_known(self, checked: Checked) -> Checked:
        """Each entry hides one finding in a run."""
        source, texts = checked.source, Texts(checked.source)
        problems = tuple(problem for problem in source.problems if not self._hides(problem, texts))
        kept = [position for position, result in enumerate(checked) if not self._hides(result, texts)]
        hidden = len(source.problems) - len(problems) + len(checked) - len(kept)
        if not hidden:
            return checked
        source = replace(narrowed(source, set(kept)), problems=problems, hidden=hidden)
        results = (replace(checked[at], step=step) for at, step in zip(kept, source.steps, strict=True))
        return Checked(source, tuple(results))

    def _hides(self, item: Result | Problem, texts: Texts) -> bool:
        finding = self._entry(item, texts)
        candidates = self._unused.get(_identity(finding), []) if finding else []
        entry = next((one for one in candidates if finding and one.covers(finding.level)), None)
        if entry is not None:
            candidates.remove(entry)
        return entry is not None

    def _entry(self, item: Result | Problem, texts: Texts) -> Entry | None:
        if isinstance(item, Problem):
            if item.severity not in _PROBLEM_LEVELS:
                return None
            level, span, text = str(item.severity), item.span, _first_line(item.span, texts)
        elif item.verdict in _STEP_LEVELS:
            level, span, text = item.verdict.value, item.step.span, " ".join(_as_typed(item.step, texts))
        else:
            return None
        return Entry(self._relative(span.file), " ".join(text.split()), level)

    def _relative(self, file: str) -> str:
        return PurePath(os.path.relpath(os.path.realpath(file), self._folder)).as_posix()


def is_baseline(text: str) -> bool:
    return text.lstrip("{ \n").startswith(f'"{_VERSION_KEY}"')


def _entries_in(content: object) -> Iterator[Entry]:
    match content:
        case {"symverify-baseline": version} if version != _VERSION:
            raise ValueError(f"its version is {version!r}, and this symverify reads version {_VERSION}")
        case {"symverify-baseline": _, "findings": list(findings)}:
            for number, finding in enumerate(findings, 1):
                match finding:
                    case {"file": str(file), "text": str(text), "level": str(level)}:
                        yield Entry(file, text, level)
                    case _:
                        raise ValueError(f"finding {number} needs a file, a text and a level")
        case _:
            raise ValueError("it was not written by --write-baseline")


def _identity(entry: Entry) -> tuple[str, str]:
    return entry.file, "".join(entry.text.split())


def _as_typed(step: Step, texts: Texts) -> list[str]:
    """Its sides and its sign, or else its lines. What stands between them, such as `&`, may change."""
    sides = [side.span for side in step.written.children] if step.written else []
    match sides:
        case [Span() as left, Span() as right]:
            return [_under(span, texts) for span in (left, step.span, right)]
    span = step.span.through(step.obstacle.span) if step.obstacle else step.span
    return texts.lines(span)[span.line - 1 : span.end_line]


def _under(span: Span, texts: Texts) -> str:
    lines = texts.lines(span)[span.line - 1 : span.end_line]
    if lines:
        lines[-1] = lines[-1][: span.end_column - 1]
    return " ".join(lines)[span.column - 1 :]


def _first_line(span: Span, texts: Texts) -> str:
    return "".join(texts.lines(span)[span.line - 1 : span.line])
