"""How a form uses an index, which decides whether the index can disappear into matrix notation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from symverify.core import expr as x
from symverify.core.functions import FUNCTIONS
from symverify.core.shapes import shape_of
from symverify.core.unfold import unfold
from symverify.prove import writing
from symverify.prove.form import atoms, brackets, exponentials, matrices, ranges, signs, sums, symbols
from symverify.prove.form.matrix_powers import MatrixPower
from symverify.prove.form.poly import INTEGER, ONE, ZERO, Atom, Poly, Variable, fresh_variable, term, total
from symverify.prove.lowering import Scope
from symverify.prove.probability import draws, expectations
from symverify.prove.simplify.familiar import Familiar, Function


def _places(atom: Atom) -> tuple[Sequence[Poly], Sequence[Poly]] | None:
    """Of an entry of a matrix: the operands that say which matrix, and those that say which entry."""
    match kind := atom.kind:
        case symbols.Named():
            count = _long_sides(kind.shape)
        case Familiar():
            count = _long_sides(shape_of(kind.node))
        case matrices.Inverse() | MatrixPower():
            count = 2
        case symbols.Applied():
            slots = [place for slot in symbols.slots_of(atom) for place in slot.operands]
            return atom.operands[: kind.arity], [*atom.operands[kind.arity : -1], *slots]
        case draws.Draw():
            return draws.place_of(atom)[: kind.family], draws.place_of(atom)[kind.family :]
        case _:
            return None
    split = len(atom.operands) - count
    return atom.operands[:split], atom.operands[split:]


def _long_sides(shape: x.Shape) -> int:
    return sum(size != x.ONE for size in shape)


def is_a_place(atom: Atom, index: Variable) -> bool:
    """Whether the atom is an entry of a matrix, and the index runs over a whole side of it."""
    found = _places(atom)
    if found is None or any(index in operand.variables for operand in found[0]) or index.range.lower != ONE:
        return False
    if any(index in place.variables and atoms.variable_in(place) != index for place in found[1]):
        return False
    shape = shape_of(atom.kind.node) if isinstance(atom.kind, Familiar) else getattr(atom.kind, "shape", ())
    sizes = [Scope().entry(unfold(size)) for size in shape if size != x.ONE]
    pairs = zip(found[1], sizes, strict=False)
    return all(size == index.range.upper for place, size in pairs if index in place.variables)


def function_of(atom: Atom) -> str | None:
    """The name of the built-in function of one argument that the atom is."""
    if isinstance(atom.kind, Function):
        return atom.kind.name if atom.kind.name in FUNCTIONS else None
    if isinstance(atom.kind, exponentials.Log):
        return "log" if signs.is_nonnegative(atom.operands[0]) else None
    return writing.CALLS.get(type(atom.kind)) if not atom.head.bound and len(atom.operands) == 1 else None


def is_entrywise(poly: Poly, sides: Iterable[Variable | None]) -> bool:
    """Whether one of these indices stands inside a function, a root or a denominator."""
    moving = {side for side in sides if side is not None}
    return any(
        exponent < 0 or exponent.denominator != 1 or not _is_linear(atom, moving)
        for monomial in poly.terms
        for atom, exponent in monomial
        if not moving.isdisjoint(atom.arguments)
    )


def _is_linear(atom: Atom, moving: set[Variable]) -> bool:
    if isinstance(atom.kind, (sums.Sum, expectations.Expected)):
        return not is_entrywise(atoms.opened(atom)[1], moving)
    is_entry = all(is_a_place(atom, index) for index in moving.intersection(atom.arguments))
    return is_entry or isinstance(atom.kind, brackets.Delta)


def must_be_written(atom: Atom, index: Variable, body: Poly) -> bool:
    """Whether the index numbers a family, is used as a number, or runs over part of a side."""

    def needs_it(part: Atom) -> bool:
        if index not in part.arguments or is_a_place(part, index):
            return False
        if part.kind is atoms.INDEX or (
            _places(part) is not None and not isinstance(part.kind, symbols.Applied)
        ):
            return True
        return any(needs_it(inner) for operand in atoms.parts_of(part) for inner in operand.atoms)

    return index.range.sort != INTEGER or index.range.lower != ONE or any(map(needs_it, body.atoms))


def is_written_sum(atom: Atom) -> bool:
    if not isinstance(atom.kind, sums.Sum):
        return False
    variables, body = atoms.opened(atom)
    return any(must_be_written(atom, variable, body) for variable in variables)


def under_one_sum(
    poly: Poly, wanted: Callable[[Atom, Variable, Poly], bool], absorbs: bool
) -> tuple[Variable, Poly, Poly] | None:
    """An index, a body and a rest: the terms with one sum over a wanted index of one range are gathered.

    With `absorbs`, so is a term with no such sum that is a multiple of the length of the range.
    """
    index, bodies, others = None, [], []
    for monomial, value in poly:
        opened = [
            (atom, power, *atoms.opened(atom)) for atom, power in monomial if isinstance(atom.kind, sums.Sum)
        ]
        found = [
            (atom, power, variables, body, own[0])
            for atom, power, variables, body in opened
            if (own := [v for v in variables if v.range.sort == INTEGER and wanted(atom, v, body)])
        ]
        if len(found) == 1 and found[0][1] == 1 and (index is None or index.range == found[0][4].range):
            atom, _, variables, body, variable = found[0]
            index = index or fresh_variable(variable.range)
            inner = sums.sum_over([v for v in variables if v != variable], body.renamed({variable: index}))
            bodies.append(inner * term([factor for factor in monomial if factor[0] != atom], value))
        else:
            others.append((monomial, value, bool(found)))
    if index is None:
        return None
    lower, upper = ranges.ends(index.range)
    count = upper - lower + 1
    absorbed = [
        term(monomial, value)
        for monomial, value, has_sum in others
        if absorbs and not has_sum and dict(monomial).get(count.atom, 0) >= 1  # type: ignore[arg-type]
    ]
    if absorbs and not absorbed:
        return None
    rest = total(term(monomial, value) for monomial, value, _ in others) - total(absorbed)
    return index, total(bodies) + (total(absorbed) / count if absorbed else ZERO), rest
