"""What each command and word is, and the one spelling that stands for its synonyms."""

from __future__ import annotations

from symverify.core import expr as x
from symverify.core.functions import FUNCTIONS


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def _synonyms(table: dict[str, str]) -> dict[str, str]:
    return {other: usual for usual, others in table.items() for other in others.split()}


GREEK = _commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi "
    "pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi "
    "Sigma Upsilon Phi Psi Omega ell hbar imath jmath aleph wp digamma "
    "varGamma varDelta varTheta varLambda varXi varPi varSigma varUpsilon varPhi varPsi varOmega"
)

SYNONYMS = _synonyms(
    {
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac \flatfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\le": r"\leq \leqslant \leqq",
        r"\ge": r"\geq \geqslant \geqq",
        r"\ne": r"\neq",
        "<": r"\lt",
        ">": r"\gt",
        r"\approx": r"\simeq \approxeq \cong",
        r"\to": r"\rightarrow \longrightarrow",
        r"\downarrow": r"\searrow",
        r"\uparrow": r"\nearrow",
        r"\dots": r"\ldots \cdots \dotsb \dotsc \dotsm \dotso \hdots \vdots \ddots",
        r"\cdot": r"\cdotp \centerdot \bullet \vdot",
        "*": r"\ast",
        "/": r"\slash",
        r"\preceq": r"\preccurlyeq",
        r"\succeq": r"\succcurlyeq",
        r"\sharp": r"\#",
        r"\degree": r"\textdegree °",
        r"\$": r"\textdollar \dollar",
        r"\pounds": r"\textsterling £",
        r"\euro": r"\texteuro €",
        r"\setminus": r"\backslash \smallsetminus",
        r"\dagger": r"\dag",
        r"\underline": r"\underbar \uline",
        r"\utilde": r"\undertilde",
        r"\check": r"\widecheck",
        r"\boxed": r"\Aboxed",
        r"\cancel": r"\bcancel \xcancel",
        r"\emptyset": r"\varnothing",
        r"\bigcap": r"\bigwedge",
        r"\bigcup": r"\bigvee",
        ":": r"\colon",
        r"\top": r"\intercal",
        r"\perp": r"\bot \indep \independent \Perp \upmodels",
        "|": r"\vert",
        r"\|": r"\Vert \parallel",
        r"\mid": r"\given",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "[": r"\lbrack \llbracket",
        "]": r"\rbrack \rrbracket",
        "(": r"\lparen",
        ")": r"\rparen",
        r"\land": r"\wedge",
        r"\lor": r"\vee",
        r"\neg": r"\lnot",
        r"\nabla": r"\grad \triangledown \bigtriangledown",
        r"\epsilon": r"\eps",
        r"\hat": r"\widehat",
        r"\tilde": r"\widetilde",
        r"\bar": r"\overline \widebar \overbar",
        r"\vec": r"\overrightarrow",
        r"\mathbf": r"\boldsymbol \bm \pmb \bf \textbf \mathbfit \symbf \bold \boldmath \vb \mathbold",
        r"\mathbb": r"\mathds \mathbbm \Bbb",
        r"\mathcal": r"\cal",
        r"\mathrm": r"\rm \mathup",
        r"\mathsf": r"\sf",
        r"\mathtt": r"\tt",
        r"\mathit": r"\it \mathnormal",
        r"\text": r"\textrm \textit \textsf \texttt \textnormal \textup \textsc \mbox \hbox \emph \fbox",
        r"\pdv": r"\partialderivative \pderivative",
        r"\dv": r"\derivative \odv",
        r"\\": r"\cr \newline",
        "_": r"\_",
    }
)

USUAL_MACROS = _synonyms(
    {
        r"\mathbb{E}": r"\E \EE \Ex \Exp \Expect \expect",
        r"\mathbb{R}": r"\R \RR \Reals \reals \Real",
        r"\mathbb{N}": r"\N \NN",
        r"\mathbb{Z}": r"\Z \ZZ",
        r"\mathbb{C}": r"\C \CC",
        r"\mathbb{P}": r"\P \PP \Prob \prob",
        r"\mathbb{1}": r"\ind \indicator",
        r"\mathrm{d}": r"\diff \dd \dif \ud \differential",
        r"\mathrm{T}": r"\T \transpose \tran \trans",
    }
)
"""The letters that these commands usually stand for, in a document that never defines them."""

GAPS = _commands("quad qquad enspace thinspace medspace thickspace space , ; : >") | {"\\ "}
THIN_GAPS = GAPS - _commands("quad qquad") | {r"\!"}
INVISIBLE = _commands(
    "! displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag allowbreak strut "
    "mathstrut middle big Big bigg Bigg bigm Bigm biggm Biggm small footnotesize scriptsize tiny large Large "
    "normalsize hfill hline qedhere protect relax negthinspace negmedspace displaybreak qty quantity /"
) | {"&", "\\\\"}
OPENING_SIZES = _commands("left bigl Bigl biggl Biggl mleft")
CLOSING_SIZES = _commands("right bigr Bigr biggr Biggr mright")
DROPPED_WITH_ARGUMENT = _commands("label tag hspace vspace phantom hphantom vphantom color mspace")
WRAPPERS = _commands(
    "ensuremath mathop mathrel mathbin mathord smash mathclap mathllap mathrlap alert lefteqn shoveleft "
    "shoveright"
)
WRAPPERS_WITH_OPTION = _commands("textcolor colorbox mathcolor")
BRACES = _commands("underbrace overbrace underbracket overbracket")
FONTS = _commands("mathbf mathbb mathcal mathscr mathfrak mathrm mathit mathsf mathtt")
FONT_SWITCHES = _commands("bf rm cal it sf tt boldmath")
ACCENTS = _commands(
    "hat tilde bar vec dot ddot dddot check breve mathring acute grave underline utilde overleftarrow"
)
FENCE_COMMANDS = {
    r"\abs": "|",
    r"\norm": r"\|",
    r"\expval": r"\langle",
    r"\ev": r"\langle",
    r"\pqty": "(",
    r"\bqty": "[",
    r"\Bqty": r"\{",
    r"\floor": r"\lfloor",
    r"\ceil": r"\lceil",
}
CLOSERS = {
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    r"\langle": r"\rangle",
    r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil",
    r"\lvert": r"\rvert",
    r"\lVert": r"\rVert",
}
MATRIX_ENVIRONMENTS = frozenset(
    "matrix pmatrix bmatrix Bmatrix vmatrix smallmatrix psmallmatrix bsmallmatrix array".split()
)

RELATIONS: dict[str, x.Sign] = {
    "=": "=",
    r"\ne": "!=",
    "<": "<",
    r"\le": "<=",
    ">": ">",
    r"\ge": ">=",
    r"\propto": "propto",
    r"\approx": "approx",
    r"\preceq": "preceq",
    r"\prec": "prec",
    r"\succeq": "succeq",
    r"\succ": "succ",
}
DEFINING = _commands("coloneqq coloneq triangleq equiv doteq")
DIFFERENTIALS = ("d", r"\mathrm{d}")
SEPARATORS = frozenset({",", ";", ":", r"\mid", r"\|"})
ADDING = frozenset({"+", "-", r"\pm", r"\mp"})
MULTIPLYING = frozenset({r"\cdot", r"\times", "*", "."})
UNKNOWN_PRODUCTS = _commands("otimes oplus circ star circledast oslash cup cap setminus land lor")
CURRENCIES = {r"\$": "$", r"\pounds": "£", r"\euro": "€", "¥": "¥", "₹": "₹"}
BIG_OPERATORS = _commands("sum prod int iint iiint oint")
TRANSPOSES = frozenset({"T", r"\top", r"\mathrm{T}", r"\mathbf{T}"})
MARKS = frozenset({"*", r"\star", "+", "-", r"\dagger", r"\circ", r"\perp"})
"""Superscripts that make a new name."""

FUNCTION_WORDS = {spelling: f.name for f in FUNCTIONS.values() for spelling in f.spellings}
OPERATOR_WORDS = _synonyms(
    {
        "tr": "tr Tr trace Trace",
        "det": "det Det",
        "logdet": "logdet",
        "diag": "diag Diag",
        "vec": "vec Vec",
        "softmax": "softmax Softmax",
        "Var": "Var var VAR Variance",
        "Cov": "Cov cov COV Covariance",
        "KL": "KL",
        "lim": "lim",
        "argmax": "argmax",
        "argmin": "argmin",
        "sup": "sup",
        "inf": "inf",
        "limsup": "limsup",
        "liminf": "liminf",
    }
)
WORD_COMMANDS = frozenset({*FUNCTION_WORDS, *OPERATOR_WORDS, *"arg Pr rank dim ker deg lg const".split()})
"""Commands that print their own name."""
CONSTANT_WORDS = frozenset({"const", "constant", "constants", "cst", "Const", "cte"})
BARE_WORDS = frozenset(
    {*FUNCTION_WORDS, *OPERATOR_WORDS, *CONSTANT_WORDS}
    | set("Pr old new MAP MLE OLS RSS MSE SSE ELBO".split())
)
"""Runs of plain letters that are one word rather than a product."""
CONNECTIVES = frozenset(
    "if for when and or not otherwise else where with is are since so then all subject s.t as by from such "
    "whenever elsewhere o.w o/w i.e hence thus because in on at to".split()
)

_LAWS: tuple[tuple[x.Law, int, str], ...] = (
    ("Normal", 2, r"\mathcal{N} N \mathrm{N} \mathbb{N} Normal Gaussian"),
    ("Uniform", 2, r"Uniform Unif U \mathcal{U} \mathrm{U}"),
    ("Bernoulli", 1, "Bernoulli Bern Ber"),
    ("Binomial", 2, "Binomial Bin Binom"),
    ("Poisson", 1, "Poisson Pois Poi"),
    ("Exponential", 1, "Exponential Exp Expo"),
    ("Gamma", 2, r"Gamma Gam Ga \Gamma"),
    ("Beta", 2, "Beta"),
    ("Laplace", 2, "Laplace Lap"),
    ("Cauchy", 2, "Cauchy"),
)
LAWS = {spelling: (law, count) for law, count, spellings in _LAWS for spelling in spellings.split()}
PROPERTIES = {
    "symmetric": x.Property.SYMMETRIC,
    "invertible": x.Property.INVERTIBLE,
    "nonsingular": x.Property.INVERTIBLE,
    "positive definite": x.Property.POSITIVE_DEFINITE,
    "positive semidefinite": x.Property.POSITIVE_SEMIDEFINITE,
    "idempotent": x.Property.IDEMPOTENT,
    "orthogonal": x.Property.ORTHOGONAL,
    "diagonal": x.Property.DIAGONAL,
}
