"""Signs of a slip in a step that cannot be refuted, each beside a step that does not show them."""

import pytest

from tests.read.reading import judgements

ANNOUNCED = r"Show that \[ \E[z] = %s \] Proof. \[ \E[z] = \frac{2a}{2(a + b)} = \frac{a}{a + b} \]"
BETA = r"\[ y = \int_0^%s u^{a - 1} (1 - u)^{b - 1} du = \frac{\Gamma(a) \Gamma(b)}{\Gamma(a + b)} \]"
LOG_PARTITION = r"\[ \pdv[2]{\log Z}{b} = %s \pdv{}{b} \frac{1}{Z} \pdv{Z}{b} \]"
LABELS = r"\[ s = \sum_{n=1}^N y_n (1 - y_n) = %s \sum_{n=1}^N (y_n - y_n^2) \]"
VARIANCE = r"\[ \operatorname{var}[x] = %s \mathbb{E}[x^2] - \mathbb{E}[x]^2 \]"


@pytest.mark.parametrize(
    ("text", "position", "right", "wrong"),
    [
        pytest.param(ANNOUNCED, 0, r"\frac{a}{a + b}", r"\frac{a}{a - b}", id="not what is derived"),
        pytest.param(BETA, -1, "1", r"\infty", id="a real power of a negative number"),
        pytest.param(LOG_PARTITION, -1, "", "2", id="a factor in another reading"),
        pytest.param(LABELS, -1, "", "2", id="a guess that makes both sides 0"),
        pytest.param(VARIANCE, -1, "", "2", id="a premise that is an identity but for a number"),
    ],
)
def test_the_slip_is_suspect(text, position, right, wrong):
    assert judgements(text % right)[position].verdict in ("proved", "given")
    assert judgements(text % wrong)[position].verdict == "suspect"
