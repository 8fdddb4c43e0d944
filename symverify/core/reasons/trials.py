"""What may be guessed or doubted while a step is being decided."""

from symverify.core.reasons import Cost, DoubtKind, GuessKind, Weight


class TrialGuess(GuessKind):
    USUAL = Cost.USUAL, "{0}"
    CONSTRAINT = Cost.CONSTRAINT, "{0}"


class TrialDoubt(DoubtKind):
    SLIGHT = Weight.SLIGHT, "{0}"
    SERIOUS = Weight.SERIOUS, "{0}"
