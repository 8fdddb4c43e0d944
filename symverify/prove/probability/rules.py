"""Lowering expectations."""

from __future__ import annotations

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.shapes import is_scalar
from symverify.core.traverse import free_symbols, walk
from symverify.prove import writing
from symverify.prove.analysis import algebra
from symverify.prove.form import (
    atoms,
    brackets,
    exponentials,
    powers,
    signs,
    substitution,
    symbols,
    trigonometry,
)
from symverify.prove.form.poly import POSITIVE, Poly, Variable, fresh_variable, separate, term
from symverify.prove.form.workspace import NoRuleError, current, note
from symverify.prove.lowering import Scope
from symverify.prove.lowering.scope import rule
from symverify.prove.probability import averages, draws, expectations, growth, moments, promises
from symverify.prove.probability.expectations import Given
from symverify.prove.probability.model import current_model
from symverify.prove.probability.variables import WORLD, given_values, held, in_world, setting

_MOST_CONDITIONS = 3


@rule(x.Expectation)
def _expectation(scope: Scope, node: x.Expectation, row: Poly, column: Poly) -> Poly:
    _require_one_law_each(node)
    world = draws.new_world()
    inner = in_world(scope, world)
    promises.defined(inner, node.body, _is_about_arbitrary_variables)
    body = inner.entry(node.body, row, column)
    given = Given(given_values(inner, node.given), setting(scope, WORLD))
    if node.given:
        _require_fixed_laws(scope, node)
    elif not scope.is_conditional:
        _promise_convergence(scope, world, body)
    note("linearity of expectation")
    found = expectations.mean(world, body, given)
    if is_scalar(node) and found.has(growth.Mean):
        promises.signed(scope, found, inner, node.body)
    return found


def _is_about_arbitrary_variables(condition: Expr) -> bool:
    laws = {node.law for node in walk(condition) if isinstance(node, x.Random)}
    return laws == {draws.ARBITRARY}


def _names_in_laws(node: Expr) -> set[str]:
    return {name for part in walk(node) if isinstance(part, x.Random) for name in free_symbols(part)}


def _require_fixed_laws(scope: Scope, node: x.Expectation) -> None:
    """What is given must be written alike inside and outside, and must not move with a derivative."""
    moving = {kind.name for kind in current().stand_ins if isinstance(kind, symbols.Named)}
    if moving & _names_in_laws(node) or not (WORLD in scope.values or current_model().is_conditional):
        raise NoRuleError("there is no rule for a conditional expectation here")


def _require_one_law_each(node: x.Expectation) -> None:
    """Substituting for a parameter may leave one name with two laws, whose joint law nothing states."""
    laws: dict[tuple[str, tuple[Expr, ...]], x.Random] = {}
    pending = list(node.children)
    for part in pending:
        if isinstance(part, x.Random) and laws.setdefault((part.name, part.indices), part) != part:
            raise NoRuleError(f"{part.name} is used with two different laws")
        if isinstance(part, x.At) and part.variable.name in _names_in_laws(part.body):
            raise NoRuleError("there is no rule for substituting into a law inside an expectation")
        if not isinstance(part, x.Expectation) or part.given:
            pending += part.children


def _promise_convergence(scope: Scope, world: Variable, body: Poly) -> None:
    """The mean of a single power or exponential exists only where its closed form does."""
    random = [(m, scale) for m, scale in algebra.varying(body, world).items() if m]
    if len(random) != 1 or not signs.is_nonzero(random[0][1]):
        return
    noise, rest = separate(
        random[0][0], lambda a: draws.is_draw(a, world) and draws.law_of(a).name == "Normal"
    )
    # Independent Gaussian noise, as a factor, is almost never 0.
    is_apart = rest and not draws.keys_in(term(noise), world) & draws.keys_in(term(rest), world)
    single = term(rest if is_apart and not any(draws.place_of(a) for a, _ in noise) else random[0][0])
    found = draws.draws_in(single, world)
    if len(found) != 1 or single.variables != (world,) or single.has((brackets.Bracket, trigonometry.Wave)):
        return
    law = draws.law_of(found[0])
    if law.name in (draws.ARBITRARY, draws.CORRELATED) or not set(found[0].arguments) <= {world}:
        return
    if single.has(powers.Abs) and single.has(exponentials.Exp) and law.name == "Normal":
        return  # It may converge on the border of what the closed form needs.
    for atom in single.atoms:
        is_kink = isinstance(atom.kind, powers.Abs) and atom.operands[0] != found[0].poly
        if is_kink or isinstance(atom.kind, moments.SOFTENING):
            return
    variable = fresh_variable(law.support)
    for _ in range(_MOST_CONDITIONS):
        try:
            averages.closed_form(
                law, variable, substitution.replace_atom(single, found[0], atoms.value_of(variable))
            )
        except moments.UnsettledError as error:
            needed = held(Scope(), error.needed)
            if not signs.of(needed) & POSITIVE:
                raise NoRuleError("an expectation does not converge") from None
            current().provisos[x.Relation(writing.written(needed), ">", x.ZERO)] = None
            scope.promise(needed, POSITIVE)
        except NoRuleError:
            return
        else:
            return
