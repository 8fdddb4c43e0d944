"""What every report says about a step's mathematics: its statement, its setting and why it holds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.claim import Basis
from symverify.core.ledger import Role
from symverify.core.printing import SIGNS, fill, latex
from symverify.core.sizes import is_hole
from symverify.core.step import Passage, Step
from symverify.core.traverse import free_symbols, walk
from symverify.core.verdict import Judgement, Result

Variable = x.Symbol | x.Random | x.Apply

_SETS = {
    x.Domain.REAL: r"\mathbb{R}",
    x.Domain.COMPLEX: r"\mathbb{C}",
    x.Domain.INTEGER: r"\mathbb{Z}",
    x.Domain.NATURAL: r"\mathbb{N}",
    x.Domain.BINARY: r"\{0, 1\}",
}


class Row(NamedTuple):
    """A step as LaTeX. `left` is empty where the step continues a chain."""

    left: str
    sign: str
    right: str

    def __str__(self) -> str:
        return " ".join(self).strip()


class Preamble(NamedTuple):
    """What some steps take for granted, as LaTeX."""

    variables: list[str]
    definitions: list[Row]
    assumptions: list[str]


def row(step: Step, whole: bool = False) -> Row | None:
    if step.written is None:
        return None
    left = latex(step.written.left) if whole or not step.continues else ""
    sign = (
        ":=" if step.role is Role.DEFINES and left and step.written.sign == "=" else SIGNS[step.written.sign]
    )
    return Row(left, sign, latex(step.written.right))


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


def setting(steps: Sequence[Step]) -> Preamble:
    """The variables, definitions and assumptions of `steps`, less the definitions that they state."""
    relations = [step.written for step in steps if step.written]
    stated = [
        one for step in steps if step.role is Role.DEFINES and step.written for one in _stated(step.written)
    ]
    dummies = {parameter.name for one in stated for parameter in one.parameters}
    dummies -= {
        name
        for step in steps
        if step.written and step.role is not Role.DEFINES
        for name in free_symbols(step.written)
    }
    claims = [claim for step in steps for reading in step.readings[:1] for claim in reading.claims]
    assumed = [fact.statement for claim in claims for fact in claim.facts if fact.basis is Basis.ASSUMPTION]
    return Preamble(
        _grouped([one for one in variables(relations) if one.name not in dummies]),
        [defined(one) for one in definitions(relations) if one not in stated],
        list(dict.fromkeys(map(latex, assumed))),
    )


def _stated(relation: x.Relation) -> list[x.Definition]:
    return [side.definition for side in relation.children if isinstance(side, x.Use)][:1]


def definitions(expressions: Iterable[x.Expr]) -> list[x.Definition]:
    """The definitions used, directly or through one another."""
    found: dict[x.Definition, None] = {}
    pending = list(expressions)
    for expr in pending:
        for node in walk(expr):
            if isinstance(node, x.Use) and node.definition not in found:
                found[node.definition] = None
                pending.append(node.definition.body)
    return list(found)


def defined(definition: x.Definition) -> Row:
    return Row(fill(definition.name, definition.parameters), ":=", latex(definition.body))


def variables(expressions: Sequence[x.Expr]) -> list[Variable]:
    """One occurrence of each free variable, random variable and arbitrary function."""
    found: dict[str, Variable] = {}
    for variable in _occurrences(expressions):
        if not is_hole(variable):
            found.setdefault(variable.name, variable)
    return list(found.values())


def _occurrences(expressions: Sequence[x.Expr]) -> Iterator[Variable]:
    for expr in expressions:
        yield from free_symbols(expr).values()
    for expr in (*expressions, *(definition.body for definition in definitions(expressions))):
        yield from (node for node in walk(expr) if isinstance(node, x.Random | x.Apply))


def kind(variable: Variable) -> str:
    """What follows a variable's name in its declaration."""
    if isinstance(variable, x.Random) and variable.law != "Arbitrary":
        law = r"\mathcal{N}" if variable.law == "Normal" else rf"\operatorname{{{variable.law}}}"
        return rf"\sim {law}({', '.join(map(latex, variable.parameters))})"
    sizes = [size for size in variable.shape if size != x.ONE or variable.shape.columns != x.ONE]
    exponent = r" \times ".join(r"\cdot" if is_hole(size) else latex(size) for size in sizes)
    domain = variable.domain if isinstance(variable, x.Symbol) else x.Domain.REAL
    values = rf"\in {_SETS[domain]}" + (f"^{{{exponent}}}" if sizes else "")
    if isinstance(variable, x.Symbol):
        words = ", ".join(str(flag.name).lower().replace("_", " ") for flag in variable.properties)
    else:
        words = "random" if isinstance(variable, x.Random) else "arbitrary"
    return values + (rf" \text{{ {words}}}" if words else "")


def _grouped(found: list[Variable]) -> list[str]:
    """Declarations, with the names of one kind together and the sizes first."""
    names: dict[str, list[str]] = {}
    for variable in sorted(found, key=lambda v: getattr(v, "domain", None) is not x.Domain.NATURAL):
        names.setdefault(kind(variable), []).append(latex(variable))
    return [f"{', '.join(alike)} {shared}" for shared, alike in names.items()]
