"""Raise each entry of `reached.toml` to the verdict that its case reaches now."""

from collections import Counter

from symverify.check import Checker
from tests.corpus.loading import RECORD, WRONG, cases, recorded


def main():
    before, lines, counts, faults = recorded(), [], Counter(), []
    with Checker() as checker:
        every = cases().values()
        for case, checked in zip(every, checker.check(case.source() for case in every), strict=True):
            now = case.outcome(checked.results)
            best = max(now, before.get(case.id, now), key=case.rank)
            if best != now or now in WRONG[case.truth]:
                faults.append(f"{case.id} is {case.truth}: now {now}, recorded as {before.get(case.id)}")
            counts[f"{case.truth}, {now}"] += 1
            lines.append(f'{case.id} = "{best}"\n')
    RECORD.write_text("".join(lines), "utf-8")
    print(*(f"{count:4} {kind}" for kind, count in sorted(counts.items())), *faults, sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    raise SystemExit(main())
