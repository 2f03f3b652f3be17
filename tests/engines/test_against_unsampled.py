"""What decides a gate in memory decides it in an engine, even if the sample lacks it."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import modeldiff_nb as md

from ..cases import customers, features, harmed
from .cases import COLUMNS, QUICK, assert_same_outcomes, folder_of, scored, suite_of

ROWS = 30_000


@pytest.fixture(params=["parquet", "polars"])
def lazily(request, tmp_path):
    if request.param == "polars":
        return lambda table: pl.from_pandas(table).lazy()
    return lambda table: folder_of(table, tmp_path / "rows")


def improved(task):
    """Return rows on which the candidate is as good as the baseline, or better."""
    table = scored(task, ROWS).drop(columns="day")
    return table.assign(new=table["old"], old=0.9 * table["old"] + 0.1 * table["old"].mean())


def both_checked(suite, lazily, table, **options):
    tables = lazily(table), table
    return [md.check_table(suite, t, sample_size=1000, **COLUMNS, **options) for t in tables]


def subjects(result):
    return {doubt.subject for doubt in result.doubts}


def lenient(task, metric, rule=()):
    return suite_of(task, metric, []).with_check(rule, max_loss_increase=0.02, min_samples=5)


@pytest.mark.parametrize("fault", ["spelling", "sentinel", "missing"])
def test_a_doubt_about_a_few_rows_stops_the_gate(lazily, fault):
    table = improved("regression").assign(plan=lambda t: t["plan"].where(t["x"] < 0, "pro"))
    if fault == "spelling":
        table.loc[7, "plan"] = "Pro"
    elif fault == "sentinel":
        table.loc[7, "y"] = 9_999_999
    else:
        table.loc[:11, ["plan", "w", "new"]] = "pro", np.nan, 50
    suite = lenient("regression", "mae", [("plan", "==", "pro"), ("w", ">", 0.1)])
    ours, exact = both_checked(suite, lazily, table)
    assert subjects(ours) == subjects(exact) != set()
    assert ours.overall_status == exact.overall_status == "inconclusive"


def test_rare_positives_are_counted_on_all_rows(lazily):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"y": np.arange(ROWS) < 60, "old": rng.beta(1, 500, ROWS)})
    table.loc[:59, "old"] *= 3
    suite = lenient("binary", "log_loss")
    ours, exact = both_checked(suite, lazily, table.assign(new=1.01 * table["old"]))
    assert ours.overall_status == exact.overall_status == "pass"


def test_a_verdict_that_rests_on_extreme_rows_is_doubted(lazily):
    table = improved("regression")
    table["old"] = table["y"] + 2
    table["new"] = table["y"] + 0.3 * np.random.default_rng(1).pareto(1.15, ROWS)
    ours, exact = (
        md.compare_table(t, sample_size=1000, config=QUICK, **COLUMNS)
        for t in (lazily(table), table)
    )
    assert "extreme rows" in subjects(ours) & subjects(exact)


@pytest.mark.parametrize("cause", ["user_id", "day", "copies"])
def test_dependence_is_found_and_respected(lazily, cause):
    rng, table = np.random.default_rng(0), improved("regression")
    shared = np.arange(ROWS) // (100 if cause == "day" else 4)
    table["new"] = table["y"] + 9 + rng.normal(size=ROWS) + rng.normal(size=ROWS)[shared]
    if cause == "copies":
        table = table.iloc[shared]
    else:
        table[cause] = pd.to_datetime(shared, unit="D") if cause == "day" else shared
    table = table.sample(frac=1, random_state=0, ignore_index=True)
    lazy = lazily(table)
    ours, exact = both_checked(lenient("regression", "mae"), lambda _: lazy, table)
    assert exact.notes[0] in ours.notes
    found, wanted = (result.outcomes[0].suggested_tolerance for result in (ours, exact))
    assert found == pytest.approx(wanted, rel=0.25)
    report = md.compare_table(lazy, sample_size=2000, config=QUICK, **COLUMNS)
    assert report.split["strategy"] == ("time" if cause == "day" else "group")


@pytest.mark.parametrize("weight", [None, "w"])
def test_flag_rates_are_matched_on_all_rows(lazily, weight):
    table, suite = scored("binary", ROWS), suite_of("binary", "recall", [[]])
    options = {"thresholds": "same_rate", "sample_weight": weight, "sample_size": 1000}
    assert_same_outcomes(suite, lazily(table), table, **options, **COLUMNS)


def test_one_mismatch_is_counted(lazily):
    table = scored("regression", ROWS).assign(new=lambda t: t["old"] + 1e-9).drop(columns="y")
    table.loc[7, "new"] += 1
    options = {"baseline": "old", "candidate": "new", "sample_size": 1000}
    report = md.compare_table(lazily(table), metric="mismatch_rate:1e-6", config=QUICK, **options)
    assert report.loss.difference.value == pytest.approx(1 / ROWS)
    assert report.regions(significant_only=True)


def test_a_suggested_suite_passes_on_its_own_rows(lazily):
    table = improved("regression")
    lazy = lazily(table)
    suite = md.compare_table(lazy, sample_size=2000, config=QUICK, **COLUMNS).suggest_checks()
    assert len(suite.checks) > 1
    assert assert_same_outcomes(suite, lazy, table, **COLUMNS).overall_status == "pass"


def test_a_few_probabilities_of_0_are_doubted(lazily):
    table = improved("binary")
    table.loc[table.index[table["y"] == "yes"][:9], "new"] = 0.0
    ours, exact = both_checked(lenient("binary", "log_loss"), lazily, table)
    assert "probabilities of 0" in subjects(exact)
    assert ours.doubts == exact.doubts


@pytest.mark.parametrize(("kept", "status"), [(0, "inconclusive"), (1, "pass")])
def test_a_rare_class_that_is_never_predicted_is_doubted(lazily, kept, status):
    table = improved("binary")
    table = table.assign(old=table["old"].clip(upper=0.49), new=table["old"].clip(upper=0.489))
    table.loc[:39, "old"] = 0.51
    table.loc[: kept - 1, "new"] = 0.51
    ours, exact = both_checked(lenient("binary", "log_loss"), lazily, table)
    assert subjects(ours) == subjects(exact)
    assert ("never predicting 'yes'" in subjects(ours)) == (status != "pass")


def test_a_derived_feature_does_not_hide_a_rare_spelling(lazily):
    table = improved("regression").assign(at=pd.date_range("2025", periods=ROWS, freq="h"))
    table.loc[7, "plan"] = "Pro"
    rule = [("plan", "==", "pro"), ("hour of at", ">", 3), ("prediction", ">", 0)]
    ours, exact = both_checked(lenient("regression", "mae", rule), lazily, table)
    assert subjects(ours) == subjects(exact) == {"plan: 'Pro'"}


def test_another_harm_than_the_accepted_one_is_found_along_a_column_that_no_check_names(lazily):
    X = features(8000)

    def table(shift, seed):
        old, new, _, y = harmed(X, shift * (X.plan == "pro"), seed)
        return X.assign(y=y, old=old, new=new)

    report = md.compare_table(table(1, 0), **COLUMNS, config=QUICK)
    suite = report.export_checks().with_accepted(report.regressions()[0], "Pro is being retired")
    other = lazily(table(4 * (X.age > 72), 1))
    assert md.check_table(suite, other, **COLUMNS).doubts[0].kind == "other_harm"


@pytest.mark.parametrize(
    ("name", "levels"), [("shop", 20), ("weekday of at", 7), ("prediction", 10)]
)
def test_derived_features_give_the_same_segments_through_every_entrance(lazily, name, levels):
    old, new, X, y = harmed(features(2000), 0)
    units = {"shop": X.index % 20, "at": pd.date_range("2024-01-01", periods=len(X), freq="h")}
    table, options = X.assign(y=y, old=old, new=new, **units), {"segments": [name], "config": QUICK}
    roles = {"groups": "shop", "time_values": "at"}
    reports = [md.compare_table(t, **COLUMNS, **roles, **options) for t in (table, lazily(table))]
    reports.append(
        md.compare(old, new, X, y, groups=table.shop, time_values=table["at"], **options)
    )
    first, *others = ({s.name: s.validation_support for s in r.segments} for r in reports)
    assert len(first) == levels
    assert others == [first, first]


def test_small_broken_groups_are_found_though_the_sample_lacks_most(lazily):
    table, is_broken = customers(4000, 5, 100, 4)
    options = {"groups": "customer", "sample_size": 2000, "config": QUICK}
    report = md.compare_table(lazily(table), **COLUMNS, **options)
    named = report.regressions(significant_only=True)[0].mask(table)
    assert is_broken[named].mean() > 0.9
    assert named[is_broken].mean() > 0.8
