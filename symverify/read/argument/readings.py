"""The ways in which one step can be read, from the context that it surely has to the one that it may have."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.expr import Expr, Relation
from symverify.core.plaintext import plain_text
from symverify.core.reasons import Guess, GuessKind
from symverify.core.reasons.argument import ArgumentGuess
from symverify.core.source import InputError
from symverify.core.step import Reading
from symverify.core.traverse import walk
from symverify.read.argument import borrowing, constants
from symverify.read.argument.context import Defined, Equation, names_of, place
from symverify.read.argument.folding import agrees, folded, kind_of, needed_definitions, with_values
from symverify.read.argument.names import (
    definitions_in,
    names_in,
    quantities_in,
    shown,
    undecorated,
    with_letters,
)
from symverify.read.argument.roles import Decision, Role
from symverify.read.argument.situation import Situation
from symverify.read.grammar import Glossary, Parse, define, parse, read_head
from symverify.read.scan.stream import joined
from symverify.read.scan.tokens import spell, tokenize
from symverify.read.syntax.signs import Arrow

_MOST_PREMISES = 6
_MOST_LEMMAS = 8


@dataclass(frozen=True)
class Premises:
    """A context to read the step in."""

    scope: Glossary
    grounds: tuple[Equation, ...] = ()
    """What it is said to follow from."""
    premises: tuple[Equation, ...] = ()
    values: tuple[Equation, ...] = ()
    guesses: tuple[Guess, ...] = ()


@dataclass
class Readings:
    situation: Situation
    decision: Decision
    is_link: bool = False
    """Whether it is read as the next link of the chain before it, whose own equation is then no premise."""
    found: list[Reading] = field(default_factory=list)
    shortcuts: list[Reading] = field(default_factory=list)
    lost: list[Equation] = field(default_factory=list)
    """The premises that could not be read together with the step."""

    def gather(self) -> Parse:
        """Returns the likeliest parse, whose doubts are the step's."""
        s, own = self.situation, self._own_setting()
        settings = [own, *self._wider_settings(own)]
        if self.decision.role is Role.CLAIM:
            borrowed = list(self._borrowed_settings(own))
            # Without a definition of a name that stands on one side only, the step can hardly be judged.
            is_needed = borrowed and not own.grounds and borrowing.lacks_definition(s, borrowed[0].scope)
            settings = [*borrowed[:1], *settings, *borrowed[1:]] if is_needed else [*settings, *borrowed]
        parses = [(setting, found) for setting in settings if (found := self._parse(setting))]
        fitting = [pair for pair in parses if pair[1].mismatch is None]
        if not fitting or (s.is_declared and parses[0] is not fitting[0]):
            fitting = parses[:1] or [(Premises(s.scope), s.parse)]
        (setting, first), *others = fitting
        self.lost = [
            e for e, tree in zip(self._statements(setting), first.statements, strict=True) if tree is None
        ]
        for reading in (first, *first.alternatives(informal=not s.is_marked)):
            self._add(setting, reading)
        for other in others:
            self._add(*other)
        self.found += constants.other_readings(s, self.found[0])
        self._add_shortcuts()
        return first

    def _own_setting(self) -> Premises:
        s = self.situation
        grounds = () if self.is_link else tuple(s.thread.grounds)
        scope, guesses = _with_special_values(s, grounds)
        premises = [*s.provisos, *(p for p in self._premises if not (grounds and p.is_equality))]
        values = s.context.values.about(self._names)
        if self.is_link:
            premises, values = (
                [e for e in found if joined(e.left) != joined(s.thread.opener)]
                for found in (premises, values)
            )
        values = self._matching(values)
        guesses += tuple(_stated(value, ArgumentGuess.USUAL) for value in values)
        return Premises(scope, grounds, tuple(premises), tuple(values), guesses)

    def _wider_settings(self, own: Premises) -> Iterator[Premises]:
        s = self.situation
        if own.grounds:
            wider = [e for e in dict.fromkeys((*s.thread.roots, *self._premises)) if e not in own.premises]
            if set(wider) - set(own.grounds):
                yield replace(own, grounds=(), premises=(*own.premises, *wider))
        if self.decision.role is not Role.CLAIM or s.is_marked:
            return
        if cited := [
            s.context.labelled[c] for c in (*s.link.cites, *s.statement.cites) if c in s.context.labelled
        ]:
            guesses = tuple(_stated(equation, ArgumentGuess.USUAL) for equation in cited)
            yield replace(own, premises=(*own.premises, *cited), guesses=own.guesses + guesses)
        cases = [case for case in s.context.cases.about(self._names) if case not in s.provisos]
        cases = [case for case in cases if 2 * len(case.names & self._names) > len(case.names)][
            :_MOST_PREMISES
        ]
        harmless = [case for case in cases if not case.is_equality or case.names & self._one_sided]
        harmless = [case for case in harmless if not _equates_indices(case)]
        for chosen, kind in ((harmless, ArgumentGuess.USUAL), (cases, ArgumentGuess.CONSTRAINT)):
            if chosen:
                guesses = tuple(_stated(case, kind) for case in chosen)
                yield replace(own, premises=(*own.premises, *chosen), guesses=own.guesses + guesses)

    def _borrowed_settings(self, own: Premises) -> Iterator[Premises]:
        s = self.situation
        # The unknowns of an equation that is being solved take no value from its solution.
        solved = names_of(s.thread.grounds)
        is_closed = s.is_marked or s.link.sign not in ("=", "propto")
        for scope, guesses in () if is_closed else borrowing.scopes(s, own.scope, solved):
            yield replace(own, scope=scope, guesses=own.guesses + guesses)
        outcomes = [s.context.outcomes[name] for name in self._uses if name in s.context.outcomes]
        if outcomes and not s.is_declared:
            scope = own.scope.copy()
            guesses = tuple(guess for outcome in outcomes for guess in _as_outcome(scope, outcome))
            yield replace(own, scope=scope, guesses=own.guesses + guesses)

    @cached_property
    def _uses(self) -> dict[str, x.Use]:
        return {
            name: use for tree in self.situation.parse.trees for name, use in definitions_in(tree).items()
        }

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(name for tree in self.situation.parse.trees for name in names_in(tree))

    @cached_property
    def _one_sided(self) -> frozenset[str]:
        left, right = (names_in(tree).keys() for tree in self.situation.parse.trees)
        return frozenset(left ^ right)

    @cached_property
    def _premises(self) -> list[Equation]:
        """Those that share a name with the step, and then those that share one with them."""
        s = self.situation
        near = s.context.premises.about(self._names)
        if not s.is_declared:
            near = [premise for premise in near if 2 * len(premise.names & self._names) >= len(premise.names)]
            return near[:_MOST_PREMISES]
        return s.context.premises.about(self._names | names_of(near))

    def _matching(self, values: list[Equation]) -> list[Equation]:
        """Only a value that is used is read with the step, since its doubts become the step's."""
        s = self.situation
        kinds = {kind_of(node) for tree in s.parse.trees for node in walk(tree)}
        kinds = kinds.union(*(value.kinds[1] for value in values if value.kinds[0] in kinds))
        values = [value for value in values if value.kinds[0] in kinds]
        if not values:
            return []
        try:
            trial = parse(
                s.scope, [s.left, s.right], [value.tokens for value in values[: 2 * _MOST_PREMISES]]
            )
        except InputError:
            return []
        stated = [
            pair for pair in zip(values, trial.statements, strict=False) if isinstance(pair[1], Relation)
        ]
        used: list[Equation] = []
        trees = list(trial.trees) if trial.mismatch is None else []
        for _ in range(2):
            for value, tree in stated:
                assert isinstance(tree, Relation)
                if value not in used and any(with_values(side, [tree]) is not side for side in trees):
                    used.append(value)
                    trees.append(tree.right)
        return used

    def _statements(self, setting: Premises) -> list[Equation]:
        return [*setting.grounds, *setting.premises, *setting.values, *self._siblings]

    @cached_property
    def _siblings(self) -> list[Equation]:
        """The other conclusions after the same arrow, where they bear on this one."""
        statement = self.situation.statement
        if not self.decision.follows or not (statement.is_alternative or statement.arrow is Arrow.IFF):
            return []
        chains = [sibling.chain for sibling in statement.siblings if sibling.chain.links]
        return [Equation(chain.sides[0], chain.links[0].token, chain.sides[1]) for chain in chains]

    def _parse(self, setting: Premises) -> Parse | None:
        s, statements = self.situation, self._statements(setting)
        if setting.scope is s.scope and not statements:
            return s.parse
        try:
            return parse(setting.scope, [s.left, s.right], [statement.tokens for statement in statements])
        except InputError:
            return None

    def _add(self, setting: Premises, reading: Parse) -> None:
        s = self.situation
        trees = dict(zip(self._statements(setting), reading.statements, strict=True))

        def read(equations: Iterable[Equation]) -> list[Expr]:
            return [tree for equation in equations if (tree := trees[equation]) is not None]

        values = [tree for tree in read(setting.values) if isinstance(tree, Relation)]
        relation = s.relation(reading)
        grounds, siblings = read(setting.grounds), read(self._siblings)
        if reading.mismatch is None and values:
            relation = relation.map(lambda side: with_values(side, values))
        general = [
            tree if e in s.provisos else reading.for_all(tree) for e in setting.premises for tree in read([e])
        ]
        known = self._facts(reading, relation, general)
        if len(grounds) > 1 and s.antecedents[0].statement.is_alternative:
            grounds = [x.Or(tuple(grounds))]
        elif not s.is_marked and not s.is_declared:
            grounds = [reading.for_all(tree) for tree in grounds]
        is_alternative = s.statement.is_alternative
        excluded = [_negation(tree) for tree in siblings if is_alternative]
        vary = constants.variables(s, reading, relation)
        claims = [Claim(relation, known + _as_premises([*grounds, *excluded]), vary, self._lemmas(relation))]
        if s.arrow is Arrow.IFF and self.decision.follows:
            converse = known + _as_premises([relation, *(() if is_alternative else siblings)])
            claims += [
                Claim(tree, converse, vary) for tree in read(setting.grounds) if isinstance(tree, Relation)
            ]
        if all(earlier.claims != tuple(claims) for earlier in self.found):
            self.found.append(Reading(tuple(claims), setting.guesses + reading.guesses))

    def _add_shortcuts(self) -> None:
        """The step with as few definitions written out as may do."""
        s = self.situation
        if s.parse.mismatch is not None or (s.arrow is Arrow.IFF and self.decision.follows):
            return
        relation, first = s.relation(s.parse), self.found[0].claims[0]
        names = s.context.definitions.keys()
        views = (folded(relation, names), folded(relation, names - needed_definitions(relation)))
        for view in dict.fromkeys(views):
            claim = Claim(view, self._facts(s.parse, view, ()), constants.variables(s, s.parse, view))
            if (claim.relation, claim.facts) != (first.relation, first.facts) and not _is_lopsided(view):
                self.shortcuts.append(Reading((claim,), s.parse.guesses))

    def _facts(self, reading: Parse, relation: Relation, premises: Sequence[Expr]) -> tuple[Fact, ...]:
        s, names = self.situation, names_in(relation)
        conditions = [
            Fact(condition, Basis.CONDITION)
            for condition in s.thread.conditions
            if agrees(condition, names)
            and all(n in names or s.context.is_known(n) for n in names_in(condition))
        ]
        return (*reading.facts, *_as_premises(premises), *conditions)

    def _lemmas(self, relation: Relation) -> tuple[Claim, ...]:
        """The earlier chains that start from a part of this step."""
        results, names = self.situation.context.results, names_in(relation)
        claims = [claim for node in dict.fromkeys(walk(relation)) for claim in results.get(node, ())]
        return tuple(Claim(c.relation) for c in claims[:_MOST_LEMMAS] if agrees(c.relation, names))


def _equates_indices(case: Equation) -> bool:
    """A remark such as `j = k` is about one term of a sum, not about the step."""
    return case.is_equality and all(joined(side) in tuple("ijklmn") for side in (case.left, case.right))


def _is_lopsided(relation: Relation) -> bool:
    """A name alone on one side equals nothing that lacks it."""
    pairs = ((relation.left, relation.right), (relation.right, relation.left))
    return any(
        isinstance(one, x.Symbol | x.Apply) and one.name not in names_in(other) for one, other in pairs
    )


def _as_premises(statements: Iterable[Expr]) -> tuple[Fact, ...]:
    return tuple(Fact(statement, Basis.PREMISE) for statement in dict.fromkeys(statements))


def _negation(statement: Expr) -> Expr:
    is_equation = isinstance(statement, Relation) and statement.sign == "="
    return statement.replace(sign="!=") if is_equation else x.Not(statement)


def _stated(equation: Equation, kind: GuessKind) -> Guess:
    text = spell(equation.tokens)
    return Guess(kind, ((f"{plain_text(text)}, as said {place(equation.sign.span)}"),), f"assume {text}")


def _as_outcome(scope: Glossary, outcome: Defined) -> Iterator[Guess]:
    """What an earlier chain arrived at may not have been proved, so it mostly proves nothing here."""
    with suppress(InputError):
        define(scope, outcome.head, outcome.body)
        text = f"{shown([outcome.head.name])} is what it was found to be {place(outcome.body[0].span)}"
        yield Guess(
            ArgumentGuess.USUAL if outcome.firm else ArgumentGuess.CONSTRAINT,
            ((text),),
            borrowing.declaration(outcome),
        )


def _with_special_values(s: Situation, grounds: Sequence[Equation]) -> tuple[Glossary, tuple[Guess, ...]]:
    """An equation in θ is solved by giving a formula for θ̂ or θ*."""
    before = names_of(grounds)
    scope, guesses = s.scope, []
    for name in [name for tree in s.parse.trees for name in quantities_in(tree)] if grounds else ():
        bare = undecorated(name)
        if name in before or bare not in before or bare in s.quantities or s.context.is_known(name):
            continue
        with suppress(InputError):
            trial = scope.copy()
            if head := read_head(trial, tokenize(with_letters(name))):
                define(trial, head, tokenize(with_letters(bare)))
                scope = trial
                guesses.append(
                    Guess(ArgumentGuess.USUAL, ((f"{shown([name])} is the value of {shown([bare])}"),))
                )
    return scope, tuple(guesses)
