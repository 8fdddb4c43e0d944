"""Atoms that are entries of a vector or matrix that can be written: `A_ij`, `(A⁻¹)_ij`, `(∇f)_i`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.shapes import shape_of
from symverify.core.traverse import fresh_symbol, substitute
from symverify.prove.form import atoms, matrices, symbols
from symverify.prove.form.matrix_powers import MatrixPower
from symverify.prove.form.poly import Atom, Poly, Variable
from symverify.prove.form.workspace import NoRuleError
from symverify.prove.probability import draws
from symverify.prove.simplify.familiar import Familiar
from symverify.prove.simplify.trees import length, transposed

Write = Callable[[Poly, Variable | None, Variable | None], Expr]
"""A form as a matrix with this row and this column."""


class Indexed(NamedTuple):
    matrix: Expr
    places: Sequence[Poly]
    """One for each long side."""
    is_symmetric: bool = False


def as_indexed(atom: Atom, write: Write, random: Mapping[str, x.Random]) -> Indexed | None:
    def scalars(polys: Sequence[Poly]) -> tuple[Expr, ...]:
        return tuple(write(poly, None, None) for poly in polys)

    match kind := atom.kind:
        case symbols.Named(part=""):
            count = len(atom.operands) - sum(size != x.ONE for size in kind.shape)
            symbol = x.Symbol(kind.name, scalars(atom.operands[:count]), kind.shape, kind.domain)
            return Indexed(symbol, atom.operands[count:], x.Property.SYMMETRIC in kind.properties)
        case Familiar():
            values = zip(kind.indices, scalars(atom.operands[: len(kind.indices)]), strict=True)
            node = substitute(kind.node, {index.name: value for index, value in values if value != index})
            is_variance = isinstance(node, x.Covariance) and node.right is None
            return Indexed(node, atom.operands[len(kind.indices) :], is_variance)
        case matrices.Inverse() | MatrixPower():
            matrix, is_flipped, is_symmetric = square_of(atom.operands[0], write)
            exponent = -x.ONE if isinstance(kind, matrices.Inverse) else write(atom.operands[1], None, None)
            return Indexed(matrix**exponent, atom.operands[-2:][:: -1 if is_flipped else 1], is_symmetric)
        case symbols.Applied():
            return _application(atom, kind, write)
        case draws.Draw() if kind.name in random:
            model, place = random[kind.name], draws.place_of(atom)
            if (kind.law in draws.SYMMETRIC or kind.law == draws.CORRELATED) and not _is_standard(model):
                raise NoRuleError("an expectation has no closed form")
            return Indexed(model.replace(indices=scalars(place[: kind.family])), place[kind.family :])
    return None


def _is_standard(variable: x.Random) -> bool:
    """Whether the variable is its own noise, which is what the normal form draws."""
    location, spread = variable.parameters
    is_centred = location == x.ZERO or (isinstance(location, x.Filled) and not location.value)
    return is_centred and (spread == x.ONE or isinstance(spread, x.Identity))


def square_of(function: Poly, write: Write) -> tuple[Expr, bool, bool]:
    """The shorter of the matrix and its transpose; whether it is the transpose; whether they are equal."""
    square = matrices.unpacked(function)
    own = write(square.body, square.row, square.column)
    if square.closed() == square.transposed().closed():
        return own, False, True
    other = write(square.body, square.column, square.row)
    return (other, True, False) if length(other) < length(own) else (own, False, False)


def _application(atom: Atom, kind: symbols.Applied, write: Write) -> Indexed:
    arguments = []
    for operand, shape in zip(atom.operands, kind.layout, strict=False):
        variables, body = atoms.applied(operand)
        row, column = (None if size == x.ONE else variables.pop(0) for size in shape)
        arguments.append(write(body, row, column))
    node: Expr = x.Apply(kind.name, tuple(arguments), kind.shape)
    slots = symbols.slots_of(atom)
    places = [*atom.operands[kind.arity : -1], *(place for slot in slots for place in slot.operands)]
    positions = [slot.kind.position for slot in slots if isinstance(slot.kind, symbols.Slot)]
    if len(places) > 2:
        raise NoRuleError("a derivative has more than two indices")
    if set(positions) == {kind.arity - 1}:
        is_hessian = len(slots) == 2 and kind.shape == x.SCALAR
        return Indexed(x.Prime(node, len(slots)), places, is_hessian and len(places) == 2)
    names = {
        p: fresh_symbol(x.Symbol(f"u_{{{p + 1}}}", shape=shape_of(arguments[p])), node) for p in positions
    }
    node = node.replace(arguments=tuple(names.get(p, each) for p, each in enumerate(arguments)))
    for position in positions:
        node = x.Derivative(node, names[position])
    for position, name in names.items():
        is_alone = isinstance(arguments[position], x.Symbol) and arguments.count(arguments[position]) == 1
        node = (
            substitute(node, {name.name: arguments[position]})
            if is_alone
            else x.At(node, name, arguments[position])
        )
    return Indexed(node, places)


def entry_of(indexed: Indexed, places: Sequence[Expr | None]) -> Expr:
    """A place that is `None` is kept. What is left with one index is a column."""
    matrix, left = indexed.matrix, list(places)
    row, column = (x.ONE if size == x.ONE else left.pop(0) for size in shape_of(matrix))
    entry = (
        matrix
        if {row, column} <= {None, x.ONE} and all(p is None for p in places)
        else x.Entry(matrix, row, column)
    )
    return transposed(entry) if column is None and row is not None else entry
