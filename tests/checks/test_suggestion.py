"""A whole suite from one healthy run, and its pull request comment."""

import re

import numpy as np
import pytest

import modeldiff_nb as md

from ..cases import HOSTILE, features, quick, three_classes

ROWS = np.arange(4000)
DESIGNS = {
    "rows": {},
    "groups": {"groups": ROWS // 8},
    "time": {"time_values": ROWS // 8},
    "weights": {"sample_weight": 1 + ROWS % 3},
}


def release(seed, bug=0.0):
    """Two equally good models, whose predictions follow age and plan."""
    rng, X = np.random.default_rng(seed), features(seed=seed)
    truth = 0.1 * X.age.to_numpy() + 2 * (X.plan == "pro").to_numpy()
    y, old, new = truth + rng.normal(size=(3, len(X))) * [[1], [0.3], [0.3]]
    return old, new + bug * (X.age > 68).to_numpy(), X, y


@pytest.mark.parametrize("design", DESIGNS)
def test_a_suggested_suite_passes_sound_candidates_and_stops_a_bug(design):
    rows = DESIGNS[design]
    report = md.compare(
        *release(0), config=quick(), segments={"Rich": [("income", ">", 30_000)]}, **rows
    )
    suite = md.CheckSuite.from_json(report.suggest_checks().to_json())
    assert {"all rows", "all rows (RMSE)", "Rich", 'plan = "pro"'} <= {c.name for c in suite.checks}
    assert len(suite.checks) <= 25
    sound = [
        md.evaluate_checks(suite, *release(seed), **rows).overall_status for seed in range(1, 9)
    ]
    assert sound.count("pass") >= 7
    assert md.evaluate_checks(suite, *release(9, bug=1), **rows).overall_status == "fail"


def test_a_suggested_suite_covers_no_harm_of_its_own_comparison():
    broken = release(0, bug=2)
    suite = md.compare(*broken, config=quick()).suggest_checks()
    assert md.evaluate_checks(suite, *broken).overall_status == "fail"


def test_a_suite_without_labels_allows_a_like_move():
    suite = md.compare(*release(0)[:3], config=quick()).suggest_checks()
    statuses = [md.evaluate_checks(suite, *release(1, bug)[:3]).overall_status for bug in (0, 1)]
    assert statuses == ["pass", "fail"]


def test_retraining_noise_widens_the_tolerances():
    old, new, X, y = release(0)
    runs = [old + offset for offset in (0.3, -0.3, 0.5, -0.5)]
    plain, reseeded = (
        md.compare(old, new, X, y, config=quick(), baseline_runs=each).suggest_checks().checks[0]
        for each in (None, runs)
    )
    assert reseeded.max_loss_increase > 3 * plain.max_loss_increase


@pytest.mark.parametrize("metric", ["recall", "roc_auc", None])
def test_a_classifiers_suite_passes_the_run_that_it_came_from(metric):
    rows = (
        md.datasets.make_example(4000, bug=False)
        if metric
        else (*three_classes()[1::-1], *three_classes()[2:])
    )
    suite = md.compare(*rows, metric=metric, config=quick()).suggest_checks()
    assert len(suite.checks) > 8
    assert md.evaluate_checks(suite, *rows).failed_count == 0


@pytest.mark.parametrize(("rows", "status"), [([], "pass"), ([7], "fail")])
def test_one_differing_row_is_a_mismatch(rows, status):
    old, _, X, y = release(0)
    new = old + 1e-9 + np.isin(ROWS, rows)
    report = md.compare(old, new, X, y, metric="mismatch_rate:1e-6", config=quick())
    assert report.loss.difference.value == len(rows) / len(X)
    suite = md.CheckSuite("regression", "mismatch_rate:1e-6").with_check()
    assert (report.overall_status, md.evaluate_checks(suite, old, new, X).overall_status) == (
        status,
        status,
    )
    assert md.evaluate_checks(report.suggest_checks(), old, old + 1, X).overall_status == "fail"


def test_a_mismatch_is_named_where_it_is():
    old, _, X, _ = release(0)
    report = md.compare(old, old + 1e-3 * X.score.isna(), X, metric="mismatch_rate", config=quick())
    assert [r.description for r in report.regions(significant_only=True)] == ["score is missing"]


@pytest.mark.parametrize("count", [1, 1000])
def test_a_comment_starts_with_one_screen_and_fits_github(count):
    names = (f"@team #12 {HOSTILE[i % len(HOSTILE)] * 30} {i}" for i in range(count))
    checks = [md.SavedCheck(str(i), name) for i, name in enumerate(names)]
    policy = md.CheckDecisionPolicy(n_bootstrap=50)
    suite = md.CheckSuite("regression", "mae", checks, decision_policy=policy)
    comment = md.evaluate_checks(suite, *(part[:300] for part in release(0, bug=9))).to_markdown()
    shown = comment.partition("<details>")[0]
    assert shown.startswith("### ❌ Fail")
    assert "**Next:**" in shown
    assert len(shown) <= 1100
    assert len(comment) < 65_536
    assert comment.endswith("</details>\n")
    assert not re.search(r"@team|#12", comment)


def test_fits_that_differ_in_places_widen_the_tolerances_without_further_runs():
    def refitted(seed):
        old, new, X, y = release(seed)
        by_age = np.random.default_rng(seed).normal(0, 0.3, (2, 8))[:, X.age // 10 % 8]
        return old + by_age[0], new + by_age[1], X, y

    suite = md.compare(*refitted(0), config=quick()).suggest_checks()
    statuses = [md.evaluate_checks(suite, *refitted(seed)).overall_status for seed in range(1, 11)]
    assert statuses.count("pass") >= 9
    assert md.evaluate_checks(suite, *release(11, bug=2)).overall_status == "fail"


def test_the_same_rows_get_one_check():
    old, new, X, y = release(0)
    plain, doubled = (
        md.compare(old, new, table, y, config=quick()).suggest_checks()
        for table in (X, X.assign(tier=X.plan.str.upper()))
    )
    assert len(doubled.checks) == len(plain.checks)
