"""Forecast panels: false alarms and coverage under shared shocks, what is named, and the cost."""

from functools import partial

import numpy as np
import pandas as pd

import modeldiff_nb as md
from tests.forecasts.cases import PAIR, backtest, broken, steps_ahead

from .speed import cost, megabytes, seconds, two_causes

CONFIG = md.ModelDiffConfig(n_bootstrap=1000, n_permutations=1000)
PANELS = {
    "100 × 28 steps, 1 cutoff, passing shocks": {"cutoffs": 1, "steps": 28, "lasting": False},
    "100 × 7 steps, 8 cutoffs": {"cutoffs": 8, "steps": 7, "every": 7},
    "100 × 4 steps, 40 overlapping cutoffs": {"cutoffs": 40, "steps": 4, "every": 1},
    "10 × 7 steps, 150 overlapping cutoffs": {"series": 10, "cutoffs": 150, "steps": 7, "every": 1},
    "100 × 28 steps, 1 cutoff": {"cutoffs": 1, "steps": 28},
}
SERIES_FACTORS, HORIZON_FACTOR = (5, 10), 3


def compared(table, history):
    rows = {"history": history, "progress": False}
    return md.compare_table(table, **PAIR, metric="mase", config=CONFIG, **rows)


def names_first(table, history, rows, factor):
    """Return whether the first finding is, by Jaccard's index, mostly the rows that were broken."""
    table = broken(table, rows, factor)
    for finding in compared(table, history).regressions(significant_only=True)[:1]:
        found = finding.mask(table)
        return (found & rows).sum() >= 0.8 * (found | rows).sum()
    return False


def outcomes(shape, seed, with_bugs):
    table, history = backtest(**{"series": 100, **shape}, seed=seed, freq="D", shared=0.5)
    report, ahead = compared(table, history), steps_ahead(table)
    found = {
        "False alarms": report.is_worse_anywhere,
        "Coverage": report.loss.difference.low <= 0 <= report.loss.difference.high,
        "Doubts": bool(report.doubts),
    }
    if with_bugs:
        late = ahead > 0.75 * ahead.max()
        found |= {
            f"Series × {factor}": names_first(table, history, table.unique_id == "s1", factor)
            for factor in SERIES_FACTORS
        }
        found[f"Horizons × {HORIZON_FACTOR}"] = names_first(table, history, late, HORIZON_FACTOR)
    return found


def shared_shocks(runs=100, runs_with_bugs=20):
    shares = {
        name: pd.DataFrame(outcomes(shape, seed, seed < runs_with_bugs) for seed in range(runs))
        .astype(float)
        .mean()
        for name, shape in PANELS.items()
    }
    return pd.DataFrame(shares).T.map("{:.0%}".format).rename_axis("Series").reset_index()


def large_panel():
    table, history = backtest(30_000, 1, 28, freq="D", lasting=False)
    table = broken(table, steps_ahead(table) > 21, HORIZON_FACTOR)
    history = history[history.ds < np.min(table.ds)]
    case = two_causes(len(table))
    usual = partial(md.compare, case.baseline, case.candidate, case.X, case.y, progress=False)
    panel = partial(md.compare_table, table, **PAIR, metric="mase", history=history, progress=False)
    against = "A default comparison of as many rows"
    return pd.DataFrame(
        [
            cost("30,000 × 28 by MASE: time", against, seconds(panel), seconds(usual)),
            cost("The same: memory", against, megabytes(panel), megabytes(usual), "MB"),
        ]
    )
