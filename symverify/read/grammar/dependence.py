"""Undeclared names that depend on a variable without showing it, as `y` does in `dy/dx`."""

from __future__ import annotations

from itertools import permutations
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.traverse import free_symbols
from symverify.read.grammar import opaque, variables
from symverify.read.grammar.name_matching import NameMatch
from symverify.read.grammar.state import ParseState
from symverify.read.grammar.trees import is_counter, name_of, names_within, outermost_name
from symverify.read.names import letters
from symverify.read.names.glossary import Sort
from symverify.read.names.name import Name
from symverify.read.syntax.items import Items, embolden, source, units

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser


def stated(p: Parser, name: NameMatch, start: int) -> Expr | None:
    """`u`, `u'`, `u̇` or `u_{xx}`, where the text says what `u` is a function of."""
    state, parts = p.state, Name.of(name.text)
    if not (parts.scripts or parts.accents or state.described(name.text).arguments):
        return None
    key, order = name.text.rstrip("'"), len(name.text) - len(name.text.rstrip("'"))
    if parts.accents[:1] in ((r"\dot",), (r"\ddot",)) and not order:
        key, order = parts.base[len(parts.accents[0]) + 1 : -1] + parts.scripts, parts.accents[0].count("d")
    written, by = state.described(key).arguments, list[Items]()
    if not written and order and not state.knows(name.text) and parts.letter in letters.DIFFERENTIATED:
        return _of_defined(p, NameMatch(key, name.indices), order, start)
    if not written and parts.has_subscript and p.position - start == 2:
        key, by = parts.base, units(p.peek(-1).children)
        written = state.described(key).arguments
    if not written or state.is_settled(key) or state.is_expanding(key) or (order and len(written) > 1):
        return None
    if not set(map(source, by)) <= set(map(source, written)) or (state.is_defined(key) and not (order or by)):
        return None
    with state.binding(state.bound, expanding=key):
        values = tuple(map(p.read, written))
    indices = () if by else name.indices
    if not all(isinstance(value, Symbol) for value in values):
        return None
    if state.is_defined(key):
        found = variables.value(p, NameMatch(key, indices), start)
    else:
        full = f"{key}({', '.join('#' * len(values))})"
        shape = state.variable(key).shape if state.knows(key) else state.guessed_shape(full)
        found = x.Apply(full, (*map(p.index, indices), *values), shape, span=p.since(start))
        state.undeclared.setdefault(full, found)
        state.used.update((key, full))
    for variable in [*values[:1] * order, *map(p.read, by)]:
        found = x.Derivative(found, variable, span=p.since(start))
    return found


def _of_defined(p: Parser, name: NameMatch, order: int, start: int) -> Expr | None:
    """`y'`, where `y` is defined by a formula in one variable."""
    state = p.state
    if state.is_expanding(name.text) or not (state.is_defined(name.text) or state.latest_function(name.text)):
        return None
    found = variables.value(p, name, start)
    free = [one for one in free_symbols(found).values() if not is_counter(one)]
    free = free if len(free) == 1 else [one for one in free if one.name in letters.INDEPENDENT_VARIABLES]
    if len(free) != 1 or free[0].indices or free[0].shape != x.SCALAR or not isinstance(found, x.Use):
        return None
    if state.otherwise(NotationGuess.PRIME_NAMES):
        return None
    state.guess(NotationGuess.PRIME_DIFFERENTIATES, free[0], within=found)
    for _ in range(order):
        found = x.Derivative(found, free[0], span=p.since(start))
    return found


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
