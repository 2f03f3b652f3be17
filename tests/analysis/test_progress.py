import io
import sys

import pytest
import tqdm.notebook
import tqdm.std

from modeldiff_nb.analysis import progress
from tests.cases import compare, features


@pytest.fixture(autouse=True)
def no_delay(monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)


@pytest.mark.parametrize("terminal", [True, False])
@pytest.mark.parametrize("shown", [True, False])
def test_a_bar_is_written_only_to_a_terminal(monkeypatch, terminal, shown):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "tqdm", tqdm.std.tqdm)
    compare(features(200), 0, progress=shown)
    assert ("Comparing" in stream.getvalue()) == (terminal and shown)


@pytest.mark.parametrize("ticks", [1, 100])
def test_a_successful_run_leaves_no_bar_in_a_notebook(monkeypatch, ticks):
    bars = []

    def notebook_bar(**settings):
        bars.append(tqdm.notebook.tqdm(**settings))
        return bars[-1]

    monkeypatch.setattr(progress, "tqdm", notebook_bar)
    with progress.progress_bar(None, shown=True) as tick:
        for _ in range(ticks):
            tick()
    widget = bars[0].container
    assert widget.children[1].bar_style != "danger"
    assert widget.layout.visibility == "hidden"
