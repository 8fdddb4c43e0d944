"""`-o` destroys nothing."""

import os
from pathlib import Path

import pytest

from symverify.cli.arguments import FORMATS
from symverify.cli.output import write
from tests.cli.samples import SCRIPT, TRUE


@pytest.mark.parametrize("output", ["a.tex", "part.tex", "link"])
def test_output_never_replaces_what_is_being_checked(symverify, output):
    Path("a.tex").write_text(r"\input{part}")
    Path("part.tex").write_text(TRUE)
    Path("link").symlink_to("part.tex")
    assert symverify("latex", "a.tex", "-o", output, "--force").status == 2
    assert (Path("a.tex").read_text(), Path("part.tex").read_text()) == (r"\input{part}", TRUE)
    assert sorted(os.listdir()) == ["a.tex", "link", "part.tex"]


def test_a_file_written_by_hand_is_replaced_only_by_force(symverify):
    Path("a.tex").write_text(TRUE)
    Path("paper.tex").write_text("A year of work.")
    outcome = symverify("latex", "a.tex", "-o", "paper.tex")
    assert (outcome.status, "--force" in outcome.err) == (2, True)
    assert Path("paper.tex").read_text() == "A year of work."
    assert symverify("latex", "a.tex", "-o", "paper.tex", "--force").status == 0
    assert "a + b" in Path("paper.tex").read_text()


def test_a_link_to_nothing_creates_no_file(symverify):
    Path("a.tex").write_text(TRUE)
    Path("report").symlink_to("elsewhere")
    assert symverify("check", "a.tex", "-o", "report").status == 2
    assert not Path("elsewhere").exists()


@pytest.mark.parametrize(
    "call", [("latex",), *(("check", "--format", name) for name in FORMATS)], ids=" ".join
)
def test_an_empty_file_and_our_own_are_replaced_and_keep_their_mode(symverify, call):
    Path("a.tex").write_text(TRUE)
    Path("out").touch()
    Path("out").chmod(0o640)
    assert [symverify(*call, "a.tex", "-o", "out").status for _ in range(2)] == [0, 0]
    assert Path("out").read_text()
    assert Path("out").stat().st_mode & 0o777 == 0o640


def test_an_export_into_the_named_folder_is_no_input_the_next_time(symverify):
    Path("a.py").write_text(SCRIPT)
    assert symverify("latex", ".", "-o", "out.tex") == symverify("latex", ".", "-o", "out.tex")


def test_the_output_stays_when_no_input_could_be_checked(symverify):
    Path("a.py").write_text(SCRIPT)
    symverify("latex", "a.py", "-o", "out.tex")
    before = Path("out.tex").read_text()
    Path("a.py").write_text(SCRIPT + "(")
    assert symverify("latex", "a.py", "-o", "out.tex").status == 2
    assert (Path("out.tex").read_text(), sorted(os.listdir())) == (before, ["a.py", "out.tex"])


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_device_is_named(symverify):
    Path("a.tex").write_text(TRUE)
    outcome = symverify("check", "a.tex", "-o", "/dev/full")
    assert (outcome.status, "cannot write /dev/full" in outcome.err) == (2, True)


def test_a_run_cut_short_leaves_the_old_output_whole():
    def pieces():
        yield "new"
        raise KeyboardInterrupt

    Path("report").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write(pieces(), "report")
    assert (os.listdir(), Path("report").read_text()) == (["report"], "old")
