"""Random trees over scalars, families, matrices and random variables, with assumptions about them."""

from fractions import Fraction

from symverify.core import expr as x
from symverify.core.claim import Fact

N, D = (x.Symbol(name, domain=x.Domain.NATURAL) for name in "ND")
SCALARS = [x.Symbol("a"), x.Symbol("b"), N]
_FUNCTIONS = ["exp", "log", "abs", "sin", "cos", "tanh", "relu"]


def scalar(chance, depth, indices=()):
    def inner():
        return scalar(chance, depth - 1, indices)

    def ranged(node):
        index = x.Symbol("ijk"[len(indices)], domain=x.Domain.INTEGER)
        lower = x.wrap(chance.choice([1, 1, 0, 2, 3]))
        upper = chance.choice([N, N, N - 1, N + 1, *indices])
        return node(scalar(chance, depth - 1, (*indices, index)), index, lower, upper)

    if depth <= 0:
        members = [
            x.Symbol(name, (index + shift if shift else index,))
            for name, shift in _MEMBERS
            for index in indices
        ]
        return chance.choice([*SCALARS, x.wrap(chance.randint(1, 3)), *members, *indices])
    choices = [
        lambda: inner() + inner(),
        lambda: inner() - inner(),
        lambda: inner() * inner(),
        lambda: inner() / inner(),
        lambda: inner() ** chance.choice([2, 3, -1, -2]),
        lambda: x.Power(
            inner(), chance.choice([N, x.wrap(Fraction(3, 2)), x.wrap(Fraction(1, 3)), SCALARS[1]])
        ),
        lambda: x.Root(inner()),
        lambda: x.call(chance.choice(_FUNCTIONS), inner()),
        lambda: x.call(chance.choice(["max", "min"]), inner(), inner()),
        lambda: x.Indicator(x.Relation(inner(), chance.choice(["<", ">=", "="]), inner())),
        lambda: x.Derivative(inner(), SCALARS[0]),
        lambda: x.Trace(matrix(chance, depth - 1)),
        lambda: x.Transpose(vector(chance, depth - 1)) * vector(chance, depth - 1),
        lambda: x.Norm(vector(chance, depth - 1), chance.choice(["2", "1"])),
        lambda: x.Cases(((inner(), x.Relation(inner(), ">", x.ZERO)), (inner(), None))),
        lambda: x.Delta(chance.choice([N, *indices]), chance.choice([D, x.TWO, *indices])),
        lambda: x.Determinant(x.Blocks(((inner(), x.ONE), (SCALARS[1], inner())))),
        lambda: x.Determinant(SCALARS[0] * matrix(chance, 0) * matrix(chance, 0)),
        lambda: x.Entry(x.Derivative(scalar(chance, depth - 1), vector(chance, 0)), D),
        lambda: x.At(inner(), SCALARS[1], inner()),
        lambda: x.call("gamma", scalar(chance, 0, indices) + chance.choice([1, 2, Fraction(1, 2)])),
        lambda: x.NormalDensity(inner(), SCALARS[1], x.TWO),
        lambda: x.Expectation(_function_of(chance, _random(chance), inner) * _function_of(chance, _Z, inner)),
        lambda: x.Covariance(_function_of(chance, _random(chance), inner), _random(chance)),
        lambda: x.Integral(_function_of(chance, _T, inner), _T, *chance.sample([x.ZERO, x.ONE, *SCALARS], 2)),
        lambda: x.Integral(_function_of(chance, _T, inner) * x.call("exp", -(_T**2)), _T, x.ZERO, x.INFINITY),
        lambda: x.Limit(_function_of(chance, _T, inner) / _function_of(chance, _T, inner), _T, x.ZERO, "+"),
    ]
    if len(indices) < 2:
        choices += [lambda: ranged(x.Sum)] * 3 + [lambda: ranged(x.Product)]
    return chance.choice(choices)()


_MEMBERS = [("y", 0), ("z", 0), ("y", 1)]


_T = x.Symbol("t")
_Z = x.Random("Z", law="Normal", parameters=(x.ONE, x.TWO))


def _random(chance):
    laws = [
        x.Random("U", law="Uniform", parameters=(x.wrap(-1), x.TWO)),
        x.Random("B", law="Bernoulli", parameters=(x.wrap(Fraction(1, 3)),)),
        x.Random("K", law="Poisson", parameters=(N,)),
        x.Random("G", law="Gamma", parameters=(N, x.TWO)),
    ]
    return chance.choice([_Z, _Z, *laws])


def _function_of(chance, variable, coefficient):
    shapes = [
        variable,
        variable**2,
        x.call("exp", variable / 3),
        x.call("abs", variable),
        x.call("sin", variable),
    ]
    return chance.choice(shapes) * chance.choice([x.ONE, variable]) + chance.choice([x.ZERO, coefficient()])


def assumptions(chance):
    a, b, _ = SCALARS
    index = x.Symbol("n", domain=x.Domain.INTEGER)
    statements = [
        x.Relation(a, ">", x.ZERO),
        x.Relation(b, "<", x.ZERO),
        x.Relation(a, ">=", b),
        x.Relation(N, ">=", x.wrap(3)),
        x.Relation(D, "<=", N),
        x.for_every(x.Relation(x.Symbol("y", (index,)), ">", x.ZERO), index),
        x.for_every(x.Relation(x.Symbol("z", (index,)), "<=", x.ONE), index),
    ]
    return tuple(map(Fact, chance.sample(statements, chance.randint(0, 3))))


def vector(chance, depth):
    if depth <= 0:
        return x.Symbol(chance.choice("uv"), shape=x.vector(D))
    return chance.choice(
        [
            lambda: vector(chance, depth - 1) - vector(chance, 0),
            lambda: matrix(chance, depth - 1) * vector(chance, depth - 1),
            lambda: x.Hadamard(vector(chance, depth - 1), vector(chance, 0)),
            lambda: scalar(chance, 0) * vector(chance, depth - 1),
        ]
    )()


def matrix(chance, depth):
    shape = x.Shape(D, D)
    named = [x.Symbol("A", shape=shape), x.Symbol("S", shape=shape, properties=x.Property.SYMMETRIC)]
    if depth <= 0:
        return chance.choice([*named, x.Identity(D)])
    return chance.choice(
        [
            lambda: matrix(chance, depth - 1) + matrix(chance, 0),
            lambda: matrix(chance, depth - 1) * matrix(chance, depth - 1),
            lambda: x.Transpose(matrix(chance, depth - 1)),
            lambda: chance.choice(named) ** -1,
            lambda: x.Diag(vector(chance, depth - 1)),
            lambda: vector(chance, depth - 1) * x.Transpose(vector(chance, 0)),
        ]
    )()
