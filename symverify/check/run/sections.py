"""Reading an edited document again costs only the sections that depend on the edit.

A section is a heading with no other below it. Its reading depends on its own text, on the scope round it, and
on what it looks up in the tables that outlast a heading. A record holds a fingerprint of all these, and what
the section added. Where the fingerprint is the same, the record is replayed with new lines and entries.

It cannot replay a section whose theorem is proved under another heading, nor that proof.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from symverify.check.run import records
from symverify.check.run.fingerprint import Fingerprint, NoFingerprintError, Places
from symverify.check.run.keys import PLACE
from symverify.core.expr import Expr
from symverify.core.ledger import RegionKind
from symverify.core.source import Span
from symverify.core.step import Source, Step
from symverify.read.argument.ledger import Ledger
from symverify.read.argument.scope import Scope
from symverify.read.argument.stated import Stated
from symverify.read.argument.steps import Made
from symverify.read.argument.walk import Walk, read_steps
from symverify.read.prose.parts import Part
from symverify.read.scan.pieces import Piece

Records = dict[bytes, tuple[Any, ...]]
"""By the fingerprint of a section's text and scope, the fields of its `_Record`."""

Outside = Span | str | tuple[int, ...] | int | None
"""What a record leaves open: a span, a text that names a line, entries, or an earlier statement."""

_TABLES = ("labelled", "formulas", "equations")
_THEOREMS = "theorems"
_STATE = {
    Walk: {"ledger", "passages", _THEOREMS, "enclosing", "paragraph"},
    Ledger: {"entries", "problems", "ahead", "borrowed", *_TABLES},
}
"""What is accounted for here. If the reader comes to keep more, nothing is replayed, and a test fails."""
_ABSENT = None


class _Record(NamedTuple):
    lookups: list[tuple[str, str]]
    digest: bytes
    places: tuple[Any, ...]
    """The fields of `Places`."""
    outside: list[Outside]
    effects: bytes


class _TheoremWasReplayedError(Exception):
    """A proof needs its theorem as it was being read, which a record does not hold."""


def read_again(pieces: Sequence[Piece], earlier: Records) -> tuple[Source, Records]:
    """What `read_steps` gives, and the records for next time."""
    plain = Walk()
    if any(set(vars(one)) != _STATE[type(one)] for one in (plain, plain.ledger)):
        return read_steps(pieces), {}
    try:
        return read_steps(pieces, walk := _RecordingWalk(earlier)), walk.records
    except _TheoremWasReplayedError:
        return read_steps(pieces, walk := _RecordingWalk({})), walk.records


class _Table(dict[str, Any]):
    """Tells the walk what is looked up in it, and keeps what each key held before the section set it."""

    def __init__(self, name: str, walk: _RecordingWalk) -> None:
        self._name, self._walk = name, walk
        self.before: dict[str, Any] = {}

    def peek(self, key: str) -> Any:
        return super().get(key, _ABSENT)

    def changes(self) -> Iterator[tuple[str, Any]]:
        """Of a table within the table, only the rows that changed."""
        for key, old in self.before.items():
            if isinstance(new := self.peek(key), dict):
                new = {name: one for name, one in new.items() if one is not (old or {}).get(name)}
            yield key, new

    def apply(self, changes: Iterable[tuple[str, Any]]) -> None:
        for key, new in changes:
            self[key] = {**(self.peek(key) or {}), **new} if isinstance(new, dict) else new

    def get(self, key: str, default: Any = None) -> Any:
        value = self.peek(key)
        if key not in self.before or isinstance(value, dict):
            self._walk.looked_up(self._name, key, self.before.get(key, value))
        return default if value is _ABSENT else value

    def __getitem__(self, key: str) -> Any:
        self.get(key)
        return super().__getitem__(key)

    def __contains__(self, key: Any) -> bool:
        return self.get(key) is not _ABSENT

    def __setitem__(self, key: str, value: Any) -> None:
        self.before.setdefault(key, self.peek(key))
        super().__setitem__(key, value)

    def setdefault(self, key: str, default: Any = None) -> Any:
        """An inner table is taken to be wanted for writing. It is copied, to tell what was written."""
        if not isinstance(default, dict):
            self._walk.give_up()
            return super().setdefault(key, default)
        if key not in self.before:
            self[key] = dict(self.peek(key) or default)
        return self.peek(key)

    def update(self, rows: Any = (), /) -> None:  # type: ignore[override]
        for key, value in dict(rows).items():
            self[key] = value


def _untracked(name: str) -> Any:
    def method(table: _Table, *arguments: Any) -> Any:
        table._walk.give_up()
        return getattr(dict, name)(table, *arguments)

    return method


for _name in "__iter__ __len__ __delitem__ __or__ __ior__ clear copy items keys pop popitem values".split():
    setattr(_Table, _name, _untracked(_name))


class _RecordingWalk(Walk):
    def __init__(self, earlier: Records) -> None:
        super().__init__()
        self.records: Records = {}
        self._earlier = earlier
        self._tables = {name: _Table(name, self) for name in (*_TABLES, _THEOREMS)}
        vars(self.ledger).update({name: self._tables[name] for name in _TABLES})
        self.theorems = self._tables[_THEOREMS]
        self._occurrences: Counter[bytes] = Counter()
        self._stated_in: dict[int, bytes] = {}
        """For each theorem of a recorded section, by identity, the key of that record."""
        self._fingerprint: Fingerprint | None = None
        """Of the section that is being recorded."""
        self._lookups: dict[tuple[str, str], None] = {}

    def heading(self, part: Part, scope: Scope) -> None:
        if self.enclosing or part.kind is not RegionKind.HEADING or _has_headings(part):
            return super().heading(part, scope)
        try:
            fingerprint = self._fingerprint_of(part, scope)
            key = self._key_for(fingerprint.digest())
            if key in self._earlier:
                if self._replay(_Record(*self._earlier[key]), fingerprint):
                    self.records[key] = self._earlier[key]
                    return None
                fingerprint = self._fingerprint_of(part, scope)
        except (NoFingerprintError, RecursionError):
            return super().heading(part, scope)
        return self._read_and_record(part, scope, key, fingerprint)

    def looked_up(self, table: str, key: str, value: Any) -> None:
        if table == _THEOREMS and value is not _ABSENT:
            if value is _TheoremWasReplayedError:
                raise _TheoremWasReplayedError
            self.records.pop(self._stated_in.get(id(value), b""), None)
            self.give_up()
        elif self._fingerprint and (table, key) not in self._lookups:
            self._lookups[table, key] = None
            try:
                self._fingerprint.add(value)
            except (NoFingerprintError, RecursionError):
                self.give_up()

    def give_up(self) -> None:
        """The section that is being read gets no record."""
        self._fingerprint = None

    def _key_for(self, digest: bytes) -> bytes:
        """Two sections with the same text each have a record, since they may look up different things."""
        self._occurrences[digest] += 1
        return b"%b%d" % (digest, self._occurrences[digest])

    def _fingerprint_of(self, part: Part, scope: Scope) -> Fingerprint:
        fingerprint = Fingerprint(len(self.ledger.entries))
        fingerprint.add((part, scope))
        return fingerprint

    def _read_and_record(self, part: Part, scope: Scope, key: bytes, fingerprint: Fingerprint) -> None:
        ledger = self.ledger
        entries, problems, paragraph = len(ledger.entries), len(ledger.problems), self.paragraph
        self._forget_changes()
        self._fingerprint, self._lookups = fingerprint, {}
        super().heading(part, scope)
        is_tracked, self._fingerprint = self._fingerprint is not None, None
        theorems = dict(self._tables[_THEOREMS].changes())
        changes = {name: list(self._tables[name].changes()) for name in _TABLES}
        self._forget_changes()
        if not is_tracked or not fingerprint.statements_are_unchanged():
            return
        title, made = self.passages[-1]
        steps = [(one.step, one.is_skipped) for one in made]
        added = ledger.entries[entries:], ledger.problems[problems:], self.paragraph - paragraph
        with suppress(NoFingerprintError, RecursionError):
            outside, effects = _stored(
                (title, steps, *added, ledger.ahead, changes, list(theorems)), fingerprint
            )
            record = _Record(
                list(self._lookups), fingerprint.digest(), tuple(fingerprint.places), outside, effects
            )
            self.records[key] = tuple(record)
            self._stated_in |= dict.fromkeys(map(id, theorems.values()), key)

    def _replay(self, record: _Record, fingerprint: Fingerprint) -> bool:
        for table, key in record.lookups:
            value = self._tables[table].peek(key)
            if table == _THEOREMS and value is not _ABSENT:
                return False
            fingerprint.add(value)
        if fingerprint.digest() != record.digest:
            return False
        try:
            move = _Move(Places(*record.places), fingerprint)
            outside = list(map(move.outside, record.outside))
        except KeyError:
            return False
        effects = records.loads(record.effects, outside)
        title, steps, entries, problems, paragraphs, ahead, changes, theorems = effects
        self.passages.append((title, [Made(move.step(step), is_skipped) for step, is_skipped in steps]))
        self.ledger.entries += entries
        self.ledger.problems += problems
        self.ledger.ahead = ahead
        self.paragraph += paragraphs
        for name, rows in changes.items():
            self._tables[name].apply(rows)
        self._tables[_THEOREMS].update(dict.fromkeys(theorems, _TheoremWasReplayedError))
        self._forget_changes()
        return True

    def _forget_changes(self) -> None:
        for table in self._tables.values():
            table.before = {}


def _has_headings(part: Part) -> bool:
    inner = (item for item in part.contents if isinstance(item, Part))
    return any(one.kind is RegionKind.HEADING or _has_headings(one) for one in inner)


def _stored(effects: object, fingerprint: Fingerprint) -> tuple[list[Outside], bytes]:
    earlier = {id(one): position for position, one in enumerate(fingerprint.statements)}
    lines = set(fingerprint.places.lines)
    outside: dict[Outside, int] = {}
    of_trees: set[Span | None] = set()
    numberings: set[int] = set()

    def number_outside(value: Any) -> int | None:
        kind = type(value)
        if kind is Stated and id(value) in earlier:
            return outside.setdefault(earlier[id(value)], len(outside))
        if kind is Stated and value.entries:
            numberings.add(id(value.entries))
        if id(value) in numberings or (kind is str and "on line" in value):
            return outside.setdefault(value, len(outside))
        if kind is Span and value.file:
            if {(value.file, value.cell, value.line), (value.file, value.cell, value.end_line)} <= lines:
                return outside.setdefault(value, len(outside))
            # A remembered tree, such as an unfolded one, has the spans of whichever equal tree came first.
            if value not in of_trees:
                raise NoFingerprintError(str(value))
            return outside.setdefault(None, len(outside))
        if isinstance(value, Expr):
            of_trees.add(value.span)
        return None

    data = records.dumps(effects, number_outside)
    return list(outside), data


class _Move:
    """From the lines and entries of a record to those that have the same fingerprint now."""

    def __init__(self, old: Places, fingerprint: Fingerprint) -> None:
        now = fingerprint.places
        self._statements = fingerprint.statements
        self._lines = {before: line for before, (_, _, line) in zip(old.lines, now.lines, strict=True)}
        self._phrases = _paired(_phrases(old), _phrases(now))
        self._entries = dict(zip(old.entries, now.entries, strict=True))
        self._first_own, self._shift = old.entries[0], now.entries[0] - old.entries[0]

    def outside(self, item: Any) -> object:
        """Raises `KeyError` for a phrase that cannot be followed."""
        if isinstance(item, Span):
            file, line, column, end_line, end_column, cell = item
            first, last = self._lines[file, cell, line], self._lines[file, cell, end_line]
            return Span(file, first, column, last, end_column, cell)
        if isinstance(item, str):
            return PLACE.sub(lambda found: self._phrases[found[0]], item)
        if isinstance(item, tuple):
            return tuple(map(self._entry, item))
        return None if item is None else self._statements[item]

    def step(self, step: Step) -> Step:
        readings = tuple(
            replace(reading, uses=tuple(replace(use, entry=self._entry(use.entry)) for use in reading.uses))
            for reading in step.readings
        )
        return replace(step, readings=readings, entry=None if step.entry is None else self._entry(step.entry))

    def _entry(self, entry: int) -> int:
        return entry + self._shift if entry >= self._first_own else self._entries[entry]


def _phrases(places: Places) -> list[str]:
    spoken = (f"on line {line}" + (f" of cell {cell}" if cell else "") for _, cell, line in places.lines)
    return [*spoken, *places.phrases]


def _paired(old: Sequence[str], new: Sequence[str]) -> Mapping[str, str]:
    """Less those that could mean two lines, since a phrase names no file."""
    pairs = dict(zip(old, new, strict=True))
    unclear = {before for before, after in zip(old, new, strict=True) if pairs[before] != after}
    return {before: after for before, after in pairs.items() if before not in unclear}
