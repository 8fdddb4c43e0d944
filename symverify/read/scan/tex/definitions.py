"""The commands that define macros and environments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from symverify.core.source import InputError
from symverify.read.scan.tex.conditionals import unknown_branch
from symverify.read.scan.tex.expander import Expander, Handler
from symverify.read.scan.tex.input import MissingArgumentError, options
from symverify.read.scan.tex.lexer import ACTIVE, ACTS
from symverify.read.scan.tex.macros import (
    MANDATORY,
    OPTION,
    STAR,
    Macro,
    Meaning,
    Parameter,
    braced,
    macro,
    signature,
)
from symverify.read.scan.tex.standard import commands, tokens_of
from symverify.read.scan.tex.wording import STRUCTURE, is_text_command
from symverify.read.scan.tokens import Token

_RESTYLED = commands("left right sqrt sum prod int")
Parameters = Callable[[Expander, Token, str], list[Parameter]]


def define(tex: Expander, name: str, meaning: Meaning, *, globally: bool = False) -> None:
    globally = tex.takes_global() or globally
    if name[0] != "\\" or _only_restyles(tex, name, meaning):
        return
    if not tex.is_guessing:
        tex.doubts.pop(name, None)
    elif tex.is_defined(name):
        guess = next(c for c in tex.conditions if c.is_guessed)
        tex.distrust(name, unknown_branch(guess.opener))
    tex.state.assign(tex.state.meanings, name, meaning, globally=globally)


def _only_restyles(tex: Expander, name: str, meaning: Meaning) -> bool:
    """Classes redefine headings, references and the like with machinery that we lack, and mean the same."""
    used = (
        {part.text for part in meaning.body if isinstance(part, Token)}
        if isinstance(meaning, Macro)
        else {meaning}
    )
    if name in STRUCTURE or (tex.is_quiet and name in COMMANDS):
        return name != "\\part" or "\\partial" not in used
    if not isinstance(meaning, Macro):
        return False
    if name in _RESTYLED:
        return any(tex.meaning(command) == name for command in used)
    is_built_in = is_text_command(name) or name in tex.commands or name in tex.expandable
    return is_built_in and tex.is_opaque(meaning)


def _name(tex: Expander, command: Token) -> str:
    tokens = [token for token in tex.input.argument(command) if token.text != " "]
    # Without `\\makeatletter`, `\\a@b` is not one name, and must not replace `\\a`.
    return tokens[0].text if len(tokens) == 1 else "?"


def _def(expands: bool, globally: bool, tex: Expander, command: Token) -> None:
    name, is_robust = tex.input.word(command).text, "\\protected" in tex.prefixes
    delimiters: list[list[str]] = [[]]
    pattern = iter(tex.input.until(("{",), command))
    for token in pattern:
        if token.text != "#":
            delimiters[-1].append(token.text)
        elif next(pattern, None) is None:
            delimiters[-1].append("{")
        else:
            delimiters.append([])
    body = tex.input.until(("}",), command._replace(text="{"))
    parameters = [Parameter("u", tuple(marks)) if marks else MANDATORY for marks in delimiters[1:]]
    found = macro(tex.fully(body, keeps_robust=True) if expands else body, parameters, is_robust=is_robust)
    prefix = tuple(text for text in delimiters[0] if text not in (" ", "{"))
    define(tex, name, found._replace(prefix=prefix), globally=globally)


def _let(tex: Expander, command: Token) -> None:
    name = tex.input.word(command)
    if not tex.input.accept("="):
        target = tex.input.word(command)
    elif (target := tex.input.take() or command).text == " ":
        target = tex.input.take() or command
    _alias(tex, name.text, target)


def _alias(tex: Expander, name: str, target: Token) -> None:
    doubt = tex.doubts.get(target.text)
    is_void = target is tex.last_constructed and target.text not in tex.state.meanings and "@" in target.text
    define(tex, name, "\\relax" if is_void else tex.meaning(target.text))
    if doubt:
        tex.doubts[name] = doubt


def _futurelet(tex: Expander, command: Token) -> None:
    name, first, second = tex.input.word(command), tex.input.word(command), tex.input.take() or command
    _alias(tex, name.text, second)
    tex.push([first, second], command)


def _counted(tex: Expander, command: Token, _: str = "") -> list[Parameter]:
    """LaTeX's `[3][default]`."""
    count = tex.string(tex.input.optional()) or "0"
    default = tex.input.optional()
    if len(count) > 1 or not "0" <= count <= "9":
        raise MissingArgumentError(f"{command.text} needs a number of arguments from 0 to 9", command.span)
    parameters = [MANDATORY] * int(count)
    if default is not None and "command" in command.text and command.text.endswith("x"):
        defaults = options(default)
        keys = (str(number) for number in range(1, len(parameters) + 1))
        return [OPTION._replace(default=tuple(defaults[k])) if k in defaults else MANDATORY for k in keys]
    for position in range(len(parameters)):
        if default is not None:
            parameters[position] = OPTION._replace(default=tuple(default))
            default = tex.input.optional()
    return parameters


def _xparse(tex: Expander, command: Token, environment: str) -> list[Parameter]:
    return list(signature(tex.input.argument(command), command, environment))


def _is_wanted(tex: Expander, command: Token, name: str) -> bool:
    is_free = not tex.is_defined(name) or tex.meaning(name) == "\\relax"
    return is_free or not tex.name(command).lower().startswith("\\provide")


def _head(
    read: Parameters, tex: Expander, command: Token, *, is_environment: bool
) -> tuple[str, list[Parameter], str]:
    """The name, the parameters, and why they are not understood if they are not."""
    has_overlay = tex.input.optional("<", ">") is not None
    tex.input.accept("*")
    name = f"\\{tex.named(command)}" if is_environment else _name(tex, command)
    try:
        parameters = read(tex, command, name[1:])
    except InputError as error:
        return name, [], error.message
    # In Beamer the overlay may stand first, and is the last argument. We read it, and pass on none.
    return name, [_OVERLAY, *parameters, _NO_OVERLAY] if has_overlay else parameters, ""


_OVERLAY = Parameter("o", ("<", ">"), ())
_NO_OVERLAY = _OVERLAY._replace(marks=("\\no overlay", ">"))


def _body(tokens: Sequence[Token], parameters: list[Parameter], *, is_robust: bool) -> Macro:
    return macro(tokens, parameters, unnumbered=int(_NO_OVERLAY in parameters), is_robust=is_robust)


def _new_command(read: Parameters, tex: Expander, command: Token) -> None:
    name, parameters, fault = _head(read, tex, command, is_environment=False)
    body, kind = tex.input.argument(command), tex.name(command).lower()
    is_robust = (
        "robust" in kind
        or ("document" in kind and "expandable" not in kind)
        or (any(parameter.kind == "[" for parameter in parameters))
    )
    found = _body(body, parameters, is_robust=is_robust)
    if kind == "\\newcommand" and _clashes(tex, name, found):
        fault = f"\\newcommand defines it a second time on line {command.span.line}"
    if _is_wanted(tex, command, name):
        define(tex, name, found)
        if fault:
            tex.distrust(name, fault)


def _clashes(tex: Expander, name: str, found: Macro) -> bool:
    """LaTeX stops at this, and prints the first meaning if it is told to go on. MathJax takes the second."""
    before = tex.state.meanings.get(name)
    if not isinstance(before, Macro) or tex.is_quiet or tex.state.is_flat:
        return False
    return before is not tex.lent.get(name) and before.spelling() != found.spelling()


def _new_environment(read: Parameters, tex: Expander, command: Token) -> None:
    name, parameters, _ = _head(read, tex, command, is_environment=True)
    opening, closing = tex.input.argument(command), tex.input.argument(command)
    end = command._replace(text=f"\\end{name[1:]}")
    if read is _xparse and any(token.text == "#" for token in closing):
        opening = [command._replace(text="\\def"), end, *braced(closing, command), *opening]
    if _is_wanted(tex, command, name):
        define(tex, name, _body(opening, parameters, is_robust=True))
        define(tex, end.text, macro(closing))


def _new_environ(tex: Expander, command: Token) -> None:
    """An environment that takes what it holds as the macro `\\BODY`."""
    name, parameters, _ = _head(_counted, tex, command, is_environment=True)
    found = macro(tex.input.argument(command), parameters)
    keeping: tuple[Token | int, ...] = (*tokens_of(r"\@keepbody{"), len(parameters), *tokens_of("}"))
    define(
        tex,
        name,
        found._replace(body=keeping + found.body, parameters=(*parameters, Parameter("b", (name[1:],)))),
    )
    define(tex, f"\\end{name[1:]}", macro(tex.input.optional() or ()))


def _keep_body(tex: Expander, command: Token) -> None:
    define(tex, "\\BODY", Macro(tuple(tex.input.argument(command)), keeps_places=True))


def _new_box(read: Parameters, tex: Expander, command: Token) -> None:
    """A coloured box prints what it holds, so only its arguments matter."""
    tex.input.optional()
    name, parameters, _ = _head(read, tex, command, is_environment=True)
    tex.input.argument(command)
    define(tex, name, Macro((), tuple(parameters)))


def _operator(tex: Expander, command: Token) -> None:
    tex.input.accept("*")
    name = _name(tex, command)
    define(tex, name, macro([*tokens_of(r"\operatorname"), *braced(tex.input.argument(command), command)]))


def _paired_delimiter(parts: str, tex: Expander, command: Token) -> None:
    """`parts` names its arguments: `<` stands before, `(` and `)` delimit, `>` follows, `b` is the body."""
    name = _name(tex, command)
    parameters = _counted(tex, command) if "b" in parts else [MANDATORY]
    given: dict[str, Sequence[Token]] = {"<": (), ">": (), "b": tokens_of("#1")}
    given |= {part: tex.input.argument(command) for part in parts}
    left, right = (given[side] or tokens_of(".") for side in "()")
    body = (
        *tokens_of(r"\begingroup"),
        *(*given["<"], *tokens_of(r"\left"), *left, *given["b"], *tokens_of(r"\right"), *right, *given[">"]),
        *tokens_of(r"\endgroup"),
    )
    define(tex, name, macro(body, [STAR, OPTION, *parameters], unnumbered=2, is_robust=True))


def _new_if(tex: Expander, command: Token) -> None:
    switch = tex.input.word(command)
    define(tex, switch.text, "\\iffalse")
    for value in ("true", "false"):
        body = (switch._replace(text="\\let"), switch, switch._replace(text=f"\\if{value}"))
        define(tex, f"\\{switch.text[3:]}{value}", Macro(body))


def _extend(is_before: bool, tex: Expander, command: Token) -> None:
    name, added = _name(tex, command), tuple(tex.input.argument(command))
    found = tex.meaning(name)
    if not isinstance(found, Macro) and tex.is_defined(name):
        return
    found = found if isinstance(found, Macro) else Macro(())
    more = macro(added, found.parameters).body
    define(tex, name, found._replace(body=more + found.body if is_before else found.body + more))


def _forget(tex: Expander, command: Token) -> None:
    """The name is given a sign of some font, so it stands for itself again."""
    name = tex.input.word(command).text
    define(tex, name, name)


def _short_verbatim(tex: Expander, command: Token) -> None:
    mark = tex.input.word(command).text[-1]
    if not mark.isalnum() and mark not in "\\{}":
        tex.state.assign(tex.state.catcodes, mark, ACTS)
        define(tex, ACTIVE + mark, "\\@shortverbatim")


def _skip_short_verbatim(tex: Expander, command: Token) -> Token | None:
    if tex.in_math or tex.input.pending:
        return command._replace(text=command.text[-1])
    tex.input.lexer.seek(tex.input.lexer.position - 1)
    if tex.input.lexer.verbatim() is None:
        tex.input.lexer.seek(tex.input.lexer.position + 1)
    return None


def _each(template: str, handler: Handler) -> dict[str, Handler]:
    return {f"\\{template.format(verb)}": handler for verb in ("New", "Renew", "Provide", "Declare")}


COMMANDS: dict[str, Handler] = {
    "\\def": partial(_def, False, False),
    "\\gdef": partial(_def, False, True),
    "\\edef": partial(_def, True, False),
    "\\xdef": partial(_def, True, True),
    "\\let": _let,
    "\\futurelet": _futurelet,
    **dict.fromkeys(commands("long outer"), lambda tex, c: None if "def" in tex.input.peek() else c),
    **dict.fromkeys(commands("global protected"), lambda tex, command: tex.prefixes.add(tex.name(command))),
    **dict.fromkeys(
        commands(
            "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd "
            "providerobustcmd newcommandx renewcommandx providecommandx newcommandtwoopt"
        ),
        partial(_new_command, _counted),
    ),
    **_each("{}DocumentCommand", partial(_new_command, _xparse)),
    **_each("{}ExpandableDocumentCommand", partial(_new_command, _xparse)),
    **dict.fromkeys(commands("newenvironment renewenvironment"), partial(_new_environment, _counted)),
    **_each("{}DocumentEnvironment", partial(_new_environment, _xparse)),
    **dict.fromkeys(commands("NewEnviron RenewEnviron"), _new_environ),
    **dict.fromkeys(commands("newtcolorbox renewtcolorbox"), partial(_new_box, _counted)),
    **_each("{}TColorBox", partial(_new_box, _xparse)),
    "\\@keepbody": _keep_body,
    "\\DeclareMathOperator": _operator,
    "\\DeclarePairedDelimiter": partial(_paired_delimiter, "()"),
    "\\DeclarePairedDelimiterX": partial(_paired_delimiter, "()b"),
    "\\DeclarePairedDelimiterXPP": partial(_paired_delimiter, "<()>b"),
    "\\newif": _new_if,
    "\\appto": partial(_extend, False),
    "\\preto": partial(_extend, True),
    "\\@forget": _forget,
    "\\@distrust": lambda tex, c: tex.distrust(tex.input.word(c).text, "it is computed or patched"),
    "\\@shortverb": _short_verbatim,
    "\\@shortverbatim": _skip_short_verbatim,
}
