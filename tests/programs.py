"""Programs that tests need but pip cannot install."""

import os
import shutil
import subprocess

import pytest


def program(*names):
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    give_up = pytest.fail if os.environ.get("SYMVERIFY_REQUIRE_TOOLS") else pytest.skip
    return give_up(f"{names[0]} is not installed")


def compile_latex(text, folder):
    """The log of a successful run of pdflatex."""
    (folder / "paper.tex").write_text(text, "utf-8")
    call = [
        program("pdflatex"),
        "-interaction=nonstopmode",
        "-halt-on-error",
        "-no-shell-escape",
        "paper.tex",
    ]
    run = subprocess.run(call, cwd=folder, capture_output=True, errors="replace", timeout=120)
    assert run.returncode == 0, run.stdout[-2000:]
    return run.stdout


def printed_text(folder):
    call = [program("pdftotext"), "paper.pdf", "-"]
    return " ".join(subprocess.run(call, cwd=folder, capture_output=True, encoding="utf-8").stdout.split())
