"""Reading a step's formulas, and again with what the first look showed, until their shapes are settled."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.fitting import Fitter, likely_shape
from symverify.core.limits import EXPANDED_NODES
from symverify.core.reasons import Doubt, Guess
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.shapes import ShapeError, shape_of
from symverify.core.sizes import is_anonymous, is_hole
from symverify.core.source import InputError
from symverify.core.traverse import conjuncts, free_symbols, substitute, walk
from symverify.read.grammar import (
    dependence,
    ellipses,
    events,
    properties,
    quantities,
    randomness,
    ranges,
    ranks,
    sizes,
)
from symverify.read.grammar.fragments import remembered
from symverify.read.grammar.parser import read_expression, read_statement
from symverify.read.grammar.state import ParseState, own_sizes
from symverify.read.grammar.surroundings import Choice, Inferred, Notice, Surroundings
from symverify.read.grammar.trees import (
    expanded_size,
    holds,
    is_counter,
    name_of,
    names_within,
    nodes_within,
    written_out,
)
from symverify.read.names import letters
from symverify.read.names.clues import Habit
from symverify.read.names.glossary import Assumption, Clues, Glossary, Meaning, RandomVariable, Rank, Sort
from symverify.read.names.name import Name
from symverify.read.syntax.items import Items, span_of

_ROUNDS = 5
Boldness = Literal["all clues", "own clues"]
"""How much is taken as evidence that a name is a vector or a matrix."""


@dataclass(frozen=True)
class Text:
    """The formulas of one step."""

    glossary: Glossary
    sides: tuple[Items, ...]
    statements: tuple[Items | None, ...]
    local: Clues


@dataclass
class Pass:
    state: ParseState
    trees: list[Expr]
    statements: list[Expr | None]
    assumptions: list[tuple[Expr, Assumption]]
    facts: list[Expr] = field(default_factory=list)
    vary: list[Symbol] = field(default_factory=list)
    mismatch: ShapeError | None = None
    certain: frozenset[str] = frozenset()
    """The names whose rank is beyond doubt."""

    @property
    def surroundings(self) -> Surroundings:
        return self.state.record.surroundings

    def others(self) -> list[Expr]:
        """The statements and assumptions."""
        return [*filter(None, self.statements), *(tree for tree, _ in self.assumptions)]

    def change(self, changed: Callable[[Expr], Expr | None]) -> None:
        """A statement or assumption for which there is no new tree is left out."""
        self.trees = [changed(tree) or tree for tree in self.trees]
        self.statements = [tree and changed(tree) for tree in self.statements]
        self.assumptions = [(new, one) for tree, one in self.assumptions if (new := changed(tree))]

    def written_out(self) -> list[Expr]:
        """The sides as one relation, and the statements, without definitions."""
        stated = (written_out(tree) for tree in self.statements if tree is not None)
        return [_joined([written_out(tree) for tree in self.trees]), *stated]


def settled(
    text: Text, taken: tuple[Choice, ...] = (), boldness: Boldness = "all clues", after: Pass | None = None
) -> Pass:
    """It starts from what was inferred in `after`. Raises `InputError` if a side cannot be read."""
    inferred, certain = (
        (after.surroundings.inferred, after.certain) if after else (Inferred(), frozenset[str]())
    )
    for _ in range(_ROUNDS):
        found = _read(text, inferred, taken)
        following = _next_inferred(found)
        if found.state.undeclared:
            shown, sure = _ranks(found, boldness)
            certain |= sure
            following = replace(following, ranks={**shown, **inferred.ranks})
            if following.noticed == inferred.noticed:
                following = replace(following, random=inferred.random | _random(found))
        if following == inferred:
            break
        inferred = following
    else:
        found = _read(text, inferred, taken)
    found.certain = certain
    _check_antiderivatives(found)
    _settle_units_and_pasts(found)
    _fit(found)
    _note_guesses(found)
    return found


def _settle_units_and_pasts(found: Pass) -> None:
    state, others = found.state, found.others()
    if holds((*found.trees, *others), x.Unit):
        found.change(quantities.settled(state, found.trees, others))
    if holds((*found.trees, *others), x.Past):
        told, names = events.with_known([*found.trees, *found.others()])
        found.change(told)
        if names:
            state.guess_of_all(NotationGuess.KNOWN_SO_FAR, list(map(Name.of, names)))
    free = (
        {name for tree in (*found.trees, *others) for name in names_within(tree)}
        if state.quantified
        else set()
    )
    for name in state.quantified - free:
        state.undeclared.pop(name, None)


def _check_antiderivatives(found: Pass) -> None:
    """Integrals without limits are indefinite only if all are by one variable, which each side has."""
    if all(choice.kind is not NotationGuess.INDEFINITE for choice in found.surroundings.taken):
        return
    variables = {node.variable.name for node in _nodes(found) if isinstance(node, x.Antiderivative)}
    if len(variables) > 1 or not all(variables <= names_within(side) for side in found.trees):
        raise InputError("these integrals cannot all be indefinite", found.trees[0].span)


def expression(state: ParseState, items: Items) -> Expr:
    return _checked(remembered(read_expression, state, items), items)


def statement(state: ParseState, items: Items) -> Expr:
    return _checked(remembered(read_statement, state, items), items)


def _checked(tree: Expr, items: Items) -> Expr:
    if expanded_size(tree) > EXPANDED_NODES:
        message = f"this is over the limit of {EXPANDED_NODES:,} nodes once its definitions are expanded"
        raise InputError(message, span_of(items))
    if holds([tree], ellipses.Dots):
        dots = next(node for node in nodes_within(tree) if isinstance(node, ellipses.Dots))
        raise InputError("this ellipsis has no pattern to follow", dots.span or span_of(items))
    return tree


def _read(text: Text, inferred: Inferred, taken: tuple[Choice, ...]) -> Pass:
    state = ParseState(Surroundings(text.glossary, text.local, inferred, taken))
    found = Pass(state, [], [], [])
    for side in text.sides:
        found.trees.append(expression(state, side))
        state.is_result = Habit.LABELS in text.local.habits
    stated, state.is_result = dict(state.facts), False
    for items in text.statements:
        found.statements.append(_optional(state, items) if items else None)
    waiting = list(text.glossary.assumptions)
    names = {name for tree in (*found.trees, *found.statements) if tree for name in names_within(tree)}
    while waiting:
        names |= state.used
        near = [one for one in waiting if not one.uses.isdisjoint(names)]
        waiting = [one for one in waiting if one.uses.isdisjoint(names)] if near else []
        for assumption in near:
            with state.binding({n: Symbol(n, domain=x.Domain.INTEGER) for n in assumption.letters}):
                tree = _optional(state, assumption.statement)
            if tree is None:
                _doubt_about(state, NotationDoubt.UNREAD_ASSUMPTION, assumption)
            elif tree != properties.NOTHING:
                found.assumptions.append((tree, assumption))
                names |= names_within(tree)
    state.facts = stated
    found.vary = [symbol for items in text.glossary.vary for symbol in _varied(state, items)]
    return found


def _doubt_about(state: ParseState, kind: NotationDoubt, assumption: Assumption) -> None:
    state.doubts[Doubt(kind, names=assumption.uses)] = None


def _optional(state: ParseState, items: Items) -> Expr | None:
    try:
        return statement(state, items)
    except InputError:
        return None


def _varied(state: ParseState, items: Items) -> list[Symbol]:
    scratch = ParseState(state.record.surroundings)
    tree = expression(scratch, items)
    if isinstance(tree, x.Entry) or (isinstance(tree, Symbol) and not all(map(free_symbols, tree.indices))):
        state.doubt(NotationDoubt.VARIES_ALL)
    symbols = [tree] if isinstance(tree, Symbol) else free_symbols(tree).values()
    return [symbol for symbol in symbols if symbol is tree or not is_counter(symbol)]


def _next_inferred(found: Pass) -> Inferred:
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
        if isinstance(node, Symbol | x.Apply)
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


def _nodes(found: Pass) -> list[Expr]:
    return [node for tree in (*found.trees, *found.statements) if tree for node in nodes_within(tree)]


def _joined(sides: Sequence[Expr]) -> Expr:
    return x.Relation(sides[0], "=", sides[1]) if len(sides) == 2 else x.And(tuple(sides))


def _fit(found: Pass) -> None:
    state = found.state
    try:
        fitter, joined = sizes.arranged(Fitter(), _joined(found.trees))
    except ShapeError as error:
        fitter, joined, found.mismatch = Fitter(), _joined(found.trees), error
    others: list[Expr | None] = []
    for tree in (*found.statements, *(tree for tree, _ in found.assumptions), *state.facts):
        try:
            trial, arranged = sizes.arranged(fitter, tree) if tree else (fitter, None)
        except ShapeError:
            trial, arranged = fitter, None
        is_harmless = (
            trial is fitter or _collapsed(state, trial) is None or _collapsed(state, fitter) is not None
        )
        fitter = trial if is_harmless else fitter
        others.append(arranged if is_harmless else None)
    for pair in state.alike:
        if isinstance(pair.left, x.Entry) and likely_shape(pair.left) == x.SCALAR:
            found.mismatch = found.mismatch or ShapeError("this function does not take a number", pair.left)
        with suppress(ShapeError):
            fitter, _ = (
                sizes.arranged(fitter, pair) if likely_shape(pair.left) != x.SCALAR else (fitter, pair)
            )
    ranges.unite(fitter, [joined, *filter(None, others)])
    if found.mismatch is None:
        joined = _with_named_dimension(state, fitter, joined)
    every = (joined, *filter(None, others), *state.undeclared.values(), *found.vary)
    resolver = sizes.Resolver(fitter, every)
    others = [tree and _sized(resolver, tree) for tree in others]
    if found.mismatch is None:
        try:
            joined = resolver.sized(joined)
            shape_of(joined)
        except ShapeError as error:
            found.mismatch = error
    if sum(map(is_anonymous, sizes.holes_in(joined))) > 1:
        state.doubt(NotationDoubt.UNFIXED_SIZES)
    if found.mismatch is None and (node := _collapsed(state, fitter)):
        found.mismatch = ShapeError(f"{Name.of(name_of(node)).shown} would have to be a number here", node)
    found.trees = list(joined.children)
    found.statements, assumed = others[: len(found.statements)], others[len(found.statements) :]
    labelled = assumed[len(found.assumptions) :]
    if None in labelled and found.mismatch is None:
        found.mismatch = ShapeError("a label does not have the shape of its term", joined)
    found.facts += filter(None, labelled)
    for tree, (_, assumption) in zip(assumed, found.assumptions, strict=False):
        if tree is None:
            _doubt_about(state, NotationDoubt.UNFIT_ASSUMPTION, assumption)
        else:
            # A sample is stated of its whole family.
            parts = conjuncts(tree) if holds([tree], x.Sample) else [tree]
            found.facts += [
                one if isinstance(one, x.Sample) else ranges.for_all(one, assumption.letters) for one in parts
            ]
    if found.mismatch is None:
        found.facts += ranges.of_free_indices([joined], state.undeclared)
    found.vary = list(map(resolver.symbol, found.vary))
    state.undeclared = {name: resolver.renamed(node) for name, node in state.undeclared.items()}


def _with_named_dimension(state: ParseState, fitter: Fitter, tree: Expr) -> Expr:
    """In `tr I = D`, or `(2π)^{D/2}` beside a determinant, `D` may be the one size that has no name."""
    candidates = {
        name
        for name, node in free_symbols(tree).items()
        if name in letters.DIMENSIONS and _may_be_a_size(state, node)
    }
    nodes = nodes_within(tree) if candidates and ranks.has_evidence(tree) else []
    # As a size, a letter that also counts terms would change inside their sum.
    candidates -= {node.variable.name for node in nodes if isinstance(node, x.Binder)}
    if not nodes or not candidates:
        return tree
    has_volume = any(isinstance(node, x.Determinant | x.NormalDensity) for node in nodes)
    raised = {name for node in nodes if isinstance(node, x.Power) for name in free_symbols(node.exponent)}
    if has_volume and raised & candidates:
        candidates &= raised
    else:
        candidates &= set(names_within(tree.children[0])) ^ set(names_within(tree.children[-1]))
    rows = {
        fitter.resolve(node.shape.rows)
        for node in nodes
        if isinstance(node, Symbol | x.Random) and node.shape != x.SCALAR
    }
    squares = {
        fitter.resolve(fitter.shape(n.children[-1]).rows) for n in nodes if isinstance(n, x.Determinant)
    }
    unnamed = [size for size in squares or rows if is_hole(size)]
    if len(candidates) != 1 or len(unnamed) != 1:
        return tree
    size = Symbol(min(candidates), domain=x.Domain.NATURAL)
    if not state.otherwise(NotationGuess.DIMENSION, Name.of(size.name)):
        return tree
    fitter.unify(unnamed[0], size)
    return substitute(tree, {size.name: size})


def _may_be_a_size(state: ParseState, node: Symbol) -> bool:
    return node.shape == x.SCALAR and (node.name in state.undeclared or node.domain is x.Domain.NATURAL)


def _sized(resolver: sizes.Resolver, tree: Expr) -> Expr | None:
    try:
        return resolver.sized(tree)
    except ShapeError:
        return None


def _collapsed(state: ParseState, fitter: Fitter) -> Expr | None:
    """A name that looks like a vector or a matrix, and only fits as a number."""
    for name, node in state.undeclared.items() if x.ONE in fitter.sizes.values() else ():
        shape = getattr(node, "shape", x.SCALAR)
        is_guessed = shape.rows == own_sizes(name).rows and state.rank(name) != "scalar"
        if is_guessed and all(fitter.resolve(size) == x.ONE for size in shape):
            return node
    return None


def _note_guesses(found: Pass) -> None:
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
    drawn = {node for node in _nodes(found) if isinstance(node, x.Random) and node.law != "Arbitrary"}
    stated = [
        node.name
        for node in drawn
        if not state.is_declared(node.name) and not state.is_a(node.name, Sort.INDEPENDENT)
    ]
    if stated and (len(drawn) > 1 or any(node.indices for node in drawn)):
        state.guesses[Guess(NotationGuess.INDEPENDENT, names=frozenset(stated))] = None
