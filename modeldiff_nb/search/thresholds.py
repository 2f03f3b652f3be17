"""From bins to conditions: each threshold is the shortest value that does the job."""

from __future__ import annotations

import math
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from ..data.columns import Column
from ..rules.conditions import Condition, bind
from ..stats.arrays import Floats, Ints, Mask
from .binning import MISSING, Feature
from .terms import Rule, Space, Term, without

_WINDOW = 8  # Bins on each side of a cut in which its threshold may settle.
_AS_GOOD = 3.0  # Log-likelihood that a shorter threshold may give up,
_AS_GOOD_SHARE = 0.02  # and the share of the region's rows that it may move.
_CLOCK = ("D", "h", "min", "s", "ms", "us")


def conditions_of(
    space: Space, rule: Rule, rows: Ints, scope: Mask, likeness: Floats | None
) -> tuple[Condition, ...]:
    """Return a rule as conditions on raw values. `rows` are the table's rows that were binned.

    With each row's `likeness` to the region, thresholds also move to where it changes.
    """
    conditions = []
    for term in rule:
        feature = space.features[term.feature]
        admitted = np.flatnonzero(term.admits()[: feature.size]).tolist()
        if term.bins == (MISSING,):
            operator = "is_missing" if term.operator == "in" else "is_present"
            condition = Condition(feature.column.name, operator)
        elif len(admitted) == 1 and admitted[0] in feature.points:
            condition = _levels(feature, "in", admitted)
        elif (cut := _as_cut(feature, term, admitted)) is not None:
            others = space.mask(without(rule, term)) & scope
            value = _threshold(feature, cut, rows, others, likeness)
            condition = Condition(feature.column.name, cut.operator, value)
        else:
            condition = _levels(feature, term.operator, list(term.bins))
        conditions.append(bind(condition, feature.column))
    return tuple(conditions)


def _as_cut(feature: Feature, term: Term, admitted: list[int]) -> Term | None:
    if term.operator in ("<=", ">"):
        return term
    if feature.ordered and admitted[-1] - admitted[0] + 1 == len(admitted):
        if admitted[0] == 0:
            return Term(term.feature, "<=", (admitted[-1],))
        if admitted[-1] == feature.size - 1:
            return Term(term.feature, ">", (admitted[0] - 1,))
    return None


def _levels(feature: Feature, operator: str, bins: list[int]) -> Condition:
    column = feature.column
    values = [column.typed(feature.points[b]) for b in sorted(bins)]
    if column.kind == "number":  # The digits that the column's own precision prints.
        values = [_number(Decimal(str(feature.points[b]))) for b in sorted(bins)]
    elif not column.ordered:
        values.sort(key=lambda level: (isinstance(level, str), level))
    if len(values) == 1:
        return Condition(column.name, "==" if operator == "in" else "!=", values[0])
    return Condition(column.name, operator, values)


def _threshold(
    feature: Feature, cut: Term, rows: Ints, others: Mask, likeness: Floats | None
) -> Any:
    column, codes, last = feature.column, feature.codes, cut.bins[0]
    if likeness is None:
        others = np.ones(len(codes), bool)
    others = others & (codes != MISSING)
    below = others & (codes <= last)
    region = np.count_nonzero(below if cut.operator == "<=" else others & ~below)
    # Whole-number scales have few bins, and the search has already tried each of their cuts.
    reach = _WINDOW * feature.size // MISSING if likeness is not None else 0
    occupied = np.flatnonzero(np.bincount(codes.compress(others)))
    split = int(np.searchsorted(occupied, last, side="right"))
    nearby = occupied[max(split - reach - 1, 0) : split + reach + 1]
    near = np.flatnonzero(others & (codes >= nearby[0]) & (codes <= nearby[-1]))
    near = near[np.argsort(column.values[rows[near]], kind="stable")]
    values = column.values[rows[near]]

    # Entry i scores the threshold that has the first i of these rows at or below it.
    scores = np.full(len(near) + 1, -np.inf)
    if reach and likeness is not None:
        gains = np.cumsum(likeness[near])[:-1] * (1 if cut.operator == "<=" else -1)
        scores[1:-1] = np.where(values[1:] != values[:-1], gains, -np.inf)
    if scores.max() == -np.inf:
        scores[np.count_nonzero(codes[near] <= last)] = 0
    best = int(scores.argmax())
    scores[np.abs(np.arange(len(scores)) - best) > _AS_GOOD_SHARE * region] = -np.inf

    exact = values[max(best - 1, 0)]
    for candidates in shorter_first(column, exact):
        fits = [(scores[_position(values, value)], value) for value in candidates]
        fits = [fit for fit in fits if _is_unambiguous(values, fit[1])]
        score, value = max(fits, key=lambda fit: fit[0], default=(-np.inf, None))
        if score >= scores[best] - _AS_GOOD:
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
