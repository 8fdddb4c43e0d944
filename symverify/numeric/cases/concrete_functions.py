"""Concrete functions of a given class, as trees in which the free choices are symbols with bounds."""

from __future__ import annotations

import enum
from collections.abc import Iterator, Sequence
from functools import reduce

from symverify.core import expr as x
from symverify.core.expr import Domain, Expr, Property, Symbol
from symverify.core.plaintext import plain_text
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.traverse import contains, free_symbols, substitute
from symverify.numeric.cases.function_classes import Aspect, Limitation
from symverify.numeric.points.kinds import WHOLE

_PLACES = (Aspect.LEAST_AT, Aspect.GREATEST_AT, Aspect.LEVEL_AT)
_OF_SLOPE = (Aspect.STEEPEST, Aspect.RISING, Aspect.FALLING)


class Profile(enum.Enum):
    """In the order in which they are tried."""

    QUADRATIC = enum.auto()
    """Where the slope is limited: a hyperbola along one direction."""
    HYPERBOLA = enum.auto()
    STEEPEST = enum.auto()
    """The tight case of the upper limit, such as `L t²/2`."""
    WAVE = enum.auto()
    HUBER = enum.auto()
    """As curved as it may be near its centre, and as flat further out: the worst case of gradient descent."""
    FLATTEST = enum.auto()

    @property
    def is_tight(self) -> bool:
        return self in (Profile.STEEPEST, Profile.FLATTEST)


class FunctionClass:
    """All that limits one function. Its other arguments are indices, or only shift it."""

    def __init__(self, call: x.Apply, position: int) -> None:
        self.call, self.position = call, position
        self.parameters = tuple(
            Symbol(
                "{t}" if place == position else f"{{u}}_{{{place + 1}}}",
                (),
                shape_of(argument),
                _domain(argument),
            )
            for place, argument in enumerate(call.arguments)
        )
        self.variable = self.parameters[position].replace(domain=Domain.REAL)
        self.others = [one for place, one in enumerate(self.parameters) if place != position]
        self.indices = tuple(one for one in self.others if one.domain in WHOLE)
        self.limitations: list[Limitation] = []
        self.label = plain_text(call.name.partition("(")[0].partition("_")[0].partition("#")[0])

    def admit(self, limitation: Limitation, quantified: frozenset[str]) -> bool:
        """False if it is about another argument, or about some values only of the others."""
        arguments = [one for place, one in enumerate(limitation.call.arguments) if place != self.position]
        names = {
            one.name: own for one, own in zip(arguments, self.others, strict=False) if isinstance(one, Symbol)
        }
        if limitation.position != self.position or len(names) != len(self.others):
            return False
        value = substitute(limitation.value, {name: own for name, own in names.items() if name in quantified})
        used = free_symbols(value).keys()
        if used & (quantified - names.keys()) or used & {
            one.name for one in self.others if one not in self.indices
        }:
            return False
        if contains(value, x.Random):
            return False
        self.limitations.append(limitation._replace(value=value))
        return True

    def of(self, *aspects: Aspect) -> list[Limitation]:
        return [one for one in self.limitations if one.aspect in aspects]

    @property
    def is_bounded(self) -> bool:
        """Whether only its values and its direction are limited, and so that it cannot grow both ways."""
        aspects = {one.aspect for one in self.limitations}
        return len(aspects) > 1 and aspects <= {Aspect.FLOOR, Aspect.CEILING, Aspect.RISING, Aspect.FALLING}

    @property
    def is_narrowed(self) -> bool:
        """Whether our functions of this class are all constant, or all ignore their other arguments."""
        is_low, is_high = self.of(Aspect.LEAST_AT, Aspect.FLOOR), self.of(Aspect.GREATEST_AT, Aspect.CEILING)
        is_monotone = self.of(Aspect.RISING, Aspect.FALLING) and (is_low or is_high or self.of(*_PLACES))
        is_constant = bool((is_low and is_high) or is_monotone) and not self.is_bounded
        return is_constant or bool(self.of(*_PLACES) and len(self.others) > len(self.indices))

    def hidden(self, role: str, shape: x.Shape = x.SCALAR, properties: Property = Property.NONE) -> Symbol:
        """A free choice. The members of a family of functions choose apart.

        The braces print nothing, and keep its name apart from the document's.
        """
        name = f"{{{role}}}_{{{self.label}{''.join(',#' for _ in self.indices)}}}"
        return Symbol(name, self.indices, shape, properties=properties)

    @property
    def centre(self) -> Expr:
        """Where it is least, greatest or level."""
        named = [one.value for one in self.of(*_PLACES)]
        return named[0] if named else self.hidden("m", self.variable.shape)


def _domain(argument: Expr) -> Domain:
    return Domain.INTEGER if isinstance(argument, Symbol) and argument.domain in WHOLE else Domain.REAL


class ConcreteFunction:
    """`definition` is of the class wherever the `facts` hold."""

    def __init__(self, limits: FunctionClass, profile: Profile) -> None:
        self.limits, self.profile = limits, profile
        self.facts: list[Expr] = []
        self.is_convex_at_centre = bool(limits.of(Aspect.LEAST_AT, Aspect.FLOOR))
        self.is_concave_at_centre = bool(limits.of(Aspect.GREATEST_AT, Aspect.CEILING))
        self.is_centred = self.is_convex_at_centre or self.is_concave_at_centre or bool(limits.of(*_PLACES))
        self.offset = self._offset()
        if not is_scalar(limits.call):
            terms = [self._mapping()]
        elif limits.is_bounded:
            terms = [self._bounded()]
        else:
            terms = [*(self._of_limited_slope() if limits.of(*_OF_SLOPE) else self._curved()), *self._level()]
        places = [one.value for one in limits.of(Aspect.LEAST_AT, Aspect.GREATEST_AT)]
        self.facts += [x.Relation(place, "=", limits.centre) for place in places if place != limits.centre]
        self.facts = [x.for_every(fact, *limits.indices) for fact in self.facts]
        parameters = tuple(limits.variable if one not in limits.others else one for one in limits.parameters)
        self.definition = x.Definition(limits.call.name, parameters, reduce(Expr.__add__, terms))

    def _offset(self) -> Expr:
        limits = self.limits
        offset: Expr = limits.variable
        if limits.of(*_PLACES) or not self.profile.is_tight:
            offset = offset - limits.centre
        for other in () if limits.of(*_PLACES) or self.profile.is_tight else limits.others:
            if other not in limits.indices:
                offset = offset - limits.hidden("v", limits.variable.shape) * _total(other)
        return offset

    def _between(
        self, value: Expr, lower: Sequence[Limitation], upper: Sequence[Limitation], scale: Expr = x.ONE
    ) -> Expr:
        for one in (*lower, *upper):
            sign: x.Sign = (
                (">" if one.is_strict else ">=") if one in lower else ("<" if one.is_strict else "<=")
            )
            if one.value != value or one.is_strict:
                self.facts.append(x.Relation(value, sign, one.value if scale == x.ONE else one.value * scale))
        return value

    def _curvature_limits(self, keeps_its_extreme: bool = True) -> tuple[list[Limitation], list[Limitation]]:
        lower, upper = self.limits.of(Aspect.LEAST_CURVATURE), self.limits.of(Aspect.MOST_CURVATURE)
        is_strict = any(one.is_strict for one in self.limits.of(*_PLACES))
        flat = Limitation(self.limits.call, 0, Aspect.LEVEL_AT, x.ZERO, is_strict)
        if keeps_its_extreme:
            lower += [flat] * self.is_convex_at_centre
            upper += [flat._replace(position=1)] * self.is_concave_at_centre
        return lower, upper

    def _curved(self) -> Iterator[Expr]:
        limits, profile, offset = self.limits, self.profile, self.offset
        lower, upper = self._curvature_limits(profile is not Profile.WAVE)
        self.facts += [x.Relation(low.value, "<=", high.value) for low in lower for high in upper]
        if profile.is_tight:
            end = _tight_end(upper if profile is Profile.STEEPEST else lower)
            curvature = end if end and end != x.ZERO else limits.hidden("a")
            yield self._between(curvature, lower, upper) * _squared(offset) / 2
            return
        is_vector = x.ONE in limits.variable.shape and limits.variable.shape.rows != x.ONE
        if is_vector:
            size = limits.variable.shape.rows
            offset = limits.hidden("Q", x.Shape(size, size), Property.ORTHOGONAL) * offset
        if profile is Profile.QUADRATIC:
            curvatures = self._between(limits.hidden("a", limits.variable.shape), lower, upper)
            yield _total(x.Hadamard(curvatures, x.Hadamard(offset, offset))) / 2
        else:
            # The curvature of the bump lies between 0 and 1, so that of the whole lies between these two.
            ends = [_tight_end(lower), _tight_end(upper)] if profile is Profile.HUBER else [None, None]
            far, near = (
                self._between(end or limits.hidden(role), lower, upper)
                for end, role in zip(ends, "ab", strict=True)
            )
            yield far * _squared(offset) / 2 + (near - far) * _total(_bump(profile, offset))
            for way, applies in ((1, self.is_convex_at_centre), (-1, self.is_concave_at_centre)):
                if profile is Profile.WAVE and applies:
                    self.facts += [x.Relation(near, ">" if way > 0 else "<", bound) for bound in (far, -far)]
        if not self.is_centred:
            yield _total(x.Hadamard(limits.hidden("g", limits.variable.shape), limits.variable))

    def _of_limited_slope(self) -> Iterator[Expr]:
        """A bend of slope at most `|b|`, along one direction or in all, plus a line of slope `g`."""
        limits, profile = self.limits, self.profile
        lower, upper = self._curvature_limits()
        steepest, is_monotone = limits.of(Aspect.STEEPEST), bool(limits.of(Aspect.RISING, Aspect.FALLING))
        # Its curvature tends to 0 far out.
        least, most = ([one._replace(is_strict=False) for one in ends] for ends in (lower, upper))
        self._between(x.ZERO, least, most)
        self._between(x.ZERO, (), steepest)
        along = self.offset
        if not is_scalar(along):
            direction = limits.hidden("q", limits.variable.shape)
            self.facts.append(x.Relation(x.Norm(direction), "=", x.ONE))
            along = _total(x.Hadamard(direction, along))
        is_strict = any(one.is_strict for one in (*lower, *upper))
        if profile.is_tight and steepest and not is_strict:
            slope = self._between(steepest[0].value, (), steepest)
            if not self.is_centred and (is_monotone or profile is Profile.FLATTEST or upper):
                self.facts += [x.Relation(slope, "=", x.ZERO)] * bool(
                    limits.of(Aspect.RISING) and limits.of(Aspect.FALLING)
                )
                yield (-slope if limits.of(Aspect.FALLING) else slope) * along
                return
            if not upper and not is_monotone:
                yield slope * x.Norm(self.offset)
                return
        width, bend = limits.hidden("w"), limits.hidden("b")
        self.facts.append(x.Relation(width, ">", x.ZERO))
        self._between(bend, lower, upper, width)
        if profile is Profile.HUBER and not is_strict:
            yield bend * width * _bump(profile, along / width)
        elif profile is Profile.WAVE and not (lower or upper):
            yield bend * width * x.call("sin", along / width) if not self.is_centred else x.ZERO
        else:
            distance = _squared(self.offset if profile is Profile.HYPERBOLA or is_strict else along)
            yield bend * (x.Root(width**2 + distance) - width)
        slope, size = x.ZERO if self.is_centred else limits.hidden("g"), x.call("abs", bend)
        self._between(size, (), steepest)
        self._between(size + x.call("abs", slope), (), steepest)
        self._between(slope, [one._replace(value=size) for one in limits.of(Aspect.RISING)], ())
        self._between(slope, (), [one._replace(value=-size) for one in limits.of(Aspect.FALLING)])
        yield slope * along

    def _bounded(self) -> Expr:
        """A wave or a step from one value to another."""
        limits = self.limits
        floors, ceilings = limits.of(Aspect.FLOOR), limits.of(Aspect.CEILING)
        first, last = (self._between(limits.hidden(role), floors, ceilings) for role in "ab")
        rising, falling = ([one._replace(value=first) for one in limits.of(way)] for way in _OF_SLOPE[1:])
        self._between(last, rising, falling)
        t = _total(self.offset)
        is_wave = self.profile in (Profile.QUADRATIC, Profile.WAVE) and not (rising or falling)
        return first + (last - first) * (x.call("sin", t) ** 2 if is_wave else x.call("sigmoid", t))

    def _level(self) -> Iterator[Expr]:
        floors, ceilings = self.limits.of(Aspect.FLOOR), self.limits.of(Aspect.CEILING)
        if floors or ceilings or not self.profile.is_tight:
            yield self._between(self.limits.hidden("c"), floors, ceilings)

    def _mapping(self) -> Expr:
        """A Lipschitz map between vectors."""
        limits, shape = self.limits, x.Shape(self.limits.call.shape.rows, self.limits.variable.shape.rows)
        turn, factor = limits.hidden("Q", shape), limits.hidden("a")
        self._between(x.call("abs", factor), (), limits.of(Aspect.STEEPEST))
        # For a matrix of any shape, the stated bounds read this as orthonormal rows or columns.
        turn = turn.replace(properties=Property.ORTHOGONAL)
        inner = (
            self.offset
            if self.profile.is_tight or self.profile is Profile.QUADRATIC
            else x.call("sin", self.offset)
        )
        return factor * (turn * inner) + limits.hidden("c", limits.call.shape)


def _tight_end(limits: list[Limitation]) -> Expr | None:
    """The one that is likely to bind: a name before 0, and 0 before a negative."""
    values = [one.value for one in limits if not one.is_strict]
    return min(values, key=lambda value: (isinstance(value, x.Neg), value == x.ZERO), default=None)


def _bump(profile: Profile, t: Expr) -> Expr:
    """Entry by entry. It is least at 0, and its curvature lies between 0 and 1."""
    square = x.Hadamard(t, t) if not is_scalar(t) else t**2
    if profile is Profile.WAVE:
        return square / 4 + (_ones(t) - x.call("cos", t)) / 2
    if profile is Profile.HUBER:
        clipped = x.call("max", x.call("min", t, 1), -1)
        return x.Hadamard(clipped, t - clipped / 2)
    return x.call("exp", x.call("log", _ones(t) + square) / 2) - _ones(t)


def _ones(like: Expr) -> Expr:
    return x.ONE if is_scalar(like) else x.Filled(1, shape_of(like))


def _squared(offset: Expr) -> Expr:
    return offset**2 if is_scalar(offset) else x.Norm(offset) ** 2


def _total(entries: Expr) -> Expr:
    if is_scalar(entries):
        return entries
    rows, columns = shape_of(entries)
    left = x.Transpose(x.Filled(1, x.vector(rows))) * entries
    return left if columns == x.ONE else left * x.Filled(1, x.vector(columns))
