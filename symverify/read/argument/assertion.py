"""Whether the text asserts an equation that stands alone, or may be laying down a new one."""

from __future__ import annotations

from collections.abc import Iterator

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.ledger import Role
from symverify.core.reasons import Doubt
from symverify.core.reasons.argument import ArgumentDoubt
from symverify.core.traverse import consists_of, contains, inline, walk
from symverify.read.argument.first_reading import FirstReading
from symverify.read.argument.names import (
    names_in,
    quantities_in,
)
from symverify.read.argument.situation import is_number, is_zero
from symverify.read.argument.stated import Stated
from symverify.read.prose.cues import Cue
from symverify.read.scan.stream import joined

_MANY_NAMES = 5
_POLYNOMIAL = (x.Symbol, x.Number, x.Add, x.Neg, x.Mul, x.Div, x.Power, x.Relation)


def not_asserted(first: FirstReading) -> Iterator[Doubt]:
    """An equation that stands alone may be a new one, rather than an identity or the last one rearranged."""
    s = first.s
    if s.continues:
        is_open = s.is_constraint or (s.scope.has_task and (bool(first.one_sided) or not s.is_equation))
        if is_open and not (s.can_be_worked_out or s.is_declared or (first.is_settled and s.is_equation)):
            yield Doubt(ArgumentDoubt.NOT_ASSERTED)
        return
    if s.is_declared and (s.arrow or not s.is_imposed) and not first.context.restated:
        return
    is_said = s.stance in (Cue.ASSERTS, Cue.ANNOUNCES) or s.is_conclusion
    if s.is_arithmetic and s.heads[0] is None:
        return
    if s.can_be_worked_out and not s.is_arithmetic:
        is_slope = contains(first.relation, (x.Derivative, x.Prime)) and not s.has(Cue.GENERALISES)
        is_sure = not s.is_imposed and not (s.is_constraint and (is_slope or s.scope.has_task))
        if is_sure:
            return
    elif first.context.decision.follows or first.context.restated or s.heads[0]:
        is_sure = _is_worked_from_what_precedes(first) or (is_said and not _names_come_or_go(first))
        is_sure = is_sure or (
            _looks_like_an_identity(first) and (is_said or s.is_derived or not _is_polynomial(first.relation))
        )
    else:
        is_sure = _looks_like_an_identity(first) or (is_said and not first.one_sided)
        if is_sure and (is_said or not s.statement.has_lead):
            return
    is_sure = is_sure or (first.has_values and not (s.scope.has_task or s.is_imposed or s.heads[0]))
    if not is_sure:
        yield Doubt(ArgumentDoubt.NOT_ASSERTED)
    elif s.scope.has_task and not (
        s.stance is Cue.REWRITES or first.context.is_reworked or _drops_one_of_many(first)
    ):
        yield Doubt(ArgumentDoubt.MORE_GIVENS)
    else:
        yield Doubt(ArgumentDoubt.MORE_GROUNDS)


def another_case(first: FirstReading) -> Iterator[Doubt]:
    """A solution tries values in turn, so a name that was given one in passing may have lost it."""
    s = first.s
    if not s.scope.has_task or (s.is_arithmetic and not s.uses) or s.is_even:
        return
    is_premise = s.statement.next_arrow is not None and s.arrow is None and not s.can_be_worked_out
    is_premise = is_premise or (s.has(Cue.OTHER_CASE) and not s.statement.alternatives)
    if not s.scope.loose.isdisjoint(s.uses) or (is_premise and not s.continues):
        yield Doubt(ArgumentDoubt.ANOTHER_CASE)


def new_value(first: FirstReading) -> Iterator[Doubt]:
    """`x = 3` after `x = 2` opens another case more often than it contradicts the first."""
    s, earlier = first.s, first.context.restated
    if s.continues or s.is_conclusion or s.arrow or not s.is_equation or s.can_be_worked_out:
        return
    before = [earlier.tree.children[1]] if earlier and earlier.tree else []
    before += [s.parse.trees[0]] if s.heads[0] and s.scope.is_defined(s.heads[0]) else []
    is_slight = any(len(quantities_in(tree)) < 2 for tree in before) and not s.is_in_same_display
    is_solved = s.is_derived and any(one is not earlier for one in first.premises.grounds)
    is_rewritten = s.heads[0] and s.heads[0].arguments and s.has(Cue.REWRITES, Cue.CONCLUDES)
    is_rewritten = is_rewritten or first.context.is_simplified
    if is_slight and not (is_solved or is_rewritten) and (not s.is_derived or is_number(s.parse.trees[1])):
        yield Doubt(ArgumentDoubt.NEW_VALUE, (s.parse.trees[0],), "given")


def _is_worked_from_what_precedes(first: FirstReading) -> bool:
    """An equation that only adds to the earlier ones may come from the story, whatever leads into it."""
    s, context = first.s, first.context
    if context.is_simplified or context.is_reworked or _drops_one_of_many(first):
        return True
    if s.scope.has_task and _may_start_afresh(first):
        return False
    if context.cited and s.has(Cue.OPERATES) and not set(first.one_sided) - first.tied:
        return not s.scope.has_task or first.is_settled
    is_written = first.is_settled and any(one.stance is Cue.REASON for one in first.premises.grounds)
    has_reason = s.has(Cue.REASON, Cue.REFERS) and not (context.cited or s.arrow or is_written)
    if _names_come_or_go(first) or has_reason:
        return False
    is_next_row = s.is_in_same_display and not s.has(Cue.LISTS) and s.previous is not None
    is_operation = s.arrow is not None or s.has(Cue.OPERATES, Cue.SOLVES) or s.stance is Cue.REWRITES
    is_operation = is_operation or bool(s.statement.alternatives)
    if first.is_settled:
        return is_operation or (s.is_equation and (s.is_derived or is_next_row))
    is_next_row = is_next_row and not (s.is_constraint and len(s.quantities) > 1)  # The rows of a system.
    is_direct = context.decision.rearranges or context.restated is not None
    if s.scope.has_task:
        is_rewritten = s.stance is Cue.REWRITES and s.is_constraint and not s.statement.is_in_passing
        return is_direct and is_rewritten and len(first.premises.grounds) == 1
    return is_direct and (is_operation or is_next_row)


def _may_start_afresh(first: FirstReading) -> bool:
    """A solution goes back to earlier equations, takes up one of several cases, and picks from a range."""
    s = first.s
    before = s.previous.states if s.previous else []
    is_picked = s.is_equation and not all(one.is_equation for one in before)
    same = s.ledger.equations.get(joined([*s.left, *s.right]))
    is_repeated = same is not None and s.scope.may_borrow(same)
    trees = (one.tree for one in s.constraints if one.tree and s.heads[0] and not s.arrow)
    has_cases = any(contains(tree, (x.Or, x.PlusMinus)) for tree in trees)
    has_grounds = first.premises.grounds or any(one.role is Role.SUPPOSES for one in first.premises.facts)
    return is_picked or is_repeated or has_cases or not has_grounds


def _names_come_or_go(first: FirstReading) -> bool:
    """An unknown can be eliminated only by a further equation."""
    equations = [one for one in first.premises.statements if one.is_equation == first.s.is_equation]
    gone = _names_gone(first)
    return (bool(gone) and len(gone) >= len(equations)) or bool(set(first.one_sided) - first.tied)


def _names_gone(first: FirstReading) -> set[str]:
    grounds, own = first.premises.grounds, quantities_in(first.relation)
    before = (name for one in grounds for name in one.quantities if name not in own)
    return {name for name in before if not all(_cancels(name, one) for one in grounds)}


def _drops_one_of_many(first: FirstReading) -> bool:
    """Whoever solves a long equation for one name would say so, were another to be 0."""
    s, grounds = first.s, first.premises.grounds
    is_solved = s.heads[0] is not None and len(grounds) == 1 and grounds[0].head is None and s.is_derived
    is_silent = not s.has(Cue.REASON, Cue.REFERS, Cue.NEGLECTS, Cue.VANISHES, Cue.APPROXIMATES, Cue.ASSUMES)
    earlier = s.previous.statement if s.previous else None
    # In "since ..., A, which gives B" the reason is for A.
    is_silent = is_silent or (
        earlier is not None and earlier.cues is s.statement.cues and not earlier.is_inline
    )
    if not is_solved or not is_silent or len(s.names) < _MANY_NAMES:
        return False
    before, after = map(_members, (grounds[0].tree or first.relation, s.relation(s.parse)))
    gone = [name for name, indices in before - after if indices or not _cancels(name, grounds[0])]
    return after < before and len(gone) == 1


def _members(tree: Expr) -> set[tuple[str, tuple[Expr, ...]]]:
    names = quantities_in(tree)
    return {(one.name, one.indices) for one in walk(tree) if isinstance(one, x.Symbol) and one.name in names}


def _looks_like_an_identity(first: FirstReading) -> bool:
    """Both sides have the same names, and it is not the kind of equation that is set to be solved."""
    s = first.s
    is_exercise = _is_polynomial(first.relation) and len(first.names) < 2 and s.statement.has_lead
    left, right = map(inline, first.relation.children)
    member = left.base if isinstance(left, x.Power) else left
    is_formula = isinstance(member, x.Symbol) and member not in walk(right)
    return not (first.one_sided or is_formula or is_exercise or s.scope.has_task)


def _is_polynomial(relation: Expr) -> bool:
    return consists_of(inline(relation), _POLYNOMIAL)


def _cancels(name: str, stated: Stated) -> bool:
    """Whether every term of the equation has the name."""
    sides = stated.tree.children if isinstance(stated.tree, x.Relation) else ()
    terms = [term for side in sides for term in (side.terms if isinstance(side, x.Add) else [side])]
    return bool(terms) and all(name in names_in(term) or is_zero(term) for term in terms)
