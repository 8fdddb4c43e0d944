"""Where a form is continuous or smooth in one variable, read off its atoms.

It cannot see that a singularity is removable, or that the two sides of a jump agree.
"""

from __future__ import annotations

from collections.abc import Iterator

from symverify.prove.analysis import algebra
from symverify.prove.form import (
    atoms,
    brackets,
    exponentials,
    matrices,
    powers,
    products,
    signs,
    special,
    sums,
    symbols,
    trigonometry,
)
from symverify.prove.form.poly import (
    NONNEGATIVE,
    NONZERO,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Kind,
    Poly,
    Signs,
    Variable,
)
from symverify.prove.form.workspace import NoRuleError

Requirement = tuple[Poly, Signs]
_NEVER: Requirement = (ZERO, NONZERO)


class Entire(Kind):
    """A kind that is smooth in all of its operands."""


_SMOOTH = (
    Entire,
    atoms.Index,
    powers.Group,
    exponentials.Exp,
    trigonometry.Sin,
    trigonometry.Cos,
    trigonometry.Arctan,
    special.NormalCdf,
    matrices.Determinant,
)


def requirements(poly: Poly, variable: Variable, smooth: bool) -> Iterator[Requirement]:
    """Signs that make the form continuous, or smooth, in the variable. Inner ones come first."""
    for atom in poly.atoms:
        if variable in atom.arguments:
            for part in atoms.parts_of(atom):
                yield from requirements(part, variable, smooth)
            yield from _of_atom(atom, variable, smooth)
    for atom, exponent in dict.fromkeys(factor for monomial in poly.terms for factor in monomial):
        if variable in atom.arguments and not isinstance(atom.kind, exponentials.Exp):
            if exponent.denominator != 1:
                yield atom.poly, POSITIVE if smooth or exponent < 0 else NONNEGATIVE
            elif exponent < 0:
                yield atom.poly, NONZERO


def _of_atom(atom: Atom, variable: Variable, smooth: bool) -> Iterator[Requirement]:
    kind = atom.kind
    if isinstance(kind, (sums.Sum, products.Product, atoms.Lambda)):
        if any(variable in end.variables for end in atoms.ends_of(atoms.opened(atom)[0])):
            yield _NEVER
    elif isinstance(kind, symbols.Smooth):
        if any(variable in part.variables for part in atom.operands[kind.arity :]):
            yield _NEVER
    elif isinstance(kind, (exponentials.Log, brackets.Bracket)):
        yield atom.operands[0], NONZERO
    elif isinstance(kind, powers.Abs):
        yield atom.operands[0] if smooth else ONE, NONZERO
    elif isinstance(kind, (special.ReciprocalGamma, special.Polygamma)):
        yield atom.operands[0] if smooth or isinstance(kind, special.Polygamma) else ONE, POSITIVE
    elif isinstance(kind, trigonometry.Arcsin):
        yield from ((1 + atom.operands[0] * side, POSITIVE if smooth else NONNEGATIVE) for side in (1, -1))
    elif isinstance(kind, matrices.Inverse):
        yield matrices.determinant(matrices.unpacked(atom.operands[0])), NONZERO
    elif isinstance(kind, exponentials.Power):
        base, exponent = atom.operands
        is_fixed = variable not in exponent.variables
        if not (is_fixed and signs.is_whole(exponent)):
            yield base, NONNEGATIVE if is_fixed and not smooth and signs.is_positive(exponent) else POSITIVE
        elif smooth or not signs.is_nonnegative(exponent):
            yield base, NONZERO
    elif not isinstance(kind, _SMOOTH):
        yield _NEVER


def throughout(poly: Poly, variable: Variable, smooth: bool = True) -> bool:
    """On the whole of the variable's range."""
    return all(signs.is_within(*requirement) for requirement in requirements(poly, variable, smooth))


def at(poly: Poly, variable: Variable, point: Poly, smooth: bool = True) -> bool:
    """Around the point, as a formula. Without `smooth`, only on a side where it is defined."""
    try:
        return all(
            signs.is_within(algebra.put(part, variable, point), allowed)
            for part, allowed in requirements(poly, variable, smooth)
        )
    except NoRuleError:
        return False


def everywhere(poly: Poly, variable: Variable) -> bool:
    """Smooth, as a formula, on the whole line."""
    free = algebra.real_between()
    return throughout(poly.renamed({variable: free}), free)
