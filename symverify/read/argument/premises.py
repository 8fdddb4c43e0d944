"""The contexts in which a step may be read, from the one that it surely has to those that it may have."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from symverify.core import expr as x
from symverify.core.ledger import Role
from symverify.core.plaintext import plain_text
from symverify.core.reasons import Guess
from symverify.core.reasons.argument import ArgumentGuess
from symverify.core.traverse import contains, walk
from symverify.read.argument import borrowing, chain_rule, constants, members, values
from symverify.read.argument.names import letters_of, quantities_in, undecorated, with_relatives
from symverify.read.argument.roles import Decision
from symverify.read.argument.situation import Situation, is_number
from symverify.read.argument.stated import Stated
from symverify.read.grammar import Glossary
from symverify.read.prose.cues import Cue
from symverify.read.scan.stream import fill, joined
from symverify.read.scan.tokens import spell
from symverify.read.syntax.chains import Side

_MOST_PREMISES = 10
_MOST_CLAIMS = 5
_LOGARITHMS = (r"\log", r"\ln", r"-\log", r"-\ln")
_CALLS = (x.Density, x.Apply)


@dataclass(frozen=True)
class Premises:
    glossary: Glossary
    left: Side
    """The step's own, or what an earlier chain found that side to be."""
    grounds: tuple[Stated, ...] = ()
    """What it is said to follow from."""
    facts: tuple[Stated, ...] = ()
    values: tuple[Stated, ...] = ()
    """Equations whose right side is put in for their left."""
    built_in: tuple[Stated, ...] = ()
    """Those that went into `glossary` or `left`."""
    guesses: tuple[Guess, ...] = ()
    unused: tuple[Stated, ...] = ()
    """Those of the `facts` that are read with the step, but left out of its claims."""

    @property
    def statements(self) -> list[Stated]:
        return list(dict.fromkeys((*self.grounds, *self.facts, *self.values)))


@dataclass
class Context:
    s: Situation
    decision: Decision

    def choices(self) -> list[Premises]:
        """The first is the one to judge the step by, if its shapes fit."""
        own = self.own
        found = [own, *self._with_claims(own)]
        if self.is_reworked and any(one.is_equation and len(one.names) > 1 for one in own.facts):
            found.insert(0, replace(own, facts=tuple(one for one in own.facts if len(one.names) < 2)))
        if not self.s.is_marked and (self.decision.role is Role.CLAIMS or self.decision.formula):
            found += [*self._with_formulas(own), *self._with_cases(found[-1])]
        found = [*self._from_proportion(own), *self._by_the_chain_rule(own), *found]
        links = list(self._as_next_link(own))
        return [*links, *found] if self._goes_on_from_previous else [*found, *links]

    @cached_property
    def own(self) -> Premises:
        s = self.s
        grounds = [one for one in s.thread.grounds if _is_usable(one) and s.scope.may_use(one)]
        glossary, guesses = s.glossary, tuple[Guess, ...]()
        if self.decision.follows:
            glossary, guesses = borrowing.special_values(s, [*grounds, *self._solved_for])
        facts = [*self._premises, *(one for one in self.cited if _is_usable(one))]
        if s.continues and s.thread.first_tree is not None and is_number(s.thread.first_tree):
            facts += [one for one in s.thread.states if _is_usable(one) and not s.is_marked]
        # The logarithm of a likelihood that was just given is worked out, not solved for.
        inside = [one for one in grounds if values.stands_inside(one, s.parse.trees[0])]
        grounds = [one for one in grounds if one not in inside]
        matched = values.matching(s, s.left, [*inside, *(one for one in facts if one not in grounds)])
        grounds += [one for one in inside if one not in matched]
        facts = [one for one in facts if one not in matched or values.is_a_moment(one)]
        named = self.cited if self.decision.follows and s.has(Cue.OPERATES) else ()
        certain = [*matched, *named, *(grounds if self.decision.rearranges else ())]
        kept = self._relevant([*grounds, *facts], certain)
        guesses += tuple(_as_said(one) for one in self.cited if one in kept and not s.scope.may_use(one))
        glossary, taken = borrowing.with_cited_definitions(s, glossary, self.cited)
        grounds, facts = ([one for one in some if one in kept] for some in (grounds, facts))
        return Premises(glossary, s.left, tuple(grounds), _distinct(facts), matched, taken, guesses)

    def _relevant(self, statements: Iterable[Stated], certain: Collection[Stated] = ()) -> list[Stated]:
        """An equation with an unknown of its own says nothing of the others, since that one can absorb it."""
        s, kept = self.s, list(dict.fromkeys(statements))
        if s.is_marked or s.is_declared:
            return kept
        own = {*with_relatives(s.names), *map(undecorated, s.names)}.union(*(one.names for one in certain))
        while True:
            binding = (one for one in kept if not s.is_equation or (one.is_equation and not one.is_derived))
            counts = Counter(name for one in binding for name in one.quantities)
            loose = [
                one
                for one in kept
                if one not in certain
                and any(
                    name not in own and counts[name] < (2 if one.is_equation or not s.is_equation else 1)
                    for name in one.quantities
                )
                and not (one.is_premise and not s.is_equation and _share(one, own) >= 0.5)
            ]
            if not loose:
                return kept
            kept = [one for one in kept if one not in loose]

    @cached_property
    def cited(self) -> list[Stated]:
        s = self.s
        labels = (*s.link.cites, *s.statement.cites)
        found = (one for label in labels for one in s.ledger.labelled.get(label, ()))
        usable = (one for one in found if not one.awaits_any(s.scope.proving))
        return list(dict.fromkeys(one for one in usable if one not in s.thread.states))[:_MOST_PREMISES]

    @cached_property
    def _known(self) -> list[Stated]:
        return self.s.scope.about(self.s.names)

    @cached_property
    def _solved_for(self) -> list[Stated]:
        """The equations that a step which is derived may be solving."""
        return self.s.constraints[:_MOST_CLAIMS] if self.decision.follows else []

    @cached_property
    def _premises(self) -> list[Stated]:
        """Those that bear on the step's names, and then those that bear on theirs."""
        s = self.s
        names = with_relatives(s.names).union(*(one.names for one in (*s.thread.grounds, *self.cited)))
        found = dict.fromkeys(one for one in self._solved_for if one.is_premise)
        for _ in range(2):
            for one in s.scope.about(names):
                is_near = s.is_declared or self.decision.follows or _share(one, names) >= 0.5
                is_near = is_near or values.may_match(one, s.names)
                if one.is_recurrence and one.head:
                    is_near = one.head.name in s.names and members.is_needed(one.head.name, s.parse.trees)
                if one.is_premise and not one.is_doubtful and is_near and one not in s.thread.states:
                    found[one] = None
            names = names.union(*(one.names for one in found))
        is_free = s.thread.is_derivative and not self.decision.follows
        return [one for one in found if not (is_free and one.constrains)][:_MOST_PREMISES]

    @cached_property
    def _claims(self) -> list[Stated]:
        """The earlier claims that may help, the likeliest first."""
        s = self.s
        known = dict.fromkeys((*self._solved_for, *self._known))
        claims = [one for one in known if not one.is_premise and _is_usable(one) and not one.is_doubtful]
        claims = [one for one in claims if one not in s.thread.states or not s.is_equation]
        if s.is_marked:
            nodes = {node for tree in s.parse.trees for node in walk(tree) if node.children}
            return [one for one in claims if one.tree and one.tree.children[0] in nodes][:_MOST_CLAIMS]
        is_identity = s.continues and s.is_equation and not s.one_sided
        least = 1.0 if is_identity else 0.0 if self.decision.follows else 0.5
        near = [one for one in claims if _share(one, s.names) >= least or values.may_match(one, s.names)]
        return [one for one in near if one.is_equation or not is_identity][:_MOST_CLAIMS]

    def _with_claims(self, own: Premises) -> Iterator[Premises]:
        s = self.s
        claims = [one for one in self._claims if one not in own.statements]
        matched = values.matching(s, s.left, [*own.values, *claims]) if claims else ()
        if set(matched) - set(own.values):
            yield replace(own, values=matched, facts=tuple(one for one in own.facts if one not in matched))
        facts = [one for one in claims if one not in matched or one.head or not s.continues]
        kept = self._relevant([*own.statements, *facts], own.statements)
        if facts := [one for one in facts if one in kept]:
            names = frozenset[str]().union(*(one.names for one in facts))
            bounds = [one for one in s.scope.about(names) if one.is_premise and not one.is_doubtful]
            needed = [need for one in facts for need in one.needs if need in bounds]
            yield replace(own, facts=_distinct([*own.facts, *facts, *needed]))

    def _with_formulas(self, own: Premises) -> Iterator[Premises]:
        # The unknowns of an equation that is being solved take no value from its solution.
        grounds = () if self.s.continues and self.s.is_equation else own.grounds
        solved = frozenset[str]().union(*(one.names for one in grounds))
        for glossary, taken, guesses in (
            () if self.s.is_even else borrowing.glossaries(self.s, own.glossary, solved)
        ):
            facts = tuple(one for one in own.facts if one not in taken)
            built_in = (*own.built_in, *taken)
            yield replace(
                own, glossary=glossary, facts=facts, built_in=built_in, guesses=own.guesses + guesses
            )

    def _with_cases(self, wider: Premises) -> Iterator[Premises]:
        """What was said in passing may still hold. A value is a weaker guess if the names balance without."""
        s = self.s
        cases = [one for one in self._known if one.is_doubtful and _share(one, s.names) > 0.5]
        cases = [one for one in cases if not _equates_indices(one)][:_MOST_CLAIMS]
        if s.has(Cue.GENERALISES) or not cases:
            return
        needed = {*s.one_sided, *(s.names - s.quantities.keys())}
        harmless = [one for one in cases if not one.is_equation or one.names & needed]
        for chosen, kind in ((harmless, ArgumentGuess.STILL_HOLDS), (cases, ArgumentGuess.CASE_STILL_HOLDS)):
            if chosen and (kind is ArgumentGuess.STILL_HOLDS or chosen != harmless):
                guesses = tuple(_as_said(one, kind) for one in chosen)
                yield replace(wider, facts=(*wider.facts, *chosen), guesses=wider.guesses + guesses)

    @cached_property
    def restated(self) -> Stated | None:
        """The latest equation that opens with the same side."""
        s, text = self.s, joined(self.s.left)
        if s.continues or s.is_marked or s.statement.alternatives or not letters_of(s.left):
            return None
        same = s.ledger.equations.get(joined([*s.left, *s.right]))
        if (
            same
            and s.is_equation
            and not same.is_premise
            and s.scope.may_borrow(same)
            and not s.can_be_worked_out
        ):
            return same
        nearby = [one for thread in s.before[:1] for one in thread.states if s.scope.may_use(one)]
        for one in (*nearby, *self._known, *self.cited):
            if one.sides and one.is_equation and joined(one.sides[0]) == text and not one.is_doubtful:
                return None if one.is_recurrence else one
        afar = s.ledger.equations.get(text)
        is_unknown = bool(s.one_sided) and not s.can_be_worked_out and not s.is_arithmetic
        return afar if afar and is_unknown and s.scope.may_borrow(afar) else None

    @cached_property
    def is_reworked(self) -> bool:
        """Whether it is said to be the equation before it in another form, and no name comes or goes."""
        s, grounds = self.s, self.own.grounds
        is_said = s.has(Cue.SIMPLIFIES) and s.is_derived and s.statement.is_first
        is_of_another = s.has(Cue.REASON, Cue.REFERS) or bool(s.statement.cites)
        if not is_said or is_of_another or s.continues or not s.is_equation or s.heads[0]:
            return False
        return len(grounds) == 1 and grounds[0].is_equation and grounds[0].names == s.names

    @property
    def is_simplified(self) -> bool:
        """Whether the text says that it is the equation just before, with the same first side, tidied up."""
        s = self.s
        is_next = s.previous is not None and self.restated in s.previous.states
        return is_next and s.has(Cue.SIMPLIFIES) and s.is_derived and s.statement.is_first

    @property
    def _goes_on_from_previous(self) -> bool:
        s, earlier = self.s, self.restated
        if earlier is None or not s.scope.may_use(earlier) or not s.is_equation:
            return False
        is_next = s.previous is not None and earlier in s.previous.states
        is_next = is_next and (self.is_simplified or not is_number(s.parse.trees[1]))
        return is_next or (earlier in self._known and s.is_conclusion)

    def _as_next_link(self, own: Premises) -> Iterator[Premises]:
        """`P = a` and then `P = b` are a chain with its first side repeated: what is new is `a = b`."""
        s, earlier = self.s, self.restated
        if earlier is None or s.scope.definitions.get(earlier.head.name if earlier.head else "") is earlier:
            return
        is_here = (
            s.scope.holds(earlier) or earlier in self.cited or any(earlier in t.states for t in s.before)
        )
        if not is_here and earlier.is_premise and joined(earlier.body) == joined(s.right):
            return  # The guess would be the step itself.
        link = self.from_side(earlier.body, earlier.tree.children[1] if earlier.tree else None)
        guesses = () if is_here else (_as_said(earlier),)
        yield replace(link, built_in=(*own.built_in, earlier), guesses=link.guesses + guesses)

    def _by_the_chain_rule(self, own: Premises) -> Iterator[Premises]:
        s = self.s
        is_open = len(s.parse.derivatives) > 1 and not s.is_marked and self.decision.role is Role.CLAIMS
        if is_open and (found := chain_rule.with_routes(s, own.glossary)):
            bounds = tuple(one for one in own.facts if not one.is_equation)
            yield Premises(found[0], s.left, facts=bounds, built_in=own.built_in, guesses=found[1])

    def _from_proportion(self, own: Premises) -> Iterator[Premises]:
        """After `P ∝ a`, both `P ∝ b` and `log P = b + const` are claims about `a`."""
        s = self.s
        if s.continues or s.is_marked or not constants.has_constant(s.relation(s.parse)):
            return
        for thread in s.before:
            stated, start = thread.proportion, len(s.left) - len(thread.opener)
            if start >= 0 and thread.opener and joined(s.left[start:]) == joined(thread.opener):
                is_fit = joined(s.left[:start]) in (_LOGARITHMS if s.is_equation else ("",))
                if stated and stated.tree and is_fit and isinstance(stated.tree.children[0], _CALLS):
                    left = [*s.left[:start], *fill(r"\left( #1 \right)", s.left[start], stated.body)]
                    link = self.from_side(left, stated.tree.children[1])
                    yield replace(link, built_in=(*own.built_in, stated))
                return

    def from_side(self, left: Side, tree: x.Expr | None) -> Premises:
        """The step with another side in the place of its first."""
        s, own, text = self.s, self.own, joined(self.s.left)

        def others(statements: Iterable[Stated]) -> list[Stated]:
            return [one for one in statements if not (one.sides and joined(one.sides[0]) == text)]

        known = s.scope.about(with_relatives((*s.names, *(quantities_in(tree) if tree else ()))))
        claims = [one for one in known if _is_usable(one) and not one.is_doubtful]
        matched = values.matching(s, left, others(dict.fromkeys((*own.values, *own.facts, *claims))), tree)
        facts = [one for one in others(own.facts) if one not in matched or values.is_a_moment(one)]
        names = {*(quantities_in(tree) if tree else ()), *quantities_in(s.parse.trees[1])}
        facts = [one for one in facts if not one.is_equation or _share(one, names) >= 0.5]
        return replace(own, left=left, grounds=(), facts=tuple(facts), values=matched)


def _is_usable(stated: Stated) -> bool:
    """A definition is in the glossary already, and a relation with a constant of its own is no fact."""
    tree = stated.tree
    if tree is None or stated.is_definition:
        return False
    is_loose = isinstance(tree, x.Relation) and tree.sign in ("propto", "approx")
    is_empty = isinstance(tree, x.Relation) and tree.left == tree.right
    return not is_loose and not is_empty and not contains(tree, (x.Const, x.BigO, x.Order, x.Antiderivative))


def _share(stated: Stated, names: frozenset[str] | set[str]) -> float:
    """How many of its unknowns are among these."""
    own = stated.quantities or stated.names
    return len(own & names) / len(own) if own else 0.0


def _distinct(statements: Iterable[Stated]) -> tuple[Stated, ...]:
    return tuple(dict.fromkeys(statements))


def _as_said(stated: Stated, kind: ArgumentGuess = ArgumentGuess.STILL_HOLDS) -> Guess:
    text = spell(stated.tokens)
    return Guess(kind, (plain_text(text),), f"assume {text}", at=stated.at)


def _equates_indices(case: Stated) -> bool:
    """A remark such as `j = k` is about one term of a sum, not about the step."""
    return case.is_equation and case.tree is not None and len(case.names) > 1 and not quantities_in(case.tree)
