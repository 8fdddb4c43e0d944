"""From a claim's facts, and the conditions of its sides, to what the normal form knows."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.conditions import conditions_of
from symverify.core.expr import Expr, Property
from symverify.core.members import statements_of
from symverify.core.sizes import same_size
from symverify.core.statements import optimises
from symverify.core.traverse import conjuncts, contains, free_symbols
from symverify.core.unfold import node_count
from symverify.prove import generalities
from symverify.prove.form.workspace import current
from symverify.prove.lowering import Scope
from symverify.prove.probability import model
from symverify.prove.statements import follows, learn


def assume(facts: Sequence[Fact], relation: x.Relation) -> Scope:
    """Learn the facts and the relation's conditions. Those that the facts do not give become provisos."""
    workspace = current()
    whole = statements_of(Claim(relation, tuple(facts)))
    parts = [
        (position, part)
        for position, s in enumerate(whole)
        for own in _parts(s, whole)
        for part in conjuncts(model.at_written_indices(own, relation))
    ]
    results = [(position, part) for position, part in parts if facts[position].basis is Basis.RESULT]
    properties: dict[str, Property] = {}
    pending: list[tuple[Expr, int | None]] = []
    for position, statement in parts:
        if facts[position].basis is Basis.RESULT:
            continue
        for part in (*conditions_of(statement), statement):
            name, found = _as_property(part) or ("", Property.NONE)
            # Of a fact's conditions, only symmetry is built into a matrix; the others are signs.
            is_built_in = bool(found) and (part is statement or found == Property.SYMMETRIC)
            if is_built_in:
                properties[name] = properties.get(name, Property.NONE) | found
                workspace.used.update([position] if _is_used(name, relation, whole, position) else [])
            if not is_built_in or Property.IDEMPOTENT in found:
                pending.append((part, position))
    pending += [(condition, None) for condition in conditions_of(relation)]
    for statement, source in pending:
        if source is None and (declared := _as_property(statement)) and declared[1] != Property.INVERTIBLE:
            is_new = not follows(Scope(properties), statement)
            workspace.provisos.update(dict.fromkeys([statement] if is_new else []))
            properties[declared[0]] = properties.get(declared[0], Property.NONE) | declared[1]
    for symbol in _idempotent((relation, *whole)):
        learn(Scope(properties), x.Relation(symbol * symbol, "=", symbol), None)
    # Signs come first, since they decide how the larger statements simplify.
    for statement, source in sorted(pending, key=lambda item: _rank(*item)):
        if source is not None:
            _learn(Scope(properties), statement, source, facts[source].basis)
        elif not follows(Scope(properties), statement):
            learn(Scope(properties), statement, None)
            workspace.provisos[statement] = None
    for position, statement in results:
        # A result holds only where its own sides are defined.
        scope, used = Scope(properties, is_conditional=True), set(workspace.used)
        if all(follows(scope, condition) for condition in conditions_of(whole[position], statement)):
            _learn(scope, statement, position, Basis.RESULT)
        workspace.used = used
    return Scope(properties)


def _parts(statement: Expr, facts: Sequence[Expr]) -> list[Expr]:
    match statement:
        case x.Relation(point, "=", x.Optimum(kind="argmin" | "argmax") as best):
            statement = optimises(point, best.body, best.variable, best.where, least=best.kind == "argmin")
        case x.Or((x.Not(premise), conclusion)) if all(part in facts for part in conjuncts(premise)):
            current().used.update(facts.index(part) for part in conjuncts(premise))
            statement = conclusion
    return conjuncts(statement)


def _learn(scope: Scope, statement: Expr, source: int, basis: Basis) -> None:
    if not generalities.is_general(statement):
        learn(scope, statement, source)
        if basis in model.STATED:
            learn(scope, statement, source, widely=True)
    elif basis in model.STATED or not contains(statement, x.Random):
        generalities.learn(scope, statement, source)


def _is_used(name: str, relation: Expr, facts: Sequence[Expr], own: int) -> bool:
    """A property is built into its matrix, so it counts as used wherever that matrix is."""
    return any(name in free_symbols(tree) for tree in (relation, *facts[:own], *facts[own + 1 :]))


def _idempotent(trees: Sequence[Expr]) -> list[x.Symbol]:
    symbols = (symbol for tree in trees for symbol in free_symbols(tree).values())
    return [s for s in dict.fromkeys(symbols) if Property.IDEMPOTENT in s.properties and not s.indices]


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
    if not isinstance(matrix, x.Symbol) or x.ONE in matrix.shape:
        return None
    # Of a matrix that is not square, "orthogonal" stands for orthonormal columns.
    columns = x.Relation(x.Transpose(matrix) * matrix, "=", x.Identity(matrix.shape.columns))
    if not same_size(*matrix.shape) and statement != columns:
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
