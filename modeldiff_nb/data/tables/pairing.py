"""Pairing the rows of several tables by a key, in memory or in an engine.

Each table is a narwhals frame, so the same queries serve both.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
import pandas as pd

from ...doubts import Doubt
from ...errors import InputError
from ...messages import listed, quoted
from .columns import Level, as_level, read_column

Frame = nw.LazyFrame[Any]
Collect = Callable[[Frame], nw.DataFrame[Any]]
_EXACT_FLOATS = 2**53  # Below this, a float holds every whole number.


class Keyed(NamedTuple):
    """One table, with its key as the columns `key_0`, `key_1`, …, and what each of those holds."""

    frame: Frame
    kinds: list[str]


class Paired(NamedTuple):
    frame: Frame
    doubts: list[Doubt]
    notes: list[str]


def key_columns(key: Sequence[str]) -> list[str]:
    return [f"key_{place}" for place in range(len(key))]


def pair_by_key(tables: Mapping[str, Keyed], key: Sequence[str], collect: Collect) -> Paired:
    """Return the rows whose key is in every table. The first table holds the baseline's."""
    on = key_columns(key)
    frames = _with_like_keys(tables, key, collect)
    sizes = {name: _count_distinct(name, table, key, collect) for name, table in tables.items()}
    (first, paired), *others = frames.items()
    rows, doubts, notes = sizes[first], [], []
    for argument, frame in others:
        paired = paired.join(frame, on=on)
        matched = int(collect(paired.select(nw.len())).item())
        if not matched:
            raise InputError(
                f"{argument} shares no {listed(key)} with the baseline's rows. Check that both "
                "write the key alike, and cover the same period.",
                argument,
            )
        lacking = f"{rows - matched:,} of {rows:,} rows"
        if matched < rows and argument == "candidate_table":
            message = (
                f"The candidate has no prediction for {lacking} that the baseline scored, so any "
                "harm there is unseen. Score them, or drop them from the baseline's table too."
            )
            summary, subject = f"the candidate skipped {lacking}", "rows that the candidate skipped"
            doubts.append(Doubt("input", message, None, summary, subject, 1 - matched / rows))
        elif matched < rows:
            notes.append(f"There is no outcome for {lacking}, which are left out.")
        if spare := sizes[argument] - matched:
            whose = "The candidate's" if argument == "candidate_table" else "The outcomes'"
            notes.append(f"{whose} table has {spare:,} more rows, which nothing pairs with.")
        rows = matched
    return Paired(paired, doubts, notes)


def _with_like_keys(
    tables: Mapping[str, Keyed], key: Sequence[str], collect: Collect
) -> dict[str, Frame]:
    frames = {argument: table.frame for argument, table in tables.items()}
    for place, (name, column) in enumerate(zip(key, key_columns(key), strict=True)):
        kinds = {argument: table.kinds[place] for argument, table in tables.items()}
        for argument in (argument for argument, kind in kinds.items() if kind == "numbers"):
            largest = collect(frames[argument].select(nw.col(column).abs().max())).item()
            if (largest or 0) >= _EXACT_FLOATS:
                raise InputError(
                    f"key {quoted(name)} holds floats or decimals up to {largest:.3g} in "
                    f"{argument}, whose last digits may be lost. Store it as whole numbers or as "
                    "text.",
                    "key",
                )
        if set(kinds.values()) == {"whole numbers", "numbers"}:  # As a missing value leaves them.
            frames = {a: f.with_columns(nw.col(column).cast(nw.Float64)) for a, f in frames.items()}
        elif len(set(kinds.values())) > 1 or "lists or objects" in kinds.values():
            held = " and ".join(f"{kind} in {argument}" for argument, kind in kinds.items())
            raise InputError(
                f"key {quoted(name)} holds {held}. Give it one type in every table: numbers, text "
                "or dates.",
                "key",
            )
    return frames


def _count_distinct(argument: str, table: Keyed, key: Sequence[str], collect: Collect) -> int:
    """Return a table's count of rows, each of which must have a key of its own."""
    on = key_columns(key)
    lacks_key = nw.any_horizontal(nw.col(*on).is_null(), ignore_nulls=False)
    by_key = table.frame.group_by(on, drop_null_keys=False).agg(nw.len())
    counts = by_key.select(
        keys=nw.len(),
        rows=nw.col("len").sum(),
        missing=(nw.col("len") * lacks_key.cast(nw.Int64)).sum(),
    )
    keys, rows, missing = (int(count or 0) for count in collect(counts).row(0))
    if missing:
        raise InputError(
            f"key {listed(key)} is missing in {missing:,} of the rows of {argument}. Drop those "
            "rows, or fill in their keys.",
            "key",
        )
    if rows > keys:
        *example, _ = collect(by_key.filter(nw.col("len") > 1).head(1)).row(0)
        raise InputError(
            f"key {listed(key)} is repeated in {argument}: {rows:,} rows have {keys:,} keys, and "
            f"{listed(map(_as_written, example, table.kinds))} is one that repeats. Keep one row "
            "for each, or add a column to the key.",
            "key",
        )
    return rows


def _as_written(part: Any, kind: str) -> Level:
    if kind.startswith("dates") and isinstance(part, int):  # As an engine holds them.
        part = pd.Timestamp(part, unit="us")
    return as_level(part)


def keyed_in_memory(argument: str, key: pd.DataFrame) -> Keyed:
    """Return a table's key, with each row's position in a column named after its argument."""
    columns, kinds = {argument: np.arange(len(key))}, []
    for alias, (name, part) in zip(key_columns(list(key.columns)), key.items(), strict=True):
        if isinstance(part.dtype, pd.CategoricalDtype):
            part = part.astype(object).infer_objects()
        column = read_column(str(name), part)
        columns[alias] = part.to_numpy(object) if column.kind == "category" else column.values
        kinds.append(key_kind(column.kind, column.values.dtype.kind in "iu", bool(column.zone)))
    return Keyed(nw.from_native(pd.DataFrame(columns)).lazy(), kinds)


def key_kind(kind: str, is_whole: bool, is_zoned: bool) -> str:
    """Return in words what a key holds, from the kind of its column in memory or in an engine."""
    if kind == "date":
        return f"dates {'with' if is_zoned else 'without'} a time zone"
    words = {
        "category": "text",
        "text": "text",
        "duration": "durations",
        "other": "lists or objects",
    }
    return words.get(kind, "whole numbers" if is_whole else "numbers")
