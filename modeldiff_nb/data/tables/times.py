"""Times that are written as text."""

from __future__ import annotations

import datetime as dt
import re
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ...messages import quoted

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


def mixed_zones_error(name: str, zoned: object, naive: object) -> InputError:
    """Return the error for a column in which only some times have a zone, with one of each."""
    return InputError(
        f"Column {quoted(name)} holds times with a zone, such as {str(zoned)!r}, and without, such "
        f"as {str(naive)!r}, so their order is not known. Give each its zone."
    )


def parse_times(texts: pd.Series[Any], *formats: str) -> pd.Series[Any] | None:
    """Return the times under the first format that fits all of them, or None.

    One offset from UTC stays the zone of the result, and several give UTC. Times of which only
    some have a zone fit no format, since the others could be in any.
    """
    for time_format in formats:
        if time_format == "mixed" and any(map(_UNCLEAR_ZONE.search, texts)):
            continue
        try:
            offsets = written_offsets(written_zones(texts))
            all_zoned = None not in offsets
            if not all_zoned and len(offsets) > 1:
                return None
            times = _parse(texts, time_format, utc=all_zoned)
        except ValueError:
            continue
        if all_zoned and len(offsets) == 1:
            times = times.dt.tz_convert(offsets.pop())
        return times
    return None


def _parse(texts: pd.Series[Any], time_format: str, utc: bool) -> pd.Series[Any]:
    try:
        return pd.to_datetime(texts, format=time_format, utc=utc)
    except pd.errors.OutOfBoundsDatetime:
        # pandas 2 parses a column to nanoseconds, which end in 2262, but not a single time.
        moments = [
            pd.Timestamp(
                dt.datetime.strptime(text, time_format) if "%" in time_format else text
            ).asm8
            for text in texts
        ]
    times = pd.Series(np.array(moments, "datetime64[us]"), texts.index)
    return times.dt.tz_localize("UTC") if utc else times
