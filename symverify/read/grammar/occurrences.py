"""Where a letter stands among items that have not been read: free, bound, or as an index."""

from __future__ import annotations

from itertools import pairwise

from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Item,
    Items,
    Kind,
    every_item,
    every_run,
    has,
    is_only,
    letters_in,
    script_in,
    source,
    split,
    terms_of,
    units,
)

_ORDERS = ("<", r"\le", ">", r"\ge")
_BINDING = (r"\sum", r"\prod", "max", "min", "lim", "sup", "inf", "argmax", "argmin")


def is_free_in(items: Items, letter: str) -> bool:
    return occurrence(items, letter)[0]


def occurrence(items: Items, letter: str) -> tuple[bool, bool]:
    """Whether the letter is free before any operator here binds it, and whether one does."""
    is_free, parts = False, units(items)
    if has(items, (r"\int",)) and any(
        a[0].text in v.DIFFERENTIALS and b[0].text == letter for a, b in pairwise(parts)
    ):
        parts = parts[: next(n for n, unit in enumerate(parts) if unit[0].text == r"\int")]
    while parts:
        unit = parts.pop(0)
        if unit[0].text in _BINDING and letter in (bound_letters(unit) or _implied_letters(unit, parts)):
            return is_free, True
        if parts and letter in _averaged_letters(unit, parts[0][0]):
            del parts[0]
        else:
            is_free = is_free or any(_holds(item, letter) for item in unit)
    return is_free, False


def _averaged_letters(operator: Items, bracket: Item) -> list[str]:
    """What a divergence, or an expectation under a density, binds in the bracket after it."""
    lowered = script_in(operator[1:], "_")
    if "KL" in (operator[0].text, source(lowered).removeprefix(r"\mathrm{").removesuffix("}")):
        lowered = bracket.children
    elif operator[0].text not in (r"\mathbb{E}", "E") or bracket.kind is not Kind.GROUP:
        return []
    if has(lowered, (r"\sim",)):
        return letters_in(split(lowered, (r"\sim",))[0])
    own = next((item.children for item in lowered if item.text == "("), ())
    return [unit[0].text for unit in units(split(own, (r"\mid", ";"))[0])]


def _holds(item: Item, letter: str) -> bool:
    if item.kind in (Kind.LETTER, Kind.WORD):
        return item.text == letter
    for begin, end in terms_of(item.children):
        is_free, is_rebound = occurrence(item.children[begin:end], letter)
        if is_free or is_rebound:
            return is_free
    return False


def bound_letters(operator: Items) -> list[str]:
    lowered = script_in(operator[1:], "_")
    parts = split(lowered, (*v.RELATIONS, r"\in", r"\to"))
    return letters_in(parts[1] if len(parts) == 3 and has(lowered, _ORDERS) else parts[0])


def _implied_letters(operator: Items, following: list[Items]) -> set[str]:
    """What a sum or product without a subscript binds, if the rest of its term has just one index."""
    if operator[0].text not in (r"\sum", r"\prod"):
        return set()
    bound = {item.text for item in in_scripts([item for unit in following for item in unit])}
    return bound if len(bound) == 1 else set()


def in_scripts(items: Items) -> list[Item]:
    """The letters that stand as indices, which those under a big operator do not."""
    found: list[Item] = []
    for owner, *scripts in units(items):
        found += in_scripts(owner.children) if owner.kind not in (Kind.LETTER, Kind.WORD) else []
        for script in scripts if owner.text not in (*_BINDING, r"\int", r"\mathbb{E}") else ():
            if script.text == "_" or is_only(script.children, ("(", "[")):
                found += [item for item in every_item(script.children) if item.kind is Kind.LETTER]
            else:
                found += in_scripts(script.children)
    return found


def subscripts_a_name(items: Items, letter: Item) -> bool:
    """As in `μ_k`, and unlike in `∑_k` or `E_{q(k)}`."""
    return any(
        base.text not in (r"\sum", r"\mathbb{E}", "E", r"\nabla")
        and any(item.text == letter.text for item in in_scripts([script]))
        for run in every_run(items)
        for base, script in pairwise(run)
        if script.text in ("_", "^")
    )
