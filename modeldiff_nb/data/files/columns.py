"""What a column of text holds: numbers, booleans, dates, durations or levels."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...messages import listed
from ..tables.loaded import Reading
from ..tables.times import parse_times, written_offsets, written_zones
from .dates import as_dates, as_durations, date_forms, odd_date
from .numbers import (
    MISSING_WORDS,
    as_numbers,
    has_leading_zeros,
    merged_spellings,
    number_pattern,
    written_units,
)

_MOSTLY = 0.8
_SAMPLED_ROWS = 10_000
_MOST_CODES = 100
_LIKELY_YEARS_AHEAD = 10


@dataclass(frozen=True)
class TextColumn:
    """A column as its distinct `texts`, and each row's position among them, or -1 if blank."""

    name: str
    texts: pd.Series[Any]
    codes: np.ndarray
    decimal: str
    date_format: str | None

    def as_levels(self, doubt: str | None = None, note: str | None = None) -> Reading:
        """Return the cells as they are written, but for the spaces around them."""
        stripped = self.texts.str.strip()
        merged, levels = pd.factorize(stripped)
        if doubt is None and len(levels) < len(stripped):
            level = stripped[stripped.duplicated()].iloc[0]
            first, second, *_ = self.texts[stripped == level]
            doubt = (
                f"Column {self.name!r} holds both {first!r} and {second!r}, which are read as one "
                "level. If they are one, remove the spaces; if not, rename one."
            )
        values = pd.Categorical.from_codes(np.append(merged, -1)[self.codes], levels)
        return Reading(pd.Series(values, name=self.name), doubt, note)

    def typed(self, prefer_numbers: bool) -> Reading:
        """Return the cells in the type that all of them spell, or else as levels."""
        stripped = self.texts.str.strip()
        texts = stripped[~stripped.isin(MISSING_WORDS)]
        if texts.empty:
            return Reading(self._by_row(texts.astype(float)))
        if (numbers := as_numbers(texts, self.decimal)) is not None and not self._fit_format(texts):
            return self._numbers_or_codes(texts, numbers, prefer_numbers)
        if all(text.lower() in ("true", "false") for text in texts):
            return Reading(self._by_row(texts.str.lower() == "true"))
        if (dates := as_dates(self.name, texts, self.date_format)) is not None:
            several = dates.dt.tz is not None and len(written_offsets(written_zones(texts))) > 1
            doubt = self._doubt_of_century(texts, dates)
            return Reading(self._by_row(dates), doubt, has_several_offsets=several)
        if (durations := as_durations(texts)) is not None:
            return Reading(self._by_row(durations))
        return self.as_levels(self._doubt_of_odd_cell(texts))

    def _by_row(self, values: pd.Series[Any]) -> pd.Series[Any]:
        return values.reindex(self.codes).reset_index(drop=True).rename(self.name)

    def _fit_format(self, texts: pd.Series[Any]) -> bool:
        """Return whether numbers such as 31012024 are exactly what the date format writes."""
        if self.date_format is None or (dates := parse_times(texts, self.date_format)) is None:
            return False
        return bool((dates.dt.strftime(self.date_format) == texts).all())

    def _numbers_or_codes(
        self, texts: pd.Series[Any], numbers: pd.Series[Any], prefer_numbers: bool
    ) -> Reading:
        if not prefer_numbers and has_leading_zeros(texts):
            return self.as_levels()
        values = self._by_row(numbers)
        if len(units := written_units(texts)) > 1:
            mixed = f"Column {self.name!r} mixes the units {listed(units)}. Convert it to one."
            return Reading(values, mixed)
        # A missing cell makes floats of integers, and floats cannot tell long ones apart.
        merged = merged_spellings(texts, numbers.astype(values.dtype), self.decimal)
        if not merged:
            return Reading(values)
        both = f"Column {self.name!r} holds both {merged[0]!r} and {merged[1]!r}"
        if prefer_numbers:
            return Reading(
                values,
                f"{both}, which are read as one number. If they are different codes, name them "
                "as text in the suite; if not, write them alike.",
            )
        remark = f"{both}, so it is read as text. If it holds numbers, write them alike."
        if len(texts) > _MOST_CODES:  # As text, so many values can hardly be searched.
            return self.as_levels(doubt=remark)
        return self.as_levels(note=remark)

    def _doubt_of_century(self, texts: pd.Series[Any], dates: pd.Series[Any]) -> str | None:
        text, year = texts.iloc[int(dates.argmax())], dates.max().year
        if year <= pd.Timestamp.now().year + _LIKELY_YEARS_AHEAD or str(year) in text:
            return None
        return (
            f"Column {self.name!r} holds {text!r}, which is read as in {year} but could be a "
            "century earlier. Write years with four digits."
        )

    def _doubt_of_odd_cell(self, texts: pd.Series[Any]) -> str | None:
        """Quote the cell that keeps a column of mostly dates or numbers from being read as such."""
        counts = pd.Series(self.codes[np.isin(self.codes, texts.index)][:_SAMPLED_ROWS])
        counts = counts.value_counts()
        sample, most = texts[counts.index], _MOSTLY * counts.sum()
        if counts[date_forms(sample) > 0].sum() >= most:
            return (
                f"Column {self.name!r} looks like dates, but is read as text because of "
                f"{odd_date(texts)!r}. If it holds dates, mend such cells."
            )
        either_mark = re.compile("|".join(number_pattern(mark).pattern for mark in ".,"))
        if counts[sample.map(either_mark.fullmatch).notna()].sum() >= most:
            pattern = number_pattern(self.decimal)
            odd = next(text for text in texts if not pattern.fullmatch(text))
            return (
                f"Column {self.name!r} looks numeric, but is read as text because of {odd!r}. "
                "If it holds numbers, mend such cells or pass --decimal."
            )
        return None
