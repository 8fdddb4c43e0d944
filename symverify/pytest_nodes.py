"""The collectors and tests that the pytest plugin makes: a file, its passages, and their steps."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, repeat
from pathlib import Path
from typing import Any

import pytest

from symverify.api import Report, check_source
from symverify.check import read_sources
from symverify.core.ledger import Role
from symverify.core.source import Span
from symverify.core.step import Source
from symverify.core.verdict import Verdict
from symverify.report.terminal import explain_failure, explain_problem
from symverify.script.loader import as_source
from symverify.script.recording import defined_in

_COLLECTED = pytest.StashKey[bool]()


class StepError(Exception):
    """Its message is the whole report."""


class CheckedFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        is_script = self.path.suffix == ".py"
        strict = is_script or self.config.getini("symverify_strict")
        for source in read_sources([str(self.path)]):
            yield from _nodes(self, source, strict)


class _Checked:
    """A file's steps are checked together, when first needed, since one may rest on any before it."""

    def __init__(self, source: Source, strict: bool) -> None:
        self.source, self.strict = source, strict

    @cached_property
    def report(self) -> Report:
        return check_source(self.source)


class Steps(pytest.Collector):
    """One derivation, or what stands under one heading."""

    def __init__(self, *, checked: _Checked, claims: list[tuple[int, Span]], **options: Any) -> None:
        super().__init__(**options)
        self.checked, self.claims = checked, claims

    def collect(self) -> Iterator[pytest.Item]:
        for number, (position, span) in enumerate(self.claims, 1):
            yield StepTest.from_parent(self, name=f"step{number}", span=span, position=position)


class _PlacedTest(pytest.Item):
    def __init__(self, *, span: Span, **options: Any) -> None:
        super().__init__(**options)
        self.span = span

    def reportinfo(self) -> tuple[Path, int, str]:
        assert self.parent is not None
        return Path(self.span.file), self.span.line - 1, f"{self.parent.name}, line {self.span.line}"

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, StepError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)


class StepTest(_PlacedTest):
    def __init__(self, *, position: int, **options: Any) -> None:
        super().__init__(**options)
        self.position = position

    def runtest(self) -> None:
        assert isinstance(self.parent, Steps)
        checked = self.parent.checked
        result = checked.report[self.position]
        if result.verdict in (Verdict.PROVED, Verdict.GIVEN):
            return
        if checked.strict or result.verdict is Verdict.REFUTED:
            raise StepError(explain_failure(result, checked.source))
        pytest.skip(f"{self.span}: {result.verdict}: {result.judgement.message}")


class ProblemTest(_PlacedTest):
    def __init__(self, *, explanation: str, **options: Any) -> None:
        super().__init__(**options)
        self.explanation = explanation

    def runtest(self) -> None:
        raise StepError(self.explanation)


def _nodes(
    parent: pytest.Collector, source: Source, strict: bool, marks: Sequence[Sequence[Any]] = ()
) -> Iterator[pytest.Item | Steps]:
    """`marks` are those of each passage."""
    problems = [problem for problem in source.problems if problem.severity != "note"]
    for number, problem in enumerate(problems, 1):
        explanation = explain_problem(problem, source)
        yield ProblemTest.from_parent(
            parent, name=f"error{number}", span=problem.span, explanation=explanation
        )
    seen: Counter[str] = Counter()
    checked, positions = _Checked(source, strict), count()
    for passage, own in zip(source.passages, marks or repeat(()), strict=False):
        # To pytest, all that follows a square bracket in a name is a parameter.
        title = passage.title.replace("[", "(").replace("]", ")") or "steps"
        seen[title] += 1
        name = title if seen[title] == 1 else f"{title}-{seen[title]}"
        steps = zip(passage.steps, positions, strict=False)
        claims = [(position, step.span) for step, position in steps if step.role is Role.CLAIMS]
        node = Steps.from_parent(parent, name=name, checked=checked, claims=claims)
        for mark in own:
            node.add_marker(getattr(pytest.mark, mark.name)(*mark.args, **mark.kwargs))
        yield node


def collect_from_module(module: pytest.Module) -> list[pytest.Item | Steps]:
    """All that it defines, the first time that it is asked: some may have no name of their own."""
    if _COLLECTED in module.stash:
        return []
    module.stash[_COLLECTED] = True
    cases = [
        (derivation, each) for derivation in defined_in(vars(module.obj)) for each in derivation.recordings
    ]
    marks = [
        [mark for mark in (*derivation.pytestmark, *recording.marks) if mark.name != "parametrize"]
        for derivation, recording in cases
    ]
    return list(_nodes(module, as_source(str(module.path), [each for _, each in cases]), True, marks))
