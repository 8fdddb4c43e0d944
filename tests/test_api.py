import re
from itertools import count, islice
from pathlib import Path

import pytest

import symverify


def test_one_call_checks_a_formula():
    report = symverify.check_latex("(a + b)^2 = (a + b)(a + b) = a^2 + ab + b^2")
    assert [result.verdict for result in report] == [symverify.Verdict.PROVED, symverify.Verdict.REFUTED]
    assert report[1].judgement.counterexample.values
    assert repr(report) == "<Report of <latex>: 1 proved, 1 refuted>"
    assert "refuted" in str(report)
    assert "<math" in report._repr_html_()


def test_many_texts_are_taken_only_as_they_are_needed():
    numbers = count(1)
    reports = symverify.check_many((f"x + {n}x = {n + 1}x" for n in numbers), symverify.Settings(jobs=1))
    assert [report[0].verdict for report in islice(reports, 3)] == ["proved"] * 3
    reports.close()
    assert next(numbers) < 1000


def test_one_text_is_not_taken_for_many():
    with pytest.raises(TypeError, match="check_latex"):
        symverify.check_many("x = x")


def test_paths(tmp_path):
    (tmp_path / "notes.md").write_text("$$ x + x = 2x $$")
    [report] = symverify.check_paths(tmp_path)
    assert report.counts == {"proved": 1}


def test_a_script_among_documents_runs_only_when_asked(tmp_path):
    (tmp_path / "notes.md").write_text("No mathematics.")
    (tmp_path / "proof.py").write_text(
        "from symverify import derivation\n@derivation\ndef f(d): d.start(1)\n"
    )

    def problems(**options):
        return [
            one.message
            for report in symverify.check_paths(tmp_path, **options)
            for one in report.source.problems
        ]

    assert "--scripts" in problems()[0]
    assert not any("--scripts" in one for one in problems(scripts=True) + problems(documents_only=True))


def test_every_public_name_exists():
    assert all(hasattr(symverify, name) for name in symverify.__all__)
    assert not hasattr(symverify, "judge")


def test_type_checkers_see_the_same_public_names():
    typed = re.findall(r" as (\w+)$", Path(symverify.__file__).read_text("utf-8"), re.MULTILINE)
    assert {*typed, "__version__"} == set(symverify.__all__)


@pytest.mark.parametrize("setting", ["jobs", "seconds", "memory"])
def test_a_limit_must_be_positive(setting):
    with pytest.raises(ValueError, match=setting):
        symverify.Settings(**{setting: 0})
