"""Further readings of a step that fails: with a tolerance, or with an assumption that often goes unsaid."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from symverify.check.decide import assumptions
from symverify.check.decide.answers import Status
from symverify.check.decide.bearing import has_a_stray_name
from symverify.check.decide.inquiry import Candidate, Inquiry
from symverify.check.decide.symmetric_derivatives import other_conventions
from symverify.check.decide.tolerances import close_readings, rounded_readings
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.reasons import Cost, Doubt
from symverify.core.reasons.trials import TrialDoubt, TrialGuess
from symverify.core.statements import as_relation
from symverify.core.traverse import rational_value
from symverify.numeric import Effort


def failing(inquiry: Inquiry) -> list[Candidate]:
    """The readings that a rescue might help."""
    attempts = ((one, inquiry.attempt(one)) for one in inquiry.costing(Cost.USUAL) if one.reading.can_refute)
    return [one for one, attempt in attempts if attempt.status.fails and not attempt.worst.has_shape_clash]


def with_tolerance(inquiry: Inquiry, candidate: Candidate) -> Iterator[Candidate]:
    claim, *others = candidate.claims
    is_approximation = inquiry.step.readings[candidate.position].claims[0].relation.sign == "approx"
    if others or not (is_approximation or inquiry.step.unmarked):
        return
    for guesses, claims in (close_readings if is_approximation else rounded_readings)(claim):
        further = candidate.changed(claims, guesses)
        if (status := inquiry.look(further)) >= Status.AGREEING:
            yield further
        elif status is Status.OPEN and further.cost is Cost.USUAL:
            inquiry.doubts.append(Doubt(TrialDoubt.MAY_BE_CLOSE))


def with_signs(inquiry: Inquiry, candidate: Candidate) -> Iterator[Candidate]:
    claim, step = inquiry.attempt(candidate).worst.claim, inquiry.step
    if not step.unmarked or has_a_stray_name(claim):
        return
    packages = assumptions.permitted(
        assumptions.usual_signs(claim, step.undeclared, step.excluded), claim, step.excluded
    )
    for package in islice(
        assumptions.those_that_help(claim, packages, inquiry.judges, will_be_proved=True), 3
    ):
        if _only_restates(inquiry, claim, package):
            package = tuple(
                one._replace(guess=replace(one.guess, kind=TrialGuess.NEEDED_SIGN)) for one in package
            )
        yield candidate.assuming(package)


def _only_restates(inquiry: Inquiry, claim: Claim, package: assumptions.Package) -> bool:
    """To guess `a > 0` for `2a + 1 > 1` is to guess the step itself."""
    if claim.relation.sign in ("=", "propto") or any(fact.basis is Basis.PREMISE for fact in claim.facts):
        return False
    facts = (*claim.facts, Fact(claim.relation, Basis.PREMISE))
    converses = (Claim(as_relation(one.statement), facts) for one in package)
    return all(inquiry.judges.look(converse, Effort.CROSS_CHECK) >= Status.AGREEING for converse in converses)


def with_constraints(inquiry: Inquiry, candidate: Candidate) -> Iterator[Candidate]:
    claim, step = inquiry.attempt(candidate).worst.claim, inquiry.step
    for guess, other in other_conventions(claim):
        yield candidate.changed([other], [guess])
    if step.unmarked and not has_a_stray_name(claim):
        usual = assumptions.usual_constraints(claim, step.undeclared)
        packages = assumptions.permitted(usual, claim, step.excluded)
        yield from map(candidate.assuming, assumptions.those_that_help(claim, packages, inquiry.judges))


def any_holds(inquiry: Inquiry, candidates: Iterable[Candidate]) -> bool:
    """For readings that cannot make a step `proved`, so that trials will do."""
    for candidate in candidates:
        holds = all(inquiry.judges.confirm(claim).holds for claim in candidate.claims)
        if holds and candidate.cost is Cost.CONSTRAINT and _both_sides_vanish(inquiry, candidate):
            constraints = (guess.text for guess in candidate.reading.guesses if guess.cost is Cost.CONSTRAINT)
            inquiry.doubts.append(Doubt(TrialDoubt.BOTH_VANISH, (" and ".join(constraints),)))
            inquiry.remove(candidate)
        elif inquiry.status(candidate) is not Status.FALSE:
            inquiry.add(candidate)
            if holds:
                return True
    return False


def _both_sides_vanish(inquiry: Inquiry, candidate: Candidate) -> bool:
    """A guess that makes two formulas 0 would excuse any factor between them, and so explains nothing."""
    claim = candidate.claims[0]
    relation = claim.relation
    has_number = any(rational_value(side) is not None for side in relation.children)
    if relation.sign != "=" or inquiry.step.concludes or has_number:
        return False
    doubled = replace(claim, relation=relation.replace(left=2 * relation.left))
    return inquiry.judges.look(doubled) is Status.AGREEING
