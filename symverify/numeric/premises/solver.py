"""Making a point meet the facts: equations are solved, and the other statements are climbed towards."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import combinations, islice

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.traverse import contains, free_symbols
from symverify.numeric.evaluate import Evaluator
from symverify.numeric.points.point import Key, Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.points.sampling import WHOLE, Role, coordinates
from symverify.numeric.premises.perturbation import nudged
from symverify.numeric.premises.requirements import (
    Requirement,
    instances,
    is_equation,
    is_open_ended,
    shortfall,
)
from symverify.numeric.premises.solving import System, solve_by_newton, solve_linear
from symverify.numeric.values.work import EvaluationError, Work

_MOST_PLANS = 14


class UnmetError(EvaluationError):
    """No point that meets the facts was found from here."""

    def __init__(self, statement: Expr) -> None:
        super().__init__("the assumptions could not be met")
        self.statement = statement


class PremiseSolver:
    """`is_fixed` says which members may not move. `patience` is how many random changes to try."""

    def __init__(
        self,
        prepared: PreparedClaim,
        work: Work,
        patience: int,
        is_fixed: Callable[[Key], bool] = lambda _: False,
    ) -> None:
        self.prepared = prepared
        self.work = work
        self.patience = patience
        self.is_fixed = is_fixed
        self._held: Collection[str] = ()

    def met(self, point: Point, statements: Sequence[Expr]) -> Point:
        """A point near `point` at which the statements hold, for every member that the claim reads."""
        of_sizes = [statement for statement in statements if _is_about_whole_numbers(statement)]
        self._held = self.prepared.sizes if point.values else ()
        point = self._climb(point, self._instances(point, of_sizes, ()))
        self._held = self.prepared.sizes
        if len(of_sizes) == len(statements):
            return point
        if not any(map(is_open_ended, statements)):
            return self._climb(point, self._instances(point, statements, ()))
        used = self._read_by_claim(point)
        for _ in range(3):
            point = self._climb(point, self._closure(point, statements, used))
            now = self._read_by_claim(point)
            if now.keys() <= used.keys():
                return point
            used |= now
        raise UnmetError(statements[0])

    def _evaluator(self, point: Point) -> Evaluator:
        point.read = {}
        return Evaluator(self.prepared, point, self.work)

    def _read_by_claim(self, point: Point) -> dict[Key, None]:
        ev = self._evaluator(point)
        for side in self.prepared.relation.children:
            _touch(ev, side)
        return point.read

    def _instances(
        self, point: Point, statements: Iterable[Expr], used: Collection[Key]
    ) -> list[Requirement]:
        ev = self._evaluator(point)
        return [one for statement in statements for one in instances(ev, statement, used)]

    def _closure(self, point: Point, statements: Sequence[Expr], used: dict[Key, None]) -> list[Requirement]:
        """One fact may bring in members that another is about."""
        used = dict(used)
        for _ in range(2):
            requirements = self._instances(point, statements, used)
            count = len(used)
            for requirement in requirements:
                used |= self._measure(point, requirement)[1]
            if len(used) == count:
                return requirements
        return self._instances(point, statements, used)

    def _measure(self, point: Point, requirement: Requirement) -> tuple[float, dict[Key, None]]:
        self.work.spend(15)
        missing = shortfall(self._evaluator(point), requirement)
        return missing, point.read

    def _movable(self, point: Point, keys: Iterable[Key]) -> list[Key]:
        return [k for k in keys if k in point.values and k[0] not in self._held and not self.is_fixed(k)]

    def _climb(self, point: Point, requirements: list[Requirement]) -> Point:
        point = self._solved(point, requirements)
        measures = [self._measure(point, requirement) for requirement in requirements]
        for _ in range(self.patience):
            unmet = [read for missing, read in measures if missing]
            if not unmet or not (keys := self._movable(point, point.sampler.random.choice(unmet))):
                break
            self.work.spend(30)
            if (move := nudged(point, keys)) is not None:
                other = self._solved(move[0], requirements)
                new = [self._measure(other, requirement) for requirement in requirements]
                if sum(missing for missing, _ in new) <= sum(missing for missing, _ in measures):
                    point, measures = other, new
        for requirement, (missing, _) in zip(requirements, measures, strict=True):
            if missing:
                raise UnmetError(requirement.statement)
        return point

    def _solved(self, point: Point, requirements: list[Requirement]) -> Point:
        """The equations in turn, each without undoing those before it. It stops at one that resists."""
        earlier: list[tuple[Requirement, dict[Key, None]]] = []
        for requirement in requirements:
            statement = requirement.statement
            options = statement.parts if isinstance(statement, x.Or) else (statement,)
            if not (equations := list(filter(is_equation, options))):
                continue
            missing, read = self._measure(point, requirement)
            if missing:
                requirement = requirement._replace(statement=point.sampler.random.choice(equations))
                if (solved := self._solve(point, requirement, read, earlier)) is None:
                    break
                point = solved
            if is_equation(requirement.statement) and not (requirement.may_be_absent and not read):
                earlier.append((requirement, read))
        return point

    def _solve(
        self,
        point: Point,
        equation: Requirement,
        read: dict[Key, None],
        earlier: list[tuple[Requirement, dict[Key, None]]],
    ) -> Point | None:
        def system(keys: list[Key]) -> System:
            touched = [other for other, its_read in earlier if not its_read.keys().isdisjoint(keys)]
            return System(self._evaluator(point), [*touched, equation], keys)

        plans = list(islice(self._plans(point, read, [its_read for _, its_read in earlier]), _MOST_PLANS))
        if point.sampler.random.random() < 0.3:
            point.sampler.random.shuffle(plans)
        fallback = None
        # Now and then a nonlinear unknown goes first, since it has solutions of its own.
        methods = [(solve_linear, plans), (solve_by_newton, plans[:2] + plans[2:][-1:])]
        for method, its_plans in methods[:: -1 if point.sampler.random.random() < 0.15 else 1]:
            for keys in its_plans:
                solved = method(tried := system(keys))
                if solved is not None and tried.is_likely(solved):
                    return solved
                fallback = fallback or solved
            if fallback and method is solve_linear and point.sampler.random.random() < 0.5:
                break
        return fallback

    def _plans(
        self, point: Point, read: dict[Key, None], earlier: list[dict[Key, None]]
    ) -> Iterator[list[Key]]:
        """Sets of members to solve for, those that disturb least first."""
        taken = {key: None for its_read in earlier for key in its_read}
        keys = [k for k in self._movable(point, read | taken) if coordinates(point.values[k], point.kinds[k])]
        names = list(dict.fromkeys(key[0] for key in keys if key in read))
        point.sampler.random.shuffle(names)
        is_awkward = {
            key[0]: point.kinds[key].domain in WHOLE or point.kinds[key].role is Role.TABLE for key in keys
        }
        names.sort(key=is_awkward.__getitem__)
        own = [[key for key in keys if key[0] == name and key in read] for name in names]
        families = [[key for key in keys if key[0] == name] for name in names]
        plans = [[key for key in group if key not in taken] for group in own] + own + families
        plans += [[point.sampler.random.choice(group)] for group in own]
        plans += [first + second for first, second in combinations(families, 2)][:6]
        plans.append([key for key in keys if point.kinds[key].domain not in WHOLE])
        return map(list, dict.fromkeys(tuple(plan) for plan in plans if plan))


def _is_about_whole_numbers(statement: Expr) -> bool:
    symbols = free_symbols(statement).values()
    is_plain = all(s.domain in WHOLE and s.shape == x.SCALAR and not s.indices for s in symbols)
    return is_plain and not contains(statement, (x.ForAll, x.Random, x.Apply, x.Outcome))


def _touch(ev: Evaluator, node: Expr) -> None:
    """Reads all the members that it can, even if the value is not yet defined."""
    try:
        ev.value(node, {})
    except EvaluationError:
        if not isinstance(node, x.Binder | x.Symbol):
            for child in node.children:
                _touch(ev, child)
