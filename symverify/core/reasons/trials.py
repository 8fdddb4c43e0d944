"""What may be guessed or doubted while a step is being decided."""

from symverify.core.reasons import Cost, DoubtKind, GuessKind, Weight


class TrialGuess(GuessKind):
    SIGN = Cost.USUAL, "{0} {1} {2}"
    ROUNDED = Cost.USUAL, "{0} is rounded"
    HELD_FIXED = Cost.USUAL, "{0} is held fixed as {1} varies"

    NEEDED_SIGN = Cost.CONSTRAINT, "{0} {1} {2}"
    PROPERTY = Cost.CONSTRAINT, "{0} is {1}"
    EQUATION = Cost.CONSTRAINT, "{0}"
    LABEL = Cost.CONSTRAINT, "{0} is {1} or 1"
    COMMUTING = Cost.CONSTRAINT, "{0} and {1} commute"
    INDEPENDENT = Cost.CONSTRAINT, "{0} and {1} are independent"
    NEGLIGIBLE = Cost.CONSTRAINT, "{0} is negligible"
    ALL_ROUNDED = Cost.CONSTRAINT, "its numbers are rounded"
    MIRRORED_ENTRIES = (
        Cost.CONSTRAINT,
        "an entry of the symmetric matrix and its mirror image are one variable",
    )
    SYMMETRISED = Cost.CONSTRAINT, "the derivative by the symmetric matrix is made symmetric"

    SIGN_IN_MODULUS = Cost.SLIP, "{0} {1} {2}, although it stands in |…|"
    SIGN_OF_ROOT = Cost.SLIP, "{0} {1} {2}, which drops a solution"


class TrialDoubt(DoubtKind):
    APPROXIMATION = Weight.SLIGHT, "how close it is meant to be is not said"
    LIKELY = Weight.SLIGHT, "it is a guess that {0}"
    OTHER_READING = Weight.SLIGHT, "it could also be read as {0}, which was not refuted"

    WHOLE_UNKNOWNS = Weight.SLIGHT, "no whole numbers were found that meet its premises"
    GUESSED = Weight.SERIOUS, "it is only a guess that {0}"
    BOTH_VANISH = Weight.SERIOUS, "both sides are 0 if {0}"

    TIED = Weight.SILENCING, "an equation ties {0} to {1}: to let it move, define {0} with :="
    TIED_MEMBERS = Weight.SILENCING, "an equation ties {0} to the others of its kind, which may move with it"
    NO_LIMIT = (
        Weight.SILENCING,
        "an approximation between formulas is checked only in a limit that the text names",
    )
    MAY_BE_CLOSE = Weight.SILENCING, "the sides differ, but it could not be decided whether only by rounding"
