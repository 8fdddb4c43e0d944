"""Undeclared names that depend on a variable without showing it, as `y` does in `dy/dx`."""

from __future__ import annotations

from itertools import permutations
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.reasons.notation import NotationDoubt
from symverify.read.grammar import opaque
from symverify.read.grammar.state import ParseState
from symverify.read.grammar.trees import is_counter, name_of, names_within, outermost_name
from symverify.read.names.glossary import Sort
from symverify.read.names.name import Name
from symverify.read.syntax.items import embolden

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser


def is_shown(p: Parser, body: Expr, variable: Expr) -> bool:
    """Whether the tree shows all that `body` owes to the variable, so that it can be differentiated."""
    state, own = p.state, {outermost_name(variable)}
    inside = names_within(body)
    if isinstance(variable, x.Use) and not own & inside:
        return False
    if opaque.may_hide(p, body, variable):
        return False
    if any(_is_whole_of(state, *pair) for name in inside for pair in permutations((name, min(own)))):
        return False
    others = [name for name in sorted(inside - own) if _is_loose(state, name)]
    for name in others:
        if _varies(state, name) and variable not in (state.inferred.dependences.get(name) or ()):
            return False
    if constant := [name for name in others if name not in state.inferred.dependences]:
        state.doubt(NotationDoubt.HELD_FIXED, Name.of(constant[0]), Name.of(min(own)))
    return True


def _is_whole_of(state: ParseState, whole: str, part: str) -> bool:
    """Whether `part` may be an entry of `whole`, although they were read as two names."""
    member = Name.of(part)
    is_alike = member.has_subscript and member.slots > 0 and whole in (member.base, embolden(member.base))
    return is_alike and (whole in state.undeclared or part in state.undeclared)


def _is_loose(state: ParseState, name: str) -> bool:
    node = state.undeclared.get(name)
    return isinstance(node, Symbol) and not is_counter(node) and not state.is_a(name, Sort.CONSTANT)


def _varies(state: ParseState, name: str) -> bool:
    """Whether this step differentiates the name on its own."""
    parts = Name.of(name)
    return (
        parts.stem in state.local.varying
        and (parts.has_subscript or not parts.scripts)
        and "^" not in parts.scripts
    )


def inferred(state: ParseState) -> dict[str, tuple[Expr, ...]]:
    """Each name that is differentiated on its own is a function of the plain variables that it is by."""
    found: dict[str, dict[Expr, None]] = {}
    for derivative in state.derivatives:
        variable = derivative.variable
        if not isinstance(variable, Symbol) or variable.indices or _varies(state, variable.name):
            continue
        for name in sorted(names_within(derivative.body) - {name_of(variable)}):
            if _is_loose(state, name) and _varies(state, name):
                found.setdefault(name, {})[variable] = None
    return {name: tuple(variables) for name, variables in found.items()}
