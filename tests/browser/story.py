"""A comparison with a bit of everything, for the explorer's tests."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

import modeldiff_nb as md
from modeldiff_nb.doubts import Doubt

HOSTILE = "</script><b>O'Brien|=1+1 $x$"
BUG = "age > 60 and plan == 'basic'"
FEW_RESAMPLES = md.ModelDiffConfig(n_bootstrap=500, n_permutations=500)
QUICKLY = {"config": FEW_RESAMPLES, "progress": False}
IN_TABLE = {
    "target": "y",
    "baseline": "old",
    "candidate": "new",
    "sample_size": 8000,
    "progress": False,
}


def arguments(seed=0, n=24_000):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 80, n),
            "income": rng.lognormal(10.5, 0.5, n).round(),
            "plan": rng.choice(["basic", "plus", "pro", HOSTILE], n, p=[0.4, 0.3, 0.2, 0.1]),
            "score": np.where(rng.random(n) < 0.07, np.nan, rng.normal(size=n)),
            "tenure": rng.exponential(24, n).round(1),
        }
    )
    X["birth_year"] = 2025 - X.age
    logit = rng.normal(0, 1.6, n)
    y = (rng.random(n) < expit(logit)) * 1
    bug = (X.age > 60) & (X.plan == "basic")
    baseline = logit + rng.normal(0, 0.7, n) + 1.3 * (X.tenure <= 5)
    candidate = logit + rng.normal(0, 0.5, n) - bug * (1.4 + 2.0 * (X.income > 50_000))
    candidate += 1.5 * X.score.isna()
    # Harm in the earlier half only, which validation on the later half must not confirm.
    candidate -= 1.6 * (X.plan == HOSTILE) * (X.age <= 60) * (np.arange(n) < n / 2)
    return expit(baseline), expit(candidate), X, y


@cache
def report():
    baseline, candidate, X, y = arguments()
    days = pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(len(X)) // 100, "D")
    return md.compare_predictions(
        *(baseline, candidate, X, y, "binary_classification", "log_loss"),
        validation_strategy="time",
        time_values=days,
        segments={"Top plan": [("plan", "==", "pro")]},
        **QUICKLY,
    )


LONG, HEBREW = "average_balance_over_90_days", "גיל"


@cache
def awkward_report(n=9000):
    """Long and right-to-left names, large numbers, hundreds of levels, and a doubt."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            LONG: rng.integers(0, 100, n) * 1000,
            HEBREW: rng.integers(18, 60, n),
            "東京\u3000本店": rng.choice(["north  east", "south and the outer islands"], n),
            "shop": [f"shop {i}" for i in rng.integers(0, 300, n)],
        }
    )
    y, before, after = rng.normal(size=(3, n)) * [[1000], [100], [100]]
    harmed = (X[LONG] > 50_000) & X[HEBREW].between(31, 40)
    segments = {"The north": [("東京\u3000本店", "==", "north  east")]}
    found = md.compare_predictions(
        y + before, y + after + 400 * harmed, X, y, metric="mse", segments=segments, **QUICKLY
    )
    doubt = Doubt("input", "Column 'shop' may hold codes that were cut short.")
    return replace(found, doubts=(doubt,), notes=("The seed was chosen for you.",))


@cache
def groups_report(n=6000):
    """Forty numbered shops are broken, and no column describes them."""
    rng, shop = np.random.default_rng(0), pd.Series(np.arange(n) % 200, name="shop")
    y, before, after = rng.normal(size=(3, n))
    candidate = 10 * y + after * np.where(shop % 5, 0.5, 4)
    return md.compare(10 * y + before, candidate, None, 10 * y, groups=shop, **QUICKLY)


@cache
def broken_report(n=6000):
    """Since March, the candidate reads one shop's sizes in another unit. Some ages changed too."""
    rng, days = np.random.default_rng(0), pd.to_timedelta(np.arange(n) * 120 // n, "D")
    at = pd.Series(pd.Timestamp("2025-01-01") + days, name="at")
    X = pd.DataFrame({"size": rng.uniform(2, 10, n).round(2), "age": rng.integers(18, 80, n)})
    X["shop"] = rng.choice(["north", "south", "east", "west"], n)
    given = X.assign(age=X.age + (rng.random(n) < 0.03))
    misread = given.assign(
        size=X["size"] * np.where((X.shop == "east") & (at >= "2025-03-02"), 0.5, 1)
    )
    baseline, candidate = (0.6 * table["size"] + table.age / 30 for table in (X, misread))
    y = baseline + rng.normal(0, 0.3, n)
    return md.compare(baseline, candidate, X, y, time_values=at, candidate_X=given, **QUICKLY)


@cache
def doubted_report():
    """Two equally good models, and a doubt."""
    found = md.compare(*md.datasets.make_example(4000, bug=False), **QUICKLY)
    return replace(found, doubts=(Doubt("input", "Column 'plan' may hold old codes."),))


@cache
def recall_report():
    """A score at two thresholds. No row without a `score` is positive, so those have no recall."""
    baseline, candidate, X, y = arguments(n=12_000)
    y = np.where(X.score.isna() | (X.income < 15_000), 0, y)
    options = {"metric": "recall", "thresholds": (0.5, 0.45), **QUICKLY}
    return md.compare_predictions(baseline, candidate, X, y, **options)


@cache
def tied_report(n=1200):
    """Three scores, of which one is given to half the rows, and sizes that have an order."""
    rng, scores = np.random.default_rng(0), np.resize([0.2, 0.5, 0.5, 0.8], n)
    sizes = pd.Categorical.from_codes(rng.integers(0, 4, n), ["S", "M", "L", "XL"], ordered=True)
    X, y = pd.DataFrame({"size": sizes}), rng.random(n) < scores
    return md.compare(scores, 0.95 * scores, X, y, **QUICKLY)


@cache
def unlabeled_report():
    baseline, _, X, _ = arguments(n=12_000)
    noise = np.random.default_rng(1).normal(0, 0.15, len(X))
    candidate = expit(np.log(baseline / (1 - baseline)) + noise - 2 * X.eval(BUG))
    return md.compare_unlabeled(baseline, candidate, X, **QUICKLY)


@cache
def reseeded_report():
    """Every seed has its own quirk among the old, and the candidate's is among them."""
    rng, X = np.random.default_rng(0), arguments(n=12_000)[2]
    y = rng.normal(size=len(X))
    baseline, candidate, *runs = (
        y + rng.normal(0, 0.5, len(X)) + quirk * (X.age > 60) for quirk in (0, 0.6, 0.2, 0.9, 0.5)
    )
    return md.compare_predictions(baseline, candidate, X, y, baseline_runs=runs, **QUICKLY)


def table_report(folder):
    """A table that stays in its engine, of which a third is fetched."""
    baseline, candidate, X, y = arguments()
    X.assign(y=y, old=baseline, new=candidate).to_parquet(f"{folder}/scored.parquet")
    quick = md.ModelDiffConfig(n_bootstrap=300, n_permutations=300, max_regions=2)
    segments = {"Top plan": [("plan", "==", "pro")]}
    return md.compare_table(f"{folder}/scored.parquet", config=quick, segments=segments, **IN_TABLE)


def table_result(folder, suite):
    return md.check_table(suite, f"{folder}/scored.parquet", **IN_TABLE)


@cache
def leaderboard():
    baseline, buggy, X, y = arguments(n=12_000)
    sound = np.where(X.eval(BUG) | X.score.isna() | (X.plan == HOSTILE), baseline, buggy)
    return md.compare_candidates(baseline, {"sound": sound, HOSTILE: buggy}, X, y, **QUICKLY)
