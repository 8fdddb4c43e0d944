"""A name before a bracket: a call, or a product."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.fitting import likely_shape
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.traverse import free_symbols
from symverify.read.grammar import definitions, ellipses, laws, name_matching, opaque
from symverify.read.grammar.name_matching import NameMatch
from symverify.read.names import letters
from symverify.read.names.clues import Habit
from symverify.read.names.glossary import Defined, Function, Sort
from symverify.read.names.name import Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Item,
    Items,
    Kind,
    after_scripts,
    has,
    is_additive,
    is_only,
    source,
    split,
    stem,
    units,
)

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser


_SPECIAL_FUNCTIONS = {
    **dict.fromkeys((r"\Gamma(#)", r"\varGamma(#)"), ("gamma", "gamma function")),
    r"\psi(#)": ("digamma", "digamma function"),
    "B(#, #)": ("beta", "beta function"),
    r"\Phi(#)": ("normal_cdf", "standard normal distribution function"),
    **dict.fromkeys((r"\phi(#)", r"\varphi(#)"), ("normal_pdf", "standard normal density")),
}


_DOTS = x.Use(x.Definition(r"\dots", (), x.ZERO))
_VALUES = frozenset({Sort.NUMBER, Sort.VECTOR, Sort.MATRIX, Sort.CONSTANT})


def is_bracket(item: Item) -> bool:
    return item.kind is Kind.GROUP and item.text in ("(", "[") and bool(item.children)


def has_dots(bracket: Item) -> bool:
    """A formula for `L(p_1, …, p_n)` holds for just those arguments, which are then part of its name."""
    return has(bracket.children, (r"\dots",))


def signature(bracket: Item) -> tuple[str, list[Items]]:
    """`(#, # \\mid #)`, and what stands at each mark."""
    marks = [item.text for item in bracket.children if item.kind is Kind.SIGN and item.text in v.SEPARATORS]
    text = "#" + "".join(", #" if mark in ",;" else f" {mark} #" for mark in marks)
    opener, closer = ("[", "]") if bracket.text == "[" else ("(", ")")
    return opener + text + closer, split(bracket.children, v.SEPARATORS)


def arguments(p: Parser, parts: list[Items]) -> tuple[Expr, ...]:
    """`x_1, …, x_n` counts as one argument."""
    found = [_argument(p, part) for part in parts]
    return tuple(_DOTS if isinstance(argument, ellipses.Dots) else argument for argument in found)


def _argument(p: Parser, part: Items) -> Expr:
    if has(part, v.RELATIONS):
        return x.Indicator(p.statement(part))
    if is_only(part, (r"\cdot",)):
        return p.state.variable(r"\cdot", part[0].span)
    return p.read(part)


def known_call(p: Parser) -> Expr | None:
    """A declared or defined function, with its arguments and any primes or power before them."""
    state, start = p.state, p.position
    end = after_scripts(p.items, start + 1)
    bracket = p.peek(end - start)
    if not is_bracket(bracket):
        return None
    suffix, parts = signature(bracket)
    shortest = name_matching.guessed_name(state, p.items, start)
    for name in name_matching.spellings(p.items, start):
        if name.length < shortest.length and p.peek(name.length).text != "'":
            continue
        literal = name.text + source([bracket]) if has_dots(bracket) and start + name.length == end else ""
        if literal and isinstance(listed := state.meaning(literal), Defined):
            p.position = end + 1
            state.used.add(literal)
            return definitions.use(p, NameMatch(literal), listed, ())
        meaning = state.meaning(name.text + suffix) or state.meaning(name.text + "(" + suffix[1:-1] + ")")
        if meaning is None and isinstance(state.meaning(name.text), Function):
            meaning = state.meaning(name.text)
        between = p.items[start + name.length : end]
        if meaning is None or _is_factor(p, name, bracket, between, bool(meaning.origin)):
            continue
        if not state.knows(name.text + suffix):
            suffix = f"({suffix[1:-1]})"
        p.position = end + 1
        full = NameMatch(name.text + suffix, name.indices)
        state.used.update((name.text, full.text) if isinstance(meaning, Function) else (full.text,))
        is_signal = suffix == "[#]" and name_matching.is_arithmetic(parts[0])
        if isinstance(meaning, Defined):
            parts = [_value_of(part, own) for part, own in zip(parts, meaning.arguments, strict=True)]
        values = (p.index(parts[0]),) if is_signal else arguments(p, parts)
        if isinstance(meaning, Function):
            return _arbitrary_call(p, full, meaning, values, between, start)
        assert isinstance(meaning, Defined)
        if len(values) == 1:
            state.note_argument(name.text, values[0])
        found = definitions.use(p, full, meaning, values) or _unknown_call(p, full, values, start)
        return _scripted(p, found, between, start)
    return None


def _value_of(argument: Items, parameter: Items) -> Items:
    """In `p(x = 1 | μ)`, where `p(x | μ)` is defined, the argument is 1."""
    name, *values = split(argument, ("=",))
    is_named = len(values) == 1 and values[0] and source(name).lower() == source(parameter).lower()
    return values[0] if is_named else argument


def _arbitrary_call(
    p: Parser, name: NameMatch, meaning: Function, values: tuple[Expr, ...], between: Items, start: int
) -> Expr:
    indices = tuple(map(p.index, name.indices))

    def applied(*arguments: Expr) -> Expr:
        found = x.Apply(name.text, (*indices, *arguments), meaning.shape)
        if meaning.origin:
            p.state.undeclared.setdefault(name.text, found)
        return _scripted(p, found, between, start)

    for value, shape in zip(values, meaning.takes, strict=False):
        p.state.note_argument(name.text, value, shape)
    if meaning.shape == x.SCALAR and meaning.takes == (x.SCALAR,) and len(values) == 1:
        return definitions.entrywise(values[0], applied)
    return applied(*values)


def _is_factor(p: Parser, name: NameMatch, bracket: Item, between: Items, is_from_text: bool) -> bool:
    """Whether a letter that names a function is a variable here, as in `σ^2(1 + a)` or `p(1 - p)`."""
    state = p.state
    if isinstance(state.meaning(name.text), Function) or has(bracket.children, v.SEPARATORS):
        return False
    if _holds_own_letter(name, bracket):
        return True
    is_variable = state.knows(name.text) or stem(p.items, p.position) in state.local.values
    if not is_variable or (not between and not is_additive(bracket.children) and bracket.text == "("):
        return False
    if not between and not is_from_text and bracket.text == "(":
        return state.otherwise(NotationGuess.FACTOR, Name.of(name.text), against_rule=True)
    likely = bracket.text == "[" or (is_additive(bracket.children) and all(s.text != "'" for s in between))
    return state.either(likely, NotationGuess.FACTOR, NotationGuess.FUNCTION, Name.of(name.text))


def _holds_own_letter(name: NameMatch, bracket: Item) -> bool:
    """As in `p(1 - p)`."""
    inner, own = bracket.children, Name.of(name.text)
    if not is_additive(inner):
        return False
    parts = units(inner)
    return any(
        unit[0].kind is Kind.LETTER
        and stem(unit, 0) == own.stem
        and (own.has_subscript or name_matching.literal(unit[: name.length]) == own.key)
        and not (following and is_bracket(following[0]))
        for unit, following in zip(parts, [*parts[1:], []], strict=True)
    )


def _scripted(p: Parser, call: Expr, between: Items, start: int) -> Expr:
    """`f'(x)`, `f^2(x)` and `\\phi^T(x)`. An inverse function is unknown."""
    call = call.replace(span=p.since(start))
    for script in between:
        raised = script.children
        is_order = is_only(raised, ("(",)) and [item.kind for item in raised[0].children] == [Kind.NUMBER]
        if script.text == "'" or (is_order and raised[0].children[0].text in ("1", "2", "3", "4")):
            order = int(raised[0].children[0].text) if is_order else 1
            if isinstance(call, x.Prime):
                call = call.replace(order=call.order + order)
            elif isinstance(call, (x.Apply, x.Use, x.Call)):
                call = x.Prime(call, order)
            elif isinstance(call, x.Stack):
                call = call.replace(body=_scripted(p, call.body, [script], start))
            else:
                return opaque.written(p, start, [call])
        elif raised and raised[-1].text in v.TRANSPOSES:
            call = x.Transpose(call if len(raised) == 1 else x.Power(call, x.Neg(x.ONE)))
        elif script.text == "^" and len(raised) == 1 and raised[0].kind is Kind.NUMBER:
            call = x.Power(call, p.read(raised))
        elif source(raised) == "-1" and isinstance(call, x.Call) and call.function == "sigmoid":
            call = call.replace(function="logit")
        elif [item.text for item in raised] == ["-", "1"] and likely_shape(call) != x.SCALAR:
            call = x.Power(call, x.Neg(x.ONE))
        else:
            return opaque.written(p, start, [call, *opaque.mentioned(p, raised)], likely_shape(call))
    return call


def guessed_call(p: Parser, name: NameMatch, start: int) -> Expr | None:
    """The call of a name that is no known function, if the bracket after it looks like arguments."""
    state = p.state
    end = after_scripts(p.items, p.position)
    bracket, between = p.peek(end - p.position), p.items[p.position : end]
    is_word = p.items[start].kind is not Kind.LETTER
    if not (is_bracket(bracket) or (is_word and bracket.kind is Kind.GROUP and bracket.text in ("{", r"\{"))):
        return None
    if not (is_word or _looks_like_call(p, name, bracket, between, start)):
        return None
    p.position = end + 1
    suffix, parts = signature(bracket)
    if found := laws.density(p, p.items[start], bracket):
        return _scripted(p, found, between, start)
    values = arguments(p, parts)
    meaning = state.meaning(name.text)
    if isinstance(meaning, Defined) and (found := definitions.with_idle_arguments(p, name, meaning, values)):
        return _scripted(p, found, between, start)
    text = name.text.rstrip("'")
    primes = [Item(Kind.SCRIPT, "'", bracket.span)] * (len(name.text) - len(text))
    if bracket.text == "[" and not is_word and len(parts) == 1 and name_matching.is_arithmetic(parts[0]):
        member = NameMatch(name.text + suffix, (*name.indices, parts[0]))
        return _scripted(p, _signal(p, member, start), between, start)
    full = NameMatch(text + suffix, name.indices)
    if len(values) == 1:
        state.note_argument(text, values[0])
    found = _usual_function(p, full.text, values) or _unknown_call(p, full, values, start)
    return _scripted(p, found, [*primes, *between], start)


def _looks_like_call(p: Parser, name: NameMatch, bracket: Item, between: Items, start: int) -> bool:
    state, own, inner = p.state, stem(p.items, start), bracket.children
    if has(inner, v.SEPARATORS):
        is_vector = (
            not state.is_settled(name.text) and state.rank(name.text) == "matrix" and bracket.text == "["
        )
        return not is_vector and (not state.is_settled(name.text) or has(inner, (r"\mid",)) or not between)
    description = state.described(name.text.rstrip("'"))
    if state.is_settled(name.text) or _holds_own_letter(name, bracket):
        return False
    if Sort.FUNCTION in description.sorts and bracket.text == "(":
        is_likely = not description.arguments or not is_additive(inner) or own not in state.local.values
        return not description.arguments or state.either(
            is_likely, NotationGuess.FUNCTION, NotationGuess.FACTOR, Name.of(name.text)
        )
    if description.sorts & _VALUES and (bracket.spaced or own not in state.clues.calls):
        return False
    if source(inner) == source(p.items[start : start + name.length]):
        return False
    if name.text.endswith("'") and name.text.rstrip("'") in letters.FUNCTIONS:
        return True
    if bracket.text == "[" and not (own in state.clues.calls and name_matching.is_arithmetic(inner)):
        return own in state.clues.calls and len(units(inner)) == 1
    is_bare = len(units(inner)) == 1 and inner[0].kind is not Kind.COMMAND
    is_value, is_called = own in state.local.values, own in state.clues.calls
    if state.guessed_domain(name.text) is not x.Domain.REAL and not is_bare:
        return False
    if is_called and own not in state.clues.values and not between:
        return True
    if own == r"\sigma" and is_called and not between:
        likely = True
    elif between:
        likely = is_bare and is_called and own in letters.FUNCTIONS | letters.TRAJECTORIES
    elif is_called:
        likely = is_bare or (not is_value and (own in letters.FUNCTIONS or own in state.local.calls))
    else:
        likely = (
            not is_value
            and own in letters.FUNCTIONS
            and not (Name.of(own).is_capital and state.rank(own) == "matrix")
        )
    if is_value and not is_called and own not in letters.FUNCTIONS:
        return False
    if likely and not is_value and own in letters.FUNCTIONS:
        return True
    return state.either(likely, NotationGuess.FUNCTION, NotationGuess.FACTOR, Name.of(name.text))


def _signal(p: Parser, name: NameMatch, start: int) -> Expr:
    state = p.state
    indices = tuple(map(p.index, name.indices))
    symbol = state.variable(name.text, p.since(start)).replace(indices=indices)
    state.undeclared.setdefault(name.text, symbol)
    return x.Random(name.text, indices, symbol.shape) if name.text in state.inferred.random else symbol


def _usual_function(p: Parser, name: str, values: tuple[Expr, ...]) -> Expr | None:
    state = p.state
    description = state.described(name)
    if description.sorts - {Sort.FUNCTION} or description.arguments:
        return None
    if name == r"\sigma(#)":
        state.guess(
            NotationGuess.LOGISTIC, declaration=r"let \sigma(a) := \frac{1}{1 + e^{-a}}", within=values[0]
        )
        return x.Call("sigmoid", values)
    if name not in _SPECIAL_FUNCTIONS or any(likely_shape(value) != x.SCALAR for value in values):
        return None
    function, words = _SPECIAL_FUNCTIONS[name]
    found = x.Call(function, values)
    if function == "gamma":
        return found
    if description.sorts:
        return None
    if function in ("digamma", "beta"):
        is_likely = Habit.GAMMA in state.clues.habits
    elif state.rank(name) != "scalar":
        return None
    elif state.undeclared.keys().isdisjoint(free_symbols(values[0])):
        return found
    else:
        # Where nothing is declared, these letters are as often features or potentials.
        is_likely = r"\Phi" in state.local.calls and Habit.MATRICES not in state.local.habits
    if is_likely:
        state.guess(NotationGuess.SPECIAL_FUNCTION, Name.of(name), words, within=found)
    return (
        found if is_likely or state.otherwise(NotationGuess.SPECIAL_FUNCTION, Name.of(name), words) else None
    )


def _parameters(p: Parser, start: int) -> list[Expr]:
    """`π_θ(a)` depends on `θ`."""
    script = p.items[start + 1] if start + 1 < len(p.items) else p.items[start]
    is_parameter = (
        script.text == "_"
        and len(script.children) == 1
        and Name.of(script.children[0].text).letter in letters.PARAMETERS
    )
    return [p.read(script.children)] if is_parameter else []


def _unknown_call(p: Parser, name: NameMatch, values: tuple[Expr, ...], start: int) -> Expr:
    state = p.state
    if Name.of(name.text).is_bold or p.items[start].kind is Kind.LETTER:
        shape = state.guessed_shape(name.text)
    else:
        shape = opaque.unknown_shape(opaque.text_since(p, start), values)
    arguments = (*map(p.index, name.indices), *values, *_parameters(p, start))
    found: Expr = x.Apply(name.text, arguments, shape, span=p.since(start))
    if p.items[start].kind is not Kind.LETTER and len({likely_shape(value) for value in values} - {x.SCALAR}):
        found = opaque.written(p, start, arguments, shape)
    state.undeclared.setdefault(name.text, found)
    state.used.add(name.text)
    if not state.is_a(name.text, Sort.FUNCTION):
        state.doubt(NotationDoubt.UNKNOWN_FUNCTION, Name.of(name.text))
    return found
