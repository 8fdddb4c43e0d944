"""Which steps a proof used, and the labels by which they are cited."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import PurePath

from symverify.core.claim import Basis
from symverify.core.expr import Expr
from symverify.core.ledger import Role
from symverify.core.printing import latex
from symverify.core.verdict import Checked, Result, Verdict


class Citations:
    """For one source. A step is named by its position among the results."""

    def __init__(self, checked: Checked, taken: set[str]) -> None:
        """`taken` holds the labels of the whole export, and gains those given here."""
        self._steps = [result.step for result in checked]
        self._by_entry: dict[int, int] = {}
        self._by_statement: dict[str, int] = {}
        self._cited: list[list[int]] = []
        self._recalled: list[list[Expr]] = []
        for position, result in enumerate(checked):
            self._cited.append(self._used_by(position, result))
            self._recalled.append(list(self._from_elsewhere(result)))
            if (statement := result.step.quantified or result.step.written) is not None:
                self._by_statement[latex(statement)] = position
                if result.step.entry is not None:
                    self._by_entry[result.step.entry] = position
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

    def recalled_by(self, positions: Iterable[int]) -> list[Expr]:
        """The results that these steps use, but that are not on the page."""
        return list(dict.fromkeys(result for position in positions for result in self._recalled[position]))

    def _used_by(self, position: int, result: Result) -> list[int]:
        if result.verdict is not Verdict.PROVED:
            return []
        step, judgement = result.step, result.judgement
        entries = (step.readings[reading].uses[use].entry for reading, use in judgement.used)
        used = {self._by_entry[entry] for entry in entries if entry in self._by_entry}
        used |= {self._by_statement[fact] for fact in judgement.facts if fact in self._by_statement}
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

    def _from_elsewhere(self, result: Result) -> Iterator[Expr]:
        unseen = {fact for fact in result.judgement.facts if fact not in self._by_statement}
        for reading in result.step.readings if unseen else ():
            listed = {fact for use in reading.uses if use.entry in self._by_entry for fact in use.facts}
            for claim in reading.claims:
                facts = (f.statement for f in claim.facts if f.basis is Basis.RESULT and f not in listed)
                lemmas = (lemma.relation for lemma in claim.lemmas)
                yield from (one for one in (*facts, *lemmas) if latex(one) in unseen)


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
