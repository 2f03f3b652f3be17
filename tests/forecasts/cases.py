"""Backtests in the layout of StatsForecast's cross-validation."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

import modeldiff_nb as md

QUICK = md.ModelDiffConfig(n_bootstrap=300, n_permutations=300)
PAIR = {"target": "y", "baseline": "old", "candidate": "new"}
LEVELS, PINBALL = (0.1, 0.5, 0.9), "pinball:0.1,0.5,0.9"
QUANTILES = {"target": "y"} | {
    role: [f"{PAIR[role]}_q{level}" for level in LEVELS] for role in ("baseline", "candidate")
}


def quantile_table(rows=3000, seed=0):
    """Return forecasts whose medians agree. The candidate is too sure of itself in the north."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"region": rng.choice(["east", "north", "south", "west"], rows)})
    middle = rng.uniform(0, 20, rows)
    table["y"] = middle + rng.normal(size=rows)
    for level in LEVELS:
        table[f"old_q{level}"] = middle + ndtri(level)
        table[f"new_q{level}"] = middle + ndtri(level) * np.where(table.region == "north", 0.1, 1)
    return table


def backtest(series=40, cutoffs=4, steps=6, every=6, seed=0, freq="MS", shared=0.0, lasting=True):
    """Return two equally good models' forecasts of series of many sizes, and all outcomes.

    Errors are shocks that are partly `shared` by all series. `lasting` ones add up over a window.
    """
    rng = np.random.default_rng(seed)
    length = 24 + (cutoffs - 1) * every + steps
    dates = pd.date_range("2015-01-01", periods=length, freq=freq)
    names, sizes = np.array([f"s{i}" for i in range(series)]), np.geomspace(1, 1e4, series)
    y = sizes[:, None] * (100 + rng.normal(size=(series, length)).cumsum(axis=1))
    which, window, step = np.indices((series, cutoffs, steps)).reshape(3, -1)
    cutoff = 23 + window * every
    time = cutoff + step + 1
    table = pd.DataFrame(
        {"unique_id": names[which], "ds": dates[time], "cutoff": dates[cutoff], "y": y[which, time]}
    )
    for model in ("old", "new"):
        shocks = rng.normal(size=y.shape) + shared * rng.normal(size=length)
        walk = shocks.cumsum(axis=1)
        errors = walk[which, time] - walk[which, cutoff] if lasting else shocks[which, time]
        table[model] = table.y + sizes[which] * errors
    history = {"unique_id": names.repeat(length), "ds": np.tile(dates, series), "y": y.ravel()}
    return table, pd.DataFrame(history)


def broken(table, rows, factor):
    """Return the table with the candidate's errors so many times as large in some rows."""
    return table.assign(new=table.new.mask(rows, table.y + factor * (table.new - table.y)))


def steps_ahead(table):
    return table.groupby(["unique_id", "cutoff"]).cumcount() + 1
