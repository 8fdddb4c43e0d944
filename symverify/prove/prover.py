"""One claim, from its tree to a proof or to the reason that there is none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.conditions import conditions_of
from symverify.core.evidence import NoProof, Proof
from symverify.core.expr import Expr
from symverify.core.limits import OverBudgetError
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.traverse import contains
from symverify.core.unfold import node_count, unfold
from symverify.prove import continuation, hypotheses, optima, selection, statements, writing
from symverify.prove.form import atoms, knowledge, ranges
from symverify.prove.form.knowledge import Knowledge
from symverify.prove.form.matrix_powers import MatrixPower
from symverify.prove.form.poly import ONE, Poly
from symverify.prove.form.workspace import NoRuleError, Workspace, attempt, current, working_in
from symverify.prove.lowering import Scope, logic
from symverify.prove.methods import calculus, cases, constants, orders, residues
from symverify.prove.methods.schedule import Effort
from symverify.prove.methods.search import ProofSearch
from symverify.prove.probability import explicit, finite, model

QUICK_UNITS = 30_000
FULL_UNITS = 450_000
_UNITS_WITHOUT_SEARCH = 1_000
_LONGEST_DIFFERENCE = 40
_PLAIN = (Basis.ASSUMPTION, Basis.CONDITION)


def prove(claim: Claim, units: int = FULL_UNITS) -> Proof | NoProof:
    """With at most `QUICK_UNITS`, the searches that take long on a false claim are left out."""
    runs = Runs(claim, units)
    try:
        facts = selection.relevant(claim)
    except OverBudgetError as error:
        return NoProof(str(error))
    result: Proof | NoProof = NoProof("no method applies")
    plain = [fact for fact in facts if selection.is_light(fact)]
    if len(plain) < len(facts):
        result = runs.run(plain, min(units // 3, _UNITS_WITHOUT_SEARCH), Effort.NORMAL_FORM)
        if isinstance(result, Proof) and result.conditions:
            result = runs.with_fewer_conditions(result, [f for f in facts if f in plain or f.basis in _PLAIN])
    if not isinstance(result, Proof) and (nearest := selection.nearest(claim, facts)) != facts:
        result = runs.run(nearest, runs.left * 2 // 5)
    if not isinstance(result, Proof):
        result = runs.run(facts, runs.left)
    if not isinstance(result, Proof) and (real := continuation.on_the_real_line(claim)) is not None:
        found = prove(real, runs.left)
        runs.left -= found.work
        if isinstance(found, Proof):
            return replace(found, rules=(*found.rules, "the identity theorem"), work=units - runs.left)
    if isinstance(result, Proof):
        result = runs.with_fewer_facts(result, facts)
    is_starved = runs.is_cut_short and isinstance(result, NoProof) and units < QUICK_UNITS
    # A caller takes work short of the budget to mean that more would not help.
    return replace(result, work=units if is_starved else units - runs.left)


class Runs:
    """Tries at one claim, each with some of its facts, from one budget."""

    def __init__(self, claim: Claim, units: int) -> None:
        self.claim, self.left = claim, units
        self.effort = Effort.THOROUGH if units > QUICK_UNITS else Effort.QUICK
        self.needed: set[Fact] = set()
        self.is_cut_short = False

    def run(self, facts: Sequence[Fact], units: int, effort: Effort | None = None) -> Proof | NoProof:
        units = min(units, self.left)
        search = ProofSearch(self.effort if effort is None else effort)
        with working_in(Workspace(units, Knowledge())) as workspace:
            try:
                result = _prove(replace(self.claim, facts=tuple(facts)), search)
            except (NoRuleError, OverBudgetError) as error:
                result = NoProof(str(error))
            except RecursionError:
                result = NoProof("it is nested too deeply")
        work = units - max(workspace.budget.left, 0)
        self.left -= work
        self.is_cut_short = workspace.is_cut_short or workspace.budget.left < 0
        if isinstance(result, Proof):
            self.needed = {facts[position] for position in workspace.needed}
        return replace(result, work=work)

    def with_fewer_conditions(self, proof: Proof, facts: Sequence[Fact]) -> Proof:
        """A fact that the proof did not need may still settle one of its conditions."""
        other = self.run(facts, 2 * proof.work + _UNITS_WITHOUT_SEARCH, Effort.NORMAL_FORM)
        return other if isinstance(other, Proof) and len(other.conditions) < len(proof.conditions) else proof

    def with_fewer_facts(self, proof: Proof, offered: Sequence[Fact]) -> Proof:
        """Some methods cite all that they touched, so the proof is tried without each such fact."""
        background = [fact for fact in offered if fact.basis in _PLAIN and selection.is_light(fact)]
        reserve = max(0, self.left - proof.work - _UNITS_WITHOUT_SEARCH)
        for spare in sorted(proof.facts, key=lambda fact: fact.basis in _PLAIN):
            if (
                spare in proof.facts
                and spare not in background
                and spare not in self.needed
                and self.left > reserve
            ):
                kept = [
                    fact for fact in offered if fact in background or (fact in proof.facts and fact != spare)
                ]
                other = self.run(kept, proof.work + proof.work // 4 + 100)
                if isinstance(other, Proof) and set(other.conditions) <= set(proof.conditions):
                    proof = other
        return proof


def _prove(claim: Claim, search: ProofSearch) -> Proof | NoProof:
    relation = unfold(claim.relation)
    assert isinstance(relation, x.Relation)
    workspace = current()
    relation = explicit.with_formulas(relation, claim.facts)
    relation, totals = finite.written_out(relation, claim.facts)
    model.prepare(claim.facts, claim.relation)
    scope = hypotheses.assume(claim.facts, relation)
    for total, source in totals:
        statements.learn(scope.conditional(), total, source)
    if workspace.knowledge.is_contradictory():
        return NoProof("the assumptions, with what the sides need to be defined, contradict each other")
    constant = None
    if relation.sign == "approx":
        return NoProof("an approximation is not a claim that can be proved")
    if contains(relation, orders.NODES):
        search.method = "Taylor expansion"
        is_proved = orders.holds(scope, relation, claim.facts)
    elif calculus.is_special(relation):
        is_proved = calculus.holds(scope, relation, search)
    elif relation.sign == "propto":
        is_proved, constant = constants.proportional(scope, relation, claim.varied_names(), search)
    elif relation.sign == "=" and contains(relation, x.Const):
        is_proved = constants.differ_by_constant(scope, relation, claim.varied_names(), search)
    elif contains(relation, x.Call) and attempt(partial(residues.holds, scope, relation, claim.facts)):
        search.method, is_proved = "remainders", True
    else:
        is_proved = _holds(scope, relation, search)
    if not is_proved:
        return NoProof("no method applies", _difference(scope, relation) if search.effort else None)
    facts = tuple(claim.facts[position] for position in sorted(workspace.used))
    return Proof(search.method, tuple(workspace.rules), facts, tuple(workspace.provisos), constant)


def _holds(scope: Scope, statement: Expr, search: ProofSearch) -> bool:
    match statement:
        case x.Relation(x.Indicator(condition), "=", x.ONE) if isinstance(condition, (x.And, x.Or)):
            ways = [partial(_holds, scope, condition, search), partial(_is_related, scope, statement, search)]
            return attempt(ways[0], current().budget.left // 2) or ways[1]()
        case x.And():
            return all(_holds(scope, part, search) for part in statement.parts)
        case x.Or((*others, last)) if not conditions_of(x.And(statement.parts)):
            return _under(scope, search, [([_negated(other) for other in others], last)])
        case x.Relation() if reductions := list(optima.reductions(statement)):
            if attempt(partial(_is_related, scope, statement, search), current().budget.left // 2):
                return True
            return any(attempt(partial(_under, scope, search, way)) for way in reductions)
        case x.Relation():
            return _is_related(scope, statement, search)
    return statements.follows(scope, statement)


_OPPOSITES: dict[x.Sign, x.Sign] = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def _negated(statement: Expr) -> Expr:
    if isinstance(statement, x.Relation) and statement.sign in _OPPOSITES and is_scalar(statement.left):
        return statement.replace(sign=_OPPOSITES[statement.sign])
    return x.Not(statement)


def _under(scope: Scope, search: ProofSearch, parts: Sequence[tuple[Sequence[Expr], Expr]]) -> bool:
    """Whether each statement follows from its own assumptions."""
    for assumed, statement in parts:
        with knowledge.assuming():
            inner = Scope(scope.properties)
            for each in assumed:
                statements.learn(inner, each, None)
            if not (cases.is_impossible() or _holds(inner, statement, search)):
                return False
    return True


def _is_related(scope: Scope, relation: x.Relation, search: ProofSearch) -> bool:
    if relation.sign == "=":
        is_plain = contains(relation, x.Integral) and not contains(relation, (x.Derivative, x.Random))
        if is_plain and attempt(
            partial(calculus.has_equal_integrands, scope, relation), current().budget.left // 4
        ):
            return True
        return all(search.vanishes(entry) for entry in _entries(scope, logic.difference_of(relation)))
    from symverify.prove.methods import inequalities

    return inequalities.holds(scope, relation, search)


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
