"""The case in which arbitrary random variables are independent and normal.

Their moments are then symbols, so it meets facts that a small table cannot: a stated covariance matrix, or
a bound on the moment generating function. It is a special case, and only stands in where tables fail.
"""

from __future__ import annotations

from symverify.core import expr as x
from symverify.core.expr import Expr, Property, Symbol
from symverify.core.plaintext import plain_text
from symverify.core.traverse import contains, rewrite
from symverify.numeric.points.caveats import unaveraged
from symverify.numeric.points.patterns import described, members_in
from symverify.numeric.points.prepared import PreparedClaim


def with_normal_laws(prepared: PreparedClaim) -> list[PreparedClaim]:
    """With means of 0, and with any means. There is none unless the facts state moments, and only that."""
    moments = [
        fact
        for fact in prepared.facts
        if contains(fact, x.Expectation) and any(map(_is_free, members_in(fact)))
    ]
    if not moments or prepared.tables.events or any(any(unaveraged(fact)) for fact in prepared.facts):
        return []
    randoms = [member for tree in prepared.trees for member in members_in(tree) if _is_free(member)]
    if any(member.shape.columns != x.ONE for member in randoms):
        return []

    def case(is_centred: bool) -> PreparedClaim:
        def normal(node: Expr) -> Expr:
            if not isinstance(node, x.Random) or not _is_free(node):
                return node
            indices = () if prepared.tables.is_repeated(node.name) else node.indices
            label, size = plain_text(node.name.partition("_")[0].replace("#", "")), node.shape.rows
            mean: Expr = Symbol(
                described(f"the mean of the normal {label}", len(indices)), indices, node.shape
            )
            spread = Symbol(described(f"the variance of {label}", len(indices)), indices, x.Shape(size, size))
            mean = x.Filled(0, node.shape) if is_centred else mean
            return node.replace(
                law="Normal", parameters=(mean, spread.replace(properties=Property.POSITIVE_DEFINITE))
            )

        found = prepared.case(prepared.facts, translate=lambda tree: rewrite(tree, normal), is_special=True)
        found.is_fallback = True
        return found

    return [case(False), case(True)]


def _is_free(member: Expr) -> bool:
    return isinstance(member, x.Random) and member.law == "Arbitrary"
