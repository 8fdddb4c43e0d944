"""Results made by hand, so that these tests pin the reports and not what the judges happen to say."""

from dataclasses import replace

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.evidence import Counterexample, Simulation
from symverify.core.ledger import LedgerEntry, Region, RegionKind, Role
from symverify.core.source import Problem, Span
from symverify.core.step import Passage, Reading, Reliance, Source, Step
from symverify.core.verdict import Checked, Judgement, Result, Verdict

NOTES = r"""\begin{align}
  (a + b)^2 &= (a + b)(a + b) \\
  &= a^2 + ab + b^2 \\
  &= a (a + 2b) + b^2
\end{align}
\[ \ln a^2 = 2 \ln a \]
\[ \mathbb{E}[z^2] = s \]
\[ \foo{a} = a \]
\[ A^T = A \]
\[ \foo{b} = b \]
\[ \mathbb{E}[z^4] = 3 s^4 \]
% symverify: lett c
"""

a, b, s = map(x.Symbol, "abs")
N = x.Symbol("N", domain=x.Domain.NATURAL)
A = x.Symbol(r"\mathbf{A}", shape=x.Shape(N, N), properties=x.Property.INVERTIBLE)
z = x.Random("z", law="Normal", parameters=(x.ZERO, s**2))
SIMULATION = Simulation(3.0, ((100, 3.9, 0.9), (1000, 2.7, 0.3), (10_000, 3.08, 0.1), (100_000, 3.01, 0.03)))


def at(line, piece, text=NOTES, file="notes.tex"):
    column = text.split("\n")[line - 1].index(piece) + 1
    return Span(file, line, column, line, column + len(piece))


def step(span, left, right, facts=(), **details):
    written = x.Relation(left, "=", right)
    return Step(span, Role.CLAIMS, written, (Reading((Claim(written, facts),)),), **details)


def checked(results, text=NOTES, file="notes.tex", title="", description="", **details):
    passage = Passage(title, tuple(result.step for result in results), description)
    return Checked(Source(file, (passage,), texts=((file, None, text),), **details), tuple(results))


def proved(one, **details):
    return Result(one, Judgement(Verdict.PROVED, method="normal form", evidence="4 trials agree", **details))


def using(earlier, one):
    """`one`, proved from the `earlier` step."""
    use = Reliance(earlier.entry, (Fact(earlier.written, Basis.RESULT),))
    return proved(replace(one, readings=(replace(one.readings[0], uses=(use,)),)), used=((0, 0),))


def unread(line, name=r"\foo", text=NOTES):
    problem = Problem("error", f"unknown command {name}", at(line, name, text), r"define it with \newcommand")
    one = Step(at(line, "=", text), Role.CLAIMS, None, obstacle=problem)
    return Result(one, Judgement(Verdict.UNREAD, problem.message))


def notes():
    product, wrong = (a + b) * (a + b), x.Add((a**2, x.Mul((a, b), span=at(3, "ab")), b**2))
    example = Counterexample((("a", "1"), ("b", "1")), "4", "3", "exact arithmetic")
    refuted = Judgement(Verdict.REFUTED, "the sides differ", counterexample=example)
    estimate = Counterexample((("s", "2"),), "4.01 ± 0.02", "2", "simulation")
    results = [
        proved(step(at(2, "="), (a + b) ** 2, product, caption="write out"), rules=("expand products",)),
        Result(
            step(at(3, "="), product, wrong, continues=True),
            replace(refuted, hint="holds with 2 a b for a b", slip=(1, 1), repair="2 a b"),
        ),
        Result(
            step(at(4, "="), wrong, a * (a + 2 * b) + b**2, continues=True), refuted, True, cause=at(3, "=")
        ),
        proved(
            step(at(6, "="), x.call("log", a**2), 2 * x.call("log", a), (Fact(x.Relation(b, ">", a)),)),
            conditions=("a > 0",),
            facts=("b > a",),
        ),
        Result(
            step(at(7, "="), x.Expectation(z**2), s),
            Judgement(Verdict.SUSPECT, "an estimate disagrees", counterexample=estimate),
        ),
        unread(8),
        Result(
            step(at(9, "="), x.Transpose(A), A, origins=((A.name, "declared at line 1"),)),
            Judgement(
                Verdict.UNKNOWN,
                "holds if A is symmetric",
                declarations=(r"let A \in \mathbb{R}^{N \times N} symmetric",),
                tried=("as written: a counterexample", "with A symmetric: proved"),
            ),
        ),
        unread(10),
        Result(
            step(at(11, "="), x.Expectation(z**4), 3 * s**4),
            Judgement(Verdict.TESTED, "no proof was found", evidence="5 trials agree", simulation=SIMULATION),
        ),
    ]
    mistyped = Problem("error", "unknown declaration lett", at(12, "lett"), "did you mean let?")
    return checked(results, title="Squares", problems=(mistyped,), skipped=2)


def saying(text, name=None):
    """A document in which every text that its author controls is `text`."""
    symbol = x.Symbol(name or text)
    one = step(Span(text, 1, 1, 1, 2), symbol, symbol + 1, caption=text, note=text)
    judgement = Judgement(
        Verdict.REFUTED,
        text,
        conditions=(text,),
        counterexample=Counterexample(((text, text),), text, text, text),
        hint=text,
        declarations=(text,),
    )
    results = [Result(one, judgement), proved(one, rules=(text,), facts=(text,), conditions=(text,))]
    problems = (Problem("fatal", text, one.span, text),)
    return checked(results, text, text, title=text, description=text, problems=problems)


PAPER = r"""\begin{theorem}
\[ a = b \]
\end{theorem}
\begin{proof}
Earlier words.

By \emph{symmetry} in $a_1$ and $\own$, % a private remark
as in \cite{book}, we get
\[ a = s \]
for every $s$.

Later words: \[ s = b \]
\end{proof}
"""


def paper(conclusion="proved", first="proved", rests_on=(), more=()):
    """A theorem with a hypothesis (entry 0), its conclusion (1) and a proof of two steps (2 and 3)."""
    signs = [at(line, "=", PAPER, "paper.tex") for line in (2, 9, 12)]
    theorem = Region(RegionKind.THEOREM, "Theorem 1", Span("paper.tex", 1, 1, 1, 16))
    proof = Region(RegionKind.PROOF, parent=theorem)
    ledger = (
        LedgerEntry(Role.SUPPOSES, theorem.at, theorem, "a > 0"),
        *(LedgerEntry(Role.CLAIMS, sign, proof if sign.line > 2 else theorem) for sign in signs),
        *(LedgerEntry(role, theorem.at, theorem) for role in more),
    )
    display = Span("paper.tex", 9, 1, 9, 12)
    steps = step(signs[0], a, b, entry=1), step(signs[1], a, s, entry=2, display=display)
    results = [
        Result(steps[0], Judgement(Verdict(conclusion)), rests_on=tuple(ledger[one] for one in rests_on)),
        Result(steps[1], Judgement(Verdict(first), "a reason")),
        proved(step(signs[2], s, b, entry=3)),
    ]
    return checked(results, PAPER, "paper.tex", ledger=ledger)
