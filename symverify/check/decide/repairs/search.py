"""Trying the likeliest slips first, and offering a repair only once the repaired step has been checked."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import chain

from symverify.check.decide import assumptions
from symverify.check.decide.answers import Attempt, Status
from symverify.check.decide.judges import ExhaustedError, Judges
from symverify.check.decide.repairs import omissions, proposals, slips, telling
from symverify.check.decide.repairs.edits import BOTH, LEFT, RIGHT, Edit, Edits
from symverify.check.decide.repairs.sieve import Sieve
from symverify.check.decide.repairs.sites import Path, node_at, replaced, shape_if_any
from symverify.check.decide.tolerances import close_readings, rounded_readings
from symverify.check.decide.verdict import Repair
from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.evidence import Finding
from symverify.core.expr import Expr, Relation
from symverify.core.fitting import fit
from symverify.core.limits import OverBudgetError
from symverify.core.reasons import Cost
from symverify.core.reasons.argument import ArgumentGuess
from symverify.core.source import InputError
from symverify.core.step import Reading, Step
from symverify.core.traverse import contains, free_symbols, rational_value
from symverify.core.unfold import node_count, unfold
from symverify.numeric import Effort

_TELLING_UNITS = 100_000
_HINT_UNITS = 400_000
_MARKED_HINT_UNITS = 2_500_000
_EDIT_UNITS = 150
"""What it costs to build an edited relation and find its shape."""
_LONG_FORMULA = 7
"""Nodes. A shorter one may well be given again with another factor."""
_NOT_PLAIN = (x.Binder, x.Expectation, x.Random, x.Derivative, x.Density, x.Apply)
_NEARBY_SIGNS: dict[x.Sign, tuple[x.Sign, ...]] = {
    "<": ("<=", ">", ">="),
    ">": (">=", "<", "<="),
    "<=": (">=",),
    ">=": ("<=",),
    "prec": ("preceq", "succ", "succeq"),
    "succ": ("succeq", "prec", "preceq"),
    "preceq": ("succeq",),
    "succeq": ("preceq",),
}


def likeliest_repair(attempt: Attempt, step: Step, judges: Judges) -> Repair | None:
    """For a step that is flagged anyway, so that any change that mends it is worth a hint."""
    units = _HINT_UNITS if step.unmarked else _MARKED_HINT_UNITS
    with suppress(ExhaustedError), judges.limited_to(units):
        return RepairSearch(attempt, step, judges).likeliest()
    return None


def small_repair(attempt: Attempt, step: Step, judges: Judges) -> Repair | None:
    """Beside a moderate doubt, any common change to the right side will do, unless it restates the left."""
    with suppress(ExhaustedError), judges.limited_to(_TELLING_UNITS):
        search = RepairSearch(attempt, step, judges)
        return (
            search.on_the_right((slips.extra_term, omissions.lost_name, *slips.COMMON))
            if search.may_be_telling
            else None
        )
    return None


def telling_repair(attempts: Iterable[Attempt], step: Step, judges: Judges) -> Repair | None:
    """One that makes a step suspect although a doubt bears on it."""
    failing = {one.worst.claim: one for one in attempts if not one.fails_only_in_converse}
    usable = [one for one in failing.values() if not one.worst.has_shape_clash]
    # The further claims of a reading that cannot refute are only what it needs.
    usable = [one for one in usable if one.reading.can_refute or one.worst is one.answers[0]]
    # A formula that is dear to evaluate gets more, so that the likeliest changes are still tried.
    glance = max((one.worst.evidence.work for one in usable if one.worst.evidence), default=0)
    with suppress(ExhaustedError), judges.limited_to(_TELLING_UNITS + 4 * glance):
        searches = [search for one in usable if (search := RepairSearch(one, step, judges)).may_be_telling]
        # A stray factor is the cheapest to find, so it is sought in every reading.
        if repair := next(filter(None, (search.telling_factor() for search in searches)), None):
            return repair
        # After the likeliest reading, the one with the most context.
        searches[1:] = sorted(searches[1:], key=lambda search: -len(search.claim.facts))[:1]
        for search in searches:
            if repair := search.telling((omissions.lost_name,)) or search.telling(telling.OF_NUMBERS):
                return repair
        for search in searches[:1]:
            if any(one.kind is ArgumentGuess.ONLY_THROUGH for one in search.attempt.reading.guesses):
                return None  # A route that was not seen would look like any change but that of a number.
            return search.confirmed_otherwise() or search.telling(telling.OF_OPERATIONS + telling.OF_NAMES)
    return None


def stray_factor(attempts: Iterable[Attempt], step: Step, judges: Judges) -> Repair | None:
    """In a long formula only. A sign, a 2 or a ½ is often changed on purpose, as in a loss."""
    with suppress(ExhaustedError), judges.limited_to(_TELLING_UNITS):
        for attempt in attempts:
            relation = attempt.worst.claim.relation
            if node_count(unfold(relation.right)) < _LONG_FORMULA or len(attempt.answers) > 1:
                continue
            search = RepairSearch(attempt, step, judges)
            if search.may_be_telling and (
                repair := search.telling_factor(lambda n: n > 0 and n not in (2, 0.5))
            ):
                return repair
    return None


def normalising_repair(step: Step, judges: Judges) -> Repair | None:
    """For a density that sums to 1 over no usual range: a sign or a number with which it does."""
    with suppress(ExhaustedError), judges.limited_to(2 * _HINT_UNITS):
        if any(judges.look(claim) >= Status.AGREEING for claim in step.totals):
            return None
        for claim in [claim for claim in step.totals if judges.answers(claim).status.fails][:1]:
            search = RepairSearch(Attempt(Reading((claim,)), (judges.answers(claim),)), step, judges)
            edits, sites = search.edits, search.edits.on(RIGHT)
            inside = [site for site in sites if site.path[1:2] == (0,)]
            # A wrong exponent can often be made up for in the constant, but not the other way round.
            inside.sort(key=lambda site: not _is_within_an_exponent(claim.relation, site.path))
            numbers = edits.of((slips.wrong_sign, omissions.lost_number, slips.wrong_number), inside)
            if repair := search.first(chain(numbers, edits.of([omissions.lost_constant], sites))):
                return replace(repair, factor=None, is_of_total=True)
    return None


def defining_repair(attempt: Attempt, judges: Judges) -> Repair | None:
    """For a plain formula that no trial finds defined: a sign or function without which it is, and holds."""
    claim, evidence = attempt.worst.claim, attempt.worst.evidence
    if evidence is None or evidence.finding is not Finding.NO_WITNESS or len(attempt.answers) > 1:
        return None
    with suppress(ExhaustedError, InputError, OverBudgetError), judges.limited_to(_TELLING_UNITS):
        if claim.relation.sign != "=" or contains(unfold(claim.relation), _NOT_PLAIN):
            return None
        edits = Edits(claim, Sieve(claim, False, judges), None)
        sites = [
            site for site in edits.on(RIGHT) if _is_within_a_logarithm_or_root(claim.relation, site.path)
        ]
        for edit in edits.of((slips.wrong_operation, slips.wrong_sign), sites):
            assert isinstance(edit.relation, Relation) and edit.site is not None
            if _does_work(edit) and judges.confirm(replace(claim, relation=edit.relation)).holds:
                if judges.look(claim, Effort.SEARCH) is not Status.OPEN or judges.answers(claim).is_witnessed:
                    return None
                return Repair(attempt, edit.relation, edit.words(), edit.site.path, edit.replacement)
    return None


def _around(relation: Relation, path: Path) -> Iterator[Expr | None]:
    return (node_at(relation, path[:length]) for length in range(1, len(path)))


def _is_within_an_exponent(relation: Relation, path: Path) -> bool:
    return any(
        (isinstance(node, x.Power) and node.base == x.E)
        or (isinstance(node, x.Call) and node.function == "exp")
        for node in _around(relation, path)
    )


def _is_within_a_logarithm_or_root(relation: Relation, path: Path) -> bool:
    return any(
        isinstance(node, x.Root) or (isinstance(node, x.Call) and node.function == "log")
        for node in _around(relation, path)
    )


def _agrees(side: Expr, claim: Claim) -> bool:
    """The next side was read on its own, and may give a name another shape than this reading does."""
    parts = (claim.relation, *(fact.statement for fact in claim.facts))
    own = {name: symbol for part in parts for name, symbol in free_symbols(part).items()}
    pairs = ((symbol, own.get(name, symbol)) for name, symbol in free_symbols(side).items())
    return all((one.shape, one.domain) == (other.shape, other.domain) for one, other in pairs)


def _does_work(edit: Edit) -> bool:
    return isinstance(edit.relation, Relation) and not telling.restates(edit.relation)


class RepairSearch:
    def __init__(self, attempt: Attempt, step: Step, judges: Judges) -> None:
        self.attempt = attempt
        self.step = step
        self.judges = judges
        self.claim = attempt.worst.claim
        self.relation = self.claim.relation
        self.fits = shape_if_any(self.relation) is not None
        self.next_side = step.next_side if step.next_side and _agrees(step.next_side, self.claim) else None
        self.sieve = Sieve(self.claim, self.fits, judges)
        self.edits = Edits(self.claim, self.sieve, self.next_side)
        self.is_mended: dict[Expr, Relation | None] = {self.relation: None}

    def likeliest(self) -> Repair | None:
        """The right side first: a change to the left would mostly copy the slip there."""
        edits = self.edits
        if repair := self._right_value() or self._joined():
            return repair
        if self.relation.sign in _NEARBY_SIGNS:
            # Almost any change to a side can mend an inequality, so there a missing assumption is likelier.
            early, late = slips.COMMON, slips.USUAL + slips.RARE
        else:
            early, late = slips.COMMON + slips.USUAL, slips.RARE
        order: tuple[tuple[int, ...], ...] = (RIGHT, LEFT)
        if self._holds_with_next_side(self.relation.left):
            order, early, late = (RIGHT,), early + late, ()
        elif not self.step.continues and self._holds_with_next_side(self.relation.right):
            order = (BOTH,)  # Only a change to the left keeps the next step true.
        return (
            self.first(edits.other_signs(_NEARBY_SIGNS.get(self.relation.sign, ())))
            or self.first(
                edits.of((slips.wrong_sign, omissions.lost_number), edits.on(RIGHT)) if self._ratio else ()
            )
            or self.first(
                chain.from_iterable(edits.of(early, edits.on(sides)) for sides in order), self._is_no_copy
            )
            or self._assumption()
            or self.first(
                chain.from_iterable(edits.of(late, edits.on(sides)) for sides in order), self._is_no_copy
            )
            or self._inequality()
        )

    def _right_value(self) -> Repair | None:
        """A wrong number is mended by the right one, rounded if the step's own could have been."""
        is_approximation = self.step.written is not None and self.step.written.sign == "approx"
        tolerant = close_readings if is_approximation else rounded_readings
        for edit in self.edits.other_value():
            assert isinstance(edit.relation, Relation) and edit.site is not None
            readings = [tuple(self._repaired_claims(edit, edit.relation))]
            if is_approximation or self.step.unmarked:
                found = tolerant(readings[0][0])
                readings += [
                    claims for guesses, claims in found if all(g.cost is Cost.USUAL for g in guesses)
                ]
            if any(all(self.judges.confirm(claim).holds for claim in claims) for claims in readings):
                return Repair(self.attempt, edit.relation, edit.words(), edit.site.path, edit.replacement)
        return None

    def _joined(self) -> Repair | None:
        if self.next_side is None or rational_value(self.next_side) in (0, 1):
            return None
        return self.first(self.edits.joined_with(self.next_side), _does_work)

    def _is_no_copy(self, edit: Edit) -> bool:
        """To make the sides the same is a repair only where the right one is a faulty copy of the left."""
        if not isinstance(edit.relation, Relation) or not telling.restates(edit.relation):
            return True
        is_on_right = edit.site is not None and edit.site.path[0] == 1
        return is_on_right and (
            isinstance(self.relation.left, x.Use) or telling.is_telling(edit, self.relation, False)
        )

    @cached_property
    def _stubborn(self) -> tuple[frozenset[str], frozenset[str]]:
        return telling.stubborn_names(self.claim)

    @property
    def may_be_telling(self) -> bool:
        if self.relation.sign not in ("=", "propto") or telling.is_new_equation(self.claim):
            return False
        return self._has_constant or min(map(len, self._stubborn)) <= 1

    def telling(self, kinds: tuple[proposals.Slip, ...]) -> Repair | None:
        edits = (self._telling_edits(side, telling.kinds_for(self.relation, side, kinds)) for side in BOTH)
        return self.first(chain.from_iterable(edits), self._is_telling)

    def on_the_right(self, kinds: Iterable[proposals.Slip]) -> Repair | None:
        return self.first(self.edits.of(kinds, self.edits.on(RIGHT)), _does_work)

    def telling_factor(self, is_odd: Callable[[Fraction], bool] | None = None) -> Repair | None:
        """On the right side, or on one of its terms. With `is_odd`, only the fractions that it accepts."""
        sites = [] if any(self._stubborn) else [site for site in self.edits.on(RIGHT) if len(site.path) <= 2]
        constants = self.edits.fitted_constant() if sites and is_odd is None else ()
        return self.first(
            chain(self.edits.fitted_factors(sites, is_odd or bool), constants), self._is_telling
        )

    def _telling_edits(self, side: int, kinds: tuple[proposals.Slip, ...]) -> Iterator[Edit]:
        sites = self.edits.on((side,))
        if contains(self.relation, (x.Order, x.BigO)):
            # A remainder can hide a whole function, so only a coefficient is telling.
            kinds = tuple(kind for kind in kinds if kind in telling.OF_NUMBERS)
        if self._has_constant:
            # The constant would swallow whatever another name is put in place of.
            yield from self.edits.of((kind for kind in kinds if kind not in slips.REMOVING), sites)
        elif any(self._stubborn):
            around = [site for site in sites if telling.can_remove(site, self._stubborn[side])]
            yield from self.edits.of((kind for kind in kinds if kind in slips.REMOVING), around)
            if side == 0 and not self._stubborn[0] and omissions.lost_name in kinds:
                yield from self.edits.of([omissions.lost_name], sites)
        else:
            yield from self.edits.of(kinds, sites)

    def _is_telling(self, edit: Edit) -> bool:
        """A change that makes both sides 0 mends the step whatever it said."""
        assert isinstance(edit.relation, Relation)
        if not telling.is_telling(edit, self.relation, self.sieve.is_constant):
            return False
        return any(map(telling.is_zero, self.relation.children)) or not self.sieve.vanishes(edit.relation)

    @property
    def _has_constant(self) -> bool:
        return self.relation.sign == "propto" or contains(self.relation, x.Const)

    def confirmed_otherwise(self) -> Repair | None:
        """Any change is telling if the chain holds without this side, and a lost term if it is worked out."""
        if not self._holds_with_next_side(self.relation.left):
            lost = (omissions.lost_term, omissions.lost_piece) if telling.is_worked_out(self.relation) else ()
            return self._joined() or self.on_the_right(lost)
        if telling.own_names(self.claim)[1]:
            return None
        return self.on_the_right(slips.COMMON + slips.USUAL + slips.RARE)

    def _holds_with_next_side(self, side: Expr) -> bool:
        if self.next_side is None or self.relation.sign != "=" or not self.fits:
            return False
        with suppress(InputError):
            if isinstance(bridge := fit(Relation(side, "=", self.next_side)), Relation):
                return self.judges.look(self._with(bridge)) >= Status.AGREEING
        return False

    @cached_property
    def _ratio(self) -> Expr | None:
        """Right over left, if that is one fraction everywhere."""
        if (ratio := self.sieve.ratio()) is None:
            return None
        scaled = self.relation.replace(left=proposals.number(ratio) * self.relation.left)
        holds = self.judges.look(self._with(scaled), Effort.CROSS_CHECK) >= Status.AGREEING
        return proposals.number(ratio) if holds else None

    def _inequality(self) -> Repair | None:
        """The last resort, and offered only where the sides sometimes are equal: a bound taken as exact."""
        if self.relation.sign != "=" or not self.fits or len(self.attempt.answers) > 1 or self._has_constant:
            return None
        if shape_if_any(self.relation.left) != x.SCALAR:
            return None
        if (
            self.judges.look(self._with(self.relation.replace(sign="!=")), Effort.CROSS_CHECK)
            is not Status.FALSE
        ):
            return None
        return self.first(self.edits.other_signs(("<=", ">=")))

    def _assumption(self) -> Repair | None:
        if not self.fits or len(self.attempt.answers) > 1:
            return None
        packages = assumptions.permitted(
            assumptions.missing_assumptions(self.claim), self.claim, self.step.excluded
        )
        for package in assumptions.those_that_help(self.claim, packages, self.judges):
            if self.judges.confirm(assumptions.assuming(self.claim, package)).holds:
                return Repair(self.attempt, self.relation, guesses=tuple(one.guess for one in package))
        return None

    def first(
        self, edits: Iterable[Edit], is_wanted: Callable[[Edit], bool] = lambda _: True
    ) -> Repair | None:
        for edit in edits:
            if edit.relation not in self.is_mended:
                self.judges.spend(_EDIT_UNITS)
                self.is_mended[edit.relation] = self._sifted(edit.relation)
            relation = self.is_mended[edit.relation]
            if relation is not None and is_wanted(edit) and self._holds(edit, relation):
                path = edit.site.path if edit.site else ()
                return Repair(self.attempt, relation, edit.words(), path, edit.replacement, self._ratio)
        return None

    def _sifted(self, candidate: Expr) -> Relation | None:
        """The edited relation, if its shapes fit and it holds where the claim fails."""
        with suppress(InputError, OverBudgetError):
            if shape_if_any(candidate) is None:
                if self.fits:
                    return None
                candidate = fit(candidate)
            if isinstance(candidate, Relation) and self.sieve.passes(candidate):
                return candidate
        return None

    def _holds(self, edit: Edit, relation: Relation) -> bool:
        # A change that leaves an inequality slack everywhere is no repair, but another statement.
        if relation.sign == self.relation.sign in _NEARBY_SIGNS and not self.sieve.is_tight(relation):
            return False
        with self.judges.overdrawing():
            return all(self.judges.confirm(claim).holds for claim in self._repaired_claims(edit, relation))

    def _repaired_claims(self, edit: Edit, relation: Relation) -> Iterator[Claim]:
        """A converse has the relation as a fact, and the other sign of `±` has the same node to change."""
        yield self._with(relation)
        for other in (answers.claim for answers in self.attempt.answers if answers.claim != self.claim):
            facts = (
                replace(f, statement=relation) if f.statement == self.relation else f for f in other.facts
            )
            other = replace(other, facts=tuple(facts))
            is_twin = not self.attempt.reading.is_equivalence and edit.site and edit.replacement
            if (
                is_twin
                and edit.site
                and edit.replacement
                and node_at(other.relation, edit.site.path) == edit.site.node
            ):
                other = replace(other, relation=replaced(other.relation, edit.site.path, edit.replacement))
            yield other

    def _with(self, relation: Relation) -> Claim:
        return replace(self.claim, relation=relation)
