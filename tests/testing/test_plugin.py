"""The pytest plugin, as it is installed, in a pytest of its own."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest

HEAD = "from sympy import *\nfrom symverify import derivation\na, b = symbols('a b')\n"
SQUARE = """
@derivation
def square(d):
    d.start((a + b)**2)
    d.eq((a + b) * (a + b))
    d.eq(a**2 + 2*a*b + b**2)
"""
SLIP = SQUARE.replace("+ 2*a*b", "- 2*a*b")
CASES = """
import pytest

@pytest.mark.parametrize("k", [2, 3, pytest.param(4, marks=pytest.mark.xfail)])
@derivation
def doubling(d, k):
    d.claim(Eq(a + a, k*a))
"""
NOTES = (
    "# Squares\n\n$$(a + b)^2 = a^2 + 2ab + b^2 = a^2 - 2ab + b^2$$\n\n# Rough\n\n$$\\sin a \\approx a$$\n"
)


def run_pytest(folder, files, *arguments):
    """The outcome of each test by its name, and what was printed."""
    for name, text in {"pytest.ini": "[pytest]", **files}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    command = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", "--junitxml=out.xml", *arguments]
    run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=300)
    cases = ElementTree.parse(folder / "out.xml").iter("testcase")
    outcomes = {f"{c.get('classname')}.{c.get('name')}": c[0].tag if len(c) else "passed" for c in cases}
    return outcomes, run.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {
        "pytest.ini": "[pytest]\nsymverify_documents = notes/*.md",
        "slip.py": HEAD + SLIP,
        "broken.py": HEAD + "@derivation\ndef typo(d):\n    d.start(c)\n" + SQUARE,
        "basics.py": HEAD + SQUARE,
        "test_own.py": HEAD + "from basics import square as other\n" + SQUARE * 2 + "def test_it(): pass",
        "test_cases.py": HEAD + CASES,
        "tool.py": "import symverify\nraise SystemExit('this is no derivation')",
        "notes/squares.md": NOTES,
        "README.md": NOTES,
    }
    return run_pytest(tmp_path_factory.mktemp("project"), files)


def outcomes_in(project, file):
    return {name.removeprefix(file): outcome for name, outcome in project[0].items() if name.startswith(file)}


def test_each_case_of_parametrize_is_a_derivation(project):
    outcomes = {"doubling(2).step1": "passed", "doubling(3).step1": "failure", "doubling(4).step1": "skipped"}
    assert outcomes_in(project, "test_cases.") == outcomes


def test_a_false_step_is_one_failure_at_its_line(project):
    assert outcomes_in(project, "slip.") == {"square.step1": "passed", "square.step2": "failure"}
    assert "slip.py:9:5" in project[1]
    assert "d.eq(a**2 - 2*a*b + b**2)" in project[1]
    assert "Traceback" not in project[1]


def test_a_derivation_that_raises_does_not_stop_the_others(project):
    expected = {"error1": "failure", "square.step1": "passed", "square.step2": "passed"}
    assert outcomes_in(project, "broken.") == expected
    assert "broken.py:6:13" in project[1]


def test_a_test_module_has_its_own_derivations_and_not_those_it_imports(project):
    names = ["square.step1", "square.step2", "square-2.step1", "square-2.step2", "test_it"]
    assert outcomes_in(project, "test_own.") == dict.fromkeys(names, "passed")


def test_a_document_fails_only_where_it_is_refuted(project):
    expected = {"Squares.step1": "passed", "Squares.step2": "failure", "Rough.step1": "skipped"}
    assert outcomes_in(project, "notes.squares.md.") == expected


def test_other_files_are_left_alone(project):
    assert outcomes_in(project, "tool") == outcomes_in(project, "README") == {}


def test_a_named_file_is_collected_once_and_strictly_on_request(tmp_path):
    files = {"notes.md": NOTES, "basics.py": HEAD + SQUARE}
    outcomes, printed = run_pytest(tmp_path, files, *files, "-o", "symverify_strict=true")
    assert outcomes["notes.md.Rough.step1"] == "failure"
    assert "2 failed, 3 passed" in printed


def test_an_unrelated_suite_loads_nothing_more(tmp_path):
    test = """import sys
def test_modules():
    loaded = {name for name in sys.modules if name.partition(".")[0] in ("symverify", "sympy", "numpy")}
    assert loaded == {"symverify", "symverify.version", "symverify.pytest_plugin"}
"""
    outcomes, _ = run_pytest(tmp_path, {"test_other.py": test, "tool.py": "1 +", "README.md": NOTES})
    assert outcomes == {"test_other.test_modules": "passed"}
