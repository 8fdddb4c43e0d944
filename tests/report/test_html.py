"""The page is tried in a real browser."""

import math

import pytest
from playwright.sync_api import sync_playwright

from symverify.core import expr as x
from symverify.core.evidence import Simulation
from symverify.report import html
from symverify.report.plot import plot_of
from symverify.report.typeset import mathml
from tests.programs import program
from tests.report.samples import SIMULATION, N, a, at, b, checked, notes, paper, proved, saying, step

MARKUP = '</style></title></math><img src=x onerror="document.title=1"><script>document.title=1</script>'


@pytest.fixture(scope="module")
def tab():
    """One for all the tests, since each new one starts a process."""
    executable = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=executable).new_page()
        page.set_default_timeout(20_000)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        yield page, requests


@pytest.fixture
def visit(tab, tmp_path):
    page, requests = tab

    def open_page(text, scheme="light", width=1280):
        path = tmp_path / "report.html"
        path.write_text(text, "utf-8")
        requests.clear()
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 700})
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        return page

    return open_page


def report(*files):
    return "".join(html.page(files))


def visible_verdicts(page):
    return page.locator(".sv-step:visible .sv-badge").all_inner_texts()


def test_the_filter_shows_one_verdict(visit):
    page = visit(report(notes()))
    assert visible_verdicts(page) == [result.verdict for result in notes()]
    page.check("#only-refuted")
    assert visible_verdicts(page) == ["refuted", "refuted"]
    page.check("#only-all")
    assert len(visible_verdicts(page)) == len(notes())


def test_it_shows_typeset_steps_with_their_evidence(visit):
    page = visit(report(notes()))
    base, exponent = (
        part.bounding_box() for part in page.locator(".sv-math msup").first.locator("> *").all()
    )
    assert exponent["y"] < base["y"]
    refuted = page.locator(".sv-finding.sv-refuted")
    assert refuted.locator(".sv-hint").inner_text() == "holds with 2 a b for a b"
    assert refuted.locator(".sv-slip").inner_text() == "ab"
    assert refuted.locator(".sv-values td").all_inner_texts() == ["1", "1", "4", "3"]
    assert page.locator("dt:text-is('provided') + dd math").text_content() == "a>0"
    assert page.locator(".sv-tested svg .sv-band").is_visible()
    counts = "2 proved 1 tested 2 refuted 1 suspect 1 unknown 2 unread"
    assert page.locator(".summary .counts").inner_text().strip() == counts


def test_it_opens_with_the_findings_in_the_words_around_them(visit):
    page = visit(report(paper(first="suspect", rests_on=[2])))
    assert page.locator("h2").first.inner_text() == "What to look at"
    before, after = page.locator(".sv-finding blockquote p").all_text_contents()
    assert (before, after) == (r"By symmetry in a1 and $\own$, as in [book], we get", "for every s.")
    assert "private" not in page.content()
    assert page.locator(".theorem .sv-badge").inner_text() == "conditional"
    assert page.locator(".theorem dd").first.inner_text() == "the claim at line 9"


def crowded():
    """Long rows of declarations, formulas, names and values."""
    names = [x.Symbol(rf"\mathbf{{W}}_{{{k}}}", shape=x.Shape(N, N)) for k in range(30)]
    terms = x.Add(tuple(x.Trace(name) / (a + b) for name in names))
    condition = " + ".join(f"a_{{{k}}}" for k in range(40)) + " > 0"
    return checked([proved(step(at(2, "="), terms, x.Root(terms)), conditions=(condition,))])


@pytest.mark.parametrize(("scheme", "width"), [("light", 400), ("dark", 400), ("light", 950)])
def test_it_follows_the_colour_scheme_and_nothing_overflows(visit, scheme, width):
    files = notes(), paper(first="suspect"), crowded(), saying("unbroken_" * 30, "a")
    page = visit(report(*files), scheme, width)
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    background, ink = (
        page.evaluate(f"+getComputedStyle(document.body).{name}.match(/\\d+/)[0]")
        for name in ("backgroundColor", "color")
    )
    assert (background < ink) == (scheme == "dark")
    too_wide = """[...document.querySelectorAll('body, body *:not(math, math *, svg *)')]
        .filter(one => one.clientWidth && one.scrollWidth > one.clientWidth + 2).map(one => one.outerHTML)"""
    assert [text[:80] for text in page.evaluate(too_wide)] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("render", [report, lambda one: html.fragment([one])], ids=["page", "notebook"])
@pytest.mark.parametrize(
    "name", [MARKUP, rf"\text{{{MARKUP}}}", r"\href{javascript:1}{x}\style{color:red}{x}"]
)
def test_text_from_a_document_stays_text(visit, render, name):
    page = visit(render(saying(MARKUP, name)))
    assert page.locator("img, script, math [href], math [style]").count() == 0
    assert page.locator(".sv-hint").inner_text() == MARKUP


def test_bold_letters_are_bold_characters():
    assert "𝐰" in mathml.inline(r"\mathbf{w}")
    assert "𝝓" in mathml.inline(r"\boldsymbol{\phi}")
    assert "𝚽" in mathml.inline(r"\mathbf{\Phi}")


def test_a_command_without_its_arguments_is_still_typeset():
    assert "<mfrac>" in mathml.inline(r"a < \frac")


def test_the_band_closes_in_on_the_formula():
    plot = plot_of(SIMULATION)
    heights = [float(point.split(",")[1]) for point in plot.band.split()]
    assert heights[3] < plot.target < heights[4]
    assert heights[4] - heights[3] == pytest.approx((heights[7] - heights[0]) * 0.03 / 0.9, abs=0.2)


@pytest.mark.parametrize("trace", [(), ((10, 1.0, 0.1),), ((10, 1.0, 0.1), (100, math.nan, 0.1))])
def test_there_is_no_plot_without_two_points(trace):
    assert plot_of(Simulation(1.0, trace)) is None
