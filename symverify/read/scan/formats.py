"""The kinds of file that are read, by suffix. Capitals do not matter: `.Rmd` is `.rmd`."""

from __future__ import annotations

import enum


class Format(enum.Enum):
    LATEX = "LaTeX"
    MARKDOWN = "Markdown"
    NOTEBOOK = "notebook"
    RST = "reStructuredText"


FORMATS = {
    **dict.fromkeys((".tex", ".ltx", ".rnw"), Format.LATEX),
    **dict.fromkeys((".md", ".markdown", ".qmd", ".rmd"), Format.MARKDOWN),
    ".rst": Format.RST,
    ".ipynb": Format.NOTEBOOK,
}
SUFFIXES = tuple(FORMATS)
ARCHIVE_SUFFIXES = (".tar.gz", ".tgz", ".tar", ".zip", ".gz")


def format_of(path: str) -> Format | None:
    _, dot, suffix = path.rpartition(".")
    return FORMATS.get(dot + suffix.lower())


def is_document(path: str) -> bool:
    return format_of(path) is not None


def is_archive(path: str) -> bool:
    return path.lower().endswith(ARCHIVE_SUFFIXES)
