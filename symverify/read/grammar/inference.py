"""What one pass shows of the undeclared names of a step, and which of that is only a guess."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.reasons import Guess
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.traverse import walk
from symverify.read.grammar import (
    dependence,
    randomness,
    ranks,
)
from symverify.read.grammar.drafts import Pass
from symverify.read.grammar.state import ParseState
from symverify.read.grammar.surroundings import Inferred, Notice
from symverify.read.grammar.trees import (
    holds,
    name_of,
    names_within,
    nodes_within,
    written_out,
)
from symverify.read.names.clues import Habit
from symverify.read.names.glossary import Meaning, RandomVariable, Rank, Sort
from symverify.read.names.name import Name

Boldness = Literal["all clues", "own clues"]
"""How much is taken as evidence that a name is a vector or a matrix."""


def shown_by(found: Pass, boldness: Boldness) -> tuple[Inferred, frozenset[str]]:
    """What to read the step with next, and the names whose rank is beyond doubt."""
    old, new = found.surroundings.inferred, _answers(found)
    if not found.state.undeclared:
        return new, frozenset()
    shown, certain = _ranks(found, boldness)
    random = old.random | _random(found) if new.noticed == old.noticed else old.random
    return replace(new, ranks={**shown, **old.ranks}, random=random), certain


def _answers(found: Pass) -> Inferred:
    """What the reading asked about, and could not know until it was over."""
    state, old = found.state, found.surroundings.inferred
    noticed, asked = set(state.noticed), set(state.inferred.noticed.asked)
    nodes = (node for tree in found.trees for node in walk(tree))
    if (Notice.MATRIX, "") in asked and any(getattr(node, "shape", x.SCALAR) != x.SCALAR for node in nodes):
        noticed.add((Notice.MATRIX, ""))
    if sum(what is Notice.AVERAGE_UNDER for what, _ in noticed) > 1:
        noticed.add((Notice.SEVERAL_AVERAGES, ""))
    for name, domain in state.record["own", "domain"].got.items():
        if domain is not x.Domain.REAL:
            asked.add((Notice.CONTINUOUS, name))
        if domain is not x.Domain.NATURAL:
            asked.add((Notice.SIZE, name))
    free = {name for name in state.inferred.free.asked for tree in found.trees if name in names_within(tree)}
    late = {
        letter
        for letter in state.indexed
        if getattr(state.undeclared.get(letter), "domain", None) is x.Domain.REAL
    }
    return replace(
        old,
        free=old.free.union(map(str, free)),
        noticed=old.noticed | (noticed & asked),
        indexed=old.indexed | late,
        dependences=dependence.inferred(state),
    )


def _ranks(found: Pass, boldness: Boldness) -> tuple[Mapping[str, Rank], frozenset[str]]:
    state, surroundings = found.state, found.surroundings
    assumed = (tree for tree, _ in found.assumptions if holds([tree], x.Every, x.Has))
    trees = (*found.written_out(), *map(written_out, (*state.hidden, *state.alike, *state.facts, *assumed)))
    labels = ranks.mere_labels(trees, surroundings.glossary.meanings)
    loose = frozenset(
        name
        for name, node in state.undeclared.items()
        if isinstance(node, (Symbol, x.Apply))
        and not Name.of(name).is_bold
        and _has_no_shape(state.meaning(name))
        and surroundings.stated_rank(name) is None
    )
    if not loose:
        return labels, frozenset()
    is_bold_enough = boldness == "all clues"
    kins = sorted({Name.of(name).kin for name in loose}) if is_bold_enough else []
    known = tuple((kin, rank) for kin in kins if (rank := state.clues.ranks.get(kin)))
    capitals = is_bold_enough and _capitals_are_matrices(state, trees, loose)
    if not (capitals or known or any(map(ranks.has_evidence, trees))):
        return labels, frozenset()
    shown, certain = ranks.inferred(trees, loose, known, capitals)
    return {**labels, **shown}, certain


def _has_no_shape(meaning: Meaning | None) -> bool:
    return meaning is None or (isinstance(meaning, RandomVariable) and meaning.shape is None)


def _capitals_are_matrices(state: ParseState, trees: Sequence[Expr], loose: Collection[str]) -> bool:
    if not any(Name.of(name).is_capital for name in loose):
        return False
    habits, nodes = state.clues.habits, [node for tree in trees for node in nodes_within(tree)]
    # Where matrices are set in bold, a plain capital is a number.
    has_bold_capitals = Habit.BOLD_CAPITALS in habits or any(
        Name.of(name).is_bold and Name.of(name).is_capital for name in state.used
    )
    if (Habit.MATRICES in habits or holds(trees, x.Transpose)) and not has_bold_capitals:
        return True
    return any(
        isinstance(node, x.Power)
        and isinstance(node.base, x.Mul)
        and node.exponent == x.Neg(x.ONE)
        and all(Name.of(name_of(factor)).is_capital for factor in node.base.factors)
        for node in nodes
    )


def _random(found: Pass) -> set[str]:
    state = found.state
    if found.surroundings.inferred.random or not holds(
        (*found.trees, *found.statements), *randomness.AVERAGES
    ):
        return set()
    loose = _may_be_random(state)
    named = {name for name in loose if Name.of(name).letter in state.drawn}
    known = [name for name in loose if name in state.clues.random]
    return randomness.random_names(found.written_out(), loose, known, named)


def _may_be_random(state: ParseState) -> list[str]:
    names = (name for name, node in state.undeclared.items() if isinstance(node, Symbol))
    return [name for name in names if not state.is_a(name, Sort.CONSTANT)]


def note_guesses(found: Pass) -> None:
    state, trees = found.state, (*found.trees, *found.statements)
    names = {Name.of(name).kin: Name.of(name) for name in state.undeclared}
    for key, rank in sorted(found.surroundings.inferred.ranks.items()):
        if rank != "scalar" and key in names and key not in found.certain and key not in state.clues.ranks:
            state.doubt(NotationDoubt.GUESSED_SHAPE, names[key])
            break
    numbers = [
        name
        for key, name in names.items()
        if key in state.clues.ranks
        and state.rank(name.key) == "scalar"
        and state.meaning(name.key) is None
        and not (name.is_bold or state.is_a(name.key, Sort.NUMBER))
    ]
    if numbers:
        # Among vectors, a proof for a number would take a matrix to commute.
        has_matrix = any(state.clues.ranks.get(name.kin) == "matrix" for name in numbers)
        kind = (
            NotationGuess.COMMUTING_NUMBERS
            if has_matrix and holds(trees, x.Transpose)
            else NotationGuess.NUMBERS
        )
        state.guess_of_all(kind, numbers, "is a number", "are numbers")
    if not holds(trees, *randomness.AVERAGES):
        return
    if constants := randomness.constants_within(
        list(map(written_out, found.trees)), set(_may_be_random(state)) - randomness.moments(found.others())
    ):
        state.guess_of_all(NotationGuess.NOT_RANDOM, list(map(Name.of, constants)))
    drawn = {node for node in found.nodes() if isinstance(node, x.Random) and node.law != "Arbitrary"}
    stated = [
        node.name
        for node in drawn
        if not state.is_declared(node.name) and not state.is_a(node.name, Sort.INDEPENDENT)
    ]
    if stated and (len(drawn) > 1 or any(node.indices for node in drawn)):
        state.guesses[Guess(NotationGuess.INDEPENDENT, names=frozenset(stated))] = None
