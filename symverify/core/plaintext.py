"""Our own LaTeX as one line of Unicode, for terminals and messages."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\.|.", re.DOTALL)
_INVISIBLE_BRACKET = re.compile(r"\\(?:left|right)\. ?")
_SYMBOLS = {
    **dict.fromkeys(("left", "right", "big", "Big", "bigg", "Bigg", "!"), ""),
    **dict.fromkeys(("dots", "ldots", "cdots"), "…"),
    **dict(zip(("leq", "geq", "neq", "pm", "mp", "langle", "rangle", "hbar"), "≤≥≠±∓⟨⟩ħ", strict=True)),
    **dict(zip(("land", "lor", "otimes", "circ", "cup", "cap"), "∧∨⊗∘∪∩", strict=True)),
    **dict(zip(("preceq", "prec", "succeq", "succ", "equiv", "bigcup", "bigcap"), "⪯≺⪰≻≡⋃⋂", strict=True)),
    **dict(zip(("imath", "jmath", "sharp", "star", "ast", "dagger"), "ıȷ♯⋆*†", strict=True)),
    "bmod": "mod",
    **dict.fromkeys((",", ";", " ", "quad"), " "),
    **dict.fromkeys(("lVert", "rVert", "|"), "‖"),
    **dict(
        zip(
            ("ne", "le", "ge", "propto", "approx", "perp", "to", "mid", "sim", "in"),
            "≠≤≥∝≈⊥→|~∈",
            strict=True,
        )
    ),
    **dict(zip(("sum", "prod", "int", "partial", "nabla", "infty", "ell"), "ΣΠ∫∂∇∞ℓ", strict=True)),
    **dict.fromkeys(("emptyset", "varnothing"), "∅"),
    **dict(
        zip(("cdot", "odot", "times", "top", "lfloor", "rfloor", "lceil", "rceil"), "·⊙×ᵀ⌊⌋⌈⌉", strict=True)
    ),
    "\\": ";",
}
_FONTS = "mathbf boldsymbol bm pmb mathrm mathcal mathbb mathsf mathit operatorname text".split()
_FONTS += ["mathscr", "mathtt", "mathfrak"]
_ACCENTS = {"bar": "\u0304", "overline": "\u0304", "hat": "\u0302", "tilde": "\u0303", "dot": "\u0307"}
_ACCENTS |= dict(zip(("underline", "utilde", "vec", "ddot"), "\u0332\u0330\u20d7\u0308", strict=True))
_ACCENTS |= dict(zip(("check", "breve", "acute", "grave"), "\u030c\u0306\u0301\u0300", strict=True))
_SCRIPTS = {
    "^": dict(zip("0123456789+-()niᵀ*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵀ*", strict=True)),
    "_": dict(zip("0123456789+-=aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)),
}


def plain_text(latex: str) -> str:
    visible = _INVISIBLE_BRACKET.sub("{}", latex).replace(r"\lVert ", r"\lVert{}")
    visible = visible.replace(r"\langle ", r"\langle{}")
    text = _sequence(iter(_TOKEN.findall(visible)))
    return (
        re.sub(r" +", " ", text)
        .replace("[ ", "[")
        .replace(" ]", "]")
        .replace(" ;", ";")
        .replace("/ ", "/")
        .strip()
    )


def _sequence(tokens: Iterator[str], closing: str = "}") -> str:
    parts = []
    for token in tokens:
        if token == closing:
            break
        parts.append(_item(token, tokens))
    return "".join(parts)


def _argument(tokens: Iterator[str]) -> str:
    return _item(next((token for token in tokens if token != " "), ""), tokens)


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"∂? ?[^\s+\-/]+", text) else f"({text})"


def _item(token: str, tokens: Iterator[str]) -> str:
    name = token[1:] if token.startswith("\\") else ""
    if token == "{":
        return _sequence(tokens)
    if token in _SCRIPTS:
        script = _argument(tokens)
        tight, small = script.replace(" ", ""), _SCRIPTS[token]
        if token + tight == "^∘":
            return "°"
        if all(character in small for character in tight):
            return "".join(small[character] for character in tight)
        is_one_piece = script.isalnum() and not set(script) & set(small.values())
        return token + (script if is_one_piece else f"({script})")
    if name in _FONTS:
        return _argument(tokens)
    if name in _ACCENTS:
        text = _argument(tokens)
        return text + _ACCENTS[name] if len(text) == 1 else f"{name}({text})"
    if name == "frac":
        return f"{_grouped(_argument(tokens))}/{_grouped(_argument(tokens))}".replace("∂ ", "∂")
    if name == "pmod":
        return f"(mod {_argument(tokens)})"
    if name == "binom":
        return f"C({_argument(tokens)}, {_argument(tokens)})"
    if name == "sqrt":
        first = next(tokens, "")
        if first == "[":
            return f"root[{_sequence(tokens, ']')}]({_argument(tokens)})"
        radicand = _item(first, tokens)
        return "√" + (radicand if len(radicand) == 1 else f"({radicand})")
    if name.startswith(("begin{", "end{")):
        return "[" if name.startswith("begin") else "]"
    if token == "&":
        return ","
    return _symbol(name) if name else token


def _symbol(name: str) -> str:
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    letter = name.removeprefix("var").replace("ambda", "amda")
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if letter[:1].isupper() else 'SMALL'} LETTER {letter}")
    except KeyError:
        return name
