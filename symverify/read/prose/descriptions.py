"""Facts in words: "let A be symmetric", "independent variables X and Y", "the noise has mean zero".

A fact can buy a proof, so it needs its subject, and words that leave no other reading: "the inverse of A is
symmetric" and "the negative gradient g" give none.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from symverify.core.source import Span
from symverify.read.prose.cues import Cue
from symverify.read.prose.lexicon import Attribute, lexicon
from symverify.read.prose.matching import Match
from symverify.read.prose.name_lists import without_arguments
from symverify.read.prose.statements import Statement
from symverify.read.prose.words import CLAUSE_BREAKS, Word
from symverify.read.scan.tokens import Token, tokenize

Tokens = Sequence[Token]
_PLACEHOLDER = re.compile(r"(@[a-z]+)")
_VALUE = re.compile(r"@(a|b|values|mean)\b")
_JOINERS = frozenset(("and", ",", "but"))
_LONGEST_PREDICATE = 40
_LONGEST_PREFIX = 8


@dataclass
class Description:
    """What one sentence says of some names, as LaTeX."""

    names: Sequence[Tokens]
    at: Span
    stance: Cue | None
    sorts: list[Tokens] = field(default_factory=list)
    """Declarations of what kind of thing they are. These outlast an "if"."""
    declarations: list[Tokens] = field(default_factory=list)
    statements: list[Tokens] = field(default_factory=list)
    excluded: list[Tokens] = field(default_factory=list)
    """Properties that are denied, or left open. A bare name may have either sign."""
    introduces: bool = False
    """Whether it says anew what they are, as "let f be a ..." does."""
    has_unread_words: bool = False
    has_unread_property: bool = False


class Describer:
    """Keeps the nouns and the last subject, for "the error has ..." and "it is ..."."""

    def __init__(self) -> None:
        self._by_noun: dict[str, Sequence[Tokens]] = {}
        self._subjects: list[Sequence[Tokens]] = []
        self._last_index: dict[str, Tokens] = {}
        self._explained: list[Statement | None] = []
        """The families that a phrase about another name has defined, as "with eigenvalues ..." does."""

    def descriptions(
        self, words: Sequence[Word], stances: Sequence[Cue | None], at: Span
    ) -> Iterator[Description]:
        earlier, self._subjects, self._explained = self._subjects, [], []
        for fact in lexicon().facts.all_in(words):
            formulas = _formulas(words[fact.start : fact.end])
            names = formulas[0].names or [formulas[0].tokens] if formulas else [[]]
            found = Description(names, at, stances[fact.start])
            self._add(found, fact.row, formulas[1:], is_negated=False)
            yield found
        position = 0
        while position < len(words):
            names, end = self._subject_at(words, position, earlier)
            if names:
                stance = Cue.CONDITION if _follows_for(words, position) else stances[position]
                found = Description(names, names[0][0].span, stance)
                if words[position].statement is not None:
                    self._subjects.append(names)
                    self._note_range(words[position])
                    self._prefix(found, words, position)
                if _is_subject(words, position):
                    self._predicate(found, words, position, end)
                yield found
            position = max(end, position + 1)

    def _subject_at(
        self, words: Sequence[Word], start: int, earlier: list[Sequence[Tokens]]
    ) -> tuple[Sequence[Tokens], int]:
        word, known = words[start], lexicon()
        if "SUBJECT" in word.keys:
            if known.attributes.at(words, start) or word.statement in self._explained:
                return [], start  # The constant of "L-smooth".
            end = _end_of_list(words, start)
            return [name for one in words[start:end] for name in one.names], end
        if word.text in self._by_noun and start and words[start - 1].text in ("the", "this", "these"):
            is_named = start + 1 < len(words) and "SUBJECT" in words[start + 1].keys
            return ([], start) if is_named else (self._by_noun[word.text], start + 1)
        is_apposed = start > 1 and words[start - 1].text == "," and "SUBJECT" in words[start - 2].keys
        candidates = self._subjects[-1:] if is_apposed else self._subjects or earlier
        if len(candidates) == 1 and (after := known.end_of("PRONOUN", words, start)):
            return candidates[0], after
        return [], start

    def _note_range(self, word: Word) -> None:
        """`p_1, ..., p_K` says where a sum over the `p_k` ends."""
        if len(word.names) == 1 and (last := _last_index(word)):
            self._last_index[word.names[0][0].text] = last

    def _prefix(self, found: Description, words: Sequence[Word], position: int) -> None:
        """The attributes that run right up to the names."""
        if position and words[position - 1].text.isalpha():
            self._by_noun[words[position - 1].text] = found.names
        for start in range(max(position - _LONGEST_PREFIX, 0), position):
            run = _run_of_attributes(words[:position], start)
            if run is None:
                continue
            is_negated = start > 0 and words[start - 1].text in ("not", "non", "necessarily")
            for match in run:
                self._add(found, match.row, _formulas(words[match.start : match.end]), is_negated)
            return

    def _predicate(self, found: Description, words: Sequence[Word], subject: int, start: int) -> None:
        known = lexicon()
        if subject > 1 and "the" in (word.text for word in words[max(subject - 3, 0) : subject - 1]):
            start = known.end_of("QUALIFIER", words, start) or start  # "The number N of hits is ..."
        after = known.end_of("RELATIVE", words, start) or known.end_of("COPULA", words, start)
        is_elided = (
            start < len(words)
            and words[start].text in ("a", "an", "the")
            and words[subject - 1].text in _JOINERS
        )
        if after is None and is_elided and any(word.text == "let" for word in words[:subject]):
            after = start
        if after is None and words[subject].text in ("neither", "none", "both"):
            after = start
        if after is None:
            # "x with mean zero" and "x has ..." have no copula, and go on only with complete phrases.
            start += start < len(words) and words[start].text == ","
            first = known.attributes.at(words, start)
            if first is None or not first.row.is_complete or words[start].text == "and":
                return
        else:
            is_let = any(word.text == "let" for word in words[:subject]) and words[after - 1].text != "is"
            is_new = words[after - 1].text.startswith("denot") or known.end_of("DETERMINER", words, after)
            found.introduces = is_let and bool(is_new)
        is_negated = any(word.text == "not" for word in (*words[start : after if after else start],))
        is_negated |= words[subject].text in ("none", "neither")
        self._read_predicate(found, words, after or start, is_negated)

    def _read_predicate(
        self, found: Description, words: Sequence[Word], start: int, is_negated: bool
    ) -> None:
        known, position = lexicon(), start
        waiting: list[Match[Attribute]] = []
        is_hedged = False

        def close() -> None:
            for match in waiting if not is_hedged else ():
                self._add(found, match.row, _formulas(words[match.start : match.end]), is_negated)
            waiting.clear()

        while position < min(len(words), start + _LONGEST_PREDICATE):
            word = words[position]
            if match := known.attributes.at(words, position):
                waiting.append(match)
                if match.row.is_noun:
                    self._by_noun[words[match.end - 1].text] = found.names
                if match.row.is_noun or match.row.is_complete:
                    close()
                found.has_unread_words |= match.row.is_noun and not (match.row.is_usual or match.row.declares)
                position = match.end
            elif _opens_another_clause(words, position):
                rest = words[position + 1 : position + 5]
                is_relative = word.text in ("that", "whose") and not any(one.statement for one in rest)
                found.has_unread_property |= is_relative and not found.has_unread_words
                if word.text in ("of", "to", "in", "on", "than"):
                    waiting.clear()
                break
            elif word.text in _JOINERS:
                # An adjective before "and" waits for what follows: "positive and negative examples".
                if not _goes_on_with_attribute(words, position + 1):
                    break
                is_negated = is_negated and word.text != "but" and bool(waiting)
                position += 1
            elif end := known.end_of("NEGATION", words, position):
                close()
                is_negated, position = True, end
            elif end := known.end_of("HEDGE", words, position):
                close()
                is_hedged, position = True, end
            elif end := known.end_of("FILLER", words, position):
                position = end
            else:
                waiting.clear()
                found.has_unread_words = True
                self._by_noun[word.text] = found.names
                position += 1
        close()

    def _add(self, found: Description, attribute: Attribute, values: list[Word], is_negated: bool) -> None:
        found.has_unread_property |= attribute.is_binding and not is_negated
        groups = [found.names] if attribute.is_joint else [[name] for name in found.names]
        for position, names in enumerate(groups):
            parts = self._parts(names, values, found.at)
            parts["@own"] = values[position].tokens if len(values) == len(groups) else None
            declared = _filled(attribute.declares, parts, found.at)
            stated = _filled(attribute.assumes, parts, found.at)
            if any("@first" in one for one in attribute.declares) and len(declared) == len(
                attribute.declares
            ):
                self._explained += [value.statement for value in values]
            if is_negated:
                found.excluded += [*declared, *([names[0]] if stated else [])]
                continue
            is_sort = attribute.is_noun and not any(map(_VALUE.search, attribute.declares))
            (found.sorts if is_sort else found.declarations).extend(declared)
            found.statements += stated
            found.excluded += _filled(attribute.excludes, parts, found.at)

    def _parts(self, names: Sequence[Tokens], values: list[Word], at: Span) -> dict[str, Tokens | None]:
        shown = [
            value.names[0] if value.names and "MATH" not in value.keys else value.tokens for value in values
        ]
        family = self._total(shown[0], at) if shown else None
        return {
            "@name": names[0],
            "@bare": without_arguments(names[0]),
            "@bars": names[0][:1] if names[0] and names[0][0].text in (r"\|", r"\lVert", r"\Vert") else None,
            "@names": _joined(names, ",", at),
            "@product": _joined(names, "", at) if len(names) == 2 else None,
            "@reversed": _joined(names[::-1], "", at),
            "@a": shown[0] if shown else None,
            "@b": shown[1] if len(shown) > 1 else None,
            "@first": _letter(values[0]) if values else None,
            "@second": _letter(values[1]) if len(values) > 1 else None,
            "@count": next(filter(None, map(_last_index, values)), None),
            "@values": _joined([name for value in values for name in value.names], ",", at),
            "@sum": _joined(names, "+", at) if len(names) > 1 else self._total(names[0], at),
            "@mean": family
            and [
                *_tokens(r"\frac{", at),
                *family,
                *_tokens("}{", at),
                *family[: -len(shown[0])],
                *_tokens("1}", at),
            ],
        }

    def _total(self, member: Tokens, at: Span) -> Tokens | None:
        """The sum over a family, such as `p_k`."""
        texts = [token.text for token in member if token.text not in "{}"]
        if len(texts) < 3 or texts[-2] != "_" or not texts[-1].isalpha() or not texts[-1].islower():
            return None
        last = self._last_index.get(member[0].text)
        limits = [*_tokens(f"_{{{texts[-1]}=1}}^", at), *last] if last else _tokens(f"_{texts[-1]}", at)
        return [*_tokens(r"\sum", at), *limits, *member]


def _last_index(word: Word) -> Tokens | None:
    """The `K` of `p_1, ..., p_K`."""
    side = word.statement.chain.sides[0] if word.statement else []
    lowered = [i for i, token in enumerate(side) if token.text == "_"]
    return side[lowered[-1] + 1 :] if len(lowered) > 1 and side[lowered[0] + 1].text == "1" else None


def _letter(word: Word) -> Tokens | None:
    return list(takewhile(lambda token: token.text != "_", word.names[0])) if word.names else None


def _end_of_list(words: Sequence[Word], start: int) -> int:
    """In "A is square, and B is real" or "x has mean m and Y ...", the next name opens its own clause."""
    end = lexicon().end_of("SUBJECTS", words, start) or start + 1
    is_object = start > 0 and (words[start - 1].text in ("mean", "variance") or not _is_subject(words, start))
    has_verb = end < len(words) and words[end].text in ("is", "has")
    is_remark = end > start + 2 and "STATED" in words[start + 2].keys and "NAMES" in words[start].keys
    return (
        start + 1 if is_remark or has_verb or (is_object and lexicon().end_of("COPULA", words, end)) else end
    )


def _is_subject(words: Sequence[Word], position: int) -> bool:
    """Whether what follows is said of these names, rather than of a noun that they qualify."""
    for earlier in range(position - 1, max(position - _LONGEST_PREFIX, 0) - 1, -1):
        text = words[earlier].text
        if text in CLAUSE_BREAKS or text in ("let", "that", "where", "and", "since", "if", "because"):
            return True
        if (
            words[earlier + 1].text == "the"
            and text.isalpha()
            and not lexicon().end_of("PREPOSITION", words, earlier)
        ):
            return True  # In "in this case the matrix A is ...", a new phrase starts at "the".
        if lexicon().end_of("PREPOSITION", words, earlier):
            is_opening = text in ("as", "for", "with") and not (earlier and not words[earlier - 1].text)
            return is_opening or (earlier < position - 1 and not _has_copula_after(words, position))
    return True


def _has_copula_after(words: Sequence[Word], position: int) -> bool:
    end = lexicon().end_of("SUBJECTS", words, position) or position + 1
    return end < len(words) and words[end].text not in ("with", ",", "which", "that", "whose", "of")


def _follows_for(words: Sequence[Word], position: int) -> bool:
    for word in reversed(words[max(position - _LONGEST_PREFIX, 0) : position]):
        if word.text in CLAUSE_BREAKS or word.text == "for":
            return word.text == "for"
    return False


def _run_of_attributes(words: Sequence[Word], start: int) -> list[Match[Attribute]] | None:
    run: list[Match[Attribute]] = []
    while start < len(words):
        if match := lexicon().attributes.at(words, start):
            if words[start].text in ("with", "of", "has", "have", "and", "is", "are"):
                return None
            run.append(match)
            start = match.end
        elif run and words[start].text in _JOINERS and not run[-1].row.is_noun:
            start += 1
        else:
            return None
    # In "a function of x" or "the mean of y", the name belongs to the phrase.
    return run if run and "SUBJECT" not in words[-1].keys and words[-1].text not in _JOINERS else None


def _opens_another_clause(words: Sequence[Word], position: int) -> bool:
    word = words[position]
    if word.text in _JOINERS and word.text != "and":
        return False
    is_break = word.text in CLAUSE_BREAKS or not word.text
    if word.text.endswith("ing") and lexicon().end_of("ARTICLE", words, position + 1):
        return True  # In "the matrices defining the linear model", it is the model that is linear.
    return is_break or lexicon().end_of("ENDS_DESCRIPTION", words, position) is not None


def _goes_on_with_attribute(words: Sequence[Word], position: int) -> bool:
    known = lexicon()
    position += position < len(words) and words[position].text in _JOINERS
    position = (
        known.end_of("NEGATION", words, position) or known.end_of("FILLER", words, position) or position
    )
    match = known.attributes.at(words, position)
    # "..., and matrices B and C" describes other names.
    return match is not None and not (match.end < len(words) and "SUBJECT" in words[match.end].keys)


def _formulas(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if word.tokens]


def _tokens(text: str, at: Span) -> list[Token]:
    return [token._replace(span=at) for token in tokenize(text)]


def _joined(parts: Sequence[Tokens], separator: str, at: Span) -> list[Token]:
    return [token for i, part in enumerate(parts) for token in (*_tokens(separator * bool(i), at), *part)]


def _filled(templates: Sequence[str], parts: dict[str, Tokens | None], at: Span) -> list[Tokens]:
    """Those of the templates for which every part is there."""
    filled: list[Tokens] = []
    for template in templates:
        pieces = [parts[one] if one in parts else _tokens(one, at) for one in _PLACEHOLDER.split(template)]
        if all(piece is not None for piece in pieces):
            filled.append([token for piece in pieces for token in piece or ()])
    return filled
