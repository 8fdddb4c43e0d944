"""Variables for the tests of scripts, and ways to look at what a derivation records."""

import sympy as sp

import symverify as sv
from symverify.script.conversion import tree
from symverify.script.eager import as_on_the_page
from symverify.script.runtime import evaluated

N, D, n, m, i, j = sp.symbols("N D n m i j", integer=True, positive=True)
a, b, c, h = sp.symbols("a b c h", real=True)
s = sp.Symbol("s", positive=True)
A, B, X = sp.MatrixSymbol("A", D, D), sp.MatrixSymbol("B", D, D), sp.MatrixSymbol("X", N, D)
w, v, t = sp.MatrixSymbol("w", D, 1), sp.MatrixSymbol("v", D, 1), sp.MatrixSymbol("t", N, 1)
r, y, phi = sp.IndexedBase("r", positive=True), sp.IndexedBase("y", real=True), sv.VectorFamily("phi", D)
data, entries = (n, 1, N), (i, 1, D)


def written(function):
    """The tree of an expression inside a derivation."""
    return as_on_the_page(tree(evaluated(function)))


def steps_of(function):
    recording = sv.derivation(function).recording
    assert recording.problems == ()
    return recording.passage.steps


def last_claim(function):
    return steps_of(function)[-1].readings[0].claims[0]


def problem_of(function):
    (problem,) = sv.derivation(function).recording.problems
    return problem
