"""Which scripts belong to a name, and which of them are indices."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from symverify.core import expr as x
from symverify.read.grammar.state import ParseState
from symverify.read.names.clues import Habit
from symverify.read.names.glossary import Defined, Variable
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Item,
    Items,
    Kind,
    after_scripts,
    has,
    is_bold,
    is_capital,
    is_only,
    letters_in,
    shown,
    source,
    split,
    units,
)

_ARITHMETIC = ("+", "-", "/", r"\cdot")
_MOST_SCRIPTS = 3
_USUAL_BASES = ("e", "q", "r", r"\beta", r"\gamma", r"\rho", r"\kappa")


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
    if script.text == "'":
        return NameMatch("'")
    # `\mathrm{ML}`, `\text{ML}` and `ML` are one label.
    parts = script.children
    if len(parts) == 1 and (parts[0].kind is Kind.WORD or parts[0].text.startswith(r"\mathrm{")):
        word = parts[0].text.removeprefix(r"\mathrm{").removesuffix("}")
        return NameMatch(f"{script.text}{{{word}}}")
    return NameMatch(f"{script.text}{{{source(parts)}}}".replace(r"\star", "*"))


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
        (item.kind is Kind.LETTER and not is_bold(item.text) and "{" not in item.text)
        or (item.kind is Kind.NUMBER and "." not in item.text)
        or (item.kind is Kind.SIGN and item.text in _ARITHMETIC)
        or (item.text in ("(", "{", "_") and is_arithmetic(item.children))
        or item.text == "'"
        for item in part
    )


def is_index_letter(context: ParseState, letter: str) -> bool:
    if context.is_whole(letter):
        return letter in context.bound or not is_capital(letter)
    return not context.is_settled(letter) and (letter in context.clues.indices or letter in v.INDEX_LETTERS)


def is_index(context: ParseState, part: Items) -> bool:
    """Whether it can only be an index. A number or a size alone may also be a label."""
    if not is_arithmetic(part):
        return False
    letters = [unit[0].text for unit in units(part) if unit[0].kind is Kind.LETTER] or letters_in(part)
    if has(part, ("+", "-")):
        return bool(letters)
    return bool(letters) and all(is_index_letter(context, letter) for letter in letters)


def is_count(context: ParseState, part: Items) -> bool:
    """Whether it may be an index."""
    return is_arithmetic(part) and (
        is_index(context, part)
        or all(
            context.is_whole(letter) or letter in context.clues.sizes or is_index_letter(context, letter)
            for letter in letters_in(part)
        )
    )


def is_spare_letter(context: ParseState, part: Items) -> bool:
    """Whether it is a small letter that the step has no other use for, and so may be an index."""
    letter = part[0].text if len(part) == 1 and part[0].kind is Kind.LETTER else ""
    is_used = context.knows(letter) or letter in context.local.values or letter in "xyz"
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
    layer = [NameMatch(letter_of(items[start]))]
    found = [] if end > start + 1 and items[start + 1].text == "_" else layer
    for script in items[start + 1 : end]:
        forms = list(_forms(script))
        layer = [name.extended(form) for name in layer for form in forms]
        found = layer + found
    return found


def known_name(context: ParseState, items: Items, start: int) -> NameMatch | None:
    """The bound, declared or defined name that starts here."""
    candidates = spellings(items, start)
    known = [name for name in candidates if context.knows(name.text)]
    if not known:
        return None
    first = known[0]
    if first.text in context.bound:
        return first
    for other in known[1:]:
        if other.length < first.length:
            # Beside a declared `x_i`, `x_i^2` is its square even if `x_i^n` is declared too.
            if first.text.endswith("^{#}") and not is_index(context, first.indices[-1]):
                return other
        elif not first.indices and _is_member(context, first, other):
            return other
    return first


def _is_member(context: ParseState, single: NameMatch, family: NameMatch) -> bool:
    """Whether a name that is declared on its own is also one of a declared family, as `u_0` of `u_j`."""
    one, many = context.meaning(single.text), context.meaning(family.text)
    if isinstance(one, Defined) or not all(is_count(context, part) for part in family.indices):
        return False
    if all(is_index(context, part) for part in family.indices):
        return True
    if not (isinstance(one, Variable) and isinstance(many, Variable)):
        return False
    return (one.shape, one.domain, one.properties) == (many.shape, many.domain, many.properties)


def guessed_name(context: ParseState, items: Items, start: int) -> NameMatch:
    """The name that starts here, going by how it is written."""
    name = NameMatch(letter_of(items[start]))
    end = min(after_scripts(items, start + 1), start + 1 + _MOST_SCRIPTS)
    for position in range(start + 1, end):
        script = items[position]
        if script.text == "_":
            form = _guessed_subscript(context, items[start].text, script) if position == start + 1 else None
        elif script.text == "'":
            form = None if _is_prime_an_operator(context, name, items, end) else NameMatch("'")
        elif is_only(script.children, (r"\pi",)) and end < len(items) and items[end].text == "(":
            form = label(script)
        else:
            form = _guessed_superscript(context, name, script)
        if form is None:
            break
        name = name.extended(form)
    return name


def _guessed_subscript(context: ParseState, letter: str, script: Item) -> NameMatch:
    parts = index_parts(script.children)
    is_family = letter in context.clues.families
    if len(script.children) == 1 and script.children[0].kind is Kind.NUMBER and len(parts) == 2:
        is_family = f"{letter}," in context.clues.families
    flags = [is_index(context, part) or (is_family and is_count(context, part)) for part in parts]
    if f"{letter}," in context.clues.families and len(parts) == 2:
        flags = [flag or is_spare_letter(context, part) for flag, part in zip(flags, parts, strict=True)]
        if all(flags) and source(script.children) not in v.LABELS:
            return subscript(parts, flags)
    is_word = (
        len(parts) > 1
        and not has(script.children, (",",))
        and not all(is_count(context, part) for part in parts)
    )
    if is_word and (len(parts) > 2 or not any(part[0].text in context.bound for part in parts)):
        return label(script)
    return subscript(parts, flags) if any(flags) else label(script)


def _guessed_superscript(context: ParseState, name: NameMatch, script: Item) -> NameMatch | None:
    raised = script.children
    if is_only(raised, v.MARKS):
        known = context.meaning(name.text)
        is_conjugate = isinstance(known, Variable) and known.domain is x.Domain.COMPLEX
        return None if is_conjugate else label(script)
    if has(raised, (",",)):
        return _listed_superscript(context, script)
    if not raised or raised[-1].text in v.TRANSPOSES:
        return None
    if len(raised) == 1 and (
        raised[0].kind in (Kind.WORD, Kind.PROSE) or raised[0].text.startswith(r"\mathrm")
    ):
        return None if raised[0].text in (r"\mathrm{H}", r"\mathrm{i}") else label(script)
    is_run = len(raised) > 1 and all(item.kind is Kind.LETTER and item.text.isalpha() for item in raised)
    if source(raised) in v.LABELS or (
        is_run and name.text.startswith(r"\hat") and not context.knows(raised[0].text)
    ):
        return label(script)
    if is_only(raised, ("(", "[")) and raised[0].kind is Kind.GROUP:
        return _bracketed_superscript(context, name, script)
    if context.is_settled(name.text) or not all(item.kind is not Kind.GROUP for item in raised):
        return None
    letters = letters_in(raised)
    is_counted = letters == [raised[0].text] and letters[0] in context.clues.raised
    if is_counted and is_arithmetic(raised) and name.text not in _USUAL_BASES:
        return None if context.otherwise(f"a raised {letters[0]} is an exponent") else superscript(script)
    if len(raised) == 1 and letters and is_capital(letters[0]) and not _is_quantity(context, letters[0]):
        return label(script)
    if len(raised) == 1 and letters and name.indices and not _is_number(context, letters[0]):
        return label(script)
    if not is_index(context, raised) or len(letters) != 1:
        return None
    # A vector has no powers, and `x_i^n` under a sum over `n` often counts the data.
    is_vector = context.rank(name.text) == "vector"
    counts = letters[0] in context.bound and letters[0] in context.local.indices and bool(name.indices)
    if not (is_vector or counts) or letters[0] in letters_in([i for part in name.indices for i in part]):
        return None
    is_power = not is_vector and context.otherwise(f"a raised {letters[0]} is an exponent")
    return None if is_power else superscript(script)


def _listed_superscript(context: ParseState, script: Item) -> NameMatch:
    """No exponent holds a comma."""
    parts = split(script.children)
    texts = ["#" if is_index(context, part) else source(part) for part in parts]
    return NameMatch("^{" + ",".join(texts) + "}", tuple(part for part in parts if is_index(context, part)))


def _is_number(context: ParseState, letter: str) -> bool:
    """Whether it is one anywhere but in this superscript."""
    is_usual = letter in v.GREEK or letter in context.clues.sizes or is_index_letter(context, letter)
    return is_usual or _is_quantity(context, letter)


def _is_quantity(context: ParseState, letter: str) -> bool:
    return context.knows(letter) or letter in context.clues.values or letter in "NMDKLH"


def _bracketed_superscript(context: ParseState, name: NameMatch, script: Item) -> NameMatch | None:
    inner = script.children[0].children
    if len(inner) > 1 and (has(inner, v.ADDING) or has(inner, ("/",)) or inner[0].kind is Kind.COMMAND):
        counts = is_arithmetic(inner) and len(inner) == 3 and is_index_letter(context, inner[0].text)
        if not counts or context.either(
            context.rank(name.text) == "scalar" and Habit.RAISED_INDICES not in context.clues.habits,
            "a superscript in brackets is an exponent",
            "a superscript in brackets is an index",
        ):
            return None
    elif len(inner) == 1 and inner[0].kind is Kind.COMMAND:
        return None
    if Habit.RAISED_LABELS in context.clues.habits and len(inner) == 1 and inner[0].kind is Kind.LETTER:
        letter = inner[0].text
        if not (context.knows(letter) or letter in context.clues.ranges or letter in context.clues.indices):
            return label(script)
    is_numbered = is_count(context, inner) and Habit.RAISED_INDICES in context.clues.habits
    return superscript(script) if is_index(context, inner) or is_numbered else label(script)


def _is_prime_an_operator(context: ParseState, name: NameMatch, items: Items, end: int) -> bool:
    """Whether the prime is a transpose, rather than the mark of a new name."""
    known = context.meaning(name.text)
    if isinstance(known, Variable) and not known.origin:
        return known.shape != x.SCALAR
    if Habit.PRIMES_TRANSPOSE not in context.clues.habits:
        return False
    return context.either(True, "a prime is a transpose", "a prime makes a new name")


def shown_name(items: Items) -> str:
    return shown(literal(items))
