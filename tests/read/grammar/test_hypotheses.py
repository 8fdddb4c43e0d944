"""Events, optima, orders and properties, and what words say of a name."""

import pytest

from symverify.core import expr as x
from symverify.core.printing import latex
from symverify.core.source import InputError
from symverify.core.traverse import contains, walk
from symverify.read.grammar import both_signs
from tests.read.formulas import doubted, guessed, reading, step, tree

a, b, h = map(x.Symbol, "abh")
A, B = x.Event("A"), x.Event("B")
X, Y = x.Random("X"), x.Random("Y")
n = x.Symbol("n", domain=x.Domain.NATURAL)
M = x.Symbol("M", shape=x.Shape(n, n))
w = x.Symbol("w", shape=x.vector(n))
DECLARED = (r"let a, b, h \in \mathbb{R}", r"let M \in \mathbb{R}^{n \times n}", "let X, Y random")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"P(A \cap B^c)", x.Probability(x.And((A, x.Not(B))))),
        (r"\Pr(A \cup B \mid \bar{A})", x.Probability(x.Or((A, B)), (x.Not(A),))),
        (r"\mathbb{P}(X \ge a)", x.Probability(x.Relation(X, ">=", a))),
        (r"\mathbb{E}[Y \mid X = a]", x.Expectation(Y, (x.Relation(X, "=", a),))),
        (r"\sup_{a > 0} a b", x.Optimum(a * b, a, x.Relation(a, ">", x.ZERO), "sup")),
        (r"\arg\min_{w \in \mathbb{R}^n} \|w\|", x.Optimum(x.Norm(w), w, None, "argmin")),
        (r"\lambda_{\max}(M)", x.Eigenvalue(M, "max")),
        (r"\sigma_{\text{min}}(M)", x.SingularValue(M, "min")),
        (r"\operatorname{vec}(M \otimes M)", x.Vec(x.Kronecker(M, M))),
        ("a + o(h)", a + x.Order(h, h, x.ZERO, "o")),
        (r"\Theta(n^2)", x.Order(n**2, n, x.INFINITY, "Theta")),
        ("n O(1/n)", n * x.Order(1 / n, n, x.INFINITY)),
        (r"a + b h + \cdots", x.Add((a, b * h, x.Order(h, h, x.ZERO, "dots")))),
        (r"\gcd(4, 6, 8)", x.call("gcd", x.call("gcd", 4, 6), 8)),
        (r"\sum_{a = \pm 1} a b", x.Neg(x.ONE) * b + x.ONE * b),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_tree(text, expected):
    assert tree(text, *DECLARED) == expected


def test_a_plain_p_of_names_stays_a_density():
    assert isinstance(tree(r"P(A \mid B)"), x.Density)
    assert isinstance(reading(r"P(A \mid B) == P(B^c)").trees[0], x.Probability)


def test_a_threshold_is_not_random():
    found = tree(r"\Pr(|Z - m| \ge t)")
    assert {node.name for node in walk(found) if isinstance(node, x.Random)} == {"Z"}


def test_the_past_settles_what_stands_outside_its_average():
    _, found = step(r"\mathbb{E}_k[x_{k+1}] = x_k", "x_k random")
    assert found.trees[0].given[0].known == (found.trees[1],)
    assert guessed(found) == ["KNOWN_SO_FAR"]


def test_the_text_names_the_limit():
    assert step("y = O(x)", r"x \to \infty")[1].trees[1].point == x.INFINITY
    assert step("y = O(x)")[1].trees[1].point == x.ZERO


def test_the_properties_of_a_function_are_facts():
    found = reading("f(w)", r"let f: \mathbb{R}^n \to \mathbb{R} convex, 2L-smooth")
    traits = [(fact.statement.kind, fact.statement.variable.shape) for fact in found.facts]
    assert traits == [("convex", w.shape), ("smooth", w.shape)]
    assert (latex(found.facts[1].statement.constant), found.trees[0].arguments) == ("2 L", (w,))


@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        (r"f(u) \le f(v) \quad \forall u, v", x.Every),
        (r"\forall u > 0: f(u) > 0", x.Every),
        (r"s_{k+1} \le s_k \text{ for all } k \ge 0", x.ForAll),
        (r"s_1 \ge \dots \ge s_n", x.ForAll),
        (r"f \text{ is $\mu$-strongly convex}", x.Trait),
        (r"Q \text{ positive semidefinite}", x.Has),
        (r"Q \succeq 0", x.Has),
        (r"a = \pm 1", x.Or),
    ],
)
def test_a_statement(statement, kind):
    _, found = step("f(a) = 0", statements=[statement])
    assert type(found.statements[0]) is kind
    assert not {"u", "v"} & found.undeclared.keys()


def test_between_vectors_the_loewner_sign_compares_entries():
    signs = [
        found.relation(link).sign for link, found in (step(r"Q \preceq R"), step(r"\bm{u} \preceq \bm{v}"))
    ]
    assert signs == ["preceq", "<="]
    assert step(r"Q \preceq R")[1].trees[0].shape != x.SCALAR


def test_a_divisor_is_one_whole_number():
    found = reading("d", r"assume d \mid m")
    assert [latex(fact.statement) for fact in found.facts] == [r"m \equiv 0 \pmod{d}"]
    assert found.trees[0].domain is x.Domain.INTEGER


def test_both_signs():
    link, found = step(r"y = a \pm b \mp c")
    assert [latex(one.right) for one in both_signs(found.relation(link))] == ["a + b - c", "a - b + c"]


@pytest.mark.parametrize(
    ("display", "told", "kind"),
    [
        (r"\sigma(a) = 0", r"\sigma reserved", x.Call),
        (r"\Gamma(a) = 0", r"\Gamma reserved", x.Call),
        (r"2 \pi = 0", r"\pi reserved", x.Constant),
        (r"\|u\| = 0", r"\| reserved", x.Norm),
        (r"\mathbb{E}[u Z] = \mathbb{E}[Z]", "u constant", x.Random),
    ],
)
def test_words_bar_a_usual_meaning(display, told, kind):
    def count(found):
        return sum(isinstance(node, kind) for node in walk(found.trees[0]))

    assert count(step(display, told)[1]) == count(step(display)[1]) - 1


def test_words_settle_a_shape():
    display = r"Q R + \operatorname{tr}(S) = R Q"
    assert step("Q R = R Q", "Q, R matrix")[1].trees[0].factors[0].shape != x.SCALAR
    assert step(display, "Q, R number")[1].trees[1] == x.Symbol("R") * x.Symbol("Q")
    assert step("Q = Q", "Q symmetric")[1].trees[0].properties == x.Property.SYMMETRIC


def test_a_function_of_a_variable_has_derivatives():
    _, found = step("u' = u_x", "u function of x")
    assert found.trees == (x.Derivative(x.Apply("u(#)", (x.Symbol("x"),)), x.Symbol("x")),) * 2


def test_a_sample_is_a_fact_only_where_there_is_an_average():
    told = r"X_1, \dots, X_n iid"
    assert [type(fact.statement) for fact in step(r"\mathbb{E}[X_1] = 0", told)[1].facts] == [x.Sample]
    assert not step("X_1 = 0", told)[1].facts


def test_a_stated_vector_has_entries_unless_it_is_iterated():
    told = r"z \in \mathbb{R}^K"
    assert isinstance(step("z_j = 0", told)[1].trees[0], x.Entry)
    assert not contains(step(r"z_{k+1} = z_k - \nabla f(z_k)", told)[1].trees[0], x.Entry)


def test_a_raised_counter_beside_an_optimum_is_an_index():
    assert tree(r"f(x^{k+1}) - f(x^*)").terms[0].arguments[0].name == "x^{#}"


def test_an_optimum_over_an_unnamed_set_is_in_doubt():
    assert doubted(reading(r"\max_q q (1 - q)")) == ["UNKNOWN_VALUES"]
    assert doubted(reading(r"\max_{q \in [0, 1]} q (1 - q)")) == []


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [
        (r"let f: \mathbb{R} \to \mathbb{R} Lipschitz", "needs its constant"),
        (r"let a \in \mathbb{R} convex", "does not go with"),
        (r"assume a > 0 \quad \forall", "needs its variables"),
    ],
)
def test_a_wrong_hypothesis_says_why(declaration, cause):
    with pytest.raises(InputError, match=cause):
        reading("a", declaration)
