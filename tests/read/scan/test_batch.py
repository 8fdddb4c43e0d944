"""Several files: chapters and their roots, settings from outside, and where reading may go."""

import pytest

from symverify.core.source import InputError
from symverify.read.documents import narrate, scan_documents, scan_text
from symverify.read.scan.config import config_for
from symverify.read.scan.files import Disk, Memory
from tests.read.reading import write
from tests.read.scan.scanning import errors, formulas_of, outline_of, project, spelled


def root(body, preamble=r"\def\a{1}", kind="book"):
    return f"\\documentclass{{{kind}}}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}"


@pytest.mark.parametrize(
    "others",
    [
        {"main.tex": root(r"\input{parts/c}")},
        {
            "main.tex": root(r"\input{parts/b}\input{parts/c}\def\a{3}", r"\def\a{2}"),
            "parts/b.tex": r"\def\a{1}$y$",
        },
        {"main.tex": root(r"\input{b}\input{parts/c}", r"\def\a{2}\def\set{\def\a{1}}"), "b.tex": r"\set"},
        {"main.tex": root(r"\part{c}\chap{c}", r"\def\a{1}\def\chap#1{\input{parts/#1}}")},
        {"main.tex": root(r"\subimport{parts/}{c}")},
        {"main.tex": root(r"\include{parts/c}", r"\def\a{1}\includeonly{other}")},
        {"main.tex": root(r"\iffalse\input{parts/c}\fi", r"\AtBeginDocument{\def\a{1}}")},
        {"main.tex": root(r"\input{parts/c}", "", "own"), "own.cls": r"\def\a{1}"},
        {"parts/unrelated.tex": root("", r"\def\a{2}"), "macros.sty": r"\def\b@{1}\def\a{\b@}"},
        {"symverify.toml": "macros = ['odd/m']", "odd/m.tex": r"\def\a{1}"},
    ],
)
def test_a_chapter_has_the_macros_that_it_is_printed_with(others):
    (found,) = project({"parts/c.tex": r"$x=\a$", **others})
    assert spelled(found) == ["x=1"] and not errors(found)


@pytest.mark.parametrize(
    "chapter",
    [
        "% !TEX root = ../book/main.tex\n$x=\\a$",
        root(r"$x=\a$", "", "subfiles").replace("{sub", "[../book/main]{sub"),
    ],
)
def test_a_chapter_may_name_its_root(chapter):
    assert spelled(*project({"parts/c.tex": chapter, "book/main.tex": root("$y$")})) == ["x=1"]


def test_a_chapter_stands_under_the_headings_and_declarations_of_its_root():
    body = "% symverify: let a\n\\chapter{A}% symverify: let b\n\\chapter{B}% symverify: let c\n$y$\\input{c}"
    (found,) = project({"c.tex": r"\begin{equation}x\end{equation}", "main.tex": root(body)})
    assert outline_of(found) == "%leta <h1 B> %letc $$x$$"
    assert formulas_of(found)[0].number == "2.1"


def test_the_root_is_read_once_for_all_its_chapters():
    class Counting(Memory):
        def open(self, path):
            opened.append(path)
            return super().open(path)

    opened, names = [], [f"c{n}.tex" for n in range(5)]
    files = {
        "main.tex": root("".join(rf"\input{{{name}}}" for name in names)),
        **dict.fromkeys(names, r"$\a$"),
    }
    found = list(scan_documents(names, files=Counting({name: text.encode() for name, text in files.items()})))
    assert [(one.file, spelled(one)) for one in found] == [(name, ["1"]) for name in names]
    assert sorted(opened) == sorted(files)


def test_a_file_that_its_root_leaves_out_is_read_by_itself():
    files = {"b.tex": "$b$", "c.tex": r"$\a$", "main.tex": root(r"\input{b}\iffalse\input{c}\fi")}
    assert [(one.file, spelled(one)) for one in project(files, *files)] == [
        ("c.tex", ["1"]),
        ("main.tex", ["b"]),
    ]


def test_a_file_of_two_roots_is_listed_again_only_if_it_prints_otherwise():
    files = {f"{n}.tex": root(r"\input{c}", rf"\def\a{{{value}}}") for n, value in enumerate("112")}
    found = project({**files, "c.tex": r"\[x+\a=\a+x\]"}, *files)
    assert [len(one.source(narrate(one.pieces)).steps) for one in found] == [1, 0, 1]


def test_what_goes_wrong_in_a_package_stays_there():
    package = (
        r"\begingroup\def\a{1}\AtBeginDocument{x=$y \endgroup\def\b{\b}\b}\ifodd@\catcode`\$=12 \iffalse"
    )
    (found,) = project({"a.tex": root(r"$\a$", r"\usepackage{own}"), "own.sty": package})
    assert outline_of(found) == "$1$" and not found.problems


def test_only_a_missing_file_that_would_print_is_an_error():
    (found,) = project(
        {"a.tex": root("\\input{plot.pgf}\n\\input{gone}", r"\input{epsf}\usepackage{absent}")}
    )
    assert [(p.severity, p.span.line) for p in found.problems] == [("note", 1), ("note", 3), ("error", 4)]


def test_files_that_include_each_other_many_times_meet_a_limit(monkeypatch):
    monkeypatch.setattr("symverify.read.scan.tex.input._FIRST_CREDIT", 10_000)
    files = {f"{n}.tex": rf"\input{{{n + 1}}}" * 10 for n in range(12)} | {"12.tex": ""}
    assert "too many" in errors(*project(files))[0][1]


SETTINGS = r"""
declarations = ['let a']
[per-file-declarations]
"c.tex" = ['let \b']
"*.tex#the  Second" = ['let d']
"""


def test_declarations_from_outside_hold_for_their_file_or_heading():
    chapter = r"\section{First}$x$\section{The second}\subsection{A}$y$\subsection{B}$z$"
    (found,) = project({"a.tex": r"\def\b{c}$w$\input{c}", "c.tex": chapter, "symverify.toml": SETTINGS})
    assert outline_of(found) == (
        "%leta $w$ <h2 First> %letc $x$ <h2 The second> <h3 A> %letc %letd $y$ <h3 B> %letc %letd $z$"
    )


def test_a_heading_that_is_not_there_is_reported():
    (found,) = project(
        {"a.md": "# A\n$x$", "symverify.toml": "[per-file-declarations]\n'a.md#B' = ['let x']"}
    )
    assert errors(found) == [(2, "a.md has no heading B")]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "project" / ".git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def test_a_named_configuration_replaces_the_nearest_and_counts_from_the_current_folder(folder):
    mine = "macros = ['../m.tex']\nbaseline = 'b.json'\n[per-file-declarations]\n'in/a.md' = ['let y']"
    write(folder, {"in/a.md": r"$\a$", "in/symverify.toml": "declarations = ['let x']"})
    write(folder.parent, {"review/mine.toml": mine, "m.tex": r"\def\a{1}"})
    assert outline_of(*scan_documents(["in/a.md"], config="../review/mine.toml")) == "%lety $1$"
    assert config_for(".", config="../review/mine.toml").baseline == "b.json"


def test_the_settings_of_a_run(folder):
    write(folder, {"in/symverify.toml": "baseline = 'b.json'\nfail-on = 'suspect'\nforce-exclude = true"})
    found = config_for("in")
    assert (found.baseline, found.fail_on, found.force_exclude) == ("in/b.json", "suspect", True)
    assert config_for(".") is None


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("fail-on = 'often'", "one of refuted, suspect, unknown"),
        ("fail_on = 'suspect'", "unknown setting"),
        ("baseline = '../b.json'", "outside the project"),
        ("[per-file-declarations]\na.tex = ['let x']", "in quotes"),
    ],
)
def test_a_wrong_setting_is_refused_with_the_cause(folder, settings, cause):
    write(folder, {"symverify.toml": settings})
    with pytest.raises(InputError, match=cause):
        config_for("a.tex")


def test_no_link_leads_out_of_the_project(folder):
    write(folder.parent, {"private.tex": r"\def\a{7} $7$", "private.toml": "declarations = ['let x']"})
    write(folder, {"a.tex": r"\usepackage{b}\input{c}$\a$"})
    for name in ("b.sty", "c.tex", "macros.tex"):
        (folder / name).symlink_to(folder.parent / "private.tex")
    (folder / "symverify.toml").symlink_to(folder.parent / "private.toml")
    first, second = scan_documents(["./a.tex", "./c.tex"], ["."])
    assert outline_of(first) == r"$\a$" and "outside the project" in errors(first)[0][1]
    assert not second.pieces and "leads out" in errors(second)[0][1]


def test_reading_can_be_confined_to_a_folder(folder):
    write(folder, {"b.tex": "$b$", "in/a.tex": r"\input{../b}", "symverify.toml": "declarations = ['let x']"})
    assert outline_of(*scan_documents(["in/a.tex"])) == "%letx $b$"
    for found in scan_documents(["in/a.tex", "b.tex"], files=Disk("in")):
        assert not found.pieces and "outside" in errors(found)[0][1]


def test_a_text_is_read_as_if_it_were_saved_under_its_name(folder):
    write(folder, {"main.tex": root(r"\input{c}"), "c.tex": "$saved$"})
    assert spelled(scan_text("é $\\a$".encode("utf-16"), "c.tex")) == ["1"]
