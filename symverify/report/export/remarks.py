"""What is said beside and beneath one exported step. No step but a proved one looks verified."""

from __future__ import annotations

from collections.abc import Iterator

from symverify.core.verdict import Judgement, Result, Verdict
from symverify.report.export.page import Inline, Strong
from symverify.report.outline import why
from symverify.report.typeset.prose import in_a_list, joined, with_mathematics, with_words
from symverify.report.wording.notation import limit_notes

MARKS = {
    Verdict.TESTED: "Not proved, only tested.",
    Verdict.REFUTED: "Refuted.",
    Verdict.SUSPECT: "Not verified, suspect.",
    Verdict.UNKNOWN: "Not verified, unknown.",
    Verdict.UNREAD: "Not verified, unread.",
}


def reason(result: Result) -> tuple[Inline, ...]:
    step = result.step
    caption = with_mathematics(step.caption)
    parts: list[tuple[Inline, ...]] = [("(", *caption, ")")] if caption else []
    parts += [limit_notes(step.written)] if step.written else []
    return joined(filter(None, parts), " ")


def remark(result: Result, with_reasons: bool) -> tuple[Inline, ...]:
    judgement = result.judgement
    if result.verdict in MARKS:
        sentences = [(_sentence(text),) for text in _objections(judgement) if text]
        return joined([(Strong(MARKS[result.verdict]),), *sentences], " ")
    if with_reasons and result.verdict is Verdict.PROVED:
        facts = in_a_list([with_words(fact) for fact in judgement.facts])
        return f"By {why(judgement)}", *((", since ", *facts) if facts else ()), "."
    return ()


def _objections(judgement: Judgement) -> Iterator[str]:
    yield judgement.message
    if example := judgement.counterexample:
        values = ", ".join(f"{name} = {value}" for name, value in example.values)
        sides = f"the left side is {example.left} and the right side {example.right}"
        yield f"at {values}, {sides}" if values else sides
    yield judgement.hint or ""


def _sentence(text: str) -> str:
    if text.partition(" ")[0].isascii() and text[:2].isalpha():
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "!", "?")) else text + "."
