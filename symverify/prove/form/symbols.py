"""The atoms that have no rules of their own: variables of the claim, and arbitrary functions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import field

from symverify.core import expr as x
from symverify.core.expr import Domain, Property
from symverify.prove.form import atoms, brackets, substitution, sums
from symverify.prove.form.poly import (
    ANY_SIGN,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    Atom,
    Kind,
    Poly,
    Rational,
    Signs,
    multiply,
    total,
)
from symverify.prove.form.workspace import NoRuleError


class Named(Kind):
    """An entry of a variable. The operands are its family's indices, then an index for each long side."""

    reducible = True
    is_member = True

    name: str
    shape: x.Shape = x.SCALAR
    side: Poly | None = None
    """The size of a square matrix."""
    domain: Domain = Domain.REAL
    properties: Property = Property.NONE
    part: str = ""
    """Which part of a complex variable, or which stand-in for the variable, this is."""
    height: Poly | None = None
    """The number of rows of a matrix that is not square and has orthonormal columns."""

    def __str__(self) -> str:
        return self.name + self.part

    def build(self, *operands: Poly) -> Poly:
        if Property.SYMMETRIC not in self.properties:
            return atoms.make(self, *operands)
        *family, row, column = operands
        if Property.DIAGONAL in self.properties:
            return brackets.delta(row - column) * atoms.make(self, *family, row, row)
        return atoms.intern(self, [operands, (*family, column, row)]).poly

    def reduced(self, atom: Atom, exponent: Rational) -> Poly | None:
        return atom.poly if exponent != 1 and self.domain is Domain.BINARY else None

    def signs(self, atom: Atom) -> Signs:
        if self.domain is Domain.NATURAL:
            return POSITIVE
        if self.properties and atom.operands[-1] == atom.operands[-2]:
            if Property.POSITIVE_DEFINITE in self.properties:
                return POSITIVE
            if Property.DIAGONAL | Property.INVERTIBLE in self.properties:
                return NONZERO
            if Property.POSITIVE_SEMIDEFINITE in self.properties:
                return NONNEGATIVE
        return NONNEGATIVE if self.domain is Domain.BINARY else ANY_SIGN

    def bounds(self, atom: Atom) -> Iterator[tuple[Poly, Signs]]:
        if self.domain is Domain.NATURAL:
            yield atom.poly - 1, NONNEGATIVE
        elif self.domain is Domain.BINARY:
            yield 1 - atom.poly, NONNEGATIVE

    def is_whole(self, atom: Atom) -> bool:
        return self.domain in (Domain.INTEGER, Domain.NATURAL, Domain.BINARY)


def by_entry(kind: Kind, target: Sequence[Poly]) -> substitution.Derivation:
    """Differentiation by the atom of this kind whose operands are `target`."""

    def direct(atom: Atom) -> Poly | None:
        if atom.kind != kind:
            return None
        return multiply(brackets.delta(own - other) for own, other in zip(atom.operands, target, strict=True))

    return substitution.Derivation(lambda atom: kind in atom.head.kinds, direct)


class Slot(Kind):
    """One differentiation by the argument at `position`, at the entry that the operands give."""

    position: int


class Smooth(Kind):
    """A smooth function of its first `arity` operands. The last is the product of its `Slot`s."""

    name: str
    arity: int

    def derive(self, atom: Atom, derivative: Callable[[Poly], Poly]) -> Poly:
        *operands, slots = atom.operands
        if any(map(derivative, operands[self.arity :])):
            raise NoRuleError(f"{self.name} is not a smooth function of this variable")
        parts = []
        for position, argument in enumerate(operands[: self.arity]):
            variables, body = atoms.applied(argument)
            if change := derivative(body):
                slot = atoms.make(Slot(position), *map(atoms.value_of, variables))
                parts.append(sums.sum_over(variables, self.build(*operands, slots * slot) * change))
        return total(parts)


class Applied(Smooth):
    """An entry of an arbitrary function. Its indices stand between its arguments and its slots."""

    shape: x.Shape = x.SCALAR
    layout: tuple[x.Shape, ...] = field(default=())

    def __str__(self) -> str:
        return self.name


def slots_of(atom: Atom) -> list[Atom]:
    """The differentiations of a `Smooth` atom, with repeats."""
    [(monomial, _)] = atom.operands[-1]
    return [slot for slot, times in monomial for _ in range(int(times))]
