"""The features "… changed", for a table in an engine. They pick the rows that memory would."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

import narwhals as nw
import pandas as pd

from ..data.tables.changed import CandidateInputs
from ..data.tables.derived import CHANGED
from .drawing import Drawn
from .sources.source import EngineLimitError, Field

_NUMBERS = ("integer", "float32", "float", "boolean")


def with_changes(
    drawn: Drawn, inputs: CandidateInputs, served: Mapping[str, str], checked: Collection[str]
) -> Drawn:
    """Return the table with a flag for each column that is checked, or differs in the sample.

    `served` holds the table's name for the candidate's copy of each column.
    """
    source, flags = drawn.source, {}
    for name, pair in inputs.pairs.items():
        if name + CHANGED not in source.fields and (name in checked or pair.changed.any()):
            before, after = source.field(name), source.field(served[name])
            flag = source.fields[name + CHANGED] = Field(
                name + CHANGED, f"{before.alias}_changed", "boolean"
            )
            flags[flag.alias] = _differs(before, after, *pair.tolerances)
    if flags:
        source.frame = source.frame.with_columns(**flags)
    return replace(drawn, frame=drawn.frame.with_columns(**flags)) if flags else drawn


def _differs(before: Field, after: Field, absolute: float, relative: float) -> nw.Expr:
    if before.kind != after.kind and not {before.kind, after.kind} <= set(_NUMBERS):
        raise EngineLimitError(
            f"Column {before.name!r} is of type {before.kind}, but {after.kind} in the candidate's "
            "table, and an engine cannot compare the two. Cast one, or exclude the column.",
            "candidate_table",
        )
    old, new = _comparable(before), _comparable(after)
    differs = old != new
    if before.kind != "text":  # No tolerance covers an infinite value.
        differs &= (new - old).abs() > (absolute + relative * old.abs()).clip(0, 1e300)
    return (
        nw.when(before.missing | after.missing)
        .then(before.missing != after.missing)
        .otherwise(differs)
    )


def _comparable(field: Field) -> nw.Expr:
    if field.kind == "text":
        return field.values
    microseconds = pd.Timedelta(f"1{field.unit}") / pd.Timedelta("1us")
    return field.values.cast(nw.Float64) * (microseconds if field.is_temporal else 1.0)
