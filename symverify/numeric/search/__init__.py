"""Trials, the search for a counterexample, and shrinking one that was found."""
