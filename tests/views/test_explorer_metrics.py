"""The widget's kernel side in other metrics than the report's own."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_auc_score

import modeldiff_nb as md
from modeldiff_nb.views.explorer.packing import conditions_in

from ..cases import compare, features, quick, three_classes
from .test_explorer import ask, edit, profiles, typed

EXAMPLE = md.datasets.make_example(4000)


def by(explorer, feature, **choices):
    usual = {"search": "", "order": "level", "page": 0}
    return ask(explorer, "breakdown", feature=feature, **usual | choices)


def rulings(explorer):
    return [check["ruling"] for check in explorer._state["suite"]["checks"]]


@pytest.mark.parametrize(("name", "score"), [("recall", recall_score), ("roc_auc", roc_auc_score)])
def test_another_metric_changes_the_figures_and_not_the_findings(report, name, score):
    explorer, finding = report.explore(), report.regressions()[0]
    assert edit(explorer, "show_metric", metric=name) is None
    rows = report.rows(finding).query("used_for == 'validation'")
    before, after = (
        score(rows.y, column >= 0.5 if name == "recall" else column)
        for column in (rows.baseline, rows.candidate)
    )
    listed, inspected = explorer._findings["regions"][0], explorer._state["inspected"]["region"]
    assert listed["figures"]["change"]["value"] == pytest.approx(after - before)
    assert listed["figures"] == inspected["branches"][-1]["kept"]["figures"]
    assert (listed["q_value"], explorer.selected) == (finding.q_value, finding)
    edit(explorer, "check_what_if", conditions=[typed("x3", ">=", "1")])
    added = explorer.checks.checks[-1]
    assert (added.metric, added.description) == (name, "x3 ≥ 1")


@pytest.mark.parametrize(
    "make",
    [
        lambda: md.compare_predictions(*EXAMPLE, metric=md.Cost(1, 5), config=quick()),
        lambda: md.compare_predictions(*three_classes(), metric="macro_f1", config=quick()),
        lambda: md.compare_losses(*EXAMPLE[:3], greater_is_better=True, config=quick()),
        lambda: compare(features(), 1.0 * (features().age > 60), "rmse"),
    ],
)
def test_every_offered_metric_is_shown_or_refused_with_its_reason(make):
    explorer = make().explore()
    feature = explorer._overview["features"][0]
    for choice in explorer._overview["choices"]:
        if refusal := edit(explorer, "show_metric", metric=choice["name"]):
            assert "poisson" in refusal.lower()
            continue
        assert edit(explorer, "what_if", conditions=[typed(feature, ">", "1e9")]) is None
        assert explorer._state["inspected"]["region"]["figures"]["change"]["figures"] == "no rows"
        assert edit(explorer, "what_if", conditions=[typed(feature, "<", "40")]) is None
        assert "→" in by(explorer, feature)["levels"][0]["change"]["figures"]
        assert len(ask(explorer, "rows", page=0)["cells"]) == 8


def test_an_undefined_score_shows_its_reason():
    baseline, candidate, X, y = EXAMPLE
    y = np.where(X.plan == "pro", 0, y)
    explorer = md.compare_predictions(baseline, candidate, X, y, metric="recall").explore()
    edit(explorer, "show_feature", feature="plan", shown=True)
    for levels in (profiles(explorer)["plan"]["bars"], by(explorer, "plan")["levels"]):
        (change,) = (level["change"] for level in levels if level["label"] == "pro")
        assert (change["value"], change["details"]) == (None, [])
        assert "no row is positive" in change["figures"]


def test_levels_are_those_of_report_by_and_become_checks():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"shop": [f"shop {i}" for i in rng.integers(0, 200, 12_000)]})
    report = compare(X, 3.0 * (X.shop == "shop 17"))
    explorer, frame = report.explore(report.export_checks([])), report.by("shop", "rmse")
    worst = by(explorer, "shop", order="worst", metric="rmse")
    shown = {level["label"]: level["change"]["high"] for level in worst["levels"]}
    assert shown == frame.nlargest(12, "delta").high.to_dict()
    found = by(explorer, "shop", search="SHOP 17", metric="rmse")
    assert (found["matching"], found["levels"][0]["label"]) == (11, "shop 17")
    edit(explorer, "check_levels", metric="rmse", keys=found["checkable"])
    checks = explorer.checks.checks
    assert {check.id: check.conditions for check in checks} == {
        id: conditions_in(key) for id, key in found["checkable"].items()
    }
    sizes = report.rows().query("used_for == 'validation'").shop.value_counts()
    assert 0 < len(checks) == (sizes.filter(like="shop 17") >= 30).sum() < 11
    assert "insufficient_data" not in [ruling["status"] for ruling in rulings(explorer)]
    assert {check.metric for check in checks} == {"rmse"}


@pytest.mark.parametrize("method", ["observed", "confidence"])
def test_a_mixed_suite_is_ruled_on_as_evaluate_checks_does(method):
    suite = md.CheckSuite("binary_classification", "log_loss")
    suite = suite.with_decision_policy(md.CheckDecisionPolicy(method, n_bootstrap=300))
    suite = suite.with_check([("x1", ">=", 0.6)], metric="recall", max_loss_increase=0.02)
    suite = suite.with_check(metric="roc_auc", limit=0.8)
    suite = suite.with_check([("x1", "<", 0)], max_relative_increase=0.01, severity="warn")
    suite = suite.with_check([("x1", ">", 9)], metric=md.Cost(1, 5), limit=0.1)
    result = md.evaluate_checks(suite, *EXAMPLE)
    found = rulings(result.explore())
    assert [ruling["status"] for ruling in found] == [o.status for o in result.outcomes]
    assert [ruling["noise_chance"] for ruling in found] == [o.noise_chance for o in result.outcomes]
    assert len({ruling["status"] for ruling in found}) >= 3


def test_suggestions_are_those_of_with_suggested_tolerances(report):
    suite = report.export_checks().with_check(report.improvements()[0], max_relative_increase=0)
    absolute, *_, relative = suite.with_suggested_tolerances().checks
    first, *_, last = (ruling["suggested_tolerance"] for ruling in rulings(report.explore(suite)))
    assert (first, last) == (absolute.max_loss_increase, relative.max_relative_increase)


def test_a_limit_out_of_range_is_refused(report):
    explorer = report.explore(report.export_checks([]).with_check(metric="recall", limit=0.5))
    changes = {explorer.checks.checks[0].id: {"limit": 60}}
    assert "runs from 0 to 1" in edit(explorer, "change_checks", changes=changes)
