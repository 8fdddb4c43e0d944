"""Reading a step's formulas, and again with what the first look showed, until their shapes are settled."""

from __future__ import annotations

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.limits import EXPANDED_NODES
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols
from symverify.read.grammar import (
    ellipses,
    events,
    fitting,
    inference,
    properties,
    quantities,
)
from symverify.read.grammar.drafts import Pass, Text
from symverify.read.grammar.fragments import remembered
from symverify.read.grammar.inference import Boldness
from symverify.read.grammar.parser import read_expression, read_statement
from symverify.read.grammar.state import ParseState
from symverify.read.grammar.surroundings import Choice, Inferred, Surroundings
from symverify.read.grammar.trees import (
    expanded_size,
    holds,
    is_counter,
    names_within,
    nodes_within,
)
from symverify.read.names.clues import Habit
from symverify.read.names.name import Name
from symverify.read.syntax.items import Items, span_of

_ROUNDS = 5


def settled(
    text: Text, taken: tuple[Choice, ...] = (), boldness: Boldness = "all clues", after: Pass | None = None
) -> Pass:
    """It starts from what was inferred in `after`. Raises `InputError` if a side cannot be read."""
    inferred, certain = (
        (after.surroundings.inferred, after.certain) if after else (Inferred(), frozenset[str]())
    )
    for _ in range(_ROUNDS):
        found = _read(text, inferred, taken)
        following, sure = inference.shown_by(found, boldness)
        certain |= sure
        if following == inferred:
            break
        inferred = following
    else:
        found = _read(text, inferred, taken)
    found.certain = certain
    _check_antiderivatives(found)
    _settle_units_and_pasts(found)
    fitting.fit(found)
    inference.note_guesses(found)
    return found


def _settle_units_and_pasts(found: Pass) -> None:
    state, others = found.state, found.others()
    if holds((*found.trees, *others), x.Unit):
        found.change(quantities.settled(state, found.trees, others))
    if holds((*found.trees, *others), x.Past):
        told, names = events.with_known([*found.trees, *found.others()])
        found.change(told)
        if names:
            state.guess_of_all(NotationGuess.KNOWN_SO_FAR, list(map(Name.of, names)))
    for name in state.quantified:
        if not any(name in names_within(tree) for tree in (*found.trees, *others)):
            state.undeclared.pop(name, None)


def _check_antiderivatives(found: Pass) -> None:
    """Integrals without limits are indefinite only if all are by one variable, which each side has."""
    if all(choice.kind is not NotationGuess.INDEFINITE for choice in found.surroundings.taken):
        return
    variables = {node.variable.name for node in found.nodes() if isinstance(node, x.Antiderivative)}
    if len(variables) > 1 or not all(variables <= names_within(side) for side in found.trees):
        raise InputError("these integrals cannot all be indefinite", found.trees[0].span)


def expression(state: ParseState, items: Items) -> Expr:
    return _checked(remembered(read_expression, state, items), items)


def statement(state: ParseState, items: Items) -> Expr:
    return _checked(remembered(read_statement, state, items), items)


def _checked(tree: Expr, items: Items) -> Expr:
    if expanded_size(tree) > EXPANDED_NODES:
        message = f"this is over the limit of {EXPANDED_NODES:,} nodes once its definitions are expanded"
        raise InputError(message, span_of(items))
    if holds([tree], ellipses.Dots):
        dots = next(node for node in nodes_within(tree) if isinstance(node, ellipses.Dots))
        raise InputError("this ellipsis has no pattern to follow", dots.span or span_of(items))
    return tree


def _read(text: Text, inferred: Inferred, taken: tuple[Choice, ...]) -> Pass:
    state = ParseState(Surroundings(text.glossary, text.local, inferred, taken))
    found = Pass(state, [], [], [])
    for side in text.sides:
        found.trees.append(expression(state, side))
        state.is_result = Habit.LABELS in text.local.habits
    stated, state.is_result = dict(state.facts), False
    for items in text.statements:
        found.statements.append(_optional(state, items) if items else None)
    waiting = list(text.glossary.assumptions)
    names = {name for tree in (*found.trees, *found.statements) if tree for name in names_within(tree)}
    while waiting:
        names |= state.used
        near = [one for one in waiting if not one.uses.isdisjoint(names)]
        waiting = [one for one in waiting if one.uses.isdisjoint(names)] if near else []
        for assumption in near:
            with state.binding({n: Symbol(n, domain=x.Domain.INTEGER) for n in assumption.letters}):
                tree = _optional(state, assumption.statement)
            if tree is None:
                found.doubt(NotationDoubt.UNREAD_ASSUMPTION, assumption)
            elif tree != properties.NOTHING:
                found.assumptions.append((tree, assumption))
                names |= names_within(tree)
    state.facts = stated
    found.vary = [symbol for items in text.glossary.vary for symbol in _varied(state, items)]
    return found


def _optional(state: ParseState, items: Items) -> Expr | None:
    try:
        return statement(state, items)
    except InputError:
        return None


def _varied(state: ParseState, items: Items) -> list[Symbol]:
    scratch = ParseState(state.record.surroundings)
    tree = expression(scratch, items)
    if isinstance(tree, x.Entry) or (isinstance(tree, Symbol) and not all(map(free_symbols, tree.indices))):
        state.doubt(NotationDoubt.VARIES_ALL)
    symbols = [tree] if isinstance(tree, Symbol) else free_symbols(tree).values()
    return [symbol for symbol in symbols if symbol is tree or not is_counter(symbol)]
