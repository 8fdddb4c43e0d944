"""Patterns over words.

    word, stem*   that word, or any that starts so        (a b | c)   alternatives
    CLASS         a named pattern, or a kind of formula   x?  x+      optional, repeated
    ~             up to eight words of one clause         ^  $        the start or the end of a clause
    >x  !x        x follows, or does not, unconsumed      '?'         a sign, as a word

It knows no grammar: a pattern sees only the words in it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from symverify.read.prose.words import CLAUSE_BREAKS, Word

_Row = TypeVar("_Row")
_Ends = Callable[[Sequence[Word], int], Iterable[int]]
_ITEM = re.compile(r"'.'|[\w.]+\*?|\S")
_LONGEST_GAP = 8
_KEY_LENGTH = 3


class Pattern(NamedTuple):
    ends: _Ends
    """Where a match that starts at a position can end."""
    openers: frozenset[str]
    """The first letters of the words that it can start with."""
    may_be_empty: bool = False


class Match(NamedTuple, Generic[_Row]):
    row: _Row
    start: int
    end: int


class Matcher(Generic[_Row]):
    """Rows, indexed by the words that open their patterns."""

    def __init__(self, rows: Iterable[tuple[str, _Row]], classes: Mapping[str, Pattern]) -> None:
        self._by_opener: dict[str, list[tuple[Pattern, bool, _Row]]] = {}
        for text, row in rows:
            pattern = compiled(text, classes)
            for opener in pattern.openers:
                self._by_opener.setdefault(opener, []).append((pattern, "~" in text, row))

    def at(self, words: Sequence[Word], start: int) -> Match[_Row] | None:
        """The longest match that starts here; of equal ones, the first row's."""
        return self._longest(words, start)[0]

    def all_in(self, words: Sequence[Word]) -> Iterator[Match[_Row]]:
        """From left to right. The words of a match are used up, unless it has a gap."""
        position = 0
        while position < len(words):
            match, has_gap = self._longest(words, position)
            if match:
                yield match
            position = match.end if match and not has_gap else position + 1

    def _longest(self, words: Sequence[Word], start: int) -> tuple[Match[_Row] | None, bool]:
        best: Match[_Row] | None = None
        has_gap = False
        for key in words[start].keys if start < len(words) else ():
            for pattern, is_gapped, row in self._by_opener.get(key[:_KEY_LENGTH], ()):
                end = max(pattern.ends(words, start), default=start)
                if end > (best.end if best else start):
                    best, has_gap = Match(row, start, end), is_gapped
        return best, has_gap


def compiled(text: str, classes: Mapping[str, Pattern]) -> Pattern:
    items = [")", *reversed(_ITEM.findall(text))]
    pattern = _alternatives(items, classes)
    if items:
        raise ValueError(f"the brackets of “{text}” do not match")
    return pattern


def _alternatives(items: list[str], classes: Mapping[str, Pattern]) -> Pattern:
    """Reads up to and including the closing bracket. Single words are gathered into one look-up."""
    words: list[str] = []
    options: list[Pattern] = []
    while True:
        if items[-1][0].isalnum() and items[-1] not in classes and items[-2] in "|)":
            words.append(items.pop())
        else:
            parts = []
            while items[-1] not in "|)":
                parts.append(_item(items, classes))
            options.append(_sequence(parts))
        if items.pop() == ")":
            return _either([_one_of(words), *options] if words else options)


def _item(items: list[str], classes: Mapping[str, Pattern]) -> Pattern:
    text = items.pop()
    if text in ">!":
        inner = _item(items, classes).ends
        return _test(lambda words, at: bool(list(inner(words, at))) == (text == ">"))
    if text == "(":
        pattern = _alternatives(items, classes)
    else:
        pattern = classes.get(text) or _SPECIAL.get(text) or _one_of([text.strip("'")])
    if items[-1] == "+":
        items.pop()
        pattern = _repeated(pattern)
    if items[-1] == "?":
        items.pop()
        pattern = _either([pattern, _test(lambda words, at: True)])
    return pattern


def _one_of(texts: list[str]) -> Pattern:
    whole = frozenset(text for text in texts if not text.endswith("*"))
    stems = tuple(text[:-1] for text in texts if text.endswith("*"))

    def ends(words: Sequence[Word], at: int) -> Iterable[int]:
        if at < len(words) and (not whole.isdisjoint(words[at].keys) or words[at].text.startswith(stems)):
            return (at + 1,)
        return ()

    return Pattern(ends, frozenset(text[:_KEY_LENGTH] for text in (*whole, *stems)))


def _test(holds: Callable[[Sequence[Word], int], bool]) -> Pattern:
    return Pattern(lambda words, at: (at,) if holds(words, at) else (), frozenset(), may_be_empty=True)


def _sequence(parts: list[Pattern]) -> Pattern:
    def ends(words: Sequence[Word], at: int) -> Iterable[int]:
        reached = {at}
        for part in parts:
            if not (reached := {end for start in reached for end in part.ends(words, start)}):
                break
        return reached

    needed = next((i for i, part in enumerate(parts) if not part.may_be_empty), len(parts))
    openers = frozenset[str]().union(*(part.openers for part in parts[: needed + 1]))
    return parts[0] if len(parts) == 1 else Pattern(ends, openers, needed == len(parts))


def _either(options: list[Pattern]) -> Pattern:
    if len(options) == 1:
        return options[0]

    @lru_cache(maxsize=1024)
    def opened_by(keys: tuple[str, ...]) -> list[_Ends]:
        starts = {key[:length] for key in keys for length in range(1, _KEY_LENGTH + 1)}
        return [one.ends for one in options if one.may_be_empty or not one.openers.isdisjoint(starts)]

    def ends(words: Sequence[Word], at: int) -> Iterable[int]:
        keys = words[at].keys if at < len(words) else ()
        return [end for option in opened_by(keys) for end in option(words, at)]

    return Pattern(
        ends,
        frozenset[str]().union(*(option.openers for option in options)),
        any(option.may_be_empty for option in options),
    )


def _repeated(pattern: Pattern) -> Pattern:
    def ends(words: Sequence[Word], at: int) -> Iterable[int]:
        found: set[int] = set()
        reached = {at}
        while reached := {end for start in reached for end in pattern.ends(words, start)} - found:
            found |= reached
        return found

    return pattern._replace(ends=ends)


def _gap(words: Sequence[Word], at: int) -> Iterator[int]:
    yield at
    for end in range(at, min(at + _LONGEST_GAP, len(words))):
        if words[end].text in CLAUSE_BREAKS:
            return
        yield end + 1


def _is_break(word: Word) -> bool:
    return word.text in CLAUSE_BREAKS or "DISPLAY" in word.keys


_SPECIAL = {
    "~": Pattern(_gap, frozenset(), may_be_empty=True),
    "^": _test(lambda words, at: at == 0 or _is_break(words[at - 1])),
    "$": _test(lambda words, at: at == len(words) or _is_break(words[at])),
}
