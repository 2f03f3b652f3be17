"""The figures of utilsforecast and scikit-learn, from memory and from each engine."""

import warnings

import duckdb
import numpy as np
import polars as pl
import pytest
from sklearn import metrics

import modeldiff_nb as md

from .cases import (
    LEVELS,
    PAIR,
    PINBALL,
    QUANTILES,
    QUICK,
    backtest,
    broken,
    quantile_table,
    steps_ahead,
)

with warnings.catch_warnings(action="ignore"):  # One of its docstrings has an invalid escape.
    from utilsforecast import losses

PLACES = {
    "memory": lambda table: table,
    "duckdb": duckdb.from_df,
    "polars": lambda table: pl.from_pandas(table).lazy(),
}
everywhere = pytest.mark.parametrize("placed", PLACES.values(), ids=PLACES)


def figures(row):
    return pytest.approx([row.baseline.value, row.candidate.value])


@everywhere
@pytest.mark.parametrize(
    ("metric", "season", "cutoffs"), [("mase", 1, 4), ("rmsse", 12, 4), ("rmsse", 1, 1)]
)
def test_scaled_errors(placed, metric, season, cutoffs):
    table, history = backtest(100, cutoffs, every=2)
    table = broken(table, steps_ahead(table) > 4, 4).sample(frac=0.9, random_state=0)
    if cutoffs == 1:
        table, history = table.drop(columns="cutoff"), history[history.ds < table.ds.min()]
    expected = getattr(losses, metric)(table, ["old", "new"], season, history)[["old", "new"]]
    rows = {"groups": "unique_id", "time_values": "ds", "sample_size": 1000, **PAIR}
    rows["history"] = placed(history.sample(frac=1, random_state=0))
    report = md.compare_table(placed(table), metric=f"{metric}:{season}", config=QUICK, **rows)
    assert expected.mean().tolist() == figures(report.loss)
    if cutoffs > 1:
        assert report.regressions(True)[0].description == "horizon > 4"
        assert (
            md.check_table(report.export_checks(), placed(table), **rows).overall_status == "fail"
        )


@everywhere
def test_quantiles(placed):
    table = quantile_table().assign(unique_id=0)
    report = md.compare_table(
        placed(table), **QUANTILES, metric=PINBALL, config=QUICK, sample_size=1000
    )
    models = {role: QUANTILES[role] for role in ("baseline", "candidate")}
    mean = losses.mqloss(table, models, np.array(LEVELS))[list(models)].iloc[0]
    assert mean.tolist() == figures(report.loss)
    assert (2 * mean).tolist() == figures(report.metrics["weighted_interval_score"])
    each = [metrics.mean_pinball_loss(table.y, table[f"new_q{q}"], alpha=q) for q in LEVELS]
    assert report.loss.candidate.value == pytest.approx(np.mean(each))
    ends = table.rename(
        columns=lambda name: name.replace("_q0.1", "-lo-80").replace("_q0.9", "-hi-80")
    )
    covered = losses.coverage(ends, ["old", "new"], 80)[["old", "new"]].iloc[0]
    assert covered.tolist() == figures(report.metrics["coverage"])
    assert report.regressions(True)[0].description == 'region = "north"'
    result = md.check_table(report.export_checks(), placed(table), **QUANTILES)
    assert result.overall_status == "fail"


@pytest.mark.parametrize("metric", ["mase", "rmsse"])
def test_one_series(metric):
    table, history = backtest(1, 1, 60)
    history = history[history.ds < table.ds.min()]
    expected = getattr(losses, metric)(table, ["old", "new"], 1, history)[["old", "new"]].iloc[0]
    result = md.compare_forecasts(
        table.old, table.new, table.y, metric=metric, history=history.y, n_resamples=200
    )
    assert expected.tolist() == figures(result.loss)
