"""`p(x | z)`: a marginal or conditional of one joint distribution, told by the names of its arguments."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.source import InputError
from symverify.core.traverse import contains, free_symbols
from symverify.read.grammar import calls, name_matching, opaque
from symverify.read.grammar.state import AVERAGE, ParseState
from symverify.read.grammar.trees import nodes_within
from symverify.read.names.glossary import Distribution, RandomVariable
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
    shown,
    source,
    span_of,
    split,
    units,
)

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser


def is_density_letter(context: ParseState, item: Item) -> bool:
    letter = name_matching.letter_of(item)
    if context.knows(letter):
        return letter not in context.bound and isinstance(context.meaning(letter), Distribution)
    return letter in v.DENSITY_LETTERS


def takes(context: ParseState, items: Items, name: Items) -> bool:
    """Whether a density among these items has the name as an argument."""
    return any(
        is_density_letter(context, unit[0])
        and source(name) in map(source, split(after[0].children, v.SEPARATORS))
        for parts in map(units, every_run(items))
        for unit, after in pairwise(parts)
    )


def ranges_over(body: Expr, variable: Symbol) -> bool:
    return any(isinstance(node, x.Outcome) and node.value == variable for node in nodes_within(body))


def density(p: Parser) -> Expr | None:
    context, start, item = p.context, p.position, p.peek()
    end = after_scripts(p.items, start + 1)
    bracket, letter = p.peek(end - start), name_matching.letter_of(item)
    is_declared = isinstance(context.meaning(letter), Distribution)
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
    context.noticed.update(f"{one} has several variables" for one in families if families.count(one) > 1)
    of, given = ([_outcome(p, *event, is_declared) for event in side if event] for side in (*sides, [])[:2])
    values += [p.read(part) for side in parameters for part in split(side)]
    context.used.add(name)
    if any(contains(outcome.value, x.Random) for outcome in (*of, *given)):
        return opaque.written(p, start, [*of, *given, *values], x.SCALAR)
    found = x.Density(name, tuple(of), tuple(given), tuple(values), span=p.since(start))
    if name != letter or not is_declared:
        context.undeclared.setdefault(name, found)
    return found


def _is_meant(p: Parser, bracket: Item, head: Items) -> bool:
    context = p.context
    suffix = calls.signature(bracket)[0]
    if any(context.knows(name.text + suffix) for name in name_matching.spellings(p.items, p.position)):
        return False
    if not is_density_letter(context, head[0]) or any(script.text == "'" for script in head):
        return False
    if any(script.text == "^" and source(script.children) in ("2", "-1", *v.TRANSPOSES) for script in head):
        return False
    is_variable = len(head) == 1 and head[0].text in context.local.values and not context.knows(head[0].text)
    return has(bracket.children, v.SEPARATORS) or not is_variable or head[0].text in context.local.calls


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
            bound = [letter for letter in letters_in(script.children) if letter in p.context.bound]
            parameters += [p.context.bound[letter] for letter in bound if p.context.is_whole(letter)]
    return name_matching.literal(label), parameters


def _is_parameter(p: Parser, letter: str) -> bool:
    is_greek = any(greek in letter for greek in v.GREEK)
    return is_greek or p.context.is_settled(letter) or name_matching.is_index_letter(p.context, letter)


def _event(part: Items) -> tuple[Items, Items] | None:
    """The variable's name and its value, from `x` or `x = 1`."""
    name, *values = split(part, ("=",))
    is_name = is_one_name(name) or (len(name) == 1 and name[0].kind is Kind.WORD)
    if not is_name or len(values) > 1 or not all(values):
        return None
    return name, values[0] if values else name


def _outcome(p: Parser, name: Items, value: Items, is_declared: bool) -> x.Outcome:
    context, label = p.context, name_matching.literal(name)
    context.used.add(label)
    lowered = name[1].children if len(name) > 1 and name[1].text == "_" else ()
    is_indexed = any(name_matching.is_index_letter(context, letter) for letter in letters_in(lowered))
    if is_indexed:
        context.doubt(f"the variables {shown(label)} may be related in a way that is not stated")
    is_numbered = not is_declared and name[0].text in context.clues.families and not letters_in(lowered)
    is_member = (is_indexed or is_numbered) and len(name) == 2 and len(lowered) == 1 and value is name
    if is_member and not context.has_noticed(f"{name[0].text} has several variables"):
        return x.Outcome(name[0].text + "_{#}", p.read(name))
    if value is name and is_declared and not letters_in(name[1:]) and not context.knows(label):
        return x.Outcome(label, context.variable(label, span_of(name)))
    is_sampled = value is name and isinstance(context.meaning(label), RandomVariable)
    return x.Outcome(label, context.variable(label, span_of(name)) if is_sampled else _value(p, value))


def _value(p: Parser, items: Items) -> Expr:
    if any(script.text == "_" and has(script.children, (":", r"\dots", "<")) for script in items[1:]):
        # A run of variables such as `x_{1:t}` is one, which differs with its ends.
        bound = [p.context.bound[letter] for letter in letters_in(items[1:]) if letter in p.context.bound]
        if bound and name_matching.literal(items) not in p.context.bound:
            return opaque.atom(p, source(items), bound, span_of(items), x.SCALAR)
    return p.read(items)


def variable_or_outcome(p: Parser, part: Items) -> Expr:
    """One side of `⊥`."""
    if not is_one_name(part):
        raise InputError("independence is stated between names", span_of(part or [p.peek()]))
    known = name_matching.known_name(p.context, part, 0)
    if known and isinstance(p.context.meaning(known.text), RandomVariable):
        p.context.noticed.add(AVERAGE)
        return p.read(part)
    return _outcome(p, part, part, True)


def as_bound(p: Parser, items: Items) -> x.Density | None:
    """A density whose own variables are about to be averaged over."""
    parts = units(items)
    if len(parts) != 2 or not calls.is_bracket(parts[1][0]) or not is_density_letter(p.context, items[0]):
        return None
    own = split(split(parts[1][0].children, (r"\mid", ";"))[0])
    if not all(map(is_one_name, own)):
        return None
    with p.context.binding(variables(p, own)):
        found = p.read(items)
    return found if isinstance(found, x.Density) else None


def variables(p: Parser, written: list[Items]) -> dict[str, Expr]:
    labels = {name_matching.literal(name): span_of(name) for name in written}
    return {label: p.context.outcome(label, span) for label, span in labels.items()}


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
    pair = [as_bound(p, with_arguments(p, part)) for part in parts]
    if len(pair) == 2 and pair[0] and pair[1] and set(pair[0].of) == set(pair[1].of):
        return x.Divergence(pair[0], pair[1])
    return opaque.written(p, start, opaque.mentioned(p, bracket.children), x.SCALAR)


def with_arguments(p: Parser, items: Items) -> Items:
    """A bare `q` has the arguments that it has elsewhere in the step."""
    brackets = p.context.local.densities.get(items[0].text, ()) if is_one_name(items) else ()
    return [*items, *brackets] if len(brackets) == 1 else items
