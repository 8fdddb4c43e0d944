"""The two judges as one step sees them: each question is put once, and paid for from one budget.

The budget counts work, in the numeric judge's units of about a microsecond, so the clock has no say.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from symverify.check.decide.answers import Answers, Status
from symverify.check.decide.ends import undefined_at_an_end
from symverify.check.decide.mismatch import size_mismatch
from symverify.core.claim import Basis, Claim
from symverify.core.evidence import Evidence, Finding, NoProof, Proof
from symverify.core.faults import is_debugging, our_bug
from symverify.core.limits import OverBudgetError
from symverify.core.source import InputError
from symverify.core.unfold import unfold
from symverify.numeric import Effort, examine, exhibit
from symverify.prove import QUICK_UNITS, prove

BRIEF_PROOF = 2_000
"""In the prover's units. It finds nine proofs in ten."""
PROOF_UNIT = 12
"""What one of the prover's units costs."""

_T = TypeVar("_T")
_EFFORTS = (Effort.GLANCE, Effort.CROSS_CHECK, Effort.SEARCH)


class ContradictionError(AssertionError):
    """A claim has both a proof and a counterexample."""


class ExhaustedError(Exception):
    """The step has used up its budget."""


class Judges:
    def __init__(self, units: int) -> None:
        self.left = units
        self._may_overdraw = False
        self._answers: dict[Claim, Answers] = {}
        self._efforts: dict[Claim, Effort] = {}
        self._proof_units: dict[Claim, int] = {}
        self._settled: set[Claim] = set()
        """Claims whose answer stands without a trial, so that neither judge is asked."""

    def answers(self, claim: Claim) -> Answers:
        """What is known so far."""
        return self._answers.get(claim) or Answers(claim)

    def spend(self, units: int) -> None:
        """Work that was begun within the budget may overdraw it. The next is then refused."""
        if self.left <= 0 and not self._may_overdraw:
            raise ExhaustedError
        self.left -= units

    @contextmanager
    def limited_to(self, units: int) -> Iterator[None]:
        """Keeps back all of the budget but this much."""
        kept = max(self.left - units, 0)
        self.left -= kept
        try:
            yield
        finally:
            self.left += kept

    @contextmanager
    def overdrawing(self) -> Iterator[None]:
        """For the few questions that finish an answer, and are put even if nothing is left."""
        before, self._may_overdraw = self._may_overdraw, True
        try:
            yield
        finally:
            self._may_overdraw = before

    def look(self, claim: Claim, effort: Effort = Effort.GLANCE) -> Status:
        """The status once the numeric judge has made at least this effort, or has found a counterexample."""
        known = self.answers(claim)
        if claim in self._settled or known.status in (Status.FALSE, Status.CONTRADICTORY):
            return known.status
        if known.evidence and _EFFORTS.index(effort) <= _EFFORTS.index(self._efforts[claim]):
            return known.status
        self.spend(0)
        self._efforts[claim] = effort
        if known.evidence is None and (plain := self._without_trials(claim)):
            return self._settle(claim, plain)
        if effort is Effort.GLANCE and (barren := self._part_without_witness(claim)):
            return self._note(replace(known, evidence=replace(barren, work=0)))
        evidence = guarded(lambda: examine(claim, effort), _no_witness)
        # A greater effort begins with the trials of a lesser one, which the numeric judge remembers.
        self.left -= max(evidence.work - (known.evidence.work if known.evidence else 0), 0)
        if evidence.finding is Finding.NO_WITNESS and (reason := undefined_at_an_end(claim)):
            return self._settle(claim, Evidence(Finding.DEGENERATE, reason))
        return self._note(replace(known, evidence=evidence, is_searched=effort is Effort.SEARCH))

    def seek_proof(self, claim: Claim, units: int) -> Status:
        """The status after a search of this length. A proof is cross-checked at once."""
        status, known = self.look(claim), self.answers(claim)
        if status is Status.FALSE or claim in self._settled:
            return status
        if not isinstance(known.proof, Proof) and units > self._proof_units.get(claim, 0):
            self.spend(0)
            self._note(replace(known, proof=self._ask_prover(claim, units)))
        if not isinstance(self.answers(claim).proof, Proof):
            return self.answers(claim).status
        with self.overdrawing():
            status = self.look(claim, Effort.CROSS_CHECK)
            return self.look(claim, Effort.SEARCH) if status is Status.OPEN else status

    def _ask_prover(self, claim: Claim, units: int) -> Proof | NoProof:
        proof = guarded(lambda: prove(claim, units=units), NoProof)
        # A search that ended by itself would end the same way with more units, unless they add methods.
        has_ended = isinstance(proof, NoProof) and proof.work < units <= QUICK_UNITS
        self._proof_units[claim] = QUICK_UNITS if has_ended else units
        self.left -= proof.work * PROOF_UNIT
        return proof

    def confirm(self, claim: Claim) -> Status:
        """Whether a claim holds, by a brief proof or else by all the trials."""
        for effort in _EFFORTS:
            if (status := self.look(claim, effort)) is not Status.AGREEING:
                return status
            if effort is Effort.CROSS_CHECK and (status := self.seek_proof(claim, BRIEF_PROOF)).holds:
                return status
        return status

    def simplify_difference(self, claim: Claim, units: int = BRIEF_PROOF) -> None:
        """Has the prover write down the difference of the sides of a claim that fails."""
        known = self.answers(claim)
        is_asked = known.proof is not None and self._proof_units.get(claim, units) >= units
        if not is_asked and known.status is Status.FALSE and claim.relation.sign == "=":
            self._note(replace(known, proof=self._ask_prover(claim, units)))

    def show(self, claim: Claim) -> Status:
        """Makes the evidence fit to be shown: small, and confirmed. That can withdraw a counterexample."""
        known = self.answers(claim)
        if claim in self._settled or known.evidence is None:
            return known.status
        evidence = guarded(lambda: exhibit(claim, self._efforts[claim]), _no_witness)
        return self._note(replace(known, evidence=evidence))

    def _without_trials(self, claim: Claim) -> Evidence | None:
        try:
            if mismatch := size_mismatch(claim, self._unequal_sizes):
                return mismatch
            unfold(claim.relation)
        except (InputError, OverBudgetError) as error:
            return _no_witness(str(error))
        return None

    def _part_without_witness(self, claim: Claim) -> Evidence | None:
        """Where the same relation had no witness, further earlier statements will not give it one."""
        facts = set(claim.facts)
        for other, answers in self._answers.items():
            is_barren = answers.evidence is not None and answers.evidence.finding is Finding.NO_WITNESS
            if is_barren and other.relation == claim.relation and facts.issuperset(other.facts):
                added = facts.difference(other.facts)
                if all(fact.basis in (Basis.PREMISE, Basis.RESULT) for fact in added):
                    return answers.evidence
        return None

    def _unequal_sizes(self, equal: Claim) -> Evidence | None:
        if self.look(equal, Effort.CROSS_CHECK) is Status.FALSE:
            self.show(equal)
        return self.answers(equal).evidence

    def _settle(self, claim: Claim, evidence: Evidence) -> Status:
        self._settled.add(claim)
        return self._note(Answers(claim, NoProof(evidence.summary), evidence, is_searched=True))

    def _note(self, answers: Answers) -> Status:
        cited = answers.proof.facts if isinstance(answers.proof, Proof) else ()
        if answers.status is Status.CONTRADICTORY and any(fact.basis is Basis.RESULT for fact in cited):
            # Trials need not meet an earlier claim, so one that is no identity can set the judges at odds.
            answers = replace(answers, proof=NoProof("it follows only from an earlier claim"))
        self._answers[answers.claim] = answers
        if answers.status is Status.CONTRADICTORY and is_debugging():
            raise ContradictionError(f"{answers.claim} has {answers.proof} and {answers.evidence}")
        return answers.status


def _no_witness(reason: str) -> Evidence:
    return Evidence(Finding.NO_WITNESS, reason)


def guarded(judge: Callable[[], _T], failure: Callable[[str], _T]) -> _T:
    """A fault in one judge, or in the search for a repair, leaves the rest to say what they can."""
    try:
        return judge()
    except (OverBudgetError, InputError) as error:
        return failure(str(error))
    except RecursionError:
        return failure("it is nested too deeply")
    except ExhaustedError:
        raise
    except Exception as error:
        if is_debugging() or isinstance(error, MemoryError):
            raise
        return failure(our_bug(error))
