"""The values of expectations and densities at a point, exactly or by simulation."""

from symverify.numeric.probability import densities, expectations  # noqa: F401 (rules)
