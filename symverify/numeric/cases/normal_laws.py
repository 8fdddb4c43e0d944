"""The case in which arbitrary random variables are independent and normal.

Their moments are then symbols, so it meets facts that a small table cannot: a stated covariance matrix, the
covariances within a family, or a bound on the moment generating function.
"""

from __future__ import annotations

from symverify.core import expr as x
from symverify.core.expr import Expr, Property, Symbol
from symverify.core.plaintext import plain_text
from symverify.core.shapes import shape_of
from symverify.core.traverse import contains, rewrite, walk
from symverify.numeric.points.caveats import unaveraged
from symverify.numeric.points.patterns import described, members_in
from symverify.numeric.points.prepared import PreparedClaim


def with_normal_laws(prepared: PreparedClaim) -> list[PreparedClaim]:
    """It goes before the claim itself. Both are special cases, since a table will do at small sizes only."""
    facts = prepared.facts
    if (
        not any(map(_is_beyond_a_table, facts))
        or prepared.tables.events
        or any(any(unaveraged(f)) for f in facts)
    ):
        return [prepared]
    if any(
        _is_free(one) and one.shape.columns != x.ONE for tree in prepared.trees for one in members_in(tree)
    ):
        return [prepared]
    is_centred = any(contains(fact, x.Every) for fact in facts)

    def normal(node: Expr) -> Expr:
        if not isinstance(node, x.Random) or not _is_free(node):
            return node
        indices = () if prepared.tables.is_repeated(node.name) else node.indices
        label, size = plain_text(node.name.partition("_")[0].replace("#", "")), node.shape.rows
        mean = Symbol(described(f"the mean of the normal {label}", len(indices)), indices, node.shape)
        name = described(f"the variance of the normal {label}", len(indices))
        spread = Symbol(name, indices, x.Shape(size, size), properties=Property.POSITIVE_DEFINITE)
        return node.replace(
            law="Normal", parameters=(x.Filled(0, node.shape) if is_centred else mean, spread)
        )

    def translate(tree: Expr) -> Expr:
        return rewrite(tree, normal)

    moments = tuple(rewrite(translate(fact), _known_moment) for fact in facts)
    tight = tuple(rewrite(fact, _tightened) for fact in moments)
    cases = [
        prepared.case(some, translate=translate, is_special=True) for some in dict.fromkeys((tight, moments))
    ]
    return [*cases, prepared.case(facts, is_special=True)]


def _is_free(member: Expr) -> bool:
    return isinstance(member, x.Random) and member.law == "Arbitrary"


def _is_beyond_a_table(fact: Expr) -> bool:
    for mean in (
        (node for node in walk(fact) if isinstance(node, x.Expectation)) if contains(fact, x.Random) else ()
    ):
        names = [member.name for member in members_in(mean) if _is_free(member)]
        if names and (contains(fact, x.Every) or x.ONE not in shape_of(mean) or len(set(names)) < len(names)):
            return True
    return False


def _known_moment(node: Expr) -> Expr:
    """In terms of the parameters, so that a stated moment gives one of them outright."""
    match node:
        case x.Expectation(x.Random(law="Normal", parameters=(mean, _)), ()) if not contains(mean, x.Random):
            return mean
        case x.Expectation(x.Transpose(x.Random() as inner), ()):
            return x.Transpose(_known_moment(x.Expectation(inner)))
        case x.Expectation(x.Mul((x.Random(law="Normal") as first, x.Transpose(second))), ()) if (
            first == second
        ):
            mean, spread = first.parameters
            if not contains(mean, x.Random) and not contains(spread, x.Random):
                return spread + mean * x.Transpose(mean)
    return node


def _tightened(node: Expr) -> Expr:
    """A bound on the moment generating function, as an equation between the exponents."""
    match node:
        case x.Every(x.Relation(x.Expectation() as mean, "<=", bound), _, None):
            return node.replace(body=x.Relation(x.call("log", mean), "=", x.call("log", bound)))
    return node
