"""From a claim's facts, and the conditions of its sides, to what the normal form knows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.conditions import conditions_of
from symverify.core.expr import Expr, Property
from symverify.core.members import statements_of
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.sizes import same_size
from symverify.core.traverse import free_symbols
from symverify.core.unfold import node_count
from symverify.prove.form import atoms, knowledge, matrices, powers, signs
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import (
    INTEGER,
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
from symverify.prove.probability import model
from symverify.prove.probability.facts import generalised

_Stated = tuple[Poly, Signs, tuple[Variable, ...]]
_UNITS_FOR_ONE = 60_000


def assume(facts: Sequence[Fact], relation: x.Relation) -> Scope:
    """Learn the facts and the relation's conditions. Those that the facts do not give become provisos."""
    workspace = current()
    statements = statements_of(Claim(relation, tuple(facts)))
    properties: dict[str, Property] = {}
    pending: list[tuple[Expr, int | None]] = []
    for position, statement in enumerate(statements):
        if facts[position].basis is Basis.RESULT:
            continue
        if (declared := _as_property(statement)) is not None:
            properties[declared[0]] = properties.get(declared[0], Property.NONE) | declared[1]
            workspace.used.update([position] if declared[0] in free_symbols(relation) else [])
        else:
            pending += [(part, position) for part in (*conditions_of(statement), statement)]
    pending += [(condition, None) for condition in conditions_of(relation)]
    for statement, source in pending:
        if source is None and (declared := _as_property(statement)) and declared[1] != Property.INVERTIBLE:
            is_new = not _follows(Scope(properties), statement)
            workspace.provisos.update(dict.fromkeys([statement] if is_new else []))
            properties[declared[0]] = properties.get(declared[0], Property.NONE) | declared[1]
    # Signs come first, since they decide how the larger statements simplify.
    for statement, source in sorted(pending, key=lambda item: _rank(*item)):
        if source is not None or not _follows(Scope(properties), statement):
            _learn(Scope(properties), statement, source)
            if source is not None and facts[source].basis in model.STATED:
                _learn(Scope(properties), statement, source, widely=True)
            workspace.provisos.update(dict.fromkeys([statement] if source is None else []))
    for position, statement in enumerate(statements):
        # A result holds only where its own sides are defined.
        scope = Scope(properties, is_conditional=True)
        if facts[position].basis is Basis.RESULT and all(
            _follows(scope, c) for c in conditions_of(statement)
        ):
            _learn(scope, statement, position)
    return Scope(properties)


def _rank(statement: Expr, source: int | None) -> tuple[bool, bool, int]:
    while isinstance(statement, x.ForAll):
        statement = statement.body
    is_equation = isinstance(statement, x.Relation) and statement.sign == "="
    return is_equation, source is None, node_count(statement)


def _as_property(statement: Expr) -> tuple[str, Property] | None:
    """The name of a matrix or of a whole family, and the property that the statement gives it."""
    indices = set()
    while isinstance(statement, x.ForAll) and statement == x.for_every(statement.body, statement.variable):
        indices.add(statement.variable)
        statement = statement.body
    if isinstance(statement, x.Has):
        matrix, found = statement.matrix, statement.property
    elif isinstance(statement, x.Relation) and statement.sign == "=" and (seen := _equation_for(statement)):
        matrix, found = seen
    else:
        return None
    if not isinstance(matrix, x.Symbol) or is_scalar(matrix) or not same_size(*matrix.shape):
        return None
    is_whole_family = len(indices) == len(matrix.indices) and indices == set(matrix.indices)
    return (matrix.name, found) if is_whole_family and matrix.domain is not x.Domain.COMPLEX else None


def _equation_for(equation: x.Relation) -> tuple[Expr, Property] | None:
    for first, second in ((equation.left, equation.right), (equation.right, equation.left)):
        if first == x.Transpose(second):
            return second, Property.SYMMETRIC
        if isinstance(first, x.Mul) and len(first.factors) == 2 and isinstance(second, x.Identity):
            for matrix, other in (first.factors, first.factors[::-1]):
                if other == x.Transpose(matrix):
                    return matrix, Property.ORTHOGONAL
    return None


def _learn(scope: Scope, statement: Expr, source: int | None, widely: bool = False) -> None:
    """A statement that cannot be lowered is left out, which is always safe."""

    def learn() -> bool:
        workspace = current()
        workspace.used = set() if source is None else {source}
        setting = generalised(scope, statement) if widely else (scope, ())
        for poly, known, variables in _stated(setting[0], statement, setting[1]) if setting else ():
            knowledge.learn(Known(poly, known, variables, frozenset(workspace.used)))
        return False  # So that the rules and facts which lowering it took are not reported.

    attempt(learn, _UNITS_FOR_ONE)


def _follows(scope: Scope, statement: Expr) -> bool:
    def follows() -> bool:
        inner, part = scope, statement
        while isinstance(part, x.ForAll):
            inner, part = inner.with_index(part.variable, _index(inner, part)), part.body
        return inner.entry(part).constant == 1

    rules = dict(current().rules)
    found = attempt(follows, _UNITS_FOR_ONE)
    current().rules = rules
    return found


def _index(scope: Scope, node: x.ForAll) -> Variable:
    lower = None if node.lower == -x.INFINITY else scope.entry(node.lower)
    upper = None if node.upper == x.INFINITY else scope.entry(node.upper)
    if not all(end is None or signs.is_whole(end) for end in (lower, upper)):
        raise NoRuleError("the limits of an index must be known to be whole numbers")
    return fresh_variable(Range(INTEGER, lower, upper))


def _stated(scope: Scope, node: Expr, variables: tuple[Variable, ...]) -> Iterator[_Stated]:
    match node:
        case x.And():
            for part in node.parts:
                yield from _stated(scope, part, variables)
        case x.ForAll():
            variable = _index(scope, node)
            body = node.body if node.where is None else x.Or((x.Not(node.where), node.body))
            yield from _stated(scope.with_index(node.variable, variable), body, (*variables, variable))
        case x.Relation() if node.sign in logic.SIGNS:
            yield from _related(scope, node, variables)
        case x.Or() if all(_is_scalar_equation(part) for part in node.parts):
            sides = [logic.difference_of(part) for part in node.parts if isinstance(part, x.Relation)]
            yield multiply(map(scope.entry, sides)), NULL, variables
        case x.Has():
            yield from _having(scope, node.matrix, node.property.implied(), variables)
        case _:
            yield scope.entry(node) - 1, NULL, variables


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
        yield matrices.least_eigenvalue(square), POSITIVE, variables
        yield square.at(*[atoms.value_of(square.row)] * 2), POSITIVE, (*variables, square.row)
        statements.append(x.Relation(x.Determinant(matrix), ">", x.ZERO))
    elif Property.INVERTIBLE in found:
        statements.append(x.Relation(x.Determinant(matrix), "!=", x.ZERO))
    if Property.SYMMETRIC in found:
        mirrored = x.Diag(x.Diag(matrix)) if Property.DIAGONAL in found else x.Transpose(matrix)
        statements.append(x.Relation(matrix, "=", mirrored))
    if Property.ORTHOGONAL in found:
        unit, flipped = x.Identity(shape_of(matrix).rows), x.Transpose(matrix)
        statements += [x.Relation(matrix * flipped, "=", unit), x.Relation(flipped * matrix, "=", unit)]
    yield from _stated(scope, x.And(tuple(statements)), variables)
