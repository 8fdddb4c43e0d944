"""Putting back what the normal form has multiplied out.

A familiar expression `S` with the form `F` gives the equation `F = S`. That is solved for one atom of `F`,
and the solution is put in wherever it makes a form smaller.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice, product
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.source import InputError
from symverify.core.traverse import contains, inline, walk
from symverify.core.unfold import unfold
from symverify.prove.form import (
    atoms,
    brackets,
    exponentials,
    factoring,
    matrices,
    powers,
    special,
    substitution,
    sums,
    symbols,
)
from symverify.prove.form.poly import (
    INTEGER,
    ONE,
    ZERO,
    Atom,
    Poly,
    Rational,
    collect,
    multiply,
    term,
    total,
)
from symverify.prove.form.workspace import attempt, current, spend
from symverify.prove.lowering import Scope
from symverify.prove.methods.search import ProofSearch
from symverify.prove.probability import expectations
from symverify.prove.simplify.familiar import Familiar, Function, familiar_in
from symverify.prove.simplify.trees import length

_MOST_PLACINGS = 9
_MOST_PIVOTS = 3
_MOST_ROUNDS = 6
_UNITS_FOR_ONE = 8_000


class _Rule(NamedTuple):
    """`atom ** exponent` is `value`."""

    atom: Atom
    exponent: Rational
    value: Poly


class Folder:
    def __init__(self, scope: Scope, source: Expr, definitions: Sequence[x.Use]) -> None:
        self._scope = scope.conditional()
        self._definitions = definitions
        self._familiar = familiar_in(source, definitions)
        nodes = list(walk(inline(source)))
        functions = {node.function for node in nodes if isinstance(node, x.Call)}
        self._has_tanh = not functions.isdisjoint(("tanh", "cosh", "sinh"))
        has_kink = "abs" in functions or any(isinstance(n, x.Norm) and n.order == "1" for n in nodes)
        self._has_sign = has_kink and contains(inline(source), x.Derivative)
        self._rules: dict[tuple[Familiar, tuple[Poly, ...]], list[_Rule]] = {}
        self._weights: dict[Atom, int] = {}
        equations = [fact.poly for fact in current().knowledge.equations if not fact.variables]
        self._assumed = [rule for poly in equations for rule in self._solved(poly)]

    def folded(self, poly: Poly) -> Poly:
        """An equal form that is as small as could be found."""
        if poly.constant is not None:
            return poly
        rules = [*self._assumed, *self._rules_for(poly)]
        for _ in range(_MOST_ROUNDS):
            present = set(_reachable(poly))
            options = [
                _applied(rule, poly) for rule in (*rules, *self._for_functions(poly)) if rule.atom in present
            ]
            best = min(
                (o for o in options if o is not None and self._is_natural(o)), key=self._size, default=None
            )
            if best is None or self._size(best) >= self._size(poly):
                break
            poly = best
        return poly

    def with_covariances(self, poly: Poly) -> Poly:
        """With each E[x yᵀ] as Cov(x, y) + E[x] E[y]ᵀ, also inside sums, where folding does not reach."""

        def direct(atom: Atom) -> Poly | None:
            if isinstance(atom.kind, expectations.Expected):
                indices = list(map(atoms.value_of, atom.arguments))
                for familiar in (each for each in self._familiar if isinstance(each.node, x.Covariance)):
                    count = len(familiar.indices) + sum(size != x.ONE for size in shape_of(familiar.node))
                    for places in product(indices, repeat=count):
                        form = self._form_of(familiar, places)
                        if form is not None and form.terms.get(((atom, 1),)) == 1:
                            return atom.alone - form + atoms.make(familiar, *places)
                return atom.alone
            return None

        return substitution.Rewriter(lambda atom: atom.alone.has(expectations.Expected), direct)(poly)

    def call(self, function: str, argument: Expr) -> Expr:
        """Under the author's own name for the function, if there is one."""
        for use in self._definitions if is_scalar(argument) else ():
            if len(use.arguments) == 1 and is_scalar(use) and is_scalar(use.arguments[0]):
                own, usual = (self._form_of(Familiar(n), ()) for n in (use, x.Call(function, use.arguments)))
                if own is not None and usual is not None and not factoring.numerator(own - usual):
                    return use.replace(arguments=(argument,))
        return x.call(function, argument)

    def _is_natural(self, poly: Poly) -> bool:
        """Nobody writes σ(1 − σ) with tanh, so tanh is brought in only where it is the whole result."""
        is_alone = len(poly) == 1 and all(
            exponent == 1 for monomial in poly.terms for _, exponent in monomial
        )
        return self._has_tanh or is_alone or all(atom.kind != Function("tanh") for atom in _reachable(poly))

    def _form_of(self, familiar: Familiar, places: tuple[Poly, ...]) -> Poly | None:
        found: list[Poly] = []

        def lower() -> bool:
            scope, left = self._scope, list(places)
            for index in familiar.indices:
                scope = scope.fixing(index.name, left.pop(0))
            row, column = (ONE if size == x.ONE else left.pop(0) for size in shape_of(familiar.node))
            found.append(scope.entry(unfold(familiar.node), row, column))
            return True

        try:
            attempt(lower, _UNITS_FOR_ONE)
        except InputError:
            return None
        return found[0] if found else None

    def _rules_for(self, poly: Poly) -> Iterator[_Rule]:
        indices = [atoms.value_of(v) for v in poly.variables if v.range.sort == INTEGER]
        for atom in atoms.inner_atoms(poly):
            if isinstance(atom.kind, symbols.Named):
                indices += [place for place in atom.operands if place.constant is None]
        for familiar in self._familiar:
            sizes = [self._scope.entry(unfold(size)) for size in shape_of(familiar.node) if size != x.ONE]
            choices = [list(dict.fromkeys(indices))] * len(familiar.indices)
            choices += [[place for place in dict.fromkeys(indices) if _fits(place, size)] for size in sizes]
            for places in islice(product(*choices), _MOST_PLACINGS):
                if (familiar, places) not in self._rules:
                    self._rules[familiar, places] = self._rules_at(familiar, places)
                yield from self._rules[familiar, places]

    def _rules_at(self, familiar: Familiar, places: tuple[Poly, ...]) -> list[_Rule]:
        form = self._form_of(familiar, places)
        if form is None:
            return []
        if cancels(form, _UNITS_FOR_ONE):
            return self._solved(form)
        is_closed_form = contains(inline(familiar.node), x.Sum) and not form.has(sums.Sum)
        is_a_variable = form.atom is not None and isinstance(form.atom.kind, symbols.Named)
        if is_a_variable or (is_closed_form and not isinstance(familiar.node, x.Use)):
            return []
        return self._solved(form - atoms.make(familiar, *places))

    def _for_functions(self, poly: Poly) -> Iterator[_Rule]:
        for atom in atoms.inner_atoms(poly):
            if isinstance(atom.kind, special.NormalCdf):
                [point] = atom.operands
                yield from self._solved(special.normal_pdf(point) - atoms.make(Function("normal_pdf"), point))
            elif isinstance(atom.kind, brackets.Step):
                yield _Rule(atom, 1, 1 - atoms.make(Function("step"), -atom.operands[0]))
                if self._has_sign:  # They differ at 0, where the derivative is undefined.
                    yield _Rule(atom, 1, (atoms.make(Function("sign"), atom.operands[0]) + 1) / 2)
            elif isinstance(atom.kind, powers.Group) and len(base := atom.operands[0]) == 2:
                first, second = (term(*item) for item in base)
                ratio = first / second
                if ratio.leading == 1 and all(isinstance(a.kind, exponentials.Exp) for a in ratio.atoms):
                    power = exponentials.log(ratio)
                    sign = 1 if max(value for _, value in power) > 0 else -1
                    functions = [
                        ("sigmoid", power, first / base),
                        ("sigmoid", -power, second / base),
                        ("tanh", power * Fraction(sign, 2), (first - second) * sign / base),
                    ]
                    for name, argument, form in functions:
                        yield from self._solved(form - atoms.make(Function(name), argument))

    def _solved(self, difference: Poly) -> list[_Rule]:
        """For each of the largest atoms that occur in the numerator with a single exponent."""
        equation, rules = factoring.numerator(difference), []
        for atom in sorted(equation.atoms, key=lambda each: -self._weight(each)):
            groups = collect(equation, atom.__eq__)
            inside = [other for other in equation.atoms if other != atom and atom in _reachable(other.alone)]
            if (
                len(groups) == 2
                and () in groups
                and not inside
                and not isinstance(atom.kind, (Familiar, Function))
            ):
                [(_, exponent)] = key = next(key for key in groups if key)
                rules.append(_Rule(atom, exponent, -groups[()] / groups[key]))
        # With s_i = exp(z_i)/Z, replacing Z would give it an index that it does not have.
        indexed = [rule for rule in rules if set(equation.variables) <= set(rule.atom.arguments)]
        return (indexed or rules)[:_MOST_PIVOTS]

    def _size(self, poly: Poly) -> int:
        """Written out or in factors, whichever is smaller."""
        value, factors = factoring.factor(poly)
        in_factors = sum(
            self._written_out(base) + (len(base) > 1) + (abs(power) != 1) for base, power in factors
        )
        return min(self._written_out(poly), in_factors + (abs(value) != 1) + (value < 0))

    def _written_out(self, poly: Poly) -> int:
        spend(len(poly))
        opens_with_minus = all(value < 0 for _, value in poly)
        return (
            opens_with_minus
            + len(poly)
            - 1
            + sum(
                (abs(value) != 1 or not monomial)
                + sum(self._weight(atom) + (abs(power) != 1) for atom, power in monomial)
                for monomial, value in poly
            )
        )

    def _weight(self, atom: Atom) -> int:
        if atom not in self._weights:
            if isinstance(atom.kind, Familiar):
                weight = length(atom.kind.node)
            elif isinstance(atom.kind, symbols.Named):
                weight = 1 + atom.kind.name.count("#")
            elif atom.head.bound:
                weight = (not isinstance(atom.kind, atoms.Lambda)) + self._written_out(atoms.opened(atom)[1])
            elif atom.kind is atoms.INDEX:
                weight = 1
            else:
                weight = (
                    1 + 2 * (not isinstance(atom.kind, powers.Group)) + sum(map(self._size, atom.operands))
                )
            self._weights[atom] = weight
        return self._weights[atom]


def cancels(form: Poly, units: int) -> bool:
    """Whether it is 0 because M M⁻¹ is the identity, which only the search for a proof knows."""
    inverses = (
        a for a in atoms.inner_atoms(form, under_binders=True) if isinstance(a.kind, matrices.Inverse)
    )
    is_possible = any(matrices.unpacked(atom.operands[0]).body.has(sums.Sum) for atom in inverses)
    return is_possible and attempt(partial(ProofSearch().vanishes, form), units)


def _fits(place: Poly, size: Poly) -> bool:
    variable = atoms.variable_in(place)
    return variable is None or variable.range[1:] == (ONE, size)


def _reachable(poly: Poly) -> Iterable[Atom]:
    """Its atoms, and those of its denominators."""
    for atom in poly.atoms:
        yield atom
        if isinstance(atom.kind, powers.Group):
            yield from _reachable(atom.operands[0])


def _applied(rule: _Rule, poly: Poly) -> Poly | None:
    found: list[Poly] = []

    def apply() -> bool:
        value, factors = factoring.factor(_replaced(rule, poly))
        found.append(multiply(base**exponent for base, exponent in factors) * value if value else ZERO)
        return True

    attempt(apply, _UNITS_FOR_ONE)
    return found[0] if found else None


def _replaced(rule: _Rule, poly: Poly) -> Poly:
    def factor(atom: Atom, exponent: Rational) -> Poly:
        if atom == rule.atom:
            times = int(Fraction(exponent) / rule.exponent)
            rest = exponent - times * rule.exponent
            return rule.value**times * (term([(atom, rest)]) if rest else ONE)
        if isinstance(atom.kind, powers.Group) and rule.atom in _reachable(atom.operands[0]):
            return (
                _replaced(rule, atom.operands[0]) ** exponent
                if exponent % 1 == 0
                else term([(atom, exponent)])
            )
        return term([(atom, exponent)])

    return total(multiply(factor(*each) for each in monomial) * value for monomial, value in poly)
