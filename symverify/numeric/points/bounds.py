"""What the facts say outright about one variable. Sampling follows it; the facts are checked all the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.expr import Expr, Property, Symbol
from symverify.core.traverse import free_symbols, rational_value, walk

_MIRRORED: dict[str, x.Sign] = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "="}


class Limit(NamedTuple):
    sign: x.Sign
    value: Expr


class StatedBounds:
    def __init__(self, statements: Iterable[Expr]) -> None:
        self.limits: dict[str, list[Limit]] = defaultdict(list)
        self.properties: dict[str, Property] = defaultdict(lambda: Property.NONE)
        self.choices: dict[str, list[Expr]] = {}
        self._first: dict[str, int] = {}
        for statement in statements:
            self._learn(statement, frozenset())
            for node in walk(statement):
                if isinstance(node, Symbol) and node.indices:
                    first = _first_index(statement, node)
                    self._first[node.name] = min(first, self._first.get(node.name, first))

    def leave_out(self, name: str, indices: tuple[int, ...]) -> bool:
        """Whether the facts about a family start after this member, as in "for n from 2"."""
        return bool(indices) and 1 <= indices[0] < self._first.get(name, 1)

    def _learn(self, statement: Expr, indices: frozenset[str]) -> None:
        match statement:
            case x.And():
                for part in statement.parts:
                    self._learn(part, indices)
            case x.ForAll():
                self._learn(statement.body, indices | {statement.variable.name})
            case x.Has(matrix=Symbol() as matrix) if _name(matrix, indices):
                self.properties[matrix.name] |= statement.property
            case x.Or():
                self._learn_choices(statement.parts, indices)
            case x.Relation() if statement.sign in _MIRRORED:
                self._learn_relation(statement.left, statement.sign, statement.right, indices)
                self._learn_relation(statement.right, _MIRRORED[statement.sign], statement.left, indices)

    def _learn_choices(self, options: tuple[Expr, ...], indices: frozenset[str]) -> None:
        equations = [part for part in options if isinstance(part, x.Relation) and part.sign == "="]
        if len(equations) < len(options) or len({equation.left for equation in equations}) != 1:
            return
        subject, values = equations[0].left, [equation.right for equation in equations]
        is_literal = all(rational_value(value) is not None for value in values)
        if is_literal and not isinstance(subject, x.Entry) and (name := _name(subject, indices)):
            self.choices[name] = values

    def _learn_relation(self, left: Expr, sign: x.Sign, right: Expr, indices: frozenset[str]) -> None:
        if sign == "=":
            is_unit = right == x.ONE or isinstance(right, x.Identity)
            if is_unit and (matrix := _gram_factor(left, right)) and _name(matrix, indices):
                self.properties[matrix.name] |= Property.ORTHOGONAL
            return
        match left:
            case x.Call(function="abs", arguments=(inner,)) if sign in ("<", "<="):
                self._learn_relation(inner, sign, right, indices)
                self._learn_relation(inner, _MIRRORED[sign], -right, indices)
            case x.Add(terms=(first, x.Neg(operand=second))) if right == x.ZERO:
                self._learn_relation(first, sign, second, indices)
                self._learn_relation(second, _MIRRORED[sign], first, indices)
        name, others = _name(left, indices), free_symbols(right)
        if name and name not in others and indices.isdisjoint(others):
            self.limits[name].append(Limit(sign, right))


def _first_index(statement: Expr, member: Symbol) -> int:
    if isinstance(statement, x.ForAll) and member.indices[0] == statement.variable:
        return int(rational_value(statement.lower) or 1)
    return 1


def _name(subject: Expr, indices: frozenset[str]) -> str:
    """That of the variable, if `subject` stands for all of its members and entries."""
    positions: tuple[Expr, ...] = ()
    if isinstance(subject, x.Entry):
        positions = tuple(part for part in (subject.row, subject.column) if part not in (None, x.ONE) if part)
        subject = subject.matrix if positions else x.ZERO
    if not isinstance(subject, Symbol | x.Random) or subject.name in indices:
        return ""
    is_general = all(isinstance(i, Symbol) and i.name in indices for i in (*subject.indices, *positions))
    return subject.name if is_general else ""


def _gram_factor(product: Expr, unit: Expr) -> Symbol | None:
    match product:
        case x.Mul(factors=(x.Transpose(operand=Symbol() as a), b)) if a == b:
            return a
        case x.Mul(factors=(a, x.Transpose(operand=Symbol() as b))) if a == b:
            return b
        case x.Power(base=x.Norm() as norm):
            return _gram_factor(norm, unit)
        case x.Norm(operand=Symbol() as a, order="2") if unit == x.ONE and x.ONE in a.shape:
            return a
    return None
