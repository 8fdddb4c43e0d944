"""Expectations, abstract densities and independence. Among their arguments, `|` means "given"."""

from __future__ import annotations

from typing import Any

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.printing import latex, plain
from symverify.core.source import InputError
from symverify.script.constructs import statement
from symverify.script.conversion import tree, trees
from symverify.script.names import DeclaredName, typeset
from symverify.script.terms import Conditional, Family, Term


def _split(arguments: tuple[Any, ...]) -> tuple[tuple[Expr, ...], tuple[Expr, ...]]:
    """What stands before the bar and after it: Python reads `a, b | c, d` as `a, (b | c), d`."""
    for position, argument in enumerate(arguments):
        if isinstance(argument, Conditional):
            before, after = (
                (*arguments[:position], argument.left),
                (argument.right, *arguments[position + 1 :]),
            )
            return tuple(map(tree, before)), tuple(map(tree, after))
    return tuple(map(tree, arguments)), ()


def _moment(name: str, count: int, arguments: tuple[Any, ...]) -> tuple[tuple[Expr, ...], tuple[Expr, ...]]:
    values, given = _split(arguments)
    if len(values) != count:
        raise InputError(f"{name} takes {count} value{'s' * (count > 1)} before any bar, not {len(values)}")
    for condition in given:
        if not isinstance(condition, x.Random) and not x.is_statement(condition):
            message = (
                f"{name} can be given only random variables and events, and {plain(condition)} is neither"
            )
            raise InputError(message)
    return values, given


def Expectation(*arguments: Any, under: Any = None) -> Term:
    """`Expectation(X)`, `Expectation(Y | X)`, or under a density `Expectation(f(z), under=q(z))`."""
    (body,), given = _moment("Expectation", 1, arguments)
    if under is None:
        return Term(x.Expectation(body, given))
    if given:
        raise InputError("put the condition in the density: under=q(z | x)")
    return Term(x.Mean(body, _density(under)))


def Event(name: str) -> Term:
    """An event of which nothing is known. `&`, `|` and `~` combine events."""
    return Term(x.Event(DeclaredName(typeset(name), name, x.Event)))


def EventFamily(name: str) -> Family:
    """An event for each index: `A[j]`."""
    return Family(
        name, lambda at: Term(x.Event(DeclaredName(typeset(name, indices=len(at)), name, x.Event), at))
    )


def Probability(event: Any, *given: Any) -> Term:
    """`Probability(X > a)`. As in SymPy, `Probability(A, B)` is that of A given B; `A | B` is a union."""
    _, conditions = _moment(
        "Probability", 1, (Conditional(event, given[0]), *given[1:]) if given else (event,)
    )
    return Term(x.Probability(statement(trees(event)), conditions))


def IID(*members: Any, identical: bool = True) -> Term:
    """`IID(X[n])`: the draws of a family are independent and, if `identical`, have one distribution."""
    variables = tuple(map(tree, members))
    draws = tuple(each for each in variables if isinstance(each, x.Random) and each.indices)
    if not draws or len(draws) < len(variables):
        raise InputError("IID takes a member of each family of random variables, such as IID(X[n], Y[n])")
    return Term(x.Sample(draws, identical))


def Var(*arguments: Any) -> Term:
    """`Var(X)` or `Var(Y | X)`; of a vector, its covariance matrix."""
    (value,), given = _moment("Var", 1, arguments)
    return Term(x.Covariance(value, None, given))


def Cov(*arguments: Any) -> Term:
    """`Cov(X, Y)` or `Cov(X, Y | Z)`."""
    (left, right), given = _moment("Cov", 2, arguments)
    return Term(x.Covariance(left, right, given))


class Density:
    """One arbitrary positive joint distribution, which depends smoothly on its `parameters`.

    `p(x, z)`, `p(x)` and `p(x | z)` are the joint, a marginal and a conditional.
    `p(Eq(y, 1) | x)` gives a variable a value.
    """

    def __init__(self, name: str, *parameters: Any) -> None:
        self.misuse = f"the density {name} needs its arguments, such as {name}(x)"
        self._name = typeset(name)
        self._parameters = tuple(map(tree, parameters))

    def __call__(self, *arguments: Any) -> Term:
        of, given = (tuple(map(_outcome, part)) for part in _split(arguments))
        variables = [outcome.variable for outcome in (*of, *given)]
        if not of or len(set(variables)) < len(variables):
            raise InputError("a density takes one or more variables, each once")
        return Term(x.Density(self._name, of, given, self._parameters))


def _outcome(argument: Expr) -> x.Outcome:
    match argument:
        case x.Symbol():
            return x.Outcome(str(latex(argument)), argument)
        case x.Relation(left=x.Symbol() as variable, sign="="):
            return x.Outcome(str(latex(variable)), argument.right)
    raise InputError(
        f"an argument of a density is a symbol or Eq(symbol, value), and {plain(argument)} is not"
    )


def _density(value: Any) -> x.Density:
    density = tree(value)
    if not isinstance(density, x.Density):
        raise InputError("a density with its arguments is needed here, such as q(z)")
    return density


def KL(left: Any, right: Any) -> Term:
    """The Kullback–Leibler divergence `KL(q(z), p(z | x))`."""
    return Term(x.Divergence(_density(left), _density(right)))


def Independent(*arguments: Any) -> Term:
    """`Independent(X, Y)` or `Independent(x, y | z)`, of random variables or the variables of densities.

    Either side may be a list.
    """
    sides = list(arguments[:2])
    given: tuple[Any, ...] = ()
    if sides and isinstance(sides[-1], Conditional):
        sides[-1], given = sides[-1].left, (sides[-1].right, *arguments[2:])
    if len(sides) != 2 or (len(arguments) > 2 and not given):
        raise InputError("independence is written Independent(x, y) or Independent(x, y | z)")
    groups = [
        tuple(map(tree, side if isinstance(side, list | tuple) else [side])) for side in (*sides, given)
    ]
    groups = [tuple(x.Random(m.name, m.indices) if isinstance(m, x.Event) else m for m in g) for g in groups]
    if not all(isinstance(member, x.Random) for group in groups for member in group):
        groups = [tuple(map(_outcome, group)) for group in groups]
    return Term(x.Independent(*groups))
