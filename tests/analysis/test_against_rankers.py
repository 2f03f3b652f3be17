"""Rankers, budgets and raw scores beside other libraries, and in the explorer."""

import catboost
import duckdb
import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import average_precision_score, ndcg_score, roc_auc_score
from sklearn.svm import LinearSVC

import modeldiff_nb as md

from ..ranking_cases import OPTIONS, alerts, arguments, searches
from ..views.test_explorer import ask, edit, typed

SEARCHES, ALERTS = searches(200, items=8), alerts(2000)
COLUMNS = {"target": "y", "baseline": "old", "candidate": "new"}


@pytest.mark.parametrize("k", [None, 1, 3, 20])
def test_ndcg_equals_scikit_learns_with_ties_and_weights(k):
    table, name = SEARCHES.round({"new": 0}), f"ndcg:{k}" if k else "ndcg"
    rows = {"groups": table["query"], "sample_weight": table["query"] % 4}
    found = md.compare(*arguments(table), metric=name, **rows, **OPTIONS).metrics[name]
    y, old, new = (table[column].to_numpy().reshape(200, 8) for column in ("y", "old", "new"))
    truth = [ndcg_score(y, s, k=k, sample_weight=np.arange(200) % 4) for s in (old, new)]
    assert [found.baseline.value, found.candidate.value] == pytest.approx(truth)


def test_rankers_their_boosters_and_pointwise_models_are_asked_for_scores():
    X, y, sizes = SEARCHES[["old", "price", "length"]], SEARCHES.y, [8] * 200
    light = lightgbm.LGBMRanker(n_estimators=5, verbose=-1, n_jobs=1).fit(X, y, group=sizes)
    extreme = xgboost.XGBRanker(n_estimators=5, n_jobs=1).fit(X, y, group=sizes)
    ridge, clicks = Ridge().fit(X, y), LogisticRegression().fit(X, y > 0)
    cat = catboost.CatBoostRanker(5, verbose=0, allow_writing_files=False, thread_count=1)
    cat.fit(X, y, group_id=SEARCHES["query"])
    models = [light, light.booster_, extreme, extreme.get_booster(), cat, ridge, clicks]
    scores = [
        *(m.predict(X) for m in (light, light, extreme, extreme, cat, ridge)),
        clicks.decision_function(X),
    ]
    named = {str(i): model for i, model in enumerate(models)}
    board = md.compare(light, named, X, y, metric="ndcg", groups=SEARCHES["query"], **OPTIONS)
    for name, own in zip(named, scores, strict=True):
        truth = ndcg_score(y.to_numpy().reshape(200, 8), own.reshape(200, 8))
        assert board.reports[name].metrics["ndcg"].candidate.value == pytest.approx(truth)
    with pytest.raises(md.InputError, match="'ranking' as task"):
        md.compare(light, extreme, X, y)


@pytest.mark.parametrize("positive", [0, 1])
def test_margins_are_raw_scores_of_either_class(positive):
    X, y = ALERTS[["old", "popularity"]], ALERTS.y
    model, sign = LinearSVC().fit(X, y), 2 * positive - 1
    options = OPTIONS | {"pos_label": positive}
    report = md.compare(model, sign * ALERTS.new, X, y, metric="roc_auc", **options)
    for name, score in {
        "roc_auc": roc_auc_score,
        "average_precision": average_precision_score,
    }.items():
        truth = [score(y == positive, sign * s) for s in (model.decision_function(X), ALERTS.new)]
        row = report.metrics[name]
        assert [row.baseline.value, row.candidate.value] == pytest.approx(truth)
    suite = md.compare(model, model, X, y, thresholds="top:99", **options).suggest_checks()
    assert (
        md.evaluate_checks(suite, model, sign * ALERTS.new, X, y).suite.threshold_rule == "top:99"
    )


@pytest.mark.parametrize(
    ("table", "options", "named"),
    [
        (SEARCHES, {"task": "ranking", "groups": "query"}, "A ranking needs all rows in memory"),
        (ALERTS, {"thresholds": "top:50"}, "A budget needs all rows in memory"),
        (ALERTS, {"metric": "roc_auc"}, "raw scores, which need all rows in memory"),
    ],
)
def test_an_engine_refuses_them_by_name(table, options, named, tmp_path):
    table.to_parquet(path := tmp_path / "rows.parquet")
    with pytest.raises(md.InputError, match=named):
        md.compare_table(duckdb.read_parquet(str(path)), **COLUMNS, **options)
    whole = md.compare_table(path, **COLUMNS, **options, **OPTIONS, sample_size=1000)
    assert whole.sampled_count is None


@pytest.mark.parametrize(
    ("table", "options", "offered"),
    [
        (SEARCHES, {"metric": "ndcg:3", "groups": "query"}, {"mrr", "hit_rate"}),
        (ALERTS, {"thresholds": "top:200"}, {"precision", "roc_auc"}),
        (ALERTS, {"metric": "roc_auc"}, {"average_precision"}),
    ],
)
def test_the_explorer_and_the_charts_show_them(table, options, offered):
    report = md.compare_table(table, **COLUMNS, **options, **OPTIONS)
    assert report.plot_regions().to_dict()
    assert report.plot_metrics().to_dict()
    explorer = report.explore()
    names = {choice["name"] for choice in explorer._overview["choices"]}
    assert offered <= names
    assert "log_loss" not in names
    for name in names:
        assert edit(explorer, "show_metric", metric=name) is None
        assert edit(explorer, "check_what_if", conditions=[typed("length", ">", "5")]) is None
        assert ask(explorer, "breakdown", feature="device", search="", order="level", page=0)
    assert len(explorer.checks.checks) >= len(names)
