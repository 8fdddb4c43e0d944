"""A file gives the same steps however it was saved or typed."""

from pathlib import Path

import pytest

from symverify.read import read_document

CLEAN = Path(__file__).with_name("ridge.tex").read_text("utf-8")
VARIANTS = {
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "non-breaking spaces": lambda text: text.replace(" = ", "\u00a0=\u00a0").replace(" + ", "\u00a0+ "),
    "minus signs": lambda text: text.replace(" - ", " \u2212 "),
    "Greek letters": lambda text: text.replace(r"\lambda", "λ"),
    "tabs and trailing spaces": lambda text: text.replace("  ", "\t").replace("\n", " \n"),
}


def gist(folder, text):
    (folder / "a.tex").write_bytes(text.encode("utf-8"))
    source = read_document(folder / "a.tex")
    assert source.steps and not source.problems
    return [(step.span.line, step.role, step.written, step.readings) for step in source.steps]


@pytest.mark.parametrize("change", VARIANTS.values(), ids=VARIANTS)
def test_a_variant_is_read_as_the_clean_file_is(tmp_path, change):
    assert change(CLEAN) != CLEAN
    assert gist(tmp_path, change(CLEAN)) == gist(tmp_path, CLEAN)
