"""What a step's result owes to the steps before it in a chain."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

from symverify.core.claim import Claim
from symverify.core.expr import Relation, Sign
from symverify.core.fitting import fit
from symverify.core.ledger import Role
from symverify.core.source import InputError
from symverify.core.step import Reading, Step
from symverify.core.verdict import Judgement, Result, Verdict

_FLAGGED = (Verdict.REFUTED, Verdict.SUSPECT)


class Chain:
    def __init__(self, judge: Callable[[Step], Judgement]) -> None:
        self._judge = judge
        self._conditions: tuple[str, ...] = ()
        self._previous: Result | None = None

    def add(self, step: Step, judgement: Judgement, is_last: bool) -> Result:
        earlier = self._conditions if step.continues else ()
        self._conditions = tuple(dict.fromkeys((*earlier, *judgement.conditions)))
        if is_last and earlier and judgement.verdict in (Verdict.PROVED, Verdict.TESTED):
            judgement = dataclasses.replace(judgement, conditions=self._conditions)
        is_echo = step.continues and judgement.verdict in _FLAGGED and self._only_the_shared_side_fails(step)
        self._previous = Result(step, judgement, is_echo)
        return self._previous

    def _only_the_shared_side_fails(self, step: Step) -> bool:
        previous = self._previous
        if previous is None or previous.verdict not in _FLAGGED or previous.echo:
            return False
        claim = _bridge(previous.step.readings[0].claims[0], step.readings[0].claims[0])
        if claim is None:
            return False
        bridge = Step(step.span, Role.SUPPOSES, claim.relation, (Reading((claim,)),))
        return self._judge(bridge).verdict is Verdict.PROVED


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
    return Claim(relation, facts, second.vary or first.vary, second.lemmas)
