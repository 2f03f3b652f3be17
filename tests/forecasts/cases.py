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
