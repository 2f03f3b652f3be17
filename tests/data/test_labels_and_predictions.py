import copy

import numpy as np
import pandas as pd
import pytest

import modeldiff_nb as md
from tests.cases import compare, features, findings, harmed, quick

EXAMPLE = md.datasets.make_example(3000)
BEFORE, AFTER, X, Y = EXAMPLE


def run(before=BEFORE, after=AFTER, X=X, y=Y, *names, **options):
    return md.compare_predictions(before, after, X, y, *names, config=quick(), **options)


PLAIN = run()


@pytest.mark.parametrize(("no", "yes"), [("No", "Yes"), (False, True), (-1, 1), (0.0, 1.0)])
def test_customary_labels_work_and_the_positive_one_is_kept(no, yes):
    report = run(y=np.where(Y == 1, yes, no))
    assert report.overall == PLAIN.overall
    assert report.labels == report.export_checks().labels == (no, yes)
    assert f"positive label {report.labels[1]!r}" in " ".join(report.summary().split())


def test_other_labels_need_pos_label():
    y = np.where(Y == 1, "churn", "stay")
    with pytest.raises(ValueError, match="pos_label="):
        run(y=y)
    assert run(y=y, pos_label="churn").overall == PLAIN.overall


def test_column_shaped_outputs_work():
    assert run(*(np.column_stack([1 - p, p]) for p in (BEFORE, AFTER))).overall == PLAIN.overall
    before, after, X, y = harmed(features(300), 1)
    assert run(before[:, None], after[:, None], X, y).overall == run(before, after, X, y).overall


def test_a_certain_float32_mistake_has_a_finite_loss():
    certain = np.ones(20, np.float32)
    report = run(certain / 2, certain, X[:20], np.zeros(20), "binary_classification", "log_loss")
    assert report.overall["candidate"] == pytest.approx(34.54, abs=0.005)


def test_a_probability_at_the_threshold_is_positive():
    report = run(np.full(20, 0.5), np.full(20, 0.499), X[:20], np.ones(20), None, "accuracy")
    assert (report.overall["baseline"], report.overall["candidate"]) == (0, 1)


def test_a_shuffled_index_is_never_paired_by_position():
    with pytest.raises(ValueError, match=r"y has the same index labels .* y.loc\[X.index\]"):
        run(y=pd.Series(Y).sample(frac=1, random_state=0))


def test_flipped_labels_get_a_warning():
    assert any("flipped" in warning for warning in run(y=1 - Y).warnings)
    assert not PLAIN.warnings


def spoiled(values, value):
    return np.where(np.isin(np.arange(len(values)), [7, 9]), value, values)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"y": spoiled(Y, np.nan)}, "y has .* in 2 rows, first at position 7"),
        ({"after": spoiled(AFTER, np.inf)}, "candidate_predictions has NaN or infinity in 2 rows"),
        ({"before": spoiled(BEFORE, 1.2)}, "baseline_predictions has a probability outside .* 7"),
        ({"after": AFTER[:-1]}, "candidate_predictions has 2,999"),
        ({"sample_weight": spoiled(np.ones(3000), -1)}, "sample_weight has a negative value"),
        ({"X": X.rename(columns={"x2": "x1"})}, "duplicate column names: 'x1'"),
        ({"task": "binary"}, "task 'binary' is unknown"),
        ({"task": "regression", "metric": "brier"}, "metric 'brier' is not one for regression"),
        ({"metric": "recal"}, "Did you mean 'recall'"),
        ({"segments": {"Old": [("x9", ">", 1)]}}, "Segment 'Old' .* no column 'x9'"),
        ({"X": X.x1.to_numpy()}, "reshape"),
        ({"random_state": 1.5}, "random_state must be a whole number"),
    ],
)
def test_bad_input_names_the_argument_and_what_was_found(changes, message):
    with pytest.raises((ValueError, TypeError), match=message):
        run(**changes)


def test_one_class_has_losses_but_no_auc():
    report = run(y=np.ones(3000, int))
    assert report.overall["baseline"] == pytest.approx(-np.log(BEFORE).mean())
    assert report.aggregate_metrics["baseline"]["roc_auc"] is None
    assert "one class" in report.metrics["roc_auc"].baseline.reason


def test_identical_models_are_called_that():
    report = run(after=BEFORE)
    assert (report.regressions(), report.improvements()) == ([], [])
    assert report.overall["p_value"] == 1
    assert "predictions are the same" in report.headline


def test_task_and_metric_are_chosen_and_said():
    assert (PLAIN.task, PLAIN.metric) == ("binary_classification", "log_loss")
    assert "task and metric chosen from the data" in " ".join(PLAIN.summary().split())
    assert run(*harmed(features(300), 0)).task == "regression"


def test_the_callers_data_is_never_changed():
    given = copy.deepcopy(EXAMPLE)
    report = run(*given)
    rows = report.rows(report.regressions()[0])
    rows.loc[:, "x1"] = 0.0
    pd.testing.assert_frame_equal(given.X, X)
    assert all(map(np.array_equal, (given[0], given[1], given.y), (BEFORE, AFTER, Y)))


def test_an_array_gets_numbered_columns():
    X = np.random.default_rng(0).integers(0, 10, (2000, 3))
    assert findings(compare(X, 2 * (X[:, 1] > 6))) == ["x1 > 6"]
