"""Probability: random variables, expectations and densities. Importing it adds their lowering rules."""

from symverify.prove.probability import densities, rules

__all__ = ["densities", "rules"]
