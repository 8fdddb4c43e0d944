"""`let`, `assume` and `vary`, and the statements in prose that say as much."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from symverify.core import expr as x
from symverify.core.expr import Expr, Shape
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols
from symverify.read.grammar import calls, descriptions, heads, name_matching, passes, properties, sets
from symverify.read.grammar.name_matching import NameMatch
from symverify.read.grammar.parser import Parser
from symverify.read.grammar.state import WHOLE, ParseState
from symverify.read.grammar.surroundings import Inferred, Notice, Surroundings
from symverify.read.names import letters
from symverify.read.names.clues import clues_in
from symverify.read.names.formulas import statement_with_clues
from symverify.read.names.glossary import (
    UNDESCRIBED,
    Assumption,
    Distribution,
    Function,
    Glossary,
    Meaning,
    RandomVariable,
    Variable,
)
from symverify.read.names.name import Name
from symverify.read.names.patterns import listed_families
from symverify.read.scan.stream import joined
from symverify.read.scan.tokens import Token
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Item,
    Items,
    Kind,
    after_scripts,
    find,
    group,
    has,
    is_one_name,
    is_only,
    letters_in,
    source,
    span_of,
    split,
    units,
)
from symverify.read.syntax.predicates import with_predicates
from symverify.read.syntax.typesetting import typeset

_DRAWN = frozenset({"random", "iid", "independent"})
_FORMS = (
    r"write `let x \in \mathbb{R}`, `let y := ...`, `let x \sim ...`, `let f: ... \to ...`, "
    "`let X random` or `let p density`"
)


def declare(glossary: Glossary, tokens: Sequence[Token], origin: str = "") -> list[str]:
    """Change the glossary as the tokens say, or raise `InputError` and leave it.

    Returns the names declared.
    """
    spelled = joined(tokens[:6])
    keyword = "" if origin else next(word for word in ("let", "assume", "vary") if spelled.startswith(word))
    if len(tokens) == len(keyword):
        remedy = _FORMS if keyword == "let" else ""
        raise InputError(f"nothing follows `{keyword}`", tokens[0].span if tokens else None, remedy)
    if keyword == "assume":
        assume(glossary, tokens[len(keyword) :])
    if keyword == "assume" or (origin and descriptions.adopt(glossary, tokens)):
        return []
    rest, predicates = with_predicates(tokens[len(keyword) :])
    items, trial = typeset(rest), glossary.copy()
    declaration = _Declaration(trial, items, origin)
    if keyword == "vary":
        declaration.vary()
    elif find(items, (r"\perp", r"\succ", r"\succeq")) is not None:
        declaration.assume(items)
    else:
        declaration.let(predicates)
    vars(glossary).update(vars(trial))
    return declaration.declared


def assume(glossary: Glossary, tokens: Sequence[Token], origin: str = "") -> None:
    """Add a statement that every step about its names may use, or raise `InputError`."""
    if not origin and descriptions.adopt(glossary, tokens):
        return
    items, _ = statement_with_clues(tokens)
    _Declaration(glossary, items, origin).assume(items)


class _Declaration:
    def __init__(self, glossary: Glossary, items: Items, origin: str) -> None:
        self.glossary, self.items, self.origin = glossary, items, origin
        self.declared: list[str] = []

    def parser(self, inferred: Inferred | None = None) -> Parser:
        return Parser(
            ParseState(Surroundings(self.glossary, clues_in(self.items), inferred)),
            self.items,
            span_of(self.items),
        )

    def vary(self) -> None:
        parts = split(self.items)
        for part in parts:
            self.parser().read(part)
        self.glossary.vary = tuple(parts)

    def assume(self, items: Items) -> None:
        state = self.parser().state
        passes.statement(state, items)
        state.used -= state.quantified
        last = [letter for _, ends in listed_families(items) for letter in ends if has(items, (r"\dots",))]
        last += [letter for what, letter in state.noticed if what is Notice.SIZE]
        free = tuple(
            letter
            for letter in state.indexed
            if letter not in (*state.quantified, *last) and not Name.of(letter).is_capital
        )
        assumption = Assumption(
            tuple(items), origin=self.origin, letters=free, uses=frozenset(state.used - set(free))
        )
        self.glossary.assumptions += (assumption,)
        for name in sorted(clues_in(items).wholes & assumption.uses - self.glossary.meanings.keys()):
            descriptions.describe(self.glossary, name, Item(Kind.PREDICATE, "integer", span_of(items)))

    def let(self, predicates: list[Item]) -> None:
        items = self.items
        position = find(items, (r"\in", r"\sim", ":", "=", *v.DEFINING))
        if position is None:
            if not predicates:
                raise InputError("this declaration does not say what its names are", span_of(items), _FORMS)
            self._describe(items, predicates)
            return
        left, sign, right = items[:position], items[position].text, items[position + 1 :]
        if sign == ":" and right and right[0].text == "=":
            sign, right = "=", right[1:]
        if not left or not right:
            raise InputError(
                f"something is missing beside `{items[position].text}`", items[position].span, _FORMS
            )
        if sign == r"\in":
            predicates = self._variables(left, items[position], right, predicates)
        elif sign == r"\sim":
            self._drawn(left, right)
        elif sign == ":":
            self._functions(left, right)
        else:
            self._definition(left, right)
            left = left[:-1] if calls.is_bracket(left[-1]) else left
        for predicate in predicates:
            is_of_functions = properties.is_of_functions(predicate.text)
            if predicate.text == "density" or (
                sign in (r"\in", r"\sim") if is_of_functions else sign == ":" and not self.origin
            ):
                raise InputError(f"“{predicate.text}” does not go with `{sign}`", predicate.span, _FORMS)
        if predicates:
            self._describe(left, predicates)

    def _describe(self, listed: Items, predicates: list[Item]) -> None:
        """Words add to what is known of a name. In a comment, `random` and `density` declare it anew."""
        words = {predicate.text for predicate in predicates}
        is_drawn = not self.origin and listed is self.items and "event" not in words and words & _DRAWN
        is_new = is_drawn and not all(name.text in self.glossary.meanings for _, name in self._names(listed))
        if "density" in words:
            # The `θ` of `π_θ` is a parameter of the one density `π`.
            for part in split(listed):
                is_indexed = len(part) == 2 and Name.of(source(part[1].children)).letter in letters.PARAMETERS
                self._name_all(part[:1] if is_indexed else part or listed, Distribution())
        elif is_drawn and ("random" in words or is_new):
            self._name_all(listed, RandomVariable("Arbitrary"))
        for predicate in predicates:
            is_stated = properties.is_of_functions(predicate.text) or predicate.text in ("independent", "iid")
            is_formula = predicate.text in v.PROPERTIES and not all(map(is_one_name, split(listed)))
            for _, name in () if is_formula else self._names(listed):
                descriptions.describe(self.glossary, name.text, predicate)
                is_formula |= predicate.text in v.PROPERTIES and self.glossary.is_defined(name.text)
                self.declared += [name.text] * (
                    name.text not in self.declared
                    and not self.origin
                    and not self.glossary.is_declared(name.text)
                )
            if is_stated or is_formula:
                self.assume([*listed, predicate])

    def _variables(self, left: Items, sign: Item, right: Items, predicates: list[Item]) -> list[Item]:
        """Returns the predicates that are still to be dealt with."""
        space = sets.space(self.parser(), right)
        shape, flags = self._shape(space), x.Property.NONE
        for predicate in predicates:
            flags |= v.PROPERTIES.get(predicate.text, x.Property.NONE)
            if flags and shape.rows != shape.columns:
                raise InputError(f"only a square matrix can be {predicate.text}", span_of(right))
        if not self.origin and any(predicate.text in ("random", "iid") for predicate in predicates):
            self._name_all(left, RandomVariable("Arbitrary", shape=shape))
        else:
            named = self._name_all(left, Variable(shape, space.domain, flags))
            for part in named if space.is_restricted else ():
                self.assume([*part, sign, *right])
        return [predicate for predicate in predicates if self.origin or predicate.text not in v.PROPERTIES]

    def _shape(self, space: sets.Space) -> Shape:
        """Letters that first appear in a size are declared by that."""
        sizes: list[Expr] = []
        for part in space.sizes:
            for unit in _names_in(part):
                if not self.parser().state.knows(name := name_matching.literal(unit)):
                    self.glossary.give(name, Variable(domain=x.Domain.NATURAL, origin=self.origin))
                    self.declared.append(name)
            sizes.append(self.parser().read(part))
            if any(symbol.domain not in WHOLE for symbol in free_symbols(sizes[-1]).values()):
                raise InputError(
                    "a size must be a whole number", span_of(part), r"declare it `\in \mathbb{N}`"
                )
        return Shape(*(*sizes, x.ONE, x.ONE)[:2])

    def _drawn(self, left: Items, right: Items) -> None:
        if is_only(right, ("(",)) and len(moments := split(right[0].children)) == 2 and all(moments):
            self._with_moments(left, moments)
            return
        law, count = v.LAWS.get(right[0].text, ("Arbitrary", 0))
        bracket = right[-1]
        if not count or after_scripts(right, 1) != len(right) - 1 or not calls.is_bracket(bracket):
            known = ", ".join(dict.fromkeys(law for law, _ in v.LAWS.values()))
            raise InputError("this distribution is not known", span_of(right), f"the known ones are {known}")
        parameters = split(split(bracket.children, (r"\mid", ";"))[-1])
        if len(parameters) != count or not all(parameters):
            raise InputError(f"{law} takes {count} parameter{'s' * (count > 1)}", bracket.span)
        for part in self._name_all(left, RandomVariable(law, tuple(parameters))):
            passes.expression(self.parser(Inferred(noticed=frozenset({(Notice.AVERAGE, "")}))).state, part)

    def _with_moments(self, left: Items, moments: list[Items]) -> None:
        """`ε ∼ (μ, Σ)` gives a mean and a covariance, and no law."""
        span = span_of(left)
        self._describe(left, [Item(Kind.PREDICATE, "random", span)])
        operators = Item(Kind.LETTER, r"\mathbb{E}", span), Item(Kind.WORD, "Var", span)
        for name in name_matching.listed(left):
            for operator, value in zip(operators, moments, strict=True):
                self.assume([operator, group(name, span, "["), Item(Kind.SIGN, "=", span), *value])

    def _functions(self, left: Items, right: Items) -> None:
        *taken, given = split(right, (r"\to", r"\mapsto"))
        if len(taken) != 1:
            raise InputError(r"a function needs one `\to`", span_of(right), _FORMS)
        p = self.parser()
        shapes = [self._shape(sets.space(p, part)) for part in split(taken[0], (r"\times",))]
        self._name_all(left, Function(self._shape(sets.space(p, given)), tuple(shapes)))

    def _definition(self, left: Items, right: Items) -> None:
        head = (
            heads.head_of(left, self._pattern(left, set()))
            if left[0].kind in (Kind.LETTER, Kind.WORD)
            else None
        )
        if head is None:
            remedy = "write a name, with a different letter for each index and argument"
            raise InputError("this cannot be defined", span_of(left), remedy)
        self._replace(head.name)
        heads.define_items(self.glossary, head, right, self.origin)
        self.declared.append(head.name)

    def _names(self, listed: Items) -> list[tuple[Items, NameMatch]]:
        parts = name_matching.listed(listed)
        for part in parts:
            if len(units(part)) != 1 or part[0].kind not in (Kind.LETTER, Kind.WORD):
                raise InputError("a name is expected here", span_of(part or listed))
        patterns = [self._pattern(part, set()) for part in parts]
        # In `σ_p, σ_q` the subscripts tell two names apart.
        texts = [pattern.text for pattern in patterns]
        twins = {i[0].text for one in patterns if texts.count(one.text) > 1 for i in one.indices}
        found = [(part, self._pattern(part, twins - letters.INDICES)) for part in parts]
        for part, name in found:
            if name.length < len(part):
                raise InputError("a name is expected here", span_of(part))
        return found

    def _as_family(self, part: Items, name: NameMatch, meaning: Meaning) -> NameMatch:
        """Where the text gives the shape of `x_0` and goes on with `x_k`, it speaks of all of them."""
        is_first = self.origin and len(part) == 2 and source(part[1:]) in ("_{0}", "_{1}")
        is_vector = isinstance(meaning, Variable) and meaning.shape != x.SCALAR and not meaning.properties
        if not (is_first and is_vector and part[0].text in self.glossary.clues.families):
            return name
        return NameMatch(part[0].text + "_{#}", ([Item(Kind.LETTER, "i", part[1].span)],))

    def _name_all(self, listed: Items, meaning: Meaning) -> list[Items]:
        """Give each name the meaning. Prose leaves alone what a comment declared or the text defined."""
        named = []
        for part, written in self._names(listed):
            name = self._as_family(part, written, meaning)
            if self.origin and (self.glossary.is_declared(name.text) or self.glossary.is_defined(name.text)):
                continue
            own = meaning
            old = self.glossary.meanings.get(name.text)
            if isinstance(own, RandomVariable) and own.shape is None and isinstance(old, Variable):
                own = replace(own, shape=old.shape)
            if (
                self.origin
                and isinstance(old, Variable)
                and isinstance(own, Variable)
                and old.shape != own.shape
            ):
                self.glossary.describe(name.text, UNDESCRIBED)
            self._replace(name.text)
            places = tuple(index[0].text for index in name.indices)
            self.glossary.give(name.text, replace(own, origin=self.origin, letters=places))
            self.declared.append(name.text)
            named.append(part)
        return named

    def _replace(self, name: str) -> None:
        if name not in self.glossary.meanings:
            return
        if self.origin:
            self.glossary.assumptions = tuple(
                a for a in self.glossary.assumptions if not (a.origin and name in a.uses)
            )
        else:
            self.glossary.withdraw(name)

    def _pattern(self, items: Items, labels: set[str]) -> NameMatch:
        """The name that starts the items. Its indices are the single letters that can be ones."""
        state = self.parser().state
        name = NameMatch(name_matching.letter_of(items[0]))
        for script in items[1 : after_scripts(items, 1)]:
            form = name_matching.label(script)
            if script.text == "_":
                parts = name_matching.index_parts(script.children)
                flags = [self._is_index(state, part, labels) for part in parts]
                is_word = len(parts) > 1 and find(script.children, (",",)) is None
                if all(flags) or (any(flags) and not (is_word and all(letters_in(part) for part in parts))):
                    form = name_matching.subscript(parts, flags)
            elif script.text == "^" and self._is_index(
                state, name_matching.superscript(script).indices[0], labels
            ):
                form = name_matching.superscript(script)
            elif script.text == "^" and is_only(script.children, ("2", *v.TRANSPOSES)):
                raise InputError(
                    f"{Name.of(name.text).shown} can be declared, but not its power", script.span
                )
            name = name.extended(form)
        return name

    def _is_index(self, state: ParseState, part: Items, labels: set[str]) -> bool:
        letter = part[0].text if part and part[0].kind is Kind.LETTER else ""
        if not letter or letter in labels or Name.of(letter).is_capital or len(letters_in(part)) > 1:
            return False
        is_usual = letter in letters.INDICES or letter in state.clues.indices or state.is_whole(letter)
        return (
            is_usual
            or letter in state.clues.ranges
            or (letter in letters.SPARE_INDICES and not state.knows(letter))
        )


def _names_in(size: Items) -> list[Items]:
    found: list[Items] = []
    for unit in units(size):
        if unit[0].kind is Kind.LETTER:
            found.append([item for item in unit if item.text != "^"])
        elif unit[0].text == "(":
            found += _names_in(unit[0].children)
    return found
