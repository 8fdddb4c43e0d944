"""Expectations, variances and covariances, and what their subscripts say."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.fitting import likely_shape
from symverify.core.plaintext import plain_text
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.traverse import contains, free_symbols, substitute
from symverify.read.grammar import densities, events, opaque
from symverify.read.grammar.surroundings import Notice
from symverify.read.grammar.trees import is_counter, name_of, names_within, nodes_within
from symverify.read.names import letters
from symverify.read.names.glossary import RandomVariable
from symverify.read.names.name import Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Items,
    Kind,
    group,
    has,
    is_additive,
    is_one_name,
    letters_in,
    source,
    split,
    units,
)

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser


_NOT_COUNTS = (x.Random, x.Use, x.Apply, x.Event, x.Density, x.Binder)


def expectation(p: Parser) -> Expr:
    start = p.position
    p.take()
    lowered, raised = p.script("_"), p.script("^")
    found = average(p, _operand(p), lowered, start)
    return x.Power(found.replace(span=p.since(start)), p.read(raised)) if raised else found


def _operand(p: Parser, may_hold_power: bool = True) -> Items:
    """The bracket that follows or, without one, the rest of the term."""
    if p.peek().kind is Kind.GROUP and p.peek().text in ("[", "(", r"\{", "{"):
        is_raised = p.peek().text == "(" and p.peek(1).text == "^" and is_additive(p.peek().children)
        if not is_raised or p.state.otherwise(NotationGuess.POWER_OF_AVERAGE):
            inner = p.take().children
            return inner[0].children if len(inner) == 1 and inner[0].text in ("[", "(") else inner
    start = p.position
    while p.peek().kind is not Kind.END and not p.at_sign(*v.ADDING, *v.MULTIPLYING):
        if p.position > start and p.at(r"\mathbb{E}", r"\mathrm{E}", "E") and p.peek(-1).text != "_":
            break
        p.take()
    return p.items[start : p.position]


def average(p: Parser, inner: Items, lowered: Items, start: int) -> Expr:
    state = p.state
    state.notice(Notice.AVERAGE)
    operand, *conditions = split(inner, (r"\mid",))
    under = None if conditions or _restates(p, lowered) else _distribution(p, lowered)
    if under is not None:
        with state.binding(densities.bound_by(under)):
            body = p.read(operand)
        if _has_entries_only(body, under):
            under = None
    if under is not None:
        if any(opaque.may_hide(p, body, outcome.value) for outcome in under.of[:1]) and len(under.of) == 1:
            return opaque.written(p, start, [body, under], likely_shape(body))
        if constant := sorted(names_within(body) & state.undeclared.keys() & free_symbols(body).keys()):
            state.doubt(NotationDoubt.CONSTANT_IN_AVERAGE, Name.of(constant[0]))
        return x.Mean(body, under)
    body = _with_random_counts(p, p.read(operand))
    given = _given(p, [body], conditions, lowered)
    if given is None:
        rest = [item for part in conditions for item in part]
        return opaque.written(p, start, [body, *opaque.mentioned(p, [*rest, *lowered])], likely_shape(body))
    return x.Expectation(body, given)


def _with_random_counts(p: Parser, body: Expr) -> Expr:
    """In `E[m]` the letter is a random variable, even where a sum around it counts with that letter."""
    state, symbols = p.state, free_symbols(body)
    is_fixed = any(not is_counter(one) or state.is_declared(name) for name, one in symbols.items())
    if len(symbols) != 1 or is_fixed or state.expanding or contains(body, _NOT_COUNTS):
        return body
    [name] = symbols
    state.doubt(NotationDoubt.UNKNOWN_AVERAGE, Name.of(name))
    return substitute(body, {name: x.Random(name)})


def _has_entries_only(body: Expr, under: x.Density) -> bool:
    """Whether it has `ε_i`, say, where the density is of a bold `ε`."""
    own, inside = densities.bound_by(under).keys(), names_within(body)
    return not own & inside and bool(
        {Name.of(one).letter for one in own} & {Name.of(one).letter for one in inside}
    )


def _drawn_letters(lowered: Items) -> list[str]:
    """The letters of the variables that a subscript averages over, as far as it shows them."""
    own = split(lowered, (r"\sim",))[0]
    own = own[-1].children if own and own[-1].text == "(" else own
    parts = split(split(own, (r"\mid", ";"))[0])
    return sorted(Name.of(part[0].text).letter for part in parts) if all(map(is_one_name, parts)) else []


def covariance(p: Parser, arity: int) -> Expr:
    start = p.position
    p.take()
    p.state.notice(Notice.AVERAGE)
    lowered, raised = p.script("_"), p.script("^")
    operand, *conditions = split(_operand(p, may_hold_power=False), (r"\mid",))
    parts = [_with_random_counts(p, p.read(part)) for part in split(operand)]
    if (
        arity == 2
        and len(units(operand)) == 2
        and all(map(is_one_name, units(operand)))
        and likely_shape(parts[0]) == x.SCALAR
        and isinstance(parts[0], x.Mul)
    ):
        p.state.guess(NotationGuess.TWO_ARGUMENTS, within=parts[0])
        parts = list(parts[0].factors)
    given = _given(p, parts, conditions, lowered)
    if given is None or len(parts) > arity or raised:
        rest = [item for part in conditions for item in part]
        return opaque.written(p, start, [*parts, *opaque.mentioned(p, [*rest, *lowered])])
    return x.Covariance(parts[0], parts[1] if len(parts) > 1 else None, given)


def _random_letters(p: Parser, lowered: Items) -> set[str]:
    meanings = p.state.meanings
    declared = {
        Name.of(name).letter for name, meaning in meanings.items() if isinstance(meaning, RandomVariable)
    }
    return declared & (
        {Name.of(one).letter for one in letters_in(split(split(lowered, (r"\sim",))[0], (r"\mid",))[0])}
    )


def _restates(p: Parser, lowered: Items) -> bool:
    """Whether the subscript only names variables whose distributions are known."""
    return bool(_random_letters(p, lowered)) and not any(
        densities.is_density_letter(p.state, item) and (p.state.knows(item.text) or item.text == "q")
        for item in lowered
    )


def _distribution(p: Parser, lowered: Items) -> x.Density | None:
    """The density in `q(z)`, `z ∼ q(z | x)`, `z ∼ q` or a bare `q`."""
    *drawn, law = split(lowered, (r"\sim",))
    if not law or len(drawn) > 1 or not densities.is_density_letter(p.state, law[0]):
        return None
    if is_one_name(law):
        law = densities.with_arguments(p, law)
    if is_one_name(law) and drawn:
        law = [*law, group(drawn[0], law[0].span, "(")]
    bracket = law[-1]
    if drawn and bracket.children and bracket.children[0].text == r"\cdot":
        law = [*law[:-1], bracket._replace(children=(*drawn[0], *bracket.children[1:]))]
    found = densities.as_bound(p, law)
    if found and drawn and set(densities.bound_by(found)) != {source(part) for part in split(drawn[0])}:
        return None
    return found


def _given(p: Parser, bodies: list[Expr], conditions: list[Items], lowered: Items) -> tuple[Expr, ...] | None:
    """The random variables that are held fixed, or `None` if that cannot be told."""
    state = p.state
    stated = [events.condition(p, part) for side in conditions for part in split(side)]
    given = [one for one in stated if one is not None]
    if len(conditions) > 1 or len(given) < len(stated):
        return None
    if not lowered:
        return tuple(given)
    if _names_all(lowered, bodies, given):
        state.drawn.update(_drawn_letters(lowered))
        return tuple(given)
    if _is_time(p, lowered, bodies):
        return (*given, events.past(p, r"\mathcal{F}", lowered))
    if _restates(p, lowered):
        averaged = _random_letters(p, lowered)
        nodes = (node for body in bodies for node in nodes_within(body) if isinstance(node, x.Random))
        others = dict.fromkeys(node for node in nodes if Name.of(node.name).letter not in averaged)
        is_clear = not any(node.indices for node in others) and _has_declared_law(p, lowered)
        return (*given, *others) if is_clear else None
    # One unknown distribution may as well be the only one. Two must be told apart.
    averaged = set(_drawn_letters(lowered))
    is_named = bool(averaged & {Name.of(name).letter for body in bodies for name in names_within(body)})
    state.drawn.update(averaged if is_named else ())
    label = " ".join(sorted(averaged)) if is_named and _is_bare_or_p(lowered) else source(lowered)
    state.notice(Notice.AVERAGE_UNDER, label)
    is_own_parameter = bool(state.expanding) and is_named and is_one_name(lowered)
    is_bound = not is_own_parameter and any(letter in state.bound for letter in letters_in(lowered))
    if state.has_noticed(Notice.SEVERAL_AVERAGES) or is_bound or any(_has_law(body) for body in bodies):
        return None
    state.doubt(
        NotationDoubt.UNKNOWN_LAW if is_named else NotationDoubt.UNKNOWN_AVERAGE,
        plain_text(source(lowered)),
        within=x.And(tuple(bodies)),
    )
    return tuple(given)


def _names_all(lowered: Items, bodies: list[Expr], given: list[Expr]) -> bool:
    """Whether the subscript only lists what is left to average over, as in `E_y[E_x[x | y]]`."""
    pending, names = list(bodies), set()
    is_conditional = bool(given)
    while pending:
        node = pending.pop()
        if isinstance(node, (x.Expectation, x.Covariance)):
            pending, is_conditional = pending + list(node.given), is_conditional or bool(node.given)
        elif isinstance(node, (x.Symbol, x.Random)):
            names.add(node.name)
        else:
            names.add(name_of(node) if isinstance(node, x.Use) else "")
            pending += node.children
    listed = split(lowered)
    if not is_conditional or not all(map(is_one_name, listed)):
        return False
    return names - {"", *map(name_of, given)} == set(map(source, listed))


def _is_time(p: Parser, lowered: Items, bodies: list[Expr]) -> bool:
    """Whether it is the `k` of `E_k[x_{k+1}]`, which is given all that has happened up to `k`."""
    letter = lowered[0].text
    if letter not in letters.TIMES or source(lowered[1:]) not in ("", "-1", "+1"):
        return False
    members = (
        node for body in bodies for node in nodes_within(body) if isinstance(node, (x.Symbol, x.Random))
    )
    is_index = any(letter in free_symbols(index) for member in members for index in member.indices)
    return is_index and not isinstance(p.state.meaning(letter), RandomVariable)


def _is_bare_or_p(lowered: Items) -> bool:
    """Whether the subscript names the variables, or their distribution `p`, and no other."""
    own = split(lowered, (r"\sim",))[0]
    if len(own) == 2 and own[0].text == "p":
        return not has(own[1].children, (r"\mid", ";"))
    return len(own) == len(lowered) and all(map(is_one_name, split(own)))


def _has_law(body: Expr) -> bool:
    return any(isinstance(node, x.Random) and node.law != "Arbitrary" for node in nodes_within(body))


def _has_declared_law(p: Parser, lowered: Items) -> bool:
    """A subscript that names another family or other parameters restates nothing."""
    *drawn, law = split(lowered, (r"\sim",))
    if not drawn or not law or densities.is_density_letter(p.state, law[0]):
        return True
    family = v.LAWS.get(law[0].text)
    averaged = _random_letters(p, lowered)
    meanings = [m for name, m in p.state.meanings.items() if Name.of(name).letter in averaged]
    stated = [_gist(part) for part in split(law[-1].children, v.SEPARATORS)][-family[1] :] if family else []
    return family is not None and all(
        meaning.law == family[0] and list(map(_gist, meaning.parameters)) == stated
        for meaning in meanings
        if isinstance(meaning, RandomVariable)
    )


def _gist(parameter: Items) -> str:
    """A parameter, the same for a vector as for each of its entries."""
    kept = [item for item in parameter if item.text not in (r"\mathbf{I}", "I")]
    return source(kept).replace(r"\mathbf{0}", "0") or "1"
