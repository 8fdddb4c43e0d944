"""Undeclared names that depend on a variable without showing it, as `y` does in `dy/dx`."""

from __future__ import annotations

from itertools import permutations
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.read.grammar import opaque
from symverify.read.grammar.state import ParseState
from symverify.read.grammar.trees import is_counter, name_of, names_within
from symverify.read.syntax.items import embolden, shown

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser


def is_shown(p: Parser, body: Expr, variable: Expr) -> bool:
    """Whether the tree shows all that `body` owes to the variable, so that it can be differentiated."""
    context, own = p.context, names_within(variable, outermost=True)
    inside = names_within(body)
    if isinstance(variable, x.Use) and not own & inside:
        return False
    if opaque.may_hide(p, body, variable):
        return False
    if any(_is_whole_of(context, *pair) for name in inside for pair in permutations((name, min(own)))):
        return False
    others = [name for name in sorted(inside - own) if _is_loose(context, name)]
    for name in others:
        if _varies(context, name) and variable not in context.setting.dependences.get(name, ()):
            return False
    if constant := [name for name in others if name not in context.setting.dependences]:
        context.doubt(f"{shown(constant[0])} is taken not to depend on {shown(min(own))}", suspect=True)
    return True


def _is_whole_of(context: ParseState, whole: str, part: str) -> bool:
    """Whether `part` may be an entry of `whole`, although they were read as two names."""
    is_alike = (
        "_{#" in part and "(#" not in whole and whole in (letter := part.partition("_")[0], embolden(letter))
    )
    return is_alike and (whole in context.undeclared or part in context.undeclared)


def _is_loose(context: ParseState, name: str) -> bool:
    return isinstance(context.undeclared.get(name), Symbol) and not is_counter(context.undeclared[name])


def _varies(context: ParseState, name: str) -> bool:
    """Whether this step differentiates the name on its own."""
    letter, subscript, _ = name.partition("_")
    return letter + subscript in context.local.varying and "^" not in name


def inferred(context: ParseState) -> dict[str, tuple[Expr, ...]]:
    """Each name that is differentiated on its own is a function of the plain variables that it is by."""
    found: dict[str, dict[Expr, None]] = {}
    for derivative in context.derivatives:
        variable = derivative.variable
        if not isinstance(variable, Symbol) or variable.indices or _varies(context, variable.name):
            continue
        for name in sorted(names_within(derivative.body) - {name_of(variable)}):
            if _is_loose(context, name) and _varies(context, name):
                found.setdefault(name, {})[variable] = None
    return {name: tuple(variables) for name, variables in found.items()}
