"""What a step's result owes to the steps that it uses, and to those before it in its chain.

Each step is first decided as if all that it was offered held. `Settlement` then visits the steps in order of
use, takes flagged statements away from those that were offered them, and collects what each rests on.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from symverify.core.claim import Claim
from symverify.core.expr import Relation, Sign
from symverify.core.fitting import fit
from symverify.core.ledger import Role
from symverify.core.reasons.argument import ArgumentDoubt
from symverify.core.source import InputError, Span
from symverify.core.step import Reading, Source, Step
from symverify.core.verdict import Judgement, Result, Verdict

_FLAGGED = (Verdict.REFUTED, Verdict.SUSPECT)
_DERIVED = (ArgumentDoubt.MORE_GROUNDS, ArgumentDoubt.MORE_GIVENS)
_HOLDING = (Verdict.PROVED, Verdict.TESTED)


class Dependencies:
    """Which steps of a source have a say in which others. A step is named by its position."""

    def __init__(self, source: Source) -> None:
        self.steps = [*source.steps, *source.background]
        self.listed = range(len(self.steps) - len(source.background))
        self._stating: dict[int, list[int]] = {}
        for position, step in enumerate(self.steps):
            if step.entry is not None:
                self._stating.setdefault(step.entry, []).append(position)

    def stating(self, entry: int) -> list[int]:
        return self._stating.get(entry, [])

    def continues(self, position: int) -> bool:
        is_first = position in (0, len(self.listed))
        return not is_first and position < len(self.steps) and self.steps[position].continues

    def needs(self, position: int) -> Iterator[int]:
        if self.continues(position):
            yield position - 1
        for entry in _offered(self.steps[position]):
            yield from self.stating(entry)

    def in_order_of_use(self, wanted: Iterable[int], known: Collection[int] = ()) -> Iterator[int]:
        """The wanted steps and all that they need, less the `known`, each after what it needs."""
        seen: set[int] = set()
        # Not by recursion: a path of use can be as long as the document.
        path: list[tuple[int | None, Iterator[int]]] = [(None, iter(wanted))]
        while path:
            position, needs = path[-1]
            needed = next((one for one in needs if one not in seen and one not in known), None)
            if needed is not None:
                seen.add(needed)
                path.append((needed, self.needs(needed)))
                continue
            path.pop()
            if position is not None:
                yield position


class _Settled(NamedTuple):
    result: Result
    decided: Step
    """The step less the flagged statements that it was offered."""
    conditions: tuple[str, ...]
    """Its own, and those of its chain so far."""
    rests_on: tuple[int, ...]


class Settlement:
    def __init__(
        self,
        source: Source,
        dependencies: Dependencies,
        first_judgement: Callable[[int], Judgement],
        judge: Callable[[Step], Judgement],
    ) -> None:
        self._ledger = source.ledger
        self._dependencies = dependencies
        self._first_judgement = first_judgement
        self._judge = judge
        self._settled: dict[int, _Settled] = {}

    def result(self, position: int) -> Result:
        for needed in self._dependencies.in_order_of_use([position], self._settled):
            self._settled[needed] = self._settle(needed)
        return self._settled[position].result

    def _settle(self, position: int) -> _Settled:
        step = decided = self._dependencies.steps[position]
        judgement, cause = self._first_judgement(position), None
        causes = {entry: found for entry in _offered(step) if (found := self._finding_behind(entry))}
        is_unaffected = judgement.verdict is Verdict.PROVED and causes.keys().isdisjoint(
            _used(step, judgement)
        )
        if causes and not is_unaffected and not self._is_a_second_slip(judgement, causes):
            decided, positions = _without(step, causes)
            again = self._judge(decided)
            # A false theorem is what a reader must see, also where its proof makes the same slip.
            needs_grounds = any(doubt.kind in _DERIVED for doubt in step.doubts)
            is_sure = again.verdict in _FLAGGED and not needs_grounds
            is_false_theorem = is_sure and all(self._follows(position, one) for one in causes)
            if not is_false_theorem and _depends_on_the_flagged(judgement, decided, again):
                cause = causes[max(causes.keys() & _used(step, judgement) or causes)]
                judgement = _folded(step, judgement, cause)
            else:
                judgement = replace(again, used=tuple(positions[one] for one in again.used))

        previous = self._settled.get(position - 1) if self._dependencies.continues(position) else None
        if previous and judgement.verdict in _FLAGGED and self._only_the_shared_side_fails(previous, decided):
            cause = previous.result.step.span

        used = _used(step, judgement)
        inherited = (
            condition for entry in used for one in self._steps_of(entry) for condition in one.conditions
        )
        own = tuple(dict.fromkeys((*inherited, *judgement.conditions)))
        so_far = tuple(dict.fromkeys((*previous.conditions, *own))) if previous else own
        ends_chain = not self._dependencies.continues(position + 1)
        shown = so_far if ends_chain and judgement.verdict in _HOLDING else own
        if shown != judgement.conditions:
            judgement = replace(judgement, conditions=shown)

        rests_on = tuple(sorted({reached for entry in used for reached in self._unproved_behind(entry)}))
        entries = tuple(self._ledger[entry] for entry in rests_on)
        return _Settled(Result(step, judgement, cause is not None, entries, cause), decided, so_far, rests_on)

    def _is_a_second_slip(self, judgement: Judgement, entries: Iterable[int]) -> bool:
        """Whether one small change makes it follow from lines that only carry an earlier slip along."""
        before = [one.result for entry in entries for one in self._steps_of(entry)]
        is_past_the_slip = not any(one.verdict in _FLAGGED for one in before)
        return judgement.verdict is Verdict.SUSPECT and bool(judgement.hint) and is_past_the_slip

    def _follows(self, position: int, entry: int) -> bool:
        """Whether the statement stands later in the source than the step."""
        later = self._dependencies.listed[position + 1 :]
        return all(one in later for one in self._dependencies.stating(entry))

    def _steps_of(self, entry: int) -> list[_Settled]:
        return [self._settled[one] for one in self._dependencies.stating(entry) if one in self._settled]

    def _finding_behind(self, entry: int) -> Span | None:
        """The sign of the finding that the statement is, or is folded into."""
        for one in self._steps_of(entry):
            if one.result.echo or one.result.verdict in _FLAGGED:
                return one.result.cause or one.result.step.span
        return None

    def _unproved_behind(self, entry: int) -> Iterator[int]:
        steps = self._steps_of(entry)
        is_proved = bool(steps) and all(one.result.verdict is Verdict.PROVED for one in steps)
        if not is_proved and self._ledger[entry].role is not Role.DEFINES:
            yield entry
        for one in steps:
            yield from one.rests_on

    def _only_the_shared_side_fails(self, previous: _Settled, step: Step) -> bool:
        before = previous.decided
        if previous.result.verdict not in _FLAGGED or previous.result.echo:
            return False
        if not before.readings or not step.readings:
            return False
        claim = _bridge(before.readings[0].claims[0], step.readings[0].claims[0])
        if claim is None:
            return False
        bridge = Step(step.span, Role.SUPPOSES, claim.relation, (Reading((claim,)),))
        return self._judge(bridge).verdict is Verdict.PROVED


def _offered(step: Step) -> Iterable[int]:
    return dict.fromkeys(use.entry for reading in step.readings for use in reading.uses)


def _used(step: Step, judgement: Judgement) -> list[int]:
    used = judgement.used if judgement.verdict in _HOLDING else ()
    return sorted({step.readings[reading].uses[use].entry for reading, use in used})


def _without(step: Step, entries: Collection[int]) -> tuple[Step, dict[tuple[int, int], tuple[int, int]]]:
    """The step less these statements, and for each use that is left, its position in the whole step."""
    readings: list[Reading] = []
    positions: dict[tuple[int, int], tuple[int, int]] = {}
    for number, reading in enumerate(step.readings):
        lost = [use for use in reading.uses if use.entry in entries]
        if not all(use.facts for use in lost):
            continue
        gone = {fact for use in lost for fact in use.facts}
        # Every link of a chain carries the fact that its ends are equal, so one flagged link takes them all.
        kept = {
            position: replace(use, facts=left)
            for position, use in enumerate(reading.uses)
            if (left := tuple(fact for fact in use.facts if fact not in gone)) or not use.facts
        }
        claims = tuple(
            replace(claim, facts=tuple(fact for fact in claim.facts if fact not in gone))
            for claim in reading.claims
        )
        rest = replace(reading, claims=claims, uses=tuple(kept.values()))
        if rest not in readings:
            positions |= {(len(readings), new): (number, old) for new, old in enumerate(kept)}
            readings.append(rest)
    return replace(step, readings=tuple(readings)), positions


def _depends_on_the_flagged(first: Judgement, reduced: Step, again: Judgement) -> bool:
    """Whether the step held, failed or could be read only through a flagged statement."""
    if again.verdict in (*_HOLDING, Verdict.GIVEN):
        return False
    # A false identity such as x = 2x pins x to 0, and then "proves" slips that have nothing to do with it.
    if again.verdict is Verdict.REFUTED and not (reduced.unmarked or reduced.concludes):
        return False
    if first.verdict in _HOLDING or not reduced.readings:
        return True
    if first.verdict not in _FLAGGED:
        # A new line that seems wrong only once its grounds are taken away is an echo too.
        return again.verdict is Verdict.SUSPECT and not reduced.continues
    return again.verdict not in _FLAGGED


def _folded(step: Step, first: Judgement, cause: Span) -> Judgement:
    place = f"line {cause.line}" + (f" of cell {cause.cell}" if cause.cell else "")
    place += "" if cause.file == step.span.file else f" of {cause.file}"
    if first.verdict in _HOLDING:
        link = "follows only from"
    else:
        link = "fails only through" if first.verdict in _FLAGGED else "builds on"
    message = f"it {link} the flagged step on {place}"
    return Judgement(Verdict.UNKNOWN, message, reading=first.reading, tried=first.tried)


def _bridge(first: Claim, second: Claim) -> Claim | None:
    """From `a = b` and `b = c`, the claim `a = c`."""
    signs: set[Sign] = {first.relation.sign, second.relation.sign} - {"="}
    if len(signs) > 1:
        return None
    try:
        relation = fit(Relation(first.relation.left, next(iter(signs), "="), second.relation.right))
    except InputError:
        return None
    assert isinstance(relation, Relation)
    facts = tuple(dict.fromkeys((*first.facts, *second.facts)))
    return replace(second, relation=relation, facts=facts, vary=second.vary or first.vary)
