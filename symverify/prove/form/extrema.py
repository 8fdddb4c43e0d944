"""The largest of finitely many values. Only a common term or a common positive factor comes out of it."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.prove.form import atoms, factoring, powers, signs
from symverify.prove.form.poly import NEGATIVE, POSITIVE, Atom, Poly, Signs, Variable, multiply


class Maximum(atoms.Binding):
    continuous = False

    def close(self, variables: Sequence[Variable], body: Poly) -> Poly:
        return maximum_over(variables[0], body)

    def signs(self, atom: Atom) -> Signs:
        return signs.of(atoms.opened(atom)[1])

    def is_defined(self, atom: Atom) -> bool:
        return signs.is_inhabited(atoms.opened(atom)[0][0].range)


def maximum_over(variable: Variable, body: Poly) -> Poly:
    varying = Poly({m: value for m, value in body if any(variable in atom.arguments for atom, _ in m)})
    if not varying:
        return body
    value, factors = factoring.factor(varying)
    if value > 0 and all(e % 2 == 0 and variable in base.variables for base, e in factors):
        root = multiply(powers.absolute(base, exponent // 2) for base, exponent in factors)
        return body - varying + maximum_over(variable, root) ** 2 * value
    fixed = [b**e for b, e in factors if variable not in b.variables]
    scale = multiply(
        part * {POSITIVE: 1, NEGATIVE: -1}[s] for part in fixed if (s := signs.of(part)) in _STRICT
    )
    core = factoring.primitive(varying / scale)
    scale *= factoring.content(varying / scale)
    return body - varying + scale * atoms.bind(Maximum(), [variable], core)


_STRICT = (POSITIVE, NEGATIVE)
