"""Inequalities between expectations or between totals of densities, reduced to ones without chance.

It cannot decide one that needs more than convexity, Cauchy–Schwarz or a comparison value by value, such as
Pinsker's inequality or Hoeffding's.
"""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.shapes import is_scalar
from symverify.prove.form import atoms, knowledge, signs, substitution, sums, symbols
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import ANY_SIGN, NONNEGATIVE, Atom, Poly, collect, term
from symverify.prove.form.workspace import NoRuleError, attempt, current, note
from symverify.prove.lowering import Scope
from symverify.prove.order.goals import Finish, Goal, any_goal, any_of, related_facts
from symverify.prove.probability import growth, information, lemmas, pointwise
from symverify.prove.probability.densities import Marginal
from symverify.prove.probability.draws import Draw

_OPAQUE = (growth.Mean, Marginal, Draw)
_SHARE = 0.3


def by_information(goal: Goal, finish: Finish) -> bool:
    if not goal.poly.has(Marginal):
        return False
    if _by_gibbs(goal) or (not goal.strict and attempt(partial(information.by_shannon, goal.poly))):
        return True
    # With weights such as β KL, the part that each weight multiplies may hold by itself.
    parts = collect(goal.poly, lambda atom: not atom.poly.has(Marginal) and not atom.arguments)
    is_mixture = len(parts) > 1 and not goal.strict and all(signs.is_nonnegative(term(m)) for m in parts)
    if is_mixture and attempt(lambda: all(_by_gibbs(Goal(part)) for part in parts.values())):
        return True
    bounds = (bound for bound in information.lower_bounds(goal.poly) if not pointwise.totals_in(bound)[0])
    return any_goal(map(goal.of, bounds), finish)


def _by_gibbs(goal: Goal) -> bool:
    return _is_evident(goal) or any(
        _is_evident(goal.of(bound)) for bound in information.lower_bounds(goal.poly)
    )


def _is_evident(goal: Goal) -> bool:
    return signs.is_within(goal.poly, goal.allowed)


def by_values(goal: Goal, finish: Finish) -> bool:
    if not goal.poly.has((growth.Mean, Marginal)):
        return False
    note("comparing inside the expectation")
    return any_of(
        (partial(_as_numbers, goal.of(body), finish) for body in pointwise.bodies(goal.poly)), _SHARE
    )


def _as_numbers(goal: Goal, finish: Finish) -> bool:
    """Each draw, density and mean becomes a plain variable, of which the same is known."""
    names: dict[Atom, Poly] = {}

    def is_opaque(atom: Atom) -> bool:
        return isinstance(atom.kind, _OPAQUE) or (isinstance(atom.kind, sums.Sum) and atom.poly.has(_OPAQUE))

    for atom in filter(is_opaque, atoms.inner_atoms(goal.poly)):
        domain = x.Domain.INTEGER if atom.kind.is_whole(atom) else x.Domain.REAL
        names[atom] = symbols.Named(f"?{next(current().serials)}", domain=domain).build()
    # Entries of a vector keep their indices, so that the sums over them can still be compared.
    if any(isinstance(atom.kind, sums.Sum) and not pointwise.is_mean(atom) for atom in names):
        return finish(goal)
    plain = substitution.Rewriter(
        lambda atom: atom.poly.has(_OPAQUE), lambda a: names.get(a, a.poly if is_opaque(a) else None)
    )
    facts = [*related_facts(goal.poly), *(Known(atom.poly, signs.of(atom.poly)) for atom in names)]
    simple = sorted(
        (fact for fact in facts if fact.signs != ANY_SIGN), key=lambda fact: fact.poly.atom is None
    )
    with knowledge.assuming():
        for fact in simple:
            knowledge.learn(fact.rewritten(plain))
        return finish(goal.of(plain(goal.poly)))


def by_lemmas(scope: Scope, difference: Expr, goal: Goal, finish: Finish) -> bool:
    """The goal is plus or minus `difference`, which tells what means are known to exist."""
    if not is_scalar(difference):
        return False
    inner = scope.conditional()
    found: list[tuple[str, Poly]] = []
    for averaging, bodies in lemmas.written_means(difference).items():
        convex = lemmas.jensen(inner, averaging, bodies, lambda curvature: finish(Goal(curvature)))
        found += [("Jensen's inequality", inner.entry(gap)) for gap in convex]
        squares = lemmas.cauchy_schwarz(averaging, bodies)
        found += [("the Cauchy–Schwarz inequality", inner.entry(gap)) for gap in squares]
    for name, gap in lemmas.tail_bounds(inner, difference):
        with suppress(NoRuleError):
            # Chernoff's bound holds only means that the step writes, so they exist.
            poly, is_written = inner.entry(gap), name == lemmas.CHERNOFF
            found += [(name, poly)] if is_written or signs.is_defined(poly) else []
    for whole in dict.fromkeys(
        inner.entry(n) for n in lemmas.outermost(difference) if isinstance(n, x.Total)
    ):
        found += [("Gibbs' inequality", s) for s in (whole, -whole) if attempt(partial(_by_gibbs, Goal(s)))]
    found = [(name, gap) for name, gap in found if not signs.is_complex(gap)]
    if any_of(partial(_with, [lemma], goal, _is_evident) for lemma in found):
        return True
    return bool(found) and _with(found, goal, finish)


def _with(found: list[tuple[str, Poly]], goal: Goal, finish: Finish) -> bool:
    with knowledge.assuming(*(Known(gap, NONNEGATIVE) for _, gap in found)):
        for name, _ in found:
            note(name)
        return finish(goal)
