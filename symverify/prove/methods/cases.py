"""Splitting into cases: on the sign of what stands in a bracket, an absolute value or under a power, on a
binary value, and on which factor of an equation is 0.

It cannot split on a value that differs from one term of a sum to the next.
"""

from __future__ import annotations

from collections.abc import Iterator

from symverify.core.expr import Domain
from symverify.prove.form import (
    atoms,
    brackets,
    exponentials,
    knowledge,
    powers,
    signs,
    special,
    substitution,
    symbols,
    trigonometry,
)
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import (
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    ZERO,
    Atom,
    Poly,
    as_poly,
    collect,
)
from symverify.prove.form.workspace import current, note
from symverify.prove.methods.goals import Finish, defined_atoms, vanishing_factors


def split(goal: Poly, finish: Finish) -> bool:
    for atom in defined_atoms(goal):
        if (values := _two_values(atom)) is not None:
            note("splitting into cases")
            return all(_with_value(goal, atom, as_poly(value), finish) for value in values)
        if cases := _sign_cases(atom):
            note("splitting into cases")
            return all(_in_case(goal, finish, case) for case in cases)
    return False


def split_equation(goal: Poly, finish: Finish) -> bool:
    """On the factors of an equation, the roots of a quadratic one, or the brackets in one."""
    wanted = set(atoms.free_atoms(goal))
    equations = [fact for fact in knowledge.instances(goal) if fact.signs == NULL]
    for fact in sorted(equations, key=lambda fact: wanted.isdisjoint(atoms.free_atoms(fact.poly))):
        factors = vanishing_factors(fact.poly)
        roots = _roots(factors[0], wanted) if len(factors) == 1 else [[Known(f, NULL)] for f in factors]
        if roots:
            note("a product is 0 only if a factor is")
            current().used.update(fact.sources)
            with knowledge.knowing(other for other in current().knowledge.facts if other is not fact):
                return all(_in_case(goal, finish, *root) for root in roots)
        for atom in fact.poly.atoms:
            if cases := _sign_cases(atom):
                note("splitting into cases")
                return all(_in_case(goal, finish, case) for case in cases)
    return False


def _roots(equation: Poly, wanted: set[Atom]) -> list[list[Known]]:
    for atom in (atom for atom in equation.atoms if atom in wanted):
        groups = {key[0][1] if key else 0: part for key, part in collect(equation, atom.__eq__).items()}
        a, b, c = (groups.pop(degree, ZERO) for degree in (2, 1, 0))
        is_quadratic = not groups and not any(atom in atoms.free_atoms(part) for part in (a, b, c))
        if is_quadratic and signs.is_nonzero(a):
            square = b * b - a * c * 4
            if signs.of(square) == NEGATIVE:
                return [[Known(square, NONNEGATIVE)]]
            with knowledge.assuming(Known(square, NONNEGATIVE)):
                root = powers.sqrt(square)
            return [
                [Known(square, NONNEGATIVE), Known(a * atom.poly * 2 + b + root * s, NULL)] for s in (1, -1)
            ]
    return []


def _two_values(atom: Atom) -> tuple[int, int] | None:
    if isinstance(atom.kind, symbols.Named) and atom.kind.domain is Domain.BINARY:
        return 0, 1
    return (-1, 1) if isinstance(atom.kind, trigonometry.Alternating) else None


def _sign_cases(atom: Atom) -> list[Known]:
    cases: tuple[int, ...]
    if isinstance(atom.kind, (brackets.Step, exponentials.Power)):
        operand, cases = atom.operands[0], (POSITIVE, NEGATIVE, NULL)
    elif isinstance(atom.kind, brackets.Delta):
        operand, cases = atom.operands[0], (NONZERO, NULL)
    elif isinstance(atom.kind, powers.Abs):
        operand, cases = atom.operands[0], (NONNEGATIVE, NEGATIVE)
    elif isinstance(atom.kind, special.Binomial):
        operand, cases = atom.operands[0] + 1, (POSITIVE, NEGATIVE | NULL)
    else:
        return []
    known = signs.of(operand)
    possible = [Known(operand, case & known) for case in cases if case & known]
    return possible if len(possible) > 1 else []


def _with_value(goal: Poly, atom: Atom, value: Poly, finish: Finish) -> bool:
    def change(poly: Poly) -> Poly:
        return substitution.replace_atom(poly, atom, value)

    with knowledge.rewriting(change):
        return is_impossible() or finish(change(goal))


def _in_case(goal: Poly, finish: Finish, *case: Known) -> bool:
    with knowledge.assuming(*case), knowledge.rewriting(_settled):
        return is_impossible() or finish(substitution.simplified(goal))


def _settled(poly: Poly) -> Poly:
    has_cases = poly.has((brackets.Bracket, powers.Abs, exponentials.Power))
    return substitution.simplified(poly) if has_cases else poly


def is_impossible() -> bool:
    """Whether the hypotheses plainly contradict each other."""
    for fact in _ground_facts():
        if not signs.of(fact.poly) & fact.signs:
            current().used.update(fact.sources)
            return True
    return False


def _ground_facts() -> Iterator[Known]:
    return (fact for fact in reversed(current().knowledge.facts) if not fact.variables)
