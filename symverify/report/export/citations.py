"""Which steps a proof used, and the labels by which they are cited."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import PurePath
from typing import NamedTuple

from symverify.core.claim import Basis
from symverify.core.expr import Expr
from symverify.core.ledger import Role
from symverify.core.step import Reliance
from symverify.core.verdict import Checked, Result, Verdict
from symverify.report.wording.premises import assumptions


class Recalled(NamedTuple):
    """A result that a proof used, but that is not on the page."""

    statement: Expr
    hypotheses: tuple[Expr, ...]
    is_proved: bool


class Citations:
    """For one source. A step is named by its position among the results."""

    def __init__(self, checked: Checked, taken: set[str]) -> None:
        """`taken` holds the labels of the whole export, and gains those given here."""
        self._checked = checked
        self._steps = [result.step for result in checked]
        self._listed = {step.entry: position for position, step in enumerate(self._steps) if step.written}
        self._unlisted = {step.entry: step for step in checked.source.background}
        self._cited = [self._used_by(position) for position in range(len(checked))]
        self._taken = taken
        self._defaults = list(_default_labels(checked))
        self._labels = {
            position: _unused(re.sub(r"[^A-Za-z0-9:._/+-]", "-", step.label), taken)
            for position, step in enumerate(self._steps)
            if step.label
        }
        for used in chain.from_iterable(self._cited):
            self.numbered(used)

    def numbered(self, position: int) -> str:
        """The step's label, which it is given now if it had none."""
        if position not in self._labels:
            self._labels[position] = _unused(self._defaults[position], self._taken)
        return self._labels[position]

    def label(self, position: int) -> str:
        return self._labels.get(position, "")

    def cited_by(self, position: int) -> list[str]:
        return [self._labels[used] for used in self._cited[position]]

    def recalled_by(self, positions: Iterable[int]) -> list[Recalled]:
        results = (self._checked[position] for position in positions)
        return list(dict.fromkeys(one for result in results for one in self._from_elsewhere(result)))

    def _used_by(self, position: int) -> list[int]:
        used = {
            self._listed[use.entry] for use in _uses(self._checked[position]) if use.entry in self._listed
        }
        start = position
        while start and self._steps[start].continues:
            start -= 1
        return sorted(
            one
            for one in used
            if self._steps[one].role is not Role.DEFINES
            # A chain speaks for its own earlier links, and is cited from outside by its last.
            and (one < start or self._steps[one].role is not Role.CLAIMS)
            and not (one + 1 in used and self._steps[one + 1].continues)
        )

    def _from_elsewhere(self, result: Result) -> Iterator[Recalled]:
        for use in _uses(result):
            results = [fact.statement for fact in use.facts if fact.basis is Basis.RESULT]
            if use.entry in self._listed or not results:
                continue
            is_proved = self._checked.source.ledger[use.entry] not in result.rests_on
            step = self._unlisted.get(use.entry)
            if step and (statement := step.quantified or step.written):
                known = assumptions([result.step])
                needs = tuple(one for one in assumptions([step]) if one not in known)
                yield Recalled(statement, needs, is_proved)
            else:
                yield from (Recalled(statement, (), is_proved) for statement in results)


def _uses(result: Result) -> list[Reliance]:
    """None for a tested step, which counts as using all that it was offered."""
    used = result.judgement.used if result.verdict is Verdict.PROVED else ()
    return [result.step.readings[reading].uses[use] for reading, use in used]


def _default_labels(checked: Checked) -> Iterator[str]:
    """They hold the file and the derivation, so that two exports can stand in one paper."""
    stem = _slug(PurePath(checked.source.file).stem)
    for passage, results in checked.passages:
        prefix = ":".join(dict.fromkeys(filter(None, ["eq", stem, _slug(passage.title)])))
        yield from (f"{prefix}:{number}" for number in range(1, len(results) + 1))


def _slug(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", name.lower()))


def _unused(label: str, taken: set[str]) -> str:
    found, copy = label, 1
    while found in taken:
        copy += 1
        found = f"{label}-{copy}"
    taken.add(found)
    return found
