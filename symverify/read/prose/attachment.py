"""Which phrase of a sentence governs each of its words, and so each of its formulas."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symverify.read.prose.cues import DERIVING, DISOWNING, IMPOSING, STANCES, Cue
from symverify.read.prose.lexicon import Phrase, lexicon
from symverify.read.prose.matching import Match
from symverify.read.prose.words import CLAUSE_BREAKS, Word

_NEGATION_REACH = 3
_INSISTENT = frozenset({Cue.SUPPOSES, Cue.DEFINES, Cue.POSES, Cue.ANNOUNCES, Cue.CITES, *DISOWNING})
"""Stances that wait for their formula: in "assume that it can be written as", the later verb is no cue."""
_NEGATABLE = frozenset({Cue.SUPPOSES, Cue.ASSERTS, *DERIVING})


class Government(NamedTuple):
    stances: list[Cue | None]
    """For each word."""
    is_first: list[bool]
    """For each word, whether no statement stands between its stance and it."""
    cues: frozenset[Cue]
    retraction: int | None
    """Where the sentence takes back the formula before, if it does."""


def governed(words: Sequence[Word], default: Cue | None = None) -> Government:
    matches = {match.start: match for match in lexicon().phrases.all_in(words)}
    reader = _Reader(words, default)
    stances, is_first = [], []
    for position, word in enumerate(words):
        if match := matches.get(position):
            reader.take(match)
        elif word.text in CLAUSE_BREAKS:
            reader.end_clause(position)
        stances.append(reader.stance_of(word))
        is_first.append(reader.is_waiting or reader.local is not None)
        if word.statement is not None and word.statement.chain.links:
            reader.pass_statement(word)
    return Government(stances, is_first, frozenset(reader.cues), reader.retraction)


class _Reader:
    def __init__(self, words: Sequence[Word], default: Cue | None) -> None:
        self.words = words
        self.main = self.default = default
        self.local: Cue | None = None
        """The stance of a clause such as "if ..." or "since ...", which ends with that clause."""
        self.is_local_used = False
        self.is_waiting = True
        self.is_same_clause = False
        """Whether no comma has come since the main stance's phrase."""
        self.cues: set[Cue] = set()
        self.retraction: int | None = None

    def take(self, match: Match[Phrase]) -> None:
        phrase = match.row
        is_negated = self._is_negated(match.start)
        for cue in phrase.cues:
            if cue in STANCES:
                if not (is_negated and cue in DISOWNING):
                    self._take_stance(Cue.DENIES if is_negated and cue in _NEGATABLE else cue, phrase)
            elif is_negated:
                continue
            elif cue in (Cue.OPERATES, Cue.SOLVES) and self.main in (self.default, Cue.STATES):
                self.main, self.is_waiting = Cue.CONCLUDES, True
            elif cue is Cue.RETRACTS and self.retraction is None:
                self.retraction = match.start
            self.cues.add(cue)

    def _is_negated(self, position: int) -> bool:
        for earlier in range(position - 1, max(position - _NEGATION_REACH, 0) - 1, -1):
            if self.words[earlier].text in CLAUSE_BREAKS or not self.words[earlier].text:
                return False
            if self.words[earlier].text in ("not", "never"):
                return True
        return False

    def _take_stance(self, cue: Cue, phrase: Phrase) -> None:
        is_near = self.is_same_clause or self.main is Cue.ANNOUNCES
        is_held = self.main in _INSISTENT and self.is_waiting and is_near
        if phrase.is_local:
            self.local, self.is_local_used = cue, False
        elif cue is Cue.STATES:
            self.main = self.main or cue
        elif self.local is not None and not self.is_local_used and not phrase.overrides:
            return
        elif not is_held or cue in DISOWNING or (phrase.overrides and self.main not in DISOWNING):
            self.main, self.local, self.is_waiting, self.is_same_clause = cue, None, True, True

    def end_clause(self, position: int) -> None:
        self.is_same_clause = self.is_same_clause and self.words[position].text not in (",", ";")
        if self.local is not None and not self._list_goes_on(position):
            # After "taking x = 2," comes what that gives.
            is_drawn = self.local in (Cue.CHOOSES, Cue.REASON) and self.main in (None, Cue.STATES)
            self.main, self.local = Cue.CONCLUDES if is_drawn else self.main, None
        elif self.main in IMPOSING and (
            self.words[position].text == ";" or lexicon().end_of("NEW_CLAUSE", self.words, position)
        ):
            self.main = self.default

    def _list_goes_on(self, position: int) -> bool:
        """In "if A, B and C, then D" the first comma ends no clause, but in "if A, B" it does."""
        rest = self.words[position + 1 :]
        rest = rest[1:] if rest and rest[0].text in ("and", "or") else rest
        if self.words[position].text != "," or not rest or not {"STATED", "SUBJECT"} & set(rest[0].keys):
            return False
        return any(word.text in ("then", "we", ",", ":") or "DISPLAY" in word.keys for word in rest[1:])

    def stance_of(self, word: Word) -> Cue | None:
        is_past_clause = "DISPLAY" in word.keys and self.is_local_used
        if is_past_clause and self.local is not None:
            self.main, self.local = self.main or Cue.CONCLUDES, None
        return self.local or self.main

    def pass_statement(self, word: Word) -> None:
        if self.local is None:
            self.is_waiting = False
        elif "DISPLAY" not in word.keys:
            self.is_local_used = True
