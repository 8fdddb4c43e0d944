"""A script means what Python and SymPy say it means, and SymPy's algorithms work on what it records."""

import copy
import functools
import operator
import random
from dataclasses import dataclass

import numpy as np
import pytest
import sympy as sp
import sympy.stats as st
from sympy import Eq, Matrix, Rational, exp, log, sin, sqrt

import symverify as sv
from symverify.check import judge
from symverify.core import expr as x
from symverify.core.printing import plain
from symverify.script.conversion import tree
from symverify.script.runtime import as_written
from symverify.script.terms import Term, unrecorded
from symverify.script.to_sympy import to_sympy
from tests.script.writing import A, B, D, a, b, c, data, i, n, phi, r, s, steps_of, v, w, written, y

f, k = sp.Function("f"), sp.Symbol("k", integer=True)


@functools.singledispatch
def by_type(value):
    return 0


by_type.register(sp.Add, lambda value: 1)


@functools.cache
def remembered(value):
    return value**2 if isinstance(value, sp.Expr) else 0


def sigmoid(value):
    return value**3


@dataclass
class Dual:
    value: object
    slope: object = 0

    def __mul__(self, other):
        other = other if isinstance(other, Dual) else Dual(other)
        return Dual(self.value * other.value, self.value * other.slope + self.slope * other.value)

    __rmul__ = __mul__

    def __hidden(self):
        return self.slope

    def scaled(self, by):
        return self.__hidden() * by


def filled():
    matrix = sp.zeros(2, 2)
    alias = matrix
    matrix[0, 1] = a + b
    matrix[0, 1] += 1
    alias.row_swap(0, 1)
    return matrix


def copied():
    first = Matrix([a, b])
    second = copy.deepcopy(first)
    second[0] = c
    return first + second


def matched():
    match a + b:
        case sp.Mul():
            return 1
        case sp.Add(args=terms) if len(terms) == 2:
            return 2


def caught():
    try:
        return int(a + 1)
    except TypeError:
        return 7


# fmt: off
AS_IN_SYMPY = [
    filled, copied, matched, caught,
    lambda: by_type(a + 1) + 2 * by_type(2 * a) + 4 * sum(map(by_type, [a + b])),
    lambda: remembered(a + 1),
    lambda: ((a + 1) * Dual(a, 1) * Dual(b + 1, 2)).scaled(3),
    lambda: [isinstance(a + a, sp.Mul), type(a - a) is sp.S.Zero.__class__, a - a is sp.S.Zero],
    lambda: [type(2 + 1) is int, np.int64(3) ** 2 // 2, sp.Integer(6) | 1, 1 / sp.oo + sp.atan(sp.oo)],
    lambda: [bool(a + b == b + a), bool((a + 1) ** 2 == a**2 + 2 * a + 1), bool(s + 1 > 0), bool(a - a)],
    lambda: [a == 1 or a == 2, a != 0 and b != 0, a + b in [b + a], {a + b: 1}[b + a]],
    lambda: sum(sp.Integer(j) == 1 for j in range(3)) + (sp.Integer(2) == 2) * 3,
    lambda: sorted([sp.Integer(3) + 1, sp.Integer(1) * 2])[0] + max([a * b, a], key=sp.count_ops),
    lambda: [len(Matrix([a, b])), len((a + b + a).args), str(a + a), f"{a * a}", Matrix([[a, b]]).shape],
    lambda: sp.Integer(7 / 2) + sp.Integer(-7) // 2 + sp.Integer(-7) % 3 + pow(sp.Integer(2), 5, 7),
    lambda: sp.gcd(a, b) + sp.gcd(a**2 - 1, a - 1) + sp.lcm(4, 6),
    lambda: [sqrt(-4), log(-1), sp.Integer(-9) ** Rational(1, 2)],
    lambda: Matrix([[a, b]]).dot(Matrix([[1, 2]])) + Matrix([a, b]).dot(Matrix([[1, 2]])),
    lambda: Matrix([a]).dot([2]) + st.E(st.Die("die")),
    lambda: [(Matrix([[a, b]]) * Matrix([a, 1]))[0].coeff(b), (Matrix([[a, b]]) * Matrix([a, 1])).trace()],
    lambda: Matrix([[a, b], [c, 1]])[1] + Matrix([[a, b], [c, 1]])[-1, -2] + (2 * Matrix([a, b]))[-1],
    lambda: Matrix([[a, b], [c, 1]])[:, 0:1] + (2 * Matrix([[a, b], [c, 1]])).col(1),
    lambda: (2 * Matrix([[a, b], [c, 1]]))[1] + sum(Matrix([a, b])),
    lambda: A / B.T,
    lambda: sqrt(Matrix([[5, 4], [4, 5]])).doit() + exp(Matrix([[0, 1], [0, 0]])),
    lambda: Matrix(2, 2, lambda p, q: a if p == q else p + q) + sp.eye(2, 2),
    lambda: [sp.diag(Matrix([a, b])), sp.diag([a, b]), sp.diag(a, b), Matrix.diag([a, b])],
    lambda: sp.BlockMatrix([A, B]).shape,
    lambda: Matrix([[a * b, a]]).jacobian([a, b]) + Matrix([a, b]).applyfunc(sigmoid) * Matrix([[1, 1]]),
    lambda: Matrix([a * b]).jacobian([a, b]),
    lambda: Matrix([[1, 2], [3, 4]]).norm(1) + Matrix([3, 4]).norm(),
    lambda: Matrix([0, 2]).applyfunc(lambda entry: 1 if entry == 0 else entry),
    lambda: (a + 2 * b).subs({b: a, a: 3}) + (a**2).subs([(a, a + 1), (a, 2 * a)]),
    lambda: (a + 2 * b).subs(zip((a, b), (b, c), strict=True)) + (sin(a) + 1).subs(sin(a), b),
    lambda: (1 / a).subs(a, sp.oo) + sqrt(1 - sp.pi),
    lambda: (a + 1).subs(sp.Symbol("a"), 5),
    lambda: sp.diff(a * b, a).subs(b, a) + sp.diff(a**3) + sp.diff(a**3, a).coeff(a, 2),
    lambda: sp.integrate(2 * a, a).subs(a, 3) + sp.integrate(a * b, (a, 0, 2)).coeff(b),
    lambda: sp.Integral(a * b, (a, 0, 1)).function + sp.Sum(n * a, data).doit(),
    lambda: sp.Sum(y[n], data).limits[0][2],
    lambda: sp.solve((a**2 / 2 - a * b).diff(a), a)[0] + sp.limit(sin(a) / a, a, 0).p,
    lambda: (sp.Poly((a + 1) ** 2, a) * (a + 1)).diff(a).as_expr(),
    lambda: (sp.Interval(0, s + 1) | sp.Interval(-1, 0)).sup + sp.zeta(2) + sp.harmonic(3),
    lambda: (sin(a + 1) * 2).replace(sin, lambda argument: argument**2),
    lambda: sp.series(exp(a), a, 0, 3).removeO() + sp.lambdify(a, a**2 / 2)(4),
    lambda: functools.reduce(operator.mul, [a + 1, b]) + functools.partial(sp.expand, trig=True)(sin(2 * a)),
    lambda: np.array([a + 1, b], dtype=object).sum() + np.int64(2) * a,
    lambda: sp.Lambda(a, a**2 + 1)(b + 1) + st.std(3 * st.Exponential("T", s)),
    lambda: sp.expand(st.E((st.Normal("g", a, s) + 1) ** 2)),
    lambda: [(a + 1 > 0).lhs, Eq(a + a, b).rhs, (a + 1).free_symbols, (s + s).is_positive],
]
# fmt: on


def _agree(first, second):
    if isinstance(second, list):
        return len(first) == len(second) and all(map(_agree, first, second))
    if isinstance(second, sp.MatrixBase):
        return first.shape == second.shape and _agree(list(first), list(second))
    return first == second or (isinstance(second, sp.Expr) and sp.simplify(first - second) == 0)


@pytest.mark.parametrize("function", AS_IN_SYMPY, ids=lambda f: f"line {f.__code__.co_firstlineno}")
def test_a_recorded_expression_has_the_value_that_it_has_in_plain_python(function):
    assert _agree(unrecorded(as_written(function)()), function())


def random_tree(chance, kind, depth):
    """A scalar, a vector or a square matrix that is defined everywhere."""

    def part(of):
        return random_tree(chance, of, depth - 1)

    def positive():
        return 1 + part("scalar") ** 2

    index = x.Symbol("i", domain=x.Domain.INTEGER)
    leaves = {"scalar": [a, b, s, 2, Rational(1, 3), sv.Entry(w, 1)], "vector": [w, v], "matrix": [A, B]}
    ways = [
        lambda: part(kind) + part(kind),
        lambda: part(kind) - part(kind),
        lambda: part("scalar") * part(kind),
    ]
    ways.append(lambda: part(kind) / positive())
    ways += {
        "scalar": [
            lambda: x.call(
                chance.choice(["sin", "tanh", "abs", "sigmoid", "relu", "normal_cdf"]), part(kind)
            ),
            lambda: x.call("log", positive()),
            lambda: x.Root(positive()),
            lambda: x.Root(part(kind), x.wrap(3)),
            lambda: x.Transpose(part("vector")) * part("vector"),
            lambda: x.Trace(part("matrix")),
            lambda: x.Determinant(part("matrix")),
            lambda: x.Norm(part("vector")),
            lambda: x.Sum(x.Entry(part("vector"), index) * part(kind) * index, index, x.ONE, tree(D)),
            lambda: x.Cases(((part(kind), x.Relation(tree(a), ">", tree(b))), (part(kind), None))),
        ],
        "vector": [
            lambda: part("matrix") * part(kind),
            lambda: x.call("tanh", part(kind)),
            lambda: x.Hadamard(part(kind), part(kind)),
            lambda: x.Stack(x.Entry(part(kind), index) * part("scalar"), index, tree(D)),
        ],
        "matrix": [
            lambda: part(kind) * part(kind),
            lambda: x.Transpose(part(kind)),
            lambda: part("vector") * x.Transpose(part("vector")),
            lambda: x.Diag(part("vector")),
            lambda: part(kind) + x.Identity(tree(D)),
        ],
    }[kind]
    return chance.choice(ways)() if depth else tree(chance.choice(leaves[kind]))


@pytest.mark.parametrize("kind", ["scalar", "vector", "matrix"])
def test_a_tree_keeps_its_value_on_the_way_to_sympy_and_back(kind):
    chance, numbers = random.Random(kind), np.random.default_rng(0)
    for _ in range(60):
        there = random_tree(chance, kind, chance.choice([1, 2, 2, 3]))
        back = tree(to_sympy(there))
        point = [*numbers.normal(size=2), 0.7, *numbers.normal(size=(2, 3)), *numbers.normal(size=(2, 3, 3))]
        values = sv.to_numpy((Term(there), Term(back)), a, b, s, w, v, A, B)(*point)
        np.testing.assert_allclose(
            *values, rtol=1e-7, atol=1e-9, err_msg=f"{plain(there)} became {plain(back)}"
        )


p, g, Y = sv.Density("p"), sv.Random("g", sv.Gamma(2, s)), sv.Random("Y", [n])


@pytest.mark.parametrize(
    "expression",
    [
        lambda: p(a | b),
        lambda: sv.KL(p(a), sv.Density("q")(a)),
        lambda: phi[n],
        lambda: sv.Expectation(Y[n] ** 2),
        lambda: sv.Expectation(g**2),
        lambda: sp.Sum(r[n] * phi[n], data),
        lambda: sv.Binary("t"),
        lambda: sv.Convex(f(a), a),
    ],
)
def test_what_sympy_lacks_comes_back_unchanged(expression):
    assert tree(to_sympy(written(expression))) == written(expression)


def test_sympy_can_substitute_inside_what_it_lacks():
    assert tree(to_sympy(written(lambda: a * phi[k])).subs(k, 2)) == written(lambda: a * phi[2])


def verdicts(function):
    return [str(judge(step).verdict) for step in steps_of(function) if step.readings]


def test_the_index_of_a_defined_sum_is_not_confused_with_one_outside_it():
    def spread(d):
        total = d.define("S", sp.Sum(y[n], data))
        d.start(sp.Sum(y[n] * total + total**2, data))
        d.apply(sp.simplify)
        d.apply(sp.expand)

    assert verdicts(spread) == ["proved"] * 2


def test_apply_is_captioned_and_checked():
    def cancelling(d):
        d.start((a**2 - 1) / (a - 1))
        d.apply(sp.cancel)
        d.apply(sp.Expr.rewrite, exp, caption="")
        d.apply(lambda side, more: side + more, 1)

    assert [step.caption for step in steps_of(cancelling)] == ["cancel", "", ""]
    assert verdicts(cancelling) == ["proved", "proved", "refuted"]


def test_a_mistake_of_sympys_is_caught():
    def gradient(d):
        d.start(sp.Derivative(log(sp.det(A)), A))
        d.eq(sp.simplify(sp.diff(log(sp.det(A)), A)))

    assert verdicts(gradient) == ["refuted"]


def test_a_function_of_each_entry_is_what_its_body_says():
    def cubes(d):
        d.claim(Eq(sv.Entry(A.applyfunc(sigmoid), 1, i), sv.Entry(A, 1, i) ** 3))
        d.claim(Eq(w.applyfunc(sp.Lambda(a, a * i)), i * w))
        d.claim(Eq(w.applyfunc(sigmoid), sv.sigmoid(w)))

    assert verdicts(cubes) == ["proved", "proved", "refuted"]


def test_a_default_argument_is_kept_as_written():
    def outside(value, rate=1 / 3, *, more=2 / 3):
        return value * rate + more

    assert plain(written(lambda: outside(a))) == "a 1/3 + 2/3"


def test_a_result_gives_its_sides_to_sympy():
    report = sv.check_claim(lambda: Eq(sqrt(s**2) * a, s * a))
    assert (report[0].verdict, report[0].rhs) == ("proved", s * a)
