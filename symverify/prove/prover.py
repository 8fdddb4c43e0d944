"""One claim, from its tree to a proof or to the reason that there is none."""

from __future__ import annotations

from dataclasses import replace

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.evidence import NoProof, Proof
from symverify.core.limits import OverBudgetError
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.traverse import contains
from symverify.core.unfold import node_count, unfold
from symverify.prove import hypotheses, writing
from symverify.prove.form import atoms, ranges
from symverify.prove.form.knowledge import Knowledge
from symverify.prove.form.matrix_powers import MatrixPower
from symverify.prove.form.poly import ONE, Poly
from symverify.prove.form.workspace import NoRuleError, Workspace, current, working_in
from symverify.prove.lowering import Scope, logic
from symverify.prove.methods import calculus, constants, inequalities
from symverify.prove.methods.search import ProofSearch
from symverify.prove.probability import explicit, model

QUICK_UNITS = 30_000
FULL_UNITS = 450_000
_LONGEST_DIFFERENCE = 40


def prove(claim: Claim, quick: bool = False, units: int = FULL_UNITS) -> Proof | NoProof:
    """With at most `QUICK_UNITS`, the searches that take long on a false claim are left out."""
    units = min(units, QUICK_UNITS) if quick else units
    with working_in(Workspace(units, Knowledge())) as workspace:
        try:
            result = _prove(claim, ProofSearch(thorough=units > QUICK_UNITS))
        except (NoRuleError, OverBudgetError) as error:
            result = NoProof(str(error))
        except RecursionError:
            result = NoProof("it is nested too deeply")
    return replace(result, work=units - workspace.budget.left)


def _prove(claim: Claim, search: ProofSearch) -> Proof | NoProof:
    relation = unfold(claim.relation)
    assert isinstance(relation, x.Relation)
    workspace = current()
    relation = explicit.with_formulas(relation, claim.facts)
    model.prepare(claim.facts, claim.relation)
    scope = hypotheses.assume(claim.facts, relation)
    if workspace.knowledge.is_contradictory():
        return NoProof("the assumptions, with what the sides need to be defined, contradict each other")
    constant = None
    if calculus.is_special(relation):
        is_proved = calculus.holds(scope, relation, search)
    elif relation.sign == "propto":
        is_proved, constant = constants.proportional(scope, relation, claim.varied_names(), search)
    elif relation.sign == "=" and contains(relation, x.Const):
        is_proved = constants.differ_by_constant(scope, relation, claim.varied_names(), search)
    elif relation.sign == "=":
        difference = logic.difference_of(relation)
        is_proved = all(search.vanishes(entry) for entry in _entries(scope, difference))
    elif relation.sign in logic.SIGNS:
        is_proved = inequalities.holds(scope, relation, search)
    else:
        return NoProof("an approximation is not a claim that can be proved")
    if not is_proved:
        return NoProof("no method applies", _difference(scope, relation))
    facts = tuple(claim.facts[position] for position in sorted(workspace.used))
    return Proof(search.method, tuple(workspace.rules), facts, tuple(workspace.provisos), constant)


def _entries(scope: Scope, difference: x.Expr) -> list[Poly]:
    """The entries of a power of a small matrix depend on each other, so they are proved as one."""
    entries = [scope.entry(difference, *place) for place in scope.entries(difference)]
    if len(entries) == 1 or not any(entry.has(MatrixPower) for entry in entries):
        return entries
    indices = [ranges.index_over(ONE, scope.entry(size)) for size in shape_of(difference)]
    return [scope.entry(difference, *map(atoms.value_of, indices))]


def _difference(scope: Scope, relation: x.Relation) -> x.Expr | None:
    difference = logic.difference_of(relation)
    try:
        short = writing.written(scope.entry(difference)) if is_scalar(difference) else None
    except NoRuleError:
        return None
    return short if short is not None and node_count(short) <= _LONGEST_DIFFERENCE else None
