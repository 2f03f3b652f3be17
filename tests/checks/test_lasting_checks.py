"""Checks with their own metric, relative tolerances, floors and warn-only severity."""

from xml.etree import ElementTree

import numpy as np
import pytest

import modeldiff_nb as md
from tests.cases import compare, features, harmed

BEFORE, AFTER, X, Y = EXAMPLE = md.datasets.make_example(6000)
SUITE = md.CheckSuite("binary_classification", "log_loss")
BUG = [("x1", ">=", 0.6), ("x2", "<", -0.4)]
ROWS = ((X.x1 >= 0.6) & (X.x2 < -0.4)).to_numpy()
OLD_RECALL, NEW_RECALL = (np.mean(p[ROWS & (Y == 1)] >= 0.5) for p in (BEFORE, AFTER))
FALL = OLD_RECALL - NEW_RECALL


def run(suite, **options):
    return md.evaluate_checks(md.CheckSuite.from_json(suite.to_json()), *EXAMPLE, **options)


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"max_loss_increase": FALL}, "pass"),
        ({"max_loss_increase": 0.99 * FALL}, "fail"),
        ({"max_relative_increase": FALL / (1 - OLD_RECALL)}, "pass"),
        ({"max_relative_increase": 0.99 * FALL / (1 - OLD_RECALL)}, "fail"),
        ({"limit": NEW_RECALL}, "pass"),
        ({"limit": NEW_RECALL + 0.001}, "fail"),
        ({"limit": 0.1, "max_loss_increase": 0.01}, "fail"),
    ],
)
def test_each_bound_at_its_edge(settings, status):
    result = run(SUITE.with_check(BUG, metric="recall", **settings))
    assert (result.overall_status, result.schema_version) == (status, "4.0")
    assert 0 <= result.outcomes[0].noise_chance <= 0.5


def test_a_limit_under_the_confidence_policy_follows_the_candidates_interval():
    policy = md.CheckDecisionPolicy("confidence", correction="none")
    suite = SUITE.with_decision_policy(policy)
    statuses = [
        run(suite.with_check(BUG, metric="recall", limit=NEW_RECALL + step)).overall_status
        for step in (-0.1, 0, 0.1)
    ]
    assert statuses == ["pass", "inconclusive", "fail"]


def test_a_ceiling_on_rmse_is_an_rmse_and_its_noise_chance_is_true():
    suite = md.CheckSuite("regression", "rmse").with_check(limit=0.515)
    quiet = md.CheckDecisionPolicy(n_bootstrap=20)
    results = [
        md.evaluate_checks(suite, *harmed(features(300), 0, seed), quiet) for seed in range(100)
    ]
    tripped = np.mean([result.overall_status == "fail" for result in results])
    assert 0.1 < tripped == pytest.approx(np.mean([r.noise_chance for r in results]), abs=0.12)


def test_a_warn_only_check_is_shown_and_decides_nothing():
    suite = (
        SUITE.with_check()
        .with_check(BUG, severity="warn")
        .with_check([("x1", ">", 9)], severity="warn")
    )
    result = run(suite)
    assert [outcome.status for outcome in result.outcomes] == ["pass", "fail", "insufficient_data"]
    assert (result.overall_status, result.failed_count, result.warned_count) == ("pass", 0, 2)
    assert "2 warn-only checks did not pass" in result.headline
    assert ElementTree.fromstring(result.to_junit_xml()).get("failures") == "0"
    result.raise_for_status(strict=True)
    assert "cannot fail" in run(SUITE.with_check(BUG, severity="warn")).warnings[0]


def test_an_undefined_score_is_insufficient_data_with_a_reason():
    suite = md.CheckSuite("binary_classification", "recall", slice_on_target=True)
    (outcome,) = run(suite.with_check([("true_class", "==", 0)])).outcomes
    assert (outcome.status, outcome.loss_delta) == ("insufficient_data", None)
    assert "no row is positive" in outcome.explanation


def test_one_check_for_each_level_with_enough_rows():
    suite = SUITE.with_checks_by(X, "plan", metric="roc_auc", min_samples=1500)
    assert [check.name for check in suite.checks] == [
        'plan = "basic" (ROC AUC)',
        'plan = "plus" (ROC AUC)',
    ]
    assert [o.support_count for o in run(suite).outcomes] == X.plan.value_counts()[:2].tolist()


def test_a_level_that_is_already_checked_keeps_its_check_unless_the_bounds_differ():
    known = SUITE.with_check([("plan", "==", "pro")], name="Top plan", max_loss_increase=0.02)
    suite = known.with_checks_by(X, "plan", max_loss_increase=0.02)
    assert [c.name for c in suite.checks] == ["Top plan", 'plan = "basic"', 'plan = "plus"']
    with pytest.raises(ValueError, match=rf"'Top plan' twice.*{known.checks[0].id}"):
        known.with_checks_by(X, "plan", max_loss_increase=0.01)


def test_a_worse_segment_is_exported_once():
    rows = features()
    segments = {
        "Old": [("age", ">", 60)],
        "Very old": [("age", ">", 75)],
        "Young": [("age", "<", 30)],
    }
    suite = compare(rows, 2 * (rows.age > 60), segments=segments).export_checks()
    assert [check.name for check in suite.checks] == ["age > 60", "Very old"]


def test_a_relative_tolerance_is_suggested_as_a_share():
    report = compare(features(), 0)
    region = report.evaluate([("age", ">", 60)])
    absolute, relative = (
        report.export_checks([])
        .with_check(region, **settings)
        .with_suggested_tolerances()
        .checks[0]
        for settings in ({}, {"max_relative_increase": 0})
    )
    allowed = relative.max_relative_increase * region.baseline_mean_loss
    assert (relative.max_loss_increase, allowed) == (
        None,
        pytest.approx(absolute.max_loss_increase, rel=0.1),
    )


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"metric": "mae"}, "not one for binary_classification"),
        ({"metric": "recall", "limit": 60}, "recall runs from 0 to 1"),
        ({"max_loss_increase": 0.1, "max_relative_increase": 0.1}, "Pass only one"),
        ({"severity": "warning"}, "'fail' or 'warn'"),
    ],
)
def test_bad_settings_are_refused(settings, said):
    with pytest.raises(ValueError, match=said):
        SUITE.with_check(**settings)


def test_a_tolerated_fall_does_not_hide_another_metrics_collapse():
    old, _, X, y = md.datasets.make_example(20_000)
    flagged = np.random.default_rng(0).random(len(y)) < np.mean(old[y == 1] >= 0.5) - 0.04
    coin = np.where(flagged, 0.6, 0.4)
    assert md.compare_predictions(old, coin, X, y, metric="recall").verdict == "worse"

    def doubts(tolerance):
        suite = md.CheckSuite("binary_classification", "recall")
        result = md.evaluate_checks(suite.with_check(max_loss_increase=tolerance), old, coin, X, y)
        return result.overall_status, [doubt.kind for doubt in result.doubts]

    assert doubts(0.1) == ("inconclusive", ["metrics_disagree"])
    assert doubts(0) == ("fail", [])


def test_a_new_level_beside_those_checked_one_by_one_is_a_doubt():
    suite = md.CheckSuite("regression", "mae").with_checks_by(features(), "plan", limit=9)
    later = features(seed=1)

    def doubts(suite, X):
        return [doubt.message for doubt in md.evaluate_checks(suite, *harmed(X, 0)).doubts]

    assert doubts(suite, later) == []
    later.loc[:119, "plan"] = "enterprise"
    (message,) = doubts(suite, later)
    assert message.startswith("3.0% of the rows have a level of 'plan' beyond the 4")
    assert doubts(suite.with_check(limit=9), later) == []


def test_a_column_that_was_passed_twice_is_a_doubt():
    suite = SUITE.with_check(BUG)
    (doubt,) = md.evaluate_checks(suite, BEFORE, np.asarray(Y, float), X, Y).doubts
    assert "equal y in every row" in doubt.message
    result = md.evaluate_checks(suite, BEFORE, BEFORE, X, Y)
    assert "are the same in every row" in result.doubts[0].message


def test_a_report_is_not_taken_for_a_suite(tmp_path):
    compare(features(), 0).to_json(tmp_path / "report.json")
    with pytest.raises(ValueError, match="it holds a report"):
        md.CheckSuite.load(tmp_path / "report.json")


def test_a_suite_trips_at_least_as_often_as_its_check():
    noise = run(SUITE.with_check(BUG)).outcomes[0].suggested_tolerance
    result = run(SUITE.with_check(BUG, max_loss_increase=8 * noise))
    assert 0 < result.noise_chance == result.outcomes[0].noise_chance < 1e-20
