"""Small comparisons whose right answer is known."""

import numpy as np
import pandas as pd
from scipy.special import softmax

import modeldiff_nb as md

HOSTILE = ["</script><b>", "O'Brien", "a|b", "=1+1", "שלום", 'say "hi"', "`x` $y$ \\", "tab\there"]


def quick(**settings):
    return md.ModelDiffConfig(**{"n_bootstrap": 500, "n_permutations": 500} | settings)


def features(n=4000, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": rng.integers(18, 80, n),
            "income": rng.lognormal(10, 0.5, n).round(2),
            "plan": rng.choice(["basic", "plus", "pro", "team"], n),
            "score": np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n)),
        }
    )


def harmed(X, shift, seed=3):
    """Return the arguments of a regression whose candidate is off by `shift` in each row."""
    rng = np.random.default_rng(seed)
    y, before, after = rng.normal(size=(3, len(X)))
    return y + 0.5 * before, y + 0.5 * after + np.asarray(shift, float), X, y


def compare(X, shift, metric="mae", **options):
    options = {"config": quick(), "progress": False} | options
    return md.compare_predictions(*harmed(X, shift), "regression", metric, **options)


def findings(report):
    return [region.description for region in report.regressions(significant_only=True)]


def three_classes(n=4000):
    """Return arguments in which the candidate calls cats dogs where age > 60."""
    rng, X = np.random.default_rng(2), features(n)
    y = rng.integers(0, 3, n)
    before, after = 2 * np.eye(3)[y] + rng.normal(size=(2, n, 3))
    after[(X.age > 60) & (y == 1), 2] += 4
    return softmax(before, axis=1), softmax(after, axis=1), X, np.array(["bird", "cat", "dog"])[y]


def customers(count, rows, broken, error, seed=0):
    """Return a table whose candidate halves the error, but is off by `error` for some customers."""
    rng, customer = np.random.default_rng(seed), np.arange(count * rows) % count
    y, before, after = rng.normal(size=(3, len(customer)))
    after = after / 2 + (customer < broken) * error * rng.choice([-1, 1], len(y))
    table = pd.DataFrame({"customer": customer * 7 % count, "y": 10 * y})
    return table.assign(old=table.y + before, new=table.y + after), customer < broken
