"""Names: how a script's names are typeset, and what was declared with them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any, Self

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.source import InputError

_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_OTHERS = "alpha beta epsilon zeta eta iota kappa mu nu rho tau chi ell varepsilon varphi vartheta"
_COMMANDS = frozenset(f"{_CAPITALS} {_CAPITALS.lower()} {_OTHERS}".split())
_ACCENTS = ("bar", "hat", "tilde", "dot")
_MARKS = {"star": "*", "plus": "+", "minus": "-", "prime": r"\prime"}
_ACCENTED = re.compile(rf"(.+?)_?({'|'.join(_ACCENTS)})")


class ScriptName(str):
    """A typeset name that remembers the SymPy object it came from. It is a plain string once pickled."""

    origin: Any

    def __new__(cls, typeset: str, origin: Any = None) -> Self:
        name = super().__new__(cls, typeset)
        name.origin = origin
        return name

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


class DeclaredName(ScriptName):
    """The name of something free. It carries its declaration, so that expressions need carry nothing else."""

    spelled: str
    declaration: object
    """Equal for two names only if they stand for one thing."""
    facts: tuple[Expr, ...]

    def __new__(
        cls, typeset: str, spelled: str, declaration: object, facts: tuple[Expr, ...] = (), origin: Any = None
    ) -> Self:
        name = super().__new__(cls, typeset, origin)
        name.spelled, name.declaration, name.facts = spelled, declaration, facts
        return name


def origin_of(name: str) -> Any:
    return name.origin if isinstance(name, ScriptName) else None


def check_same(first: DeclaredName, second: DeclaredName) -> None:
    """Two names that look alike on the page must stand for one thing."""
    if first.spelled != second.spelled:
        message = f"{first.spelled} and {second.spelled} are typeset alike"
        raise InputError(message, remedy="rename one")
    if first.declaration != second.declaration:
        message = f"two different things are both called {first.spelled}"
        raise InputError(message, remedy="rename one, or use the same declaration for both")


def typeset(name: str, shape: x.Shape = x.SCALAR, indices: int = 0, arguments: int = 0) -> str:
    """`sigma`, `w0`, `w_ML`, `xbar` or `w_star` as LaTeX, bold unless scalar. LaTeX is left as it is."""
    if not isinstance(name, str) or not name or "#" in name or name.count("{") != name.count("}"):
        raise InputError(f"{name!r} cannot be the name of a variable")
    marks = " ".join("#" * indices)
    if "\\" in name or "{" in name:
        head = name if not marks else (f"{{{name}}}" if "_" in name else name) + f"_{{{marks}}}"
    else:
        letter, below, above = _parts(name)
        head = _letter(letter, bold=shape != x.SCALAR)
        for mark, scripts in (("_", [*below, marks] if marks else below), ("^", above)):
            head += f"{mark}{{{','.join(scripts)}}}" if scripts else ""
    return head + (f"({', '.join('#' * arguments)})" if arguments else "")


def _parts(name: str) -> tuple[str, list[str], list[str]]:
    """The letter with its accents, the subscripts and the superscripts."""
    letter, *rest = re.split(r"(?<=.)(__|_|\^)", name)
    below, above = [], []
    if numbered := re.fullmatch(r"(\D+)(\d+)", letter):
        letter = numbered[1]
        below.append(numbered[2])
    for mark, script in zip(rest[::2], rest[1::2], strict=True):
        if script in _ACCENTS:
            letter += script
        elif script in _MARKS:
            above.append(_MARKS[script])
        elif script:
            (below if mark == "_" else above).append(_word(script))
    return letter, below, above


def _letter(letter: str, bold: bool) -> str:
    if accented := _ACCENTED.fullmatch(letter):
        return rf"\{accented[2]}{{{_letter(accented[1], bold)}}}"
    if len(letter) > 1 and letter.endswith("'"):
        return _letter(letter[:-1], bold) + "'"
    word = _word(letter)
    if not bold:
        return word
    return rf"\boldsymbol{{{word}}}" if word[1:] in _COMMANDS else rf"\mathbf{{{_escaped(letter)}}}"


def _word(word: str) -> str:
    if len(word) == 1 and (greek := re.fullmatch(r"GREEK (\w+) LETTER (\w+)", unicodedata.name(word, ""))):
        spelled = greek[2].lower().replace("lamda", "lambda")
        spelled = spelled.title() if greek[1] == "CAPITAL" else spelled
        word = spelled if spelled in _COMMANDS else word
    if word in _COMMANDS:
        return f"\\{word}"
    return rf"\mathrm{{{_escaped(word)}}}" if len(word) > 1 and not word.isdigit() else _escaped(word)


def _escaped(word: str) -> str:
    return re.sub(r"[%&$_ ]", r"\\\g<0>", word)


def walk_through_definitions(*expressions: Expr) -> Iterator[Expr]:
    """Each node once, also those in the bodies of definitions."""
    pending, seen = list(reversed(expressions)), set()
    while pending:
        node = pending.pop()
        if id(node) not in seen:
            seen.add(id(node))
            yield node
            pending.extend(reversed(node.children))
            if isinstance(node, x.Use):
                pending.append(node.definition.body)


def rewrite_through_definitions(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Apply `change` to every node, children first, also in the bodies of definitions."""
    done: dict[int, Expr] = {}

    def visit(node: Expr) -> Expr:
        if id(node) not in done:
            new = node.map(visit)
            if isinstance(new, x.Use) and (body := visit(new.definition.body)) is not new.definition.body:
                parameters = new.definition.parameters
                new = new.replace(definition=x.Definition(new.definition.name, parameters, body))
            done[id(node)] = change(new)
        return done[id(node)]

    return visit(expr)


def names_in(*expressions: Expr) -> Iterator[DeclaredName]:
    """The names of the free variables, random variables and arbitrary functions."""
    for node in walk_through_definitions(*expressions):
        if isinstance(node, x.Symbol | x.Random | x.Apply | x.Event) and isinstance(node.name, DeclaredName):
            yield node.name


def declared_symbol(
    spelled: str,
    shape: x.Shape = x.SCALAR,
    domain: x.Domain = x.Domain.REAL,
    indices: tuple[Expr, ...] = (),
    facts: Callable[[Expr], list[Expr]] = lambda _: [],
    origin: Any = None,
) -> x.Symbol:
    """A variable or a member of a family, of which `facts` hold at every index."""
    name = typeset(spelled, shape, len(indices))
    everywhere = tuple(
        x.Symbol(_index_name(k, spelled), domain=x.Domain.INTEGER) for k in range(len(indices))
    )
    statements = tuple(x.for_every(f, *everywhere) for f in facts(x.Symbol(name, everywhere, shape, domain)))
    declared = DeclaredName(name, spelled, (shape, domain, statements, origin), statements, origin)
    return x.Symbol(declared, indices, shape, domain)


def _index_name(position: int, family: str) -> str:
    letters = [letter for letter in "ijkl" if letter != family]
    return letters[position] if position < len(letters) else f"i_{{{position}}}"
