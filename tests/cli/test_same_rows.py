"""A check sees the same rows, in whatever form and order the table arrives."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import modeldiff_nb as md
from modeldiff_nb.cli import main

ROWS = 600
LABELS = ["low", "mid", "high"]
SIZES = ("S", "M", "L", "XL")
OLD, NEW = ([f"{model}_{label}" for label in LABELS] for model in ("old", "new"))

# Each slice, and its rows as pandas selects them.
SLICES = [
    (("zip", "in", ["02134", "10001"]), lambda d: d.zip.isin(["02134", "10001"])),
    (("version", "==", "1.10"), lambda d: d.version == "1.10"),
    (("region", "==", "NA"), lambda d: d.region == "NA"),
    (("store", "in", [7, 12]), lambda d: d.store.isin([7, 12])),
    (("store", "is_missing"), lambda d: d.store.isna()),
    (("member", "==", True), lambda d: d.member.fillna(False)),
    (("member", "!=", 1), lambda d: ~d.member.fillna(True)),
    (("answer", "==", "True"), lambda d: d.answer == "True"),
    (("share", "<=", 0.1 + 0.2), lambda d: d.share <= 0.1 + 0.2),
    (("when", ">", "2024-06-01"), lambda d: d.when > "2024-06-01"),
    (("when", "!=", "2024-06-01"), lambda d: d.when != "2024-06-01"),
    (("at", ">", pd.Timestamp("2024-01-05 09:00")), lambda d: d["at"] > "2024-01-05 09:00"),
    (("wait", ">", "2 days"), lambda d: d.wait > "2 days"),
    (md.Condition("size", ">", "M", order=SIZES), lambda d: d["size"] > "M"),
]


def table(seed):
    rng = np.random.default_rng(seed)

    def some(values):
        return rng.choice(np.array(values, object), ROWS)

    data = pd.DataFrame(
        {
            "zip": some(["02134", "10001", "94110"]),
            "version": some(["1.1", "1.10", "2.0"]),
            "region": some(["NA", "EU", None]),
            "store": pd.array(some([7, 12, 30, None]), "Int64"),
            "member": pd.array(some([True, False, None]), "boolean"),
            "answer": some(["True", "False"]),
            "share": rng.choice([0.3, 0.1 + 0.2, np.nextafter(0.1 + 0.2, 1)], ROWS),
            "when": rng.choice(pd.date_range("2024-05-29", periods=7), ROWS),
            "at": pd.date_range("2024-01-05", periods=ROWS, freq="2min", tz="America/Los_Angeles"),
            "wait": pd.to_timedelta(rng.integers(0, 100, ROWS), "h"),
            "size": pd.Categorical(some(SIZES), SIZES, ordered=True),
            "y": some(LABELS),
        }
    )
    is_true = data.y.to_numpy(object)[:, None] == np.array(LABELS)
    for columns, skill in [(OLD, 2), (NEW, np.where(data.zip == "94110", 4, 1)[:, None])]:
        odds = np.exp(skill * is_true + rng.normal(size=(ROWS, 3)))
        data[columns] = odds / odds.sum(axis=1, keepdims=True)
    return data


def suite_of(*conditions):
    suite = md.CheckSuite("multiclass_classification", "log_loss", labels=sorted(LABELS))
    for condition in conditions:
        suite = suite.with_check([condition], max_loss_increase=0.15)
    return suite


@pytest.fixture
def from_file(tmp_path, capsys):
    def check(suite, data, name="data.csv", old=OLD, new=NEW):
        path, checks, out = (str(tmp_path / file) for file in (name, "checks.json", "out.json"))
        (data.to_csv if name.endswith("csv") else data.to_parquet)(path)
        suite.to_json(checks)
        columns = ["--target", "y", "--baseline-pred", *old, "--candidate-pred", *new]
        code = main(["check", "--data", path, "--checks", checks, "--json", out, *columns])
        error = capsys.readouterr().err
        assert code != 3, error
        return error if code == 2 else md.CheckEvaluationResult.load(out)

    return check


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("form", ["pandas", "polars", "data.parquet", "data.csv"])
def test_every_form_and_order_gives_the_true_statuses_and_supports(from_file, form, seed):
    data, rng = table(seed), np.random.default_rng(seed)
    true_column = data.y.map(LABELS.index).to_numpy(int)
    before, after = (data[names].to_numpy()[range(ROWS), true_column] for names in (OLD, NEW))
    delta = np.log(before / after)
    rows = [np.asarray(select(data), bool) for _, select in SLICES]
    expected = [("fail" if delta[r].mean() > 0.15 else "pass", r.sum()) for r in rows]

    suite = suite_of(*(condition for condition, _ in SLICES))
    data = data.iloc[rng.permutation(ROWS), rng.permutation(data.shape[1])]
    old, new = rng.permutation(OLD).tolist(), rng.permutation(NEW).tolist()
    if form.startswith("data."):
        result = from_file(suite, data, form, old, new)
    else:
        data = pl.from_pandas(data) if form == "polars" else data
        result = md.evaluate_checks(suite, data[old], data[new], data, data["y"])
    assert [(outcome.status, outcome.support_count) for outcome in result.outcomes] == expected
    assert not result.doubts


def test_a_code_that_a_spreadsheet_shortened_is_a_doubt_that_names_it(from_file):
    data = table(0)
    result = from_file(suite_of(SLICES[0][0]), data.assign(zip=data.zip.astype(int)))
    assert any("'02134'" in doubt.message for doubt in result.doubts)


def test_a_time_without_a_zone_is_refused_where_the_offsets_differ(from_file):
    data = table(0)
    data["at"] = pd.date_range("2024-03-01", periods=ROWS, freq="h", tz="America/Los_Angeles")
    zoned, zoneless = (("at", ">", f"2024-03-12 09:00{zone}") for zone in ("-07:00", ""))
    refusal = from_file(suite_of(zoned, zoneless), data)
    assert "several offsets" in refusal
    assert suite_of(zoneless).checks[0].id in refusal
    (from_csv,) = from_file(suite_of(zoned), data).outcomes
    (from_parquet,) = from_file(suite_of(zoneless), data, "data.parquet").outcomes
    assert (
        from_csv.support_count
        == from_parquet.support_count
        == (data["at"] > "2024-03-12 09:00").sum()
    )


def test_a_threshold_on_levels_of_unknown_order_is_refused(from_file):
    suite = suite_of(("size", ">", "M"))
    assert "in which order the levels of 'size' are" in from_file(suite, table(0))
    (outcome,) = from_file(suite, table(0), "data.parquet").outcomes
    assert outcome.support_count == (table(0)["size"] > "M").sum()


def test_a_level_beyond_the_saved_order_is_never_left_out_silently(from_file):
    data = table(0)
    data["size"] = data["size"].astype(object).mask(data.index % 9 == 0, "XXL")
    result = from_file(suite_of(SLICES[-1][0]), data)
    assert "'XXL'" in (result if isinstance(result, str) else " ".join(map(str, result.doubts)))


def test_a_word_that_may_mean_missing_is_a_doubt_where_that_matters(from_file):
    doubts = from_file(suite_of(("region", "is_missing")), table(0)).doubts
    # The suite passes, though this table's candidate is far less accurate.
    assert [doubt.kind for doubt in doubts] == ["input", "metrics_disagree"]
    assert "'NA', which is read as a level" in doubts[0].message
