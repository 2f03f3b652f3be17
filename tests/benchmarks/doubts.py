"""Whether doubts come where certainty is not earned, and stay away from clean data."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

import modeldiff_nb as md

from .quality import NULL_RUNS, OURS, compare, each, significant
from .scenarios import Case, null, table

CLEAN = ("independent", "accuracy", "skewed")
MISLEADING = (
    "0.1% positives",
    "lognormal losses",
    "every row twice",
    "every row five times",
    "hourly rows, random split",
)


def misleading(name, seed):
    """Return a case with equal expected losses, in which ordinary intervals run narrow."""
    rng = np.random.default_rng(seed)
    if name == "0.1% positives":
        rate, low = 0.001, 0.0005
        highs = np.linspace(0.0011, 0.003, 10_000)
        expected = -(rate * np.log([low, *highs]) + (1 - rate) * np.log1p(-np.array([low, *highs])))
        high = highs[np.abs(expected[1:] - expected[0]).argmin()]
        before, after = np.array([[low], [high]]) * rng.lognormal(0, 0.02, (2, 3000))
        y = (rng.random(3000) < rate) * 1
        return Case(table(rng, 3000, 10), y, before, after, "binary_classification", "log_loss")
    if name == "lognormal losses":
        y = rng.normal(size=1000)
        errors = np.exp(2), rng.lognormal(0, 2, 1000)
        return Case(table(rng, 1000, 10), y, y + errors[0], y + errors[1], "regression", "mae")
    if name == "hourly rows, random split":
        y, errors = rng.normal(size=2000), lfilter([1], [1, -0.9], rng.normal(size=(2, 2000)))
        return Case(table(rng, 2000, 10), y, *(y + errors), "regression", "mae")
    case = null("independent", seed, 1000)
    rows = rng.permutation(np.repeat(np.arange(1000), 2 if name == "every row twice" else 5))
    X = case.X.iloc[rows].reset_index(drop=True)
    return Case(X, case.y[rows], case.baseline[rows], case.candidate[rows], "regression", "mae")


def _clean(name, seed):
    if name in CLEAN:
        return null(name, seed)
    rng = np.random.default_rng(seed)
    signal = rng.normal(-1, 1.5, 4000)
    y, scores = (rng.random(4000) < expit(signal)) * 1, signal + rng.normal(0, 0.5, (2, 4000))
    return Case(table(rng, 4000, 10), y, *expit(scores), "binary_classification", "log_loss")


def _outcome(name, seed):
    if name == "next month's checks":
        suite = md.compare_predictions(*md.datasets.make_example(4000, random_state=seed))
        suite = suite.export_checks().with_check([("plan", "==", "pro")])
        fresh = md.datasets.make_example(4000, bug=False, random_state=seed + NULL_RUNS)
        return np.array([np.nan, bool(md.evaluate_checks(suite, *fresh).doubts), np.nan])
    report = compare(OURS, misleading(name, seed) if name in MISLEADING else _clean(name, seed))
    claims = report["verdict"] != "inconclusive" or bool(
        significant(report) or significant(report, "improvement")
    )
    doubted = bool(report["doubts"])
    return np.array([claims, doubted, claims and not doubted], float)


def table_of_doubts(runs=NULL_RUNS):
    """Return how often equal models get a claim, a doubt, and a claim without a doubt."""
    names = [*CLEAN, "log loss", "next month's checks", *MISLEADING]
    outcomes = each(_outcome, names, range(runs))
    rows = [
        [
            name,
            "misleading" if name in MISLEADING else "clean",
            *np.mean(outcomes[name].tolist(), axis=0),
        ]
        for name in names
    ]
    return pd.DataFrame(
        rows,
        columns=[
            "Case",
            "Data",
            "A verdict or a finding",
            "A doubt",
            "The first without the second",
        ],
    )
