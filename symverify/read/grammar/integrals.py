"""An integral sign, its integrand and the differential that goes with it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.read.grammar import densities, name_matching, opaque
from symverify.read.grammar.occurrences import is_free_in
from symverify.read.grammar.trees import nodes_within
from symverify.read.names import letters
from symverify.read.names.name import Font, Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, Items, Kind, after_scripts, has, is_one_name, source, term_end

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

_SIGNS = {r"\int": 1, r"\oint": 1, r"\iint": 2, r"\iiint": 3}


def integral(p: Parser) -> Expr:
    start, sign = p.position, p.take()
    lowered, raised = p.script("_"), p.script("^")
    _expose_differentials(p)
    integrand, written = _parts(p, _SIGNS[sign.text])
    if not written and not raised and is_one_name(lowered) and densities.takes(p.state, integrand, lowered):
        written, lowered = [lowered], ()
    if written and is_one_name(lowered) and not raised and source(lowered) == source(written[0]):
        lowered = ()
    variables = [
        p.state.variable(name_matching.literal(name), name[0].span).replace(domain=x.Domain.REAL)
        for name in written
    ]
    limits = _limits(p, lowered, raised)
    with p.state.binding({variable.name: variable for variable in variables}):
        body = p.read(integrand) if integrand else x.ONE
    is_plain = all(
        script.text != "^" or script.children[0].kind is not Kind.NUMBER for n in written for script in n[1:]
    )
    is_region = is_one_name(lowered) and len(lowered) == len(variables) == 1 and not raised and not limits
    if is_region and is_plain and sign.text == r"\int" and not opaque.may_hide(p, body, variables[0]):
        return _over_a_set(p, body, variables[0], lowered)
    is_known = bool(written) and is_plain and sign.text != r"\oint" and (limits or not (lowered or raised))
    if not is_known or any(
        opaque.may_hide(p, body, variable) for variable in variables if not limits or _is_bare(body)
    ):
        return opaque.written(p, start, [body, *opaque.mentioned(p, [*lowered, *raised])])
    for variable in variables:
        body = x.Integral(body, variable, *limits) if limits else _without_limits(p, body, variable)
        body = body.replace(span=p.since(start))
    return body


def _is_bare(body: Expr) -> bool:
    return isinstance(body, Symbol) and Name.of(body.name).base in letters.INTEGRANDS


def _limits(p: Parser, lowered: Items, raised: Items) -> tuple[Expr, Expr] | None:
    if lowered and raised:
        if len(lowered) > 2 and lowered[1].text == "=":
            lowered = lowered[2:]
        if len(raised) > 2 and raised[1].text == "=":
            raised = raised[2:]
        return p.read(lowered), p.read(raised)
    if lowered and lowered[0].text == r"\mathbb{R}" and all(item.text == "^" for item in lowered[1:]):
        return (x.ZERO if "+" in source(lowered) else x.Neg(x.INFINITY)), x.INFINITY
    return None


def _over_a_set(p: Parser, body: Expr, variable: Symbol, region: Items) -> Expr:
    """An unknown set is an unknown weight on the whole line."""
    if densities.ranges_over(body, variable) and Name.of(region[0].text).font is Font.CALLIGRAPHIC:
        return x.Total(body, variable, integral=True)
    weight = opaque.member_of(p, variable, region)
    return x.Integral(weight * body, variable, x.Neg(x.INFINITY), x.INFINITY)


def _without_limits(p: Parser, body: Expr, variable: Symbol) -> Expr:
    state = p.state
    if densities.ranges_over(body, variable):
        return x.Total(body, variable, integral=True)
    is_normal = any(isinstance(node, x.NormalDensity) for node in nodes_within(body))
    whole_line = x.Integral(body, variable, x.Neg(x.INFINITY), x.INFINITY)
    if variable.shape != x.SCALAR or (is_normal and not state.is_free(variable.name)):
        return whole_line
    if state.is_free(variable.name) and state.depth == 1:
        return x.Antiderivative(body, variable)
    if state.otherwise(NotationGuess.INDEFINITE) and state.depth == 1:
        return x.Antiderivative(body, variable)
    name = Name.of(variable.name).shown
    if state.otherwise(NotationGuess.POSITIVE_HALF, name):
        return whole_line.replace(lower=x.ZERO)
    state.guess(NotationGuess.WHOLE_LINE, name)
    state.doubt(NotationDoubt.UNKNOWN_VALUES, name)
    return whole_line


def _is_differential(items: Items, position: int) -> bool:
    following = items[position + 1 : position + 2]
    return items[position].text in v.DIFFERENTIALS and bool(following) and following[0].kind is Kind.LETTER


def _expose_differentials(p: Parser) -> None:
    """Take `dx` out of invisible braces, and out of the numerator of `dx/x`."""
    position = p.position
    while position < len(p.items):
        item = p.items[position]
        inner = item.children[0].children if item.text == r"\frac" else item.children
        place = next((n for n in range(len(inner)) if _is_differential(inner, n)), None)
        if place is not None and item.text == "{":
            p.items[position : position + 1] = inner
        elif place is not None and item.text == r"\frac" and not has(inner, v.ADDING):
            below, end = item.children[1], after_scripts(inner, place + 2)
            while end < len(inner) and _is_differential(inner, end):
                end = after_scripts(inner, end + 2)
            if below.children and below.children[0].text not in v.DIFFERENTIALS:
                above = (*inner[:place], *inner[end:]) or (Item(Kind.NUMBER, "1", item.span),)
                fraction = item._replace(children=(item.children[0]._replace(children=above), below))
                p.items[position : position + 1] = [fraction, *inner[place:end]]
        position += 1


def _parts(p: Parser, wanted: int) -> tuple[Items, list[Items]]:
    """Consume the integrand and the variables' names, the innermost first."""
    items, start = p.items, p.position
    position, inner = start, 0
    while position < len(items) and (inner or not _is_differential(items, position)):
        if items[position].kind is Kind.SIGN:
            inner += _SIGNS.get(items[position].text, 0)
        inner -= _is_differential(items, position)
        position += 1
    if position == len(items):
        p.position = term_end(items, start)
        return items[start : p.position], []
    integrand = list(items[start:position])
    written: list[Items] = []
    while position < len(items) and _is_differential(items, position):
        end = after_scripts(items, position + 2)
        written.append(items[position + 1 : end])
        position = end
    while integrand and integrand[-1].text in v.MULTIPLYING:
        integrand.pop()
    rest = items[position : term_end(items, position - 1)]
    is_inside = any(is_free_in(rest, name[0].text) for name in written) and not has(rest, _SIGNS)
    if rest and (not integrand or (is_inside and not has(integrand, v.ADDING) and not _ends_integrand(rest))):
        integrand += rest[rest[0].text in v.MULTIPLYING and not integrand :]
        position += len(rest)
    p.position = position
    return integrand, written if len(written) >= wanted else []


def _ends_integrand(rest: Items) -> bool:
    """Factors after the differential belong to the integrand only if nothing sets them apart."""
    return rest[0].kind is Kind.SIGN
