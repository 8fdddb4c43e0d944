"""What may be guessed or doubted in reading one formula."""

from symverify.core.reasons import Cost, DoubtKind, GuessKind, Weight


class NotationGuess(GuessKind):
    # The classic slips.
    BRACES_GROUP = Cost.SLIP, "braces that print nothing are taken as brackets"
    SUM_TAKES_ALL = Cost.SLIP, "a sum reaches past the last term with its index"
    POWER_MOVES_INSIDE = Cost.SLIP, "the power after {0}(…) is taken as a power of the argument"

    # How far notation reaches.
    MARK_GROUPS = Cost.USUAL, "a box, brace or line groups like brackets"
    SUM_TAKES_ONE = Cost.USUAL, "a sum covers its own term alone"
    PRODUCT_SHORT = Cost.USUAL, "a product ends with the last factor that has its index"
    PRODUCT_LONG = Cost.USUAL, "a product covers all the factors after it"
    SLASH_SHORT = Cost.USUAL, "a slash divides by the next factor alone"
    SLASH_LONG = Cost.USUAL, "a slash divides by all the factors after it"
    ARGUMENT_SHORT = Cost.USUAL, "a function without brackets takes the next factor alone"
    ARGUMENT_LONG = Cost.USUAL, "a function without brackets takes all the factors after it"
    LOGARITHM_LONG = Cost.USUAL, "a logarithm covers the factors after its bracket"
    POWER_OF_ARGUMENT = Cost.USUAL, "a power after a function's bracket belongs to its argument"
    POWER_OF_FUNCTION = Cost.USUAL, "a power after a function's bracket is of the function"
    POWER_OF_AVERAGE = Cost.USUAL, "a power after a bracket is of the average"
    DERIVATIVE_SHORT = Cost.USUAL, "a derivative acts on the next factor alone"
    DERIVATIVE_LONG = Cost.USUAL, "a derivative acts on the whole term"
    DERIVATIVE_OF_DERIVATIVE = Cost.USUAL, "a derivative acts on the next derivative too"
    REMAINDER_OF_SUM = Cost.USUAL, "mod acts on the whole sum before it"
    REMAINDER_OF_TERM = Cost.USUAL, "mod acts on the term before it"

    # What a name is.
    COMMAND = Cost.USUAL, "the undefined command {0} is {1}"
    FUNCTION = Cost.USUAL, "{0} is a function"
    FACTOR = Cost.USUAL, "{0} is a factor"
    VARIABLE = Cost.USUAL, "{0} is a variable"
    REAL_VARIABLE = Cost.CONSTRAINT, "{0} is a real variable"
    EULER = Cost.USUAL, "e is Euler's number"
    PI = Cost.USUAL, "π is the number"
    IMAGINARY = Cost.USUAL, "{0} is the imaginary unit"
    IMAGINARY_ROOT = Cost.USUAL, "the root of a negative number is imaginary"
    IDENTITY = Cost.USUAL, "I is the identity matrix"
    ONES_MATRIX = Cost.USUAL, "a bold 1 is a matrix of ones"
    NOT_KRONECKER = Cost.USUAL, "δ is not Kronecker's"
    EXPECTATION = Cost.USUAL, "E is an expectation"
    LOGISTIC = Cost.USUAL, "σ is the logistic function"
    SPECIAL_FUNCTION = Cost.USUAL, "{0} is the {1}"
    LOG_BASE = Cost.USUAL, "log is to base {0}"
    RATE = Cost.USUAL, "the last parameter of {0} is a rate"
    SHORT_FOR = Cost.USUAL, "{0} is short for {1}"
    NOT_SHORT = Cost.USUAL, "{0} alone is another quantity than {1}"
    EVERY_INDEX = Cost.USUAL, "the formula for {0} holds at every index"
    LEFT_FOLDED = Cost.CONSTRAINT, "{0} depends on nothing else here"
    SAMPLE_MEAN = Cost.USUAL, "a bar is the mean of a family"
    WHOLE = Cost.USUAL, "{0} is a whole number"
    NOT_RANDOM = Cost.USUAL, "{0} {1} not random"
    INDEPENDENT = Cost.USUAL, "the variables that the text draws are independent"
    KNOWN_SO_FAR = Cost.USUAL, "{0} {1} known at that time"

    # Scripts.
    RAISED_EXPONENT = Cost.USUAL, "a raised {0} is an exponent"
    RAISED_TRANSPOSE = Cost.USUAL, "a raised {0} is a transpose"
    BRACKETED_EXPONENT = Cost.USUAL, "a superscript in brackets is an exponent"
    BRACKETED_INDEX = Cost.USUAL, "a superscript in brackets is an index"
    PRIME_TRANSPOSES = Cost.USUAL, "a prime is a transpose"
    PRIME_NAMES = Cost.USUAL, "a prime makes a new name"
    ENTRY_OF_RESULT = Cost.USUAL, "subscripts after an inverse or transpose pick an entry"
    BLOCK = Cost.USUAL, "subscripts after an inverse or transpose name a block"
    OWN_VECTOR = Cost.USUAL, "a bold letter with an index is a vector of its own"
    NO_ENTRY = Cost.USUAL, "{0} is no entry of {1}"

    # Shapes.
    ROWS = Cost.USUAL, "vectors are rows"
    LOOSE_SIZES = Cost.USUAL, "the sizes that the text gives do not hold here"
    DIMENSION = Cost.USUAL, "{0} is the dimension"
    NUMBERS = Cost.USUAL, "{0} {1} here"
    COMMUTING_NUMBERS = Cost.CONSTRAINT, "{0} {1} here, although there are vectors"
    SQUARED_LENGTH = Cost.USUAL, "the square of a vector is its squared length"
    ENTRYWISE_BARS = Cost.USUAL, "bars act on each entry"
    ENTRYWISE_NORM = Cost.USUAL, "a matrix norm is taken over the entries"
    OPERATOR_NORM = Cost.USUAL, "a matrix norm is the operator norm"

    # Ranges.
    RANGE = Cost.USUAL, "{0} runs from {1} to {2}"
    UNNAMED_RANGE = Cost.USUAL, "the range of {0} has no name"
    WHOLE_LINE = Cost.USUAL, "{0} runs over the whole line"
    POSITIVE_HALF = Cost.USUAL, "{0} runs over the positive numbers"
    INDEFINITE = Cost.USUAL, "an integral without limits is indefinite"
    TENDS_TO = Cost.USUAL, "{0} tends to {1}"

    # Numbers and units.
    MIXED_NUMBER = Cost.USUAL, "a whole number before a fraction is added to it"
    WHOLE_TIMES_FRACTION = Cost.CONSTRAINT, "a whole number before a fraction multiplies it"
    DEGREES = Cost.USUAL, "angles are in degrees"
    RADIANS = Cost.USUAL, "angles are in radians"
    MODULO = Cost.USUAL, "numbers are taken modulo {0}"
    UNITS_LABEL = Cost.USUAL, "units only label their numbers"
    UNITS_IGNORED = Cost.CONSTRAINT, "the units are left out"
    BASE_UNITS = Cost.CONSTRAINT, "a number without a unit is in base units"

    # What a brace or a stroke says of its term.
    AS_LABELLED = Cost.USUAL, "{0}, as it is labelled"
    AS_LABELLED_AFTER = Cost.CONSTRAINT, "{0}, which is only a label"

    UNSETTLED = Cost.CONSTRAINT, "{0}"
    """Another guess, in a step whose names are all declared: it may spare the step, but not prove it."""


class NotationDoubt(DoubtKind):
    OPAQUE = Weight.SERIOUS, "{0} is taken as an unknown quantity"
    UNKNOWN_FUNCTION = Weight.SLIGHT, "nothing says what {0} is"
    INCREMENT = Weight.SLIGHT, "{0} is taken as a quantity of its own"
    GUESSED_SHAPE = Weight.SLIGHT, "the shape of {0} is a guess"
    UNFIXED_SIZES = Weight.SERIOUS, "nothing fixes the sizes of its identity, zero or all-ones matrices"
    BARS = Weight.SERIOUS, "the bars may be a determinant or the size of a set"
    MATRIX_NORM = Weight.SLIGHT, "authors differ on this norm of a matrix"
    LAPLACIAN = Weight.SLIGHT, "∇² may be the Laplacian"
    SIZED_IDENTITY = Weight.SERIOUS, "I may be the identity matrix of size {0}"
    HELD_FIXED = Weight.SLIGHT, "{0} is taken not to depend on {1}"

    NOT_AT_ZERO = Weight.SERIOUS, "the formula for {0} may not hold at 0"
    OTHER_INDICES = Weight.SLIGHT, "the formula for {0} may hold at other indices too"
    LEFT_FOLDED = Weight.SERIOUS, "the definition of {0} is too long to write out"
    UNREAD_ASSUMPTION = Weight.SERIOUS, "an assumption about it could not be read here"
    UNFIT_ASSUMPTION = Weight.SERIOUS, "an assumption about it does not fit these shapes"
    VARIES_ALL = Weight.SERIOUS, "`vary` names one entry or member, and was taken to name them all"

    UNKNOWN_VALUES = Weight.SERIOUS, "nothing says what {0} runs over"
    UNKNOWN_COUNT = Weight.SLIGHT, "the range of {0} is not given"
    ALL_VALUES = Weight.SERIOUS, "the values of {0} may be all that it has"
    DOUBLING = Weight.SERIOUS, "1, 2, … may go on with 3 or with 4"
    UNKNOWN_LIMIT = Weight.SLIGHT, "nothing says what {0} tends to"

    CONSTANT_IN_AVERAGE = Weight.SLIGHT, "{0} is taken to be constant in an average"
    UNKNOWN_AVERAGE = Weight.SERIOUS, "nothing says what the average under {0} is"
    UNKNOWN_LAW = Weight.SLIGHT, "nothing says how {0} is distributed"
    RELATED_VARIABLES = Weight.SERIOUS, "the variables {0} may be related in a way that is not stated"
    INSIDE_SUPPORT = Weight.SLIGHT, "{0} is taken inside the range of its values"

    UNKNOWN_CONVERSION = Weight.SERIOUS, "nothing says how {0} and {1} convert"
    UNITS = Weight.SLIGHT, "its units do not agree"
    LABEL = Weight.SERIOUS, "the label of a brace could not be used"
