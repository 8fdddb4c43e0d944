"""Steps with chosen readings and doubts, so that these tests do not depend on how prose is read."""

from dataclasses import replace

from symverify.check import judge
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.reasons import Cost, Doubt, DoubtKind, Guess, GuessKind, Weight
from symverify.core.step import Reading
from symverify.core.traverse import free_symbols
from tests.check.making import REALS, steps_of


class Guessed(GuessKind):
    USUAL = Cost.USUAL, "{0}"
    CONSTRAINT = Cost.CONSTRAINT, "{0}"
    SLIP = Cost.SLIP, "{0}"


class Doubted(DoubtKind):
    SLIGHT = Weight.SLIGHT, "{0}"
    MODERATE = Weight.MODERATE, "{0}"
    SERIOUS = Weight.SERIOUS, "{0}"
    SILENCING = Weight.SILENCING, "{0}"


MEANING = Guess(Guessed.USUAL, ("σ is the logistic function",), r"let \sigma(a) := 1")
CONSTRAINT = Guess(Guessed.CONSTRAINT, ("P is symmetric",), "let P symmetric")
SLIP = Guess(Guessed.SLIP, ("the braces are brackets",))
NOT_ASSERTED = Doubt(Doubted.SERIOUS, ("the text does not assert it",))


def doubt_about(*names):
    return Doubt(Doubted.SERIOUS, (f"nothing is known of {names}",), "let it be", frozenset(names))


def claim_of(math, *declarations, given=(), basis=Basis.PREMISE):
    declarations = declarations or (REALS,)
    claim = steps_of(math, *declarations)[-1].readings[0].claims[0]
    facts = tuple(Fact(claim_of(one, *declarations).relation, basis) for one in given)
    return Claim(claim.relation, claim.facts + facts, claim.vary)


def reading(claim, *guesses, **changes):
    return Reading((claim_of(claim) if isinstance(claim, str) else claim,), guesses, **changes)


_STEP = steps_of("a + a = 2a", REALS)[0]


def judged(*readings, **changes):
    readings = tuple(one if isinstance(one, Reading) else reading(one) for one in readings)
    return judge(replace(_STEP, written=readings[0].claims[0].relation, readings=readings, **changes))


def unmarked(claim, **changes):
    """As if it stood outside `claim`, and nobody had declared its names."""
    claim = claim_of(claim) if isinstance(claim, str) else claim
    names = {
        name for part in (claim.relation, *(f.statement for f in claim.facts)) for name in free_symbols(part)
    }
    return judged(claim, **{"unmarked": True, "undeclared": tuple(sorted(names)), **changes})
