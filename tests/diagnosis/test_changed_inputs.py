"""The candidate's own table: what differs in it, and conditions and checks on that."""

import numpy as np
import pandas as pd
import pytest

import modeldiff_nb as md
from modeldiff_nb.cli import main

from .cases import ROWS, compare, damaged, days, first, model, outcomes, table

X = table()
RANDOM, SHOP = np.random.default_rng(7).random(ROWS) < 0.15, X.shop == "b"
STALE = damaged(X, "size", X["size"].to_numpy()[::-1], RANDOM)


def changes(before, after):
    """Return `input_changes` for one column, beside another that stays."""
    frames = [pd.DataFrame({"same": X.age, "own": values}) for values in (before, after)]
    return compare(frames[0], model(X) + 1e-3, None, model(X), candidate_X=frames[1]).input_changes


def test_a_stale_join_is_one_finding_and_one_check(tmp_path):
    report = compare(X, model, candidate_X=STALE)
    (finding,) = report.regressions(significant_only=True)
    assert finding.description == "size changed"
    assert finding.suspect.description == "size changed here (other values)."
    assert set(report.rows(finding).index) == set(X.index[X["size"] != STALE["size"]])
    assert report.input_changes.loc["size", "where"] == "scattered rows"

    report.export_checks().to_json(path := tmp_path / "checks.json")
    y = outcomes(X)
    assert md.evaluate_checks(path, model, model, X, y, candidate_X=STALE).overall_status == "fail"
    mended = md.evaluate_checks(path, model, lambda X: model(X) + 1e-4, X, y, candidate_X=X)
    assert mended.overall_status == "pass"
    assert mended.outcomes[0].explanation == "No row has this change."
    assert "1 of 1 check passed" in mended.to_html()
    for lacking in (None, X.drop(columns="size")):
        with pytest.raises(md.InputError, match="candidate_X"):
            md.evaluate_checks(path, model(X), model(STALE), X, y, candidate_X=lacking)


@pytest.mark.parametrize("y", ["outcomes", None])
def test_the_harmful_change_is_first_among_harmless_ones(y, tmp_path):
    before = X.assign(unit=X.age * 2.5, note=X.age % 7, gone=1)
    after = damaged(before, "size", X["size"] * 10, SHOP).drop(columns="gone")
    after = after.assign(unit=after.unit * 100, note=after.note + SHOP, new=0)
    report = compare(before, model, y, candidate_X=after)
    frame = report.input_changes
    assert frame.index[0] == first(report).suspect.feature == "size"
    assert frame.loc["size"].tolist()[:3] == [SHOP.mean(), "× 10", 'shop = "b"']
    assert frame.loc["size", "delta"] > 20
    assert frame.change[["unit", "note", "gone", "new"]].tolist() == [
        "× 100",
        "+ 1",
        "only the baseline has it",
        "only the candidate has it",
    ]
    assert "× 10" in report.headline
    assert "Inputs that changed" in report.summary()
    report.to_json(tmp_path / "report.json")
    pd.testing.assert_frame_equal(md.load_report(tmp_path / "report.json").input_changes, frame)


def test_columns_that_changed_in_all_rows_are_told_apart():
    before = X.assign(unit=X.age * 2.5 + X["size"] % 1)[["unit", *X]]
    report = compare(before, model, candidate_X=before.assign(unit=-1, plan="plus"))
    assert report.input_changes.index.tolist() == ["plan", "unit"]
    assert first(report).suspect.feature == "plan"


def test_a_harmless_change_is_not_blamed_for_another_harm():
    before = X.assign(unit=np.arange(ROWS) % 97)
    report = compare(before, model(X) + 2 * SHOP, candidate_X=before.assign(unit=-1))
    assert first(report).suspect is None


def test_types_and_rounding_are_no_change():
    at = days() + pd.to_timedelta(X["size"], "s")
    pairs = [
        (X.score, X.score.astype("float32")),
        (X.score, X.score.round(2)),
        (X.score.round(1), X.score),
        (X.age, X.age.astype("Float64")),
        (X.age, X.age.astype(str)),
        (X.age + X["size"] / 11, X.age),
        (X.plan, X.plan.astype("category")),
        (X.age.astype("category"), X.age / 1),
        (SHOP, SHOP.astype(int)),
        (SHOP.astype(int), SHOP),
        (at, at.dt.floor("s").astype("datetime64[s]")),
        (at, at.astype(str)),
        (days().astype(str), days()),
    ]
    before, after = (
        pd.concat(side, axis=1, ignore_index=True) for side in zip(*pairs, strict=True)
    )
    report = compare(before, model(X) + 1e-3, None, model(X), candidate_X=after)
    assert report.input_changes.empty
    assert "No column that both models have differs" in report.summary()


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (X["size"], X["size"].mask(RANDOM), "now missing"),
        (X.score, X.score.fillna(0), "no longer missing"),
        (X["size"] / 100, X["size"].mask(RANDOM, 0) / 100, "stuck at 0"),
        (X["size"] / 10, (X["size"] / 10).round(), "other values"),
        (X.age, X.age - RANDOM, "− 1"),
        (X.age + 10**9, X.age + 10**9 + RANDOM, "+ 1"),
        (X["size"] * 1e300, X["size"] * 2e300, "× 2"),
        (X.plan, X.plan.str.upper(), "recoded"),
        (X.plan, X.plan.mask(RANDOM, "unknown"), 'stuck at "unknown"'),
        (days(), days() + pd.Timedelta(days=1), "+ 1 days"),
    ],
)
def test_how_a_column_differs(before, after, words):
    assert changes(before, after).change.to_dict() == {"own": words}


@pytest.mark.parametrize(
    ("served", "words"),
    [
        (X[:100], "100"),
        (X[::-1], "another order"),
        (X[::-1].reset_index(drop=True), "another order"),
        (X.set_axis(["a"] * 5, axis=1), "candidate_X has duplicate"),
    ],
)
def test_rows_that_cannot_be_paired_are_refused(served, words):
    with pytest.raises(md.InputError, match=words) as error:
        compare(X, model(X), candidate_X=served)
    assert "candidate_X" in str(error.value)


def test_what_has_no_rows_to_pair_is_refused():
    y = outcomes(X)
    with pytest.raises(md.InputError, match="X, which is None"):
        md.compare(model(X), model(STALE), None, y, candidate_X=STALE)
    with pytest.raises(md.InputError, match="whole queries"):
        md.compare(model, model, X, y > 0, "ranking", groups=X.index // 10, candidate_X=STALE)


def test_a_candidate_table_from_python_and_the_command(tmp_path, capsys, monkeypatch):
    old = X.assign(id=X.index, y=outcomes(X), p=model(X))
    new = STALE.assign(id=X.index, p=model(STALE), fresh=1)[::-1]
    options = {"target": "y", "key": "id", "exclude": ["p"], "progress": False}
    report = md.compare_table(old, baseline=model, candidate=model, candidate_table=new, **options)
    assert first(report).description == "size changed"
    assert report.input_changes.index.tolist() == ["size", "fresh"]

    monkeypatch.chdir(tmp_path)
    old.to_csv("old.csv", index=False)
    new.to_csv("new.csv", index=False)
    flags = "--data old.csv --candidate-data new.csv --key id --target y"
    flags += " --baseline-pred p --candidate-pred p"
    main(f"compare {flags} --export-checks checks.json".split())
    assert "Worse where size changed" in " ".join(capsys.readouterr().out.split())
    assert main(f"check --checks checks.json {flags}".split()) == 1
    X.assign(id=X.index, p=model(X) + 1e-4).to_csv("new.csv", index=False)
    assert main(f"check --checks checks.json {flags}".split()) == 0
