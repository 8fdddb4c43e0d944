"""How many textbook results `d.simplify()` reaches, and how many SymPy's `doit` and `simplify` do.

    python -m benchmarks.simplify

A line counts if it is proved, has nothing left to work out, and has at most twice as many characters as the
textbook's. SymPy is given each expression as a script would give it, and 10 s of CPU time.
"""

from contextlib import closing
from typing import Any

import sympy

from benchmarks.simplify_cases import CASES
from symverify import derivation
from symverify.check import judge
from symverify.check.run.pool import Pool, Task
from symverify.core import expr as x
from symverify.core.limits import STEP_MEMORY_BYTES, STEP_SECONDS
from symverify.core.printing import plain
from symverify.core.traverse import contains, inline
from symverify.script.conversion import tree

REACHED = "reached"
_UNFINISHED = (x.Derivative, x.Expectation, x.Covariance, x.Integral)


def outcome(name: str, with_sympy: bool = False) -> tuple[str, str]:
    """What became of the case, and the line that was written."""

    @derivation
    def worked(d: Any) -> Any:
        expression, textbook = CASES[name](d)
        d.start(expression)
        d.apply(lambda side: sympy.simplify(side.doit())) if with_sympy else d.simplify()
        return textbook

    if worked.recording.problems:
        return "stopped", worked.recording.problems[0].message
    step = worked.recording.passage.steps[-1]
    assert step.written is not None
    line = step.written.right
    if contains(inline(line), _UNFINISHED):
        return "unfinished", plain(line)
    if (verdict := judge(step).verdict) != "proved":
        return str(verdict), plain(line)
    own, theirs = (len(plain(each).replace(" ", "")) for each in (line, tree(worked.result)))
    return REACHED if own <= 2 * theirs else "too long", plain(line)


def with_sympy(name: str) -> tuple[str, str]:
    return outcome(name, with_sympy=True)


def main() -> None:
    for tool, function in (("d.simplify()", outcome), ("SymPy", with_sympy)):
        found = []
        with closing(Pool(1, STEP_MEMORY_BYTES)) as pool:
            for name in CASES:
                [call] = pool.submit(Task(function, seconds=STEP_SECONDS), [name])
                try:
                    status, line = call.result()
                except TimeoutError:
                    status, line = "timed out", ""
                found.append(status)
                print(f"{name:30} {status:11} {line:.150}")
        counts = ", ".join(f"{found.count(status)} {status}" for status in dict.fromkeys([REACHED, *found]))
        print(f"{tool}: of {len(found)}, {counts}\n")


if __name__ == "__main__":
    main()
