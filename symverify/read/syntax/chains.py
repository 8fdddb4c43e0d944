"""The statements of a display: chains `a = b = c` that run over rows, and the remarks beside them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from symverify.read.scan.tokens import Token, spell
from symverify.read.syntax.clauses import Clause, Quantifier, clauses_of, opens_with_lone_bar
from symverify.read.syntax.congruences import with_moduli
from symverify.read.syntax.layout import ROW, Tag, unwrap
from symverify.read.syntax.marks import OPERATORS, SPACES, Mark, is_operator, is_space, marks_of
from symverify.read.syntax.signs import Arrow, Link

Side = list[Token]

_QUALIFIES = re.compile(
    r"(?i)\b(?:for|if|when(?:ever)?|since|because|as|at|where|with|provided|given|by|using|from|apply|use|"
    r"assuming|s\.t|subject to|such that)\b(?!.*\b(?:so|hence|whence|thus|then|becomes|gives|or|get)\b)"
)
_OWN_NUMBER = re.compile(r"\((\d+(?:\.\d+)*[a-z]?|[A-Z]\.?\d+|\$?(?:\*+|\\star|\\ast|\\dagger)\$?)\)")
_LEADS_ON = re.compile(
    r"(?i)\b(?:and|so|then|hence|thus|therefore|whence|now|we|becomes?|gives?|giving|yields?|implies)\b"
    r"|(?:[:,]|\b(?:or|that|where|with|if|is|are|to|as|i\.e\.))\s*$"
)
_UNKNOWN = re.compile(r"[abcrsuvwxyz]|\\(?:lambda|theta|alpha|mu)")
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
    tags: list[str] = field(default_factory=list)
    """What is printed as its number."""
    joins: Literal["", "or", "and", ","] = ""
    """What stands between it and the chain before it in its formula."""
    quantifier: Quantifier = ""
    quantified: Side = field(default_factory=list)
    """What follows "for all" or "for some", such as `x, y` or `s > 0`."""

    @property
    def modulus(self) -> tuple[Token, ...]:
        return next((link.modulus for link in self.links if link.modulus), ())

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
        return [*found, *self.modulus]


def chains_of(tokens: Sequence[Token], environment: str = "") -> list[Chain]:
    rows: list[list[Mark]] = [[]]
    for mark in marks_of(unwrap(tokens, environment)):
        if isinstance(mark, str) and mark == ROW:
            rows.append([])
        else:
            rows[-1].append(mark)
    builder = _Builder(one_statement=environment.startswith("multline"))
    clauses = [list(clauses_of(row)) for row in rows]
    openings = [row[0].content[:1] if row else [] for row in clauses]
    for number, row in enumerate(clauses):
        following = next((opening[0] for opening in openings[number + 1 : number + 4] if opening), None)
        builder.add_row(row, number, before_sign=isinstance(following, Link))
    return builder.finish()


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
        self.quantifier: tuple[Quantifier, Side] | None = None
        """One that stands before its statement."""
        self.reasons: list[str] = []
        """The words that open a row, before its sign."""
        self.signed_in_row = False
        self.is_interrupted = False
        """Whether a row of prose stands between the last formula and this row."""
        self.is_complete = False
        """Whether the last row ended with punctuation."""

    def add_row(self, clauses: list[Clause], row: int, *, before_sign: bool) -> None:
        had_columns, self.opened_in_row = self.opened_in_row > 1, 0
        is_first, self.signed_in_row, self.reasons = True, False, []
        for clause in clauses:
            self._take_words(clause, row, is_first)
            if clause.quantifier and clause.content:
                self._quantify(clause, row, is_first)
                continue
            self.arrow = clause.arrow or self.arrow
            content = clause.content
            target = self.main
            if content and isinstance(content[0], Link) and target is not None:
                target.uncertain |= had_columns
            elif content and not (is_first and self._continues_side(clause, before_sign)):
                target = self._open(clause, row, is_first)
            self._extend(target, clause)
            if target is not None and target.aside and not target.links and not is_first and not clause.words:
                _trim(target)
                self._give_reason(spell(target.sides[0]), is_number=True)
            is_first = is_first and not content
        self.is_interrupted = is_first and (self.is_interrupted or any(clause.words for clause in clauses))
        if not is_first:
            self.is_complete = not clauses[-1].content
            leads_on = self.is_complete and not _is_a_remark(" ".join(self.words))
            self.words = self.words if leads_on else []

    def _take_words(self, clause: Clause, row: int, is_first: bool) -> None:
        for words in clause.words:
            self.words.append(words.text)
            if self.main is not None and not is_first:
                self.main.trail += f" {words.text}"
            if not clause.quantifier:
                self._give_reason(words.text, is_number=not clause.content)
            for lead, tokens in words.formulas:
                for chain in chains_of(tokens):
                    chain.inline, chain.aside = True, not is_first
                    chain.lead, chain.row = f"{lead} {chain.lead}", row
                    self.chains.append(chain)

    def _give_reason(self, words: str, is_number: bool) -> None:
        if self.main is None or not self.signed_in_row:
            self.reasons.append(words)
        elif is_number and (own := _OWN_NUMBER.fullmatch(words)):
            self.main.tags.append(own[1])
        elif words.strip(" ,.") not in ("and", "or", ""):
            self.main.links[-1] = self.main.links[-1].because(words)

    def _quantify(self, clause: Clause, row: int, is_first: bool) -> None:
        lead = " ".join(words.text for words in clause.words)
        chain = Chain(row=row, lead=lead, aside=True)
        self.chains.append(chain)
        self._extend(chain, clause)
        _trim(chain)
        if self.main is not None and self.main.links and not self.arrow and not (is_first and clause.goes_on):
            joined = [*self.main.quantified, *_comma(self.main.quantified)]
            self.main.quantifier = "some" if self.main.quantifier == "some" else clause.quantifier
            self.main.quantified = joined + chain.tokens()
        else:
            self.quantifier = clause.quantifier, chain.tokens()

    def _continues_side(self, clause: Clause, before_sign: bool) -> bool:
        """Whether a row that opens with no sign goes on with the last side, or starts a statement."""
        main = self.main
        if (
            main is None
            or self.arrow
            or self.quantifier
            or clause.words
            or (self.is_interrupted and clause.has_link)
        ):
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

    def _open(self, clause: Clause, row: int, is_first: bool) -> Chain:
        lead = " ".join(self.words)
        chain = Chain(row=row, lead=lead, arrow=self.arrow, labels=self.labels)
        signs = [mark.sign for mark in clause.marks if isinstance(mark, Link)]
        own_words = " ".join(words.text for words in clause.words)
        if self.main is not None and self.arrow is None:
            word = own_words.strip(" ,.").lower()
            chain.joins = (
                "or" if word == "or" else "and" if word == "and" else "," if clause.follows_comma else ""
            )
        if self.quantifier:
            (chain.quantifier, chain.quantified), self.quantifier = self.quantifier, None
        elif self.arrow is None and self.main is not None and self.main.links:
            is_condition = (
                not is_first and "=" not in signs and len(clause.content) < 12 and chain.joins != "or"
            )
            after_aside = not is_first and self.chains[-1].aside
            chain.aside = bool(_QUALIFIES.search(own_words)) or is_condition or after_aside
            chain.aside |= not is_first and (not signs or opens_with_lone_bar(clause.content))
            chain.aside |= not is_first and bool(_QUALIFIES.search(lead))
            chain.aside &= chain.joins != "or" or after_aside or not signs
        self.chains.append(chain)
        self.arrow, self.labels = None, []
        if not chain.aside:
            self.main, self.words = chain, []
            self.opened_in_row += 1
        return chain

    def _extend(self, chain: Chain | None, clause: Clause) -> None:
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
                if chain is self.main:
                    if self.reasons and isinstance(clause.content[0], Link):
                        mark = mark.because(" ".join(self.reasons))
                    self.signed_in_row, self.reasons = True, []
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
            elif mark in (",", ":") and chain.sides[-1]:
                chain.sides[-1].append(chain.sides[-1][-1]._replace(text=str(mark)))

    def _tag(self, tag: Tag) -> None:
        if tag.label:
            (self.labels if self.main is None else self.main.labels).append(tag.label)
        elif self.main is not None:
            self.main.trail += f" {tag.words}"
            is_number = _OWN_NUMBER.fullmatch(f"({tag.words})") or not self.main.links
            if is_number:
                self.main.tags.append(tag.words)
            else:
                self.main.links[-1] = self.main.links[-1].because(tag.words)

    def finish(self) -> list[Chain]:
        found: list[Chain] = []
        for chain in self.chains:
            _trim(chain)
            _skip_omitted_steps(chain)
            if chain.links and not chain.sides[-1] and chain.sides[0] and len(chain.links) > 1:
                chain.links.pop()
                chain.sides.pop()
            chain.sides, chain.links = with_moduli(chain.sides, chain.links)
            if chain.links or chain.sides[0]:
                found += _roots(chain, found[-1] if found else None)
        return found


def _comma(side: Side) -> Side:
    return [side[-1]._replace(text=",")] if side else []


def _trim(chain: Chain) -> None:
    for side in chain.sides:
        while side and (side[-1].text in SPACES or _ends_with_full_stop(side)):
            side.pop()


def _roots(chain: Chain, before: Chain | None) -> list[Chain]:
    """`x = 2, -3` and `x = 2 or -3` as one equation for each value."""
    if not chain.links:
        is_value = (
            chain.joins == "or" and before is not None and before.links and before.links[-1].sign == "="
        )
        if is_value and before is not None:
            sign = replace(before.links[-1], token=chain.sides[0][0]._replace(text="="))
            chain.sides, chain.links = [before.sides[0], chain.sides[0]], [sign]
            chain.aside = before.aside
        return [chain]
    name = "".join(token.text for token in chain.sides[0])
    if len(chain.links) > 1 or chain.links[0].sign != "=" or chain.aside or not _UNKNOWN.fullmatch(name):
        return [chain]
    values, depth = [list[Token]()], 0
    for token in chain.sides[1]:
        depth += (token.text in ("(", "[", "{", r"\{", r"\langle")) - (
            token.text in (")", "]", "}", r"\}", r"\rangle")
        )
        if token.text == "," and not depth:
            values.append([])
        elif values[-1] or token.text not in SPACES:
            values[-1].append(token)
    if (
        not all(values)
        or len(values) > 4
        or any(token.text in _DOTS for value in values for token in value[-1:])
    ):
        return [chain]
    if not all(value[0].spaced or not value[0].text.isdigit() for value in values[1:]):
        return [chain]
    chain.sides[1] = values[0]
    signs = [replace(chain.links[0], token=value[0]._replace(text="=")) for value in values[1:]]
    others = zip(values[1:], signs, strict=True)
    return [
        chain,
        *(
            Chain([chain.sides[0], v], [sign], chain.row, inline=chain.inline, joins="or")
            for v, sign in others
        ),
    ]


def _skip_omitted_steps(chain: Chain) -> None:
    """`a = … = b` says that `a = b`."""
    for position in range(len(chain.links) - 1, 0, -1):
        side, before, after = chain.sides[position], chain.links[position - 1], chain.links[position]
        is_dots = bool(side) and all(token.text in (*_DOTS, r"\vdots") for token in side)
        if is_dots and before.sign and before.sign in ("=", after.sign) and not before.defines:
            del chain.sides[position], chain.links[position - 1]


def _ends_with_full_stop(side: Side) -> bool:
    return (
        side[-1].text in ".,:?"
        and len(side) > (side[-1].text == "?")
        and not (len(side) > 1 and side[-2].text in (r"\right", "."))
    )


def _is_open(side: Side, clause: Clause) -> bool:
    """Whether a bracket is open at the end of `side`, and the next row makes no statement of its own."""
    return not clause.has_link and sum((t.text in "([") - (t.text in ")]") for t in side) > 0


def _is_a_remark(words: str) -> bool:
    """Whether the words that end a row, such as ", by (3)", speak of that row and not of the next."""
    return words.lstrip().startswith((",", "(")) and not _LEADS_ON.search(words)
