"""The widget in marimo, which puts it in a shadow root, and in Voilà."""

import textwrap

import pytest
from playwright.sync_api import expect

import modeldiff_nb as md

from ..browser import lab
from ..browser.acts import downloaded, layout_faults, open_checks, retype

expect.set_options(timeout=20_000)

CELL = """\
import story
explorer = story.report().explore()
explorer.observe(lambda change: change.new.to_json("checks.json"), "checks")
explorer
"""
MARIMO_APP = f"""\
import marimo
app = marimo.App()

@app.cell
def _():
{textwrap.indent(CELL, "    ")}
    return
"""


@pytest.fixture
def marimo(serve, tmp_path, port):
    (tmp_path / "app.py").write_text(MARIMO_APP)
    return serve("marimo", "run", "app.py", "--headless", "--host=127.0.0.1", f"--port={port}")


@pytest.fixture
def voila(serve, tmp_path, port):
    lab.write_notebook(tmp_path / "app.ipynb", CELL)
    return serve("voila", "app.ipynb", "--no-browser", "--Voila.ip=127.0.0.1", f"--port={port}")


@pytest.mark.parametrize("host", ["marimo", "voila"])
def test_edits_reach_python_and_its_answers_come_back(host, request, tmp_path):
    page = request.getfixturevalue(host)
    view = page.locator(".mdn")
    view.wait_for(timeout=120_000)
    retype(view.get_by_label("age > value"), "70")
    view.locator(".mdn-inspected button").click()
    expect(view.get_by_role("treeitem").nth(1)).to_contain_text("age > 70")
    view.get_by_text("Worst rows").click()
    expect(view.locator(".mdn-rows tbody tr")).to_have_count(8)
    assert layout_faults(view) == []

    retype(open_checks(view).get_by_label("Tolerance", exact=True), "0.123")
    suite = md.CheckSuite.load(downloaded(view))
    assert suite == md.CheckSuite.load(tmp_path / "checks.json")
    assert suite.checks[0].max_loss_increase == 0.123
    assert suite.checks[-1].name == 'age > 70 and plan = "basic"'

    view.get_by_label("Remove this check").last.press("Enter")
    expect(view.get_by_role("tabpanel", name="Checks")).to_be_focused()
    view.get_by_role("tab", name="Checks").press("ArrowRight")
    expect(view.get_by_role("tab", name="Metrics")).to_be_focused()
    assert page.errors == []
