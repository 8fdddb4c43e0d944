"""The cases, as documents, and how a result is scored."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from symverify.read import read_text

FOLDER = Path(__file__).parent
RECORD = FOLDER / "reached.toml"
_WEAKEST_FIRST = ["suspect", "unread", "unknown", "given", "tested", "proved"]
WORST_FIRST = {
    "true": ["refuted", "suspect", "unread", "given", "unknown", "tested", "proved"],
    "false": ["proved", "tested", "given", "unread", "unknown", "suspect", "refuted", "refuted with a hint"],
    "vacuous": ["proved", "tested", "refuted", "given", "unread", "unknown", "suspect"],
}
WRONG = {"true": ["refuted"], "false": ["proved"], "vacuous": ["proved", "tested"]}


@dataclass(frozen=True)
class Case:
    id: str
    truth: str
    declarations: tuple[str, ...]
    math: str

    @property
    def document(self):
        comments = [f"% symverify: {line}" for line in (*self.declarations, "claim")]
        return "\n".join([*comments, r"\begin{equation*}", self.math, r"\end{equation*}", ""])

    def source(self):
        return read_text(self.document, self.id)

    def rank(self, outcome):
        return WORST_FIRST[self.truth].index(outcome)

    def outcome(self, results):
        """Refuted if any step is; otherwise the weakest verdict, premises aside."""
        if refuted := [result for result in results if result.verdict == "refuted"]:
            has_hint = self.truth == "false" and refuted[0].judgement.hint
            return "refuted with a hint" if has_hint else "refuted"
        verdicts = [str(result.verdict) for result in results]
        return min(
            [v for v in verdicts if v != "given"] or verdicts, key=_WEAKEST_FIRST.index, default="unread"
        )


@cache
def cases():
    files = sorted((FOLDER / "cases").glob("*.toml"))
    entries = [entry for file in files for entry in tomllib.loads(file.read_text("utf-8"))["case"]]
    found = (Case(e["id"], e["truth"], tuple(e.get("declare", ())), e["math"].strip()) for e in entries)
    return {case.id: case for case in sorted(found, key=lambda case: case.id)}


def recorded():
    return tomllib.loads(RECORD.read_text("utf-8"))
