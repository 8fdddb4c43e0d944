"""From tokens to items: TeX's arguments, fonts and environments, with everything decorative left out."""

from __future__ import annotations

import re
from collections.abc import Sequence

from symverify.core.limits import DISPLAY_DEPTH, EXPANDED_NODES
from symverify.core.source import InputError, Span
from symverify.read.scan.tokens import Token, tokenize
from symverify.read.syntax import conventions
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.brackets import nest, too_deep
from symverify.read.syntax.items import Item, Items, Kind, embolden, group

_LONGEST_NUMBER = 4000
_INFIX = {r"\over": r"\frac", r"\choose": r"\binom"}
_CELL_ENDS = ("&", "\\\\", r"\end")


def typeset(tokens: Sequence[Token]) -> tuple[Item, ...]:
    """Raises `InputError` for unbalanced brackets, and past the limits on size and depth."""
    if len(tokens) > 5 * EXPANDED_NODES:
        raise InputError(f"this formula is over the limit of {EXPANDED_NODES:,} nodes", tokens[0].span)
    items = _Typesetter(tokens).sequence(())
    while items and items[-1].kind is Kind.SIGN and items[-1].text in (".", ",", ";"):
        items.pop()
    if not items:
        raise InputError("a formula is missing here", tokens[0].span if tokens else None)
    return nest(items)


class _Typesetter:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.position = 0
        self.depth = 0

    def peek(self, ahead: int = 0) -> str:
        position = self.position + ahead
        text = self.tokens[position].text if 0 <= position < len(self.tokens) else ""
        return v.SYNONYMS.get(text, text)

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
                items += _in_font(text, self.deeper(token, ends))
            elif found := self.number() or self.atom():
                items += [found[0]._replace(spaced=token.spaced, apart=apart), *found[1:]]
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
        first, text = self.tokens[self.position], ""
        while True:
            if _is_digit(self.peek()) and not (text and self.tokens[self.position].spaced):
                text += self.take().text
            elif self.peek() == "." and "." not in text and self._digits_follow(1, 1):
                if not text and self.position and not first.spaced and self.peek(-1).isalpha():
                    break
                text += self.take().text
            elif text and (width := self._thousands_separator()):
                self.position += width
            else:
                break
        if len(text) > _LONGEST_NUMBER:
            raise InputError(f"this number is over the limit of {_LONGEST_NUMBER:,} digits", first.span)
        return [Item(Kind.NUMBER, text, self.since(first))] if text else []

    def _digits_follow(self, ahead: int, count: int) -> bool:
        digits = all(_is_digit(self.peek(ahead + n)) for n in range(count))
        return digits and not self.tokens[self.position + ahead].spaced

    def _thousands_separator(self) -> int:
        width = 1 if self.peek() == r"\," else 3 * ([self.peek(n) for n in range(3)] == ["{", ",", "}"])
        return width if width and self._digits_follow(width, 3) and not _is_digit(self.peek(width + 3)) else 0

    def atom(self) -> list[Item]:
        text = self.peek()
        if text == "{":
            return [self.grouped_argument()]
        token = self.take()
        if text == "}":
            raise InputError("this `}` closes nothing", token.span)
        if text in ("^", "_"):
            return self.script(text, token)
        if text == "." and self.peek() == self.peek(1) == ".":
            self.position += 2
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
        if text in v.BRACES:
            contents = self.grouped_argument()
            if self.skip("_" if "under" in text else "^"):
                self.raw_argument() if self.peek() == "{" else self.argument()
            return [contents]
        if text in v.OPENING_SIZES or text in v.CLOSING_SIZES:
            return [self.delimiter(text in v.OPENING_SIZES, token)]
        if text == r"\underset":
            below = self.grouped_argument()
            return [*self.argument(), Item(Kind.SCRIPT, "_", below.span, below.children)]
        if text in (r"\overset", r"\stackrel"):
            above, base = self.raw_argument(), self.argument()
            if all(item.kind is Kind.SIGN and item.text not in v.BIG_OPERATORS for item in base):
                return base
            return [*base, Item(Kind.SCRIPT, "^", token.span, tuple(self.nested(token, above)))]
        return None

    def nested(self, opening: Token, tokens: Sequence[Token]) -> list[Item]:
        inner = _Typesetter(tokens)
        inner.depth = self.depth
        return inner.deeper(opening, ())

    def delimiter(self, opens: bool, size: Token) -> Item:
        text = self.peek()
        self.take()
        sided = {
            "|": (r"\lvert", r"\rvert"),
            r"\|": (r"\lVert", r"\rVert"),
            ".": (r"\left.", r"\right."),
            "<": (r"\langle", "<"),
            ">": (">", r"\rangle"),
        }
        return Item(Kind.SIGN, sided[text][not opens] if text in sided else text, self.since(size))

    def command(self, text: str, token: Token) -> list[Item]:
        if text in v.FONTS:
            return [item._replace(span=item.span.through(token.span)) for item in self.font(text, token)]
        if text in (r"\text", r"\operatorname"):
            self.skip("*")
            return self.words(token)
        if text in v.ACCENTS:
            return _accented(text, self.argument(), self.since(token))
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
        if text == r"\order":
            return [Item(Kind.LETTER, "O", token.span), group(self.argument(), self.since(token), "(")]
        return self.by_convention(text, token) or [Item(Kind.SIGN, text, token.span)]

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
        items = _in_font(font, self.argument())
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
            items += self.nested(command, piece) if is_formula else _text(piece, self.since(command))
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


def _text(tokens: Sequence[Token], span: Span) -> list[Item]:
    visible = (t for t in tokens if t.text not in ("{", "}", r"\!") and not t.text[1:].isalpha())
    text = "".join(" " if t.text in v.GAPS else " " * t.spaced + t.text for t in visible)
    text = " ".join(re.sub(r"[#\\^_%&]", " ", text).split())
    bare = text.rstrip(".")
    if not any(character.isalnum() for character in text):
        return [Item(Kind.SIGN, character, span) for character in text if character != " "]
    if re.fullmatch(r"\d{1,20}(\.\d{1,20})?", text, re.ASCII):
        return [Item(Kind.NUMBER, text, span)]
    if re.fullmatch("[A-Za-z]", text):
        return [Item(Kind.LETTER, rf"\mathrm{{{text}}}", span)]
    if bare.replace(" ", "") in ("argmax", "argmin"):
        bare = bare.replace(" ", "")
    if re.fullmatch("[A-Za-z][A-Za-z0-9-]*", bare) and bare.lower() not in v.CONNECTIVES:
        return [Item(Kind.WORD, bare, span)]
    return [Item(Kind.PROSE, text, span)]


def _in_font(font: str, items: Items) -> list[Item]:
    if font in (r"\mathrm", r"\mathit"):
        return _upright(items, font)
    changed = []
    for item in items:
        if item.kind is Kind.LETTER or (item.kind is Kind.NUMBER and item.text in ("0", "1")):
            text = embolden(item.text) if font == r"\mathbf" else f"{font}{{{item.text}}}"
            item = item._replace(kind=Kind.LETTER, text=text)
        elif item.kind is Kind.GROUP:
            item = item._replace(children=tuple(_in_font(font, item.children)))
        changed.append(item)
    return changed


def _upright(items: Items, font: str) -> list[Item]:
    count = next((n for n, item in enumerate(items) if not item.text.isalpha() or item.children), len(items))
    word, rest = "".join(item.text for item in items[:count]), list(items[count:])
    if not word or (len(word) == 1 and font == r"\mathit"):
        return list(items)
    if len(word) == 1 or word in ("dx", "dy", "dz", "dt", "du"):
        return [items[0]._replace(text=rf"\mathrm{{{word[0]}}}"), *items[1:]]
    kind = Kind.PROSE if word in v.CONNECTIVES else Kind.WORD
    return [
        Item(kind, word, items[0].span.through(items[count - 1].span)),
        *rest[len(rest) == 1 and rest[0].text == "." :],
    ]


def _accented(accent: str, items: Items, span: Span) -> list[Item]:
    while len(items) == 1 and items[0].text == "{":
        items = items[0].children
    # A bar over a power is the mean of that power, whereas a hat belongs to the letter.
    movable = ("_",) if accent == r"\bar" else ("_", "^")
    if items and items[0].kind in (Kind.LETTER, Kind.WORD) and all(i.text in movable for i in items[1:]):
        letter = items[0].text if items[0].kind is Kind.LETTER else rf"\mathrm{{{items[0].text}}}"
        guessed = items[0].guessed
        return [Item(Kind.LETTER, f"{accent}{{{letter}}}", span, (items[0],), guessed=guessed), *items[1:]]
    return [Item(Kind.COMMAND, accent, span, (group(items, span),))]
