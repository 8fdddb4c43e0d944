"""How wide TeX sets a formula, in ems of 10-point Computer Modern. The estimate errs on the wide side."""

from __future__ import annotations

from symverify.report.typeset import formula as f
from symverify.report.typeset.formula import Atom, Formula

_BY_WIDTH = {
    0.28: ". | [ ] ! ' , ; \\lvert \\rvert",
    0.4: r"( ) i l t \iota \langle \rangle \prime",
    0.5: r"""b c e j o p q r s / 0 1 2 3 4 5 6 7 8 9 \epsilon \ell \delta \theta \xi \varepsilon \{ \} \|
        \lVert \rVert \lfloor \rfloor \lceil \rceil""",
    0.55: r"a d g k v y z I \eta \rho \tau \zeta",
    0.6: r"f h n u x \gamma \kappa \lambda \mu \nu \phi \upsilon \partial",
    0.65: r"J \Gamma \alpha \beta \chi \pi \sigma \varphi",
    0.75: r"w A L S T Z \Lambda \Xi \omega \psi \Omega \Phi \Pi \Sigma",
    0.8: r"C E F G O P Q R U Y \Psi \Theta \Upsilon \top",
    0.95: r"m D H K N X",
    1.1: r"M W \infty \int \oint \quad \sqrt",
    1.35: r"\dots \ldots \cdots \ddots \implies \iff",
    2.0: r"\qquad \bmod",
    3.8: r"\pmod",
    0.17: r"\, \operatorname",
}
_SYMBOLS = {
    **dict.fromkeys(f.RELATIONS | f.OPERATIONS, 0.78),
    **dict.fromkeys((r"\to", r"\mapsto", r"\leftarrow", r"\Rightarrow"), 1.0),
    **dict.fromkeys((r"\cdot", r"\mid", ":", r"\colon", r"\;"), 0.28),
    **dict.fromkeys(f.FONTS | f.ACCENTS | {f.BRACES, r"\!"}, 0.0),
    **{word: 0.5 * (len(word) - 1) + 0.3 * (word[1] == "m") for word in f.WORDS | f.WITH_LIMITS},
    **dict.fromkeys((r"\sum", r"\prod", r"\bigcup", r"\bigcap"), 1.45),
    **{symbol: width for width, symbols in _BY_WIDTH.items() for symbol in symbols.split()},
}
_OTHER_SYMBOL = 0.85
_SPACE_AROUND = {
    **dict.fromkeys(f.RELATIONS | {r"\colon"}, 0.56),
    **dict.fromkeys(f.OPERATIONS, 0.45),
    **dict.fromkeys(f.WORDS | {",", ";"}, 0.17),
    **dict.fromkeys(f.WITH_LIMITS | {r"\int", r"\oint"}, 0.34),
}
_FONT_SCALES = {r"\mathbf": 1.17, r"\boldsymbol": 1.2, r"\mathcal": 1.1}
_SCRIPT_SCALE = 0.81
_AFTER_SCRIPT = 0.05
_FRACTION_MARGINS = 0.24
_SHORT_FENCE, _TALL_FENCE = 0.65, 0.95
_TALL = f.STACKED | f.WITH_LIMITS | {r"\int", r"\oint"}


def width(formula: Formula, script: bool = False) -> float:
    return sum(atom_width(atom, script) for atom in formula)


def atom_width(atom: Atom, script: bool = False) -> float:
    """With the space around it, of which there is none in a script."""
    own = _bare_width(atom, script)
    space = 0 if script else _SPACE_AROUND.get(atom.head, 0)
    if not atom.has_scripts:
        return own + space
    above = width(atom.above or (), script=True) + 0.3 * atom.primes
    scripts = _SCRIPT_SCALE * max(above, width(atom.below or (), script=True))
    if atom.head in f.WITH_LIMITS and not script:
        return max(own, scripts) + space
    return own + scripts + _AFTER_SCRIPT + space


def text_width(words: str) -> float:
    return sum(
        0.34 if letter in " fijlt.,;:'()" else 0.85 if letter in "mw" or not letter.islower() else 0.52
        for letter in words
    )


def is_tall(formula: Formula) -> bool:
    return any(atom.head in _TALL or atom.rows or any(map(is_tall, atom.parts)) for atom in formula)


def _bare_width(atom: Atom, script: bool) -> float:
    if atom.head == f.TEXT:
        return text_width(atom.words)
    if atom.rows:
        count = max(map(len, atom.rows))
        columns = [[row[column] for row in atom.rows if column < len(row)] for column in range(count)]
        return sum(max(map(width, cells)) for cells in columns) + count + 0.8
    parts = [width(part, script) for part in atom.parts]
    if atom.head in f.STACKED:
        return max(parts) + (_FRACTION_MARGINS if atom.head == r"\frac" else 2 * _TALL_FENCE)
    if atom.is_fenced:
        return parts[0] + 2 * (_TALL_FENCE if is_tall(atom.parts[0]) else _SHORT_FENCE)
    if atom.head.startswith((r"\Big", r"\bigg")):
        return _TALL_FENCE
    return _SYMBOLS.get(atom.head, _OTHER_SYMBOL) + _FONT_SCALES.get(atom.head, 1) * sum(parts)
