"""What the mere look of a formula says about its letters, before anything is parsed."""

from __future__ import annotations

import enum
from collections import defaultdict
from functools import lru_cache
from typing import Any

from symverify.read.names import letters, patterns
from symverify.read.names.glossary import Clues
from symverify.read.names.name import Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Item,
    Items,
    Kind,
    after_scripts,
    every_item,
    find,
    has,
    is_one_name,
    is_only,
    letters_in,
    script_in,
    source,
    split,
    stem,
    units,
)

_DIFFERENTIALS = ("d", r"\mathrm{d}", r"\partial", r"\nabla")


class Habit(enum.StrEnum):
    PRIMES_TRANSPOSE = enum.auto()
    RAISED_INDICES = enum.auto()
    """As in `x^{(i)}`."""
    RAISED_LABELS = enum.auto()
    """As in `x^{(a)}`."""
    PI_VARIES = enum.auto()
    IMAGINARY_I = enum.auto()
    IMAGINARY_J = enum.auto()
    LONE_D = enum.auto()
    """A `d` stands where it is no differential."""
    MATRICES = enum.auto()
    BOLD_CAPITALS = enum.auto()
    DECIMAL_COMMAS = enum.auto()
    LABELS = enum.auto()
    """A brace or stroke says something of its term."""
    SEVERAL_STROKES = enum.auto()
    GEOMETRY = enum.auto()
    """It has angles or triangles, so that `AB` is a length."""
    GAMMA = enum.auto()
    AVERAGES = enum.auto()
    PLAIN_AVERAGES = enum.auto()
    """As in `E[X]`."""
    BLACKBOARD_AVERAGES = enum.auto()
    PERIODIC = enum.auto()
    """It has a π, a floor or a power of −1, so that whole numbers may be special."""


_IMAGINARY = {"i": Habit.IMAGINARY_I, "j": Habit.IMAGINARY_J}


def clues_in(items: Items) -> Clues:
    return _clues_in(tuple(items))


@lru_cache(maxsize=2048)
def _clues_in(items: tuple[Item, ...]) -> Clues:
    finder = _Finder(items)
    finder.run(items)
    for base, counter in patterns.iterates(items, finder.raised):
        finder.found["iterates"].add(base)
        finder.found["raised"].add(counter)
    if has(items, (r"\mid", r"\nmid")) and not any(
        item.kind is Kind.SCRIPT and item.text == "_" for item in items
    ):
        is_divisible = not has(items, (*v.RELATIONS, r"\perp", r"\sim"))
        finder.found["wholes"].update(letters_in(items) if is_divisible else ())
    matrices = patterns.ordered_matrices(items)
    habits = {
        Habit.GEOMETRY: patterns.gives_length(items),
        Habit.MATRICES: matrices,
        Habit.SEVERAL_STROKES: finder.strokes > 1,
    }
    finder.found["habits"].update(habit for habit, is_shown in habits.items() if is_shown)
    finder.imaginary(patterns.stated_imaginary(items))
    sets: dict[str, Any] = {name: frozenset(found) for name, found in finder.found.items()}
    densities = {letter: tuple(found.values()) for letter, found in finder.densities.items()}
    return Clues(
        **sets,
        ranks=dict.fromkeys(matrices, "matrix"),
        arguments=finder.arguments,
        ranges=finder.ranges,
        gradients=finder.gradients,
        densities=densities,
    )


class _Finder:
    def __init__(self, top: Items) -> None:
        self.top = top
        self.found: dict[str, set[str]] = defaultdict(set)
        self.ranges: dict[str, tuple[Items, Items]] = {}
        self.gradients: dict[str, Items] = {}
        self.densities: dict[str, dict[str, Item]] = {}
        self.raised: list[tuple[str, Items]] = []
        self.arguments: dict[str, Items] = {}
        self.strokes = 0

    def run(self, items: Items) -> None:
        owner = None
        for position, item in enumerate(items):
            if item.mark is not None and item.mark.label:
                self.found["habits"].add(Habit.LABELS)
                marks = (item.mark, *(one.mark for one in item.mark.label if one.mark))
                self.strokes += sum(mark.command == r"\cancel" for mark in marks)
            if item.kind in (Kind.WORD, Kind.PROSE) or item.text.startswith(r"\mathrm"):
                self.word(items, position)
            elif item.text in (r"\pmod", r"\bmod") and r"\pi" not in (found := letters_in(items)):
                self.found["wholes"].update(found)
            elif item.text == r"\dots":
                for letter, last in patterns.listed_families(items):
                    self.found["families"].add(letter)
                    self.found["sizes"].update(last)
            elif item.text.startswith((r"\angle", r"\triangle")):
                self.found["habits"].add(Habit.GEOMETRY)
            elif item.text == r"\frac" and position + 2 < len(items) and len(item.children[0].children) == 1:
                self.logarithm(item, units(items[position + 1 : position + 6]))
            elif item.kind is Kind.NUMBER and item.closer == ",":
                self.found["habits"].add(Habit.DECIMAL_COMMAS)
            if item.kind is Kind.SCRIPT:
                self.script(owner, items, position)
                continue
            owner = item
            if item.kind is Kind.LETTER:
                self.letter(items, position)
            elif item.kind is Kind.WORD:
                if v.OPERATOR_WORDS.get(item.text) in ("tr", "det", "logdet", "diag"):
                    self.found["habits"].add(Habit.MATRICES)
                if v.OPERATOR_WORDS.get(item.text) in ("Var", "Cov"):
                    self.found["habits"].add(Habit.AVERAGES)
                if item.text == "exp" and position + 1 < len(items):
                    self.exponent(items[position + 1].children)
            elif item.text in (r"\sum", r"\prod"):
                self.limits(items[position + 1 : after_scripts(items, position + 1)])
            elif item.text == r"\nabla":
                self.gradient(units(items[position : position + 8]))
            elif item.children:
                self.compound(item)

    def imaginary(self, found: list[str]) -> None:
        self.found["habits"].update(_IMAGINARY[letter] for letter in found)

    def logarithm(self, fraction: Item, parts: list[Items]) -> None:
        """The `Z` of `∂/∂β ln Z` depends on `β`."""
        above, below = (part.children for part in fraction.children)
        if (
            above[0].text in _DIFFERENTIALS
            and len(parts) > 1
            and (len(parts) == 2 or parts[2][0].kind is Kind.SIGN)
        ):
            self.differentiated(parts[:2], below)

    def differentiated(self, above: list[Items], below: Items) -> None:
        if len(above) == 2 and above[0][0].text in ("log", "ln") and len(above[0]) == 1:
            inner = above[1][0].children if is_only(above[1], ("(", "{")) else above[1]
            above = (
                [inner]
                if is_one_name(inner)
                and Name.of(inner[0].text).is_capital
                and inner[0].text not in letters_in(below)
                else []
            )
        if len(above) == 1 and is_one_name(above[0]):
            self.found["varying"].add(stem(above[0], 0))

    def word(self, items: Items, position: int) -> None:
        item, following = items[position], items[position + 1 : position + 2]
        before = items[position - 1] if position else None
        is_first = (
            before is None
            and len(items) > after_scripts(items, 1)
            and items[after_scripts(items, 1)].text != "/"
        )
        is_after_sign = before is not None and before.text in (*v.ADDING, *v.RELATIONS, r"\times")
        if is_first or is_after_sign or (before is None and items is self.top):
            self.found["alone"].add(source([item]))
        inner = following[0].children if following else ()
        if item.text in ("gcd", "lcm"):
            self.found["wholes"].update(letters_in(inner))
        elif item.text in ("Re", "Im", "arg"):
            self.imaginary(patterns.imaginary_units(inner or following, is_sure=True))
        elif item.text in ("Pr", "Prob"):
            self.found["events"].update(patterns.events(inner))

    def gradient(self, parts: list[Items]) -> None:
        shown = script_in(parts[0], "_")
        if not shown and len(parts) > 2 and parts[1][0].kind is Kind.LETTER and parts[2][0].text == "(":
            shown = parts[2][0].children
        is_bare = len(parts) == 2 or (len(parts) > 2 and parts[2][0].kind is Kind.SIGN)
        if is_bare and is_one_name(parts[1]):
            self.found["varying"].add(stem(parts[1], 0))
        if is_one_name(shown) and source(shown[1:]) in ("_{k}", "_{t}") and len(parts[0]) == 1:
            self.found["iterates"].add(shown[0].text)
        if is_one_name(shown):
            self.gradients[source(shown)] = shown

    def compound(self, item: Item) -> None:
        if item.text in (r"\frac", r"\pdv", r"\dv") and len(item.children) > 1:
            above = [unit for unit in units(item.children[-2].children) if unit[0].text not in _DIFFERENTIALS]
            below = item.children[-1].children
            is_derivative = item.text != r"\frac" or (len(below) > 1 and below[0].text in _DIFFERENTIALS)
            if is_derivative:
                self.differentiated(above, below)
        if item.text in (r"\lfloor", r"\lceil") or source(item.children) == "-1":
            self.found["habits"].add(Habit.PERIODIC)
        if item.text in ("|", r"\bar"):
            inner = item.children[0].children if item.kind is Kind.COMMAND else item.children
            self.imaginary(patterns.imaginary_units(inner))
        if item.text == r"\|":
            self.found["habits"].add(Habit.MATRICES)
        if item.text == r"\binom":
            self.found["indices"].update(
                letter for letter in letters_in(item.children) if letter in letters.BINOMIAL_COUNTS
            )
        if item.text in (r"\pdv", r"\dv") and is_only(item.children[-1].children, (r"\pi",)):
            self.found["habits"].add(Habit.PI_VARIES)
        self.run(item.children)

    def letter(self, items: Items, position: int) -> None:
        item, own = items[position], stem(items, position)
        end = after_scripts(items, position + 1)
        following = items[end] if end < len(items) else None
        before = items[position - 1].text if position else ""
        if own == r"\pi" and (before == r"\partial" or _follows_one_minus(items, position)):
            self.found["habits"].add(Habit.PI_VARIES)
        if own == "d" and not (following and following.kind in (Kind.LETTER, Kind.GROUP)) and len(items) > 1:
            self.found["habits"].add(Habit.LONE_D)
        if before in v.DIFFERENTIALS and has(items, (r"\int",)):
            self.found["integrated"].add(own)
        if item.text == r"\mathbb{E}":
            self.found["habits"] |= {Habit.AVERAGES, Habit.BLACKBOARD_AVERAGES}
        if own in letters.PROBABILITIES and following is not None:
            self.found["events"].update(patterns.events(following.children))
        if own == r"\pi":
            self.found["habits"].add(Habit.PERIODIC)
        if own == "E" and following and following.text in ("[", r"\{"):
            self.found["habits"] |= {Habit.AVERAGES, Habit.PLAIN_AVERAGES}
        if Name.of(own).is_bold:
            self.found["habits"].add(Habit.MATRICES)
            if Name.of(own).is_capital and not (following and following.text in ("(", "[")):
                self.found["habits"].add(Habit.BOLD_CAPITALS)
        if following is not None and following.text == "!" and end == position + 1:
            self.found["indices"].add(own)
        if following is not None and following.kind is Kind.GROUP and following.text in ("(", "["):
            if item.text in letters.DENSITIES and following.text == "(":
                self.densities.setdefault(item.text, {})[source(following.children)] = following
            has_power = any(script.text == "^" for script in items[position + 1 : end])
            if has_power and any(_is_power(script) for script in items[position + 1 : end]):
                self.found["values"].add(own)
            elif _is_pointless_in_a_product(following.children):
                self.found["calls"].add(own)
                if (
                    end == position + 1
                    and following.text == "("
                    and all(map(is_one_name, split(following.children)))
                ):
                    self.arguments[own] = (following,)
                if own == r"\Gamma":
                    self.found["habits"].add(Habit.GAMMA)
            else:
                self.found["before_brackets"].add(own)
        elif before in _DIFFERENTIALS:
            if before == r"\nabla":
                self.found["varying"].add(own)
        else:
            self.found["values"].add(own)

    def script(self, owner: Item | None, items: Items, position: int) -> None:
        script = items[position]
        inner = script.children
        if owner is None or owner.text in (r"\sum", r"\prod"):
            return
        if script.text == "^" and owner.kind is Kind.LETTER:
            self.raised.append((owner.text, inner))
        if script.text == "'":
            self.prime(owner, items[position + 1 : position + 2])
        elif script.text == "_" and owner.kind is not Kind.SIGN:
            self.subscript(owner, inner)
        elif inner and inner[-1].text in v.TRANSPOSES and len(inner) <= 2:
            self.found["habits"].add(Habit.MATRICES)
        elif is_only(inner, ("(", "[")) and len(inner[0].children) == 1:
            if inner[0].children[0].text in letters.INDICES:
                self.found["habits"].add(Habit.RAISED_INDICES)
            elif inner[0].children[0].kind is Kind.LETTER and inner[0].children[0].text.isalpha():
                self.found["habits"].add(Habit.RAISED_LABELS)
        elif is_only(inner, ("-",)):
            self.found["minus"].add(owner.text)
        elif owner.text == r"\mathbb{R}":
            self.found["sizes"].update(letters_in(inner))
        elif len(inner) > 1 or owner.kind is not Kind.LETTER:
            if owner.text in ("e", r"\mathrm{e}"):
                self.exponent(inner)
            self.run(inner)

    def prime(self, owner: Item, following: Items) -> None:
        if not following or following[0].kind is not Kind.LETTER:
            return
        if owner.kind is Kind.GROUP:
            is_product = any(
                Name.of(letter).is_capital or Name.of(letter).is_bold for letter in letters_in(owner.children)
            )
        else:
            is_product = all(
                Name.of(i.text).is_capital or Name.of(i.text).is_bold for i in (owner, following[0])
            )
        if is_product:
            self.found["habits"].update((Habit.PRIMES_TRANSPOSE, Habit.MATRICES))

    def subscript(self, owner: Item, lowered: Items) -> None:
        if owner.text in (r"\mathbf{I}", r"\mathbf{1}") and len(lowered) == 1:
            self.found["sizes"].update(letters_in(lowered))
            return
        parts = split(lowered) if has(lowered, (",",)) else [lowered]
        for part in parts:
            found = [item.text for item in part if item.kind is Kind.LETTER]
            is_shifted = has(part, ("+", "-")) and all(len(letter) == 1 for letter in found)
            if not found or any(item.kind is Kind.SIGN and item.text not in "+-" for item in part):
                continue
            if is_shifted or (len(found) < 3 and all(map(self.is_index, found))):
                self.found["indices"].update(letter for letter in found if letter.islower())
                self.found["sizes"].update(letter for letter in found if letter in letters.SIZES)
                is_double = len(parts) > 1 or (len(found) > 1 and not is_shifted)
                self.found["families"].add(owner.text + "," * is_double)

    def is_index(self, letter: str) -> bool:
        return letter in letters.INDICES or letter == "N" or letter in self.ranges

    def limits(self, scripts: Items) -> None:
        lowered, raised = script_in(scripts, "_"), script_in(scripts, "^")
        self.found["sizes"].update(
            unit[0].text for unit in units(raised) if len(unit) == 1 and self.is_size(unit[0], raised)
        )
        self.run(raised)
        sign = find(lowered, ("=",))
        if sign == 1 and raised and not has(lowered, (",",)):
            self.ranges[lowered[0].text] = (lowered[2:], raised)

    def is_size(self, item: Item, raised: Items) -> bool:
        """An upper limit such as `N`. An outer index, as in `j ≤ k - 1`, is bound before this is asked."""
        return item.kind is Kind.LETTER and item.text not in self.ranges and source(raised) != ""

    def exponent(self, items: Items) -> None:
        """`e^{i ω t}` has an `i` that is a factor and no index."""
        factors = [item.text for item in _outside_scripts(items)]
        has_angle = any(letter in factors for letter in letters.ANGLES)
        if "i" in factors and (has_angle or len(factors) > 1):
            self.found["habits"].add(Habit.IMAGINARY_I)
        if "j" in factors and has_angle:
            self.found["habits"].add(Habit.IMAGINARY_J)


def _outside_scripts(items: Items) -> list[Item]:
    lowered = {id(i) for item in every_item(items) if item.text == "_" for i in every_item(item.children)}
    return [item for item in every_item(items) if item.kind is Kind.LETTER and id(item) not in lowered]


def _follows_one_minus(items: Items, position: int) -> bool:
    return len(items) == 3 and position == 2 and (items[0].text, items[1].text) == ("1", "-")


def _is_power(script: Item) -> bool:
    return (
        script.text == "^" and bool(script.children) and script.children[0].text in ("2", "3", "T", r"\top")
    )


def _is_pointless_in_a_product(inner: Items) -> bool:
    if has(inner, v.SEPARATORS):
        return True
    return (
        len(units(inner)) == 1
        and inner[0].kind in (Kind.LETTER, Kind.NUMBER)
        and not any(map(_is_power, inner))
    )
