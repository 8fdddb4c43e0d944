"""Whole numbers: TeX's registers and LaTeX's counters. A number that we cannot know is `None`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial

from symverify.read.scan.tex.expander import REGISTER, Expander, Handler
from symverify.read.scan.tex.lexer import ACTS, COMMENT, IGNORED, LETTER, OTHER
from symverify.read.scan.tex.macros import macro
from symverify.read.scan.tex.standard import commands, tokens_of
from symverify.read.scan.tokens import Token

_CONSTANTS = {
    "\\z@": 0,
    "\\@ne": 1,
    "\\tw@": 2,
    "\\thr@@": 3,
    "\\m@ne": -1,
    "\\active": ACTS,
    "\\pdfoutput": 1,
}
_LARGEST = 2**31 - 1
_ROMAN = tuple(
    zip(
        "m cm d cd c xc l xl x ix v iv i".split(),
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        strict=True,
    )
)
_UNIT = re.compile(r"pt|em|ex|mm|cm|in|mu|bp|pc|sp")


def _next(tex: Expander) -> Token | None:
    while (token := tex.expanded()) is not None and token.text == " ":
        pass
    return token


def next_is(tex: Expander, *texts: str) -> str:
    """Takes the next token if it expands to one of these, and returns that one."""
    token = _next(tex)
    if token is not None and tex.name(token) in texts:
        return tex.name(token)
    tex.input.push([token] if token else [])
    return ""


def _run_of(tex: Expander, characters: str) -> str:
    found = ""
    while (token := tex.expanded()) is not None and len(token.text) == 1 and token.text in characters:
        found += token.text
    tex.input.push([token] if token and token.text != " " else [])
    return found


def _sign(tex: Expander) -> int:
    sign = 1
    while found := next_is(tex, "+", "-"):
        sign = -sign if found == "-" else sign
    return sign


def integer(tex: Expander) -> int | None:
    sign, token = _sign(tex), _next(tex)
    name = tex.name(token) if token else ""
    value: int | None
    if token is None:
        return None
    if name == "`":
        value = ord(tex.input.word(token).text[-1])
    elif name == "\\numexpr":
        value = _sum(tex)
        next_is(tex, "\\relax")
    elif name.startswith(REGISTER):
        value = tex.state.numbers.get(name)
    elif name[0] == "\\" and name != "\\relax":
        value = _CONSTANTS.get(name)
    else:
        tex.input.push([] if name == '"' else [token])
        digits = _run_of(tex, "0123456789ABCDEF" if name == '"' else "0123456789")
        value = int(digits, 16 if name == '"' else 10) if 0 < len(digits) < 12 else None
    return None if value is None else sign * value


def _combined(left: int | None, operator: str, right: int | None) -> int | None:
    if left is None or right is None or (operator in ("/", "//") and not right):
        return None
    if operator in ("/", "//"):
        # `\\numexpr` rounds, and `\\divide` cuts off.
        size = (2 * abs(left) + abs(right) * (operator == "/")) // (2 * abs(right))
        return size if (left < 0) == (right < 0) else -size
    value = left * right if operator == "*" else left + right if operator == "+" else left - right
    return value if abs(value) <= _LARGEST else None


def _sum(tex: Expander) -> int | None:
    value = _product(tex)
    while operator := next_is(tex, "+", "-"):
        value = _combined(value, operator, _product(tex))
    return value


def _product(tex: Expander) -> int | None:
    value = _factor(tex)
    while operator := next_is(tex, "*", "/"):
        value = _combined(value, operator, _factor(tex))
    return value


def _factor(tex: Expander) -> int | None:
    if not next_is(tex, "("):
        return integer(tex)
    value = _sum(tex)
    return value if next_is(tex, ")") else None


def evaluate(tex: Expander, tokens: Sequence[Token]) -> int | None:
    with tex.input.only(tokens):
        value = _sum(tex)
        return value if _next(tex) is None else None


def _keyword(tex: Expander, word: str | re.Pattern[str], length: int) -> bool:
    mark = tex.input.mark()
    taken: list[Token] = []
    while sum(token.text != " " for token in taken) < length and (token := tex.input.take()):
        taken.append(token)
    if re.fullmatch(word, "".join(token.text for token in taken).lstrip()):
        return True
    tex.input.rewind(mark, taken)
    return False


def length(tex: Expander) -> float | None:
    """Takes a length or glue, and returns its number of units."""
    sign = _sign(tex)
    digits = _run_of(tex, "0123456789.")
    if not _keyword(tex, _UNIT, 2) and not _keyword(tex, "fill", 4) and not _keyword(tex, "fil", 3):
        token = _next(tex)
        tex.input.push([token] if token and token.text[0] != "\\" else [])
        return None
    while _keyword(tex, "plus", 4) or _keyword(tex, "minus", 5):
        length(tex)
    return sign * float(digits) if re.fullmatch(r"\d+\.?\d*|\.\d+", digits) else None


def counter(name: str) -> str:
    return f"{REGISTER}\\c@{name}"


def step(tex: Expander, name: str) -> None:
    numbers = tex.state.numbers
    set_counter(tex, name, _combined(numbers.get(counter(name)), "+", 1))
    pending, seen = [name], {name}
    while pending:
        for inner in tex.counters_within.get(pending.pop(), set()) - seen:
            set_counter(tex, inner, 0)
            seen.add(inner)
            pending.append(inner)
            tex.input.spend(1)


def set_counter(tex: Expander, name: str, value: int | None) -> None:
    tex.state.assign(tex.state.numbers, counter(name), None if tex.is_guessing else value, globally=True)


def _new_counter(tex: Expander, command: Token) -> None:
    name = tex.named(command)
    set_counter(tex, name, 0)
    tex.state.assign(
        tex.state.meanings, f"\\the{name}", macro(tokens_of(rf"\arabic{{{name}}}")), globally=True
    )
    tex.counters_within.setdefault(tex.string(tex.input.optional()), set()).add(name)


def _change_counter(adds: bool, tex: Expander, command: Token) -> None:
    name, value = tex.named(command), evaluate(tex, tex.input.argument(command))
    set_counter(tex, name, _combined(tex.state.numbers.get(counter(name)), "+", value) if adds else value)


def _reset_by(is_added: bool, tex: Expander, command: Token) -> None:
    inner, within = tex.named(command), tex.counters_within.setdefault(tex.named(command), set())
    (within.add if is_added else within.discard)(inner)


def _new_register(tex: Expander, command: Token) -> None:
    name = tex.input.word(command).text
    tex.state.assign(tex.state.meanings, name, REGISTER + name, globally=True)
    tex.state.assign(tex.state.numbers, REGISTER + name, 0, globally=True)


def _constant(tex: Expander, command: Token) -> None:
    name = tex.input.word(command)
    tex.state.assign(tex.state.meanings, name.text, REGISTER + name.text, globally="\\global" in tex.prefixes)
    assign_register(tex, name)


def assign_register(tex: Expander, register: Token) -> None:
    next_is(tex, "=")
    _store(tex, tex.name(register), integer(tex))


def _store(tex: Expander, register: str, value: int | None) -> None:
    tex.state.assign(
        tex.state.numbers, register, None if tex.is_guessing else value, globally=tex.takes_global()
    )


def _arithmetic(operator: str, tex: Expander, command: Token) -> None:
    register = tex.name(_next(tex) or command)
    _keyword(tex, "by", 2)
    if register.startswith(REGISTER):
        _store(tex, register, _combined(tex.state.numbers.get(register), operator, integer(tex)))
    else:
        tex.prefixes.clear()
        length(tex)


def _catcode(tex: Expander, _: Token) -> None:
    code = integer(tex)
    next_is(tex, "=")
    category, catcodes = integer(tex), tex.state.catcodes
    if code is None or not 32 <= code < 0xD800 or chr(code).isalnum() or chr(code) in "\\{}":
        return
    is_special = chr(code) in "%$&#"
    is_usual = (category == OTHER and not is_special) or (chr(code), category) in (
        ("%", COMMENT),
        (" ", ACTS),
    )
    if category in (IGNORED, LETTER, OTHER, ACTS, COMMENT) and not is_usual:
        assert category is not None
        tex.state.assign(catcodes, chr(code), category, globally=tex.takes_global())
    else:
        tex.state.remove(catcodes, chr(code))


def _space(tex: Expander, command: Token) -> Token | None:
    size = length(tex)
    if not tex.in_math:
        return Token(" ", command.span)
    is_wide = tex.name(command) == "\\hskip" and (size is None or size > 0)
    return command._replace(text="\\quad") if is_wide else None


def _roman(value: int) -> str:
    letters = ""
    for letter, worth in _ROMAN:
        letters, value = letters + letter * (value // worth), value % worth
    return letters


def _letter(value: int) -> str:
    return chr(ord("a") + value - 1) if 0 < value <= 26 else ""


def _spelled(spell: Callable[[int], str], tex: Expander, command: Token) -> Token | None:
    """A number that we cannot know leaves its command, so that a formula with it is not read."""
    is_braced = "@" in command.text
    value = evaluate(tex, tex.input.argument(command)) if is_braced else integer(tex)
    if value is None:
        return command._replace(text="\\unknownnumber")
    tex.push([Token(character, command.span) for character in spell(value)], command)
    return None


def _small_roman(value: int) -> str:
    return _roman(value) if 0 < value < 10_000 else ""


EXPANDABLE: dict[str, Handler] = {
    **dict.fromkeys(commands("number the"), partial(_spelled, str)),
    **dict.fromkeys(commands("romannumeral @roman"), partial(_spelled, _small_roman)),
    "\\@Roman": partial(_spelled, lambda value: _small_roman(value).upper()),
    "\\@alph": partial(_spelled, _letter),
    "\\@Alph": partial(_spelled, lambda value: _letter(value).upper()),
}
COMMANDS: dict[str, Handler] = {
    **dict.fromkeys(
        commands("stepcounter refstepcounter"), lambda tex, command: step(tex, tex.named(command))
    ),
    **dict.fromkeys(commands("kern mkern hskip mskip vskip"), _space),
    "\\newcounter": _new_counter,
    "\\setcounter": partial(_change_counter, False),
    "\\addtocounter": partial(_change_counter, True),
    "\\@addtoreset": partial(_reset_by, True),
    "\\@removefromreset": partial(_reset_by, False),
    "\\newcount": _new_register,
    "\\chardef": _constant,
    "\\advance": partial(_arithmetic, "+"),
    "\\multiply": partial(_arithmetic, "*"),
    "\\divide": partial(_arithmetic, "//"),
    "\\catcode": _catcode,
    REGISTER: assign_register,
}
