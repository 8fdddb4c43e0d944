"""TeX's tokens, each with its place: a command such as `\\frac`, or one character (so `12` is two)."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from symverify.core.source import Span


class Token(NamedTuple):
    text: str
    span: Span
    """Where the user typed it. A token from the body of a macro has the place of the macro's use."""
    spaced: bool = False
    """Whether white space stands before it."""


NOWHERE = Span("", 0, 0, 0, 0)

_TOKEN = re.compile(r"(?P<newline>\\?\n)|(?:[^\S\n]|[~\u200b\ufeff])+|%[^\n]*|(?P<token>\\[A-Za-z]+|\\.|.)")

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau "
    "upsilon varphi chi psi omega"
)
_COMMANDS = (
    "Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon Φ Phi Ψ Psi Ω Omega ϵ epsilon ϑ vartheta "
    "ϕ phi ϱ varrho µ mu ℓ ell ħ hbar ℏ hbar × times · cdot ⋅ cdot ÷ div ± pm ∓ mp ≤ le ≥ ge ⩽ le ⩾ ge ≠ ne "
    "≈ approx ≡ equiv ≜ triangleq ≔ coloneqq ∝ propto ∼ sim ∞ infty ∂ partial ∇ nabla ∑ sum ∏ prod ∫ int "
    "√ sqrt ∈ in ∀ forall → to ⇒ Rightarrow ⟹ implies ⇔ iff ⟺ iff ⊤ top ⊥ perp ⊙ odot ⊗ otimes ∘ circ "
    "∣ mid ‖ | ∥ | ⟨ langle ⟩ rangle … ldots ⋯ cdots"
)
_SPELLINGS = {
    **{chr(ord("α") + i): f"\\{name}" for i, name in enumerate(_GREEK.split()) if name != "o"},
    **{sign: f"\\{name}" for sign, name in re.findall(r"(\S) (\S+)", _COMMANDS)},
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys("′’", "'"),
    **{sign: f"\\mathbb{{{letter}}}" for sign, letter in zip("ℝℕℤℂ𝔼", "RNZCE", strict=True)},
    **{sign: f"^{digit}" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{sign: f"_{digit}" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    "∗": "*",
    "ᵀ": "^T",
}


def tokenize(
    text: str, file: str = "", line: int = 1, column: int = 1, cell: int | None = None
) -> list[Token]:
    """The tokens of a text that starts at the given place. Comments and white space give none."""
    tokens: list[Token] = []
    origin = -column
    spaced = False
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup
        if kind != "token":
            spaced = True
            if kind == "newline":
                line += 1
                origin = match.end() - 1
            continue
        span = Span(file, line, match.start() - origin, line, match.end() - origin, cell)
        append_in_tex(tokens, Token(match.group(), span, spaced))
        spaced = False
    return tokens


def append_in_tex(tokens: list[Token], token: Token) -> None:
    """A character such as `α` or `²` is appended as LaTeX spells it."""
    if token.text.isascii():
        tokens.append(token)
    else:
        parts = _in_tex(token.text, tokens)
        tokens.extend(Token(part, token.span, token.spaced and not i) for i, part in enumerate(parts))


def _in_tex(character: str, before: list[Token]) -> list[str]:
    spelling = _SPELLINGS.get(character)
    if spelling is None:
        wide = unicodedata.east_asian_width(character[-1]) == "F"
        return [unicodedata.normalize("NFKC", character) if wide else character]
    # Two raised digits are one exponent; left as they are, the second is refused rather than misread.
    if spelling[0] in "^_" and len(before) > 1 and before[-2].span == before[-1].span:
        return [character] if before[-2].text == spelling[0] else list(spelling)
    return [match.group() for match in _TOKEN.finditer(spelling)]


def spell(tokens: Iterable[Token]) -> str:
    """The tokens as LaTeX again."""
    parts: list[str] = []
    for token in tokens:
        glued = (
            bool(parts)
            and parts[-1].lstrip()[:1] == "\\"
            and parts[-1][-1].isalpha()
            and token.text.isalpha()
        )
        parts.append(f" {token.text}" if parts and (token.spaced or glued) else token.text)
    return "".join(parts)
