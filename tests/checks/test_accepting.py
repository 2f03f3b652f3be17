"""A team accepts what it has understood, and nothing more."""

from pathlib import Path

import numpy as np
import pytest

import modeldiff_nb as md
from modeldiff_nb.cli import main

from ..cases import compare, features, harmed, quick

X = features(8000)
PRO, OLD = (X.plan == "pro").to_numpy(), (X.age > 70).to_numpy()
REASON = "Pro is being retired"


@pytest.fixture(scope="module")
def accepted():
    report = compare(X, PRO)
    (finding,) = report.regressions(significant_only=True)
    return md.CheckSuite.from_json(report.export_checks().with_accepted(finding, REASON).to_json())


def next_month(shift, suite, seed=7):
    rows = harmed(X, shift, seed)
    return md.compare(*rows, known_checks=suite, config=quick()), md.evaluate_checks(suite, *rows)


@pytest.mark.parametrize("seed", range(3))
def test_an_accepted_finding_trips_nothing_and_shows_its_reason(accepted, seed):
    report, result = next_month(PRO, accepted, seed)
    assert (report.verdict, report.overall_status, result.overall_status) == (
        "worse",
        "pass",
        "pass",
    )
    for shown in (report, result, accepted):
        assert all(
            REASON in view for view in (shown.summary(), shown.to_markdown(), shown.to_html())
        )


@pytest.mark.parametrize(
    "shift",
    [1.5 * PRO, 0.6 * PRO + 2 * (PRO & OLD), PRO + OLD * ~PRO, PRO + 0.4 * ~PRO],
    ids=["worse", "new inside", "new outside", "everywhere"],
)
def test_a_new_or_worse_harm_still_trips(accepted, shift):
    assert next_month(shift, accepted)[0].overall_status == "fail"


@pytest.mark.parametrize(
    ("before", "after", "difference"),
    [(1, 1.6, "the baseline has become worse"), (0, 2.4 * (X.age > 60), "where age > 60")],
    ids=["on top of the shipped harm", "in a part"],
)
def test_another_harm_of_the_accepted_size_is_no_pass(accepted, before, after, difference):
    old, new, _, y = harmed(X, after * PRO, seed=7)
    rows = old + before * PRO, new, X, y
    result = md.evaluate_checks(accepted, *rows)
    assert (result.outcomes[0].status, result.overall_status) == ("pass", "inconclusive")
    assert difference in result.doubts[0].message
    assert md.compare(*rows, known_checks=accepted, config=quick()).overall_status == "fail"
    with pytest.raises(md.InputError, match="Accept its check's outcome"):
        accepted.with_accepted(result.doubts[0], REASON)
    again = accepted.with_accepted(result.outcomes[0], REASON)
    assert md.evaluate_checks(again, *rows).overall_status == "pass"


def test_an_accepted_check_covers_its_harm_only_where_it_lay():
    suite = md.CheckSuite("regression", "mae").with_check(max_loss_increase=0.02)
    (failed,) = md.evaluate_checks(suite, *harmed(X, PRO)).outcomes
    suite = md.CheckSuite.from_json(suite.with_accepted(failed, REASON).to_json())
    shifts = {"pass": [PRO, 0], "inconclusive": [X.plan == "team", 0.47], "fail": [2 * PRO]}
    for status, each in shifts.items():
        for shift in each:
            assert md.evaluate_checks(suite, *harmed(X, shift, 7)).overall_status == status
    old, new, _, y = harmed(X, PRO, 7)
    assert "lack the columns" in md.evaluate_checks(suite, old, new, X[["age"]], y).warnings[0]


def test_an_exported_finding_saves_the_noise_of_a_sound_candidate():
    wild = 30 * PRO * np.random.default_rng(0).normal(size=len(X))
    (check,) = compare(X, wild).export_checks().checks
    sound = compare(X, 0).evaluate(check.conditions).validation.noise
    assert sound <= check.provenance["noise"] <= 2 * sound


def test_a_check_on_all_rows_accepts_only_all_rows():
    loose = md.CheckSuite("regression", "mae").with_check(max_loss_increase=5)
    assert next_month(PRO, loose)[0].overall_status == "fail"
    assert next_month(0.5, loose)[0].overall_status == "pass"


def test_an_accepted_doubt_is_a_note_until_it_grows():
    def run(suite, respelled, column="plan"):
        table = X.assign(
            plan=X.plan.mask(PRO & respelled, "Pro"), tier=X.plan.mask(OLD & PRO, "PRO")
        )
        old, new, _, y = harmed(X, 0)
        return md.evaluate_checks(suite, old, new, table, y)

    suite = md.CheckSuite("regression", "mae").with_check(
        [("plan", "==", "pro")], max_loss_increase=1
    )
    (doubt,) = run(suite, OLD).doubts
    suite = md.CheckSuite.from_json(suite.with_accepted(doubt, "Another plan").to_json())
    result = run(suite, OLD)
    assert (result.overall_status, result.notes) == ("pass", (f"Accepted (Another plan): {doubt}",))
    assert run(suite, X.age > 40).overall_status == "inconclusive"
    other_column = suite.with_check([("tier", "==", "pro")], max_loss_increase=1)
    assert run(other_column, OLD).overall_status == "inconclusive"
    assert all(each["accepted"] for each in result.explore()._state["suite"]["doubts"])


@pytest.mark.parametrize(("item", "reason"), [("plan", "why"), (md.Doubt("input", "x"), " ")])
def test_an_acceptance_needs_its_object_and_a_reason(accepted, item, reason):
    with pytest.raises(md.InputError):
        accepted.with_accepted(item, reason)


@pytest.mark.parametrize(
    "command",
    [
        "compare --fail-on-significant-regression --n-bootstrap 500 --known-checks checks.json",
        "check --checks checks.json",
    ],
)
def test_the_command_accepts_harms_and_doubts(tmp_path, monkeypatch, command):
    def run(shift, *flags, seed=3):
        old, new, _, y = harmed(X, shift, seed)
        plan = X.plan.mask(np.arange(len(X)) == np.argmax(PRO), "pro ")
        X.assign(plan=plan, y=y, old=old, new=new).to_csv("data.csv", index=False)
        columns = "--data data.csv --target y --baseline-pred old --candidate-pred new"
        return main([*f"{command} {columns} --markdown gate.md".split(), *flags])

    monkeypatch.chdir(tmp_path)
    md.CheckSuite("regression", "mae").with_check([("plan", "==", "pro")]).to_json("checks.json")
    assert [run(PRO), run(PRO, "--accept", REASON), run(PRO, seed=5)] == [1, 0, 0]
    assert REASON in Path("gate.md").read_text(encoding="utf-8")
    assert run(2 * PRO) == 1
    in_part = 2.4 * PRO * (X.age > 60)
    assert [run(in_part), run(in_part, "--accept", REASON), run(in_part, seed=5)] == [1, 0, 0]


def test_a_few_disastrous_rows_are_accepted_by_their_share_and_their_harm():
    rows = np.arange(len(X))
    report = compare(X, 1000 * (rows % 2000 == 9))
    (finding,) = report.regressions(significant_only=True)
    suite = report.export_checks().with_accepted(finding, REASON)
    for doubt in report.doubts:
        suite = suite.with_accepted(doubt, REASON)
    for size, every, is_worse in [(1000, 2000, False), (9000, 2000, True), (1000, 200, True)]:
        later, result = next_month(size * (rows % every == 9), suite)
        assert (later.is_worse_anywhere, result.overall_status != "pass") == (is_worse, is_worse)
    assert md.evaluate_checks(report.export_checks(), *harmed(X, 0)).overall_status == "pass"


@pytest.mark.parametrize("units", ["groups", "time_values"])
def test_a_far_worse_harm_in_some_groups_or_times_of_an_accepted_slice_is_no_pass(units):
    place = np.arange(len(X)) * 50 // len(X)
    given = {units: place}
    report = compare(X, PRO, **given)
    suite = report.export_checks().with_accepted(report.regressions()[0], REASON)
    suite = suite.with_check_settings(suite.checks[0].id, max_loss_increase=2)
    for shift, status in [(PRO, "pass"), (6 * PRO * (place >= 45), "inconclusive")]:
        assert md.evaluate_checks(suite, *harmed(X, shift, 7), **given).overall_status == status
    report = compare(X, 6 * PRO * (place >= 45), known_checks=suite, **given)
    assert report.overall_status == "fail"


def test_a_wider_accepted_check_does_not_vouch_for_another_harm(accepted):
    wider = md.SavedCheck(conditions=[("plan", "in", ["pro", "team"])], max_loss_increase=3)
    report, result = next_month(
        PRO * (1 + 3 * OLD),
        accepted.with_check(wider).with_check_settings(accepted.checks[0].id, max_loss_increase=3),
    )
    assert (report.overall_status, result.overall_status) == ("fail", "inconclusive")
