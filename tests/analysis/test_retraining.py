"""With further runs of the baseline, a finding must exceed what reseeding does."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import modeldiff_nb as md
from tests.cases import features, findings, quick

X = features(6000)
Y = np.random.default_rng(0).normal(size=len(X))
CELLS = (X.age // 10 * 4 + X.plan.factorize()[0]).to_numpy()


def fit(seed):
    """Return a model whose error in each cell of the table depends on its seed."""
    rng = np.random.default_rng([7, seed])
    return Y + rng.normal(size=len(X)) * rng.lognormal(-1, 0.25, CELLS.max() + 1)[CELLS]


RUNS = [fit(seed) for seed in range(100, 105)]


def compare(candidate, runs=RUNS, baseline=None, **options):
    baseline = fit(0) if baseline is None else baseline
    return md.compare_predictions(
        baseline, candidate, X, Y, baseline_runs=runs, config=quick(), **options
    )


def test_a_reseeded_baseline_is_called_noise():
    alone = [compare(fit(seed), None) for seed in range(1, 11)]
    with_runs = [compare(fit(seed)) for seed in range(1, 11)]
    assert sum(report.is_worse_anywhere for report in alone) >= 8
    assert sum(report.is_worse_anywhere for report in with_runs) <= 1
    assert "about these two fits" in alone[0].summary()
    assert any(region.note == "within retraining noise" for region in with_runs[0].regressions())
    assert "within retraining noise" in with_runs[0].summary()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"metric": "rmse", "sample_weight": X.age},
        {"validation_strategy": "group", "groups": X.index // 3},
    ],
)
def test_a_real_bug_still_stands_out(options, tmp_path):
    report = compare(fit(1) + 2 * X.score.isna(), **options)
    assert (report.verdict, findings(report)[0]) == ("worse", "score is missing")
    report.to_json(tmp_path / "report.json")
    assert md.load_report(tmp_path / "report.json") == report


def test_suggested_tolerances_include_the_noise():
    def passes(runs):
        suite = compare(fit(1), runs).export_checks([[("age", ">=", 70), ("plan", "==", "pro")]])
        suite = suite.with_suggested_tolerances().with_decision_policy(
            md.CheckDecisionPolicy(n_bootstrap=20)
        )
        pairs = ((fit(seed), fit(seed + 1)) for seed in range(10, 70, 2))
        return sum(
            md.evaluate_checks(suite, *pair, X, Y).overall_status == "pass" for pair in pairs
        )

    assert passes(None) < 25 < passes(RUNS)


@pytest.mark.parametrize(
    ("runs", "said"),
    [
        (RUNS[:2], "takes 3 to .* runs, but has 2"),
        ([RUNS[0]] * 4, "identical predictions"),
        ([fit(0)] * 3, "identical predictions"),
        ([*RUNS, RUNS[0][:5]], r"baseline_runs\[5\] has 5"),
    ],
)
def test_unusable_runs_get_a_clear_error(runs, said):
    with pytest.raises(ValueError, match=said):
        compare(fit(1), runs)


def test_another_metric_must_exceed_reseeding_to_raise_a_doubt():
    baseline, _, table, y = md.datasets.make_example(6000)

    def doubts(scale, runs):
        # Scaling moves recall at the threshold, and leaves the ranking as it is.
        report = md.compare_predictions(
            baseline, baseline * scale, table, y, metric="roc_auc", baseline_runs=runs
        )
        return [doubt.kind for doubt in report.doubts]

    runs = [baseline**power for power in (0.8, 0.9, 1.1, 1.2, 1.3)]
    assert doubts(0.9, None) == ["metrics_disagree"]
    assert doubts(0.9, runs) == []
    assert doubts(0.55, runs) == ["metrics_disagree"]


@pytest.mark.parametrize("seed", range(4))
def test_three_noisy_runs_do_not_excuse_reversed_predictions(seed):
    rng, rows = np.random.default_rng(seed), 20_000
    X = pd.DataFrame({"plan": rng.choice(["basic", "plus", "rare"], rows, p=[0.49, 0.49, 0.02])})
    truth = 2.2 * rng.normal(size=rows)
    old, *runs = expit(truth + 1.2 * rng.normal(size=(4, rows)))
    new, y = expit(np.where(X.plan == "rare", -truth, truth)), rng.random(rows) < expit(truth)
    report = md.compare(old, new, X, y, metric="accuracy", baseline_runs=runs, config=quick())
    assert findings(report) == ['plan = "rare"']


@pytest.mark.parametrize("excuse", ["margin", "baseline_runs"])
def test_a_wide_region_that_is_excused_does_not_excuse_a_disaster_within_it(excuse):
    rng, rows = np.random.default_rng(0), 20_000
    X = pd.DataFrame(rng.normal(size=(rows, 2)), columns=["a", "b"])
    y, wide, grave = rng.normal(size=rows), X.a > 0, (X.a > 0) & (X.b > 2)
    old = y + rng.normal(0, 0.5, rows)
    runs = [
        old + offset * wide + rng.normal(0, 0.1, rows) for offset in (-0.6, -0.2, 0.1, 0.4, 0.6)
    ]
    options = {"margin": 0.3} if excuse == "margin" else {"baseline_runs": runs}
    new = old + 0.5 * wide
    assert md.compare(old, new, X, y, config=quick(), **options).overall_status == "pass"
    report = md.compare(old, new + 2 * grave, X, y, config=quick(), **options)
    assert [np.array_equal(r.mask(X), grave) for r in report.regressions(True)] == [True]
