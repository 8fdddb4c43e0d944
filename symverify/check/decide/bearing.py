"""Whether a doubt could explain why the sides of a claim differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from symverify.check.decide.answers import Answers
from symverify.core import expr as x
from symverify.core.claim import Basis, Claim
from symverify.core.evidence import NoProof
from symverify.core.expr import Expr, Relation
from symverify.core.traverse import contains, inline, walk

_NAMED = (x.Symbol, x.Random, x.Apply, x.Density, x.Event)
_OPERATORS = (x.Binder, x.Derivative, x.Antiderivative, x.Prime, x.Expectation, x.Covariance, x.Mean)
"""What these make of a name depends on what the name depends on."""


def names_in(expr: Expr) -> frozenset[str]:
    """Of variables, functions, densities and definitions, also those inside definitions."""
    known: frozenset[str] | None = expr.__dict__.get("_all_names")
    if known is None:
        known = frozenset().union(*map(names_in, expr.children))
        if isinstance(expr, x.Use):
            known |= names_in(expr.definition.body) | {expr.definition.name}
        elif isinstance(expr, _NAMED):
            known |= {expr.name}
        expr.__dict__["_all_names"] = known
    return known


def names_that_matter(answers: Answers) -> frozenset[str]:
    """The names on which the difference of the sides may depend."""
    claim = answers.claim
    terms = _uncancelled(claim.relation)
    names = frozenset().union(*map(names_in, terms))
    if isinstance(answers.proof, NoProof) and answers.proof.difference is not None:
        hiding = [node for term in terms for node in walk(term) if isinstance(node, (*_OPERATORS, x.Use))]
        names = names_in(answers.proof.difference).union(*map(names_in, hiding))
    # What the step follows from decides at which points its sides are compared.
    premises = [fact.statement for fact in claim.facts if fact.basis in (Basis.PREMISE, Basis.RESULT)]
    while linked := [one for one in premises if names_in(one) & (names | names_in(claim.relation))]:
        names = names.union(*map(names_in, linked))
        premises = [one for one in premises if one not in linked]
    return names


def has_a_stray_name(claim: Claim) -> bool:
    """Whether an equation has, just once, a number or function of which no fact speaks.

    It could then hold only through a factor that is 0, which no sign or matrix property brings about.
    """
    relation = inline(claim.relation)
    if claim.relation.sign != "=" or contains(relation, (x.Const, x.Order, x.BigO, x.OneOf)):
        return False
    counts = Counter(node.name for node in walk(relation) if isinstance(node, _NAMED))
    stated = (fact.statement for fact in claim.facts if fact.basis is not Basis.CONDITION)
    known = frozenset().union(*map(names_in, stated))
    return any(counts[name] == 1 and name not in known for name in _plain_names(relation))


def _plain_names(expr: Expr) -> Iterator[str]:
    if isinstance(expr, (x.Relation, x.Add, x.Neg, x.Mul, x.Div)):
        for child in expr.children:
            yield from _plain_names(child)
    elif isinstance(expr, x.Apply) or (isinstance(expr, x.Symbol) and expr.domain is x.Domain.REAL):
        yield expr.name


def _uncancelled(relation: Relation) -> list[Expr]:
    if relation.sign == "propto":
        return [relation]
    weights: Counter[Expr] = Counter()
    for term, sign in (*signed_terms(relation.left), *signed_terms(relation.right, -1)):
        weights[term] += sign
    return [term for term, weight in weights.items() if weight]


def signed_terms(expr: Expr, sign: int = 1) -> Iterator[tuple[Expr, int]]:
    if isinstance(expr, (x.Add, x.Neg)):
        for part in expr.children:
            yield from signed_terms(part, -sign if isinstance(expr, x.Neg) else sign)
    else:
        yield expr, sign
