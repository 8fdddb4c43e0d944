"""Documents and steps for the tests of this layer."""

from symverify.check import judge
from symverify.core.step import Passage, Source
from symverify.core.verdict import Result
from symverify.read import read_text

REALS = r"let a, b, c, x, y \in \mathbb{R}"
MATRICES = (
    r"let N, D \in \mathbb{N}",
    r"let A, B \in \mathbb{R}^{D \times D}",
    r"let X \in \mathbb{R}^{N \times D}",
    r"let u, v \in \mathbb{R}^D",
)
FAMILIES = (r"let N, M \in \mathbb{N}", r"let x_n, y_n, w_n, c \in \mathbb{R}")


def document(math, *declarations, marked=True):
    comments = "".join(f"% symverify: {line}\n" for line in (*declarations, *["claim"] * marked))
    return f"{comments}\\[ {math} \\]\n"


def steps_of(math, *declarations, marked=True):
    return read_text(document(math, *declarations, marked=marked)).steps


def result_of(math, *declarations, marked=True):
    """Of the last step."""
    step = steps_of(math, *declarations, marked=marked)[-1]
    return Result(step, judge(step))


def source_of(*steps):
    return Source("made.tex", (Passage("", steps),))


def true_steps(count):
    return [steps_of(f"(x + {n})^2 = x^2 + {2 * n} x + {n * n}", REALS)[0] for n in range(1, count + 1)]
