"""The widget's kernel side. `tests/browser` drives the same through JupyterLab."""

import json

import numpy as np
import pandas as pd
import pytest

import modeldiff_nb as md
from modeldiff_nb.views.explorer.packing import key_of

from ..cases import compare, features, harmed, quick, three_classes


def ask(explorer, kind, **request):
    replies = []
    explorer.send = replies.append
    request = {"kind": kind, "key": key_of(explorer.selected.conditions), **request}
    explorer._handle_custom_msg({"id": "q", "request": request}, [])
    (reply,) = json.loads(json.dumps(replies, allow_nan=False))
    return reply.get("answer") or reply["error"]


def test_it_starts_from_the_first_finding_and_the_exported_checks(report):
    explorer = report.explore()
    assert explorer.selected == report.regressions()[0]
    assert explorer.checks == report.export_checks()
    assert repr(explorer).startswith("<Explorer: ")
    assert "0x" not in repr(explorer)


def test_it_starts_from_a_saved_suite(report, tmp_path):
    suite = report.export_checks().with_check([("x3", ">", 1)], max_loss_increase=0.5)
    suite = suite.with_decision_policy(md.CheckDecisionPolicy("confidence"))
    suite.to_json(tmp_path / "suite.json")
    explorer = report.explore(checks=tmp_path / "suite.json")
    assert explorer.checks == suite
    assert explorer._gate["intervals"].keys() == {check.id for check in suite.checks}


def test_a_suite_that_does_not_fit_is_refused_and_the_old_one_stays(report):
    explorer = report.explore()
    with pytest.raises(ValueError, match="checks has metric 'Brier"):
        explorer.checks = md.CheckSuite("binary_classification", "brier")
    with pytest.raises(ValueError, match=r"Check 'gone > 1'.*cannot be run"):
        explorer.checks = explorer.checks.with_check([("gone", ">", 1)])
    assert explorer.checks == report.export_checks()


def test_synced_state_is_small_with_many_findings_and_does_not_grow_with_rows():
    def size(rows):
        rng = np.random.default_rng(0)
        X = pd.DataFrame(rng.random((rows, 20))).add_prefix("a_rather_long_feature_name_")
        signs = np.repeat([1.0, -1.0], 10)
        baseline, candidate, X, y = harmed(X, 3 + (X > 0.93) @ signs)
        report = md.compare_predictions(baseline + 3, candidate, X, y, config=quick())
        assert len(report.regressions(True) + report.improvements(True)) >= 15
        state = report.explore().get_state(["_overview", "_gate", "_selection", "_checks"])
        return len(json.dumps(state, allow_nan=False))

    few, many = size(20_000), size(100_000)
    assert many <= min(200_000, 1.5 * few)


@pytest.mark.parametrize(
    ("column", "text", "described"),
    [
        (pd.date_range("2024-01-01", periods=4000, freq="h"), "2024-03-07", "v > 2024-03-07"),
        (pd.to_timedelta(np.arange(4000), "h"), "30 days", "v > 30 days"),
        (2**60 + 2 * np.arange(4000) // 4, str(2**60 + 1001), f"v > {2**60 + 1001}"),
        (np.linspace(-2, 2, 4000), "−0.5", "v > −0.5"),
    ],
)
def test_a_typed_threshold_keeps_its_type_and_digits(column, text, described):
    explorer = compare(pd.DataFrame({"v": column}), 2.0 * (np.arange(4000) > 3000)).explore()
    (profile,) = ask(explorer, "details", extra_feature=None)["profiles"]
    assert sum(bar["rows"] for bar in profile["bars"]) == 2000
    term = {"feature": "v", "operator": ">", "values": [text], "place": None}
    region = ask(explorer, "what_if", index=0, term=term)
    assert (region["slice"]["description"], region["q_value"]) == (described, None)


def test_a_bad_question_gets_its_reason(report):
    assert "Did you mean 'plan'" in ask(report.explore(), "details", extra_feature="plann")


def test_rows_of_several_classes_are_paged():
    explorer = md.compare_predictions(*three_classes(), config=quick()).explore()
    first, last = (ask(explorer, "rows", page=page) for page in (0, 10**6))
    assert last["page"] == first["pages"] - 1
    delta = first["columns"].index("delta")
    assert float(first["cells"][0][delta]) > float(last["cells"][-1][delta])


def test_a_reopened_report_is_explored_without_rows(tmp_path):
    X = features()
    compare(X, 2.0 * (X.age > 60)).to_json(tmp_path / "report.json")
    explorer = md.load_report(tmp_path / "report.json").explore()
    assert [check.name for check in explorer.checks.checks] == ["age > 60"]
    assert ask(explorer, "rows", page=0) == "A reopened report holds no rows."
