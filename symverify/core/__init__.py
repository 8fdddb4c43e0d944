"""Expressions, claims, steps and verdicts. Imports the standard library only."""
