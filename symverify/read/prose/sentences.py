"""What the words of a sentence say of each formula in it."""

from __future__ import annotations

from dataclasses import dataclass

from symverify.core.source import Span
from symverify.read.names.letters import INDICES
from symverify.read.prose.attachment import governed
from symverify.read.prose.cues import DERIVING, Cue
from symverify.read.prose.descriptions import Describer, Description
from symverify.read.prose.lexicon import lexicon
from symverify.read.prose.limits import limit_in
from symverify.read.prose.statements import Statement
from symverify.read.prose.words import (
    Word,
    words_of,
)
from symverify.read.scan import pieces as p
from symverify.read.scan.stream import joined
from symverify.read.scan.tokens import Token
from symverify.read.syntax.signs import citations

_LEADS_TO = frozenset("to as into becomes become equals : form".split())
_POINTING_BACK = frozenset("it this that these which but however unfortunately the false no not".split())


@dataclass(eq=False)
class Sentence:
    statements: list[Statement]
    """Also the formulas that state nothing."""
    descriptions: list[Description]
    cues: frozenset[Cue]
    opens_paragraph: bool
    at: Span
    """Its first formula, or its last words."""


class SentenceReader:
    """Keeps what a sentence may refer to in the one before it."""

    def __init__(self) -> None:
        self.describer = Describer()
        self.latest: Sentence | None = None
        self.last_formula: Statement | None = None
        self.carried: Cue | None = None
        """The stance of the sentence before, for a formula or a list that follows it without words."""

    def read(self, words: list[Word], default: Cue | None, at: Span, *, opens_paragraph: bool) -> Sentence:
        statements = [word.statement for word in words if word.statement]
        is_bare = words[0].statement is not None and _is_set_off(words, 0)
        government = governed(words, (self.carried if is_bare else None) or default)
        cues = government.cues | (self.latest.cues if is_bare and self.latest else frozenset())
        cites = tuple(word.label for word in words if word.label)
        for position, word in enumerate(words):
            if (one := word.statement) is not None:
                one.stance, one.is_first = government.stances[position], government.is_first[position]
                one.cues, one.cites = cues, (*cites, *one.cites)
                _annotate(one, words, position)
                self._link_rewriting(one, words, position)
        if government.retraction is not None:
            self._retract(words, government.retraction)
        descriptions = list(self.describer.descriptions(words, government.stances, at))
        self.latest = Sentence(
            statements, descriptions, cues, opens_paragraph, statements[0].formula.span if statements else at
        )
        self.carried = _carried(government.stances[-1], cues, bool(statements), words[-1].text)
        return self.latest

    def _link_rewriting(self, statement: Statement, words: list[Word], position: int) -> None:
        """In "A, which simplifies to B" the step is A = B, if nothing else could be meant by "which"."""
        earlier = self.last_formula
        if words[position].names and statement.is_in_passing and not statement.chain.links:
            return
        self.last_formula = statement
        is_next = position > 0 and statement.stance is Cue.REWRITES and statement.is_first
        if statement.chain.links or earlier is None or not is_next:
            return
        is_direct = words[position - 1].text in _LEADS_TO and not earlier.chain.aside and not earlier.marker
        # "The point (x, y) becomes (x, -y)" speaks of a change, and "1/n must be whole" of a condition.
        is_change = earlier.is_in_passing and any(
            word.text.startswith("become") for word in words[max(position - 2, 0) : position]
        )
        is_direct = is_direct and not is_change and not statement.chain.trail.strip()
        is_last = all(word.text in (".", ",") for word in words[position + 1 : position + 2])
        is_whole = is_last or not statement.is_in_passing
        if is_direct and is_whole and not earlier.chain.links and _points_back(words[:position], earlier):
            statement.rewrites, earlier.is_rewritten = earlier, True

    def _retract(self, words: list[Word], position: int) -> None:
        """A statement is denied by "..., which is false" after it, or by "the following is false"."""
        before = [
            word.statement for word in words[:position] if word.statement and word.statement.chain.links
        ]
        after = [word.statement for word in words[position:] if word.statement]
        if not before and self.latest is not None and (words[0].text in _POINTING_BACK or not after):
            before = [one for one in self.latest.statements if one.chain.links]
        derived = [one for one in before if one.stance not in (Cue.CONDITION, Cue.SUPPOSES, Cue.CHOOSES)]
        for statement in derived or before or after:
            statement.stance = Cue.DENIES


def _annotate(statement: Statement, words: list[Word], position: int) -> None:
    chain, is_inline = statement.chain, statement.is_inline
    statement.stands_alone = is_inline and not chain.inline and _is_set_off(words, position)
    _take_remarks(statement)
    statement.limit = limit_in(words) if any(link.sign == "approx" for link in chain.links) else None
    statement.vary = statement.vary or _varied(statement, words)
    statement.is_subject = is_inline and bool(lexicon().end_of("VERB", words, position + 1))
    statement.quantified = _quantified(statement, words)


def _take_remarks(statement: Statement) -> None:
    """The words after a chain, within its display."""
    remarks = (statement.chain.trail, *(link.reason for link in statement.chain.links[-1:]))
    if words := list(words_of(" ; ".join(filter(None, remarks)))):
        government = governed(words)
        statement.cues |= government.cues - {Cue.LISTS}
        statement.cites += (*citations(statement.chain.trail), *(w.label for w in words if w.label))
        if government.retraction is not None:
            statement.stance = Cue.DENIES


def _is_set_off(words: list[Word], position: int) -> bool:
    """Whether only a colon or other formulas come before it, and no word after."""
    before, after = words[max(position - 1, 0) : position], words[position + 1 : position + 2]
    return all(one.statement or one.text == ":" for one in before) and all(
        one.statement or one.text == "." for one in after
    )


def _points_back(words: list[Word], earlier: Statement) -> bool:
    """Whether the subject of "simplifies to" is the formula before, and not "the numerator"."""
    start = next((i + 1 for i, word in enumerate(words) if word.statement is earlier), 0)
    if not start and earlier.is_in_passing and words[0].text not in ("this", "it"):
        return False
    is_subject = start < 2 or bool(earlier.rewrites) or not lexicon().end_of("PREPOSITION", words, start - 2)
    start = next((i + 1 for i in range(start, len(words)) if words[i].text == "but"), start)
    return is_subject and lexicon().end_of("POINTS_BACK", words, start) is not None


def _varied(statement: Statement, words: list[Word]) -> p.Directive | None:
    """The words "where the constant does not depend on w" say what `vary w` does."""
    chain = statement.chain
    has_constant = any(link.sign == "propto" for link in chain.links) or "const" in joined(chain.tokens())
    for position, word in enumerate(words if has_constant and chain.links else ()):
        if word.statement is not None and "const" not in joined(word.tokens):
            continue
        if end := lexicon().end_of("VARIED", words, position):
            names = [name for one in words[position + 1 : end] for name in one.names]
            tokens = [token for name in names for token in (*name, name[0]._replace(text=","))][:-1]
            keyword = [tokens[0]._replace(text=letter) for letter in "vary"]
            return p.Directive("vary", (*keyword, *tokens), tokens[0].span)
    return None


def _quantified(statement: Statement, words: list[Word]) -> list[Token]:
    """The names after "for all", in its formula or in its sentence. An index needs no mention."""
    chain = statement.chain
    found = [chain.quantified] if chain.quantifier == "all" else []
    for position, word in enumerate(words):
        if word.text == "for" and (end := lexicon().end_of("FOR_ALL", words, position)):
            found += [list(one.tokens) for one in words[position:end] if one.statement]
            if any(one.statement is statement for one in words[position:end]):
                return []
    return next((one for one in found if one and not _is_every_index(one)), [])


def _is_every_index(tokens: list[Token]) -> bool:
    """`k ≥ 0` and `n = 1, ..., N` leave out no member of a family, but `k ≥ 5` does."""
    texts = [token.text for token in tokens]
    is_late = len(texts) > 2 and texts[1] in (">", r"\ge", r"\geq") and texts[2:] not in (["0"], ["1"])
    return not is_late and not set(INDICES).isdisjoint(texts)


def _carried(stance: Cue | None, cues: frozenset[Cue], has_formula: bool, last: str) -> Cue | None:
    if stance is None and Cue.OPERATES in cues:
        return Cue.CONCLUDES
    is_open = last != "." or not has_formula
    return stance if stance in (*DERIVING, Cue.ASKS) or is_open else None
