"""True steps, from LaTeX to a cross-checked verdict, against plain SymPy's `doit` and `simplify`.

    python -m benchmarks.against_sympy

Each tool meets each step once, in a process that has already loaded every library. Times are CPU time.
"""

import statistics
import time
from collections.abc import Callable
from contextlib import closing
from functools import cache, partial

import sympy

from benchmarks.sympy_statements import STATEMENTS
from symverify.check import judge
from symverify.check.run.pool import Pool, Task
from symverify.core.limits import STEP_MEMORY_BYTES, STEP_SECONDS
from symverify.core.verdict import Result
from tests.corpus.loading import cases

_WARM_UP = ("calculus-laplace-normaliser", "inequalities-root-of-sum", "errata-tanh-slope-b")
Timed = tuple[float, str]


def with_sympy(name: str) -> str:
    try:
        result = sympy.simplify(STATEMENTS[name]().doit())
    except Exception:
        return "failed"
    return "proved" if result in (0, sympy.true) or getattr(result, "is_ZeroMatrix", False) else "open"


def with_symverify(name: str) -> str:
    case = cases()[name]
    return str(case.outcome([Result(step, judge(step)) for step in case.source().steps]))


@cache
def warm_up(_: None) -> None:
    """On steps that are not among those timed."""
    x = sympy.Symbol("x")
    sympy.simplify(sympy.Integral(x * sympy.exp(-x), (x, 0, sympy.oo)).doit() - sympy.sin(x) ** 2)
    for name in [name for name in cases() if name.startswith(_WARM_UP)]:
        with_symverify(name)


def timed(tool: Callable[[str], str], name: str) -> Timed:
    start = time.process_time()
    outcome = tool(name)
    return time.process_time() - start, outcome


def measure(tool: Callable[[str], str]) -> dict[str, Timed]:
    found = {}
    with closing(Pool(1, STEP_MEMORY_BYTES)) as pool:
        for name in STATEMENTS:
            # Off the clock, and each time, since a worker that timed out has been replaced.
            pool.submit(Task(warm_up), [None])[0].result()
            try:
                [call] = pool.submit(Task(partial(timed, tool), seconds=STEP_SECONDS), [name])
                found[name] = call.result()
            except TimeoutError:
                found[name] = STEP_SECONDS, "timed out"
    return found


def summary(label: str, found: dict[str, Timed]) -> float:
    median = statistics.median(seconds for seconds, _ in found.values())
    finished = [seconds for seconds, outcome in found.values() if outcome != "timed out"]
    proved = sum(outcome == "proved" for _, outcome in found.values())
    print(
        f"{label:10} median {1000 * median:6.1f} ms; {len(finished)} finished in {sum(finished):.2f} s, "
        f"{len(found) - len(finished)} timed out; proved {proved} of {len(found)}"
    )
    return median


def main() -> None:
    ours, theirs = measure(with_symverify), measure(with_sympy)
    for name in STATEMENTS:
        print(
            f"{name:42}", *(f"{1000 * s:8.1f} ms {outcome:10}" for s, outcome in (ours[name], theirs[name]))
        )
    ratio = summary("SymPy", theirs) / summary("symverify", ours)
    print(f"{ratio:.1f} times faster in the median (goal: 5)")


if __name__ == "__main__":
    main()
