"""A result that is stated first and proved later, as in a theorem or after "show that"."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from symverify.core.ledger import Region, RegionKind, Role
from symverify.core.source import InputError
from symverify.read.argument.roles import Decision
from symverify.read.argument.scope import Scope
from symverify.read.argument.situation import Situation, Thread
from symverify.read.argument.stated import Stated
from symverify.read.argument.steps import Made, with_readings
from symverify.read.grammar import parse
from symverify.read.prose.cues import Cue


def is_conclusion(made: Made) -> bool:
    s = made.situation
    return s is not None and s.is_conclusion and made.stated is not None and made.step.role is Role.CLAIMS


def compare(made: Made, statement: Scope, proof: Scope) -> None:
    """Read the conclusion again where its proof ends, with what the proof has reached."""
    before, stated = made.situation, made.stated
    assert before is not None and stated is not None
    scope = proof.below(Region(RegionKind.CASE))
    for one in {one for known in proof.by_name.values() for one in known}:
        # What the proof goes on to suppose of the theorem's own names is one case, and no hypothesis.
        is_a_case = one.stance in (Cue.SUPPOSES, Cue.CONDITION) and one.names <= stated.names
        if one.is_premise and is_a_case and not statement.holds(one):
            scope.retire(one)
    try:
        reading = parse(scope.glossary, before.link.sides(before.left, before.right))
        thread = Thread(before.left, before.right, before.statement, first_tree=before.thread.first_tree)
        s = Situation(
            before.ledger, scope, scope.glossary, before.statement, before.link, before.left, before.right,
            reading, thread, [], before.continues, before.is_last, True,
        )  # fmt: skip
        decision = Decision(
            Role.CLAIMS, follows=s.heads[0] is not None and not s.scope.is_defined(s.heads[0])
        )
        step, offered = with_readings(replace(made.step, obstacle=None), s, decision)
    except (InputError, RecursionError):
        return
    if step.readings and offered:
        earlier = [one for one in made.step.readings if one not in step.readings]
        made.step = replace(step, readings=(*step.readings, *(replace(r, can_refute=False) for r in earlier)))
        stated.awaits |= {result for one in offered for result in one.awaits}


def exported(conclusions: Sequence[Made], statement: Scope, outer: Scope) -> list[Stated]:
    """The conclusions as later steps may use them: each holds wherever its hypotheses do."""
    found = []
    for made in conclusions:
        s, own = made.situation, made.stated
        assert s is not None and own is not None
        if not s.is_last or not s.thread.states:
            continue
        whole = s.thread.states[-1]
        if any(
            name in statement.definitions and outer.definitions.get(name) is not statement.definitions[name]
            for name in whole.names
        ):
            continue
        supposed = [one for one in statement.made if one.is_premise and not outer.holds(one)]
        names = whole.names.union(*(one.names for one in supposed if one.names & whole.names))
        hypotheses = tuple(one for one in supposed if one.names & names)
        linked = [one.stated for one in conclusions if one.stated and one.stated.order in whole.entries]
        needs = frozenset(need for need in whole.needs if need not in hypotheses and outer.holds(need))
        result = replace(whole, hypotheses=hypotheses, needs=needs, awaits=whole.awaits | set(linked))
        result.head = None if hypotheses else result.head
        result.sides = None if hypotheses else result.sides
        # What the theorem only declared of its names, such as a property in words, may not hold later.
        result.in_passing = (
            any(
                statement.glossary.meanings.get(name) != outer.glossary.meanings.get(name)
                for name in whole.names
            )
            or statement.glossary.assumptions != outer.glossary.assumptions
        )
        found.append(result)
    return found
