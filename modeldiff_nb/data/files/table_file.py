"""A table in a file, whose columns are found by name and typed on first use."""

from __future__ import annotations

import csv
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from ...errors import InputError
from ...messages import option, quoted
from ..tables.loaded import LoadedTable, Reading
from ..tables.names import find_name, folded, is_unnamed
from .columns import TextColumn
from .dates import from_serials
from .delimited import read_cells

_SPREADSHEETS = (".xlsx", ".xls", ".ods")
_PARQUET_START = b"PAR1\x15"
_DATE_NAME = re.compile(r"(?:.*[\W_])?(?:date|datetime|timestamp)|day|.*_at")
_DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


@dataclass
class TableFile(LoadedTable):
    """A table in a file. `expected` names columns that it should hold, which marks its header.

    Columns in `as_text` are left as written, and digits in `as_numbers` are never taken for codes.
    Those in `as_dates`, or named like dates, may hold a spreadsheet's serial numbers.
    A column without a name, such as the index that pandas saves, is called "Unnamed: 0" after its
    position.
    """

    path: Path
    expected: Sequence[str]
    separator: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    date_format: str | None = None
    as_text: Collection[str] = ()
    as_numbers: Collection[str] = ()
    as_dates: Collection[str] = ()

    def __post_init__(self) -> None:
        if not self.path.is_file():
            problem = "is not a file" if self.path.exists() else "does not exist"
            raise FileNotFoundError(f"{self.path} {problem}. Pass a CSV, TSV or Parquet file.")
        with self.path.open("rb") as file:
            named_so = self.path.suffix.lower() in (".parquet", ".pq")
            self.is_text = not named_so and file.read(len(_PARQUET_START)) != _PARQUET_START
        self.as_text = set(map(folded, self.as_text))
        self.as_numbers = set(map(folded, self.as_numbers))
        self.as_dates = set(map(folded, self.as_dates))
        self._had_totals = False
        try:
            frame = self._read_text() if self.is_text else self._read_parquet()
        except UnicodeError:
            raise InputError(
                f"{self.path} is not {self.encoding.removesuffix('-sig').upper()} text. Pass its "
                f"{option('encoding')}, such as cp1252 or utf-16. If it is compressed, end its "
                "name in that, such as .gz.",
                "encoding",
            ) from None
        except PermissionError:
            raise
        except _DAMAGED as error:
            raise InputError(
                f"Cannot read {self.path}: it is damaged, or is not what its name ends in "
                f"({error}). Copy or export it again.",
                "table",
            ) from None
        except (ValueError, LookupError, ImportError, NotImplementedError, csv.Error) as error:
            argument = getattr(error, "argument", None) or "table"
            raise InputError(f"Cannot read {self.path}: {str(error).strip()}", argument) from None
        super().__init__(frame, str(self.path))
        if frame.empty:
            raise InputError(f"{self.path} has a header but no rows.", "table")

    def notes(self, names: Iterable[str]) -> list[str]:
        totals = ["The last row holds the sums of the rows above, and is left out."]
        return super().notes(names) + totals * self._had_totals

    def as_written(self, name: str) -> pd.Series[Any]:
        if not self.is_text:
            return self.column(name)
        return self._frame[find_name(name, self.held, self.label)].astype("string").str.strip()

    def _read(self, name: str) -> Reading:
        if not self.is_text:
            return super()._read(name)
        reading, key = self._typed(name), folded(name)
        wants_dates = key in self.as_dates or (
            key not in self.as_numbers and _DATE_NAME.fullmatch(key)
        )
        is_number = reading.values.dtype.kind in "if"
        if wants_dates and is_number and (dates := from_serials(reading.values)) is not None:
            note = (
                f"Column {quoted(name)} is read as a spreadsheet's serial dates, counted from 1900."
            )
            reading = Reading(dates, note=note)
        return replace(reading, from_text=True)

    def _typed(self, name: str) -> Reading:
        cells = self._frame[name]
        if cells.dtype.kind in "if":
            return Reading(cells)
        if self._had_totals:
            cells = cells.cat.remove_unused_categories()
        texts, codes = pd.Series(cells.cat.categories, dtype=object), cells.cat.codes.to_numpy()
        column = TextColumn(name, texts, codes, self.decimal or ".", self.date_format)
        if folded(name) in self.as_text:
            return column.as_levels()
        return column.typed(folded(name) in self.as_numbers)

    def _read_parquet(self) -> pd.DataFrame:
        try:
            frame = pd.read_parquet(self.path)
        except ImportError:
            raise InputError(
                "Parquet needs pyarrow. Install the extra named parquet.", "table"
            ) from None
        index = frame.index.to_frame(index=False)
        index.columns = pd.Index([name or "" for name in frame.index.names])
        if isinstance(frame.index, pd.RangeIndex) and frame.index.name is None:
            index = index.iloc[:, :0]
        index = index.loc[:, ~index.columns.isin(frame.columns)]
        frame = pd.concat([index, frame.reset_index(drop=True)], axis=1)
        return _named(frame, [str(name).strip() for name in frame.columns])

    def _read_text(self) -> pd.DataFrame:
        if self.path.suffix.lower() in _SPREADSHEETS:
            raise InputError("it is a spreadsheet. Save the sheet as CSV.", "table")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"{option('decimal')} must be '.' or ','.", "decimal")
        if self.separator is not None and len(self.separator) != 1:
            raise InputError(f"{option('separator')} must be one character.", "separator")
        cells = read_cells(
            self.path, self.expected, self.as_text, self.separator, self.decimal, self.encoding
        )
        self.decimal, self._had_totals = cells.decimal, cells.had_totals
        return _named(cells.frame, cells.names)


def _named(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Return the frame under these names, with one by position for each column that has none."""
    return frame.set_axis(
        [f"Unnamed: {i}" if is_unnamed(name) else name for i, name in enumerate(names)], axis=1
    )
