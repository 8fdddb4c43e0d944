"""What the methods for inequalities share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from symverify.prove.form import brackets, knowledge, signs, symbols
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import NONNEGATIVE, POSITIVE, Atom, Kind, Poly, Signs
from symverify.prove.form.workspace import attempt, current

_MOST_FACTS = 40
_UNDIVIDED_UNITS = 50_000
_LARGEST_SHARE = 0.95


class Goal(NamedTuple):
    """`poly > 0` if `strict`, else `poly ≥ 0`, wherever the form is defined and the hypotheses hold."""

    poly: Poly
    strict: bool = False

    @property
    def allowed(self) -> Signs:
        return POSITIVE if self.strict else NONNEGATIVE

    def of(self, poly: Poly) -> Goal:
        return Goal(poly, self.strict)


class Lemma(NamedTuple):
    name: str
    """For the reader."""
    poly: Poly
    signs: Signs = NONNEGATIVE


Finish = Callable[[Goal], bool]


def allowance(share: float) -> int:
    """A share of the budget that is left. Small amounts are hardly divided, or a long proof would starve."""
    left = current().budget.left
    return int(min(left * _LARGEST_SHARE, max(left * share, _UNDIVIDED_UNITS)))


def any_of(ways: Iterable[Callable[[], bool]], share: float = 0.6) -> bool:
    """Try each way on a share of the budget that is left, and the last on nearly all of it."""
    pairs = pairwise([*ways, None])
    return any(attempt(way, allowance(share if later else 1)) for way, later in pairs if way)


def any_goal(goals: Iterable[Goal], finish: Finish) -> bool:
    return any_of(partial(finish, goal) for goal in goals)


def _unknowns(poly: Poly) -> set[Atom]:
    """What links a hypothesis to a goal: not the indices of a family, nor constants."""
    found, pending = set(), list(poly.atoms)
    while pending:
        atom = pending.pop()
        if atom.head.bound or type(atom.kind).enclose is Kind.enclose:
            found.add(atom)
        if not atom.head.bound and not isinstance(atom.kind, symbols.Named):
            # The value of a case that is not taken may be undefined.
            operands = atom.operands[:1] if isinstance(atom.kind, brackets.Guarded) else atom.operands
            pending += [inner for operand in operands for inner in operand.atoms]
    return found


def related_facts(poly: Poly) -> list[Known]:
    """The hypotheses, and bounds of variables, that a chain of shared unknowns links to the form."""
    reached, chosen = _unknowns(poly), dict[Known, None]()
    candidates = dict.fromkeys(knowledge.instances(poly))
    bounded: set[Atom] = set()
    while len(chosen) < _MOST_FACTS:
        for atom in sorted(reached - bounded):
            candidates.update(dict.fromkeys(Known(bound, known) for bound, known in atom.kind.bounds(atom)))
        bounded |= reached
        new = [
            fact for fact in candidates if fact not in chosen and not reached.isdisjoint(_unknowns(fact.poly))
        ]
        if not new:
            break
        for fact in new[: _MOST_FACTS - len(chosen)]:
            chosen[fact] = None
            reached |= _unknowns(fact.poly)
            candidates.update(dict.fromkeys(knowledge.instances(fact.poly) if fact.poly.variables else ()))
    return [fact for fact in chosen if not signs.is_complex(fact.poly)]
