"""The report as one self-contained page, and as a piece of one for notebooks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby

import jinja2
from markupsafe import Markup

from symverify.core.printing import fill
from symverify.core.step import Passage, Source, Step
from symverify.core.verdict import Checked, Verdict
from symverify.report import findings, outline
from symverify.report.console import printable
from symverify.report.overview import Overview, theorem_details
from symverify.report.plot import STANDARD_ERRORS, plot_of
from symverify.report.snippet import marks
from symverify.report.surroundings import Surroundings, surroundings
from symverify.report.tally import Tally
from symverify.report.typeset import mathml
from symverify.report.typeset.prose import Math, Phrase, formulas_in_a_list, with_mathematics, with_words
from symverify.report.wording.notation import Notation
from symverify.report.wording.premises import Premises
from symverify.report.wording.statements import quantifiers
from symverify.version import __version__


def page(checked: Iterable[Checked]) -> Iterator[str]:
    yield _render("page.html", checked)


def fragment(checked: Iterable[Checked]) -> str:
    return _render("fragment.html", checked)


def _render(template: str, checked: Iterable[Checked]) -> str:
    files, overview = list(checked), Overview()
    for one in files:
        overview.include(one)
    texts = findings.Texts(Source("", texts=tuple(text for one in files for text in one.source.texts)))
    failures = {f"finding-{number}": one for number, one in enumerate(overview.failures, 1)}
    anchors = {one.result.step.span: anchor for anchor, one in failures.items() if one.result}
    values = {"files": files, "overview": overview, "texts": texts, "failures": failures, "anchors": anchors}
    return _environment().get_template(template).render(values)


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
    environment.filters.update(
        inline=mathml.inline,
        displayed=mathml.displayed,
        plot=plot_of,
        prose=_prose,
        caption=lambda text: _prose(with_mathematics(text)),
        statement=lambda latex: _prose(with_words(latex)),
    )
    environment.globals.update(
        findings=findings,
        outline=outline,
        marked_lines=_marked_lines,
        setting=_setting,
        around=_around,
        ranges=lambda statement: quantifiers(statement, Notation())[1],
        theorem_details=theorem_details,
        Tally=Tally,
        verdicts=list(Verdict),
        standard_errors=STANDARD_ERRORS,
        version=__version__,
    )
    return environment


def _prose(phrase: Phrase) -> Markup:
    return Markup().join(
        mathml.inline(one.latex) if isinstance(one, Math) else printable(one) for one in phrase
    )


def _setting(passage: Passage) -> list[Phrase]:
    """All that the passage takes for granted, as sentences without their full stops."""
    premises = Premises(passage.steps)
    sentences = premises.opening()
    if recalled := premises.recalled_definitions:
        stated = (
            f"{fill(one.name, one.parameters)} := {premises.notation.latex(one.body)}" for one in recalled
        )
        sentences.append(("Recall that ", *formulas_in_a_list(stated)))
    return sentences + [sentence for step in passage.steps for sentence in premises.before(step)]


def _around(step: Step, texts: findings.Texts) -> Surroundings:
    return surroundings(step.display, texts) if step.display else Surroundings()


def _marked_lines(finding: findings.Finding) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """Each source line of a finding, as runs of text with the mark that belongs under them."""
    for number, text in sorted(finding.excerpt.items()):
        runs = groupby(zip(marks(finding, number, text), text, strict=True), key=lambda pair: pair[0])
        yield number, [(mark, "".join(character for _, character in run)) for mark, run in runs]
