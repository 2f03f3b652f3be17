"""Which derived features are searched beside the columns of X."""

from __future__ import annotations

import numpy as np

from ..data.predictions.scored import Scored
from ..data.tables.columns import Column
from ..data.tables.derived import Derived, Part, derivation
from ..stats.arrays import Ints

# The days after which a part has begun to repeat. Until then, a range of dates says the same.
_REPEATS_AFTER: dict[Part, int] = {"weekday": 14, "hour": 2, "day": 62, "month": 400}


def derived_columns(scored: Scored, rows: Ints, with_units: bool) -> list[Column]:
    """Return the parts of each date that repeat in these rows, and perhaps the groups and times.

    Later times can confirm a group, so under a time split it is a feature like any other.
    """
    table = scored.table
    groups, times = (
        [table[name] for name in [table.sources.get(source)] if name and name not in table.names]
        for source in ("groups", "time_values")
    )
    columns = [*groups] if with_units or scored.dependence.follows_time else []
    columns += [table[name] for name in table.flags]
    columns += times if with_units else []
    for column in [*(table[name] for name in table.names), *times]:
        if column.kind == "date" and (present := ~np.isnat(dates := column.values[rows])).any():
            days = (dates[present].max() - dates[present].min()) / np.timedelta64(1, "D")
            source = own.source if (own := derivation(column)) else None
            columns += [
                table.column(f"{part} of {column.name}", Derived(source, part))
                for part, least in _REPEATS_AFTER.items()
                if days >= least and f"{part} of {column.name}" not in table
            ]
    return columns
