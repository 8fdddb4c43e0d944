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
    "a stray null": lambda text: text + "\0",
    "Greek letters": lambda text: text.replace(r"\lambda", "λ"),
    "tabs and trailing spaces": lambda text: text.replace("  ", "\t").replace("\n", " \n"),
}


def gist(folder, text, encoding="utf-8"):
    (folder / "a.tex").write_bytes(text.encode(encoding))
    source = read_document(folder / "a.tex")
    assert source.steps and not source.problems
    return [(step.span.line, step.role, step.written, step.readings) for step in source.steps]


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252", "utf-16", "utf-8-sig"])
def test_a_file_in_another_encoding_is_read_as_in_utf_8(tmp_path, encoding):
    text = "Voilà: \\[ 2 × x² = x² + x² \\]\n" + CLEAN
    assert gist(tmp_path, text, encoding) == gist(tmp_path, text)


@pytest.mark.parametrize("change", VARIANTS.values(), ids=VARIANTS)
def test_a_variant_is_read_as_the_clean_file_is(tmp_path, change):
    assert change(CLEAN) != CLEAN
    assert gist(tmp_path, change(CLEAN)) == gist(tmp_path, CLEAN)
