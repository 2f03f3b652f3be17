"""What broke and since when, in words."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd

from ..data.tables.derived import PART_LEVELS
from ..inference.result import RegionResult
from ..rules.conditions import LOWER_BOUNDS, Condition
from ..rules.expressions import name_text, value_text


def moment(since: Condition) -> str:
    """Return an onset, such as `6 November 2025` or `week 31`."""
    if not isinstance(time := since.value, pd.Timestamp):
        return f"{name_text(since.feature)} {value_text(time)}"
    day = f"{time.day} {PART_LEVELS['month'][time.month - 1]} {time.year}"
    return f"{day} {time:%H:%M}" if time.hour or time.minute else day


def since_clause(region: RegionResult) -> str:
    """Return what follows a finding's conditions in a headline, unless they already say when."""
    starts = {c.feature for c in region.conditions if c.operator in LOWER_BOUNDS}
    if region.since is None or region.since.feature in starts:
        return ""
    return f", since {moment(region.since)}"


def suspect_clause(region: RegionResult) -> str:
    """Return what follows a finding's figures in a headline."""
    place = " there" if region.conditions else ""
    return f"; {region.suspect.clause('it', place)}" if region.suspect else ""


def on_all_rows(sentence: str, region: RegionResult) -> str:
    """Return a sentence about the finding "all rows", with its onset and its suspect."""
    began = f"; that began at {moment(region.since)}" if region.since else ""
    if region.since and region.since.value_type == "date":
        began = began.replace(" at ", " on ", 1)
    return f"{sentence.removesuffix('.')}{began}{suspect_clause(region)}."


def diagnosis_facts(region: RegionResult) -> Iterator[str]:
    if suspect := region.suspect:
        share = (
            f" That reproduces {suspect.explained:.0%} of the move." if suspect.explained else ""
        )
        yield suspect.description + share
    if region.since:
        yield f"This holds since {moment(region.since)}, and was far smaller or absent before."
