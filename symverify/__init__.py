"""Check mathematical derivations step by step."""

from importlib import import_module

from symverify.version import __version__

TYPE_CHECKING = False  # Importing `typing` for it would be most of the cost of importing this package.
if TYPE_CHECKING:
    from symverify.api import Report as Report
    from symverify.api import check_latex as check_latex
    from symverify.api import check_many as check_many
    from symverify.api import check_paths as check_paths
    from symverify.check import Settings as Settings
    from symverify.core.verdict import Verdict as Verdict
    from symverify.formulas import monte_carlo as monte_carlo
    from symverify.formulas import to_numpy as to_numpy
    from symverify.interactive import Derivation as Derivation
    from symverify.interactive import check_claim as check_claim
    from symverify.interactive import derivation as derivation
    from symverify.interactive import main as main
    from symverify.script.distributions import Bernoulli as Bernoulli
    from symverify.script.distributions import Beta as Beta
    from symverify.script.distributions import Binomial as Binomial
    from symverify.script.distributions import Cauchy as Cauchy
    from symverify.script.distributions import Exponential as Exponential
    from symverify.script.distributions import Gamma as Gamma
    from symverify.script.distributions import Laplace as Laplace
    from symverify.script.distributions import Normal as Normal
    from symverify.script.distributions import Poisson as Poisson
    from symverify.script.distributions import Random as Random
    from symverify.script.distributions import Uniform as Uniform
    from symverify.script.hypotheses import ArgMax as ArgMax
    from symverify.script.hypotheses import ArgMin as ArgMin
    from symverify.script.hypotheses import Concave as Concave
    from symverify.script.hypotheses import Convex as Convex
    from symverify.script.hypotheses import Decreasing as Decreasing
    from symverify.script.hypotheses import Exists as Exists
    from symverify.script.hypotheses import ForAll as ForAll
    from symverify.script.hypotheses import Increasing as Increasing
    from symverify.script.hypotheses import Infimum as Infimum
    from symverify.script.hypotheses import Lipschitz as Lipschitz
    from symverify.script.hypotheses import Maximises as Maximises
    from symverify.script.hypotheses import Maximum as Maximum
    from symverify.script.hypotheses import Minimises as Minimises
    from symverify.script.hypotheses import Minimum as Minimum
    from symverify.script.hypotheses import Smooth as Smooth
    from symverify.script.hypotheses import StronglyConvex as StronglyConvex
    from symverify.script.hypotheses import Supremum as Supremum
    from symverify.script.notation import Binary as Binary
    from symverify.script.notation import BinaryFamily as BinaryFamily
    from symverify.script.notation import Column as Column
    from symverify.script.notation import Entry as Entry
    from symverify.script.notation import Indicator as Indicator
    from symverify.script.notation import Inner as Inner
    from symverify.script.notation import MatrixFamily as MatrixFamily
    from symverify.script.notation import MaxEigenvalue as MaxEigenvalue
    from symverify.script.notation import MinEigenvalue as MinEigenvalue
    from symverify.script.notation import Norm as Norm
    from symverify.script.notation import Prime as Prime
    from symverify.script.notation import ReLU as ReLU
    from symverify.script.notation import Row as Row
    from symverify.script.notation import Stack as Stack
    from symverify.script.notation import Vec as Vec
    from symverify.script.notation import VectorFamily as VectorFamily
    from symverify.script.notation import VectorFunction as VectorFunction
    from symverify.script.notation import const as const
    from symverify.script.notation import logit as logit
    from symverify.script.notation import normal_cdf as normal_cdf
    from symverify.script.notation import normal_pdf as normal_pdf
    from symverify.script.notation import sigmoid as sigmoid
    from symverify.script.notation import softplus as softplus
    from symverify.script.probability import IID as IID
    from symverify.script.probability import KL as KL
    from symverify.script.probability import Cov as Cov
    from symverify.script.probability import Density as Density
    from symverify.script.probability import Event as Event
    from symverify.script.probability import EventFamily as EventFamily
    from symverify.script.probability import Expectation as Expectation
    from symverify.script.probability import Independent as Independent
    from symverify.script.probability import Probability as Probability
    from symverify.script.probability import Var as Var

_NAMES_BY_MODULE = {
    "api": "Report check_latex check_many check_paths",
    "check": "Settings",
    "core.verdict": "Verdict",
    "formulas": "monte_carlo to_numpy",
    "interactive": "Derivation check_claim derivation main",
    "script.distributions": "Bernoulli Beta Binomial Cauchy Exponential Gamma Laplace Normal Poisson "
    "Random Uniform",
    "script.hypotheses": "ArgMax ArgMin Concave Convex Decreasing Exists ForAll Increasing Infimum "
    "Lipschitz Maximises Maximum Minimises Minimum Smooth StronglyConvex Supremum",
    "script.notation": "Binary BinaryFamily Column Entry Indicator Inner MatrixFamily MaxEigenvalue "
    "MinEigenvalue Norm Prime ReLU Row Stack Vec VectorFamily VectorFunction const logit normal_cdf "
    "normal_pdf sigmoid softplus",
    "script.probability": "IID KL Cov Density Event EventFamily Expectation Independent Probability Var",
}
_EXPORTS = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}
__all__ = ["__version__", *_EXPORTS]


def __getattr__(name: str) -> object:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
