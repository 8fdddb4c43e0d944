import gzip
import json
import shutil
from pathlib import Path

import pytest

from tests.cli.samples import FALSE, SCRIPT, TRUE, listed, write

PAPER = {
    "paper/main.tex": "\\documentclass{article}\\begin{document}\n\\input{parts/one}\n\\end{document}\n",
    "paper/parts/one.tex": TRUE + FALSE,
    "paper/notes.md": "$$ 2 + 2 = 4 $$\n",
    "paper/figure.py": "open('ran', 'w').close()\n" + SCRIPT,
}


def verdicts(outcome):
    return sorted((Path(s["file"]).name, s["line"], s["verdict"]) for s in json.loads(outcome.out)["steps"])


@pytest.mark.parametrize("kind", ["gztar", "zip"])
def test_an_archive_gives_the_verdicts_of_its_folder_and_runs_nothing(symverify, kind):
    write(PAPER)
    expected = verdicts(symverify("check", "paper", "--documents-only", "--format", "json"))
    archive = Path(shutil.make_archive("paper", kind, "paper")).name
    shutil.rmtree("paper")
    outcome = symverify("check", archive, "--scripts", "--format", "json")
    assert (outcome.status, verdicts(outcome), len(expected)) == (1, expected, 3)
    assert symverify("explain", f"{archive}/parts/one.tex:6").out.startswith("refuted")
    assert [path.name for path in Path().iterdir()] == [archive]


def test_a_lone_compressed_file(symverify):
    Path("paper.gz").write_bytes(gzip.compress(FALSE.encode()))
    assert listed(symverify("check", "paper.gz", "--format", "json")) == [(3, "refuted")]
