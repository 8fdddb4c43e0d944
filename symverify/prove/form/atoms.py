"""Making atoms, and binding and unbinding their variables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from symverify.core.limits import OverBudgetError
from symverify.prove.form.labelling import candidate_orders
from symverify.prove.form.poly import (
    INTEGER,
    NONNEGATIVE,
    PLACEHOLDERS,
    POSITIVE,
    REAL,
    Atom,
    Head,
    Kind,
    Poly,
    Range,
    Signs,
    Variable,
    fresh_variable,
    term,
)
from symverify.prove.form.workspace import current, spend

_UNBOUNDED = Range(INTEGER)


def make(kind: Kind, *operands: Poly) -> Poly:
    """The atom as it stands, with none of its kind's simplifications."""
    return intern(kind, [operands]).poly


def intern(kind: Kind, spellings: Sequence[Sequence[Poly]], bound: Sequence[Variable] = ()) -> Atom:
    """The one atom for all the `spellings`: lists of operands that give the same value."""
    spend(3)
    places: dict[Variable, int] = {}
    key: list[Any] = [kind, len(spellings)]
    for operands in spellings:
        for operand in operands:
            key.append(operand.outline)
            for variable in operand.variables:
                key.append(places.setdefault(variable, len(places)))
    if bound:
        key.append(tuple([places.setdefault(variable, len(places)) for variable in bound]))
    memo, variables = current().memo, list(places)
    known = memo.get(shape := tuple(key))
    if known is None:
        if len(variables) > len(PLACEHOLDERS):
            raise OverBudgetError("a term has too many indices")
        atom = _canonical(
            kind, spellings, [variable for variable in variables if variable not in bound], bound
        )
        memo[shape] = atom.head, [places[variable] for variable in atom.arguments]
        return atom
    head: Head = known[0]
    return head.at(tuple(map(variables.__getitem__, known[1])))


def _canonical(
    kind: Kind, spellings: Sequence[Sequence[Poly]], free: Sequence[Variable], bound: Sequence[Variable]
) -> Atom:
    best: Any = None
    for operands in spellings:
        for order in candidate_orders(operands, free, bound):
            spend(len(order) * (best is not None))
            names = dict(zip(order, PLACEHOLDERS, strict=False))
            closed = tuple([operand.renamed(names) for operand in operands])
            key = [sorted(operand.terms.items()) for operand in closed]
            if best is None or key < best:
                best, chosen, orders = key, closed, set()
            if key == best:
                orders.add(tuple(order[: len(free)]))
    arguments = min(orders)
    workspace = current()
    head = workspace.heads.get((kind, chosen, len(bound)))
    if head is None:
        symmetries = tuple(sorted(tuple(map(arguments.index, order)) for order in orders))
        head = workspace.heads[kind, chosen, len(bound)] = Head(
            next(workspace.serials), kind, chosen, len(free), len(bound), symmetries * (len(symmetries) > 1)
        )
    return head.at(arguments)


class Index(Kind):
    """The value of a variable."""

    def __str__(self) -> str:
        return "#"

    def bounds(self, atom: Atom) -> Iterator[tuple[Poly, Signs]]:
        sort, lower, upper = atom.arguments[0].range
        signs = POSITIVE if sort == REAL else NONNEGATIVE
        if lower is not None:
            yield atom.poly - lower, signs
        if upper is not None:
            yield upper - atom.poly, signs

    def is_whole(self, atom: Atom) -> bool:
        return atom.arguments[0].range.sort == INTEGER


INDEX = Index()


def value_of(variable: Variable) -> Poly:
    heads = current().heads
    head = heads.get(INDEX)
    if head is None:
        head = heads[INDEX] = Head(0, INDEX, (), 1)
    return head.at((variable,)).alone


def variable_in(poly: Poly) -> Variable | None:
    """The variable, if `poly` is exactly one."""
    atom = poly.atom
    return atom.arguments[0] if atom is not None and atom.kind is INDEX else None


class _Within(Kind):
    """Records a bound variable's range inside the atom that binds it."""

    sort: str
    has_lower: bool
    has_upper: bool


class Binding(Kind):
    """A kind that binds variables in a body. Their ranges do not depend on each other."""

    def close(self, variables: Sequence[Variable], body: Poly) -> Poly:
        """The normal form of this binder over `body`."""
        return bind(self, variables, body)

    def rebuild(self, atom: Atom, change: Callable[[Poly], Poly]) -> Poly:
        variables, body = opened(atom)
        for variable in variables:
            variable.range = variable.range.map(change)
        return self.close(variables, change(body))


def bind(kind: Binding, variables: Sequence[Variable], body: Poly) -> Poly:
    markers = term(sorted([(_marker(variable), 1) for variable in variables]))
    return intern(kind, [(body, markers)], variables).poly


def _marker(variable: Variable) -> Atom:
    memo = current().memo
    head: Head | None = memo.get((_Within, variable.range))
    if head is not None:
        return head.at((variable,))
    sort, lower, upper = variable.range
    operands = (value_of(variable), *ends_of([variable]))
    atom = intern(_Within(sort, lower is not None, upper is not None), [operands])
    if atom.head.arity == 1:
        memo[_Within, variable.range] = atom.head
    return atom


def opened(atom: Atom) -> tuple[list[Variable], Poly]:
    """New variables for those that `atom` binds, and its body in terms of them."""
    body, markers = atom.head.operands
    variables = [fresh_variable(_UNBOUNDED) for _ in range(atom.head.bound)]
    names = dict(zip(PLACEHOLDERS, (*atom.arguments, *variables), strict=False))
    for marker in markers.atoms:
        kind, (index, *ends) = marker.kind, marker.operands
        assert isinstance(kind, _Within)
        lower = ends[0].renamed(names) if kind.has_lower else None
        upper = ends[-1].renamed(names) if kind.has_upper else None
        names[index.variables[0]].range = Range(kind.sort, lower, upper)
    return variables, body.renamed(names)


def ends_of(variables: Sequence[Variable]) -> list[Poly]:
    return [end for variable in variables for end in variable.range[1:] if isinstance(end, Poly)]


class Lambda(Binding):
    """A function of one variable. It is only ever an operand: a vector, a row of a matrix, an integrand."""


def abstracted(variable: Variable, body: Poly) -> Poly:
    return bind(Lambda(), [variable], body)


def applied(function: Poly) -> tuple[list[Variable], Poly]:
    """Open every `Lambda` that `function` is wrapped in."""
    variables: list[Variable] = []
    while (atom := function.atom) is not None and isinstance(atom.kind, Lambda):
        [variable], function = opened(atom)
        variables.append(variable)
    return variables, function


def parts_of(atom: Atom) -> Sequence[Poly]:
    """The operands or, for a binder, its opened body and the ends of its ranges."""
    if not atom.head.bound:
        return atom.operands
    variables, body = opened(atom)
    return [body, *ends_of(variables)]


def inner_atoms(poly: Poly, *, under_binders: bool = False) -> tuple[Atom, ...]:
    """The atoms at every depth, inner ones first. Those under a binder have new variables."""
    if not under_binders:
        return poly.inner_atoms
    found: dict[Atom, None] = {}

    def visit(part: Poly) -> None:
        for atom in part.atoms:
            if atom not in found:
                spend(1)
                for operand in parts_of(atom):
                    visit(operand)
                found[atom] = None

    visit(poly)
    return tuple(found)


def free_atoms(poly: Poly) -> list[Atom]:
    """The atoms at every depth that use no variable bound inside `poly`."""
    free = set(poly.variables)
    return [atom for atom in inner_atoms(poly, under_binders=True) if free.issuperset(atom.arguments)]
