"""What a search comes to. The same claim and effort always give the same evidence, and the same work."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from functools import lru_cache

from flint import ctx

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.evidence import Evidence, Finding
from symverify.numeric.evaluate.sharing import forget_sides
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.premises.relevance import split_by_relevance
from symverify.numeric.search import aimed
from symverify.numeric.search.corroboration import mpmath_agrees, shares_a_formula, simulation
from symverify.numeric.search.formatting import counterexample, method_of
from symverify.numeric.search.search import CounterexampleSearch, Effort
from symverify.numeric.search.shrinking import smallest
from symverify.numeric.search.trials import BITS, Obstacle, Trial, TrialResult

_DISCORD = "mpmath finds another value for a side than the first evaluation did"
_SPECIAL = "the sides agree in a special case of the assumptions, and no general one was found"
_NOTHING = x.Relation(x.ZERO, "=", x.ZERO)
_LEAST_UNDEFINED = 8
"""How many points it takes to say that a claim is defined only at special ones."""
_BEFORE = {Effort.CROSS_CHECK: Effort.GLANCE, Effort.SEARCH: Effort.CROSS_CHECK}
_AIMS: dict[Effort, dict[aimed.Aim, int]] = {
    Effort.GLANCE: {},
    Effort.CROSS_CHECK: {aimed.at_switches: 3000},
    Effort.SEARCH: {
        aimed.at_switches: 20_000,
        aimed.at_sparse_solutions: 20_000,
        aimed.at_other_solutions: 40_000,
        aimed.at_each_case: 50_000,
        aimed.at_each_count: 20_000,
        aimed.at_large_sizes: 60_000,
        aimed.at_many_outcomes: 15_000,
        aimed.at_notable_constants: 8000,
        aimed.climbing: 60_000,
    },
}


@lru_cache(maxsize=256)
def examine(claim: Claim, effort: Effort) -> Evidence:
    """It says whether there is a counterexample, and leaves it to `exhibit` to give one."""
    return _evidence(claim, effort, is_shown=False)


def exhibit(claim: Claim, effort: Effort) -> Evidence:
    """The evidence for a reader: a counterexample is shrunk, and a trial is repeated by other means."""
    return _evidence(claim, effort, is_shown=True)


def forget() -> None:
    """Empties the memo of searches. No result depends on it."""
    examine.cache_clear()
    searched.cache_clear()
    forget_sides()


@lru_cache(maxsize=128)
def searched(claim: Claim, effort: Effort) -> CounterexampleSearch:
    """Each effort goes on from the one before. The caller must leave the result as it is."""
    with ctx.workprec(BITS):
        if effort in _BEFORE:
            search = searched(claim, _BEFORE[effort]).continued(effort.value)
        else:
            search = CounterexampleSearch(PreparedClaim(claim), effort.value)
        search.run()
        aimed.pursue(search, _AIMS[effort])
    return search


def _evidence(claim: Claim, effort: Effort, is_shown: bool) -> Evidence:
    relevant, others = split_by_relevance(claim)
    spent = 0
    # Facts that share no name with the rest need to be met once only, and many steps share them.
    for facts in others:
        for its_effort in Effort:
            search = searched(Claim(_NOTHING, facts), its_effort)
            if search.witness is not None or its_effort is effort:
                break
        spent += search.spent
        if search.witness is None:
            return Evidence(Finding.NO_WITNESS, _without_witness(search).summary, work=spent)
    search = searched(relevant, effort)
    # A disagreement is worth the second method that this effort could not pay for.
    for larger in list(Effort)[list(Effort).index(effort) + 1 :]:
        if _is_unconfirmed(search):
            search = searched(relevant, larger)
    with ctx.workprec(BITS):
        evidence = _conclusion(search, effort, is_shown)
    return replace(evidence, work=spent + search.spent + evidence.work)


def _is_unconfirmed(search: CounterexampleSearch) -> bool:
    is_cut_short = any(trial.obstacle is Obstacle.UNCONFIRMED for trial in search.trials)
    return is_cut_short and not search.counts[TrialResult.FAILS]


def _conclusion(search: CounterexampleSearch, effort: Effort, is_shown: bool) -> Evidence:
    if search.witness is None:
        return _without_witness(search)
    if found := search.first(TrialResult.FAILS) or search.first(TrialResult.DOUBTFUL):
        found, spent = smallest(search, found) if is_shown else (found, 0)
        if is_shown and mpmath_agrees(found) is False:
            return Evidence(Finding.INCONCLUSIVE, _DISCORD, len(search.trials))
        example = counterexample(found) if is_shown else None
        finding = Finding.SEPARATED if found.outcome is TrialResult.FAILS else Finding.DOUBTFUL
        return Evidence(
            finding, f"the step fails, by {method_of(found)}", len(search.trials), example, work=spent
        )
    evidence = _agreement(search, search.witness)
    is_worth_repeating = is_shown or (
        effort is not Effort.GLANCE and shares_a_formula(search.prepared.relation)
    )
    if evidence.finding is Finding.AGREED and is_worth_repeating:
        return _corroborated(evidence, search.witness, is_shown)
    return evidence


def _corroborated(evidence: Evidence, trial: Trial, is_shown: bool) -> Evidence:
    summary, agrees = evidence.summary, mpmath_agrees(trial)
    if agrees is False:
        return Evidence(Finding.INCONCLUSIVE, _DISCORD, evidence.trials)
    summary += "; mpmath confirms one at 50 digits" if agrees else ""
    if (simulated := simulation(trial) if is_shown else None) is not None:
        samples = simulated.trace[-1][0]
        summary += f"; a simulation of {samples:,} samples is {simulated.distance:.1f} standard errors off"
    return replace(evidence, summary=summary, simulation=simulated)


def _agreement(search: CounterexampleSearch, witness: Trial) -> Evidence:
    held = [trial for trial in search.trials if trial.outcome is TrialResult.HOLDS]
    if caveat := next((trial for trial in search.trials if trial.obstacle is Obstacle.CAVEAT), None):
        return Evidence(Finding.INCONCLUSIVE, caveat.reason, len(held))
    if witness.outcome is not TrialResult.HOLDS:
        return Evidence(Finding.INCONCLUSIVE, witness.reason, len(held))
    if search.is_witness_special or all(trial.prepared.is_special for trial in held):
        return Evidence(Finding.INCONCLUSIVE, _SPECIAL, len(held))
    sizes = [int(v) for t in held for key, v in t.point.values.items() if key[0] in t.prepared.sizes]
    subject = "1 trial" if len(held) == 1 else f"{len(held)} trials"
    where = f" at sizes up to {_count(max(sizes))}" if sizes else ""
    if estimates := dict.fromkeys(name for trial in held for name in trial.estimates):
        how = f"within the error of {', '.join(estimates)}"
    else:
        how = "exactly" if all(trial.is_exact for trial in held) else "within error bounds"
    verb = "agrees" if len(held) == 1 else "agree"
    return Evidence(Finding.AGREED, f"{subject}{where} {verb} {how}", len(held))


def _count(number: int) -> str:
    return str(number) if number < 10**5 else f"{number:.0e}".replace("e+0", "e").replace("e+", "e")


def _without_witness(search: CounterexampleSearch) -> Evidence:
    trials = search.trials
    if any(trial.outcome.is_defined for trial in trials):
        undefined = [trial for trial in trials if trial.outcome is TrialResult.UNDEFINED]
        summary = f"it is defined only at special sizes or values; at the others: {_commonest(undefined)}"
        is_shown = search.is_full and len(undefined) >= _LEAST_UNDEFINED
        is_shown = is_shown and not any(trial.estimates for trial in trials)
        return Evidence(Finding.DEGENERATE if is_shown else Finding.NO_WITNESS, summary)
    for outcomes, wording in _OBSTACLES:
        if blocked := [trial for trial in trials if trial.outcome in outcomes]:
            reason = _commonest(blocked)
            if search.is_closed and TrialResult.UNDEFINED in outcomes:
                finding = Finding.NO_WITNESS if blocked[0].estimates else Finding.DEGENERATE
                return Evidence(finding, f"it is not defined: {reason}")
            return Evidence(Finding.NO_WITNESS, wording.format(reason=reason, count=len(blocked)))
    return Evidence(Finding.NO_WITNESS, "it takes too much work to evaluate")


_OBSTACLES = (
    ((TrialResult.UNSUPPORTED,), "{reason}"),
    ((TrialResult.UNDEFINED,), "it is defined at none of {count} sample points: {reason}"),
    ((TrialResult.COSTLY,), "{reason}"),
    ((TrialResult.UNMET,), "none of {count} sample points meets the assumptions: {reason}"),
)


def _commonest(trials: list[Trial]) -> str:
    return Counter(trial.reason for trial in trials).most_common(1)[0][0]
