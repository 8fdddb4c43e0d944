"""The numeric judge: it looks for a counterexample, and shares no algebra with the prover."""

from symverify.numeric import analysis  # noqa: F401 (registers the rules for sums, integrals and limits)
from symverify.numeric.examination import examine
from symverify.numeric.probe import Probe
from symverify.numeric.search import Effort

__all__ = ["Effort", "Probe", "examine"]
