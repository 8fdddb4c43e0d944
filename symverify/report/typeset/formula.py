"""A printed formula as nested atoms, each a known command with all its arguments.

Names and captions come from a document. Whatever they hold, what comes out of here compiles and uses only
the commands listed below, so it can neither read a file nor end its display.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from symverify.core.plaintext import plain_text
from symverify.report.typeset.escaping import GREEK, as_math, escaped

Target = Literal["latex", "markdown", "mathml"]


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


FONTS = _commands("mathbf boldsymbol mathrm mathcal mathbb mathsf mathit mathfrak mathtt operatorname")
ACCENTS = _commands("bar overline underline hat widehat tilde widetilde dot ddot vec check breve acute grave")
STACKED = _commands("frac binom")
WORDS = _commands("exp log ln sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan arg dim ker")
WITH_LIMITS = _commands("sum prod bigcup bigcap max min sup inf lim det gcd Pr")
RELATIONS = set("=<>:") | _commands(
    "ne le ge propto approx equiv perp to mid sim in notin implies iff subset subseteq preceq prec succeq "
    "succ ll gg mapsto leftarrow Rightarrow"
)
OPERATIONS = set("+-*") | _commands("cdot odot times otimes oplus circ ast star pm mp cup cap setminus bmod")
OPENING = _commands("{ lVert lvert lfloor lceil langle") | set("([")
CLOSING = _commands("} rVert rvert rfloor rceil rangle") | set(")]")
DELIMITERS = OPENING | CLOSING | {"|", r"\|", "."}
TEXT, BRACES = r"\text", "{"

_ARGUMENTS = dict.fromkeys(FONTS | ACCENTS | {r"\sqrt", r"\pmod"}, 1) | dict.fromkeys(STACKED, 2)
_KNOWN = _commands(
    "int oint partial nabla infty ell hbar top dagger prime dots ldots cdots vdots ddots quad qquad colon "
    "varepsilon varphi vartheta varrho varsigma varpi imath jmath emptyset forall exists Re Im "
    ", ; ! # % & _ $ " + " ".join(GREEK)
).union(_ARGUMENTS, WORDS, WITH_LIMITS, RELATIONS, OPERATIONS, DELIMITERS)
_SPELLINGS = {
    f"\\{other}": f"\\{usual}"
    for other, usual in re.findall(
        r"(\w+):(\w+)",
        """bm:boldsymbol pmb:boldsymbol mathscr:mathcal mathds:mathbb leq:le geq:ge neq:ne tfrac:frac
        dfrac:frac rightarrow:to gets:leftarrow intercal:top""",
    )
} | {r"\Vert": r"\|", r"\vert": "|", "~": r"\;", "\\ ": r"\;"}
_IGNORED = re.compile(r"\\(?:[bB]igg?[lrm]?|middle|(?:no)?limits|(?:display|text)style)(?![A-Za-z])")
_FENCES = {"bmatrix": "[]", "pmatrix": "()", "vmatrix": "||", "matrix": "..", "cases": ""}
_MOST_MATRIX_COLUMNS = 10
# What would open a tag, a link or a site generator's template, were the dollar signs to be ignored.
_MARKUP = re.compile(r"<(?! )|\](?=[(\[])|\{(?=\{)")
_TOKEN = re.compile(
    r"(\s*)(\\text\s*\{(?:\\.|[^{}\\]|\{[^{}]*\})*\}|\\(?:begin|end)\{\w+\}"
    r"|\\(?:left|right)(?![A-Za-z])\s*(?:\\[A-Za-z]+|\\.|.)|\\[A-Za-z]+|\\.|\S)",
    re.DOTALL,
)


class Atom(NamedTuple):
    """A symbol, a command, a pair of braces or of `\\left` and `\\right`, or an environment."""

    head: str
    parts: tuple[Formula, ...] = ()
    """A command's arguments, what a pair encloses, or a root's radicand and then its degree."""
    closing: str = ""
    rows: tuple[tuple[Formula, ...], ...] = ()
    words: str = ""
    below: Formula | None = None
    above: Formula | None = None
    primes: int = 0
    spaced: bool = False
    """Whether a space stood before it, as one does between printed factors."""

    @property
    def has_scripts(self) -> bool:
        return self.below is not None or self.above is not None or self.primes > 0

    @property
    def is_fenced(self) -> bool:
        return self.closing.startswith(r"\right")


Formula = tuple[Atom, ...]
EMPTY = Atom(BRACES, ((),), "}")


def parse(latex: str) -> Formula:
    # amssymb has no blackboard digits.
    return _Parser(latex.replace(r"\mathbb{1}", r"\mathbf{1}")).sequence(lambda _: False)


def is_standard(latex: str) -> bool:
    """Whether it uses no command but those known here."""
    names = set(re.findall(r"\\[A-Za-z]+", _IGNORED.sub("", latex))) - {TEXT, r"\left", r"\right"}
    return all(name in _KNOWN or name in _SPELLINGS for name in names)


class _Parser:
    def __init__(self, latex: str) -> None:
        found = _TOKEN.findall(latex)
        self._tokens = deque((bool(space), token) for space, token in found if not _IGNORED.fullmatch(token))

    def sequence(self, ends: Callable[[str], bool]) -> Formula:
        """The atoms before the token that `ends` them."""
        atoms: list[Atom] = []
        while self._tokens and not ends(token := self._tokens[0][1]):
            if token in ("^", "_", "'"):
                self._tokens.popleft()
                self._attach(token, atoms, ends)
            else:
                atoms.append(self._atom(ends))
        return tuple(atom for atom in atoms if atom != EMPTY)

    def _attach(self, mark: str, atoms: list[Atom], ends: Callable[[str], bool]) -> None:
        # The printer ends `\rVert` with empty braces, which must not come between it and its script.
        if atoms[-1:] == [EMPTY] and len(atoms) > 1 and not atoms[-2].has_scripts:
            atoms.pop()
        # TeX stops at a second superscript, so that one gets an empty base.
        if not atoms or (atoms[-1].below if mark == "_" else atoms[-1].above) is not None:
            atoms.append(EMPTY)
        base = atoms[-1]
        if mark == "'":
            atoms[-1] = base._replace(primes=base.primes + 1)
        else:
            script = self._argument(ends)
            atoms[-1] = base._replace(below=script) if mark == "_" else base._replace(above=script)

    def _argument(self, ends: Callable[[str], bool]) -> Formula:
        if not self._tokens or ends(token := self._tokens[0][1]) or token in ("^", "_", "'"):
            return ()
        atom = self._atom(ends)
        return atom.parts[0] if atom.head == BRACES else (atom._replace(spaced=False),)

    def _next(self) -> str:
        return self._tokens.popleft()[1] if self._tokens else ""

    def _through(self, ends: Callable[[str], bool]) -> tuple[Formula, str]:
        return self.sequence(ends), self._next()

    def _atom(self, ends: Callable[[str], bool]) -> Atom:
        spaced, token = self._tokens.popleft()
        return self._opened_by(_SPELLINGS.get(token, token), ends)._replace(spaced=spaced)

    def _opened_by(self, token: str, ends: Callable[[str], bool]) -> Atom:
        if token == "{":
            return Atom(BRACES, (self._through(lambda one: one == "}")[0],), "}")
        if opening := _fence(token, r"\left"):
            inside, last = self._through(lambda one: bool(_fence(one, r"\right")))
            return Atom(opening, (inside,), _fence(last, r"\right") or r"\right.")
        if token.startswith(r"\begin{") and token[7:-1] in _FENCES:
            return self._environment(token)
        if token == r"\sqrt" and self._tokens and self._tokens[0][1] == "[":
            self._next()
            degree, _ = self._through(lambda one: one == "]")
            return Atom(token, (self._argument(ends), degree))
        if token in _KNOWN:
            return Atom(token, tuple(self._argument(ends) for _ in range(_ARGUMENTS.get(token, 0))))
        if re.match(r"\\text\s*\{", token):
            return Atom(TEXT, words=_unescaped(token[token.index("{") + 1 : -1]))
        if len(token) == 1 and token not in '\\#$%&}`"' and token.isprintable():
            return Atom(token)
        return Atom(TEXT, words=token.removeprefix("\\") or token)

    def _environment(self, opening: str) -> Atom:
        closing = opening.replace("begin", "end", 1)
        # In `cases`, a second & is an error.
        most = 2 if "cases" in opening else None
        rows: list[list[Formula]] = [[]]
        while True:
            marks = (closing, r"\\") if len(rows[-1]) + 1 == most else (closing, r"\\", "&")
            cell, mark = self._through(marks.__contains__)
            rows[-1].append(cell)
            if mark == r"\\":
                rows.append([])
            elif mark != "&":
                return Atom(opening, closing=closing, rows=tuple(map(tuple, rows)))


def _fence(token: str, side: str) -> str:
    delimiter = token.removeprefix(side).strip()
    return side + delimiter if token.startswith(side) and delimiter in DELIMITERS else ""


def _unescaped(words: str) -> str:
    return re.sub(r"\\([#$%&_{}])|\\\S+", lambda found: found[1] or plain_text(found[0]), words)


def source(formula: Iterable[Atom], target: Target = "latex") -> str:
    """LaTeX again: for pdflatex, for the mathematics of Markdown, or for the converter to MathML."""
    text = ""
    for atom in formula:
        piece = _base(atom, target) + _scripts(atom, target)
        joins = piece[:1].isalpha() and re.search(r"\\[A-Za-z]+$", text[-20:])
        text += " " + piece if text and (atom.spaced or joins) else piece
    return _MARKUP.sub(r"\g<0> ", text).replace("*", r"\ast ") if target == "markdown" else text


def _base(atom: Atom, target: Target) -> str:
    parts = [source(part, target) for part in atom.parts]
    if atom.head == TEXT:
        return _text(atom.words, target)
    if atom.rows:
        return _table(atom, target)
    if atom.closing:
        return f"{atom.head}{' ' * atom.head[-1].isalpha()}{parts[0]}{atom.closing}"
    if atom.head == r"\sqrt" and len(parts) == 2:
        return rf"\sqrt[{parts[1] if parts[1].isalnum() else '{' + parts[1] + '}'}]{{{parts[0]}}}"
    if atom.head.isascii() or target != "latex":
        return atom.head + "".join(f"{{{part}}}" for part in parts)
    return f"{{{as_math(atom.head)}}}"


def _scripts(atom: Atom, target: Target) -> str:
    below = "" if atom.below is None else f"_{{{source(atom.below, target)}}}"
    above = "" if atom.above is None else f"^{{{source(atom.above, target)}}}"
    return "'" * atom.primes + above + below if atom.primes else below + above


def _text(words: str, target: Target) -> str:
    if target == "latex":
        return rf"\text{{{escaped(words)}}}"
    # MathJax, KaTeX and the converter disagree on escapes inside \text, so these are set as symbols.
    pieces = re.split(r"([#%&_<>*\[\]])", re.sub(r"[\\{}$`^~]", "", " ".join(words.splitlines())))
    return (
        "".join(
            ("\\" + piece if piece in "#%&_" else piece) if odd % 2 else rf"\text{{{piece}}}"
            for odd, piece in enumerate(pieces)
            if piece
        )
        or "{}"
    )


def _table(atom: Atom, target: Target) -> str:
    rows = [" & ".join(source(cell, target) for cell in row) for row in atom.rows]
    # After \\, TeX would take a bracket or a star for an option.
    body = r" \\ ".join("{}" + row if row.startswith(("[", "*")) else row for row in rows)
    columns = max(map(len, atom.rows))
    if columns <= _MOST_MATRIX_COLUMNS or target != "latex":
        return f"{atom.head} {body} {atom.closing}"
    left, right = tuple(_FENCES[atom.head[7:-1]])
    return rf"\left{left}\begin{{array}}{{{'c' * columns}}} {body} \end{{array}}\right{right}"


def safe(latex: str, target: Target = "latex") -> str:
    return source(parse(latex), target)
