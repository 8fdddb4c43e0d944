"""What a document has said so far, and still holds under the present heading."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from symverify.core.claim import Claim
from symverify.core.expr import Expr
from symverify.core.source import InputError, Span
from symverify.read.argument.names import initial, letters_of
from symverify.read.grammar import Glossary, Head, declare, define, read_head
from symverify.read.scan.pieces import Directive
from symverify.read.scan.tokens import Token
from symverify.read.syntax.chains import Side

_LONGEST_NAME = 80
_KEYWORDS = ("let", "assume", "vary")


@dataclass(frozen=True)
class Defined:
    head: Head
    body: Side
    firm: bool = False
    """Whether it is surely what the name means here: stated once, under this heading, as a definition."""


@dataclass(frozen=True, eq=False)
class Equation:
    """A statement that later steps may rest on. It is read again with each, so that their guesses agree."""

    left: Side
    sign: Token
    right: Side
    names: frozenset[str] = frozenset()
    """Its quantities, seen through definitions."""
    kinds: tuple[object, frozenset[object]] = (None, frozenset())
    """For a stated value, the `kind_of` its left side, and those within its right side."""

    @property
    def tokens(self) -> Side:
        return [*self.left, self.sign, *self.right]

    @property
    def is_equality(self) -> bool:
        return self.sign.text == "="


def names_of(equations: Iterable[Equation]) -> frozenset[str]:
    return frozenset(name for equation in equations for name in equation.names)


class ByName:
    """The latest few equations about each name, so that a step's context is found in constant time."""

    _KEPT = 6

    def __init__(self) -> None:
        self._entries: dict[str, list[tuple[int, Equation]]] = {}
        self._count = 0

    def add(self, equation: Equation) -> None:
        self._count += 1
        for name in equation.names:
            self._entries[name] = [*self._entries.get(name, [])[1 - self._KEPT :], (self._count, equation)]

    def about(self, names: Iterable[str]) -> list[Equation]:
        """The latest first."""
        found = {order: equation for name in names for order, equation in self._entries.get(name, ())}
        return [found[order] for order in sorted(found, reverse=True)]

    def remove(self, equation: Equation) -> None:
        for name in equation.names:
            self._entries[name] = [entry for entry in self._entries.get(name, []) if entry[1] is not equation]

    def replace(self, equation: Equation) -> None:
        """A new bound or value for a lone name opens another case, and ends the old one."""
        for old in self.about(equation.names) if len(equation.names) == 1 else ():
            # The two halves of `0 < p < 1` belong together.
            if old.names == equation.names and old.right is not equation.left:
                self.remove(old)
        self.add(equation)


@dataclass
class Context:
    """Declarations and definitions pass to the headings below; the rest ends at the next heading."""

    scope: Glossary = field(default_factory=Glossary)
    origins: dict[str, str] = field(default_factory=dict)
    definitions: dict[str, Defined] = field(default_factory=dict)
    """Those that were found in the text, rather than declared."""
    mistyped: set[str] = field(default_factory=set)
    """The letters of declarations that could not be read."""
    elsewhere: dict[str, dict[str, Defined]] = field(default_factory=dict)
    """By initial and name, the latest definition anywhere in the document."""
    labelled: dict[str, Equation] = field(default_factory=dict)

    ahead: dict[str, dict[str, list[Defined]]] = field(default_factory=dict)
    """By initial and name, the definitions that are still to come under this heading, the nearest last."""
    premises: ByName = field(default_factory=ByName)
    cases: ByName = field(default_factory=ByName)
    """What was said in passing, as in "for N = 1", and may or may not still hold."""
    values: ByName = field(default_factory=ByName)
    """What quantities that are no names, such as `E[x]`, were stated to be."""
    outcomes: dict[str, Defined] = field(default_factory=dict)
    """For a defined name, the last side of the latest chain that it opened."""
    results: dict[Expr, tuple[Claim, ...]] = field(default_factory=dict)
    """By its first side, the claims of each chain."""
    unusable: dict[str, Span] = field(default_factory=dict)
    """The letters of statements that may bind their names, but are not available as facts."""
    mentioned: set[str] = field(default_factory=set)
    """The letters that the prose under this heading speaks of."""
    met: set[str] = field(default_factory=set)
    """The letters of the steps so far under this heading."""

    def below(self) -> Context:
        """The context at the start of a heading under this one."""
        inherited = {name: replace(defined, firm=False) for name, defined in self.definitions.items()}
        return Context(
            self.scope.copy(),
            dict(self.origins),
            inherited,
            set(self.mistyped),
            self.elsewhere,
            self.labelled,
            unusable=dict(self.unusable),
            mentioned=set(self.mentioned),
        )

    def declare(self, directive: Directive, scope: Glossary) -> None:
        """Raises `InputError`, after which no step that shares a letter with it is refuted."""
        try:
            if directive.keyword not in _KEYWORDS:
                remedy = "a declaration starts with let, assume, vary, claim, given or skip"
                raise InputError(f"unknown declaration “{directive.keyword}”", directive.span, remedy)
            names = declare(scope, directive.tokens)
        except InputError:
            self.mistyped.update(letters_of(directive.tokens[len(directive.keyword) :]))
            raise
        if directive.keyword != "let":
            return
        for name in names:
            self.origins[name] = f"declared {place(directive.span)}"
            self.mistyped.discard(initial(name))
            self._end_statements_about(name)
        for name in [name for name in self.definitions if not scope.is_defined(name) or name in names]:
            del self.definitions[name]

    def declare_from_prose(self, tokens: Side) -> bool:
        try:
            names = declare(self.scope, tokens, "the text")
        except InputError:
            return False
        stated = [name for name in names if not self.scope.is_declared(name)]
        self.origins.update(dict.fromkeys(stated, f"stated {place(tokens[0].span)}"))
        return True

    def head(self, side: Side) -> Head | None:
        try:
            return read_head(self.scope, side) if 0 < len(side) < _LONGEST_NAME else None
        except InputError:
            return None

    def is_defined(self, head: Head) -> bool:
        return self.scope.is_defined(head.name)

    def is_defined_as(self, head: Head, body: Side) -> bool:
        """Whether this very side of the text is its definition already."""
        known = self.definitions.get(head.name)
        return known is not None and known.body is body

    def is_known(self, name: str) -> bool:
        """Whether it was declared in a comment, rather than met in the text."""
        return self.origins.get(name, "").startswith("declared")

    def define(self, head: Head, body: Side, *, firm: bool) -> bool:
        """Fails if the body cannot be read, or leads back to the name."""
        trial = self.scope.copy()
        try:
            define(trial, head, body)
        except InputError:
            return False
        self.scope = trial
        defined = Defined(head, body, firm and head.name not in self.definitions)
        self.definitions[head.name] = self.elsewhere.setdefault(initial(head.name), {})[head.name] = defined
        self.origins[head.name] = f"defined {place(head.span)}"
        self._end_statements_about(head.name)
        return True

    def forget(self, head: Head) -> None:
        """The name has a new meaning, which is not known."""
        if self.definitions.pop(head.name, None) is not None:
            self.scope = self.scope.copy()
            self.scope.forget(head.name)
            self.outcomes.pop(head.name, None)

    def set_aside(self, tokens: Side) -> None:
        """Remember that something was said about these letters."""
        if tokens:
            self.unusable.update(dict.fromkeys(letters_of(tokens), tokens[0].span))

    def _end_statements_about(self, name: str) -> None:
        self.outcomes.pop(name, None)
        for statements in (self.premises, self.cases, self.values):
            for statement in statements.about([name]):
                if statement.is_equality or statements is not self.premises or self.is_known(name):
                    statements.remove(statement)


def place(span: Span | None) -> str:
    if span is None:
        return "in the text"
    return f"on line {span.line}" + (f" of cell {span.cell}" if span.cell else "")
