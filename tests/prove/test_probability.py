"""What the tables of twins cannot show: conditions, facts used, and agreement with the numeric judge."""

from itertools import combinations, permutations

import pytest

import symverify
from symverify.core.evidence import NoProof
from symverify.core.printing import latex
from symverify.prove.form.knowledge import Knowledge
from symverify.prove.form.workspace import Workspace, working_in
from symverify.prove.probability.independence import Independences, Statement, subsets
from tests.corpus.loading import Case
from tests.prove.steps import outcomes_of

REALS = r"let a, b, t, \mu, \sigma \in \mathbb{R}"
GAMMA = [REALS, "assume a > 0", "assume b > 0", r"let G \sim \operatorname{Gamma}(a, b)"]


def test_convergence_is_listed_as_a_condition():
    [proof] = outcomes_of(GAMMA, r"\mathbb{E}[1/G] = b/(a - 1)")
    assert "a - 1 > 0" in map(latex, proof.conditions)


def test_a_mean_that_cannot_converge_says_so():
    [found] = outcomes_of(GAMMA, r"\mathbb{E}[e^{2bG}] = 1")
    assert isinstance(found, NoProof)
    assert "does not converge" in found.reason


@pytest.mark.parametrize(
    ("declare", "math"),
    [
        (["let X, Y, Z random", r"assume X \perp Z", r"assume X \perp Y"], r"\operatorname{Cov}(X, Y) = 0"),
        (["let p density", r"assume x \perp z", r"assume x \perp y"], r"p(x \mid y) = p(x)"),
    ],
)
def test_only_the_independence_that_is_needed_is_credited(declare, math):
    [proof] = outcomes_of(declare, math)
    assert [latex(fact.statement).lower() for fact in proof.facts] == [r"x \perp y"]


@pytest.mark.parametrize(
    ("declare", "math"),
    [
        pytest.param(
            [REALS, r"assume \sigma > 0", r"let x \sim \mathcal{N}(\mu, \sigma^2)"],
            r"\mathbb{E}[(\frac{\partial}{\partial \mu} \ln \mathcal{N}(x \mid \mu, \sigma^2))^2]"
            r" = 1/\sigma^2",
            id="a derivative inside a mean does not move the law",
        ),
        pytest.param(
            [
                r"let D \in \mathbb{N}",
                r"let S, A \in \mathbb{R}^{D \times D} positive definite",
                r"let x \sim \mathcal{N}(\mathbf{0}, S)",
            ],
            r"\nabla_S \mathbb{E}[x^T A x] = A",
            id="the entries of a covariance vary one at a time",
        ),
    ],
)
def test_both_judges_read_a_derivative_alike(declare, math):
    [step] = symverify.check_latex(Case("step", "true", tuple(declare), math).document).results
    assert step.verdict == "proved"


def separated(parents, first, second, given):
    """Whether no path joins them in the moral graph of their ancestors."""
    kept = [first, second, *given]
    for node in kept:
        kept += [parent for parent in parents[node] if parent not in kept]
    edges = {pair for node in kept for pair in permutations([node, *parents[node]], 2)}
    reached = [first]
    for node in reached:
        reached += [b for a, b in edges if a == node and b not in reached and b not in given]
    return second not in reached


@pytest.mark.parametrize("is_positive", [False, True])
def test_the_closure_is_d_separation_on_every_graph_of_four_variables(is_positive):
    nodes = "abcd"
    for edges in subsets(frozenset(combinations(nodes, 2))):
        parents = {node: sorted(a for a, b in edges if b == node) for node in nodes}
        statements = [
            Statement(
                frozenset(node), frozenset(nodes[:k]).difference(parents[node]), frozenset(parents[node]), k
            )
            for k, node in enumerate(nodes)
        ]
        with working_in(Workspace(100_000, Knowledge())):
            known = Independences(statements, is_positive)
            for first, second in combinations(nodes, 2):
                for given in subsets(frozenset(nodes) - {first, second}):
                    found = known.holds(frozenset(first), frozenset(second), given)
                    assert found == separated(parents, first, second, given), (edges, first, second, given)
