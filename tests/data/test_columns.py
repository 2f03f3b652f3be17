"""Features of every kind give readable conditions that survive JSON and checks."""

import datetime as dt
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import modeldiff_nb as md
from tests.cases import HOSTILE, compare, features, findings, harmed, quick

N = 2000
RNG = np.random.default_rng(5)
STEP = RNG.integers(0, 12, N)
HIGH = STEP > 8
DAYS = pd.Series(pd.Timestamp("2024-02-28") + pd.to_timedelta(STEP, "D"))
NAMES = pd.Series(np.array(list("abcdefghijkl"))[STEP])

# Each column with the finding that it should give for the rows in HIGH.
KINDS = {
    "int": (pd.Series(STEP), "f > 8"),
    "nullable": (pd.Series(STEP, dtype="Int64").mask(STEP == 0), "f > 8"),
    "float32": (
        pd.Series(STEP / 10, dtype="float32"),
        "f > 0.81",
    ),  # A database widens 0.8 upwards.
    "infinite": (pd.Series(np.where(STEP == 11, np.inf, STEP)), "f > 8"),
    "epoch": (pd.Series(1_700_000_000 + STEP), "f > 1700000008"),
    "tiny": (pd.Series(STEP * 1e-9).round(12), "f > 8e−09"),
    "decimal": (pd.Series([Decimal(int(step)) / 2 for step in STEP]), "f > 4"),
    "sparse": (pd.Series(STEP * HIGH, dtype="Sparse[int]"), "f > 0"),
    "bool": (pd.Series(HIGH), "f = True"),
    "boolean": (pd.Series(HIGH, dtype="boolean").mask(STEP == 0), "f = True"),
    "date": (DAYS, "f > 2024-03-07"),
    "zoned": (DAYS.dt.tz_localize("Europe/Berlin"), "f > 2024-03-07 UTC+01:00"),
    "date objects": (DAYS.dt.date, "f > 2024-03-07"),
    "period": (DAYS.dt.to_period("D"), "f > 2024-03-07"),
    "duration": (pd.Series(pd.to_timedelta(STEP, "D")), "f > 8 days"),
    "time of day": (pd.Series([dt.time(hour) for hour in STEP]), 'f > "08:00:00"'),
    "intervals": (pd.Series(pd.cut(STEP, [-1, 2, 5, 8, 9, 11])), 'f > "(5, 8]"'),
    "text": (NAMES, 'f in {"j", "k", "l"}'),
    "string": (NAMES.astype("string").mask(STEP == 0), 'f in {"j", "k", "l"}'),
    "text and NaN": (NAMES.astype(object).mask(HIGH), "f is missing"),
    "mixed": (NAMES.astype(object).mask(HIGH, 101), "f = 101"),
    "bytes": (pd.Series(np.where(HIGH, b"x", b"y"), dtype=object), 'f = "x"'),
    "category": (NAMES.astype("category"), 'f in {"j", "k", "l"}'),
}


@pytest.mark.parametrize(("column", "expected"), KINDS.values(), ids=KINDS)
def test_each_kind_gives_its_rule_in_every_form(column, expected, tmp_path):
    X = pd.DataFrame({"f": column, "other": RNG.normal(size=N)})
    report = compare(X, 3 * HIGH)
    (region,) = report.regressions(significant_only=True)
    assert region.description == expected
    assert np.array_equal(region.mask(X), HIGH)
    assert list(X.query(region.to_query(), engine="python").index) == list(np.flatnonzero(HIGH))

    report.to_json(tmp_path / "report.json")
    reopened = md.load_report(tmp_path / "report.json")
    assert reopened.regressions()[0].conditions == region.conditions
    assert reopened.summary() == report.summary()
    suite = md.CheckSuite.from_json(report.export_checks().to_json())
    (outcome,) = md.evaluate_checks(suite, *harmed(X, 3 * HIGH)).outcomes
    assert (outcome.support_count, outcome.status) == (HIGH.sum(), "fail")
    assert eval(repr(region.conditions), {"Condition": md.Condition}) == region.conditions


NOON = dt.datetime(2024, 3, 1, 12)
TOKYO_NOON = NOON.replace(tzinfo=dt.timezone(dt.timedelta(hours=9)))


@pytest.mark.parametrize("dtype", [object, "category"])
@pytest.mark.parametrize("naive", [NOON, pd.Timestamp(NOON), NOON.date()])
@pytest.mark.parametrize("step", [1, -1], ids=["zoned first", "naive first"])
def test_dates_of_which_only_some_have_a_zone_are_refused(naive, step, dtype):
    dates = pd.Series([TOKYO_NOON, None, naive][::step] * 20, dtype=object)
    X = pd.DataFrame({"seen": dates.astype(dtype)})
    message = r"'seen' holds times with a zone, such as '2024-03-01 12:00:00\+09:00', and without"
    with pytest.raises(ValueError, match=message):
        compare(X, 0)
    with pytest.raises(ValueError, match=message):
        md.Condition("seen", ">", "2024-03-01").apply(X)
    with pytest.raises(ValueError, match="'time_values' holds times with a zone"):
        md.make_split(40, strategy="time", time_values=X["seen"].dropna())


def test_dates_in_several_zones_are_compared_as_instants():
    utc_noon = NOON.replace(tzinfo=dt.UTC)
    X = pd.DataFrame({"seen": pd.Series([TOKYO_NOON, None, utc_noon], dtype=object)})
    assert md.Condition("seen", ">", TOKYO_NOON).apply(X).tolist() == [False, False, True]


def test_converted_types_give_the_same_report():
    X = features()
    shift = 2 * ((X.age > 60) & (X.plan == "pro")) + 2 * X.score.isna()
    assert compare(X.convert_dtypes(), shift).to_json() == compare(X, shift).to_json()


def test_useless_columns_are_skipped_and_named_in_one_warning():
    useless = {
        "same": 1,
        "empty": np.nan,
        "user_id": np.arange(N),
        "token": [f"t{i}" for i in range(N)],
        "tags": [[step] for step in STEP],
    }
    report = compare(pd.DataFrame(useless | {"f": STEP}), 3 * HIGH)
    (warning,) = report.warnings
    assert all(repr(name) in warning for name in useless)
    assert findings(report) == ["f > 8"]


def test_a_mostly_zero_column_offers_the_cut_at_zero():
    spend = np.where(RNG.random(6000) < 0.05, RNG.lognormal(size=6000), 0)
    X = pd.DataFrame({"spend": spend})
    (region,) = compare(X, 3 * (spend > 0)).regressions(True)
    assert np.array_equal(region.mask(X), spend > 0)


def test_the_rarest_level_and_a_majority_level_are_found():
    weights = np.array([1.0] * 29 + [0.75])
    city = RNG.choice([f"c{i}" for i in range(30)], 12_000, p=weights / weights.sum())
    assert findings(compare(pd.DataFrame({"city": city}), 2 * (city == "c29"))) == ['city = "c29"']
    plan = RNG.choice(list("abcd"), 4000, p=[0.6, 0.2, 0.1, 0.1])
    assert findings(compare(pd.DataFrame({"plan": plan}), plan == "a")) == ['plan = "a"']


def test_duplicate_index_labels_work():
    X = pd.DataFrame({"f": STEP}, index=STEP % 3)
    report = compare(X, 3 * HIGH)
    assert sorted(report.rows(report.regressions()[0]).index) == sorted(STEP[HIGH] % 3)


def test_tiny_losses_are_found_and_printed_apart():
    before, after, X, y = harmed(pd.DataFrame({"f": STEP}), 3 * HIGH)
    report = md.compare_predictions(before * 1e-9, after * 1e-9, X, y * 1e-9, config=quick())
    assert findings(report) == ["f > 8"]
    assert f"→ {report.regressions()[0].candidate_mean_loss * 1e9:.2f}e−9" in report.headline


COLUMNS = st.sampled_from(
    [column for column, _ in KINDS.values()]
    + [NAMES.map(dict(zip("abcdefgh", HOSTILE, strict=True)))]
)


@settings(max_examples=30)
@given(
    st.lists(st.tuples(COLUMNS, st.sampled_from([0, 0.1, 0.9, 1])), max_size=3),
    st.sampled_from([2, 7, 40, 400]),
    st.sampled_from([0, 3]),
)
def test_any_table_gives_a_report_that_survives_saving(tmp_path, columns, n, shift):
    gaps = np.random.default_rng(n).random(n)
    X = pd.DataFrame(index=range(n))
    for name, (column, missing) in zip(HOSTILE, columns, strict=False):
        kept = column[:n].astype(object) if column.dtype == bool else column[:n]
        X[name] = kept[gaps >= missing].reindex(X.index)
    report = compare(X, shift * HIGH[:n])
    old, new, *_ = harmed(X, shift * HIGH[:n])
    X = X.assign(baseline=old, candidate=new)  # For a finding by the size of the prediction.
    text = report.to_json(tmp_path / "report.json")
    assert json.loads(text, parse_constant=pytest.fail) == report.to_dict()
    reopened = md.load_report(tmp_path / "report.json")
    assert reopened.to_json() == text
    assert reopened.to_markdown() == report.to_markdown()
    suite = md.CheckSuite.from_json(report.export_checks(report.regressions()).to_json())
    for region, saved, check in zip(
        report.regressions(), reopened.regressions(), suite.checks, strict=True
    ):
        assert np.array_equal(region.mask(X), saved.mask(X))
        assert np.array_equal(region.mask(X), check.mask(X))
