"""An earlier step, as facts that a later one may use."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.conditions import conditions_of
from symverify.core.expr import Domain, Expr
from symverify.core.functions import is_piecewise
from symverify.core.limits import OverBudgetError
from symverify.core.shapes import is_scalar
from symverify.core.source import InputError
from symverify.core.traverse import contains, free_symbols, substitute, walk
from symverify.core.unfold import unfold
from symverify.script.entries import indices_of


class EarlierStep(NamedTuple):
    entry: int
    claim: Claim

    def as_facts(self, goal: x.Relation, stated: Collection[Expr]) -> tuple[Fact, ...]:
        """It holds under its own facts, so those that are not `stated` beside the goal are its hypotheses.

        A step about any index `k` is also offered for all `k` in the range that it was claimed for.
        """
        relation = self.claim.relation
        try:
            if relation == goal or not _is_plain(relation):
                return ()
            known = {*stated, *conditions_of(goal)}
        except (InputError, OverBudgetError):
            return ()
        needs = [fact.statement for fact in self.claim.facts]
        offers = [(relation, needs), _generalised(relation, needs)]
        if offers[1][0] != relation and not free_symbols(relation).keys() <= free_symbols(goal).keys():
            del offers[0]
        implications = (
            _implied(offer, [need for need in needs if not _follows(need, known)]) for offer, needs in offers
        )
        return tuple(Fact(each, Basis.RESULT) for each in dict.fromkeys(implications))


def _follows(need: Expr, known: Collection[Expr]) -> bool:
    """Whether it is known, or is a condition such as `2L ≠ 0` that the declared signs settle."""
    match need:
        case x.Relation(value, "!=" | ">" | ">=", x.ZERO) if _is_positive(value, known):
            return True
    return need in known


def _is_positive(value: Expr, known: Collection[Expr]) -> bool:
    if isinstance(value, x.Add | x.Mul | x.Div | x.Root | x.Power) and all(map(is_scalar, value.children)):
        parts = [value.base] if isinstance(value, x.Power) else value.children
        if all(_is_positive(part, known) for part in parts):
            return True
    is_size = isinstance(value, x.Symbol) and value.domain is Domain.NATURAL
    return (
        is_size
        or (isinstance(value, x.Number) and value.value > 0)
        or x.Relation(value, ">", x.ZERO) in known
    )


def _implied(conclusion: Expr, hypotheses: list[Expr]) -> Expr:
    return x.Or((*map(x.Not, hypotheses), conclusion)) if hypotheses else conclusion


def _generalised(relation: x.Relation, needs: list[Expr]) -> tuple[Expr, list[Expr]]:
    """For all values of each free index of which the facts give only a range, and the facts that remain."""
    statement: Expr = relation
    nodes = [node for node in walk(unfold(relation)) if not isinstance(node, x.Ranged)]
    subscripts = {
        name for node in nodes for index in indices_of(node) if index for name in free_symbols(index)
    }
    sizes = {name for s in free_symbols(relation).values() for size in s.shape for name in free_symbols(size)}
    for name, symbol in free_symbols(relation).items():
        if name not in subscripts or name in sizes or symbol.indices:
            continue
        about = [need for need in needs if name in free_symbols(need)]
        ends = _ends(symbol, about)
        if ends is not None:
            index = x.Symbol(str(name), domain=Domain.INTEGER)
            statement = x.ForAll(substitute(statement, {name: index}), index, *ends)
            needs = [need for need in needs if need not in about]
    return statement, needs


def _ends(index: x.Symbol, facts: list[Expr]) -> tuple[Expr, Expr] | None:
    """The least and the greatest value, if the facts are at most one bound on each side."""
    ends: dict[bool, Expr] = {False: x.ONE} if index.domain is Domain.NATURAL else {}
    for fact in facts:
        if not isinstance(fact, x.Relation) or fact.sign not in ("<=", ">=") or index not in fact.children:
            return None
        end = fact.right if fact.left == index else fact.left
        is_upper = (fact.sign == "<=") == (fact.left == index)
        if index.name in free_symbols(end) or ends.setdefault(is_upper, end) != end:
            return None
    is_whole = index.domain in (Domain.INTEGER, Domain.NATURAL)
    return (ends.get(False, -x.INFINITY), ends.get(True, x.INFINITY)) if is_whole else None


def _is_plain(relation: x.Relation) -> bool:
    """Whether it means the same as a fact: it has no constant of its own, and no kink to be silent at."""
    unfolded = unfold(relation)
    if relation.sign in ("propto", "approx") or contains(
        unfolded, (x.Const, x.BigO, x.Order, x.Antiderivative)
    ):
        return False
    bodies = [node.body for node in walk(unfolded) if isinstance(node, x.Derivative)]
    return not any(is_piecewise(n) or isinstance(n, x.Norm | x.Root) for body in bodies for n in walk(body))
