"""The hypotheses in force, as forms of known sign."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from symverify.core.limits import OverBudgetError
from symverify.prove.form import atoms, extrema, factoring, matching, powers, products, signs, substitution
from symverify.prove.form.poly import (
    INTEGER,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Poly,
    Range,
    Signs,
    Variable,
    fresh_variable,
)
from symverify.prove.form.workspace import NoRuleError, current

_DEEPEST_INSTANCE = 2


@dataclass(frozen=True)
class Known:
    """`poly` is defined and has one of these `signs`, for all values of `variables` in their ranges."""

    poly: Poly
    signs: Signs
    variables: tuple[Variable, ...] = ()
    sources: frozenset[int] = frozenset()
    """The positions of the claim's facts that it comes from."""

    def rewritten(self, change: Callable[[Poly], Poly]) -> Known:
        """`change` must keep values. Ranges stay as they are unless it changes one."""
        poly, variables, names = self.poly, [], dict[Variable, Variable]()
        for old in self.variables:
            span = old.range.map(lambda end: change(end.renamed(names)))
            if span != old.range:
                names[old] = fresh_variable(span)
            variables.append(names.get(old, old))
        return Known(change(poly.renamed(names)), self.signs, tuple(variables), self.sources)


class Knowledge:
    def __init__(self, facts: Iterable[Known] = ()) -> None:
        self.facts = list(facts)
        self.memo: dict[Any, Any] = {}
        """Results that rest on these facts."""
        self.earlier: dict[Any, Any] = {}
        """Signs that follow from some of these facts. Further facts can only narrow them."""
        self.stated: set[Known] = set()
        """What was learnt, before its variables were renamed."""

    @property
    def variables(self) -> set[Variable]:
        """Those that the facts mention, and those that their ranges mention."""
        found: set[Variable] | None = self.memo.get("variables")
        if found is None:
            found = self.memo["variables"] = set()
            pending = [
                variable for fact in self.facts for variable in (*fact.poly.variables, *fact.variables)
            ]
            for variable in pending:
                found.add(variable)
                pending += [v for end in atoms.ends_of([variable]) for v in end.variables if v not in found]
        return found

    @property
    def equations(self) -> list[Known]:
        return [fact for fact in self.facts if fact.signs == NULL]

    def is_contradictory(self) -> bool:
        return any(
            (value := fact.poly.constant) is not None and not signs.of_number(value) & fact.signs
            for fact in self.facts
        )


@contextmanager
def knowing(facts: Iterable[Known]) -> Iterator[None]:
    """Work with these hypotheses instead of the present ones."""
    workspace = current()
    outer, workspace.knowledge = workspace.knowledge, Knowledge(facts)
    try:
        yield
    finally:
        workspace.knowledge = outer


@contextmanager
def forgetting() -> Iterator[None]:
    """What is learnt inside one case does not hold outside it."""
    knowledge = current().knowledge
    count, earlier = len(knowledge.facts), knowledge.earlier
    knowledge.earlier = dict(earlier)
    try:
        yield
    finally:
        if len(knowledge.facts) > count:
            del knowledge.facts[count:]
            knowledge.memo, knowledge.earlier, knowledge.stated = {}, earlier, set()


@contextmanager
def assuming(*facts: Known) -> Iterator[None]:
    outer = current().knowledge
    with knowing(outer.facts):
        current().knowledge.earlier = dict(outer.earlier)
        for fact in facts:
            learn(fact)
        yield


@contextmanager
def rewriting(change: Callable[[Poly], Poly], *, by: Known | None = None) -> Iterator[None]:
    """Work with `change`, which must keep values, applied to every hypothesis but the one that it is `by`."""
    kept, changed = [], []
    for fact in current().knowledge.facts:
        if fact is not by:
            try:
                new = fact.rewritten(change)
            except NoRuleError:
                new = fact
            if new == fact or fact.signs != NULL:
                kept.append(fact)
            if new != fact:
                changed.append(new if by is None else replace(new, sources=new.sources | by.sources))
    with knowing(kept):
        for fact in changed:
            learn(fact)
        yield


def learn(fact: Known) -> None:
    """Add a hypothesis, and what it says about its factors."""
    knowledge = current().knowledge
    for found in [fact, *_about_factors(fact), *about_bounded(fact), *_squared(fact), *_rounded(fact)]:
        variables = _needed_variables(found)
        value = found.poly.constant
        if variables is not None and (
            value is None or not (variables or signs.of_number(value) & found.signs)
        ):
            new = Known(found.poly, found.signs, variables, found.sources)
            if new not in knowledge.stated and new not in knowledge.facts:
                knowledge.stated.add(new)
                knowledge.facts.append(_renamed_apart(new))
                knowledge.memo = {}


def _renamed_apart(fact: Known) -> Known:
    """A variable that stands for all values must not also be the index of a goal."""
    names: dict[Variable, Variable] = {}
    for old in fact.variables:
        names[old] = fresh_variable(old.range.map(lambda end: end.renamed(names)))
    return Known(fact.poly.renamed(names), fact.signs, tuple(names.values()), fact.sources)


def _needed_variables(fact: Known) -> tuple[Variable, ...] | None:
    """A variable that is not mentioned can go only if its range is not empty; else the fact is of no use."""
    needed = set(fact.poly.variables)
    for variable in reversed(fact.variables):
        if variable in needed:
            if (
                variable.range.upper is None
                and variable.range.sort == INTEGER
                and _is_bare(variable, fact.poly)
            ):
                return None
            needed.update(v for end in atoms.ends_of([variable]) for v in end.variables)
        elif not signs.is_inhabited(variable.range):
            return None
    return tuple(variable for variable in fact.variables if variable in needed)


def _is_bare(variable: Variable, poly: Poly) -> bool:
    """A fact about a family, once no member is left in it, must not be taken to speak of every integer."""
    kinds = (kind for atom in poly.atoms if variable in atom.arguments for kind in atom.head.kinds)
    return variable in poly.variables and not any(hasattr(kind, "name") for kind in kinds)


def _about_factors(fact: Known) -> Iterator[Known]:
    if fact.signs == NULL or fact.poly.constant is not None or signs.is_complex(fact.poly):
        return
    value, factors = factoring.factor(fact.poly)
    for base, _ in factors if not fact.signs & NULL else ():
        if base.atom is not None and isinstance(base.atom.kind, products.Product):
            variables, body = atoms.opened(base.atom)
            yield Known(body, NONZERO, (*fact.variables, *variables), fact.sources)
    if factors == [(fact.poly / value, 1)]:
        return
    sign, doubtful = signs.of_number(value), []
    for base, exponent in factors:
        if not fact.signs & NULL:
            yield Known(base, NONZERO, fact.variables, fact.sources)
        own = signs.raised(signs.of(base) & (NONZERO if not fact.signs & NULL else ~0), exponent)
        if own in (POSITIVE, NEGATIVE):
            sign = signs.times(sign, own)
        else:
            doubtful.append((base, exponent))
    if len(doubtful) == 1 and doubtful[0][1] % 2 == 1 and fact.signs != NONZERO:
        yield Known(doubtful[0][0], signs.times(sign, fact.signs), fact.variables, fact.sources)
    elif [exponent for _, exponent in doubtful] == [1, 1] and fact.signs != NONZERO:
        # Two factors with one sign have the sign of their sum: x² < 1 gives −1 < x < 1.
        stated = signs.times(sign, fact.signs)
        first, second = doubtful[0][0], doubtful[1][0] * (1 if stated & POSITIVE else -1)
        if len(first + second) == 1 and (common := signs.of(first + second)) in (POSITIVE, NEGATIVE):
            for base in (first, second):
                yield Known(base, common | stated & NULL, fact.variables, fact.sources)


def _squared(fact: Known) -> Iterator[Known]:
    """‖u‖ = c gives uᵀu = c²."""
    roots = (atom for monomial in fact.poly.terms for atom, exponent in monomial if exponent * 2 == 1)
    if fact.signs == NULL and len(fact.poly) == 2 and any(atom.poly.has(atoms.Binding) for atom in roots):
        first, second = (Poly({monomial: value}) for monomial, value in fact.poly)
        yield replace(fact, poly=first * first - second * second)


def _rounded(fact: Known) -> Iterator[Known]:
    """For a whole n, 3n < 20 gives n ≤ 6."""
    varying = fact.poly - fact.poly.offset
    if varying and fact.signs & NONZERO in (POSITIVE, NEGATIVE):
        side = fact.poly / factoring.content(varying) * (1 if fact.signs & POSITIVE else -1)
        if side.offset % 1 and signs.is_whole(side - side.offset):
            yield replace(fact, poly=side - side.offset % 1, signs=NONNEGATIVE)


def about_bounded(fact: Known) -> Iterator[Known]:
    """A bound from above on |u|, on a norm or on a maximum is a bound on what stands inside."""
    for monomial, value in fact.poly if fact.signs & NONZERO in (POSITIVE, NEGATIVE) else ():
        if len(monomial) != 1 or signs.of_number(value) & fact.signs:
            continue
        [(atom, exponent)], part = monomial, Poly({monomial: value})
        rest = fact.poly - part
        if isinstance(atom.kind, powers.Abs) and exponent == 1:
            yield from (replace(fact, poly=rest + atom.operands[0] * side * value) for side in (1, -1))
        elif isinstance(atom.kind, extrema.Maximum) and exponent == 1:
            variables, body = atoms.opened(atom)
            inner = replace(fact, poly=rest + body * value, variables=(*fact.variables, *variables))
            yield from (inner, *about_bounded(inner))
        if exponent * 2 == 1 and atom.poly.has(atoms.Binding) and len(rest) == 1:
            yield replace(fact, poly=rest)
            yield replace(fact, poly=(rest * rest - part * part) * (1 if value < 0 else -1))


def instances(poly: Poly, *, sharing_a_term: bool = False) -> list[Known]:
    """The hypotheses that may bear on `poly`, with its indices put for their variables."""
    knowledge = current().knowledge
    found: list[Known] = []
    for fact in knowledge.facts:
        if not fact.variables:
            found.append(fact)
        elif current().depth <= _DEEPEST_INSTANCE and not fact.poly.kinds.isdisjoint(poly.kinds):
            if sharing_a_term and not _may_share_a_term(fact, poly):
                continue
            for binding in matching.triggered(fact.poly, fact.variables, poly):
                key = (id(fact), *(binding[variable] for variable in fact.variables))
                if key not in knowledge.memo:
                    knowledge.memo[key] = None  # Building an instance may ask for the same one.
                    try:
                        knowledge.memo[key] = instance(fact, binding)
                    except OverBudgetError:
                        del knowledge.memo[key]
                        raise
                if knowledge.memo[key] is not None:
                    found.append(knowledge.memo[key])
    return found


def _may_share_a_term(fact: Known, poly: Poly) -> bool:
    """An equation between sums or values of functions is not worth building for a plain member's sign."""
    own = [atom for atom in fact.poly.atoms if atom.head.bound or atom.poly.has(atoms.Lambda)]
    return any(
        a.kind is b.kind and all(kind in b.head.kinds for kind in a.head.kinds if kind.is_member)
        for a in (own if own and fact.signs == NULL else fact.poly.atoms)
        for b in poly.atoms
    )


def instance(fact: Known, binding: dict[Variable, Poly]) -> Known | None:
    """`None` unless every value is known to lie in its variable's range."""
    if not binds_in_range(fact.variables, binding):
        return None
    try:
        return Known(substitution.substitute(fact.poly, binding), fact.signs, (), fact.sources)
    except NoRuleError:
        return None


def binds_in_range(variables: Sequence[Variable], binding: dict[Variable, Poly]) -> bool:
    def span(variable: Variable) -> Range:
        return variable.range.map(lambda end: substitution.substitute(end, binding))

    return all(signs.lies_in(binding[variable], span(variable)) for variable in variables)
