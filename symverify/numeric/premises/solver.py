"""Making a point meet the facts that its formulas leave open, and checking them all at the end."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from math import lcm

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.functions import is_piecewise
from symverify.core.statements import as_congruence
from symverify.core.traverse import contains, free_symbols, rational_value, walk
from symverify.numeric.evaluate import Evaluator, infinite_sign
from symverify.numeric.evaluate.sharing import sides_at
from symverify.numeric.points.kinds import WHOLE, coordinates
from symverify.numeric.points.patterns import is_nothing
from symverify.numeric.points.point import Key, Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.premises.equations import EquationSolver, Experience, Measured, Surroundings
from symverify.numeric.premises.perturbation import nudged
from symverify.numeric.premises.requirements import (
    UNDEFINED,
    Requirement,
    given_member,
    instances,
    is_equation,
    is_open_ended,
    shortfall,
)
from symverify.numeric.premises.roots import points_across
from symverify.numeric.premises.systems import System
from symverify.numeric.values.work import EvaluationError, Work

_Unmet = list[tuple[Requirement, float]]
_FURTHEST_COUNT = 500
_MOST_TURNS = 400
NO_SOLVING = -1
"""As a patience: the point is only checked."""
_ORDERS = ("<", "<=", ">", ">=")


class UnmetError(EvaluationError):
    """No point that meets the facts was found from here."""

    def __init__(self, statement: Expr, is_fixed: bool = False) -> None:
        super().__init__("the assumptions could not be met")
        self.statement = statement
        self.is_fixed = is_fixed
        """Whether it reads no free member, so that it fails at every point with the same formulas."""


class PremiseSolver:
    """`is_fixed` says which members may not move. `patience` is the work to spend on searching, in units."""

    def __init__(
        self,
        prepared: PreparedClaim,
        work: Work,
        patience: int,
        is_fixed: Callable[[Key], bool] | None = None,
        experience: Experience | None = None,
    ) -> None:
        self.prepared = prepared
        self.work = work
        self.patience = patience
        self.is_fixed = is_fixed or (lambda _: False)
        self._equations = EquationSolver(prepared, work, patience, experience or Experience())
        self._held: Collection[str] = ()

    def met(self, point: Point, statements: Sequence[Expr]) -> Point:
        """A point near `point` at which the statements hold, for every member that the claim reads."""
        self._held = self.prepared.dimensions if point.values else ()
        # Claims with the same sizes get the same values for them, whatever they read first.
        ev = self._evaluator(point)
        for name in () if point.values else sorted(self.prepared.sizes & self.prepared.symbols.keys()):
            if not (size := self.prepared.symbols[name]).indices:
                ev.value(size, {})
        of_sizes = list(filter(_is_about_whole_numbers, statements))
        if of_sizes:
            point = self._climb(point, self._instances(point, of_sizes, ()))
        self._held = self.prepared.sizes
        if len(of_sizes) == len(statements):
            return point
        if not any(map(is_open_ended, statements)):
            return self._climb(point, self._instances(point, statements, ()))
        used = self._read_by_claim(point)
        for _ in range(3):
            requirements, is_met = self._closure(point, statements, used)
            if is_met:
                return point
            point = self._climb(point, requirements)
            now = self._read_by_claim(point)
            if now.keys() <= used.keys():
                return point
            used |= now
        raise UnmetError(statements[0])

    def confirm(self, point: Point) -> None:
        """Raises `UnmetError` unless the facts hold for all the members that the point has last read."""
        if any(map(is_open_ended, point.facts)):
            other = point.detached()
            requirements, is_met = self._closure(other, point.facts, {**point.read})
            if not is_met:
                raise UnmetError(
                    next((one for one, _ in self._unmet(other, requirements)), requirements[0]).statement
                )

    def _evaluator(self, point: Point) -> Evaluator:
        point.read = {}
        return Evaluator(self.prepared, point, self.work)

    def _read_by_claim(self, point: Point) -> dict[Key, None]:
        ev = self._evaluator(point)
        try:
            sides_at(ev, self.prepared.relation)
        except EvaluationError:
            for side in self.prepared.relation.children:
                _touch(ev, side)
        return point.read

    def _instances(
        self, point: Point, statements: Iterable[Expr], used: Collection[Key]
    ) -> list[Requirement]:
        ev = self._evaluator(point)
        return [one for statement in statements for one in instances(ev, statement, used)]

    def _closure(
        self, point: Point, statements: Sequence[Expr], used: dict[Key, None]
    ) -> tuple[list[Requirement], bool]:
        """The requirements, and whether all are met. One fact may bring in members that another is about."""
        used = dict(used)
        requirements = self._instances(point, statements, used)
        unmet = self._unmet(point, requirements)
        for _ in range(2):
            used |= point.read
            known = set(map(_identity, requirements))
            requirements = self._instances(point, statements, used)
            if not (further := [one for one in requirements if _identity(one) not in known]):
                break
            unmet += self._unmet(point, further)
        return requirements, not unmet

    def _unmet(self, point: Point, requirements: Iterable[Requirement]) -> _Unmet:
        ev = self._evaluator(point)
        return [(one, missing) for one in requirements if (missing := shortfall(ev, one))]

    def _measure(self, point: Point, requirement: Requirement) -> tuple[float, dict[Key, None]]:
        self.work.spend(5)
        missing = shortfall(self._evaluator(point), requirement)
        return missing, point.read

    def _movable(self, point: Point, keys: Iterable[Key]) -> list[Key]:
        return [k for k in keys if k in point.values and k[0] not in self._held and not self.is_fixed(k)]

    def _climb(self, point: Point, requirements: list[Requirement]) -> Point:
        """Moves that bring the point closer to meeting them are kept, and the equations solved after each."""
        start = self.work.left
        point, unmet = self._settled(point, requirements)
        # However dear the facts are, there are a few moves, and more after each that meets one of them.
        patience = self.patience and max(self.patience, min(2 * (start - self.work.left), 4 * self.patience))
        floor = self.work.left - patience
        moves: Iterator[Point] | None = None
        while unmet and self.work.left > floor:
            moves = moves or self._moves(point, requirements, unmet)
            if (moved := next(moves, None)) is None:
                break
            other, still = self._settled(moved, requirements)
            if sum(missing for _, missing in still) < sum(missing for _, missing in unmet):
                floor = self.work.left - patience if len(still) < len(unmet) else floor
                point, unmet, moves = other, still, None
        if unmet:
            first = unmet[0][0]
            is_fixed = not first.scope and point.values.keys().isdisjoint(self._measure(point, first)[1])
            raise UnmetError(first.statement, is_fixed)
        return point

    def _moves(self, point: Point, requirements: list[Requirement], unmet: _Unmet) -> Iterator[Point]:
        """Towards one requirement at a time: by solving, along a coordinate, by counting, or at random."""
        random, reads = point.random, {}
        for turn in range(_MOST_TURNS):
            requirement = unmet[place := random.randrange(len(unmet)) if turn else 0][0]
            if place not in reads:
                reads[place] = self._measure(point, requirement)[1]
            if not (keys := self._movable(point, reads[place])):
                return
            self.work.spend(25)
            key, statement = random.choice(keys), requirement.statement
            if isinstance(statement, x.Or):
                requirement = requirement._replace(statement=(statement := random.choice(statement.parts)))
            kind = point.kinds[key]
            is_order = isinstance(statement, x.Relation) and statement.sign in _ORDERS
            if is_order and not turn and len(keys) > 1 and kind.domain not in WHOLE:
                yield from self._well_inside(point, Measured(requirement, reads[place]))
            elif is_order and turn % 3 < 2 and turn < 9 and coordinates(point.values[key], kind):
                system = System(self._evaluator(point), [requirement], [key])
                yield from points_across(system, system.order[0])
            elif kind.domain in WHOLE and not key[1] and kind.height * kind.width == 1 and not turn:
                met = {one.statement for one in requirements} - {one.statement for one, _ in unmet}
                yield from self._counting(point, key, _common_modulus(met, key[0]))
            elif move := nudged(point, keys):
                yield move

    def _well_inside(self, point: Point, inequality: Measured) -> Iterator[Point]:
        """Where the sides differ the right way by a part of the right one, if that is linear in a name."""
        statement = inequality.requirement.statement
        assert isinstance(statement, x.Relation)
        share = Fraction(point.random.randint(1, 9), 11) * (1 if ">" in statement.sign else -1)
        size = x.ONE if is_nothing(statement.right) else x.call("abs", statement.right)
        equation = x.Relation(statement.left, "=", statement.right + x.wrap(share) * size)
        requirement = inequality.requirement._replace(statement=equation)
        if not infinite_sign(statement.right):
            yield from self._equations.linear_solutions(
                point, requirement, self._movable(point, inequality.read)
            )

    def _counting(self, point: Point, key: Key, step: int) -> Iterator[Point]:
        """Whole numbers ever further from a member's value. A congruence gives no slope to follow."""
        kind = point.kinds[key]
        bounds = kind.within(point.bounds[key])
        for distance in range(step, _FURTHEST_COUNT * step, step):
            for value in (point.values[key] + distance, point.values[key] - distance):
                if bounds.allow(value) and kind.admits(value):
                    self.work.spend(10)
                    yield point.changed({key: value})

    def _settled(self, point: Point, requirements: list[Requirement]) -> tuple[Point, _Unmet]:
        """The point with its equations solved as far as they can be, and what it then leaves unmet."""
        unmet = self._unmet(point, requirements)
        if unmet and self.patience == NO_SOLVING:
            raise UnmetError(unmet[0][0].statement)
        if point.style.numbers.are_generic:
            for requirement, _ in unmet:
                if _holds_generically(requirement.statement):
                    raise UnmetError(requirement.statement)
        if not any(_equations_in(one.statement) and missing < UNDEFINED for one, missing in unmet):
            return point, unmet
        solved = self._solved(point, requirements)
        return solved, unmet if solved is point else self._unmet(solved, requirements)

    def _solved(self, point: Point, requirements: list[Requirement]) -> Point:
        """The equations in turn, each without undoing those before it. It stops at one that resists."""
        earlier: list[Measured] = []
        for statement, group in groupby(requirements, key=lambda one: one.statement):
            if not (options := _equations_in(statement)):
                continue
            peers = list(group)
            for position, requirement in enumerate(peers):
                before = self.work.left
                missing, read = self._measure(point, requirement)
                cost = before - self.work.left
                given = given_member(self._evaluator(point), requirement) if point.formulas else None
                if missing and given in point.values and not self.is_fixed(given):
                    # Its formula gave no value when it was drawn, but may do so now.
                    point = point.without([given])
                    missing, read = self._measure(point, requirement)
                    if missing and given in point.values:
                        return point
                elif given in point.derived and not missing:
                    continue
                if missing >= UNDEFINED:
                    return point
                if missing:
                    requirement = requirement._replace(statement=self._equations.pick(statement, options))
                    later = peers[position + 1 :] if contains(statement, x.Entry) else []
                    others = [Measured(one, self._measure(point, one)[1]) for one in later]
                    equation = Measured(requirement, read, cost)
                    solved = self._equations.solve(
                        point, equation, Surroundings(earlier, others, self._movable)
                    )
                    if solved is None:
                        return point
                    point = solved
                if is_equation(requirement.statement) and not (requirement.may_be_absent and not read):
                    earlier.append(Measured(requirement, read))
        return point


@lru_cache(maxsize=2048)
def _equations_in(statement: Expr) -> tuple[Expr, ...]:
    return tuple(filter(is_equation, statement.parts if isinstance(statement, x.Or) else (statement,)))


@lru_cache(maxsize=2048)
def _is_about_whole_numbers(statement: Expr) -> bool:
    symbols = free_symbols(statement).values()
    is_plain = all(s.domain in WHOLE and s.shape == x.SCALAR and not s.indices for s in symbols)
    return is_plain and not contains(statement, (x.ForAll, x.Random, x.Apply, x.Outcome, x.Continuous))


@lru_cache(maxsize=2048)
def _holds_generically(statement: Expr) -> bool:
    """Whether it only rules out an equation in reals. If it fails at a generic point, the sizes are wrong."""
    is_unequal = isinstance(statement, x.Relation) and statement.sign == "!="
    is_regular = isinstance(statement, x.Has) and statement.property is x.Property.INVERTIBLE
    is_smooth = not any(map(is_piecewise, walk(statement)))
    is_real = all(
        one.domain not in WHOLE or one.domain is x.Domain.NATURAL for one in free_symbols(statement).values()
    )
    has_matrix = any(one.shape != x.SCALAR for one in free_symbols(statement).values())
    return (is_unequal or is_regular) and is_smooth and is_real and has_matrix


def _identity(requirement: Requirement) -> tuple[object, ...]:
    """The same for one that is made again. Whole numbers are one object each, and outcomes are new."""
    return id(requirement.statement), *map(id, requirement.scope.values())


def _common_modulus(statements: Iterable[Expr], name: str) -> int:
    """Steps of this length keep the congruences among them met."""
    congruences = (as_congruence(statement) for statement in statements if name in free_symbols(statement))
    return lcm(*(int(rational_value(found[2]) or 1) or 1 for found in congruences if found))


def _touch(ev: Evaluator, node: Expr) -> None:
    """Reads all the members that it can, even if the value is not yet defined."""
    try:
        ev.value(node, {})
    except EvaluationError:
        if not isinstance(node, (x.Binder, x.Symbol)):
            for child in node.children:
                _touch(ev, child)
