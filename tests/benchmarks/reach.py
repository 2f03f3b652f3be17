"""Whether an all-clear's stated reach is true: plant a harm of that size, and look for it."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn import metrics

import modeldiff_nb as md

from .quality import each
from .scenarios import table

RUNS, FIRST_SEED = 5, 100
QUICK = md.ModelDiffConfig(n_bootstrap=500, n_permutations=500)
LOSSES = {
    "mae": metrics.mean_absolute_error,
    "rmse": metrics.root_mean_squared_error,
    "log_loss": lambda y, p: metrics.log_loss(y, p, labels=[False, True]),
    "accuracy": lambda y, p: 1 - metrics.accuracy_score(y, p >= 0.5),
    "recall": lambda y, p: 1 - metrics.recall_score(y, p >= 0.5),
    "roc_auc": lambda y, p: 1 - metrics.roc_auc_score(y, p),
}
# How far each model is from the best one. Near copies leave little noise but the harm's own.
KINDS = {"retrained": 0.5, "near copies": 0.05}


def is_found(metric, kind, seed, rows=8000):
    """Return whether a harm of the stated size in a tenth of the rows is found, if there is one."""
    rng = np.random.default_rng([seed, *metric.encode()])
    X, signal, noise = table(rng, rows, 8), 1.5 * rng.normal(size=rows), rng.normal(size=rows)
    X["z"] = rng.normal(size=rows)
    is_regression = metric in ("mae", "rmse")
    y = signal + rng.normal(size=rows) if is_regression else rng.random(rows) < expit(signal)
    link = np.asarray if is_regression else lambda z: expit(np.clip(z, logit(1e-9), -logit(1e-9)))
    old, new = signal + KINDS[kind] * rng.normal(size=(2, rows))
    options = {"metric": metric, "progress": False, "config": QUICK}
    if (reach := md.compare(link(old), link(new), X, y, **options).search.detectable) is None:
        return None
    inside = (X.z > X.z.quantile(0.9)).to_numpy()

    def harmed(size):  # Noise alone cannot bring a score below that of guessing.
        return link(new + inside * size * (noise if is_regression else noise - 0.2 * signal))

    def excess(size):
        before, after = (LOSSES[metric](y[inside], p[inside]) for p in (link(old), harmed(size)))
        return after - before - reach

    if excess(0) < 0 < excess(100):
        candidate = harmed(brentq(excess, 0, 100, xtol=1e-3))
        findings = md.compare(link(old), candidate, X, y, **options).regressions(True)
        frame = X.assign(baseline=link(old), candidate=candidate)
        return any(f.conditions and inside[f.mask(frame)].mean() > 0.5 for f in findings)
    return None


def table_of_reach(runs=RUNS):
    """Return the share of harms of the stated size that are found, by metric and kind of models."""
    seeds = range(FIRST_SEED, FIRST_SEED + runs)
    found = each(is_found, LOSSES, KINDS, seeds).dropna().astype(float).groupby(level=[0, 1])
    cells = found.mean().map("{:.0%}".format) + " of " + found.size().map(str)
    return pd.DataFrame(cells.unstack().loc[list(LOSSES)]).rename_axis("Metric").reset_index()
