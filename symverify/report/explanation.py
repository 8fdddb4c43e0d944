"""All about one step: how it was read, what its symbols are, what was tried, and the evidence."""

from __future__ import annotations

from collections.abc import Iterator

from symverify.core.plaintext import plain_text
from symverify.core.printing import fill, latex, plain
from symverify.core.source import Span
from symverify.core.step import Step
from symverify.core.verdict import Result
from symverify.report.console import Console, Line, Styled, display_width
from symverify.report.findings import Texts, of_step
from symverify.report.snippet import snippet
from symverify.report.wording.variables import declaration, definitions, variables


def extent(step: Step) -> Span:
    """The sign and the sides, less a left side that belongs to the step before."""
    span = step.span
    for side in step.written.children[step.continues :] if step.written else ():
        span = span.through(side.span)
    return span.through(step.obstacle.span) if step.obstacle and not step.written else span


def explanation(result: Result, texts: Texts, console: Console) -> Iterator[Line]:
    yield from snippet(of_step(result, texts), console)
    for title, entries in background(result):
        yield (Styled(title, "strong"),)
        for entry in entries:
            yield from console.hanging(("  ",), entry)
        yield ()


def background(result: Result) -> list[tuple[str, list[str]]]:
    step = result.step
    written = [step.written] if step.written else []
    claims = [claim for reading in step.readings[:1] for claim in reading.claims]
    facts = dict.fromkeys(fact for claim in claims for fact in claim.facts)
    sections = {
        "Symbols": _symbols(step),
        "Definitions": [
            plain_text(f"{fill(d.name, d.parameters)} := {latex(d.body)}") for d in definitions(written)
        ],
        "Facts at hand": [f"{plain(fact.statement)}  ({fact.basis.value})" for fact in facts],
        "Readings": list(_readings(step)),
        "Doubts": [doubt.text for doubt in step.doubts],
        "Tried": list(result.judgement.tried),
    }
    return [(title, entries) for title, entries in sections.items() if entries]


def _symbols(step: Step) -> list[str]:
    origins = dict(step.origins)
    declared = [
        (plain_text(declaration(variable)), origins.get(variable.name, ""))
        for variable in variables([step.written] if step.written else [])
    ]
    width = max((display_width(text) for text, _ in declared), default=0)
    return [f"{text}{' ' * (width - display_width(text))}  {origin}".rstrip() for text, origin in declared]


def _readings(step: Step) -> Iterator[str]:
    """Worth listing only where something was guessed."""
    if any(reading.guesses for reading in step.readings):
        for number, reading in enumerate(step.readings, 1):
            guesses = "; ".join(guess.text for guess in reading.guesses) or "as written"
            yield f"{number}. {guesses}: {plain(reading.claims[0].relation)}"
