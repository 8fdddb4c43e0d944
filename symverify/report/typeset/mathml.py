"""Formulas as MathML, which browsers typeset with no script, font download or network."""

from __future__ import annotations

import html
import unicodedata
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from symverify.core.plaintext import plain_text
from symverify.report.typeset.formula import Formula, parse, source
from symverify.report.typeset.linebreak import broken

_WIDE_EMS, _NARROW_EMS = 38, 17
_ATTRIBUTES = frozenset(
    "accent columnalign fence form linethickness mathvariant movablelimits stretchy width".split()
)
_ALPHABETS = {
    "bold": "BOLD",
    "bold-italic": "BOLD ITALIC",
    "script": "SCRIPT",
    "double-struck": "DOUBLE-STRUCK",
    "sans-serif": "SANS-SERIF",
    "fraktur": "FRAKTUR",
}
_BEFORE_A_VALUE = frozenset("([{,=≠<>≤≥∝≈≔→")
_RELATIONS = {"~": "∼", "⟂": "⟂", "≔": ":="}


@lru_cache(maxsize=4096)
def inline(latex: str) -> Markup:
    """A browser does not wrap a formula, so a long one comes in pieces."""
    return _responsive(latex, "inline")


def displayed(latex: str) -> Markup:
    return _responsive(latex, "block")


def _responsive(latex: str, display: str) -> Markup:
    """Broken once for a wide screen and once for a phone, where those differ. A style sheet shows one."""
    formula = parse(latex)
    wide, narrow = (broken(formula, ems) for ems in (_WIDE_EMS, _NARROW_EMS))
    layouts = (
        {"sv-formula": wide}
        if wide == narrow
        else {"sv-formula sv-wide": wide, "sv-formula sv-narrow": narrow}
    )
    return Markup().join(
        Markup('<span class="{}">{}</span>').format(
            name, Markup(" ").join(_math(line, display) for line in lines)
        )
        for name, lines in layouts.items()
    )


def _math(formula: Formula, display: str) -> Markup:
    latex = source(formula, "mathml")
    try:
        tree = convert_to_element(latex.replace(":=", " ≔"), display=display)
    except Exception:  # The converter's errors share no base class.
        return Markup("<code>{}</code>").format(plain_text(latex))
    for element in tree.iter():
        _adapt(element)
        for before, sign in pairwise(element):
            # A browser takes only the first operator of a row for a prefix.
            if html.unescape(sign.text or "") == "−" and _is_opening(before):
                sign.set("form", "prefix")
    style = str(display == "block").lower()
    return Markup('<span class="sv-line"><math displaystyle="{}">{}</math></span>').format(
        style, _markup(tree[0])
    )


def _is_opening(element: Element) -> bool:
    return element.tag == "mo" and html.unescape(element.text or "") in _BEFORE_A_VALUE


def _adapt(element: Element) -> None:
    """Make up for where browsers, which know only MathML Core, would differ from TeX."""
    element.attrib = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    text = html.unescape(element.text or "")
    if alphabet := _ALPHABETS.get(element.get("mathvariant", "")):
        text = "".join(_in_alphabet(character, alphabet) for character in text)
    elif element.tag == "mi" and text in _RELATIONS:
        element.tag, text = "mo", _RELATIONS[text]
    elif element.tag in ("mi", "mo") and len(text) > 1 and text.isalpha():
        element.attrib |= {"class": "sv-word", "lspace": "0", "rspace": "0"}
    elif text in ("^", "¯", "‖", "⊤"):
        element.attrib |= {"stretchy": element.get("fence", "false"), "lspace": "0", "rspace": "0"}
    element.text = text


def _markup(element: Element) -> Markup:
    """The converter's own serialiser unescapes its output, which would let a document's text become tags."""
    attributes = Markup().join(Markup(' {}="{}"').format(*pair) for pair in element.attrib.items())
    inner = escape(element.text or "") + Markup().join(map(_markup, element))
    return Markup("<{0}{1}>{2}</{0}>").format(element.tag, attributes, inner)


def _in_alphabet(character: str, alphabet: str) -> str:
    name = unicodedata.name(character, "")
    for word in ("LATIN ", "GREEK ", "LETTER ", "LUNATE "):
        name = name.replace(word, "")
    for candidate in (f"MATHEMATICAL {alphabet} {name}", f"{alphabet} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return character
