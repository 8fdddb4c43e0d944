"""The report as one self-contained page, and as a piece of one for notebooks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby

import jinja2

from symverify.core.verdict import Checked, Verdict
from symverify.report import findings, mathml, outline
from symverify.report.console import printable
from symverify.report.plot import STANDARD_ERRORS, plot_of
from symverify.report.snippet import marks
from symverify.report.tally import Tally
from symverify.version import __version__


def page(checked: Iterable[Checked]) -> Iterator[str]:
    yield _render("page.html", checked)


def fragment(checked: Iterable[Checked]) -> str:
    return _render("fragment.html", checked)


def _render(template: str, checked: Iterable[Checked]) -> str:
    files = list(checked)
    return _environment().get_template(template).render(files=files, total=Tally.of(files))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("symverify.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(inline=mathml.inline, displayed=mathml.displayed, plot=plot_of)
    environment.globals.update(
        findings=findings,
        outline=outline,
        marked_lines=_marked_lines,
        Tally=Tally,
        verdicts=list(Verdict),
        standard_errors=STANDARD_ERRORS,
        version=__version__,
    )
    return environment


def _marked_lines(finding: findings.Finding) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """Each source line of a finding, as runs of text with the mark that belongs under them."""
    for number, text in sorted(finding.excerpt.items()):
        runs = groupby(zip(marks(finding, number, text), text, strict=True), key=lambda pair: pair[0])
        yield number, [(mark, "".join(character for _, character in run)) for mark, run in runs]
