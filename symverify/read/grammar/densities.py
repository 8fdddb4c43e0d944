"""`p(x | z)`: a marginal or conditional of one joint distribution, told by the names of its arguments."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.reasons.notation import NotationDoubt
from symverify.core.source import InputError
from symverify.core.traverse import contains, free_symbols
from symverify.read.grammar import calls, laws, name_matching, opaque, properties
from symverify.read.grammar.state import ParseState
from symverify.read.grammar.surroundings import Notice
from symverify.read.grammar.trees import nodes_within
from symverify.read.names import letters
from symverify.read.names.glossary import Distribution, RandomVariable, Sort
from symverify.read.names.name import Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Item,
    Items,
    Kind,
    after_scripts,
    every_run,
    has,
    is_one_name,
    letters_in,
    source,
    span_of,
    split,
    units,
)

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser


def is_density_letter(state: ParseState, item: Item) -> bool:
    letter = name_matching.letter_of(item)
    if state.knows(letter):
        return letter not in state.bound and isinstance(state.meaning(letter), Distribution)
    return letter in letters.DENSITIES and not state.described(letter).sorts - {Sort.FUNCTION}


def takes(state: ParseState, items: Items, name: Items) -> bool:
    """Whether a density among these items has the name as an argument."""
    return any(
        is_density_letter(state, unit[0])
        and source(name) in map(source, split(after[0].children, v.SEPARATORS))
        for parts in map(units, every_run(items))
        for unit, after in pairwise(parts)
    )


def ranges_over(body: Expr, variable: Symbol) -> bool:
    return any(isinstance(node, x.Outcome) and node.value == variable for node in nodes_within(body))


def density(p: Parser) -> Expr | None:
    state, start, item = p.state, p.position, p.peek()
    end = after_scripts(p.items, start + 1)
    bracket, letter = p.peek(end - start), name_matching.letter_of(item)
    is_declared = isinstance(state.meaning(letter), Distribution)
    if not calls.is_bracket(bracket) or not _is_meant(p, bracket, p.items[start:end]):
        return None
    stated, *parameters = split(bracket.children, (";",))
    sides = [[_event(part) for part in split(side)] for side in split(stated, (r"\mid",))]
    events = [event for side in sides for event in side if event]
    is_plain = (
        len(sides) <= 2
        and len(events) == sum(map(len, sides))
        and not any(has(part, (r"\mid",)) for part in parameters)
    )
    if not is_plain or len({source(name) for name, _ in events}) < len(events):
        if not is_declared:
            return None
        p.position = end + 1
        return opaque.written(p, start, opaque.mentioned(p, p.items[start + 1 : end + 1]), x.SCALAR)
    name, values = _name(p, p.items[start:end])
    p.position = end + 1
    families = [name[0].text for name, _ in events if len(name) > 1]
    state.noticed.update((Notice.SEVERAL_VARIABLES, one) for one in families if families.count(one) > 1)
    of, given = ([_outcome(p, *event, is_declared) for event in side if event] for side in (*sides, [])[:2])
    values += [p.read(part) for side in parameters for part in split(side)]
    state.used.add(name)
    if any(contains(outcome.value, x.Random) for outcome in (*of, *given)):
        return opaque.written(p, start, [*of, *given, *values], x.SCALAR)
    found = x.Density(name, tuple(of), tuple(given), tuple(values), span=p.since(start))
    if name != letter or not is_declared:
        state.undeclared.setdefault(name, found)
    return found


def _is_meant(p: Parser, bracket: Item, head: Items) -> bool:
    state = p.state
    suffix = calls.signature(bracket)[0]
    if any(state.knows(name.text + suffix) for name in name_matching.spellings(p.items, p.position)):
        return False
    if not is_density_letter(state, head[0]) or any(script.text == "'" for script in head):
        return False
    if any(script.text == "^" and source(script.children) in ("2", "-1", *v.TRANSPOSES) for script in head):
        return False
    is_variable = len(head) == 1 and head[0].text in state.local.values and not state.knows(head[0].text)
    return has(bracket.children, v.SEPARATORS) or not is_variable or head[0].text in state.local.calls


def _name(p: Parser, head: Items) -> tuple[str, list[Expr]]:
    """A Greek subscript or an index is a parameter; any other script names another density."""
    label: list[Item] = [head[0]]
    parameters: list[Expr] = []
    for script in head[1:]:
        parts = split(script.children)
        is_parameter = all(is_one_name(part) and _is_parameter(p, part[0].text) for part in parts)
        if script.text == "_" and is_parameter:
            parameters += map(p.read, parts)
        else:
            label.append(script)
            bound = [letter for letter in letters_in(script.children) if letter in p.state.bound]
            parameters += [p.state.bound[letter] for letter in bound if p.state.is_whole(letter)]
    return name_matching.literal(label), parameters


def _is_parameter(p: Parser, letter: str) -> bool:
    is_greek = Name.of(letter).letter in v.GREEK
    return is_greek or p.state.is_settled(letter) or name_matching.is_index_letter(p.state, letter)


def _event(part: Items) -> tuple[Items, Items] | None:
    """The variable's name and its value, from `x` or `x = 1`."""
    name, *values = split(part, ("=",))
    is_name = is_one_name(name) or (len(name) == 1 and name[0].kind is Kind.WORD)
    if not is_name or len(values) > 1 or not all(values):
        return None
    return name, values[0] if values else name


def _outcome(p: Parser, name: Items, value: Items, is_declared: bool) -> x.Outcome:
    state, label = p.state, name_matching.literal(name)
    state.used.add(label)
    lowered = name[1].children if len(name) > 1 and name[1].text == "_" else ()
    is_indexed = any(name_matching.is_index_letter(state, letter) for letter in letters_in(lowered))
    if is_indexed:
        state.doubt(NotationDoubt.RELATED_VARIABLES, Name.of(label).shown)
    is_numbered = not is_declared and name[0].text in state.clues.families and not letters_in(lowered)
    is_member = (is_indexed or is_numbered) and len(name) == 2 and len(lowered) == 1 and value is name
    if is_member and not state.has_noticed(Notice.SEVERAL_VARIABLES, name[0].text):
        return x.Outcome(name[0].text + "_{#}", p.read(name))
    if value is name and is_declared and not letters_in(name[1:]) and not state.knows(label):
        return x.Outcome(label, state.variable(label, span_of(name)))
    is_sampled = value is name and isinstance(state.meaning(label), RandomVariable)
    return x.Outcome(label, state.variable(label, span_of(name)) if is_sampled else _value(p, value))


def _value(p: Parser, items: Items) -> Expr:
    if any(script.text == "_" and has(script.children, (":", r"\dots", "<")) for script in items[1:]):
        # A run of variables such as `x_{1:t}` is one, which differs with its ends.
        bound = [p.state.bound[letter] for letter in letters_in(items[1:]) if letter in p.state.bound]
        if bound and name_matching.literal(items) not in p.state.bound:
            return opaque.atom(p, source(items), bound, span_of(items), x.SCALAR)
    return p.read(items)


def variable_or_outcome(p: Parser, part: Items) -> Expr:
    """One side of `⊥`."""
    if not is_one_name(part):
        raise InputError("independence is stated between names", span_of(part or [p.peek()]))
    name = (name_matching.known_name(p.state, part, 0) or name_matching.guessed_name(p.state, part, 0)).text
    if isinstance(p.state.meaning(name), RandomVariable):
        p.state.notice(Notice.AVERAGE)
        return p.read(part)
    if p.state.has_noticed(Notice.AVERAGE) and isinstance(drawn := properties.drawn(p, part), x.Random):
        return drawn
    return _outcome(p, part, part, True)


def as_bound(p: Parser, items: Items) -> x.Density | None:
    """A density whose own variables are about to be averaged over."""
    parts = units(items)
    if len(parts) != 2 or not calls.is_bracket(parts[1][0]) or not is_density_letter(p.state, items[0]):
        return None
    own = split(split(parts[1][0].children, (r"\mid", ";"))[0])
    if not all(map(is_one_name, own)):
        return None
    with p.state.binding(variables(p, own)):
        found = p.read(items)
    return found if isinstance(found, x.Density) else None


def variables(p: Parser, written: list[Items]) -> dict[str, Expr]:
    labels = {name_matching.literal(name): span_of(name) for name in written}
    return {label: p.state.outcome(label, span) for label, span in labels.items()}


def bound_by(under: x.Density) -> dict[str, Expr]:
    return {
        name: symbol
        for outcome in under.of
        for name, symbol in free_symbols(outcome).items()
        if symbol == outcome.value
    }


def divergence(p: Parser, start: int) -> Expr:
    """The bracket after `KL`."""
    bracket = p.peek()
    if bracket.kind is not Kind.GROUP:
        raise p.error()
    p.take()
    parts = split(bracket.children, (r"\|",))
    parts = parts if len(parts) == 2 else split(bracket.children, (",", r"\mid"))
    if len(parts) == 2 and (normal := laws.normal_divergence(p, *parts)):
        return normal
    pair = [as_bound(p, with_arguments(p, part)) for part in parts]
    if len(pair) == 2 and pair[0] and pair[1] and set(pair[0].of) == set(pair[1].of):
        return x.Divergence(pair[0], pair[1])
    return opaque.written(p, start, opaque.mentioned(p, bracket.children), x.SCALAR)


def with_arguments(p: Parser, items: Items) -> Items:
    """A bare `q` has the arguments that it has elsewhere in the step."""
    brackets = p.state.local.densities.get(items[0].text) if is_one_name(items) else None
    return [*items, *brackets] if brackets and len(brackets) == 1 else items
