"""What a search comes to."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from functools import lru_cache

from flint import ctx

from symverify.core.claim import Claim
from symverify.core.evidence import Evidence, Finding
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.search.corroboration import mpmath_agrees, simulation
from symverify.numeric.search.formatting import counterexample
from symverify.numeric.search.search import CounterexampleSearch, Effort
from symverify.numeric.search.trials import BITS, Trial, TrialResult, has_caveat

_DISCORD = "mpmath finds another value for a side than the first evaluation did"


@lru_cache(maxsize=64)
def examine(claim: Claim, effort: Effort) -> Evidence:
    """The same claim and effort always give the same evidence."""
    with ctx.workprec(BITS):
        search = CounterexampleSearch(PreparedClaim(claim), effort.value)
        search.run()
        return replace(_conclusion(search, effort), work=search.spent)


def exhibit(claim: Claim, effort: Effort) -> Evidence:
    """The evidence as it is shown."""
    return examine(claim, effort)


def _conclusion(search: CounterexampleSearch, effort: Effort) -> Evidence:
    if search.witness is None:
        return _without_witness(search)
    if found := search.first(TrialResult.FAILS) or search.first(TrialResult.DOUBTFUL):
        return _disagreement(search, search.smallest(found) if effort is Effort.SEARCH else found)
    evidence = _agreement(search)
    is_worth_repeating = evidence.finding is Finding.AGREED and effort is not Effort.GLANCE
    return _corroborated(evidence, search.prepared, search.witness) if is_worth_repeating else evidence


def _corroborated(evidence: Evidence, prepared: PreparedClaim, trial: Trial) -> Evidence:
    summary, agrees = evidence.summary, mpmath_agrees(prepared, trial)
    if agrees is False:
        return Evidence(Finding.INCONCLUSIVE, _DISCORD, evidence.trials)
    summary += "; mpmath confirms one at 50 digits" if agrees else ""
    if (simulated := simulation(prepared, trial)) is not None:
        samples = simulated.trace[-1][0]
        summary += f"; a simulation of {samples:,} samples is {simulated.distance:.1f} standard errors off"
    return replace(evidence, summary=summary, simulation=simulated)


def _disagreement(search: CounterexampleSearch, trial: Trial) -> Evidence:
    if mpmath_agrees(search.prepared, trial) is False:
        return Evidence(Finding.INCONCLUSIVE, _DISCORD, len(search.trials))
    example = counterexample(search.prepared, trial)
    finding = Finding.SEPARATED if trial.outcome is TrialResult.FAILS else Finding.DOUBTFUL
    return Evidence(finding, f"the step fails, by {example.method}", len(search.trials), example)


def _agreement(search: CounterexampleSearch) -> Evidence:
    held = [trial for trial in search.trials if trial.outcome is TrialResult.HOLDS]
    undecided = [trial for trial in search.trials if trial.outcome is TrialResult.UNDECIDED]
    assert search.witness is not None
    if caveat := next(filter(has_caveat, undecided), None):
        return Evidence(Finding.INCONCLUSIVE, caveat.reason, len(held))
    if search.witness.outcome is not TrialResult.HOLDS:
        return Evidence(Finding.INCONCLUSIVE, search.witness.reason, len(held))
    sizes = [int(v) for t in held for key, v in t.point.values.items() if key[0] in search.prepared.sizes]
    subject = "1 trial" if len(held) == 1 else f"{len(held)} trials"
    where = f" at sizes up to {max(sizes)}" if sizes else ""
    if estimates := dict.fromkeys(name for trial in held for name in trial.estimates):
        how = f"within the error of {', '.join(estimates)}"
    else:
        how = "exactly" if all(trial.is_exact for trial in held) else "within error bounds"
    verb = "agrees" if len(held) == 1 else "agree"
    return Evidence(Finding.AGREED, f"{subject}{where} {verb} {how}", len(held))


def _without_witness(search: CounterexampleSearch) -> Evidence:
    trials = search.trials
    if any(trial.outcome.is_defined for trial in trials):
        reason = _commonest([trial for trial in trials if trial.outcome is TrialResult.UNDEFINED])
        summary = f"it is defined only at special sizes or values; at the others: {reason}"
        is_shown = not any(trial.estimates for trial in trials) and search.plan.climb
        return Evidence(Finding.DEGENERATE if is_shown else Finding.NO_WITNESS, summary)
    for outcomes, wording in _OBSTACLES:
        if blocked := [trial for trial in trials if trial.outcome in outcomes]:
            reason = _commonest(blocked)
            if search.is_closed and TrialResult.UNDEFINED in outcomes:
                finding = Finding.NO_WITNESS if blocked[0].estimates else Finding.DEGENERATE
                return Evidence(finding, f"it is not defined: {reason}")
            return Evidence(Finding.NO_WITNESS, wording.format(reason=reason, count=len(blocked)))
    raise AssertionError("a search makes at least one trial")


_OBSTACLES = (
    ((TrialResult.UNSUPPORTED, TrialResult.COSTLY), "{reason}"),
    ((TrialResult.UNDEFINED,), "it is defined at none of {count} sample points: {reason}"),
    ((TrialResult.UNMET,), "none of {count} sample points meets the assumptions: {reason}"),
)


def _commonest(trials: list[Trial]) -> str:
    return Counter(trial.reason for trial in trials).most_common(1)[0][0]
