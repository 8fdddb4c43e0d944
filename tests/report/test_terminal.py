import re
from dataclasses import replace

import pytest

from symverify.core.source import Problem, Span
from symverify.core.step import Source
from symverify.core.verdict import Checked
from symverify.report import terminal
from symverify.report.console import Console
from symverify.report.explanation import explanation
from symverify.report.findings import Finding, Texts, as_comment
from symverify.report.snippet import snippet
from tests.report import samples
from tests.report.samples import checked, notes, unread

CONTROLS = "\x1b[2J\x1b]0;title\x07\x9b31m\r\n\x00\u202e\u2028"


def shown(finding, console=None):
    console = console or Console()
    return console.text(snippet(finding, console)).split("\n")


def test_the_default_report(snapshot):
    snapshot("default.txt", terminal.render([notes()]))


def test_the_verbose_report(snapshot):
    snapshot("verbose.txt", terminal.render([notes()], verbose=True))


def test_a_script_lists_its_steps_by_default(snapshot):
    standing = [result for result in notes() if result.verdict == "proved"]
    script = checked(standing, title="squares")
    snapshot("script.txt", terminal.render([replace(script, source=replace(script.source, file="a.py"))]))


def test_an_explanation(snapshot):
    document, console = notes(), Console()
    snapshot("explain.txt", console.text(explanation(document[6], Texts(document.source), console)))


def test_a_file_that_was_not_opened(snapshot):
    problem = Problem("fatal", "no such file or folder", Span("gone.tex", 1, 1, 1, 1))
    snapshot("missing.txt", terminal.render([Checked(Source("gone.tex", problems=(problem,)), ())]))


def many_doubts():
    names = [r"\a", r"\b", r"\c", r"\d", r"\e", r"\f", r"\g", r"\g", r"\g"]
    text = "\n".join(f"{name} = 1" for name in names)
    return checked([unread(line, name, text) for line, name in enumerate(names, 1)], text)


def test_many_doubts_take_a_few_lines_with_the_commonest_first(snapshot):
    snapshot("doubts.txt", terminal.render([many_doubts()]))


def test_a_strict_run_shows_every_doubt_since_each_fails_it():
    report = "".join(terminal.report([many_doubts()], Console(), strict=True))
    assert report.count("unread: unknown command") == 7


def test_refutations_come_first_across_files_and_a_macro_is_one_message():
    doubtful = checked([notes()[4], unread(8)])
    levels = re.findall(r"^(\w+): ", terminal.render([doubtful, notes()]), re.MULTILINE)
    assert levels == ["refuted", "suspect", "suspect", "error", "unread", "unknown"]


def test_two_neighbouring_slips_are_two_findings():
    separate = checked([replace(result, echo=False, cause=None) for result in notes()])
    assert terminal.render([separate]).count("refuted: ") == 2


def test_a_slip_is_shown_at_the_step_that_has_the_hint():
    _, hinted, bare, *_ = notes()
    report = terminal.render(
        [checked([replace(bare, echo=False, cause=None), replace(hinted, echo=True, cause=bare.step.span)])]
    )
    assert "notes.tex:3:4" in report
    assert "notes.tex:4:4" not in report


@pytest.mark.parametrize("verbose", [False, True])
def test_no_control_character_reaches_the_terminal(verbose):
    report = terminal.render([samples.saying(CONTROLS)], verbose)
    assert "title" in report
    assert all(line.isprintable() for line in report.split("\n"))


def test_colour_changes_nothing_else():
    coloured = "".join(terminal.report([notes()], Console(colour=True), verbose=True))
    assert "\x1b[1;31mrefuted\x1b[0m" in coloured
    assert re.sub(r"\x1b\[[\d;]+m", "", coloured) == terminal.render([notes()], verbose=True)


@pytest.mark.parametrize(
    ("line", "cells"), [("\tx = y", 3), ("行列 = y", 5), ("x\u0304 = y", 2), ("\x1b = y", 2)]
)
def test_the_underline_stands_under_the_sign(line, cells):
    column = line.index("=") + 1
    finding = Finding("refuted", "no", Span("a.tex", 1, column, 1, column + 1), excerpt={1: line})
    assert shown(finding)[4] == "  | " + " " * cells + "^"


def test_a_long_line_is_cut_to_the_part_that_matters():
    line = "a + " * 200 + "b = c" + " + d" * 200
    finding = Finding("refuted", "no", Span("a.tex", 1, 803, 1, 804), excerpt={1: line})
    source, underline = shown(finding, Console(columns=60))[3:5]
    assert len(source) <= 60
    assert source[underline.index("^")] == "="


def test_a_slip_far_from_its_sign_is_still_shown():
    line = "a = " + "b + " * 200 + "WRONG"
    slip = Span("a.tex", 1, 805, 1, 810)
    finding = Finding("refuted", "no", Span("a.tex", 1, 3, 1, 4), slip=slip, excerpt={1: line})
    source, underline = shown(finding)[3:5]
    assert source[underline.index("~") :] == "WRONG"


def test_a_narrow_terminal_wraps_all_but_what_is_to_be_pasted():
    report = "".join(terminal.report([notes()], Console(columns=50)))
    assert [line.split(":")[0] for line in report.split("\n")[:-2] if len(line) > 50] == ["  = to settle it"]


@pytest.mark.parametrize(
    ("file", "comment"),
    [("a.tex", "% symverify: claim"), ("-", "% symverify: claim"), ("a.MD", "<!-- symverify: claim -->")],
)
def test_a_declaration_is_offered_in_the_syntax_of_its_file(file, comment):
    assert as_comment("claim", file) == comment


def book(chapters=12):
    """Each chapter has a suspect step and 40 undecided ones, each with a message of its own."""
    suspect, unknown = notes()[4], notes()[6]
    for chapter in range(chapters):
        results = [suspect] + [
            replace(unknown, judgement=replace(unknown.judgement, message=f"reason {chapter}.{number}"))
            for number in range(40)
        ]
        file = f"{chapter}.tex"
        moved = [replace(r, step=replace(r.step, span=r.step.span._replace(file=file))) for r in results]
        yield checked(moved, file=file)


def test_a_first_run_on_a_book_is_short_and_names_every_finding():
    report = terminal.render(book())
    assert report.startswith("suspect: ")
    assert all(f"{chapter}.tex:7:20" in report for chapter in range(12))
    closing = report[report.index("Not checked") :].splitlines()
    assert closing[0] == "Not checked: 480 of 492 claims, in 0.tex (40), 1.tex (40), 2.tex (40) and 9 more"
    assert closing[6].startswith("declare  for 40 steps from 0.tex:9:8: % symverify: let A")
    assert len(closing) < 15


def test_a_step_that_follows_only_from_a_flagged_one_is_part_of_its_finding():
    suspect, between, unknown = notes()[4:7]
    echo = replace(unknown, echo=True, cause=suspect.step.span)
    report = terminal.render([checked([suspect, between, echo])])
    assert "note: the step at line 9 follows only from this one" in report
    assert "unknown: " not in report
    assert "unknown: " in terminal.render([checked([between, echo])])
