"""Collecting the tokens of one formula, with its macros expanded, up to whatever closes it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from symverify.core.limits import DISPLAY_CHARACTERS, EXPANDED_NODES
from symverify.core.source import InputError, Span
from symverify.read.scan.pieces import Begin, Directive, End, Formula, Piece
from symverify.read.scan.stream import joined
from symverify.read.scan.tex import overlays
from symverify.read.scan.tex.environments import (
    BEGIN,
    DISPLAYS,
    END,
    ENTER,
    INNER_MATHEMATICS,
    LEAVE,
    edge_of,
)
from symverify.read.scan.tex.expander import Condition, Expander
from symverify.read.scan.tex.input import options
from symverify.read.scan.tex.lexer import PARAGRAPH, Lexer, Mark
from symverify.read.scan.tex.macros import Macro, braced
from symverify.read.scan.tex.numbering import first_number
from symverify.read.scan.tex.standard import ONLY_IN_MATHEMATICS, commands, compiled, table
from symverify.read.scan.tex.wording import HEADINGS
from symverify.read.scan.text import directive_in
from symverify.read.scan.tokens import Token, append_in_tex

_WORDS = commands(
    "text textrm textit textbf textsf texttt textsc textup textnormal emph mbox hbox intertext "
    "shortintertext footnote tag"
)
_BOXES = ("\\mbox", "\\hbox")
_MACROS = table(r"""
qedhere checkmark : :
displaybreak : o :
IEEEyesnumber IEEEyessubnumber IEEEnosubnumber : s :
IEEEnonumber : s : \nonumber
href : v m : #2
resizebox : s m m m : \mbox{#4}
scalebox raisebox : m o o m : \mbox{#4}
adjustbox : m m : \mbox{#2}
makebox framebox fbox : o o m : \mbox{#3}
structure : d<> m : #2
""")
# These take their arguments before any macro in them is expanded.
_ARGUMENTS = {
    **dict.fromkeys(commands("frac dfrac tfrac binom dbinom tbinom overset underset stackrel"), 2),
    **dict.fromkeys(commands("hat bar tilde vec dot ddot check widehat widetilde boxed operatorname"), 1),
    **dict.fromkeys(commands("mathbf mathrm mathcal mathbb mathsf mathit boldsymbol bm pmb text"), 1),
}
_PLAIN = (ONLY_IN_MATHEMATICS | commands(", ; ! | { } quad")) - _ARGUMENTS.keys()
_LENGTH = re.compile(r" *-?[\d. ]*(?:pt|em|ex|mm|cm|in|mu|\\[A-Za-z]+) *")
_PLAIN_TABLES = commands("matrix pmatrix cases")
_NEVER_INSIDE = frozenset((*HEADINGS[1:], "\\item", BEGIN + "document", END + "document"))
_CLOSERS = {"$": "$", "$$": "$$", "\\(": "\\)", "\\[": "\\]"}
_INLINE = ("$", "\\(", BEGIN + "math")
_SIGNS = frozenset(("=", "<", ">", *commands("le leq ge geq")))


def as_edge(name: str) -> str:
    """`\\align` and `\\endalign` are `\\begin{align}` and `\\end{align}`."""
    if name[1:] in DISPLAYS:
        return BEGIN + name[1:]
    return END + name[4:] if name.startswith("\\end") and name[4:] in DISPLAYS else name


def read_formula(tex: Expander, opener: Token) -> Iterator[Piece]:
    """The formula that `opener` has begun, after any declarations within it."""
    return _Collector(tex, opener).pieces()


def formula_in(
    tex: Expander, lexer: Lexer, whole: Span, opener: str, comments: Sequence[Token] = ()
) -> list[Piece]:
    """A formula whose extent is known, as in Markdown. `opener` says what kind it is."""
    with tex.input.only(comments, lexer):
        return list(_Collector(tex, Token(opener, whole), is_whole_input=True).pieces())


def read_definition(tex: Expander, lexer: Lexer) -> int:
    """Makes the one definition that the text starts with, and returns where it ends."""
    with tex.input.only(lexer=lexer), suppress(InputError, RecursionError):
        if (command := tex.input.take()) and (handler := tex.commands.get(tex.name(command))):
            handler(tex, command)
            return lexer.position
    return 0


def with_macros(tex: Expander, directive: Directive) -> Directive:
    """A declaration may use the document's macros. One that fails is reported when it is read."""
    if directive.keyword == "skip":
        return directive
    with tex.input.only(directive.tokens):
        *_, formula = _Collector(tex, Token("$", directive.span), is_whole_input=True).pieces()
    is_read = isinstance(formula, Formula) and formula.problem is None
    return (
        replace(directive, tokens=formula.tokens) if is_read and isinstance(formula, Formula) else directive
    )


class _Collector:
    def __init__(self, tex: Expander, opener: Token, *, is_whole_input: bool = False) -> None:
        self.tex = tex
        self.opener = self.last = opener
        self.is_whole_input = is_whole_input
        self.is_inline = opener.text in _INLINE
        self.environment = opener.text.removeprefix(BEGIN) if opener.text.startswith(BEGIN) else ""
        self.label = ""
        self.tokens: list[Token] = []
        self.comments: list[Token] = []
        self.is_spaced = self.has_overlays = False
        self.groups: list[tuple[int, bool]] = []
        """For each open brace or inner formula, where it stands and whether mathematics stood before it."""
        self.awaited: dict[int, Token] = {}
        """By depth, the commands whose second argument follows the brace that is open there."""
        self.environments: list[str] = []
        self.first_paragraph: tuple[Lexer, Mark, int, list[Condition], Token] | None = None

    def pieces(self) -> Iterator[Piece]:
        tex, source = self.tex, self.tex.input
        lexer, start = source.lexer, source.lexer.position
        faults, depth = len(tex.faults), len(tex.state.groups)
        outer = tex.in_math, source.stops_at_paragraph
        tex.state.enter(BEGIN + self.environment)
        tex.in_math, source.stops_at_paragraph = True, not self.is_whole_input
        with suppress(InputError):
            self._options()
        is_closed = self._collect()
        tex.in_math, source.stops_at_paragraph = outer
        tex.state.leave_to(depth)
        if not is_closed:
            self._give_back()
        problem = tex.faults[faults] if len(tex.faults) > faults else None
        del tex.faults[faults:]
        span = self.opener.span.through(self.last.span)
        if lexer.position - start > DISPLAY_CHARACTERS and is_closed:
            problem = self._over(f"{DISPLAY_CHARACTERS:,} characters", span)
        elif len(self.tokens) > EXPANDED_NODES:
            problem = self._over(f"{EXPANDED_NODES:,} tokens", span)
        if not is_closed:
            closer = _CLOSERS.get(self.opener.text, f"\\end{{{self.environment}}}")
            kind = "formula" if self.is_inline else "display"
            problem = InputError(f"this {kind} is never closed by {closer}", span)
            if self.is_inline and not _SIGNS.isdisjoint(token.text for token in self.tokens):
                tex.faults.append(problem)
        yield from self._finished(span, problem, is_closed)

    def _over(self, limit: str, span: Span) -> InputError:
        self.tokens = [token for token in self.tokens if token.text == "="][:1]
        return InputError(f"this formula is over the limit of {limit}", span)

    def _finished(self, span: Span, problem: InputError | None, is_closed: bool) -> Iterator[Piece]:
        found = [d for comment in self.comments if (d := directive_in(comment.text, comment.span))]
        yield from (with_macros(self.tex, directive) for directive in found if directive.keyword != "skip")
        if self.is_inline and not is_closed:
            return
        skipped = frozenset(directive.span.line for directive in found if directive.keyword == "skip")
        *earlier, last = overlays.versions(self.tokens) if self.has_overlays else [self.tokens]
        counted = "" if self.is_whole_input else self.environment
        number = "" if self.is_inline else first_number(self.tex, last, counted, self.opener)
        displayed = not self.is_inline
        formula = Formula(
            tuple(last), span, displayed, self.environment * displayed, skipped, problem, self.label, number
        )
        for tokens in earlier:
            yield from (Begin("overlay", "", span), replace(formula, tokens=tuple(tokens)), End("overlay"))
        yield formula

    def _options(self) -> None:
        tex, name = self.tex, self.environment.rstrip("*")
        if name in ("dmath", "empheq"):
            given = tex.input.optional()
            self.label = tex.string(options(given).get("label"))
            if any(token.text == "=" for part in ("left", "right") for token in options(given).get(part, ())):
                tex.faults.append(
                    InputError("an equation in the options of empheq is not read", self.opener.span)
                )
        if name == "empheq":
            inner = tex.named(self.opener).partition("=")[0]
            self.environment = inner.replace("alignat", "align")
        elif name in ("subeqnarray", "xxalignat"):
            self.environment = self.environment.replace("sub", "").replace("xx", "")

    def _collect(self) -> bool:
        """Whether the formula is closed."""
        tex, tokens = self.tex, self.tokens
        while (token := tex.printed()) is not None:
            text = token.text
            if text == " " or text == "~":
                self.is_spaced = True
            elif (len(text) == 1 and text not in "{}$&") or text in _PLAIN:
                self._add(token)
            elif text == "{":
                self._open_brace(token)
            else:
                try:
                    is_closed = self._special(token)
                except InputError as error:
                    tex.faults.append(error)
                    continue
                if is_closed is not None:
                    return is_closed
            if len(tokens) > EXPANDED_NODES:
                del tokens[EXPANDED_NODES + 1 :]
        return self.is_whole_input

    def _add(self, token: Token) -> None:
        if self.is_spaced and not token.spaced:
            token = Token(token.text, token.span, True)
        self.is_spaced = False
        append_in_tex(self.tokens, token)
        self.last = token

    def _special(self, token: Token) -> bool | None:
        """`True` if it closes the formula, and `False` if it shows that nothing will."""
        text = token.text
        if text == "}":
            return self._close_brace(token)
        if text in ("&", "\\\\"):
            self._end_cell(token)
        elif text[0] == "%":
            self.comments.append(token)
        elif text in ("$", "\\(", "\\)", BEGIN + "math", END + "math"):
            return self._math_shift(token)
        elif text in ("\\[", "\\]"):
            return self._display_edge(token, is_opener=text == "\\[")
        elif text == PARAGRAPH or (text in _NEVER_INSIDE and not self.is_whole_input):
            return self._break(token)
        elif " " in (name := as_edge(text))[2:]:
            return self._marker(token._replace(text=name))
        else:
            self._command(token)
        return None

    def _end_cell(self, token: Token) -> None:
        source = self.tex.input
        self._add(token)
        self.tex.state.end_cell()
        if token.text != "&" and source.follows("["):
            gap = source.optional()
            if gap is not None and not _LENGTH.fullmatch(joined(gap)):
                source.push([token._replace(text="["), *gap, token._replace(text="]")])

    def _open_brace(self, token: Token) -> None:
        before = self.tokens[-1].text if self.tokens else ""
        self.groups.append((len(self.tokens), self.tex.in_math))
        self.tex.state.enter("{")
        self.tex.in_math &= before not in _WORDS
        self._add(token)

    def _close_brace(self, token: Token) -> bool | None:
        if not self.groups:
            if self.is_inline and not self.is_whole_input:
                return self._stop(token)
            self._add(token)
            return None
        start, self.tex.in_math = self.groups.pop()
        self.tex.state.leave("{")
        self._add(token)
        if start and len(self.tokens) > start + 3 and self.tokens[-2].text == "$":
            self._unbox(start - 1)
        if command := self.awaited.pop(len(self.groups), None):
            self._brace_arguments(command, 1)
        return None

    def _unbox(self, start: int) -> None:
        """A box that holds only a formula is that formula, as in `\\mbox{\\boldmath$x$}`."""
        box, inside = self.tokens[start], self.tokens[start + 2 : -2]
        is_bold = bool(inside) and inside[0].text == "\\boldmath"
        inside = inside[is_bold:]
        is_one_formula = [token.text for token in inside].count("$") == 1 and inside[0].text == "$"
        if is_one_formula and (box.text in _BOXES or (is_bold and box.text in _WORDS)):
            self.tokens[start:] = [box._replace(text="\\boldsymbol")] * is_bold + braced(inside[1:], box)

    def _math_shift(self, token: Token) -> bool | None:
        tex = self.tex
        start = self.groups[-1][0] if self.groups else len(self.tokens)
        # Straight after a brace, or among words, it opens a formula within this one.
        may_close = start != len(self.tokens) - 1 if tex.in_math else self.opener.text == "$$"
        if start < len(self.tokens) and self.tokens[start].text == "$":
            tex.in_math = self.groups.pop()[1]
        elif self.is_whole_input and not self.groups:
            return None
        elif may_close and self._is_closed_by(token):
            return True
        elif self.groups:
            self.groups.append((len(self.tokens), tex.in_math))
            tex.in_math = True
        self._add(token._replace(text="$"))
        return None

    def _is_closed_by(self, token: Token) -> bool:
        if self.is_whole_input:
            return False
        if self.is_inline or (token.text == "$" and self.tex.input.follows("$")):
            self.last = token if self.is_inline else self.tex.input.take() or token
            return True
        return False

    def _display_edge(self, token: Token, *, is_opener: bool) -> bool | None:
        if self.is_whole_input:
            return None
        if is_opener or self.is_inline:
            return self._stop(token)
        self.last = token
        return True

    def _break(self, token: Token) -> bool | None:
        """A display may hold an empty line, if it is closed before the next one opens."""
        source = self.tex.input
        if self.is_whole_input:
            self.is_spaced = True
        elif token.text != PARAGRAPH or self.is_inline or self.opener.text == "$$":
            return self._stop(token)
        elif self.first_paragraph is None and not source.pending:
            conditions = list(self.tex.conditions)
            self.first_paragraph = (
                source.lexer,
                source.lexer.mark(),
                len(self.tokens),
                conditions,
                self.last,
            )
        return None

    def _stop(self, token: Token) -> bool:
        self.tex.input.push([token])
        return False

    def _give_back(self) -> None:
        """What follows the first empty line of a display that is never closed is read as text."""
        source = self.tex.input
        if self.first_paragraph is not None and self.first_paragraph[0] is source.lexer:
            _, mark, count, self.tex.conditions, self.last = self.first_paragraph
            source.spend(source.lexer.position - mark[0])
            source.lexer.rewind(mark)
            source.pending[:] = [self.last._replace(text=PARAGRAPH)]
            del self.tokens[count:]
            self.comments = [comment for comment in self.comments if comment.span.line <= self.last.span.line]

    def _marker(self, token: Token) -> bool | None:
        kind, name = edge_of(token.text)
        if token.text.startswith(overlays.SHOWN):
            self.has_overlays = True
            self.tokens.append(token)
        elif kind in (ENTER, BEGIN):
            is_wrapped = self.is_whole_input or (not self.is_inline and not self.tokens)
            if kind == BEGIN and name in DISPLAYS and not is_wrapped:
                return self._stop(token)
            self.environments.append(name)
            self.tex.state.enter(token.text)
            self._spell_edge(token, kind, name)
        elif name in self.environments[-20:]:
            while self.environments.pop() != name:
                pass
            self.tex.state.leave_through((ENTER if kind == LEAVE else BEGIN) + name)
            self._spell_edge(token, kind, name)
        elif kind == END and name in DISPLAYS:
            return self._display_edge(token, is_opener=False)
        elif self.is_whole_input or INNER_MATHEMATICS.fullmatch(name) or kind not in (END, LEAVE):
            self._spell_edge(token, kind, name)
        else:
            return self._stop(token)
        return None

    def _spell_edge(self, token: Token, kind: str, name: str) -> None:
        if kind in (BEGIN, END):
            self._add(token._replace(text=kind.rstrip()))
            self.tokens += braced([Token(letter, token.span) for letter in name], token)

    def _command(self, token: Token) -> None:
        tex, text = self.tex, token.text
        if text in _MACROS:
            tex.call(compiled(*_MACROS[text]), token)
        elif text == "\\Sexpr":
            self._add(token)
            tex.call(compiled("v"), token)
        elif text in ("\\eqno", "\\leqno"):
            self._equation_number(token)
        elif text in _PLAIN_TABLES and tex.input.peek() == "{":
            tex.call(compiled("m", rf"\begin{{{text[1:]}}}#1\end{{{text[1:]}}}"), token)
        elif INNER_MATHEMATICS.fullmatch(name := text[1:].removeprefix("end")):
            self._spell_edge(token, BEGIN if name == text[1:] else END, name)
        else:
            self._add(token)
            if text in overlays.STYLES:
                overlays.overlay(tex)
            if text in _ARGUMENTS:
                self._brace_arguments(token, _ARGUMENTS[text])

    def _equation_number(self, token: Token) -> None:
        """Plain TeX's number is all that stands between `\\eqno` and the end of the display."""
        source, number = self.tex.input, list[Token]()
        while source.peek() not in ("", "$", "\\]", "\\end", PARAGRAPH) and len(number) < 60:
            number.append(source.word(token))
        source.push([token._replace(text="\\tag"), *braced(number, token)])

    def _brace_arguments(self, command: Token, count: int) -> None:
        """In `\\frac\\half x`, all of `\\half` is the numerator."""
        source = self.tex.input
        if not source.follows("{"):
            ahead = source.peek()
            meaning = self.tex.meaning(ahead)
            if isinstance(meaning, Macro) and not meaning.parameters:
                source.push(braced([source.word(command)], command))
            elif count > 1 and meaning == ahead and (ahead.isalnum() or ahead in ONLY_IN_MATHEMATICS):
                self._add(source.word(command))
                return self._brace_arguments(command, count - 1)
            elif ahead != "{":
                return None
        if count > 1:
            self.awaited[len(self.groups)] = command
        return None
