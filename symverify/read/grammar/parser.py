"""Sums, products, powers and brackets. The other modules each read one kind of operand."""

from __future__ import annotations

import re
from collections.abc import Callable

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.fitting import likely_shape
from symverify.core.limits import DISPLAY_DEPTH
from symverify.core.plaintext import plain_text
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.source import InputError, Span
from symverify.core.statements import congruent
from symverify.read.grammar import (
    binders,
    calls,
    constants,
    derivatives,
    ellipses,
    fences,
    integrals,
    labels,
    numbers,
    opaque,
    operators,
    products,
    scripts,
    statements,
    variables,
)
from symverify.read.grammar.fragments import remembered
from symverify.read.grammar.name_matching import NameMatch
from symverify.read.grammar.state import ParseState
from symverify.read.grammar.trees import holds
from symverify.read.names.glossary import Custom
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.brackets import too_deep
from symverify.read.syntax.items import (
    Item,
    Items,
    Kind,
    after_scripts,
    find,
    has,
    is_additive,
    letters_in,
    source,
    span_of,
    split,
    units,
)

_DEEPEST = DISPLAY_DEPTH + 10
_TEXT = (Kind.WORD, Kind.PROSE)
_BEFORE_UNITS = (r"\mathrm", r"\frac", *v.CURRENCIES)
_OPEN_TERMS = v.ADDING | {"{"}
_SIMPLE = (Kind.LETTER, Kind.NUMBER)
_OPERAND_SIGNS = v.BIG_OPERATORS | {r"\infty", r"\partial", r"\nabla", r"\dots", *v.CURRENCIES}


class Parser:
    """A cursor in one run of items. It never goes back, so reading takes linear time."""

    def __init__(self, state: ParseState, items: Items, around: Span) -> None:
        self.state = state
        self.items = list(items)
        self.position = 0
        self._end = Item(Kind.END, "", items[-1].span if items else around)
        for item in items:
            if item.guessed:
                state.guess(NotationGuess.COMMAND, *item.guessed)

    def peek(self, ahead: int = 0) -> Item:
        position = self.position + ahead
        return self.items[position] if 0 <= position < len(self.items) else self._end

    def peek_past_scripts(self) -> Item:
        """What follows the next item and its scripts."""
        return self.peek(after_scripts(self.items, self.position + 1) - self.position)

    def take(self) -> Item:
        item = self.peek()
        self.position += 1
        return item

    def at(self, *texts: str) -> bool:
        item = self.peek()
        return item.text in texts and item.kind is not Kind.PROSE

    def at_sign(self, *texts: str) -> bool:
        item = self.peek()
        return item.kind is Kind.SIGN and item.text in texts

    def script(self, text: str) -> Items:
        """The contents of this script, which is consumed, or nothing if it does not come next."""
        return self.take().children if self.at(text) else ()

    def splice(self) -> None:
        """Replace the next item by its children."""
        for item in self.peek().children:
            if item.guessed:
                self.state.guess(NotationGuess.COMMAND, *item.guessed)
        self.items[self.position : self.position + 1] = self.peek().children

    def since(self, start: int) -> Span:
        if start >= self.position - 1 or self.position > len(self.items):
            return self.peek(start - self.position).span
        return self.items[start].span.through(self.items[self.position - 1].span)

    def error(self) -> InputError:
        item = self.peek()
        if item.kind is Kind.END:
            return InputError("the formula ends too early here", item.span)
        if item.kind is Kind.PROSE:
            return InputError(f"the text “{item.text}” is not understood as mathematics", item.span)
        if item.kind is Kind.SIGN and item.text[1:].isalpha() and not _is_known_sign(item.text):
            remedy = "define it with \\newcommand, or name the file that does"
            return InputError(f"the command `{item.text}` is not known", item.span, remedy)
        return InputError(
            f"`{source([item._replace(children=())]).removesuffix('{}')}` is not expected here", item.span
        )

    def inside(self, items: Items) -> Parser:
        return Parser(self.state, items, self.peek(-1).span)

    def whole(self) -> Expr:
        is_single = len(self.items) == 1 and self.items[0].kind in _SIMPLE
        expression = self.factor() if is_single else self._remainder() or self.expression()
        if self.position < len(self.items):
            raise self.error()
        return expression

    def _remainder(self) -> Expr | None:
        """`a + b mod n` is mostly the remainder of the sum."""
        place = find(self.items, (r"\bmod",))
        if (
            place is None
            or not has(self.items[:place], v.ADDING)
            or has(self.items[place + 1 :], (*v.ADDING, r"\bmod"))
        ):
            return None
        if is_additive(self.items[:place]) and not self.state.either(
            True, NotationGuess.REMAINDER_OF_SUM, NotationGuess.REMAINDER_OF_TERM
        ):
            return None
        self.position = len(self.items)
        return x.call("mod", self.read(self.items[:place]), self.read(self.items[place + 1 :]))

    def read(self, items: Items) -> Expr:
        """All of `items` as one expression."""
        return self.inside(items).whole()

    def fragment(self, items: Items) -> Expr:
        """Like `read`, for items that other steps read too."""
        return remembered(read_expression, self.state, items) if items else self.read(items)

    def index(self, items: Items) -> Expr:
        """All of `items` as an index, whose undeclared letters are therefore whole numbers."""
        for letter in letters_in(items):
            if letter not in self.state.bound:
                self.state.indexed[letter] = None
        return self.read(items)

    def statement(self, items: Items) -> Expr:
        return statements.statement(self.inside(items))

    def expression(self) -> Expr:
        return self.terms(len(self.items))

    def terms(self, reach: int, stop: Callable[[], bool] | None = None) -> Expr:
        """One term, and each further one whose sign stands before the position `reach`."""
        start, left = self.position, len(self.items) - reach
        terms = [self._signed_term(stop)]
        while self.at_sign(*v.ADDING) and len(self.items) - self.position > left:
            terms.append(self._signed_term(stop))
        return terms[0] if len(terms) == 1 else ellipses.total(self, self._widened(terms), self.since(start))

    def _widened(self, terms: list[Expr]) -> list[Expr]:
        """`X - μ`, as in array code. A number that is added to a matrix has more likely lost its `I`."""
        shapes = [likely_shape(term) for term in terms if term != x.ZERO and not isinstance(term, x.Const)]
        if len(shapes) != 2 or shapes[0].columns != x.ONE or shapes[0] == x.SCALAR or shapes[1] != x.SCALAR:
            return terms
        if len(terms) != 2 or not self.state.otherwise(NotationGuess.ADDED_TO_EACH, against_rule=True):
            return terms
        ones = x.Filled(1, shapes[0])
        return [terms[0], terms[1].map(ones.__rmul__) if isinstance(terms[1], x.Neg) else terms[1] * ones]

    def _signed_term(self, stop: Callable[[], bool] | None) -> Expr:
        start, signs = self.position, []
        while self.peek().text in _OPEN_TERMS and (not self.at("{") or self._opens_with_sign()):
            if self.at("{"):
                self.splice()
            else:
                signs.append(self.take())
        term = products.term(self, stop)
        for sign in reversed(signs):
            if sign.text in (r"\pm", r"\mp"):
                if start and isinstance(term, x.Number) and term.decimals:
                    self.state.doubt(NotationDoubt.TOLERANCE)
                term = x.PlusMinus(term, sign.text == r"\mp", span=self.since(start))
            elif sign.text == "-" and not (start and term == x.ZERO):
                # A 0 that is subtracted takes any shape, like one that is added.
                term = x.Neg(term, span=self.since(start))
        return term

    def _opens_with_sign(self) -> bool:
        inner = self.peek().children
        return bool(inner) and inner[0].text in v.ADDING and self.looks_through_braces()

    def looks_through_braces(self) -> bool:
        """Braces and boxes group nothing on the page, but an author may have meant them to."""
        item = self.peek()
        if labels.is_used(self, item):
            return False
        is_alone = self.position == 0 and self.peek(1).kind is Kind.END
        is_raised = self.peek(1).text in ("^", "!", "'") and len(units(item.children)) > 1
        is_term = self.peek(-1).text in ("", "+") and self.peek(1).text in ("", *v.ADDING)
        matters = is_raised or (is_additive(item.children) and not is_term)
        kind = NotationGuess.MARK_GROUPS if item.mark else NotationGuess.BRACES_GROUP
        return is_alone or not matters or not self.state.otherwise(kind)

    def starts_operand(self, ahead: int = 0) -> bool:
        item = self.peek(ahead)
        if item.kind is Kind.SIGN:
            return item.text in _OPERAND_SIGNS
        return item.kind not in (Kind.SCRIPT, Kind.END, Kind.PROSE)

    def factor(self) -> Expr:
        state, start = self.state, self.position
        state.count_node(self.peek().span)
        state.depth += 1
        if state.depth > _DEEPEST:
            raise too_deep(self.peek().span)
        factor = self._operand()
        if factor.span is None:
            factor = factor.replace(span=self.since(start))
        following = self.peek()
        if following.kind is Kind.SCRIPT or following.text in scripts.POSTFIXES:
            factor = scripts.postfix(self, factor, start)
            following = self.peek()
        following = self.peek(1) if following.text == "/" else following
        if following.kind in _TEXT or following.text.startswith(_BEFORE_UNITS):
            factor = numbers.with_unit(self, factor, start)
        state.depth -= 1
        return factor

    def _operand(self) -> Expr:
        item = self.peek()
        if item.text in derivatives.OPENERS and (derivative := derivatives.derivative(self)):
            return derivative
        match item.kind:
            case Kind.NUMBER:
                return constants.indicator(self) or numbers.number(self)
            case Kind.LETTER:
                return constants.builtin(self) or variables.named(self)
            case Kind.WORD:
                return operators.word(self)
            case Kind.GROUP:
                return fences.fenced(self)
            case Kind.TABLE:
                return fences.table(self, self.take())
            case Kind.COMMAND:
                return self._command(self.take())
            case Kind.PROSE if self._is_phrase():
                return variables.value(self, NameMatch(source([self.take()])), self.position - 1)
            case Kind.SIGN if item.text in (r"\sum", r"\prod"):
                return binders.ranged(self)
            case Kind.SIGN if item.text in v.BIG_OPERATORS:
                return integrals.integral(self)
            case Kind.SIGN if item.text in v.CURRENCIES:
                return numbers.money(self)
            case Kind.SIGN if item.text in (r"\infty", r"\dots"):
                return x.INFINITY.replace() if self.take().text == r"\infty" else ellipses.DOTS
        raise self.error()

    def _is_phrase(self) -> bool:
        """Whether the text is a quantity, such as "number of states", rather than a remark."""
        words = self.peek().text.lower().strip("()").split() or ["?"]
        stands_alone = self.peek(1).kind in (Kind.END, Kind.SIGN)
        is_beside_number = Kind.NUMBER in (self.peek(-1).kind, self.peek(1).kind)
        return (
            stands_alone
            and not is_beside_number
            and words[0].replace("-", "").isalpha()
            and words[0][0] != "-"
            and words[0] not in v.CONNECTIVES
        )

    def _command(self, item: Item) -> Expr:
        if item.text in v.ACCENTS:
            return operators.accented(self, item)
        if item.text == r"\binom" and len(counts := split(item.children[1].children)) > 1:
            parts = calls.arguments(self, [item.children[0].children, *counts])
            return opaque.written(self, self.position - 1, parts, x.SCALAR)
        if item.text == r"\pmod":
            raise InputError("a modulus belongs at the end of a congruence", item.span)
        first, *others = (part.children for part in item.children)
        top = self.read(first)
        if item.text == r"\frac":
            is_rate = bool(others[0]) and others[0][0].kind is not Kind.NUMBER and holds([top], x.Unit)
            return x.Div(top, (is_rate and numbers.per_unit(self, others[0])) or self.read(others[0]))
        if item.text == r"\binom":
            return x.call("binomial", top, self.read(others[0]))
        return x.Root(self.read(others[0]), top) if others else self._square_root(top)

    def _square_root(self, radicand: Expr) -> Expr:
        if radicand == x.Neg(x.ONE):
            return x.IMAGINARY_UNIT.replace()
        is_negative = isinstance(radicand, x.Neg) and isinstance(radicand.operand, x.Number)
        if is_negative and self.state.otherwise(NotationGuess.IMAGINARY_ROOT):
            return x.IMAGINARY_UNIT * x.Root(radicand.children[0])
        return x.Root(radicand)


def read_expression(state: ParseState, items: Items) -> Expr:
    """One side of a relation, which may be a ratio or end in a modulus."""
    p = Parser(state, items, items[-1].span)
    if items[-1].text == r"\pmod" and len(items) > 1:
        return _modulo(p.read(items[:-1]), p.read(items[-1].children[0].children))
    parts = split(items, (":",))
    if len(parts) == 2 and all(part and not is_additive(part) for part in parts):
        if re.fullmatch(r"[012]?\d:[0-5]\d", source(items)):
            state.doubt(NotationDoubt.CLOCK, source(items))
        return x.Div(*map(p.read, parts), span=span_of(items))
    found, modulus = p.whole(), None if state.expanding else state.custom(Custom.MODULUS)
    if modulus and state.otherwise(NotationGuess.MODULO, plain_text(source(modulus))):
        return _modulo(found, p.read(modulus))
    return found


def _modulo(value: Expr, modulus: Expr) -> Expr:
    return congruent(value, x.ZERO, modulus).left.replace(span=value.span)


def read_statement(state: ParseState, items: Items) -> Expr:
    return statements.statement(Parser(state, items, items[-1].span))


def _is_known_sign(text: str) -> bool:
    known = (v.RELATIONS, v.SEPARATORS, v.ADDING, v.MULTIPLYING, v.UNKNOWN_PRODUCTS, v.SYNONYMS.values())
    return any(text in signs for signs in known) or text in (
        r"\in",
        r"\sim",
        r"\partial",
        r"\forall",
        r"\odot",
        r"\div",
        r"\bmod",
    )
