"""Times that are written as text."""

from __future__ import annotations

import datetime as dt
import re
from typing import Any

import numpy as np
import pandas as pd

_ZONE = re.compile(r":\d\d(?:\.\d+)?(?: ?[AP]M)? ?(Z|UTC|GMT|[+-]\d\d?(?::?\d\d)?)$")
# "CST" names several zones, and the sign of "GMT+1" is read both ways.
_UNCLEAR_ZONE = re.compile(r":\d\d.*?(?!(?:UTC|GMT)$)[A-Z]{3}")


def written_zones(texts: pd.Series[Any]) -> pd.Series[Any]:
    """Return the zone that ends each time, such as "-08:00", or "" where there is none."""
    zones = [match[1] if (match := _ZONE.search(text)) else "" for text in texts.tolist()]
    return pd.Series(zones, texts.index, dtype=object)


def written_offsets(zones: pd.Series[Any]) -> set[dt.tzinfo | None]:
    """Return the different offsets from UTC among `written_zones`; None stands for no zone."""
    offsets = ("Z" if zone.isalpha() else zone for zone in zones.unique())
    return {pd.Timestamp(f"2000-01-01T00:00{offset}").tzinfo for offset in offsets}


def parse_times(texts: pd.Series[Any], *formats: str) -> pd.Series[Any] | None:
    """Return the times under the first format that fits all of them, or None.

    One offset from UTC stays the zone of the result, and several give UTC. Times of which only
    some have a zone fit no format, since the others could be in any.
    """
    for form in formats:
        if form == "mixed" and any(map(_UNCLEAR_ZONE.search, texts)):
            continue
        try:
            offsets = written_offsets(written_zones(texts))
            if None in offsets and len(offsets) > 1:
                return None
            times = _parse(texts, form, utc=None not in offsets)
        except ValueError:
            continue
        return times.dt.tz_convert(*offsets) if len(offsets) == 1 and None not in offsets else times
    return None


def _parse(texts: pd.Series[Any], form: str, utc: bool) -> pd.Series[Any]:
    try:
        return pd.to_datetime(texts, format=form, utc=utc)
    except pd.errors.OutOfBoundsDatetime:
        # pandas 2 parses a column to nanoseconds, which end in 2262, but not a single time.
        moments = [
            pd.Timestamp(dt.datetime.strptime(text, form) if "%" in form else text).asm8
            for text in texts
        ]
    times = pd.Series(np.array(moments, "datetime64[us]"), texts.index)
    return times.dt.tz_localize("UTC") if utc else times
