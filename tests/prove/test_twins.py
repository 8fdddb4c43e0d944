"""Each method where it must fire, and one slip away, where it must not."""

import pytest

from symverify.prove import prover
from tests.prove.steps import verdict_of
from tests.prove.twins import twins

BUDGETS = (8_000, 30_000, 120_000, prover._UNITS)


@pytest.mark.parametrize("pair", list(twins()), ids=lambda pair: pair.name)
def test_the_step_is_proved_and_its_false_twin_is_not(pair, monkeypatch):
    """A false step uses up its budget, so it gets the least one that suffices for the true step."""
    true, false = pair.spelled(True), pair.spelled(False)
    assert true != false
    for units in BUDGETS:
        monkeypatch.setattr(prover, "_UNITS", units)
        if (verdict := verdict_of(*true)) == "proved":
            break
    assert verdict == "proved"
    assert verdict_of(*false) == "not proved"
