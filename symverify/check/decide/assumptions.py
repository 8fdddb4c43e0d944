"""Assumptions that authors leave unstated, and the search for one under which a failed claim holds."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice

from symverify.check.decide.judges import Answers, Status, ask_both, ask_numeric
from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.evidence import Finding, Proof
from symverify.core.expr import Domain, Expr, Property, Relation, Symbol
from symverify.core.plaintext import plain_text
from symverify.core.printing import latex, plain
from symverify.core.reasons import Guess, GuessKind
from symverify.core.reasons.trials import TrialGuess
from symverify.core.shapes import is_scalar
from symverify.core.sizes import is_hole, same_size
from symverify.core.traverse import free_symbols, walk
from symverify.core.unfold import unfold
from symverify.numeric import Effort

_MOST_TRIED = 24
_INDICES = tuple(Symbol(name, domain=Domain.INTEGER) for name in "ijklmn")

# A property that would excuse many a real slip is guessed only for the letters that usually have it.
_ORTHOGONAL_LETTERS = "OPQRUVW"
_UNIT_LETTERS = "enquvw"
_LABEL_LETTERS = "tyz"


@dataclass(frozen=True)
class Assumption:
    statement: Expr
    text: str
    declaration: str
    kind: GuessKind = TrialGuess.CONSTRAINT

    @property
    def guess(self) -> Guess:
        return Guess(self.kind, ((self.text),), self.declaration)


Package = tuple[Assumption, ...]
"""Assumptions that are tried together."""


def usual_assumptions(claim: Claim, undeclared: Collection[str]) -> Iterator[Package]:
    symbols = _symbols(claim)
    loose = [symbol for symbol in symbols if symbol.name in undeclared]
    yield from _signs(claim, loose)
    yield from _constraints(claim, symbols, lambda symbol, letters: _letter(symbol) in letters)
    # An exponent 1 - s switches its factor on and off.
    exponents = (part for n in _nodes(claim) if isinstance(n, x.Power) for part in walk(n.exponent))
    switches = {name for part in exponents if isinstance(part, x.Add) for name in _fraction_names(part)}
    yield from _labels(s for s in loose if _letter(s) in _LABEL_LETTERS or s.name in switches)


def missing_assumptions(claim: Claim) -> Iterator[Package]:
    """A wider choice, to explain a step that is already refuted."""
    symbols = _symbols(claim)
    yield from _independence(claim)
    if claim.facts:
        scalars = [symbol for symbol in symbols if is_scalar(symbol) and symbol.domain is Domain.REAL]
        yield from ((_compared(symbol, "!=", 0),) for symbol in scalars[:5])
    yield from _signs(claim, symbols)
    yield from ((_real(symbol),) for symbol in symbols if symbol.domain is Domain.COMPLEX)
    yield from _commuting(symbols)
    yield from _constraints(claim, symbols, lambda *_: True)
    yield from _sizes(symbols)


def first_that_helps(
    claim: Claim, packages: Iterable[Package], tested_will_do: bool = False
) -> tuple[Package, Answers] | None:
    """The first package under which the claim holds, cut down to what is needed."""
    useless: list[set[Assumption]] = []
    for package in islice(dict.fromkeys(filter(None, packages)), _MOST_TRIED):
        # A counterexample that meets a package meets every part of it.
        if any(larger.issuperset(package) for larger in useless):
            continue
        finding = ask_numeric(_assuming(claim, package), Effort.GLANCE).finding
        if finding is Finding.SEPARATED:
            useless.append(set(package))
        if finding is not Finding.AGREED:
            continue
        needed = package
        for assumption in package if len(package) > 1 else ():
            fewer = tuple(other for other in needed if other is not assumption)
            if fewer and _looks_true(_assuming(claim, fewer)):
                needed = fewer
        for chosen in dict.fromkeys((needed, package)):
            if (hearing := ask_both(_assuming(claim, chosen), tested_will_do=tested_will_do)).holds:
                return chosen, hearing
            if hearing.standing is Status.FALSE:
                useless.append(set(chosen))
    return None


def signs_that_prove(claim: Claim, undeclared: Collection[str]) -> tuple[Package, Answers] | None:
    """For a claim that passes every trial. Integrals and series often converge only for such signs."""
    loose = [symbol for symbol in _symbols(claim) if symbol.name in undeclared]
    for package in dict.fromkeys(filter(None, islice(_signs(claim, loose), 2))):
        hearing = ask_both(_assuming(claim, package), only_if_proved=True)
        if isinstance(proof := hearing.proof, Proof) and hearing.standing is Status.PROVED:
            cited = {fact.statement for fact in proof.facts}
            needed = tuple(assumption for assumption in package if assumption.statement in cited)
            leaner = ask_both(_assuming(claim, needed), True, True) if needed != package else hearing
            return (needed, leaner) if leaner.standing is Status.PROVED else (package, hearing)
    return None


def _assuming(claim: Claim, package: Package) -> Claim:
    guessed = tuple(Fact(assumption.statement, Basis.GUESS) for assumption in package)
    return dataclasses.replace(claim, facts=claim.facts + guessed)


def _looks_true(claim: Claim) -> bool:
    return ask_numeric(claim, Effort.CROSS_CHECK).finding is Finding.AGREED


def _nodes(claim: Claim) -> Iterator[Expr]:
    return walk(unfold(claim.relation))


def _symbols(claim: Claim) -> list[Symbol]:
    """The free symbols, each family at indices of its own."""
    premises = [fact.statement for fact in claim.facts if fact.basis is Basis.PREMISE]
    found = free_symbols(x.And(tuple(map(unfold, (claim.relation, *premises))))).values()
    return [symbol.replace(indices=_INDICES[: len(symbol.indices)]) for symbol in found]


def _letter(symbol: Symbol) -> str:
    return re.split(r"[_^#]", plain_text(symbol.name))[0][:1] or "?"


def _about(symbol: Symbol, statement: Expr, text: str = "", declaration: str = "") -> Assumption:
    indices = [index for index in symbol.indices if isinstance(index, Symbol)]
    return Assumption(
        x.for_every(statement, *indices),
        text or plain(statement),
        declaration or f"assume {latex(statement)}",
    )


def _compared(symbol: Symbol, sign: x.Sign, bound: int) -> Assumption:
    assumption = _about(symbol, Relation(symbol, sign, x.wrap(bound)))
    return dataclasses.replace(assumption, kind=TrialGuess.USUAL)


def _signs(claim: Claim, symbols: list[Symbol]) -> Iterator[Package]:
    scalars = [s for s in symbols if is_scalar(s) and s.domain in (Domain.REAL, Domain.INTEGER)]
    positive = tuple(_compared(symbol, ">", 0) for symbol in scalars)
    yield positive
    # A probability or a discount shows itself by being taken from 1, or raised to a varying power.
    fractions = {name for node in _nodes(claim) for name in _fraction_names(node)}
    yield (*positive, *(_compared(s, "<", 1) for s in scalars if s.name in fractions))
    if claim.facts:
        yield from ((assumption,) for assumption in positive[:4])


def _fraction_names(node: Expr) -> Iterable[str]:
    match node:
        case x.Add(terms=(x.Number(value=1), x.Neg(operand=Symbol() as symbol), *_)):
            return [symbol.name]
        case x.Power(base=Symbol() as symbol) if free_symbols(node.exponent):
            return [symbol.name]
    return []


def _constraints(
    claim: Claim, symbols: list[Symbol], may_be: Callable[[Symbol, str], bool]
) -> Iterator[Package]:
    matrices = [symbol for symbol in symbols if x.ONE not in symbol.shape]
    squares = [matrix for matrix in matrices if same_size(*matrix.shape)]
    yield _all_have(squares, Property.SYMMETRIC)
    if len(squares) > 1:
        yield from (_all_have([square], Property.SYMMETRIC) for square in squares[:4])
    yield _all_have(squares, Property.POSITIVE_DEFINITE)
    yield from _weights(claim)
    orthogonal = [matrix for matrix in matrices if may_be(matrix, _ORTHOGONAL_LETTERS)]
    yield tuple(map(_orthonormal, orthogonal))
    yield from ((_orthonormal(matrix),) for matrix in orthogonal[:3])
    yield from (_all_have([square], Property.DIAGONAL) for square in squares[:3])
    vectors = [symbol for symbol in symbols if symbol.shape.columns == x.ONE and not is_scalar(symbol)]
    for vector in (vector for vector in vectors if may_be(vector, _UNIT_LETTERS)):
        yield (_about(vector, Relation(x.Transpose(vector) * vector, "=", x.ONE)),)


def _all_have(matrices: list[Symbol], wanted: Property) -> Package:
    return tuple(_has(matrix, wanted) for matrix in matrices if wanted not in matrix.properties.implied())


def _has(matrix: Symbol, wanted: Property) -> Assumption:
    def words(properties: Iterable[Property]) -> str:
        return ", ".join(str(one.name).lower().replace("_", " ") for one in properties)

    size = "D" if any(map(is_hole, walk(matrix.shape.rows))) else latex(matrix.shape.rows)
    kept = [one for one in matrix.properties if one not in wanted.implied()]
    declaration = rf"let {latex(matrix)} \in \mathbb{{R}}^{{{size} \times {size}}} {words([*kept, wanted])}"
    return _about(matrix, x.Has(matrix, wanted), f"{plain(matrix)} is {words([wanted])}", declaration)


def _orthonormal(matrix: Symbol) -> Assumption:
    if same_size(*matrix.shape):
        return _has(matrix, Property.ORTHOGONAL)
    return _about(matrix, Relation(x.Transpose(matrix) * matrix, "=", x.Identity(matrix.shape.columns)))


def _weights(claim: Claim) -> Iterator[Package]:
    """For each family that is summed over, that it sums to 1."""
    for total in _nodes(claim):
        if not isinstance(total, x.Sum) or total.upper == x.INFINITY:
            continue
        for member in walk(total.body):
            if not isinstance(member, Symbol | x.Entry) or not is_scalar(member):
                continue
            indices = member.indices if isinstance(member, Symbol) else (member.row, member.column)
            owner = member if isinstance(member, Symbol) else member.matrix
            if total.variable in indices and isinstance(owner, Symbol) and _letter(owner) != "x":
                statement = Relation(total.replace(body=member), "=", x.ONE)
                others = [i for i in indices if isinstance(i, Symbol) and i != total.variable]
                yield (_about(owner.replace(indices=tuple(others)), statement),)


def _labels(symbols: Iterable[Symbol]) -> Iterator[Package]:
    scalars = [symbol for symbol in symbols if is_scalar(symbol) and symbol.domain is Domain.REAL]
    for low in (0, -1):
        yield from ((_one_of(symbol, low),) for symbol in scalars[:3])


def _one_of(symbol: Symbol, low: int) -> Assumption:
    statement = x.Or((Relation(symbol, "=", x.wrap(low)), Relation(symbol, "=", x.ONE)))
    return _about(
        symbol, statement, f"{plain(symbol)} is {low} or 1", rf"let {latex(symbol)} \in \{{{low}, 1\}}"
    )


def _real(symbol: Symbol) -> Assumption:
    statement = Relation(x.call("conjugate", symbol), "=", symbol)
    return _about(symbol, statement, f"{plain(symbol)} is real")


def _commuting(symbols: list[Symbol]) -> Iterator[Package]:
    squares = [s for s in symbols if not is_scalar(s) and not s.indices and same_size(*s.shape)]
    for first, second in islice(combinations(squares, 2), 3):
        if same_size(first.shape.rows, second.shape.rows):
            statement = Relation(first * second, "=", second * first)
            yield (_about(first, statement, f"{plain(first)} and {plain(second)} commute"),)


def _independence(claim: Claim) -> Iterator[Package]:
    variables = dict.fromkeys(
        node for node in _nodes(claim) if isinstance(node, x.Random) and node.law == "Arbitrary"
    )
    names = dict.fromkeys(node.variable for node in _nodes(claim) if isinstance(node, x.Outcome))
    outcomes = [x.Outcome(name, Symbol(name)) for name in names]
    for group in ([variable for variable in variables if not variable.indices], outcomes):
        for first, second in islice(combinations(group, 2), 3):
            rest = tuple(other for other in group if other not in (first, second) and group is outcomes)
            for given in dict.fromkeys(((), rest)):
                statement = x.Independent((first,), (second,), given)
                text = plain(statement) if given else f"{plain(first)} and {plain(second)} are independent"
                yield (Assumption(statement, text, f"assume {latex(statement)}"),)


def _sizes(symbols: list[Symbol]) -> Iterator[Package]:
    sizes = [symbol for symbol in symbols if symbol.domain is Domain.NATURAL and not symbol.indices]
    yield from ((_compared(size, ">=", 2),) for size in sizes[:2])
    for first, second in islice(combinations(sizes, 2), 2):
        yield from ((_about(first, Relation(first, sign, second)),) for sign in _ORDERS)


_ORDERS: tuple[x.Sign, ...] = ("<=", ">=")
