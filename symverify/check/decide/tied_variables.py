"""Names that assumed equations tie to the variable of a derivative, of `∝` or of `+ const`.

Both judges hold such a name fixed. Where the answer depends on that, the author may have meant it to move.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from symverify.check.decide.answers import Status
from symverify.check.decide.judges import BRIEF_PROOF, Judges
from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.expr import Expr, Relation, Symbol
from symverify.core.limits import OverBudgetError
from symverify.core.shapes import is_scalar
from symverify.core.source import InputError
from symverify.core.traverse import contains, free_symbols, fresh_symbol, walk
from symverify.core.unfold import unfold

_CONTINUOUS = (x.Domain.REAL, x.Domain.COMPLEX)
_BY_A_VARIABLE = (x.Derivative, x.Antiderivative)


class Tie(NamedTuple):
    dependent: Symbol
    variable: Expr
    """For a tie among the members of a family or the entries of a matrix, the one that varies."""
    is_evident: bool
    """Whether no reader would simply hold the dependent name fixed, as one does in a Lagrangian."""

    @property
    def is_among_members(self) -> bool:
        return self.dependent.name == _owner(self.variable).name


class _Equation(NamedTuple):
    fact: Fact
    relation: Relation
    names: dict[str, Symbol]
    """Those that can move."""


def tie_that_matters(claim: Claim, judges: Judges) -> Tie | None:
    try:
        equations = _equations(claim)
        ties = list(dict.fromkeys(_ties(claim, equations))) if equations else []
    except (InputError, OverBudgetError):
        return None
    if not ties or _is_indifferent(claim, ties, equations, judges):
        return None
    return max(ties, key=lambda tie: tie.is_evident)


def free_to_vary(claim: Claim, is_held_fixed: bool) -> Claim:
    """A trial of `∝` or `+ const` moves the variables of interest, which an equation about them would forbid.

    So the tied names move too or, if they are held fixed, the equations are set aside.
    """
    if not claim.vary or not _has_constant(claim.relation):
        return claim
    try:
        equations = _equations(claim)
    except (InputError, OverBudgetError):
        return claim
    pinned = _pinned(equations)
    linked = [one for variable in claim.vary for one in _linked(variable.name, equations, pinned)]
    if is_held_fixed:
        return replace(claim, facts=tuple(f for f in claim.facts if all(f != one.fact for one in linked)))
    moving = {name: symbol for one in linked for name, symbol in one.names.items() if name not in pinned}
    return replace(claim, vary=tuple({**moving, **{symbol.name: symbol for symbol in claim.vary}}.values()))


def _equations(claim: Claim) -> list[_Equation]:
    """One with a derivative, such as `∇L = 0`, names a point, and one with a density is about that."""
    found = []
    for fact in claim.facts:
        for relation in _asserted(fact.statement):
            if relation.sign == "=" and not contains(
                unfolded := relation.map(unfold), (x.Derivative, x.Density)
            ):
                names = {name: s for name, s in free_symbols(unfolded).items() if s.domain in _CONTINUOUS}
                found.append(_Equation(fact, unfolded, names))
    return found


def _asserted(statement: Expr) -> Iterator[Relation]:
    if isinstance(statement, Relation):
        yield statement
    elif isinstance(statement, x.ForAll):
        yield from _asserted(statement.body)
    elif isinstance(statement, (x.And, x.Or)):
        for part in statement.parts:
            yield from _asserted(part)


def _has_constant(relation: Relation) -> bool:
    return relation.sign == "propto" or contains(relation, x.Const)


def _variations(claim: Claim) -> Iterator[tuple[Expr, Expr]]:
    """Each variable, with what is asked about as it varies."""
    relation = unfold(claim.relation)
    for node in walk(relation) if contains(relation, _BY_A_VARIABLE) else ():
        if isinstance(node, _BY_A_VARIABLE):
            yield node.variable, node.body
    if _has_constant(claim.relation):
        yield from ((variable, relation) for variable in claim.vary)


def _owner(variable: Expr) -> Symbol:
    return next(node for node in walk(variable) if isinstance(node, Symbol))


def _ties(claim: Claim, equations: list[_Equation]) -> Iterator[Tie]:
    varied = {symbol.name for symbol in claim.vary} if _has_constant(claim.relation) else set()
    pinned = _pinned(equations)
    for variable, body in _variations(claim):
        name, inside = _owner(variable).name, free_symbols(body)
        usable = [e for e in equations if not _names_a_point(e, variable, body, claim.relation)]
        linked = _linked(name, usable, pinned)
        is_declared = all(equation.fact.basis is Basis.ASSUMPTION for equation in linked)
        supposed = [equation for equation in linked if equation.fact.basis is not Basis.RESULT]
        given = {side for equation in supposed for side in equation.relation.children}
        # A curve in plain scalars is followed, unless the step only asks where a derivative vanishes.
        is_curve = len(supposed) == len(linked) and _is_plain(variable) and not _is_test(claim.relation)
        for other, symbol in {n: s for equation in linked for n, s in equation.names.items()}.items():
            if other in inside and other != name and other not in varied and other not in pinned:
                yield Tie(
                    symbol,
                    variable,
                    is_declared or symbol in given or symbol == body or (is_curve and _is_plain(symbol)),
                )
        is_among_members = any(
            len(_members(e.relation, variable)) > 1 or _is_summed(e.relation, name) for e in linked
        )
        if name not in varied and is_among_members and _members(body, variable) - {variable}:
            yield Tie(_owner(variable), variable, is_declared)


def _pinned(equations: list[_Equation]) -> set[str]:
    """The names that are given a number."""
    lone = (
        (one.relation, symbol) for one in equations if len(one.names) == 1 for symbol in one.names.values()
    )
    return {symbol.name for relation, symbol in lone if symbol in relation.children and not symbol.indices}


def _names_a_point(equation: _Equation, variable: Expr, body: Expr, claimed: Relation) -> bool:
    """`w = (XᵀX)⁻¹Xᵀy` says where a derivative is taken, if the step compares that with 0."""
    if variable not in equation.relation.children or _owner(variable).name not in free_symbols(body):
        return False
    return _is_test(claimed) or equation.fact.basis is Basis.RESULT


def _is_test(relation: Relation) -> bool:
    return any(side == x.ZERO or isinstance(side, x.Filled) for side in relation.children)


def _is_plain(variable: Expr) -> bool:
    return isinstance(variable, Symbol) and not variable.indices and is_scalar(variable)


def _linked(name: str, equations: list[_Equation], pinned: set[str]) -> list[_Equation]:
    """The equations that lead away from a name, by way of any names that are free to move."""
    reached, linked = {name}, []
    while found := [e for e in equations if e not in linked and reached & e.names.keys()]:
        linked += found
        reached.update(other for equation in found for other in equation.names if other not in pinned)
    return linked


def _members(expr: Expr, variable: Expr) -> set[Expr]:
    """The occurrences of the family or matrix of which `variable` is one member or entry."""
    owner = _owner(variable)
    if variable == owner and not owner.indices:
        return set()
    found: set[Expr] = set()
    pending = [expr]
    while pending:
        node = pending.pop()
        whole = node.matrix if isinstance(node, x.Entry) else node
        if isinstance(whole, Symbol) and whole.name == owner.name:
            found.add(node)
        else:
            pending += node.children
    return found


def _is_summed(relation: Relation, name: str) -> bool:
    """Whether one equation holds many members or entries: under a sum, or as a whole matrix."""
    for node in walk(relation):
        if isinstance(node, x.Ranged) and name in free_symbols(node.body):
            return True
        if not isinstance(node, (x.Entry, Relation)) and any(
            isinstance(part, Symbol) and part.name == name and not is_scalar(part) for part in node.children
        ):
            return True
    return False


def _is_indifferent(claim: Claim, ties: list[Tie], equations: list[_Equation], judges: Judges) -> bool:
    """Whether it is proved that the answer is the same however the tied names move."""
    facts = tuple(fact for fact in claim.facts if all(fact != equation.fact for equation in equations))
    if any(tie.is_among_members for tie in ties):
        return False
    if _has_constant(claim.relation):
        test = Claim(claim.relation, facts, tuple(dict.fromkeys(tie.dependent for tie in ties)))
        if contains(unfold(claim.relation), _BY_A_VARIABLE):
            return False
    elif moved := _with_motion(unfold(claim.relation), ties):
        test = Claim(moved, facts)
    else:
        return False
    return judges.look(test) >= Status.AGREEING and judges.seek_proof(test, BRIEF_PROOF) is Status.PROVED


def _with_motion(relation: Expr, ties: list[Tie]) -> Relation | None:
    """The claim that the difference of the sides is the same if each tied name moves with its variable."""
    left, right = relation.children
    gap = moved = left - right
    for dependent, variable, _ in ties:
        if not isinstance(variable, Symbol) or not _is_plain(variable) or dependent.indices:
            return None
        speed = fresh_symbol(dependent.replace(properties=x.Property.NONE), moved)
        origin = fresh_symbol(variable, moved, speed)
        curve = dependent + (x.call("exp", variable - origin) - 1) * speed
        moved = x.At(_inside_derivatives(moved, dependent, curve), origin, variable)
    return None if contains(gap, x.Antiderivative) else Relation(moved, "=", gap)


def _inside_derivatives(expr: Expr, old: Symbol, new: Expr) -> Expr:
    """Unlike `substitute`, this replaces before differentiating."""
    if isinstance(expr, x.Derivative):
        return expr.replace(body=_inside_derivatives(expr.body, old, new))
    return new if expr == old else expr.map(lambda child: _inside_derivatives(child, old, new))
