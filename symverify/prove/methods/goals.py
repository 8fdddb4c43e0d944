"""What the methods share. A goal is a form that is defined under the hypotheses, and is to be shown 0."""

from __future__ import annotations

from collections.abc import Callable

from symverify.prove.form import atoms, brackets, extrema, factoring, products, signs, sums
from symverify.prove.form.poly import ZERO, Atom, Poly, Variable, multiply
from symverify.prove.form.workspace import current

Finish = Callable[[Poly], bool]
"""Shows, under the hypotheses then in force, what a method has reduced its goal to."""

_FINITE_BINDERS = (sums.Sum, products.Product, extrema.Maximum)


def defined_atoms(goal: Poly) -> list[Atom]:
    """The atoms at every depth that use no bound variable and are defined wherever the goal is."""
    found: dict[Atom, None] = {}
    free = set(goal.variables)

    def visit(poly: Poly, is_evaluated: bool) -> None:
        for atom in poly.atoms:
            if atom in found:
                continue
            if atom.head.bound:
                variables, body = atoms.opened(atom)
                is_total = isinstance(atom.kind, (*_FINITE_BINDERS, atoms.Lambda))
                visit(body, is_evaluated and is_total and all(signs.is_inhabited(v.range) for v in variables))
                for end in atoms.ends_of(variables):
                    visit(end, is_evaluated)
            else:
                for position, operand in enumerate(atom.operands):
                    visit(
                        operand, is_evaluated and not (position and isinstance(atom.kind, brackets.Guarded))
                    )
            if free.issuperset(atom.arguments) and (is_evaluated or signs.is_defined(atom.poly)):
                found[atom] = None

    visit(goal, True)
    return list(found)


def vanishing_factors(poly: Poly) -> list[Poly]:
    """The factors that may be 0. The form is 0 exactly where one of them is."""
    value, factors = factoring.factor(poly)
    if not value:
        return [ZERO]
    return [base for base, exponent in factors if exponent > 0 and not signs.is_nonzero(base)]


def essence(poly: Poly) -> Poly:
    """A form without denominators or repeated factors that is 0 exactly where `poly` is."""
    return factoring.numerator(multiply(vanishing_factors(poly))) if poly else poly


def is_arbitrary(index: Variable, goal: Poly) -> bool:
    """Whether the goal is claimed, under the same hypotheses, for every value of the index."""
    polys = [fact.poly for fact in current().knowledge.facts]
    ends = atoms.ends_of([variable for poly in polys for variable in poly.variables])
    return not any(index in poly.variables for poly in (*polys, *ends)) and signs.is_defined(goal)
