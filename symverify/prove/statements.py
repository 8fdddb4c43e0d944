"""One statement as forms of known sign: learning it, and asking whether it follows at once."""

from __future__ import annotations

from collections.abc import Iterator

from symverify.core import expr as x
from symverify.core.conditions import conditions_of
from symverify.core.expr import Expr, Property
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.statements import as_congruence
from symverify.core.traverse import conjuncts, contains
from symverify.prove.form import atoms, knowledge, powers, recurrences, signs, spectra, symbols
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import (
    INTEGER,
    NONNEGATIVE,
    NULL,
    POSITIVE,
    Poly,
    Range,
    Signs,
    Variable,
    fresh_variable,
    multiply,
)
from symverify.prove.form.workspace import NoRuleError, attempt, current
from symverify.prove.lowering import Scope, linear_algebra, logic, positivity
from symverify.prove.probability.facts import generalised

_Stated = tuple[Poly, Signs, tuple[Variable, ...]]
_UNITS_FOR_ONE = 60_000


def learn(scope: Scope, statement: Expr, source: int | None, widely: bool = False) -> None:
    """A statement that cannot be lowered is left out, which is always safe."""

    def lower() -> bool:
        workspace = current()
        workspace.used = set() if source is None else {source}
        setting = generalised(scope, statement) if widely else (scope, ())
        for poly, known, variables in stated(setting[0], statement, setting[1]) if setting else ():
            fact = Known(poly, known, variables, frozenset(workspace.used))
            for each in (fact, *recurrences.of_monotony(fact)):
                knowledge.learn(each)
        return False  # So that the rules and facts which lowering it took are not reported.

    attempt(lower, _UNITS_FOR_ONE)


def follows(scope: Scope, statement: Expr) -> bool:
    def is_shown() -> bool:
        inner, part = scope, statement
        while isinstance(part, x.ForAll):
            inner, part = inner.with_index(part.variable, index_of(inner, part)), part.body
        return inner.entry(part).constant == 1

    rules = dict(current().rules)
    found = attempt(is_shown, _UNITS_FOR_ONE)
    current().rules = rules
    return found


def index_of(scope: Scope, node: x.ForAll) -> Variable:
    lower = None if node.lower == -x.INFINITY else scope.entry(node.lower)
    upper = None if node.upper == x.INFINITY else scope.entry(node.upper)
    if not all(end is None or signs.is_whole(end) for end in (lower, upper)):
        raise NoRuleError("the limits of an index must be known to be whole numbers")
    return fresh_variable(Range(INTEGER, lower, upper))


def stated(scope: Scope, node: Expr, variables: tuple[Variable, ...]) -> Iterator[_Stated]:
    match node:
        case x.And():
            for part in node.parts:
                yield from stated(scope, part, variables)
        case x.ForAll():
            variable = index_of(scope, node)
            body = node.body if node.where is None else x.Or((x.Not(node.where), node.body))
            yield from stated(scope.with_index(node.variable, variable), body, (*variables, variable))
        case x.Relation(x.Call("mod", (value, modulus)), "=") if is_scalar(value) and not contains(
            node, x.Random
        ):
            other = node.right if (parts := as_congruence(node)) is None else parts[1]
            quotient = symbols.Named(f"?{next(current().serials)}", domain=x.Domain.INTEGER)
            multiple = scope.entry(modulus) * quotient.build(*map(atoms.value_of, variables))
            yield scope.entry(value - other) - multiple, NULL, variables
            yield from _related(scope, node, variables) if parts is None else ()
        case x.Relation(x.Indicator(condition), "=", x.ONE):
            yield from stated(scope, condition, variables)
        case x.Or((x.Not(premise), conclusion)) if _applies(scope, premise, conclusion):
            yield from stated(scope, conclusion, variables)
        case x.Relation() if node.sign in logic.SIGNS:
            yield from _related(scope, node, variables)
        case x.Or() if all(_is_scalar_equation(part) for part in node.parts):
            sides = [logic.difference_of(part) for part in node.parts if isinstance(part, x.Relation)]
            yield multiply(map(scope.entry, sides)), NULL, variables
        case x.Has():
            yield from _having(scope, node.matrix, node.property.implied(), variables)
        case _:
            yield scope.entry(node) - 1, NULL, variables


def _applies(scope: Scope, premise: Expr, conclusion: Expr) -> bool:
    """An implication says nothing where its conclusion is undefined."""
    return all(follows(scope, part) for part in (*conjuncts(premise), *conditions_of(conclusion)))


def _is_scalar_equation(node: Expr) -> bool:
    is_equation = isinstance(node, x.Relation) and node.sign == "=" and is_scalar(logic.difference_of(node))
    return is_equation and not conditions_of(node)


def _related(scope: Scope, node: x.Relation, variables: tuple[Variable, ...]) -> Iterator[_Stated]:
    difference, known = logic.difference_of(node), logic.SIGNS[node.sign]
    if node.sign == "!=" and (not is_scalar(difference) or signs.is_complex(scope.entry(difference))):
        yield scope.entry(x.Norm(difference, "F") ** 2), POSITIVE, variables
    elif is_scalar(difference) and known != NULL:
        yield scope.entry(difference), known & positivity.sign(scope, difference), variables
    else:
        for row, column in scope.entries(difference):
            for part in powers.real_and_imaginary(scope.entry(difference, row, column)):
                yield part, known if part else NULL, (*variables, *row.variables, *column.variables)


def _having(
    scope: Scope, matrix: Expr, found: Property, variables: tuple[Variable, ...]
) -> Iterator[_Stated]:
    statements: list[Expr] = []
    if Property.POSITIVE_DEFINITE in found:
        square = linear_algebra.square_of(scope, matrix)
        yield spectra.least(square), POSITIVE, variables
        yield square.at(*[atoms.value_of(square.row)] * 2), POSITIVE, (*variables, square.row)
        statements.append(x.Relation(x.Determinant(matrix), ">", x.ZERO))
    elif Property.INVERTIBLE in found:
        statements.append(x.Relation(x.Determinant(matrix), "!=", x.ZERO))
    if Property.POSITIVE_SEMIDEFINITE in found and Property.POSITIVE_DEFINITE not in found:
        yield spectra.least(linear_algebra.square_of(scope, matrix)), NONNEGATIVE, variables
    if Property.IDEMPOTENT in found:
        statements.append(x.Relation(matrix * matrix, "=", matrix))
    if Property.SYMMETRIC in found:
        mirrored = x.Diag(x.Diag(matrix)) if Property.DIAGONAL in found else x.Transpose(matrix)
        statements.append(x.Relation(matrix, "=", mirrored))
    if Property.ORTHOGONAL in found:
        unit, flipped = x.Identity(shape_of(matrix).rows), x.Transpose(matrix)
        statements += [x.Relation(matrix * flipped, "=", unit), x.Relation(flipped * matrix, "=", unit)]
    yield from stated(scope, x.And(tuple(statements)), variables)
