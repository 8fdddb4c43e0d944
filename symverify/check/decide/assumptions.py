"""Assumptions that authors leave unstated, and the search for one under which a failed claim holds."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import combinations, islice
from typing import NamedTuple

from symverify.check.decide.answers import Status
from symverify.check.decide.judges import Judges
from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.expr import Domain, Expr, Property, Relation, Symbol
from symverify.core.functions import is_piecewise
from symverify.core.plaintext import plain_text
from symverify.core.printing import SIGNS, latex
from symverify.core.reasons import Cost, Guess, Subject
from symverify.core.reasons.trials import TrialGuess
from symverify.core.shapes import is_scalar
from symverify.core.sizes import is_hole, same_size
from symverify.core.traverse import contains, free_symbols, rational_value, walk
from symverify.core.unfold import unfold
from symverify.numeric import Effort

_MOST_TRIED = 24
_INDICES = tuple(Symbol(name, domain=Domain.INTEGER) for name in "ijklmn")

# A property that would excuse many a real slip is guessed only for the letters that usually have it.
_ORTHOGONAL_LETTERS = "OPQRUVW"
_UNIT_LETTERS = "enquvw"
_LABEL_LETTERS = "tyz"
_USUAL_UNKNOWNS = frozenset("x")

_WITH_BRANCHES = (x.Root, x.Norm, x.Integral, x.Limit, x.Optimum, x.Eigenvalue, x.Random, x.Order, x.BigO)
_ENTIRE = ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "sigmoid", "normal_cdf", "normal_pdf", "erf")
_ORDERS: tuple[x.Sign, ...] = ("<=", ">=")


class Assumption(NamedTuple):
    statement: Expr
    guess: Guess

    @property
    def fact(self) -> Fact:
        return Fact(self.statement, Basis.GUESS)


Package = tuple[Assumption, ...]
"""Assumptions that are tried together."""


def assuming(claim: Claim, package: Package) -> Claim:
    return replace(claim, facts=(*claim.facts, *(assumption.fact for assumption in package)))


def usual_signs(
    claim: Claim, undeclared: Collection[str], excluded: Collection[Expr] = ()
) -> Iterator[Package]:
    """None for an identity between analytic functions, which cannot hold for some signs only."""
    if _may_depend_on_signs(claim):
        yield from _signs(
            claim, [symbol for symbol in _symbols(claim) if symbol.name in undeclared], excluded
        )


def usual_constraints(claim: Claim, undeclared: Collection[str]) -> Iterator[Package]:
    symbols = _symbols(claim)
    open_to_guess = [symbol for symbol in symbols if not _is_described(symbol, claim)]
    yield from _constraints(claim, open_to_guess, lambda symbol, letters: _letter(symbol) in letters)
    # An exponent 1 - s switches its factor on and off.
    exponents = (part for n in _nodes(claim) if isinstance(n, x.Power) for part in walk(n.exponent))
    switches = {name for part in exponents if isinstance(part, x.Add) for name in _fraction_names(part)}
    loose = (symbol for symbol in symbols if symbol.name in undeclared)
    yield from _labels(s for s in loose if _letter(s) in _LABEL_LETTERS or s.name in switches)


def _is_described(matrix: Symbol, claim: Claim) -> bool:
    """An author who says what kind of matrix it is has hardly left a second property unsaid."""
    stated = (node for fact in claim.facts for node in walk(fact.statement) if isinstance(node, x.Has))
    own = (
        has.property for has in stated if isinstance(has.matrix, Symbol) and has.matrix.name == matrix.name
    )
    return any(found & ~Property.INVERTIBLE for found in (matrix.properties, *own))


def missing_assumptions(claim: Claim) -> Iterator[Package]:
    """A wider choice, to explain a step that is already flagged."""
    symbols = _symbols(claim)
    yield from _independence(claim)
    if claim.facts:
        scalars = [symbol for symbol in symbols if is_scalar(symbol) and symbol.domain is Domain.REAL]
        yield from ((_compared(symbol, "!=", 0),) for symbol in scalars[:5])
    yield from usual_signs(claim, [symbol.name for symbol in symbols])
    yield from ((_real(symbol),) for symbol in symbols if symbol.domain is Domain.COMPLEX)
    yield from _commuting(symbols)
    yield from _constraints(claim, symbols, lambda *_: True)
    yield from _sizes(symbols)


def permitted(packages: Iterable[Package], claim: Claim, excluded: Collection[Expr]) -> Iterator[Package]:
    """Without what the text speaks against, and without the step itself, which would prove anything."""
    forbidden = (
        *excluded,
        claim.relation,
        claim.relation.replace(left=claim.relation.right, right=claim.relation.left),
    )
    kept = (
        tuple(
            a for a in one if a.guess.cost is Cost.SLIP or not any(_says(a.statement, f) for f in forbidden)
        )
        for one in packages
    )
    return islice(_distinct(filter(None, kept)), _MOST_TRIED)


def _distinct(packages: Iterable[Package]) -> Iterator[Package]:
    seen = set()
    for package in packages:
        if package not in seen:
            seen.add(package)
            yield package


def _says(assumed: Expr, forbidden: Expr) -> bool:
    while isinstance(assumed, x.ForAll):
        assumed = assumed.body
    match assumed, forbidden:
        case Relation(left=Symbol(name=name), sign="<" | ">" | ">=" | "!="), Symbol():
            return name == forbidden.name
        case x.Has(matrix=Symbol(name=name)) as has, x.Has(matrix=Symbol() as matrix) as denied:
            return name == matrix.name and denied.property in has.property.implied()
    return assumed == forbidden


def those_that_help(
    claim: Claim, packages: Iterable[Package], judges: Judges, will_be_proved: bool = False
) -> Iterator[Package]:
    """Each package under which the first trials agree: first cut down to what they need, then whole.

    A proof shows better what is needed, so usual guesses for which one will be sought are left whole.
    """
    useless: list[set[Assumption]] = []
    for package in packages:
        # A counterexample that meets a package meets every part of it.
        if any(larger.issuperset(package) for larger in useless):
            continue
        status = judges.look(assuming(claim, package))
        if status is Status.FALSE:
            useless.append(set(package))
        if status < Status.AGREEING:
            continue
        needed = package
        is_usual = all(one.guess.cost is Cost.USUAL for one in package)
        for assumption in () if is_usual and will_be_proved else package:
            fewer = tuple(other for other in needed if other is not assumption)
            if fewer and judges.look(assuming(claim, fewer), Effort.CROSS_CHECK) >= Status.AGREEING:
                needed = fewer
        yield from dict.fromkeys((needed, package))


def _nodes(claim: Claim) -> Iterator[Expr]:
    return walk(unfold(claim.relation))


def _premises(claim: Claim) -> list[Expr]:
    return [unfold(fact.statement) for fact in claim.facts if fact.basis is Basis.PREMISE]


def _symbols(claim: Claim) -> list[Symbol]:
    """The free symbols, each family at indices of its own."""
    found = free_symbols(x.And((unfold(claim.relation), *_premises(claim)))).values()
    return [symbol.replace(indices=_INDICES[: len(symbol.indices)]) for symbol in found]


def _may_depend_on_signs(claim: Claim) -> bool:
    if claim.relation.sign != "=" or _premises(claim) or contains(unfold(claim.relation), _WITH_BRANCHES):
        return True
    return any(
        is_piecewise(node)
        or node == x.INFINITY
        or (isinstance(node, x.Call) and node.function not in _ENTIRE)
        or (isinstance(node, x.Power) and node.base != x.E and not _is_whole_number(node.exponent))
        or (isinstance(node, x.Ranged) and not _is_plain_range(node))
        for node in _nodes(claim)
    )


def _is_whole_number(expr: Expr) -> bool:
    return (value := rational_value(expr)) is not None and value.denominator == 1


def _is_plain_range(ranged: x.Ranged) -> bool:
    return all(
        symbol.domain is Domain.NATURAL for symbol in free_symbols(ranged.upper - ranged.lower).values()
    )


def _letter(symbol: Symbol) -> str:
    return re.split(r"[_^#]", plain_text(symbol.name))[0][:1] or "?"


def _about(
    symbol: Symbol,
    statement: Expr,
    kind: TrialGuess = TrialGuess.EQUATION,
    subjects: tuple[Subject, ...] = (),
    declaration: str = "",
) -> Assumption:
    indices = [index for index in symbol.indices if isinstance(index, Symbol)]
    declaration = declaration or f"assume {latex(statement)}"
    guess = Guess(kind, subjects or (statement,), declaration, frozenset([symbol.name]))
    return Assumption(x.for_every(statement, *indices), guess)


def _compared(symbol: Symbol, sign: x.Sign, bound: int, kind: TrialGuess = TrialGuess.SIGN) -> Assumption:
    subjects = (symbol, plain_text(SIGNS[sign]), str(bound))
    return _about(symbol, Relation(symbol, sign, x.wrap(bound)), kind, subjects)


def _signs(claim: Claim, symbols: list[Symbol], excluded: Collection[Expr]) -> Iterator[Package]:
    """The signs that are classic slips come last, and only together with the others."""
    scalars = [s for s in symbols if is_scalar(s) and s.domain in (Domain.REAL, Domain.INTEGER)]
    slips = _slips_of_sign(claim, excluded)
    # A probability or a discount shows itself by being taken from 1, or raised to a varying power.
    fractions = {name for node in _nodes(claim) for name in _fraction_names(node)}
    for chosen in ([symbol for symbol in scalars if symbol.name not in slips], scalars):
        positive = tuple(_compared(s, ">", 0, slips.get(s.name, TrialGuess.SIGN)) for s in chosen)
        yield positive
        below = (
            _compared(s, "<", 1, slips.get(s.name, TrialGuess.SIGN)) for s in chosen if s.name in fractions
        )
        yield (*positive, *below)
        if _premises(claim):
            yield from ((assumption,) for assumption in positive[:4])


def _slips_of_sign(claim: Claim, excluded: Collection[Expr]) -> dict[str, TrialGuess]:
    """The names that stand in |…|, and an unknown whose value the step gives from an equation."""
    nodes = (node for part in (unfold(claim.relation), *_premises(claim)) for node in walk(part))
    moduli = (node for node in nodes if isinstance(node, x.Call) and node.function == "abs")
    slips = {name: TrialGuess.SIGN_IN_MODULUS for modulus in moduli for name in free_symbols(modulus)}
    roots = (premise for premise in _premises(claim) if isinstance(premise, x.Or))
    sought = {name for one in roots if _are_roots(one) for name in free_symbols(one)}
    slips |= dict.fromkeys(sorted(sought & _USUAL_UNKNOWNS), TrialGuess.SIGN_OF_ROOT)
    equations = [
        premise for premise in _premises(claim) if isinstance(premise, Relation) and premise.sign == "="
    ]
    unknowns = {*_USUAL_UNKNOWNS, *(one.name for one in excluded if isinstance(one, Symbol))}
    for side in claim.relation.children if claim.relation.sign == "=" else ():
        if (
            isinstance(side, Symbol)
            and side.name in unknowns
            and any(side.name in free_symbols(equation) for equation in equations)
        ):
            slips[side.name] = TrialGuess.SIGN_OF_ROOT
            break
    return slips


def _are_roots(either: x.Or) -> bool:
    return all(isinstance(part, Relation) and part.sign == "=" for part in either.parts)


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
    return _about(matrix, x.Has(matrix, wanted), TrialGuess.PROPERTY, (matrix, words([wanted])), declaration)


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
            if not isinstance(member, (Symbol, x.Entry)) or not is_scalar(member):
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
    declaration = rf"let {latex(symbol)} \in \{{{low}, 1\}}"
    return _about(symbol, statement, TrialGuess.LABEL, (symbol, str(low)), declaration)


def _real(symbol: Symbol) -> Assumption:
    statement = Relation(x.call("conjugate", symbol), "=", symbol)
    return _about(symbol, statement, TrialGuess.PROPERTY, (symbol, "real"))


def _commuting(symbols: list[Symbol]) -> Iterator[Package]:
    squares = [s for s in symbols if not is_scalar(s) and not s.indices and same_size(*s.shape)]
    for first, second in islice(combinations(squares, 2), 3):
        if same_size(first.shape.rows, second.shape.rows):
            statement = Relation(first * second, "=", second * first)
            yield (_about(first, statement, TrialGuess.COMMUTING, (first, second)),)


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
                kind = TrialGuess.EQUATION if given else TrialGuess.INDEPENDENT
                subjects = (statement,) if given else (first, second)
                yield (Assumption(statement, Guess(kind, subjects, f"assume {latex(statement)}")),)


def _sizes(symbols: list[Symbol]) -> Iterator[Package]:
    sizes = [symbol for symbol in symbols if symbol.domain is Domain.NATURAL and not symbol.indices]
    yield from ((_compared(size, ">=", 2),) for size in sizes[:2])
    for first, second in islice(combinations(sizes, 2), 2):
        yield from ((_about(first, Relation(first, sign, second)),) for sign in _ORDERS)
