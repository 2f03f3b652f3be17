"""Numbers as text files spell them, and the codes that only look like numbers."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

# These mean "missing" among numbers, booleans and dates. Among text they are levels like any other.
MISSING_WORDS = [
    *("", "-", "?", ".", "\\N"),
    *("NA", "N/A", "n/a", "na", "#N/A", "<NA>"),
    *("NaN", "nan", "NAN", "NaT", "NULL", "null", "None"),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
]

_UNITS = "$€£¥₹%"
_AFFIX = rf"[{_UNITS}\s]"
_WHOLE = re.compile(r"[-+]?\d{1,18}")  # Any 18 digits fit in 64 bits.


def plain_pattern(decimal: str) -> re.Pattern[str]:
    """Return the pattern of a number with this decimal mark, as programs write it."""
    return re.compile(rf"[-+]?(?:\d+(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?")


def number_pattern(decimal: str) -> re.Pattern[str]:
    """Return the pattern of a number with this decimal mark, as spreadsheets may dress it."""
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{_thousands_marks(decimal)}\d{{3}})+"
    digits = rf"(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    unsigned = rf"{_AFFIX}*(?:{digits}|(?i:inf(?:inity)?)){_AFFIX}*"
    return re.compile(rf"(?:{_AFFIX}*[-+−])?{unsigned}|\({unsigned}\)")


def present_cells(cells: Iterable[str]) -> list[str]:
    """Return the cells that are not missing, without the spaces around them."""
    return [cell for cell in map(str.strip, cells) if cell not in MISSING_WORDS]


def as_numbers(texts: pd.Series[Any], decimal: str) -> pd.Series[Any] | None:
    """Return each cell's exact integer or nearest float, or None unless all are numbers."""
    cells = texts.tolist()
    if all(map(_WHOLE.fullmatch, cells)):
        return pd.Series(np.array(list(map(int, cells)), np.int64), texts.index)
    if all(map(plain_pattern(decimal).fullmatch, cells)):
        return pd.Series([float(cell.replace(decimal, ".")) for cell in cells], texts.index)
    if not all(map(number_pattern(decimal).fullmatch, cells)):
        return None
    bare = _undressed(texts, decimal)
    if all(map(_WHOLE.fullmatch, bare)) and not texts.str.contains("%").any():
        return bare.map(int)
    # Dividing a float by 100 could miss the nearest one, and so the printed side of a threshold.
    values = [
        float(Decimal(digits).scaleb(-2)) if "%" in text else float(digits)
        for text, digits in zip(texts, bare, strict=True)
    ]
    return pd.Series(values, texts.index)


def merged_spellings(texts: pd.Series[Any], numbers: pd.Series[Any], decimal: str) -> list[str]:
    """Return two cells that differ in their digits but are one number, such as 1.1 and 1.10.

    One value is often written as both 3 and 3.0, 0.0 and -0.0, or 5% and 0.05: those do not count.
    """
    shared = numbers.duplicated(keep=False) & (numbers != 0)
    if not shared.any():
        return []
    cells = texts[shared][~texts[shared].str.contains("%")]
    digits = _undressed(cells, decimal).str.removesuffix(".0")
    spellings = pd.DataFrame({"digits": digits, "number": numbers[cells.index]}).drop_duplicates()
    repeated = spellings.number[spellings.number.duplicated()].iloc[:1]
    return list(texts[spellings.index[spellings.number.isin(repeated)][:2]])


def written_units(texts: pd.Series[Any]) -> list[str]:
    """Return the currency and percent signs that occur."""
    joined = "".join(texts.tolist())
    return [unit for unit in _UNITS if unit in joined]


def _thousands_marks(decimal: str) -> str:
    return r"[,'’\s]" if decimal == "." else r"[.'’\s]"


def _undressed(texts: pd.Series[Any], decimal: str) -> pd.Series[Any]:
    bare = texts.str.replace(rf"{_AFFIX}|{_thousands_marks(decimal)}|[)+]", "", regex=True)
    return bare.str.replace(decimal, ".").str.replace("[(−]", "-", regex=True)
