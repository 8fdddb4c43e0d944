"""What an assistant is told. Its context is scarce, so empty fields are left out and long lists are cut."""

from __future__ import annotations

import heapq
from collections.abc import Iterable
from typing import Any

from symverify.core.source import Problem, Span
from symverify.core.verdict import Checked, Result, Verdict
from symverify.report.explanation import background
from symverify.report.findings import as_comment
from symverify.report.outline import statement
from symverify.report.tally import Tally, is_fatal

Record = dict[str, Any]

_MOST_STEPS = 40
_MOST_PROBLEMS = 10
_BY_URGENCY = tuple(map(Verdict, ("refuted", "suspect", "unread", "unknown", "tested", "proved", "given")))


def summarised(checked: Iterable[Checked]) -> Record:
    """The most urgent steps, in source order."""
    tally = Tally()
    problems: list[Problem] = []

    def ranked() -> Iterable[tuple[int, int, Result]]:
        for one in checked:
            earlier = tally.steps
            tally.include(one)
            problems.extend(one.source.problems)
            for number, result in enumerate(one, earlier):
                yield _BY_URGENCY.index(result.verdict), number, result

    kept = sorted(heapq.nsmallest(_MOST_STEPS, ranked()), key=lambda item: item[1])
    problems.sort(key=lambda problem: not is_fatal(problem))
    answer = {
        "problems": list(map(_problem, problems[:_MOST_PROBLEMS])),
        "steps_left_out": tally.steps - len(kept),
        "problems_left_out": max(0, len(problems) - _MOST_PROBLEMS),
    }
    return {"summary": tally.coverage(), "steps": [_step(result) for *_, result in kept], **_filled(answer)}


def explained(checked: Checked) -> Record:
    problems = list(map(_problem, checked.source.problems))
    return {"steps": list(map(_step_in_full, checked)), **_filled({"problems": problems})}


def _step(result: Result) -> Record:
    step, judgement = result.step, result.judgement
    example = judgement.counterexample
    holds = result.verdict in (Verdict.PROVED, Verdict.GIVEN)
    record = {
        **_place(step.span),
        "verdict": result.verdict.value,
        "message": judgement.message,
        "read_as": None if holds else judgement.reading or statement(step),
        "counterexample": example
        and {"values": dict(example.values), "left": example.left, "right": example.right},
        "repair": judgement.hint,
        "conditions": list(judgement.conditions),
        "rests_on": [
            _filled({**_place(entry.at), "role": entry.role.value, "text": entry.text})
            for entry in result.rests_on
        ],
        "same_slip_as": result.cause and _place(result.cause),
        "to_settle_it": [as_comment(declaration, step.span.file) for declaration in judgement.declarations],
    }
    return _filled(record)


def _step_in_full(result: Result) -> Record:
    judgement = result.judgement
    details = {
        "read_as": judgement.reading or statement(result.step),
        "method": judgement.method,
        "rules": list(judgement.rules),
        "evidence": judgement.evidence,
        **{title.lower().replace(" ", "_"): entries for title, entries in background(result)},
    }
    return _step(result) | _filled(details)


def _problem(problem: Problem) -> Record:
    details = {"severity": problem.severity, "message": problem.message, "remedy": problem.remedy}
    return _place(problem.span) | _filled(details)


def _place(span: Span) -> Record:
    return _filled({"file": span.file, "cell": span.cell, "line": span.line, "column": span.column})


def _filled(record: Record) -> Record:
    return {name: value for name, value in record.items() if value}
