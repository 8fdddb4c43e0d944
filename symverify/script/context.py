"""What a derivation has established so far, and so what each new claim may rest on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.expr import Expr
from symverify.core.reasons import Doubt
from symverify.core.reasons.argument import ArgumentDoubt
from symverify.core.step import Reading, Reliance
from symverify.core.traverse import free_symbols
from symverify.script.earlier import EarlierStep
from symverify.script.names import (
    DeclaredName,
    check_same,
    names_in,
    rewrite_through_definitions,
    walk_through_definitions,
)

_MOST_OFFERED = 8


class Supposed(NamedTuple):
    fact: Fact
    entry: int


class Established:
    def __init__(self) -> None:
        self.supposed: list[Supposed] = []
        self.results: list[EarlierStep] = []
        self.definitions: list[x.Use] = []
        """Each at its own parameters."""
        self._names: dict[str, DeclaredName] = {}

    @property
    def facts(self) -> list[Fact]:
        return [supposed.fact for supposed in self.supposed]

    def declare(self, expr: Expr) -> None:
        """The page has one thing for each name, though SymPy allows several."""
        for name in names_in(expr):
            is_new = name not in self._names
            check_same(self._names.setdefault(name, name), name)
            if is_new and name.facts:
                self.declare(x.And(name.facts))

    def agrees_with(self, expr: Expr) -> bool:
        """Whether its names, which another derivation may have declared, mean the same here."""
        return all(self._names.get(name, name).declaration == name.declaration for name in names_in(expr))

    def is_taken(self, name: str) -> bool:
        """Whether something is known of a variable of this name."""
        is_declared = name in self._names and bool(self._names[name].facts)
        return is_declared or any(name in free_symbols(fact.statement) for fact in self.facts)

    def with_declarations(self, expr: Expr) -> Expr:
        """A tree that the prover wrote, with this derivation's own names."""
        free = set(_names(expr))

        def declared(node: Expr) -> Expr:
            if not isinstance(node, x.Symbol | x.Random | x.Apply) or node.name not in self._names:
                return node
            is_free = node.name in free or isinstance(node, x.Apply)
            return node.replace(name=self._names[node.name] if is_free else str(node.name))

        return rewrite_through_definitions(expr, declared)

    def claim(self, relation: x.Relation, facts: Iterable[Fact], vary: tuple[x.Symbol, ...] = ()) -> Claim:
        """With only the facts that bear on it, so that an edit elsewhere leaves it as it is."""
        stated = _connected(relation, list(dict.fromkeys(facts)))
        declared = self._declared_facts(relation, *(fact.statement for fact in stated))
        return Claim(relation, tuple(dict.fromkeys((*declared, *stated))), vary)

    def readings(self, claims: list[Claim], facts: list[Fact]) -> tuple[Reading, ...]:
        """The claims as they stand, and then with the earlier steps that share a variable with them.

        `facts` are all that hold for each of the claims.
        """
        is_equivalence = len(claims) > 1
        first = Reading(tuple(claims), uses=self._suppositions_in(claims), is_equivalence=is_equivalence)
        names = _variables(claims[0].relation)
        near = [
            earlier
            for earlier in self.results
            if names & _variables(earlier.claim.relation) and self.agrees_with(earlier.claim.relation)
        ]
        stated = [fact.statement for fact in facts]
        stated += [fact.statement for fact in self._declared_facts(claims[0].relation, *stated)]
        offers = [
            Reliance(earlier.entry, offered)
            for earlier in {earlier.claim: earlier for earlier in near}.values()
            if (offered := earlier.as_facts(claims[0].relation, stated))
        ][-_MOST_OFFERED:]
        if not offers:
            return (first,)
        added = [fact for offer in offers for fact in offer.facts]
        wider = [self.claim(claim.relation, (*claim.facts, *facts, *added), claim.vary) for claim in claims]
        uses = (*self._suppositions_in(wider), *offers)
        return first, Reading(tuple(wider), uses=uses, can_refute=False, is_equivalence=is_equivalence)

    def _suppositions_in(self, claims: list[Claim]) -> tuple[Reliance, ...]:
        used = [each for each in self.supposed if all(each.fact in claim.facts for claim in claims)]
        return tuple(Reliance(each.entry, (each.fact,)) for each in used)

    def _declared_facts(self, *expressions: Expr) -> Iterator[Fact]:
        """What the declarations of the variables say, and of the variables that those facts mention.

        Each name is looked up here, because an unfolded tree may be shared with another derivation, whose
        variables of the same names were declared otherwise.
        """
        pending = [name for expr in expressions for name in _names(expr)]
        seen = set()
        for name in pending:
            if name not in seen and name in self._names:
                seen.add(name)
                for statement in self._names[name].facts:
                    yield Fact(statement)
                    pending += _names(statement)


def _names(expr: Expr) -> list[str]:
    nodes = walk_through_definitions(expr)
    return [*free_symbols(expr), *(node.name for node in nodes if isinstance(node, x.Random))]


def _variables(expr: Expr) -> set[str]:
    """The names of its variables, functions and densities. All random variables may be linked."""
    found = set(free_symbols(expr))
    for node in walk_through_definitions(expr):
        match node:
            case x.Apply() | x.Density():
                found.add(node.name)
            case x.Random() | x.Event():
                found.add("random variables")
            case x.Outcome():
                found.add(node.variable)
    return found


def _connected(relation: x.Relation, facts: list[Fact]) -> list[Fact]:
    """The facts that share a variable with the relation, directly or through other facts."""
    names, linked = _variables(relation), [_variables(fact.statement) for fact in facts]
    while more := [other for other in linked if other & names and not other <= names]:
        names = names.union(*more)
    return [fact for fact, other in zip(facts, linked, strict=True) if other <= names]


def doubts_about(claim: Claim) -> tuple[Doubt, ...]:
    """An assumption about one `r[n]`, beside a sum over `n`, was probably meant for all of them."""
    nodes = walk_through_definitions(claim.relation)
    bound = {node.variable.name for node in nodes if isinstance(node, x.Ranged | x.Stack)}
    return tuple(
        Doubt(ArgumentDoubt.ONE_INDEX, (fact.statement, index))
        for fact in claim.facts
        if fact.basis is not Basis.CONDITION
        for index in free_symbols(fact.statement).values()
        if index.name in bound and index.name not in free_symbols(claim.relation)
    )


def opening_arguments(quantity: Expr) -> tuple[x.Symbol, ...]:
    """The arguments of the quantity that opens a chain, before any bar; also of its logarithm or negative."""
    match quantity:
        case x.Neg(operand=inner) | x.Call(function="log", arguments=(inner,)):
            return opening_arguments(inner)
        case x.Use():
            subscripts = quantity.definition.name.partition("(#")[0].count("#")
            arguments = quantity.arguments[subscripts:]
        case x.Apply():
            arguments = quantity.arguments
        case x.Density():
            arguments = tuple(outcome.value for outcome in quantity.of)
        case x.NormalDensity():
            arguments = (quantity.point,)
        case _:
            arguments = ()
    return tuple(argument for argument in arguments if isinstance(argument, x.Symbol))
