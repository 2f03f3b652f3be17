"""Forecasts, folds and seeds."""

import json

import numpy as np
import pandas as pd
import pytest

import modeldiff_nb as md

RNG = np.random.default_rng(0)
Y = np.cumsum(RNG.normal(size=400))
GOOD, POOR = Y + RNG.normal(0, 0.5, 400), Y + RNG.normal(0, 1.5, 400)
DAYS = pd.date_range("2024-01-01", periods=400)


def test_errors_get_block_intervals_and_the_gap_diebold_mariano():
    result = md.compare_forecasts(POOR, GOOD, Y, horizon=3, metric="mse")
    assert result.candidate.value == pytest.approx(np.mean((GOOD - Y) ** 2))
    assert "moving-block" in result.difference.method
    expected = md.stats.diebold_mariano_test(POOR - Y, GOOD - Y, horizon=3)
    assert (result.test.statistic, result.test.p_value) == pytest.approx(
        (expected.statistic, expected.p_value)
    )
    assert (result.verdict, md.compare_forecasts(GOOD, POOR, Y).verdict) == ("better", "worse")


def test_the_rmse_gap_is_the_gap_between_the_roots():
    result = md.compare_forecasts(POOR, GOOD, Y, metric="rmse")
    roots = [np.sqrt(np.mean((p - Y) ** 2)) for p in (POOR, GOOD)]
    assert (result.baseline.value, result.difference.value) == pytest.approx(
        (roots[0], roots[1] - roots[0])
    )


def test_the_flat_forecast_is_the_value_a_horizon_earlier_in_any_row_order():
    order = RNG.permutation(400)
    result = md.compare_forecasts(None, GOOD[order], Y[order], horizon=7, time_values=DAYS[order])
    assert result.baseline.value == pytest.approx(np.abs(Y[7:] - Y[:-7]).mean())
    assert result.candidate.value == pytest.approx(np.abs(GOOD - Y)[7:].mean())
    assert "first 7 rows" in result.warnings[0]


def test_four_origins_get_the_sign_test_and_say_how_little_they_can_show():
    result = md.compare_forecasts(GOOD, POOR, Y, horizon=100, origins=np.arange(400) // 100)
    assert (result.test.p_value, result.test.smallest_p, result.verdict) == (
        0.125,
        0.125,
        "inconclusive",
    )
    assert "no less than 0.125" in result.headline
    assert result.difference.low is None


def test_a_long_rolling_origin_has_power_and_its_flat_forecast_is_the_last_known_value():
    origins = np.repeat(np.arange(395), 5)
    days = origins + np.tile(np.arange(5), 395)
    result = md.compare_forecasts(
        None, GOOD[days], Y[days], 5, time_values=DAYS[days], origins=origins
    )
    assert result.baseline.value == pytest.approx(
        np.abs(Y[days] - Y[origins - 1])[origins > 0].mean()
    )
    assert (result.step_count, result.verdict) == (394, "better")
    assert result.test.method.startswith("Diebold–Mariano")


def test_a_flat_forecast_that_y_does_not_hold_must_be_passed():
    kept = np.arange(400) % 100 < 10
    options = {"horizon": 10, "time_values": DAYS[kept], "origins": np.arange(400)[kept] // 100}
    with pytest.raises(ValueError, match="Pass the last value known at each origin"):
        md.compare_forecasts(None, GOOD[kept], Y[kept], **options)


def test_a_horizon_past_the_errors_names_both_numbers():
    with pytest.raises(ValueError, match=r"horizon is 21, .* only 20"):
        md.compare_forecasts(POOR[:20], GOOD[:20], Y[:20], horizon=21)


def test_equal_forecasts_have_p_one():
    result = md.compare_forecasts(GOOD, GOOD, Y)
    assert (result.test.p_value, result.verdict) == (1, "inconclusive")


SCORES = np.array([0.80, 0.82, 0.79, 0.85, 0.81]), np.array([0.86, 0.87, 0.86, 0.90, 0.88])


def test_folds_get_the_corrected_t_test_in_either_direction():
    result = md.compare_folds(*SCORES, n_train=80, n_test=20, fold_seed=4)
    assert result.test == md.stats.corrected_t_test(SCORES[1] - SCORES[0], 80, 20)
    assert (result.verdict, result.candidate_wins) == ("better", 5)
    assert md.compare_folds(*SCORES, 80, 20, greater_is_better=False).verdict == "worse"
    assert "Fold seed: 4" in result.summary()
    with pytest.raises(ValueError, match="candidate_scores has NaN"):
        md.compare_folds(SCORES[0], [1, 1, np.nan, 1, 1], 80, 20)


def test_seeds_are_a_spread_and_never_an_interval():
    result = md.compare_seeds([1, 2, 3], [2, 2, 1], seeds=[7, 8, 9], greater_is_better=False)
    assert (result.candidate_wins, result.baseline_wins, result.ties) == (1, 1, 1)
    assert (result.difference_spread.minimum, result.difference_spread.maximum) == (-2, 1)
    assert "7, 8, 9" in result.summary()
    assert not any(word in result.summary() for word in ("interval", "CI"))


@pytest.mark.parametrize(
    "result",
    [
        md.compare_forecasts(POOR, GOOD, Y, time_values=DAYS),
        md.compare_folds(*SCORES, 80, 20),
        md.compare_seeds([1], [1]),
    ],
    ids=lambda result: type(result).__name__,
)
def test_each_has_the_same_views_and_reopens(result, tmp_path):
    assert result.summary().startswith(result.headline)
    assert "Methods and seeds" in result._repr_html_()
    assert result.to_html().startswith("<!doctype html>")
    assert result.plot().to_dict()["mark"]["type"] == "line"
    assert json.loads(result.to_json(tmp_path / "r.json"))["headline"] == result.headline
    assert md.load_report(tmp_path / "r.json") == result


def test_a_ratio_is_the_ratio_of_the_totals():
    result = md.compare_forecasts(POOR + 100, GOOD + 100, Y + 100, metric="wape")
    before, after = (np.abs(p - Y).sum() / np.abs(Y + 100).sum() for p in (POOR, GOOD))
    assert (result.baseline.value, result.candidate.value) == pytest.approx((before, after))
    assert result.difference.low < after - before < result.difference.high < 0
    assert np.mean([period.candidate for period in result.periods]) == pytest.approx(after, 0.1)
    with pytest.raises(ValueError, match="undefined on these rows"):
        md.compare_forecasts(POOR, GOOD, 0 * Y, metric="wape")


CHANCE = np.random.default_rng(1).random(400)
RAIN = np.random.default_rng(2).random(400) < CHANCE


@pytest.mark.parametrize("y", [RAIN, RAIN * 1.0, np.where(RAIN, "yes", "no")])
def test_probabilities_get_a_proper_score(y):
    bold = np.clip(3 * CHANCE - 1, 0.01, 0.99)
    result = md.compare_forecasts(CHANCE, bold, y)
    assert (result.metric, result.verdict) == ("brier", "worse")
    assert result.candidate.value == pytest.approx(np.mean((bold - RAIN) ** 2))
    logged = md.compare_forecasts(CHANCE, bold, y, metric="log_loss")
    assert logged.candidate.value == pytest.approx(-np.log(np.where(RAIN, bold, 1 - bold)).mean())


@pytest.mark.parametrize("origins", [None, np.arange(400) // 40])
def test_a_score_is_shown_as_a_score(origins):
    result = md.compare_forecasts(CHANCE, CHANCE**3, RAIN, metric="recall", origins=origins)
    before, after = (np.mean(p[RAIN] >= 0.5) for p in (CHANCE, CHANCE**3))
    assert (result.baseline.value, result.difference.value) == pytest.approx(
        (before, after - before)
    )
    assert result.verdict == "worse"


@pytest.mark.parametrize(
    "index", [DAYS, DAYS.to_period(), DAYS.date, pd.MultiIndex.from_product([["shop"], DAYS])]
)
def test_dates_in_an_index_give_the_order(index):
    order = np.random.default_rng(0).permutation(400)
    result = md.compare_forecasts(None, POOR[order], pd.Series(Y, index).iloc[order])
    assert result.loss == md.compare_forecasts(None, POOR, Y, time_values=DAYS).loss
    assert result.verdict == "worse"


def test_outcomes_in_another_order_are_a_doubt(tmp_path):
    assert md.compare_forecasts(POOR, GOOD, Y).doubts == ()
    result = md.compare_forecasts(POOR, GOOD, np.random.default_rng(0).permutation(Y))
    assert "both models lose to a constant" in result.headline
    result.to_json(tmp_path / "r.json")
    assert md.load_report(tmp_path / "r.json") == result
