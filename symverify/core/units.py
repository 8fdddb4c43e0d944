"""Units of measure. A unit is a factor of its number, and only like quantities are added or compared."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.traverse import contains, rational_value, rewrite

Dimension = Mapping[str, Fraction | int]


@dataclass(frozen=True)
class Measure:
    latex: str
    value: Expr
    """In the base unit of its dimension."""
    dimension: Dimension
    spellings: tuple[str, ...]


def _like(dimension: Dimension, *rows: tuple[str, str]) -> Iterator[tuple[str, Measure]]:
    """Each row has a value and the spellings, of which the first is the unit's name."""
    for value, words in rows:
        spellings = tuple(words.split())
        yield (
            spellings[0],
            Measure(rf"\text{{ {spellings[0]}}}", x.Number(Fraction(value)), dimension, spellings),
        )


UNITS: dict[str, Measure] = dict(
    [
        ("%", Measure(r"\%", x.Number(Fraction(1, 100)), {}, ("%", "percent"))),
        ("degree", Measure(r"{}^{\circ}", x.PI / 180, {}, ("degree", "degrees", "deg", "°"))),
        *_like(
            {},
            ("1", "rad radian radians"),
            ("12", "dozen dozens"),
            ("1e2", "hundred"),
            ("1e3", "thousand"),
            ("1e6", "million"),
            ("1e9", "billion"),
            ("1e12", "trillion"),
        ),
        *_like(
            {"length": 1},
            ("1e-9", "nm nanometer nanometers nanometre nanometres"),
            ("1e-3", "mm millimeter millimeters millimetre millimetres"),
            ("1e-2", "cm centimeter centimeters centimetre centimetres"),
            ("1e-1", "dm decimeter decimeters decimetre decimetres"),
            ("1", "m meter meters metre metres"),
            ("1e3", "km kilometer kilometers kilometre kilometres"),
            ("0.0254", "in inch inches"),
            ("0.3048", "ft foot feet"),
            ("0.9144", "yd yard yards"),
            ("1609.344", "mi mile miles"),
        ),
        *_like({"length": 2}, ("1e4", "ha hectare hectares"), ("4046.8564224", "acre acres")),
        *_like(
            {"length": 3},
            ("1e-6", "mL ml milliliter milliliters millilitre millilitres"),
            ("1e-3", "L l liter liters litre litres"),
        ),
        # American and British gallons differ, so they are not converted to litres.
        *_like(
            {"gallon": 1},
            ("1", "gal gallon gallons"),
            ("1/4", "qt quart quarts"),
            ("1/8", "pt pint pints"),
            ("1/16", "cup cups"),
        ),
        *_like(
            {"mass": 1},
            ("1e-6", "mg milligram milligrams"),
            ("1e-3", "g gram grams"),
            ("1", "kg kilogram kilograms"),
            ("1e3", "tonne tonnes"),
            ("0.45359237", "lb lbs pound pounds"),
            ("0.028349523125", "oz ounce ounces"),
        ),
        *_like(
            {"time": 1},
            ("1e-3", "ms millisecond milliseconds"),
            ("1", "s sec secs second seconds"),
            ("60", "min mins minute minutes"),
            ("3600", "h hr hrs hour hours"),
            ("86400", "day days"),
            ("604800", "week weeks"),
        ),
        # Months and years have no fixed number of days.
        *_like({"month": 1}, ("1", "month months"), ("12", "year years yr"), ("120", "decade decades")),
        *_like({"time": -1}, ("1", "Hz hertz"), ("1e3", "kHz"), ("1e6", "MHz"), ("1e9", "GHz")),
        *_like({"length": 1, "time": -1}, ("0.44704", "mph"), ("5/18", "kph kmh")),
        *_like({"mass": 1, "length": 1, "time": -2}, ("1", "N newton newtons"), ("1e3", "kN")),
        *_like({"mass": 1, "length": -1, "time": -2}, ("1", "Pa pascal pascals"), ("1e3", "kPa")),
        *_like({"mass": 1, "length": 2, "time": -2}, ("1", "J joule joules"), ("1e3", "kJ"), ("36e5", "kWh")),
        *_like({"mass": 1, "length": 2, "time": -3}, ("1", "W watt watts"), ("1e3", "kW")),
        ("$", Measure(r"\text{ dollars}", x.ONE, {"dollar": 1}, ("$", "dollar", "dollars", "USD"))),
        *_like({"dollar": 1}, ("1/100", "cent cents ¢")),
    ]
)

SPELLINGS = {spelling: name for name, measure in UNITS.items() for spelling in measure.spellings}
"""The name of the unit that a word stands for."""


class _UnlikeError(Exception):
    pass


def value_of(unit: x.Unit) -> Expr:
    return UNITS[unit.name].value if unit.name in UNITS else x.ONE


def agree(expr: Expr) -> bool:
    """Whether all that is added or compared is of one dimension. A variable, and 0, may have any."""
    try:
        _dimension(expr)
    except _UnlikeError:
        return False
    return True


def without_units(expr: Expr) -> Expr:
    """The numbers alone. Factors without a dimension, such as a percent sign, stay."""
    return rewrite(expr, lambda node: x.ONE if isinstance(node, x.Unit) and _dimension(node) else node)


def _dimension(node: Expr) -> Dimension | None:
    """`None` if it may be any."""
    if isinstance(node, x.Unit):
        return UNITS[node.name].dimension if node.name in UNITS else {node.name: 1}
    if isinstance(node, (x.Number, x.Constant)):
        return None if node == x.ZERO else {}
    if isinstance(node, x.Use):
        return _dimension(node.definition.body) if contains(node.definition.body, x.Unit) else None
    parts = [_dimension(child) for child in node.children]
    known = [part for part in parts if part is not None]
    is_like = isinstance(node, x.Call) and node.function in ("abs", "max", "min", "floor", "ceiling")
    if is_like or isinstance(node, (x.Relation, x.Add, x.Neg, x.PlusMinus, x.OneOf)):
        if any(part != known[0] for part in known):
            raise _UnlikeError
        return known[0] if known else None
    if len(known) < len(parts):
        return None
    match node:
        case x.Mul():
            return _product(*((part, 1) for part in known))
        case x.Div():
            return _product((known[0], 1), (known[1], -1))
        case x.Power() | x.Root() if known[0]:
            exponent = rational_value(node.exponent if isinstance(node, x.Power) else 1 / node.degree)
            return None if exponent is None else _product((known[0], exponent))
    return {} if isinstance(node, (x.Call, x.Power, x.Root)) and not any(known) else None


def _product(*powers: tuple[Dimension, Fraction | int]) -> Dimension:
    total: dict[str, Fraction | int] = {}
    for dimension, exponent in powers:
        for base, power in dimension.items():
            total[base] = total.get(base, 0) + power * exponent
    return {base: power for base, power in total.items() if power}
