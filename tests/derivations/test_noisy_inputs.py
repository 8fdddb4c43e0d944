"""The two wrong penalties that are easy to write down."""

import pytest
from sympy import Sum

from derivations import noisy_inputs_weight_decay as noisy
from symverify import Expectation, Norm, derivation


@pytest.mark.parametrize(("share", "bias"), [(1, 0), (0.5, 1)], ids=["without the half", "with the bias"])
def test_a_wrong_penalty_is_refuted(share, bias):
    N, n, t = noisy.N, noisy.n, noisy.t

    @derivation
    def wrong(d):
        y, y_noisy = d.use(noisy.expected_squared_error)
        E_D = d.define("E_D", 1 / 2 * Sum((y[n] - t[n]) ** 2, noisy.data))
        d.start(Expectation(1 / 2 * Sum((y_noisy[n] - t[n]) ** 2, noisy.data)))
        d.eq(E_D + share * N * noisy.sigma**2 * (Norm(noisy.w) ** 2 + bias * noisy.w0**2))

    result = wrong.check()[-1]
    assert result.verdict == "refuted"
    assert result.judgement.counterexample.left != result.judgement.counterexample.right
