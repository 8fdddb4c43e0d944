"""What may be guessed or doubted in following the author's argument."""

from symverify.core.reasons import Cost, DoubtKind, GuessKind, Weight


class ArgumentGuess(GuessKind):
    AS_DEFINED = Cost.USUAL, "{0} is as defined {at}"
    SAME_NAME = Cost.USUAL, "{0} is {1}"
    SAMPLE_MEAN = Cost.USUAL, "{0} is a mean"
    SPECIAL_VALUE = Cost.USUAL, "{0} is the value of {1}"
    STILL_HOLDS = Cost.USUAL, "{0}, as said {at}"
    CASE_STILL_HOLDS = Cost.CONSTRAINT, "{0}, as said {at}"
    ONLY_VARIES = Cost.USUAL, "only {0} varies"
    LOGARITHMS_PROPORTIONAL = Cost.USUAL, "∝ between logarithms drops an added constant"
    NEW_CONSTANT = Cost.USUAL, "each {0} is a new constant"
    FACTOR_FORGOTTEN = Cost.SLIP, "the factor {0}, which ∝ dropped {at}, is left out"


class ArgumentDoubt(DoubtKind):
    DENIED = Weight.SILENCING, "the text denies it, or only asks about it"
    NEGLECTED = Weight.SILENCING, "the text neglects some terms"
    TERMS_VANISH = Weight.SILENCING, "the text gives a reason for dropping a term, which could not be used"
    UNUSED_PROPERTY = Weight.SILENCING, "the text gives {0} a property that could not be used"
    NEW_VALUE = Weight.SILENCING, "it may give {0} a new value"
    MISTYPED_DECLARATION = Weight.SERIOUS, "a declaration of {0} could not be read"
    UNCERTAIN_ROWS = Weight.SERIOUS, "the rows of this display could be joined in another way"
    NOT_ASSERTED = Weight.SERIOUS, "it may be a new equation, which the text does not derive"
    UNDEFINED = Weight.SERIOUS, "{0} is never defined"
    UNKNOWN_QUANTITY = Weight.SERIOUS, "nothing is known of {0}"
    UNUSED_STATEMENT = Weight.SERIOUS, "what is said of {0} {at} could not be used"
    LOST_PREMISE = Weight.SERIOUS, "the equation {at} could not be used"
    UNREAD_PREMISE = Weight.SERIOUS, "the statement that it follows from could not be read"
    APPROXIMATED = Weight.SERIOUS, "the text speaks of an approximation"
    UNUSED_REASON = Weight.SERIOUS, "it may rest on something that the text refers to"
    UNCLEAR_VARIABLES = Weight.SERIOUS, "nothing says what the constant must be free of"
    GUESSED_SHAPE = Weight.SERIOUS, "the shape of {0} is a guess"
    OLD_DEFINITION = Weight.SERIOUS, "{0} may no longer be as defined {at}"
    STRAY_NAME = Weight.SLIGHT, "{0} appears from nowhere"
    DESCRIBED = Weight.SLIGHT, "the words on {0} {at} were not all understood"
    LOOSE_DEFINITION = Weight.SLIGHT, "{0} may no longer be as defined {at}"
    AFTER_APPROXIMATION = Weight.SLIGHT, "it follows an approximation"
    MORE_GROUNDS = Weight.SLIGHT, "it may rest on more than the equations before it"
    LOOSE_CONSTANT = Weight.SLIGHT, "the constant may hold more than was assumed"
    ONE_INDEX = Weight.SLIGHT, "{0} is stated for one {1} only; for all of them, use ForAll"
