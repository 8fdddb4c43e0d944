"""From a statement that a derivation claims to the relations that its steps must show."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core import statements
from symverify.core.expr import Expr
from symverify.core.source import InputError
from symverify.core.traverse import conjuncts, free_symbols, rebind


class Goal(NamedTuple):
    relation: x.Relation
    limits: tuple[Expr, ...] = ()
    """The ranges of the variables that it is claimed for."""
    quantified: Expr | None = None
    """The relation under its "for all", if it has one."""


def goals_in(statement: Expr, is_taken: Callable[[str], bool], outer: tuple[str, ...] = ()) -> Iterator[Goal]:
    """A "for all" frees its variable, under a name of which nothing else is known."""
    for part in conjuncts(statement):
        if not isinstance(part, x.ForAll | x.Every):
            yield Goal(as_relation(part))
            continue
        name = str(part.variable.name)
        while is_taken(name) or name in outer or name in free_symbols(part):
            name += "'"
        opened = part if name == part.variable.name else rebind(part, part.variable.replace(name=name))
        assert isinstance(opened, x.ForAll | x.Every)
        limits = [] if opened.where is None else conjuncts(opened.where)
        if isinstance(opened, x.ForAll):
            ends: list[tuple[x.Sign, Expr]] = [(">=", opened.lower), ("<=", opened.upper)]
            finite = [(sign, end) for sign, end in ends if end not in (x.INFINITY, -x.INFINITY)]
            limits = [*(x.Relation(opened.variable, sign, end) for sign, end in finite), *limits]
        for goal in goals_in(opened.body, is_taken, (*outer, name)):
            whole = opened.replace(body=goal.quantified or goal.relation)
            yield Goal(goal.relation, (*limits, *goal.limits), whole)


def as_relation(statement: Expr) -> x.Relation:
    match statement:
        case x.Has(matrix, x.Property.SYMMETRIC):
            return x.Relation(x.Transpose(matrix), "=", matrix, span=statement.span)
        case x.Has(matrix, x.Property.POSITIVE_DEFINITE):
            return x.Relation(matrix, "succ", x.ZERO, span=statement.span)
        case x.Or(parts=(x.Relation(left=unknown), *_) as parts) if all(
            isinstance(part, x.Relation) and (part.left, part.sign) == (unknown, "=") for part in parts
        ):
            return x.Relation(
                unknown, "=", x.OneOf(tuple(part.children[1] for part in parts)), span=statement.span
            )
        case x.Relation() | x.And() | x.Or() | x.Not():
            return statements.as_relation(statement)
    raise InputError("a step is an equation or an inequality", remedy="claim the relation that defines this")
