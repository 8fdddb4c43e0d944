"""The numeric judge: it looks for a counterexample, and shares no algebra with the prover."""

from symverify.numeric.calculus import rules  # noqa: F401 (registers the rules for sums, integrals and limits)
from symverify.numeric.search.examination import examine, exhibit
from symverify.numeric.search.probe import Probe
from symverify.numeric.search.search import Effort

__all__ = ["Effort", "Probe", "examine", "exhibit"]
