import io
import os

import pytest

from symverify.check import Inputs, read_sources
from symverify.check.run.files import Kind

STEP = r"\[ a + b = b + a \]"
SCRIPT = "from symverify import derivation\n\n@derivation\ndef one(d):\n    d.start(1)\n    d.eq(1)\n"


def find_files(paths, **options):
    return [one.path for one in Inputs(paths, **options).found]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def written(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    return written


def test_a_folder_gives_its_documents_and_derivations_in_order(write):
    wanted = ["p/a.ipynb", "p/b.tex", "p/proof.py", "p/z/c.md", "p/z/d.qmd", "p/z/e.Rmd", "p/z/f.rst"]
    others = ["p/.git/e.md", "p/node_modules/f.md", "p/env/pyvenv.cfg", "p/env/g.md", "p/h.txt", "p/.#b.tex"]
    write({**dict.fromkeys(wanted + others, ""), "p/proof.py": SCRIPT, "p/setup.py": "raise SystemExit"})
    assert find_files(["p"]) == list(map(os.path.normpath, wanted))
    assert len(find_files(["p", "p/proof.py"], scripts=False)) == 6


@pytest.mark.parametrize(
    ("beside", "kind"),
    [
        ({"p/notes.txt": ""}, Kind.SCRIPT),
        ({"p/deep/README.md": ""}, Kind.SCRIPT_AMONG_DOCUMENTS),
        ({"p/paper.tar.gz": ""}, Kind.SCRIPT_AMONG_DOCUMENTS),
        ({"p/a.tex": "", "p/symverify.toml": "exclude = ['*.tex']"}, Kind.SCRIPT_AMONG_DOCUMENTS),
    ],
)
def test_a_folders_script_runs_only_if_it_holds_no_document(write, beside, kind):
    write({"p/proof.py": SCRIPT, **beside})
    assert (os.path.join("p", "proof.py"), kind) in Inputs(["p"]).found


def test_a_link_out_of_the_project_runs_no_script(write, tmp_path):
    write({"outside.py": SCRIPT, "p/.git/HEAD": ""})
    (tmp_path / "p" / "proof.py").symlink_to(tmp_path / "outside.py")
    [source] = read_sources(["p"])
    assert (source.steps, source.problems[0].severity) == ([], "fatal")


def test_a_file_reached_twice_is_listed_once(write):
    write({"p/a.tex": ""})
    assert find_files(["./p/a.tex", "p"]) == ["./p/a.tex"]


def test_an_excluded_file_is_checked_only_when_named(write):
    write({"symverify.toml": "exclude = ['drafts']", "a.tex": "", "drafts/b.tex": ""})
    assert find_files(["."]) == [os.path.join(".", "a.tex")]
    assert find_files(["drafts/b.tex"]) == ["drafts/b.tex"]


def test_an_included_file_is_reported_once_with_a_script_between(write):
    root = r"\documentclass{article}\begin{document}\input{z}\end{document}"
    write({"main.tex": root, "proof.py": SCRIPT, "z.tex": STEP, "zz.md": "$$ ab = ba $$"})
    sources = list(read_sources(["main.tex", "proof.py", "z.tex", "zz.md"]))
    assert [(s.file, len(s.steps)) for s in sources] == [("main.tex", 1), ("proof.py", 1), ("zz.md", 1)]


def test_a_bad_path_is_a_fatal_problem_and_the_rest_is_read(write):
    write({"notes.pdf": "", "a.tex": STEP})
    *bad, good = read_sources(find_files(["missing", "missing.tex", "notes.pdf", "a.tex"]))
    assert [problem.severity for source in bad for problem in source.problems] == ["fatal"] * 3
    assert "kind of file" in bad[2].problems[0].message
    assert len(good.steps) == 1


@pytest.mark.parametrize(
    ("data", "problem"),
    [(b"\xef\xbb\xbfx + x = 2x\r\n", ""), (b"\0\1", "not a text"), (b" " * 5_000_001, "5 MB")],
    ids=["marked", "binary", "oversized"],
)
def test_standard_input(monkeypatch, data, problem):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    [source] = read_sources(["-"])
    assert len(source.steps) == (0 if problem else 1)
    assert problem in "".join(found.message for found in source.problems)
