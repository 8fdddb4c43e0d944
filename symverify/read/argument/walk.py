"""Going through a document's regions in order, and keeping track of what holds in each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import filterfalse, pairwise

from symverify.core.faults import is_debugging, our_bug
from symverify.core.ledger import Region, RegionKind, Role
from symverify.core.source import InputError, Problem, Span
from symverify.core.step import Passage, Source, Step
from symverify.core.traverse import forget
from symverify.read.argument import asides, theorems
from symverify.read.argument.chains import ChainReader
from symverify.read.argument.ledger import Ledger
from symverify.read.argument.names import letters_of
from symverify.read.argument.scope import Scope
from symverify.read.argument.stated import Stated
from symverify.read.argument.steps import Made
from symverify.read.grammar import learn
from symverify.read.prose.cues import DERIVING, Cue
from symverify.read.prose.outline import outline
from symverify.read.prose.parts import Part
from symverify.read.prose.sentences import Sentence
from symverify.read.prose.statements import Statement
from symverify.read.scan.pieces import Directive, Piece

_CLAUSES = (Cue.EXPLAINS, Cue.CONDITION, Cue.REASON)
_PARAGRAPHS_IN_PASSING = 2


def read_steps(pieces: Iterable[Piece], walk: Walk | None = None) -> Source:
    """All of a source but its file and its texts."""
    walk = walk or Walk()
    document = outline(pieces)
    walk.heading(document, Scope(Region(RegionKind.DOCUMENT)))
    passages = [Passage(title, _listed(made)) for title, made in walk.passages]
    return Source(
        "",
        tuple(passage for passage in passages if passage.steps),
        tuple(dict.fromkeys(walk.ledger.problems)),
        sum(one.is_skipped for _, made in walk.passages for one in made),
        ledger=tuple(walk.ledger.entries),
    )


def _listed(made: list[Made]) -> tuple[Step, ...]:
    steps = [one.step for one in made if not one.is_skipped]
    for position, (step, following) in enumerate(pairwise(steps)):
        if following.continues and following.written and following.written.sign == "=":
            steps[position] = replace(step, next_side=following.written.right)
    return tuple(steps)


@dataclass
class _Open:
    """A region that is being read, or a theorem that waits for its proof."""

    part: Part
    reader: ChainReader
    conclusions: list[Made] = field(default_factory=list)
    passing: list[tuple[int, Stated]] = field(default_factory=list)

    @property
    def scope(self) -> Scope:
        return self.reader.scope


class Walk:
    """`check.run.sections` replays a heading, so it must know of all that is kept here and in the ledger."""

    def __init__(self) -> None:
        self.ledger = Ledger()
        self.passages: list[tuple[str, list[Made]]] = []
        self.theorems: dict[str, _Open] = {}
        self.enclosing: list[Scope] = []
        self.paragraph = 0

    def heading(self, part: Part, scope: Scope) -> None:
        made: list[Made] = []
        self.passages.append((part.title, made))
        self._preview(part, scope)
        self._contents(_Open(part, ChainReader(self.ledger, scope)))
        claims = (claim for one in made for reading in one.step.readings for claim in reading.claims)
        forget(tree for claim in claims for tree in (claim.relation, *(f.statement for f in claim.facts)))

    @contextmanager
    def _surviving(self, at: Span) -> Iterator[None]:
        """A fault of ours costs the sentence in which it happens, and is reported there."""
        try:
            yield
        except Exception as error:
            if is_debugging():
                raise
            self.ledger.problems.append(Problem("error", our_bug(error), at))

    def _preview(self, part: Part, scope: Scope) -> None:
        statements = list(_statements_in(part))
        mentions = (one.chain.sides[0] for one in statements if one.is_inline and not one.chain.links)
        scope.mentioned = scope.mentioned.union(*map(letters_of, mentions))
        self.ledger.ahead = {}
        if statements:
            with self._surviving(statements[0].formula.span):
                learn(scope.glossary, [one.chain.tokens() for one in statements if one.chain.tokens()])
                self._expect_definitions(statements, scope)

    def _expect_definitions(self, statements: list[Statement], scope: Scope) -> None:
        for one in reversed(statements):
            chain = one.chain
            is_laid_down = (
                one.stance
                not in (*DERIVING, Cue.CONDITION, Cue.CHOOSES, Cue.POSES, Cue.DENIES, Cue.ANNOUNCES)
                and not one.arrow
            )
            is_equation = chain.links and chain.links[0].sign == "=" and chain.sides[1] and not one.marker
            may_define = is_equation and (is_laid_down or chain.links[0].defines)
            if may_define and Cue.SOLVES not in one.cues and (head := scope.head(chain.sides[0])):
                self.ledger.expect(head, one)

    def _contents(self, region: _Open) -> None:
        stated_last: _Open | None = None
        _suppose_the_givens(region.part)
        for item in region.part.contents:
            if isinstance(item, Directive):
                self._declare(
                    item, [*self.enclosing, region.scope, *([stated_last.scope] if stated_last else [])]
                )
            elif isinstance(item, Sentence):
                with self._surviving(item.at):
                    self._sentence(item, region)
            elif item.kind is RegionKind.HEADING:
                self._conclude(region, region.scope)
                self.heading(item, region.scope.below(_region(item, region.scope)))
            else:
                stated_last = self._part(item, region, stated_last)
        if region.part.kind is not RegionKind.THEOREM and region.part.kind is not RegionKind.ITEM:
            self._conclude(region, region.scope, is_over=region.part.kind is RegionKind.HEADING)

    def _declare(self, directive: Directive, scopes: list[Scope]) -> None:
        """A declaration holds to the end of its heading, whatever theorem or list it stands in."""
        for scope in scopes:
            try:
                scope.glossary = scope.glossary.copy()
                scope.declare(directive, scope.glossary)
            except InputError as error:
                self.ledger.report(error, directive.span)

    def _part(self, part: Part, outer: _Open, stated_last: _Open | None) -> _Open | None:
        """Returns the theorem or exercise that a proof after this would belong to."""
        if part.is_transparent:
            count, enclosing, outer.part = len(outer.scope.made), outer.part, part
            self._contents(outer)
            outer.part = enclosing
            self.ledger.labelled.update(dict.fromkeys(part.labels, outer.scope.made[count:]))
            return stated_last
        base = (self.theorems.get(part.subject) or stated_last or outer) if part.completes else outer
        scope = base.scope.below(_region(part, base.scope))
        shares_threads = part.kind in (RegionKind.ITEM, RegionKind.CASE) or (
            part.kind is RegionKind.EXAMPLE and part.completes
        )
        inner = _Open(
            part, ChainReader(self.ledger, scope, list(base.reader.threads) if shares_threads else [])
        )
        if part.completes:
            scope.proving |= {one.stated for one in base.conclusions if one.stated}
        self.enclosing.append(outer.scope)
        self._contents(inner)
        self.enclosing.pop()
        if part.completes:
            self._conclude(base, scope, is_over=base is outer)
            self._keep_results(inner, outer)
        elif part.kind is RegionKind.ITEM:
            self._leave_item(inner, outer)
        elif part.kind in (RegionKind.THEOREM, RegionKind.EXAMPLE):
            self._export(inner, outer)
            return inner
        return stated_last if part.kind in (RegionKind.ITEM, RegionKind.CASE) else None

    def _conclude(self, stating: _Open, proof: Scope, *, is_over: bool = False) -> None:
        for made in stating.conclusions:
            with self._surviving(made.step.span):
                theorems.compare(made, stating.scope, proof)
        if is_over:
            self._export(stating, stating)
            stating.conclusions = []

    def _export(self, inner: _Open, outer: _Open) -> None:
        results = theorems.exported(inner.conclusions, inner.scope, outer.scope)
        for result in results:
            outer.scope.add(result)
            if result.head and not result.in_passing:
                self.ledger.note_formula(result)
        by_entry = {result.order: result for result in results}
        for made in inner.conclusions:
            chain = made.situation.statement.chain if made.situation else None
            for label in (*chain.labels, *chain.tags) if chain else ():
                self.ledger.labelled[label] = [by_entry[e] for e in [made.step.entry] if e in by_entry]
        if inner is not outer:
            self.ledger.labelled.update(dict.fromkeys(inner.part.labels, results))
            self.theorems.update(dict.fromkeys(inner.part.labels, inner))

    def _keep_results(self, proof: _Open, outer: _Open) -> None:
        """A proof that has no theorem before it is just a stretch of the text."""
        if proof.scope.region.parent is outer.scope.region:
            self._leave_item(proof, outer)

    def _leave_item(self, item: _Open, outer: _Open) -> None:
        """What an item supposes ends with it. What it defines and finds does not."""
        scope, inner = outer.scope, item.scope
        for tokens in inner.declared:
            scope.declare_from_prose(tokens)
        for one in inner.made:
            is_supposed = one.role is not Role.CLAIMS and one.stance in (
                Cue.SUPPOSES,
                Cue.CONDITION,
                Cue.POSES,
                Cue.CHOOSES,
            )
            if one.is_definition:
                if inner.holds(one) and not one.is_assumed and (not is_supposed or not item.part.is_numbered):
                    scope.define(one, firm=False)
            elif inner.holds(one) and not is_supposed and scope.may_use(one):
                (scope.suppose if one.is_premise else scope.add)(one)
        scope.met |= inner.met
        scope.unusable |= inner.unusable
        kept = [
            t for t in item.reader.threads if all(one.is_definition or scope.holds(one) for one in t.states)
        ]
        outer.reader.threads[:] = kept
        outer.conclusions += item.conclusions

    def _sentence(self, sentence: Sentence, region: _Open) -> None:
        scope, reader = region.scope, region.reader
        self._forget_old_cases(sentence, region)
        is_task = not sentence.cues.isdisjoint((Cue.SETS_TASK, Cue.POSES))
        scope.has_task |= is_task
        scope.seeks_roots |= Cue.SEEKS_ROOTS in sentence.cues
        lasts = is_task or scope.region.kind is RegionKind.THEOREM or Cue.ANNOUNCES in sentence.cues
        count, declared, glossary = len(scope.made), len(scope.declared), scope.glossary
        descriptions = [
            found
            for found in sentence.descriptions
            if not (scope.region.kind is RegionKind.THEOREM and found.stance in DERIVING)
        ]
        for found in (one for one in descriptions if one.introduces):
            bare = replace(found, sorts=[], declarations=[], statements=[], excluded=[])
            asides.take_description(self.ledger, scope, bare, is_renaming=Cue.RENAMES in sentence.cues)
        order = _in_reading_order(sentence.statements)
        spaces = [one for one in order if one.chain.links and not one.chain.links[0].sign and one.is_inline]
        made = {one: reader.steps(one) for one in spaces if one.chain.sides[0]}
        for found in descriptions:
            asides.take_description(self.ledger, scope, replace(found, introduces=False), is_renaming=False)
        if Cue.SETS_ZERO in sentence.cues:
            is_plural = Cue.LISTS in sentence.cues
            if thread := asides.set_to_zero(self.ledger, scope, reader.threads, is_plural=is_plural):
                reader.open(thread)
        row = len(scope.made)
        for statement in (one for one in order if one not in made):
            made[statement] = reader.steps(statement)
            if not statement.chain.aside:
                self._end_cases(region, [one for one in scope.made[row:] if one.is_aside])
                row = len(scope.made)
        steps = [one for statement in sentence.statements for one in made[statement]]
        self.passages[-1][1].extend(steps)
        region.conclusions += filter(theorems.is_conclusion, steps)
        for one in filterfalse(theorems.is_conclusion, steps):
            one.situation = None  # It is not read again, and would keep its parses alive.
        if not lasts:
            self._end_cases(region, [one for one in scope.made[count:] if _is_for_its_sentence(one)])
            if any(found.stance is Cue.CONDITION and found.declarations for found in descriptions):
                scope.restore(glossary)
                for tokens in scope.declared[declared:]:
                    scope.declare_from_prose(tokens, is_lasting=False)

    def _end_cases(self, region: _Open, cases: list[Stated]) -> None:
        for one in cases:
            one.in_passing = True
            region.passing.append((self.paragraph, one))

    def _forget_old_cases(self, sentence: Sentence, region: _Open) -> None:
        self.paragraph += sentence.opens_paragraph
        while region.passing and region.passing[0][0] + _PARAGRAPHS_IN_PASSING <= self.paragraph:
            region.scope.retire(region.passing.pop(0)[1])


def _suppose_the_givens(part: Part) -> None:
    """If a region opens with a paragraph that sets a task, what that merely states is given."""
    opening: list[Sentence] = []
    for item in part.contents:
        if not isinstance(item, Sentence) or (opening and item.opens_paragraph):
            break
        opening.append(item)
    if any(Cue.SETS_TASK in sentence.cues for sentence in opening[1:]):
        for statement in (one for sentence in opening for one in sentence.statements):
            if statement.stance is Cue.STATES or (statement.stance is None and statement.is_inline):
                statement.stance = Cue.SUPPOSES


def _is_for_its_sentence(stated: Stated) -> bool:
    is_choice = stated.stance is Cue.CHOOSES and not stated.is_definition
    return stated.role is not Role.CLAIMS and (stated.stance is Cue.CONDITION or is_choice)


def _region(part: Part, outer: Scope) -> Region:
    return Region(part.kind, part.title, part.at, outer.region)


def _statements_in(part: Part) -> Iterator[Statement]:
    for item in part.contents:
        if isinstance(item, Sentence):
            yield from item.statements
        elif isinstance(item, Part) and item.kind is not RegionKind.HEADING:
            yield from _statements_in(item)


def _in_reading_order(statements: list[Statement]) -> list[Statement]:
    """A clause that follows its formula is read before it: "..., where y = 2x", "... for x > 0"."""
    order: list[Statement] = []
    group = host = 0
    last_host = max(
        (i for i, one in enumerate(statements) if not _is_clause(one) and one.chain.links), default=0
    )
    after_where = False
    for position, statement in enumerate(statements):
        if statement.chain.aside and not statement.is_inline:
            order.insert(host, statement)
            host += 1
        elif _is_clause(statement) and (statement.stance is Cue.EXPLAINS or position > last_host):
            order.insert(group, statement)
            group, host, after_where = group + 1, host + 1, True
        else:
            if after_where and statement.chain.links:
                group, after_where = len(order), False
            host = len(order) if statement.chain.sides[0] else host
            order.append(statement)
    return order


def _is_clause(statement: Statement) -> bool:
    is_inline_clause = statement.is_inline and statement.stance in _CLAUSES
    return statement.chain.aside or is_inline_clause or statement.stance is Cue.EXPLAINS
