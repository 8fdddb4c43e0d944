"""Sums, products, powers and brackets. The other modules each read one kind of operand."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.limits import DISPLAY_DEPTH
from symverify.core.reasons.notation import NotationGuess
from symverify.core.source import InputError, Span
from symverify.read.grammar import (
    binders,
    calls,
    constants,
    derivatives,
    ellipses,
    fences,
    integrals,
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
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.brackets import too_deep
from symverify.read.syntax.items import (
    Item,
    Items,
    Kind,
    after_scripts,
    is_additive,
    letters_in,
    source,
    span_of,
    split,
)

_DEEPEST = DISPLAY_DEPTH + 10
_SIMPLE = (Kind.LETTER, Kind.NUMBER)
_OPERAND_SIGNS = v.BIG_OPERATORS | {r"\infty", r"\partial", r"\nabla", r"\dots"}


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
        return self.peek().text in texts and self.peek().kind is not Kind.PROSE

    def at_sign(self, *texts: str) -> bool:
        return self.peek().kind is Kind.SIGN and self.peek().text in texts

    def script(self, text: str) -> Items:
        """The contents of this script, which is consumed, or nothing if it does not come next."""
        return self.take().children if self.at(text) else ()

    def splice(self) -> None:
        """Replace the next item by its children."""
        self.items[self.position : self.position + 1] = self.peek().children

    def since(self, start: int) -> Span:
        ends = self.items[start : start + 1] + self.items[self.position - 1 : self.position]
        return span_of(ends or [self._end])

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
        expression = self.factor() if is_single else self.expression()
        if self.position < len(self.items):
            raise self.error()
        return expression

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
        return ellipses.total(self, terms, self.since(start))

    def _signed_term(self, stop: Callable[[], bool] | None) -> Expr:
        start, signs = self.position, []
        while self.at_sign(*v.ADDING) or (self.at("{") and self._opens_with_sign()):
            if self.at("{"):
                self.splice()
            else:
                signs.append(self.take())
        term = products.term(self, stop)
        for sign in reversed(signs):
            if sign.text in (r"\pm", r"\mp"):
                term = x.Mul((opaque.atom(self, r"(\pm 1)", [], sign.span), term), span=self.since(start))
            if sign.text in ("-", r"\mp"):
                term = x.Neg(term, span=self.since(start))
        return term

    def _opens_with_sign(self) -> bool:
        inner = self.peek().children
        return bool(inner) and inner[0].text in v.ADDING and self.looks_through_braces()

    def looks_through_braces(self) -> bool:
        """Invisible braces group nothing on the page, but an author may have meant them to."""
        is_alone = self.position == 0 and self.peek(1).kind is Kind.END
        matters = is_additive(self.peek().children) or self.peek(1).text == "^"
        return is_alone or not matters or not self.state.otherwise(NotationGuess.BRACES_GROUP)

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
        factor = scripts.postfix(self, factor, start)
        state.depth -= 1
        return factor

    def _operand(self) -> Expr:
        item = self.peek()
        if derivative := derivatives.derivative(self):
            return derivative
        match item.kind:
            case Kind.NUMBER:
                return self._number()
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
            case Kind.SIGN if item.text in (r"\infty", r"\dots"):
                return x.INFINITY.replace() if self.take().text == r"\infty" else ellipses.DOTS
        raise self.error()

    def _is_phrase(self) -> bool:
        """Whether the text is a quantity, such as "number of states", rather than a remark."""
        words = self.peek().text.lower().split()
        stands_alone = self.peek(1).kind in (Kind.END, Kind.SIGN)
        return stands_alone and words[0].isalpha() and words[0] not in v.CONNECTIVES

    def _number(self) -> Expr:
        if indicator := constants.indicator(self):
            return indicator
        text = self.take().text
        if self.peek().kind is Kind.NUMBER:
            raise InputError("two numbers stand side by side", self.peek().span, "put \\cdot between them")
        if (
            text.isdecimal()
            and _is_proper_fraction(self.peek())
            and self.state.otherwise(NotationGuess.MIXED_NUMBER)
        ):
            return x.Add((x.Number(Fraction(text)), self.factor()))
        return x.Number(Fraction(text), len(text.partition(".")[2]) or None)

    def _command(self, item: Item) -> Expr:
        if item.text in v.ACCENTS:
            return operators.accented(self, item)
        if item.text == r"\binom" and len(counts := split(item.children[1].children)) > 1:
            parts = calls.arguments(self, [item.children[0].children, *counts])
            return opaque.written(self, self.position - 1, parts, x.SCALAR)
        return self._of_parts(item)

    def _of_parts(self, item: Item) -> Expr:
        parts = [self.read(part.children) for part in item.children]
        match item.text:
            case r"\frac":
                return x.Div(*parts)
            case r"\binom":
                return x.call("binomial", *parts)
        return x.Root(*reversed(parts))


def read_expression(state: ParseState, items: Items) -> Expr:
    return Parser(state, items, items[-1].span).whole()


def read_statement(state: ParseState, items: Items) -> Expr:
    return statements.statement(Parser(state, items, items[-1].span))


def _is_proper_fraction(item: Item) -> bool:
    parts = [source(part.children) for part in item.children] if item.text == r"\frac" else []
    return len(parts) == 2 and all(map(str.isdecimal, parts)) and int(parts[0]) < int(parts[1])


def _is_known_sign(text: str) -> bool:
    known = (v.RELATIONS, v.SEPARATORS, v.ADDING, v.MULTIPLYING, v.UNKNOWN_PRODUCTS, v.SYNONYMS.values())
    return any(text in signs for signs in known) or text in (
        r"\in",
        r"\sim",
        r"\partial",
        r"\forall",
        r"\odot",
    )
