import dataclasses
import os
import pickle
import random
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from symverify.check import Checker, Inputs, Settings
from symverify.check.run import cache as caches
from symverify.check.run import keys, reading, records
from symverify.check.run.cache import Cache
from symverify.check.run.keys import step_key
from symverify.core.evidence import Counterexample, Simulation
from symverify.core.expr import wrap
from symverify.core.printing import plain
from symverify.core.reasons import Doubt
from symverify.core.reasons.argument import ArgumentDoubt
from symverify.core.step import Reliance
from symverify.core.verdict import Judgement, Verdict
from symverify.read import read_text
from tests.check.making import REALS, document, source_of, steps_of, true_steps

pytestmark = pytest.mark.usefixtures("shared_workers")

FULL = Judgement(
    Verdict.REFUTED,
    "the sides differ by ½",
    conditions=("x > 0",),
    counterexample=Counterexample((("x", "2"),), "1", "2", "exact"),
    simulation=Simulation(1.0, ((10, 0.9, 0.1),)),
    slip=(1, 0),
)


def key_of(math, *declarations, **options):
    return step_key(steps_of(math, *declarations, **options)[-1])


def run(folder, source, **settings):
    with Checker(Settings(jobs=1, cache=folder, **settings)) as checker:
        [checked] = checker.check([source])
    return checked, checker.judged, checker.recalled


def entry(n):
    return n.to_bytes(32), dataclasses.replace(FULL, message=f"entry {n}")


def fill(folder, count):
    cache = Cache(folder)
    for n in range(count):
        cache.put(*entry(n))
    cache.close()


def surviving(folder, count):
    """How many entries come back. None may come back changed."""
    cache = Cache(folder)
    found = [(cache.get(key), judgement) for key, judgement in map(entry, range(count))]
    cache.close()
    assert all(stored in (None, judgement) for stored, judgement in found)
    return sum(stored is not None for stored, _ in found)


def test_a_judgement_comes_back_whole(tmp_path):
    fill(tmp_path / "new", 3)
    assert surviving(tmp_path / "new", 4) == 3
    assert (tmp_path / "new" / ".gitignore").read_text() == "*\n"


def test_the_key_ignores_place_and_spacing():
    assert key_of("x^2 = x x", REALS) == key_of("\n\n x^{2}  =  x \\, x", REALS, r"let z \in \mathbb{C}")


def test_the_key_covers_all_that_a_verdict_depends_on(monkeypatch):
    math = r"\sqrt{f^2} = x"
    found = [
        key_of(math, REALS, "let f := x"),
        key_of(math, REALS, "let f := -x"),
        key_of(math, REALS, "let f := x", "assume x > 0"),
        key_of(math, r"let x \in \mathbb{N}", "let f := x"),
        key_of(math, REALS, "let f := x", marked=False),
        key_of(math.replace("=", r"\ge"), REALS, "let f := x"),
    ]
    monkeypatch.setattr(keys, "program_digest", lambda: b"another version")
    found.append(key_of(math, REALS, "let f := x"))
    assert len(set(found)) == len(found)


def test_only_the_steps_that_depend_on_an_edit_are_judged_again(tmp_path):
    def source(slope, gap):
        uses = document("2f = f + f", REALS, f"let f := {slope} x")
        return read_text(gap + uses + document("a + b = b + a") + document("ab = ba"))

    first, *counts = run(tmp_path, source(2, ""))
    assert counts == [3, 0]
    again, *counts = run(tmp_path, source(2, "\n\n"))
    assert counts == [0, 3]
    assert [r.judgement for r in again] == [r.judgement for r in first]
    assert [r.step.span.line for r in again] == [r.step.span.line + 2 for r in first]
    assert run(tmp_path, source(3, ""))[1:] == (1, 2)


def test_a_message_that_cites_a_line_moves_with_it(tmp_path):
    def citing(line):
        [step] = steps_of("a + a = 3a", REALS)
        doubt = Doubt(ArgumentDoubt.LOST_PREMISE, at=step.span._replace(line=line))
        return source_of(dataclasses.replace(step, doubts=(doubt,)))

    [first], *_ = run(tmp_path, citing(1))
    [moved], judged, _ = run(tmp_path, citing(12))
    assert "on line 1 " in first.judgement.message
    assert (moved.judgement, judged) == (run(None, citing(12))[0][0].judgement, 0)


def test_a_result_that_was_cut_short_is_not_kept(tmp_path):
    source = source_of(*steps_of(r"\int_0^\infty \frac{\sin x^3}{1+e^x}dx = \sum_{n=1}^\infty n^{-n}"))
    assert "time limit" in run(tmp_path, source, seconds=1e-4)[0][0].judgement.message
    assert run(tmp_path, source)[1:] == (1, 0)


def test_the_key_holds_no_entry_of_the_ledger():
    [step] = true_steps(1)

    def key(entry, *uses):
        reading = dataclasses.replace(step.readings[0], uses=uses)
        return step_key(dataclasses.replace(step, entry=entry, readings=(reading,)))

    assert key(1, Reliance(0)) == key(7, Reliance(5)) != key(1)


def test_a_very_long_number_has_a_key():
    [step] = true_steps(1)
    steps = [dataclasses.replace(step, next_side=wrap(10**5000 + n)) for n in range(2)]
    assert step_key(steps[0]) != step_key(steps[1])


def test_the_keys_cover_the_tables_beside_the_code(tmp_path, monkeypatch):
    monkeypatch.setattr(keys, "_PACKAGE", str(tmp_path))
    (tmp_path / "read" / "prose").mkdir(parents=True)
    digests = set()
    for row in ("a = 1", "a = 2"):
        (tmp_path / "read" / "prose" / "lexicon.toml").write_text(row)
        digests.add(keys._code_digest.__wrapped__("read"))
    assert len(digests) == 2


def test_a_cache_past_its_size_forgets_the_older_half(tmp_path, monkeypatch):
    monkeypatch.setattr(caches, "_LARGEST_BYTES", 1000)
    fill(tmp_path, 40)
    assert (surviving(tmp_path, 20), surviving(tmp_path, 40)) == (0, 20)


def test_an_interrupted_run_resumes(tmp_path):
    source = source_of(*true_steps(5))
    with Checker(Settings(jobs=1, cache=tmp_path)) as checker:
        events = checker.stream([source])
        assert len([next(events) for _ in range(4)]) == 4
    assert run(tmp_path, source)[1:] == (2, 3)


@pytest.mark.parametrize("seed", range(12))
def test_a_damaged_file_never_gives_a_wrong_entry(tmp_path, seed):
    fill(tmp_path, 40)
    file, chance = tmp_path / "cache.sqlite", random.Random(seed)
    data = bytearray(file.read_bytes())
    for _ in range(chance.choice([1, 10, 200])):
        data[chance.randrange(chance.choice([100, 4096, len(data)]))] = chance.randrange(256)
    file.write_bytes(data[: chance.choice([len(data), len(data) // 2])])
    assert surviving(tmp_path, 40) <= 40
    fill(tmp_path, 40)


def test_a_file_of_rubbish_is_replaced(tmp_path):
    (tmp_path / "cache.sqlite").write_text("rubbish" * 1000)
    fill(tmp_path, 3)
    assert surviving(tmp_path, 3) == 3


def test_a_changed_verdict_is_noticed(tmp_path):
    fill(tmp_path, 1)
    with sqlite3.connect(tmp_path / "cache.sqlite") as database:
        database.execute("UPDATE entries SET data = ?", [records.dumps((Judgement(Verdict.PROVED), ()))])
    database.close()
    assert surviving(tmp_path, 1) == 0


def test_a_folder_that_cannot_be_written_only_loses_the_cache(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "locked").mkdir(0o500)
    for folder in (tmp_path / "file" / "cache", tmp_path / "locked", tmp_path / "locked" / "cache"):
        assert run(folder, source_of(*true_steps(1)))[0][0].verdict == "proved"


def test_a_link_in_the_cache_folder_is_not_followed(tmp_path):
    (tmp_path / "notes.tex").write_text("")
    (tmp_path / "cache.sqlite").symlink_to(tmp_path / "notes.tex")
    fill(tmp_path, 1)
    assert (tmp_path / "notes.tex").read_text() == ""


_WRITER = """
import itertools, pathlib, sys
from symverify.check.run.cache import Cache
from symverify.core.verdict import Judgement, Verdict
cache = Cache(pathlib.Path(sys.argv[1]))
for n in itertools.count():
    cache.put((n % 50).to_bytes(32), Judgement(Verdict.PROVED, str(n % 50) * 2000))
    if n == 200:
        print(flush=True)
"""


def test_two_writers_killed_in_the_middle_leave_a_sound_cache(tmp_path):
    command = [sys.executable, "-c", _WRITER, os.fspath(tmp_path)]
    writers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    started = [writer.stdout.readline() for writer in writers]
    for writer in writers:
        writer.kill()
        writer.communicate()
    assert all(started)
    cache = Cache(tmp_path)
    assert [cache.get(n.to_bytes(32)).message for n in range(50)] == [str(n) * 2000 for n in range(50)]
    cache.close()


def read(folder, file):
    with Checker(Settings(jobs=1, cache=folder)) as checker:
        [source] = checker.read(Inputs([str(file)]))
    return source


def test_a_document_is_parsed_again_only_when_what_it_includes_changes(tmp_path, monkeypatch):
    parsed, narrate = [], reading._narrate
    monkeypatch.setattr(
        "symverify.check.run.reading._narrate", lambda *found: parsed.append(1) or narrate(*found)
    )
    chapter = (Path(__file__).parents[2] / "benchmarks" / "chapter.tex").read_text("utf-8")
    (tmp_path / "notes.tex").write_text(r"\input{macros} \[ \unheardof = x + x = \twice \]" + chapter)
    (tmp_path / "macros.tex").write_text(r"\newcommand{\twice}{2x}")
    first, again = (read(tmp_path / "cache", tmp_path / "notes.tex") for _ in range(2))
    assert (again, len(parsed)) == (first, 1)
    assert list(map(step_key, again.steps)) == list(map(step_key, first.steps))
    (tmp_path / "macros.tex").write_text(r"\newcommand{\twice}{3x}")
    assert plain(read(tmp_path / "cache", tmp_path / "notes.tex").steps[1].written.right) == "3 x"


def test_the_reading_of_a_long_document_is_remembered(tmp_path, monkeypatch):
    file = tmp_path / "notes.tex"
    file.write_text("".join(f"Next, $x$ gives\n\\[ x + {n} = {n} + x \\]\n" for n in range(60)))
    first = read(tmp_path / "cache", file)
    monkeypatch.setattr("symverify.check.run.reading._narrate", lambda *_: pytest.fail("parsed again"))
    assert read(tmp_path / "cache", file) == first
    assert len(first.steps) == 60


@dataclasses.dataclass
class _MakesFolder:
    path: str

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_a_stored_reading_cannot_call_a_function(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "reading_key", lambda _: b"key")
    file = tmp_path / "notes.tex"
    file.write_text(document("a + a = 2a", REALS))
    cache = Cache(tmp_path)
    cache.put_reading(str(file), b"key", pickle.dumps(_MakesFolder(str(tmp_path / "called"))))
    cache.close()
    assert plain(read(tmp_path, file).steps[0].written) == "a + a = 2 a"
    assert not (tmp_path / "called").exists()
