"""A quantity that is only ever differentiated, as a function of the names that it is differentiated by.

In `∂L/∂w = ∂L/∂y ∂y/∂w` nothing defines `L` or `y`. The step holds if it does for any `L = F(y)`, `y = G(w)`.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.printing import latex
from symverify.core.reasons import Guess
from symverify.core.reasons.argument import ArgumentGuess
from symverify.core.source import InputError
from symverify.core.traverse import contains, walk
from symverify.read.argument.names import definitions_in, names_in, shown, with_letters
from symverify.read.argument.situation import Situation
from symverify.read.grammar import declare, define, read_head
from symverify.read.grammar.trees import name_of
from symverify.read.names.glossary import Glossary
from symverify.read.names.name import Name
from symverify.read.scan.tokens import tokenize

_NO_LETTER = re.compile("[^A-Za-z]")
_AVERAGES = (x.Expectation, x.Covariance, x.Mean, x.Integral, x.Total, x.At, x.Limit, x.Order, x.Const)
"""Under these a gradient is no longer taken at one point."""


def with_routes(s: Situation, glossary: Glossary) -> tuple[Glossary, tuple[Guess, ...]] | None:
    by = _variables_of_each(s)
    routes = {name: _nearest(variables, by) for name, variables in by.items()}
    indirect = [name for name in by if len(routes[name]) < len(by[name])]
    if not indirect or any(contains(tree, _AVERAGES) for tree in s.parse.trees):
        return None
    left, right = ({node for node in walk(tree) if isinstance(node, x.Derivative)} for tree in s.parse.trees)
    # One on both sides is a total derivative here, and a partial one there.
    if left & right or any(_has_another_route(s, by[name], routes[name]) for name in indirect):
        return None
    glossary = glossary.copy()
    try:
        for name, route in routes.items():
            body = next(one.body for one in s.parse.derivatives if name_of(one.body) == name)
            _define(glossary, name, _index_letters(body), route, by)
    except InputError:
        return None
    about = {name: (shown([name]), shown(map(_name, routes[name]))) for name in indirect}
    guesses = (Guess(ArgumentGuess.ONLY_THROUGH, pair, names=frozenset([n])) for n, pair in about.items())
    return glossary, tuple(guesses)


def is_supplied(name: str) -> bool:
    """Whether it is one of the functions or slopes that stand in here, of which the text knows nothing."""
    return name.startswith((r"\breve", r"\check"))


def _name(node: Expr) -> str:
    return name_of(node.matrix if isinstance(node, x.Entry) else node)


def _index_letters(member: Expr) -> list[str]:
    indices = member.arguments if isinstance(member, (x.Use, x.Apply)) else getattr(member, "indices", ())
    return [index.name for index in indices[: name_of(member).count("#")] if isinstance(index, Symbol)]


def _variables_of_each(s: Situation) -> dict[str, dict[str, Expr]]:
    """For each name without a meaning that is differentiated on its own, the variables by name."""
    found: dict[str, dict[str, Expr]] = {}
    for one in s.parse.derivatives:
        name = name_of(one.body)
        is_bare = isinstance(one.body, (Symbol, x.Apply)) and not Name.of(name).arguments
        if is_bare and name in s.parse.undeclared and _name(one.variable):
            found.setdefault(name, {})[_name(one.variable)] = one.variable
    within = (one.body for one in s.parse.derivatives if name_of(one.body) not in found)
    is_nested = s.parse.has_higher_derivatives or any(found.keys() & names_in(body).keys() for body in within)
    return {} if is_nested else found


def _nearest(variables: dict[str, Expr], by: dict[str, dict[str, Expr]]) -> list[Expr]:
    """Those on which none of the others depends."""
    behind = {name for one in variables.values() for name in _behind(one, by, len(by))}
    return [variable for name, variable in variables.items() if name not in behind]


def _behind(variable: Expr, by: dict[str, dict[str, Expr]], depth: int) -> Iterator[str]:
    whole = variable.matrix if isinstance(variable, x.Entry) else variable
    if isinstance(whole, x.Use):
        yield from (*names_in(whole.definition.body), *definitions_in(whole.definition.body))
    for name, other in by.get(_name(variable), {}).items() if depth else ():
        yield from (name, *_behind(other, by, depth - 1))


def _has_another_route(s: Situation, variables: dict[str, Expr], route: list[Expr]) -> bool:
    """Whether the text defines some further name from one of the inner variables."""
    on_route = {name for one in route for name in (_name(one), *definitions_in(one))}
    inner = variables.keys() - set(map(_name, route))
    bodies = (
        one.tree.children[1] for name, one in s.scope.definitions.items() if one.tree and name not in on_route
    )
    return any(name_of(node) in inner for body in bodies for node in walk(body))


def _define(
    glossary: Glossary, name: str, indices: list[str], route: list[Expr], inner: Collection[str]
) -> None:
    """As any function of whole quantities. Of a family it is linear, which any function is to first order."""
    own = with_letters(name, indices)
    head = read_head(glossary, tokenize(own))
    if head is None or not route or len(indices) != name.count("#"):
        raise InputError("it cannot be given a formula")
    parts = Name.of(name)
    stem = rf"\breve{{{parts.base}}}"
    wholes = [one.matrix if isinstance(one, x.Entry) else one for one in route]
    # A weight such as `w_{ji}` reaches `a_j` alone, but a quantity does so with all its members.
    is_weight = {one: isinstance(one, Symbol) and name_of(one) not in inner for one in wholes}
    families = [one for one in wholes if "#" in name_of(one) and not (head.letters and is_weight[one])]
    plain = ", ".join(latex(one) for one in wholes if one not in families)
    lowered = "".join(head.letters)
    terms = [f"{stem}{f'_{{{lowered}}}' * bool(lowered)}" + f"({plain})" * bool(plain)]
    for family in families:
        letters = _index_letters(family)
        if len(letters) != name_of(family).count("#") or Name.of(name_of(family)).is_bold or parts.is_bold:
            raise InputError("it cannot be given a formula")
        sums = " ".join(rf"\sum_{{{letter}}}" for letter in letters)
        label = _NO_LETTER.sub("", name_of(family))
        slope = rf"\check{{{parts.base}}}^{{\mathrm{{by{label}}}}}_{{{lowered}{''.join(letters)}}}"
        terms.append(f"{sums} {slope} {with_letters(name_of(family), letters)}")
    if plain:
        declare(glossary, tokenize(f"{terms[0].partition('(')[0]} function"), "the text")
    define(glossary, head, tokenize(" + ".join(terms)))
