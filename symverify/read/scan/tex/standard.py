"""What LaTeX and its common packages define, as far as it decides what is printed.

A table has one line for each macro: its names, its parameters in xparse's letters, and its body. A line is
compiled when it is first used. Commands that stand for mathematics are not here: the grammar knows them.
"""

from __future__ import annotations

from functools import lru_cache

from symverify.read.scan.tex.lexer import LETTER, Lexer
from symverify.read.scan.tex.macros import Macro, Meaning, macro, signature
from symverify.read.scan.text import Text
from symverify.read.scan.tokens import NOWHERE, Token


def commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def table(lines: str) -> dict[str, tuple[str, str]]:
    rows = (line.split(" :", 2) for line in lines.strip().split("\n"))
    return {name: (letters, body.strip()) for names, letters, body in rows for name in commands(names)}


@lru_cache(maxsize=512)
def tokens_of(text: str) -> tuple[Token, ...]:
    return tuple(iter(Lexer(Text(text, ""), {"@": LETTER}).token, None))


@lru_cache(maxsize=512)
def compiled(letters: str, body: str = "") -> Macro:
    found = macro(tokens_of(body), tuple(signature(tokens_of(letters), Token("", NOWHERE))))
    return found._replace(internals=frozenset())


_KERNEL = table(r"""
empty @empty m@th @bsphack @esphack allowbreak ignorespaces unskip leavevmode : :
@firstofone @iden AtEndOfPackage AtEndOfClass : m : #1
@firstoftwo : m m : #1
@secondoftwo : m m : #2
@gobble typeout message wlog ProvidesExplFile AtEndDocument @onlypreamble MakeRobust : m :
@gobbletwo PackageWarning PackageInfo ClassWarning ClassInfo PackageWarningNoLine AddToHookNext : m m :
@gobblethree PackageError ClassError : m m m :
@gobblefour : m m m m :
ProvidesPackage ProvidesClass ProvidesFile NeedsTeXFormat : m o :
ProvidesExplPackage ProvidesExplClass : m m m m : \ExplSyntaxOn
@car : m u{\@nil} : #1
@cdr : m u{\@nil} : #2
@nnil : : \@nil
@namedef : m : \expandafter\def\csname#1\endcsname
@nameuse UseName : m : \csname#1\endcsname
g@addto@macro : : \global\appto
protected@edef : : \edef
protected@xdef : : \xdef
makeatletter : : \catcode64=11\relax
makeatother : : \catcode64=12\relax
@makeother : m : \catcode`#1=12\relax
ExplSyntaxOn : : \catcode95=11\relax\catcode58=11\relax\catcode32=9\relax
ExplSyntaxOff : : \catcode95=8\relax\catcode58=12\relax\catcode32=10\relax
loop : u{\repeat} : \def\iterate{#1\relax\expandafter\iterate\fi}\iterate
@whilenum : u{\do} m : \ifnum#1\relax\@xp\@firstofone\else\@xp\@gobble\fi{#2\@whilenum#1\do{#2}}
value : m : \csname c@#1\endcsname
arabic : m : \number\value{#1}
roman : m : \@roman{\value{#1}}
Roman : m : \@Roman{\value{#1}}
alph : m : \@alph{\value{#1}}
Alph : m : \@Alph{\value{#1}}
@arabic : m : \number#1
inteval : m : \number\numexpr#1\relax
theequation : : \arabic{equation}
thechapter : : \arabic{chapter}
thesection : : \arabic{section}
thesubsection : : \thesection.\arabic{subsection}
numberwithin counterwithin : s o m m : \@addtoreset{#3}{#4}\@nameuse{@prefix\IfBooleanT#1{not}}{#3}{#4}
counterwithout : s m m : \@removefromreset{#2}{#3}\global\@namedef{the#2}{\arabic{#2}}
@prefix : m m : \global\@namedef{the#1}{\@nameuse{the#2}.\arabic{#1}}
@prefixnot : m m :
@tempswatrue : : \let\if@tempswa\iftrue
@tempswafalse : : \let\if@tempswa\iffalse
mathchoice : m m m m : #1
TextOrMath : : \ifmmode\expandafter\@secondoftwo\else\expandafter\@firstoftwo\fi
lefteqn shoveleft shoveright : m : #1
NewCommandCopy RenewCommandCopy DeclareCommandCopy LetLtxMacro : m m : \let#1=#2
DeclareMathSymbol : m m m m : \@forget#1
DeclareMathAccent : m m m m : \@forget#1
DeclareMathAlphabet : m m m m m : \@forget#1
""")
_PACKAGES = table(r"""
xspace : : \space
delimsize : :
pause : o :
newbool newboolean : m : \expandafter\newif\csname if#1\endcsname
providebool provideboolean : m : \@ifundefined{if#1}{\newbool{#1}}{}
setbool setboolean : m m : \csname#1#2\endcsname
booltrue : m : \csname#1true\endcsname
boolfalse : m : \csname#1false\endcsname
notbool : m m m : \ifbool{#1}{#3}{#2}
newtoggle : m : \newbool{toggle@#1}
providetoggle : m : \providebool{toggle@#1}
settoggle : m : \setbool{toggle@#1}
toggletrue : m : \booltrue{toggle@#1}
togglefalse : m : \boolfalse{toggle@#1}
iftoggle : m : \ifbool{toggle@#1}
nottoggle : m : \notbool{toggle@#1}
ifnumequal : m m : \ifnumcomp{#1}={#2}
ifnumless : m m : \ifnumcomp{#1}<{#2}
ifnumgreater : m m : \ifnumcomp{#1}>{#2}
ifdefempty ifdefvoid : m : \ifdefequal{#1}{\empty}
ifdefstring : m : \expandafter\ifstrequal\expandafter{#1}
ifcsdef : m : \expandafter\ifdef\csname#1\endcsname
ifcsundef : : \@ifundefined
notblank : m m m : \ifblank{#1}{#3}{#2}
whiledo : m m : \ifthenelse{#1}{#2\whiledo{#1}{#2}}{}
csdef : : \@namedef
csgdef : : \global\@namedef
csedef : m : \expandafter\edef\csname#1\endcsname
csxdef : : \global\csedef
csuse : : \@nameuse
cslet : m m : \expandafter\let\csname#1\endcsname=#2
letcs : m m : \expandafter\let\expandafter#1\csname#2\endcsname
csletcs : m : \expandafter\letcs\csname#1\endcsname
undef : m : \let#1\undefined
csundef : m : \cslet{#1}\undefined
gappto : : \global\appto
gpreto : : \global\preto
apptocmd : m m m m : \appto#1{#2}
pretocmd : m m m m : \preto#1{#2}
expandonce : m : \unexpanded\expandafter{#1}
docsvlist : : \forcsvlist\do
patchcmd xpatchcmd : o m m m m m : \@distrust#2
pgfmathsetmacro pgfmathtruncatemacro FPeval : m m : \def#1{}\@distrust#1
AtEndPreamble AfterPreamble AfterEndPreamble : : \AtBeginDocument
MakeShortVerb DefineShortVerb lstMakeShortInline : s o m : \@shortverb#3
DeleteShortVerb UndefineShortVerb lstDeleteShortInline : m : \catcode`#1=12\relax
class cssId : m m : #2
defeq coloneq : : \coloneqq
qq qqtext : m : \quad \text{ #1 } \quad
qc : : , \quad
qand : : \quad \text{ and } \quad
qfor qif : : \quad \text{ for } \quad
eqalign displaylines : m : \begin{aligned}#1\end{aligned}
numcases subnumcases : m : \begin{equation}#1\begin{cases}
endnumcases endsubnumcases : : \end{cases}\end{equation}
""")
_ALIASES = {
    "\\bgroup": "{",
    "\\egroup": "}",
    "\\sp": "^",
    "\\sb": "_",
    "\\repeat": "\\fi",
    "\\space": " ",
    "\\@sptoken": " ",
    "\\endgraf": "\\par",
    "\\@@input": "\\input",
    "\\@xp": "\\expandafter",
    "\\kernel@ifnextchar": "\\@ifnextchar",
    "\\new@ifnextchar": "\\@ifnextchar",
    **dict.fromkeys(commands("ifpdf ifpdftex ifPDFTeX ifhmode if@mainmatter"), "\\iftrue"),
    **dict.fromkeys(
        commands("ifxetex ifluatex ifXeTeX ifLuaTeX iftutex ifTUTeX ifvmode ifinner if@compatibility"),
        "\\iffalse",
    ),
}

ONLY_IN_MATHEMATICS = commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi "
    "varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda "
    "Xi Pi Sigma Upsilon Phi Psi Omega ell hbar frac dfrac tfrac binom sqrt sum prod int iint oint "
    "lim limsup liminf max min sup inf arg sin cos tan cot sec csc arcsin arccos arctan sinh cosh "
    "tanh coth exp log ln lg det dim ker deg gcd hom Pr Re Im partial nabla infty cdot cdots times "
    "div pm mp ast star circ otimes oplus odot le leq ge geq ne neq approx sim simeq equiv propto in "
    "to mid top bot perp left right langle rangle lvert rvert lVert rVert vert Vert lfloor rfloor "
    "lceil rceil hat bar vec dot ddot tilde widehat widetilde overline mathbf mathrm mathit mathsf "
    "mathcal operatorname boldsymbol mod bmod pmod implies iff forall exists prime imath jmath "
    "emptyset"
)
_OTHERS = commands(
    "relax par begin end item label ref cite section subsection paragraph footnote caption emph "
    "textbf textit text mbox quad qquad dots ldots underline pdfoutput pdftexversion documentclass "
    "usepackage @nil do a b c d i j k l o r t u v H L O P S aa AA ae AE oe OE ss BooleanTrue "
    "BooleanFalse NoValue"
)


@lru_cache(maxsize=8192)
def standard_meaning(name: str) -> Meaning:
    row = _KERNEL.get(name) or _PACKAGES.get(name)
    return compiled(*row) if row else _ALIASES.get(name, name)


def is_standard(name: str) -> bool:
    """Whether every LaTeX document has this command."""
    return name in _KERNEL or name in ONLY_IN_MATHEMATICS or name in _OTHERS


def is_from_package(name: str) -> bool:
    return name in _PACKAGES
