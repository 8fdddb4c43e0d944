"""What holds at one place in a document. A region starts from a copy of the scope round it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from symverify.core import expr as x
from symverify.core.ledger import Region, RegionKind, Role
from symverify.core.source import InputError, Span
from symverify.core.traverse import rational_value
from symverify.read.argument.names import initial, letters_of, place
from symverify.read.argument.stated import Stated
from symverify.read.grammar import Glossary, Head, declare, define, read_head
from symverify.read.scan.pieces import Directive
from symverify.read.scan.stream import joined
from symverify.read.scan.tokens import Token
from symverify.read.syntax.chains import Side

_LONGEST_NAME = 80
_KEPT_FOR_A_NAME = 8
_KEYWORDS = ("let", "assume", "vary")


@dataclass
class Scope:
    region: Region
    glossary: Glossary = field(default_factory=Glossary)
    origins: dict[str, str] = field(default_factory=dict)
    definitions: dict[str, Stated] = field(default_factory=dict)
    """Those that were found in the text, rather than declared."""
    loose: set[str] = field(default_factory=set)
    """Of these, the ones made in passing, twice, or under another heading."""
    inherited: set[str] = field(default_factory=set)
    """And the ones made before this heading, theorem or example began."""
    by_name: dict[str, tuple[Stated, ...]] = field(default_factory=dict)
    """The latest few statements about each name, so that a step's context is found in constant time."""
    ended: dict[str, int] = field(default_factory=dict)
    """For a name that was given a new meaning, the first entry that has it so."""
    mistyped: set[str] = field(default_factory=set)
    """The letters of declarations that could not be read."""
    unusable: dict[str, Span] = field(default_factory=dict)
    """The letters of statements that may bind their names, but are not available as facts."""
    described: dict[str, Span] = field(default_factory=dict)
    """The letters of which the prose says more than was understood."""
    bound_in_words: set[str] = field(default_factory=set)
    """The letters to which the prose gives a property that cannot be stated, such as "periodic"."""
    excluded: dict[str, tuple[Sequence[Token], ...]] = field(default_factory=dict)
    """By letter, what the text denies or leaves open."""
    mentioned: frozenset[str] = frozenset()
    """The letters that the prose under this heading speaks of."""
    met: set[str] = field(default_factory=set)
    """The names of the steps so far."""
    proving: frozenset[Stated] = frozenset()
    """The announced results that are being proved here."""
    seeks_roots: bool = False
    has_task: bool = False
    """Whether a problem has been set, so that an equation may be one to solve."""
    made: list[Stated] = field(default_factory=list)
    """What was stated in this very region."""
    declared: list[Sequence[Token]] = field(default_factory=list)
    """And what kind of thing its names were said to be."""

    def below(self, region: Region) -> Scope:
        containers = {name: one.copy() for name, one in vars(self).items() if isinstance(one, (dict, set))}
        inner = replace(self, region=region, glossary=self.glossary.copy(), made=[], declared=[])
        vars(inner).update(containers)
        if region.kind in (RegionKind.HEADING, RegionKind.THEOREM, RegionKind.EXAMPLE):
            inner.inherited = set(self.definitions)
        if region.kind is RegionKind.HEADING:
            inner.loose, inner.met, inner.unusable = set(self.definitions), set(), {}
            inner.seeks_roots = inner.has_task = False
            inner.retire_where(list(self.by_name), lambda one: one.is_equation and not _is_about_a_model(one))
        return inner

    # Meanings

    def declare(self, directive: Directive, glossary: Glossary) -> None:
        """Raises `InputError`, after which no step that shares a letter with it is refuted."""
        try:
            if directive.keyword not in _KEYWORDS:
                remedy = "a declaration starts with let, assume, vary, claim, given or skip"
                raise InputError(f"unknown declaration “{directive.keyword}”", directive.span, remedy)
            names = declare(glossary, directive.tokens)
        except InputError:
            self.mistyped.update(letters_of(directive.tokens[len(directive.keyword) :]))
            raise
        if directive.keyword != "let":
            return
        for name in names:
            self.origins[name] = f"declared {place(directive.span)}"
            self.mistyped.discard(initial(name))
        self.retire_where(names, lambda _: True)
        for name in [name for name in self.definitions if not glossary.is_defined(name) or name in names]:
            del self.definitions[name]

    def declare_from_prose(self, tokens: Sequence[Token], *, is_lasting: bool = True) -> list[str] | None:
        """The names that it declares, or `None` if it cannot be read."""
        glossary = self.glossary.copy()
        try:
            names = declare(glossary, tokens, "the text")
        except InputError:
            return None
        self.glossary = glossary
        stated = [name for name in names if not glossary.is_declared(name) and name not in self.definitions]
        self.origins.update(dict.fromkeys(stated, f"stated {place(tokens[0].span)}"))
        self.declared += [tokens] * is_lasting
        return names

    def head(self, side: Sequence[Token], *, may_be_p: bool = False) -> Head | None:
        if not 0 < len(side) < _LONGEST_NAME:
            return None
        try:
            return read_head(self.glossary, side, may_be_p=may_be_p)
        except InputError:
            return None

    def is_defined(self, head: Head) -> bool:
        return self.glossary.is_defined(head.name)

    def is_declared(self, name: str) -> bool:
        """Whether a comment declared it, rather than the text."""
        return self.glossary.is_declared(name)

    def is_arbitrary(self, name: str) -> bool:
        """Whether all that the text says of this function or random variable is known."""
        is_described = bool(self.glossary.sorts(name)) and initial(name) not in (
            *self.described,
            *self.unusable,
        )
        return self.is_declared(name) or is_described

    def is_introduced(self, name: str) -> bool:
        """Whether the text says what kind of thing it is, and nothing that was not understood."""
        return name in self.origins and initial(name) not in (*self.described, *self.unusable)

    def define(self, stated: Stated, *, firm: bool) -> bool:
        """Fails if the body cannot be read, or leads back to the name."""
        assert stated.head is not None
        name, glossary = stated.head.name, self.glossary.copy()
        try:
            define(glossary, stated.head, stated.body)
        except InputError:
            return False
        is_new = name not in self.definitions
        self.retire_where([name], lambda one: _is_formula_for(one, name) or (not is_new and one.is_equation))
        self.glossary, self.definitions[name], stated.is_definition = glossary, stated, True
        self.origins[name] = f"defined {place(stated.head.span)}"
        self.inherited.discard(name)
        (self.loose.discard if firm and is_new else self.loose.add)(name)
        self.made.append(stated)
        return True

    def forget(self, name: str, entry: int) -> None:
        """The name has a new meaning, which is not known."""
        if not self.is_declared(name):
            self.glossary = self.glossary.copy()
            self.glossary.forget(name)
        self.definitions.pop(name, None)
        self.ended[name] = entry
        self.retire_where([name], lambda one: one.is_equation or not self.is_declared(name))

    def restore(self, earlier: Glossary) -> None:
        """Undo what the prose has declared since, and keep what has been defined."""
        self.glossary = earlier.copy()
        for name, stated in self.definitions.items():
            if stated.head and not earlier.is_defined(name):
                with suppress(InputError):
                    define(self.glossary, stated.head, stated.body)

    def set_aside(self, tokens: Side) -> None:
        """Remember that something was said about these letters."""
        if tokens:
            self.unusable.update(dict.fromkeys(letters_of(tokens), tokens[0].span))

    # Statements

    def add(self, stated: Stated) -> None:
        self.made.append(stated)
        for name in stated.names:
            kept = (*self.by_name.get(name, ()), stated)
            if len(kept) > _KEPT_FOR_A_NAME:
                oldest = next((one for one in kept[:-2] if not one.is_premise or one.in_passing), kept[0])
                kept = tuple(one for one in kept if one is not oldest)
            self.by_name[name] = kept

    def suppose(self, stated: Stated, *, instead: bool = False) -> None:
        """A supposition ends those that it contradicts or, if it is made `instead`, those like it."""
        for old in self.about(stated.names):
            is_alike = old.is_equation == stated.is_equation and old.quantities == stated.quantities
            is_ended = (instead and is_alike and old.at.line != stated.at.line) or _gives_way(old, stated)
            if is_ended and (not stated.in_passing or old.is_doubtful):
                self.retire(old)
        self.add(stated)

    def about(self, names: Iterable[str]) -> list[Stated]:
        """Those that can be used here, the latest first."""
        found = {one for name in names for one in self.by_name.get(name, ())}
        return sorted(filter(self.may_use, found), key=lambda one: (-one.order, -len(one.entries), one.at))

    def may_use(self, stated: Stated) -> bool:
        return all(map(self.holds, stated.needs)) and not stated.awaits_any(self.proving)

    def holds(self, stated: Stated) -> bool:
        if stated.is_definition and stated.head is not None:
            return self.definitions.get(stated.head.name) is stated
        return any(stated in self.by_name.get(name, ()) for name in stated.names)

    def may_borrow(self, stated: Stated) -> bool:
        """Whether a statement from another region could hold here too, as a guess."""
        is_over = any(self.ended.get(name, -1) > stated.order for name in stated.names)
        if is_over or stated.awaits_any(self.proving) or stated.hypotheses:
            return False
        return all(
            self.holds(one) or not self._has_lapsed(one, one is stated) for one in (stated, *stated.needs)
        )

    def _has_lapsed(self, stated: Stated, is_wanted: bool) -> bool:
        """What one example assumes says nothing of the next. What a section assumes may well go on."""
        if stated.is_definition and stated.head and self.is_defined(stated.head):
            return True
        is_a_case = stated.is_assumed or (
            stated.is_premise and (not is_wanted or stated.role is Role.SUPPOSES)
        )
        return stated.in_passing or (stated.is_local and is_a_case)

    def retire(self, stated: Stated) -> None:
        for name in stated.names & self.by_name.keys():
            self.by_name[name] = tuple(one for one in self.by_name[name] if one is not stated)

    def retire_where(self, names: Iterable[str], is_over: Callable[[Stated], bool]) -> None:
        for stated in {one for name in names for one in self.by_name.get(name, ())}:
            if is_over(stated):
                self.retire(stated)


def _is_formula_for(stated: Stated, name: str) -> bool:
    return stated.head is not None and stated.head.name == name


def _is_about_a_model(stated: Stated) -> bool:
    """A stated density, moment or recurrence says what a name is, as a definition does."""
    kinds = (x.Density, x.Expectation, x.Covariance, x.Apply)
    is_stated = isinstance(stated.tree, x.Relation) and isinstance(stated.tree.left, kinds)
    return stated.is_premise and (is_stated or stated.is_recurrence)


def _gives_way(old: Stated, new: Stated) -> bool:
    """Whether the new supposition opens another case: a second value, or a bound that is no tighter."""
    if old.sides and new.sides and joined(old.sides[0]) == joined(new.sides[0]) and letters_of(new.sides[0]):
        return True
    before, after = _bound(old), _bound(new)
    if before is None or after is None or before[0] != after[0]:
        return False
    if before[1] == after[1] or "=" in (before[1], after[1]):
        return before[1] == "=" or before[1] == after[1] or not _allows(before, after[2])
    lower, upper = (before, after) if before[1] == ">" else (after, before)
    return lower[2] >= upper[2]


def _bound(stated: Stated) -> tuple[x.Expr, str, float] | None:
    """`x`, `>` and 0, of `0 < x` or `x ≥ 0`."""
    tree = stated.tree
    if not isinstance(tree, x.Relation) or tree.sign not in ("=", "<", "<=", ">", ">="):
        return None
    for name, number, sign in (
        (tree.left, tree.right, tree.sign[0]),
        (tree.right, tree.left, {"<": ">", ">": "<", "=": "="}[tree.sign[0]]),
    ):
        if isinstance(name, x.Symbol) and (value := rational_value(number)) is not None:
            return x.Symbol(name.name, name.indices), sign, float(value) if abs(value) < 10**99 else 0.0
    return None


def _allows(bound: tuple[x.Expr, str, float], value: float) -> bool:
    return value > bound[2] if bound[1] == ">" else value < bound[2]
