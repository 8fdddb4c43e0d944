"""Any formula is read or refused, and a printed tree is read back as itself."""

from hypothesis import given, settings
from hypothesis import strategies as st

from symverify.core import expr as x
from symverify.core.printing import latex
from symverify.core.source import InputError
from symverify.read.grammar import declare, read_head
from symverify.read.scan.tokens import tokenize
from tests.read.formulas import reading, scope_of, tree

SEEDED = settings(max_examples=200, derandomize=True, deadline=None, database=None)
DECLARED = (
    r"let N \in \mathbb{N}",
    r"let a, b, s, u_i \in \mathbb{R}",
    r"let \mathbf{w} \in \mathbb{R}^N",
    r"let \mathbf{A} \in \mathbb{R}^{N \times N}",
    r"let f: \mathbb{R} \to \mathbb{R}",
)

LEAVES = r"""
a b x y i j n N T A e d p q f E I D O u_i x_{ij} w_0 x^{(i)} \mathbf{w} \mathbf{A} \mathbf{I} \mathbf{0}
\pi \sigma \delta \Gamma \mathbb{E} \mathbb{R} \mathbb{1} \mathcal{N} 0 1 2 0.5 + - / \cdot , ; : | \mid
\| ' ! = < \le \in \sim \to \perp \dots \infty \sum \prod \int dx \lim \max \ln \exp \sin \det \nabla
\partial \mathrm{KL} \mathrm{Var} \mathrm{diag} \text{const} \text{if} \, \top
""".split()
SHAPES = r"""
(#) [#] \{#\} {#} _{#} ^{#} |#| \|#\| \frac{#}{#} \sqrt{#} \bar{#} \pdv{#}{#} \frac{d#}{d#} \langle#\rangle
\left.#\right|_{#} \sum_{#}^{#} \int_{#} \mathbb{E}_{#}[#] p(#) \begin{cases}#&#\end{cases}
\begin{bmatrix}#\\#\end{bmatrix}
""".split()


def filled(shape, parts):
    for part in parts:
        shape = shape.replace("#", f" {part} ", 1)
    return shape


def runs(pieces):
    return st.lists(pieces, min_size=1, max_size=4).map(" ".join)


FORMULAS = runs(
    st.recursive(
        st.sampled_from(LEAVES),
        lambda inner: st.builds(filled, st.sampled_from(SHAPES), st.tuples(runs(inner), runs(inner))),
        max_leaves=8,
    )
)


@SEEDED
@given(FORMULAS, st.sampled_from([(), DECLARED]))
def test_any_formula_is_read_or_refused_at_a_place(text, declarations):
    try:
        read_head(scope_of(*declarations), tokenize(text))
        found = reading(text, *declarations)
    except InputError as error:
        assert error.span is not None or "missing" in error.message
    else:
        assert all(latex(one.trees[0]) for one in (found, *found.alternatives()))


@SEEDED
@given(
    st.sampled_from(["let", "assume", "vary"]),
    FORMULAS,
    st.sampled_from([r"\in", ":=", r"\sim", ":", ">"]),
    FORMULAS,
)
def test_any_declaration_is_taken_or_changes_nothing(keyword, left, sign, right):
    scope = scope_of(*DECLARED)
    before = dict(vars(scope))
    try:
        declare(scope, tokenize(f"{keyword} {left} {sign} {right}"))
    except InputError:
        assert vars(scope) == before


a, b, s = map(x.Symbol, "abs")
N, i = x.Symbol("N", domain=x.Domain.NATURAL), x.Symbol("i", domain=x.Domain.INTEGER)
w, A = x.Symbol(r"\mathbf{w}", shape=x.vector(N)), x.Symbol(r"\mathbf{A}", shape=x.Shape(N, N))
SCALARS = [a, b, s, x.TWO, x.PI, x.Trace(A), x.Determinant(A), x.Norm(w), x.Mul((x.Transpose(w), A, w))]


def compounds(inner):
    return st.one_of(
        st.builds(lambda *terms: x.Add(terms), inner, inner),
        st.builds(lambda *factors: x.Mul(factors), inner, inner),
        st.builds(x.Neg, inner),
        st.builds(x.Div, inner, inner),
        st.builds(x.Power, inner, inner),
        st.builds(x.Root, inner),
        st.builds(x.call, st.sampled_from(["exp", "log", "sin", "abs", "gamma", "factorial"]), inner),
        st.builds(lambda value: x.Apply("f(#)", (value,)), inner),
        st.builds(lambda factor: x.Sum(x.Mul((x.Symbol("u_{#}", (i,)), factor)), i, x.ONE, N), inner),
        st.builds(lambda body: x.Integral(body, s, a, b), inner),
        st.builds(lambda body: x.Derivative(body, a), inner),
        st.builds(lambda body: x.Limit(body, s, x.ZERO), inner),
    )


def flattened(node):
    """A product within a product, and a sum that opens a sum, are printed without brackets."""
    node = node.map(flattened)
    if isinstance(node, x.Add) and isinstance(node.terms[0], x.Add):
        return x.Add((*node.terms[0].terms, *node.terms[1:]))
    if not isinstance(node, x.Mul):
        return node
    return x.Mul(tuple(g for f in node.factors for g in (f.factors if isinstance(f, x.Mul) else (f,))))


@SEEDED
@given(st.recursive(st.sampled_from(SCALARS), compounds, max_leaves=8))
def test_a_printed_tree_is_read_back(original):
    assert flattened(tree(latex(original), *DECLARED)) == flattened(original)
