"""A table in memory, whose columns are found by name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ...doubts import Doubt
from ...errors import InputError
from ...messages import listed
from ...stats.arrays import Ints
from .names import find_name


@dataclass(frozen=True)
class Reading:
    """A column's values, and what its reader should know about them.

    `merged` quotes two cells that were read as one number, though they may be different codes.
    """

    values: pd.Series[Any]
    doubt: str | None = None
    note: str | None = None
    merged: str | None = None
    has_several_offsets: bool = False
    from_text: bool = False


class LoadedTable:
    """A frame's columns, each with what its reading left to say. `label` names it in an error."""

    def __init__(self, frame: pd.DataFrame, label: str = "The table") -> None:
        self.held = [str(name) for name in frame.columns]
        if twice := [name for name, count in Counter(self.held).items() if count > 1]:
            raise InputError(
                f"{label} has duplicate column names: {listed(twice)}. Rename or drop them.",
                "table",
            )
        self.label, self._frame = label, frame.set_axis(self.held, axis=1)
        self._readings: dict[str, Reading] = {}

    def reading(self, name: str) -> Reading:
        name = find_name(name, self.held, self.label)
        if name not in self._readings:
            self._readings[name] = self._read(name)
        return self._readings[name]

    def _read(self, name: str) -> Reading:
        return Reading(self._frame[name])

    def add(self, name: str, values: Any) -> None:
        """Add a column that follows from the others."""
        self.held.append(name)
        self._readings[name] = Reading(pd.Series(values, self._frame.index, name=name))

    def as_written(self, name: str) -> pd.Series[Any]:
        """Return a column before any type was recognised in it."""
        return self.column(name)

    def column(self, name: str) -> pd.Series[Any]:
        return self.reading(name).values

    def columns(self, names: Iterable[str]) -> pd.DataFrame:
        columns = {name: self.column(name) for name in names}
        return pd.DataFrame(columns, self._frame.index, copy=False)

    def doubts(self, names: Iterable[str]) -> list[Doubt]:
        """Return the reasons why these columns may be misread."""
        own_names = dict.fromkeys(find_name(name, self.held, self.label) for name in names)
        return [
            Doubt("input", reading.doubt, subject=f"{_doubted(reading)} {name}")
            for name in own_names
            if (reading := self.reading(name)).doubt is not None
        ]

    def notes(self, names: Iterable[str]) -> list[str]:
        """Return harmless remarks on the table and on these columns."""
        return list(dict.fromkeys(note for name in names if (note := self.reading(name).note)))


def _doubted(reading: Reading) -> str:
    return "century of" if reading.values.dtype.kind == "M" else "text in"


class JoinedTable(LoadedTable):
    """Columns of several tables. Each has its table, its name there, and the rows to take."""

    def __init__(self, origins: Mapping[str, tuple[LoadedTable, str, Ints]], index: Any) -> None:
        super().__init__(pd.DataFrame(index=index), "The paired table")
        self.held, self._origins = list(origins), origins

    def _read(self, name: str) -> Reading:
        table, own_name, rows = self._origins[name]
        reading = table.reading(own_name)
        return replace(reading, values=reading.values.take(rows).set_axis(self._frame.index))
