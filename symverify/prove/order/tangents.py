"""The tangent line method, which gives Jensen's inequality, AM–GM, Gibbs' and the log-sum inequality.

Each term is bounded below by its tangent at the point where equality would hold, measured along a second sum
that is known. That point is guessed to be constant, or proportional to the terms of another sum; it cannot
find any other, or use two constraints on one unknown at once.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from symverify.prove.analysis import algebra, smoothness
from symverify.prove.form import atoms, signs, substitution, sums, symbols
from symverify.prove.form.poly import ONE, ZERO, Atom, Poly, Variable, fresh_variable
from symverify.prove.form.workspace import NoRuleError, note
from symverify.prove.methods.goals import defined_atoms
from symverify.prove.order import summands, termwise
from symverify.prove.order.goals import Finish, Goal, any_of

_MOST_TANGENTS = 8


def by_tangents(goal: Goal, finish: Finish) -> bool:
    note("a convex function lies above its tangent")
    return any_of(
        (partial(_by_parts, *parts, finish) for parts in islice(_reductions(goal), _MOST_TANGENTS)), 0.4
    )


def _by_parts(pointwise: Goal, remainder: Goal, finish: Finish) -> bool:
    return finish(remainder) and finish(pointwise)


def _reductions(goal: Goal) -> Iterator[tuple[Goal, Goal]]:
    found = list(dict.fromkeys([*summands.constrained_sums(), *summands.sums_in(goal.poly)]))
    for span in summands.ranges_of([atom for atom in goal.poly.atoms if isinstance(atom.kind, sums.Sum)]):
        index = fresh_variable(span)
        measures = list(dict.fromkeys(body for atom in found for body in summands.terms_of(atom, index)))
        for body, rest in islice(termwise.opened(goal.poly, index), 2):
            unknowns = [
                a for a in defined_atoms(body) if isinstance(a.kind, symbols.Named) and index in a.arguments
            ]
            for measure in sorted(measures, key=lambda poly: len(atoms.inner_atoms(poly))):
                for unknown in (atom for atom in unknowns if atom in defined_atoms(measure)):
                    shapes = [ONE, *measures, *(atom.poly for atom in unknowns)]
                    for shape in dict.fromkeys(s for s in shapes if unknown not in atoms.free_atoms(s)):
                        with suppress(NoRuleError):
                            if parts := _tangent(index, body, measure, unknown, shape):
                                yield Goal(parts[0]), goal.of(summands.with_known_values(rest + parts[1]))


def _tangent(
    index: Variable, body: Poly, measure: Poly, unknown: Atom, shape: Poly
) -> tuple[Poly, Poly] | None:
    """A term's excess over its tangent at a multiple of `shape`, and the sum of the tangents."""
    is_positive = signs.is_positive(unknown.poly)
    if shape != ONE and not signs.is_positive(shape):
        return None
    free, scale = (algebra.real_between(ZERO if is_positive else None) for _ in range(2))
    height, length = (
        substitution.replace_atom(poly, unknown, atoms.value_of(free)) for poly in (body, measure)
    )
    point = shape * atoms.value_of(scale)
    if not all(smoothness.at(poly, free, point) for poly in (height, length)):
        return None
    rise, run = (algebra.put(substitution.derivative(poly, free), free, point) for poly in (height, length))
    slope = algebra.cancelled(rise / run)
    if index in slope.variables or not signs.is_defined(slope):
        return None
    tangent = algebra.put(height, free, point) + slope * (measure - algebra.put(length, free, point))
    if algebra.is_zero(body - tangent):
        return None
    balance = summands.with_known_values(sums.sum_over([index], measure - algebra.put(length, free, point)))
    for root in algebra.roots(balance, scale):
        if signs.lies_in(root, scale.range):
            excess = body - tangent
            if not root.has(sums.Sum):
                excess = algebra.put(excess, scale, root)
            return excess, algebra.tidy(algebra.put(sums.sum_over([index], tangent), scale, root))
    return None
