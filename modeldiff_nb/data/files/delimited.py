"""The cells of a CSV or TSV file."""

from __future__ import annotations

import csv
import io
import itertools
import tarfile
import warnings
import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from ...errors import InputError
from ..tables.names import folded
from .numbers import MISSING_WORDS, as_numbers, plain_pattern, present_cells
from .preview import find_decimal, find_header
from .records import check_records

_FIRST_LINES = 500  # Enough to pass any title, and to tell measurements from codes.
_FEWEST_SUMMED = 10  # A cell can equal the sum of fewer by chance.
_MOST_DECIMALS_OF_A_CODE = 6  # Longer fractions are measured, and need no second look.
_DECOMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": "zstandard"}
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
        width = check_records(itertools.chain(lines, file), preview)
        has_bare_returns = file.newlines not in ("\n", "\r\n")
    mark = decimal or find_decimal(preview, expected)

    def parse(types: dict[Any, Any], **options: Any) -> pd.DataFrame:
        """Read the columns in `types` as those, and the others as numbers."""
        options |= {} if _PARSES_EXACTLY else {"float_precision": "round_trip"}
        missing: dict[Any, list[str]] = {i: MISSING_WORDS for i in range(width) if i not in types}
        quietly = warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning)
        with _opened(path, encoding) as file, quietly:
            frame: pd.DataFrame = pd.read_csv(
                # pandas reads a path on several threads, but misreads lines that end in a bare CR.
                file if has_bare_returns else path,
                encoding=encoding,
                skiprows=preview.header_rows,
                sep=preview.separator,
                skipinitialspace=preview.skip_initial_space,
                decimal=mark,
                names=list(range(width)),
                index_col=False,
                dtype=types,
                keep_default_na=False,
                na_values=missing,
                **options,
            )
        return frame

    # Text is slow where few cells repeat, so pandas parses those numbers, unless that loses codes.
    named = [i for i, name in enumerate(preview.names) if folded(name) not in as_text]
    kinds = {i: kind for i in named if (kind := _kind_of_distinct(preview.columns[i], mark))}
    texts = {i: object for i in range(width) if i not in kinds}
    frame = parse(texts)
    misread = [i for i, kind in kinds.items() if frame[i].dtype.kind != kind]
    features = [i for i in kinds if folded(preview.names[i]) not in map(folded, expected)]
    if repeating := [i for i in features if i not in misread and _may_be_codes(frame[i])]:
        written = parse(dict.fromkeys(repeating, "S16"), usecols=repeating)  # Bytes are quick.
        misread += [i for i in repeating if _has_two_spellings(frame[i], written[i])]
    if misread:
        frame = parse(texts | dict.fromkeys(misread, object))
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
    """Open text, compressed or not, and let `csv` read cells of any length."""
    name, suffix = path.name.lower(), path.suffix.lower()
    with ExitStack() as stack:
        stack.callback(csv.field_size_limit, csv.field_size_limit(2**31 - 1))
        files: list[Any]
        if suffix == ".zip":
            zipped = stack.enter_context(zipfile.ZipFile(path))
            files = list(map(zipped.open, zipped.namelist()))
        elif name.endswith((".tar", ".tar.gz", ".tar.bz2", ".tar.xz")):
            tar = stack.enter_context(tarfile.open(path))
            files = list(map(tar.extractfile, filter(tarfile.TarInfo.isfile, tar)))
        else:
            files = [import_module(_DECOMPRESSORS.get(suffix, "io")).open(path, "rb")]
        files = list(map(stack.enter_context, files))
        if len(files) != 1:
            raise InputError(f"it holds {len(files)} files. Unpack it, and pass the table.")
        yield stack.enter_context(io.TextIOWrapper(files[0], encoding))


def _kind_of_distinct(first_cells: Sequence[str], decimal: str) -> str | None:
    """Return "f" for many different fractions, and "i" for rising integers, as in an index."""
    cells = present_cells(first_cells)
    if len(set(cells)) < _FIRST_LINES / 2 or not all(map(plain_pattern(decimal).fullmatch, cells)):
        return None
    if any(decimal in cell for cell in cells):
        return "f"
    integers = sorted({int(cell) for cell in cells if cell.isdigit()})
    return "i" if list(map(str, integers)) == list(first_cells) else None


def _may_be_codes(numbers: pd.Series[Any]) -> bool:
    """Return whether a short number repeats, as it would if 1.1 and 1.10 had become one."""
    with np.errstate(over="ignore"):
        return not numbers[numbers.round(_MOST_DECIMALS_OF_A_CODE) == numbers].is_unique


def _has_two_spellings(numbers: pd.Series[Any], written: pd.Series[Any]) -> bool:
    codes, distinct = pd.factorize(numbers, use_na_sentinel=False)
    cells, one_of_each = np.asarray(written, "S16"), np.empty(len(distinct), "S16")
    one_of_each[codes] = cells
    # Zero and a missing value have many spellings.
    return bool((numbers[one_of_each[codes] != cells].abs() > 0).any())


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
    return len(frame) > _FEWEST_SUMMED and sum(_ends_in_sum(frame[i], decimal) for i in frame) >= 2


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
        return bool(np.isclose(last, above.sum(), rtol=1e-4, atol=0))  # Each cell is rounded.
