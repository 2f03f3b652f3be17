"""Dates and durations as text files spell them."""

from __future__ import annotations

import re
from typing import Any

import pandas as pd

from ...errors import InputError
from ...messages import option, quoted
from ..tables.times import parse_times, written_zones

_TIME = r"((?:[ T,]+\d{1,2}:\d\d.*)?)"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_FIRST = re.compile(r"\d{4}([-/.])\d{1,2}\1\d{1,2}" + _TIME)
_MONTH_NAME = re.compile(
    rf"(?:\d{{1,2}}[- ]{_MONTH}|{_MONTH} \d{{1,2}}),?[- ](?:\d\d)?\d\d" + _TIME
)
_ANY_ORDER = re.compile(
    r"(?:\d{1,2}[-/.]\d{1,2}[-/.]\d{4}|\d{1,2}/\d{1,2}/\d\d|\d\d[-.]\d\d[-.]\d\d)" + _TIME
)
_FORMS = (_YEAR_FIRST, _MONTH_NAME, _ANY_ORDER)
_DURATION = re.compile(r"-?\d+ days?(?: \+?\d\d:\d\d:\d\d(?:\.\d+)?)?")

# Where the year, the month and the day stand among a date's three numbers.
_ORDERS = {"day-first": (2, 1, 0), "month-first": (2, 0, 1), "year-first": (0, 1, 2)}
# A spreadsheet's days from 1990 to 2049. Counted from 1970 or 1960, they would lie after that.
_SERIAL_DAYS = (32_874, 54_789)


def as_dates(name: str, texts: pd.Series[Any], date_format: str | None) -> pd.Series[Any] | None:
    """Return cells as dates, or None if they are something else. Ambiguous dates are an error."""
    if date_format is not None and (dates := parse_times(texts, date_format)) is not None:
        return dates
    if _all_match(texts, _YEAR_FIRST):
        dates = parse_times(texts, "ISO8601")
        return _in_order(texts, "year-first") if dates is None else dates
    if _all_match(texts, _MONTH_NAME):
        return parse_times(texts, "mixed")
    if not _all_match(texts, _ANY_ORDER):
        return None
    example = texts.iloc[0]
    if date_format is not None:
        raise InputError(
            f"Column {quoted(name)} holds dates such as {example!r}, and not all fit "
            f"{date_format!r}. Correct {option('date_format')}.",
            "date_format",
        )
    readings = {order: _in_order(texts, order) for order in _ORDERS}
    possible = {order: dates for order, dates in readings.items() if dates is not None}
    if not possible:
        return None
    first, *others = possible.values()
    if not all(map(first.equals, others)):
        raise InputError(
            f"Column {quoted(name)} holds dates such as {example!r} that could be "
            f"{' or '.join(possible)}. Pass {option('date_format')}, such as %d/%m/%Y or %y-%m-%d.",
            "date_format",
        )
    return first


def from_serials(numbers: pd.Series[Any]) -> pd.Series[Any] | None:
    """Return a spreadsheet's serial numbers as dates, to the second, or None if they are none."""
    if not _SERIAL_DAYS[0] <= numbers.min() <= numbers.max() < _SERIAL_DAYS[1]:
        return None
    return pd.to_datetime(numbers, unit="D", origin="1899-12-30").dt.round("s")


def as_durations(texts: pd.Series[Any]) -> pd.Series[Any] | None:
    """Return cells as durations, if they are written as pandas writes them."""
    try:
        return pd.to_timedelta(texts) if _all_match(texts, _DURATION) else None
    except (ValueError, OverflowError):
        return None


def is_unambiguous_time(text: str) -> bool:
    """Return whether text is a date that begins with its full year, or a duration."""
    return bool(_YEAR_FIRST.fullmatch(text) or _DURATION.fullmatch(text))


def looks_like_date(text: str) -> bool:
    return any(form.fullmatch(text) for form in _FORMS)


def odd_date(texts: pd.Series[Any]) -> str:
    """Return the cell that spoils a column of dates: in a rare form, or else on no real day."""
    matches = [texts.map(form.fullmatch).notna() for form in _FORMS]
    fits, zoned = max(matches, key=sum), written_zones(texts) != ""
    misfits = texts[~fits | (zoned != zoned[fits].mode().iloc[0])]
    impossible = (texts[i] for i in texts.index if parse_times(texts[[i]], "mixed") is None)
    return str(misfits.iloc[0] if len(misfits) else next(impossible, texts.iloc[0]))


def _all_match(texts: pd.Series[Any], pattern: re.Pattern[str]) -> bool:
    return all(map(pattern.fullmatch, texts))


def _in_order(texts: pd.Series[Any], order: str) -> pd.Series[Any] | None:
    """Return dates of three numbers as read in this order, or None if some cell rules it out."""
    parts = texts.str.extract(r"(\d+)\D(\d+)\D(\d+)(.*)")
    year, month, day = (parts[position] for position in _ORDERS[order])
    if year.str.len().min() < 2 or month.map(int).max() > 12 or day.str.len().max() > 2:
        return None
    # The century of a two-digit year is the one that %y gives.
    year = year.map(lambda y: y if len(y) == 4 else f"19{y}" if y >= "69" else f"20{y}")
    iso = year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2) + parts[3]
    return parse_times(iso, "ISO8601", "mixed")
