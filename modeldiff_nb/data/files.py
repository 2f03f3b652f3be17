"""Tables in CSV, TSV and Parquet files, as people really save them."""

from __future__ import annotations

import csv
import gzip
import itertools
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from .cells import (
    MISSING_WORDS,
    as_booleans,
    as_dates,
    as_durations,
    as_numbers,
    date_forms,
    is_code,
    number_pattern,
    odd_date,
)
from .layout import Layout, find_decimal, find_layout, folded
from .table import MAX_COLUMNS, listed, suggestion

_FIRST_LINES = 500
_MOSTLY = 0.8
_FEWEST_SUMMED = 10
_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__")
_SPREADSHEETS = (".xlsx", ".xls", ".ods")


@dataclass
class TableFile:
    """A table in a file. `expected` names columns that it should hold, which marks its header.

    Columns in `as_text` and `as_numbers` are read as that, where their cells allow either.
    """

    path: Path
    expected: Sequence[str]
    separator: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    date_format: str | None = None
    as_text: Collection[str] = ()
    as_numbers: Collection[str] = ()
    warnings: list[str] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self._is_parquet = self.path.suffix.lower() in (".parquet", ".pq")
        if not self.path.is_file():
            problem = "is not a file" if self.path.exists() else "does not exist"
            raise FileNotFoundError(f"{self.path} {problem}. Pass a CSV, TSV or Parquet file.")
        try:
            self._frame = self._read_parquet() if self._is_parquet else self._read_text()
        except UnicodeError:
            raise ValueError(
                f"{self.path} is not {self.encoding.removesuffix('-sig').upper()} text. Pass its "
                "encoding, such as --encoding cp1252 or --encoding utf-16."
            ) from None
        except (ValueError, csv.Error, EOFError) as error:
            raise ValueError(f"Cannot read {self.path}: {str(error).strip()}") from None
        if self._frame.empty:
            raise ValueError(f"{self.path} has a header but no rows.")

    @property
    def names(self) -> list[str]:
        return list(self._frame.columns)

    def find(self, name: str) -> str:
        """Return a column's name as the file spells it."""
        matches = (
            [name] if name in self.names else [n for n in self.names if folded(n) == folded(name)]
        )
        if len(matches) > 1:
            raise ValueError(
                f"{name!r} could be any of the columns {listed(matches)}. Spell one exactly."
            )
        if not matches:
            raise ValueError(f"{self.path} has no column {name!r}. {suggestion(name, self.names)}")
        return matches[0]

    def column(self, name: str) -> pd.Series[Any]:
        series = self._frame[self.find(name)]
        if self._is_parquet or series.dtype != object:
            return series
        codes, distinct = pd.factorize(series.to_numpy())
        texts = pd.Series([text.strip() for text in distinct], dtype=object)
        present = texts[~texts.isin(MISSING_WORDS)]
        values = None if _among(name, self.as_text) else self._typed(name, present, codes)
        if values is not None:
            return values.reindex(codes).set_axis(series.index).rename(name)
        merged, levels = pd.factorize(texts.mask(texts == ""))
        levels_of_rows = pd.Categorical.from_codes(np.append(merged, -1)[codes], levels)
        return pd.Series(levels_of_rows, series.index, name=name)

    def columns(self, names: Iterable[str]) -> pd.DataFrame:
        return pd.DataFrame(
            {name: self.column(name) for name in names}, self._frame.index, copy=False
        )

    def _typed(self, name: str, texts: pd.Series[Any], codes: np.ndarray) -> pd.Series[Any] | None:
        """Return the distinct `texts` as numbers, booleans, dates or durations, if all are."""
        if texts.empty:
            return texts.astype(float)
        pattern = number_pattern(self.decimal or ".")
        if all(map(pattern.fullmatch, texts)):
            keeps_zeros = is_code(texts) and not _among(name, self.as_numbers)
            return None if keeps_zeros else as_numbers(texts, self.decimal or ".")
        for read in (as_booleans, lambda t: as_dates(name, t, self.date_format), as_durations):
            if (values := read(texts)) is not None:
                return values
        self._warn_of_odd_cell(name, texts, codes)
        return None

    def _warn_of_odd_cell(self, name: str, texts: pd.Series[Any], codes: np.ndarray) -> None:
        """Quote the cell that keeps a column of mostly dates or numbers from being read as such."""
        counts = pd.Series(codes[np.isin(codes, texts.index)][:10_000]).value_counts()
        sample, most = texts[counts.index], _MOSTLY * counts.sum()
        if counts[date_forms(sample) > 0].sum() >= most:
            self.warnings.append(
                f"Column {name!r} looks like dates, but is read as text because of "
                f"{odd_date(texts)!r}. If it holds dates, mend such cells."
            )
        elif counts[sample.str.fullmatch(r"[-+\d.,eE ]*\d")].sum() >= most:
            pattern = number_pattern(self.decimal or ".")
            odd = next(text for text in texts if not pattern.fullmatch(text))
            self.warnings.append(
                f"Column {name!r} looks numeric, but is read as text because of {odd!r}. "
                "If it holds numbers, mend such cells or pass --decimal."
            )

    def _read_parquet(self) -> pd.DataFrame:
        try:
            frame = pd.read_parquet(self.path)
        except ImportError:
            raise ValueError("Parquet needs pyarrow. Install the extra named parquet.") from None
        frame = frame.reset_index(
            [name for name in frame.index.names if name and name not in frame]
        )
        return _named(frame.reset_index(drop=True), [str(name).strip() for name in frame.columns])

    def _open(self) -> TextIO:
        opener = gzip.open if self.path.suffix.lower() == ".gz" else open
        return opener(self.path, "rt", encoding=self.encoding)

    def _read_text(self) -> pd.DataFrame:
        if self.path.suffix.lower() in _SPREADSHEETS:
            raise ValueError("it is a spreadsheet. Save the sheet as CSV.")
        with self._open() as file:
            lines = list(itertools.islice(file, _FIRST_LINES))
            self._line_ends = file.newlines
        if any("\0" in line for line in lines):
            raise UnicodeError
        layout = find_layout(lines, self.expected, self.separator)
        if len(layout.names) > MAX_COLUMNS:
            raise ValueError(
                f"it has {len(layout.names):,} columns, and the limit is {MAX_COLUMNS:,}."
            )
        self.decimal = self.decimal or find_decimal(layout, self.expected)
        textual = {
            i
            for i, (name, cells) in enumerate(zip(layout.names, layout.columns, strict=True))
            if _among(name, self.as_text)
            or is_code(cells)
            or not _plain_numbers(cells, self.decimal)
        }
        frame = self._parse(layout, textual)
        # Text further down a column that began with numbers.
        if late := {i for i, kind in enumerate(frame.dtypes) if kind.kind not in "iuf"} - textual:
            frame = self._parse(layout, textual | late)
        if (blank := frame.isna().all(axis=1)).any():
            frame = frame[~blank].reset_index(drop=True)
        if _ends_in_totals(frame):
            frame = frame.iloc[:-1]
            self.warnings.append("The last row holds the sums of the rows above, and is left out.")
        for i, name in enumerate(layout.names[1:], 1):
            if not name and frame[i].notna().any():
                self.warnings.append(f"Column {i + 1} has no name, and is left out.")
        return _named(frame, layout.names)

    def _parse(self, layout: Layout, textual: set[int]) -> pd.DataFrame:
        positions = range(len(layout.names))
        missing: dict[Any, list[str]] = {
            i: [""] if i in textual else MISSING_WORDS for i in positions
        }
        with (
            self._open() as file,
            warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning),
        ):
            return pd.read_csv(
                # pandas reads a path on several threads, but misreads lines that end in a bare CR.
                self.path if self._line_ends in ("\n", "\r\n") else file,
                encoding=self.encoding,
                skiprows=layout.header_rows,
                sep=layout.separator,
                decimal=self.decimal or ".",
                names=list(positions),
                index_col=False,
                dtype=dict.fromkeys(textual, object),
                keep_default_na=False,
                na_values=missing,
                skipinitialspace=layout.separator != " ",
            )


def _among(name: str, names: Collection[str]) -> bool:
    return folded(name) in map(folded, names)


def _plain_numbers(cells: Sequence[str], decimal: str) -> bool:
    plain = re.compile(rf"[-+]?(\d+[{decimal}]?\d*|[{decimal}]\d+)([eE][-+]?\d+)?")
    return all(map(plain.fullmatch, {cell.strip() for cell in cells}.difference(MISSING_WORDS)))


def _ends_in_totals(frame: pd.DataFrame) -> bool:
    """Return whether the last row sums the others. One column may do so by chance; two do not."""
    if frame.empty:
        return False
    columns = (cells.to_numpy() for _, cells in frame.items() if cells.dtype.kind in "iuf")
    with np.errstate(invalid="ignore", over="ignore"):
        summed = sum(
            0 < abs(values[-1]) < np.inf
            and np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-4, atol=0)
            and np.count_nonzero(np.nan_to_num(values[:-1])) >= _FEWEST_SUMMED
            for values in columns
        )
    return bool(summed >= 2)


def _named(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Return the frame under these names, without the unnamed index that pandas writes."""
    kept = [i for i, name in enumerate(names) if not _UNNAMED.fullmatch(name)]
    if twice := [name for name, count in Counter(names[i] for i in kept).items() if count > 1]:
        raise ValueError(f"it has duplicate column names: {listed(twice)}. Rename or drop them.")
    frame.columns = pd.Index(names, dtype=object)
    return frame if len(kept) == len(names) else frame.iloc[:, kept]
