"""Conditionals, both TeX's `\\if ... \\else ... \\fi` and those that take their branches as arguments.

A test that we cannot work out, such as one on a length, is `None`. Then one branch is guessed, the macros
that depend on the guess are distrusted, and mathematics in the other branch is reported as not read.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence
from functools import partial

from symverify.core.source import InputError
from symverify.read.scan.stream import joined
from symverify.read.scan.tex.expander import Condition, Expander, Handler
from symverify.read.scan.tex.input import split
from symverify.read.scan.tex.macros import NO_VALUE, TRUE, Macro
from symverify.read.scan.tex.numbers import evaluate, integer, length, next_is
from symverify.read.scan.tex.standard import commands
from symverify.read.scan.tokens import Token

Test = Callable[[Expander, Token], bool | None]

_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_NAMING = commands("newif let def gdef newcommand renewcommand providecommand ifx ifdefined")
_DEFINED = re.compile(
    r"\\(?:[gex]?def|let|(?:re)?newcommand|DeclareMathOperator|\w+DocumentCommand) (?:\* )?(?:\{ )?(\\\S+)"
    r"|\\(\S+)(?:true|false) "
)
_STATES_SOMETHING = re.compile(
    r"(?:\$|\\\[|\\\(|\\begin) .{0,600}?(?:[=<>]|\\[lg]eq? )|\\input |\\include ", re.S
)


def _identity(tex: Expander, token: Token) -> object:
    meaning = tex.meaning(token.text)
    if isinstance(meaning, Macro):
        return meaning.spelling() if tex.is_defined(token.text) else None
    if tex.is_defined(token.text):
        return meaning
    return "\\relax" if token is tex.last_constructed else None


def _same(tex: Expander, first: Token, second: Token) -> bool | None:
    is_doubted = first.text in tex.doubts or second.text in tex.doubts
    return None if is_doubted else _identity(tex, first) == _identity(tex, second)


def _ifx(tex: Expander, command: Token) -> bool | None:
    return _same(tex, tex.input.take() or command, tex.input.take() or command)


def _characters(kind: Callable[[str], object], tex: Expander, command: Token) -> bool:
    first, second = (tex.name(tex.expanded() or command) for _ in range(2))
    return len(first) > 1 and len(second) > 1 if len(first + second) > 2 else kind(first) == kind(second)


def _category(character: str) -> object:
    return character if character in " {}$&#^_" else character.isalpha()


def _compared(left: float | None, sign: str, right: float | None) -> bool | None:
    return (
        None if left is None or right is None or sign not in _COMPARISONS else _COMPARISONS[sign](left, right)
    )


def _ifnum(tex: Expander, _: Token) -> bool | None:
    return _compared(integer(tex), next_is(tex, *_COMPARISONS), integer(tex))


def _ifdim(tex: Expander, _: Token) -> None:
    length(tex)
    # What is left of a length such as `\\wd0` stands before the sign.
    for _attempt in range(40):
        if next_is(tex, *_COMPARISONS) or tex.expanded() is None:
            break
    length(tex)


def _is_odd(value: int | None) -> bool | None:
    return None if value is None else value % 2 == 1


def _switch(truth: bool, tex: Expander, command: Token) -> bool | None:
    return None if command.text in tex.doubts else truth


def constructed_name(tex: Expander, command: Token) -> str:
    """What stands before `\\endcsname`."""
    letters: list[str] = []
    while (token := tex.expanded()) is not None and tex.name(token) != "\\endcsname":
        if token.text == "\\par" or len(letters) > 200:
            raise InputError(f"this {command.text} is never closed", command.span)
        letters.append(tex.name(token))
    return "\\" + ("".join(letters) or "csname")


_TESTS: dict[str, Test] = {
    "\\iftrue": partial(_switch, True),
    "\\iffalse": partial(_switch, False),
    "\\ifx": _ifx,
    "\\if": partial(_characters, str),
    "\\ifcat": partial(_characters, _category),
    "\\ifnum": _ifnum,
    "\\ifdim": _ifdim,
    "\\ifodd": lambda tex, _: _is_odd(integer(tex)),
    "\\ifmmode": lambda tex, _: tex.in_math,
    "\\ifdefined": lambda tex, command: tex.is_defined(tex.input.word(command).text),
    "\\ifcsname": lambda tex, command: tex.is_defined(constructed_name(tex, command)),
}


def _is_unknown_switch(tex: Expander, name: str) -> bool:
    """Such as `\\ifanonymous`, of an unread package. With a brace or no `\\fi`, it is a macro."""
    is_named_so = name.startswith("\\if") and name != "\\iff" and name not in tex.expandable
    source = tex.input
    if not is_named_so or ("@" not in name and source.follows("{")):
        return False
    return source.lexer.position <= source.lexer.last_fi or any(
        t.text == "\\fi" for t in source.pending[-500:]
    )


def _opens(tex: Expander, token: Token) -> bool:
    meaning = tex.meaning(token.text)
    return isinstance(meaning, str) and (
        meaning in _TESTS or meaning == "\\ifcase" or _is_unknown_switch(tex, meaning)
    )


def _open(tex: Expander, command: Token) -> Condition:
    tex.conditions.append(Condition(command, tex.is_guessing))
    return tex.conditions[-1]


def _guess(tex: Expander, condition: Condition) -> None:
    condition.is_guessed = condition.is_unknown = True
    if tex.in_math:
        _pass_over(tex, condition.opener, ())


def _conditional(tex: Expander, command: Token, *, is_negated: bool = False) -> Token | None:
    name = tex.name(command)
    if name not in _TESTS and not _is_unknown_switch(tex, name):
        return command
    condition = _open(tex, command)
    truth = _TESTS[name](tex, command) if name in _TESTS else None
    condition.is_being_tested = False
    if truth is None:
        _guess(tex, condition)
        # An author's own switch mostly guards something that is worth checking.
        truth = name == "\\iftrue" or (name not in _TESTS and "@" not in name)
    if truth == is_negated:
        _skip(tex, condition, ("\\else",))
    return None


def _ifcase(tex: Expander, command: Token) -> None:
    condition = _open(tex, command)
    value = integer(tex)
    condition.is_being_tested = False
    if value is None:
        _guess(tex, condition)
    while value and _skip(tex, condition, ("\\else", "\\or")) == "\\or":
        value -= 1


def _branch_ends(tex: Expander, command: Token) -> Token | None:
    if not tex.conditions:
        return command
    if tex.conditions[-1].is_being_tested:
        tex.input.push([Token("\\relax", command.span), command])
    elif tex.name(command) == "\\fi":
        tex.conditions.pop()
    else:
        _skip(tex, tex.conditions[-1], ())
    return None


def _skip(tex: Expander, condition: Condition, stops: tuple[str, ...]) -> str:
    """Passes over a branch, and returns what ended it."""
    source, skipped = tex.input, []
    depth, name = 0, ""
    while (token := source.take()) is not None:
        is_named, name = name in _NAMING, tex.name(token)
        if depth == 0 and (name == "\\fi" or name in stops):
            break
        depth += (name.startswith("\\if") and not is_named and _opens(tex, token)) - (name == "\\fi")
        if condition.is_unknown:
            skipped.append(token)
        elif not source.pending:
            source.lexer.words()
    if token is None or name == "\\fi":
        tex.conditions[-1:] = []
    if token is None and not tex.is_quiet:
        message = f"the rest of this file is not read: {condition.opener.text} is never closed by \\fi"
        tex.faults.append(InputError(message, condition.opener.span))
    if condition.is_unknown:
        _pass_over(tex, condition.opener, skipped)
    return name


def unknown_branch(command: Token) -> str:
    return f"the test {command.text} on line {command.span.line} could not be worked out"


def _pass_over(tex: Expander, command: Token, branch: Sequence[Token]) -> None:
    spelled = "".join(f"{token.text} " for token in branch if token.text != " ")
    for macro, switch in _DEFINED.findall(spelled):
        tex.distrust(macro or f"\\if{switch}", unknown_branch(command))
    if tex.in_math or (not tex.is_quiet and _STATES_SOMETHING.search(spelled)):
        message = (
            unknown_branch(command) if tex.in_math else f"a branch is not read: {unknown_branch(command)}"
        )
        tex.faults.append(InputError(message, command.span))


def choose(tex: Expander, command: Token, truth: bool | None, branches: str = "TF") -> None:
    """Goes on with the argument for true or the one for false. `branches` says which of them follow."""
    given = {branch: tex.input.argument(command) for branch in branches}
    taken = given.get("F" if truth is False else "T", [])
    if truth is None:
        _pass_over(tex, command, given.get("F", []))
        taken = [Token("\\if guessed", command.span), *taken, Token("\\fi", command.span)]
    tex.push(taken, command)


def _guessed(tex: Expander, command: Token) -> None:
    """Opens a branch that was an argument. Messages will say "the test made on line 3"."""
    tex.conditions.append(Condition(command._replace(text="made"), is_guessed=True, is_being_tested=False))


def _chooser(test: Test, branches: str = "TF") -> Handler:
    return lambda tex, command: choose(tex, command, test(tex, command), branches)


def _boolean(tex: Expander, command: Token) -> bool | None:
    name = f"\\if{tex.named(command)}"
    meaning = tex.meaning(name)
    return None if name in tex.doubts or meaning not in ("\\iftrue", "\\iffalse") else meaning == "\\iftrue"


def _raw(tex: Expander, command: Token) -> str:
    return joined(tex.input.argument(command))


def _is_undefined(tex: Expander, name: str) -> bool:
    return not tex.is_defined(name) or tex.meaning(name) == "\\relax"


def _equal(tex: Expander, command: Token) -> bool | None:
    tokens = [tex.fully(tex.input.argument(command), keeps_robust=True) for _ in range(2)]
    is_known = not any(t.text in tex.doubts or t.text == "\\unknownnumber" for side in tokens for t in side)
    return joined(tokens[0]) == joined(tokens[1]) if is_known else None


def _number(tex: Expander, command: Token) -> int | None:
    return evaluate(tex, tex.input.argument(command))


def _is_next(tex: Expander, command: Token) -> None:
    wanted = (
        "*" if tex.name(command) == "\\@ifstar" else tex.name((tex.input.argument(command) or [command])[0])
    )
    branches = tex.input.argument(command), tex.input.argument(command)
    is_next = tex.name(Token(tex.input.peek() or " ", command.span)) == wanted
    if is_next and tex.input.peek():
        found = tex.input.word(command)
        tex.input.push([] if tex.name(command) == "\\@ifstar" else [found])
    tex.push(branches[not is_next], command)


def _compound(tex: Expander, command: Token) -> bool | None:
    """The tests of `\\ifthenelse` and `\\ifboolexpr`: `and` and `or` bind alike, from the left."""
    tokens = tex.input.argument(command)
    with tex.input.only(tokens if tex.name(command) == "\\ifthenelse" else _as_commands(tokens)):
        return _connected(tex, command)


def _as_commands(tokens: list[Token]) -> list[Token]:
    """etoolbox writes `not bool{a} and togl{b}`."""
    spelled = {"togl": "\\toggle", "bool": "\\boolean", "(": "\\(", ")": "\\)"}
    found, word, depth = [], "", 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        word = "" if depth or token.text in (" ", "}") else word + token.text
        if depth or token.text == "}":
            found.append(token)
        elif word in (*spelled, "not", "and", "or", "test"):
            found.append(token._replace(text=spelled.get(word, f"\\{word}")))
            word = ""
    return found


def _connected(tex: Expander, command: Token) -> bool | None:
    truth = _atom(tex, command)
    while (connective := tex.input.peek()).lower() in ("\\and", "\\or"):
        tex.input.accept(connective)
        both, decisive = (truth, _atom(tex, command)), connective.lower() == "\\or"
        truth = decisive if decisive in both else None if None in both else not decisive
    return truth


def _atom(tex: Expander, command: Token) -> bool | None:
    first = tex.input.word(command)
    if first.text.lower() == "\\not":
        return None if (truth := _atom(tex, command)) is None else not truth
    if first.text == "\\(":
        truth = _connected(tex, command)
        return truth if tex.input.accept("\\)") else None
    if first.text in _ATOMS:
        return _ATOMS[first.text](tex, command)
    tokens = [first]
    while tex.input.peek().lower() not in ("", "\\and", "\\or", "\\)"):
        tokens.append(tex.input.word(command))
    for sign in _COMPARISONS:
        if len(sides := split(tokens, sign)) == 2:
            return _compared(evaluate(tex, sides[0]), sign, evaluate(tex, sides[1]))
    return None


def _toggle(tex: Expander, command: Token) -> bool | None:
    with tex.input.only([Token(text, command.span) for text in f"{{toggle@{tex.named(command)}}}"]):
        return _boolean(tex, command)


def _is_blank(tex: Expander, command: Token) -> bool:
    return not _raw(tex, command).strip()


def _numbers_compared(tex: Expander, command: Token) -> bool | None:
    return _compared(_number(tex, command), _raw(tex, command).strip(), _number(tex, command))


def _unknown_test(count: int, tex: Expander, command: Token) -> None:
    for _ in range(count):
        tex.input.argument(command)


_ATOMS: dict[str, Test] = {
    "\\equal": _equal,
    "\\boolean": _boolean,
    "\\toggle": _toggle,
    "\\isempty": _is_blank,
    "\\isodd": lambda tex, command: _is_odd(_number(tex, command)),
    "\\isundefined": lambda tex, command: not tex.is_defined(_raw(tex, command).strip() or "\\undefined"),
    "\\isnamedefined": lambda tex, command: tex.is_defined(f"\\{tex.named(command)}"),
    "\\cnttest": _numbers_compared,
}
_XPARSE: dict[str, Test] = {
    "Boolean": lambda tex, command: _raw(tex, command) == TRUE,
    "NoValue": lambda tex, command: _raw(tex, command) == NO_VALUE,
    "Value": lambda tex, command: _raw(tex, command) != NO_VALUE,
    "Blank": _is_blank,
}
_WITH_BRANCHES: dict[str, Test] = {
    **dict.fromkeys(commands("ifthenelse ifboolexpr"), _compound),
    **dict.fromkeys(commands("ifblank @ifempty @ifmtarg"), _is_blank),
    **dict.fromkeys(commands("IfStrEq IfEq"), _equal),
    **dict.fromkeys(
        commands("IfSubStr IfBeginWith IfEndWith ifdimless ifdimgreater"), partial(_unknown_test, 2)
    ),
    "\\ifbool": _boolean,
    "\\ifdef": lambda tex, command: tex.is_defined(_raw(tex, command).strip() or "\\undefined"),
    "\\ifundef": lambda tex, command: _is_undefined(tex, _raw(tex, command).strip() or "\\undefined"),
    "\\@ifundefined": lambda tex, command: _is_undefined(tex, f"\\{tex.named(command)}"),
    "\\ifdefequal": lambda tex, c: _same(tex, *((tex.input.argument(c) or [c])[0] for _ in range(2))),
    "\\ifstrequal": lambda tex, command: _raw(tex, command) == _raw(tex, command),
    "\\ifstrempty": lambda tex, command: not _raw(tex, command),
    "\\ifnumcomp": _numbers_compared,
    "\\ifnumodd": _ATOMS["\\isodd"],
}

EXPANDABLE: dict[str, Handler] = {
    **dict.fromkeys((*_TESTS, "\\if unknown"), _conditional),
    **dict.fromkeys(commands("else or fi"), _branch_ends),
    **dict.fromkeys(commands("@ifnextchar @ifstar"), _is_next),
    **{name: _chooser(test) for name, test in _WITH_BRANCHES.items()},
    **{
        f"\\If{kind}{some}": _chooser(test, some)
        for kind, test in _XPARSE.items()
        for some in ("TF", "T", "F")
    },
    "\\ifcase": _ifcase,
    "\\if guessed": _guessed,
    "\\unless": lambda tex, command: _conditional(tex, tex.input.word(command), is_negated=True),
}
