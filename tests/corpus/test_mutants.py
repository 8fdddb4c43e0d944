from collections import Counter

from tests.corpus.mutation import described, mutants, outcome_of, table_claims, true_claims


def test_no_false_mutant_is_proved():
    originals = list(true_claims())[::2]
    sample = mutants(len(originals), seed=1, originals=originals)
    assert {name for name, _ in sample} == {name for name, _ in originals}
    # A false step uses up the whole budget, so only some get the long searches.
    outcomes = {
        f"{name}: {described(mutant)}": outcome_of(mutant, quick=number % 120 > 0)
        for number, (name, mutant) in enumerate(sample)
    }
    assert [mutant for mutant, outcome in outcomes.items() if outcome == "FALSE PROOF"] == []
    assert Counter(outcomes.values())["not proved"] > len(sample) / 2, "the mutations change too little"


def test_no_false_mutant_of_a_step_with_hypotheses_is_proved():
    originals = list(table_claims())[::6]
    sample = mutants(len(originals), seed=1, originals=originals)
    outcomes = {f"{name}: {described(mutant)}": outcome_of(mutant, True, 6_000) for name, mutant in sample}
    assert [mutant for mutant, outcome in outcomes.items() if outcome == "FALSE PROOF"] == []
    assert Counter(outcomes.values())["not proved"] > len(sample) / 2, "the mutations change too little"
