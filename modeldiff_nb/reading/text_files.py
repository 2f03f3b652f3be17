"""What a suite tells about the columns of a text file, and what such a file cannot tell it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import pandas as pd

from ..data.files.columns import MOST_CODES
from ..data.files.dates import is_unambiguous_time, looks_like_date
from ..data.files.numbers import MISSING_WORDS
from ..data.tables.loaded import Reading
from ..data.tables.times import written_zones
from ..doubts import Doubt
from ..errors import InputError
from ..messages import listed, option, quoted
from ..rules.conditions import ORDERING, Condition


def types_wanted(conditions: Iterable[Condition]) -> tuple[set[str], set[str]]:
    """Return the columns that conditions compare with text, and those with numbers."""
    with_values = [condition for condition in conditions if condition.values]
    as_text = {condition.feature for condition in with_values if _names_text(condition)}
    return as_text, {condition.feature for condition in with_values} - as_text


def dates_wanted(conditions: Iterable[Condition]) -> set[str]:
    """Return the columns that conditions compare with dates."""
    return {condition.feature for condition in conditions if _names_dates(condition)}


def _names_dates(condition: Condition) -> bool:
    texts = [value for value in condition.values if isinstance(value, str)]
    return condition.value_type == "date" or any(map(looks_like_date, texts))


def _names_text(condition: Condition) -> bool:
    """Return whether a condition names levels. By hand, dates and durations are text too."""
    texts = [value for value in condition.values if isinstance(value, str)]
    if condition.order is not None:
        return bool(texts)
    return condition.operator not in ORDERING and not all(map(is_unambiguous_time, texts))


def refuse_unanswerable(condition: Condition, reading: Reading) -> None:
    """Raise an error if a condition needs something that a text file has lost."""
    name = condition.feature
    if reading.has_several_offsets and (zoneless := list(filter(_lacks_zone, condition.values))):
        raise InputError(
            f"The times in column {quoted(name)} have several offsets from UTC, so the zone of "
            f"{str(zoneless[0])!r} is not known. Give it an offset in the suite, or use "
            "Parquet, which keeps the zone."
        )
    if not reading.from_text or not condition.values:
        return
    if reading.doubt is not None:
        raise InputError(reading.doubt)
    is_threshold = condition.operator in ORDERING
    if reading.merged and not (is_threshold and reading.values.nunique() > MOST_CODES):
        raise InputError(
            f"{reading.merged}, which could be two codes or one number. Name codes as text in the "
            "suite, or write numbers alike."
        )
    if _names_dates(condition) and reading.values.dtype.kind in "if" and reading.values.count():
        raise InputError(
            f"Column {quoted(name)} holds numbers, and the check needs dates. Write them as "
            f"2024-01-31, or pass {option('date_format')}. Serial numbers are read only from 1990 "
            "to 2049."
        )
    is_unordered = _is_text(reading) and condition.order is None
    if is_threshold and is_unordered and isinstance(condition.value, str):
        raise InputError(
            f"A text file does not say in which order the levels of {quoted(name)} are. List them "
            "in the condition's order, or use Parquet, which keeps an ordered category."
        )


def _is_text(reading: Reading) -> bool:
    return reading.from_text and isinstance(reading.values.dtype, pd.CategoricalDtype)


def _lacks_zone(time: object) -> bool:
    return bool(written_zones(pd.Series([str(time)])).iloc[0] == "")


def missing_word_doubts(condition: Condition, reading: Reading) -> Iterator[Doubt]:
    """Doubt a level such as "NA" where the rows would differ if it meant a missing value."""
    if not _is_text(reading) or condition.operator in ("==", "in", *ORDERING):
        return
    if condition.values and reading.values.hasnans:  # This column leaves missing cells empty.
        return
    levels = reading.values.cat.categories
    if words := [word for word in MISSING_WORDS if word in levels and word not in condition.values]:
        yield Doubt(
            "input",
            f"Column {quoted(condition.feature)} holds {listed(words)}, which is read as a level "
            "and not as missing. Leave missing cells empty, or use Parquet, which tells the two "
            "apart.",
            subject=f"words for missing in {condition.feature}",
        )
