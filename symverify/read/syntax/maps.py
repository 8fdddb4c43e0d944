"""`f: A → B, x ↦ x²` as the definition `f(x) := x²`."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.read.scan.stream import fill
from symverify.read.scan.tokens import Token
from symverify.read.syntax import vocabulary as v

_MAPS = (r"\mapsto", r"\longmapsto")
_COLONS = (":", r"\colon")
_BREAKS = (",", ";", *_COLONS, r"\quad", r"\qquad", "\\\\")
_PADDING = frozenset({"&", *v.GAPS})
_LONGEST_NAME = 8


def with_named_map(tokens: Sequence[Token]) -> Sequence[Token]:
    texts = [token.text for token in tokens]
    arrows = [n for n, text in enumerate(texts) if text in _MAPS]
    colon = next((n for n, text in enumerate(texts[:_LONGEST_NAME]) if text in _COLONS), 0)
    if not arrows or not colon or arrows[-1] < colon:
        return tokens
    arrow, depth = arrows[-1], 0
    for start in range(arrow, colon, -1):
        depth += (texts[start - 1] in ")}") - (texts[start - 1] in "({")
        if not depth and texts[start - 1] in _BREAKS:
            break
    name = [token for token in tokens[:colon] if token.text not in _PADDING]
    arguments = [token for token in tokens[start:arrow] if token.text not in _PADDING]
    # Some write this arrow between the two spaces.
    has_spaces = r"\mathbb" in texts[start:arrow] or not any(one.text in texts[arrow:] for one in arguments)
    if not name or not arguments or depth or has_spaces or any(one.text.isupper() for one in arguments):
        return tokens
    call = "#1#2" if arguments[0].text in ("(", r"\left") else "#1(#2)"
    spaces = [*tokens[:start], *fill(r"\quad", tokens[arrow])] if start > colon + 1 else []
    return [*spaces, *fill(rf"{call} \coloneqq", tokens[arrow], name, arguments), *tokens[arrow + 1 :]]
