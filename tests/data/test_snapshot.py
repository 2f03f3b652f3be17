import numpy as np
import pandas as pd
import pytest

from modeldiff_nb.data.tables import snapshot
from modeldiff_nb.data.tables.table import Table
from tests.cases import compare

ARRAY = np.random.default_rng(0).normal(size=(2000, 3))
COPY_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3


def scale(X):
    X *= 10


def change_one_cell(X):
    getattr(X, "iloc", X)[1, 0] = 99


@pytest.mark.parametrize("edit", [scale, change_one_cell])
@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("kind", [np.array, np.asfortranarray, pd.DataFrame])
def test_an_edit_of_x_never_silently_changes_a_report(monkeypatch, kind, large, edit):
    if large:
        monkeypatch.setattr(snapshot, "LARGEST_COPY", 0)
    X = kind(ARRAY.copy())
    report = compare(X, 3 * (ARRAY[:, 0] > 0))
    finding = report.regressions()[0]
    before = report.rows(finding).copy()
    edit(X)
    # Arithmetic gives a DataFrame new arrays, even on pandas 2.
    in_place = kind is not pd.DataFrame or (edit is change_one_cell and not COPY_ON_WRITE)
    if large and in_place:
        with pytest.raises(ValueError, match=r"edited in place.*X.copy\(\)"):
            report.rows(finding)
    else:
        assert report.rows(finding).equals(before)


def test_a_large_array_is_shared_and_each_use_of_a_column_is_checked(monkeypatch):
    monkeypatch.setattr(snapshot, "LARGEST_COPY", 0)
    X = ARRAY.copy()
    table = Table(X).with_true_class(X[:, 0] > 0)
    assert np.shares_memory(table["x1"].values, X)
    X[:, 1] += 1
    with pytest.raises(ValueError, match="Column 'x1' of X was edited"):
        table["x1"]


def test_text_and_categories_of_a_large_frame_keep_their_values(monkeypatch):
    monkeypatch.setattr(snapshot, "LARGEST_COPY", 0)
    X = pd.DataFrame({"text": ["a", "b"], "level": pd.Categorical(["a", "b"])}, index=[7, 7])
    table, before = Table(X), X.copy()
    X.iloc[0] = "b"
    assert table.frame.equals(before)
