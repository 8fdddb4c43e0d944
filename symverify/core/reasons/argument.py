"""What may be guessed or doubted in following the author's argument."""

from symverify.core.reasons import Cost, DoubtKind, GuessKind, Weight


class ArgumentGuess(GuessKind):
    USUAL = Cost.USUAL, "{0}"
    CONSTRAINT = Cost.CONSTRAINT, "{0}"


class ArgumentDoubt(DoubtKind):
    SLIGHT = Weight.SLIGHT, "{0}"
    SERIOUS = Weight.SERIOUS, "{0}"
    ONE_INDEX = Weight.SLIGHT, "{0} is stated for one {1} only; for all of them, use ForAll"
