"""Regions that the user declares before a comparison."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ..data.tables.table import Table
from ..errors import InputError, InputTypeError
from ..messages import quoted
from .conditions import Conditions, as_conditions
from .expressions import describe
from .partition import partition

MAX_SEGMENTS = 200


def read_segments(segments: Any, levels_of: Callable[[str], Table]) -> dict[str, Conditions]:
    """Return segments by name, from such a mapping or from the columns whose levels they are."""
    if segments is None:
        return {}
    if isinstance(segments, Mapping):
        _refuse_too_many(len(segments))
        return {
            str(name): as_conditions(c, f"segments[{quoted(name)}]") for name, c in segments.items()
        }
    columns = [segments] if isinstance(segments, str) else segments
    if not isinstance(columns, list | tuple) or not all(isinstance(c, str) for c in columns):
        raise InputTypeError(
            "segments must be a dict such as {'Seniors': [('age', '>', 60)]}, or list columns.",
            "segments",
        )
    rules = [
        stratum.conditions for column in columns for stratum in partition(levels_of(column)[column])
    ]
    _refuse_too_many(len(rules))
    return {describe(rule): rule for rule in rules}


def _refuse_too_many(count: int) -> None:
    if count > MAX_SEGMENTS:
        raise InputError(
            f"segments gives {count:,} segments, and the limit is {MAX_SEGMENTS}. Declare fewer, "
            "or look at every level with report.by(column).",
            "segments",
        )
