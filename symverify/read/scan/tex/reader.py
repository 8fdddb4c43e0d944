"""The running text of LaTeX: its words, headings, regions and references, and where formulas begin."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial

from symverify.core.source import InputError, Span
from symverify.read.scan.page import FileEdge, Region
from symverify.read.scan.pieces import Begin, Citation, Directive, End, Heading, Label, Piece, Reference
from symverify.read.scan.scanning import Scan
from symverify.read.scan.stream import joined
from symverify.read.scan.tex import overlays, wording
from symverify.read.scan.tex.environments import (
    BEGIN,
    DISPLAYS,
    END,
    ENTER,
    LEAVE,
    PICTURES,
    Environments,
    edge_of,
)
from symverify.read.scan.tex.expander import RunawayError
from symverify.read.scan.tex.inclusion import Inclusion
from symverify.read.scan.tex.input import MissingArgumentError, group_end, options
from symverify.read.scan.tex.lexer import PARAGRAPH
from symverify.read.scan.tex.macros import macro
from symverify.read.scan.tex.mathematics import as_edge, read_formula, with_macros
from symverify.read.scan.tex.numbering import current_number
from symverify.read.scan.tex.numbers import counter, set_counter, step
from symverify.read.scan.tex.overlays import overlay, slides
from symverify.read.scan.tex.standard import ONLY_IN_MATHEMATICS, commands, compiled, tokens_of
from symverify.read.scan.text import Text, directive_in
from symverify.read.scan.tokens import NOWHERE, Token

_LAYOUT_ARGUMENTS = {
    name: letters
    for letters, names in {
        "o": "figure table algorithm algorithmic itemize enumerate description frame columns tcolorbox",
        "o m": "tabular longtable multicols column subfigure subtable thebibliography spacing adjustbox",
        "m o m": "tabularx tabulary wrapfigure wraptable",
        "o o o m": "minipage",
        "m m": "list adjustwidth",
    }.items()
    for name in names.split()
}
"""What follows these environments is no title."""
_KINDS = {
    **dict.fromkeys(("compactenum", "inparaenum", "asparaenum", "questions", "parts"), "enumerate"),
    **dict.fromkeys(("compactitem", "inparaitem", "asparaitem"), "itemize"),
    "onlyenv": "overlay",
}
_DISPLAY_INSIDE = re.compile(r"(?<!\\)\\\[|\\begin\{(?:align|equation|gather)")
_UNBOXING = commands("box copy unvbox unhbox unvcopy unhcopy usebox")


class LatexReader:
    def __init__(self, scan: Scan) -> None:
        self.scan, self.tex, self.page = scan, scan.tex, scan.page
        self.inclusion = Inclusion(scan)
        self.environments = Environments()
        self.tex.commands |= self.environments.commands()
        self.tex.counters_within["section"] = {"subsection"}
        for name in ("equation", "chapter", "section", "subsection"):
            set_counter(self.tex, name, 0)
        self._handlers: dict[str, Callable[[Token], None]] = {
            "{": lambda _: self.tex.state.enter("{"),
            "}": lambda _: self.tex.state.leave("{"),
            **dict.fromkeys(("$", "\\(", "\\["), self._formula),
            PARAGRAPH: self._paragraph,
            **dict.fromkeys(wording.HEADINGS, self._heading),
            **dict.fromkeys(wording.NOTES, self._note),
            **dict.fromkeys((*wording.REFERENCES, *wording.RANGES, "\\label"), self._reference),
            **dict.fromkeys(wording.ACCENTS, self._accent),
            **dict.fromkeys(commands("setbox sbox savebox"), self._save_box),
            **dict.fromkeys(_UNBOXING, self._use_box),
            **dict.fromkeys(commands("comment verbatim"), self._hidden_by_command),
            "\\item": self._item,
            "\\appendix": self._appendix,
            "\\note": self._speakers_note,
        }
        self._boxes: dict[str, list[Piece | FileEdge]] = {}
        self._overlays: list[Region | None] = []
        self._first_piece = 0
        self._is_finished = self._has_sign = False
        self._stray: Span | None = None

    def read(
        self, text: Text, start: int = 0, end: int | None = None, *, preamble_of: str | None = None
    ) -> None:
        self._first_piece, depth = self.page.length(), len(self.tex.state.groups)
        with self.tex.input.only(lexer=self.inclusion.lexer(text, start, end)):
            if preamble_of is not None:
                self.inclusion.borrow_preamble(preamble_of, Token("", text.span(0, 0)))
            self._run()
        self._paragraph()
        self.tex.state.leave_to(depth)

    def read_quietly(self, source: Text | str) -> None:
        """A text, or the file of that name, for its definitions only."""
        tex, included = self.tex, set(self.scan.included)
        with tex.input.only(lexer=self.inclusion.lexer(source) if isinstance(source, Text) else None):
            tex.is_quiet = True
            if isinstance(source, str):
                self.inclusion.enter(source, Token("", Span(source, 1, 1, 1, 1)), quietly=True)
            self._run()
            self.inclusion.run_deferred()
            self._run()
        tex.is_quiet = False
        self.scan.included, tex.lent = included, dict(tex.state.meanings)

    def _run(self) -> None:
        tex, source, page = self.tex, self.tex.input, self.page
        self._is_finished = False
        while not self._is_finished:
            if (run := source.words()) and not tex.is_quiet:
                page.words(*run)
                self._has_sign |= "=" in run[0]
            token = tex.printed()
            if token is None:
                break
            try:
                self._token(token)
            except MissingArgumentError:
                continue
            except InputError as error:
                tex.faults += [] if tex.is_quiet else [error]
            except RecursionError:
                tex.faults.append(InputError(f"the argument of {token.text} is nested too deep", token.span))

    def _token(self, token: Token) -> None:
        text = token.text
        if text in ("&", "\\\\"):
            self.tex.state.end_cell()
        if text != "\\setbox":
            self.tex.prefixes.clear()
        if text[0] == "%":
            if directive := directive_in(text, token.span):
                self._directive(directive)
        elif self.tex.is_quiet and text not in ("{", "}", BEGIN + "document"):
            return
        elif handler := self._handlers.get(text):
            handler(token)
        elif len(text) == 1:
            self._has_sign |= text == "="
            self._stray = self._stray or (token.span if text == "^" else None)
            self.page.words(wording.printed(text, has_argument=False), token.span)
        elif (name := as_edge(text)).startswith((BEGIN, ENTER)):
            self._begin(token._replace(text=name), edge_of(name)[1])
        elif name.startswith((END, LEAVE)):
            self._end(name)
        else:
            self._command(token)

    def _directive(self, directive: Directive) -> None:
        if not self.tex.is_quiet or directive.keyword in ("let", "assume"):
            self.page.add(with_macros(self.tex, directive))

    def _command(self, token: Token) -> None:
        tex, text = self.tex, token.text
        if text.startswith(overlays.SHOWN):
            self._overlay(token)
        if " " in text[2:]:
            return
        if tex.input.follows("<") and text not in ("\\verb", "\\lstinline"):
            overlay(tex)
        if text in wording.TEXT_MACROS:
            tex.call(compiled(*wording.TEXT_MACROS[text]), token)
        elif wording.CITATION.fullmatch(text):
            tex.call(compiled("s o o m"), token)
            self.page.add(Citation(token.span))
        else:
            self._stray = self._stray or (token.span if text in ONLY_IN_MATHEMATICS else None)
            self.page.words(wording.printed(text, has_argument=tex.input.follows("{")), token.span)

    def _overlay(self, token: Token) -> None:
        """What a later slide no longer shows is a region, since something else may take its place."""
        if token.text == overlays.END_SHOWN:
            if self._overlays and (region := self._overlays.pop()):
                self.page.end(region)
        elif not token.text.startswith(overlays.FROM_HERE):
            is_passing = overlays.is_passing(token.text)
            self._overlays.append(self.page.begin("overlay", "", token.span) if is_passing else None)

    def _formula(self, token: Token) -> None:
        if token.text == "$" and self.tex.input.follows("$"):
            token = Token("$$", token.span.through((self.tex.input.take() or token).span))
        for piece in read_formula(self.tex, token):
            self.page.add(piece)

    def _paragraph(self, _: Token | None = None) -> None:
        if self._stray and self._has_sign:
            message = "this mathematics stands in no display that is known, and is not read"
            self.tex.faults.append(
                InputError(message, self._stray, "name the file that defines it in symverify.toml")
            )
        self._stray, self._has_sign = None, False
        self.page.paragraph()

    def _accent(self, token: Token) -> None:
        self.page.words(wording.accented(token.text, self.tex.input.argument(token)), token.span)

    def _reference(self, token: Token) -> None:
        overlay(self.tex) if self.tex.input.follows("<") else self.tex.input.accept("*")
        self.tex.input.optional()
        names = [self.tex.named(token) for _ in range(1 + (token.text in wording.RANGES))]
        for piece in _marks(token, ",".join(names)):
            self.page.add(piece)

    def _title(self, tokens: Sequence[Token] | None) -> tuple[str, list[Piece]]:
        """Its words, and the references, citations and labels among them."""
        expanded, kept, marks = self.tex.fully(tokens or ()), list[Token](), list[Piece]()
        position = 0
        while position < len(expanded):
            token = expanded[position]._replace(text=self.tex.name(expanded[position]))
            position += 1
            is_citation = bool(wording.CITATION.fullmatch(token.text))
            if not (
                is_citation
                or token.text in (*wording.REFERENCES, "\\label", "\\texorpdfstring", "\\footnote")
            ):
                kept.append(token)
                continue
            start = next(
                (n for n in range(position, len(expanded)) if expanded[n].text == "{"), len(expanded)
            )
            position = group_end(expanded, start) + 1
            if token.text == "\\texorpdfstring":
                kept += expanded[start:position]
                position = group_end(expanded, position) + 1
            elif token.text != "\\footnote":
                marks += (
                    [Citation(token.span)]
                    if is_citation
                    else _marks(token, joined(expanded[start + 1 : position - 1]))
                )
        return wording.title(kept), marks

    def _heading(self, token: Token) -> None:
        tex, name = self.tex, token.text[1:]
        overlay(tex)
        is_numbered = not tex.input.accept("*")
        tex.input.optional()
        if tex.input.peek() != "{":
            return
        title, marks = self._title(tex.input.argument(token))
        if is_numbered and counter(name) in tex.state.numbers:
            step(tex, name)
        if name == "chapter" and token.text not in tex.commands:
            set_counter(tex, "equation", None)
        self._paragraph()
        for piece in (Heading(wording.HEADINGS.index(token.text), title, token.span), *marks):
            self.page.add(piece)

    def _appendix(self, token: Token) -> None:
        name = "chapter" if "\\chapter" in self.tex.commands else "section"
        set_counter(self.tex, name, 0)
        self.tex.call(compiled("", rf"\gdef\the{name}{{\Alph{{{name}}}}}"), token)

    def _open(self, kind: str, title: Sequence[Token] | None, at: Token) -> Region:
        words, marks = self._title(title)
        region = self.page.begin(kind, words, at.span)
        for piece in marks:
            self.page.add(piece)
        return region

    def _note(self, token: Token) -> None:
        source = self.tex.input
        overlay(self.tex)
        source.accept("*")
        source.optional()
        if token.text == "\\todo" and "disable" in self.inclusion.packages.get("todonotes", ()):
            source.argument(token)
        elif source.accept("{"):
            self.tex.state.enter(
                "{", partial(self.page.end, self._open(wording.NOTES[token.text], None, token))
            )

    def _speakers_note(self, token: Token) -> None:
        if "beamer" in self.inclusion.classes:
            self.tex.call(compiled("d<> o m"), token)

    def _item(self, token: Token) -> None:
        overlay(self.tex)
        label = self.tex.input.optional()
        overlay(self.tex)
        self._paragraph()
        if (region := self.page.innermost) and region.begin.kind == "item":
            self.page.end(region)
        self._open("item", label, token)
        if label and any(part.text == "$" for part in label):
            self.tex.push([*label, Token(" ", token.span)], token)

    def _box_name(self, token: Token) -> str:
        return self.tex.string(self.tex.input.argument(token)).replace("\\z@", "0")

    def _kept_in_box(self, name: str) -> Callable[[], None]:
        start = self.page.length()
        return lambda: self._boxes.update({name: self.page.cut(start)})

    def _save_box(self, token: Token) -> None:
        """What is put in a box is printed only where the box is used, and that is one way to hide a proof."""
        tex, name = self.tex, self._box_name(token)
        tex.input.accept("=")
        if tex.takes_global():
            # A class keeps an abstract so, for code of its own that we do not run.
            return
        if tex.input.peek() in ("\\vbox", "\\hbox", "\\vtop"):
            tex.input.word(token)
        if tex.name(Token(tex.input.peek() or " ", NOWHERE)) == "{":
            tex.input.word(token)
            tex.state.enter("{", self._kept_in_box(name))

    def _use_box(self, token: Token) -> None:
        for piece in self._boxes.pop(self._box_name(token), ()):
            self.page.add(piece)

    def _hidden_by_command(self, token: Token) -> None:
        """As in `\\newenvironment{solution}{\\comment}{\\endcomment}`."""
        if self._entered_at(token):
            self.environments.skip(self.tex, self._entered_at(token), token)

    def _entered_at(self, token: Token) -> frozenset[str]:
        """The document's own environments whose opening code this token may come from."""
        kinds = (kind for kind, _ in self.tex.state.groups[-4:] if kind.startswith(ENTER))
        opened = self.page.innermost
        return frozenset(kind[len(ENTER) :] for kind in kinds if opened and opened.begin.span == token.span)

    def _begin(self, token: Token, name: str) -> None:
        tex, environments = self.tex, self.environments
        if token.text.startswith(ENTER):
            region = self.page.begin(name.rstrip("*").lower(), "", token.span)
            tex.state.enter(token.text, partial(self._leave_own, region))
        elif name in DISPLAYS or name == "math":
            self._formula(token)
        elif name == "document":
            self._begin_document()
        elif name == "subequations":
            self._subequations(token)
        elif name == "lrbox":
            tex.state.enter(token.text, self._kept_in_box(self._box_name(token)))
        elif name.startswith("filecontents"):
            tex.input.optional()
            file, lexer = tex.named(token), tex.input.lexer
            if passed := environments.skip(tex, frozenset((name,)), token):
                self.inclusion.written[file] = (lexer.text, lexer.position - len(passed), lexer.position)
        elif environments.is_hidden(name) or not slides(overlay(tex) or "1-"):
            environments.skip(tex, self._entered_at(token) | {name}, token)
        elif (
            name not in PICTURES
            or environments.skip(tex, self._entered_at(token) | {name}, token, unless=_DISPLAY_INSIDE) is None
        ):
            tex.state.enter(token.text, partial(self._leave, self._region(token, name)))

    def _region(self, token: Token, name: str) -> Region:
        tex, plain = self.tex, _KINDS.get(name.rstrip("*"), name.rstrip("*"))
        self._paragraph()
        if plain in _LAYOUT_ARGUMENTS:
            tex.call(compiled("m o m" if name == "tabular*" else _LAYOUT_ARGUMENTS[plain]), token)
            return self._open(plain, None, token)
        title, label = tex.input.optional(), ""
        if plain == "restatable":
            name, _ = tex.named(token), tex.input.argument(token)
        theorem = self.environments.theorems.get(name)
        if theorem and theorem.label_prefix is not None:
            title, label = tex.input.argument(token), tex.named(token)
        elif title and {"name", "label"} & options(title).keys():
            title, label = options(title).get("name"), tex.string(options(title).get("label"))
        overlay(tex)
        caption = self._title(theorem.caption)[0] if theorem else ""
        region = self._open((caption or (name if plain == "restatable" else plain)).lower(), title, token)
        if label:
            self.page.add(
                Label(f"{theorem.label_prefix}:{label}" if theorem and theorem.label_prefix else label)
            )
        return region

    def _leave(self, region: Region) -> None:
        self._paragraph()
        self.page.end(region)

    def _leave_own(self, region: Region) -> None:
        self.page.dissolve_if_formula(region)
        self.page.end(region)

    def _end(self, marker: str) -> None:
        kind, name = edge_of(marker)
        state = self.tex.state
        if name != "document":
            state.leave_through((ENTER if kind == LEAVE else BEGIN) + name)
            return
        self._is_finished = not state.is_in("inner document")
        state.leave_through("inner document")
        self.tex.input.abandon()

    def _begin_document(self) -> None:
        tex, inclusion = self.tex, self.inclusion
        if inclusion.is_borrowing:
            inclusion.return_preamble()
        elif tex.is_quiet:
            tex.input.abandon()
        elif inclusion.is_in_document:
            tex.state.enter("inner document")
        else:
            self._stray = None
            tex.faults[:] = [fault for fault in tex.faults if isinstance(fault, RunawayError)]
            for piece in _printed_later(self.page.cut(self._first_piece)):
                self.page.add(piece)
            inclusion.is_in_document = True
        self.inclusion.run_deferred()

    def _subequations(self, token: Token) -> None:
        tex = self.tex
        step(tex, "equation")
        parent, value = current_number(tex, token), tex.state.numbers[counter("equation")]
        tex.state.enter(token.text, partial(set_counter, tex, "equation", value))
        numbered = (*(Token(letter, NOWHERE) for letter in parent), *tokens_of(r"\alph{equation}"))
        tex.state.assign(tex.state.meanings, "\\theequation", macro(numbered))
        set_counter(tex, "equation", 0 if parent else None)


def _marks(command: Token, names: str) -> list[Piece]:
    if command.text == "\\label":
        return [Label(names)]
    return [Reference(name.strip(), command.span) for name in names.split(",")]


def _printed_later(preamble: list[Piece | FileEdge]) -> list[Piece | FileEdge]:
    """A preamble prints nothing but the abstract, which some classes want there. Its declarations hold."""
    kept, is_in_abstract = [], False
    for piece in preamble:
        is_in_abstract |= isinstance(piece, Begin) and piece.kind == "abstract"
        kept += [piece] if is_in_abstract or isinstance(piece, Directive) else []
        is_in_abstract &= piece != End("abstract")
    return kept
