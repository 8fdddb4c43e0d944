"""Which repairs show a slip even beside a doubt.

A true step that uses context we did not see also fails as read, and some change often mends it: putting back
a term that vanishes, say. A repair is *telling* if such context would hardly look like that change.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator

from symverify.check.decide.bearing import signed_terms
from symverify.check.decide.repairs import omissions, proposals, slips
from symverify.check.decide.repairs.edits import Edit
from symverify.check.decide.repairs.sites import Site, node_at
from symverify.core import expr as x
from symverify.core.claim import Basis, Claim
from symverify.core.expr import Expr, Relation
from symverify.core.traverse import contains, free_symbols, inline, rational_value, walk
from symverify.core.unfold import node_count, unfold

OF_NUMBERS = (omissions.lost_number, slips.wrong_sign, slips.wrong_number)
OF_OPERATIONS = (
    slips.wrong_power,
    slips.wrong_inverse,
    slips.wrong_bound,
    slips.wrong_operation,
    omissions.lost_function,
    slips.misplaced_bracket,
    omissions.on_each_term,
    omissions.lost_density,
    omissions.lost_constant,
)
"""No assumption about the names of a step changes its numbers or its operations."""
OF_NAMES = (
    slips.wrong_name,
    omissions.lost_name,
    slips.wrong_index,
    slips.extra_factor,
    slips.wrong_transpose,
    slips.swapped_parts,
    slips.wrong_order,
    slips.off_by_one,
    omissions.lost_size,
    omissions.lost_factor,
    omissions.lost_operator,
)
"""An equation between names, a symmetry or a value of 1 can look like these."""

_BALANCING = (slips.extra_factor, omissions.lost_size, omissions.lost_factor, omissions.lost_operator)
_LOSING = (x.Derivative, x.Prime, x.Limit, x.Integral, x.Total, x.Expectation, x.Covariance, x.Mean, x.Order)
_LONG_COPY = 9
"""Nodes. A formula this long is hardly equated to itself with one sign or number changed."""
_SHORTEST_WORK = 8


def quantities(expr: Expr) -> frozenset[str]:
    """The free names, with those of unknown functions and random variables."""
    others = (node.name for node in walk(inline(expr)) if isinstance(node, (x.Apply, x.Random)))
    return frozenset([*free_symbols(expr), *others])


def own_names(claim: Claim) -> tuple[frozenset[str], frozenset[str]]:
    """For each side, the names that neither the other side nor an equation among the facts has."""
    left, right = map(quantities, claim.relation.children)
    linking = (fact.statement for fact in claim.facts if fact.basis is not Basis.CONDITION)
    linked = frozenset().union(*(quantities(one) for one in linking if _has_equation(one)))
    return left - right - linked, right - left - linked


def _has_equation(statement: Expr) -> bool:
    return any(isinstance(node, Relation) and node.sign == "=" for node in walk(statement))


def stubborn_names(claim: Claim) -> tuple[frozenset[str], frozenset[str]]:
    """For each side, own names that no other sign, number or operation would make harmless.

    An identity seldom has own names on both sides, and a name that is written once cannot cancel.
    """
    own = own_names(claim)
    if all(own):
        return own
    counts = Counter(_plain_occurrences(inline(claim.relation)))
    left, right = (frozenset(name for name in names if counts[name] == 1) for names in own)
    return left, right


def _plain_occurrences(expr: Expr) -> Iterator[str]:
    """A name under an operator that can lose it, such as a derivative, counts as many."""
    if isinstance(expr, _LOSING):
        yield from 2 * list(quantities(expr))
        return
    if isinstance(expr, x.Apply) or (isinstance(expr, x.Symbol) and expr.domain is x.Domain.REAL):
        yield expr.name
    for child in expr.children:
        yield from _plain_occurrences(child)


def can_remove(site: Site, names: frozenset[str]) -> bool:
    return bool(names) and names <= quantities(site.node) and not isinstance(site.parent, x.Derivative)


def kinds_for(failing: Relation, side: int, kinds: tuple[proposals.Slip, ...]) -> tuple[proposals.Slip, ...]:
    """Those that can be telling on this side."""
    if node_count(inline(failing)) < _SHORTEST_WORK or any(map(is_zero, failing.children)):
        return tuple(kind for kind in kinds if kind in OF_NUMBERS)
    # To take something from the left is to say that the right has dropped it, perhaps for a reason.
    return tuple(kind for kind in kinds if side == 1 or kind not in _BALANCING)


def is_new_equation(claim: Claim) -> bool:
    """Whether it gives a lone name a value, which any change of that value would mend."""
    relation = claim.relation
    for side, other, own in zip(relation.children, relation.children[::-1], own_names(claim), strict=True):
        is_name = isinstance(side, (x.Symbol, x.Apply, x.Entry, x.Random))
        if is_name and (
            own & {node.name for node in walk(side) if isinstance(node, (x.Symbol, x.Apply, x.Random))}
        ):
            return True
        if (is_name or (isinstance(side, x.Use) and not side.arguments)) and rational_value(
            other
        ) is not None:
            return not free_symbols(side) or not isinstance(side, x.Use)
    return False


def is_telling(edit: Edit, failing: Relation, is_constant: bool) -> bool:
    """`is_constant` says that the sides have the same values at every point."""
    assert isinstance(edit.relation, Relation) and edit.site is not None
    side, old = edit.site.path[0], edit.site.node
    before, after = failing.children[side], edit.relation.children[side]
    if is_constant and (edit.kind is not slips.wrong_sign or rational_value(before) is not None):
        return False  # Any two numbers differ by a factor.
    if restates(edit.relation):
        is_plain = edit.kind in OF_NUMBERS or edit.kind in OF_OPERATIONS
        return is_plain and node_count(after) >= _LONG_COPY
    if edit.kind in OF_NUMBERS:
        return True
    if edit.kind in OF_OPERATIONS:
        # Independence, or a mean of 0, looks like a change to a density or a covariance.
        return edit.kind is omissions.lost_density or not isinstance(old, (x.Density, x.Covariance, x.Filled))
    if edit.kind is slips.wrong_name:
        # To use `a = b` is to put one for the other throughout. A slip of the pen leaves both on one side.
        new = node_at(edit.relation, edit.site.path)
        return _are_alike(old, new) and any(node == new for node in walk(before))
    if edit.kind is omissions.lost_factor and not quantities(before) <= quantities(
        failing.children[1 - side]
    ):
        return False
    # A name that is 0 or 1 would be gone from the whole side.
    return side == 0 or edit.kind is omissions.lost_size or quantities(after) <= quantities(before)


def is_worked_out(relation: Relation) -> bool:
    """Whether it gives the derivative or integral of a known formula, from which no context drops a term."""
    is_calculus = isinstance(relation.left, (x.Derivative, x.Prime, x.Integral, x.Antiderivative))
    left = inline(relation.left)
    is_known = not contains(unfold(left), (x.Apply, x.Density, x.Random))
    return (
        is_calculus
        and is_known
        and not is_zero(relation.right)
        and quantities(relation.right) == quantities(left)
    )


def is_zero(side: Expr) -> bool:
    return side == x.ZERO or (isinstance(side, x.Filled) and side.value == 0)


def _are_alike(old: Expr, new: Expr | None) -> bool:
    """Whether two names could be confused: variables or defined names, with the same subscripts."""
    if any(isinstance(node, x.Symbol) and node.name.startswith("(") for node in (old, new)):
        return False  # It stands for a whole formula.
    subscripts = {
        node.arguments
        if isinstance(node, x.Use)
        else node.indices
        if isinstance(node, (x.Symbol, x.Random))
        else None
        for node in (old, new)
    }
    return len(subscripts) == 1 and None not in subscripts


def restates(relation: Relation) -> bool:
    """Whether the sides are the same but for the order of terms, or one merely names the other."""
    left, right = (
        {_unordered(side), _unordered(inline(side))} if isinstance(side, x.Use) else {_unordered(side)}
        for side in relation.children
    )
    return bool(left & right)


def _unordered(expr: Expr) -> Hashable:
    if isinstance(expr, (x.Add, x.Neg)):
        return frozenset(
            Counter(
                (_unordered(term), sign) for term, sign in signed_terms(expr) if not is_zero(term)
            ).items()
        )
    if isinstance(expr, x.Mul):
        return x.Mul, frozenset(Counter(_factors(expr)).items())
    if not expr.children:
        return expr
    return expr.map(lambda _: x.ZERO), tuple(map(_unordered, expr.children))


def _factors(expr: Expr) -> list[Hashable]:
    if isinstance(expr, x.Mul):
        return [factor for part in expr.factors for factor in _factors(part)]
    return [] if expr == x.ONE else [_unordered(expr)]
