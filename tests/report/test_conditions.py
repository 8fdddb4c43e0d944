"""A condition is shown in the author's own terms."""

import pytest

from symverify.core.plaintext import plain_text
from symverify.report.findings import listed
from tests.check.making import MATRICES, REALS, result_of


@pytest.mark.parametrize(
    ("math", "declarations", "shown"),
    [
        ("G G^{-1} u = u", (*MATRICES, "let G := X^T X"), "G is invertible"),
        (r"g(a) s = a", (REALS, "let s := b + c", r"let g(x) := \frac{x}{s}"), "s ≠ 0"),
        (r"\frac{s}{b} b = s", (REALS, "let s := b"), "b ≠ 0"),
    ],
)
def test_defined_names_stay_folded(math, declarations, shown):
    assert listed(result_of(math, *declarations).judgement.conditions) == shown


def test_an_authors_own_spellings_are_shown_as_symbols():
    assert plain_text(r"\left. \bm\theta \pm \big(a + \dots + b\big) \right|") == "θ ± (a + … + b) |"
