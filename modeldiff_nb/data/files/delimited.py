"""The cells of a CSV or TSV file."""

from __future__ import annotations

import csv
import itertools
import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
from pandas.io.common import get_handle  # type: ignore[import-not-found]

from ...errors import InputError
from ..tables.names import folded
from ..tables.table import MAX_COLUMNS
from .numbers import MISSING_WORDS, as_numbers, merged_spellings, plain_pattern, present_cells
from .preview import Preview, find_decimal, find_header
from .records import check_records

_FIRST_LINES = 500
_LONGEST_CELL = 2**31 - 1
_FEWEST_SUMMED = 10
_SERIAL = re.compile(r"0|[1-9]\d{0,17}")
_DISTINCT_IN_MEASUREMENTS = 0.9
# Before pandas 3.1, the default parser can miss the nearest float.
_PARSES_EXACTLY = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)


@dataclass(frozen=True)
class Cells:
    """A file's rows. Each column is numbers already, or a category of text as written."""

    frame: pd.DataFrame
    names: list[str]
    decimal: str
    had_totals: bool


def read_cells(
    path: Path,
    expected: Sequence[str],
    as_text: Collection[str],
    separator: str | None,
    decimal: str | None,
    encoding: str,
) -> Cells:
    """Return a file's cells. `as_text` holds the folded names of columns to leave as written."""
    with _opened(path, encoding) as file:
        lines = list(itertools.islice(file, _FIRST_LINES))
        if lines and "\0" in lines[0]:  # UTF-16 decodes as UTF-8, with zeros between its letters.
            raise UnicodeError
        preview = find_header(lines, expected, separator)
        if len(preview.names) > MAX_COLUMNS:
            raise InputError(
                f"it has {len(preview.names):,} columns, and the limit is {MAX_COLUMNS:,}."
            )
        width = check_records(itertools.chain(lines, file), preview)
        has_bare_returns = file.newlines not in ("\n", "\r\n")
    mark = decimal or find_decimal(preview, expected)

    def parse(numeric: set[int]) -> pd.DataFrame:
        with _opened(path, encoding) as file:
            # pandas reads a path on several threads, but misreads lines that end in a bare CR.
            source = _with_line_feeds(file) if has_bare_returns else path
            return _parse(source, preview, width, numeric, mark, encoding)

    # Text is slow where few cells repeat, so pandas parses the numbers that can hide no codes.
    free = {
        i: preview.columns[i] for i, name in enumerate(preview.names) if folded(name) not in as_text
    }
    measured = {i for i, cells in free.items() if _are_measurements(cells, mark)}
    serial = {i for i, cells in free.items() if _are_serial_numbers(cells)}
    frame = parse(measured | serial)
    misjudged = {i for i in measured if frame[i].dtype.kind != "f"}
    misjudged |= {i for i in serial if frame[i].dtype.kind != "i" or not frame[i].is_unique}
    if misjudged:
        frame = parse((measured | serial) - misjudged)
    frame = pd.DataFrame({i: _compact(frame[i]) for i in range(len(preview.names))}, copy=False)
    kept = frame.notna().any(axis=1).to_numpy(copy=True)
    had_totals = _ends_in_totals(frame if kept.all() else frame[kept], mark)
    if had_totals:
        kept[np.flatnonzero(kept)[-1]] = False
    if not kept.all():
        frame = frame[kept].reset_index(drop=True)
    return Cells(frame, preview.names, mark, had_totals)


@contextmanager
def _opened(path: Path, encoding: str) -> Iterator[TextIO]:
    """Open text, compressed or not, as `read_csv` does, and let `csv` read cells of any length."""
    limit = csv.field_size_limit(_LONGEST_CELL)
    try:
        with get_handle(path, "r", encoding=encoding, compression="infer") as handles:
            yield handles.handle
    finally:
        csv.field_size_limit(limit)


def _with_line_feeds(file: Any) -> Any:
    file.reconfigure(newline=None)
    return file


def _parse(
    source: Any, preview: Preview, width: int, numeric: set[int], decimal: str, encoding: str
) -> pd.DataFrame:
    missing: dict[Any, list[str]] = dict.fromkeys(numeric, MISSING_WORDS)
    exactly: dict[str, Any] = {} if _PARSES_EXACTLY else {"float_precision": "round_trip"}
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        frame: pd.DataFrame = pd.read_csv(
            source,
            encoding=encoding,
            skiprows=preview.header_rows,
            sep=preview.separator,
            skipinitialspace=preview.skip_initial_space,
            decimal=decimal,
            names=list(range(width)),
            index_col=False,
            dtype={i: object for i in range(width) if i not in numeric},
            keep_default_na=False,
            na_values=missing,
            **exactly,
        )
    return frame


def _are_measurements(first_cells: Sequence[str], decimal: str) -> bool:
    """Return whether cells are fractions that hardly repeat."""
    cells = present_cells(first_cells)
    texts = pd.Series(list(set(cells)), dtype=object)
    if len(texts) <= _DISTINCT_IN_MEASUREMENTS * len(cells) or len(texts) < _FIRST_LINES / 2:
        return False
    if not all(map(plain_pattern(decimal).fullmatch, texts)):
        return False
    numbers = as_numbers(texts, decimal)
    if numbers is None or merged_spellings(texts, numbers, decimal):
        return False
    return bool((numbers % 1 > 0).any())


def _are_serial_numbers(first_cells: Sequence[str]) -> bool:
    """Return whether cells are many different integers in order, as in an index."""
    if len(first_cells) < _FIRST_LINES / 2 or not all(map(_SERIAL.fullmatch, first_cells)):
        return False
    return all(a < b for a, b in itertools.pairwise(map(int, first_cells)))


def _compact(cells: pd.Series[Any]) -> Any:
    """Return text as a category in which blank cells are missing, and numbers as they are."""
    if cells.dtype.kind in "if":
        return cells
    codes, texts = pd.factorize(cells.to_numpy(object))
    filled = np.array([bool(text.strip()) for text in texts], bool)
    renumbered = np.append(np.where(filled, filled.cumsum() - 1, -1), -1)
    return pd.Categorical.from_codes(renumbered[codes], pd.Index(texts[filled], dtype=object))


def _ends_in_totals(frame: pd.DataFrame, decimal: str) -> bool:
    """Return whether the last row sums the others. One column may do so by chance; two do not."""
    if len(frame) <= _FEWEST_SUMMED:
        return False
    return sum(_ends_in_sum(cells, decimal) for _, cells in frame.items()) >= 2


def _ends_in_sum(cells: pd.Series[Any], decimal: str) -> bool:
    if cells.dtype.kind in "if":
        values = cells.to_numpy()
    else:
        texts = pd.Series(cells.cat.categories).str.strip()
        numbers = as_numbers(texts[~texts.isin(MISSING_WORDS)], decimal)
        if numbers is None:
            return False
        values = numbers.reindex(cells.cat.codes).to_numpy(float)
    last, above = values[-1], np.nan_to_num(values[:-1])
    if not 0 < abs(last) < np.inf or np.count_nonzero(above) < _FEWEST_SUMMED:
        return False
    with np.errstate(invalid="ignore", over="ignore"):
        return bool(np.isclose(last, above.sum(), rtol=1e-4, atol=0))
