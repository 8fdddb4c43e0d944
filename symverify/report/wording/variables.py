"""The variables of some trees, and the sentences "Let ..." that introduce them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.printing import SIGNS, fill, latex
from symverify.core.shapes import shape_of
from symverify.core.sizes import is_hole
from symverify.core.traverse import free_symbols, rewrite, walk
from symverify.report.typeset.prose import Math, Phrase, as_plain_text, formulas_in_a_list, joined
from symverify.report.wording.notation import Notation
from symverify.report.wording.statements import adjectives, function_name, space

Variable = x.Symbol | x.Random | x.Apply | x.Density | x.Event | x.Past

_Kind = TypeVar("_Kind")
_Member = TypeVar("_Member", x.Symbol, x.Random, x.Event, x.Past)
_PLURALS = {"density": "densities", "matrix": "matrices"}
_INDEX_LETTERS = "ijklmn"


def definitions(expressions: Iterable[Expr]) -> list[x.Definition]:
    """The definitions used, each after those that it uses."""
    found: dict[x.Definition, None] = {}

    def visit(expr: Expr) -> None:
        for node in walk(expr):
            if isinstance(node, x.Use) and node.definition not in found:
                visit(node.definition.body)
                found[node.definition] = None

    for expr in expressions:
        visit(expr)
    return list(found)


def variables(expressions: Sequence[Expr]) -> list[Variable]:
    """One occurrence of each free variable, random variable, arbitrary function, density and event."""
    found: dict[str, Variable] = {}
    for expr in expressions:
        for symbol in free_symbols(expr).values():
            found.setdefault(symbol.name, symbol)
    for expr in (*expressions, *(definition.body for definition in definitions(expressions))):
        for node in walk(expr):
            if isinstance(node, x.Random | x.Apply | x.Density | x.Event | x.Past):
                found.setdefault(node.name, node)
    return [variable for variable in found.values() if not is_hole(variable)]


def membership(variable: x.Symbol | x.Random | x.Apply) -> str:
    """What follows a variable's name in its declaration."""
    if isinstance(variable, x.Random) and variable.law != "Arbitrary":
        law = r"\mathcal{N}" if variable.law == "Normal" else rf"\operatorname{{{variable.law}}}"
        return rf"\sim {law}({', '.join(map(Notation().latex, variable.parameters))})"
    return r"\in " + space(variable.shape, getattr(variable, "domain", x.Domain.REAL))


def declaration(variable: Variable) -> str:
    """One variable in brief, as LaTeX."""
    if isinstance(variable, x.Density | x.Event | x.Past):
        name = variable.name if isinstance(variable, x.Density) else latex(variable)
        return rf"{name} \text{{ {type(variable).__name__.lower()}}}"
    words = "arbitrary" if isinstance(variable, x.Apply) else ""
    if isinstance(variable, x.Symbol):
        words = as_plain_text(adjectives(variable.properties))
    elif isinstance(variable, x.Random) and variable.law == "Arbitrary":
        words = "random"
    return f"{latex(variable)} {membership(variable)}" + (rf" \text{{ {words}}}" if words else "")


def _declared_by(statement: Expr) -> tuple[x.Symbol, x.Sign | x.Property] | None:
    """The sign or matrix property that it gives one variable, or every member of a family."""
    indices = []
    while isinstance(statement, x.ForAll) and statement == x.for_every(statement.body, statement.variable):
        indices.append(statement.variable)
        statement = statement.body
    match statement:
        case x.Has(x.Symbol() as symbol, properties) if list(symbol.indices) == indices:
            return symbol, properties
        case x.Relation(x.Symbol(shape=x.SCALAR, domain=x.Domain.REAL) as symbol, sign, x.ZERO):
            return (
                (symbol, sign) if sign in ("<", "<=", ">", ">=") and list(symbol.indices) == indices else None
            )
    return None


def introductions(
    found: Sequence[Variable], statements: Iterable[Expr] = ()
) -> tuple[list[Phrase], list[Expr]]:
    """Sentences without their full stops, and those of the `statements` that they leave unsaid."""
    symbols = {one.name: _generic(one) for one in found if isinstance(one, x.Symbol)}
    signs: dict[str, x.Sign] = {}
    unsaid = []
    for statement in statements:
        match _declared_by(statement):
            case x.Symbol(name=name), x.Property() as properties if name in symbols:
                symbols[name] = symbols[name].replace(properties=symbols[name].properties | properties)
            case x.Symbol(name=name), str(sign) if name in symbols and name not in signs:
                signs[name] = sign
            case _:
                unsaid.append(statement)
    parts = [
        *_symbols(list(symbols.values()), signs),
        *_functions([one for one in found if isinstance(one, x.Apply)]),
        *_being([one.name for one in found if isinstance(one, x.Density)], "positive probability density"),
        *_being([latex(_generic(one)) for one in found if isinstance(one, x.Event)], "event"),
        *_arbitrary([_generic(one) for one in found if isinstance(one, x.Random) and one.law == "Arbitrary"]),
        *(_past(one) for one in found if isinstance(one, x.Past)),
    ]
    sentences = [("Let ", *joined(parts[at : at + 2], ", and let ")) for at in range(0, len(parts), 2)]
    drawn = [_generic(one) for one in found if isinstance(one, x.Random) and one.law != "Arbitrary"]
    return [*sentences, *_draws(drawn)], unsaid


def _generic(member: _Member) -> _Member:
    """A member such as `x_{k+1}` or `x_{1}`, at letters that stand for any index."""
    indices = member.indices
    if all(isinstance(index, x.Symbol) for index in indices) and len(set(indices)) == len(indices):
        return member
    letters = [letter for letter in _INDEX_LETTERS if letter != member.name[0]]
    own = list(dict.fromkeys(symbol for index in indices for symbol in free_symbols(index).values()))
    generic = tuple(own if len(own) == len(indices) else map(x.Symbol, letters[: len(indices)]))
    replacements = dict(zip(indices, generic, strict=False))
    if isinstance(member, x.Random):
        parameters = (rewrite(one, lambda node: replacements.get(node, node)) for one in member.parameters)
        member = member.replace(parameters=tuple(parameters))
    return member.replace(indices=generic)


def _by(members: Iterable[_Member], kind: Callable[[_Member], _Kind]) -> dict[_Kind, list[_Member]]:
    groups: dict[_Kind, list[_Member]] = {}
    for member in members:
        groups.setdefault(kind(member), []).append(member)
    return groups


def _symbols(symbols: Sequence[x.Symbol], signs: Mapping[str, x.Sign]) -> Iterator[Phrase]:
    symbols = sorted(symbols, key=lambda one: (bool(one.indices), one.properties.value))

    def kind(symbol: x.Symbol) -> str:
        return f"{SIGNS[signs[symbol.name]]} 0" if symbol.name in signs else membership(symbol)

    counts = [one for one in symbols if one.domain is x.Domain.NATURAL and one.shape == x.SCALAR]
    for members in _by(counts, lambda one: bool(one.indices)).values():
        # Not `\in \mathbb{N}`, which for many readers starts at 0.
        for part in _being(list(map(latex, members)), "positive integer"):
            yield *part, *_over(members, "for all")
    unsized = [one for one in symbols if one.domain is x.Domain.REAL and any(map(is_hole, one.shape))]
    for noun, members in _by(unsized, _noun).items():
        yield from _being(list(map(latex, members)), noun)
    others = (one for one in symbols if one not in counts and one not in unsized)
    for (properties, _), members in _by(others, lambda one: (one.properties, bool(one.indices))).items():
        declared = (
            f"{', '.join(map(latex, alike))} {shared}" for shared, alike in _by(members, kind).items()
        )
        words = (" be ", *adjectives(properties)) if properties else ()
        yield *formulas_in_a_list(declared), *words, *_over(members, "for all")


def _noun(one: x.Symbol | x.Random) -> str:
    if x.ONE in one.shape:
        return (
            "variable" if one.shape == x.SCALAR else "vector" if one.shape.columns == x.ONE else "row vector"
        )
    if isinstance(one, x.Symbol) and one.properties:
        return f"{as_plain_text(adjectives(one.properties))} matrix"
    return "square matrix" if one.shape.rows == one.shape.columns else "matrix"


def _over(members: Iterable[x.Symbol | x.Random], preposition: str) -> Phrase:
    indices = dict.fromkeys(latex(index) for member in members for index in member.indices)
    return (f" {preposition} ", *formulas_in_a_list(indices)) if indices else ()


def _being(names: Sequence[str], noun: str) -> Iterator[Phrase]:
    if len(names) == 1:
        yield Math(names[0]), f" be {'an' if noun[0] in 'aeiou' else 'a'} {noun}"
    elif names:
        last = noun.split()[-1]
        yield *formulas_in_a_list(names), f" be {noun.removesuffix(last)}{_PLURALS.get(last, last + 's')}"


def _functions(functions: Sequence[x.Apply]) -> Iterator[Phrase]:
    mappings = []
    for function in functions:
        name = function_name(function.name)
        indices, arguments = function.arguments[: name.count("#")], function.arguments[name.count("#") :]
        if name == function.name:
            # A name with a bracket in it is notation that was not understood, and speaks for itself.
            if arguments and "(" not in name:
                yield (
                    Math(latex(function)),
                    " be a smooth function of ",
                    *formulas_in_a_list(map(latex, arguments)),
                )
        else:
            domain = r" \times ".join(space(shape_of(argument)) for argument in arguments)
            mappings.append(rf"{fill(name, indices)} \colon {domain} \to {space(function.shape)}")
    if mappings:
        yield *formulas_in_a_list(mappings), " be infinitely differentiable"


def _arbitrary(randoms: Sequence[x.Random]) -> Iterator[Phrase]:
    for kind, members in _by(randoms, _noun).items():
        names = [
            latex(one) if one.shape == x.SCALAR else f"{latex(one)} {membership(one)}" for one in members
        ]
        for part in _being(names, f"random {kind}"):
            yield *part, " with finite moments", *_over(members, "for all")


def _past(past: x.Past) -> Phrase:
    known = formulas_in_a_list(map(latex, past.known))
    return Math(latex(past)), " be the history so far", *((", which determines ", *known) if known else ())


def _draws(drawn: Sequence[x.Random]) -> Iterator[Phrase]:
    """A variable whose law mentions others comes after them, and is drawn given them."""

    def parents(one: x.Random) -> tuple[str, ...]:
        above = (found for found in variables(one.parameters) if isinstance(found, x.Random))
        return tuple(map(latex, above))

    groups = sorted(_by(drawn, parents).items(), key=lambda group: len(group[0]))
    for position, (given, members) in enumerate(groups):
        laws = formulas_in_a_list(f"{latex(one)} {membership(one)}" for one in members)
        across = _over(members, "across")
        ways: list[Phrase] = [(" of each other",)] if len(members) > 1 and (across or position) else []
        ways += [(" of the variables before",)] if len(drawn) > len(members) + len(given) and position else []
        ways += [across] if across else []
        is_independent = ways or len(members) > 1
        lead = ("Given ", *formulas_in_a_list(given), ", let ") if given else ("Let ",)
        yield *lead, *laws, *((" be independent", *joined(ways, " and")) if is_independent else ())
