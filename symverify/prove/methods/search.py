"""The order in which the methods are tried on an equation, and the share of the budget that each gets."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.prove import generalities
from symverify.prove.form import atoms, digits, factoring, powers, signs, substitution
from symverify.prove.form.poly import NULL, Poly
from symverify.prove.form.workspace import current
from symverify.prove.methods import (
    aligning,
    binomial_sums,
    calculus,
    cases,
    congruence,
    eigenbasis,
    ideal,
    induction,
    injections,
    low_rank,
    multiplying,
    solving,
    squares,
    termwise,
)
from symverify.prove.methods.goals import Finish
from symverify.prove.methods.schedule import Effort, Method, Path, allowed, first_to_succeed
from symverify.prove.probability import pointwise

NORMAL_FORM = "normal form"


def _split_deltas(goal: Poly, finish: Finish) -> bool:
    return (split := digits.with_deltas_split(goal)) != goal and finish(split)


def _by_real_arithmetic(goal: Poly, finish: Finish) -> bool:
    """For what equations and inequalities say together, such as the one root that a bound leaves."""
    from symverify.prove.order import real_arithmetic

    stated = [fact for fact in current().knowledge.facts if len(fact.poly) > 1 and not fact.variables]
    return bool(stated) and not goal.has(atoms.Binding) and real_arithmetic.has_sign(goal, NULL)


_METHODS: Sequence[Method[Poly]] = (
    Method("combining equations", ideal.rewrite, 0.1, 1, is_quick=True),
    Method(NORMAL_FORM, _split_deltas, 0.9, 1, is_quick=True, is_final=True),
    Method("a statement for all values", generalities.instantiate, 0.9, 2, is_quick=True, is_final=True),
    Method("taking logarithms", injections.take_logarithms, 0.9, 2, is_quick=True, is_final=True),
    Method("closed forms of sums", binomial_sums.sum_rows, 0.8, 1, is_quick=True),
    Method("induction", induction.induct_if_typical, 0.5, 1, is_quick=True),
    Method(NORMAL_FORM, aligning.align, 0.6, 2, is_quick=True),
    Method(NORMAL_FORM, calculus.tidy_exponents, 0.6, 1, is_quick=True),
    Method("combining integrals or series", calculus.merge, 0.6, 2),
    Method("substitution", solving.substitute_solution, 0.7, 12, is_quick=True),
    Method("matrix identities", multiplying.multiply_through, 0.2, 1, is_quick=True),
    Method("matrix identities", low_rank.relate_matrices, 0.7, 2, is_quick=True),
    Method("matrix identities", multiplying.multiply_equations, 0.3, 1, is_quick=True),
    Method("combining equations", ideal.combine, 0.3, 1),
    Method("cases", cases.split, 0.7, 8, is_quick=True),
    Method("cases", cases.split_equation, 0.4, 3, is_quick=True),
    Method("applying a function to both sides", injections.apply_function, 0.5, 3, is_quick=True),
    Method("comparing terms", termwise.compare_terms, 0.4, 3, is_quick=True),
    Method("definitions", pointwise.integrate_means, 0.4, 1, is_quick=True),
    Method("comparing terms", pointwise.merge_means, 0.4, 2, is_quick=True),
    Method("comparing arguments", congruence.merge_atoms, 0.3, 2),
    Method("combining equations", aligning.align_with_equations, 0.3, 1),
    Method("combining equations", squares.separate_terms, 0.3, 1),
    Method("an eigenbasis", eigenbasis.change_basis, 0.4, 1),
    Method("real arithmetic", _by_real_arithmetic, 0.3, 1),
    Method("induction", induction.induct, 0.9, 2),
)


class ProofSearch:
    def __init__(self, effort: Effort = Effort.QUICK, thorough: bool = False) -> None:
        self.effort = effort
        self._methods = allowed(_METHODS, effort)
        self.method = NORMAL_FORM
        """The first method other than the normal form that the proof took."""

    def vanishes(self, poly: Poly) -> bool:
        """Whether the form is shown to be 0 wherever it is defined and the hypotheses hold."""
        return not poly or self._vanishes(substitution.simplified(poly), ())

    def _vanishes(self, poly: Poly, path: Path[Poly]) -> bool:
        goal = factoring.numerator(poly)
        if not goal:
            return True
        if signs.is_complex(goal):
            return all(self._vanishes(part, path) for part in powers.real_and_imaginary(goal))
        known = signs.of(goal)
        if known == NULL or (not known & NULL and not current().knowledge.equations):
            return not known & ~NULL
        method = first_to_succeed(self._methods, goal, path, self._vanishes)
        if method is not None and method.name != NORMAL_FORM:
            self.method = method.name
        return method is not None
