"""Standard facts about the sums, integrals and maxima in a goal, added to the hypotheses.

They are the inequalities of Cauchy–Schwarz and Hölder, Jensen's for logarithms, the bounds that a sum puts on
its terms and a series on its partial sums, and that a maximum is its largest term. It cannot use one that
needs a sum which is not there already.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations, permutations

from symverify.core.expr import Domain
from symverify.prove.analysis import algebra, series, unevaluated
from symverify.prove.form import (
    atoms,
    exponentials,
    extrema,
    factoring,
    knowledge,
    powers,
    signs,
    substitution,
    sums,
    symbols,
)
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import (
    NONNEGATIVE,
    NULL,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Poly,
    Range,
    Variable,
    collect,
    fresh_variable,
    multiply,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, current, note
from symverify.prove.methods.goals import defined_atoms
from symverify.prove.order import quadratic_forms, summands
from symverify.prove.order.goals import Finish, Goal, Lemma, related_facts

_MOST_BODIES = 12


def with_lemmas(goal: Goal, finish: Finish) -> bool:
    sources = (
        _term_bounds,
        _tails,
        _jensen,
        _holder,
        _cauchy_schwarz,
        _for_integrals,
        quadratic_forms.lemmas,
    )
    known = {fact.poly for fact in current().knowledge.facts}
    found = (lemma for source in sources for lemma in source(goal.poly))
    new = [lemma for lemma in dict.fromkeys(found) if lemma.poly.constant is None and lemma.poly not in known]
    if not new:
        return False
    with knowledge.knowing([*current().knowledge.facts, *(Known(lemma.poly, lemma.signs) for lemma in new)]):
        if not finish(goal):
            return False
    for lemma in new:
        note(lemma.name)
    return True


def learn_term_bounds() -> None:
    """If terms that are not negative add up to a known value, then that bounds each."""
    for atom, (value, sources) in summands.known_values().items():
        variables, body = atoms.opened(atom)
        if signs.is_nonnegative(body):
            knowledge.learn(Known(value - body, NONNEGATIVE, tuple(variables), sources | current().used))


def _tails(poly: Poly) -> Iterator[Lemma]:
    """A sum of positive terms is less than the whole series."""
    for atom in summands.sums_in(poly):
        [variable, *others], body = atoms.opened(atom)
        is_explicit = not any(
            isinstance(a.kind, symbols.Named) and a.operands for a in atoms.inner_atoms(body)
        )
        if is_explicit and not others and variable.range.lower is not None:
            index = series.index_from(variable.range.lower)
            with suppress(NoRuleError):
                general = algebra.put(body, variable, atoms.value_of(index))
                if signs.is_defined(general) and signs.is_nonnegative(general):
                    gap = series.sum_series(index, general) - atom.poly
                    yield Lemma("a series bounds its partial sums", gap, signs.of(general) | POSITIVE)


def by_largest_term(goal: Goal, finish: Finish) -> bool:
    around = (
        atom
        for poly in (goal.poly, *(f.poly for f in related_facts(goal.poly)))
        for atom in defined_atoms(poly)
    )
    atom = next(
        (atom for atom in around if isinstance(atom.kind, extrema.Maximum) and not _is_named(atom)), None
    )
    if atom is None:
        return False
    [variable], body = atoms.opened(atom)
    largest = substitution.substitute(body, {variable: atoms.value_of(fresh_variable(variable.range))})
    note("a maximum is one of the terms, and bounds the others")
    facts = [Known(largest - body, NONNEGATIVE, (variable,)), Known(atom.poly - largest, NULL)]
    if sums.sum_over([variable], body).atom in summands.known_values():
        facts.append(
            Known(summands.with_known_values(sums.sum_over([variable], largest - body)), NONNEGATIVE)
        )
    with knowledge.assuming(*facts):
        return finish(goal.of(substitution.replace_atom(goal.poly, atom, largest)))


def _is_named(maximum: Atom) -> bool:
    return any(
        fact.poly.terms.get(((maximum, 1),)) == 1 and fact.poly.variables
        for fact in current().knowledge.equations
    )


def _places(poly: Poly, span: Range) -> list[Poly]:
    """The indices that the form uses and that lie in the range."""
    used = (
        part for atom in defined_atoms(poly) if isinstance(atom.kind, symbols.Named) for part in atom.operands
    )
    return [place for place in dict.fromkeys(used) if signs.lies_in(place, span)]


def _term_bounds(poly: Poly) -> Iterator[Lemma]:
    kinds = [kind for kind in poly.kinds if isinstance(kind, symbols.Named) and kind.domain is Domain.REAL]
    bounded = (a for a in summands.constrained_sums() if a not in summands.known_values())
    for atom in dict.fromkeys(
        [*summands.sums_in(poly), *(a for a in bounded if not a.head.kinds.isdisjoint(kinds))]
    ):
        for span in summands.ranges_of([atom]):
            index = fresh_variable(span)
            for body in summands.terms_of(atom, index) if (places := _places(poly, span)) else ():
                if signs.is_nonnegative(body):
                    for place in places:
                        yield Lemma(
                            "a sum bounds each of its terms", atom.poly - algebra.put(body, index, place)
                        )
    for atom in defined_atoms(poly):
        if isinstance(atom.kind, extrema.Maximum):
            [index], body = atoms.opened(atom)
            for place in _places(poly, index.range):
                yield Lemma("a maximum bounds each term", atom.poly - algebra.put(body, index, place))


def _jensen(poly: Poly) -> Iterator[Lemma]:
    """A weighted mean of logarithms is at most the logarithm of the mean."""
    found = summands.sums_in(poly)
    for atom in found:
        variables, body = atoms.opened(atom)
        for inner in (each for each in body.atoms if isinstance(each.kind, exponentials.Log)):
            weight, value = body / inner.poly, powers.absolute(inner.operands[0])
            if inner not in weight.atoms and signs.is_positive(weight) and signs.is_positive(value):
                mass, moment = (sums.sum_over(variables, part) for part in (weight, weight * value))
                if moment.atom in found and signs.is_positive(mass) and signs.is_positive(moment):
                    bound = mass * (exponentials.log(moment) - exponentials.log(mass))
                    yield Lemma("Jensen's inequality", summands.with_known_values(bound - atom.poly))


def _holder(poly: Poly) -> Iterator[Lemma]:
    """If each c is a^t b^(1 − t), with t between 0 and 1, then Σc ≤ (Σa)^t (Σb)^(1 − t)."""
    found = summands.sums_in(poly)
    for span in filter(signs.is_inhabited, summands.ranges_of(found)):
        index = fresh_variable(span)
        bodies = [
            ONE,
            *(body for atom in (*found, *summands.known_values()) for body in summands.terms_of(atom, index)),
        ]
        logs = {body: exponentials.log(body) for body in bodies[:_MOST_BODIES] if signs.is_positive(body)}
        for a, b in combinations(logs, 2):
            run = algebra.varying(logs[a] - logs[b], index)
            key = next((m for m, part in run.items() if m and signs.is_nonzero(part)), None)
            for c in (body for body in logs if body not in (a, b) and key is not None):
                share = algebra.cancelled(
                    algebra.varying(logs[c] - logs[b], index).get(key or (), ZERO) / run[key or ()]
                )
                is_mean = algebra.is_zero(logs[a] * share + logs[b] * (1 - share) - logs[c])
                if (
                    is_mean
                    and share != ONE / 2
                    and signs.is_nonnegative(share)
                    and signs.is_nonnegative(1 - share)
                ):
                    first, second, third = (
                        exponentials.log(sums.sum_over([index], part)) for part in (a, b, c)
                    )
                    gap = first * share + second * (1 - share) - third
                    yield Lemma("Hölder's inequality", summands.with_known_values(gap))


def _cauchy_schwarz(poly: Poly) -> Iterator[Lemma]:
    found = list(dict.fromkeys([*summands.sums_around(poly), *summands.constrained_sums()]))
    for span in summands.ranges_of(found):
        index = fresh_variable(span)
        bodies = [ONE, *(body for atom in found for body in summands.terms_of(atom, index))]
        yield from _gram_minors(partial(sums.sum_over, [index]), bodies)
        yield from _of_radicands(poly, index)
    doubles = [atoms.opened(atom) for atom in found if atom.head.bound == 2]
    for variables, _ in doubles[:1]:
        spans = [variable.range for variable in variables]
        bodies = [
            body.renamed(dict(zip(order, variables, strict=True)))
            for own, body in doubles
            for order in permutations(own)
            if [variable.range for variable in order] == spans
        ]
        yield from _gram_minors(partial(sums.sum_over, variables), bodies)


def _for_integrals(poly: Poly) -> Iterator[Lemma]:
    """Cauchy–Schwarz, for integrals that all converge."""
    found = defined_atoms(poly)
    areas = [atom.operands for atom in found if isinstance(atom.kind, unevaluated.Primitive)]
    free = algebra.real_between()
    bodies = [
        ONE,
        *(body.renamed({v: free}) for function, _ in areas for [v], body in [atoms.applied(function)]),
    ]
    ends = list(dict.fromkeys(end for _, end in areas))
    if 1 <= len(ends) <= 2:
        lower, upper = (ZERO, *ends)[-2:]
        # Both sides are even in the integrals, so the order of the ends does not matter.
        yield from _gram_minors(
            lambda body: unevaluated.primitive(free, body, upper) - unevaluated.primitive(free, body, lower),
            bodies,
            2,
        )
    opened = [
        (atom.poly, *atoms.opened(atom)) for atom in found if isinstance(atom.kind, unevaluated.Unevaluated)
    ]
    for _, [first], _ in opened[:1]:
        whole = {body.renamed({v: first}): value for value, [v], body in opened if v.range == first.range}
        yield from _gram_minors(whole.__getitem__, list(whole))


def _gram_minors(added: Callable[[Poly], Poly], bodies: list[Poly], size: int = 3) -> Iterator[Lemma]:
    """If c² = ab for each term, where a and b are not negative, then (Σc)² ≤ Σa Σb."""
    bodies = list(dict.fromkeys(bodies))[:_MOST_BODIES]
    whole = {body: added(body) for body in bodies}
    squares = {body * body: body for body in reversed(bodies)}
    diagonal = [body for body in bodies if signs.is_nonnegative(body)]
    cross = {(a, b): squares[a * b] for a, b in combinations(diagonal, 2) if a * b in squares}
    for (a, b), c in cross.items():
        yield Lemma("the Cauchy–Schwarz inequality", whole[a] * whole[b] - whole[c] ** 2)
    for a, b, c in combinations(diagonal, 3) if size == 3 else ():
        if all(pair in cross for pair in ((a, b), (a, c), (b, c))):
            ab, ac, bc = cross[a, b], cross[a, c], cross[b, c]
            if ab * ac * bc == a * b * c:
                rows = [[whole[entry] for entry in row] for row in ((a, ab, ac), (ab, b, bc), (ac, bc, c))]
                yield Lemma("the Cauchy–Schwarz inequality", quadratic_forms.minor(rows))


def _of_radicands(poly: Poly, index: Variable) -> Iterator[Lemma]:
    """The same for whole norms, such as ‖x − y‖, whose squares are several sums."""
    roots: dict[Poly, Poly] = {}
    for part in (poly, *(fact.poly for fact in related_facts(poly))):
        for atom in defined_atoms(part):
            is_root = isinstance(atom.kind, (powers.Group, sums.Sum))
            radicand = atom.poly if is_root else ONE
            if (root := _root_of_term(radicand, index)) is not None:
                roots[root] = radicand
    compound = [root for root in roots if len(root) > 1]
    for first, second in combinations(list(roots)[:_MOST_BODIES], 2):
        if first in compound or second in compound:
            cross = sums.sum_over([index], first * second)
            yield Lemma("the Cauchy–Schwarz inequality", roots[first] * roots[second] - cross**2)


def _root_of_term(poly: Poly, index: Variable) -> Poly | None:
    """A form whose squares add up to this one."""
    parts = []
    for monomial, part in collect(poly, lambda atom: isinstance(atom.kind, sums.Sum)).items():
        atom = term(monomial).atom
        if atom is None or len(bodies := summands.terms_of(atom, index)) != 1:
            return None
        parts.append(bodies[0] * part)
    value, factors = factoring.factor(total(parts))
    if value <= 0 or any(exponent % 2 for _, exponent in factors):
        return None
    return multiply(base ** (exponent // 2) for base, exponent in factors) * powers.sqrt(value)
