"""The likeliest reading of a step's formulas, and the others that are plausible."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, reduce
from itertools import islice
from operator import or_

from symverify.core import expr as x
from symverify.core.claim import Fact
from symverify.core.expr import Expr
from symverify.core.printing import latex
from symverify.core.reasons.notation import NotationGuess
from symverify.core.sizes import is_hole
from symverify.core.source import InputError
from symverify.core.traverse import walk
from symverify.read.grammar import passes, randomness, ranges
from symverify.read.grammar.drafts import Pass, Text
from symverify.read.grammar.inference import Boldness
from symverify.read.grammar.statements import relation
from symverify.read.grammar.surroundings import Choice, Notice
from symverify.read.grammar.trees import is_counter, names_within
from symverify.read.names import letters
from symverify.read.names.clues import Habit, clues_in
from symverify.read.names.formulas import statement_with_clues, typeset_with_clues
from symverify.read.names.glossary import Clues, Defined, Glossary
from symverify.read.names.name import Name
from symverify.read.scan.tokens import Token
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Items, Kind, every_item, has, split
from symverify.read.syntax.signs import Link

_MOST_CHOICES = 8
_MOST_MENDS = 4
_MOST_ALTERNATIVES = 4
_VERBS = (*v.RELATIONS, *v.DEFINING, r"\in", r"\sim")


_LAST_RESORTS = (NotationGuess.ADDED_TO_EACH, NotationGuess.ROWS, NotationGuess.LOOSE_SIZES)
"""Choices that are taken only where the shapes do not fit otherwise."""
_INFORMAL = (
    NotationGuess.DECIMAL_COMMA,
    NotationGuess.DEGREES,
    NotationGuess.IMAGINARY,
    NotationGuess.IMAGINARY_ROOT,
    NotationGuess.LOG_BASE,
    NotationGuess.MIXED_NUMBER,
    NotationGuess.THOUSANDS_POINT,
    NotationGuess.UNITS_IGNORED,
    NotationGuess.UNITS_LABEL,
    NotationGuess.WHOLE_TIMES_FRACTION,
)
"""Liberties that no step under `claim` may take."""
_OF_SHAPES = frozenset(
    NotationGuess[name]
    for name in (
        "BLOCK DERIVATIVE_LONG DERIVATIVE_SHORT ENTRY_OF_RESULT ENTRYWISE_BARS FACTOR FUNCTION LOOSE_SIZES "
        "MARK_GROUPS NO_ENTRY NOT_SHORT ONES_MATRIX OWN_VECTOR PRIME_NAMES PRODUCT_SHORT RAISED_EXPONENT "
        "RAISED_TRANSPOSE ROWS SLASH_SHORT ARGUMENT_SHORT SUM_TAKES_ONE VARIABLE ADDED_TO_EACH"
    ).split()
)
_FIRST = (
    NotationGuess.ADDED_TO_EACH,
    NotationGuess.LOOSE_SIZES,
    NotationGuess.AS_LABELLED,
    NotationGuess.MODULO,
)
_UNSETTLED = (
    NotationGuess.LOG_BASE,
    NotationGuess.DERIVATIVE_LONG,
    NotationGuess.DERIVATIVE_SHORT,
    NotationGuess.DIMENSION,
    NotationGuess.POSITIVE_HALF,
    NotationGuess.SPECIAL_FUNCTION,
    NotationGuess.WHOLE,
)
"""Choices that prove nothing in a step whose names are all declared."""


class Parse:
    def __init__(self, text: Text, found: Pass, boldness: Boldness = "all clues") -> None:
        self._text, self._state, self._boldness = text, found.state, boldness
        self._found, self._surroundings = found, found.surroundings
        self.trees = tuple(found.trees)
        self.statements = tuple(found.statements)
        """`None` for one that cannot be read together with the sides."""
        self.facts = tuple(Fact(fact) for fact in dict.fromkeys(found.facts))
        self.vary = tuple(found.vary)
        self.guesses = tuple(found.state.guesses)
        self.doubts = tuple(found.state.doubts)
        self.undeclared = found.state.undeclared
        self.mismatch = found.mismatch
        self.derivatives = tuple(found.state.derivatives)
        """As written, also those that are taken as unknown quantities."""
        self.has_higher_derivatives = (Notice.HIGHER_DERIVATIVE, "") in found.state.noticed

    @property
    def _is_declared(self) -> bool:
        return all(map(is_counter, self.undeclared.values()))

    def relation(self, link: Link) -> x.Relation:
        assert link.sign is not None
        return relation(self.trees[0], link.sign, self.trees[1], link.span)

    def alternatives(self, informal: bool = False) -> Iterator[Parse]:
        """Each other reading whose shapes fit, and that differs from this one in one choice."""
        if self.mismatch is None:
            yield from islice(self._others(at_a_loss=False, informal=informal), _MOST_ALTERNATIVES)

    def _others(self, at_a_loss: bool, informal: bool = False) -> Iterator[Parse]:
        state, seen = self._state, {(self.trees, self.statements, self.facts)}
        choices = [
            choice
            for choice in state.choices
            if choice not in self._surroundings.taken
            and (self._may_mend(choice) if at_a_loss else choice.kind not in _LAST_RESORTS)
            and (informal or choice.kind not in _INFORMAL)
            and not (choice.against_rule and self._is_declared)
        ]
        choices.sort(key=lambda choice: (choice.kind not in _FIRST, choice.against_rule))
        for choice in choices[: _MOST_MENDS if at_a_loss else _MOST_CHOICES]:
            with suppress(InputError):
                other = self._with((*self._surroundings.taken, choice))
                if other.mismatch is None and (other.trees, other.statements, other.facts) not in seen:
                    seen.add((other.trees, other.statements, other.facts))
                    yield other

    def _may_mend(self, choice: Choice) -> bool:
        """Whether it changes a shape, and of a name in the part that does not fit."""
        assert self.mismatch is not None
        bases = {Name.of(name).letter for name in names_within(self.mismatch.node)}
        own = [one.letter for one in choice.about if isinstance(one, Name)]
        return choice.kind in _OF_SHAPES and (not own or not bases.isdisjoint(own))

    def _with(self, taken: tuple[Choice, ...]) -> Parse:
        other = Parse(
            self._text, passes.settled(self._text, taken, self._boldness, self._found), self._boldness
        )
        if self._is_declared and taken[-1].kind in _UNSETTLED:
            other.guesses = tuple(
                replace(one, kind=NotationGuess.UNSETTLED, about=(one.text,))
                if one.kind is taken[-1].kind
                else one
                for one in other.guesses
            )
        return other

    @property
    def is_mended(self) -> bool:
        return bool(self._surroundings.taken) or self._boldness != "all clues"

    @property
    def mended(self) -> Parse:
        """A reading whose guessed shapes fit, if this one's do not and there is one."""
        return self if self.mismatch is None or self._is_declared else self._fitting or self

    def mended_like(self, other: Parse) -> Parse:
        """The same sides were read before. What mended them there is all that is tried here."""
        if self.mismatch is None or self._is_declared or not other.is_mended:
            return self
        with suppress(InputError):
            found = passes.settled(self._text, other._surroundings.taken, other._boldness)
            return self if found.mismatch else Parse(self._text, found, other._boldness)
        return self

    @cached_property
    def _fitting(self) -> Parse | None:
        candidates = [self]
        if self._surroundings.inferred.ranks:
            with suppress(InputError):
                plain = Parse(self._text, passes.settled(self._text, (), "own clues"), "own clues")
                candidates += [plain] * (plain._surroundings.inferred != self._surroundings.inferred)
        for candidate in candidates[1:]:
            if candidate.mismatch is None:
                return candidate
        return next((other for one in candidates for other in one._others(at_a_loss=True)), None)

    def for_all(self, statement: Expr) -> Expr:
        """The statement for every value of its undeclared indices."""
        return ranges.for_all(statement, [n for n in ranges.free_indices(statement) if n in self.undeclared])

    def suggestion(self, name: str) -> str:
        """A declaration of the name as it was read."""
        node = self.undeclared[name]
        if isinstance(node, x.Density):
            return f"let {name} density"
        is_function = isinstance(node, x.Apply) and bool(Name.of(name).arguments)
        written = Name.of(Name.of(name).without_arguments if is_function else name).written()
        if name in self._surroundings.inferred.random:
            return f"let {written} random"
        if not isinstance(node, (x.Symbol, x.Apply)):
            return ""
        if is_function and isinstance(node, x.Apply):
            spaces = [_space(getattr(argument, "shape", x.SCALAR)) for argument in node.arguments]
            taken = r" \times ".join(spaces[written.count("_") and -1 :])
            return rf"let {written}: {taken} \to {_space(node.shape)}"
        if is_counter(node) and isinstance(node, x.Symbol):
            return rf"let {written} \in \mathbb{{{'N' if node.domain is x.Domain.NATURAL else 'Z'}}}"
        return rf"let {written} \in {_space(node.shape)}"


def _space(shape: x.Shape) -> str:
    if shape == x.SCALAR:
        return r"\mathbb{R}"
    spare = "nn" if shape.rows == shape.columns or shape.columns == x.ONE else "mn"
    sizes = [
        a if any(map(is_hole, walk(size))) else latex(size) for a, size in zip(spare, shape, strict=True)
    ]
    return r"\mathbb{R}^{" + r" \times ".join(sizes[: 1 if shape.columns == x.ONE else 2]) + "}"


def parse(
    glossary: Glossary,
    sides: Sequence[Sequence[Token]],
    statements: Sequence[Sequence[Token]] = (),
    *,
    like: Parse | None = None,
) -> Parse:
    """The sides of a step, with statements that share its names. Raises `InputError` for a bad side."""
    try:
        first = _parse(_Same(glossary), tuple(map(tuple, sides)), tuple(map(tuple, statements)))
        return first.mended_like(like) if like else first.mended
    except RecursionError:
        span = sides[0][0].span.through(sides[0][-1].span)
        raise InputError("this is nested too deeply once its definitions are expanded", span) from None


class _Same:
    """A glossary as a key, which is equal to another if they share all their tables."""

    def __init__(self, glossary: Glossary) -> None:
        self.glossary = glossary.copy()
        self._key = tuple(map(id, vars(self.glossary).values()))

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and self._key == other._key


@lru_cache(maxsize=64)
def _parse(key: _Same, sides: tuple[Sequence[Token], ...], statements: tuple[Sequence[Token], ...]) -> Parse:
    own = [typeset_with_clues(side) for side in sides]
    stated: list[Items | None] = []
    clues = [found for _, found in own]
    for tokens in statements:
        try:
            items, found = statement_with_clues(tokens)
        except InputError:
            stated.append(None)
        else:
            stated.append(items)
            clues.insert(0, found)
    text = Text(key.glossary, tuple(items for items, _ in own), tuple(stated), reduce(or_, clues, Clues()))
    return Parse(text, passes.settled(text))


def learn(glossary: Glossary, formulas: Iterable[Sequence[Token]]) -> None:
    """Add to the glossary's clues what these formulas show of their letters."""
    seen = []
    for tokens in formulas:
        with suppress(InputError):
            seen.append(typeset_with_clues(tokens))
    glossary.clues = reduce(or_, (clues for _, clues in seen), glossary.clues)
    bare = glossary.copy()
    bare.assumptions, bare.vary = (), ()
    bare.meanings = {name: one for name, one in glossary.meanings.items() if not isinstance(one, Defined)}
    for items, clues in seen:
        if clues.habits & {Habit.MATRICES, Habit.AVERAGES}:
            for side in split(items, _VERBS):
                with suppress(InputError, RecursionError):
                    glossary.clues |= _shown_by(bare, side, clues) if _may_show(glossary, side) else Clues()


def _may_show(glossary: Glossary, side: Items) -> bool:
    """Whether it has an average, or does to a plain letter what is done only to vectors and matrices."""
    own = clues_in(side)
    if Habit.AVERAGES in own.habits or any(item.text in letters.EXPECTATIONS for item in every_item(side)):
        return True
    names = map(Name.of, own.values | own.before_brackets | own.calls)
    has_plain = any(not name.is_bold and name.letter not in letters.SCALARS for name in names)
    is_shaped = (
        Habit.MATRICES in own.habits
        or has(side, (r"\nabla",))
        or Habit.PRIMES_TRANSPOSE in glossary.clues.habits
    )
    is_shaped = is_shaped or any(
        item.text == r"\langle" or glossary.sorts(item.text) or item.text in glossary.meanings
        for item in every_item(side)
    )
    return has_plain and is_shaped


def _shown_by(glossary: Glossary, side: Items, local: Clues) -> Clues:
    side = side[:-1] if side and side[-1].kind is Kind.SIGN and side[-1].text == ":" else side
    if not side:
        return Clues()
    found = passes.settled(Text(glossary, (side,), (), local), (), "own clues")
    state = found.state
    if found.mismatch is not None:
        return Clues()
    ranks = {key: rank for key, rank in found.surroundings.inferred.ranks.items() if rank != "scalar"}
    sure = randomness.surely_random(found.trees, state.undeclared)
    return Clues(random=frozenset(sure), ranks={Name.of(key).kin: rank for key, rank in ranks.items()})
