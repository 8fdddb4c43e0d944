"""The expression tree: an immutable record of what was written. Building a node never simplifies.

Every value is a matrix: a scalar is 1 by 1 and a vector is a column. Entries count from 1.

A *name* is LaTeX with one `#` for each index or argument, such as `x`, `r_{#}` or `\\sigma(#)`. Two
variables are the same when their names are, so `x` and `x_{#}` are unrelated.

The nodes under "Notation" only record how something was written; `unfold` removes them before a
judge sees the tree.
"""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from operator import is_
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar, dataclass_transform

from symverify.core.source import Span

_Node = TypeVar("_Node", bound="type[Expr]")


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def _node(cls: _Node) -> _Node:
    # Without a docstring, `dataclass` spends most of its time making one.
    cls.__doc__ = cls.__doc__ or cls.__name__
    # Frozen for the type checker alone: a frozen instance takes three times as long to build.
    dataclass(eq=False, repr=False)(cls)
    cls.field_names = tuple(name for name in cls.__dataclass_fields__ if name not in ("span", "field_names"))
    return cls


class _Children:
    """Stores its answer on the node under the same name, so that a later look-up costs no call."""

    def __get__(self, node: Expr | None, _: type | None = None) -> tuple[Expr, ...]:
        if node is None:
            return ()
        found = node.__dict__["children"] = tuple(_expressions_in(node._values(), []))
        return found


@_node
class Expr:
    """Equality, hashing and `repr` ignore `span`; `repr` is the same in every process."""

    field_names: ClassVar[tuple[str, ...]] = ()
    span: Span | None = field(default=None, kw_only=True)

    children = _Children()
    """The direct subexpressions, in the order that `map` visits them."""

    def _values(self) -> tuple[Any, ...]:
        stored = self.__dict__
        known: tuple[Any, ...] | None = stored.get("_fields")
        if known is None:
            known = stored["_fields"] = tuple([stored[name] for name in self.field_names])
        return known

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if type(other) is not type(self):
            return False
        mine, theirs = self.__dict__, other.__dict__
        if (mine.get("_hash") or hash(self)) != (theirs.get("_hash") or hash(other)):
            return False
        is_equal: bool = mine["_fields"] == theirs["_fields"]
        return is_equal

    def __hash__(self) -> int:
        known: int | None = self.__dict__.get("_hash")
        if known is None:
            known = self.__dict__["_hash"] = hash((type(self), self._values()))
        return known

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._values()))})"

    def __getstate__(self) -> dict[str, Any]:
        # A remembered hash is wrong in a process with another hash seed.
        stored, names = self.__dict__, ("span", *self.field_names)
        return stored if len(stored) == len(names) else {name: stored[name] for name in names}

    def replace(self, **changes: Any) -> Self:
        copy = object.__new__(type(self))
        stored, new = self.__dict__, copy.__dict__
        new["span"] = stored["span"]
        for name in self.field_names:
            new[name] = stored[name]
        new.update(changes)
        return copy

    def map(self, change: Callable[[Expr], Expr]) -> Self:
        """This node with `change` applied to each child; the same object if no child changed."""
        children = self.children
        if not children:
            return self
        changed = [change(child) for child in children]
        if all(map(is_, changed, children)):
            return self
        copy = object.__new__(type(self))
        new = copy.__dict__
        new["span"] = self.span
        new.update(zip(self.field_names, _refilled(self._values(), iter(changed)), strict=True))
        return copy

    def __add__(self, other: Operand) -> Expr:
        return Add((self, wrap(other)))

    def __radd__(self, other: Operand) -> Expr:
        return Add((wrap(other), self))

    def __sub__(self, other: Operand) -> Expr:
        return Add((self, Neg(wrap(other))))

    def __rsub__(self, other: Operand) -> Expr:
        return Add((wrap(other), Neg(self)))

    def __mul__(self, other: Operand) -> Expr:
        return Mul((self, wrap(other)))

    def __rmul__(self, other: Operand) -> Expr:
        return Mul((wrap(other), self))

    def __truediv__(self, other: Operand) -> Expr:
        return Div(self, wrap(other))

    def __rtruediv__(self, other: Operand) -> Expr:
        return Div(wrap(other), self)

    def __pow__(self, other: Operand) -> Expr:
        return Power(self, wrap(other))

    def __neg__(self) -> Expr:
        return Neg(self)


Operand = Expr | int | Fraction


def wrap(value: Operand) -> Expr:
    if isinstance(value, Expr):
        return value
    return Number(Fraction(value)) if value >= 0 else Neg(Number(Fraction(-value)))


def _expressions_in(values: tuple[Any, ...], found: list[Expr]) -> list[Expr]:
    for value in values:
        if isinstance(value, Expr):
            found.append(value)
        elif isinstance(value, tuple) and value and value is not SCALAR and not _is_scalar_shape(value):
            _expressions_in(value, found)
    return found


def _refilled(values: tuple[Any, ...], children: Iterator[Expr]) -> tuple[Any, ...]:
    """`values` with the next of `children` in place of each expression."""
    new = []
    for value in values:
        if isinstance(value, Expr):
            value = next(children)
        elif isinstance(value, tuple) and value and not _is_scalar_shape(value):
            value = _refilled(value, children)
        new.append(value)
    if all(map(is_, new, values)):
        return values
    return Shape(*new) if isinstance(values, Shape) else tuple(new)


def _is_scalar_shape(value: tuple[Any, ...]) -> bool:
    return type(value) is Shape and type(value[0]) is Number and value == SCALAR


# Leaves


@_node
class Number(Expr):
    """An exact rational. `decimals` counts the digits written after the point, if there was one."""

    value: Fraction
    decimals: int | None = None


@_node
class Constant(Expr):
    name: Literal["pi", "e", "i", "infinity"]


ZERO, ONE, TWO = (Number(Fraction(n)) for n in range(3))
PI, E, IMAGINARY_UNIT, INFINITY = Constant("pi"), Constant("e"), Constant("i"), Constant("infinity")


class Shape(NamedTuple):
    rows: Expr
    columns: Expr


SCALAR = Shape(ONE, ONE)


class Domain(enum.Enum):
    """The values of each entry. `NATURAL` starts at 1, and is the domain of sizes."""

    REAL = "real"
    COMPLEX = "complex"
    INTEGER = "integer"
    NATURAL = "natural"
    BINARY = "binary"


class Property(enum.Flag):
    NONE = 0
    SYMMETRIC = 1
    INVERTIBLE = 2
    ORTHOGONAL = 4
    DIAGONAL = 8
    POSITIVE_DEFINITE = 16
    POSITIVE_SEMIDEFINITE = 32
    IDEMPOTENT = 64

    def implied(self) -> Property:
        """These properties with all that follow from them."""
        found = self
        if self & (Property.POSITIVE_DEFINITE | Property.POSITIVE_SEMIDEFINITE | Property.DIAGONAL):
            found |= Property.SYMMETRIC
        if self & Property.POSITIVE_DEFINITE or Property.SYMMETRIC | Property.IDEMPOTENT in found:
            found |= Property.POSITIVE_SEMIDEFINITE
        if self & (Property.POSITIVE_DEFINITE | Property.ORTHOGONAL):
            found |= Property.INVERTIBLE
        return found


@_node
class Symbol(Expr):
    """A variable or, with `indices`, a member of a family that has a value at every integer."""

    name: str
    indices: tuple[Expr, ...] = ()
    shape: Shape = SCALAR
    domain: Domain = Domain.REAL
    properties: Property = Property.NONE


Law = Literal[
    "Arbitrary",
    "Normal",
    "Uniform",
    "Bernoulli",
    "Binomial",
    "Poisson",
    "Exponential",
    "Gamma",
    "Beta",
    "Laplace",
    "Cauchy",
]


@_node
class Random(Expr):
    """A random variable, with its law's `parameters` written at these `indices`.

    Variables with a named law are independent across names and indices, given the variables that their
    parameters mention. `Normal` takes a mean and a variance or covariance, of the variable's shape; the
    others are scalar. `Arbitrary` variables share one unknown joint law with all moments finite.
    """

    name: str
    indices: tuple[Expr, ...] = ()
    shape: Shape = SCALAR
    law: Law = "Arbitrary"
    parameters: tuple[Expr, ...] = ()


@_node
class Apply(Expr):
    """An arbitrary smooth function. Arguments beyond the name's `#` marks are real but not printed."""

    name: str
    arguments: tuple[Expr, ...]
    shape: Shape = SCALAR


@_node
class Const(Expr):
    """One `+ const`: a new term, free of the variables of interest."""


@_node
class BigO(Expr):
    """`O(variable ** order)` as the variable tends to 0."""

    variable: Symbol
    order: int


@_node
class Order(Expr):
    """A term of the size of `bound`, as the variable tends to `point` (which may be ∞) within the facts.

    `dots` end a series, and mean `o(bound)`: `bound` is the variable's power in the last term shown.
    """

    bound: Expr
    variable: Symbol
    point: Expr = ZERO
    kind: Literal["O", "o", "Theta", "Omega", "dots"] = "O"


# Arithmetic


@_node
class Add(Expr):
    terms: tuple[Expr, ...]


@_node
class Neg(Expr):
    operand: Expr


@_node
class Mul(Expr):
    """Taken from left to right: scaling where either side is a scalar, else the matrix product."""

    factors: tuple[Expr, ...]


@_node
class Div(Expr):
    """Division by a scalar."""

    numerator: Expr
    denominator: Expr


@_node
class Power(Expr):
    """A scalar power, or a whole power of a square matrix (-1 is its inverse).

    A negative base needs a whole exponent, or a literal fraction with an odd denominator.
    """

    base: Expr
    exponent: Expr


@_node
class Root(Expr):
    radicand: Expr
    degree: Expr = TWO


@_node
class Call(Expr):
    """A function of `functions.FUNCTIONS`, applied entry by entry; scalar arguments are broadcast."""

    function: str
    arguments: tuple[Expr, ...]


# Matrices


@_node
class Transpose(Expr):
    operand: Expr


@_node
class Trace(Expr):
    operand: Expr


@_node
class Determinant(Expr):
    operand: Expr


@_node
class Diag(Expr):
    """The diagonal matrix of a vector, or the diagonal of a square matrix as a vector."""

    operand: Expr


@_node
class Norm(Expr):
    """An entrywise norm (`F` is `2`, written for a matrix), or `op`, the largest singular value."""

    operand: Expr
    order: Literal["2", "F", "1", "inf", "op"] = "2"


@_node
class Hadamard(Expr):
    left: Expr
    right: Expr


@_node
class Kronecker(Expr):
    left: Expr
    right: Expr


@_node
class Vec(Expr):
    """The columns of a matrix, one below the other."""

    operand: Expr


@_node
class Eigenvalue(Expr):
    """The least or greatest one. It is defined only for a real symmetric matrix."""

    matrix: Expr
    which: Literal["min", "max"]


@_node
class Entry(Expr):
    """One entry (a vector's has `column=ONE`); `None` takes a whole row or column."""

    matrix: Expr
    row: Expr | None
    column: Expr | None = ONE


@_node
class Identity(Expr):
    size: Expr


@_node
class Filled(Expr):
    """A matrix or vector of zeros or of ones."""

    value: Literal[0, 1]
    shape: Shape


@_node
class Blocks(Expr):
    """A literal matrix, whose entries may be matrices."""

    rows: tuple[tuple[Expr, ...], ...]


# Statements


Sign = Literal["=", "!=", "<", "<=", ">", ">=", "propto", "approx", "preceq", "prec", "succeq", "succ"]


@_node
class Relation(Expr):
    """Between matrices, `=` and the orders hold entry by entry; `!=` means that some entry differs.

    The last four signs are the Loewner order, which `unfold` turns into the sign of an eigenvalue.
    """

    left: Expr
    sign: Sign
    right: Expr


@_node
class And(Expr):
    parts: tuple[Expr, ...]


@_node
class Or(Expr):
    parts: tuple[Expr, ...]


@_node
class Not(Expr):
    operand: Expr


@_node
class Has(Expr):
    matrix: Expr
    property: Property


@_node
class Independent(Expr):
    """Between random variables, or between `Outcome`s (then it holds under every density)."""

    left: tuple[Expr, ...]
    right: tuple[Expr, ...]
    given: tuple[Expr, ...] = ()


@_node
class Sample(Expr):
    """The statement that the draws of a family are mutually independent and, if `identical`, of one law.

    A draw is all the `members` at one index, such as `(x_i, y_i)`. The written index means nothing.
    """

    members: tuple[Random, ...]
    identical: bool = True


@_node
class Delta(Expr):
    left: Expr
    right: Expr


@_node
class Indicator(Expr):
    condition: Expr


@_node
class Cases(Expr):
    """The value of the first `(value, condition)` whose condition holds; `None` is "otherwise"."""

    branches: tuple[tuple[Expr, Expr | None], ...]


# Binders


@_node
class Binder(Expr):
    """`variable` is bound in `body` (and in a `where`), but not in the other fields."""

    body: Expr
    variable: Symbol


@_node
class Ranged(Binder):
    """The variable runs over the integers from `lower` to `upper`, either of which may be infinite."""

    lower: Expr
    upper: Expr
    where: Expr | None = None


@_node
class Sum(Ranged):
    pass


@_node
class Product(Ranged):
    pass


@_node
class Maximum(Ranged):
    pass


@_node
class Minimum(Ranged):
    pass


@_node
class ForAll(Ranged):
    """A statement for each index. Use `for_every` for the free index of a declaration."""


@_node
class Continuous(Binder):
    """The variable runs over all real scalars, vectors or matrices of its shape that satisfy `where`."""

    where: Expr | None = None


@_node
class Every(Continuous):
    """A statement that holds for each value of the variable."""


TraitKind = Literal["convex", "concave", "increasing", "decreasing", "smooth", "lipschitz", "strongly convex"]


@_node
class Trait(Continuous):
    """The statement that `body`, as a function of the variable, is of this kind.

    The last three kinds have a positive `constant`; `smooth` bounds the change of the gradient. Norms are
    Euclidean.
    """

    kind: TraitKind = "convex"
    constant: Expr | None = None
    strict: bool = False


@_node
class Optimum(Continuous):
    """`min` and `max` are defined where they are attained, and `argmin` and `argmax` at only one point."""

    kind: Literal["min", "max", "inf", "sup", "argmin", "argmax"] = "min"


@_node
class Stack(Binder):
    """The matrix whose row `variable`, from 1 to `size`, is `body`: a scalar or a row vector."""

    size: Expr


@_node
class Integral(Binder):
    """A definite integral. Each entry of a vector variable runs from `lower` to `upper`."""

    lower: Expr
    upper: Expr


@_node
class Total(Binder):
    """A sum or integral over all the values of a density's variable."""

    integral: bool = False


@_node
class Limit(Binder):
    point: Expr
    side: Literal["both", "+", "-"] = "both"


@_node
class At(Binder):
    """`body` evaluated where the variable is `value`, after any derivative in it has been taken."""

    value: Expr


# Calculus and probability


@_node
class Derivative(Expr):
    """A derivative, gradient or Jacobian; see `shapes` for the layout, which `transposed` flips.

    Once unfolded, `variable` is a `Symbol` or one `Entry` of one. As written it may also be a
    transposed vector, a square, a defined name or a random variable.
    """

    body: Expr
    variable: Expr
    transposed: bool = False


@_node
class Antiderivative(Expr):
    body: Expr
    variable: Symbol


@_node
class Expectation(Expr):
    """The mean over every `Random` in `body`, conditional on the random variables in `given`.

    As written, `given` may also hold events, which are statements, and a `Past`.
    """

    body: Expr
    given: tuple[Expr, ...] = ()


@_node
class NormalDensity(Expr):
    point: Expr
    mean: Expr
    covariance: Expr


@_node
class Outcome(Expr):
    """The event that a density's `variable` takes `value`, usually the symbol of the same name."""

    variable: str
    value: Expr


@_node
class Density(Expr):
    """A marginal or conditional of the positive joint distribution `name`, smooth in `parameters`."""

    name: str
    of: tuple[Outcome, ...]
    given: tuple[Outcome, ...] = ()
    parameters: tuple[Expr, ...] = ()


# Notation


@dataclass(frozen=True)
class Definition:
    """`name := body`. Other variables in the body mean whatever they mean where the name is used."""

    name: str
    parameters: tuple[Symbol, ...]
    body: Expr


@_node
class Use(Expr):
    definition: Definition
    arguments: tuple[Expr, ...] = ()


@_node
class Prime(Expr):
    """`f'(a)` or `(∇f)(a)`: `call` is an `Apply`, `Use` or `Call`, differentiated by its last argument."""

    call: Expr
    order: int = 1


@_node
class Covariance(Expr):
    """A covariance or, without `right`, a variance."""

    left: Expr
    right: Expr | None = None
    given: tuple[Expr, ...] = ()


@_node
class Mean(Expr):
    """The expectation of `body` under a density, whose `of` values are the symbols that it binds."""

    body: Expr
    under: Density


@_node
class Divergence(Expr):
    """The Kullback–Leibler divergence of `right` from `left`."""

    left: Density
    right: Density


@_node
class Inner(Expr):
    """The inner product of two real vectors, or of two matrices entry by entry."""

    left: Expr
    right: Expr


@_node
class SingularValue(Expr):
    """The root of an extreme eigenvalue of `AᵀA`."""

    matrix: Expr
    which: Literal["min", "max"]


@_node
class Event(Expr):
    """A named event: a statement of which nothing is known. `Not`, `And` and `Or` combine events."""

    name: str
    indices: tuple[Expr, ...] = ()


@_node
class Exists(Ranged):
    """A statement for at least one index: the union of events."""


@_node
class Probability(Expr):
    """Of a statement about random variables. `given` is as in `Expectation`."""

    event: Expr
    given: tuple[Expr, ...] = ()


@_node
class Past(Expr):
    """In a `given`: all that has happened so far, such as `F_k`, which settles the variables in `known`."""

    name: str
    indices: tuple[Expr, ...] = ()
    known: tuple[Expr, ...] = ()


@_node
class PlusMinus(Expr):
    """`±operand`, or `∓operand` if `flipped`. A relation holds with all upper and with all lower signs."""

    operand: Expr
    flipped: bool = False


@_node
class OneOf(Expr):
    """The right side of `=` when the left is one of these scalars. One with a `PlusMinus` counts as two."""

    values: tuple[Expr, ...]


@_node
class Unit(Expr):
    """A factor of a number: a key of `units.UNITS`, or any other word for what is counted."""

    name: str


def is_statement(expr: Expr) -> bool:
    if isinstance(expr, Use):
        return is_statement(expr.definition.body)
    return isinstance(
        expr, (Relation, And, Or, Not, Has, Independent, Sample, ForAll, Exists, Every, Trait, Event)
    )


def call(function: str, *arguments: Operand) -> Call:
    return Call(function, tuple(map(wrap, arguments)))


def for_every(statement: Expr, *indices: Symbol) -> Expr:
    for index in reversed(indices):
        statement = ForAll(statement, index, Neg(INFINITY), INFINITY)
    return statement


def vector(size: Expr) -> Shape:
    return Shape(size, ONE)
