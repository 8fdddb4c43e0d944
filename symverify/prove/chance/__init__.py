"""Probability: random variables, expectations and densities. Importing it adds their lowering rules."""

from symverify.prove.chance import densities, rules

__all__ = ["densities", "rules"]
