"""Earlier claims as facts. Each holds only where its own sides are defined, and says nothing at a kink."""

from __future__ import annotations

from dataclasses import replace

from symverify.check.decide.answers import Status
from symverify.check.decide.judges import BRIEF_PROOF, Judges
from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.conditions import conditions_of
from symverify.core.evidence import Proof
from symverify.core.expr import Expr
from symverify.core.functions import is_piecewise
from symverify.core.limits import OverBudgetError
from symverify.core.source import InputError
from symverify.core.traverse import contains, walk
from symverify.core.unfold import unfold
from symverify.numeric import Effort
from symverify.prove import QUICK_UNITS

_WITH_OWN_CONSTANT = (x.Const, x.BigO, x.Order, x.Antiderivative)


def results_in(claim: Claim) -> list[Fact]:
    return [fact for fact in claim.facts if fact.basis is Basis.RESULT]


def without(claim: Claim, facts: list[Fact]) -> Claim:
    return replace(claim, facts=tuple(fact for fact in claim.facts if fact not in facts)) if facts else claim


def with_sound_results(claim: Claim) -> Claim:
    """Without the earlier claims that would say more as facts than they did as claims."""
    return without(claim, [fact for fact in results_in(claim) if not _means_the_same(fact.statement)])


def _means_the_same(statement: Expr) -> bool:
    try:
        nodes = list(walk(unfold(statement)))
    except (InputError, OverBudgetError):
        return False
    if contains(statement, _WITH_OWN_CONSTANT) or any(
        isinstance(n, x.Relation) and n.sign in ("propto", "approx") for n in nodes
    ):
        return False
    return not any(_may_have_a_kink(node.body) for node in nodes if isinstance(node, x.Derivative))


def _may_have_a_kink(expr: Expr) -> bool:
    match expr:
        case x.Power(base=x.Norm(operand=operand, order="2" | "F"), exponent=x.TWO):
            return _may_have_a_kink(operand)
        case x.Norm():
            return True
        case x.Root() if contains(expr, (x.Power, x.Transpose)):
            return True
    return is_piecewise(expr) or any(map(_may_have_a_kink, expr.children))


def inherited_conditions(claim: Claim) -> tuple[Expr, ...]:
    """What the earlier claims among the facts need, and the claim itself does not."""
    results = [fact.statement for fact in results_in(claim)]
    if not results:
        return ()
    own = {*conditions_of(claim.relation), *(fact.statement for fact in claim.facts)}
    return tuple(condition for condition in conditions_of(*results) if condition not in own)


def only_narrows(claim: Claim, judges: Judges) -> bool:
    """Whether the earlier claims help merely by being undefined where this one fails.

    `ln x² = 2 ln x` holds only for x > 0, and is no reason for `√(x²) = x`.
    """
    conditions = inherited_conditions(claim)
    alone = without(claim, results_in(claim))
    if not conditions:
        return False
    narrowed = replace(alone, facts=(*alone.facts, *(Fact(one, Basis.CONDITION) for one in conditions)))
    return (
        judges.look(narrowed, Effort.CROSS_CHECK) >= Status.AGREEING
        and judges.look(alone, Effort.SEARCH).fails
    )


def leanest(claim: Claim, judges: Judges) -> Claim:
    """A proved claim with only the earlier claims that its proof cited, if it is still proved.

    A proof may take a fact's sides to be defined without citing it.
    """
    proof = judges.answers(claim).proof
    assert isinstance(proof, Proof)
    lean = without(claim, [fact for fact in results_in(claim) if fact not in proof.facts])
    units = max(2 * proof.work, BRIEF_PROOF) if proof.work else QUICK_UNITS
    return lean if lean is claim or judges.seek_proof(lean, units) is Status.PROVED else claim


def with_lemmas(claim: Claim, judges: Judges) -> Claim:
    """Each lemma that can be proved from the facts here becomes a fact."""
    for lemma in claim.lemmas:
        if lemma.relation != claim.relation and _means_the_same(lemma.relation):
            alone = Claim(lemma.relation, claim.facts)
            if judges.seek_proof(alone, QUICK_UNITS) is Status.PROVED:
                claim = replace(claim, facts=(*claim.facts, Fact(lemma.relation, Basis.RESULT)))
    return replace(claim, lemmas=())
