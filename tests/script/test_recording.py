"""The steps that a derivation records, and what each of them may rest on."""

import pytest
import sympy as sp
from sympy import Eq, Sum

import symverify as sv
from symverify.core import expr as x
from symverify.core.claim import Basis
from symverify.core.ledger import Role
from symverify.core.printing import plain
from symverify.script.conversion import tree
from symverify.script.loader import as_source
from tests.script.writing import A, D, N, a, b, c, data, i, last_claim, n, problem_of, r, s, steps_of, t, w, y


def statements(claim, basis=None):
    return [fact.statement for fact in claim.facts if basis in (None, fact.basis)]


def test_a_chain_is_a_step_for_each_sign():
    def chain(d):
        d.start(a)
        d.eq(b, "first")
        d.le(c)
        d.start(a)
        d.gt(0)

    steps = steps_of(chain)
    assert [step.written for step in steps] == [tree(Eq(a, b)), tree(b <= c), tree(a > 0)]
    assert [(step.continues, step.caption) for step in steps] == [(False, "first"), (True, ""), (False, "")]
    assert [step.span.line - chain.__code__.co_firstlineno for step in steps] == [2, 3, 5]


def test_a_definition_is_given_and_keeps_its_name():
    def defining(d):
        g = d.define("g", [n], a, y[n] * a)
        d.claim(Eq(g[2](b), y[2] * b))

    definition, claim = steps_of(defining)
    assert definition.role is Role.DEFINES
    assert claim.written.left.definition.name == "g_{#}(#)"
    assert claim.written.left.arguments == (x.TWO, tree(b))


def test_a_zero_takes_the_other_sides_shape():
    assert last_claim(lambda d: d.claim(Eq(w, 0))).relation.right == x.Filled(0, x.vector(tree(D)))


def test_declarations_become_facts():
    claim = last_claim(lambda d: d.claim(s * Sum(r[n], data) > a))
    assert statements(claim)[0] == tree(sp.Gt(s, 0, evaluate=False))
    assert isinstance(statements(claim)[1], x.ForAll)
    assert len(claim.facts) == 2


def test_a_bound_variable_brings_no_fact():
    assert last_claim(lambda d: d.claim(Eq(sp.Integral(abs(s), (s, -1, 1)), 1))).facts == ()


def test_a_declaration_does_not_leak_into_another_derivation():
    def about(q):
        def chain(d):
            d.start(1 / q)
            d.eq(q**-1)
            d.eq(1 / abs(q))

        return statements(last_claim(chain), Basis.ASSUMPTION)

    assert len(about(sp.Symbol("q", positive=True))) == 1
    assert about(sp.Symbol("q", real=True)) == []


def test_an_assumption_holds_from_its_line_on_and_only_where_it_bears():
    def assuming(d):
        d.claim(a > 0)
        d.assume(a > b, b > 0, c > 0)
        d.claim(a > 0)

    before, after = (step.readings[0].claims[0] for step in steps_of(assuming))
    assert before.facts == ()
    assert statements(after) == [tree(a > b), tree(b > 0)]


def test_conditions_accumulate_along_a_chain_and_end_with_it():
    def chains(d):
        d.start(a / a)
        d.eq(1)
        d.le(1 + a**2)
        d.start(1)
        d.le(1 + a**2)

    _, continued, separate = (step.readings[0].claims[0] for step in steps_of(chains))
    assert statements(continued, Basis.CONDITION) == [tree(sp.Ne(a, 0))]
    assert separate.facts == ()


def offered(function):
    """What the last step's further reading takes from earlier steps."""
    _, further = steps_of(function)[-1].readings
    assert not further.can_refute
    return statements(further.claims[0], Basis.RESULT)


def test_an_earlier_step_is_a_fact_only_of_a_further_reading():
    def unfounded(d):
        d.claim(Eq(a, b))
        d.hence(Eq(2 * a, 2 * b))

    assert last_claim(unfounded).facts == ()
    assert offered(unfounded) == [tree(Eq(a, b))]


def test_a_step_of_another_derivation_needs_its_own_assumptions():
    @sv.derivation
    def first(d):
        d.assume(a > 0)
        d.claim(Eq(abs(a), a))
        return "its result"

    def second(d, assumptions):
        assert d.use(first) == "its result"
        d.assume(*assumptions)
        d.claim(abs(a) <= a)

    result = tree(Eq(abs(a), a))
    assert last_claim(lambda d: second(d, [])).facts == ()
    assert offered(lambda d: second(d, [])) == [x.Or((x.Not(tree(a > 0)), result))]
    assert offered(lambda d: second(d, [a > 0])) == [result]


def test_a_step_about_any_index_is_offered_for_its_whole_range():
    def summing(d, limit):
        d.assume(limit)
        d.claim(y[n] <= r[n])
        d.hence(Sum(y[n], data) <= Sum(r[n], data))

    (every,) = offered(lambda d: summing(d, n <= N))
    assert (type(every), every.lower, every.upper) == (x.ForAll, x.ONE, tree(N))
    assert offered(lambda d: summing(d, y[n] < 0)) == [tree(y[n] <= r[n])]


@pytest.mark.parametrize(
    "step",
    [lambda: Eq(a, b + sv.const), lambda: Eq(sp.Derivative(abs(a), a), sp.sign(a))],
    ids=["const", "kink"],
)
def test_a_step_that_is_no_plain_fact_is_not_offered(step):
    assert len(steps_of(lambda d: (d.claim(step()), d.claim(a > 0)))[-1].readings) == 1


def test_a_source_has_one_ledger_with_the_derivations_that_it_uses():
    @sv.derivation
    def first(d):
        d.claim(Eq(a, b))

    @sv.derivation
    def second(d):
        d.use(first)
        d.define("q", a)
        d.assume(b > 0)
        d.cite(a < c)
        d.hence(b < c, label="end")

    source = as_source("script.py", second.recordings)
    assert [entry.role for entry in source.ledger] == ["claims", "defines", "supposes", "cites", "claims"]
    assert [step.entry for step in (*source.background, *source.steps)] == [0, 1, 3, 4]
    assert [[use.entry for use in each.uses] for each in source.steps[-1].readings] == [[2, 3], [2, 3, 0]]
    assert source.steps[-1].label == "end"


def test_a_claim_for_all_frees_its_variable_from_what_is_assumed_of_that_name():
    def every(d):
        d.assume(Eq(n, 1))
        d.claim(sv.ForAll(n <= N, (n, 0, N)))

    assert [plain(fact) for fact in statements(last_claim(every))] == ["n' ≥ 0", "n' ≤ N"]


def test_a_real_variable_of_a_for_all_keeps_its_sign():
    assert tree(sv.ForAll(sp.Function("f")(s) > 0, s)).where == x.Relation(tree(s), ">", x.ZERO)


def test_the_premise_that_opens_equivalences_does_not_support_a_converse():
    def solving(d):
        d.given(b > 0)
        d.given(Eq(a, b))
        d.iff(Eq(a**2, b**2))

    forward, converse = steps_of(solving)[-1].readings[0].claims
    assert statements(forward) == [tree(b > 0), tree(Eq(a, b))]
    assert statements(converse) == [tree(b > 0), tree(Eq(a**2, b**2))]


def test_a_premise_supports_an_equivalence_that_it_did_not_open():
    def scaling(d):
        d.given(b > 0)
        d.claim(a * b < a * b + b)
        d.iff(a < a + 1)

    assert all(tree(b > 0) in statements(claim) for claim in steps_of(scaling)[-1].readings[0].claims)


def test_the_variables_of_interest():
    p = sv.Density("p")

    def bayes(d):
        d.start(p(a | b))
        d.propto(p(a, b))
        d.vary(b)
        d.propto(p(a, b))

    assert [step.readings[0].claims[0].vary for step in steps_of(bayes)] == [(tree(a),), (tree(b),)]


def test_an_assumption_about_one_member_casts_doubt_on_a_refutation():
    def one(d):
        d.assume(y[n] > 0)
        d.claim(Sum(y[n], data) > 0)

    def every(d):
        d.assume(sv.ForAll(y[n] > 0, data))
        d.claim(Sum(y[n], data) > 0)

    assert "use ForAll" in steps_of(one)[0].doubts[0].text
    assert steps_of(every)[0].doubts == ()


def test_sizes_that_differ_make_a_step_to_refute():
    assert steps_of(lambda d: d.claim(Eq(w, t)))[0].role is Role.CLAIMS


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda d: None, "has no steps"),
        (lambda d: d.start(a), "chain has no steps"),
        (lambda d: d.eq(a), "no chain to continue"),
        (lambda d: d.iff(a > 0), "between two relations"),
        (lambda d: d.start(a > 0), "not a statement"),
        (lambda d: d.claim(a), "a statement is needed"),
        (lambda d: d.claim(1 < 2), "already turned this statement into True"),
        (lambda d: (d.start(a), d.eq(a, b)), "a caption is a string"),
        (lambda d: d.given(sp.Q.symmetric(A)), "a premise is an equation"),
        (lambda d: d.define("g", a, a, a), "must differ"),
        (lambda d: d.define("g", a, a)(a, b), "takes 1 argument"),
        (lambda d: d.define("g", A * t), "inner sizes"),
        (lambda d: d.claim(Eq(w[D], 0)), "out of range"),
        (lambda d: d.claim(Eq(sv.Entry(w, 0), 0)), "out of range"),
        (lambda d: d.claim(Eq(Sum(w[i], (i, 1, D)), 0)), "out of range"),
        (lambda d: d.claim(Eq(y[a], 0)), "not declared an integer"),
        (lambda d: d.claim(Eq(sp.Symbol("s"), s)), "two different things are both called s"),
        (lambda d: d.claim(Eq(sp.Dummy("q"), sp.Dummy("q"))), "two different things"),
        (lambda d: d.claim(Eq(*sp.symbols("q1 q_1"))), "q1 and q_1 are typeset alike"),
        (lambda d: d.vary(N + 1), "only variables"),
        (lambda d: d.use(len), "marked with @derivation"),
        (lambda d: {}["key"], "KeyError: 'key'"),
    ],
)
def test_a_mistake_is_a_problem_at_its_line(function, message):
    problem = problem_of(function)
    assert message in problem.message
    assert (problem.span.file, problem.span.line) == (__file__, function.__code__.co_firstlineno)


def test_the_steps_before_a_mistake_are_kept():
    @sv.derivation
    def interrupted(d):
        d.claim(a <= a)
        raise SystemExit

    assert (len(interrupted.recording.passage.steps), len(interrupted.recording.problems)) == (1, 1)
    assert "interrupted stopped at" in problem_of(lambda d: d.use(interrupted)).message


def test_a_cycle_is_reported():
    @sv.derivation
    def circular(d):
        d.use(circular)

    assert "depends on itself" in circular.recording.problems[0].message


def test_a_function_without_source_runs_and_says_what_is_lost():
    recording = sv.derivation(eval("lambda d: d.claim(Eq(a / a, b))")).recording
    (note,) = recording.problems
    assert (note.severity, "a/a is 1" in note.message) == ("note", True)
    assert recording.passage.steps[0].written == tree(Eq(1, b))


def test_a_size_cannot_be_the_index_of_a_sum_over_its_matrix():
    def shadowed(d):
        d.start(sp.Sum(sp.det(2 * A), (D, 1, N)))
        d.eq(N * 2**D * sp.det(A))

    assert problem_of(shadowed).message == "D is both an index and a size of A"


def test_no_step_rests_on_a_flagged_one_of_another_derivation():
    @sv.derivation
    def wrong(d):
        d.claim(Eq(a, b))

    @sv.derivation
    def later(d):
        d.use(wrong)
        d.hence(Eq(2 * a, 2 * b))
        d.given(Eq(a, c))
        d.hence(Eq(2 * a, 2 * c))

    unfounded, premise, founded = later.check()
    assert (unfounded.verdict, unfounded.echo, founded.verdict) == ("unknown", True, "proved")
    assert [entry.at for entry in founded.rests_on] == [premise.step.span]
