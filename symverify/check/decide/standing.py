"""How an equation that fails stands to its premises: it contradicts them, or only adds to them.

A worked solution draws on givens that are told in words. What only adds to the formulas may come from those.
"""

from __future__ import annotations

from dataclasses import replace

from symverify.check.decide.answers import Status
from symverify.check.decide.inquiry import Inquiry
from symverify.check.decide.judges import BRIEF_PROOF
from symverify.check.decide.repairs.sieve import Sieve
from symverify.core import expr as x
from symverify.core.claim import Basis, Claim
from symverify.core.reasons import Doubt
from symverify.core.reasons.argument import ArgumentDoubt
from symverify.core.traverse import consists_of, inline

_ADDING = (ArgumentDoubt.NOT_ASSERTED, ArgumentDoubt.DESCRIBED)
"""Further conditions on its names cannot mend such a step."""
_ALGEBRA = (x.Symbol, x.Number, x.Add, x.Neg, x.Mul, x.Div, x.Power, x.Root, x.Relation)


def weigh_standing(inquiry: Inquiry) -> None:
    """Raises or lowers the doubt that the step is a new equation."""
    evidence, kinds = inquiry.evidence(), {doubt.kind for doubt in inquiry.doubts}
    first = evidence.first
    if first is None or not first.status.fails or first.worst.has_shape_clash:
        return
    claim = first.worst.claim
    if claim.relation.sign != "=":
        return
    if ArgumentDoubt.MORE_GIVENS in kinds and Sieve(claim, True, inquiry.judges).gap_varies:
        inquiry.doubts.insert(0, Doubt(ArgumentDoubt.NOT_ASSERTED))
    elif [doubt.kind for doubt in evidence.bearing] == [ArgumentDoubt.NOT_ASSERTED] and _is_impossible(
        claim, inquiry
    ):
        inquiry.doubts = [doubt for doubt in inquiry.doubts if doubt.kind not in _ADDING]
        inquiry.doubts.append(Doubt(ArgumentDoubt.MORE_GROUNDS))


def _is_impossible(claim: Claim, inquiry: Inquiry) -> bool:
    """Whether it holds for no values of its names, although the premises leave those free."""
    has_premises = any(fact.basis is Basis.PREMISE for fact in claim.facts)
    if has_premises and not inquiry.step.concludes:
        return False
    if not consists_of(inline(claim.relation), _ALGEBRA):
        return False
    if not Sieve(claim, True, inquiry.judges).sides_vary:
        return False
    unequal = replace(claim, relation=claim.relation.replace(sign="!="))
    return inquiry.judges.seek_proof(unequal, 3 * BRIEF_PROOF) is Status.PROVED
