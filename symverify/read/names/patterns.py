"""Shapes of formula that show what a letter is, such as `x^{k+1} = x^k - …` and `|a + ib|`."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise

from symverify.read.names import letters
from symverify.read.names.name import Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Items,
    Kind,
    every_run,
    find,
    has,
    is_one_name,
    is_only,
    script_in,
    source,
    split,
    terms_of,
    units,
)

_LOEWNER = (r"\preceq", r"\prec", r"\succeq", r"\succ")
_SET_OPERATIONS = (r"\cap", r"\cup", r"\bigcap", r"\bigcup")


def is_segment(items: Items) -> bool:
    """Whether it is two different plain capitals, typed as one word."""
    are_capitals = all(
        item.kind is Kind.LETTER and len(item.text) == 1 and item.text.isupper() for item in items
    )
    return len(items) == 2 and are_capitals and items[0].text != items[1].text and not items[1].spaced


def _beside_optimum(items: Items, raised: list[tuple[str, Items]]) -> list[tuple[str, str]]:
    """The `x` and `k` of `x^k` beside `x^*`, or in `∇f(x^k)`."""
    starred = {base for base, inner in raised if is_only(inner, ("*", r"\star"))}
    has_gradient = bool(raised) and has(items, (r"\nabla",))
    for parts in map(units, every_run(items) if has_gradient else ()):
        for sign, _, bracket in zip(parts, parts[1:], parts[2:], strict=False):
            if sign[0].text == r"\nabla" and is_one_name(bracket[0].children):
                starred.add(bracket[0].children[0].text)
    return [
        (base, inner[0].text)
        for base, inner in raised
        if base in starred
        and inner
        and inner[0].text in letters.TIMES
        and source(inner[1:]) in ("", "+1", "-1")
    ]


def _raised_counter(items: Items) -> list[tuple[str, str]]:
    """The letter that counts layers in `z^l = …`, or iterations in `x^{k+1} = x^k - …`."""
    parts = units(items[:12])
    if len(parts) < 4 or parts[1][0].text != "=" or parts[0][0].kind is not Kind.LETTER:
        return []
    raised = script_in(parts[0], "^")
    letter, shift = (raised[0].text, source(raised[1:])) if raised else ("", "")
    if letter in letters.LAYERS and shift in ("", "+1"):
        return [("", letter)]
    is_update = (
        shift == "+1"
        and source(parts[2]) == source(parts[0]).replace("+1", "")
        and parts[3][0].text in v.ADDING
    )
    return [(parts[0][0].text, letter)] if is_update and letter in letters.INDICES else []


def iterates(items: Items, raised: list[tuple[str, Items]]) -> list[tuple[str, str]]:
    """Each letter whose script counts iterations, with the counter if that is raised."""
    is_update = (
        len(items) > 3 and items[2].text == "=" and source(items[1:2]) in ("_{k+1}", "_{t+1}", "_{n+1}")
    )
    return (
        [*_raised_counter(items), *_beside_optimum(items, raised), *[(items[0].text, "")] * is_update]
        if items
        else []
    )


def gives_length(items: Items) -> bool:
    """`AB = 5`."""
    return len(items) > 3 and items[2].text == "=" and items[3].kind is Kind.NUMBER and is_segment(items[:2])


def ordered_matrices(items: Items) -> list[str]:
    """The capital that ends each term beside `⪯`."""
    found = []
    for side in split(items, v.RELATIONS) if has(items, _LOEWNER) else ():
        for start, end in terms_of(side) if side else ():
            last = units(side[start:end])[-1]
            name = Name.of(last[0].text)
            if last[0].kind is Kind.LETTER and name.is_capital and name.letter != "I":
                found.append(name.kin + "_{#}" * bool(script_in(last[1:], "_")))
    return found


def stated_imaginary(items: Items) -> list[str]:
    """The `i` of `i² = -1` and of `z = a + ib`."""
    if len(items) == 5 and source(items) in ("i^{2}=-1", "j^{2}=-1"):
        return [items[0].text]
    sign = find(items, ("=",)) if items and items[0].text == "z" else None
    return imaginary_units(items[sign + 1 :]) if sign else []


def imaginary_units(items: Items, is_sure: bool = False) -> list[str]:
    """The `i` of `a + ib` and `1 + i`, where a complex number may stand or, with `is_sure`, must."""
    unsigned = (
        [item for item in items[start:end] if item.text not in v.ADDING] for start, end in terms_of(items)
    )
    terms, found = list(map(units, unsigned)), []
    for term in terms:
        for letter in (unit[0].text for unit in term if len(unit) == 1 and unit[0].text in ("i", "j")):
            has_number = any(unit[0].kind is Kind.NUMBER for unit in term)
            is_scaled = len(term) > 1 and (letter == "i" or not has_number)
            is_beside_number = letter == "i" and term is terms[-1] and items[0].kind is Kind.NUMBER
            if is_sure or (len(terms) > 1 and (is_scaled or is_beside_number)):
                found.append(letter)
    return found


def events(items: Items) -> list[str]:
    """The letters that are joined or complemented in the bracket of a probability."""
    found: list[str] = []
    for part in split(items, (r"\mid", ",")):
        is_complement = source(part[-1:]) in ("^{c}", r"^{\mathrm{c}}", r"^{\complement}")
        if (is_complement or has(part, _SET_OPERATIONS)) and not has(part, v.RELATIONS):
            found += (item.text for item in part if item.kind is Kind.LETTER)
    return found


def listed_families(items: Items) -> list[tuple[str, list[str]]]:
    """Beside dots, each letter with several subscripts, and its last one if that is a size."""
    lowered: dict[str, list[str]] = defaultdict(list)
    for run in every_run(items):
        for owner, script in pairwise(run):
            if owner.kind is Kind.LETTER and script.text == "_" and len(script.children) == 1:
                lowered[owner.text].append(script.children[0].text)
    return [
        (letter, [last for last in others[-1:] if last.isalpha() and last not in ("i", "j")])
        for letter, (first, *others) in lowered.items()
        if first.isdecimal() and set(others) - {first}
    ]
