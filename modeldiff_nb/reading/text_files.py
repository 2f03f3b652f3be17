"""What a suite tells about the columns of a text file, and what such a file cannot tell it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import pandas as pd

from ..data.files.dates import is_unambiguous_time
from ..data.files.numbers import MISSING_WORDS
from ..data.tables.loaded import Reading
from ..data.tables.times import written_zones
from ..doubts import Doubt
from ..errors import InputError
from ..messages import listed
from ..rules.conditions import ORDERING, Condition


def types_wanted(conditions: Iterable[Condition]) -> tuple[set[str], set[str]]:
    """Return the columns that conditions compare with text, and those with numbers."""
    with_values = [condition for condition in conditions if condition.values]
    as_text = {condition.feature for condition in with_values if _names_text(condition)}
    return as_text, {condition.feature for condition in with_values} - as_text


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
            f"The times in column {name!r} have several offsets from UTC, so the zone of "
            f"{str(zoneless[0])!r} is not known. Give it an offset in the suite, or use "
            "Parquet, which keeps the zone."
        )
    if not _is_text(reading) or condition.operator not in ORDERING or condition.order is not None:
        return
    if reading.doubt is not None:
        raise InputError(reading.doubt)
    if isinstance(condition.value, str):
        raise InputError(
            f"A text file does not say in which order the levels of {name!r} are. List them in "
            "the condition's order, or use Parquet, which keeps an ordered category."
        )


def _is_text(reading: Reading) -> bool:
    return reading.from_text and isinstance(reading.values.dtype, pd.CategoricalDtype)


def _lacks_zone(time: object) -> bool:
    return bool(written_zones(pd.Series([str(time)])).iloc[0] == "")


def missing_word_doubts(condition: Condition, reading: Reading) -> Iterator[Doubt]:
    """Doubt a level such as "NA" where the rows would differ if it meant a missing value."""
    if not _is_text(reading) or condition.operator in ("==", "in", *ORDERING):
        return
    levels = reading.values.cat.categories
    if words := [word for word in MISSING_WORDS if word in levels and word not in condition.values]:
        yield Doubt(
            "input",
            f"Column {condition.feature!r} holds {listed(words)}, which is read as a level and not "
            "as missing. Leave missing cells empty, or use Parquet, which tells the two apart.",
        )
