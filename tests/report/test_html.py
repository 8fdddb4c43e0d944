"""The page is tried in a real browser."""

import math

import pytest
from playwright.sync_api import sync_playwright

from symverify.core.evidence import Simulation
from symverify.report import html
from symverify.report.plot import plot_of
from symverify.report.typeset import mathml
from tests.programs import program
from tests.report.samples import SIMULATION, notes, saying

MARKUP = '</style></title></math><img src=x onerror="document.title=1"><script>document.title=1</script>'


@pytest.fixture(scope="module")
def browser():
    executable = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def visit(browser, tmp_path):
    def open_page(text, **options):
        path = tmp_path / "report.html"
        path.write_text(text, "utf-8")
        page, requests = browser.new_page(**options), []
        page.set_default_timeout(10_000)
        page.on("request", lambda request: requests.append(request.url))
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


@pytest.mark.parametrize(("scheme", "is_dark"), [("light", False), ("dark", True)])
def test_it_follows_the_colour_scheme_and_fits_a_phone(visit, scheme, is_dark):
    page = visit(report(notes()), color_scheme=scheme, viewport={"width": 380, "height": 700})
    paper, ink = (
        page.evaluate(f"+getComputedStyle(document.body).{name}.match(/\\d+/)[0]")
        for name in ("backgroundColor", "color")
    )
    assert (paper < ink) == is_dark
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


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
