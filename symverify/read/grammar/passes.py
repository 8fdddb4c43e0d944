"""Reading a step's formulas, and again with what the first look showed, until their shapes are settled."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.fitting import Fitter, other_layouts
from symverify.core.limits import EXPANDED_NODES
from symverify.core.reasons import Guess
from symverify.core.reasons.notation import NotationGuess
from symverify.core.shapes import ShapeError, shape_of
from symverify.core.sizes import is_anonymous, is_hole
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols, rewrite, substitute, walk
from symverify.read.grammar import dependence, ellipses, randomness, ranges, ranks
from symverify.read.grammar.parser import Parser
from symverify.read.grammar.shadowing import unshadowed
from symverify.read.grammar.state import INDEFINITE, Choice, Inferred, ParseState, own_sizes
from symverify.read.grammar.trees import (
    distinct_nodes,
    expanded_size,
    is_counter,
    name_of,
    names_within,
    nodes_within,
    written_out,
)
from symverify.read.names.clues import Habit
from symverify.read.names.glossary import Assumption, Clues, Glossary, RandomVariable, Rank
from symverify.read.syntax.items import Items, core_letter, is_bold, is_capital, kin, shown, span_of

_ROUNDS = 5
_DIMENSIONS = frozenset("DdnNpkKmM")
Boldness = Literal["all clues", "own clues"]
"""How much is taken as evidence that a name is a vector or a matrix."""


@dataclass(frozen=True)
class Text:
    """The formulas of one step."""

    scope: Glossary
    sides: tuple[Items, ...]
    statements: tuple[Items | None, ...]
    local: Clues


@dataclass
class Pass:
    context: ParseState
    trees: list[Expr]
    statements: list[Expr | None]
    assumptions: list[tuple[Expr, Assumption]]
    facts: list[Expr] = field(default_factory=list)
    vary: list[Symbol] = field(default_factory=list)
    mismatch: ShapeError | None = None
    certain: frozenset[str] = frozenset()
    """The names whose rank is beyond doubt."""

    def written_out(self) -> list[Expr]:
        """The sides as one relation, and the statements, without definitions."""
        return [written_out(tree) for tree in (_joined(self.trees), *self.statements) if tree is not None]


def settled(
    text: Text, taken: tuple[Choice, ...] = (), boldness: Boldness = "all clues", after: Pass | None = None
) -> Pass:
    """It starts from what was inferred in `after`. Raises `InputError` if a side cannot be read."""
    setting, certain = (after.context.setting, after.certain) if after else (Inferred(), frozenset[str]())
    for _ in range(_ROUNDS):
        found = _read(text, setting, taken)
        following = _next_setting(found)
        if found.context.undeclared:
            inferred, sure = _ranks(found, boldness)
            certain |= sure
            following = replace(following, ranks={**inferred, **setting.ranks})
            if following.noticed == setting.noticed:
                following = replace(following, random=setting.random | _random(found))
        if following == setting:
            break
        setting = following
    else:
        found = _read(text, setting, taken)
    found.certain = certain
    _check_antiderivatives(found)
    _fit(found)
    _note_guesses(found)
    return found


def _check_antiderivatives(found: Pass) -> None:
    """Integrals without limits are indefinite only if all are by one variable, which each side has."""
    variables = {node.variable.name for node in _nodes(found) if isinstance(node, x.Antiderivative)}
    is_guessed = any(choice.guess.text == INDEFINITE for choice in found.context.taken)
    if is_guessed and (
        len(variables) > 1 or not all(variables <= names_within(side) for side in found.trees)
    ):
        raise InputError("these integrals cannot all be indefinite", found.trees[0].span)


def expression(context: ParseState, items: Items) -> Expr:
    return _checked(Parser(context, items, span_of(items)).read(items), items)


def statement(context: ParseState, items: Items) -> Expr:
    return _checked(Parser(context, items, span_of(items)).statement(items), items)


def _checked(tree: Expr, items: Items) -> Expr:
    if expanded_size(tree) > EXPANDED_NODES:
        message = f"this is over the limit of {EXPANDED_NODES:,} nodes once its definitions are expanded"
        raise InputError(message, span_of(items))
    if dots := next((node for node in nodes_within(tree) if isinstance(node, ellipses.Dots)), None):
        raise InputError("this ellipsis has no pattern to follow", dots.span or span_of(items))
    return tree


def _read(text: Text, setting: Inferred, taken: tuple[Choice, ...]) -> Pass:
    context = ParseState(text.scope, text.local, setting, taken)
    found = Pass(context, [expression(context, side) for side in text.sides], [], [])
    for items in text.statements:
        found.statements.append(_optional(context, items) if items else None)
    waiting = list(text.scope.assumptions)
    names = {name for tree in (*found.trees, *found.statements) if tree for name in names_within(tree)}
    while near := [one for one in waiting if one.uses & (names | context.used)]:
        waiting = [one for one in waiting if one not in near]
        for assumption in near:
            with context.binding({n: Symbol(n, domain=x.Domain.INTEGER) for n in assumption.letters}):
                tree = _optional(context, assumption.statement)
            if tree is None:
                context.doubt("an assumption about it could not be read here")
            else:
                found.assumptions.append((tree, assumption))
                names |= names_within(tree)
    found.vary = [symbol for items in text.scope.vary for symbol in _varied(context, items)]
    return found


def _optional(context: ParseState, items: Items) -> Expr | None:
    depth = context.depth
    try:
        return statement(context, items)
    except InputError:
        context.depth = depth
        return None


def _varied(context: ParseState, items: Items) -> list[Symbol]:
    scratch = ParseState(context.scope, context.local, context.setting, context.taken)
    tree = expression(scratch, items)
    if isinstance(tree, x.Entry) or (isinstance(tree, Symbol) and not all(map(free_symbols, tree.indices))):
        context.doubt("`vary` names one entry or member, and was taken to name them all")
    symbols = [tree] if isinstance(tree, Symbol) else free_symbols(tree).values()
    return [symbol for symbol in symbols if symbol is tree or not is_counter(symbol)]


def _next_setting(found: Pass) -> Inferred:
    """What the reading asked about, and could not know until it was over."""
    context, old = found.context, found.context.setting
    noticed = set(context.noticed)
    nodes = (node for tree in found.trees for node in walk(tree))
    if "a matrix" in context.asked and any(getattr(node, "shape", x.SCALAR) != x.SCALAR for node in nodes):
        noticed.add("a matrix")
    free = {name for tree in found.trees for name in names_within(tree)} if context.asked_free else set()
    late = {
        letter
        for letter in context.indexed
        if getattr(context.undeclared.get(letter), "domain", None) is x.Domain.REAL
    }
    return replace(
        old,
        free=old.free | (free & context.asked_free),
        noticed=old.noticed | (noticed & context.asked),
        indexed=old.indexed | late,
        dependences=dependence.inferred(context),
    )


def _ranks(found: Pass, boldness: Boldness) -> tuple[Mapping[str, Rank], frozenset[str]]:
    context = found.context
    trees = [*found.written_out(), *map(written_out, context.hidden)]
    labels = ranks.mere_labels(trees, context.scope.meanings)
    loose = [
        name
        for name, node in context.undeclared.items()
        if isinstance(node, Symbol | x.Apply) and not is_bold(name) and context.meaning(name) is None
    ]
    nodes = distinct_nodes(trees)
    is_bold_enough = boldness == "all clues"
    has_matrices = Habit.MATRICES in context.clues.habits or any(isinstance(n, x.Transpose) for n in nodes)
    # Where matrices are set in bold, a plain capital is a number.
    has_bold_capitals = any(
        is_bold(name) and is_capital(name) for name in (*map(name_of, nodes), *context.clues.values) if name
    )
    inverts_product = any(
        isinstance(node, x.Power)
        and node.exponent == x.Neg(x.ONE)
        and isinstance(node.base, x.Mul)
        and all(is_capital(name_of(factor) or "a") for factor in node.base.factors)
        for node in nodes
    )
    capitals = is_bold_enough and ((has_matrices and not has_bold_capitals) or inverts_product)
    known = context.clues.ranks if is_bold_enough else {}
    if not (capitals or any(kin(name) in known for name in loose) or any(map(ranks.is_evidence, nodes))):
        return labels, frozenset()
    inference = ranks.Inference(trees, loose)
    inferred = inference.run(known, capitals)
    return {**labels, **inferred}, frozenset(inference.certain)


def _random(found: Pass) -> set[str]:
    context = found.context
    loose = [name for name, node in context.undeclared.items() if isinstance(node, Symbol)]
    if context.setting.random or not any(isinstance(n, x.Expectation | x.Covariance) for n in _nodes(found)):
        return set()
    named = {name for name in loose if core_letter(name) in context.drawn}
    return randomness.random_names(found.written_out(), loose, context.clues.random, named)


def _nodes(found: Pass) -> list[Expr]:
    return [node for tree in (*found.trees, *found.statements) if tree for node in nodes_within(tree)]


def _joined(sides: Sequence[Expr]) -> Expr:
    return x.Relation(sides[0], "=", sides[1]) if len(sides) == 2 else x.And(tuple(sides))


def _arranged(fitter: Fitter, tree: Expr) -> tuple[Fitter, Expr]:
    """Like `fit`, with the sizes that other formulas have forced."""
    if not any(map(ranks.is_evidence, nodes_within(tree))):
        return fitter, tree
    errors: list[ShapeError] = []
    for layout in (tree, *other_layouts(tree)):
        trial = fitter.copy()
        try:
            return trial, trial.arrange(layout)
        except ShapeError as error:
            errors.append(error)
    raise errors[0]


def _fit(found: Pass) -> None:
    context = found.context
    try:
        fitter, joined = _arranged(Fitter(), _joined(found.trees))
    except ShapeError as error:
        fitter, joined, found.mismatch = Fitter(), _joined(found.trees), error
    others: list[Expr | None] = []
    for tree in (*found.statements, *(tree for tree, _ in found.assumptions)):
        try:
            trial, arranged = _arranged(fitter, tree) if tree else (fitter, None)
        except ShapeError:
            trial, arranged = fitter, None
        is_harmless = _collapsed(context, trial) is None or _collapsed(context, fitter) is not None
        fitter = trial if is_harmless else fitter
        others.append(arranged if is_harmless else None)
    ranges.unite(fitter, [written_out(tree) for tree in (joined, *others) if tree])
    if found.mismatch is None:
        joined = _with_named_dimension(context, fitter, joined)
    others = [tree and _resolved(fitter, tree) for tree in others]
    if found.mismatch is None:
        try:
            joined = Fitter().fit(rewrite(fitter.resolve(joined), unshadowed)) if fitter.sizes else joined
            shape_of(joined)
        except ShapeError as error:
            found.mismatch = error
    if sum(map(is_anonymous, free_symbols(joined).values())) > 1:
        context.doubt("nothing fixes the sizes of its identity, zero or all-ones matrices")
    if found.mismatch is None and (node := _collapsed(context, fitter)):
        found.mismatch = ShapeError(f"{shown(name_of(node))} would have to be a number here", node)
    found.trees = list(joined.children)
    found.statements, assumed = others[: len(found.statements)], others[len(found.statements) :]
    for tree, (_, assumption) in zip(assumed, found.assumptions, strict=True):
        if tree is None:
            context.doubt("an assumption about it does not fit these shapes")
        else:
            found.facts.append(ranges.for_all(tree, assumption.letters))
    if found.mismatch is None:
        found.facts += ranges.of_free_indices([written_out(joined)], context.undeclared)
    found.vary = [symbol.map(fitter.resolve) for symbol in found.vary]
    context.undeclared = {name: fitter.resolve(node) for name, node in context.undeclared.items()}


def _with_named_dimension(context: ParseState, fitter: Fitter, tree: Expr) -> Expr:
    """In `tr I = D`, or `(2π)^{D/2}` beside a determinant, `D` may be the one size that has no name."""
    nodes = nodes_within(tree)
    letters = {
        name
        for name, node in free_symbols(tree).items()
        if name in _DIMENSIONS and _may_be_a_size(context, node)
    }
    # As a size, a letter that also counts terms would change inside their sum.
    letters -= {node.variable.name for node in nodes if isinstance(node, x.Binder)}
    if not letters:
        return tree
    has_volume = any(isinstance(node, x.Determinant | x.NormalDensity) for node in nodes)
    raised = {name for node in nodes if isinstance(node, x.Power) for name in free_symbols(node.exponent)}
    if has_volume and raised & letters:
        letters &= raised
    else:
        letters &= set(names_within(tree.children[0])) ^ set(names_within(tree.children[-1]))
    sizes = {
        fitter.resolve(node.shape.rows)
        for node in nodes
        if isinstance(node, Symbol | x.Random) and node.shape != x.SCALAR
    }
    squares = {
        fitter.resolve(fitter.shape(n.children[-1]).rows) for n in nodes if isinstance(n, x.Determinant)
    }
    unnamed = [size for size in squares or sizes if is_hole(size)]
    if len(letters) != 1 or len(unnamed) != 1:
        return tree
    size = Symbol(min(letters), domain=x.Domain.NATURAL)
    if not context.otherwise(f"{size.name} is the dimension", kind=NotationGuess.USUAL):
        return tree
    fitter.unify(unnamed[0], size)
    return substitute(tree, {size.name: size})


def _may_be_a_size(context: ParseState, node: Symbol) -> bool:
    return node.shape == x.SCALAR and (node.name in context.undeclared or node.domain is x.Domain.NATURAL)


def _resolved(fitter: Fitter, tree: Expr) -> Expr | None:
    try:
        resolved = fitter.resolve(tree)
        return tree if resolved is tree else Fitter().fit(resolved)
    except ShapeError:
        return None


def _collapsed(context: ParseState, fitter: Fitter) -> Expr | None:
    """A name that looks like a vector or a matrix, and only fits as a number."""
    for name, node in context.undeclared.items():
        shape = getattr(node, "shape", x.SCALAR)
        is_guessed = shape.rows == own_sizes(name).rows and context.rank(name) != "scalar"
        if is_guessed and all(fitter.resolve(size) == x.ONE for size in shape):
            return node
    return None


def _note_guesses(found: Pass) -> None:
    context = found.context
    names = {kin(name): name for name in context.undeclared}
    guessed = [
        key for key, rank in context.setting.ranks.items() if rank != "scalar" and key not in found.certain
    ]
    if guessed := sorted(key for key in guessed if key in names and key not in context.clues.ranks):
        context.doubt(f"the shape of {shown(names[guessed[0]])} is a guess", suspect=True)
    numbers = [
        name for key, name in names.items() if key in context.clues.ranks and context.rank(name) == "scalar"
    ]
    if numbers := [name for name in numbers if context.meaning(name) is None and not is_bold(name)]:
        text = (
            f"{', '.join(map(shown, numbers))} {'is a number' if len(numbers) == 1 else 'are numbers'} here"
        )
        # Among vectors, a proof for a number would take a matrix to commute.
        may_commute = any(context.clues.ranks[kin(name)] == "matrix" for name in numbers) and any(
            isinstance(node, x.Transpose) for node in _nodes(found)
        )
        context.guesses[
            Guess(NotationGuess.CONSTRAINT if may_commute else NotationGuess.USUAL, ((text),))
        ] = None
    nodes = _nodes(found)
    if not any(isinstance(node, x.Expectation | x.Covariance) for node in nodes):
        return
    if constants := randomness.constants_within(list(map(written_out, found.trees)), context.undeclared):
        context.guess(
            f"{', '.join(map(shown, constants))} {'is' if len(constants) == 1 else 'are'} not random"
        )
    drawn = {node for node in nodes if isinstance(node, x.Random) and node.law != "Arbitrary"}
    stated = [meaning for node in drawn if isinstance(meaning := context.meaning(node.name), RandomVariable)]
    if any(meaning.origin for meaning in stated) and (len(drawn) > 1 or any(node.indices for node in drawn)):
        context.guess("the variables that the text draws are independent")
