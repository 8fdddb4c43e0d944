"""What the nodes for hypotheses mean, and how they print."""

import pytest

from symverify.core import expr as x
from symverify.core.conditions import conditions_of
from symverify.core.fitting import fit
from symverify.core.printing import plain
from symverify.core.shapes import ShapeError, shape_of
from symverify.core.source import InputError
from symverify.core.statements import congruent, optimises
from symverify.core.traverse import free_symbols, rational_value, substitute
from symverify.core.unfold import unfold
from symverify.core.units import agree, without_units

m, n = (x.Symbol(name, domain=x.Domain.NATURAL) for name in "mn")
a, b, t = map(x.Symbol, "abt")
u, v = (x.Symbol(name, shape=x.vector(n)) for name in "uv")
A, B, C = (
    x.Symbol("A", shape=x.Shape(n, n)),
    x.Symbol("B", shape=x.Shape(m, m)),
    x.Symbol("C", shape=x.Shape(m, n)),
)
S, F, X = x.Event("S"), x.Event("F"), x.Random("X")
f = x.Apply("f(#)", (u,))
km, metre, hour, minute = map(x.Unit, ("km", "m", "h", "min"))


def equal(left, right):
    return x.Relation(x.wrap(left), "=", x.wrap(right))


@pytest.mark.parametrize(
    ("tree", "written", "meaning"),
    [
        (x.Inner(u, v), "⟨u, v⟩", "uᵀ v"),
        (x.Norm(C, "op"), "‖C‖ₒₚ", "√(λₘₐₓ(Cᵀ C))"),
        (x.Relation(A, "succ", x.Identity(n)), "A ≻ I", "λₘᵢₙ(A - I) > 0"),
        (x.Probability(x.Not(S)), "P(S^c)", "E[1[not (S > 0)]]"),
        (x.Probability(S, (F,)), "P(S | F)", "(E[1[F > 0] 1[S > 0]])/(E[1[F > 0]])"),
        (x.Expectation(X, (x.Past("F_{#}", (n,), (x.Random("Y"),)),)), "E[X | Fₙ]", "E[X | Fₙ, Y]"),
        (equal(t, x.OneOf((a, b))), "t = a or t = b", "(t - a) (t - b) = 0"),
        (congruent(a**-1, b, n), "a⁻¹ mod n", "a⁻¹ mod n"),
        (2 * (x.ONE / 3), "2 · 1/3", "2 · 1/3"),
        (x.ForAll(equal(a, b), n, x.ONE, x.INFINITY, x.Relation(n, "!=", m)), "for n ≥ 1, n ≠ m", "n ≠ m"),
        (x.Order(t**2, t), "O(t²)", "O(t²)"),
        (1 + t + x.Order(t, t, kind="dots"), "1 + t + …", "1 + t + o(t)"),
        (x.Trait(f, u, None, "smooth", a), "f(u) is a-smooth in u", "f(u) is a-smooth in u"),
        (optimises(u, f, u), "f(u) ≤ f(u') for all u'", "f(u) ≤ f(u') for all u'"),
    ],
)
def test_notation_prints_as_written_and_unfolds_to_its_meaning(tree, written, meaning):
    assert written in plain(tree)
    assert meaning in plain(unfold(tree))


def test_a_root_with_both_signs_is_two_roots():
    roots = unfold(equal(t, x.OneOf((3 + x.PlusMinus(x.ONE),))))
    values = [rational_value(substitute(roots.left, {"t": x.wrap(k)})) for k in (2, 3, 4)]
    assert values == [0, -1, 0]


def test_a_constraint_is_in_the_scope_of_its_variable():
    best = x.Optimum(t * a, t, x.Relation(t, ">", b))
    assert set(free_symbols(best)) == {"a", "b"}
    assert set(free_symbols(substitute(best, {"b": t}))) == {"a", "t"}
    assert conditions_of(x.Optimum(1 / t + 1 / a, t)) == (x.Relation(a, "!=", x.ZERO),)


def test_only_a_symmetric_matrix_has_extreme_eigenvalues():
    assert conditions_of(x.Eigenvalue(A, "max")) == (x.Has(A, x.Property.SYMMETRIC),)
    assert conditions_of(x.Eigenvalue(x.Mul((x.Transpose(C), C)) + a * x.Identity(n), "max")) == ()


def test_the_sizes_of_kronecker_products_commute():
    assert shape_of(fit(x.Kronecker(A, B) * x.Vec(C) + x.Vec(x.Transpose(C)))).columns == x.ONE
    with pytest.raises(ShapeError):
        fit(x.Kronecker(A, A) * x.Vec(C))


def test_a_unit_is_part_of_its_number():
    distance = unfold(equal(60 * km / hour * (150 * minute), 150_000 * metre))
    assert rational_value(distance.left) == rational_value(distance.right)


def test_unlike_quantities_are_not_compared():
    assert agree(equal(t, 5 * km)) and agree(equal(25 * x.Unit("%") * 80, 20))
    assert not agree(equal(12, 12 * metre)) and not agree(km + hour)
    with pytest.raises(InputError):
        unfold(equal(metre**2, metre))
    assert rational_value(unfold(without_units(50 * x.Unit("%") * km))) == 0.5
