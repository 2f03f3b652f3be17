import io
import sys
from types import SimpleNamespace

import pytest

from modeldiff_nb import progress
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
    compare(features(200), 0, progress=shown)
    assert ("Comparing" in stream.getvalue()) == (terminal and shown)


@pytest.mark.parametrize("ticks", [1, 100])
def test_a_successful_run_leaves_no_bar_in_a_notebook(monkeypatch, ticks):
    ipython, shown = pytest.importorskip("IPython.display"), []
    monkeypatch.setattr("IPython.get_ipython", lambda: SimpleNamespace(kernel=True))

    def display(data, **_):
        shown.append(data)
        return SimpleNamespace(update=display)

    monkeypatch.setattr(ipython, "display", display)
    with progress.progress_bar(None, shown=True) as tick:
        for _ in range(ticks):
            tick()
    assert "Comparing" in shown[0]["text/plain"]
    assert shown[-1] == {}
