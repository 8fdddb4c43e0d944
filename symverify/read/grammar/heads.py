"""The side that a definition defines: a name, with letters for its indices and arguments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from symverify.core import expr as x
from symverify.core.source import Span
from symverify.read.grammar import calls, densities, name_matching, passes
from symverify.read.grammar.definitions import CycleError
from symverify.read.grammar.name_matching import NameMatch
from symverify.read.grammar.state import ParseState
from symverify.read.grammar.surroundings import Surroundings
from symverify.read.grammar.trees import nodes_within
from symverify.read.names.clues import clues_in
from symverify.read.names.formulas import typeset_with_clues
from symverify.read.names.glossary import Defined, Glossary
from symverify.read.names.name import Name
from symverify.read.scan.tokens import Token
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, Items, Kind, is_one_name, letters_in, source, span_of

_REDEFINABLE_WORDS = frozenset({"erf", "erfc", "sigmoid", "softplus", "logit", "relu", "sign", "softmax"})
_BUILT_IN = (r"\mathbf{0}", r"\mathbf{1}", r"\mathbf{I}", r"\mathrm{i}", r"\mathbb{E}", r"\mathbb{V}")


@dataclass(frozen=True)
class Head:
    name: str
    letters: tuple[str, ...]
    """Those of the indices, and then those of the arguments."""
    span: Span
    indices: tuple[Items, ...] = ()
    arguments: tuple[Items, ...] = ()


def read_head(glossary: Glossary, tokens: Sequence[Token], *, may_be_p: bool = False) -> Head | None:
    """The name that these tokens are, if the text could be defining it. `p(x)` is mostly a density."""
    items, clues = typeset_with_clues(tokens)
    first = items[0]
    if first.kind not in (Kind.LETTER, Kind.WORD) or first.text in _BUILT_IN or _is_operator(first):
        return None
    state = ParseState(Surroundings(glossary, clues))
    if merged := name_matching.segment(state, items):
        items = (merged,)
    if first.text == r"\Delta" and is_one_name(items[1:]):
        items = (first._replace(text=rf"\Delta {items[1].text}"), *items[2:])
    guessed, known = (
        name_matching.guessed_name(state, items, 0),
        name_matching.known_name(state, items, 0),
    )
    name = known if known and known.length >= guessed.length else guessed
    head = head_of(items, _with_numbers_as_labels(items, name))
    if head is None or glossary.is_defined(head.name):
        return head
    if len(items) > name.length and (
        first.text == "O"
        or (densities.is_density_letter(state, first) and not may_be_p)
        or name.text.endswith("'")
    ):
        return None
    if first.text.startswith(r"\Delta "):
        return head
    tree = passes.expression(state, items)
    is_taken = isinstance(tree, (x.Entry, x.Expectation, x.Covariance, x.NormalDensity, x.Mean, x.Prime))
    is_taken = is_taken or isinstance(
        tree, (x.Probability, x.Eigenvalue, x.SingularValue, x.Derivative, x.Blocks)
    )
    is_taken = is_taken or (isinstance(tree, x.Order) and tree.kind != "Omega")
    return None if is_taken or tree == x.PI or head.name == r"\Gamma(#)" else head


def _is_operator(item: Item) -> bool:
    name = v.FUNCTION_WORDS.get(item.text) or v.OPERATOR_WORDS.get(item.text)
    return item.kind is Kind.WORD and (
        item.text in v.CONSTANT_WORDS or name not in (None, *_REDEFINABLE_WORDS)
    )


def _with_numbers_as_labels(items: Items, name: NameMatch) -> NameMatch:
    """`w_0` is defined on its own, beside any formula for `w_j`."""
    if all(map(letters_in, name.indices)):
        return name
    kept = tuple(index for index in name.indices if letters_in(index))
    others = (one for one in name_matching.spellings(items, 0) if one.length == name.length)
    return next((one for one in others if list(map(list, one.indices)) == list(map(list, kept))), name)


def head_of(items: Items, name: NameMatch) -> Head | None:
    """`None` unless `items` are the name and at most a bracket, with a different letter in each place."""
    rest, text = items[name.length :], name.text
    arguments: list[Items] = []
    if len(rest) == 1 and calls.is_bracket(rest[0]) and calls.has_dots(rest[0]):
        is_plain = all(
            is_one_name(part) or part[0].text == r"\dots" for part in calls.signature(rest[0])[1] if part
        )
        return Head(text + source(rest), (), span_of(items)) if is_plain and not name.indices else None
    if len(rest) == 1 and calls.is_bracket(rest[0]):
        suffix, arguments = calls.signature(rest[0])
        text += suffix
    elif rest:
        return None
    if not all(map(_is_counter, name.indices)) or not all(map(is_one_name, arguments)):
        return None
    places = (*(index[0].text for index in name.indices), *map(name_matching.literal, arguments))
    if len(set(places)) < len(places):
        return None
    return Head(text, places, span_of(items), name.indices, tuple(arguments))


def _is_counter(index: Items) -> bool:
    """`k`, or `k + 1`."""
    is_shifted = len(index) == 3 and index[1].text in ("+", "-") and index[2].kind is Kind.NUMBER
    return index[0].kind is Kind.LETTER and (len(index) == 1 or is_shifted)


def define(glossary: Glossary, head: Head, body: Sequence[Token]) -> None:
    """A definition found in the text. Raises `InputError` if it cannot be read, or leads back to its name."""
    define_items(glossary, head, typeset_with_clues(body)[0], "the text")


def define_items(glossary: Glossary, head: Head, body: Items, origin: str) -> None:
    counters = head.letters[: len(head.indices)]
    meaning = Defined(
        tuple(body),
        head.indices,
        head.arguments,
        pinned=any(Name.of(letter).is_capital for letter in counters),
        origin=origin,
        letters=head.letters,
    )
    try:
        meaning = _checked(glossary, head, meaning)
    except CycleError:
        if not head.indices:
            raise
        meaning = replace(meaning, pinned=True)
        meaning = _checked(glossary, head, meaning)
    glossary.give(head.name, meaning)


def _checked(glossary: Glossary, head: Head, meaning: Defined) -> Defined:
    """With what reading its body shows."""
    trial = glossary.copy()
    trial.give(head.name, meaning)
    state = ParseState(Surroundings(trial, clues_in(meaning.body)))
    counters = head.letters[: len(head.indices)]
    bound: dict[str, x.Expr] = {letter: state.variable(letter) for letter in head.letters}
    bound.update({letter: x.Symbol(letter, domain=x.Domain.INTEGER) for letter in counters})
    with state.binding(bound, expanding=head.name):
        body = passes.expression(state, meaning.body)
    is_complex = x.IMAGINARY_UNIT in (node for node in nodes_within(body) if isinstance(node, x.Constant))
    return replace(
        meaning, uses=frozenset(state.used - state.quantified - {head.name}), is_complex=is_complex
    )
