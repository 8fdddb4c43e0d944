"""Whether a matrix has the properties that may be declared of it."""

from __future__ import annotations

from flint import arb

from symverify.core.expr import Property
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import undisplaced
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import Lifted, Scalar
from symverify.numeric.values.spectra import is_semidefinite
from symverify.numeric.values.work import UndefinedError


def defects(value: Value, properties: Property) -> list[Scalar]:
    """Numbers that are all 0 when the equations among `properties` hold."""
    found: list[Scalar] = []
    size = m.dimensions(value)[1]
    if Property.SYMMETRIC in properties.implied():
        pairs = zip(m.entries(value), m.entries(m.transpose(value)), strict=True)
        found += [a - b for a, b in pairs if a is not b]
    if Property.DIAGONAL in properties:
        found += [entry for position, entry in enumerate(m.entries(value)) if position % (size + 1)]
    if Property.ORTHOGONAL in properties:
        found += m.entries(m.subtract(m.multiply(m.transpose(value), value), m.identity(size)))
    if Property.IDEMPOTENT in properties:
        found += m.entries(m.subtract(m.multiply(value, value), value))
    return found


def has(value: Value, properties: Property) -> bool:
    return all(map(s.may_be_zero, defects(value, properties))) and _is_regular(value, properties)


def _is_regular(value: Value, properties: Property) -> bool:
    """Whether the inequalities among `properties` hold. Variables that have no value yet get the benefit."""
    value = m.entrywise(undisplaced, value)
    if any(isinstance(entry, Lifted) for entry in m.entries(value)):
        return True
    if Property.POSITIVE_DEFINITE in properties:
        return all(s.sign(minor) > 0 for minor in m.leading_minors(value))
    if Property.POSITIVE_SEMIDEFINITE in properties and not is_semidefinite(value):
        return False
    return Property.INVERTIBLE not in properties or bool(s.step(m.determinant(value), (-1, 1)))


def require_covariance(value: Value) -> None:
    asymmetries = defects(m.entrywise(undisplaced, value), Property.SYMMETRIC)
    symmetric = all(isinstance(defect, Lifted) or s.may_be_zero(defect) for defect in asymmetries)
    if not (symmetric and _is_regular(value, Property.POSITIVE_DEFINITE)):
        raise UndefinedError("a variance or covariance that is not positive")


def normal_density(point: Value, mean: Value, covariance: Value) -> Scalar:
    require_covariance(covariance)
    offset = m.subtract(point, mean)
    distance = m.multiply(m.transpose(offset), m.multiply(m.inverse(covariance), offset))
    volume = m.determinant(covariance) * (2 * arb.pi()) ** m.dimensions(covariance)[0]
    return s.exp(distance * -s.HALF) * s.power(volume, -s.HALF)
