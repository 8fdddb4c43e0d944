"""Which scripts belong to a name, and which of them are indices."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.expr import Symbol
from symverify.core.reasons.notation import NotationGuess
from symverify.read.grammar.state import ParseState
from symverify.read.names import letters
from symverify.read.names.clues import Habit
from symverify.read.names.glossary import Defined, Sort, Variable
from symverify.read.names.name import Font, Name
from symverify.read.names.patterns import is_segment
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Item,
    Items,
    Kind,
    after_scripts,
    has,
    is_one_name,
    is_only,
    letters_in,
    source,
    span_of,
    split,
    units,
)

_ARITHMETIC = ("+", "-", "/", r"\cdot")
_MOST_SCRIPTS = 3


class NameMatch(NamedTuple):
    """`text` has a `#` for each of `indices`. It stands for `length` items."""

    text: str
    indices: tuple[Items, ...] = ()
    length: int = 1

    def extended(self, script: NameMatch) -> NameMatch:
        return NameMatch(self.text + script.text, self.indices + script.indices, self.length + 1)


def letter_of(item: Item) -> str:
    return item.text if item.kind is Kind.LETTER else source([item])


def literal(items: Items) -> str:
    """A letter and its scripts as one name without indices."""
    return letter_of(items[0]) + "".join(label(script).text for script in items[1:])


def label(script: Item) -> NameMatch:
    return NameMatch("'" if script.text == "'" else f"{script.text}{{{label_text(script.children)}}}")


def label_text(parts: Items) -> str:
    """`\\mathrm{ML}`, `\\text{ML}` and `ML` are one label."""
    if len(parts) == 1 and parts[0].kind is Kind.WORD:
        return parts[0].text
    if len(parts) == 1 and (name := Name.of(parts[0].text)).font is Font.UPRIGHT and not name.accents:
        return name.letter
    return source(parts).replace(r"\star", "*")


def index_parts(lowered: Items) -> list[Items]:
    """`ij` and `i, j + 1` as two indices."""
    parts = split(lowered)
    if len(parts) > 1:
        return parts
    if len(lowered) == 1 and lowered[0].kind is Kind.NUMBER and len(lowered[0].text) == 2:
        return [[lowered[0]._replace(text=digit)] for digit in lowered[0].text if digit != "."]
    parts = units(lowered)
    is_list = all(
        part[0].kind in (Kind.LETTER, Kind.NUMBER, Kind.GROUP) or part[0].text in (":", r"\cdot")
        for part in parts
    )
    return parts if is_list else [lowered]


def is_arithmetic(part: Items) -> bool:
    """Whether it is made of letters and whole numbers, as an index is."""
    if not part or part[-1].kind is Kind.SIGN:
        return False
    return all(
        (item.kind is Kind.LETTER and not Name.of(item.text).is_bold and "{" not in item.text)
        or (item.kind is Kind.NUMBER and "." not in item.text)
        or (item.kind is Kind.SIGN and item.text in _ARITHMETIC)
        or (item.text in ("(", "{", "_") and is_arithmetic(item.children))
        or item.text == "'"
        for item in part
    )


def is_index_letter(state: ParseState, letter: str) -> bool:
    if state.is_whole(letter):
        return letter in state.bound or not Name.of(letter).is_capital
    return not state.is_settled(letter) and (letter in state.clues.indices or letter in letters.INDICES)


def is_index(state: ParseState, part: Items) -> bool:
    """Whether it can only be an index. A number or a size alone may also be a label."""
    if not is_arithmetic(part):
        return False
    found = [unit[0].text for unit in units(part) if unit[0].kind is Kind.LETTER] or letters_in(part)
    if has(part, ("+", "-")):
        return bool(found)
    return bool(found) and all(is_index_letter(state, letter) for letter in found)


def is_count(state: ParseState, part: Items) -> bool:
    """Whether it may be an index."""
    return is_arithmetic(part) and (
        is_index(state, part)
        or all(
            state.is_whole(letter) or letter in state.clues.sizes or is_index_letter(state, letter)
            for letter in letters_in(part)
        )
    )


def is_spare_letter(state: ParseState, part: Items) -> bool:
    """Whether it is a small letter that the step has no other use for, and so may be an index."""
    letter = part[0].text if len(part) == 1 and part[0].kind is Kind.LETTER else ""
    is_used = state.knows(letter) or letter in state.local.values or letter in letters.COORDINATES
    return len(letter) == 1 and letter.islower() and not is_used


def subscript(parts: list[Items], are_indices: list[bool]) -> NameMatch:
    if all(are_indices):
        return NameMatch("_{" + " ".join("#" * len(parts)) + "}", tuple(parts))
    texts = ["#" if is_one else source(part) for part, is_one in zip(parts, are_indices, strict=True)]
    indices = (part for part, is_one in zip(parts, are_indices, strict=True) if is_one)
    return NameMatch("_{" + ",".join(texts) + "}", tuple(indices))


def superscript(script: Item) -> NameMatch:
    """`^{(i)}` or `^n` as an index."""
    raised = script.children
    if is_only(raised, ("(", "[")) and raised[0].kind is Kind.GROUP:
        return NameMatch(f"^{{{raised[0].text}#{raised[0].closer}}}", (raised[0].children,))
    return NameMatch("^{#}", (raised,))


def _forms(script: Item) -> Iterator[NameMatch]:
    """Each way that the script could belong to a name, the label first."""
    yield label(script)
    if script.text == "^":
        form = superscript(script)
        if is_arithmetic(form.indices[0]) and not is_only(script.children, v.TRANSPOSES):
            yield form
    elif script.text == "_":
        parts = index_parts(script.children)
        if len(parts) <= 4:
            for flags in product(*([True, False] if is_arithmetic(part) else [False] for part in parts)):
                if any(flags):
                    yield subscript(parts, list(flags))
        if len(parts) > 1 and is_arithmetic(script.children):
            yield subscript([script.children], [True])


def spellings(items: Items, start: int) -> list[NameMatch]:
    """Every name that could start here, the longest first. Each takes the subscript."""
    end = min(after_scripts(items, start + 1), start + 1 + _MOST_SCRIPTS)
    return _spellings(letter_of(items[start]), tuple(items[start + 1 : end]))


@lru_cache(maxsize=4096)
def _spellings(letter: str, scripts: tuple[Item, ...]) -> list[NameMatch]:
    layer = [NameMatch(letter)]
    found = [] if scripts and scripts[0].text == "_" else layer
    for script in scripts:
        forms = list(_forms(script))
        layer = [name.extended(form) for name in layer for form in forms]
        found = layer + found
    return found


def known_name(state: ParseState, items: Items, start: int) -> NameMatch | None:
    """The bound, declared or defined name that starts here."""
    base = Name.of(letter_of(items[start])).base
    if base not in state.bases and not any(Name.of(name).base == base for name in state.bound):
        return None
    candidates = spellings(items, start)
    known = [name for name in candidates if state.knows(name.text)]
    if not known:
        return None
    first = known[0]
    if first.text in state.bound:
        return first
    for other in known[1:]:
        if other.length < first.length:
            # Beside a declared `x_i`, `x_i^2` is its square even if `x_i^n` is declared too.
            if first.text.endswith("^{#}") and not is_index(state, first.indices[-1]):
                return other
        elif not first.indices and _is_member(state, first, other):
            return other
    return first


def _is_member(state: ParseState, single: NameMatch, family: NameMatch) -> bool:
    """Whether a name that is declared on its own is also one of a declared family, as `u_0` of `u_j`."""
    one, many = state.meaning(single.text), state.meaning(family.text)
    if isinstance(one, Defined) or not all(is_count(state, part) for part in family.indices):
        return False
    if all(is_index(state, part) for part in family.indices):
        return True
    if not (isinstance(one, Variable) and isinstance(many, Variable)):
        return False
    return (one.shape, one.domain, one.properties) == (many.shape, many.domain, many.properties)


def guessed_name(state: ParseState, items: Items, start: int) -> NameMatch:
    """The name that starts here, going by how it is written."""
    name = NameMatch(letter_of(items[start]))
    if start + 1 == len(items) or items[start + 1].kind is not Kind.SCRIPT:
        return name
    end = min(after_scripts(items, start + 1), start + 1 + _MOST_SCRIPTS)
    for position in range(start + 1, end):
        script = items[position]
        if script.text == "_":
            form = _guessed_subscript(state, items[start].text, script) if position == start + 1 else None
        elif script.text == "'":
            form = None if _is_prime_an_operator(state, name, items, end) else NameMatch("'")
        elif is_only(script.children, (r"\pi",)) and end < len(items) and items[end].text == "(":
            form = label(script)
        else:
            form = _guessed_superscript(state, name, script)
        if form is None:
            break
        name = name.extended(form)
    return name


def _guessed_subscript(state: ParseState, letter: str, script: Item) -> NameMatch:
    parts = index_parts(script.children)
    is_family = letter in state.clues.families or bool(state.described(letter + "_{#}").sorts)
    if len(script.children) == 1 and script.children[0].kind is Kind.NUMBER and len(parts) == 2:
        is_family = f"{letter}," in state.clues.families
    flags = [is_index(state, part) or (is_family and is_count(state, part)) for part in parts]
    if f"{letter}," in state.clues.families and len(parts) == 2:
        flags = [flag or is_spare_letter(state, part) for flag, part in zip(flags, parts, strict=True)]
        if all(flags) and source(script.children) not in letters.LABELS:
            return subscript(parts, flags)
    is_word = (
        len(parts) > 1
        and not has(script.children, (",",))
        and not all(is_count(state, part) for part in parts)
    )
    if is_word and (len(parts) > 2 or not any(part[0].text in state.bound for part in parts)):
        return label(script)
    return subscript(parts, flags) if any(flags) else label(script)


def _guessed_superscript(state: ParseState, name: NameMatch, script: Item) -> NameMatch | None:
    raised = script.children
    if is_only(raised, v.MARKS):
        return None if is_complex_name(state, name.text) else label(script)
    if has(raised, (",",)):
        return _listed_superscript(state, script)
    if not raised or raised[-1].text in v.TRANSPOSES:
        return None
    if len(raised) == 1 and (
        raised[0].kind in (Kind.WORD, Kind.PROSE) or raised[0].text.startswith(r"\mathrm")
    ):
        return None if raised[0].text in (r"\mathrm{H}", r"\mathrm{i}") else label(script)
    is_run = len(raised) > 1 and all(item.kind is Kind.LETTER and item.text.isalpha() for item in raised)
    if source(raised) in letters.LABELS or (
        is_run and r"\hat" in Name.of(name.text).accents and not state.knows(raised[0].text)
    ):
        return label(script)
    if is_only(raised, ("(", "[")) and raised[0].kind is Kind.GROUP:
        return _bracketed_superscript(state, name, script)
    if any(item.kind is Kind.GROUP for item in raised):
        return None
    found, known = letters_in(raised), state.bound.get(name.text) or state.meaning(name.text)
    shape = known.shape if isinstance(known, (Symbol, Variable)) else None
    # A vector has no powers.
    is_vector = state.rank(name.text) == "vector" if shape is None else shape.columns == x.ONE != shape.rows
    if is_only(raised, ("0", "1")) and (
        is_vector or (name.text in state.clues.iterates and not name.indices)
    ):
        return superscript(script)
    if state.is_settled(name.text) and not (is_vector and is_index(state, raised)):
        return None
    is_counted = found == [raised[0].text] and found[0] in state.clues.raised
    if is_counted and is_arithmetic(raised) and name.text not in letters.BASES:
        return None if state.otherwise(NotationGuess.RAISED_EXPONENT, found[0]) else superscript(script)
    if len(raised) == 1 and found and Name.of(found[0]).is_capital and not _is_quantity(state, found[0]):
        return label(script)
    if len(raised) == 1 and found and name.indices and not _is_number(state, found[0]):
        return label(script)
    if not is_index(state, raised) or len(found) != 1:
        return None
    # `x_i^n` under or near a sum over `n` often counts the data.
    is_summed = found[0] in state.bound and found[0] in state.local.indices
    is_summed_nearby = found[0] in state.clues.ranges and found[0] not in state.clues.sizes
    counts = (is_summed or is_summed_nearby) and bool(name.indices)
    if not (is_vector or counts) or found[0] in letters_in([i for part in name.indices for i in part]):
        return None
    is_power = not is_vector and state.otherwise(NotationGuess.RAISED_EXPONENT, found[0])
    return None if is_power else superscript(script)


def is_complex_name(state: ParseState, name: str) -> bool:
    known = state.meaning(name)
    return (isinstance(known, Variable) and known.domain is x.Domain.COMPLEX) or state.is_a(
        name, Sort.COMPLEX
    )


def _listed_superscript(state: ParseState, script: Item) -> NameMatch:
    """No exponent holds a comma."""
    parts = split(script.children)
    texts = ["#" if is_index(state, part) else source(part) for part in parts]
    return NameMatch("^{" + ",".join(texts) + "}", tuple(part for part in parts if is_index(state, part)))


def _is_number(state: ParseState, letter: str) -> bool:
    """Whether it is one anywhere but in this superscript."""
    is_usual = letter in v.GREEK or letter in state.clues.sizes or is_index_letter(state, letter)
    return is_usual or _is_quantity(state, letter)


def _is_quantity(state: ParseState, letter: str) -> bool:
    return state.knows(letter) or letter in state.clues.values or letter in letters.RAISED_QUANTITIES


def _bracketed_superscript(state: ParseState, name: NameMatch, script: Item) -> NameMatch | None:
    inner = script.children[0].children
    if len(inner) > 1 and (has(inner, v.ADDING) or has(inner, ("/",)) or inner[0].kind is Kind.COMMAND):
        counts = is_arithmetic(inner) and len(inner) == 3 and is_index_letter(state, inner[0].text)
        if not counts or state.either(
            state.rank(name.text) == "scalar" and Habit.RAISED_INDICES not in state.clues.habits,
            NotationGuess.BRACKETED_EXPONENT,
            NotationGuess.BRACKETED_INDEX,
        ):
            return None
    elif len(inner) == 1 and inner[0].kind is Kind.COMMAND:
        return None
    if Habit.RAISED_LABELS in state.clues.habits and len(inner) == 1 and inner[0].kind is Kind.LETTER:
        letter = inner[0].text
        if not (state.knows(letter) or letter in state.clues.ranges or letter in state.clues.indices):
            return label(script)
    is_numbered = is_count(state, inner) and Habit.RAISED_INDICES in state.clues.habits
    return superscript(script) if is_index(state, inner) or is_numbered else label(script)


def _is_prime_an_operator(state: ParseState, name: NameMatch, items: Items, end: int) -> bool:
    """Whether the prime is a transpose, rather than the mark of a new name."""
    known = state.meaning(name.text)
    if isinstance(known, Variable) and not known.origin:
        return known.shape != x.SCALAR
    if Habit.PRIMES_TRANSPOSE not in state.clues.habits:
        return False
    return state.either(True, NotationGuess.PRIME_TRANSPOSES, NotationGuess.PRIME_NAMES)


def listed(items: Items) -> list[Items]:
    """The parts between commas. `x_1, …, x_n` is the one family `x_i`."""
    parts = split(items)
    while (gap := next((n for n, part in enumerate(parts) if is_only(part, (r"\dots",))), None)) is not None:
        first = parts[gap - 1] if gap else ()
        if len(first) != 2 or not is_one_name(first):
            break
        own = [n for n, part in enumerate(parts) if len(part) == 2 and part[0].text == first[0].text] + [gap]
        index: Items = (Item(Kind.LETTER, "i", first[1].span),)
        if is_only(first[1].children, ("(",)):
            index = (first[1].children[0]._replace(children=tuple(index)),)
        parts[min(own) : max(own) + 1] = [[first[0], first[1]._replace(children=tuple(index))]]
    return parts


def segment(state: ParseState, items: Items) -> Item | None:
    """`AB` as one name, among angles and triangles."""
    if (
        not is_segment(items)
        or Habit.GEOMETRY not in state.clues.habits
        or Habit.MATRICES in state.clues.habits
    ):
        return None
    if any(state.knows(item.text) or state.described(item.text).sorts for item in items):
        return None
    name = rf"\mathit{{{items[0].text}{items[1].text}}}"
    state.guess(NotationGuess.SEGMENT, Name.of(name))
    return items[0]._replace(text=name, span=span_of(items))
