"""From a form back to a tree, for the reader: a difference of the sides, or a constant of proportionality."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from symverify.core import expr as x
from symverify.core.expr import Domain, Expr
from symverify.prove.form import (
    atoms,
    brackets,
    exponentials,
    matrices,
    powers,
    products,
    ranges,
    signs,
    special,
    sums,
    symbols,
    trigonometry,
)
from symverify.prove.form.poly import INTEGER, Atom, Kind, Monomial, Poly, Rational, Variable, separate, term
from symverify.prove.form.workspace import NoRuleError

CALLS: dict[type[Kind], str] = {
    exponentials.Exp: "exp",
    powers.Abs: "abs",
    trigonometry.Cos: "cos",
    trigonometry.Sin: "sin",
    trigonometry.Arctan: "arctan",
    trigonometry.Arcsin: "arcsin",
    special.NormalCdf: "normal_cdf",
    special.Floor: "floor",
    special.Binomial: "binomial",
}
_INDEX_NAMES = "ijklmnpqrstuv"


def written(poly: Poly) -> Expr:
    """Raises `NoRuleError` for an atom that has no notation."""
    return _Writer({kind.name for kind in poly.kinds if isinstance(kind, symbols.Named)}).poly(poly)


class _Writer:
    def __init__(self, taken: set[str]) -> None:
        self.taken = taken
        self.indices: dict[Variable, x.Symbol] = {}

    def poly(self, poly: Poly) -> Expr:
        terms = [self._term(*item) for item in sorted(poly, key=lambda item: item[1] < 0)] or [x.ZERO]
        return terms[0] if len(terms) == 1 else x.Add(tuple(terms))

    def _term(self, monomial: Monomial, value: Rational) -> Expr:
        above: list[Expr] = [] if abs(value.numerator) == 1 else [x.wrap(abs(value.numerator))]
        below: list[Expr] = [] if value.denominator == 1 else [x.wrap(value.denominator)]
        growing, others = separate(monomial, lambda atom: isinstance(atom.kind, exponentials.Exp))
        if growing:
            exponent = self.poly(exponentials.log(term(growing)))
            above.append(x.call("exp", exponent))
        for atom, power in sorted(others, key=lambda factor: bool(factor[0].head.bound)):
            base: Expr
            if isinstance(atom.kind, special.ReciprocalGamma):
                base, power = x.call("gamma", self.poly(atom.operands[0])), -power
            else:
                base = self._atom(atom)
            (above if power > 0 else below).append(_raised(base, max(power, -power)))
        result = x.Div(_product(above), _product(below)) if below else _product(above)
        return -result if value < 0 else result

    def _atom(self, atom: Atom) -> Expr:
        kind = atom.kind
        if kind is atoms.INDEX and atom.arguments[0] in self.indices:
            return self.indices[atom.arguments[0]]
        if isinstance(kind, (sums.Sum, products.Product)):
            return self._bound(x.Sum if isinstance(kind, sums.Sum) else x.Product, *atoms.opened(atom))
        if isinstance(kind, (matrices.Inverse, matrices.Determinant)):
            matrix = self._matrix(matrices.unpacked(atom.operands[0]))
            places = [self.poly(place) for place in atom.operands[1:]]
            return x.Entry(matrix**-1, *places) if places else x.Determinant(matrix)
        if atom.head.bound:
            raise NoRuleError("this has no notation")
        return function_of(atom, self.poly)

    def _bound(self, node: type[x.Ranged], variables: list[Variable], body: Poly) -> Expr:
        if not variables:
            return self.poly(body)
        variable, *others = variables
        used = self.taken | {symbol.name for symbol in self.indices.values()}
        name = next((name for name in _INDEX_NAMES if name not in used), None)
        if name is None or variable.range.sort != INTEGER:
            raise NoRuleError("this has no notation")
        lower, upper = map(self.poly, ranges.ends(variable.range))
        symbol = self.indices[variable] = x.Symbol(name, domain=Domain.INTEGER)
        result = node(self._bound(node, others, body), symbol, lower, upper)
        del self.indices[variable]
        return result

    def _matrix(self, matrix: matrices.Square) -> Expr:
        sole = matrix.sole_atom()
        if sole is None or not isinstance(kind := sole[0].kind, symbols.Named):
            raise NoRuleError("this has no notation")
        symbol = _symbol_of(kind, [self.poly(index) for index in sole[0].operands[:-2]])
        return symbol if sole[1] or x.Property.SYMMETRIC in kind.properties else x.Transpose(symbol)


def function_of(atom: Atom, write: Callable[[Poly], Expr]) -> Expr:
    """An atom that binds nothing, with its operands as `write` gives them."""
    operands = [write(operand) for operand in atom.operands]
    match kind := atom.kind:
        case symbols.Named(part="" | "re" | "im"):
            return _entry_of(kind, operands)
        case symbols.Applied(shape=x.SCALAR) if operands[-1] == x.ONE:
            return x.Apply(kind.name, tuple(operands[:-1]))
        case powers.Group():
            return operands[0]
        case exponentials.Log():
            [inner] = atom.operands
            if signs.is_nonnegative(inner) or signs.is_nonnegative(-inner):
                return x.call("log", operands[0] if signs.is_nonnegative(inner) else write(-inner))
            return x.call("log", x.call("abs", write(-inner) if inner.leading < 0 else operands[0]))
        case exponentials.Power():
            return x.Power(*operands)
        case trigonometry.Alternating():
            return x.Power(x.wrap(-1), operands[0])
        case trigonometry.Pi() | signs.ImaginaryUnit():
            return x.PI if isinstance(kind, trigonometry.Pi) else x.IMAGINARY_UNIT
        case brackets.Bracket():
            return x.Indicator(
                x.Relation(operands[0], ">" if isinstance(kind, brackets.Step) else "=", x.ZERO)
            )
        case brackets.Guarded():
            return x.Cases(((operands[1], x.Relation(operands[0], "=", x.ONE)), (x.ZERO, None)))
        case special.Polygamma():
            return x.call("polygamma", kind.order, operands[0])
    if type(kind) not in CALLS:
        raise NoRuleError("this has no notation")
    return x.call(CALLS[type(kind)], *operands)


def _symbol_of(kind: symbols.Named, indices: list[Expr]) -> x.Symbol:
    return x.Symbol(kind.name, tuple(indices), kind.shape, kind.domain, kind.properties)


def _entry_of(kind: symbols.Named, operands: list[Expr]) -> Expr:
    column = x.ONE if kind.shape.columns == x.ONE else operands.pop()
    row = x.ONE if kind.shape.rows == x.ONE else operands.pop()
    symbol = _symbol_of(kind, operands)
    entry = symbol if kind.shape == x.SCALAR else x.Entry(symbol, row, column)
    return x.call(kind.part, entry) if kind.part else entry


def _raised(base: Expr, exponent: Rational) -> Expr:
    if exponent == Fraction(1, 2):
        return x.Root(base)
    whole = x.wrap(exponent.numerator)
    return (
        base
        if exponent == 1
        else base ** (whole if exponent.denominator == 1 else whole / exponent.denominator)
    )


def _product(factors: list[Expr]) -> Expr:
    return x.Mul(tuple(factors)) if len(factors) > 1 else factors[0] if factors else x.ONE
