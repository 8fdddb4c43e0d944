"""One expression, from its tree through the normal form to a shorter or a closed one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from symverify.core import expr as x
from symverify.core.claim import Fact
from symverify.core.expr import Expr
from symverify.core.limits import OverBudgetError
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.source import InputError
from symverify.core.traverse import contains, free_symbols, inline, rational_value, rewrite, substitute, walk
from symverify.core.unfold import unfold
from symverify.prove import hypotheses
from symverify.prove.form import atoms, brackets, ranges, signs, substitution
from symverify.prove.form.knowledge import Knowledge
from symverify.prove.form.poly import ONE, ZERO, Atom, Poly, as_poly
from symverify.prove.form.workspace import NoRuleError, Workspace, working_in
from symverify.prove.lowering import Scope
from symverify.prove.probability import explicit, model
from symverify.prove.simplify.folding import Folder, cancels
from symverify.prove.simplify.trees import added, negated, shortest, transposed
from symverify.prove.simplify.writer import Writer

_UNITS = 1_500_000
_UNITS_FOR_ZERO = 30_000


def simplified(expr: Expr, facts: Sequence[Fact] = (), definitions: Sequence[x.Use] = ()) -> Expr:
    """The result may use the `definitions`. Raises `InputError` if no part of `expr` can be worked out."""
    if (marginal := _gaussian_marginal(expr, facts)) is not None:
        return marginal
    # The slope of a determinant is written with an inverse, which the step then lists as a condition.
    nodes = walk(inline(expr))
    inverses = [Fact(x.Has(n.operand, x.Property.INVERTIBLE)) for n in nodes if isinstance(n, x.Determinant)]
    reason = ""
    for assumed in dict.fromkeys((tuple(facts), (*facts, *inverses))):
        try:
            return _twice(expr, assumed, definitions)
        except (NoRuleError, OverBudgetError, RecursionError) as error:
            reason = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
    if isinstance(expr, x.Neg):
        return negated(simplified(expr.operand, facts, definitions))
    terms = [_if_possible(term, facts, definitions) for term in expr.terms] if isinstance(expr, x.Add) else []
    if not terms or tuple(terms) == expr.children:
        raise InputError(f"this cannot be worked out: {reason}", remedy="write the next line, or use d.apply")
    return added(terms)


def _gaussian_marginal(expr: Expr, facts: Sequence[Fact]) -> Expr | None:
    """∫ N(y | Az + b, R) N(z | m, P) dz is N(y | Am + b, R + A P Aᵀ), which the normal form hides."""
    match inline(expr):
        case x.Integral(
            x.Mul((x.NormalDensity() as a, x.NormalDensity() as b)), z, x.Neg(x.INFINITY), x.INFINITY
        ):
            pairs = [(prior, other) for prior, other in ((a, b), (b, a)) if z in (prior.point, prior.mean)]
        case _:
            return None
    for prior, other in pairs:
        centre = prior.mean if prior.point == z else prior.point
        point, mean = (other.mean, other.point) if z.name in free_symbols(other.point) else other.children[:2]
        slope = simplified(x.Derivative(mean, z), facts)
        slope = transposed(slope) if is_scalar(mean) else slope
        spread = other.covariance + x.Mul((slope, prior.covariance, x.Transpose(slope)))
        density = x.NormalDensity(point, substitute(mean, {z.name: centre}), spread)
        if z.name not in free_symbols(density):
            return density.replace(covariance=simplified(spread, facts))
    return None


def _twice(expr: Expr, facts: Sequence[Fact], definitions: Sequence[x.Use]) -> Expr:
    """The inverse of a product may cancel as the result is written, and leave more to collect."""
    result = _at_any_size(expr, facts, definitions)
    powers = (node for node in walk(inline(expr)) if isinstance(node, x.Power) and not is_scalar(node))
    if not any(isinstance(power.base, x.Mul) for power in powers):
        return result
    return shortest([lambda: result, partial(_at_any_size, result, facts, definitions)])


def _if_possible(expr: Expr, facts: Sequence[Fact], definitions: Sequence[x.Use]) -> Expr:
    try:
        return simplified(expr, facts, definitions)
    except InputError:
        return expr


def _at_any_size(expr: Expr, facts: Sequence[Fact], definitions: Sequence[x.Use]) -> Expr:
    """The normal form writes out a 3 by 3 matrix. Unless the input does too, 3 is treated as any size."""
    if contains(inline(expr), (x.Blocks, x.Entry, x.Stack)):
        return _simplified(expr, facts, definitions)
    sizes: dict[str, Expr] = {}

    def symbolic(size: Expr) -> Expr:
        if not isinstance(size, x.Number) or size == x.ONE:
            return size
        sizes[f"size {size.value}"] = size
        return x.Symbol(f"size {size.value}", domain=x.Domain.NATURAL)

    def widened(node: Expr) -> Expr:
        match node:
            case x.Symbol() | x.Random() | x.Apply() | x.Filled():
                return node.replace(shape=x.Shape(*map(symbolic, node.shape)))
            case x.Identity():
                return node.map(symbolic)
        return node

    general = rewrite(inline(expr), widened)
    if not sizes:
        return _simplified(expr, facts, definitions)
    known = [Fact(rewrite(inline(fact.statement), widened), fact.basis) for fact in facts]
    usable = [fact for fact in known if not contains(fact.statement, (x.Blocks, x.Stack))]
    return substitute(_simplified(general, usable, ()), sizes)


def _simplified(expr: Expr, facts: Sequence[Fact], definitions: Sequence[x.Use]) -> Expr:
    sides = [rational_value(size) for size in shape_of(expr)]
    is_listed = not is_scalar(expr) and all(size is not None and size <= ranges.FEW for size in sides)
    if isinstance(expr, x.Blocks) and not is_listed:
        return expr.map(lambda block: _simplified(block, facts, definitions))
    with working_in(Workspace(_UNITS, Knowledge())):
        written = x.Relation(expr, "=", expr)
        relation = explicit.with_formulas(written.map(unfold), facts)
        model.prepare(facts, written)
        scope = hypotheses.assume(facts, relation)
        sizes = [scope.entry(unfold(size)) for size in shape_of(expr)]
        row, column = (None if size == ONE else ranges.index_over(ONE, size) for size in sizes)
        if is_listed:
            places = [[as_poly(place + 1) for place in range(int(size.offset))] for size in sizes]
        else:
            places = [[ONE if side is None else atoms.value_of(side)] for side in (row, column)]
        forms = [[_form(scope, relation.left, i, j) for j in places[1]] for i in places[0]]
        folder = Folder(scope, expr, definitions)
        writer = Writer(folder, expr)
        if is_listed:
            return x.Blocks(tuple(tuple(map(writer.scalar, line)) for line in forms))
        [[form]] = forms
        spellings = dict.fromkeys((folder.with_covariances(form), form))
        return shortest(partial(writer.written, each, row, column) for each in spellings)


def _form(scope: Scope, expr: Expr, row: Poly, column: Poly) -> Poly:
    form = _in_general(substitution.simplified(scope.entry(expr, row, column)))
    return ZERO if cancels(form, _UNITS_FOR_ZERO) else form


def _in_general(form: Poly) -> Poly:
    """Without the special case in which a divisor is 0. The step lists that it is not, as a condition."""

    def direct(atom: Atom) -> Poly | None:
        is_special = isinstance(atom.kind, brackets.Delta) and not signs.is_whole(atom.operands[0])
        return ZERO if is_special else None

    if not form.has(brackets.Guarded):
        return form
    return substitution.Rewriter(lambda atom: atom.alone.has(brackets.Delta), direct)(form)
