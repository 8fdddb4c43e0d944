"""Random variables as atoms.

A random variable is a function of the *world*, its first operand. An expectation binds a world, so nothing
that is assumed of the present one, such as a case `X > 0`, reaches inside it. Forms in a world are equal
almost surely: they may differ where a continuous variable takes one particular value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from symverify.prove.form import atoms, signs
from symverify.prove.form.poly import (
    ANY_SIGN,
    INTEGER,
    NONNEGATIVE,
    ONE,
    POSITIVE,
    REAL,
    ZERO,
    Atom,
    Kind,
    Poly,
    Range,
    Rational,
    Signs,
    Variable,
    fresh_variable,
)
from symverify.prove.form.workspace import NoRuleError, spend

CHANCE = "#chance"
ARBITRARY, CORRELATED = "Arbitrary", "Correlated"
GAUSSIAN = ("Normal", CORRELATED)
SYMMETRIC = ("Normal", "Laplace", "Cauchy")
"""These are kept standard: the written variable is its location plus its scale times the draw."""
COUNTS = ("Bernoulli", "Binomial", "Poisson")

Key = tuple[str, tuple[Poly, ...] | None]
"""A name, and which member of its family; `None` stands for many members."""


class Law(NamedTuple):
    name: str
    parameters: tuple[Poly, ...] = ()

    @property
    def support(self) -> Range:
        match self.name, self.parameters:
            case "Uniform", (low, high):
                return Range(REAL, low, high)
            case "Beta", _:
                return Range(REAL, ZERO, ONE)
            case "Gamma", _:
                return Range(REAL, ZERO)
            case "Bernoulli", _:
                return Range(INTEGER, ZERO, ONE)
            case "Binomial", (trials, _):
                return Range(INTEGER, ZERO, trials)
            case "Poisson", _:
                return Range(INTEGER, ZERO)
        return Range(REAL)


class Draw(Kind):
    """The operands are the world, the family's indices, an index for each long side, and the parameters.

    A `Correlated` draw is a Gaussian vector with mean 0, and its parameter is its covariance.
    """

    reducible = True
    is_member = True

    name: str
    law: str
    family: int = 0
    sides: int = 0
    ancestors: frozenset[str] = frozenset()

    def __str__(self) -> str:
        return self.name

    def reduced(self, atom: Atom, exponent: Rational) -> Poly | None:
        return atom.poly if exponent != 1 and self.law == "Bernoulli" else None

    def derive(self, atom: Atom, derivative: Callable[[Poly], Poly]) -> Poly:
        """Only a mean lets a law vary, and it accounts for a change of covariance itself."""
        is_moved = self.law != CORRELATED and any(map(derivative, law_of(atom).parameters))
        if is_moved or any(map(derivative, place_of(atom))):
            raise NoRuleError("there is no rule for this derivative of an expectation")
        return ZERO

    def signs(self, atom: Atom) -> Signs:
        if self.law in COUNTS:
            return NONNEGATIVE
        lower = law_of(atom).support.lower
        return POSITIVE if lower is not None and signs.is_nonnegative(lower) else ANY_SIGN

    def bounds(self, atom: Atom) -> Iterator[tuple[Poly, Signs]]:
        sort, lower, upper = law_of(atom).support
        known = POSITIVE if sort == REAL else NONNEGATIVE
        if lower is not None:
            yield atom.poly - lower, known
        if upper is not None:
            yield upper - atom.poly, known

    def is_whole(self, atom: Atom) -> bool:
        return self.law in COUNTS


def new_world() -> Variable:
    return fresh_variable(Range(CHANCE))


def kind_of(draw: Atom) -> Draw:
    kind = draw.kind
    assert isinstance(kind, Draw)
    return kind


def place_of(draw: Atom) -> tuple[Poly, ...]:
    """The family's indices, then the entry's."""
    kind = kind_of(draw)
    return draw.operands[1 : 1 + kind.family + kind.sides]


def law_of(draw: Atom) -> Law:
    return Law(kind_of(draw).law, draw.operands[1 + len(place_of(draw)) :])


def is_draw(atom: Atom, world: Variable) -> bool:
    return isinstance(atom.kind, Draw) and world in atom.operands[0].variables


def draws_in(poly: Poly, world: Variable, *, with_parents: bool = True) -> list[Atom]:
    """The draws at any depth. One whose index is bound inside `poly` has a new variable for it."""
    found: dict[Atom, None] = {}

    def visit(part: Poly) -> None:
        for atom in part.atoms:
            if world in atom.arguments and atom not in found:
                spend()
                if is_draw(atom, world):
                    found[atom] = None
                if with_parents or atom not in found:
                    for operand in atoms.parts_of(atom):
                        visit(operand)

    visit(poly)
    return list(found)


def keys_in(poly: Poly, world: Variable, *, with_parents: bool = True) -> frozenset[Key]:
    def key(draw: Atom) -> Key:
        member = place_of(draw)[: kind_of(draw).family]
        is_one = all(v in poly.variables and v != world for index in member for v in index.variables)
        return kind_of(draw).name, member if is_one else None

    return frozenset(map(key, draws_in(poly, world, with_parents=with_parents)))
