"""Mutate every true case of the corpus, and fail if the prover proves a mutant that is numerically false.

python -m benchmarks.mutants --count 20000
"""

import argparse
import sys
import time
from collections import Counter
from contextlib import closing
from functools import partial
from operator import call

from symverify.check.run.pool import Pool, Task, WorkerLostError
from symverify.check.run.settings import cores_at_hand
from symverify.core.limits import STEP_MEMORY_BYTES, STEP_SECONDS
from tests.corpus.mutation import described, mutants, outcome_of

_UNREMARKABLE = ("not proved", "proved, numerically agreed")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=cores_at_hand())
    parser.add_argument("--only", default="", help="keep the mutants of the cases whose id holds this")
    parser.add_argument("--quick", action="store_true", help="leave out both judges' long searches")
    parser.add_argument("--seconds", type=float, default=3 * STEP_SECONDS, help="the limit for one mutant")
    arguments = parser.parse_args()

    start, counts = time.perf_counter(), Counter[str]()
    chosen = [pair for pair in mutants(arguments.count, arguments.seed) if arguments.only in pair[0]]
    with closing(Pool(arguments.jobs, STEP_MEMORY_BYTES)) as pool:
        task = Task(call, seconds=arguments.seconds)
        futures = [
            pool.submit(task, [partial(outcome_of, mutant, arguments.quick)])[0] for _, mutant in chosen
        ]
        for (name, mutant), future in zip(chosen, futures, strict=True):
            detail = ""
            try:
                outcome = future.result()
            except (TimeoutError, MemoryError, WorkerLostError):
                outcome = "stopped at a limit"
            except Exception as error:
                outcome, detail = "CRASH", f" ({type(error).__name__}: {error})"
            counts[outcome] += 1
            if counts.total() % 1000 == 0:
                print(f"after {counts.total()}: {dict(counts)}", file=sys.stderr, flush=True)
            if outcome not in _UNREMARKABLE:
                print(f"{outcome}{detail}: {name}: {described(mutant)}", flush=True)
    print(f"\n{len(chosen)} distinct mutants in {time.perf_counter() - start:.0f} s")
    print(*(f"{count:7} {outcome}" for outcome, count in counts.most_common()), sep="\n")
    return int(counts["FALSE PROOF"] + counts["CRASH"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
