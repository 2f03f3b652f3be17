import json
import os

import pytest

import modeldiff_nb as md
from modeldiff_nb import CheckDecisionPolicy, CheckSuite, SavedCheck
from modeldiff_nb.storage.migrations import SUITE_VERSIONS

OLD = [("age", ">", 60), ("plan", "==", "pro")]
SUITE = CheckSuite("regression", "mae").with_check(OLD, name="Old", max_loss_increase=0.1)


def test_export_takes_the_significant_regressions_or_what_is_named(report):
    (check,) = report.export_checks().checks
    assert check.conditions == report.regressions()[0].conditions
    assert check.provenance["share"] == report.regressions()[0].validation_fraction
    suite = report.export_checks([report.segments[0], [("x3", ">", 0)]], 0.02, 50, ["A", "B"])
    assert [(c.name, c.max_loss_increase, c.min_samples) for c in suite.checks] == [
        ("A", 0.02, 50),
        ("B", 0.02, 50),
    ]
    assert report.export_checks([]).checks == ()
    with pytest.raises(ValueError, match="one name for each of 1 regions"):
        report.export_checks(names=["A", "B"])


def test_an_id_follows_from_the_conditions_alone():
    assert SavedCheck(conditions=OLD[::-1], name="Other").id == SUITE.checks[0].id
    assert SavedCheck(conditions=OLD[:1]).id != SUITE.checks[0].id


def test_tuning_returns_a_new_suite():
    tuned = SUITE.with_check_settings(SUITE.checks[0].id, name="New", min_samples=5)
    assert (
        tuned.checks[0].name,
        tuned.checks[0].min_samples,
        tuned.checks[0].max_loss_increase,
    ) == ("New", 5, 0.1)
    assert (SUITE.checks[0].name, tuned.checks[0].id) == ("Old", SUITE.checks[0].id)
    assert SUITE.without_check(SUITE.checks[0].id) == CheckSuite("regression", "mae")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_loss_increase": -1}, "max_loss_increase must be in"),
        ({"max_loss_increase": float("nan")}, "max_loss_increase must be in"),
        ({"min_samples": 0}, "min_samples must be at least 1"),
        ({"name": " "}, "name is empty"),
        ({"check_id": "slice-x"}, "No check has the id"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        SUITE.with_check_settings(**{"check_id": SUITE.checks[0].id} | settings)


@pytest.mark.parametrize(
    ("suite", "version"),
    [
        (SUITE, "1.0"),
        (CheckSuite("binary_classification", "brier", labels=(0, 1)), "1.0"),
        (SUITE.with_decision_policy(CheckDecisionPolicy("confidence")), "1.1"),
        (SUITE.with_check(), SUITE_VERSIONS[-1]),
        (SUITE.with_check([("age", "is_missing")]), SUITE_VERSIONS[-1]),
        (CheckSuite("binary_classification", "brier", labels=(1, 0)), SUITE_VERSIONS[-1]),
        (CheckSuite("regression", "mae", weighted=True), SUITE_VERSIONS[-1]),
        (CheckSuite("regression", "pinball:0.9"), SUITE_VERSIONS[-1]),
        (CheckSuite("multiclass_classification", "brier"), SUITE_VERSIONS[-1]),
    ],
)
def test_a_suite_is_saved_in_the_newest_version_unless_modeldiff_ml_runs_it(
    suite, version, tmp_path
):
    assert json.loads(suite.to_json(tmp_path / "s.json"))["schema_version"] == version
    assert CheckSuite.load(tmp_path / "s.json") == suite


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"1.0"', '"9.9"', "schema_version '9.9'"),
        ('"min_samples": 30', '"min_samples": "many"', r"checks\[0\].min_samples"),
        ('"max_loss_increase": 0.1', '"max_loss_increase": -1', r"max_loss_increase .*checks\[0\]"),
        ('"max_loss_increase": 0.1,', "", "missing required field `max_loss_increase`"),
        ('">"', '"__import__"', r"operator .*conditions\[0\]"),
        ('"mae"', '"brier"', "metric 'brier'"),
        ("  ]\n}", "", "truncated"),
    ],
)
def test_a_damaged_suite_names_the_file_and_the_field(tmp_path, old, new, message):
    (tmp_path / "gate.json").write_text(SUITE.to_json().replace(old, new))
    with pytest.raises(ValueError, match=f"gate.json .*{message}"):
        CheckSuite.load(tmp_path / "gate.json")


def test_an_interrupted_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    SUITE.to_json(tmp_path / "s.json")

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        md.CheckSuite("regression", "mse").to_json(tmp_path / "s.json")
    assert CheckSuite.load(tmp_path / "s.json") == SUITE
    assert [path.name for path in tmp_path.iterdir()] == ["s.json"]
