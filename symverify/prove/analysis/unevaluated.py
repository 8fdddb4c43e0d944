"""Atoms for the integrals and series that have no closed form here.

A smooth integrand on a finite range is split over its terms. Any other stays whole, since its terms need not
converge alone. Nothing is differentiated under an improper integral or a series.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from symverify.prove.analysis import algebra, smoothness
from symverify.prove.form import atoms, factoring, signs, sums, symbols
from symverify.prove.form.poly import (
    NEGATIVE,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Poly,
    Signs,
    Variable,
    multiply,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, note


class Primitive(smoothness.Entire):
    """The integral from 0 to the second operand of the first, a function that is smooth on the whole line."""

    def build(self, *operands: Poly) -> Poly:
        [variable], body = atoms.applied(operands[0])
        return primitive(variable, body, operands[1])

    def derive(self, atom: Atom, derivative: Callable[[Poly], Poly]) -> Poly:
        function, end = atom.operands
        [variable], body = atoms.applied(function)
        note("the fundamental theorem of calculus")
        return algebra.put(body, variable, end) * derivative(end) + primitive(variable, derivative(body), end)

    def signs(self, atom: Atom) -> Signs:
        return signs.times(sign_of_whole(atoms.applied(atom.operands[0])[1]), signs.of(atom.operands[1]))


def sign_of_whole(body: Poly) -> Signs:
    """Of an integral, series or mean of the body, over a range that is not empty."""
    known = signs.of(body)
    return signs.plus(known, known)


def primitive(variable: Variable, body: Poly, end: Poly) -> Poly:
    """The body must be smooth on the whole line, as a formula."""
    free = algebra.real_between()
    groups = algebra.varying(body.renamed({variable: free}), free)
    return total(_primitive_of_term(free, term(monomial), end) * part for monomial, part in groups.items())


def _primitive_of_term(variable: Variable, body: Poly, end: Poly) -> Poly:
    if not end or variable not in body.variables:
        return end * body
    indices, inner = sums.opened_sums(next(iter(body.terms)))
    if indices:
        return sums.sum_over(indices, primitive(variable, inner, end))
    if (line := _argument_line(variable, body)) is None:
        return atoms.make(Primitive(), atoms.abstracted(variable, body), end)
    start, slope = line
    moved = algebra.put(body, variable, (atoms.value_of(variable) - start) / slope) / slope
    return primitive(variable, moved, start + slope * end) - primitive(variable, moved, start)


def _argument_line(variable: Variable, body: Poly) -> tuple[Poly, Poly] | None:
    """The start and slope of the first arbitrary function's argument, unless one such is the variable."""
    uses = [
        ((atom.kind.name, place), operand)
        for atom in atoms.inner_atoms(body)
        if isinstance(atom.kind, symbols.Applied)
        for place, operand in enumerate(atom.operands[: atom.kind.arity])
        if variable in operand.variables
    ]
    first = [operand for rank, operand in uses if rank == min(rank for rank, _ in uses)]
    if len(set(first)) != 1 or first[0] == atoms.value_of(variable):
        return None
    line = algebra.polynomial(first[0], variable, 1)
    if line is None or len(line[1]) != 1 or signs.of(line[1]) not in (POSITIVE, NEGATIVE):
        return None
    note("a change of variable")
    return line[0], line[1]


class Unevaluated(atoms.Binding):
    """Its range is not empty."""

    continuous = False

    def close(self, variables: Sequence[Variable], body: Poly) -> Poly:
        """Only a factor that is not 0 comes out, since the rest need not converge where it is."""
        [variable] = variables
        if not body or signs.is_complex(body):
            return atoms.bind(self, variables, body) if body else ZERO
        value, factors = factoring.factor(body)
        if not value:
            return ZERO
        fixed = [b**e for b, e in factors if variable not in b.variables and signs.is_nonzero(b)]
        scale = multiply(fixed) * value
        return scale * atoms.bind(self, variables, body if scale == ONE else algebra.cancelled(body / scale))

    def signs(self, atom: Atom) -> Signs:
        return sign_of_whole(atoms.opened(atom)[1])

    def is_defined(self, atom: Atom) -> bool:
        return False


class Series(Unevaluated):
    pass


class Integral(Unevaluated):
    def derive(self, atom: Atom, derivative: Callable[[Poly], Poly]) -> Poly:
        [variable], body = atoms.opened(atom)
        _, lower, upper = variable.range
        inside = derivative(body)
        moving = [
            (end, side) for end, side in ((lower, -1), (upper, 1)) if end is not None and derivative(end)
        ]
        is_valid = all(kind.continuous for kind in body.kinds) and all(
            smoothness.at(body, variable, end) for end, _ in moving
        )
        if not is_valid or (inside and not is_proper(variable, body)):
            raise NoRuleError(
                "a derivative passes only under an integral of a smooth function on a finite range"
            )
        note("the Leibniz rule")
        edges = total(algebra.put(body, variable, end) * derivative(end) * side for end, side in moving)
        return edges + integral(variable, inside)


def is_proper(variable: Variable, body: Poly) -> bool:
    ends = variable.range[1:]
    return all(isinstance(end, Poly) and smoothness.at(body, variable, end) for end in ends) and (
        smoothness.throughout(body, variable)
    )


def integral(variable: Variable, body: Poly) -> Poly:
    """Over the variable's range, which is not empty."""
    _, lower, upper = variable.range
    if lower is not None and upper is not None and smoothness.everywhere(body, variable):
        return primitive(variable, body, upper) - primitive(variable, body, lower)
    if (line := _argument_line(variable, body)) is not None:
        start, slope = line
        side = 1 if signs.is_positive(slope) else -1
        inner = algebra.real_between(*(e if e is None else start + slope * e for e in (lower, upper)[::side]))
        body = algebra.put(body, variable, (atoms.value_of(inner) - start) / slope) / slope * side
        variable = inner
    return Integral().close([variable], body)
