"""Tables of forecasts: their usual layout, and the history that scales their errors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..data.comparison_data import ComparisonData
from ..data.deriving import name_of
from ..data.files.table_file import TableFile
from ..data.forecasts.history import (
    UNUSED_HISTORY,
    History,
    in_windows,
    seasons_of,
    window_figures,
    windows_of,
)
from ..data.roles import Roles
from ..data.tables.columns import Column, read_column
from ..data.tables.horizons import (
    CUTOFFS,
    HORIZON,
    OUTCOME,
    SERIES,
    TIME,
    as_times,
    cutoff_name,
    horizons,
)
from ..data.tables.loaded import LoadedTable
from ..data.tables.names import find_name, matching_names
from ..data.tables.table import as_frame
from ..data.tables.vectors import as_series, as_vector
from ..engines.drawing import Drawn
from ..engines.panels import add_horizon, with_windows
from ..engines.sources.opening import open_source
from ..errors import InputError, renaming
from ..messages import listed, option, quoted
from ..metrics.rows import MODELS
from .joining import Opened
from .opening import as_file


def as_backtest(table: Opened, roles: Roles) -> tuple[Roles, str | None, list[str]]:
    """Return the roles, the column of cutoffs if there is one, and notes. Adds the horizon."""
    notes = []
    if {SERIES, TIME, CUTOFFS[0]} <= set(table.held):
        usual = {"groups": SERIES, "time_values": TIME}
        taken: dict[str, Any] = {
            a: name
            for a, name in usual.items()
            if not getattr(roles, a) and name not in roles.names
        }
        roles = replace(roles, **taken)
        if given := " and ".join(f"{quoted(name)} as {option(a)}" for a, name in taken.items()):
            notes = [f"The table has StatsForecast's layout, and so is read with {given}."]
    cutoff = cutoff_name(table.held)
    if roles.time_values is None or cutoff in (None, *roles.names):
        return roles, None, notes
    if not isinstance(table, LoadedTable):
        return roles, cutoff if add_horizon(table, roles.time_values, str(cutoff)) else None, notes
    steps = horizons(
        *(read_column(str(n), table.column(str(n))) for n in (roles.time_values, cutoff))
    )
    if steps is not None and HORIZON not in table.held:
        table.add(HORIZON, steps)
    return roles, None if steps is None else cutoff, notes


def read_history(history: Any, names: Mapping[str, str | None], text: Mapping[str, Any]) -> History:
    """Return a table of earlier outcomes. `names` has each argument's column, if that is known."""
    with renaming(table="history", X="history"):
        if file := as_file(history):
            dates = [name for name in [names.get("time_values")] if name]
            table: Opened = TableFile(
                file, [n for n in names.values() if n], **text, as_dates=dates
            )
        else:
            table = open_source(history) or LoadedTable(as_frame(history))
        own = _history_columns(table.held, names)
        if isinstance(table, LoadedTable):
            frame = table.columns(own.values())
        else:
            query = table.frame.select(table.field(name).alias for name in own.values())
            frame = table.as_pandas(table.collect(query, "Reading history"), list(own.values()))
    if not len(frame):
        raise InputError("history has 0 rows. Pass each series' earlier outcomes.", "history")
    outcomes, times = read_column("history", frame[own["y"]]), None
    if outcomes.kind != "number" or np.isinf(outcomes.values).any():
        raise InputError(f"Column {own['y']!r} of history must hold finite numbers.", "history")
    name = own.get("time_values")
    if name and (times := as_times(read_column(name, frame[name]))) is None:
        message = f"Column {quoted(name)} of history must hold a number or a date in every row."
        raise InputError(message, "history")
    series = as_series("history", frame[own["groups"]]) if "groups" in own else None
    return History(outcomes.values.astype(np.float64), series, times)


def _history_columns(held: Sequence[str], names: Mapping[str, str | None]) -> dict[str, str]:
    """Arrays have no names. They take StatsForecast's, or else the other columns in order."""
    usual = {"groups": SERIES, "time_values": TIME, "y": OUTCOME}
    own = {
        argument: find_name(name or usual[argument], held, "history", "history")
        for argument, name in names.items()
        if name or matching_names(usual[argument], held)
    }
    unnamed, others = [a for a in names if a not in own], [n for n in held if n not in own.values()]
    if unnamed and len(unnamed) != len(others):
        raise InputError(
            f"It is not clear which columns of history hold {listed(unnamed)}. Pass those as "
            "named columns, or give history only those, in that order.",
            "history",
        )
    return own | dict(zip(unnamed, others, strict=False))


@dataclass(frozen=True)
class Panel:
    """What forecasts need beyond their rows: a `history`, if one of the `metrics` is scaled."""

    history: Any
    metrics: Sequence[Any]
    text: Mapping[str, Any] = field(default_factory=dict)

    def of_arrays(self, data: ComparisonData, groups: Any, time_values: Any) -> ComparisonData:
        """Return rows whose cutoffs and horizons, if they have any, are columns of X."""
        table, timeline, cutoffs = data.table, data.dependence.timeline, None
        if timeline and (name := cutoff_name(table.names)):
            steps = horizons(timeline.by_row, table[name])
            cutoffs = None if steps is None else table[name]
            if steps is not None and HORIZON not in table:
                table = table.with_column(HORIZON, steps)
        if HORIZON in table:
            data = _with_overlap(replace(data, table=table), table[HORIZON])
        return self._in_memory(data, groups, time_values, cutoffs)

    def of_table(
        self, data: ComparisonData, table: LoadedTable, roles: Roles, cutoff: str | None
    ) -> ComparisonData:
        groups, times, cutoffs = (
            table.column(name).rename(name) if name else None
            for name in (roles.groups, roles.time_values, cutoff)
        )
        if times is not None and HORIZON in table.held:
            data = _with_overlap(data, read_column(HORIZON, table.column(HORIZON)))
        starts = None if cutoffs is None else read_column("cutoff", cutoffs)
        return self._in_memory(data, groups, times, starts)

    def of_engine(
        self, data: ComparisonData, drawn: Drawn, cutoff: str | None
    ) -> tuple[ComparisonData, Drawn]:
        if HORIZON in drawn.sample:
            data = _with_overlap(data, read_column(HORIZON, drawn.sample[HORIZON]))
        columns = drawn.roles.values(drawn.sample)
        if not (history := self._read(data, columns["groups"], columns["time_values"])):
            return self._noted(data), drawn
        pair = dict(zip(MODELS, data.outputs, strict=True))
        drawn, figures, index = with_windows(drawn, pair, cutoff, history, seasons_of(self.metrics))
        return data.with_outputs(lambda output: in_windows(output, figures, index)), drawn

    def _in_memory(
        self, data: ComparisonData, groups: Any, time_values: Any, cutoffs: Column | None
    ) -> ComparisonData:
        if not (history := self._read(data, groups, time_values)):
            return self._noted(data)
        timeline = data.dependence.timeline
        windows, index = windows_of(
            as_vector("y", data.y),
            data.outputs,
            None if groups is None else as_series("groups", groups),
            timeline.by_row if timeline else None,
            as_times(cutoffs) if cutoffs else None,
        )
        figures = window_figures(windows, history, seasons_of(self.metrics))
        return data.with_outputs(lambda output: in_windows(output, figures, index))

    def _read(self, data: ComparisonData, groups: Any, time_values: Any) -> History | None:
        if self.history is None or data.y is None or not seasons_of(self.metrics):
            return None
        given = {"groups": groups, "time_values": time_values, "y": data.y}
        names = {argument: name_of(each) for argument, each in given.items() if each is not None}
        return read_history(self.history, names, self.text)

    def _noted(self, data: ComparisonData) -> ComparisonData:
        return data if self.history is None else replace(data, notes=(*data.notes, UNUSED_HISTORY))


def _with_overlap(data: ComparisonData, steps: Column) -> ComparisonData:
    if (timeline := data.dependence.timeline) is None:
        return data
    return replace(
        data, dependence=replace(data.dependence, timeline=timeline.with_horizons(steps))
    )
