"""Which facts a proof cites, and what a step costs among many facts."""

import pytest

from symverify.core.evidence import Proof
from symverify.core.printing import plain
from symverify.prove import prove
from tests.prove.steps import claims_of, verdict_of

NAMES = r"let a, b, c, u, v, w, x, y, z \in \mathbb{R}"
FACTS = ["x + y = 10", "x - y = 2", r"a \le b + x", r"b \le c - y", "u = x^2 + a", r"v \ge u + w", "z = 3 y"]


def cited(math, units):
    [claim] = claims_of([NAMES, *(f"assume {fact}" for fact in FACTS)], math)
    proof = prove(claim, units)
    assert isinstance(proof, Proof)
    return {plain(fact.statement) for fact in proof.facts}


@pytest.mark.parametrize(
    ("math", "facts"),
    [
        ("(x + y)^2 = x^2 + 2 x y + y^2", set()),
        ("2 x = 12", {"x + y = 10", "x - y = 2"}),
        ("z + 3 = 3 (y + 1)", {"z = 3 y"}),
        (r"a \le c + x - y", {"a ≤ b + x", "b ≤ c - y"}),
        (r"a \le c + 2", {"a ≤ b + x", "b ≤ c - y", "x - y = 2"}),
        (r"v - w \ge a", {"v ≥ u + w", "u = x² + a"}),
    ],
)
def test_a_proof_is_cheap_and_cites_only_what_it_needs(math, facts):
    assert cited(math, 5_000) == facts


COMPLEX = r"let z \in \mathbb{C};; let n \in \mathbb{N}"


def test_an_identity_in_a_complex_variable_follows_from_its_real_values():
    assert verdict_of(COMPLEX, r"(z - 1) \sum_{k=0}^n z^k = z^{n+1} - 1") == "proved"


@pytest.mark.parametrize(
    "math", [r"|z|^2 z^n = z^{n+2}", r"\overline{z}^n = z^n", r"\sqrt{z^4} z^n = z^{n+2}"]
)
def test_what_is_not_holomorphic_is_not_continued(math):
    assert verdict_of(COMPLEX, math, 8_000) == "not proved"


def test_an_entropy_of_a_density_may_be_negative():
    assert verdict_of("let p density", r"-\int p(x) \ln p(x) dx \ge 0", 30_000) == "not proved"
