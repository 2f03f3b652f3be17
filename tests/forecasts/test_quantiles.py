import numpy as np
import pytest

import modeldiff_nb as md
from modeldiff_nb.cli import main

from .cases import LEVELS, PINBALL, QUANTILES, QUICK, quantile_table

TABLE = quantile_table()
OLD, NEW = (TABLE[QUANTILES[role]] for role in ("baseline", "candidate"))


def compared(candidate, metric=PINBALL, baseline=OLD):
    return md.compare(baseline, candidate, None, TABLE.y, metric=metric, config=QUICK)


@pytest.fixture(scope="module")
def report():
    return md.compare_table(TABLE, **QUANTILES, metric=PINBALL, config=QUICK)


def test_harm_in_the_tails_alone_is_found_checked_and_saved(report, tmp_path):
    assert [r.description for r in report.regressions(True)] == ['region = "north"']
    assert not report.identical
    assert not report.doubts
    assert report.metrics["coverage"].ideal == 0.8
    assert report.metrics["coverage"].verdict == "worse"
    assert "candidate_q0.9" in report.rows(report.regressions()[0])
    report.to_json(tmp_path / "report.json")
    assert md.load_report(tmp_path / "report.json").summary() == report.summary()
    assert "Weighted interval score" in report.to_html()
    fresh = quantile_table(seed=1)
    assert md.check_table(report.export_checks(), fresh, **QUANTILES).overall_status == "fail"


def test_a_check_may_name_one_level_or_any_move(report):
    def status(metric):
        suite = md.CheckSuite("regression", PINBALL, [md.SavedCheck(metric=metric)])
        return md.check_table(suite, TABLE, **QUANTILES).outcomes[0].status

    metrics = "pinball:0.5", "mae", "pinball:0.9", "mismatch_rate:1e-6"
    assert list(map(status, metrics)) == ["pass", "pass", "fail", "fail"]
    with pytest.raises(md.InputError, match=r"no quantile at 0\.8"):
        status("pinball:0.8")


def test_the_coverage_plot_has_each_level(report):
    points = report.plot_calibration().data.query("model == 'candidate'")
    assert points.predicted.tolist() == list(LEVELS)
    assert points.observed.tolist() == pytest.approx(NEW.ge(TABLE.y, axis=0).mean().tolist())


def test_crossings_are_counted_and_scored_as_they_are():
    crossed = NEW.to_numpy(copy=True)
    crossed[:300] = crossed[:300, ::-1]
    row = compared(crossed).metrics["crossings"]
    assert (row.baseline.value, row.candidate.value, row.verdict) == (0, 0.1, "worse")


@pytest.mark.parametrize(
    "names",
    [
        ["0.9", "0.1", "0.5"],
        ["v2_p90", "v2_p10", "v2_p50"],
        ["q900", "q100", "q500"],
        ["ETS-hi-80", "ETS-lo-80", "ETS"],
    ],
)
def test_names_settle_the_order_of_columns(report, names):
    shuffled = NEW.iloc[:, [2, 0, 1]].set_axis(names, axis=1)
    assert compared(shuffled).loss.candidate.value == pytest.approx(report.loss.candidate.value)


@pytest.mark.parametrize(
    ("candidate", "message"),
    [
        (NEW.iloc[:, :2], "2 columns"),
        (NEW.iloc[:, 1], "1 column,"),
        (NEW.set_axis(["q0.05", "q0.5", "q0.95"], axis=1), "other levels"),
        (NEW.set_axis(["m-lo-90", "m", "m-hi-90"], axis=1), "other levels"),
        (NEW.to_numpy()[:, ::-1], "lies above"),
    ],
)
def test_columns_that_do_not_match_the_levels_are_refused(candidate, message):
    with pytest.raises(md.InputError, match=message) as refusal:
        compared(candidate)
    assert refusal.value.argument == "candidate"


def test_levels_that_are_left_out_are_no_features():
    table = TABLE.assign(**{"old_q0.01": (TABLE["old_q0.1"] - 15).clip(0)})
    report = md.compare_table(table, **QUANTILES, metric=PINBALL, config=QUICK)
    assert report.search.skipped == {"old_q0.01": "another forecast"}


def test_a_median_that_is_always_zero_is_no_constant_model():
    sparse = (NEW - 5).clip(0).assign(**{"new_q0.1": 0.0, "new_q0.5": 0.0})
    assert "a constant candidate" not in [doubt.subject for doubt in compared(sparse).doubts]


def test_the_size_of_the_prediction_is_that_of_the_medians():
    finding = compared(OLD.clip(upper=16).set_axis(list(NEW), axis=1)).regressions(True)[0]
    assert finding.description.startswith("prediction >")
    assert "old_q0.5" in finding.to_query()


def test_a_repeated_level_is_refused():
    with pytest.raises(md.InputError, match="different ones"):
        compared(NEW, "pinball:0.1,0.1,0.9")


def test_the_command_suggests_a_suite_that_passes_on_fresh_rows(tmp_path):
    def flags(seed):
        table = quantile_table(seed=seed)
        noise = np.random.default_rng(seed).normal(0, 0.05, (len(table), 1))
        table[list(NEW)] = table[list(OLD)].to_numpy() + noise
        table.to_csv(path := tmp_path / f"{seed}.csv", index=False)
        return ["--data", str(path), "--target", "y", "--baseline", *OLD, "--candidate-pred", *NEW]

    suite = str(tmp_path / "suite.json")
    assert main(["compare", *flags(0), "--metric", PINBALL, "--suggest-checks", suite]) == 0
    assert main(["check", *flags(1), "--checks", suite]) == 0


def test_one_series_of_quantiles(report):
    result = md.compare_forecasts(OLD, NEW, TABLE.y, metric=PINBALL, n_resamples=200)
    assert result.loss.candidate.value == pytest.approx(report.loss.candidate.value)
