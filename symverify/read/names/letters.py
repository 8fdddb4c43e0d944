"""What authors usually mean by each letter. These only order the guesses: a document may say otherwise."""

from __future__ import annotations


def _letters(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Whole numbers.
INDICES = _letters("i j k l m n t")
SPARE_INDICES = _letters("c d p q r s")
"""Indices in a declaration, if they have no other meaning."""
MATRIX_INDICES = _letters("i j k l")
TIMES = _letters("k t")
"""Under `E`, these mean "given all that has happened so far"."""
LAYERS = _letters(r"l \ell")
NEW_INDICES = tuple("ijklmnrs")
"""For an index that we supply, in this order."""
SIZES = _letters("D J K L M N T")
RAISED_QUANTITIES = _letters("D H K L M N")
"""The capitals that are an exponent rather than a label."""
DIMENSIONS = _letters("D K M N d k m n p")
COUNTS = {"i": ("n", "N", "m"), "n": ("N",), "t": ("T",), "k": ("K",)}
"""The upper limits that go with an index."""
BINOMIAL_COUNTS = _letters("N j k m n")
MAY_BE_WHOLE = _letters("K L M N j k l m n p q")
GROWING = _letters("K M N T k m n")
"""What tends to infinity in an order term."""

# Numbers.
COORDINATES = _letters("x y z")
ANGLES = _letters(r"\pi \omega \theta \phi \varphi \Omega")
BASES = _letters(r"e q r \beta \gamma \rho \kappa")
"""What is raised to a power that counts."""
SCALARS = _letters(r"\lambda \eta \gamma \sigma \tau \rho \kappa \alpha \pi N n k t")
OFFSETS = _letters(r"\epsilon \varepsilon \delta c")
"""Small numbers that are added to a square."""
SMALL = (r"\epsilon", r"\varepsilon", "h", r"\delta", r"\eta", "x", "t", "u", "z")
"""What tends to 0 in an order term, the likeliest first."""

# Functions.
FUNCTIONS = _letters(r"f g h F G \phi \varphi \psi \Phi \Gamma \sigma \ell \mathcal{L} \boldsymbol{\phi}")
TRAJECTORIES = _letters("x y u")
"""Variables that are also written as functions, as in `x^2(t)`."""
DIFFERENTIATED = _letters("f g h u v w y F")
"""With a prime, these are a derivative rather than a new name."""
INDEPENDENT_VARIABLES = _letters("x t")
SIGNALS = _letters("f g h")
INTEGRANDS = _letters("f g h p q u v w y F P")
"""Under an integral sign, these are functions even without their argument."""
PARAMETERS = _letters(r"\theta \phi \psi \lambda w")
ALSO_VARIABLES = _letters(r"\sigma \pi")
"""Without a bracket, these are not short for the function of the same letter."""

# Probability.
DENSITIES = _letters(r"p q P \mathbb{P} \mathrm{P} \mathrm{Pr} \mathrm{p}")
DENSITY_FUNCTIONS = _letters(r"f g p q \phi \varphi \rho")
"""Where the text speaks of a density."""
PROBABILITIES = _letters(r"P \mathbb{P} \mathrm{P} \mathbf{P} \mathrm{Pr} \mathrm{Prob}")
EXPECTATIONS = _letters(r"E \mathbb{E} \mathrm{E} \mathbf{E} \mathcal{E}")
RANDOM = _letters("X Y Z")
NOT_RANDOM = _letters(r"\mu \sigma \lambda \alpha \gamma \eta \Sigma a b c")
COEFFICIENTS = _letters(r"\theta \beta")
EVENTS = _letters(r"A B C D E F G H \mathcal{A} \mathcal{B} \mathcal{E}")
PASTS = _letters(r"\mathcal{F} \mathscr{F} \mathcal{G} \mathcal{H} \mathfrak{F}")
INDICATORS = _letters(r"\mathbb{1} \mathbf{1} \mathbb{I} \mathbf{I} \mathrm{I} I 1")

LABELS = _letters("ML LS MAP MLE OLS old new opt min max true obs est pred ref")
"""Raised runs of plain letters that are a label rather than a product."""
UNKNOWNS = frozenset("abcxyz")
"""Letters that are solved for, also where they are whole numbers."""
