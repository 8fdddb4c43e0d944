"""A maximum is one of its terms and bounds the others. That gives the triangle inequality of its norm."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from symverify.prove.combining.bounds import Bound
from symverify.prove.combining.places import TOP, Place
from symverify.prove.form import atoms, extrema, powers, symbols
from symverify.prove.form.poly import NULL, ONE, Atom, Poly, Variable, fresh_variable
from symverify.prove.form.workspace import current

_MOST = 5
_RULE = "a maximum is one of the terms, and bounds the others"


class _Witness(NamedTuple):
    """Where a maximum is attained and, if it is of absolute values, the sign there."""

    variable: Variable
    sign: Poly


class Maxima:
    def __init__(self) -> None:
        self._witnesses: dict[Atom, _Witness] = {}

    def bounds(self, found: Mapping[Place, Sequence[Atom]]) -> Iterator[tuple[Place, Bound]]:
        maxima = [atom for atom in found[TOP] if isinstance(atom.kind, extrema.Maximum)][:_MOST]
        terms = {atom: _general_term(atom) for atom in maxima}
        for atom, (variable, body, is_absolute) in terms.items():
            if atom not in self._witnesses:
                sign = symbols.Named(f"?{next(current().serials)}").build() if is_absolute else ONE
                own = self._witnesses[atom] = _Witness(fresh_variable(variable.range), sign)
                yield TOP, Bound(body.renamed({variable: own.variable}) * sign - atom.poly, NULL, rule=_RULE)
        summed = [(place, v) for place in found if len(place.layers) == 1 for v in place.variables]
        for atom, (variable, body, is_absolute) in terms.items():
            for witness in self._witnesses.values():
                for place, index in ((TOP, witness.variable), *summed):
                    if index.range == variable.range and index not in atom.arguments:
                        for sign in (witness.sign, -witness.sign) if is_absolute else (ONE,):
                            gap = atom.poly - body.renamed({variable: index}) * sign
                            yield place, Bound(gap, rule=_RULE, is_factor=place != TOP)


def _general_term(atom: Atom) -> tuple[Variable, Poly, bool]:
    """The index, the term or what it is the absolute value of, and which of the two."""
    [variable], body = atoms.opened(atom)
    if body.atom is not None and isinstance(body.atom.kind, powers.Abs):
        return variable, body.atom.operands[0], True
    return variable, body, False
