"""What a derivation has established so far, and so what each new claim may rest on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.expr import Expr
from symverify.core.reasons import Doubt
from symverify.core.reasons.argument import ArgumentDoubt
from symverify.core.traverse import free_symbols
from symverify.script.names import DeclaredName, check_same, names_in, walk_through_definitions

_LEMMAS = 8


class Established:
    def __init__(self) -> None:
        self.facts: list[Fact] = []
        self.results: list[x.Relation] = []
        self._names: dict[str, DeclaredName] = {}

    def declare(self, expr: Expr) -> None:
        """The page has one thing for each name, though SymPy allows several."""
        for name in names_in(expr):
            check_same(self._names.setdefault(name, name), name)
            if name.facts:
                self.declare(x.And(name.facts))

    def claim(self, relation: x.Relation, facts: Iterable[Fact], vary: tuple[x.Symbol, ...]) -> Claim:
        """With only the facts and results that bear on it, so that an edit elsewhere leaves it as it is."""
        stated = _connected(relation, list(dict.fromkeys(facts)))
        declared = self._declared_facts(relation, *(fact.statement for fact in stated))
        names = _variables(relation)
        earlier = [result for result in dict.fromkeys(self.results) if names & _variables(result)]
        lemmas = tuple(map(Claim, earlier[-_LEMMAS:]))
        return Claim(relation, tuple(dict.fromkeys((*declared, *stated))), vary, lemmas)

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
            case x.Random():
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
