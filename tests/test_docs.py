"""Every example in the README and under docs/ runs, and prints what the page shows.

A page is worked through from the top, in a fresh folder that holds a copy of derivations/:

- a fenced block with `title="NAME"` is written to that file;
- any other `python` block is run, sharing its names with the page's other blocks;
- in a `console` block each `$ ` line is run, and `...` in the output shown stands for anything;
- `sh` blocks and the rest are not run.
"""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^( *)(`{3,})([^\n`]*)\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)
NOT_RUN = ("make ", "git ", "pip ", "cd ", "bash ", "source ", "python benchmarks/", "python -m benchmarks")
"""Installing and measuring, which CI and the benchmarks do."""


class Block(NamedTuple):
    line: int
    language: str
    title: str | None
    text: str


def blocks(page):
    for found in FENCE.finditer(page):
        title = re.search(r'title="([^"]+)"', found[3])
        line = page.count("\n", 0, found.start()) + 2
        yield Block(line, found[3].partition(" ")[0], title and title[1], textwrap.dedent(found[4]))


def matches(shown, printed):
    """Runs of white space count as one, so that a page may wrap a long line."""
    pieces = (re.escape(" ".join(piece.split())) for piece in shown.split("..."))
    return re.fullmatch(".*".join(pieces), " ".join(printed.split())) is not None


def run_console(block, page):
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.text, re.MULTILINE):
        command = command.replace(".venv/bin/", "")
        if command.startswith(NOT_RUN):
            continue
        run = subprocess.run(
            command,
            shell=True,
            env=os.environ | {"PATH": programs, "NO_COLOR": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
        )
        is_right = matches(shown, run.stdout) if shown.strip() else run.returncode in (0, 1)
        assert is_right and "Traceback" not in run.stdout, (
            f"{page.name}:{block.line}: $ {command}\n{run.stdout}"
        )


def run_python(block, names, folder):
    # In a file of its own, since `@derivation` reads its function's source.
    path = folder / f"line_{block.line}.py"
    path.write_text(block.text, "utf-8")
    exec(compile(block.text, path, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    work = tmp_path / "work"
    shutil.copytree(ROOT / "derivations", work / "derivations")
    monkeypatch.chdir(work)
    monkeypatch.syspath_prepend(work)
    names = {"__name__": page.stem}
    for block in blocks(page.read_text("utf-8")):
        if block.title:
            Path(block.title).parent.mkdir(parents=True, exist_ok=True)
            Path(block.title).write_text(block.text, "utf-8")
        elif block.language == "python":
            run_python(block, names, tmp_path)
        elif block.language == "console":
            run_console(block, page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text("utf-8")))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_output_that_differs_is_noticed():
    assert matches("refuted: ...\n...\n1 step\n", "refuted: no\n --> a.tex\n\n1 step\n")
    assert not matches("refuted: ...\n1 step\n", "proved: yes\n1 step\n")
    assert not matches("1 step\n", "1 step\nand more\n")
