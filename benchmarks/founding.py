"""What becomes of slips in the five founding derivations.

python -m benchmarks.founding
"""

import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import chain

from symverify.core.printing import plain
from symverify.core.verdict import Verdict
from tests.derivations import founding

_MUTANTS_OF_A_STEP = 6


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


if __name__ == "__main__":
    raise SystemExit(not mutants())
