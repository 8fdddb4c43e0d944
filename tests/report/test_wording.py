"""The page says all that a tree does."""

from dataclasses import replace

import pytest

from symverify.core import expr as x
from symverify.core.claim import Claim, Fact
from symverify.core.ledger import LedgerEntry, Role
from symverify.core.sizes import size_hole
from symverify.core.step import Reading, Step
from symverify.core.verdict import Judgement, Result, Verdict
from symverify.report.export import Layout, export
from tests.report.samples import N, a, at, b, checked, proved, s, step, using

n, m = (x.Symbol(name, domain=x.Domain.INTEGER) for name in "nm")
A, w = x.Symbol(r"\mathbf{A}", shape=x.Shape(N, N)), x.Symbol(r"\mathbf{w}", shape=x.vector(N))
r = x.Symbol("r_{#}", (n,))
f = x.Apply("f(#)", (w,))
X, Y = x.Random("X"), x.Random("Y")
z = x.Random("z", law="Normal", parameters=(x.ZERO, x.ONE))
noise = x.Random("u_{#}", (n,), law="Normal", parameters=(x.ZERO, s))
positive = x.Relation(r, ">", x.ZERO)


def page(*results, **details):
    return " ".join("".join(export([checked(results, file="a.py", **details)], Layout())).split())


def about(side, *assumptions):
    return page(proved(step(at(2, "="), side, side, tuple(map(Fact, assumptions)))))


@pytest.mark.parametrize(
    ("assumption", "words"),
    [
        (x.for_every(positive, n), "$r_{n} > 0$ for all $n$."),
        (x.ForAll(positive, n, x.ONE, N), r"Suppose that $r_{n} > 0$ for all $n \in \{1, \dots, N\}$."),
        (
            x.ForAll(positive, n, x.TWO, x.INFINITY, x.Relation(n, "!=", m)),
            r"for all $n \ge 2$ with $n \ne m$.",
        ),
        (positive, "Suppose that $r_{n} > 0$."),
        (x.Every(x.Relation(f, ">", r), w), r"for all $\mathbf{w} \in \mathbb{R}^{N}$."),
        (x.Has(A, x.Property.POSITIVE_DEFINITE), r"\times N}$ be symmetric and positive definite"),
        (x.Has(A * A, x.Property.INVERTIBLE), r"Suppose that $\mathbf{A} \mathbf{A}$ is invertible."),
        (x.Independent((X,), (Y,)), "Suppose that $X$ and $Y$ are independent."),
        (x.Independent((X,), (Y,), (z,)), r"Suppose that $X \perp Y \mid z$."),
        (
            x.And((x.Trait(f, w), x.Trait(f, w, None, "smooth", s))),
            "Suppose that $f$ is convex and $s$-smooth.",
        ),
        (x.Relation(w, ">=", x.Filled(0, w.shape)), "Here inequalities hold entry by entry."),
    ],
)
def test_an_assumption(assumption, words):
    assert words in about(r, assumption)


@pytest.mark.parametrize(
    ("side", "words"),
    [
        (N, "Let $N$ be a positive integer."),
        (x.Symbol("B", shape=x.Shape(size_hole(1), size_hole(2))), "Let $B$ be a matrix."),
        (f, r"$f \colon \mathbb{R}^{N} \to \mathbb{R}$ be infinitely differentiable."),
        (z + noise, r"and $u_{n} \sim \mathcal{N}(0, s)$ be independent of each other and across $n$."),
        (noise.replace(indices=(n + 1,)), r"Let $u_{n} \sim \mathcal{N}(0, s)$ be independent across $n$."),
        (x.Random("y", law="Normal", parameters=(z, x.ONE)), r"Given $z$, let $y \sim \mathcal{N}(z, 1)$."),
        (x.Random("g", law="Gamma", parameters=(a, b)), r"$\operatorname{Gamma}$ takes a shape and a rate"),
        (x.call("exp", A), r"Here $\exp$ acts entry by entry."),
        (x.call("abs", A), r"&= \operatorname{abs}(\mathbf{A})."),
        (x.Prime(f), r"&= \nabla f(\mathbf{w})."),
        (x.Transpose(x.Entry(A, n, None)), r"(\mathbf{A}_{n,:})^{\top}"),
        (x.Norm(A), r"\rVert_{F}"),
        (x.Norm(A, "1"), "is entrywise"),
        (x.Filled(1, w.shape), r"&= \mathbf{1}_{N}."),
        (x.Trace(x.Identity(N)), r"\operatorname{tr}(\mathbf{I}_{N})"),
        (x.Entry(w, n) + x.Symbol("w_{#}", (n,)), r"[\mathbf{w}]_{n} + w_{n}"),
        (x.Symbol("e") * x.E, r"e \mathrm{e}"),
        (x.Optimum(x.Norm(w), w), r"$\mathbf{w} \in \mathbb{R}^{N}$"),
        (a + x.Order(x.ONE / N, N, x.INFINITY), r"as $N \to \infty$"),
        (a + b + x.Const(), "where the constant does not depend on $a$ or $b$."),
    ],
)
def test_notation(side, words):
    assert words in about(side)


def test_a_scalar_function_needs_no_note():
    assert "entry" not in about(x.call("exp", a))


def given(relation, **details):
    return Result(Step(at(2, "="), Role.SUPPOSES, relation, **details), Judgement(Verdict.GIVEN))


def test_a_premise_keeps_its_range():
    text = page(given(positive, quantified=x.ForAll(positive, n, x.ONE, N)))
    assert r"r_{n} &> 0, \end{align*} for all $n \in \{1, \dots, N\}$." in text


def test_a_claim_that_continues_a_premise_is_no_part_of_it():
    text = page(given(x.Relation(a, "=", b * b)), proved(step(at(3, "="), b * b, b**2, continues=True)))
    assert r"a &= b b. \end{align*} Then \begin{align*} b b &= b^{2}." in text


def test_an_assumption_is_not_moved_before_a_claim_that_does_without_it():
    general = proved(step(at(2, "="), a * a, a**2))
    special = proved(step(at(3, "="), x.Root(a**2), a, (Fact(x.Relation(a, ">", x.ZERO)),)))
    text = page(general, special)
    assert text.index("a a &=") < text.index("Suppose that $a > 0$.") < text.index(r"\sqrt")


def test_an_equivalence_says_so():
    after = x.Relation(2 * a, "=", 2 * b)
    one = Step(
        at(3, "="), Role.CLAIMS, after, (Reading((Claim(after),), is_equivalence=True),), concludes=True
    )
    assert "Equivalently," in page(given(x.Relation(a, "=", b)), proved(one))


@pytest.mark.parametrize("is_proved", [True, False])
def test_a_result_that_is_not_on_the_page_is_restated(is_proved):
    lemma = step(at(2, "="), x.Root(a**2), a, (Fact(x.Relation(a, ">", b)),), entry=0)
    ledger = (LedgerEntry(Role.CLAIMS, lemma.span),)
    result = replace(using(lemma, step(at(3, "="), a, a)), rests_on=() if is_proved else ledger)
    lead = "It was shown elsewhere" if is_proved else "We use without proof"
    text = page(result, ledger=ledger, background=(lemma,))
    assert rf"{lead} that $\sqrt{{a^{{2}}}} = a$ whenever $a > b$." in text
