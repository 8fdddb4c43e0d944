"""The arrays that a formula takes: their dimensions, and the sizes that follow from them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from symverify.core import expr as x
from symverify.core.conditions import is_whole
from symverify.core.expr import ONE, Expr
from symverify.core.plaintext import plain_text
from symverify.core.printing import plain
from symverify.core.shapes import shape_of
from symverify.core.sizes import linear_form
from symverify.core.traverse import free_symbols, rational_value, substitute

_Ranges = tuple[tuple[str, Expr, Expr], ...]


@dataclass(frozen=True)
class Dimension:
    """It holds the entries numbered `first` to `last`. `last` is `None` if the formula does not say."""

    first: int
    last: Expr | None


@dataclass(frozen=True)
class Parameter:
    symbol: x.Symbol
    dimensions: tuple[Dimension, ...]
    """A family's indices, then the rows and the columns, each unless there is only one."""

    @property
    def label(self) -> str:
        return label(self.symbol.name)


def label(name: str) -> str:
    """A name in plain text, without a family's marks for its indices."""
    return plain_text(re.sub(r"[_^]\{\(?[# ]+\)?\}|,[# ]+(?=\})", "", name))


class Signature:
    def __init__(self, formulas: Sequence[Expr], parameters: Sequence[x.Symbol]) -> None:
        """For unfolded `formulas`. Any member of a family stands for the family."""
        symbols = dict.fromkeys(name for formula in formulas for name in free_symbols(formula))
        names = [symbol.name for symbol in parameters]
        if len(set(names)) < len(names):
            raise ValueError("a parameter is named twice")
        uses = [use for formula in formulas for use in _family_uses(formula, ())]
        self.parameters = tuple(_parameter(symbol, uses) for symbol in parameters)
        lasts = [d.last for parameter in self.parameters for d in parameter.dimensions if d.last]
        inferred = {name: s for last in lasts for name, s in free_symbols(last).items() if not s.indices}
        self.sizes = tuple(symbol for name, symbol in inferred.items() if name not in names)
        """The integers that are no parameters, but follow from the lengths of the arrays."""
        if missing := [label(name) for name in symbols if name not in names and name not in inferred]:
            raise ValueError(f"the formula also needs {', '.join(missing)} among its parameters")

    def solve_sizes(self, shapes: Sequence[tuple[int, ...]], given: Mapping[str, int]) -> dict[str, int]:
        """The sizes under which the parameters have these shapes; `given` are the whole-number parameters."""
        sizes = dict(given)
        pending = [
            (parameter, dimension.last, length + dimension.first - 1)
            for parameter, shape in zip(self.parameters, shapes, strict=True)
            for dimension, length in zip(parameter.dimensions, shape, strict=True)
            if dimension.last is not None
        ]
        while pending:
            waiting = [equation for equation in pending if not _settle(sizes, *equation)]
            if len(waiting) == len(pending):
                unknown = ", ".join(plain(size) for size in self.sizes if size.name not in sizes)
                raise ValueError(
                    f"the shapes of the arrays do not determine {unknown}: add it as a parameter"
                )
            pending = waiting
        return sizes


def whole_value(size: Expr, sizes: Mapping[str, int]) -> int | None:
    value = rational_value(substitute(size, {name: x.wrap(number) for name, number in sizes.items()}))
    return None if value is None else int(value)


def _settle(sizes: dict[str, int], parameter: Parameter, size: Expr, found: int) -> bool:
    """Solve `size = found` for its one unknown, or check it. False if it must wait for other equations."""
    unknown = [name for name in free_symbols(size) if name not in sizes]
    if len(unknown) > 1:
        return False
    for name in unknown:
        at_zero, at_one = (whole_value(size, {**sizes, name: number}) for number in (0, 1))
        if at_zero is None or at_one is None or at_zero == at_one:
            return False
        sizes[name] = (found - at_zero) // (at_one - at_zero)
    expected = whole_value(size, sizes)
    if expected != found:
        raise ValueError(f"{parameter.label} has {found} entries along {plain(size)}, which is {expected}")
    return True


def _parameter(symbol: x.Symbol, uses: list[tuple[x.Symbol, _Ranges]]) -> Parameter:
    own = [(use, ranges) for use, ranges in uses if use.name == symbol.name]
    extents = [[_extent(use.indices[k], ranges) for use, ranges in own] for k in range(len(symbol.indices))]
    sides = [Dimension(1, size) for size in shape_of(symbol) if size != ONE]
    return Parameter(symbol, (*map(_dimension, extents), *sides))


def _family_uses(expr: Expr, ranges: _Ranges) -> Iterator[tuple[x.Symbol, _Ranges]]:
    if isinstance(expr, x.Symbol) and expr.indices:
        yield expr, ranges
    if isinstance(expr, x.Ranged):
        ranges = (*ranges, (expr.variable.name, expr.lower, expr.upper))
    elif isinstance(expr, x.Stack):
        ranges = (*ranges, (expr.variable.name, ONE, expr.size))
    for child in expr.children:
        yield from _family_uses(child, ranges)


def _extent(index: Expr, ranges: _Ranges) -> tuple[Expr, Expr, bool]:
    """The least and greatest value of a linear index, and whether it runs over a range at all."""
    least = greatest = index
    for name, lower, upper in reversed(ranges):
        least = substitute(least, {name: upper if _slope(least, name) < 0 else lower})
        greatest = substitute(greatest, {name: lower if _slope(greatest, name) < 0 else upper})
    return least, greatest, least is not index


def _slope(index: Expr, name: str) -> float:
    form = linear_form(index)
    return float(
        sum(weight for part, weight in form.items() if isinstance(part, x.Symbol) and part.name == name)
    )


def _dimension(extents: list[tuple[Expr, Expr, bool]]) -> Dimension:
    """From 1, or from the lowest index that is used if that is less, up to the highest."""
    starts = [form.get(ONE, 0) for least, _, _ in extents if (form := linear_form(least)).keys() <= {ONE}]
    # A free index, as in x[k] beside a sum over x[n], says nothing about the length.
    ends = [end for _, end, runs in extents if runs or rational_value(end) is not None]
    highest = (end for end in ends if _is_size(end) and all(_at_least(end, other) for other in ends))
    return Dimension(int(min([1, *starts])), next(highest, None))


def _is_size(expr: Expr) -> bool:
    return all(is_whole(symbol) and not symbol.indices for symbol in free_symbols(expr).values())


def _at_least(first: Expr, second: Expr) -> bool:
    """For all sizes, each of which is 1 or more."""
    form = linear_form(first - second)
    return sum(form.values()) >= 0 and all(weight > 0 for part, weight in form.items() if part != ONE)
