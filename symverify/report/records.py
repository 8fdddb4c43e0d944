"""Steps as JSON: one document, or one line for each step."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator

from symverify.core.ledger import LedgerEntry
from symverify.core.source import Problem, Span
from symverify.core.verdict import Result, Verdict, grouped
from symverify.report.outline import statement
from symverify.report.tally import Event, Tally
from symverify.report.theorems import Theorem, theorems
from symverify.version import __version__

SCHEMA = 1

Record = dict[str, object]


def json_lines(events: Iterable[Event]) -> Iterator[str]:
    for event in events:
        if isinstance(event, Result):
            yield json.dumps(step_record(event)) + "\n"


def json_document(events: Iterable[Event]) -> Iterator[str]:
    """One JSON object, laid out with a step on each line."""
    tally = Tally()
    steps: list[Record] = []
    problems: list[Record] = []
    stated: list[Record] = []
    for checked in grouped(tally.follow(events)):
        problems += map(_problem_record, checked.source.problems)
        steps += map(step_record, checked)
        stated += map(_theorem_record, theorems(checked))
    counts = {verdict.value: tally.verdicts[verdict] for verdict in Verdict}
    left_out = {"skipped": tally.skipped, "hidden": tally.hidden, "parts_not_read": tally.parts_not_read}
    summary = {"files": tally.files, "steps": tally.steps, **counts, **left_out}
    yield f'{{"schema": {SCHEMA}, "version": {json.dumps(__version__)},\n'
    yield f' "steps": {_array(steps)},\n'
    yield f' "problems": {_array(problems)},\n'
    yield f' "theorems": {_array(stated)},\n'
    yield f' "summary": {json.dumps(summary)}}}\n'


def step_record(result: Result) -> Record:
    step, judgement = result.step, result.judgement
    example = judgement.counterexample
    return {
        **_place(step.span),
        "verdict": judgement.verdict.value,
        "role": step.role.value,
        "conditions": judgement.conditions,
        "rests_on": [_entry_record(entry) for entry in result.rests_on],
        "counterexample": example and dict(example.values),
        "hint": judgement.hint,
        "message": judgement.message,
        "statement": statement(step),
        "caption": step.caption,
        "note": step.note,
        "method": judgement.method,
        "rules": judgement.rules,
        "facts": judgement.facts,
        "constant": judgement.constant,
        "evidence": judgement.evidence,
        "sides": example and {"left": example.left, "right": example.right, "method": example.method},
        "slip": _range(result.slip_span),
        "repair": judgement.repair,
        "declarations": judgement.declarations,
        "token": _range(step.obstacle.span if step.obstacle else None),
        "label": step.label,
        "folded_into": _place(result.cause) if result.echo and result.cause else None,
    }


def _entry_record(entry: LedgerEntry) -> Record:
    return {**_place(entry.at), "role": entry.role.value, "text": entry.text}


def _theorem_record(theorem: Theorem) -> Record:
    return {
        **_place(theorem.at),
        "title": theorem.title,
        "reached": theorem.is_reached,
        "verdict": theorem.verdict.value,
        "conclusions": [_place(result.step.span) for result in theorem.conclusions],
        "rests_on": [_entry_record(entry) for entry in theorem.rests_on],
        "open_steps": [_place(result.step.span) for result in theorem.open_steps],
    }


def _problem_record(problem: Problem) -> Record:
    details = {"severity": problem.severity, "message": problem.message, "remedy": problem.remedy}
    return {**_place(problem.span), **details}


def _place(span: Span) -> Record:
    return {"file": span.file, "cell": span.cell, "line": span.line, "column": span.column}


def _range(span: Span | None) -> Record | None:
    return {**_place(span), "end_line": span.end_line, "end_column": span.end_column} if span else None


def _array(records: list[Record]) -> str:
    return "[" + ",".join(f"\n  {json.dumps(record)}" for record in records) + "]"
