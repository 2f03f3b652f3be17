"""What a text file's cells spell: numbers, booleans, dates or plain text."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

# These mean "missing" among numbers, booleans and dates. Among text they are levels like any other.
MISSING_WORDS = [
    "",
    "NA",
    "N/A",
    "n/a",
    "na",
    "#N/A",
    "NaN",
    "nan",
    "NAN",
    "NaT",
    "<NA>",
    "NULL",
    "null",
    "None",
    "\\N",
    "-",
    "?",
    ".",
]

_AFFIX = r"[$€£¥₹%\s]"
_TIME = r"(?:[ T,]+\d{1,2}:\d\d.*)?"
_ZONE = re.compile(r":\d\d(?:\.\d+)? ?(?:Z|UTC|[+-]\d\d:?(?:\d\d)?)$")
_YEAR_FIRST = r"\d{4}([-/.])\d{1,2}\1\d{1,2}" + _TIME
_YEAR_LAST = r"(?:\d{1,2}[-/.]\d{1,2}[-/.]\d{4}|\d{1,2}/\d{1,2}/\d\d|\d\d[-.]\d\d[-.]\d\d)" + _TIME
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_MONTH_NAME = rf"(?:\d{{1,2}}[- ]{_MONTH}|{_MONTH} \d{{1,2}}),?[- ](?:\d\d)?\d\d" + _TIME


def number_pattern(decimal: str) -> re.Pattern[str]:
    """Return the pattern of a number with this decimal mark, as spreadsheets may dress it."""
    mark, other = (r"\.", ",") if decimal == "." else (",", r"\.")
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{other}'’\s]\d{{3}})+"
    digits = rf"(?:(?:{whole})(?:{mark}\d*)?|{mark}\d+)(?:[eE][-+]?\d+)?|(?i:inf(?:inity)?)"
    bare = rf"{_AFFIX}*[-+−]?{_AFFIX}*(?:{digits}){_AFFIX}*"
    return re.compile(rf"{bare}|\({bare}\)")


def decimal_marks(cells: Iterable[str]) -> list[str]:
    """Return the decimal marks under which all of a column's cells are numbers."""
    present = {cell.strip() for cell in cells}.difference(MISSING_WORDS)
    return [mark for mark in ".," if all(map(number_pattern(mark).fullmatch, present))]


def is_code(cells: Iterable[str]) -> bool:
    """Return whether digits are an identifier whose leading zeros matter, such as a postcode."""
    return any(re.fullmatch(r"0\d+", cell.strip()) for cell in cells)


def as_numbers(texts: pd.Series[Any], decimal: str) -> pd.Series[Any]:
    """Return cells that fit `number_pattern` as numbers."""
    other = "," if decimal == "." else r"\."
    bare = texts.str.replace(rf"{_AFFIX}|[{other}'’)]", "", regex=True)
    values = pd.to_numeric(bare.str.replace(decimal, ".").str.replace("[(−]", "-", regex=True))
    percent = texts.str.contains("%")
    # Dividing could miss the nearest float, and so the printed side of a threshold.
    return values.mask(percent, (values / 100).round(12)) if percent.any() else values


def as_booleans(texts: pd.Series[Any]) -> pd.Series[Any] | None:
    folded = texts.str.lower()
    return folded == "true" if folded.isin(["true", "false"]).all() else None


def as_dates(name: str, texts: pd.Series[Any], date_format: str | None) -> pd.Series[Any] | None:
    """Return cells as dates, or None if they are something else. Ambiguous dates are an error."""
    if date_format is not None and (dates := _parsed(texts, date_format)) is not None:
        return dates
    if _all_match(texts, _YEAR_FIRST):
        return _parsed(texts, "ISO8601", "mixed")
    if _all_match(texts, _MONTH_NAME):
        return _parsed(texts, "mixed")
    if not _all_match(texts, _YEAR_LAST):
        return None
    first, second = texts.str.extract(r"(\d+)\D(\d+)").astype(int).to_numpy().T
    day_first = bool(first.max() > 12)
    if date_format is not None:
        raise ValueError(
            f"Column {name!r} holds dates such as {texts.iloc[0]!r}, and not all fit "
            f"{date_format!r}. Correct --date-format."
        )
    if day_first == (second.max() > 12) and np.any(first != second):
        example = texts.iloc[int(np.argmax(first != second))]
        raise ValueError(
            f"Column {name!r} holds dates such as {example!r} that "
            f"{'are partly' if day_first else 'could be'} day-first or month-first. "
            "Pass --date-format, such as %d/%m/%Y."
        )
    with warnings.catch_warnings(action="ignore"):
        guessed = guess_datetime_format(texts.iloc[0], dayfirst=day_first)
    return _parsed(texts, guessed or "mixed", "mixed", day_first=day_first)


def date_forms(texts: pd.Series[Any]) -> pd.Series[Any]:
    """Return a number for the way that each cell writes a date, or 0 where it is none."""
    forms = list(enumerate(map(re.compile, (_YEAR_FIRST, _MONTH_NAME, _YEAR_LAST)), 1))
    return texts.map(lambda text: next((i for i, form in forms if form.fullmatch(text)), 0))


def odd_date(texts: pd.Series[Any]) -> str:
    """Return the cell that spoils a column of dates: in a rare form, or else on no real day."""
    forms, zoned = date_forms(texts), _zoned(texts)
    fits = (forms == forms[forms > 0].mode().iloc[0]) & (zoned == zoned[forms > 0].mode().iloc[0])
    if fits.all():
        fits = pd.to_datetime(texts, format="mixed", errors="coerce", utc=True).notna()
    return str(texts.iloc[int(np.argmin(fits))])


def as_durations(texts: pd.Series[Any]) -> pd.Series[Any] | None:
    """Return cells as durations, if they are written as pandas writes them."""
    written = _all_match(texts, r"-?\d+ days?(?: \+?\d\d:\d\d:\d\d(?:\.\d+)?)?")
    return pd.to_timedelta(texts) if written else None


def _all_match(texts: pd.Series[Any], pattern: str) -> bool:
    return all(map(re.compile(pattern).fullmatch, texts))


def _zoned(texts: pd.Series[Any]) -> pd.Series[Any]:
    return texts.map(_ZONE.search).notna()


def _parsed(texts: pd.Series[Any], *formats: str, day_first: bool = False) -> pd.Series[Any] | None:
    zoned = _zoned(texts)
    if zoned.any() != zoned.all():  # The times without a zone could be in any.
        return None
    for form in formats:
        try:
            return pd.to_datetime(texts, format=form, dayfirst=day_first, utc=bool(zoned.any()))
        except ValueError:
            continue
    return None
