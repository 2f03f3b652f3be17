"""One table and one seed give one report, through every entrance."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import modeldiff_nb as md
from modeldiff_nb.cli import main

from ..cases import features, harmed

ROWS = 900
X = features(ROWS).rename(columns={"score": "rating"})
COLUMNS = {"target": "y", "baseline": "old", "candidate": "new"}
FLAGS = {
    "groups": "--group-column",
    "time_values": "--time-column",
    "sample_weight": "--weight-column",
}
CONFIG = md.ModelDiffConfig(n_bootstrap=200, n_permutations=200)


def table(seed=0):
    old, new, _, y = harmed(X, 2 * (X.plan == "pro"), seed)
    rows = np.arange(ROWS)
    roles = {"groups": rows % 90, "time_values": rows // 10, "sample_weight": 1 + rows % 3}
    return X.assign(id=rows + 1000, y=y, old=old, new=new, **roles)


def logs(data, seed=0):
    """Return two prediction logs and a table of outcomes, each in its own order."""
    return (
        data.drop(columns=["y", "new"]).rename(columns={"old": "score"}),
        data[["id", "new"]].rename(columns={"new": "score"}).sample(frac=1, random_state=seed),
        data[["id", "y"]].sample(frac=1, random_state=seed + 1),
    )


def paired(old, new, outcomes, function=md.compare_table, key="id", **options):
    columns = {"target": "y", "baseline": "score", "candidate": "score"}
    return function(old, **columns, key=key, candidate_table=new, target_table=outcomes, **options)


@settings(max_examples=6)
@given(st.integers(0, 1000), st.sets(st.sampled_from(list(FLAGS))), st.booleans())
def test_every_entrance_gives_the_same_report_and_result(
    tmp_path, monkeypatch, seed, roles, labelled
):
    monkeypatch.chdir(tmp_path)
    data = table(seed).drop(columns=[*(FLAGS.keys() - roles), *([] if labelled else ["y"])])
    arrays, names = {role: data[role] for role in roles}, {role: role for role in roles}
    names |= COLUMNS | {"target": "y" if labelled else None}
    plain, y = data.drop(columns="id"), data.get("y")
    plain.to_csv("data.csv", index=False)
    pl = pytest.importorskip("polars")
    plain.to_parquet("data.parquet")
    tables = [plain, pl.from_pandas(plain), "data.csv", Path("data.parquet")]
    models = (lambda _: data.old), (lambda _: data.new)
    by_key = {"key": "id", "candidate_table": data[["id", "new"]][::-1]}
    flags = " ".join(f"{FLAGS[role]} {role}" for role in roles) + " --target y" * labelled
    flags += " --data data.csv --baseline-pred old --candidate-pred new --json out.json"

    def command(words):
        assert main(f"{words} {flags}".split()) in (0, 1)
        return md.load_report("out.json")

    def assert_same(first, *others):
        for other in others:
            assert json.loads(other.to_json()) | {"models": 0} == json.loads(first.to_json()) | {
                "models": 0
            }

    seeded = {"config": CONFIG, "random_state": seed}
    report = md.compare(data.old, data.new, X, y, **arrays, **seeded)
    assert_same(
        report,
        md.compare(*models, X, y, **arrays, **seeded),
        *(md.compare_table(each, **names, **seeded) for each in tables),
        md.compare_table(data.drop(columns="new"), **names, **by_key, **seeded),
        command(f"compare --n-bootstrap 200 --n-permutations 200 --random-state {seed}"),
    )
    suite = report.export_checks([[("plan", "==", "pro")], ()])
    suite.to_json("checks.json")
    assert_same(
        md.evaluate_checks(suite, data.old, data.new, X, y, **arrays),
        md.evaluate_checks(suite, *models, X, y, **arrays),
        *(md.check_table(suite, each, **names) for each in tables),
        md.check_table(suite, data.drop(columns="new"), **names, **by_key),
        command("check --checks checks.json"),
    )


def test_a_table_takes_several_candidates_runs_stability_and_models():
    data = table().drop(columns=["id", *FLAGS])
    runs = {
        f"run_{seed}": data.y + np.random.default_rng(seed).normal(0, 0.5, ROWS)
        for seed in (5, 6, 7)
    }
    board = md.compare_table(
        data.assign(**runs),
        target="y",
        baseline="old",
        candidate={"buggy": "new", "model": lambda _: data.y + 0.1},
        baseline_runs=list(runs),
        stability_config=md.StabilityConfig(2),
        config=CONFIG,
    )
    assert (list(board), board["buggy"].reseeding.runs) == (["model", "buggy"], 3)
    assert board["buggy"].regressions()[0].selection_frequency == 1


@pytest.mark.parametrize(
    "as_key", [lambda i: i, lambda i: "r" + i.astype(str), lambda i: pd.to_datetime(i, unit="D")]
)
def test_two_logs_and_their_outcomes_are_paired_by_key(tmp_path, as_key):
    data = table().drop(columns=list(FLAGS))
    expected = md.compare_table(data, **COLUMNS, exclude=["id"], config=CONFIG).to_dict()
    tables = logs(data.assign(id=as_key(data.id)))
    assert paired(*tables, config=CONFIG).to_dict() == expected
    for number, each in enumerate(tables):
        each.to_csv(tmp_path / f"{number}.csv", index=False)
    assert (
        paired(tmp_path / "0.csv", tmp_path / "1.csv", tables[2], config=CONFIG).to_dict()
        == expected
    )


def test_rows_that_the_candidate_skipped_are_no_pass():
    old, new, outcomes = logs(table().drop(columns=list(FLAGS)))
    suite = md.CheckSuite("regression", "mae").with_check(max_loss_increase=0.1)
    answered = new[new.id.isin(old.id[old.plan != "pro"])]
    result = paired(old, answered, outcomes, lambda *a, **k: md.check_table(suite, *a, **k))
    assert (result.outcomes[0].status, result.overall_status) == ("pass", "inconclusive")
    assert f"{ROWS - len(answered)} of {ROWS} rows" in result.doubts[0].message


def test_other_unmatched_rows_are_counted():
    old, new, outcomes = logs(table().drop(columns=list(FLAGS)))
    report = paired(old[10:], new, outcomes[outcomes.id < 1880], config=CONFIG)
    assert (report.sample_count, report.doubts) == (ROWS - 30, ())
    assert all(any(part in note for note in report.notes) for part in ("10 more rows", "20 of 890"))


@pytest.mark.parametrize(
    ("damage", "argument", "message"),
    [
        (lambda t: pd.concat([t, t[t.id == 1005]]), "key", "repeated in candidate_table.*1005"),
        (lambda t: t.assign(id=t.id.mask(t.id < 1003)), "key", "missing in 3 of the rows"),
        (lambda t: t.assign(id=t.id.astype(str)), "key", "whole numbers in table and text in"),
        (lambda t: t.rename(columns={"id": "ids"}), "key", "no column 'id'. Did you mean 'ids'"),
        (lambda t: t.assign(id=-t.id), "candidate_table", "shares no 'id'"),
        (lambda t: t.drop(columns="score"), "candidate", "candidate_table has no column 'score'"),
    ],
)
def test_rows_that_cannot_be_paired_get_a_clear_error(damage, argument, message):
    old, new, outcomes = logs(table())
    with pytest.raises(md.InputError, match=message) as refusal:
        paired(old, damage(new), outcomes)
    assert refusal.value.argument == argument


@pytest.mark.parametrize(
    ("options", "argument", "is_type"),
    [
        ({"metric": "rsme"}, "metric", False),
        ({"target": "plan", "task": "regression"}, "target", True),
        ({"baseline": "score"}, "baseline", False),
        ({"config": 3}, "config", True),
        ({"candidate_table": X}, "candidate_table", False),
    ],
)
def test_an_input_error_carries_its_argument(options, argument, is_type):
    with pytest.raises(md.InputError) as refusal:
        md.compare_table(table(), **COLUMNS | options)
    assert (refusal.value.argument, isinstance(refusal.value, TypeError)) == (argument, is_type)
