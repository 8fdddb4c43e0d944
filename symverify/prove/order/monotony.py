"""Inequalities by calculus in one unknown, with the others held fixed.

The unknown's range is cut where the slope changes sign, and on each piece the function is compared with its
value or limit at an end. It cannot find a turning point without a closed form, unless the function has no
parameter and stays clear of 0 there.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations, product

from symverify.prove.analysis import algebra, cases, enclosures, limits, smoothness
from symverify.prove.analysis.asymptotics import Approach
from symverify.prove.form import (
    atoms,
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
    NONZERO,
    NULL,
    ONE,
    POSITIVE,
    REAL,
    ZERO,
    Atom,
    Poly,
    Variable,
    as_poly,
    collect,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, note
from symverify.prove.methods.cases import is_impossible
from symverify.prove.methods.goals import defined_atoms
from symverify.prove.order import probing, rearranging
from symverify.prove.order.goals import Finish, Goal, any_of, related_facts

_MOST_UNKNOWNS = 3
_FAR = 8
_TOO_ENTANGLED = 80
_INTEGRALS = (exponentials.Log, special.NormalCdf, trigonometry.Arc)


def by_calculus(goal: Goal, finish: Finish) -> bool:
    return any_of(partial(_in, goal, unknown, finish) for unknown in _unknowns(goal.poly)[:_MOST_UNKNOWNS])


def _unknowns(poly: Poly) -> list[Atom]:
    """Those inside a function that real arithmetic does not know. The newest variable goes first."""
    inner = defined_atoms(poly)
    hidden = {
        leaf
        for atom in inner
        if atom.head.bound and not isinstance(atom.kind, atoms.Lambda)
        for leaf in atoms.free_atoms(atom.poly)
    }
    uses: dict[Atom, int] = {}
    for atom in inner:
        if not atom.head.bound and not isinstance(atom.kind, symbols.Named):
            weight = 0 if atom.kind.reducible and not isinstance(atom.kind, trigonometry.Wave) else 1
            for leaf in (leaf for operand in atom.operands for leaf in defined_atoms(operand)):
                if isinstance(leaf.kind, (symbols.Named, atoms.Index)) and leaf not in hidden:
                    uses[leaf] = uses.get(leaf, 0) + weight
    indices = {
        a
        for atom in inner
        if isinstance(atom.kind, symbols.Named)
        for part in atom.operands
        for a in part.atoms
    }

    def rank(atom: Atom) -> tuple[int, bool, int]:
        return (
            -atom.arguments[0] if _is_real_variable(atom) else 0,
            atom.kind.is_whole(atom),
            _effort(poly, atom),
        )

    found = [atom for atom, count in uses.items() if count and atom not in indices]
    return sorted(found, key=rank) if len(found) > 1 else found


def _is_real_variable(atom: Atom) -> bool:
    return atom.kind is atoms.INDEX and atom.arguments[0].range.sort == REAL


def _effort(poly: Poly, unknown: Atom) -> int:
    """How entangled the derivative by this unknown is."""
    variable = algebra.real_between(ZERO if signs.is_positive(unknown.poly) else None)
    try:
        function = substitution.replace_atom(poly, unknown, atoms.value_of(variable))
        return _entanglement(substitution.derivative(function, variable))
    except NoRuleError:
        return _TOO_ENTANGLED


def _entanglement(poly: Poly) -> int:
    """The size of the worst factor: its terms times its atoms."""
    factors = rearranging.open_factors(poly)[1]
    return max((len(base) * len(atoms.inner_atoms(base)) for base, _ in factors), default=0)


def _bounds(unknown: Atom, side: int) -> list[Poly]:
    """The lower (`side` 1) or upper bounds that no other is known to improve on."""
    found = [as_poly(value) for value in (0, 1, -1)]
    for fact in related_facts(unknown.poly):
        groups = collect(fact.poly, unknown.__eq__)
        slope = groups.get(((unknown, 1),))
        if (
            slope is not None
            and len(groups) <= 2
            and signs.is_nonzero(slope)
            and (len(groups) == 1 or () in groups)
        ):
            found.append(algebra.cancelled(-groups.get((), ZERO) / slope))
    kept: list[Poly] = []
    for bound in dict.fromkeys(found):
        is_free = unknown not in atoms.free_atoms(bound) and not _is_later(bound, unknown)
        if not (is_free and signs.is_nonnegative((unknown.poly - bound) * side)):
            continue
        if not any(signs.is_nonnegative((other - bound) * side) for other in kept):
            kept = [*(other for other in kept if not signs.is_nonnegative((bound - other) * side)), bound]
    return kept


def _constant_bound(unknown: Atom, side: int) -> Poly | None:
    bounds = (as_poly(value * side) for value in (2, 1, 0, -1))
    return next((bound for bound in bounds if signs.is_nonnegative((unknown.poly - bound) * side)), None)


def _latest(bounds: list[Poly]) -> list[Poly | None]:
    return [*bounds[-2:]] or [None]


def _is_later(bound: Poly, unknown: Atom) -> bool:
    is_variable = unknown.kind is atoms.INDEX
    return is_variable and any(variable > unknown.arguments[0] for variable in bound.variables)


def _split(goal: Goal, pivot: Poly, finish: Finish) -> bool:
    possible = signs.of(pivot)
    if possible in cases.EACH_SIGN:
        return False
    for sign in (sign for sign in (NULL, POSITIVE, NEGATIVE) if sign & possible):
        with cases.supposing(pivot, sign) as change:
            if not (is_impossible() or finish(goal.of(change(goal.poly)))):
                return False
    return True


def _in(goal: Goal, unknown: Atom, finish: Finish) -> bool:
    lowers, uppers = _bounds(unknown, 1), _bounds(unknown, -1)

    def between(lower: Poly | None, upper: Poly | None) -> bool:
        try:
            return _between(goal, unknown, lower, upper, finish)
        except cases.UndecidedError as error:
            pivot = error.pivot
            is_free = {
                *goal.poly.variables,
                *(v for end in (*lowers, *uppers) for v in end.variables),
            }.issuperset(pivot.variables)
            return (
                is_free
                and signs.is_defined(pivot)
                and _split(goal, pivot if unknown in pivot.atoms else cases.open_factor(pivot), finish)
            )

    pairs: list[tuple[Poly | None, Poly | None]]
    pairs = list(product(_latest(lowers), _latest(uppers)))
    loose = (_constant_bound(unknown, 1), _constant_bound(unknown, -1))
    is_foreign = set(defined_atoms(goal.poly)).isdisjoint(
        atom for end in (*lowers, *uppers) for atom in end.atoms
    )
    if unknown.kind.is_whole(unknown) or (is_foreign and any(end.atoms for end in (*lowers, *uppers))):
        pairs.insert(0, loose)
    ways = [partial(between, *pair) for pair in dict.fromkeys(pairs)]
    rivals = [first - second for bounds in (lowers, uppers) for first, second in combinations(bounds, 2)]
    return any_of(
        [*ways, *(partial(_split, goal, rival, finish) for rival in rivals[:1])], share=0.8 if rivals else 1
    )


def _between(goal: Goal, unknown: Atom, lower: Poly | None, upper: Poly | None, finish: Finish) -> bool:
    """Raises `UndecidedError` to ask for a cut."""
    width = [] if lower is None or upper is None else [Known(upper - lower, POSITIVE)]
    with knowledge.assuming(*width):
        variable = algebra.real_between(lower, upper)
        function = substitution.replace_atom(goal.poly, unknown, atoms.value_of(variable))
        if not _Function(goal.of(_isolated(function, variable)), variable, unknown, finish).holds():
            return False
    for end in (lower, upper):
        if end is not None and not signs.is_nonzero(unknown.poly - end):
            with knowledge.assuming(Known(unknown.poly - end, NULL)):
                if not finish(goal.of(substitution.replace_atom(goal.poly, unknown, end))):
                    return False
    return True


def _isolated(function: Poly, variable: Variable) -> Poly:
    """Divided by the coefficient of its one logarithm, Φ or arctangent, so that a derivative removes that."""
    groups = collect(function, lambda atom: variable in atom.arguments and isinstance(atom.kind, _INTEGRALS))
    weights = [part for monomial, part in groups.items() if monomial]
    if (
        len(weights) == 1
        and variable in weights[0].variables
        and signs.of(weights[0]) in (POSITIVE, NEGATIVE)
    ):
        size = powers.absolute(weights[0])
        return total(term(monomial) * algebra.cancelled(part / size) for monomial, part in groups.items())
    return function


class _Function:
    """A goal on the open range of a variable, which stands for the unknown."""

    def __init__(self, goal: Goal, variable: Variable, unknown: Atom, finish: Finish) -> None:
        self.goal, self.variable, self.unknown, self.finish = goal, variable, unknown, finish
        self.start, self.stop = limits.ends(variable)

    def holds(self) -> bool:
        poly, variable = self.goal.poly, self.variable
        for part, allowed in smoothness.requirements(poly, variable, smooth=True):
            if not signs.is_within(part, allowed):
                self._cut_at(algebra.roots(part, variable) if variable in part.variables else [])
                if (
                    not part
                    or not set(poly.variables).issuperset(part.variables)
                    or not self._has_strict_sign(part, allowed)
                ):
                    return False
        slope = substitution.derivative(poly, variable)
        if _entanglement(slope) > max(_TOO_ENTANGLED, _entanglement(poly)):
            return self._by_enclosures()
        seen = probing.signs_seen(slope) & NONZERO
        note("the sign of the derivative")
        sides = [side for side, sign in ((1, POSITIVE), (-1, NEGATIVE)) if seen in (0, sign)]
        if any_of(partial(self._is_monotone, slope, side) for side in sides):
            return True
        self._cut_at(self._turning_points(slope))
        return any_of([partial(self._rises_then_falls, slope), self._by_enclosures])

    def _has_strict_sign(self, part: Poly, allowed: int) -> bool:
        side = -1 if allowed & NEGATIVE and probing.signs_seen(part) == NEGATIVE else 1
        return self.finish(Goal(part * side, strict=True))

    def _cut_at(self, points: Iterator[Poly] | list[Poly]) -> None:
        for point in points:
            _, lower, upper = self.variable.range
            gaps = [(point - end) * side for end, side in ((lower, 1), (upper, -1)) if end is not None]
            gap = self.unknown.poly - point
            if all(signs.of(part) & POSITIVE for part in gaps) and signs.of(gap) & NONZERO == NONZERO:
                raise cases.UndecidedError(gap)

    def _turning_points(self, slope: Poly) -> Iterator[Poly]:
        variable = self.variable
        yield from algebra.roots(rearranging.core(slope), variable)
        others = [
            a.poly
            for a in defined_atoms(slope)
            if isinstance(a.kind, (symbols.Named, atoms.Index)) and variable not in a.arguments
        ]
        for guess in (ZERO, ONE, *others, *(-other for other in others), ONE / 2):
            for poly in (slope, self.goal.poly):
                with suppress(NoRuleError):
                    if smoothness.at(poly, variable, guess) and algebra.is_zero(
                        algebra.put(poly, variable, guess)
                    ):
                        yield guess

    def _end(self, approach: Approach) -> Poly | None:
        """The limit; 1 for +∞, and `None` for −∞."""
        found = limits.limit(self.goal.poly, self.variable, approach)
        return (ONE if found.sign == POSITIVE else None) if isinstance(found, limits.Infinite) else found

    def _is_monotone(self, slope: Poly, side: int) -> bool:
        least = self._end(self.start if side > 0 else self.stop)
        if least is None or not self.finish(Goal(least)):
            return False
        is_strict = self.goal.strict and not any_of(
            [partial(self.finish, Goal(least, strict=True))], share=0.3
        )
        return self.finish(Goal(slope * side, is_strict))

    def _rises_then_falls(self, slope: Poly) -> bool:
        """Then the least value is at an end. It does if something of the slope's sign decreases."""
        ends = [self._end(self.start), self._end(self.stop)]
        if not all(end is not None and self.finish(Goal(end)) for end in ends):
            return False
        is_strict = self.goal.strict and not all(end is not None and signs.is_positive(end) for end in ends)
        note("a concave function is least at an end")
        alike = [
            s
            for s in dict.fromkeys((slope, rearranging.core(slope)))
            if smoothness.throughout(s, self.variable)
        ]
        return any_of(
            partial(self.finish, Goal(-substitution.derivative(s, self.variable), is_strict)) for s in alike
        )

    def _by_enclosures(self) -> bool:
        """Bisection on a finite range; cuts leave the far tails and the ends to the other ways."""
        poly, variable = self.goal.poly, self.variable
        _, lower, upper = variable.range
        if not (
            enclosures.is_numeric(poly, variable)
            and all(map(enclosures.is_numeric, atoms.ends_of([variable])))
        ):
            return False
        if lower is not None and upper is not None:
            if enclosures.sign_on(poly, variable, lower, upper) == POSITIVE:
                note("interval arithmetic")
                return True
            points = [(lower + upper) / 2]
        else:
            points = [as_poly(value) for value in (-_FAR, _FAR, -(_FAR**3), _FAR**3)]
        with suppress(cases.UndecidedError):
            self._cut_at(points)
            return False
        point = next(p for p in points if signs.of(self.unknown.poly - p) & NONZERO == NONZERO)
        return _split(self.goal, atoms.value_of(variable) - point, self.finish)
