"""Documents of several files: `\\input`, root files, macro files and `symverify.toml`."""

import os

import pytest

from symverify.read import read_document
from symverify.read.documents import narrate, scan_documents
from symverify.read.scan.config import is_excluded
from tests.read.reading import write

MACRO = r"\newcommand{\sq}[1]{#1^2}"
CHAPTER = r"\[ y = \sq{x} \]"
ROOT = rf"\documentclass{{book}} {MACRO} \begin{{document}} \include{{parts/one}} \end{{document}}"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project" / ".git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def read_files(source):
    return [step.span.file for step in source.steps if step.written]


def test_included_files_are_read_in_place(project):
    write(project, {"main.tex": ROOT, "parts/one.tex": CHAPTER})
    assert read_files(read_document("main.tex")) == ["parts/one.tex"]


def test_a_chapter_takes_its_macros_from_the_root(project):
    write(project, {"main.tex": ROOT, "parts/one.tex": CHAPTER})
    assert read_files(read_document("parts/one.tex")) == ["parts/one.tex"]


def test_without_a_root_a_chapter_takes_them_from_macro_files(project):
    write(project, {"preamble/macros.tex": MACRO, "parts/one.tex": CHAPTER})
    assert read_files(read_document("parts/one.tex")) == ["parts/one.tex"]


def test_a_local_package_gives_its_macros(project):
    write(project, {"own.sty": MACRO, "main.tex": rf"\documentclass{{article}} \usepackage{{own}} {CHAPTER}"})
    assert read_files(read_document("main.tex")) == ["main.tex"]


@pytest.mark.parametrize("order", [1, -1])
def test_each_step_is_reported_once(project, order):
    write(project, {"main.tex": ROOT, "parts/one.tex": CHAPTER})
    documents = scan_documents(["main.tex", "parts/one.tex"][::order], ["."])
    sources = [document.source(narrate(document.pieces)) for document in documents]
    assert [file for source in sources for file in read_files(source)] == ["parts/one.tex"]


def test_files_that_include_each_other_are_read_once(project):
    write(project, {"a.tex": r"\[ a = 1 \] \input{b}", "b.tex": r"\[ b = 2 \] \input{a}"})
    assert read_files(read_document("a.tex")) == ["a.tex", "b.tex"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing", "not found"),
        ('|"touch ran"', "never run"),
        ("../outside", "outside the project"),
        ("link", "outside the project"),
    ],
)
def test_an_input_that_is_not_read_is_noted_and_the_rest_is_checked(project, name, cause):
    write(project, {"../outside.tex": r"\[ x = 1 \]", "main.tex": rf"\input{{{name}}} \[ y = 2 \]"})
    os.symlink(project.parent / "outside.tex", project / "link.tex")
    source = read_document("main.tex")
    assert read_files(source) == ["main.tex"]
    assert [cause in problem.message for problem in source.problems] == [True]
    assert not (project / "ran").exists()


def test_the_configuration_gives_macros_and_declarations(project):
    config = "macros = ['odd/names.tex']\ndeclarations = ['let x, y \\in \\mathbb{R}']"
    write(project, {"symverify.toml": config, "odd/names.tex": MACRO, "a.md": r"$$ \sq{x} \ge y $$"})
    source = read_document("a.md")
    assert read_files(source) == ["a.md"]
    assert not source.problems and not source.steps[0].undeclared


def test_the_configuration_leaves_paths_out(project):
    write(project, {"symverify.toml": "exclude = ['drafts/', '*.old.tex']"})
    names = ["drafts/a.tex", "parts/b.old.tex", "parts/b.tex"]
    assert [is_excluded(name) for name in names] == [True, True, False]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("macros = [", "not valid TOML"),
        ("macro = []", "unknown setting"),
        ("exclude = 'a'", "list of strings"),
    ],
)
def test_a_malformed_configuration_is_refused_with_the_cause(project, config, cause):
    write(project, {"symverify.toml": config, "a.tex": r"\[ y = 2 \]"})
    (problem,) = read_document("a.tex").problems
    assert (problem.severity, problem.span.file) == ("fatal", "symverify.toml")
    assert cause in problem.message
