"""Words that stand for signs, such as "times" and "(mod 5)", and siunitx's quantities, as usual LaTeX."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from symverify.read.scan.stream import Stream, fill, joined
from symverify.read.scan.tokens import Token, spell
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.maps import with_named_map
from symverify.read.syntax.numerals import with_commas_in_braces

_INFIX = {
    **dict.fromkeys(("times", "multiplied by", "x"), r"\times"),
    **dict.fromkeys(("divided by", "over"), r"\div"),
    **dict.fromkeys(("mod", "modulo"), r"\bmod"),
    "plus": "+",
    "minus": "-",
    "equals": "=",
}
_POSTFIX = {"squared": "^2", "cubed": "^3", "factorial": "!"}
_WORDS = frozenset(
    {r"\text", r"\textbf", r"\mathrm", r"\operatorname"}
    | {command for command, usual in v.SYNONYMS.items() if usual == r"\text"}
)
_MOD = {r"\mod": r"\bmod", r"\pod": r"\pmod"}
_QUANTITIES = {r"\SI": 2, r"\qty": 2, r"\num": 1, r"\si": 1, r"\unit": 1, r"\ang": 1}
_TRIGGERS = _WORDS | {*_MOD, r"\bmod", r"\%", *_QUANTITIES}
_MODULUS_IN_TEXT = re.compile(r"(\(?) ?mod(?:ulo)? \$?([^\s$()]+)\$? ?\)?[.,]?")
_RING = re.compile(r"\\mathbb\{[ZF]\}_(\d|[np]|\{\d+\})(?![_^])")
_NO_OPERAND = frozenset(
    {"", "&", "\\\\", r"\quad", r"\qquad", ",", ".", "+", "=", "<", ">", r"\le", r"\ge", r"\approx"}
    | {r"\leq", r"\geq", r"\times", r"\cdot", "/", "_", "^", r"\implies", r"\Rightarrow"}
)


def respelled(tokens: Sequence[Token]) -> Sequence[Token]:
    tokens = with_named_map(_with_escaped_braces(with_commas_in_braces(tokens)))
    if _TRIGGERS.isdisjoint([token.text for token in tokens]):
        return tokens
    stream, found = Stream(tokens), list[Token]()
    while stream:
        token = stream.take()
        if token.text in _WORDS and stream.peek() == "{":
            group = stream.group()
            found += _in_signs(token, group, found, stream) or [token, *group]
        elif token.text in _QUANTITIES and stream.peek() == "{":
            found += _quantity(token, stream)
        elif token.text == r"\%" and found and found[-1].text.isalnum() and stream.peek().isdigit():
            found.append(token._replace(text=r"\bmod"))
        else:
            found.append(token._replace(text=_MOD[token.text]) if token.text in _MOD else token)
        if found[-1].text == r"\bmod":
            _bracketed_modulus(found, stream)
    return found


def _with_escaped_braces(tokens: Sequence[Token]) -> Sequence[Token]:
    """Markdown that was written for two rounds of escaping has `\\\\{ … \\\\}` for printed braces."""
    pairs = [(a.text, b.text) for a, b in pairwise(tokens) if a.text == "\\\\" and not b.spaced]
    if not 0 < pairs.count(("\\\\", "{")) == pairs.count(("\\\\", "}")):
        return tokens
    found: list[Token] = []
    for token in tokens:
        if found and found[-1].text == "\\\\" and token.text in ("{", "}") and not token.spaced:
            found[-1] = found[-1]._replace(text="\\" + token.text)
        else:
            found.append(token)
    return found


def _in_signs(command: Token, group: list[Token], before: list[Token], after: Stream) -> list[Token]:
    words = spell(token for token in group[1:-1] if token.text not in v.GAPS).strip()
    left = [token.text for token in before[-4:] if token.text not in v.THIN_GAPS] or [""]
    right = next((text for n in range(3) if (text := after.peek(n)) not in v.THIN_GAPS), "")
    if left[-1] in ("_", "^") or left[-2:] in (["_", "{"], ["^", "{"]):
        return []
    if modulus := _MODULUS_IN_TEXT.fullmatch(words):
        return fill(rf"\pmod{{{modulus[2]}}}" if modulus[1] else rf"\bmod {modulus[2]}", command)
    if words in ("in", "over") and (ring := _RING.match("".join(after.peek(n) for n in range(16)))):
        taken = ""
        while taken != ring[0]:
            taken += after.take().text
        modulus_of = ring[1].strip("{}")
        if left[-1] == "(" and after.accept(")"):
            before.pop()
        return fill(rf"\pmod{{{modulus_of}}}", command)
    if words in ("mod", "modulo", "(mod", "(modulo"):
        is_function = right == "(" and left[-1] in _NO_OPERAND
        return [] if is_function else fill("(" * words.startswith("(") + r"\bmod", command)
    if left[-1] in _NO_OPERAND or left[-1] in "({[-":
        return []
    if words in _POSTFIX and (left[-1].isalnum() or left[-1] == ")"):
        return fill(_POSTFIX[words], command)
    if right in _NO_OPERAND or right in "})]":
        return []
    is_part = left[-1] == r"\%" or (left[-1] == "}" and left[-2:][0].isdigit() and not right.isalpha())
    if words == "of" and is_part:
        return fill(r"\times", command)
    is_letter = words == "x" and not (left[-1].isdigit() and right.isdigit())
    return fill(_INFIX[words], command) if words in _INFIX and not is_letter else []


def _bracketed_modulus(found: list[Token], stream: Stream) -> None:
    """`(\\bmod 5)` is `\\pmod{5}`. `found` ends with the `\\bmod`."""
    start = len(found) - 2
    while start > 0 and found[start].text in v.GAPS:
        start -= 1
    if start < 0 or found[start].text != "(":
        return
    modulus, depth = [], 1
    while stream and depth:
        modulus.append(stream.take())
        depth += (modulus[-1].text == "(") - (modulus[-1].text == ")")
        if joined(modulus[-4:]) == r"\text{)}":
            modulus[-4:], depth = modulus[-2:-1], 0
    if depth:
        stream.put_back(modulus)
        return
    start -= found[start - 1].text == r"\left"
    kept = [token for token in modulus[:-1] if token.text not in (r"\right", *v.GAPS)]
    found[start:] = fill(r"\pmod{#1}", found[start], kept)


def _quantity(command: Token, stream: Stream) -> list[Token]:
    groups = [stream.group() for _ in range(_QUANTITIES[command.text]) if stream.peek() == "{"]
    if len(groups) < _QUANTITIES[command.text]:
        return [command, *groups[0]]
    if command.text in (r"\num", r"\ang"):
        return fill("{#1}" if command.text == r"\num" else r"{#1}^\circ", command, groups[0][1:-1])
    unit = re.sub(r"\\(per|squared|cubed|square|cubic)\b", r" \1 ", spell(groups[-1][1:-1]))
    unit = re.sub(r"(kilo|centi|milli|nano|deci) ?\\", r"\1", unit).replace("\\", " ").replace(".", " ")
    return fill(rf"#1\text{{ {unit}}}", command, groups[0][1:-1] if len(groups) > 1 else ())
