"""The likeliest reading of a step's formulas, and the others that are plausible."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, reduce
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
from symverify.read.grammar.passes import Boldness, Pass, Text
from symverify.read.grammar.state import LAST_RESORTS, LOOSE_SIZES, Choice
from symverify.read.grammar.trees import is_counter
from symverify.read.names.clues import Habit, clues_in
from symverify.read.names.glossary import Clues, Defined, Glossary
from symverify.read.scan.tokens import Token
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, Items, Kind, kin, split
from symverify.read.syntax.typesetting import typeset

_MOST_CHOICES = 8
_MOST_ALTERNATIVES = 4
_VERBS = (*v.RELATIONS, *v.DEFINING, r"\in", r"\sim")


class Parse:
    def __init__(self, text: Text, found: Pass, boldness: Boldness = "all clues") -> None:
        self._text, self._context, self._boldness = text, found.context, boldness
        self._found = found
        self.trees = tuple(found.trees)
        self.statements = tuple(found.statements)
        """`None` for one that cannot be read together with the sides."""
        self.facts = tuple(Fact(fact) for fact in dict.fromkeys(found.facts))
        self.vary = tuple(found.vary)
        self.guesses = tuple(found.context.guesses)
        self.doubts = tuple(found.context.doubts)
        self.undeclared = found.context.undeclared
        self.mismatch = found.mismatch

    @property
    def _is_declared(self) -> bool:
        return all(map(is_counter, self.undeclared.values()))

    def alternatives(self, informal: bool = False) -> Iterator[Parse]:
        """Each other reading whose shapes fit, and that differs from this one in one choice."""
        if self.mismatch is None:
            yield from islice(self._others(at_a_loss=False, informal=informal), _MOST_ALTERNATIVES)

    def _others(self, at_a_loss: bool, informal: bool = False) -> Iterator[Parse]:
        context, seen = self._context, {(self.trees, self.statements)}
        choices = [
            choice
            for choice in context.choices
            if choice not in context.taken
            and (at_a_loss or choice.guess.text not in LAST_RESORTS)
            and (informal or not choice.is_informal)
            and not (choice.against_rule and self._is_declared)
        ]
        choices.sort(key=lambda choice: (choice.guess.text != LOOSE_SIZES, choice.against_rule))
        for choice in choices[:_MOST_CHOICES]:
            with suppress(InputError):
                other = self._with((*context.taken, choice))
                if other.mismatch is None and (other.trees, other.statements) not in seen:
                    seen.add((other.trees, other.statements))
                    yield other

    def _with(self, taken: tuple[Choice, ...]) -> Parse:
        other = Parse(
            self._text, passes.settled(self._text, taken, self._boldness, self._found), self._boldness
        )
        if self._is_declared and taken[-1].guess.kind is NotationGuess.USUAL:
            # With every name declared, a doubtful reading may spare a step but not prove it.
            guess = taken[-1].guess
            other.guesses = tuple(
                replace(g, kind=NotationGuess.CONSTRAINT) if g == guess else g for g in other.guesses
            )
        return other

    def mended(self) -> Parse:
        """A reading whose guessed shapes fit, if this one's do not and there is one."""
        if self.mismatch is None or self._is_declared:
            return self
        candidates = [self]
        if self._context.setting.ranks:
            with suppress(InputError):
                plain = Parse(self._text, passes.settled(self._text, (), "own clues"), "own clues")
                candidates.append(plain)
        for candidate in candidates[1:]:
            if candidate.mismatch is None:
                return candidate
        return next((other for one in candidates for other in one._others(at_a_loss=True)), self)

    def for_all(self, statement: Expr) -> Expr:
        """The statement for every value of its undeclared indices."""
        return ranges.for_all(statement, [n for n in ranges.free_indices(statement) if n in self.undeclared])

    def suggestion(self, name: str) -> str:
        """A declaration of the name as it was read."""
        node = self.undeclared[name]
        if isinstance(node, x.Density):
            return f"let {name} density"
        is_function = isinstance(node, x.Apply) and name.endswith((")", "]")) and "#" in name
        written = name[: max(name.rfind("("), name.rfind("["))] if is_function else name
        for letter in "ijklmn":
            written = written.replace("#", letter, 1)
        if name in self._context.setting.random:
            return f"let {written} random"
        if not isinstance(node, x.Symbol | x.Apply):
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
    letters = "nn" if shape.rows == shape.columns or shape.columns == x.ONE else "mn"
    sizes = [
        a if any(map(is_hole, walk(size))) else latex(size) for a, size in zip(letters, shape, strict=True)
    ]
    return r"\mathbb{R}^{" + r" \times ".join(sizes[: 1 if shape.columns == x.ONE else 2]) + "}"


@lru_cache(maxsize=1024)
def _typeset(tokens: tuple[Token, ...]) -> tuple[tuple[Item, ...], Clues]:
    items = typeset(tokens)
    return items, clues_in(items)


def parse(
    scope: Glossary, sides: Sequence[Sequence[Token]], statements: Sequence[Sequence[Token]] = ()
) -> Parse:
    """The sides of a step, with statements that share its names. Raises `InputError` for a bad side."""
    own = [_typeset(tuple(side)) for side in sides]
    stated: list[Items | None] = []
    clues = [found for _, found in own]
    for tokens in statements:
        try:
            items, found = _typeset(tuple(tokens))
        except InputError:
            stated.append(None)
        else:
            stated.append(items)
            clues.insert(0, found)
    text = Text(scope, tuple(items for items, _ in own), tuple(stated), reduce(or_, clues, Clues()))
    return Parse(text, passes.settled(text)).mended()


def learn(scope: Glossary, formulas: Iterable[Sequence[Token]]) -> None:
    """Add to the scope's clues what these formulas show of their letters."""
    seen = []
    for tokens in formulas:
        with suppress(InputError):
            seen.append(_typeset(tuple(tokens)))
    scope.clues = reduce(or_, (clues for _, clues in seen), scope.clues)
    bare = scope.copy()
    bare.assumptions, bare.vary = (), ()
    bare.meanings = {name: one for name, one in scope.meanings.items() if not isinstance(one, Defined)}
    for items, clues in seen:
        if clues.habits & {Habit.MATRICES, Habit.AVERAGES}:
            for side in split(items, _VERBS):
                with suppress(InputError, RecursionError):
                    scope.clues |= _shown_by(bare, side, clues)


def _shown_by(scope: Glossary, side: Items, local: Clues) -> Clues:
    side = side[:-1] if side and side[-1].kind is Kind.SIGN and side[-1].text == ":" else side
    if not side:
        return Clues()
    found = passes.settled(Text(scope, (side,), (), local), (), "own clues")
    context = found.context
    if found.mismatch is not None:
        return Clues()
    ranks = {key: rank for key, rank in context.setting.ranks.items() if rank != "scalar"}
    sure = randomness.surely_random(found.trees, context.undeclared)
    return Clues(random=frozenset(sure), ranks={kin(key): rank for key, rank in ranks.items()})
