"""The numeric judge: it looks for a counterexample, and shares no algebra with the prover.

Its folders import only those before them: values, points, evaluate, calculus, probability, cases,
premises, search.
"""

from symverify.numeric.search.examination import examine, exhibit, forget
from symverify.numeric.search.probe import Probe
from symverify.numeric.search.search import Effort

__all__ = ["Effort", "Probe", "examine", "exhibit", "forget"]
