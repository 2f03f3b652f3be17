"""A review budget: each model flags its own highest scores, up to a count or a share."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import InputError
from ...metrics.rows import ModelRows, PairedRows
from ...stats.arrays import Floats, Ints
from ..tables.table import Table

_BUDGET = re.compile(r"top:(?:(?P<count>\d+)|(?P<percent>\d*\.?\d+)%)")


def as_budget(thresholds: object) -> str | None:
    """Return the budget that a value of `thresholds` is, if it is meant as one."""
    if not isinstance(thresholds, str) or not thresholds.startswith("top"):
        return None
    found = _BUDGET.fullmatch(thresholds)
    if not found or not (int(found["count"] or 0) or 0 < float(found["percent"] or 0) < 100):
        raise InputError(
            f"thresholds is {thresholds!r}. A budget is a count of rows, such as 'top:500', or a "
            "share between 0% and 100%, such as 'top:2%'.",
            "thresholds",
        )
    return thresholds


def within_budget(pair: PairedRows, budget: str, table: Table) -> PairedRows:
    """Return the rows with each model's flags. A count is of rows, and a share is of weight."""
    weights = np.ones(pair.rows) if pair.weights is None else pair.weights
    size = float(budget.removeprefix("top:").removesuffix("%"))
    costs = weights if budget.endswith("%") else (weights > 0).astype(np.float64)
    wanted = costs.sum() * size / 100 if budget.endswith("%") else size
    flagged = []
    for model in pair.models:
        if model.only_labels:
            message = f"thresholds={budget!r} needs scores, and {model.name} holds labels."
            raise InputError(message, "thresholds")
        flagged.append(model := _flagging(model, costs, wanted, weights, table))
        if not 0 < costs[model.predicted_labels].sum() < costs.sum():
            raise InputError(
                f"thresholds={budget!r} flags {'all' if wanted > costs.sum() / 2 else 'none'} of "
                f"the {pair.rows:,} rows, whatever the model. Pass more rows, or another budget.",
                "thresholds",
            )
    return replace(pair, baseline=flagged[0], candidate=flagged[1], budget=costs)


def _flagging(
    model: ModelRows, costs: Floats, wanted: float, weights: Floats, table: Table
) -> ModelRows:
    from_the_top = np.cumsum(np.bincount(model.ranks, costs)[::-1])
    # The margin keeps a sum that rounding left just short from opening the next tie.
    last = len(from_the_top) - 1 - np.searchsorted(from_the_top[:-1], wanted * (1 - 1e-12))
    flags, tied = model.ranks > last, np.flatnonzero((model.ranks == last) & (costs > 0))
    if len(tied):
        # Evenly spaced picks from a fixed order give each outcome its share of the last places.
        share = (wanted - costs[flags].sum()) / costs[tied].sum()
        tied = tied[np.lexsort((_fingerprints(table, tied), weights[tied], model.y[tied]))]
        flags[tied] = np.diff(np.floor(np.arange(len(tied) + 1) * share + 0.5)) > 0
    threshold = model.predictions[flags].min() if flags.any() else np.inf
    return replace(model, threshold=float(threshold), flags=flags)


def _fingerprints(table: Table, rows: Ints) -> Ints:
    """Return a number for each row that follows from its features, and not from its position."""
    names = sorted(name for name in table.names if len(rows) > 1 and table[name].kind != "other")
    if not names:
        return np.zeros(len(rows), np.intp)
    return pd.util.hash_pandas_object(table.frame.iloc[rows][names], index=False).to_numpy()
