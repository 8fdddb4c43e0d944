"""What every report says about a step's mathematics: its statement, and why it holds."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.ledger import Role
from symverify.core.printing import SIGNS, latex
from symverify.core.statements import as_congruence
from symverify.core.step import Passage, Step
from symverify.core.verdict import Judgement, Result


class Row(NamedTuple):
    """A step as LaTeX. `left` is empty where the step continues a chain."""

    left: str
    sign: str
    right: str

    def __str__(self) -> str:
        return " ".join(self).strip()


def row(step: Step, whole: bool = False, printed: Callable[[x.Expr], str] = latex) -> Row | None:
    relation = step.written
    if relation is None:
        return None
    left, sign, right = printed(relation.left), SIGNS[relation.sign], printed(relation.right)
    if parts := as_congruence(relation):
        left, sign, right = printed(parts[0]), r"\equiv", rf"{printed(parts[1])} \pmod{{{printed(parts[2])}}}"
    elif isinstance(relation.right, x.OneOf):
        right = rf" \text{{ or }} {left} = ".join(map(printed, relation.right.values))
    elif step.role is Role.DEFINES and sign == "=":
        names_the_right = isinstance(relation.right, x.Use) and not isinstance(relation.left, x.Use)
        sign = "=:" if names_the_right else ":=" if whole or not step.continues else sign
    return Row(left if whole or not step.continues else "", sign, right)


def statement(step: Step) -> str | None:
    whole = row(step, whole=True)
    return str(whole) if whole else None


def chains(results: Iterable[Result]) -> list[list[Result]]:
    """Runs of steps in which each left side is the right side before it."""
    found: list[list[Result]] = []
    for result in results:
        if found and result.step.continues and result.step.written and found[-1][-1].step.written:
            found[-1].append(result)
        else:
            found.append([result])
    return found


def heading(passage: Passage) -> str:
    """For print, where a derivation's name in Python reads better as words."""
    words = passage.title.replace("_", " ") if passage.title.isidentifier() else passage.title
    return words[:1].upper() + words[1:] if words[:2].isascii() and words[:2].isalpha() else words


def why(judgement: Judgement) -> str:
    """The method and rules of a proof, in plain text."""
    rules = "; ".join(judgement.rules)
    return f"{judgement.method}: {rules}" if judgement.method and rules else judgement.method or rules


def agreement(judgement: Judgement) -> str:
    """The numeric evidence in a few words, or nothing if there is more to it than that the trials agreed."""
    trials, simulation = judgement.trials, judgement.simulation
    simulated = f"; simulation {simulation.distance:.1f} s.e. off" if simulation else ""
    return f"{trials} {'trial agrees' if trials == 1 else 'trials agree'}{simulated}" if trials else ""
