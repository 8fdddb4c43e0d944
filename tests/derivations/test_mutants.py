"""One slip of each kind in each step. `python -m benchmarks.founding` tries more."""

import random
from collections import Counter

from symverify.core.verdict import Verdict
from tests.derivations.founding import FALSE_PROOF, SLIPS, mutants, outcome, steps


def test_no_slip_is_proved_and_nearly_all_are_refuted():
    chance = random.Random(0)
    choices = [list(mutants(step, slip)) for step in steps() for slip in SLIPS]
    drawn = [chance.choice(possible) for possible in choices if possible]
    outcomes = [outcome(mutant, in_earnest=number % 97 == 0) for number, mutant in enumerate(drawn)]
    assert [m.written for m, found in zip(drawn, outcomes, strict=True) if found == FALSE_PROOF] == []
    counts = Counter(outcomes)
    assert counts[Verdict.REFUTED] >= 0.95 * (len(drawn) - counts[Verdict.PROVED]) > 2 * len(steps())
