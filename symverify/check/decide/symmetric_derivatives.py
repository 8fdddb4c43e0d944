"""The other ways to differentiate by a symmetric matrix. Ours varies each entry on its own."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.expr import Expr
from symverify.core.reasons import Guess
from symverify.core.reasons.trials import TrialGuess
from symverify.core.shapes import is_scalar
from symverify.core.traverse import rewrite, walk
from symverify.core.unfold import unfold

_Convention = Callable[[Expr, Expr, Expr], Expr]
"""Takes our derivative, its mirror image and its diagonal."""
_CONVENTIONS: dict[TrialGuess, _Convention] = {
    TrialGuess.MIRRORED_ENTRIES: lambda ours, mirror, diagonal: ours + mirror - diagonal,
    TrialGuess.SYMMETRISED: lambda ours, mirror, _: (ours + mirror) / 2,
}


def other_conventions(claim: Claim) -> Iterator[tuple[Guess, Claim]]:
    """None, unless the claim or a premise differentiates by a symmetric matrix."""
    stated = [fact.statement for fact in claim.facts if isinstance(fact.statement, x.Has)]
    symmetric = {has.matrix for has in stated if x.Property.SYMMETRIC in has.property.implied()}

    def is_symmetric(matrix: Expr) -> bool:
        declared = isinstance(matrix, x.Symbol) and x.Property.SYMMETRIC in matrix.properties.implied()
        return declared or matrix in symmetric

    def is_affected(node: Expr) -> bool:
        if not isinstance(node, x.Derivative):
            return False
        if isinstance(node.variable, x.Entry):
            return is_symmetric(node.variable.matrix)
        return is_symmetric(node.variable) and is_scalar(node.body)

    statements = [unfold(part) for part in (claim.relation, *(fact.statement for fact in claim.facts))]
    if not any(is_affected(node) for statement in statements for node in walk(statement)):
        return
    for kind, convention in _CONVENTIONS.items():

        def converted(node: Expr, convention: _Convention = convention) -> Expr:
            return _under(convention, node) if isinstance(node, x.Derivative) and is_affected(node) else node

        relation, *others = (rewrite(statement, converted) for statement in statements)
        assert isinstance(relation, x.Relation)
        facts = tuple(dataclasses.replace(f, statement=s) for f, s in zip(claim.facts, others, strict=True))
        yield Guess(kind), Claim(relation, facts, claim.vary)


def _under(convention: _Convention, ours: x.Derivative) -> Expr:
    entry = ours.variable
    if isinstance(entry, x.Entry) and entry.row is not None and entry.column is not None:
        mirror = ours.replace(variable=entry.replace(row=entry.column, column=entry.row))
        return convention(ours, mirror, x.Delta(entry.row, entry.column) * ours)
    return convention(ours, x.Transpose(ours), x.Diag(x.Diag(ours)))
