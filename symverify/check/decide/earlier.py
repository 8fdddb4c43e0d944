"""Earlier claims as facts.

The judges take a `RESULT` to follow from the other facts: the prover uses it where its sides are defined,
and the numeric judge ignores it. An earlier claim that is no identity has to be a premise instead.
"""

from __future__ import annotations

from dataclasses import replace

from symverify.check.decide.answers import Status
from symverify.check.decide.judges import Judges
from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.expr import Expr
from symverify.core.functions import is_piecewise
from symverify.core.limits import OverBudgetError
from symverify.core.source import InputError
from symverify.core.statements import as_relation
from symverify.core.traverse import contains, free_symbols, walk
from symverify.core.unfold import unfold

_WITH_OWN_CONSTANT = (x.Const, x.BigO, x.Order, x.Antiderivative)


def results_in(claim: Claim) -> list[Fact]:
    return [fact for fact in claim.facts if fact.basis is Basis.RESULT]


def with_sound_results(claim: Claim) -> Claim:
    """Without the earlier claims that would say more as facts than they did as claims."""
    unsound = [fact for fact in results_in(claim) if not _means_the_same(fact.statement)]
    return replace(claim, facts=tuple(fact for fact in claim.facts if fact not in unsound))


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


def with_results_imposed(claim: Claim, judges: Judges) -> Claim:
    """Each earlier claim that fails at some point becomes a premise, so that trials have to meet it."""
    others = tuple(fact for fact in claim.facts if fact.basis not in (Basis.RESULT, Basis.PREMISE))

    def imposed(fact: Fact) -> Fact:
        if fact.basis is not Basis.RESULT:
            return fact
        claimed = _as_claimed(fact.statement)
        is_identity = not _gives_a_name(claimed) and judges.look(Claim(claimed, others)) >= Status.AGREEING
        return fact if is_identity else Fact(fact.statement, Basis.PREMISE)

    return replace(claim, facts=tuple(map(imposed, claim.facts)))


def _gives_a_name(relation: x.Relation) -> bool:
    pairs = ((relation.left, relation.right), (relation.right, relation.left))
    return any(isinstance(one, x.Symbol) and one.name not in free_symbols(other) for one, other in pairs)


def _as_claimed(statement: Expr) -> x.Relation:
    """A claim holds for all values of its names, so it needs no "for every index"."""
    while isinstance(statement, x.ForAll) and statement == x.for_every(statement.body, statement.variable):
        statement = statement.body
    return as_relation(statement)
