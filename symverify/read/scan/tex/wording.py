"""What the commands of running text print. The table has the form of those in `standard`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from symverify.read.scan.page import END_OF_PROOF
from symverify.read.scan.tex.standard import commands, table
from symverify.read.scan.tokens import Token, spell

HEADINGS = tuple(
    f"\\{name}" for name in "part chapter section subsection subsubsection paragraph subparagraph".split()
)
STRUCTURE = frozenset(HEADINGS) | commands("begin end par item label caption maketitle appendix \\")
"""These keep their meaning whatever a document makes of them."""
REFERENCES = commands(
    "ref eqref cref Cref autoref Autoref vref Vref labelcref nameref subref prettyref refeq zcref"
)
RANGES = commands("crefrange Crefrange")
CITATION = re.compile(r"\\(?:[Cc]ite(?!style)\w*|(?!no)\w+cites?|cites)")
NOTES = {
    **dict.fromkeys(commands("footnote footnotetext thanks marginpar marginnote sidenote todo"), "footnote"),
    **dict.fromkeys(commands("caption subcaption"), "caption"),
    "\\frame": "frame",
}

TEXT_MACROS = table(r"""
vspace addvspace enlargethispage hyphenation pagestyle thispagestyle index : s m :
hspace : s m : \space
bibliographystyle bibliography nocite graphicspath hypersetup tikzset pgfplotsset lstset geometry : m :
usetikzlibrary theoremstyle phantom hphantom vphantom fontfamily selectlanguage markright tcbset cline : m :
pagenumbering linespread newlength newsavebox keywords glossary sisetup algsetup setstretch urlstyle : m :
color pagecolor rowcolor cellcolor captionsetup setlist usetheme usecolortheme addbibresource : s o m :
includegraphics includepdf includesvg lstinputlisting verbatiminput VerbatimInput : s o o m :
title subtitle author date institute affiliation address email : o m :
setlength addtolength settowidth markboth fontsize setbeamercolor : s m m :
setbeamerfont newglossaryentry colorlet : s m m :
setbeamertemplate : m o g :
definecolor addcontentsline crefname Crefname : m m m :
inputminted rule : o m m :
cmidrule : o d() m :
newacronym : o m m m :
newcolumntype : m o m :
linebreak pagebreak nopagebreak toprule midrule bottomrule footnotemark : o :
allowdisplaybreaks tableofcontents : o :
bibitem : o m : \par
\ newline tabularnewline : s o : \space
url nolinkurl path Sexpr : v : \space
verb Verb lstinline : s o v : \space
mintinline mint : o m v : \space
href : o v :
hyperlink hypertarget foreignlanguage : m :
texorpdfstring : m m : #1
hyperref added : o :
textcolor colorbox rotatebox adjustbox : o m :
fcolorbox multicolumn : m m :
multirow : o m o m o :
scalebox raisebox : m o o :
resizebox : s m m :
parbox : o o o m :
captionof : s m : \caption
frametitle framesubtitle : d<> o m : \par{#3}\par
makebox framebox subfloat subfigure : o o :
deleted : o m :
replaced : o m m : {#2}
sout xout DIFdel : m :
""")
_SIGNS: dict[str, str] = {
    **{f"\\{sign}": sign for sign in "%$&#_{}"},
    **dict.fromkeys(commands("qed qedhere qedsymbol QED square blacksquare Box"), END_OF_PROOF),
    **dict.fromkeys(commands("dots ldots textellipsis"), "…"),
    **dict.fromkeys(commands("- / @ ! noindent indent centering checkmark"), ""),
    **dict.fromkeys(
        commands("bf it em rm sf tt sc sl bfseries itshape scshape upshape normalfont rmfamily"), ""
    ),
    **dict.fromkeys(
        commands("tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge"), ""
    ),
    **{
        f"\\{name}": sign
        for name, sign in re.findall(r"(\S+) (\S+)", "ss ß o ø O Ø l ł L Ł ae æ aa å AA Å i i S §")
    },
    **{f"\\{name}": name for name in ("TeX", "LaTeX")},
    "\\textendash": "–",
    "\\textemdash": "—",
    "~": " ",
    "&": " ",
}
ACCENTS = {
    f"\\{name}": chr(0x300 + offset) for offset, name in enumerate("`'^~=?u.\"?rHv") if name != "?"
} | {"\\c": "\u0327"}


def is_text_command(name: str) -> bool:
    return name in TEXT_MACROS or name in REFERENCES or name in NOTES or bool(CITATION.fullmatch(name))


def printed(name: str, *, has_argument: bool) -> str:
    """A command that we do not know prints its argument, if it has one, and else some word."""
    return _SIGNS.get(name, name if name[0] != "\\" else "" if has_argument else " ")


def accented(accent: str, letters: Sequence[Token]) -> str:
    return unicodedata.normalize("NFC", "".join(token.text[-1] for token in letters[:1]) + ACCENTS[accent])


def title(tokens: Sequence[Token]) -> str:
    """Expanded tokens as one line of words. Mathematics stays as LaTeX between dollar signs."""
    words: list[str] = []
    formula: list[Token] | None = None
    accent = ""
    for position, token in enumerate(tokens):
        if token.text in ("$", "\\(", "\\)"):
            words.append("" if formula is None else f"${spell(formula)}$")
            formula = [] if formula is None else None
        elif formula is not None:
            formula += [token] if token.text != " " else []
        elif token.text in ACCENTS:
            accent = token.text
        elif token.text not in ("{", "}") and token.text[0] != "%":
            has_argument = position + 1 < len(tokens) and tokens[position + 1].text == "{"
            words.append(
                accented(accent, [token]) if accent else printed(token.text, has_argument=has_argument)
            )
            accent = ""
    return " ".join("".join(words).split())
