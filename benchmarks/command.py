"""The whole command, from one save to a large corpus. Each figure stands beside its baseline.

python -m benchmarks.command [NAME...] [--documents PATH...]

`speed`, `chapter`, `same` and `archives` take the documents or folders that are given, in place of our own.
"""

import argparse
import compileall
import contextlib
import gzip
import io
import json
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import symverify
from benchmarks.unedited import NOTES, long_document, with_one_side_edited

IMPORT_SYMPY = [sys.executable, "-c", "import sympy"]
_CHECK = [sys.executable, "-m", "symverify", "check"]
_CHAPTER = Path(__file__).with_name("chapter.tex").read_text("utf-8")
_ROUNDS = 7


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Of all its processes."""
    megabytes: float
    """The peak of the largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU)"

    def against(self, other: "Run") -> str:
        wall, cpu = self.seconds / other.seconds, self.cpu_seconds / other.cpu_seconds
        return f"{self}, {wall:.2f} times as long ({cpu:.2f} in CPU time)"


def run(*command: str, statuses: tuple[int, ...] = (0, 1)) -> Run:
    """Its standard output is left in the file `output`."""
    start = time.perf_counter()
    with open("output", "wb") as output:
        child = subprocess.Popen(command, stdout=output)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in statuses:
        raise SystemExit(f"{' '.join(command)} failed")
    megabytes = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


def median(runs: list[Run]) -> Run:
    return Run(*map(statistics.median, zip(*runs, strict=True)))


def in_turn(*commands: list[str]) -> list[Run]:
    """The median of each. They alternate, since a machine's speed drifts. The first round is left out."""
    rounds = [[run(*command) for command in commands] for _ in range(_ROUNDS + 1)][1:]
    return [median(list(runs)) for runs in zip(*rounds, strict=True)]


def report(*arguments: str) -> bytes:
    run(*_CHECK, *arguments, "--format", "json")
    return Path("output").read_bytes()


def written(name: str, text: str) -> str:
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return name


def our_folder() -> list[str]:
    """The unedited notes, a section to a file."""
    for number, section in enumerate(NOTES.split("\\section")[1:]):
        written(f"notes/{number}.tex", f"\\section{section}")
    return ["notes"]


def speed(documents: list[str]) -> None:
    before, steps, seconds = [run(*IMPORT_SYMPY) for _ in range(4)], [], 0.0
    for path in documents or [written("unedited.tex", NOTES)]:
        seconds += run(*_CHECK, path, "--no-cache", "--format", "json").cpu_seconds
        steps += json.loads(Path("output").read_bytes())["steps"]
    base = median(before + [run(*IMPORT_SYMPY) for _ in range(3)])
    counts = Counter(step["verdict"] for step in steps).most_common()
    stopped = sum("time limit" in step["message"] for step in steps)
    print(f"{len(steps)} unedited steps ({', '.join(f'{count} {name}' for name, count in counts)})")
    print(f"{seconds:.2f} s of CPU, {1000 * seconds / len(steps):.0f} ms a step; import sympy: {base}")
    print(f"{len(steps) * base.cpu_seconds / seconds:.1f} steps in the time of one import (goal: at least 6)")
    print(f"{stopped} at the time limit (goal: none)")


def chapter(documents: list[str]) -> None:
    undeclared = "".join(line for line in _CHAPTER.splitlines(True) if not line.startswith("% symverify"))
    for path in documents or [written("undeclared.tex", undeclared), written("declared.tex", _CHAPTER)]:
        base, cold, cached = in_turn(IMPORT_SYMPY, [*_CHECK, path, "--no-cache"], [*_CHECK, path])
        goal = 4 if "symverify:" in Path(path).read_text("utf-8") else 8
        print(f"{path}; import sympy: {base}")
        print(f"  no cache: {cold.against(base)} (goal: at most {goal})")
        print(f"  cached: {cached.against(base)} (goal: at most 0.6)")


def edit(_: list[str]) -> None:
    text = long_document(300)
    first = run(*_CHECK, written("edited.tex", text))
    bases, edits = [], []
    for _round in range(_ROUNDS):
        text = with_one_side_edited(text)
        bases.append(run(*IMPORT_SYMPY))
        edits.append(run(*_CHECK, written("edited.tex", text)))
    print(f"300 undeclared steps, first run: {first}; import sympy: {median(bases)}")
    print(f"one side edited: {median(edits).against(median(bases))} (goal: at most 4)")


@contextlib.contextmanager
def under_load() -> Iterator[None]:
    spinners = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2 * os.cpu_count())
    ]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def same(documents: list[str]) -> None:
    differing: Counter[str] = Counter()
    for path in documents or our_folder():
        alone = report(path, "--no-cache", "--jobs", "1")
        others = {name: report(path, "--jobs", "2") for name in ("two jobs, cold cache", "warm cache")}
        with under_load():
            others["under load"] = report(path, "--no-cache")
        differing.update({name: int(other != alone) for name, other in others.items()})
        differing["a range of lines"] += not _a_range_agrees(json.loads(alone)["steps"])
    for name, count in differing.items():
        print(f"{name}: {count} reports differ from that of one job with no cache (goal: none)")


def _a_range_agrees(steps: list[dict]) -> bool:
    """For ten lines of the file with the most steps, against a whole run of that file."""
    [((file, cell), _)] = Counter((step["file"], step["cell"]) for step in steps).most_common(1)
    whole = [
        step for step in json.loads(report(file))["steps"] if (step["file"], step["cell"]) == (file, cell)
    ]
    first = whole[len(whole) // 2]["line"]
    place = f"{file}:{cell}" if cell else file
    part = json.loads(report(f"{place}:{first}-{first + 9}", "--no-cache"))["steps"]
    return part == [step for step in whole if first <= step["line"] <= first + 9]


def long_run(steps: int, jobs: int) -> Run:
    return run(*_CHECK, written("long.tex", long_document(steps)), "--no-cache", "--jobs", str(jobs))


def scale(_: list[str]) -> None:
    # A shared machine's speed drifts, so the baseline is taken before and after.
    before = [long_run(300, 1) for _ in range(2)]
    large = long_run(3000, 1)
    small = median(before + [long_run(300, 1) for _ in range(2)])
    print(f"300 undeclared steps: {small}; 3,000: {large.against(small)} (goal: at most 11)")
    print(f"largest process: {large.megabytes:.0f} MB (goal: under 500)")


def workers(_: list[str]) -> None:
    for number, section in enumerate(long_document(1500).split("\\section")[1:]):
        written(f"book/{number:03}.tex", f"\\section{section}")
    one, two = (run(*_CHECK, "book", "--no-cache", "--jobs", jobs) for jobs in "12")
    print(f"a folder of 1,500 undeclared steps, one job: {one}; two: {two}")
    print(f"{one.seconds / two.seconds:.2f} times faster (goal: at least 1.6)")


def stream(_: list[str]) -> None:
    for count in (1000, 10_000):
        for n in range(count):
            written(f"{count}-files/{n}.tex", rf"\[ (x + {n})^2 = x^2 + {2 * n} x + {n * n} \]")
        taken = run(*_CHECK, f"{count}-files", "--no-cache", "--format", "jsonl")
        print(f"{count:,} files as jsonl: {taken}, largest process {taken.megabytes:.0f} MB")


def archives(documents: list[str]) -> None:
    def verdicts(path: str) -> list[tuple]:
        steps = json.loads(report(path, "--documents-only"))["steps"]
        return sorted(
            (Path(s["file"]).name, s["cell"] or 0, s["line"], s["column"], s["verdict"]) for s in steps
        )

    folders, differing = documents or our_folder(), 0
    for folder in folders:
        expected = verdicts(folder)
        for kind in ("gztar", "zip"):
            if verdicts(shutil.make_archive("packed", kind, folder)) != expected:
                differing += 1
                print(f"{folder} as {kind} differs")
    print(f"{differing} of {2 * len(folders)} archives differ from their folders (goal: none)")
    for name in _bad_archives():
        taken = run(*_CHECK, name, statuses=(0, 2))
        print(f"{name}: {taken}, {taken.megabytes:.0f} MB (goal: within 2 s and 200 MB)")


def _bad_archives() -> list[str]:
    """None may give a refuted step, which only a file outside the archive holds."""
    false, size, block = rb"\[ 1 + 1 = 3 \]", 10 * 10**9, bytes(10**7)
    Path("outside.tex").write_bytes(false)
    with tarfile.open("escapes.tar.gz", "w:gz") as archive:
        above, link, root = map(tarfile.TarInfo, ("../above.tex", "link.tex", "main.tex"))
        link.type, link.linkname = tarfile.SYMTYPE, os.path.abspath("outside.tex")
        for member, content in ((above, false), (link, b""), (root, rb"\input{link} \input{../outside}")):
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    header = tarfile.TarInfo("main.tex")
    header.size = size
    zeros = gzip.compress(block) * (size // len(block))
    Path("zeros.gz").write_bytes(zeros)
    Path("zeros.tar.gz").write_bytes(gzip.compress(header.tobuf()) + zeros)
    packer = zlib.compressobj(wbits=-15)
    with zipfile.ZipFile("zeros.zip", "w") as archive:
        # One packed block is repeated and then declared, which is far quicker than packing 10 GB.
        packed = packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH)
        archive.writestr("main.tex", packed * (size // len(block)) + packer.flush())
        archive.filelist[0].compress_type, archive.filelist[0].file_size = zipfile.ZIP_DEFLATED, size
    return ["escapes.tar.gz", "zeros.gz", "zeros.tar.gz", "zeros.zip"]


@contextlib.contextmanager
def fresh_folder() -> Iterator[None]:
    """To work in, with an empty cache."""
    compileall.compile_dir(Path(symverify.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["SYMVERIFY_CACHE"] = os.path.abspath(".cache")
        yield


def main() -> None:
    benchmarks = {one.__name__: one for one in (speed, chapter, edit, same, scale, workers, stream, archives)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(benchmarks))
    parser.add_argument("--documents", nargs="+", default=[], type=os.path.abspath, metavar="PATH")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(benchmarks):
        parser.error(f"no benchmark is named {unknown.pop()}")
    for name in arguments.names or benchmarks:
        with fresh_folder():
            benchmarks[name](arguments.documents)


if __name__ == "__main__":
    main()
