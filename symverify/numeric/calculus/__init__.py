"""The values of sums, integrals, series and limits at a point."""

from symverify.numeric.calculus import derivatives, finite, limits, optima, rules  # noqa: F401 (rules)
