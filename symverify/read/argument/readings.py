"""A step in each of its contexts, as claims for the judges."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.expr import Expr, Relation
from symverify.core.ledger import Role
from symverify.core.reasons import Guess
from symverify.core.reasons.argument import ArgumentGuess
from symverify.core.reasons.notation import NotationGuess
from symverify.core.source import InputError
from symverify.core.step import Reading, Reliance
from symverify.core.traverse import contains
from symverify.read.argument import averages, constants, members
from symverify.read.argument.expansions import in_the_limit
from symverify.read.argument.folding import abstracted, agrees, folded, needed_definitions
from symverify.read.argument.names import definitions_in, names_in, quantities_in
from symverify.read.argument.premises import Context, Premises
from symverify.read.argument.roles import Decision
from symverify.read.argument.situation import Situation, is_number
from symverify.read.argument.stated import Stated
from symverify.read.argument.values import with_values
from symverify.read.grammar import Parse, parse
from symverify.read.prose.cues import Cue
from symverify.read.scan.stream import joined
from symverify.read.syntax.chains import Side
from symverify.read.syntax.signs import Arrow


@dataclass
class Readings:
    s: Situation
    decision: Decision
    found: list[Reading] = field(default_factory=list)
    offered: dict[Stated, None] = field(default_factory=dict)
    lost: list[Stated] = field(default_factory=list)
    """The premises that could not be read together with the step."""

    def gather(self) -> tuple[Context, Premises, Parse]:
        """Returns the first reading's context and parse, whose doubts are the step's."""
        s, context = self.s, Context(self.s, self.decision)
        parses = [(premises, found) for premises in context.choices() if (found := self._parse(premises))]
        fitting = [pair for pair in parses if pair[1].mismatch is None]
        if not fitting or (s.is_declared and parses[0] is not fitting[0]):
            fitting = parses[:1] or [(Premises(s.glossary, s.left), s.parse)]
        if not s.is_declared and not s.is_marked and not fitting[0][0].grounds:
            # While a name stands on one side only, the step can hardly be judged.
            fewest = min(fitting, key=lambda pair: (self._loose_names(*pair) > 0, bool(pair[0].guesses)))
            fewest = fewest if self._loose_names(*fewest) == 0 else fitting[0]
            fitting = [fewest, *(pair for pair in fitting if pair is not fewest)]
        (premises, first), *others = fitting
        self.lost = [
            one for one, tree in zip(premises.statements, first.statements, strict=False) if not tree
        ]
        is_claim = self.decision.role is Role.CLAIMS
        for reading in (first, *(first.alternatives(informal=not s.is_marked) if is_claim else ())):
            if reading is first or (reading.trees, reading.facts) != (first.trees, first.facts):
                self._add(self._reading(premises, reading))
        for other in others:
            self._add(self._reading(*other))
        for reading in (*constants.other_readings(s, self.found[0]), *self._without_the_factor(context)):
            self._add(reading)
        for whole in [] if s.is_marked or s.is_declared or not is_claim else self.found[:3]:
            for reading in averages.by_the_density(whole):
                self._add(reading)
        for pair in fitting:
            for view in self._views(*pair):
                self._add(view)
        if not any(not one.values and one.left is s.left and not one.guesses for one, _ in fitting):
            bare = Premises(s.glossary, s.left, facts=tuple(filter(_is_a_bound, context.own.facts)))
            found = self._parse(bare)
            for view in self._views(bare, found) if found else ():
                self._add(view)
        return context, premises, first

    def _add(self, reading: Reading) -> None:
        # Read without its update, a random step could pass for known.
        knows_more = self.found and not _known(reading) <= _known(self.found[0])
        if not knows_more and all(earlier.claims != reading.claims for earlier in self.found):
            self.found.append(reading)

    def _parse(self, premises: Premises) -> Parse | None:
        s = self.s
        stated = [*(one.tokens for one in premises.statements), *self._hypotheses(premises), *self._siblings]
        if premises.glossary is s.glossary and premises.left is s.left and not stated:
            return s.parse
        try:
            like = s.parse if premises.left is s.left else None
            return parse(premises.glossary, s.link.sides(premises.left, s.right), stated, like=like)
        except InputError:
            return None

    def _hypotheses(self, premises: Premises) -> list[Side]:
        return [need.tokens for one in premises.statements for need in one.hypotheses]

    @property
    def _siblings(self) -> list[Side]:
        """The other conclusions, where they bear on this one."""
        statement = self.s.statement
        is_equivalent = statement.arrow is Arrow.IFF and self.decision.follows
        others = statement.alternatives or (statement.siblings if is_equivalent else [])
        chains = [one.chain for one in others if one is not statement and one.chain.links]
        return [] if self.s.continues else [[*c.sides[0], c.links[0].token, *c.sides[-1]] for c in chains]

    def _loose_names(self, premises: Premises, reading: Parse) -> int:
        """How many names stand on one side only, with no equation to tie them."""
        left, right = (quantities_in(side).keys() for side in self._relation(premises, reading).children)
        tied = {
            name for one in premises.facts if one.is_equation or not self.s.is_equation for name in one.names
        }
        return len((left ^ right) - tied)

    def _relation(self, premises: Premises, reading: Parse) -> Relation:
        relation = self.s.relation(reading)
        trees = dict(zip(premises.statements, reading.statements, strict=False))
        stated = [tree for one in premises.values if isinstance(tree := trees[one], Relation)]
        if reading.mismatch is None and stated:
            general = [trees[one] for one in premises.values if one.head]
            relation = relation.map(lambda side: with_values(side, stated, general))
        if relation.sign == "approx" and self.s.statement.limit:
            return in_the_limit(relation, self.s.statement.limit)
        if self.decision.follows and relation.sign == "=" and contains(relation.right, x.PlusMinus):
            relation = relation.replace(right=x.OneOf((relation.right,)))
        return relation

    def _reading(self, premises: Premises, reading: Parse) -> Reading:
        s, relation = self.s, self._relation(premises, reading)
        count = len(premises.statements)
        rest = iter(reading.statements[count:])
        stated: dict[Stated, Fact] = {}
        for one, tree in zip(premises.statements, reading.statements, strict=False):
            hypotheses = [next(rest) for _ in one.hypotheses]
            if (
                tree is not None
                and all(hypotheses)
                and one in (*premises.grounds, *premises.facts)
                and (one in premises.grounds or one not in premises.unused)
            ):
                stated[one] = self._as_fact(one, tree, [h for h in hypotheses if h], reading, premises)
        siblings = [tree for tree in rest if tree is not None]
        is_alternative = bool(s.statement.alternatives)
        excluded = _as_premises(_negation(tree) for tree in siblings if is_alternative)
        known = self._facts(reading, relation)
        vary = constants.variables(s, reading, relation)
        claims = [Claim(relation, tuple(dict.fromkeys((*known, *stated.values(), *excluded))), vary)]
        if s.arrow is Arrow.IFF and self.decision.follows:
            others = (
                fact for one, fact in stated.items() if one not in premises.grounds and not one.is_equation
            )
            converse = (*known, *others, *_as_premises([relation, *(() if is_alternative else siblings)]))
            grounds = (stated[one].statement for one in premises.grounds if one in stated)
            claims += [Claim(tree, converse, vary) for tree in grounds if isinstance(tree, Relation)]
        built_in = [*premises.built_in, *premises.values]
        uses = self._uses(claims[0], stated, built_in)
        is_said = s.has(Cue.DIFFERENTIATES)
        guesses = [
            g for g in reading.guesses if not (is_said and g.kind is NotationGuess.PRIME_DIFFERENTIATES)
        ]
        return Reading(tuple(claims), (*premises.guesses, *guesses), uses, is_equivalence=len(claims) > 1)

    def _as_fact(
        self, stated: Stated, tree: Expr, hypotheses: list[Expr], reading: Parse, premises: Premises
    ) -> Fact:
        s = self.s
        if hypotheses:
            tree = x.Or((x.Not(x.And(tuple(hypotheses))), tree))
        # A bound such as `k > 0` is about this very index, and an equation under `claim` about its own.
        is_particular = not stated.quantities or (
            stated in premises.grounds and (s.is_marked or s.is_declared)
        )
        is_particular = is_particular or (s.arrow is Arrow.IFF and stated in premises.grounds)
        is_particular = is_particular or any(
            not need.quantities and need.names & stated.names for need in stated.needs
        )
        is_particular = is_particular or members.covers(tree, reading.trees)
        basis = Basis.PREMISE if stated.is_premise or stated in premises.grounds else Basis.RESULT
        general = reading.for_all(members.for_all_counts(tree, reading.undeclared, stated.is_premise))
        return Fact(tree if is_particular else general, basis)

    def _uses(self, claim: Claim, stated: dict[Stated, Fact], built_in: list[Stated]) -> tuple[Reliance, ...]:
        trees = (claim.relation, *(fact.statement for fact in claim.facts))
        names = dict.fromkeys(name for tree in trees for name in definitions_in(tree))
        replaced = {one.head.name for one in built_in if one.head}
        defined = [
            one for name in names if name not in replaced and (one := self.s.scope.definitions.get(name))
        ]
        self.offered.update(dict.fromkeys((*stated, *built_in, *defined)))
        needed = [*built_in, *(one for one in defined if one.role is not Role.DEFINES)]
        return (
            *(Reliance(entry) for entry in dict.fromkeys(entry for one in needed for entry in one.entries)),
            *(Reliance(entry, (fact,)) for one, fact in stated.items() for entry in one.entries),
        )

    def _facts(self, reading: Parse, relation: Relation) -> tuple[Fact, ...]:
        s, names = self.s, names_in(relation)
        conditions = [
            Fact(condition, Basis.CONDITION)
            for condition in s.thread.conditions
            if agrees(condition, names)
            and all(n in names or s.scope.is_declared(n) for n in names_in(condition))
        ]
        return (*reading.facts, *conditions)

    def _views(self, premises: Premises, reading: Parse) -> Iterator[Reading]:
        """The step with as little written out as may do. A proof of one is a proof, and is found sooner."""
        s = self.s
        if reading.mismatch is not None or (s.arrow is Arrow.IFF and self.decision.follows):
            return
        whole = self._reading(premises, reading)
        claim, names = whole.claims[0], definitions_in(whole.claims[0].relation).keys()
        own = {name for name in names if name in s.scope.definitions or name not in s.uses}
        kept = {one.head.name for one in premises.built_in if one.head} | needed_definitions(claim.relation)
        is_plain = premises.glossary is s.glossary and not premises.values
        own -= {name for name in own if not premises.glossary.is_defined(name)}
        # Without the stated bounds, a proof could rest on conditions that contradict them.
        by_entry = {use.entry: use.facts[0] for use in whole.uses if use.facts}
        bounds = {
            one: by_entry[one.order] for one in premises.facts if _is_a_bound(one) and one.order in by_entry
        }
        for fold in (own, own - kept) if is_plain else (own - kept,):
            view = folded(claim.relation, fold)
            if not _is_lopsided(view) and not (
                self.decision.follows
                and is_number(view.right)
                and contains(view.left, x.Symbol)
                and s.scope.has_task
            ):
                facts = (*self._facts(reading, view), *bounds.values())
                lean = Claim(view, facts, constants.variables(s, reading, view))
                uses = self._uses(lean, bounds, [*premises.built_in, *premises.values])
                yield Reading((lean,), whole.guesses, uses, can_refute=False)
        if premises.grounds and any(one.is_equation or not s.is_equation for one in premises.facts):
            # That it follows from the line before is worth knowing even where that line is wrong.
            near = self._reading(
                replace(premises, unused=tuple(one for one in premises.facts if one not in bounds)), reading
            )
            yield replace(near, can_refute=False)
        if any(use.facts for use in whole.uses) and not constants.has_constant(claim.relation):
            with suppress(InputError):
                yield self._in_letters(whole, own - kept)

    def _in_letters(self, reading: Reading, fold: set[str]) -> Reading:
        claim = reading.claims[0]
        stated = list(dict.fromkeys(fact for use in reading.uses for fact in use.facts))
        others = [fact for fact in claim.facts if fact not in stated and not definitions_in(fact.statement)]
        trees = abstracted(folded(x.And((claim.relation, *(fact.statement for fact in stated))), fold)).parts
        assert isinstance(trees[0], Relation)
        hidden = {fact: replace(fact, statement=tree) for fact, tree in zip(stated, trees[1:], strict=True)}
        uses = (replace(use, facts=tuple(hidden[fact] for fact in use.facts)) for use in reading.uses)
        lean = Claim(trees[0], (*others, *hidden.values()))
        return Reading((lean,), reading.guesses, tuple(uses), can_refute=False)

    def _without_the_factor(self, context: Context) -> Iterator[Reading]:
        """`P = a/2 ∝ a`, and then `P = a`."""
        s = self.s
        for thread in s.before if s.is_equation and not s.continues and not s.is_marked else ():
            if joined(thread.opener) == joined(s.left):
                premises = context.from_side(thread.last, thread.last_tree) if thread.dropped else None
                if thread.dropped and premises and (found := self._parse(premises)) and not found.mismatch:
                    guess = Guess(ArgumentGuess.FACTOR_FORGOTTEN, thread.dropped[:1], at=thread.dropped[1])
                    for reading in (found, *found.alternatives(informal=True)):
                        whole = self._reading(premises, reading)
                        # What that chain struck out is gone by now.
                        kept = (one for one in whole.guesses if one.kind is not NotationGuess.ONLY_LABELLED)
                        yield replace(whole, guesses=(*kept, guess))
                return


def _known(reading: Reading) -> set[str]:
    return {name for one in reading.guesses if one.kind is NotationGuess.KNOWN_SO_FAR for name in one.names}


def _is_a_bound(stated: Stated) -> bool:
    return stated.is_premise and not stated.is_equation and len(stated.names) == 1


def _is_lopsided(relation: Relation) -> bool:
    """A name alone on one side equals nothing that lacks it."""
    pairs = ((relation.left, relation.right), (relation.right, relation.left))
    return any(
        isinstance(one, (x.Symbol, x.Apply)) and one.name not in names_in(other) for one, other in pairs
    )


def _as_premises(statements: Iterable[Expr]) -> tuple[Fact, ...]:
    return tuple(Fact(statement, Basis.PREMISE) for statement in dict.fromkeys(statements))


def _negation(statement: Expr) -> Expr:
    is_equation = isinstance(statement, Relation) and statement.sign == "="
    return statement.replace(sign="!=") if is_equation else x.Not(statement)
