"""Polynomials, their atoms, and the protocol that each kind of atom follows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import repeat
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar, dataclass_transform

from symverify.core.limits import NUMBER_BITS, OverBudgetError
from symverify.prove.form.workspace import NoRuleError, current, spend

Rational = int | Fraction
_T = TypeVar("_T")

Signs = int
"""The signs that a value may have, as a union of the bits below."""
NEGATIVE, NULL, POSITIVE = 1, 2, 4
NONNEGATIVE, NONPOSITIVE, NONZERO = NULL | POSITIVE, NULL | NEGATIVE, NEGATIVE | POSITIVE
ANY_SIGN = NEGATIVE | NULL | POSITIVE

INTEGER, REAL = "#integer", "#real"


class Range(NamedTuple):
    """The integers between the bounds, the reals strictly between them, or a density's variable by name."""

    sort: str
    lower: Poly | None = None
    upper: Poly | None = None

    def map(self, change: Callable[[Poly], Poly]) -> Range:
        """With `change` applied to each end that exists."""
        return Range(self.sort, *(None if end is None else change(end) for end in (self.lower, self.upper)))


class Variable(int):
    """An index or another bound variable. Like `Head` it is an `int`, so that tuples of them sort fast."""

    range: Range


def fresh_variable(span: Range) -> Variable:
    variable = Variable(next(current().serials))
    variable.range = span
    return variable


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
class _Interned(type):
    """Makes frozen dataclasses whose equal values are one object, which is quick to hash and compare."""

    def __init__(cls, *definition: Any) -> None:
        super().__init__(*definition)
        cls.__doc__ = cls.__doc__ or cls.__name__  # Else `dataclass` spends most of its time making one.
        if cls.__annotations__:
            dataclass(frozen=True, eq=False)(cls)  # type: ignore[arg-type]
        cls._only = None if cls.__match_args__ else super().__call__()  # type: ignore[attr-defined]

    def __call__(cls, *values: Any, **named: Any) -> Any:
        if cls._only is not None:
            return cls._only
        # A field may hold a form, so the table must not outlive the workspace.
        kinds, call = current().kinds, (cls, values, *named.items())
        kind = kinds.get(call)
        if kind is None:
            new = super().__call__(*values, **named)
            kind = kinds[call] = kinds.setdefault((cls, tuple(vars(new).values())), new)
        return kind


class _once(Generic[_T]):
    """`functools.cached_property`, without the lock that makes it slow before Python 3.12."""

    def __init__(self, compute: Callable[[Any], _T]) -> None:
        self.compute = compute
        self.name = compute.__name__

    def __get__(self, instance: Any, owner: type) -> _T:
        value = self.compute(instance)
        setattr(instance, self.name, value)
        return value


class Kind(metaclass=_Interned):
    """What an atom means. A subclass's fields tell its atoms apart, and its methods are its rules."""

    reducible: ClassVar[bool] = False
    continuous: ClassVar[bool] = True
    """Whether the atom is a continuous function of its operands, wherever it is defined."""
    is_member: ClassVar[bool] = False
    """Whether the atom is an entry of a variable, whose operands are indices."""

    def build(self, *operands: Poly) -> Poly:
        """The normal form of this function of `operands`."""
        from symverify.prove.form import atoms

        return atoms.make(self, *operands)

    def rebuild(self, atom: Atom, change: Callable[[Poly], Poly]) -> Poly:
        return self.build(*map(change, atom.operands))

    def reduced(self, atom: Atom, exponent: Rational) -> Poly | None:
        """A simpler form of a power of the atom; asked only if `reducible`."""
        return None

    def derive(self, atom: Atom, derivative: Callable[[Poly], Poly]) -> Poly:
        if atom.head.bound or len(atom.operands) != 1:
            raise NoRuleError("there is no rule for this derivative")
        return self.slope(atom.operands[0]) * derivative(atom.operands[0])

    def slope(self, operand: Poly) -> Poly:
        raise NoRuleError("there is no rule for this derivative")

    def summed(self, variable: Variable, monomial: Monomial) -> Poly | None:
        """The sum of a monomial that holds this kind over all of a density's variable, if it has a rule."""
        return None

    def signs(self, atom: Atom) -> Signs:
        return ANY_SIGN

    def bounds(self, atom: Atom) -> Iterable[tuple[Poly, Signs]]:
        """Forms that are linear in the atom, with their signs."""
        return ()

    def is_whole(self, atom: Atom) -> bool:
        return False

    def is_defined(self, atom: Atom) -> bool:
        """Whether the atom is known to be defined, given that its operands are."""
        return True

    def enclose(self, *operands: Any) -> Any:
        """A ball around the value, given balls around the operands; `None` if it is not a number."""
        return None


class Head(int):
    """An atom closed over its variables: `operands` use placeholders, first the free ones, then the bound."""

    def __new__(cls, serial: int, *_: Any) -> Head:
        return super().__new__(cls, serial)

    def __init__(
        self,
        serial: int,
        kind: Kind,
        operands: tuple[Poly, ...],
        arity: int,
        bound: int = 0,
        symmetries: tuple[tuple[int, ...], ...] = (),
    ) -> None:
        self.kind = kind
        self.operands = operands
        self.arity = arity
        self.bound = bound
        self.symmetries = symmetries
        """The reorderings of the arguments that keep the value; empty if there is only the identity."""
        self.kinds: frozenset[Kind] = frozenset([kind]).union(*[operand.kinds for operand in operands])
        """Its own kind and every kind inside it."""
        self.atoms: dict[tuple[Variable, ...], Atom] = {}

    def at(self, arguments: tuple[Variable, ...]) -> Atom:
        """The one object for this atom, which remembers what is worked out about it."""
        atom = self.atoms.get(arguments)
        if atom is None:
            least = arguments
            if self.symmetries:
                least = min([tuple([arguments[position] for position in order]) for order in self.symmetries])
            atom = self.atoms.get(least)
            if atom is None:
                atom = self.atoms[least] = tuple.__new__(Atom, (self, least))
                atom.kind = self.kind
            self.atoms[arguments] = atom
        return atom


PLACEHOLDERS = tuple(Variable(-position) for position in range(1, 257))


class _Application(NamedTuple):
    head: Head
    arguments: tuple[Variable, ...]


class Atom(_Application):
    """A head applied to distinct variables. `Head.at` makes them."""

    kind: Kind

    @_once
    def operands(self) -> tuple[Poly, ...]:
        """For an atom that binds nothing; see `atoms.opened` for the others."""
        assert not self.head.bound
        names = dict(zip(PLACEHOLDERS, self.arguments, strict=False))
        return tuple([part.renamed(names) for part in self.head.operands])

    @_once
    def poly(self) -> Poly:
        reduced = self.kind.reduced(self, 1) if self.kind.reducible else None
        return self.alone if reduced is None else reduced

    @_once
    def alone(self) -> Poly:
        """As it stands, even if its first power reduces."""
        poly = Poly({((self, 1),): 1})
        poly.atom, poly.variables, poly.kinds = self, self.arguments, self.head.kinds
        return poly

    def renamed(self, names: Mapping[Variable, Variable]) -> Atom:
        head, old = self
        arguments = tuple(map(names.get, old, old))
        return head.atoms.get(arguments) or head.at(arguments)


Factor = tuple[Atom, Rational]
Monomial = tuple[Factor, ...]


class Poly:
    """Immutable. The order of `terms` depends only on how it was computed, never on a hash seed."""

    _hash: int | None = None

    def __init__(self, terms: dict[Monomial, Rational]) -> None:
        self.terms = terms

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __len__(self) -> int:
        return len(self.terms)

    def __iter__(self) -> Iterator[tuple[Monomial, Rational]]:
        return iter(self.terms.items())

    def __repr__(self) -> str:
        def shown(atom: Atom, exponent: Rational) -> str:
            inside = atom.head.operands if atom.head.bound else atom.operands
            at = list(map(int, atom.arguments)) if atom.head.bound or not inside else ""
            return f"{atom.kind}{list(inside) or ''}{at or ''}{'' if exponent == 1 else f'^{exponent}'}"

        return " + ".join(" ".join([str(c), *(shown(*factor) for factor in m)]) for m, c in self) or "0"

    @property
    def constant(self) -> Rational | None:
        """The value, if this is a rational number."""
        return self.terms.get(()) if len(self.terms) == 1 else None if self.terms else 0

    @property
    def offset(self) -> Rational:
        return self.terms.get((), 0)

    @_once
    def atom(self) -> Atom | None:
        """The atom, if this is exactly one."""
        if len(self.terms) == 1:
            [(monomial, coefficient)] = self.terms.items()
            if len(monomial) == 1 and coefficient == 1 and monomial[0][1] == 1:
                return monomial[0][0]
        return None

    @_once
    def atoms(self) -> tuple[Atom, ...]:
        return tuple({atom: None for monomial in self.terms for atom, _ in monomial})

    @_once
    def inner_atoms(self) -> tuple[Atom, ...]:
        """Those at every depth, inner ones first, but none under a binder."""
        found: list[Atom] = []
        for atom in self.atoms:
            for operand in () if atom.head.bound else atom.operands:
                found += operand.inner_atoms
            found.append(atom)
        return tuple(dict.fromkeys(found))

    @_once
    def variables(self) -> tuple[Variable, ...]:
        return tuple({v: None for monomial in self.terms for atom, _ in monomial for v in atom.arguments})

    @_once
    def kinds(self) -> frozenset[Kind]:
        """Every kind inside it, at any depth. Test membership only: the order differs from run to run."""
        return frozenset().union(*[atom.head.kinds for monomial in self.terms for atom, _ in monomial])

    @_once
    def outline(self) -> Poly:
        """With placeholders for its `variables`, in their order."""
        if self.atom is not None:
            return self.atom.head.at(PLACEHOLDERS[: len(self.variables)]).alone
        if len(self.variables) > len(PLACEHOLDERS):
            raise OverBudgetError("a term has too many indices")
        return self.renamed(dict(zip(self.variables, PLACEHOLDERS, strict=False)))

    def has(self, wanted: type[Kind] | tuple[type[Kind], ...]) -> bool:
        return any(map(isinstance, self.kinds, repeat(wanted)))

    @property
    def leading(self) -> Rational:
        """The coefficient of a first term, chosen so that renaming variables seldom changes it."""
        return self.terms[min(self.terms, key=lambda m: ([(a.head, e) for a, e in m], m))]

    def renamed(self, names: Mapping[Variable, Variable]) -> Poly:
        """`names` must keep distinct variables distinct."""
        if not self.variables:
            return self
        if self.atom is not None:
            return self.atom.renamed(names).alone
        spend(len(self.terms))
        return Poly({renamed_monomial(monomial, names): value for monomial, value in self.terms.items()})

    def __add__(self, other: Poly | Rational) -> Poly:
        return total((self, as_poly(other)))

    __radd__ = __add__

    def __neg__(self) -> Poly:
        return Poly({monomial: -value for monomial, value in self.terms.items()})

    def __sub__(self, other: Poly | Rational) -> Poly:
        return total((self, -other if isinstance(other, Poly) else as_poly(-other)))

    def __rsub__(self, other: Rational) -> Poly:
        return -self + other

    def __mul__(self, other: Poly | Rational) -> Poly:
        if not isinstance(other, Poly):
            return self._scaled(other)
        first, second = self.terms, other.terms
        if not first or not second:
            return ZERO
        if len(second) == 1 and () in second:
            return self._scaled(second[()])
        if len(first) == 1 and () in first:
            return other._scaled(first[()])
        spend(len(first) * len(second))
        return total([product(m + n, c * d) for m, c in first.items() for n, d in second.items()])

    def _scaled(self, scale: Rational) -> Poly:
        if scale == 1:
            return self
        return Poly({m: _plain(value * scale) for m, value in self.terms.items()}) if scale else ZERO

    __rmul__ = __mul__

    def __truediv__(self, other: Poly | Rational) -> Poly:
        return self if other == 1 else self * as_poly(other) ** -1

    def __rtruediv__(self, other: Rational) -> Poly:
        return self**-1 * other

    def __pow__(self, exponent: Rational) -> Poly:
        """A fractional exponent promises that the base is not negative."""
        if exponent == 1:
            return self
        if exponent.denominator != 1 or (exponent < 0 and not self.constant):
            from symverify.prove.form import powers

            return powers.power(self, exponent)
        if len(self) == 1:
            [(monomial, coefficient)] = self
            return product([(a, e * exponent) for a, e in monomial], whole_power(coefficient, int(exponent)))
        if not self:
            return ZERO if exponent else ONE
        result = ONE
        for _ in range(int(exponent)):
            result *= self
        return result


ZERO, ONE = Poly({}), Poly({(): 1})


def as_poly(value: Poly | Rational) -> Poly:
    if isinstance(value, Poly):
        return value
    return Poly({(): _plain(value)}) if value else ZERO


def _plain(value: Rational) -> Rational:
    """A whole `Fraction` is many times slower than an `int` to hash and to compute with."""
    return value.numerator if value.denominator == 1 else value


def whole_power(base: Rational, exponent: int) -> Rational:
    if ((base.numerator * base.denominator).bit_length() - 1) * abs(exponent) > NUMBER_BITS:
        raise OverBudgetError(f"it needs a number of over {NUMBER_BITS:,} bits")
    result: Rational = (
        base ** abs(exponent) if exponent >= 0 or base in (1, -1) else Fraction(base) ** exponent
    )
    return result


def renamed_monomial(monomial: Monomial, names: Mapping[Variable, Variable]) -> Monomial:
    factors, new = [], names.get
    for atom, exponent in monomial:
        head, old = atom
        if old:
            arguments = tuple(map(new, old, old))
            atom = head.atoms.get(arguments) or head.at(arguments)
        factors.append((atom, exponent))
    factors.sort()
    return tuple(factors)


def total(parts: Iterable[Poly]) -> Poly:
    found = ZERO
    terms: dict[Monomial, Rational] | None = None
    for part in parts:
        if not found.terms:
            found, terms = part, None  # A lone part is shared, with all that it remembers.
        elif part.terms:
            if terms is None:
                found = Poly(terms := found.terms.copy())
            for monomial, value in part.terms.items():
                known = terms.get(monomial)
                if known is None:
                    terms[monomial] = value
                elif value := value + known:
                    terms[monomial] = _plain(value)
                else:
                    del terms[monomial]
    return found


def product(factors: Sequence[Factor], coefficient: Rational = 1) -> Poly:
    exponents: dict[Atom, Rational] = {}
    for atom, exponent in factors:
        exponents[atom] = exponents[atom] + exponent if atom in exponents else exponent
    kept, simpler = [], []
    for atom, exponent in sorted(exponents.items()):
        if type(exponent) is not int:
            exponent = _plain(exponent)
        if exponent:
            reduced = atom.kind.reduced(atom, exponent) if atom.kind.reducible else None
            if reduced is None:
                kept.append((atom, exponent))
            else:
                simpler.append(reduced)
    result = Poly({tuple(kept): coefficient if type(coefficient) is int else _plain(coefficient)})
    for reduced in simpler:
        result *= reduced
    return result


def multiply(parts: Iterable[Poly]) -> Poly:
    result = ONE
    for part in parts:
        result = part if result is ONE else result * part
    return result


def term(monomial: Iterable[Factor], coefficient: Rational = 1) -> Poly:
    """The form of some factors of a monomial that is already in normal form."""
    factors = tuple(monomial)
    if len(factors) == 1 and factors[0][1] == 1 and coefficient == 1:
        return factors[0][0].alone
    return Poly({factors: coefficient})


def separate(monomial: Monomial, chosen: Callable[[Atom], bool]) -> tuple[Monomial, Monomial]:
    """The chosen factors, and the others."""
    parts: tuple[list[Factor], list[Factor]] = ([], [])
    for factor in monomial:
        parts[not chosen(factor[0])].append(factor)
    return tuple(parts[0]), tuple(parts[1])


def collect(poly: Poly, chosen: Callable[[Atom], bool]) -> dict[Monomial, Poly]:
    """The coefficient of each product of chosen atoms."""
    groups: dict[Monomial, dict[Monomial, Rational]] = {}
    wanted = set(filter(chosen, poly.atoms)).__contains__
    for monomial, value in poly.terms.items():
        inside, outside = separate(monomial, wanted)
        groups.setdefault(inside, {})[outside] = value
    return {inside: Poly(terms) for inside, terms in groups.items()}
