"""A document as sentences within regions, each sentence with its statements and its facts in words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from symverify.core.ledger import RegionKind
from symverify.core.source import Span
from symverify.read.prose.alternatives import is_another_root, join_alternatives
from symverify.read.prose.cues import Cue
from symverify.read.prose.lexicon import Caption, lexicon
from symverify.read.prose.name_lists import one_for_each_name
from symverify.read.prose.parts import Part
from symverify.read.prose.sentences import SentenceReader
from symverify.read.prose.statements import Statement, join_implications
from symverify.read.prose.words import (
    CITATION,
    END_OF_PROOF,
    PARAGRAPH,
    SENTENCE_ENDS,
    Word,
    formula_word,
    plain_word,
    reference,
    words_of,
)
from symverify.read.scan import pieces as p
from symverify.read.syntax.chains import Chain, chains_of
from symverify.read.syntax.marks import OPERATORS
from symverify.read.syntax.signs import citations

MARKERS = ("claim", "given", "skip")
_LONGEST_SENTENCE = 400
_LISTS = ("itemize", "enumerate", "description")


def outline(pieces: Iterable[p.Piece]) -> Part:
    builder = _Builder()
    for piece in pieces:
        builder.add(piece)
    return builder.finish()


class _Builder:
    def __init__(self) -> None:
        self.open = [Part(RegionKind.DOCUMENT, level=-99)]
        self.prose: list[str] = []
        self.words: list[Word] = []
        self.at = Span("", 1, 1, 1, 1)
        """The latest prose."""
        self.sentences = SentenceReader()
        self.marker = ""
        self.vary: p.Directive | None = None
        self.statements: list[Statement] = []
        self.list_stances: list[Cue | None] = []
        self.list_kinds: list[str] = []
        self.interrupted: list[list[Word]] = []
        self.is_new_paragraph = True
        self.has_words = False

    def add(self, piece: p.Piece) -> None:
        if isinstance(piece, p.Prose):
            self.prose.append(piece.text)
            self.at = piece.span
            return
        self._take_prose()
        match piece:
            case p.Formula():
                self._formula(piece)
            case p.Reference() if self._is_in_title_of_proof():
                self.open[-1].subject = piece.label
            case p.Reference():
                self._append(reference(piece.label))
            case p.Citation():
                self._append(CITATION)
            case p.Label():
                self.open[-1].labels.append(piece.name)
            case p.Heading():
                self._heading(piece)
            case p.Begin():
                self._begin(piece)
            case p.End():
                self._end(piece)
            case p.Directive(keyword="vary"):
                self.vary = piece
            case p.Directive() if piece.keyword in MARKERS:
                self.marker = piece.keyword
            case p.Directive():
                if any(word.statement for word in self.words):
                    self._end_sentence()
                self.open[-1].contents.append(piece)

    def finish(self) -> Part:
        self._take_prose()
        self._end_sentence()
        join_implications([one for one in self.statements if not one.chain.aside])
        return self.open[0]

    def _is_in_title_of_proof(self) -> bool:
        part = self.open[-1]
        return part.completes and not part.contents and not self.words and " of" in part.title

    # Words and sentences

    def _take_prose(self) -> None:
        text, self.prose = "".join(self.prose), []
        words = list(words_of(text))
        position = 0
        while position < len(words):
            if self._is_at_paragraph() and (after := self._run_in_heading(words, position)):
                position = after
                continue
            self._append(words[position])
            position += 1

    def _is_at_paragraph(self) -> bool:
        return self.words[-1].text == PARAGRAPH if self.words else self.is_new_paragraph

    def _append(self, word: Word) -> None:
        last = next((one for one in reversed(self.words) if one.text != PARAGRAPH), None)
        if word.text == END_OF_PROOF:
            self._end_sentence()
            self._close_run_in((RegionKind.PROOF,))
        elif word.text == PARAGRAPH and last is None:
            self.is_new_paragraph = True
        elif word.text in SENTENCE_ENDS:
            self.words.append(word)
            self._end_sentence()
        else:
            if last is not None and word.text != PARAGRAPH and self._starts_sentence(last, word):
                self._end_sentence()
            self.words.append(word)
            self.has_words |= word.text != PARAGRAPH and word.statement is None

    def _starts_sentence(self, last: Word, word: Word) -> bool:
        """A sentence runs on through a display, and through the blank lines round it."""
        is_after_break = self.words[-1].text == PARAGRAPH
        if len(self.words) > _LONGEST_SENTENCE and last.statement is None:
            return True
        if "DISPLAY" in last.keys:
            return word.is_capital and word.text != "where"
        if "DISPLAY" in word.keys or (word.statement is not None and last.text == ":"):
            return False
        return is_after_break

    def _end_sentence(self) -> None:
        ends_paragraph = bool(self.words) and self.words[-1].text == PARAGRAPH
        words, self.words = [word for word in self.words if word.text != PARAGRAPH], []
        if words:
            default = next((part.stance for part in reversed(self.open) if part.stance), None)
            found = self.sentences.read(words, default, self.at, opens_paragraph=self.is_new_paragraph)
            if found.statements or found.descriptions or found.opens_paragraph or Cue.SETS_TASK in found.cues:
                self.open[-1].contents.append(found)
            self.is_new_paragraph = ends_paragraph

    # Formulas

    def _formula(self, formula: p.Formula) -> None:
        chains = chains_of(formula.tokens, formula.environment)
        if formula.displayed and chains and self._continues_side(chains[0]):
            before, first = self.statements[-1].chain, chains.pop(0)
            before.sides[-1] += first.sides[0]
            before.sides += first.sides[1:]
            before.links += first.links
        if not chains and formula.problem:
            chains = [Chain()]
        is_mention = not formula.displayed and not any(chain.links for chain in chains)
        if is_mention and (labels := citations("".join(token.text for token in formula.tokens))):
            self.words += map(reference, labels)
            return
        made = [self._statement(one, formula) for one in one_for_each_name(chains)]
        join_alternatives(made)
        if formula.displayed and (formula.tokens or formula.problem):
            self.marker, self.vary, self.has_words = "", None, False
        last = formula.tokens[-2:]
        if last and last[-1].text == "." and last[0].text not in (".", r"\right"):
            self._append(plain_word("."))
        elif last and last[-1].text == ",":
            self.words.append(plain_word(","))

    def _statement(self, chain: Chain, formula: p.Formula) -> Statement:
        statement = Statement(chain, formula, has_lead=self.has_words or bool(chain.lead.strip()))
        if formula.displayed:
            statement.marker, statement.vary = self.marker, self.vary
        last = self.statements[-1] if self.statements else None
        if last and last.formula is formula and last.chain.lead.strip() and last.chain.row != chain.row:
            self._append(plain_word(";"))  # Words within a display speak of their own row.
        for word in words_of(chain.lead):
            self._append(word._replace(is_capital=False))
        statement.cites = citations(chain.lead)
        before = self.words[-2:]
        other = before[0].statement if len(before) == 2 and before[1].text in ("or", "and", ",") else None
        if (
            other
            and chain.links
            and other.chain.links
            and (before[1].text == "or" or is_another_root(other.chain, chain))
        ):
            chain.joins = "or"
            join_alternatives([other, statement])
        self._append(formula_word(statement))
        self.statements.append(statement)
        return statement

    def _continues_side(self, chain: Chain) -> bool:
        """A long side may be broken between two displays."""
        if self.has_words or not self.statements or self.statements[-1].is_inline or not chain.sides[0]:
            return False
        first, side = chain.sides[0][0].text, self.statements[-1].chain.sides[-1]
        is_open = bool(side) and side[-1].text in OPERATORS
        return is_open or (first in OPERATORS and (first != "-" or not chain.links))

    # Regions

    def _push(self, part: Part) -> None:
        self.open[-1].contents.append(part)
        self.open.append(part)
        self.is_new_paragraph = True

    def _heading(self, heading: p.Heading) -> None:
        self._end_sentence()
        words = list(words_of(heading.title))
        match = lexicon().captions.at(words, 0)
        self.sentences.carried, self.has_words = None, False
        if match and match.row.completes:
            self._open_run_in(match.row, heading.title)
            return
        headings = (i for i, part in enumerate(self.open) if part.level and part.level >= heading.level + 9)
        self._close_run_in(tuple(RegionKind))
        # An environment that is still open keeps its place, since its end is yet to come.
        last_open = max((i for i, part in enumerate(self.open) if part.opened_by), default=0)
        del self.open[max(next(headings, len(self.open)), last_open + 1) :]
        self._push(Part(RegionKind.HEADING, heading.title, heading.span, level=heading.level + 9))

    def _begin(self, begin: p.Begin) -> None:
        words = list(words_of(begin.kind))
        match = lexicon().captions.at(words, 0)
        if begin.kind == "footnote":
            self.interrupted.append(self.words)
            self.words = []
        elif match or begin.kind in ("item", *_LISTS):
            self._end_sentence()
        if begin.kind in _LISTS:
            self.list_stances.append(self.sentences.carried)
            self.list_kinds.append(begin.kind)
        elif begin.kind == "item":
            stance = self.list_stances[-1] if self.list_stances else None
            stance = stance if stance in (Cue.SUPPOSES, Cue.DEFINES, Cue.POSES, Cue.EXPLAINS) else None
            item = Part(RegionKind.ITEM, begin.title, begin.span, stance=stance, opened_by="item")
            item.is_numbered = self.list_kinds[-1:] == ["enumerate"]
            item.is_transparent = stance is not None
            self._push(item)
        elif match:
            title = " ".join(filter(None, (begin.kind.capitalize(), begin.title and f"({begin.title})")))
            part = _part(match.row, title, begin.span)
            part.opened_by, part.subject = begin.kind, next(iter(citations(begin.title)), "")
            if part.kind in (RegionKind.THEOREM, RegionKind.EXAMPLE) and not part.completes:
                self._close_run_in(tuple(RegionKind))
            self._push(part)
            self.sentences.carried, self.has_words = None, False

    def _end(self, end: p.End) -> None:
        if end.kind in _LISTS:
            del self.list_stances[-1:], self.list_kinds[-1:]
        found = [i for i, part in enumerate(self.open) if part.opened_by == end.kind]
        if found:
            self._end_sentence()
            del self.open[found[-1] :]
            self.is_new_paragraph, self.sentences.carried = True, None
        if end.kind == "footnote":
            self.words = self.interrupted.pop()

    def _run_in_heading(self, words: Sequence[Word], start: int) -> int | None:
        """Opens the region of a paragraph that starts "Example 2." or "(b)". Returns where its text is."""
        known = lexicon()
        if after := known.end_of("PART", words[start:], 0):
            self._end_sentence()
            self._close_run_in((RegionKind.ITEM, RegionKind.CASE))
            self._push(Part(RegionKind.ITEM, "", self.at, is_numbered=True))
            return start + after
        match = known.captions.at(words, start) if words[start].is_capital else None
        after = match and known.end_of("CAPTION_END", words, match.end)
        if not match or not after:
            return None
        self._end_sentence()
        title = " ".join(word.text for word in words[start:after] if word.text[:1].isalnum())
        self._open_run_in(match.row, title.capitalize())
        return after

    def _open_run_in(self, caption: Caption, title: str) -> None:
        is_case = caption.kind is RegionKind.CASE
        self._close_run_in((RegionKind.CASE,) if is_case else tuple(RegionKind))
        self._push(_part(caption, title, self.at))
        self.is_new_paragraph, self.has_words = False, False
        self.sentences.carried = Cue.SUPPOSES if is_case else None

    def _close_run_in(self, kinds: tuple[RegionKind, ...]) -> None:
        """Closes the outermost of these regions that no environment or heading holds open."""
        first = len(self.open)
        for position in range(len(self.open) - 1, 0, -1):
            part = self.open[position]
            if part.opened_by or part.level:
                break
            first = position if part.kind in kinds else first
        del self.open[first:]


def _part(caption: Caption, title: str, at: Span | None) -> Part:
    part = Part(
        caption.kind or RegionKind.ITEM, title, at, completes=caption.completes, stance=caption.stance
    )
    part.is_transparent = caption.kind is None
    return part
