"""Checking from Python."""

from __future__ import annotations

import atexit
import os
import threading
from collections.abc import Iterable, Iterator
from functools import cache

from symverify.check import Checker, Inputs, Settings
from symverify.core.step import Source
from symverify.core.verdict import Checked
from symverify.read import read_text

_ONE_CALL_AT_A_TIME = threading.Lock()


class Report(Checked):
    """The results for one script or document. It prints as a report, and is typeset in a notebook."""

    def __str__(self) -> str:
        from symverify.report.terminal import render

        return render([self], verbose=True)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {verdict}" for verdict, count in self.counts.items())
        return f"<Report of {self.source.file}: {counts or 'no steps'}>"

    def _repr_html_(self) -> str:
        from symverify.report.html import fragment

        return fragment([self])


def check_latex(text: str, settings: Settings | None = None) -> Report:
    """Check a document, or a bare formula."""
    return check_source(read_text(text, "<latex>"), settings)


def check_source(source: Source, settings: Settings | None = None) -> Report:
    """Check what a front end has already read."""
    if settings is not None:
        [report] = _reports([source], settings)
        return report
    with _ONE_CALL_AT_A_TIME:
        [checked] = _standing_checker(os.getpid()).check([source])
    return Report(checked.source, checked.results)


def check_many(texts: Iterable[str], settings: Settings | None = None) -> Iterator[Report]:
    """Check each text as a document of its own: in parallel, in order, and without holding them all."""
    if isinstance(texts, str):
        raise TypeError("check_many takes many texts; use check_latex for one")
    return _reports((read_text(text, f"<latex {number}>") for number, text in enumerate(texts, 1)), settings)


def check_paths(
    *paths: str | os.PathLike[str],
    documents_only: bool = False,
    scripts: bool = False,
    settings: Settings | None = None,
) -> Iterator[Report]:
    """Check files, folders and archives, as the command does.

    A script is run if it is named, or lies in a folder with no document. With `scripts` all are run, and with
    `documents_only` none.
    """
    if scripts and documents_only:
        raise ValueError("give scripts or documents_only, not both")
    inputs = Inputs([os.fspath(path) for path in paths], scripts=False if documents_only else scripts or None)
    with Checker(settings) as checker:
        for checked in checker.check(checker.read(inputs)):
            yield Report(checked.source, checked.results)


def _reports(sources: Iterable[Source], settings: Settings | None) -> Iterator[Report]:
    with Checker(settings) as checker:
        for checked in checker.check(sources):
            yield Report(checked.source, checked.results)


@cache
def _standing_checker(process: int) -> Checker:
    """Its workers stay, so that only the first call waits for them. A forked child needs its own."""
    checker = Checker()
    atexit.register(lambda: checker.close() if process == os.getpid() else None)
    return checker
