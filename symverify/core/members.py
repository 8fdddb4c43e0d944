"""Which members of a family a fact speaks of. A family takes its range from where the claim uses it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.expr import Domain, Expr
from symverify.core.shapes import shape_of
from symverify.core.sizes import linear_form, total_size
from symverify.core.traverse import free_symbols, rewrite, substitute, walk
from symverify.core.unfold import unfold

_ENDLESS = x.Neg(x.INFINITY)


def statements_of(claim: Claim) -> list[Expr]:
    """The facts, unfolded. A recurrence starts at the first member in use, or at 1 if that comes sooner."""
    statements = [unfold(fact.statement) for fact in claim.facts]
    if not any(isinstance(node, x.ForAll) for statement in statements for node in walk(statement)):
        return statements
    uses = [use for tree in (unfold(claim.relation), *statements) for use in _least_indices(tree, {})]
    return [rewrite(statement, lambda node: _limited(node, uses)) for statement in statements]


def _least_indices(node: Expr, starts: Mapping[str, Expr]) -> Iterator[tuple[str, Expr]]:
    """For each use of a family, its name and a first value of an index."""
    if isinstance(node, (x.Symbol, x.Random)):
        for index in node.indices:
            first = substitute(index, dict(starts)) if starts else index
            if x.INFINITY not in walk(first):
                yield node.name, first
    if isinstance(node, (x.Ranged, x.Stack)):
        lower = substitute(node.lower, dict(starts)) if isinstance(node, x.Ranged) else x.ONE
        starts = {**starts, node.variable.name: lower}
    for child in node.children:
        yield from _least_indices(child, starts)


def _limited(node: Expr, uses: list[tuple[str, Expr]]) -> Expr:
    if not isinstance(node, x.ForAll):
        return node
    node = _inside_vectors(node)
    name = node.variable.name
    members = [part for part in walk(node.body) if isinstance(part, (x.Symbol, x.Random)) and part.indices]
    written = [(m.name, index) for m in members for index in m.indices if name in free_symbols(index)]
    shifts = {linear_form(index).get(x.ONE, 0) for _, index in written}
    if node.lower != _ENDLESS or not shifts or not (len(shifts) > 1 or _is_a_number_in(node.body, name)):
        return node
    families = {family for family, _ in written}
    firsts = [first for family, first in uses if family in families]
    counted = [least for first in firsts if (least := _least_value(first)) is not None]
    starts = dict.fromkeys([x.wrap(min([1, *counted])), *(f for f in firsts if _least_value(f) is None)])
    lowers = [start - x.wrap(min(shifts)) for start in starts]
    copies = tuple(node.replace(lower=total_size([low]) if linear_form(low) else x.ZERO) for low in lowers)
    return copies[0] if len(copies) == 1 else x.And(copies)


def _least_value(index: Expr) -> int | None:
    form = linear_form(index)
    sizes = [part for part in form if part != x.ONE]
    if all(isinstance(part, x.Symbol) and part.domain is Domain.NATURAL for part in sizes):
        return int(sum(form.values())) if all(form[part] > 0 for part in sizes) else 1
    return None


def _is_a_number_in(node: Expr, name: str) -> bool:
    if isinstance(node, (x.Symbol, x.Random)):
        return node.name == name
    children = [node.matrix] if isinstance(node, x.Entry) else node.children
    return any(_is_a_number_in(child, name) for child in children)


def _inside_vectors(node: x.ForAll) -> x.ForAll:
    """`w_{i+1}` exists only up to one short of the length."""
    places = [
        (int(form.get(x.ONE, 0)), size)
        for part in walk(node.body)
        if isinstance(part, x.Entry)
        for index, size in zip((part.row, part.column), shape_of(part.matrix), strict=True)
        if index is not None and (form := linear_form(index)).get(node.variable) == 1 and len(form) <= 2
    ]
    least, most = min((shift for shift, _ in places), default=0), max((s for s, _ in places), default=0)
    is_whole = node.lower == x.ONE and any(node.upper == size for _, size in places)
    if not is_whole or least == most == 0:
        return node
    return node.replace(lower=x.wrap(1 - min(least, 0)), upper=node.upper - most if most > 0 else node.upper)
