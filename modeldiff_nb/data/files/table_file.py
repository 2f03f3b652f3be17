"""A table in a file, whose columns are found by name and typed on first use."""

from __future__ import annotations

import csv
import lzma
import re
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ...messages import listed
from ..doubts import Doubt
from .columns import Reading, TextColumn
from .delimited import read_cells
from .names import find_name, folded, matching_names

_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__")
_SPREADSHEETS = (".xlsx", ".xls", ".ods")
_DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


@dataclass
class TableFile:
    """A table in a file. `expected` names columns that it should hold, which marks its header.

    Columns in `as_text` are left as written, and digits in `as_numbers` are never taken for codes.
    A column without a name, such as the index that pandas saves, is called "Unnamed: 0" after its
    position. It can be asked for, but is not among the `names`.
    """

    path: Path
    expected: Sequence[str]
    separator: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    date_format: str | None = None
    as_text: Collection[str] = ()
    as_numbers: Collection[str] = ()

    def __post_init__(self) -> None:
        if not self.path.is_file():
            problem = "is not a file" if self.path.exists() else "does not exist"
            raise FileNotFoundError(f"{self.path} {problem}. Pass a CSV, TSV or Parquet file.")
        self.is_text = self.path.suffix.lower() not in (".parquet", ".pq")
        self.as_text = set(map(folded, self.as_text))
        self.as_numbers = set(map(folded, self.as_numbers))
        self._had_totals = False
        self._readings: dict[str, Reading] = {}
        try:
            self._frame = self._read_text() if self.is_text else self._read_parquet()
        except UnicodeError:
            raise ValueError(
                f"{self.path} is not {self.encoding.removesuffix('-sig').upper()} text. Pass its "
                "encoding, such as --encoding cp1252 or --encoding utf-16. If it is compressed or "
                "Parquet, end its name in that, such as .gz or .parquet."
            ) from None
        except PermissionError:
            raise
        except _DAMAGED as error:
            raise ValueError(
                f"Cannot read {self.path}: it is damaged, or is not what its name ends in "
                f"({error}). Copy or export it again."
            ) from None
        except (ValueError, ImportError, NotImplementedError, csv.Error) as error:
            raise ValueError(f"Cannot read {self.path}: {str(error).strip()}") from None
        if self._frame.empty:
            raise ValueError(f"{self.path} has a header but no rows.")

    @property
    def names(self) -> list[str]:
        return [name for name in self._frame.columns if not _UNNAMED.fullmatch(name)]

    def matches(self, name: str) -> list[str]:
        """Return the columns that a name could mean."""
        return matching_names(name, self._frame.columns)

    def find(self, name: str) -> str:
        """Return a column's name as the file spells it."""
        return find_name(name, self._frame.columns, self.path)

    def reading(self, name: str) -> Reading:
        name = self.find(name)
        if name not in self._readings:
            self._readings[name] = self._typed(name)
        return self._readings[name]

    def column(self, name: str) -> pd.Series[Any]:
        return self.reading(name).values

    def columns(self, names: Iterable[str]) -> pd.DataFrame:
        return pd.DataFrame(
            {name: self.column(name) for name in names}, self._frame.index, copy=False
        )

    def doubts(self, names: Iterable[str]) -> list[Doubt]:
        """Return the reasons why these columns may be misread."""
        messages = dict.fromkeys(self.reading(name).doubt for name in names)
        return [Doubt("input", message) for message in messages if message]

    def notes(self, names: Iterable[str]) -> list[str]:
        """Return harmless remarks on the file and on these columns."""
        notes = [note for name in names if (note := self.reading(name).note)]
        if self._had_totals:
            notes.append("The last row holds the sums of the rows above, and is left out.")
        return notes

    def unused_without_name(self) -> list[str]:
        """Return the unnamed columns that were not asked for, and hold more than row numbers."""
        return [
            name
            for name, cells in self._frame.items()
            if isinstance(name, str)
            and _UNNAMED.fullmatch(name)
            and name not in self._readings
            and not _are_row_numbers(cells)
        ]

    def _typed(self, name: str) -> Reading:
        cells = self._frame[name]
        if not self.is_text or cells.dtype.kind in "if":
            return Reading(cells)
        if self._had_totals:
            cells = cells.cat.remove_unused_categories()
        texts, codes = pd.Series(cells.cat.categories, dtype=object), cells.cat.codes.to_numpy()
        column = TextColumn(name, texts, codes, self.decimal or ".", self.date_format)
        if folded(name) in self.as_text:
            return column.as_levels()
        return column.typed(prefer_numbers=folded(name) in self.as_numbers)

    def _read_parquet(self) -> pd.DataFrame:
        try:
            frame = pd.read_parquet(self.path)
        except ImportError:
            raise ValueError("Parquet needs pyarrow. Install the extra named parquet.") from None
        index = frame.index.to_frame(index=False)
        index.columns = pd.Index([name or "" for name in frame.index.names])
        if isinstance(frame.index, pd.RangeIndex) and frame.index.name is None:
            index = index.iloc[:, :0]
        index = index.loc[:, ~index.columns.isin(frame.columns)]
        frame = pd.concat([index, frame.reset_index(drop=True)], axis=1)
        return _named(frame, [str(name).strip() for name in frame.columns])

    def _read_text(self) -> pd.DataFrame:
        if self.path.suffix.lower() in _SPREADSHEETS:
            raise ValueError("it is a spreadsheet. Save the sheet as CSV.")
        cells = read_cells(
            self.path, self.expected, self.as_text, self.separator, self.decimal, self.encoding
        )
        self.decimal, self._had_totals = cells.decimal, cells.had_totals
        return _named(cells.frame, cells.names)


def _named(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Return the frame under these names, with one by position for each column that has none."""
    names = [f"Unnamed: {i}" if _UNNAMED.fullmatch(name) else name for i, name in enumerate(names)]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"it has duplicate column names: {listed(twice)}. Rename or drop them.")
    frame.columns = pd.Index(names, dtype=object)
    return frame


def _are_row_numbers(cells: pd.Series[Any]) -> bool:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return all(str(text).strip().isdigit() for text in cells.cat.categories)
    return cells.dtype.kind in "iu"
