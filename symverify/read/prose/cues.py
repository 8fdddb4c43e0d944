"""What a phrase can say about a formula."""

import enum


class Cue(enum.Enum):
    """A statement has one *stance*, from the phrase that leads into it, and its sentence's other cues."""

    # Stances.
    DEFINES = "defines"
    SUPPOSES = "supposes"
    CHOOSES = "chooses"
    """Gives a free name a value: "taking x = 2"."""
    POSES = "poses"
    """An equation is to be solved."""
    CONDITION = "condition"
    """It holds for its own sentence: "if x > 0"."""
    EXPLAINS = "explains"
    """A "where" clause."""
    REASON = "reason"
    CITES = "cites"
    ANNOUNCES = "announces"
    """It is to be shown next."""
    ASSERTS = "asserts"
    CONCLUDES = "concludes"
    REWRITES = "rewrites"
    STATES = "states"
    """It is put down with no more than "is" or "satisfies"."""
    DENIES = "denies"
    ASKS = "asks"

    # Cues of a whole sentence.
    OPERATES = "operates"
    """It names an operation on what came before: "dividing by 3"."""
    SIMPLIFIES = "simplifies"
    """That operation changes no value: "expanding the left side"."""
    OTHER_CASE = "other_case"
    """A lone "or" joins its formulas to those before."""
    ASSUMES = "assumes"
    """What it lays down is one case, even where that looks like a definition."""
    CONSTRAINS = "constrains"
    """It constrains an optimum, and so does not bind the variables of a Lagrangian."""
    SETS_ZERO = "sets_zero"
    SOLVES = "solves"
    """It gives the solution of an equation."""
    SETS_TASK = "sets_task"
    """It sets a problem, so what it supposes holds for the solution."""
    SEEKS_ROOTS = "seeks_roots"
    RENAMES = "renames"
    """A name gets a new meaning, or something else is supposed instead."""
    UPDATES = "updates"
    LISTS = "lists"
    """Several equations stand side by side."""
    ADDS = "adds"
    """What it supposes holds beside what was supposed before."""
    GENERALISES = "generalises"
    DIFFERENTIATES = "differentiates"
    DENSITY = "density"
    """It speaks of a distribution, so that `f(x) = ...` may give its density."""
    EXISTS = "exists"
    OTHER_BASE = "other_base"
    APPROXIMATES = "approximates"
    NEGLECTS = "neglects"
    VANISHES = "vanishes"
    RETRACTS = "retracts"
    """It denies the formula before it."""
    REFERS = "refers"
    """It leans on a result or a constraint that it does not write down."""
    MASK = "mask"
    """A phrase that only looks like a cue: "naive Bayes"."""


STANCES = frozenset(list(Cue)[: list(Cue).index(Cue.OPERATES)])
IMPOSING = frozenset({Cue.DEFINES, Cue.SUPPOSES, Cue.CHOOSES, Cue.POSES, Cue.CONDITION, Cue.EXPLAINS})
"""The stances under which a statement is laid down, rather than found."""
DERIVING = frozenset({Cue.CONCLUDES, Cue.REWRITES})
DISOWNING = frozenset({Cue.DENIES, Cue.ASKS})
