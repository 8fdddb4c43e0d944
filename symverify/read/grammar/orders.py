"""Order terms: `O(h²)`, `o(1/n)`, `Θ(n)`, `Ω(n)`, and the dots that end a series."""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.fitting import likely_shape
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.traverse import free_symbols, rational_value, walk
from symverify.read.grammar import opaque
from symverify.read.grammar.trees import is_counter, name_of
from symverify.read.names import letters
from symverify.read.names.glossary import Custom
from symverify.read.names.name import Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import has, letters_in, source, split

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

KINDS: dict[str, Literal["O", "o", "Theta", "Omega"]] = {
    **dict.fromkeys(("O", r"\mathcal{O}", r"\mathrm{O}", r"\mathscr{O}"), "O"),
    **dict.fromkeys(("o", r"\mathrm{o}", r"\mathcal{o}"), "o"),
    r"\Theta": "Theta",
    r"\Omega": "Omega",
}


def order_term(p: Parser) -> Expr | None:
    state, start, letter, bracket = p.state, p.position, p.peek().text, p.peek(1)
    kind = KINDS[letter]
    if bracket.text != "(" or (
        kind != "O" and (letter in state.local.values or has(bracket.children, v.SEPARATORS))
    ):
        return None
    is_term = state.depth == 1 and p.peek(-1).text in ("", *v.ADDING) and p.peek(2).text in ("", *v.ADDING)
    # Θ and Ω are as often a step function, a penalty or a count of states.
    is_growing = any(one in letters.GROWING for one in letters_in(bracket.children))
    if kind in ("Theta", "Omega") and not (is_term and (is_growing or state.custom(Custom.LIMIT))):
        return None
    p.position += 2
    bound = p.read(bracket.children)
    is_outside = not state.bound and (is_term or not state.expanding)
    limit = _limit(p, bound, _scalars(bound)) if is_outside and likely_shape(bound) == x.SCALAR else None
    if limit is None or any(not _is_scalar(one) for one in free_symbols(bound).values()):
        return opaque.written(p, start, [bound])
    if kind in ("Theta", "Omega") and state.undeclared:
        state.doubt(NotationDoubt.MAY_BE_FUNCTION, Name.of(letter).shown)
    return x.Order(bound, *limit, kind)


def _is_scalar(symbol: Symbol) -> bool:
    return symbol.shape == x.SCALAR and not symbol.indices


def _scalars(tree: Expr) -> dict[str, Symbol]:
    return {name: symbol for name, symbol in free_symbols(tree).items() if _is_scalar(symbol)}


def _named_limit(p: Parser) -> tuple[Expr, Expr] | None:
    stated = p.state.custom(Custom.LIMIT)
    if not stated:
        return None
    variable, point = split(stated, (r"\to", r"\downarrow", r"\uparrow"))
    return p.read(variable), p.read(
        [item for item in point if source(item.children) not in ("+", "-") or item.text != "^"]
    )


def _limit(p: Parser, bound: Expr, candidates: dict[str, Symbol]) -> tuple[Symbol, Expr] | None:
    """What the text names. Failing that, a size tends to ∞ and anything else to 0."""
    state, named = p.state, _named_limit(p)
    if named and isinstance(named[0], Symbol) and (named[0].name in candidates or not candidates):
        return named[0], named[1]
    if not free_symbols(bound):
        # `o(1)` speaks of a size of its step, or else of its one small variable.
        others = [
            name
            for name in sorted(letters.GROWING)
            if name in state.local.values or name in state.local.sizes
        ]
        others = others or [name for name in letters.SMALL if name in state.local.values]
        known = list(map(state.variable, others))
        candidates = {symbol.name: symbol for symbol in known if _is_scalar(symbol)}
    growing = [
        one
        for one in candidates.values()
        if is_counter(one) or (one.name in letters.GROWING and not state.is_declared(one.name))
    ]
    small = [candidates[name] for name in letters.SMALL if name in candidates]
    if len(candidates) == 1:
        [variable] = candidates.values()
    elif len(growing) == 1 or (small and not growing):
        variable = (growing or small)[0]
        state.guess(NotationGuess.TENDS_TO, Name.of(variable.name), x.INFINITY if growing else x.ZERO)
    else:
        return None
    name = Name.of(variable.name)
    if variable in growing:
        return variable, x.INFINITY
    if not state.is_declared(variable.name):
        state.doubt(NotationDoubt.UNKNOWN_LIMIT, name)
    has_pole = _degree(bound, variable) is not None and (_degree(bound, variable) or 0) < 0
    is_large = has_pole and state.otherwise(NotationGuess.TENDS_TO, name, x.INFINITY, against_rule=True)
    return variable, x.INFINITY if is_large else x.ZERO


def _degree(term: Expr, base: Expr) -> Fraction | None:
    """The power of `base` among the factors of the term, or `None` if it stands anywhere else in it."""
    if term == base:
        return Fraction(1)
    if free_symbols(term).keys().isdisjoint(list(free_symbols(base))[:1]):
        return Fraction(0)
    if isinstance(term, x.Power) and (exponent := rational_value(term.exponent)) is not None:
        inner = _degree(term.base, base)
        return inner and inner * exponent
    degrees = [degree for part in term.children if (degree := _degree(part, base)) is not None]
    if not isinstance(term, (x.Mul, x.Div, x.Neg)) or len(degrees) < len(term.children):
        return None
    return degrees[0] - degrees[1] if isinstance(term, x.Div) else sum(degrees, Fraction(0))


def after_terms(p: Parser, terms: list[Expr]) -> Expr | None:
    """What dots mean after the terms of a power series: something smaller than the last one."""
    if p.state.depth or len(terms) < 2:
        return None
    named = _named_limit(p)
    order = [*([name_of(named[0])] if named else []), *letters.SMALL]
    bases = [node for node in walk(terms[-1]) if _variable_of(node) is not None]
    bases.sort(
        key=lambda base: (
            order.index(name) if (name := next(iter(free_symbols(base)))) in order else len(order)
        )
    )
    for base in bases:
        degrees = [degree for term in terms if (degree := _degree(term, base)) is not None]
        steps = [later - earlier for earlier, later in pairwise(degrees)]
        variable = _variable_of(base)
        if (
            variable is None
            or len(degrees) < len(terms)
            or not steps[-1]
            or any(s * steps[-1] < 0 for s in steps)
        ):
            continue
        point = x.INFINITY if steps[-1] < 0 else x.ZERO if base is variable else base.children[1].children[0]
        if (is_counter(variable) and point != x.INFINITY) or (point == x.INFINITY and base is not variable):
            continue
        if len(_scalars(terms[-1])) > 1 and not named:
            p.state.guess(NotationGuess.TENDS_TO, Name.of(variable.name), point)
        return x.Order(
            base if degrees[-1] == 1 else x.Power(base, x.wrap(degrees[-1])), variable, point, "dots"
        )
    return None


def _variable_of(base: Expr) -> Symbol | None:
    """The `x` of `x` and of `x - a`."""
    match base:
        case x.Add(terms=(Symbol() as variable, x.Neg())) | (Symbol() as variable) if _is_scalar(variable):
            return variable
    return None
