"""The explorer in a real JupyterLab: act by mouse or keyboard, then ask the kernel."""

import shutil
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

import modeldiff_nb as md

from . import lab, story

ROOT = Path(__file__).parents[2]
MAIN = 'plan = "basic" and age > 60'
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    for file in [story.__file__, *(ROOT / "notebooks").glob("*.*")]:
        shutil.copy(file, folder)
    return folder


@pytest.fixture(scope="module")
def open_notebook(browser, folder):
    with lab.jupyterlab(folder) as server:
        yield lambda name: lab.Notebook(lab.watched_page(browser), server, name)


@pytest.fixture(scope="module")
def notebook(open_notebook, folder):
    lab.write_notebook(folder / "story.ipynb", "pass")
    notebook = open_notebook("story.ipynb")
    notebook.python("import ipywidgets, modeldiff_nb as md, story; report = story.report()")
    yield notebook
    assert notebook.page.errors == []
    assert notebook.page.outside == []


@pytest.fixture
def view(notebook):
    return notebook.show("explorer = report.explore(); explorer")


def listed(view):
    return view.locator(".mdn-regions .mdn-pick span.mdn-clamp")


def selected(expression):
    return f"explorer.selected.description == {expression!r}"


def open_checks(view):
    view.get_by_role("tab", name="Checks").click()
    return view.get_by_role("group", name=f"Check on {MAIN}")


def drag(slider, to):
    """Drag a slider's handle to a share of its width."""
    slider.scroll_into_view_if_needed()
    box, mouse = slider.bounding_box(), slider.page.mouse
    start = max(slider.evaluate("s => (s.value - s.min) / (s.max - s.min)"), 0.03)
    mouse.move(box["x"] + start * box["width"], box["y"] + box["height"] / 2)
    mouse.down()
    mouse.move(box["x"] + to * box["width"], box["y"] + box["height"] / 2, steps=12)
    assert slider.bounding_box()["x"] == box["x"], "The slider moved under the pointer."
    mouse.up()


def test_filters_choose_regions_and_change_no_q_value(notebook, view):
    before = notebook.python("print(report.to_frame().q_value.tolist())")
    expect(listed(view)).to_have_text([MAIN, "score is missing", "tenure ≤ 5", "Top plan"])
    view.get_by_role("button", name="Better", exact=True).click()
    expect(listed(view)).to_have_text(["tenure ≤ 5", "Top plan"])
    view.get_by_role("button", name="Both").click()
    view.get_by_label("Search features").fill("SCORE")
    expect(listed(view)).to_have_text(["score is missing"])
    view.get_by_label("Search features").fill("")
    drag(view.get_by_label("Minimum size"), 0.58)
    expect(listed(view)).to_have_text([MAIN, "tenure ≤ 5", "Top plan"])
    view.get_by_label("Minimum size").press("Home")

    view.get_by_label("Largest q-value").press("End")
    unconfirmed = view.get_by_role("row").filter(has_text=story.HOSTILE)
    expect(unconfirmed).to_contain_text("Not confirmed")
    unconfirmed.get_by_role("button").click()
    notebook.eventually("explorer.selected == report.regressions()[-1]")
    assert notebook.python("print(explorer.selected.significant)") == "False"
    assert notebook.python("print(report.to_frame().q_value.tolist())") == before


def test_a_heading_sorts_the_list(view):
    view.get_by_title("Sort by size").click()
    expect(listed(view)).to_have_text(["tenure ≤ 5", MAIN, "score is missing", "Top plan"])


def test_the_tree_follows_the_keyboard(notebook, view):
    nodes = view.get_by_role("treeitem")
    expect(nodes.nth(1)).to_contain_text("shuts out")
    count = nodes.count()
    nodes.first.click()
    notebook.eventually(selected("all rows"))
    keys = notebook.page.keyboard
    keys.press("ArrowDown")
    notebook.eventually(selected('plan = "basic"') + " and explorer.selected.q_value is None")
    keys.press("ArrowLeft")
    expect(nodes).to_have_count(2)
    keys.press("ArrowRight")
    expect(nodes).to_have_count(count)
    nodes.filter(has_text="hot spot").first.click()
    notebook.eventually("explorer.selected == report.regressions()[0].hot_spots[0]")
    keys.press("b")
    expect(notebook.page.locator(".jp-Notebook .jp-Cell")).to_have_count(1)


def test_a_selection_shows_its_features_time_and_worst_rows(notebook, view):
    expect(view.get_by_role("img", name="Delta along age")).to_be_visible()
    expect(view.get_by_role("img", name="Delta along time")).to_be_visible()
    expect(view.locator(".mdn-flag")).to_have_text("> 60")
    broken = notebook.python("print(f'{explorer.selected.broken:,}')")
    expect(view.locator(".mdn-inspector")).to_contain_text(f"{broken} rows broken")

    worst = "report.rows(explorer.selected).index"
    held_out = notebook.python(f"print(*[i for i in {worst} if i >= 12_000][:16])").split()
    view.get_by_text("Worst rows").click()
    indices = view.locator(".mdn-rows td:first-child")
    expect(indices).to_have_text(held_out[:8])
    view.get_by_role("button", name="Next").click()
    expect(indices).to_have_text(held_out[8:])


def test_a_dragged_threshold_is_recomputed_and_exploratory(notebook, view):
    drag(view.get_by_label("age > threshold"), 0.3)
    notebook.eventually("30 < explorer.selected.conditions[1].value < 42")
    notebook.eventually("explorer.selected == report.evaluate(explorer.selected.conditions)")
    expect(view.get_by_text("Exploratory · no q-value")).to_be_visible()
    assert notebook.python("print(explorer.selected.q_value)") == "None"
    view.get_by_role("button", name="Undo what-if").click()
    notebook.eventually("explorer.selected == report.regressions()[0]")


def test_conditions_are_typed_dropped_and_added(notebook, view):
    value = view.get_by_label("age > value")
    value.fill("old")
    value.press("Enter")
    expect(view.get_by_role("alert")).to_contain_text("'old' is not a number")
    value.fill("70")
    value.press("Enter")
    notebook.eventually(selected('plan = "basic" and age > 70'))
    expect(view.locator(".mdn-cards")).to_have_attribute("aria-busy", "false")
    view.get_by_label("Drop age >").click()
    notebook.eventually(selected('plan = "basic"'))
    view.get_by_label("Add a feature").fill("score")
    view.get_by_label("Add a feature").press("Enter")
    view.get_by_label("Add score is missing").click()
    notebook.eventually(selected('plan = "basic" and score is missing'))
    expect(view.get_by_label("Drop score is missing")).to_be_visible()
    view.get_by_label(f"Only {story.HOSTILE}").click()
    notebook.eventually("explorer.selected.conditions[0].value == story.HOSTILE")
    view.get_by_role("button", name="Make a check").click()
    notebook.eventually("explorer.checks.checks[-1].conditions == explorer.selected.conditions")


def test_a_check_is_tuned_and_its_status_is_pythons(notebook, view):
    notebook.eventually("explorer.checks == report.export_checks()")
    view.get_by_role("checkbox", name="Check on score is missing").uncheck()
    card = open_checks(view)
    expect(card).to_contain_text("Fails by noise: 50%")
    expect(view.get_by_text("Suite: fail")).to_be_visible()
    card.get_by_label("Name").fill("Older, basic")
    drag(card.get_by_label("Tolerance slider"), 0.95)
    expect(view.get_by_text("Suite: pass")).to_be_visible()
    notebook.eventually("[c.name for c in explorer.checks.checks] == ['Older, basic']")
    status = "md.evaluate_checks(explorer.checks, *[a[12_000:] for a in story.arguments()])"
    notebook.eventually(f"{status}.overall_status == 'pass'")
    card.get_by_label("Minimum samples").fill("5000")
    expect(view.get_by_text("Suite: insufficient data")).to_be_visible()
    notebook.eventually(f"{status}.overall_status == 'insufficient_data'")


def test_an_invalid_entry_is_explained_and_changes_nothing(notebook, view):
    card = open_checks(view)
    for label, text in {"Name": " ", "Tolerance": "-1", "Minimum samples": "2.5"}.items():
        card.get_by_label(label, exact=True).fill(text)
    expect(card.get_by_role("alert")).to_contain_text(["a name", "0 or more", "whole number"])
    notebook.eventually("explorer.checks == report.export_checks()")


def test_the_suite_is_copied_and_downloaded(notebook, view):
    view.get_by_role("checkbox", name="Check on Top plan").check()
    open_checks(view).get_by_label("Name").fill(story.HOSTILE + '"\\')
    view.get_by_role("button", name="Raise to suggested tolerances").click()
    notebook.eventually("explorer.checks.checks[0].max_loss_increase > 0")
    notebook.eventually("explorer.checks == explorer.checks.with_suggested_tolerances()")
    tuned = md.CheckSuite.from_json(notebook.python("print(explorer.checks.to_json())"))

    view.get_by_role("button", name="Copy as Python").click()
    expect(view.get_by_text("Copied.")).to_be_visible()
    exec(notebook.page.evaluate("navigator.clipboard.readText()"), fresh := {})
    assert fresh["suite"] == tuned
    with notebook.page.expect_download() as download:
        view.get_by_role("button", name="Download suite").click()
    assert md.CheckSuite.load(download.value.path()) == tuned


def test_python_sets_and_observes_both_traits(notebook, view):
    notebook.python("seen = []; explorer.observe(seen.append, ['checks', 'selected'])")
    notebook.python("explorer.selected = [('income', '>', 50_000)]")
    expect(view.get_by_role("treeitem").last).to_contain_text("income > 50000")
    notebook.python("explorer.checks = report.export_checks([]).with_check(name='Everyone')")
    view.get_by_role("tab", name="Checks").click()
    expect(view.get_by_label("Name")).to_have_value("Everyone")
    view.get_by_label("Remove this check").click()
    notebook.eventually("[change.name for change in seen] == ['selected', 'checks', 'checks']")


def test_a_result_is_tuned_against_its_fresh_rows(notebook):
    notebook.python("result = md.evaluate_checks(report.export_checks(), *story.arguments(1))")
    view = notebook.show("explorer = result.explore(); explorer")
    card = view.get_by_role("group", name=f"Check on {MAIN}")
    expect(card).to_contain_text(notebook.python("print(f'{result.outcomes[0].support_count:,}')"))
    card.get_by_role("button", name="use ").click()
    notebook.eventually(
        "explorer.checks.checks[0].max_loss_increase == result.outcomes[0].suggested_tolerance"
    )


def test_views_share_a_widget_and_widgets_share_nothing(notebook):
    views = notebook.show(
        "one, other = report.explore(), report.explore()\n"
        "display(one, ipywidgets.VBox([ipywidgets.Label('Release'), one]), other)"
    )
    expect(views).to_have_count(3)
    views.first.get_by_role("button", name="tenure ≤ 5").click()
    notebook.eventually("one.selected == report.improvements()[0]")
    expect(views.nth(1).get_by_role("img", name="Delta along tenure")).to_be_visible()
    expect(views.nth(2).get_by_role("img", name="Delta along age")).to_be_visible()
    notebook.eventually("other.selected == report.regressions()[0]")
    rerun = notebook.show("one")
    expect(rerun).to_have_count(1)
    expect(rerun.get_by_role("img", name="Delta along tenure")).to_be_visible()


def test_both_themes_are_accessible(notebook, view, accessibility_faults):
    for theme in ("Dark", "Light"):
        notebook.theme(theme)
        for tab in ("Checks", "Regions"):
            view.get_by_role("tab", name=tab).click()
            assert accessibility_faults(notebook.page, ".mdn") == []


def test_an_untrusted_notebook_keeps_the_report_and_its_bars(open_notebook, folder, report):
    output = nbformat.v4.new_output("display_data", {"text/html": report._repr_html_()})
    lab.write_notebook(folder / "untrusted.ipynb", "report", outputs=[output])
    notebook = open_notebook("untrusted.ipynb")
    shown = notebook.page.locator(".modeldiff-nb")
    expect(shown).to_contain_text(report.headline)
    assert not notebook.page.evaluate(
        "jupyterapp.shell.currentWidget.content.widgets[0].model.trusted"
    )
    interval = shown.locator("td > div > div").nth(1)
    expect(interval).to_have_css("background-color", "rgb(217, 89, 26)")
    assert interval.bounding_box()["width"] > 5
    notebook.kill_kernel()


def test_the_quickstart_filters_and_outlives_its_kernel(open_notebook):
    notebook = open_notebook("01-quickstart.ipynb")
    notebook.run_all()
    view = notebook.page.locator(".mdn")
    expect(listed(view).first).to_have_text('country = "prt" and lead_time ≤ 7')
    regions = "(report.regressions() + report.improvements())"
    view.get_by_label("Largest q-value").press("End")
    expect(listed(view)).to_have_count(int(notebook.python(f"print(len({regions}))")))
    view.get_by_role("button", name="Worse", exact=True).click()
    view.get_by_label("Largest q-value").press("Home")
    sure = "sum(r.significant and r.q_value <= 0.001 for r in report.regressions())"
    expect(listed(view)).to_have_count(int(notebook.python(f"print({sure})")))

    notebook.kill_kernel()
    view.get_by_role("treeitem").first.click()
    expect(view.get_by_role("alert")).to_contain_text("The kernel is not answering")
    view.get_by_role("tab", name="Checks").click()
    view.get_by_label("Tolerance", exact=True).first.fill("1.25")
    view.get_by_role("button", name="Copy as Python").click()
    expect(view.locator("pre")).to_contain_text("max_loss_increase=1.25")
    assert notebook.page.outside == []
