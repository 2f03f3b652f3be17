"""Giving a table the features that follow from a comparison's other arguments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, renaming
from ..messages import option
from ..metrics.rows import PRECOMPUTED, RANKING
from ..stats.arrays import Ints, check_aligned
from .predictions.scored import Scored
from .tables.changed import BASELINE_ONLY, CANDIDATE_ONLY, CandidateInputs, ColumnPair
from .tables.columns import Column, read_column
from .tables.derived import PREDICTION_NAMES, Derived, Source, as_derived, prediction_column
from .tables.table import Table
from .tables.vectors import as_series
from .units.dependence import Dependence

_GLANCE = 32  # Rows. Nearly every other column differs within them, which is quick to see.


def with_units(table: Table, groups: Any, time_values: Any, dependence: Dependence) -> Table:
    """Return the table with its groups and times as features. X may hold them already."""
    if groups is not None:
        column = read_column("groups", as_series("groups", groups).copy())
        table = _with_column(table, "groups", name_of(groups), "group", column)
    if time_values is not None and dependence.timeline is not None:
        column = dependence.timeline.by_row
        if not read_column("time_values", as_series("time_values", time_values)[:1]).ordered:
            column = replace(column, cast=f"datetime64[us{', UTC' if column.zone else ''}]")
        table = _with_column(table, "time_values", name_of(time_values), "time", column)
    return table


def with_candidate_inputs(table: Table, candidate_X: Any) -> Table:
    """Return the table beside the candidate's own, whose rows must be the same, in its order."""
    with renaming(X="candidate_X"):
        served = Table(candidate_X)
    check_aligned(X=table.frame, candidate_X=served.frame)
    pairs, unpaired = {}, {}
    for name in dict.fromkeys([*table.names, *served.names]):
        if name not in served or name not in table:
            unpaired[name] = BASELINE_ONLY if name in table else CANDIDATE_ONLY
        elif "other" in (table[name].kind, served[name].kind):
            unpaired[name] = "list-valued, so not compared"
        else:
            pairs[name] = ColumnPair(table[name], served[name])
    if len(pairs) > 1 and _are_reordered(list(pairs.values()), np.arange(len(table))):
        raise InputError(
            "candidate_X holds the values of X in another order, so its rows cannot be paired by "
            f"position. Sort both alike, or give compare_table a {option('key')}.",
            "candidate_X",
        )
    return table.with_changes(CandidateInputs(pairs, unpaired))


def _are_reordered(pairs: list[ColumnPair], rows: Ints) -> bool:
    """Return whether every column that varies has changed, and most still hold the same values."""
    kept = (pair.before.values for pair in pairs if not pair.changed.any())
    if any(len(pd.unique(values)) > 1 for values in kept):
        return False
    same_values = []
    for pair in (pair for pair in pairs if pair.changed.any()):
        before, after = np.sort(pair.values(rows))
        same_values.append(np.allclose(before, after, equal_nan=True))
    return sum(same_values) > max(len(same_values) / 2, 1)


def with_predictions(scored: Scored, names: Sequence[str | None]) -> Scored:
    """Return the rows with the predictions' mean and shift as features, if those are numbers."""
    if scored.baseline.ndim > 1 or scored.pair.has_raw_scores or scored.spec.task == RANKING:
        return scored
    table, (first, second) = scored.table, names
    for source, name in PREDICTION_NAMES.items():
        if source == "prediction" and scored.spec.task == PRECOMPUTED:
            continue
        is_named = first and second and first != second
        derived = (
            Derived(source, columns=(str(first), str(second))) if is_named else Derived(source)
        )
        name = _unused(table, name, f"mean {name}" if source == "prediction" else name)
        read = partial(prediction_column, name, derived, scored.baseline, scored.candidate)
        table = table.with_source(source, name, read)
    return replace(scored, table=table)


def name_of(values: Any) -> str | None:
    """Return the name of a Series, or of a frame's only column."""
    if isinstance(values, pd.DataFrame):
        return str(values.columns[0]) if values.shape[1] == 1 else None
    name = getattr(values, "name", None)
    return name if isinstance(name, str) and name else None


def _with_column(table: Table, source: Source, name: str | None, usual: str, own: Column) -> Table:
    glance = np.arange(min(len(table), _GLANCE))
    for held in sorted(table.names, key=lambda other: other != name):
        if _is_same(table[held].take(glance), own.take(glance)) and _is_same(table[held], own):
            return table.with_source(source, held, None)
    name = _unused(table, name or usual, usual)
    return table.with_source(source, name, partial(as_derived, own, name, Derived(source)))


def _is_same(first: Column, second: Column) -> bool:
    if (first.kind, first.zone) != (second.kind, second.zone) or first.missing.any():
        return False
    if first.kind != "category":
        return np.array_equal(first.values, second.values)
    codes = second.levels.get_indexer(first.levels)
    return np.array_equal(codes[first.values], second.values)


def _unused(table: Table, name: str, other: str) -> str:
    """Return the name or else the other one, lengthened until no feature has it."""
    while name in table.names or name in table.sources.values():
        name, other = other, other + "_"
    return name
