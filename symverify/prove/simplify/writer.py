"""From a form back to matrix notation.

A form has a row and a column, if any, and indices that are written out. A summed index disappears into a
matrix product where it can. One that numbers a family, or is used as a number, stays in a written sum.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from itertools import chain, count

from symverify.core import expr as x
from symverify.core.expr import Domain, Expr
from symverify.core.traverse import free_symbols, inline, walk
from symverify.prove import writing
from symverify.prove.analysis import unevaluated
from symverify.prove.form import (
    atoms,
    brackets,
    exponentials,
    extrema,
    factoring,
    matrices,
    products,
    ranges,
    sums,
)
from symverify.prove.form.poly import (
    INTEGER,
    ONE,
    Atom,
    Factor,
    Monomial,
    Poly,
    Rational,
    Variable,
    collect,
    multiply,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, spend
from symverify.prove.probability import expectations
from symverify.prove.simplify import indices
from symverify.prove.simplify.entries import as_indexed, entry_of, square_of
from symverify.prove.simplify.familiar import Function
from symverify.prove.simplify.folding import Folder
from symverify.prove.simplify.network import Network, Piece
from symverify.prove.simplify.scalars import Scalars
from symverify.prove.simplify.trees import added, length, multiplied, shortest, summed, transposed
from symverify.prove.simplify.words import Combiner, Terms, Word, letter

Side = Variable | None
_BINDERS = {sums.Sum: x.Sum, products.Product: x.Product, extrema.Maximum: x.Maximum}


class Writer:
    def __init__(self, folder: Folder, source: Expr) -> None:
        """Names for indices and random variables are taken from `source`."""
        self._folder = folder
        nodes = list(walk(inline(source)))
        self._taken = set(free_symbols(source))
        self._usual = {n.upper: str(n.variable.name) for n in reversed(nodes) if isinstance(n, x.Ranged)}
        self._random = {node.name: node for node in nodes if isinstance(node, x.Random)}
        self._indices: dict[Variable, x.Symbol] = {}
        self._done: dict[object, Expr] = {}
        self._scalars = Scalars(self.scalar, self._atom)

    def scalar(self, poly: Poly) -> Expr:
        return self.written(poly, None, None)

    def written(self, poly: Poly, row: Side, column: Side) -> Expr:
        key = (poly, row, column, *self._indices.items())
        if key not in self._done:
            spend(20 + len(poly))
            folded = self._folder.folded(poly)
            ways: list[Callable[[], Expr | None]] = [
                partial(self._merged, folded, row, column, absorbs) for absorbs in (False, True)
            ]
            if row is None and column is None:
                ways.insert(0, partial(self._scalars.written, folded))
            else:
                ways.insert(0, partial(self._as_words, folded, row, column))
                ways.append(partial(self._entrywise_product, folded, row, column))
                if indices.is_entrywise(folded, (row, column)):
                    ways.append(partial(self._stacked, folded, row, column))
            self._done[key] = shortest(ways)
        return self._done[key]

    # Indices that are written out

    @contextmanager
    def _writing_out(self, variable: Variable) -> Iterator[x.Symbol]:
        upper = variable.range.upper
        usual = self._usual.get(self.scalar(upper)) if upper is not None else None
        letters = "ijklmnpq" if variable.range.sort == INTEGER else "tuvs"
        used = self._taken | {symbol.name for symbol in self._indices.values()}
        names = chain([usual] if usual else [], letters, (f"{letters[0]}_{{{k}}}" for k in count(1)))
        domain = Domain.INTEGER if variable.range.sort == INTEGER else Domain.REAL
        symbol = self._indices[variable] = x.Symbol(next(n for n in names if n not in used), domain=domain)
        try:
            yield symbol
        finally:
            del self._indices[variable]

    def _size(self, index: Side) -> Expr:
        return x.ONE if index is None else self.scalar(ranges.ends(index.range)[1])

    def _sum(self, variable: Variable, body: Poly, row: Side, column: Side) -> Expr:
        lower, upper = map(self.scalar, ranges.ends(variable.range))
        with self._writing_out(variable) as index:
            return summed(self.written(body, row, column), index, lower, upper)

    def _merged(self, poly: Poly, row: Side, column: Side, absorbs: bool) -> Expr | None:
        """With the written sums over one range under one sign."""
        found = indices.under_one_sum(poly, indices.must_be_written, absorbs)
        if found is None or (len(poly) == 1 and row is None and column is None):
            return None
        variable, body, rest = found
        return added(
            [self._sum(variable, body, row, column), *([self.written(rest, row, column)] if rest else [])]
        )

    def _stacked(self, poly: Poly, row: Side, column: Side) -> Expr:
        if row is None:
            return transposed(self._stacked(poly, column, None))
        size = self._size(row)
        with self._writing_out(row) as index:
            return x.Stack(self.written(poly, None, column), index, size)

    # Matrix products

    def _as_words(self, poly: Poly, row: Side, column: Side) -> Expr:
        if not poly:
            return x.Filled(0, x.Shape(self._size(row), self._size(column)))
        terms: Terms = {}
        for word, scale in self._words(poly, row, column):
            terms[word] = total([terms[word], scale]) if word in terms else scale
        terms = {word: scale for word, scale in terms.items() if scale}
        return (
            Combiner(self.scalar).combined(terms, self._size(row))
            if terms
            else self._as_words(total([]), row, column)
        )

    def _entrywise_product(self, poly: Poly, row: Side, column: Side) -> Expr | None:
        """An outer product of its factors with one index, or an entrywise one of those with all."""
        value, factors = factoring.factor(poly)
        groups: dict[tuple[Side, Side], list[tuple[Poly, Rational]]] = {}
        for base, exponent in factors:
            sides = (row if row in base.variables else None, column if column in base.variables else None)
            groups.setdefault(sides, []).append((base, exponent))
        scale = self.scalar(multiply(b**e for b, e in groups.pop((None, None), [])) * value)
        if len(poly) > 1 and row and column and groups.keys() == {(row, None), (None, column)}:
            outer = ((row, None), (None, column))
            return multiplied(
                [scale, *(self.written(multiply(b**e for b, e in groups[s]), *s) for s in outer)]
            )
        whole = groups.pop((row, column), [])
        if len(poly) == 1 or groups or sum(e for _, e in whole) < 2 or any(e < 1 or e % 1 for _, e in whole):
            return None
        parts = [self.written(base, row, column) for base, exponent in whole for _ in range(int(exponent))]
        return multiplied([scale, reduce(x.Hadamard, parts)])

    def _words(self, poly: Poly, row: Side, column: Side) -> Iterator[tuple[Word, Poly]]:
        sides = [side for side in (row, column) if side is not None]

        def moves(atom: Atom) -> bool:
            return any(side in atom.arguments for side in sides)

        def is_weighted(atom: Atom, variable: Variable, body: Poly) -> bool:
            is_written = indices.must_be_written(atom, variable, body)
            degree = sum(power for part, power in next(iter(body.terms)) if variable in part.arguments)
            return moves(atom) and not is_written and (degree > 2 or indices.is_entrywise(body, [variable]))

        # Σ_n X_ni g(n) + Σ_n X_ni h(n) is Xᵀ times one vector, whose entries may simplify together.
        while (found := indices.under_one_sum(poly, is_weighted, absorbs=False)) is not None:
            variable, body, poly = found
            for monomial, weight in collect(body, moves).items():
                scale, varying = self._parted(weight, variable)
                vector = Piece((letter(self.written(varying, variable, None)),), (variable,))
                network = self._network(monomial, sides, [variable], [vector] if varying != ONE else [])
                yield network.word(row, column), scale
        for monomial, scale in collect(poly, moves).items():
            yield self._network(monomial, sides).word(row, column), scale

    def _parted(self, vector: Poly, index: Variable) -> tuple[Poly, Poly]:
        """A scalar, and the vector that it multiplies."""
        value, factors = factoring.factor(vector)
        scale = multiply(base**exponent for base, exponent in factors if index not in base.variables) * value
        varying = multiply(base**exponent for base, exponent in factors if index in base.variables)
        is_longer = length(self.written(varying, index, None)) > length(self.written(vector, index, None))
        return (ONE, vector) if is_longer else (scale, varying)

    def _network(
        self,
        monomial: Monomial,
        sides: list[Variable],
        bound: Sequence[Variable] = (),
        extra: Sequence[Piece] = (),
    ) -> Network:
        inner, body = sums.opened_sums(monomial, lambda atom: not indices.is_written_sum(atom))
        [(factors, _)] = body
        moving = [*sides, *bound, *inner]
        groups: dict[tuple[Variable, ...], list[Factor]] = {}
        pieces = list(extra)
        for atom, exponent in factors:
            ends = tuple(variable for variable in moving if variable in atom.arguments)
            piece = self._piece(atom, ends) if exponent > 0 and exponent.denominator == 1 else None
            if piece is not None:
                pieces += [piece] * int(exponent)
            else:
                groups.setdefault(ends, []).append((atom, exponent))
        pieces += [self._entrywise(term(group), ends) for ends, group in groups.items()]
        network = Network(pieces, self._size)
        network.sum_over([*bound, *inner])
        return network

    def _piece(self, atom: Atom, ends: tuple[Variable, ...]) -> Piece | None:
        if not 0 < len(ends) <= 2:
            raise NoRuleError("a factor has more than two indices")
        row, column = (*ends, None)[:2]
        if isinstance(atom.kind, brackets.Delta):
            return self._unit(atom, ends)
        if indices.is_written_sum(atom):
            found = indices.under_one_sum(atom.alone, indices.must_be_written, absorbs=False)
            assert found is not None
            return Piece((letter(self._sum(found[0], found[1], row, column)),), ends)
        if isinstance(atom.kind, expectations.Expected):
            return Piece((letter(self._mean(atom, row, column)),), ends)
        if isinstance(atom.kind, exponentials.Exp) or not all(indices.is_a_place(atom, end) for end in ends):
            return None
        indexed = as_indexed(atom, self.written, self._random)
        assert indexed is not None
        places = [atoms.variable_in(place) for place in indexed.places]
        fixed = [None if v in ends else self.scalar(p) for v, p in zip(places, indexed.places, strict=True)]
        own = tuple(variable for variable in places if variable is not None and variable in ends)
        return Piece((letter(entry_of(indexed, fixed), indexed.is_symmetric and len(own) == 2),), own)

    def _unit(self, atom: Atom, ends: tuple[Variable, ...]) -> Piece | None:
        other = ranges.root_of(atom.operands[0], ends[0])
        if len(ends) == 2:
            return (
                Piece((), ends)
                if other == atoms.value_of(ends[1]) and ends[0].range == ends[1].range
                else None
            )
        if other is None:
            return None
        return Piece((letter(x.Entry(x.Identity(self._size(ends[0])), None, self.scalar(other))),), ends)

    def _entrywise(self, poly: Poly, ends: tuple[Variable, ...]) -> Piece:
        """A product of functions of entries: a function of a whole matrix, if it is one, or else a stack."""
        row, column = (*ends, None)[:2]

        def call() -> Expr | None:
            if all(isinstance(atom.kind, exponentials.Exp) for atom in poly.atoms):
                return x.call("exp", self.written(exponentials.log(poly), row, column))
            calls: list[Expr] = []
            [(monomial, _)] = poly
            for atom, exponent in monomial:
                name = indices.function_of(atom)
                if name is None or exponent < 0 or exponent.denominator != 1:
                    return None
                calls += [x.call(name, self.written(atom.operands[0], row, column))] * int(exponent)
            return reduce(x.Hadamard, calls)

        return Piece((letter(shortest([call, partial(self._stacked, poly, row, column)])),), ends)

    # Atoms

    def _atom(self, atom: Atom) -> Expr:
        kind = atom.kind
        if kind is atoms.INDEX:
            if atom.arguments[0] not in self._indices:
                raise NoRuleError("an index is used as a number")
            return self._indices[atom.arguments[0]]
        if (indexed := as_indexed(atom, self.written, self._random)) is not None:
            return entry_of(indexed, [self.scalar(place) for place in indexed.places])
        match kind:
            case sums.Sum():
                return shortest([partial(self._contracted, atom), partial(self._binder, atom)])
            case products.Product() | extrema.Maximum() | unevaluated.Integral() | unevaluated.Series():
                return self._binder(atom)
            case matrices.Determinant():
                return x.Determinant(square_of(atom.operands[0], self.written)[0])
            case expectations.Expected():
                return self._mean(atom, None, None)
            case Function(name="step") | brackets.Step():
                sign: x.Sign = ">" if isinstance(kind, brackets.Step) else ">="
                above = Poly({monomial: value for monomial, value in atom.operands[0] if value > 0})
                return x.Indicator(
                    x.Relation(self.scalar(above), sign, self.scalar(above - atom.operands[0]))
                )
            case Function():
                return self._folder.call(kind.name, self.scalar(atom.operands[0]))
            case brackets.Delta() if sorted(value for _, value in atom.operands[0]) == [-1, 1]:
                return x.Delta(*(self.scalar(term(monomial)) for monomial in atom.operands[0].terms))
        if atom.head.bound:
            raise NoRuleError("the result has no notation")
        return writing.function_of(atom, self.scalar)

    def _contracted(self, atom: Atom) -> Expr | None:
        variables, body = atoms.opened(atom)
        if indices.is_written_sum(atom) or (len(variables) == 1 and indices.is_entrywise(body, variables)):
            return None
        return multiplied(self._network(((atom, 1),), []).scalars)

    def _binder(self, atom: Atom) -> Expr:
        variables, body = atoms.opened(atom)
        variables.sort(key=lambda each: not indices.must_be_written(atom, each, body))
        variable, *others = variables
        if variable.range.sort != INTEGER and not isinstance(atom.kind, unevaluated.Integral):
            raise NoRuleError("there is no notation for a sum over a density's values")
        assert isinstance(atom.kind, atoms.Binding)
        inside = atom.kind.close(others, body) if others else body
        if isinstance(atom.kind, sums.Sum):
            return self._sum(variable, inside, None, None)
        _, lower, upper = variable.range
        ends = (
            -x.INFINITY if lower is None else self.scalar(lower),
            x.INFINITY if upper is None else self.scalar(upper),
        )
        node = (
            x.Integral
            if isinstance(atom.kind, unevaluated.Integral)
            else _BINDERS.get(type(atom.kind), x.Sum)
        )
        with self._writing_out(variable) as symbol:
            return node(self.scalar(inside), symbol, *ends)

    def _mean(self, atom: Atom, row: Side, column: Side) -> Expr:
        _, body, given = expectations.opened(atom)
        if given.values:
            raise NoRuleError("a conditional expectation has no closed form")
        return x.Expectation(self.written(body, row, column))
