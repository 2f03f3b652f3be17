"""Tables, and the comparisons with memory that every engine must pass."""

import datetime as dt
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import strategies as st

import modeldiff_nb as md

COLUMNS = {"target": "y", "baseline": "old", "candidate": "new"}
QUICK = md.ModelDiffConfig(n_bootstrap=300, n_permutations=300, max_regions=2)
POLICY = md.CheckDecisionPolicy(n_bootstrap=100)
TEXTS = ["pro", "O'Brien", 'say "hi"', "back\\slash", "end\\", "\\'; --", "ü%_", "", "${x}"]
AWKWARD = 'a.b `c` "d" \\e'


def scored(task, rows=4000, seed=0):
    """Return a table in which the candidate is worse where `plan` is "pro"."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "x": rng.normal(size=rows),
            "plan": rng.choice(["basic", "free", "pro"], rows),
            "user": rng.integers(0, 120, rows),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 200, rows), "D"),
            "w": rng.exponential(size=rows),
        }
    )
    signal = rng.normal(size=rows)
    moved = signal + 0.05 * rng.normal(size=rows) + 2 * (table["plan"] == "pro").to_numpy()
    if task == "regression":
        y = rng.poisson(np.exp(signal / 2)) + 1.0
        return table.assign(y=y, old=np.exp(signal / 2) + 1, new=np.exp(moved / 2) + 1)
    if task == "binary":
        old, new = (1 / (1 + np.exp(-z)) for z in (signal, moved))
        return table.assign(y=np.where(rng.random(rows) < old, "yes", "no"), old=old, new=new)
    table["y"] = np.array(["a", "b", "c"])[np.digitize(signal + rng.normal(size=rows), [-1, 1])]
    for name, z in {"old": signal, "new": moved}.items():
        odds = np.exp(np.outer(z, [1, -1, 0]))
        table[[f"{name}_{label}" for label in "cab"]] = odds / odds.sum(axis=1, keepdims=True)
    return table


def folder_of(table, path, files=3):
    path.mkdir(exist_ok=True)
    for i in range(files):
        table.iloc[i::files].to_parquet(path / f"part-{i}.parquet", index=False)
    return path


def columns_of(task):
    if task != "multiclass":
        return COLUMNS
    return {"target": "y"} | {
        role: [f"{name}_{label}" for label in "cab"]
        for role, name in {"baseline": "old", "candidate": "new"}.items()
    }


def mixed(rows=300):
    """Return an Arrow table of the types, values and names on which engines differ."""
    rng = np.random.default_rng(0)
    moments = [dt.datetime(2024, 3, 31, hour, 30) for hour in (0, 1, 3)]
    kinds = {
        AWKWARD: ([-1.5, 0.0, 0.1, np.nan, np.inf], pa.float64()),
        "single": ([0.1, 0.7, -0.3, np.nan], pa.float32()),
        "select": ([-3, 0, 100], pa.int8()),
        "flag": ([True, False], pa.bool_()),
        "text": (TEXTS, pa.string()),
        "day": ([dt.date(1969, 12, 31), dt.date(2024, 3, 31)], pa.date32()),
        "naive": (moments, pa.timestamp("us")),
        "zoned": (moments, pa.timestamp("us", "Europe/Berlin")),
        "wait": ([dt.timedelta(seconds=s) for s in (-1.5, 60, 90000)], pa.duration("us")),
    }
    columns = {
        name: pa.array([[*values, None][i] for i in rng.integers(0, len(values) + 1, rows)], kind)
        for name, (values, kind) in kinds.items()
    }
    return pa.table(columns | {name: rng.normal(size=rows) for name in COLUMNS.values()})


def rules(frame):
    """Return a strategy for rules on a frame's own values, which lie on every boundary."""

    def values(name):
        found = frame[name].dropna().unique().tolist()
        return [round(v, 4) if isinstance(v, float) else v for v in found if v != np.inf]

    @st.composite
    def condition(draw):
        name = draw(st.sampled_from([name for name in frame if name not in COLUMNS.values()]))
        ordering = [] if name in ("text", "flag") else ["<", "<=", ">", ">="]
        others = ["==", "!=", "in", "not_in", "is_missing", "is_present"]
        operator, value = draw(st.sampled_from(ordering + others)), st.sampled_from(values(name))
        if operator.endswith("in"):
            value = st.lists(value, min_size=1, max_size=3)
        return md.Condition(name, operator, None if operator.startswith("is_") else draw(value))

    return st.lists(condition(), min_size=1, max_size=2)


def suite_of(task, metric, slices, metrics=(None,)):
    checks = [
        md.SavedCheck(
            check_id=f"c{i}_{j}", name=f"c{i}_{j}", conditions=rule, metric=own, min_samples=1
        )
        for i, rule in enumerate(slices)
        for j, own in enumerate(metrics)
    ]
    task = task if task == "regression" else f"{task}_classification"
    return replace(md.CheckSuite(task, metric, tuple(checks)), decision_policy=POLICY)


def assert_same_outcomes(suite, in_engine, in_memory, **columns):
    ours, expected = (md.check_table(suite, table, **columns) for table in (in_engine, in_memory))
    assert ours.sample_count == expected.sample_count
    for found, wanted in zip(ours.outcomes, expected.outcomes, strict=True):
        assert found.support_count == wanted.support_count, found.description
        for name in ("baseline_mean_loss", "candidate_mean_loss", "loss_delta"):
            assert getattr(found, name) == pytest.approx(getattr(wanted, name), abs=1e-10), found
    return ours


PAIRED = {"key": ["id", "at"], "target": "y", "baseline": "score", "candidate": "score"}


def logs(rows=3000, skipped=30):
    """Return two logs of predictions and a table of outcomes, each in its own order."""
    table, places = scored("binary", rows), np.arange(rows)
    table["id"], table["at"] = (
        places // 2,
        pd.to_datetime("2024-03-30") + pd.to_timedelta(places % 2, "D"),
    )
    parts = {
        "table": table[["id", "at", "x", "plan"]].assign(score=table["old"]),
        "candidate_table": table[["id", "at"]].assign(score=table["new"])[skipped:],
        "target_table": table[["at", "id", "y", "day"]][: rows - skipped],
    }
    return {
        name: part.sample(frac=1, random_state=seed, ignore_index=True)
        for seed, (name, part) in enumerate(parts.items())
    }


def paired_check(tables):
    slices = [[("plan", "==", "pro")], [("day", ">", pd.Timestamp("2024-03-01"))]]
    return md.check_table(suite_of("binary", "log_loss", slices), **tables, **PAIRED)


def assert_paired_as_in_memory(tables):
    ours, exact = paired_check(tables), paired_check(logs())
    assert ours.sample_count == exact.sample_count == 2940
    for found, wanted in zip(ours.outcomes, exact.outcomes, strict=True):
        assert found.support_count == wanted.support_count
        assert found.loss_delta == pytest.approx(wanted.loss_delta)
    report = md.compare_table(**tables, **PAIRED, sample_size=2000, config=QUICK)
    assert report.regressions(significant_only=True)[0].description == 'plan = "pro"'
    for doubt in (ours.doubts[0], report.doubts[0]):
        assert doubt == exact.doubts[0]
        assert (doubt.subject, doubt.size) == (
            "rows that the candidate skipped",
            pytest.approx(0.01),
        )
