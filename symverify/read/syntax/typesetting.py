"""From tokens to items: TeX's arguments, fonts and environments, without what prints nothing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

from symverify.core.limits import DISPLAY_DEPTH, EXPANDED_NODES
from symverify.core.source import InputError, Span
from symverify.read.scan.tokens import Token, spell, tokenize
from symverify.read.syntax import conventions, lettering
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.brackets import nest, too_deep
from symverify.read.syntax.items import Item, Items, Kind, Mark, group
from symverify.read.syntax.numerals import Numerals
from symverify.read.syntax.respelling import respelled

_LONGEST_NUMBER = 4000
_INFIX = {r"\over": r"\frac", r"\choose": r"\binom"}
_MARKS = v.BRACES | {r"\boxed", r"\underline", r"\cancel", r"\cancelto"}
_TEXT_FONTS = {r"\textit": r"\mathit", r"\emph": r"\mathit", r"\textsf": r"\mathsf", r"\texttt": r"\mathtt"}
_DELIMITERS = frozenset({*v.CLOSERS, *v.CLOSERS.values(), *"|.<>/", r"\|", r"\mid", r"\setminus"})
_CELL_ENDS = ("&", "\\\\", r"\end")


def typeset(tokens: Sequence[Token]) -> tuple[Item, ...]:
    """Raises `InputError` for unbalanced brackets, and past the limits on size and depth."""
    if len(tokens) > 5 * EXPANDED_NODES:
        raise InputError(f"this formula is over the limit of {EXPANDED_NODES:,} nodes", tokens[0].span)
    items = _Typesetter(respelled(tokens)).sequence(())
    while items and items[-1].kind is Kind.SIGN and items[-1].text in (".", ",", ";"):
        items.pop()
    if not items:
        raise InputError("a formula is missing here", tokens[0].span if tokens else None)
    return nest(items)


class _Typesetter:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.texts = [v.SYNONYMS.get(token.text, token.text) for token in tokens]
        self.position = 0
        self.depth = 0

    def peek(self, ahead: int = 0) -> str:
        position = self.position + ahead
        return self.texts[position] if 0 <= position < len(self.texts) else ""

    @cached_property
    def numerals(self) -> Numerals:
        return Numerals(self.tokens)

    def take(self) -> Token:
        if self.position == len(self.tokens):
            raise InputError(f"`{self.tokens[-1].text}` needs something after it", self.tokens[-1].span)
        self.position += 1
        return self.tokens[self.position - 1]

    def since(self, token: Token) -> Span:
        return token.span.through(self.tokens[self.position - 1].span)

    def skip(self, text: str) -> bool:
        found = self.peek() == text
        self.position += found
        return found

    def sequence(self, ends: tuple[str, ...]) -> list[Item]:
        items: list[Item] = []
        apart = False
        while (text := self.peek()) and text not in ends:
            token = self.tokens[self.position]
            if text in v.GAPS:
                self.position += 1
                apart = True
            elif text in _INFIX:
                self.position += 1
                below = self.deeper(token, ends)
                parts = group(items, token.span), group(below, token.span)
                return [Item(Kind.COMMAND, _INFIX[text], self.since(token), parts)]
            elif token.text in v.FONT_SWITCHES:
                self.position += 1
                items += lettering.in_font(text, self.deeper(token, ends))
            elif found := self.number() or self.atom():
                first, apart = found[0], apart or found[0].apart
                if first.mark and first.mark.label and _needs_sign(first, items):
                    items.append(Item(Kind.SIGN, "+", first.span))
                is_moved = token.spaced or apart or first.spaced
                items += [first._replace(spaced=token.spaced, apart=apart) if is_moved else first, *found[1:]]
                apart = False
        return items

    def deeper(self, opening: Token, ends: tuple[str, ...] | None) -> list[Item]:
        """The items up to one of `ends` or, with `None`, the next atom."""
        self.depth += 1
        if self.depth > DISPLAY_DEPTH:
            raise too_deep(opening.span)
        items = self.atom() if ends is None else self.sequence(ends)
        self.depth -= 1
        return items

    def enclosed(self, closer: str) -> list[Item]:
        opening = self.take()
        items = self.deeper(opening, (closer,))
        if not self.skip(closer):
            raise InputError(f"this `{opening.text}` is never closed", opening.span)
        return items

    def argument(self) -> list[Item]:
        if self.peek() == "{":
            return self.enclosed("}")
        return self.deeper(self.tokens[self.position - 1], None)

    def grouped_argument(self) -> Item:
        first = self.tokens[min(self.position, len(self.tokens) - 1)]
        return group(self.argument(), self.since(first))

    def raw_argument(self) -> Sequence[Token]:
        opening = self.take()
        if opening.text != "{":
            return [opening]
        start, depth = self.position, 1
        while depth:
            if not self.peek():
                raise InputError("this `{` is never closed", opening.span)
            depth += {"{": 1, "}": -1}.get(self.take().text, 0)
        return self.tokens[start : self.position - 1]

    def number(self) -> list[Item]:
        first = self.tokens[self.position]
        if not _is_digit(first.text) and (
            first.text != "." or (not first.spaced and self.peek(-1).isalpha())
        ):
            return []
        text, length = self.numerals.at(self.position)
        if len(text) > _LONGEST_NUMBER:
            raise InputError(f"this number is over the limit of {_LONGEST_NUMBER:,} digits", first.span)
        has_comma = "." in text and "." not in self.texts[self.position : self.position + length]
        self.position += length
        return [Item(Kind.NUMBER, text, self.since(first), closer="," * has_comma)] if text else []

    def atom(self) -> list[Item]:
        text = self.peek()
        if text == "{":
            return [self.grouped_argument()]
        token = self.take()
        if text == "}":
            raise InputError("this `}` closes nothing", token.span)
        if text == "#":
            raise InputError("`#` stands outside a macro", token.span, "write `\\#` for the sign")
        if text in ("^", "_"):
            return self.script(text, token)
        if text == "." and self.peek() == "." and (self.peek(1) == "." or self.peek(-2) == ","):
            while self.skip("."):
                pass
            return [Item(Kind.SIGN, r"\dots", self.since(token))]
        if (len(text) == 1 and text.isalpha() and text.isascii()) or text in v.GREEK:
            return [Item(Kind.LETTER, text, token.span)]
        if text == "\\\\" and self.peek() == "[" and not self.tokens[self.position].spaced:
            self.enclosed("]")
        if text in v.INVISIBLE:
            return []
        if text.startswith("\\"):
            found = self.decoration(text, token)
            return self.command(text, token) if found is None else found
        kind = Kind.NUMBER if _is_digit(text) else Kind.SCRIPT if text == "'" else Kind.SIGN
        return [Item(kind, text, token.span)]

    def script(self, text: str, token: Token) -> list[Item]:
        contents = self.argument()
        primes = []
        while text == "^" and contents and contents[0].text in (r"\prime", "'"):
            primes.append(Item(Kind.SCRIPT, "'", contents.pop(0).span))
        return primes + [Item(Kind.SCRIPT, text, self.since(token), tuple(contents))] * bool(contents)

    def decoration(self, text: str, token: Token) -> list[Item] | None:
        """What is left of a command that only changes the look, or `None` for any other."""
        if text in v.DROPPED_WITH_ARGUMENT or text in v.WRAPPERS_WITH_OPTION:
            self.skip("*")
            if self.peek() == "[":
                self.enclosed("]")
            self.raw_argument()
            return [self.grouped_argument()] if text in v.WRAPPERS_WITH_OPTION else []
        if text == r"\substack":
            rows = self.raw_argument()
            return self.nested(token, [t._replace(text=",") if t.text == "\\\\" else t for t in rows])
        if text in v.WRAPPERS:
            return [self.grouped_argument()]
        if text in _MARKS:
            return self.marked(text, token)
        if text in v.OPENING_SIZES or text in v.CLOSING_SIZES:
            return [self.delimiter(text in v.OPENING_SIZES, token)]
        if text == r"\underset":
            below = self.grouped_argument()
            base = self.argument()
            if len(base) == 1 and base[0].mark:
                return [base[0]._replace(mark=Mark(base[0].mark.command, _label(below.children)))]
            return [*base, Item(Kind.SCRIPT, "_", below.span, below.children)]
        if text in (r"\overset", r"\stackrel"):
            above, base = self.raw_argument(), self.argument()
            if all(item.kind is Kind.SIGN and item.text not in v.BIG_OPERATORS for item in base):
                return base
            if len(base) == 1 and base[0].mark:
                return [base[0]._replace(mark=Mark(base[0].mark.command, self.label(token, above)))]
            return lettering.overset(self.nested(token, above), base, token.span)
        return None

    def marked(self, text: str, token: Token) -> list[Item]:
        label = self.label(token, self.raw_argument()) if text == r"\cancelto" else ()
        contents = self.grouped_argument()
        if text == r"\underline" and lettering.is_letter(lettering.unbraced(contents.children)):
            return lettering.accented(text, contents.children, self.since(token))
        self.skip(r"\limits")
        if text in v.BRACES and self.skip("_" if "under" in text else "^"):
            is_grouped = self.peek() == "{"
            label = self.label(token, self.raw_argument()) if is_grouped else _label(self.argument())
        elif text == r"\cancel":
            label = (Item(Kind.NUMBER, "0", token.span),)
        return [contents._replace(mark=Mark(text, label))]

    def label(self, command: Token, tokens: Sequence[Token]) -> tuple[Item, ...]:
        """A fault in a label does not cost its formula."""
        try:
            return _label(self.nested(command, tokens))
        except InputError:
            return (Item(Kind.PROSE, spell(tokens), command.span),)

    def nested(self, opening: Token, tokens: Sequence[Token]) -> list[Item]:
        inner = _Typesetter(tokens)
        inner.depth = self.depth
        return inner.deeper(opening, ())

    def delimiter(self, opens: bool, size: Token) -> Item:
        text, token = self.peek(), self.take()
        if text not in _DELIMITERS:
            raise InputError(f"`{size.text}` needs a bracket after it, not `{token.text}`", token.span)
        sided = {
            "|": (r"\lvert", r"\rvert"),
            r"\|": (r"\lVert", r"\rVert"),
            ".": (r"\left.", r"\right."),
            "<": (r"\langle", "<"),
            ">": (">", r"\rangle"),
        }
        return Item(Kind.SIGN, sided[text][not opens] if text in sided else text, self.since(size))

    def command(self, text: str, token: Token) -> list[Item]:
        if token.text == r"\textbf" and self.is_bold_text():
            return self.words(token)
        if text.startswith(r"\up") and f"\\{text[3:]}" in v.GREEK:
            return [Item(Kind.LETTER, rf"\mathrm{{\{text[3:]}}}", token.span)]
        if text in v.FONTS:
            return [item._replace(span=item.span.through(token.span)) for item in self.font(text, token)]
        if text in (r"\text", r"\operatorname"):
            self.skip("*")
            return self.words(token)
        if text == r"\pmod":
            return [Item(Kind.COMMAND, text, self.since(token), (self.grouped_argument(),))]
        if text in v.ACCENTS:
            return lettering.accented(text, self.argument(), self.since(token))
        if text == r"\begin":
            return self.environment(token)
        if text in v.FENCE_COMMANDS:
            self.skip("*")
            if self.peek() != "(":
                return [group(self.argument(), self.since(token), v.FENCE_COMMANDS[text])]
        if text in (r"\frac", r"\binom", r"\sqrt", r"\pdv", r"\dv"):
            return [self.with_arguments(text, token)]
        if text == r"\not" and self.skip("="):
            text = r"\ne"
        if text in v.USUAL_MACROS:
            letter = Item(Kind.LETTER, v.USUAL_MACROS[text], token.span)
            lacks_caret = letter.text == r"\mathrm{T}" and self.peek(-2) not in ("^", "{", "-")
            return [Item(Kind.SCRIPT, "^", token.span, (letter,)) if lacks_caret else letter]
        if text == r"\KL" and self.peek() == "{":
            return self.divergence(token)
        if text[1:] in v.WORD_COMMANDS:
            return [Item(Kind.WORD, text[1:], token.span)]
        if text in (r"\angle", r"\measuredangle", r"\triangle") and (points := self.points()):
            return [Item(Kind.LETTER, f"{text} {points}", self.since(token))]
        if text == r"\prescript":
            return lettering.with_left_scripts(
                self.argument(), self.argument(), self.argument(), self.since(token)
            )
        if text == r"\order":
            return [Item(Kind.LETTER, "O", token.span), group(self.argument(), self.since(token), "(")]
        return self.by_convention(text, token) or [Item(Kind.SIGN, text, token.span)]

    def points(self) -> str:
        """The `ABC` after an angle or triangle sign."""
        found = ""
        while len(found) < 3 and len(self.peek()) == 1 and self.peek().isupper():
            found += self.take().text
        return found

    def by_convention(self, text: str, token: Token) -> list[Item]:
        is_after_operand = self.peek(-2) in ("^", ")", "]", "}") or self.peek(-2).isalpha()
        if self.peek() == "{" and self.peek(2) == "}" and text in conventions.FONTS:
            meaning = conventions.FONTS[text]
            items = self.font(meaning, token)
        elif self.peek() == "{" or (is_after_operand and conventions.may_be_postfix(text)):
            return []
        elif meaning := conventions.meaning(text) or "":
            items = self.nested(token, [part._replace(span=token.span) for part in tokenize(meaning)])
        else:
            return []
        return [item._replace(guessed=(text, meaning)) for item in items]

    def divergence(self, token: Token) -> list[Item]:
        """`\\KL{q}{p}`, or with both in one argument."""
        inner = self.argument()
        if self.peek() == "{":
            inner += [Item(Kind.SIGN, r"\|", token.span), *self.argument()]
        return [Item(Kind.WORD, "KL", token.span), group(inner, self.since(token), "(")]

    def font(self, font: str, token: Token) -> list[Item]:
        items = lettering.in_font(font, self.argument())
        return [items[0]._replace(span=self.since(token))] if len(items) == 1 else items

    def with_arguments(self, text: str, token: Token) -> Item:
        parts = []
        if text in (r"\pdv", r"\dv"):
            self.skip("*")
        if text not in (r"\frac", r"\binom") and self.peek() == "[":
            parts.append(group(self.enclosed("]"), self.since(token), "["))
        parts.append(self.grouped_argument())
        if text in (r"\frac", r"\binom"):
            parts.append(self.grouped_argument())
        while text in (r"\pdv", r"\dv") and self.peek() == "{" and len(parts) < 3:
            parts.append(self.grouped_argument())
        return Item(Kind.COMMAND, text, self.since(token), tuple(parts))

    def is_bold_text(self) -> bool:
        """`\\textbf` holds vectors, as in `\\textbf{Ax}`, or else words."""
        ahead = "".join(self.texts[self.position : self.position + 40]).partition("}")[0]
        return re.search(r"(?<![\\a-zA-Z])[A-Za-z][a-z]{3}|\([A-E]\)", ahead) is not None

    def words(self, command: Token) -> list[Item]:
        """The argument of `\\text`: a word, prose, or either with formulas in it."""
        pieces: list[list[Token]] = [[]]
        for token in self.raw_argument():
            if token.text in ("$", r"\(", r"\)"):
                pieces.append([])
            else:
                pieces[-1].append(token)
        items = []
        for number, piece in enumerate(pieces):
            is_formula = number % 2 or (len(piece) > 0 and piece[0].text in v.GREEK)
            items += self.nested(command, piece) if is_formula else lettering.text(piece, self.since(command))
        if any(token.text == r"\boldmath" for token in pieces[0]):
            return lettering.in_font(r"\mathbf", items)
        if (
            command.text in _TEXT_FONTS
            and len(items) == 1
            and len(pieces[0]) == 1
            and pieces[0][0].text.isalpha()
        ):
            return lettering.in_font(_TEXT_FONTS[command.text], [items[0]._replace(text=pieces[0][0].text)])
        return items

    def environment(self, begin: Token) -> list[Item]:
        name = "".join(token.text for token in self.raw_argument()).rstrip("*")
        if name in ("array", "subarray", "alignedat"):
            self.raw_argument()
        is_table = name in v.MATRIX_ENVIRONMENTS or name.endswith("cases")
        if not is_table and name not in (
            "aligned",
            "alignedat",
            "split",
            "gathered",
            "multlined",
            "subarray",
        ):
            raise InputError(f"the environment `{name}` is not understood", self.since(begin))
        rows: list[list[Item]] = [[]]
        while True:
            cell = self.deeper(begin, _CELL_ENDS)
            if not self.peek():
                raise InputError(f"this `\\begin{{{name}}}` is never closed", begin.span)
            rows[-1].append(group(cell, cell[0].span if cell else self.tokens[self.position].span))
            if self.skip(r"\end"):
                break
            if self.peek() != "&":
                rows.append([])
            self.atom()
        self.raw_argument()
        if not is_table:
            return [item for row in rows for cell in row for item in cell.children]
        filled = (group(row, row[0].span) for row in rows if any(cell.children for cell in row))
        return [Item(Kind.TABLE, "cases" if "cases" in name else name, self.since(begin), tuple(filled))]


def _is_digit(text: str) -> bool:
    return len(text) == 1 and text in "0123456789"


def _label(items: Items) -> tuple[Item, ...]:
    return nest(lettering.unbraced(items))


def _needs_sign(marked: Item, before: Items) -> bool:
    """In `a \\underbrace{- b}_{=0}`, the group is a term of its own."""
    is_after_operand = bool(before) and (
        before[-1].kind is not Kind.SIGN or before[-1].text in (")", "]", "!")
    )
    return is_after_operand and bool(marked.children) and marked.children[0].text in v.ADDING
