"""Finding and running scripts."""

import os
import sys

import pytest

from symverify.core.limits import FILE_BYTES
from symverify.core.printing import plain
from symverify.script import defines_derivation, read_script

HEAD = "from sympy import *\nfrom symverify import derivation, main\na = Symbol('a')\n"
GOOD = "@derivation\ndef good(d):\n    d.start(a + a)  # σ\n    d.eq(2.0*a)\n"


@pytest.fixture
def script(tmp_path):
    def write(text, name="script.py"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (HEAD + GOOD, True),
        ("import symverify as sv\n@sv.derivation\ndef f(d): pass", True),
        ("from symverify import derivation as proof\nif True:\n  @proof\n  def f(d): pass", True),
        (HEAD + GOOD + "(", True),
        (HEAD, False),
        (HEAD + f'"""\n{GOOD}"""', False),
        (HEAD + "def test():\n  @derivation\n  def f(d): pass", False),
        ("import symverify\nfrom other import derivation\n" + GOOD, False),
    ],
)
def test_a_script_is_recognised(script, text, expected):
    assert defines_derivation(script(text)) is expected


def test_recognising_a_script_does_not_run_it(script, tmp_path):
    assert defines_derivation(script(f"open({str(tmp_path / 'ran')!r}, 'w')\n" + HEAD + GOOD))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("'a')", "'a')  # \f\u2028").encode(),
    ],
)
def test_how_a_script_was_saved_makes_no_difference(script, saved):
    clean = read_script(script(HEAD + GOOD))
    source = read_script(script(saved(HEAD + GOOD)))
    assert (source.problems, source.steps) == ((), clean.steps)


@pytest.mark.parametrize(
    ("text", "message", "line"),
    [
        (HEAD + "a +\n", "SyntaxError", 4),
        (HEAD + "import no_such_module\n", "ModuleNotFoundError", 4),
        (HEAD + "raise SystemExit(3)\n", "SystemExit", 4),
        (HEAD + "def f(): f()\nf()\n", "RecursionError", 4),
        (HEAD + "@derivation\nclass C: pass\n", "plain function", 4),
        (HEAD.encode("utf-16"), "not UTF-8", 1),
        (HEAD + "\0", "null bytes", 1),
        ("#" * (FILE_BYTES + 1), "over the limit of 5 MB", 1),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_script_that_cannot_run_is_a_problem_with_a_place(script, text, message, line):
    path = script(text)
    (problem,) = read_script(path).problems
    assert (problem.severity, problem.span.file, problem.span.line) == ("fatal", str(path), line)
    assert message in problem.message


def test_a_missing_file_is_a_problem(tmp_path):
    assert "cannot open" in read_script(tmp_path / "missing.py").problems[0].message


def test_a_script_without_a_derivation_gets_a_note(script):
    assert [problem.severity for problem in read_script(script(HEAD)).problems] == ["note"]


def test_one_broken_derivation_does_not_stop_the_others(script):
    source = read_script(script(HEAD + "@derivation\ndef bad(d):\n    d.start(b)\n" + GOOD + GOOD))
    assert [(problem.span.line, problem.span.column) for problem in source.problems] == [(6, 13)]
    assert [len(passage.steps) for passage in source.passages] == [0, 1, 1]


def test_each_script_imports_its_own_neighbours(script):
    for folder, factor in (("one", 2), ("two", 3)):
        script(f"{HEAD}{GOOD}    return {factor}\n", f"{folder}/basics.py")
        own = "@derivation\ndef own(d):\n    d.claim(Eq(a, d.use(good)))\n"
        source = read_script(script(f"{HEAD}from basics import good\n{own}", f"{folder}/script.py"))
        assert [step.written.right.value for step in source.steps] == [factor]


def test_a_script_leaves_the_run_as_it_found_it(script, capsys):
    before = os.getcwd(), sys.path[:], sys.argv[:]
    meddling = "import os, sys\nos.chdir('..')\nsys.path.append('x')\nprint('hello')\nmain()\n"
    source = read_script(script(HEAD + GOOD + meddling))
    assert (source.problems, len(source.steps)) == ((), 1)
    assert (os.getcwd(), sys.path, sys.argv) == before
    assert capsys.readouterr() == ("", "hello\n")


def test_an_edited_script_is_read_afresh(script):
    first, second = (read_script(script(HEAD + GOOD.replace("2.0", factor))) for factor in ("2.0", "3.0"))
    assert first.steps[0].written != second.steps[0].written


def right_sides(source):
    assert source.problems == ()
    return [plain(step.written.right) for step in source.steps]


@pytest.mark.parametrize(
    "later", ["", "helper = lambda value: value\n"], ids=["at once", "after a later name"]
)
def test_a_derivation_sees_its_variables_as_they_are_at_its_line(script, later):
    side = "helper(c)" if later else "c"
    text = f"{HEAD}for c in (3, 2):\n  @derivation\n  def f(d):\n    d.claim(Eq(a, {side}))\n{later}"
    assert right_sides(read_script(script(text))) == ["3", "2"]


def test_a_derivation_may_use_one_that_waits_for_a_later_name(script):
    first = "@derivation\ndef first(d):\n  d.claim(Eq(a, c))\n  return c\n"
    second = "@derivation\ndef second(d):\n  d.claim(Eq(a, d.use(first) + 1))\n"
    assert right_sides(read_script(script(f"{HEAD}{first}{second}c = 5\n"))) == ["5", "6"]


def test_the_command_runs_each_case_of_parametrize(script):
    outer = "import pytest\n@pytest.mark.parametrize('p, q', [(1, 2), pytest.param(3, 4, id='last')])\n"
    inner = "@derivation\n@pytest.mark.parametrize('k', [0, 10])\ndef f(d, p, q, k):\n"
    source = read_script(script(f"{HEAD}{outer}{inner}  d.claim(Eq(a, p * q + k))\n"))
    assert [passage.title for passage in source.passages] == [
        "f[0-1-2]",
        "f[0-last]",
        "f[10-1-2]",
        "f[10-last]",
    ]
    assert right_sides(source) == ["2", "12", "12", "22"]
