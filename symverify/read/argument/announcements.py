"""A result that is stated first and derived later, as in an exercise or a theorem with its proof."""

from __future__ import annotations

from collections.abc import Iterable

from symverify.core.claim import Claim
from symverify.core.expr import Relation
from symverify.core.printing import plain
from symverify.core.source import InputError
from symverify.core.step import Guess, GuessKind, Reading
from symverify.read.argument import cues
from symverify.read.argument.context import place
from symverify.read.argument.names import is_plain, quantities_in
from symverify.read.argument.sections import Statement
from symverify.read.argument.situation import Situation
from symverify.read.grammar import parse
from symverify.read.scan.stream import joined
from symverify.read.syntax.chains import Side


def derivations_in(statements: Iterable[Statement]) -> dict[str, list[Side]]:
    found: dict[str, list[Side]] = {}
    for chain in (statement.chain for statement in statements if not statement.is_inline):
        if len(chain.links) > 1 and all(link.sign == "=" for link in chain.links):
            found.setdefault(joined(chain.sides[0]), []).append(chain.sides[-1])
    return found


def rival(s: Situation) -> Reading | None:
    """That this formula is the one that the only chain from the same left side arrives at."""
    ends = s.context.derivations.get(joined(s.left), [])
    is_announced = len(s.statement.chain.links) == 1 and cues.ANNOUNCES.search(s.statement.lead)
    if not is_announced or s.continues or s.is_marked or s.link.sign != "=" or len(ends) != 1:
        return None
    try:
        reading = parse(s.scope, [ends[0], s.right])
    except InputError:
        return None
    derived, announced = reading.trees
    # In other names, or with an unknown function, it may be the same result in another form.
    is_comparable = quantities_in(derived).keys() == quantities_in(announced).keys()
    if reading.mismatch or not is_comparable or not is_plain(derived, s.context.is_known):
        return None
    claim = Claim(Relation(derived, "=", announced, span=s.link.span), reading.facts)
    text = f"the chain that ends {place(ends[0][0].span)} arrives at {plain(derived)}"
    return Reading((claim,), (Guess(GuessKind.CONSTRAINT, text),))
