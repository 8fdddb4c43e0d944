"""Formulas that only list names, such as `A, B` or `x_1, \\dots, x_n`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from symverify.core.source import InputError
from symverify.read.scan.tokens import Token
from symverify.read.syntax.chains import Chain
from symverify.read.syntax.items import Kind, units
from symverify.read.syntax.typesetting import typeset

_LONGEST_LIST = 60
_DOTS = (r"\ldots", r"\dots", r"\cdots", r"\dotsc", ".", r"\ge", r"\le")
_ORDERS = ("<", "<=", ">", ">=", "succ", "succeq")
_BOUNDING = (r"\ne", r"\neq")
_OPENERS, _CLOSERS = ("{", "(", "[", r"\{"), ("}", ")", "]", r"\}")


def names_listed(tokens: Sequence[Token]) -> list[list[Token]]:
    """Each name, with any arguments. Members that dots join stand for their family, such as `x_i`."""
    parts = split_at_commas(tokens) if 0 < len(tokens) <= _LONGEST_LIST else []
    if any(part and part[0].text in _DOTS for part in parts):
        member = _any_member(parts[0])
        return [member] if _is_name(member) else []
    return parts if all(map(_is_name, parts)) else []


def one_for_each_name(chains: list[Chain]) -> list[Chain]:
    """`a, b > 0` is `a > 0` and `b > 0`, and `0 < p, q < 1` bounds both names on both sides."""
    if len(chains) == 2 and chains[1].joins == "," and all(len(one.links) == 1 for one in chains):
        (low, first), (second, high) = chains[0].sides, chains[1].sides
        signs = {(one.links[0].sign or " ")[0] for one in chains}
        if signs == {"<"} and _is_name(first) and _is_name(second) and not (_is_name(low) or _is_name(high)):
            links = [*chains[0].links, *chains[1].links]
            return [replace(chains[0], sides=[low, name, high], links=links) for name in (first, second)]
    return [one for chain in chains for one in _for_each_listed(chain)]


def _for_each_listed(chain: Chain) -> list[Chain]:
    lists = [i for i, side in enumerate(chain.sides) if len(split_at_commas(side)) > 1]
    is_bound = bool(chain.links) and all(
        link.token.text in _BOUNDING or link.sign in _ORDERS for link in chain.links
    )
    names = names_listed(chain.sides[lists[0]]) if is_bound and len(lists) == 1 else []
    return [
        replace(chain, sides=[name if i in lists else side for i, side in enumerate(chain.sides)])
        for name in names
    ] or [chain]


def split_at_commas(tokens: Sequence[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text in _OPENERS) - (token.text in _CLOSERS)
        if token.text == "," and not depth:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def without_arguments(name: Sequence[Token]) -> list[Token]:
    depth = 0
    for position, token in enumerate(name):
        if token.text in ("(", r"\left") and not depth:
            return list(name[:position])
        depth += (token.text == "{") - (token.text == "}")
    return list(name)


def _any_member(first: list[Token]) -> list[Token]:
    digits = [i for i, token in enumerate(first) if token.text in ("0", "1")]
    return [*first[: digits[-1]], first[0]._replace(text="i"), *first[digits[-1] + 1 :]] if digits else []


def _is_name(tokens: list[Token]) -> bool:
    bare = without_arguments(tokens)
    if not bare or (len(bare) < len(tokens) and tokens[-1].text != ")"):
        return False
    try:
        parts = units(typeset(bare))
        has_one_bracket = len(bare) == len(tokens) or len(typeset(tokens[len(bare) :])) == 1
    except InputError:
        return False
    return len(parts) == 1 and parts[0][0].kind in (Kind.LETTER, Kind.WORD) and has_one_bracket
