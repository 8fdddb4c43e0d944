"""The five founding derivations: how long their proofs take, and what becomes of slips in them.

python -m benchmarks.founding [proofs] [mutants]
"""

import argparse
import random
import statistics
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import chain

from symverify.core.printing import plain
from symverify.core.verdict import Verdict
from tests.derivations import founding

_ROUNDS = 5
_MUTANTS_OF_A_STEP = 6
_TIMED = """
import gc, time
{setup}
start = time.process_time()
{work}
print(time.process_time() - start)
"""
_IMPORTING = _TIMED.format(setup="", work="import sympy")
_PROVING = _TIMED.format(
    setup="""
from symverify.core.evidence import Proof
from symverify.core.limits import YOUNG_OBJECTS
from symverify.prove import prove
from tests.derivations.founding import steps
claims = [step.readings[0].claims[0] for step in steps()]
gc.freeze()  # As a worker does.
gc.set_threshold(YOUNG_OBJECTS)""",
    work="assert all(isinstance(prove(claim), Proof) for claim in claims)",
)


def proofs() -> bool:
    """Each round is a new process, so that no proof is remembered. Times are CPU time."""
    programs = (_IMPORTING, _PROVING)
    rounds = [
        [float(subprocess.check_output([sys.executable, "-c", program])) for program in programs]
        for _ in range(_ROUNDS)
    ]
    importing, proving = map(statistics.median, zip(*rounds, strict=True))
    print(f"import sympy: {importing:.3f} s")
    ratio = proving / importing
    print(f"{len(founding.steps())} proofs: {proving:.3f} s, {ratio:.2f} times as long (goal: at most 1)")
    return ratio <= 1


def outcomes(position: int) -> list[str]:
    step = founding.steps()[position]
    found = []
    possible = [mutant for slip in founding.SLIPS for mutant in founding.mutants(step, slip)]
    drawn = random.Random(position).sample(possible, min(len(possible), _MUTANTS_OF_A_STEP))
    for mutant in drawn:
        found.append(founding.outcome(mutant, in_earnest=mutant is drawn[0] and position % 5 == 0))
        if found[-1] not in (Verdict.PROVED, Verdict.REFUTED):
            print(f"{found[-1]}: {step.span}: {plain(mutant.written)}", flush=True)
    return found


def mutants() -> bool:
    with ProcessPoolExecutor() as pool:
        counts = Counter(chain.from_iterable(pool.map(outcomes, range(len(founding.steps())))))
    share = counts[Verdict.REFUTED] / (counts.total() - counts[Verdict.PROVED])
    print(f"{counts.total()} mutants:", ", ".join(f"{count} {name}" for name, count in counts.most_common()))
    print(f"{share:.1%} of those that are not proved are refuted (goal: at least 95%)")
    return share >= 0.95 and not counts[founding.FALSE_PROOF]


def main() -> int:
    benchmarks = {function.__name__: function for function in (proofs, mutants)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(benchmarks))
    met = [benchmarks[name]() for name in parser.parse_args().names or benchmarks]
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
