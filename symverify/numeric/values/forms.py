"""Forms: what an expression evaluates to while some variables have no value yet.

A form is a polynomial in *atoms*. An atom is a variable, or a function of other forms that could not be
multiplied out. Its shape shows how to integrate it, where its kinks are, and what it is linear in.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from operator import mul

from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import modulus, vanishes
from symverify.numeric.values.scalars import ONE, ZERO, Lifted, Scalar
from symverify.numeric.values.work import EvaluationError, SymbolicError, Work

Monomial = tuple[int, ...]
"""Atoms by number, sorted, each repeated as often as its power."""

_LARGEST_EXPANDED_POWER = 40


@dataclass(frozen=True)
class Atom:
    variables: frozenset[int]
    function: str = ""
    """A primitive or "step"; empty for a variable."""
    arguments: tuple[Scalar, ...] = ()
    signs: tuple[int, ...] = ()


class Ring:
    """The atoms that a set of forms share."""

    def __init__(self, work: Work) -> None:
        self.tag = s.new_tag()
        self.work = work
        self.atoms: list[Atom] = []

    def variable(self) -> Form:
        return self._add(Atom(frozenset([len(self.atoms)])))

    def atom(self, number: int) -> Form:
        return Form(self, {(number,): ONE})

    def opaque(self, function: str, arguments: tuple[Scalar, ...], signs: tuple[int, ...] = ()) -> Form:
        variables = frozenset().union(*map(self.variables_in, arguments))
        return self._add(Atom(variables, function, arguments, signs))

    def _add(self, atom: Atom) -> Form:
        self.atoms.append(atom)
        return self.atom(len(self.atoms) - 1)

    def form(self, terms: dict[Monomial, Scalar]) -> Scalar:
        # A vanishing multiple of a function stays, because the function may be undefined.
        terms = {m: c for m, c in terms.items() if not s.is_zero(c) or self.split(m)[1]}
        return Form(self, terms) if any(terms) else terms.get((), ZERO)

    def terms(self, value: Scalar) -> Mapping[Monomial, Scalar]:
        return value.terms if type(value) is Form and value.ring is self else {(): value}

    def variables_in(self, value: Scalar) -> frozenset[int]:
        return frozenset().union(*(self.atoms[n].variables for m in self.terms(value) for n in m))

    def split(self, monomial: Monomial) -> tuple[Monomial, Monomial]:
        """Its variables, and its functions."""
        functions = tuple([n for n in monomial if self.atoms[n].function])
        return (tuple([n for n in monomial if n not in functions]) if functions else monomial), functions

    def by_functions(self, value: Scalar) -> dict[Monomial, dict[Monomial, Scalar]]:
        """For each product of functions in `value`, the polynomial that multiplies it."""
        groups: dict[Monomial, dict[Monomial, Scalar]] = {}
        for monomial, coefficient in self.terms(value).items():
            plain, functions = self.split(monomial)
            groups.setdefault(functions, {})[plain] = coefficient
        return groups

    def functions_in(self, value: Scalar) -> list[int]:
        """Every function atom in `value`, at any depth, inner ones first."""
        found: set[int] = set()
        pending = [value]
        while pending:
            for number in {n for monomial in self.terms(pending.pop()) for n in monomial} - found:
                found.add(number)
                pending.extend(self.atoms[number].arguments)
        return sorted(n for n in found if self.atoms[n].function)

    def coefficients(self, value: Scalar) -> list[Scalar] | None:
        """Those of a polynomial in one variable, from the constant up; `None` if it holds a function."""
        terms = self.terms(value)
        if any(self.atoms[n].function for monomial in terms for n in monomial):
            return None
        by_degree = {len(monomial): coefficient for monomial, coefficient in terms.items()}
        return [by_degree.get(degree, ZERO) for degree in range(max(by_degree) + 1)]

    def substitute(self, value: Scalar, values: Mapping[int, Scalar]) -> Scalar:
        """`value` with these atoms replaced."""
        return self._substitute(value, dict(values))

    def _substitute(self, value: Scalar, known: dict[int, Scalar]) -> Scalar:
        if type(value) is not Form or value.ring is not self:
            return value
        self.work.spend(2 * len(value.terms) + 2)
        result = ZERO
        for steps, others, term in value.factored():
            # Steps come first, since they guard functions that are undefined elsewhere.
            for number in steps:
                term = term * (guard := self._atom(number, known))
                if s.is_zero(guard):
                    break
            else:
                for number in others:
                    term = term * (known[number] if number in known else self._atom(number, known))
                result = result + term
        return result

    def _atom(self, number: int, known: dict[int, Scalar]) -> Scalar:
        if number not in known:
            atom = self.atoms[number]
            arguments = [self._substitute(argument, known) for argument in atom.arguments]
            if not atom.function:
                known[number] = self.atom(number)
            elif atom.function == "step":
                known[number] = s.step(arguments[0], atom.signs)
            else:
                known[number] = s.call(atom.function, *arguments)
        return known[number]


class Form(Lifted):
    __slots__ = ("_factored", "ring", "terms")

    def __init__(self, ring: Ring, terms: dict[Monomial, Scalar]) -> None:
        self.tag = ring.tag
        self.ring = ring
        self.terms = terms
        self._factored: list[tuple[Monomial, Monomial, Scalar]] | None = None

    @property
    def number(self) -> int:
        """Of the atom that this form consists of."""
        ((number,),) = self.terms
        return number

    def factored(self) -> list[tuple[Monomial, Monomial, Scalar]]:
        """Each term as its steps, its other atoms and its coefficient."""
        if self._factored is None:
            self._factored = list(self._factor())
        return self._factored

    def _factor(self) -> Iterator[tuple[Monomial, Monomial, Scalar]]:
        for monomial, coefficient in self.terms.items():
            steps = tuple(n for n in monomial if self.ring.atoms[n].function == "step")
            yield steps, tuple(n for n in monomial if n not in steps), coefficient

    def plus(self, other: Scalar) -> Scalar:
        terms = dict(self.terms)
        for monomial, coefficient in self.ring.terms(other).items():
            terms[monomial] = terms[monomial] + coefficient if monomial in terms else coefficient
        self.ring.work.spend(len(terms) + 2)
        return self.ring.form(terms)

    def times(self, other: Scalar) -> Scalar:
        factors = self.ring.terms(other)
        self.ring.work.spend(3 * len(self.terms) * len(factors) + 2)
        terms: dict[Monomial, Scalar] = {}
        for left, a in self.terms.items():
            for right, b in factors.items():
                monomial = tuple(sorted(left + right))
                terms[monomial] = terms[monomial] + a * b if monomial in terms else a * b
        return self.ring.form(terms)

    def sign(self) -> int:
        if self._logarithm() is None:
            raise SymbolicError("a sign depends on a variable of integration")
        return 1

    def step(self, signs: tuple[int, ...]) -> Scalar:
        return self.ring.opaque("step", (self,), signs)

    def call(self, name: str, *arguments: Scalar) -> Scalar:
        if name in s.REAL_LINEAR and not self._is_complex():
            return ZERO if name == "im" else self
        if name == "abs" and not self._is_complex():
            return modulus(self)
        if name == "binomial" and s.is_whole(arguments[1]):
            return s.binomial_by_formula(*arguments)
        if name == "power":
            return self._power(*arguments)
        if name == "log" and (logarithm := self._logarithm()) is not None:
            return logarithm
        return self.ring.opaque(name, arguments)

    def _power(self, base: Scalar, exponent: Scalar) -> Scalar:
        if s.is_whole(exponent) and 0 <= exponent <= _LARGEST_EXPANDED_POWER:
            return s.repeated_product(base, s.whole(exponent), mul) if exponent else ONE
        logarithm = self._logarithm() if base is self else _real_logarithm(base)
        return (
            self.ring.opaque("power", (base, exponent)) if logarithm is None else s.exp(exponent * logarithm)
        )

    def _logarithm(self) -> Scalar | None:
        """That of a positive multiple of real exponentials."""
        (monomial, coefficient), *others = self.terms.items()
        atoms = [self.ring.atoms[number] for number in monomial]
        if others or any(atom.function != "exp" for atom in atoms) or self._is_complex():
            return None
        constant = _real_logarithm(coefficient)
        return None if constant is None else constant + s.total(atom.arguments[0] for atom in atoms)

    def _is_complex(self) -> bool:
        atoms = (self.ring.atoms[number] for monomial in self.terms for number in monomial)
        parts = [
            part for atom in atoms if atom.function not in ("abs", "re", "im") for part in atom.arguments
        ]
        return any(map(_is_complex, [*self.terms.values(), *parts]))


def _is_complex(value: Scalar) -> bool:
    return value._is_complex() if type(value) is Form else not vanishes(s.call("im", value))


def _real_logarithm(value: Scalar) -> Scalar | None:
    try:
        return s.log(value) if not _is_complex(value) and s.sign(value) > 0 else None
    except EvaluationError:
        return None
