"""What Markdown and reStructuredText share: formulas of known extent, and Sphinx's roles and directives."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from symverify.core.source import Span
from symverify.read.scan.pieces import Citation, Formula, Label, Reference
from symverify.read.scan.scanning import Scan
from symverify.read.scan.stream import joined
from symverify.read.scan.tex.lexer import Lexer
from symverify.read.scan.tex.mathematics import formula_in, with_macros
from symverify.read.scan.tex.reader import LatexReader
from symverify.read.scan.text import Text, directive_in
from symverify.read.scan.tokens import Token

NESTING = 20
_LITERAL = (
    r"code.*|.*code|literalinclude|raw|parsed-literal|highlight|doctest|test(?:output|setup|cleanup)|ipython3?|plot"
    r"|jupyter-.*|nb(?:input|output)|glue.*|mermaid|graphviz|dot|uml|tikz|toctree|tableofcontents|bibliography|index"
    r"|image|meta|contents|auto\w+|r|python3?|julia|bash|sh|sql|js|ojs|css|stan|rcpp|c|cpp|matlab|octave|text|verbatim"
)
_REFERRING = re.compile(r"(?:\w+:)?(?:eq|eqref|ref|numref)")
_OPTION = re.compile(r"[ \t]*:([\w-]+):[ \t]*([^\n]*)\n?")
_EDGE_OR_BREAK = re.compile(r"\\(?:begin|end)\b|\\.|[{}]|\n[ \t]*\n")


def is_literal(directive: str) -> bool:
    """Whether what a directive holds is code or data, rather than text."""
    return bool(re.fullmatch(_LITERAL, directive.lower()))


def kind_of(directive: str) -> str:
    return directive.lower().rpartition(":")[2].removesuffix("-start")


def leading_options(content: str, start: int = 0) -> tuple[dict[str, str], int]:
    """Lines such as `:label: name`, and where they end."""
    found = {}
    while match := _OPTION.match(content, start):
        found[match[1]], start = match[2].strip(), match.end()
    return found, start


class Markup:
    def __init__(self, scan: Scan, latex: LatexReader) -> None:
        self.scan, self.page, self.latex = scan, scan.page, latex
        scan.tex.state.is_flat = True
        # KaTeX prints this one.
        scan.tex.state.meanings.setdefault("\\empty", "\\emptyset")

    def formula(
        self, text: Text, inside: tuple[int, int], whole: Span, opener: str, comments: Sequence[Token] = ()
    ) -> None:
        """`opener` is the one that LaTeX has for this kind of formula."""
        tex = self.scan.tex
        for piece in formula_in(tex, Lexer(text, tex.state.catcodes, *inside), whole, opener, comments):
            self.page.add(_with_bookdown_labels(piece) if isinstance(piece, Formula) else piece)

    def equations(self, text: Text, start: int, label: str = "") -> None:
        """The content of a `math` directive, in which an empty line separates two equations."""
        depth, content = 0, text.content
        for match in (*_EDGE_OR_BREAK.finditer(content, start), None):
            found, end = (match.group(), match.start()) if match else ("\n", len(content))
            depth += (found in ("{", "\\begin")) - (found in ("}", "\\end"))
            equation = content[start:end].strip() if found[0] == "\n" and (depth <= 0 or not match) else ""
            if equation and not (match and equation.endswith(("\\\\", "=", "+", "-"))):
                first = content.index(equation[0], start)
                self.formula(text, (first, end), text.span(first, first + len(equation)), "\\[")
                self.amend(label=label)
                start, label = end, ""

    def amend(self, **changes: object) -> bool:
        """Changes the last formula, if nothing but white space has been printed since."""
        pieces = self.page.pieces
        for position in range(self.page.length() - 1, max(-1, len(pieces) - 4), -1):
            last = pieces[position]
            if isinstance(last, Formula):
                pieces[position] = replace(last, **{k: v for k, v in changes.items() if v})  # type: ignore[arg-type]
                return True
            if getattr(last, "text", "?").strip():
                break
        return False

    def comment(self, comment: str, at: Span) -> None:
        if directive := directive_in(comment, at):
            self.page.add(with_macros(self.scan.tex, directive))

    def role(self, name: str, text: Text, inside: tuple[int, int], whole: Span) -> None:
        content = text.content[slice(*inside)]
        shown, _, target = content.rpartition("<") if content.endswith(">") else ("", "", f"{content}>")
        if name == "math":
            self.formula(text, inside, whole, "$")
        elif name == "eqlabel":
            self.amend(label=content)
        elif name == "label":
            self.page.add(Label(content))
        elif _REFERRING.fullmatch(name):
            self.page.add(Reference(target[:-1].strip(), whole))
        elif "cite" in name:
            self.page.add(Citation(whole))
        else:
            self.page.words(shown or content, whole)

    def too_deep(self, at: Span) -> None:
        self.scan.report(f"this part is not read: it is nested over {NESTING} deep", at)


def _with_bookdown_labels(formula: Formula) -> Formula:
    """`(\\#eq:name)` is a label."""
    tokens, label = list(formula.tokens), formula.label
    for start in reversed(
        [n for n, token in enumerate(tokens[1:]) if token.text == "\\#" and tokens[n].text == "("]
    ):
        end = next((n for n in range(start, min(len(tokens), start + 200)) if tokens[n].text == ")"), None)
        if end is not None:
            label = joined(tokens[start + 2 : end])
            for position, text in ((start, "\\label"), (start + 1, "{"), (end, "}")):
                tokens[position] = tokens[position]._replace(text=text)
    return replace(formula, tokens=tuple(tokens), label=label) if label else formula
