"""The whole command, from one save to a large corpus. Each figure stands beside its baseline.

python -m benchmarks.command [chapter] [edit] [scale] [workers] [stream]
"""

import argparse
import compileall
import contextlib
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import symverify
from symverify.check import Checker, Settings

CHAPTER = Path(__file__).with_name("chapter.tex").read_text("utf-8")
_COMMAND = [sys.executable, "-m", "symverify", "check"]
_STEPS_IN_A_CHAPTER = 30


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak of the largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU)"


def run(*command: str) -> Run:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(command)} failed")
    megabytes = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


def long_document(steps: int) -> str:
    """Chapters that differ in their names, so that no step is met twice."""
    chance = random.Random(0)
    chapters = []
    for _ in range(steps // _STEPS_IN_A_CHAPTER):
        names = dict(zip("axywN", [*chance.sample("abfghkmpquvz", 4), chance.choice("MPQRS")], strict=True))
        accent = chance.choice(["hat", "tilde", "check", "breve"])
        chapters.append(_renamed(CHAPTER, names, accent))
    return "\n".join(chapters)


def _renamed(text: str, names: dict[str, str], accent: str) -> str:
    def rename(match: re.Match[str]) -> str:
        return names.get(match[0], match[0])

    lines = []
    for line in text.replace(r"\bar", f"\\{accent}").splitlines():
        lines.append(re.sub(r"\\math(?:bb|cal)\{\w\}|\\frac\{d\}\{da\}|\\?[A-Za-z]+", rename, line))
    return "\n".join(lines).replace("{da}", f"{{d{names['a']}}}")


def chapter() -> None:
    Path("chapter.tex").write_text(CHAPTER, "utf-8")
    commands = {
        "import sympy": [sys.executable, "-c", "import sympy"],
        "no cache": [*_COMMAND, "chapter.tex", "--no-cache"],
        "cached": [*_COMMAND, "chapter.tex"],
    }
    rounds = [[run(*command) for command in commands.values()] for _ in range(8)][1:]
    base, cold, cached = (
        Run(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)
    )
    print(f"import sympy: {base}")
    for label, taken, goal in (("no cache", cold, 4), ("cached", cached, 0.6)):
        ratios = (
            f"{taken.seconds / base.seconds:.2f} times as long ({taken.cpu_seconds / base.cpu_seconds:.2f})"
        )
        print(f"chapter, {label}: {taken}, {ratios} (goal: at most {goal})")


def edit() -> None:
    text = long_document(300)
    for label, content in (("first run", text), ("one side edited", "\n" + text.replace("2 r ", "3 r ", 1))):
        Path("edited.tex").write_text(content, "utf-8")
        start = time.perf_counter()
        with Checker(Settings(cache=Path("edit-cache"))) as checker:
            [checked] = checker.check(checker.read(["edited.tex"]))
        print(
            f"{label}: judged {checker.judged} of {len(checked)} steps, {time.perf_counter() - start:.2f} s"
        )


def long_run(steps: int, jobs: int) -> Run:
    Path("long.tex").write_text(long_document(steps), "utf-8")
    return run(*_COMMAND, "long.tex", "--no-cache", "--jobs", str(jobs))


def scale() -> None:
    # A shared machine's speed drifts, so the baseline is a mean over as much work, before and after.
    before = [long_run(300, 1) for _ in range(5)]
    large = long_run(3000, 1)
    after = [long_run(300, 1) for _ in range(5)]
    small = Run(*map(statistics.mean, zip(*before, *after, strict=True)))
    print(f"300 steps: {small}; 3,000 steps: {large}")
    print(f"{large.seconds / small.seconds:.1f} times as long (goal: at most 11)")
    print(f"largest process: {large.megabytes:.0f} MB (goal: under 500)")


def workers() -> None:
    one, two = long_run(3000, 1), long_run(3000, 2)
    print(f"3,000 steps, one worker: {one}; two workers: {two}")
    print(f"{one.seconds / two.seconds:.2f} times faster (goal: at least 1.6)")


def stream() -> None:
    for count in (1000, 10_000):
        folder = Path(f"{count}-files")
        folder.mkdir()
        for n in range(count):
            (folder / f"{n}.tex").write_text(rf"\[ (x + {n})^2 = x^2 + {2 * n} x + {n * n} \]", "utf-8")
        taken = run(*_COMMAND, str(folder), "--no-cache", "--format", "jsonl")
        print(f"{count:,} files as jsonl: {taken}, largest process {taken.megabytes:.0f} MB")


def main() -> None:
    benchmarks = {function.__name__: function for function in (chapter, edit, scale, workers, stream)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(benchmarks))
    names = parser.parse_args().names or list(benchmarks)
    compileall.compile_dir(Path(symverify.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in names:
            benchmarks[name]()


if __name__ == "__main__":
    main()
