"""Minima and maxima over real numbers and vectors.

Closed forms exist for a definite quadratic, for a function of one variable whose slope changes sign once, and
for linear and quadratic forms on a sphere. Any other optimum gets a name, and is known to be best and
stationary. It cannot name one that depends on a bound variable, or use an inequality constraint that holds
with equality.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from symverify.core import expr as x
from symverify.core.conditions import conditions_of
from symverify.core.expr import Domain, Expr
from symverify.core.functions import is_piecewise
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.statements import optimises
from symverify.core.traverse import conjuncts, contains, free_symbols, substitute, walk
from symverify.prove import generalities, statements, writing
from symverify.prove.analysis import algebra
from symverify.prove.form import (
    atoms,
    knowledge,
    matrices,
    powers,
    signs,
    spectra,
    substitution,
    sums,
    symbols,
)
from symverify.prove.form.poly import ANY_SIGN, NEGATIVE, NONZERO, ONE, POSITIVE, Poly, Signs, Variable
from symverify.prove.form.workspace import NoRuleError, attempt, current, note
from symverify.prove.lowering import Scope, linear_algebra, logic
from symverify.prove.lowering.scope import Value, long_sides, row_and_column, rule
from symverify.prove.order import quadratic_forms

_MIRRORED = {"=": "=", "<=": ">=", ">=": "<="}


def side_of(node: x.Optimum) -> int:
    """1 if the body is to be small."""
    return 1 if node.kind in ("min", "inf", "argmin") else -1


@rule(x.Optimum)
def _optimum(scope: Scope, node: x.Optimum, row: Poly, column: Poly) -> Poly:
    if node.variable.domain is not Domain.REAL or node.variable.indices:
        raise NoRuleError("there is no rule for an optimum over this variable")
    key = ("optimum", node)
    if key not in scope.memo:
        found: list[Value] = []

        def by(way: Callable[[Scope, x.Optimum], Value | None]) -> bool:
            found.extend(filter(None, [way(scope, node)]))
            return bool(found)

        if not any(attempt(partial(by, way)) for way in (_of_one_variable, _of_quadratic, _on_sphere)):
            found.append(_named(scope, node))
        scope.memo[key] = found[0]
    value: Value = scope.memo[key]
    return value(*long_sides(shape_of(node), row, column))


def _limits(scope: Scope, node: x.Optimum) -> tuple[Poly | None, Poly | None] | None:
    """The ends of the interval that the constraints, and the domain of the body, describe."""
    free = algebra.real_between()
    inner = scope.conditional().fixing(node.variable.name, atoms.value_of(free))
    ends: dict[Signs, Poly] = {}
    stated = conjuncts(node.where) if node.where is not None else []
    for part in (*stated, *(c for c in conditions_of(node.body) if node.variable.name in free_symbols(c))):
        if isinstance(part, x.Relation) and part.sign in ("<", "<=", ">", ">=") and is_scalar(part.left):
            line = algebra.polynomial(inner.entry(logic.difference_of(part)), free, 1)
            if line is not None and (slope := signs.of(line[1])) in (POSITIVE, NEGATIVE):
                end, side = -line[0] / line[1], signs.times(slope, logic.SIGNS[part.sign]) & NONZERO
                if ends.setdefault(side, end) == end:
                    continue
        if part in stated:
            return None
    return ends.get(POSITIVE), ends.get(NEGATIVE)


def _of_one_variable(scope: Scope, node: x.Optimum) -> Value | None:
    if not is_scalar(node.variable) or (ends := _limits(scope, node)) is None:
        return None
    variable = algebra.real_between(*ends)
    inner = scope.conditional().fixing(node.variable.name, atoms.value_of(variable))
    body = inner.entry(node.body)
    moving = [atom for atom in atoms.inner_atoms(body, under_binders=True) if variable in atom.arguments]
    if any(not atom.kind.continuous or isinstance(atom.kind, powers.Abs) for atom in moving):
        return None
    slope = substitution.derivative(body, variable) * side_of(node)
    # A closed end belongs to the interval, so the body must not jump there.
    is_total = all(statements.follows(inner, condition) for condition in conditions_of(node.body))
    if not (is_total and signs.is_defined(body) and signs.is_defined(slope)) or _may_jump(node):
        return None
    for root in algebra.roots(slope, variable):
        if signs.lies_in(root, variable.range) and _turns_upwards(slope, variable, root):
            note("the slope changes sign only at the optimum")
            found = root if node.kind.startswith("arg") else algebra.put(body, variable, root)
            return lambda: found
    return None


def _may_jump(node: x.Optimum) -> bool:
    return any(
        is_piecewise(part) or (isinstance(part, x.Power) and part.base == x.ZERO) for part in walk(node.body)
    )


def _turns_upwards(slope: Poly, variable: Variable, root: Poly) -> bool:
    bend = substitution.derivative(slope, variable)
    if signs.is_defined(bend) and signs.is_nonnegative(bend):
        return True
    return signs.is_nonnegative(slope * (atoms.value_of(variable) - root))


def _generic(scope: Scope, symbol: x.Symbol) -> tuple[Scope, symbols.Named]:
    kind = symbols.Named(symbol.name, symbol.shape, part=f"?{next(current().serials)}")
    return scope.conditional().binding(symbol.name, kind.build), kind


def _hessian(scope: Scope, body: Expr, variable: x.Symbol) -> matrices.Square | None:
    """Of a body that is quadratic in a column vector, or in a scalar."""
    if variable.shape.columns != x.ONE or any(variable.name in free_symbols(c) for c in conditions_of(body)):
        return None
    inner, kind = _generic(scope, variable)
    if not _is_polynomial(inner.entry(body), kind):
        return None
    matrix = linear_algebra.square_of(inner, x.Derivative(x.Derivative(body, variable), variable))
    return None if kind in matrix.body.kinds else matrix


def _is_polynomial(poly: Poly, kind: symbols.Named) -> bool:
    for atom, exponent in (
        factor for monomial in poly.terms for factor in monomial if kind in factor[0].head.kinds
    ):
        is_plain = atom.kind == kind or (
            isinstance(atom.kind, sums.Sum) and _is_polynomial(atoms.opened(atom)[1], kind)
        )
        if exponent < 0 or exponent % 1 or not is_plain:
            return False
    return True


def _at_origin(node: Expr, variable: x.Symbol) -> Expr:
    return x.At(node, variable, x.ZERO if is_scalar(variable) else x.Filled(0, variable.shape))


def _of_quadratic(scope: Scope, node: x.Optimum) -> Value | None:
    variable = node.variable
    if node.where is not None or (hessian := _hessian(scope, node.body, variable)) is None:
        return None
    if not _is_definite(scope, hessian._replace(body=hessian.body * side_of(node))):
        return None
    inverse, gradient = matrices.inverse(hessian), _at_origin(x.Derivative(node.body, variable), variable)
    note("the optimum of a definite quadratic")

    def point(*at: Poly) -> Poly:
        return -scope.summed(
            variable.shape.rows, lambda k: inverse(at[0] if at else ONE, k) * scope.entry(gradient, k)
        )

    if node.kind.startswith("arg"):
        return point
    linear = scope.summed(variable.shape.rows, lambda k: scope.entry(gradient, k) * point(k))
    return lambda: scope.entry(_at_origin(node.body, variable)) + linear / 2


def _is_definite(scope: Scope, matrix: matrices.Square) -> bool:
    """For one variable, a curvature of unknown sign becomes a condition of the step."""
    if matrix.size == ONE:
        bend = matrix.at(ONE, ONE)
        if (
            signs.of(bend) & POSITIVE
            and not signs.is_positive(bend)
            and not (scope.is_conditional or bend.variables)
        ):
            current().provisos[x.Relation(writing.written(bend), ">", x.ZERO)] = None
            scope.promise(bend, POSITIVE)
        return signs.is_positive(bend)
    known = quadratic_forms.definiteness(matrix)
    return known == POSITIVE or (known != ANY_SIGN and signs.is_nonzero(matrices.determinant(matrix)))


def _on_sphere(scope: Scope, node: x.Optimum) -> Value | None:
    variable, body, side = node.variable, node.body, -side_of(node)
    if is_scalar(variable) or variable.shape.columns != x.ONE or node.kind.startswith("arg"):
        return None
    lengths = (x.Norm(variable), x.Norm(variable) ** 2, x.Transpose(variable) * variable)
    match node.where, body:
        case x.Relation(length, "=" | "<=" as sign, x.ONE), _ if length in lengths:
            is_ball = sign == "<="
        case None | x.Relation(_, "!=", x.Filled(0)), x.Div(top, bottom) if bottom in lengths:
            if node.where is not None and node.where.children[0] != variable:
                return None
            # The quotient must not change with the length of the vector.
            if (bottom == lengths[0]) != (isinstance(top, x.Norm) or not _is_curved(scope, top, variable)):
                return None
            body, is_ball = top, False
        case _:
            return None
    is_norm = isinstance(body, x.Norm) and body.order == "2"
    form = body**2 if is_norm else body
    hessian = _hessian(scope, form, variable)
    if hessian is None or scope.entry(_at_origin(form, variable)):
        return None
    steepness = scope.entry(x.Norm(_at_origin(x.Derivative(form, variable), variable)))
    if not hessian.body:
        note("the Cauchy–Schwarz inequality")
        return lambda: steepness * side
    matrix = hessian._replace(body=hessian.body / 2)
    value = spectra.greatest(matrix) if side > 0 else spectra.least(matrix)
    if steepness or (is_ball and not signs.is_nonnegative(value * side)):
        return None
    note("the extremes of a Rayleigh quotient are eigenvalues")
    return lambda: powers.sqrt(value) if is_norm else value


def _is_curved(scope: Scope, body: Expr, variable: x.Symbol) -> bool:
    hessian = _hessian(scope, body, variable)
    return hessian is None or bool(hessian.body)


def _named(scope: Scope, node: x.Optimum) -> Value:
    """One name for each way of writing the problem, with all that is known of it."""
    workspace = current()
    is_attained = node.kind not in ("inf", "sup")
    key = ("optimum", node.body, node.variable, node.where, side_of(node), is_attained)
    is_closed = scope.values.keys().isdisjoint(free_symbols(node)) and not contains(node, x.Random)
    if not is_closed or (key not in workspace.memo and (scope.is_conditional or workspace.stand_ins)):
        raise NoRuleError("there is no rule for this optimum")
    top = Scope(scope.properties)
    if key not in workspace.memo:
        if is_attained:
            _require_curvature(top, node)
        name = f"?best {next(workspace.serials)}"
        best = workspace.memo[key] = x.Symbol(name, shape=node.variable.shape if is_attained else x.SCALAR)
        for fact in _of_best(top, node, best) if is_attained else [_of_bound(node, best)]:
            generalities.learn(top, fact, None)
    value: Expr = workspace.memo[key]
    if is_attained and not node.kind.startswith("arg"):
        value = substitute(node.body, {node.variable.name: value})
    return lambda *at: top.entry(value, *row_and_column(shape_of(node), at))


def _require_curvature(scope: Scope, node: x.Optimum) -> None:
    """A stationary point is no minimum of what curves downwards, so a maximum must not pass for one."""
    variable = node.variable
    stated = [
        part.body if isinstance(part, x.ForAll) else part for part in conjuncts(node.where or x.And(()))
    ]
    is_closed = any(not _is_open(part) and getattr(part, "sign", "") != "=" for part in stated)
    if is_closed or variable.shape.columns != x.ONE or not generalities.is_smooth(node.body, variable):
        return
    hessian = x.Derivative(x.Derivative(node.body, variable), variable)
    bend = hessian if side_of(node) > 0 else -hessian
    inner, kind = _generic(scope, variable)
    with knowledge.assuming():
        for part in _at(node, variable)[1]:
            statements.learn(inner, part, None)
        matrix = linear_algebra.square_of(inner, bend)
        if not matrix.body or quadratic_forms.definiteness(matrix) != ANY_SIGN:
            return
        if quadratic_forms.definiteness(matrix._replace(body=-matrix.body)) != ANY_SIGN:
            raise NoRuleError("the optimum is not attained")
    if node.where is None and kind not in matrix.body.kinds:
        current().provisos[x.Has(_at_origin(bend, variable), x.Property.POSITIVE_SEMIDEFINITE)] = None


def _of_bound(node: x.Optimum, bound: x.Symbol) -> Expr:
    return x.Every(
        x.Relation(bound, "<=" if side_of(node) > 0 else ">=", node.body), node.variable, node.where
    )


def _of_best(scope: Scope, node: x.Optimum, best: x.Symbol) -> Iterator[Expr]:
    variable = node.variable
    yield from conditions_of(substitute(node.body, {variable.name: best}))
    yield optimises(best, node.body, variable, node.where, least=side_of(node) > 0)
    if node.where is None or not generalities.is_smooth(node.body, variable):
        return
    lagrangian = node.body
    for part in conjuncts(node.where):
        if isinstance(part, x.ForAll) and _is_open(part.body):
            part = part.body
        if not isinstance(part, x.Relation) or not generalities.is_smooth(part, variable):
            return
        if not _is_open(part):
            gap = logic.difference_of(part)
            if part.sign != "=" or shape_of(gap).columns != x.ONE or not _is_regular(scope, part, variable):
                return
            multiplier = x.Symbol(f"?multiplier {next(current().serials)}", shape=shape_of(gap))
            lagrangian = lagrangian + x.Transpose(multiplier) * gap
    note("Lagrange multipliers")
    yield generalities.vanishing(x.At(x.Derivative(lagrangian, variable), variable, best))


def _is_open(constraint: Expr) -> bool:
    return isinstance(constraint, x.Relation) and constraint.sign in ("<", ">", "!=")


def _is_regular(scope: Scope, constraint: x.Relation, variable: x.Symbol) -> bool:
    """Multipliers always exist for constraints that are affine."""
    inner, kind = _generic(scope, variable)
    gap = logic.difference_of(constraint)
    slope = x.Derivative(gap, variable)
    return not any(kind in inner.entry(slope, *place).kinds for place in inner.entries(slope))


def reductions(relation: x.Relation) -> Iterator[list[tuple[list[Expr], Expr]]]:
    """Each is enough for the relation: statements, with what may be assumed in showing each."""
    sides = (
        (relation.left, relation.right, relation.sign),
        (relation.right, relation.left, _MIRRORED.get(relation.sign)),
    )
    for node, other, sign in sides:
        if (
            not isinstance(node, x.Optimum)
            or node.variable.domain is not Domain.REAL
            or node.variable.indices
        ):
            continue
        anywhere = x.Symbol(f"?any {next(current().serials)}", shape=node.variable.shape)
        value, allowed = _at(node, anywhere)
        better: x.Sign = ">=" if side_of(node) > 0 else "<="
        if sign == better and not node.kind.startswith("arg"):
            yield [(allowed, x.Relation(value, better, other))]
        elif sign == "=" and node.kind.startswith("arg"):
            # Where it is defined there is only one best point.
            best, needed = _at(node, other)
            yield [*(([], part) for part in needed), (allowed, x.Relation(value, better, best))]


def _at(node: x.Optimum, point: Expr) -> tuple[Expr, list[Expr]]:
    """The value of the body, and what makes the point a candidate."""
    values = {node.variable.name: point}
    stated = [] if node.where is None else conjuncts(node.where)
    needed = [c for c in conditions_of(node.body) if node.variable.name in free_symbols(c)]
    return substitute(node.body, values), [substitute(part, values) for part in (*stated, *needed)]
