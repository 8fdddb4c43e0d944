"""Changing a form from the inside out: substitution, simplifying again, and differentiation."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from symverify.prove.form.atoms import INDEX, variable_in
from symverify.prove.form.poly import (
    ONE,
    ZERO,
    Atom,
    Kind,
    Poly,
    Variable,
    multiply,
    product,
    separate,
    term,
    total,
)
from symverify.prove.form.workspace import spend


class _Walk:
    """`touches` picks the atoms that may change. `direct` answers for one, or leaves it to its kind."""

    def __init__(self, touches: Callable[[Atom], bool], direct: Callable[[Atom], Poly | None]) -> None:
        self.touches = touches
        self.direct = direct
        self.done: dict[Atom, Poly] = {}

    def _of_atom(self, atom: Atom) -> Poly:
        result = self.done.get(atom)
        if result is None:
            spend()
            result = self.direct(atom)
            result = self.done[atom] = self._by_kind(atom) if result is None else result
        return result

    def _by_kind(self, atom: Atom) -> Poly:
        raise NotImplementedError


class Rewriter(_Walk):
    def __call__(self, poly: Poly) -> Poly:
        parts = []
        for monomial, value in poly:
            changing, fixed = separate(monomial, self.touches)
            changed = [self._of_atom(atom) ** exponent for atom, exponent in changing]
            parts.append(multiply([term(fixed, value), *changed]))
        return total(parts)

    def _by_kind(self, atom: Atom) -> Poly:
        return atom.kind.rebuild(atom, self) if atom.head.operands else atom.poly


class Derivation(_Walk):
    """Any operator that follows the sum, product and chain rules."""

    def __call__(self, poly: Poly) -> Poly:
        parts = []
        for monomial, value in poly:
            for atom, exponent in monomial:
                if self.touches(atom) and (change := self._of_atom(atom)):
                    parts.append(product([*monomial, (atom, -1)], value * exponent) * change)
        return total(parts)

    def _by_kind(self, atom: Atom) -> Poly:
        return atom.kind.derive(atom, self) if atom.head.operands else ZERO


def substitute(poly: Poly, values: Mapping[Variable, Poly]) -> Poly:
    """The result refines `poly` only where each value lies in its variable's range."""
    names = {old: new for old, value in values.items() if (new := variable_in(value)) is not None}
    are_alike = all(old.range == new.range for old, new in names.items())

    def direct(atom: Atom) -> Poly | None:
        if atom.kind is INDEX:
            return values[atom.arguments[0]]
        # A bracket may be settled by the new variable's range; a binder is not worked out again for less.
        is_alike = atom.kind.continuous or (atom.head.bound and are_alike)
        if is_alike and all(v in names or v not in values for v in atom.arguments):
            renamed = atom.renamed(names)
            if len(set(renamed.arguments)) == len(renamed.arguments):
                return renamed.poly
        return None

    return Rewriter(lambda atom: any(v in values for v in atom.arguments), direct)(poly)


def replace(poly: Poly, kind: Kind, value: Callable[..., Poly]) -> Poly:
    """Put `value(*operands)` for each atom of this kind."""
    rewriter: Rewriter = Rewriter(
        lambda atom: kind in atom.head.kinds,
        lambda atom: value(*map(rewriter, atom.operands)) if atom.kind == kind else None,
    )
    return rewriter(poly)


def replace_atom(poly: Poly, old: Atom, value: Poly) -> Poly:
    kind = old.kind
    return Rewriter(lambda atom: kind in atom.head.kinds, lambda atom: value if atom == old else None)(poly)


def simplified(poly: Poly) -> Poly:
    """Built again under the present hypotheses."""
    return Rewriter(lambda atom: bool(atom.head.operands), lambda atom: None)(poly)


def derivative(poly: Poly, variable: Variable) -> Poly:
    """By a real variable, away from kinks."""
    return Derivation(lambda a: variable in a.arguments, lambda a: ONE if a.kind is INDEX else None)(poly)
