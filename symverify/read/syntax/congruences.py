"""Which signs of a chain a modulus belongs to."""

from __future__ import annotations

from dataclasses import replace

from symverify.read.scan.stream import fill
from symverify.read.scan.tokens import Token, tokenize
from symverify.read.syntax.marks import SPACES
from symverify.read.syntax.signs import Link

Side = list[Token]


def with_moduli(sides: list[Side], links: list[Link]) -> tuple[list[Side], list[Link]]:
    """Moves each modulus from the end of its side to the links. Beside `≡`, a plain `=` stays exact."""
    has_equivalence = any(link.is_equivalence for link in links)
    marked = [_last(side, (r"\pmod", r"\bmod")) for side in sides]
    notes = [link.note if link.is_equivalence and link.note.isdigit() else "" for link in links]
    if not links or (all(place is None for place in marked) and not any(notes)):
        return sides, links
    # `r = 17 mod 5` and `17 mod 5 = 2` take a remainder, whereas `3^4 = 1 mod 10` compares two.
    is_named = len(sides[0]) < 5 and not any(
        token.text.isdigit() or token.text == "^" for token in sides[0][:2]
    )
    is_remainder = not has_equivalence and (is_named or marked[0] is not None)
    moduli: list[Side] = []
    bare: list[Side] = []
    for position, (side, place) in enumerate(zip(sides, marked, strict=True)):
        is_inner = not has_equivalence and position < len(links) and marked[-1] is None
        if place is None or (side[place].text == r"\bmod" and (is_remainder or is_inner)):
            bare.append(side)
            moduli.append([])
            continue
        modulus = (
            side[place:]
            if side[place].text == r"\pmod"
            else fill(r"\pmod{#1}", side[place], side[place + 1 :])
        )
        while place and side[place - 1].text in (*SPACES, ","):
            place -= 1
        bare.append(side[:place])
        moduli.append(modulus)
    found = []
    for position, (link, note) in enumerate(zip(links, notes, strict=True)):
        nearest = next(filter(None, (*moduli[position + 1 :], *moduli[position::-1])), [])
        nearest = fill(r"\pmod{#1}", link.token, tokenize(note)) if note else nearest
        is_meant = link.is_equivalence or not has_equivalence or bool(moduli[position + 1])
        is_congruence = nearest and link.sign == "=" and is_meant
        found.append(replace(link, modulus=tuple(nearest), defines=False) if is_congruence else link)
    return bare, found


def _last(side: Side, commands: tuple[str, ...]) -> int | None:
    """Where one of the commands stands outside all brackets, with only one operand after it."""
    depth, found = 0, None
    for place, token in enumerate(side):
        depth += (token.text in ("(", "[", "{")) - (token.text in (")", "]", "}"))
        if not depth and token.text in commands:
            found = place
        elif not depth and token.text in ("+", "-", r"\cdot", r"\times"):
            found = None
    return found
