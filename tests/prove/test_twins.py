"""Each method where it must fire, and one slip away, where it must not."""

import pytest

from symverify.prove import FULL_UNITS
from tests.prove.steps import verdict_of
from tests.prove.twins import twins

BUDGETS = (2_000, 8_000, 30_000, 120_000, FULL_UNITS)


@pytest.mark.parametrize("pair", list(twins()), ids=lambda pair: pair.name)
def test_the_step_is_proved_and_its_false_twin_is_not(pair):
    """A false step uses up its budget, so it gets the least one that suffices for the true step."""
    true, false = pair.spelled(True), pair.spelled(False)
    assert true != false
    for units in BUDGETS:
        if (verdict := verdict_of(*true, units)) == "proved":
            break
    assert verdict == "proved"
    assert verdict_of(*false, units) == "not proved"
