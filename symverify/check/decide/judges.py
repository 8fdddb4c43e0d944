"""One claim before both judges, and what their answers come to."""

from __future__ import annotations

import dataclasses
import enum
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from symverify.check.decide import budget
from symverify.check.decide.mismatch import SHAPES, size_mismatch
from symverify.check.decide.poles import pole_at_an_end
from symverify.check.decide.tied_variables import tie_in
from symverify.check.run.settings import is_debugging, our_bug
from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.evidence import Evidence, Finding, NoProof, Proof
from symverify.core.functions import is_piecewise
from symverify.core.limits import OverBudgetError
from symverify.core.source import InputError
from symverify.core.traverse import contains, walk
from symverify.core.unfold import unfold
from symverify.numeric import Effort, examine
from symverify.prove import prove

_T = TypeVar("_T")
_Results = dict[Fact, tuple[x.Expr, ...]]
"""Lemmas that were proved, each with its conditions."""
_WITNESSED = (Finding.AGREED, Finding.DOUBTFUL, Finding.INCONCLUSIVE)


class ContradictionError(AssertionError):
    """A claim has both a proof and a counterexample."""


class Status(enum.IntEnum):
    """From the worst to the best."""

    FALSE = enum.auto()
    DOUBTFUL = enum.auto()
    DEGENERATE = enum.auto()
    CONTRADICTORY = enum.auto()
    OPEN = enum.auto()
    TESTED = enum.auto()
    PROVED = enum.auto()


@dataclass(frozen=True)
class Answers:
    claim: Claim
    proof: Proof | NoProof
    evidence: Evidence

    @property
    def standing(self) -> Status:
        finding = self.evidence.finding
        if isinstance(self.proof, Proof):
            if finding is Finding.SEPARATED:
                return Status.CONTRADICTORY
            if finding in _WITNESSED:
                return Status.PROVED
        return _STANDING_WITHOUT_PROOF.get(finding, Status.OPEN)

    @property
    def holds(self) -> bool:
        return self.standing >= Status.TESTED

    @property
    def has_shape_clash(self) -> bool:
        counterexample = self.evidence.counterexample
        return counterexample is not None and counterexample.method == SHAPES


_STANDING_WITHOUT_PROOF = {
    Finding.AGREED: Status.TESTED,
    Finding.SEPARATED: Status.FALSE,
    Finding.DOUBTFUL: Status.DOUBTFUL,
    Finding.DEGENERATE: Status.DEGENERATE,
}


def ask_both(claim: Claim, only_if_proved: bool = False, tested_will_do: bool = False) -> Answers:
    """With `only_if_proved`, no counterexample is sought in earnest; with `tested_will_do`, no proof is."""
    budget.require_some_left()
    try:
        if mismatch := size_mismatch(claim, lambda sizes: _look(sizes, Effort.SEARCH)):
            return Answers(claim, NoProof(mismatch.summary), mismatch)
        unfold(claim.relation)
        if pole := pole_at_an_end(claim.relation):
            return Answers(claim, NoProof(pole.summary), pole)
    except (InputError, OverBudgetError) as error:
        return Answers(claim, NoProof(str(error)), Evidence(Finding.NO_WITNESS, str(error)))
    tie = tie_in(claim)
    hearing = None if tie and tie.is_evident else _hear(claim, only_if_proved, tested_will_do)
    if hearing is None or (tie and hearing.evidence.finding is Finding.SEPARATED):
        return Answers(claim, NoProof(str(tie)), Evidence(Finding.INCONCLUSIVE, str(tie)))
    if hearing.standing is Status.CONTRADICTORY and is_debugging():
        raise ContradictionError(f"{claim} has {hearing.proof} and {hearing.evidence.counterexample}")
    return hearing


def ask_numeric(claim: Claim, effort: Effort) -> Evidence:
    budget.require_some_left()
    return _look(claim, effort)


def _look(claim: Claim, effort: Effort) -> Evidence:
    bare = dataclasses.replace(claim, lemmas=())
    evidence = _guarded(lambda: examine(bare, effort), lambda why: Evidence(Finding.NO_WITNESS, why))
    budget.charge(evidence.work)
    return evidence


def _attempt(claim: Claim, quick: bool = False) -> Proof | NoProof:
    proof = _guarded(lambda: prove(dataclasses.replace(claim, lemmas=()), quick=quick), NoProof)
    if isinstance(proof, NoProof):
        budget.charge(proof.work * budget.PROOF_UNIT)
    return proof


def _guarded(judge: Callable[[], _T], failure: Callable[[str], _T]) -> _T:
    """A fault in one judge leaves the other to say what it can."""
    try:
        return judge()
    except (OverBudgetError, InputError) as error:
        return failure(str(error))
    except RecursionError:
        return failure("it is nested too deeply")
    except Exception as error:
        if is_debugging() or isinstance(error, MemoryError):
            raise
        return failure(our_bug(error))


def _hear(claim: Claim, only_if_proved: bool, tested_will_do: bool) -> Answers:
    is_thorough = budget.affords_a_search()
    proof = _attempt(claim, quick=True)
    if isinstance(proof, Proof):
        return _cross_checked(claim, proof)
    # A false claim would use up the whole budget of the search for a proof.
    glance = _look(claim, Effort.CROSS_CHECK)
    if not is_thorough and glance.finding is not Finding.AGREED:
        return Answers(claim, proof, glance)
    if glance.finding is Finding.AGREED and claim.relation.sign not in ("=", "propto") and not only_if_proved:
        # A false inequality often fails only in a region that takes a search to find.
        glance = _look(claim, Effort.SEARCH)
    if glance.finding is Finding.NO_WITNESS:
        glance = _look(claim, Effort.SEARCH)
        if glance.finding is Finding.NO_WITNESS:
            return Answers(claim, proof, glance)  # A proof would not count without a witness.
    if glance.finding is not Finding.SEPARATED and is_thorough and not tested_will_do:
        searched = _attempt(claim)
        if isinstance(searched, Proof):
            return _cross_checked(claim, searched)
        proof = searched
        if claim.lemmas and (hearing := _with_lemmas(claim)):
            return hearing
    if only_if_proved:
        if glance.finding is Finding.SEPARATED:
            return Answers(claim, proof, glance)
        return Answers(claim, proof, Evidence(Finding.INCONCLUSIVE, "no counterexample was sought"))
    evidence = _look(claim, Effort.SEARCH)
    is_lost = glance.finding is Finding.SEPARATED and evidence.finding is not Finding.SEPARATED
    return Answers(claim, proof, glance if is_lost else evidence)


def _cross_checked(claim: Claim, proof: Proof) -> Answers:
    evidence = _look(claim, Effort.CROSS_CHECK)
    if evidence.finding is Finding.NO_WITNESS:
        evidence = _look(claim, Effort.SEARCH)
    return Answers(claim, proof, evidence)


def _with_lemmas(claim: Claim) -> Answers | None:
    """A lemma holds only where its own sides are defined, so its conditions pass to the claim."""
    results: _Results = {}
    for lemma in claim.lemmas:
        if _is_a_plain_statement(lemma.relation) and lemma.relation != claim.relation:
            proof = _lemma_proof(Claim(lemma.relation, claim.facts), tuple(results.items()))
            if proof is not None:
                results[Fact(lemma.relation, Basis.RESULT)] = proof.conditions
    return _hear_using(claim, results)


def _hear_using(claim: Claim, results: _Results) -> Answers | None:
    proof = _attempt(_given(claim, results)) if results else None
    if not isinstance(proof, Proof):
        return None
    # A proof may take a fact's sides to be defined without citing it, so drop the uncited ones and try again.
    cited = {fact: conditions for fact, conditions in results.items() if fact in proof.facts}
    if len(cited) < len(results) and isinstance(leaner := _attempt(_given(claim, cited)), Proof):
        proof, results = leaner, cited
    inherited = dict.fromkeys(found for conditions in results.values() for found in conditions)
    added = [condition for condition in inherited if condition not in proof.conditions]
    if not added:
        return _cross_checked(claim, proof)
    if (evidence := _look(claim, Effort.SEARCH)).finding is Finding.SEPARATED:
        return Answers(claim, NoProof("it follows only where an earlier step is defined"), evidence)
    narrowed = _given(claim, [Fact(condition, Basis.CONDITION) for condition in added])
    hearing = _cross_checked(narrowed, dataclasses.replace(proof, conditions=(*proof.conditions, *added)))
    return hearing if hearing.holds else None


def _given(claim: Claim, facts: Iterable[Fact]) -> Claim:
    return dataclasses.replace(claim, facts=(*claim.facts, *facts))


def _is_a_plain_statement(relation: x.Relation) -> bool:
    """Whether it means the same as a fact, with no constant of its own."""
    has_constant = contains(relation, (x.Const, x.BigO, x.Antiderivative))
    return relation.sign not in ("propto", "approx") and not has_constant and not _may_have_a_kink(relation)


def _may_have_a_kink(relation: x.Relation) -> bool:
    """A step says nothing at a kink, and its conditions do not show that."""
    bodies = [node.body for node in walk(unfold(relation)) if isinstance(node, x.Derivative)]
    return any(
        is_piecewise(node) or isinstance(node, x.Norm | x.Root) for body in bodies for node in walk(body)
    )


@lru_cache(maxsize=256)
def _lemma_proof(lemma: Claim, earlier: tuple[tuple[Fact, tuple[x.Expr, ...]], ...]) -> Proof | None:
    # The answer is remembered, so it must neither depend on the step's allowance nor change it.
    with budget.granted():
        hearing: Answers | None = ask_both(lemma, only_if_proved=True)
        if hearing and hearing.standing is Status.OPEN and isinstance(hearing.proof, NoProof):
            hearing = _hear_using(lemma, dict(earlier))
    return hearing.proof if hearing and hearing.holds and isinstance(hearing.proof, Proof) else None
