"""Any text as LaTeX that pdflatex prints as that text, with no package but amsmath and amssymb."""

from __future__ import annotations

import re
import unicodedata

GREEK = frozenset(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
    "chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega".split()
)

_TEXT = {
    **{character: "\\" + character for character in "#$%&_"},
    "\\": r"\ensuremath{\backslash}",
    "{": r"\ensuremath{\{}",
    "}": r"\ensuremath{\}}",
    "^": r"\^{}",
    "~": r"\ensuremath{\sim}",
    **{character: rf"\ensuremath{{{character}}}" for character in "<>|"},
    **dict(
        zip(
            '"‘’“”–—…ßøØæÆłŁ',
            r"'' ` ' `` '' -- --- \dots{} \ss{} \o{} \O{} \ae{} \AE{} \l{} \L{}".split(),
            strict=True,
        )
    ),
}
_MATH: dict[str, str] = dict(
    re.findall(
        r"(\S):(\S+)",
        r"""−:- ±:\pm ×:\times ·:\cdot ⊙:\odot ∘:\circ ≠:\ne ≤:\le ≥:\ge ∝:\propto ≈:\approx ≡:\equiv ⊥:\perp
        →:\to ⇒:\Rightarrow ⇔:\Leftrightarrow ∈:\in ∑:\sum ∏:\prod ∫:\int ∂:\partial ∇:\nabla ∞:\infty ℓ:\ell
        √:\surd ‖:\| ⌊:\lfloor ⌋:\rfloor ⌈:\lceil ⌉:\rceil ′:{}' ⊤:\top ᵀ:{}^{\top} ⁄:/ ϵ:\epsilon ϕ:\phi
        ε:\varepsilon φ:\varphi ℝ:\mathbb{R} ℕ:\mathbb{N} ℤ:\mathbb{Z} ℂ:\mathbb{C} 𝔼:\mathbb{E}""",
    )
)
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=.\"rHvc", strict=True)
)
_SCRIPTS = {"<super>": "^", "<sub>": "_"}
_LETTER_WITH_MARKS = re.compile(r".[\u0300-\u036f]*", re.DOTALL)


def escaped(text: str) -> str:
    return "".join(map(_letter, _LETTER_WITH_MARKS.findall(text)))


def as_math(character: str) -> str:
    """One character, for use inside a formula."""
    return _symbol(character) or rf"\text{{{escaped(character)}}}"


def _letter(cluster: str) -> str:
    parts = cluster if cluster[0] in _MATH else unicodedata.normalize("NFD", cluster)
    text = _character(parts[0])
    for mark in parts[1:]:
        text = f"\\{_ACCENTS[mark]}{{{text}}}" if mark in _ACCENTS else text + _character(mark)
    return text


def _character(character: str) -> str:
    if character in _TEXT:
        return _TEXT[character]
    if character.isspace():
        return " "
    if character.isascii() and character.isprintable():
        return character
    if symbol := _symbol(character):
        return rf"\ensuremath{{{symbol}}}"
    simpler = unicodedata.normalize("NFKD", character)
    return escaped(simpler) if simpler != character else f"{{[U+{ord(character):04X}]}}"


def _symbol(character: str) -> str | None:
    if character in _MATH:
        return _MATH[character]
    if script := _SCRIPTS.get(unicodedata.decomposition(character).partition(" ")[0]):
        plain = unicodedata.normalize("NFKD", character)
        inner = plain if plain.isascii() else _symbol(plain[0])
        return inner and f"{{}}{script}{{{inner}}}"
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(character, ""))
    if greek:
        name = greek[2].lower().replace("lamda", "lambda")
        name = name.title() if greek[1] == "CAPITAL" else name
        return "\\" + name if name in GREEK else None
    return None
