import json
import subprocess
import sys
from pathlib import Path

from tests.programs import program

COMMAND = [sys.executable, "-m", "symverify"]


def claiming(*formulas):
    """A document with the first formula on line 3, the second on line 5, and so on."""
    displays = "".join(f"% symverify: claim\n\\[ {formula} \\]\n" for formula in formulas)
    return "% symverify: let a, b \\in \\mathbb{R}\n" + displays


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8")


def commit():
    """Everything in the current folder, which becomes a repository if it is none."""
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for call in (["init", "-q"], ["add", "-A"], [*author, "commit", "-qm", "Write"]):
        subprocess.run([program("git"), *call], check=True, capture_output=True)


def listed(outcome):
    """The line and verdict of each step of a JSON report."""
    return [(step["line"], step["verdict"]) for step in json.loads(outcome.out)["steps"]]


TRUE = claiming("(a + b)^2 = a^2 + 2ab + b^2")
FALSE = claiming("(a - b)^2 = a^2 + 2ab + b^2")
SUSPECT = claiming(r"1 + 1 \approx 3")
UNDECIDED = claiming(r"a \approx b")
SCRIPT = """\
from sympy import symbols
from symverify import derivation

a, b = symbols("a b", real=True)

@derivation
def square(d):
    d.start((a + b) ** 2)
    d.eq(a**2 + 2 * a * b + b**2, "100% expanded")
"""
