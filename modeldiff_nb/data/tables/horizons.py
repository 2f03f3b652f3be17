"""How many steps ahead each forecast looks, from its time and its cutoff."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from .columns import Column, read_column
from .times import parse_times

HORIZON = "horizon"
SERIES, TIME, OUTCOME = "unique_id", "ds", "y"  # As StatsForecast names them.
CUTOFFS = ("cutoff", "forecast_date")  # As StatsForecast and the forecast hubs do.
_DAY = 86_400e6  # In microseconds.
# A month and a day, each with how far the calendar or a change of clocks moves a multiple of it.
_CALENDAR = ((365.2425 / 12 * _DAY, 3.5 * _DAY), (_DAY, _DAY / 24))


def cutoff_name(names: Collection[str]) -> str | None:
    """Return the column that is named like the time from which each row was forecast."""
    return next((name for name in CUTOFFS if name in names), None)


def as_times(column: Column) -> Column | None:
    """Return numbers, dates or ISO date text as times, or None if some row has no time."""
    if column.missing.any():
        return None
    if column.kind == "category" and not column.ordered:
        dates = parse_times(pd.Series(column.levels).astype(str), "ISO8601")
        return None if dates is None else read_column(column.name, dates).take(column.values)
    return column if column.kind in ("number", "date") else None


def moments(column: Column) -> Any:
    """Return numbers as they are, and dates as microseconds."""
    if column.kind != "date":
        return column.values.astype(np.float64)
    return column.values.astype("datetime64[us]").view(np.int64)


def horizons(times: Column, cutoffs: Column) -> Any:
    """Return each row's steps from its cutoff to its time, or None if those are no cutoffs."""
    ends, starts = as_times(times), as_times(cutoffs)
    if ends is None or starts is None or ends.kind != starts.kind:
        return None
    leads = moments(ends) - moments(starts)
    step = step_length(pd.unique(leads), ends.kind == "date")
    return None if step is None else np.floor(leads / step + 0.5).astype(np.int64)


def step_length(leads: Any, are_dates: bool) -> float | None:
    """Return the step of which all these leads are multiples, or None if they are no leads."""
    if not ((leads >= 0) & (leads % 1 == 0)).all() or not leads.any():
        return None
    if not are_dates:
        return 1.0
    for unit, slack in _CALENDAR:
        counts = np.round(leads / unit)
        if (np.abs(leads - counts * unit) <= slack).all() and counts[leads > 0].all():
            return float(unit * np.gcd.reduce(counts.astype(np.int64)))
    return float(np.gcd.reduce(leads.astype(np.int64)))
