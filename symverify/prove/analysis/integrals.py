"""Definite integrals in one real variable.

The range is cut at kinks and poles, and each piece is taken from the tables, by an antiderivative or after
a change of variable. What is left stays an atom. Two integrals never change places.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from symverify.prove.analysis import (
    algebra,
    antiderivatives,
    cases,
    euler_integrals,
    fourier,
    gaussian,
    kernels,
    limits,
    oscillations,
    smoothness,
    unevaluated,
)
from symverify.prove.analysis.cases import Cases, Change, DivergentError, UndecidedError
from symverify.prove.form import atoms, brackets, exponentials, factoring, powers, signs, sums
from symverify.prove.form.poly import NULL, POSITIVE, ZERO, Atom, Monomial, Poly, Variable, term, total
from symverify.prove.form.workspace import NoRuleError, current, note

_Way = Callable[[], Poly | None]


def integrate(variable: Variable, body: Poly) -> Poly:
    """The integral over the range of a real variable, whose ends must be known to be in order.

    Raises `NoRuleError` unless it is shown to converge and has a closed form.
    """
    _, lower, upper = variable.range
    free = [v for poly in (body, *atoms.ends_of([variable])) for v in poly.variables if v != variable]
    return Cases(free).value(lambda change: _in_pieces(*_changed(variable, body, lower, upper, change)))


def between(variable: Variable, body: Poly, lower: Poly | None, upper: Poly | None, splitter: Cases) -> Poly:
    """The integral between ends in either order, where it converges. It may hold unevaluated atoms."""

    def oriented(change: Change) -> Poly:
        order = POSITIVE if lower is None or upper is None else cases.sign_of(change(upper - lower))
        if order == NULL:
            return ZERO
        side = 1 if order == POSITIVE else -1
        start, stop = (lower, upper)[::side]
        try:
            found = splitter.split(
                lambda inner: _in_pieces(*_changed(variable, body, start, stop, inner)), change
            )
        except DivergentError:
            raise
        except NoRuleError:
            found = None
        if found is None or _has_isolated_case(found):
            found = partly(*_changed(variable, body, start, stop, change))
        return found * side

    return splitter.value(oriented)


def _has_isolated_case(poly: Poly) -> bool:
    """Whether it treats one value apart, of a variable by which it is about to be differentiated."""
    deltas = (atom for atom in atoms.inner_atoms(poly) if isinstance(atom.kind, brackets.Delta))
    return any(kind in atom.head.kinds for atom in deltas for kind in current().stand_ins)


def _changed(
    variable: Variable, body: Poly, lower: Poly | None, upper: Poly | None, change: Change
) -> tuple[Variable, Poly]:
    return algebra.confined(change(body), variable, *(e if e is None else change(e) for e in (lower, upper)))


def partly(variable: Variable, body: Poly) -> Poly:
    """The terms that converge to a closed form, and an atom for the others."""
    done, rest = [], []
    groups = algebra.varying(body, variable)
    for monomial, part in groups.items():
        try:
            found = _closed(variable, term(monomial)) if len(groups) > 1 else None
        except NoRuleError:
            found = None
        if found is None:
            rest.append(term(monomial) * part)
        else:
            done.append(found * part)
    return total(done) + unevaluated.integral(variable, total(rest))


def _in_pieces(variable: Variable, body: Poly) -> Poly:
    _, lower, upper = variable.range
    if (cut := _cut(variable, body)) is not None:
        note("splitting the range")
        return total(
            _in_pieces(*algebra.confined(body, variable, *ends)) for ends in ((lower, cut), (cut, upper))
        )
    try:
        found = _closed(variable, body)
    except UndecidedError:
        raise
    except NoRuleError:
        found = None
    if found is None:
        for end in limits.ends(variable):
            limits.require_integrable(body, variable, end, "the integral")
        raise NoRuleError("no closed form was found for the integral")
    return found


def _cut(variable: Variable, body: Poly) -> Poly | None:
    """A point inside the range at which the form may have a kink, a jump or a pole."""
    _, lower, upper = variable.range
    edges = [
        part
        for part, allowed in smoothness.requirements(body, variable, True)
        if not signs.is_within(part, allowed)
    ]
    edges += [part for atom in body.atoms if not atom.kind.continuous for part in _edges_inside(atom)]
    known = {*body.variables, *(v for end in atoms.ends_of([variable]) for v in end.variables)}
    for edge in dict.fromkeys(edges):
        if known.issuperset(edge.variables):
            for root in (*algebra.roots(edge, variable), *oscillations.roots(edge, variable)):
                gaps = [(root - end) * side for end, side in ((lower, 1), (upper, -1)) if end is not None]
                if all(signs.of(gap) & POSITIVE for gap in gaps) and all(map(cases.is_positive, gaps)):
                    return root
    return None


def _edges_inside(atom: Atom) -> list[Poly]:
    return (
        []
        if atom.head.bound
        else [a.operands[0] for a in atoms.inner_atoms(atom.poly) if isinstance(a.kind, powers.Abs)]
    )


def _first(*ways: _Way) -> Poly | None:
    """A split into cases is asked for only if no way succeeds without one."""
    undecided = None
    for way in ways:
        try:
            if (found := way()) is not None:
                return found
        except UndecidedError as error:
            undecided = undecided or error
        except NoRuleError:
            continue
    if undecided is not None:
        raise undecided
    return None


def _closed(variable: Variable, body: Poly, may_substitute: bool = True) -> Poly | None:
    """Every way shows that its part converges, so that the parts may be added."""
    body = oscillations.without_absolute_values(body, variable)
    ways: list[_Way] = [
        partial(_by_terms, variable, body),
        partial(_as_product, variable, body),
        partial(antiderivatives.integral, variable, body),
    ]
    if may_substitute:
        ways += [partial(_closed, *moved, False) for moved in _substitutions(variable, body)]
    return _first(*ways)


def _by_terms(variable: Variable, body: Poly) -> Poly | None:
    """The terms that the tables hold, and an antiderivative for the others."""
    done, rest = [], []
    for monomial, part in algebra.varying(body, variable).items():
        found = _first(*(partial(way, variable, monomial) for way in _TABLES))
        if found is None:
            rest.append(term(monomial) * part)
        else:
            done.append(found * part)
    if not done or (others := antiderivatives.integral(variable, total(rest))) is None:
        return None
    return total(done) + others


def _of_sum(variable: Variable, monomial: Monomial) -> Poly | None:
    indices, body = sums.opened_sums(monomial, lambda atom: sums.has_free_limits(atom, [variable]))
    if not indices:
        return None
    note("integrating term by term")
    return sums.sum_over(indices, integrate(variable, body))


def _from_tables(variable: Variable, monomial: Monomial) -> Poly | None:
    is_power = all(atom.kind is atoms.INDEX for atom, _ in monomial)
    if is_power or _is_one_power(kernels.kernel_of(((a.poly, e) for a, e in monomial), variable)):
        return None
    parts = []
    for inner, body in _from_zero(variable, term(monomial)):
        for each, part in algebra.varying(body, inner).items():
            found = euler_integrals.integral(inner, kernels.kernel_of(((a.poly, e) for a, e in each), inner))
            if found is None:
                return None
            parts.append(found * part)
    return total(parts)


_TABLES = (gaussian.integral, fourier.cauchy_integral, _of_sum, _from_tables)


def _is_one_power(kernel: kernels.Kernel) -> bool:
    """Whether the power rule does better than the Beta function."""
    is_linear = all(
        sum(e for _, e in m) <= 1 and not term(m).has(exponentials.Exp)
        for b in kernel.powers
        for m in b.terms
    )
    return len(kernel.powers) == 1 and is_linear and not (kernel.logs or kernel.exponent or kernel.others)


def _as_product(variable: Variable, body: Poly) -> Poly | None:
    """Terms that diverge alone may be one product in the tables."""
    if len(algebra.varying(body, variable)) < 2 or signs.is_complex(body):
        return None
    parts = []
    for inner, moved in _from_zero(variable, body):
        value, factors = factoring.factor(moved)
        if (found := euler_integrals.integral(inner, kernels.kernel_of(factors, inner))) is None:
            return None
        parts.append(found * value)
    return total(parts)


def _from_zero(variable: Variable, body: Poly) -> Iterator[tuple[Variable, Poly]]:
    """Integrals from 0 that add up to this one."""
    _, lower, upper = variable.range
    inner = algebra.real_between(ZERO, None if lower is None or upper is None else upper - lower)
    if lower is not None:
        starts = [(lower, 1)]
    else:
        starts = [(upper, -1)] if upper is not None else [(_centre(variable, body), side) for side in (1, -1)]
    for start, side in starts:
        yield inner, algebra.put(body, variable, start + atoms.value_of(inner) * side)


def _centre(variable: Variable, body: Poly) -> Poly:
    for atom in atoms.inner_atoms(body):
        if isinstance(atom.kind, (powers.Group, exponentials.Log)):
            quadratic = algebra.polynomial(atom.operands[0], variable, 2)
            if quadratic is not None and signs.is_nonzero(quadratic[2]):
                return algebra.cancelled(quadratic[1] / quadratic[2] / -2)
    return ZERO


def _substitutions(variable: Variable, body: Poly) -> Iterator[tuple[Variable, Poly]]:
    """The integral in u = exp(−cx), or in y = ln x, where that function lies inside another atom."""
    _, lower, upper = variable.range
    value = atoms.value_of(variable)
    nested = [
        inner
        for atom in body.atoms
        if variable in atom.arguments and not atom.head.bound
        for operand in atom.operands
        for inner in atoms.inner_atoms(operand)
    ]
    for atom in nested:
        line = (
            algebra.polynomial(atom.operands[0], variable, 1)
            if isinstance(atom.kind, exponentials.Exp)
            else None
        )
        if line is not None and line[1] and signs.of(rate := powers.absolute(line[1])) == POSITIVE:
            ends = [None if end is None else exponentials.exp(-rate * end) for end in (upper, lower)]
            inner = algebra.real_between(ends[0] or ZERO, ends[1])
            u = atoms.value_of(inner)
            yield inner, algebra.put(body, variable, -exponentials.log(u) / rate) / (rate * u)
            break
    if (
        lower is not None
        and (not lower or signs.is_positive(lower))
        and exponentials.log(value).atom in nested
    ):
        inner = algebra.real_between(*(exponentials.log(end) if end else None for end in (lower, upper)))
        x = exponentials.exp(atoms.value_of(inner))
        yield inner, algebra.put(body, variable, x) * x
