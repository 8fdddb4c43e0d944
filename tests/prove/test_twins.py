"""Each method where it must fire, and one slip away, where it must not."""

import pytest

from symverify.core.evidence import Proof
from symverify.prove import FULL_UNITS
from symverify.prove.methods.schedule import Effort
from symverify.prove.prover import Runs
from tests.prove.steps import claims_of
from tests.prove.twins import twins

BUDGETS = (8_000, 30_000, 120_000, FULL_UNITS)


def work_to_prove(claims, units):
    """The most that one of the claims takes with every method, or `None` if one is not proved."""
    work = 0
    for claim in claims:
        outcome = Runs(claim, units).run(claim.facts, units, Effort.THOROUGH)
        if not isinstance(outcome, Proof):
            return None
        work = max(work, outcome.work)
    return work


@pytest.mark.parametrize("pair", list(twins()), ids=lambda pair: pair.name)
def test_the_step_is_proved_and_its_false_twin_is_not(pair):
    """A false step uses up its budget, so it gets half as much again as the true step took."""
    assert pair.spelled(True) != pair.spelled(False)
    true, false = (claims_of(*pair.spelled(is_true)) for is_true in (True, False))
    for units in BUDGETS:
        if (work := work_to_prove(true, units)) is not None:
            break
    assert work is not None
    assert work_to_prove(false, min(units, work + work // 2 + 500)) is None
