"""Made-up rankers and alert scores, which are equally good unless they are `broken`."""

import numpy as np
import pandas as pd
from scipy.special import expit

from .cases import quick

BROKEN = [("device", "==", "tv")]
OPTIONS = {"config": quick(), "progress": False}


def _features(rng, n):
    return pd.DataFrame(
        {
            "device": rng.choice(["phone", "desk", "tablet", "tv"], n, p=[0.4, 0.3, 0.15, 0.15]),
            "country": rng.choice(list("abcdefgh"), n),
            "length": rng.integers(1, 12, n),
            "popularity": rng.normal(size=n),
        }
    )


def searches(queries=600, seed=0, broken=False, items=None):
    """Return a row an item. Lists have 2 to 20 `items` by default, and some nothing relevant."""
    rng = np.random.default_rng(seed)
    query = np.repeat(np.arange(queries), items or rng.integers(2, 21, queries))
    table = _features(rng, queries).iloc[query].reset_index(drop=True)
    merit = rng.normal(size=len(query))
    y = np.digitize(merit + rng.normal(0, 0.5, len(query)), [1, 1.5, 2])
    old, new = merit + rng.normal(0, 0.7, (2, len(query)))
    new += broken * (table.device == "tv") * rng.normal(0, 2, len(query))
    return table.assign(price=rng.random(len(query)), query=query, y=y, old=old, new=new)


def alerts(rows=6000, seed=0, broken=False, noise=0.7):
    """Return a row a case, with raw scores on two scales. `noise` is the candidate's."""
    rng = np.random.default_rng(seed)
    table, risk = _features(rng, rows), rng.normal(-3, 2, rows)
    y = (rng.random(rows) < expit(risk)).astype(int)
    old, new = risk + rng.normal(0, [[0.7], [noise]], (2, rows))
    new -= 3 * broken * (table.device == "tv")
    return table.assign(y=y, old=old, new=600 + 40 * new)


def arguments(table):
    """Return the four leading arguments of `compare`."""
    return table.old, table.new, table.drop(columns=["y", "old", "new"]), table.y
