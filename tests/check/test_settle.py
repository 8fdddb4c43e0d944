"""Steps with a ledger made by hand, so that these tests do not depend on how documents are read."""

from dataclasses import replace

import pytest

from symverify.check import Checker, Settings
from symverify.check.run.settle import Dependencies, Settlement
from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.ledger import LedgerEntry, Role
from symverify.core.source import Span
from symverify.core.step import Passage, Reading, Reliance, Source, Step
from symverify.core.verdict import Judgement, Verdict
from tests.check.making import REALS, source_of, steps_of

pytestmark = pytest.mark.usefixtures("shared_workers")

PROVED, TESTED, REFUTED, GIVEN, UNKNOWN = map(Verdict, ("proved", "tested", "refuted", "given", "unknown"))


def place(entry):
    return Span("made.tex", entry + 1, 1, entry + 1, 2)


def relation(entry):
    return x.Relation(x.wrap(entry), "=", x.wrap(entry))


def fact(entry):
    return Fact(relation(entry), Basis.RESULT)


def step(entry, *offered, built_in=(), role=Role.CLAIMS, **fields):
    uses = (*(Reliance(one, (fact(one),)) for one in offered), *map(Reliance, built_in))
    reading = Reading((Claim(relation(entry), tuple(map(fact, offered))),), uses=uses)
    return Step(place(entry), role, relation(entry), (reading,), entry=entry, **fields)


def source(*steps, others=()):
    roles = {one.entry: one.role for one in steps} | dict(others)
    ledger = tuple(LedgerEntry(roles[entry], place(entry)) for entry in range(len(roles)))
    return Source("made.tex", (Passage("", steps),), ledger=ledger)


def settled(made, verdicts, without=(), conditions=()):
    """Each step uses all that it is offered. `without` has the verdicts of those that are decided again."""

    def judge(one, table):
        if not one.readings or one.entry is None:
            return Judgement(UNKNOWN if one.role is Role.CLAIMS else GIVEN)
        used = tuple((0, position) for position in range(len(one.readings[0].uses)))
        return Judgement(table[one.entry], used=used, conditions=dict(conditions).get(one.entry, ()))

    steps = made.steps
    settlement = Settlement(
        made, Dependencies(made), lambda at: judge(steps[at], verdicts), lambda one: judge(one, dict(without))
    )
    return [settlement.result(position) for position in range(len(steps))]


def rests_on(result):
    return [entry.at.line - 1 for entry in result.rests_on]


def test_a_step_rests_on_what_it_reaches_that_is_neither_proved_nor_a_definition():
    made = source(
        step(0, role=Role.DEFINES),
        step(1, role=Role.SUPPOSES),
        step(2, 0, 1),
        step(3, 6),
        step(4, 2, 3),
        step(5, 4),
        others={6: Role.CITES},
    )
    results = settled(made, [GIVEN, GIVEN, PROVED, TESTED, PROVED, UNKNOWN])
    assert list(map(rests_on, results)) == [[], [], [1], [6], [1, 3, 6], []]


def test_a_conclusion_is_settled_after_its_proof():
    made = source(step(0, 2), step(1), step(2, 1), step(3, 0))
    results = settled(made, [PROVED, REFUTED, PROVED, PROVED], dict.fromkeys((0, 2, 3), UNKNOWN))
    assert [result.verdict for result in results] == [UNKNOWN, REFUTED, UNKNOWN, UNKNOWN]
    assert [result.cause for result in results] == [place(1), None, place(1), place(1)]


@pytest.mark.parametrize(
    ("with_it", "without_it", "verdict", "is_folded"),
    [
        (PROVED, PROVED, PROVED, False),
        (PROVED, UNKNOWN, UNKNOWN, True),
        (TESTED, REFUTED, UNKNOWN, True),
        (REFUTED, UNKNOWN, UNKNOWN, True),
        (REFUTED, PROVED, PROVED, False),
        (REFUTED, REFUTED, REFUTED, False),
        (UNKNOWN, REFUTED, REFUTED, False),
        (UNKNOWN, UNKNOWN, UNKNOWN, False),
        (PROVED, GIVEN, GIVEN, False),
    ],
)
def test_a_step_is_decided_again_without_a_flagged_one(with_it, without_it, verdict, is_folded):
    _, result = settled(source(step(0), step(1, 0, unmarked=True)), [REFUTED, with_it], {1: without_it})
    assert (result.verdict, result.echo, result.rests_on) == (verdict, is_folded, ())
    assert ("line 1" in result.judgement.message) == is_folded


@pytest.mark.parametrize(("concludes", "verdict"), [(False, REFUTED), (True, UNKNOWN)])
def test_a_marked_step_that_is_false_on_its_own_is_folded_only_after_hence(concludes, verdict):
    made = source(step(0), step(1, 0, concludes=concludes))
    assert settled(made, [REFUTED, PROVED], {1: REFUTED})[1].verdict == verdict


def test_a_theorem_that_is_false_on_its_own_is_not_folded_into_its_proof():
    theorem, _ = settled(source(step(0, 1, unmarked=True), step(1)), [PROVED, REFUTED], {0: REFUTED})
    assert (theorem.verdict, theorem.echo) == (REFUTED, False)


def test_a_reading_goes_with_a_flagged_statement_that_is_built_into_it():
    made = source(step(0), step(1, built_in=[0]), step(2, built_in=[0], role=Role.DEFINES))
    _, claim, definition = settled(made, [REFUTED, PROVED, GIVEN])
    assert (claim.verdict, claim.cause) == (UNKNOWN, place(0))
    assert (definition.verdict, definition.echo) == (GIVEN, False)


def test_what_a_step_used_the_second_time_is_counted_in_the_whole_step():
    made = source(step(0), step(1, role=Role.SUPPOSES), step(2, 0, 1))
    result = settled(made, [REFUTED, GIVEN, PROVED], {2: PROVED})[2]
    assert (result.judgement.used, rests_on(result)) == (((0, 1),), [1])


def test_one_flagged_link_takes_the_fact_that_a_whole_chain_carries():
    shared = Reading(
        (Claim(relation(2), (fact(9),)),), uses=(Reliance(0, (fact(9),)), Reliance(1, (fact(9),)))
    )
    made, seen = source(step(0), step(1), replace(step(2), readings=(shared,))), []
    verdicts = [REFUTED, PROVED, UNKNOWN]
    judge = lambda one: seen.append(one) or Judgement(UNKNOWN)  # noqa: E731
    Settlement(made, Dependencies(made), lambda at: Judgement(verdicts[at]), judge).result(2)
    assert [one.readings for one in seen] == [(Reading((Claim(relation(2)),)),)]


@pytest.mark.parametrize(("used", "verdict"), [(1, PROVED), (0, UNKNOWN)])
def test_a_proof_is_judged_again_only_if_it_used_a_flagged_step(used, verdict):
    made = source(step(0), step(1), step(2, 0, 1))
    first = [Judgement(REFUTED), Judgement(PROVED), Judgement(PROVED, used=((0, used),))]
    settlement = Settlement(made, Dependencies(made), first.__getitem__, lambda _: Judgement(UNKNOWN))
    assert settlement.result(2).verdict == verdict


def test_conditions_pass_from_a_used_step_to_its_user():
    made = source(step(0), step(1, continues=True), step(2, 1), step(3))
    results = settled(made, [PROVED] * 4, conditions={0: ("a > 0",), 1: ("b > 0",), 2: ("c > 0",)})
    assert [len(result.judgement.conditions) for result in results] == [1, 2, 3, 0]


def test_a_long_path_of_use_needs_no_recursion():
    made = source(*(step(entry, entry + 1) for entry in range(2000)), step(2000))
    assert rests_on(settled(made, [PROVED] * 2000 + [TESTED])[0]) == [2000]


def test_only_what_the_listed_steps_need_is_judged():
    made = source(step(0), step(1), step(2, 0), step(3, continues=True), step(4, continues=True), step(5, 3))
    with Checker(Settings(jobs=1)) as checker:
        [checked] = checker.check([made], lambda _: lambda one: one.span.line == 4)
        assert checker.judged == 3
    assert [(result.step.entry, result.step.continues) for result in checked] == [(3, False)]


def test_a_step_in_the_background_is_settled_but_not_listed():
    [false] = steps_of("a + a = 3a", REALS)
    made = source(step(0, built_in=[1]), others={1: Role.CLAIMS})
    with Checker(Settings(jobs=1)) as checker:
        [[result]] = checker.check([replace(made, background=(replace(false, entry=1),))])
    assert (result.verdict, result.cause) == (UNKNOWN, false.span)


def test_a_tentative_step_is_listed_only_if_it_is_decided():
    [true], [false] = steps_of("a + a = 2a", REALS), steps_of("a + a = 3a", REALS)
    steps = [replace(one, tentative=True) for one in (true, replace(true, readings=()), false)]
    with Checker(Settings(jobs=1)) as checker:
        [checked] = checker.check([source_of(*steps)])
    assert [result.verdict for result in checked] == [PROVED, REFUTED]
    assert checked.source.steps == [steps[0], steps[2]]
