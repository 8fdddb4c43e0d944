"""A document as sections of statements, each with the prose, markers and clauses that belong to it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from symverify.read.argument import cues
from symverify.read.scan.pieces import Directive, Formula, Heading, Piece, Prose
from symverify.read.scan.stream import joined
from symverify.read.syntax.chains import Chain, chains_of
from symverify.read.syntax.marks import OPERATORS
from symverify.read.syntax.signs import Arrow, citations

MARKERS = ("claim", "given", "skip")
_CLAUSE_LENGTH = 12


@dataclass(eq=False)
class Statement:
    chain: Chain
    formula: Formula
    marker: str = ""
    gap: str = ""
    """The prose since the last formula that states something."""
    lead: str = ""
    """The sentence that introduces it, or its display."""
    trail: str = ""
    """The words within it, and the rest of its sentence."""
    cites: tuple[str, ...] = ()
    clauses: list[Statement] = field(default_factory=list)
    """What follows and qualifies it: `where y = 2x`, `for x > 0`."""
    defining: bool = False
    """Whether it is a clause that says what a name means."""
    is_clause: bool = False
    arrow: Arrow | None = None
    """The arrow before it, or before the list of statements that it belongs to."""
    next_arrow: Arrow | None = None
    """The arrow that makes it a premise."""
    antecedents: list[Statement] = field(default_factory=list)
    """What stands before its arrow."""
    siblings: list[Statement] = field(default_factory=list)
    """The others on its side of an arrow."""
    vary: Directive | None = None

    @property
    def is_alternative(self) -> bool:
        """Whether it and its siblings are joined by "or"."""
        return any(cues.OR.search(statement.chain.lead) for statement in (self, *self.siblings))

    @property
    def is_inline(self) -> bool:
        return self.chain.inline or not self.formula.displayed

    @property
    def is_listed(self) -> bool:
        """Whether its signs are steps. Otherwise it is only context."""
        chain = self.chain
        signs = [link.sign for link in chain.links if link.sign]
        if not signs or (chain.enumerates and len(signs) == 1):
            return False
        if self.is_inline or chain.aside:
            return "=" in signs and (len(signs) > 1 or (self.defining and not self.is_inline))
        return True


@dataclass
class Section:
    heading: Heading | None
    events: list[Directive | Statement] = field(default_factory=list)
    formulas: list[Formula] = field(default_factory=list)
    """All of them, even those that state nothing."""

    @property
    def statements(self) -> list[Statement]:
        return [event for event in self.events if isinstance(event, Statement)]


def sections_of(pieces: Iterable[Piece]) -> Iterator[Section]:
    collector = _Collector()
    for piece in pieces:
        if isinstance(piece, Heading):
            yield collector.finish()
            collector.start(piece)
        elif isinstance(piece, Prose):
            collector.prose.append(piece.text)
        elif isinstance(piece, Formula):
            collector.add(piece)
        elif piece.keyword in MARKERS:
            collector.marker = piece.keyword
        elif piece.keyword == "vary":
            collector.vary = piece
        else:
            collector.section.events.append(piece)
    yield collector.finish()


class _Collector:
    def __init__(self) -> None:
        self.marker = ""
        self.vary: Directive | None = None
        self.start(None)

    def start(self, heading: Heading | None) -> None:
        self.section = Section(heading)
        self.prose: list[str] = []
        self.context = ""
        """The prose since the last display."""
        self.latest: list[Statement] = []

    def add(self, formula: Formula) -> None:
        self.section.formulas.append(formula)
        chains = chains_of(formula.tokens, formula.environment)
        if not formula.displayed and not any(chain.links for chain in chains):
            self.prose.append(" ".join([" ·", *(rf"\ref{{{c}}}" for c in citations(joined(formula.tokens)))]))
            return
        gap = self._take_prose()
        self.context = (self.context + gap)[-1200:]
        if formula.displayed and chains and not gap.strip() and self._continues_side(chains[0]):
            self._join(chains.pop(0))
        lead = cues.last_sentence(self.context)
        self.latest = []
        for chain in chains:
            cites = citations(f"{lead} {chain.lead} {chain.trail}")
            statement = Statement(chain, formula, lead=f"{lead} {chain.lead}", trail=chain.trail, cites=cites)
            statement.gap = chain.lead if self.latest else gap + chain.lead
            if formula.displayed:
                statement.marker, statement.vary = self.marker, self.vary
            self.latest.append(statement)
        self.section.events += self.latest
        if formula.displayed:
            self.context = ""
            if formula.tokens or formula.problem:
                self.marker, self.vary = "", None
        else:
            self.context += " · "

    def _take_prose(self) -> str:
        prose, self.prose = "".join(self.prose), []
        rest = cues.first_sentence(prose)
        if rest[:1].islower() or rest[:1] == ",":
            for statement in self.latest:
                statement.trail += f" \n{rest}"
        return prose

    def _continues_side(self, chain: Chain) -> bool:
        """A long side may be broken between two displays."""
        if not self.latest or self.latest[-1].is_inline or not chain.sides[0]:
            return False
        first, side = chain.sides[0][0].text, self.latest[-1].chain.sides[-1]
        return (first in OPERATORS and (first != "-" or not chain.links)) or joined(side[-1:]) in OPERATORS

    def _join(self, chain: Chain) -> None:
        before = self.latest[-1].chain
        before.sides[-1] += chain.sides[0]
        before.sides += chain.sides[1:]
        before.links += chain.links

    def finish(self) -> Section:
        self._take_prose()
        statements = self.section.statements
        _attach_clauses(statements)
        _join_implications([statement for statement in statements if not statement.chain.aside])
        return self.section


def _join_implications(statements: list[Statement]) -> None:
    """An arrow joins the statements of one row before it to those of one row after it."""
    groups: list[list[Statement]] = []
    for statement in statements:
        last = groups[-1][-1] if groups else None
        is_beside = last and last.formula is statement.formula and last.chain.row == statement.chain.row
        if is_beside and statement.chain.arrow is None and len(groups[-1]) < _CLAUSE_LENGTH:
            groups[-1].append(statement)
        elif statement.chain.arrow and not statement.chain.sides[0]:
            groups.append([statement])
            statement.chain.arrow = None
        else:
            groups.append([statement])
    for position, group in enumerate(groups):
        arrow = group[0].chain.arrow
        before = groups[position - 1] if position and arrow else []
        for statement in group:
            statement.arrow, statement.antecedents = arrow, before
            statement.siblings = [other for other in group if other is not statement]
        for statement in before:
            is_apart = statement.marker and statement.formula is not group[0].formula
            statement.next_arrow = None if is_apart or arrow is Arrow.HENCE else arrow


def _attach_clauses(statements: list[Statement]) -> None:
    """An aside qualifies the chain before it; a clause after a formula qualifies all of that formula."""
    hosts: list[Statement] = []
    for position, statement in enumerate(statements):
        if hosts and hosts[0].formula is not statement.formula:
            clauses = list(_clause_at(statements[position : position + _CLAUSE_LENGTH], hosts[-1]))
            for host in hosts:
                host.clauses += clauses
            hosts = []
        if not statement.chain.aside:
            hosts.append(statement)
        elif hosts:
            opening = cues.OPENS_CLAUSE.search(statement.gap)
            statement.defining, statement.is_clause = bool(opening and opening["defines"]), True
            hosts[-1].clauses.append(statement)


def _clause_at(statements: list[Statement], host: Statement) -> Iterator[Statement]:
    opening = cues.OPENS_CLAUSE.match(f"{host.chain.trail} {statements[0].gap}") or cues.OPENS_CLAUSE.match(
        statements[0].gap
    )
    # "For x < 0 we have" opens a sentence of its own.
    if opening is None or not (opening["defines"] or opening.group().islower()):
        return
    for position, statement in enumerate(statements):
        gap = statement.gap.strip()
        if cues.SENTENCE_END.search(gap.lstrip(".") if position == 0 else gap) or statement.chain.arrow:
            return
        if cues.CONCLUDES.search(gap) or (not statement.is_inline and not opening["defines"]):
            return
        if opening["defines"] and cues.NAMES_A_CASE.search(gap):
            return
        statement.defining = statement.defining or bool(opening["defines"])
        statement.is_clause = True
        yield statement
        if (
            joined(statement.formula.tokens[-1:]) == "."
            and statement.formula is not statements[min(position + 1, len(statements) - 1)].formula
        ):
            return
