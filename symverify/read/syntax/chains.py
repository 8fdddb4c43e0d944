"""The statements of a display: chains `a = b = c` that run over rows, and the remarks beside them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from symverify.read.scan.tokens import Token, spell
from symverify.read.syntax.layout import ROW, Tag, unwrap
from symverify.read.syntax.marks import OPERATORS, SPACES, Mark, Words, is_operator, is_space, marks_of
from symverify.read.syntax.signs import TENDS_TO, Arrow, Link, is_sign

Side = list[Token]

_QUALIFIES = re.compile(
    r"(?i)\b(?:for|if|when(?:ever)?|since|because|as|at|where|with|provided|given|by|using|from|apply|use|"
    r"assuming|s\.t|subject to|such that)\b(?!.*\b(?:so|hence|whence|thus|then|becomes|gives|or|get)\b)"
)
_DOTS = (r"\ldots", r"\dots", r"\cdots", r"\dotsc", ".")


@dataclass
class Chain:
    """An empty first side stands for the last side of the chain before."""

    sides: list[Side] = field(default_factory=lambda: [[]])
    links: list[Link] = field(default_factory=list)
    row: int = 0
    lead: str = ""
    """The prose before it."""
    trail: str = ""
    """The prose within and after it."""
    arrow: Arrow | None = None
    aside: bool = False
    """Whether it only qualifies the chain before it, as `for x > 0` does."""
    inline: bool = False
    uncertain: bool = False
    """Whether its rows could be joined in another way."""
    labels: list[str] = field(default_factory=list)

    @property
    def enumerates(self) -> bool:
        """`i = 1, …, n` states no equation."""
        texts = [token.text for token in self.sides[-1]]
        listed = any(a == "," and b in _DOTS for a, b in pairwise(texts))
        return (
            len(self.sides[0]) <= 3
            and texts[:1] not in (["("], ["["], [r"\left"], [r"\{"])
            and (texts[1:2] == [","] or (listed and len(texts) < 14 and "(" not in texts))
        )

    def tokens(self) -> list[Token]:
        found = list(self.sides[0])
        for link, side in zip(self.links, self.sides[1:], strict=True):
            found += [link.token, *side]
        return found


@dataclass
class _Clause:
    """What stands between two breaks that separate statements."""

    marks: list[Mark] = field(default_factory=list)
    words: list[Words] = field(default_factory=list)
    arrow: Arrow | None = None
    uncertain: bool = False
    has_link: bool = False

    @property
    def content(self) -> list[Mark]:
        return [mark for mark in self.marks if isinstance(mark, list | Link) and not is_space(mark)]


def chains_of(tokens: Sequence[Token], environment: str = "") -> list[Chain]:
    rows: list[list[Mark]] = [[]]
    for mark in marks_of(unwrap(tokens, environment)):
        if isinstance(mark, str) and mark == ROW:
            rows.append([])
        else:
            rows[-1].append(mark)
    builder = _Builder(one_statement=environment.startswith("multline"))
    clauses = [list(_clauses(row)) for row in rows]
    openings = [row[0].content[:1] if row else [] for row in clauses]
    for number, row in enumerate(clauses):
        following = next((opening[0] for opening in openings[number + 1 : number + 4] if opening), None)
        builder.add_row(row, number, before_sign=isinstance(following, Link))
    return builder.finish()


def _clauses(row: list[Mark]) -> Iterator[_Clause]:
    clause = _Clause()
    last: Mark | None = None
    for position, mark in enumerate(row):
        if isinstance(mark, Link) and _means_hence(clause, mark, row[position + 1 : position + 200]):
            mark = Arrow.HENCE
        separates = isinstance(mark, Words | Arrow)
        if isinstance(mark, str) and isinstance(last, list) and not is_operator(last):
            separates = _separates(clause, row[position : position + 400])
        elif isinstance(mark, list) and isinstance(last, list) and _is_remark(mark, apart=False):
            mark, separates = Words(spell(mark)), True
        if separates and last is not None:
            yield clause
            clause, last = _Clause(), None
        if isinstance(mark, Words):
            clause.words.append(mark)
        elif isinstance(mark, Arrow):
            clause.arrow = mark
        elif not separates:
            clause.marks.append(mark)
            clause.has_link |= isinstance(mark, Link)
            last = last if isinstance(mark, str) or is_space(mark) else mark
    yield clause


def _means_hence(clause: _Clause, link: Link, rest: list[Mark]) -> bool:
    """A plain arrow between two equations is no limit."""
    between = link.token.text in TENDS_TO and (clause.has_link or not clause.content)
    return between and any(isinstance(mark, Link) and mark.sign for mark in rest)


def _separates(clause: _Clause, marks: list[Mark]) -> bool:
    """Whether the break that opens `marks` ends a statement, rather than spacing it or listing names."""
    gap = []
    for mark in marks:
        if not (isinstance(mark, str) or is_space(mark)):
            break
        gap.append(mark)
    ahead = marks[len(gap) :]
    end = next((i for i, mark in enumerate(ahead) if isinstance(mark, Words | Arrow)), len(ahead))
    piece = [mark for mark in ahead[:end] if isinstance(mark, list | Link) and not is_space(mark)]
    if len(piece) > 1 and isinstance(piece[-1], list) and piece[-1][0].text == ".":
        piece.pop()
    if not piece:
        return True
    first = piece[0]
    if not isinstance(first, list):
        return False
    has_sign = any(isinstance(mark, Link) for mark in piece)
    is_wide = r"\quad" in gap or gap.count("&") > 1
    if "," in gap:
        return is_wide or (clause.has_link and has_sign)
    if is_wide and (_is_remark(first, apart=len(piece) == 1) or _opens_with_lone_bar(piece)):
        clause.uncertain |= len(piece) > 1 and first[0].text in "(["
        return True
    if is_operator(first):
        clause.uncertain |= is_wide and has_sign and clause.has_link and first[0].text == "-"
        return False
    continues = clause.has_link or is_operator(clause.content[0])
    if continues and not has_sign:
        clause.uncertain |= is_wide
        return gap.count("&") > 1 or (is_wide and end < len(ahead))
    return continues


def _is_remark(operand: list[Token], *, apart: bool) -> bool:
    """Brackets round a reason, a condition or an equation's number. `apart`, it ends a row after a gap."""
    texts = [token.text for token in operand]
    if texts[0] not in "([" or len(texts) < 3:
        return False
    if texts[1] in (r"\because", r"\ref", r"\eqref"):
        return True
    if apart:
        return all(text in "0123456789.*" for text in texts[1:-1]) or any(
            is_sign(text) or text.startswith((r"\text", r"\mbox")) for text in texts
        )
    return texts[1] == r"\text" and texts[-2] == "}" and texts.count("}") == 1 and " " in spell(operand[3:-2])


def _opens_with_lone_bar(piece: Sequence[Mark]) -> bool:
    """`| · 2` says what is done to both sides."""
    texts = [mark[0].text for mark in piece if isinstance(mark, list)]
    return "|" in texts[:2] and texts.count("|") == 1 and texts[0].lower() in ("|", r"\big", r"\bigg")


class _Builder:
    """Joins clauses into chains."""

    def __init__(self, *, one_statement: bool) -> None:
        self.chains: list[Chain] = []
        self.main: Chain | None = None
        self.one_statement = one_statement
        self.words: list[str] = []
        self.arrow: Arrow | None = None
        self.labels: list[str] = []
        self.opened_in_row = 0
        self.is_interrupted = False
        """Whether a row of prose stands between the last formula and this row."""
        self.is_complete = False
        """Whether the last row ended with punctuation."""

    def add_row(self, clauses: list[_Clause], row: int, *, before_sign: bool) -> None:
        had_columns, self.opened_in_row = self.opened_in_row > 1, 0
        is_first = True
        for clause in clauses:
            self._take_words(clause, row, is_first)
            self.arrow = clause.arrow or self.arrow
            content = clause.content
            target = self.main
            if content and isinstance(content[0], Link) and target is not None:
                target.uncertain |= had_columns
            elif content and not (is_first and self._continues_side(clause, before_sign)):
                target = self._open(clause, row, is_first)
            self._extend(target, clause)
            is_first = is_first and not content
        self.is_interrupted = is_first and (self.is_interrupted or any(clause.words for clause in clauses))
        if not is_first:
            self.is_complete = not clauses[-1].content
            self.words = self.words if self.is_complete else []

    def _take_words(self, clause: _Clause, row: int, is_first: bool) -> None:
        for words in clause.words:
            self.words.append(words.text)
            if self.main is not None and not is_first:
                self.main.trail += f" {words.text}"
            for lead, tokens in words.formulas:
                for chain in chains_of(tokens):
                    chain.inline, chain.aside = True, not is_first
                    chain.lead, chain.row = f"{lead} {chain.lead}", row
                    self.chains.append(chain)

    def _continues_side(self, clause: _Clause, before_sign: bool) -> bool:
        """Whether a row that opens with no sign goes on with the last side, or starts a statement."""
        main = self.main
        if main is None or self.arrow or clause.words or (self.is_interrupted and clause.has_link):
            return False
        last = next((token.text for token in reversed(main.sides[-1]) if token.text not in SPACES), None)
        first = clause.content[0]
        assert isinstance(first, list)
        if last is None or last in OPERATORS or _is_open(main.sides[-1], clause):
            return True
        if first[0].text in OPERATORS and first[0].text != "-":
            return True
        indent = clause.marks[: clause.marks.index(first)]
        if self.is_complete or last == ".":
            return False
        if first[0].text == "-":
            joins = not clause.has_link or not main.links or self.one_statement or r"\quad" in indent
            main.uncertain |= "&" in indent and not joins
            return joins
        if not main.links:
            return not clause.has_link or self.one_statement
        if clause.has_link or (before_sign and r"\quad" not in indent) or first[0].text == r"\vdots":
            return False
        main.uncertain |= not indent and not self.one_statement
        return True

    def _open(self, clause: _Clause, row: int, is_first: bool) -> Chain:
        lead = " ".join(self.words)
        chain = Chain(row=row, lead=lead, arrow=self.arrow, labels=self.labels)
        signs = [mark.sign for mark in clause.marks if isinstance(mark, Link)]
        own_words = " ".join(words.text for words in clause.words)
        if self.arrow is None and self.main is not None and self.main.links:
            is_condition = not is_first and "=" not in signs and len(clause.content) < 12
            after_aside = not is_first and self.chains[-1].aside
            chain.aside = bool(_QUALIFIES.search(own_words)) or is_condition or after_aside
            chain.aside |= not is_first and (not signs or _opens_with_lone_bar(clause.content))
            chain.aside |= not is_first and bool(_QUALIFIES.search(lead))
        self.chains.append(chain)
        self.arrow, self.labels = None, []
        if not chain.aside:
            self.main, self.words = chain, []
            self.opened_in_row += 1
        return chain

    def _extend(self, chain: Chain | None, clause: _Clause) -> None:
        if chain is not None:
            chain.uncertain |= clause.uncertain
        is_row_start = True
        for mark in clause.marks:
            if isinstance(mark, Tag):
                self._tag(mark)
            elif chain is None:
                continue
            elif isinstance(mark, Link):
                self.arrow = None
                # A sign may be written both before and after a line break.
                if chain.links and not chain.sides[-1]:
                    chain.links[-1] = mark
                else:
                    chain.links.append(mark)
                    chain.sides.append([])
            elif isinstance(mark, list) and (chain.sides[-1] or not is_space(mark)):
                side = chain.sides[-1]
                if not (is_row_start and is_operator(mark) and side and side[-1].text == mark[0].text):
                    side += mark
                is_row_start = False
            elif mark == "," and chain.sides[-1]:
                chain.sides[-1].append(chain.sides[-1][-1]._replace(text=","))

    def _tag(self, tag: Tag) -> None:
        if tag.label:
            (self.labels if self.main is None else self.main.labels).append(tag.label)
        elif self.main is not None:
            self.main.trail += f" {tag.words}"

    def finish(self) -> list[Chain]:
        for chain in self.chains:
            for side in chain.sides:
                while side and (side[-1].text in SPACES or _ends_with_full_stop(side)):
                    side.pop()
            _skip_omitted_steps(chain)
            if chain.links and not chain.sides[-1] and chain.sides[0] and len(chain.links) > 1:
                chain.links.pop()
                chain.sides.pop()
        return [chain for chain in self.chains if chain.links or chain.sides[0]]


def _skip_omitted_steps(chain: Chain) -> None:
    """`a = … = b` says that `a = b`."""
    for position in range(len(chain.links) - 1, 0, -1):
        side, before, after = chain.sides[position], chain.links[position - 1], chain.links[position]
        is_dots = bool(side) and all(token.text in (*_DOTS, r"\vdots") for token in side)
        if is_dots and before.sign and before.sign in ("=", after.sign) and not before.defines:
            del chain.sides[position], chain.links[position - 1]


def _ends_with_full_stop(side: Side) -> bool:
    return side[-1].text in ".," and not (len(side) > 1 and side[-2].text in (r"\right", "."))


def _is_open(side: Side, clause: _Clause) -> bool:
    """Whether a bracket is open at the end of `side`, and the next row makes no statement of its own."""
    return not clause.has_link and sum((t.text in "([") - (t.text in ")]") for t in side) > 0
