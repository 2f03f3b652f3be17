"""The explorer in a real JupyterLab: act by mouse or keyboard, then ask the kernel."""

import contextlib
import random
import re
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

import modeldiff_nb as md
from modeldiff_nb.views.formats.numbers import number

from . import lab, story
from .acts import MAIN, downloaded, drag, layout_faults, listed, open_checks, retype

ROOT = Path(__file__).parents[2]
SETUP = "import ipywidgets, modeldiff_nb as md, story; report = story.report()"
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    for file in [story.__file__, *(ROOT / "notebooks").glob("*.*")]:
        shutil.copy(file, folder)
    return folder


@pytest.fixture(scope="module")
def jupyter(browser, folder):
    with lab.jupyterlab(folder) as server:
        lab.write_notebook(folder / "story.ipynb", "pass")
        jupyter = lab.Notebook(lab.watched_page(browser), server)
        jupyter.open("story.ipynb")
        jupyter.python(SETUP)
        yield jupyter
    assert jupyter.page.outside == []


@pytest.fixture
def notebook(jupyter):
    jupyter.open("story.ipynb")
    jupyter.page.errors.clear()
    yield jupyter
    assert jupyter.page.errors == []


@pytest.fixture
def view(notebook):
    return notebook.show("explorer = report.explore(); explorer")


def selected(expression):
    return f"explorer.selected.description == {expression!r}"


def test_filters_choose_regions_and_change_no_q_value(notebook, view):
    before = notebook.python("print(report.to_frame().q_value.tolist())")
    expect(listed(view)).to_have_text([MAIN, "score is missing", "tenure ≤ 5", "Top plan"])
    view.get_by_role("button", name="Better", exact=True).click()
    expect(listed(view)).to_have_text(["tenure ≤ 5", "Top plan"])
    view.get_by_role("button", name="Both").click()
    view.get_by_label("Search regions").fill("SCORE")
    expect(listed(view)).to_have_text(["score is missing"])
    view.get_by_label("Search regions").fill("")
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
    notebook.eventually(selected("age > 60") + " and explorer.selected.q_value is None")
    keys.press("ArrowLeft")
    expect(nodes).to_have_count(2)
    keys.press("ArrowRight")
    expect(nodes).to_have_count(count)
    nodes.filter(has_text="hot spot").first.click()
    notebook.eventually("explorer.selected == report.regressions()[0].hot_spots[0]")
    keys.press("b")
    scrolled = "document.querySelector('.jp-WindowedPanel-outer').scrollTop"
    before = notebook.page.evaluate(scrolled)
    keys.press("Space")
    notebook.page.wait_for_timeout(200)
    assert notebook.page.evaluate(scrolled) == before
    expect(notebook.page.locator(".jp-Notebook .jp-Cell")).to_have_count(1)


def test_a_selection_shows_its_features_time_and_worst_rows(notebook, view):
    expect(view.get_by_role("img", name="Change along age")).to_be_visible()
    expect(view.get_by_role("img", name="Change along time")).to_be_visible()
    expect(view.locator(".mdn-flag")).to_have_text("> 60")
    broken = notebook.python("print(f'{explorer.selected.broken:,}')")
    expect(view.locator(".mdn-inspector")).to_contain_text(f"{broken} rows broken")

    worst = "report.rows(explorer.selected).index"
    first = notebook.python(f"print(*{worst}[:16])").split()
    view.get_by_text("Worst rows").click()
    indices = view.locator(".mdn-rows td:first-child")
    expect(indices).to_have_text(first[:8])
    view.get_by_role("button", name="Next").click()
    expect(indices).to_have_text(first[8:])


def test_a_dragged_threshold_is_recomputed_and_exploratory(notebook, view):
    drag(view.get_by_label("age > threshold"), 0.3)
    notebook.eventually("30 < explorer.selected.conditions[0].value < 42")
    evaluated = "replace(report.evaluate(explorer.selected.conditions), metrics={})"
    notebook.python("from dataclasses import replace")
    notebook.eventually(f"explorer.selected == {evaluated}")
    expect(view.get_by_text("Exploratory · no q-value")).to_be_visible()
    assert notebook.python("print(explorer.selected.q_value)") == "None"
    view.get_by_role("button", name="Undo what-if").click()
    notebook.eventually("explorer.selected == report.regressions()[0]")


def test_a_ranges_ends_cannot_pass_each_other(notebook, view):
    notebook.python("explorer.selected = [('age', '>', 30), ('age', '<=', 45)]")
    view.get_by_label("age ≤ threshold").press("Home")
    notebook.eventually(selected("30 < age ≤ 31"))


def test_conditions_are_typed_dropped_and_added(notebook, view):
    value = view.get_by_label("age > value")
    retype(value, "old")
    view.get_by_role("button", name="Remove check").click()
    view.get_by_role("button", name="Make a check").click()
    expect(view.get_by_role("alert")).to_contain_text("Enter a number")
    expect(value).to_be_focused()
    notebook.eventually("len(explorer.checks.checks) == 1")
    value.fill("70")
    value.press("Enter")
    notebook.eventually(selected('age > 70 and plan = "basic"'))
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
    result = "md.evaluate_checks(explorer.checks, *[a[12_000:] for a in story.arguments()])"
    statuses = f"print(*[outcome.status for outcome in {result}.outcomes])"
    assert notebook.python(statuses) == "pass"
    card.get_by_label("Minimum samples").fill("5000")
    notebook.page.keyboard.press("Enter")
    expect(view.get_by_text("Suite: insufficient data")).to_be_visible()
    assert notebook.python(statuses) == "insufficient_data"


def test_an_invalid_entry_is_explained_and_changes_nothing(notebook, view):
    card = open_checks(view)
    downloaded(view)
    retype(card.get_by_label("Tolerance", exact=True), "0,25")
    expect(view.get_by_text("Downloaded.")).to_have_count(0)
    view.get_by_role("button", name="Download suite").click()
    expect(view.get_by_text("Nothing was exported")).to_be_visible()
    for label, text in {"Name": " ", "Tolerance": "5%", "Minimum samples": "17,000"}.items():
        retype(card.get_by_label(label, exact=True), text, "Tab")
    expect(card.get_by_role("alert")).to_contain_text(["a name", "0 or more", "whole number"])
    for button in ("Download suite", "Copy as Python"):
        view.get_by_role("button", name=button).click()
        expect(view.get_by_text("Nothing was exported")).to_be_visible()
        expect(card.get_by_label("Name")).to_be_focused()
    notebook.eventually("explorer.checks == report.export_checks()")


def test_edits_during_a_running_cell_are_marked_and_then_saved_whole(notebook, view):
    card = open_checks(view)
    with notebook.page.expect_download() as download, notebook.busy():
        notebook.queue("explorer.checks = explorer.checks.with_check(name='Before')")
        retype(card.get_by_label("Tolerance", exact=True), "0.3", "Enter")
        retype(card.get_by_label("Tolerance", exact=True), "0.123")
        notebook.page.locator(".jp-Cell .cm-content").first.click()
        notebook.queue("explorer.checks = explorer.checks.with_check([('age', '>', 70)])")
        notebook.queue("saved = explorer.checks")
        expect(card.get_by_text("Provisional: waiting")).to_be_visible()
        expect(view.get_by_text("2 edits not yet in Python")).to_be_visible()
        view.get_by_role("button", name="Download suite").click()
        expect(view.get_by_text("Waiting for the kernel…")).to_be_visible()
    tuned = md.CheckSuite.load(download.value.path())
    assert [check.name for check in tuned.checks[2:]] == ["Before", "age > 70"]
    assert tuned.checks[0].max_loss_increase == 0.123
    assert notebook.python("print(saved.to_json())") == tuned.to_json()
    expect(view.locator(".mdn-mark")).to_have_count(0)


def test_what_ifs_during_a_running_cell_build_on_one_another(notebook, view):
    with notebook.busy():
        retype(view.get_by_label("age > value"), "70")
        for level in ("plus", "pro", "basic"):
            view.get_by_role("checkbox", name=level, exact=True).click()
        expect(view.get_by_text("from before your what-if")).to_be_visible()
        view.get_by_role("button", name="Make a check").click()
    rule = 'age > 70 and plan in {"plus", "pro"}'
    notebook.eventually(selected(rule) + f" and explorer.checks.checks[-1].name == {rule!r}")
    view.get_by_role("button", name="Undo what-if").click()
    notebook.eventually("len(explorer.selected.conditions[1].values) == 3")


def test_a_slow_answer_shows_that_it_is_on_its_way(notebook, view):
    waiting = view.get_by_text("Waiting for the kernel").locator("visible=true")
    view.get_by_role("tab", name="Columns").click()
    expect(view.get_by_role("table", name="Levels")).to_be_visible()
    for label, option in {"Column": "plan", "Metric shown": "recall"}.items():
        with notebook.busy():
            view.get_by_label(label, exact=True).select_option(option)
            expect(waiting).to_have_count(1)
        expect(waiting).to_have_count(0)


def test_a_typed_threshold_is_in_the_check_without_enter(notebook, view):
    retype(view.get_by_label("age > value"), "65")
    view.locator(".mdn-inspected button").click()
    notebook.eventually("[c.conditions[0].value for c in explorer.checks.checks[2:]] == [65]")


def test_a_doubt_is_accepted_and_a_healthy_report_offers_a_suite(notebook):
    view = notebook.show("healthy = story.doubted_report(); explorer = healthy.explore(); explorer")
    expect(view.get_by_role("button", name="Suggest a suite")).to_have_count(0)  # It is in doubt.
    view.get_by_role("tab", name="Checks").click()
    view.get_by_role("button", name="Suggest a suite").click()
    expect(view.get_by_text("A doubt is no pass")).to_be_visible()
    view.get_by_role("button", name="Accept with a reason").click()
    notebook.page.keyboard.type("add b\n")
    expect(view.get_by_text("Suite: pass")).to_be_visible()
    expect(view.get_by_role("note", name="Notes")).to_contain_text("(add b)")
    suite = "healthy.suggest_checks().with_accepted(healthy.doubts[0], 'add b')"
    notebook.eventually(f"explorer.checks == {suite}")


def test_a_status_that_only_python_can_give_is_pending(notebook):
    view = notebook.show(
        "policy = md.CheckDecisionPolicy('confidence')\n"
        "explorer = report.explore(report.export_checks([]).with_decision_policy(policy)); explorer"
    )
    with notebook.busy():
        view.get_by_role("checkbox", name="Check on Top plan").check()
        view.get_by_role("tab", name="Checks").click()
        expect(view.get_by_text("Suite: pending")).to_be_visible()
    status = notebook.python("print(explorer._state['suite']['checks'][0]['ruling']['status'])")
    expect(view.get_by_text(f"Suite: {status}", exact=True)).to_be_visible()


def test_removals_are_single_keep_the_focus_and_can_be_undone(notebook, view):
    card = open_checks(view)
    retype(card.get_by_label("Tolerance", exact=True), "0.4", "Enter")
    notebook.python("tuned = explorer.checks")
    card.get_by_label("Remove this check").dblclick()
    notebook.eventually("explorer.checks.checks == tuned.checks[1:]")
    view.get_by_role("button", name="Undo", exact=True).click()
    notebook.eventually("explorer.checks == tuned")
    card.get_by_label("Remove this check").press("Enter")
    expect(view.get_by_role("tabpanel", name="Checks")).to_be_focused()
    view.get_by_role("tab", name="Regions").click()
    view.get_by_role("checkbox", name=f"Check on {MAIN}").check()
    notebook.eventually("explorer.checks == tuned and tuned.checks[0].max_loss_increase == 0.4")


def test_the_scale_holds_still_under_a_drag(notebook, view):
    card = open_checks(view)
    retype(card.get_by_label("Tolerance", exact=True), "10", "Enter")
    drag(card.get_by_label("Tolerance slider"), 0.5)
    notebook.eventually("4.5 < explorer.checks.checks[0].max_loss_increase < 5.5")
    expect(card.get_by_label("Tolerance slider")).to_have_attribute("max", "10")


@pytest.mark.parametrize("seed", range(2))
def test_no_edit_is_lost_in_a_random_interleaving(notebook, view, seed):
    rng = random.Random(seed)
    ids = notebook.python("print(*[check.id for check in explorer.checks.checks])").split()
    expected = [[0, 30] for _ in ids]
    view.get_by_role("tab", name="Checks").click()

    def act(value):
        index = rng.randrange(len(ids))
        card = view.locator(".mdn-check").nth(index)
        match rng.choice(["tolerance", "samples", "undone", "python", "python", "add"]):
            case "tolerance":
                retype(card.get_by_label("Tolerance", exact=True), f"0.{value}", "Enter")
                expected[index][0] = float(f"0.{value}")
            case "samples":
                retype(card.get_by_label("Minimum samples"), str(value), "Tab")
                expected[index][1] = value
            case "undone":
                retype(card.get_by_label("Name"), str(value), "Enter")
                view.get_by_role("button", name="Undo", exact=True).click()
            case "python":
                change = f"with_check_settings({ids[index]!r}, min_samples={value})"
                notebook.queue(f"explorer.checks = explorer.checks.{change}")
                expected[index][1] = value
            case "add":
                change = f"with_check([('income', '>', {value})])"
                notebook.queue(f"explorer.checks = explorer.checks.{change}")
                expected.append([0, 30])

    for start in range(101, 121, 5):
        with notebook.busy() if rng.random() < 0.7 else contextlib.nullcontext():
            for value in range(start, start + 5):
                act(value)
    settings = "[[c.max_loss_increase, c.min_samples] for c in explorer.checks.checks]"
    notebook.eventually(f"{settings} == {expected}")
    notebook.eventually("all(c.name == c.description for c in explorer.checks.checks)")
    for index, (tolerance, samples) in enumerate(expected):
        card = view.locator(".mdn-check").nth(index)
        expect(card.get_by_label("Tolerance", exact=True)).to_have_value(str(tolerance))
        expect(card.get_by_label("Minimum samples")).to_have_value(str(samples))


def test_levels_are_searched_and_ticked(notebook):
    view = notebook.show("explorer = story.awkward_report().explore(); explorer")
    notebook.python("explorer.selected = [('shop', '==', 'shop 299')]")
    own = view.get_by_role("checkbox", name="shop 299", exact=True)
    own.click()
    expect(view.get_by_role("alert")).to_contain_text("A region needs a level")
    expect(own).to_be_checked()
    view.get_by_label("Search the levels of shop").fill("p 1")
    expect(view.get_by_text("The 16 largest of 111 matches")).to_be_visible()
    retype(view.get_by_label("Search the levels of shop"), "p 29")
    view.get_by_role("checkbox", name="shop 291").check()
    notebook.eventually("explorer.selected.conditions[0].value == ('shop 299', 'shop 291')")


def test_the_cards_fit_a_narrow_container(notebook):
    view = notebook.show(
        "explorer = story.awkward_report().explore()\n"
        "explorer.selected = [*explorer.selected.conditions, ('shop', '!=', 'shop 7')]\n"
        "box = ipywidgets.Box([explorer]); box"
    )
    view.get_by_text("Worst rows").click()
    expect(view.get_by_role("table", name="Worst rows")).to_be_visible()
    for width in (760, 450, 360):
        notebook.python(f"box.layout.width = '{width}px'")
        expect(notebook.page.locator(".widget-box")).to_have_css("width", f"{width}px")
        assert view.bounding_box()["width"] <= width
        assert layout_faults(view) == []


def test_a_check_is_made_in_the_metric_shown_and_tuned_every_way(notebook, view):
    view.get_by_label("Metric shown").press("r")
    recall = "report.regressions()[0].metrics['recall'].candidate.value"
    row = view.get_by_role("row").filter(has_text=MAIN)
    expect(row).to_contain_text(notebook.python(f"print('→', format({recall}, '.0%'))"))
    row.get_by_role("checkbox").check()
    view.get_by_role("tab", name="Checks").click()
    card, check = view.get_by_role("group", name=f"{MAIN} (recall)"), "explorer.checks.checks[-1]"
    card.get_by_label("Kind of tolerance").select_option("relative")
    retype(card.get_by_label("Tolerance", exact=True), "0.07", "Enter")
    expect(card.get_by_role("alert")).to_contain_text("such as 5%")
    retype(card.get_by_label("Tolerance", exact=True), "7%", "Enter")
    notebook.eventually(f"({check}.metric, {check}.max_relative_increase) == ('recall', 0.07)")
    retype(card.get_by_label("Floor", exact=True), "90%", "Enter")
    card.get_by_label("Kind of tolerance").select_option("none")
    notebook.eventually(f"({check}.limit, {check}.max_relative_increase) == (0.9, None)")
    card.get_by_label("Warn only").check()
    expect(card.locator(".mdn-corner")).to_contain_text("warning")
    drag(card.get_by_label("Floor slider"), 0.1)
    notebook.eventually(f"0.05 < {check}.limit < 0.15 and {check}.severity == 'warn'")
    expect(card.locator(".mdn-corner")).to_contain_text("pass")
    retype(card.get_by_label("Floor", exact=True), " ", "Enter")
    notebook.eventually(f"({check}.limit, {check}.max_loss_increase) == (None, 0)")
    view.get_by_role("button", name="Undo", exact=True).click()
    notebook.eventually(f"{check}.limit and {check}.max_loss_increase is None")


def test_a_columns_levels_are_searched_and_become_checks(notebook):
    view = notebook.show("wide = story.awkward_report(18_000); explorer = wide.explore(); explorer")
    notebook.python("before = explorer.checks")
    view.get_by_role("tab", name="Columns").click()
    view.get_by_label("Column", exact=True).select_option("shop")
    expect(view.get_by_text("300 levels · page 1 of 25")).to_be_visible()
    retype(view.get_by_label("Search levels"), "p 29")
    names = view.get_by_role("table", name="Levels").locator("b")
    expect(names).to_have_count(11)
    view.get_by_role("button", name="Worst", exact=True).click()
    found = "wide.by('shop').filter(like='p 29', axis=0)"
    expect(names.first).to_have_text(notebook.python(f"print({found}.delta.idxmax())"))
    with notebook.busy():
        for level in ("shop 291", "shop 292", "shop 291"):
            view.get_by_label(f"Check on level {level}").click()
    added = "{c.conditions[0].value for c in explorer.checks.checks[len(before.checks):]}"
    notebook.eventually(f"{added} == {{'shop 292'}}")
    view.get_by_role("button", name=re.compile(r"Check \d+ levels")).click()
    sizes = (
        "wide.rows().query('used_for == \"validation\"').shop.value_counts().filter(like='p 29')"
    )
    notebook.eventually(f"{added} == {{'shop 292', *{sizes}.loc[lambda rows: rows >= 30].index}}")
    view.get_by_role("tab", name="Checks").click()
    view.get_by_role("button", name="Undo", exact=True).click()
    notebook.eventually(f"{added} == {{'shop 292'}}")


def test_each_threshold_is_dragged_and_reads_as_python_does(notebook, view):
    view.get_by_role("tab", name="Curves").click()
    expect(view.get_by_role("img", name="Calibration")).to_be_visible()
    drag(view.get_by_label("Threshold slider of the candidate"), 0.2)
    drag(view.get_by_label("Threshold slider of the baseline"), 0.7)
    retype(view.get_by_label("A false negative costs"), "5", "Enter")
    models = ["baseline", "candidate"]
    chosen = [float(view.get_by_label(f"Threshold of the {m}").input_value()) for m in models]
    assert chosen == pytest.approx([0.7, 0.2], abs=0.03)
    baseline, candidate, _, y = story.arguments()
    flags = [np.asarray(p >= at) for p, at in zip((baseline, candidate), chosen, strict=True)]
    readings = view.get_by_role("table", name="At these thresholds").get_by_role("row")
    recalls = [f"{flagged[y == 1].mean():.1%}" for flagged in flags]
    expect(readings.filter(has_text="Recall").get_by_role("cell")).to_have_text(recalls)
    costs = [number(np.where(y, 5 * ~flagged, flagged).mean()) for flagged in flags]
    expect(readings.filter(has_text="Cost").get_by_role("cell")).to_have_text(costs)
    expect(view.get_by_text("thresholds=({}, {})".format(*chosen))).to_be_visible()
    notebook.eventually("explorer.checks == report.export_checks()")


def test_without_labels_nothing_is_judged_and_flips_are_checked(notebook):
    view = notebook.show("moved = story.unlabeled_report(); explorer = moved.explore(); explorer")
    expect(listed(view)).to_have_count(int(notebook.python("print(len(moved.to_frame()))")))
    view.get_by_label("Metric shown").press("f")
    expect(view.get_by_role("columnheader", name="Flip rate")).to_be_visible()
    view.get_by_role("treeitem").nth(1).click()
    flipped = "moved.rows(explorer.selected).query('used_for == \"validation\"')"
    count = notebook.python(f"print({flipped}.eval('candidate < 0.5 <= baseline').sum())")
    expect(view.get_by_text(f"Decisions that flip: {count} from 1 to 0")).to_be_visible()
    view.get_by_role("button", name="Make a check").click()
    notebook.eventually("[c.metric for c in explorer.checks.checks] == [None, 'flip_rate']")
    view.get_by_role("tab", name="Columns").click()
    expect(view.get_by_role("table", name="Levels")).to_be_visible()
    said = re.sub('class="[^"]*"', "", view.inner_html())
    assert re.findall("better|wors[et]|regression|improve", said, re.IGNORECASE) == []


def test_of_a_table_in_an_engine_every_figure_names_its_rows(notebook):
    view = notebook.show("big = story.table_report('.'); explorer = big.explore(); explorer")
    held_out, sampled, in_finding = notebook.python(
        "for n in (big.validation_count, big.sampled_count - big.discovery_count, "
        "explorer.selected.validation_support): print(f'{n:,}')"
    ).split()
    root = view.get_by_role("treeitem").first
    expect(root).to_contain_text(f"all validation rows100% {held_out}")
    expect(view.get_by_text("age on the sampled validation rows")).to_be_visible()
    expect(view.get_by_text("among the sampled rows that")).to_be_visible()
    retype(view.get_by_label("age > value"), "70", "Enter")
    expect(root).to_contain_text(f"all sampled validation rows100% {sampled}")
    expect(view.get_by_text("Condition, on the sampled validation rows")).to_be_visible()
    view.get_by_role("button", name="Make a check").click()
    view.get_by_role("tab", name="Checks").click()
    expect(view.locator(".mdn-check").first).to_contain_text(f"{in_finding} validation rows")
    expect(view.locator(".mdn-check").last).to_contain_text("sampled validation rows")
    expect(view.get_by_text("1 check is previewed on the sample")).to_be_visible()
    for tab, title in {"Columns": "age", "Curves": "Calibration"}.items():
        view.get_by_role("tab", name=tab).click()
        expect(view.get_by_text(f"{title}, on the sampled rows")).to_be_visible()
    view.get_by_role("tab", name="Regions").click()
    expect(view.get_by_text("Region, on the validation rows")).to_be_visible()
    view.get_by_label("Metric shown").press("r")
    expect(view.get_by_text("Region, on the sampled validation rows")).to_be_visible()


def test_any_candidate_is_opened_and_keeps_its_checks(notebook):
    view = notebook.show("widget = story.leaderboard().explore(); widget")
    expect(notebook.page.locator(".modeldiff-nb")).to_contain_text(f"Where {MAIN}")
    choice = notebook.page.get_by_role("combobox", name="Explore")
    choice.select_option(label=story.HOSTILE)
    view.get_by_role("checkbox", name=f"Check on {MAIN}").uncheck()
    notebook.eventually("widget.candidate == story.HOSTILE")
    notebook.python("widget.candidate = 'sound'")
    expect(view.get_by_role("checkbox", name=f"Check on {MAIN}")).to_have_count(0)
    choice.select_option(label=story.HOSTILE)
    expect(view.get_by_role("checkbox", name=f"Check on {MAIN}")).not_to_be_checked()


def test_the_ranking_keeps_keys_from_the_notebook_and_reads_in_vs_codes_dark_theme(notebook):
    notebook.show("story.leaderboard().explore()")
    page, ranking = notebook.page, notebook.page.locator(".modeldiff-nb")
    ranking.get_by_text("Methods and seeds").click()
    page.keyboard.type("dd")
    expect(ranking).to_be_visible()
    ranking.evaluate(
        """ranking => {
            const output = ranking.closest(".jp-OutputArea-output");
            output.classList.add("cell-output-ipywidget-background");
            output.style.setProperty("--vscode-editor-foreground", "#cccccc");
        }"""
    )
    expect(ranking).to_have_css("color", "rgb(204, 204, 204)")


def test_a_level_of_an_ordered_category_is_typed_over(notebook):
    view = notebook.show("explorer = story.tied_report().explore(); explorer")
    notebook.python("explorer.selected = [('size', '==', 'XL')]")
    retype(view.get_by_label("size = value"), "M", "Enter")
    notebook.eventually(selected('size = "M"'))


def test_calibration_says_how_many_rows_tied_scores_put_in_a_point(notebook):
    view = notebook.show("story.tied_report().explore()")
    view.get_by_role("tab", name="Curves").click()
    expect(view.get_by_text("Each point holds 25% to 50% of the rows")).to_be_visible()


@pytest.mark.parametrize(
    "case",
    ["recall_report", "awkward_report", "unlabeled_report", "broken_report", "groups_report"],
)
def test_every_tab_that_needs_rows_reads_at_any_width(notebook, case):
    view = notebook.show(
        f"explorer = story.{case}().explore()\n"
        "explorer.checks = explorer.checks.with_check(max_relative_increase=0.05, limit=0.6)\n"
        "explorer"
    )
    for tab in view.get_by_role("tab").all():
        tab.click()
        expect(view.get_by_role("tabpanel").get_by_text("Asking the kernel")).to_have_count(0)
        for width in (360, 450, 760):
            view.evaluate(f"view => view.style.width = '{width}px'")
            assert layout_faults(view) == [], (tab.inner_text(), width)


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
    assert fresh["suite"].to_json() == tuned.to_json()
    assert downloaded(view).read_text(encoding="utf-8").strip() == tuned.to_json()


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
    expect(views.nth(1).get_by_role("img", name="Change along tenure")).to_be_visible()
    expect(views.nth(2).get_by_role("img", name="Change along age")).to_be_visible()
    notebook.eventually("other.selected == report.regressions()[0]")
    rerun = notebook.show("one")
    expect(rerun).to_have_count(1)
    expect(rerun.get_by_role("img", name="Change along tenure")).to_be_visible()


def test_a_chart_is_drawn_without_a_network(notebook):
    notebook.show("display(report.plot_regions(), report.explore())")
    expect(notebook.page.locator(".vega-embed").locator("canvas, svg.marks")).to_be_visible()
    assert notebook.page.outside == []


def test_both_themes_are_accessible(notebook, view, accessibility_faults):
    for theme in ("Dark", "Light"):
        notebook.theme(theme)
        for tab in ("Checks", "Columns", "Curves", "Regions"):
            view.get_by_role("tab", name=tab).click()
            expect(view.get_by_role("tabpanel").get_by_text("Asking")).to_have_count(0)
            assert accessibility_faults(notebook.page, ".mdn") == []


def test_an_untrusted_notebook_keeps_the_report_and_its_bars(jupyter, folder, report):
    output = nbformat.v4.new_output("display_data", {"text/html": report._repr_html_()})
    lab.write_notebook(folder / "untrusted.ipynb", "report", outputs=[output])
    (notebook := jupyter).open("untrusted.ipynb", kernel=False)
    shown = notebook.page.locator(".modeldiff-nb")
    expect(shown).to_contain_text(report.headline)
    assert not notebook.page.evaluate(
        "jupyterapp.shell.currentWidget.content.widgets[0].model.trusted"
    )
    interval = shown.locator("td > div:not(:has(b)) > div").nth(1)
    expect(interval).to_have_css("background-color", "rgb(217, 89, 26)")
    assert interval.bounding_box()["width"] > 5
    for width in (360, 450, 760):
        shown.evaluate(f"report => report.style.width = '{width}px'")
        assert layout_faults(shown) == []
        rights = shown.locator("table").last.evaluate(
            "table => [...table.rows].map(row => row.cells[2].getBoundingClientRect().right)"
        )
        assert max(rights) - min(rights) < 1


# Lets the test interrupt the kernel while it measures, once.
STALL = """
import time
from modeldiff_nb.views.explorer.state.tuning import Tuner
def stall(*_, state=Tuner.state):
    Tuner.state = state
    open("stalled", "x").close()
    time.sleep(60)
Tuner.state = stall
"""


def test_edits_outlive_a_reload_an_interrupt_and_a_restart(jupyter, folder):
    # A reload of the shared notebook would bring back every other test's widgets.
    lab.write_notebook(folder / "reload.ipynb", "pass")
    (notebook := jupyter).open("reload.ipynb")
    view = notebook.show(f"{SETUP}\nexplorer = report.explore(); explorer")
    with notebook.busy():
        retype(open_checks(view).get_by_label("Tolerance", exact=True), "0.123", "Enter")
        notebook.reload()
    notebook.eventually("explorer.checks.checks[0].max_loss_increase == 0.123")
    card = open_checks(view)
    expect(card.get_by_label("Tolerance", exact=True)).to_have_value("0.123")
    expect(view.get_by_role("button", name="Restore")).to_have_count(0)

    notebook.python(f"before = explorer.checks{STALL}")
    view.get_by_role("tab", name="Columns").click()
    view.get_by_label("Column", exact=True).select_option("plan")
    view.get_by_role("button", name="Check 4 levels").click()
    notebook.wait_for(folder / "stalled")
    notebook.interrupt()
    notebook.eventually("explorer.checks == before")
    open_checks(view)
    expect(view.get_by_text("Suite: pass")).to_have_count(0)
    view.get_by_role("button", name="Send again").click()
    expect(view.locator(".mdn-check")).to_have_count(6)
    tuned = md.CheckSuite.load(downloaded(view))
    assert notebook.python("print(explorer.checks.to_json())") == tuned.to_json()

    view.get_by_role("tab", name="Columns").click()
    view.get_by_label("Column", exact=True).select_option("score")
    expect(view.get_by_text("score, on all rows")).to_be_visible()
    notebook.restart()
    view.get_by_label("Check on level").first.check()
    retype(open_checks(view).get_by_label("Tolerance", exact=True), "0.456", "Enter")
    expect(view.get_by_text("2 edits not yet in Python")).to_be_visible()
    view.get_by_role("button", name="Download suite").click()
    shown = md.CheckSuite.load(downloaded(view, "Take the checks as shown here"))
    assert (len(shown.checks), shown.checks[0].max_loss_increase) == (7, 0.456)
    notebook.run_all()
    view.get_by_role("button", name="Restore").click()
    asked = [(check.id, check.max_loss_increase) for check in shown.checks]
    notebook.eventually(f"[(c.id, c.max_loss_increase) for c in explorer.checks.checks] == {asked}")
    notebook.kill_kernel()


def test_the_quickstart_filters_and_outlives_its_kernel(jupyter):
    (notebook := jupyter).open("01-quickstart.ipynb")
    notebook.run_all()
    view = notebook.page.locator(".mdn")
    first = notebook.python("print(report.regressions()[0].description)")
    expect(listed(view).first).to_have_text(first)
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
    view.get_by_role("button", name="Take the checks as shown here").click()
    expect(view.locator("pre")).to_contain_text("max_loss_increase=1.25")
    assert notebook.page.outside == []
