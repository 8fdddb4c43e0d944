"""Rounded decimals, and `≈`."""

from dataclasses import replace

import pytest

from symverify.core import expr as x
from tests.check.decide.made_steps import claim_of, judged, unmarked

PAIR = r"\frac{1}{3} \begin{pmatrix} 1 \\ 3 \end{pmatrix} = \begin{pmatrix} %s \\ 1 \end{pmatrix}"


@pytest.mark.parametrize(
    ("math", "verdict"),
    [
        (r"\frac{16}{17.8} = 0.9", "proved"),
        (r"\frac{2}{3} = 0.67", "proved"),
        (r"\frac{2}{3} = 0.66", "proved"),
        (r"-\frac{2}{3} = -0.66", "proved"),
        (r"0.66 = \frac{2}{3}", "proved"),
        (r"\frac{1}{3} = 0.34", "refuted"),
        (r"-\frac{1}{3} = -0.34", "refuted"),
        (r"\frac{2}{3} = 0.65", "refuted"),
        (r"0.1 + 0.2 = 0.4", "refuted"),
        (r"\frac{7}{2} = 3", "refuted"),
        (r"e^{10} = 2.20 \times 10^4", "proved"),
        (r"e^{10} = 2.21 \times 10^4", "refuted"),
        (PAIR % "0.33", "proved"),
        (PAIR % "0.35", "refuted"),
        (r"3 \cdot 0.333 = 2 - 1", "unknown"),
        (r"10 \pi^2 = 99", "unknown"),
    ],
)
def test_a_decimal_is_the_nearest_or_cut_off_except_in_a_claim(math, verdict):
    assert unmarked(math).verdict == verdict
    assert judged(math).verdict == "refuted"


def test_rounding_is_a_condition_and_a_wrong_number_gets_the_right_one():
    assert unmarked(r"\sqrt{2} = 1.41").conditions == (r"\text{1.41 is rounded}",)
    assert unmarked(r"\sqrt{2} = 1.43").repair == "1.41"
    assert judged(r"\frac{1}{2} + \frac{1}{3} = \frac{2}{5}").repair == r"\frac{5}{6}"


def approximately(math, limit=None, **changes):
    claim = claim_of(math, r"let a, x \in \mathbb{R}", r"let n \in \mathbb{N}", **changes)
    relation = claim.relation.replace(sign="approx")
    if limit:
        relation = relation.replace(right=x.Add((relation.right, x.Order(limit[0], *limit))))
    return judged(replace(claim, relation=relation))


@pytest.mark.parametrize(
    ("math", "verdict"),
    [
        (r"25 \pi = 78.54", "proved"),
        (r"25 \pi = 79.3", "proved"),
        (r"25 \pi = 79.4", "suspect"),
        (r"\pi = 3", "proved"),
        (r"\pi = 4", "proved"),
        (r"\pi = 2", "suspect"),
        (r"e^7 = 1000", "proved"),
        (r"e^7 = 1200", "suspect"),
        (r"e^{10} = 2 \times 10^4", "proved"),
        (r"e^{10} = 2 \times 10^3", "suspect"),
        (r"\pi = \frac{22}{7}", "proved"),
        (r"\pi = \frac{13}{4}", "suspect"),
        (r"e^{-10} = 0", "proved"),
        (r"e^{-1} = 0", "unknown"),
        (r"e = 0", "suspect"),
        (r"\sin x = x", "unknown"),
        (r"a + a = 2a", "unknown"),
    ],
)
def test_an_approximation_between_numbers_is_within_one_percent_or_its_last_digit(math, verdict):
    assert approximately(math).verdict == verdict


def test_a_name_is_a_number_where_the_facts_give_it_one():
    assert approximately(r"\pi a^2 = 12.57", given=["a = 2"]).verdict == "proved"
    assert approximately(r"\pi a^2 = 15.27", given=["a = 2"]).repair == "12.57"


AT_ZERO = (x.Symbol("x"), x.ZERO)
LARGE_N = (x.Symbol("n", domain=x.Domain.NATURAL), x.INFINITY)


@pytest.mark.parametrize(
    ("math", "limit", "holds"),
    [
        (r"\sin x = x", AT_ZERO, True),
        (r"\cos x = 1", AT_ZERO, True),
        (r"\cos x = 1 - \frac{x^2}{2}", AT_ZERO, True),
        (r"\cos x = 1 + \frac{x^2}{2}", AT_ZERO, False),
        (r"e^{a x} = 1 + x", AT_ZERO, False),
        (r"\ln x = (x - 1) - \frac{(x - 1)^2}{2}", (x.Symbol("x"), x.ONE), True),
        (r"n \ln(1 + 1/n) = 1 - \frac{1}{2n}", LARGE_N, True),
        (r"n \ln(1 + 1/n) = 1 - \frac{1}{n}", LARGE_N, False),
    ],
)
def test_an_approximation_in_a_named_limit_claims_the_terms_that_it_shows(math, limit, holds):
    assert approximately(math, limit).verdict in (("proved", "tested") if holds else ("suspect",))
