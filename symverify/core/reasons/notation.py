"""What may be guessed or doubted in reading one formula."""

from symverify.core.reasons import Cost, DoubtKind, GuessKind, Weight


class NotationGuess(GuessKind):
    PARSE = Cost.USUAL, "{0}{at}"
    USUAL = Cost.USUAL, "{0}"
    CONSTRAINT = Cost.CONSTRAINT, "{0}"


class NotationDoubt(DoubtKind):
    SLIGHT = Weight.SLIGHT, "{0}"
    SERIOUS = Weight.SERIOUS, "{0}"
