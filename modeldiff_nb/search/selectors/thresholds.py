"""From bins to conditions: each threshold is the shortest value that does the job."""

from __future__ import annotations

import math
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from ...data.tables.columns import Column, level_order
from ...rules.conditions import ORDERING, PRESENCE, Condition, Conditions, bind, one_of
from ...stats.arrays import Floats, Ints, Mask, count
from .binning import Feature
from .space import Rule, RuleSpace, Selector, without

ROUNDING_LOSS = 3.0  # The log-likelihood that a shorter threshold may give up: about chance.
_ROUNDING_SHARE = 0.02  # The share of its region's rows that it may move unnoticed.

_CLOCK = ("D", "h", "min", "s", "ms", "us")


def conditions_of(
    space: RuleSpace, rule: Rule, rows: Ints, scope: Mask, affinity: Floats | None
) -> Conditions:
    """Return one condition on raw values for each selector. `rows` are the table's binned rows.

    With each row's `affinity` to the region, thresholds also move to where its sign changes.
    """
    conditions = []
    for selector in rule:
        feature = space.features[selector.feature]
        admitted = np.flatnonzero(space.holds(selector, np.arange(feature.size, dtype=np.uint32)))
        if selector.operator in PRESENCE:
            condition = Condition(feature.column.name, selector.operator)
        elif len(admitted) == 1 and admitted[0] in feature.levels:
            condition = _levels(feature, "in", admitted.tolist())
        elif selector.operator in ORDERING:
            others = space.mask(without(rule, selector)) & scope
            value = _threshold(feature, selector, rows, others, affinity)
            condition = Condition(feature.column.name, selector.operator, value)
        else:
            condition = _levels(feature, selector.operator, list(selector.bins))
        conditions.append(bind(condition, feature.column))
    return tuple(conditions)


def _levels(feature: Feature, operator: str, bins: list[int]) -> Condition:
    column = feature.column
    values = [column.typed(feature.levels[b]) for b in bins]
    if column.kind == "number":  # The digits that the column's own precision prints.
        values = [_number(Decimal(str(feature.levels[b]))) for b in bins]
    elif not column.ordered:
        values.sort(key=level_order)
    return one_of(column.name, values, operator != "in")


def _threshold(
    feature: Feature, cut: Selector, rows: Ints, others: Mask, affinity: Floats | None
) -> Any:
    """Return the shortest threshold near a cut, judged on the `others` rows."""
    column, codes, last = feature.column, feature.codes, cut.bins[0]
    # Where each value has a bin, the search has already tried every threshold.
    movable = affinity is not None and len(feature.levels) < feature.size
    if affinity is None:
        others = np.ones(len(codes), bool)
    others = others & (codes < feature.size)
    below = others & (codes <= last)
    region = count(below if cut.operator == "<=" else others & ~below)
    occupied = np.flatnonzero(np.bincount(codes.compress(others)))
    split, reach = int(np.searchsorted(occupied, last, side="right")), 2 if movable else 1
    nearby = occupied[max(split - reach, 0) : split + reach].tolist()
    near = np.flatnonzero(others & (codes >= nearby[0]) & (codes <= nearby[-1]))
    near = near[np.argsort(column.values[rows[near]])]
    values = column.values[rows[near]]

    # Entry i scores the threshold that has the first i of these rows at or below it.
    scores = np.full(len(near) + 1, -np.inf)
    if movable and affinity is not None:
        gains = np.cumsum(affinity[near])[:-1] * (1 if cut.operator == "<=" else -1)
        scores[1:-1] = np.where(values[1:] != values[:-1], gains, -np.inf)
    if scores.max() == -np.inf:
        scores[np.count_nonzero(codes[near] <= last)] = 0
    best = int(scores.argmax())
    scores[np.abs(np.arange(len(scores)) - best) > _ROUNDING_SHARE * region] = -np.inf

    exact = values[max(best - 1, 0)]
    for candidates in shorter_first(column, exact):
        fits = [(scores[_position(values, value)], value) for value in candidates]
        fits = [fit for fit in fits if _is_unambiguous(values, fit[1])]
        score, value = max(fits, key=lambda fit: fit[0], default=(-np.inf, None))
        if score >= scores[best] - ROUNDING_LOSS:
            return value
    return column.typed(np.nan_to_num(exact) if column.kind == "number" else exact)


def _position(values: np.ndarray, threshold: Any) -> int:
    if isinstance(threshold, pd.Timestamp | pd.Timedelta):
        threshold = threshold.to_numpy()
    return int(np.searchsorted(values, np.asarray(threshold), side="right"))


def _is_unambiguous(values: np.ndarray, threshold: Any) -> bool:
    """A float32 column must split the same way once a database has widened it to 64 bits."""
    if values.dtype != np.float32:
        return True
    return bool(_position(values, threshold) == np.count_nonzero(values <= threshold))


def shorter_first(column: Column, near: Any) -> Iterator[list[Any]]:
    """Yield lists of round values around `near`, each list a digit or a clock unit finer."""
    if column.kind == "number":
        yield [0]
        exact = Decimal(near.item() if math.isfinite(near) else 0)
        for exponent in range(exact.adjusted() + 1, exact.adjusted() - 18, -1):
            whole = math.ceil(exact.scaleb(-exponent))
            yield [_number(Decimal(whole + step).scaleb(exponent)) for step in (0, -1, 1, -2, 2)]
    elif column.kind == "date":
        local = column.typed(near).tz_localize(None)
        for unit in _CLOCK:
            moments = [local.ceil(unit), local.floor(unit)]
            zoned = [
                m.tz_localize(column.zone, ambiguous="NaT", nonexistent="NaT") for m in moments
            ]
            yield [moment for moment in zoned if moment is not pd.NaT]
    elif column.kind == "duration":
        for unit in _CLOCK:
            yield [pd.Timedelta(near).ceil(unit), pd.Timedelta(near).floor(unit)]


def _number(value: Decimal) -> float:
    return int(value) if value == value.to_integral_value() and abs(value) < 2**63 else float(value)
