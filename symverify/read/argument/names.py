"""The names that a formula depends on."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.plaintext import plain_text
from symverify.core.sizes import is_hole
from symverify.core.source import Span
from symverify.core.traverse import contains, free_symbols, walk
from symverify.read.grammar.trees import is_counter
from symverify.read.names.letters import UNKNOWNS
from symverify.read.names.name import Name
from symverify.read.scan.tokens import Token, tokenize
from symverify.read.syntax.items import embolden

_GREEK = frozenset(token.text for token in tokenize("αβγδεϵζηθϑικλμνξπρϱστυφϕχψωΓΔΘΛΞΠΣΥΦΨΩℓ"))
_NUMBERED = (x.Symbol, x.Random, x.Event, x.Entry, x.Ranged, x.Use, x.Delta)
_DECORATION = re.compile(r"\^\{?(?:\*|\\star|\\ast)\}?|[_^]\{(?:\\[a-z]+\{)?[A-Za-z]{2,}\}?\}")
_ACCENT = re.compile(r"\\(?:wide)?hat\{(?P<inner>(?:[^{}]|\{[^{}]*\})*)\}(?P<rest>.*)")


def names_in(expr: Expr) -> dict[str, Expr]:
    """Each free variable, function and density, with one occurrence, seen through definitions."""
    known: dict[str, Expr] | None = expr.__dict__.get("_occurrences")
    if known is None:
        known = {name: symbol for name, symbol in free_symbols(expr).items() if not is_hole(symbol)}
        for node in walk(expr):
            if isinstance(node, (x.Random, x.Apply, x.Density, x.Event)):
                known.setdefault(node.name, node)
            elif isinstance(node, x.Outcome):
                known.setdefault(node.variable, node)
            elif isinstance(node, x.Use):
                inside = names_in(node.definition.body).items()
                known.update({name: found for name, found in inside if not isinstance(found, x.Symbol)})
        expr.__dict__["_occurrences"] = known
    return known


def quantities_in(expr: Expr) -> dict[str, Expr]:
    """`names_in`, less the sizes and indices."""
    return {name: node for name, node in names_in(expr).items() if not _counts(node, expr)}


def _counts(node: Expr, expr: Expr) -> bool:
    """A whole `x` is the unknown of a problem, unless it is seen to number something."""
    if not is_counter(node):
        return False
    assert isinstance(node, x.Symbol)
    numbered = (one for one in walk(expr) if isinstance(one, _NUMBERED) and one != node)
    return node.name not in UNKNOWNS or any(node.name in free_symbols(one) for one in numbered)


def is_unknown_quantity(node: Expr) -> bool:
    """A function, density or random variable that could be anything."""
    return isinstance(node, (x.Apply, x.Density, x.Event)) or (
        isinstance(node, x.Random) and node.law == "Arbitrary"
    )


def definitions_in(expr: Expr) -> dict[str, x.Use]:
    """The defined names that it uses, directly or not."""
    found: dict[str, x.Use] = {}
    pending = [expr] if contains(expr, x.Use) else []
    while pending:
        for node in walk(pending.pop()):
            if isinstance(node, x.Use) and node.definition.name not in found:
                found[node.definition.name] = node
                pending.append(node.definition.body)
    return found


def letters_of(tokens: Iterable[Token]) -> list[str]:
    """A rough stand-in for the names of a formula that has not been read, or cannot be."""
    return [t.text for t in tokens if t.text in _GREEK or (len(t.text) == 1 and t.text.isalpha())]


def has_parameters(name: str) -> bool:
    """Whether it takes one argument and then a bar, as `Bern(x | μ)` does."""
    return r"(# \mid" in name


def is_greek(name: str) -> bool:
    return initial(name) in _GREEK


@lru_cache(maxsize=4096)
def initial(name: str) -> str:
    """The letter that a name is built on: `x` for `\\hat{x}_{#}`."""
    return next(iter(letters_of(tokenize(name))), name)


def shown(names: Iterable[str]) -> str:
    return ", ".join(plain_text(name.replace("#", r"\cdot")) for name in names)


def with_relatives(names: Iterable[str]) -> set[str]:
    """Also the vector of an entry, and the entries of a vector: formulas read apart may differ in that."""
    found = set(names)
    for name in map(Name.of, list(found)):
        if name.scripts in ("_{#}", "_{# #}") and name.base == name.letter and not name.arguments:
            found |= {name.letter, embolden(name.letter)}
        elif name.is_bold and not name.scripts and not name.accents:
            found.add(f"{name.letter}_{{# #}}" if name.is_capital else f"{name.letter}_{{#}}")
    return found


def undecorated(name: str) -> str:
    """`w` for the names of its special values, such as `\\hat{w}`, `w^{*}` and `w_{ML}`."""
    bare = _DECORATION.sub("", name)
    accented = _ACCENT.fullmatch(bare)
    return accented["inner"] + accented["rest"] if accented else bare


def with_letters(name: str, letters: Iterable[str] = "ijklmn") -> str:
    """The name as LaTeX, with a letter for each index and argument."""
    for letter in letters:
        name = name.replace("#", f" {letter}" if re.search(r"\\[A-Za-z]+#", name) else letter, 1)
    return name


def place(span: Span) -> str:
    return f"on line {span.line}" + (f" of cell {span.cell}" if span.cell else "")
