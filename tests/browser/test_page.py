"""The saved page, which is the explorer without a kernel."""

import pytest
from playwright.sync_api import expect

import modeldiff_nb as md

from ..cases import HOSTILE, compare, features
from . import lab, story

# What VS Code gives an output in a dark theme. Its --jp-* variables stay light.
VS_CODE = """() => {
    document.body.className = "vscode-dark";
    document.body.style.cssText = `
        background: #1f1f1f; --vscode-editor-background: #1f1f1f;
        --vscode-editor-foreground: #cccccc; --vscode-font-family: sans-serif;
        --jp-layout-color0: white; --jp-layout-color1: white; --jp-ui-font-color1: black;`;
    const box = document.getElementById("report");
    box.className = "cell-output-ipywidget-background";
    document.head.insertAdjacentHTML(
        "beforeend", "<style>.cell-output-ipywidget-background { background: white !important }");
}"""


@pytest.fixture(scope="module")
def told():
    return story.report()


@pytest.fixture
def show(browser, tmp_path):
    pages = []

    def show(result, **options):
        result.to_html(tmp_path / "page.html")
        pages.append(page := lab.watched_page(browser, **options))
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield show
    for page in pages:
        assert (page.errors, page.outside) == ([], [])
        page.context.close()


def test_filters_trees_and_tuning_need_no_kernel(show, told):
    page = show(told)
    expect(page.get_by_text("This view holds no rows")).to_be_visible()
    page.get_by_role("button", name="Show all").click()
    page.get_by_role("button", name=story.HOSTILE).click()
    expect(page.get_by_role("treeitem").nth(1)).to_contain_text(story.HOSTILE)
    page.get_by_role("button", name="Make a check").click()
    page.get_by_role("tab", name="Checks").click()
    page.get_by_role("button", name="Raise to suggested tolerances").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download suite").click()
    expected = told.export_checks(told.regressions()).with_suggested_tolerances()
    assert md.CheckSuite.load(download.value.path()) == expected


def test_the_tuner_agrees_with_python_on_status_and_noise(show, told):
    page, held_out = show(told), [part[12_000:] for part in story.arguments()]
    page.get_by_role("tab", name="Checks").click()
    card, suite = page.locator(".mdn-check").first, told.export_checks()
    for tolerance in (0, 0.02, 0.9):
        card.get_by_label("Tolerance", exact=True).fill(str(tolerance))
        tuned = suite.with_check_settings(suite.checks[0].id, max_loss_increase=tolerance)
        status = md.evaluate_checks(tuned, *held_out).outcomes[0].status
        expect(card.locator(".mdn-pill")).to_have_text(status)
        chance = tuned._document().sections[0].rows[0].cells[-1].text
        expect(card.locator(".mdn-noise b")).to_have_text(chance)


def test_it_reads_with_scripts_off(show, told):
    page = show(told, java_script_enabled=False)
    expect(page.get_by_text(told.headline)).to_be_visible()
    expect(page.get_by_role("cell", name="score is missing")).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_tab_is_accessible_and_fits_600_pixels(show, told, scheme, accessibility_faults):
    page = show(told, color_scheme=scheme, viewport={"width": 600, "height": 900})
    page.get_by_role("button", name="Show all").click()
    for tab in page.get_by_role("tab").all():
        tab.click()
        assert accessibility_faults(page, "main") == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 600


def test_vs_codes_dark_variables_win_over_its_light_jupyter_ones(show, told, accessibility_faults):
    page = show(told)
    page.evaluate(VS_CODE)
    expect(page.locator(".mdn")).to_have_css("color", "rgb(204, 204, 204)")
    expect(page.locator(".mdn")).to_have_css("background-color", "rgb(31, 31, 31)")
    expect(page.locator("#report")).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    assert accessibility_faults(page, ".mdn") == []


@pytest.mark.parametrize("scripts", [True, False])
def test_hostile_and_long_names_stay_text_and_fit(show, scripts):
    X = features().rename(columns={"age": (name := "".join(HOSTILE[:5]) + "_long" * 60)})
    options = {"viewport": {"width": 600, "height": 900}, "java_script_enabled": scripts}
    page = show(compare(X, 2.0 * (X[name] > 60)), **options)
    expect(page.locator("main")).to_contain_text(f"{name} > 60")
    assert page.locator("main").bounding_box()["width"] <= 600
    assert page.evaluate("document.documentElement.scrollWidth") <= 600


def test_no_findings_has_its_own_state(show):
    page = show(compare(features(), 0))
    expect(page.get_by_text("No findings.")).to_be_visible()
    expect(page.get_by_text("would usually have been found")).to_be_visible()
    page.get_by_role("tab", name="Checks").click()
    expect(page.get_by_text("No checks yet")).to_be_visible()
