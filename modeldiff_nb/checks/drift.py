"""Whether a saved check still sees the rows that it was made for."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..data.tables.columns import Column, Level
from ..data.tables.derived import CHANGE
from ..data.tables.table import Table
from ..doubts import CLEAR_Z, Doubt
from ..messages import listed, quoted
from ..rules.conditions import Condition, bind, column_of
from ..stats.arrays import count, real_number, thinned_rows, whole_number
from .check import SavedCheck, picks_far_moves
from .spellings import level_sizes, named_levels, other_spellings

_RATIO = 1.5  # Shares that differ by less are the ordinary change from month to month.
_FEWEST_VALUES = 30  # Fewer could lie outside a range by chance.

_Change = tuple[str, float, str]  # A doubt's subject, its size, and its words.


@dataclass(frozen=True)
class ColumnSummary:
    """What a column was like, on a sample of so many `rows`.

    `usual_range` holds the middle 90% of a column of numbers. `level_shares` lists only levels
    that a rule names.
    """

    rows: int
    missing_share: float
    usual_range: tuple[float, float] | None = None
    level_shares: tuple[tuple[Level, float], ...] = ()

    def __post_init__(self) -> None:
        whole_number("rows", self.rows, 1)
        for share in (self.missing_share, *(share for _, share in self.level_shares)):
            real_number("A column's share", share, ends="[]")


def summarise_columns(
    table: Table, conditions: Iterable[Condition], names: Iterable[str] | None = None
) -> dict[str, ColumnSummary]:
    """Return a summary of some or all columns, with the levels that these conditions name."""
    named: dict[str, dict[Level, None]] = {}
    for condition in conditions:
        named.setdefault(condition.feature, {}).update(dict.fromkeys(named_levels(condition)))
    rows = thinned_rows(len(table))
    return {
        name: _summary(table[name].take(rows), named.get(name, {})) for name in names or table.names
    }


def _summary(column: Column, levels: Iterable[Level]) -> ColumnSummary:
    rows, usual, shares = len(column.values), None, {}
    if column.kind == "number" and len(finite := column.values[np.isfinite(column.values)]):
        ordered = np.sort(finite)
        usual = float(ordered[len(finite) // 20]), float(ordered[-1 - len(finite) // 20])
    if column.kind == "category" and levels:
        sizes = level_sizes(column)
        shares = {level: sizes.get(level, 0) / rows for level in levels}
    return ColumnSummary(rows, count(column.missing) / rows, usual, tuple(shares.items()))


def slice_drift(check: SavedCheck, share: float, rows: int) -> str | None:
    """Return a warning if the slice's share of the rows has moved far, and not by chance."""
    saved = check.provenance.get("share")
    follows_time = any(condition.value_type == "date" for condition in check.conditions)
    if any(c.derived == CHANGE for c in check.conditions) or picks_far_moves(check.conditions):
        return None  # A mended fault is no drift.
    if saved is None or follows_time or not _has_moved(saved, _saved_rows(check), share, rows):
        return None
    return (
        f"The slice of check {quoted(check.name)} held {saved:.1%} of the rows when it was saved "
        f"and holds {share:.1%} now. It may no longer guard the same rows: look for missing or "
        "recoded values in its features."
    )


def _saved_rows(check: SavedCheck) -> float:
    """Return the rows of the table on which a check was made, or infinity if they are unknown."""
    share, support = check.provenance.get("share"), check.provenance.get("validation_support")
    return (
        round(support / share) if share and isinstance(support, int) and support > 0 else math.inf
    )


def unchecked_levels(
    checks: Sequence[SavedCheck], supports: Sequence[int], rows: int
) -> Iterator[Doubt]:
    """Yield a doubt where a column is checked level by level, and its other levels have grown."""
    if any(not check.conditions and check.severity == "fail" for check in checks):
        return
    families: dict[tuple[str, float], dict[Condition, tuple[float, int]]] = {}
    for check, support in zip(checks, supports, strict=True):
        if len(check.conditions) == 1 and (share := check.provenance.get("share")):
            (condition,) = check.conditions
            if condition.operator in ("==", "is_missing"):
                family = families.setdefault((condition.feature, _saved_rows(check)), {})
                family[condition] = share, support
    for (name, saved_rows), levels in families.items():
        shares, counts = zip(*levels.values(), strict=True)
        saved, now = max(1 - sum(shares), 0), 1 - sum(counts) / rows
        if len(levels) > 1 and now > saved and _has_moved(saved, saved_rows, now, rows):
            yield Doubt(
                "drift",
                f"{now:.1%} of the rows have a level of {quoted(name)} beyond the {len(levels)} "
                f"that are checked, and {saved:.1%} did when the suite was saved. Add checks for "
                "the new levels, or one on all rows.",
                subject=f"other levels of {name}",
                size=now,
            )


def column_doubts(
    check: SavedCheck, table: Table, saved: Mapping[str, ColumnSummary]
) -> Iterator[Doubt]:
    """Yield each way in which a check's columns no longer fit its conditions."""
    changes: list[_Change] = []
    for condition in (c for c in check.conditions if c.derived != CHANGE):
        column, summary = column_of(condition, table), saved.get(condition.feature)
        if column.kind == "category":
            changes += _level_changes(condition, column, summary)
            changes += _order_changes(condition, column)
        if summary is not None:
            changes += _distribution_changes(column, summary)
    for subject, size, change in dict.fromkeys(changes):
        message = f"Check {quoted(check.name)} may miss rows: {change}"
        yield Doubt("drift", message, check.id, subject=subject, size=size)


def _level_changes(
    condition: Condition, column: Column, summary: ColumnSummary | None
) -> Iterator[_Change]:
    if not (named := named_levels(bind(condition, column))):
        return
    sizes, rows = level_sizes(column), len(column.values)
    alikes = other_spellings(named, sizes)
    saved_shares = dict(summary.level_shares) if summary else {}
    for level, as_saved in zip(named, condition.values, strict=True):
        found = f"{quoted(level)} matches {sizes.get(level, 0):,} rows of {quoted(column.name)}"
        if alike := alikes[level]:
            spelled = listed(dict.fromkeys(alike))
            words = f"{found}, which also holds {spelled}. Spell them alike."
            yield f"{column.name}: {spelled}", sum(map(sizes.__getitem__, {*alike})) / rows, words
        elif summary and as_saved in saved_shares:
            saved, now = saved_shares[as_saved], sizes.get(level, 0) / rows
            if now < saved and _has_moved(saved, summary.rows, now, rows):
                words = f"{found} ({now:.1%}), but matched {saved:.1%} when it was saved."
                yield f"{column.name} = {level}", saved - now, f"{words} Look for recoded values."


def _order_changes(condition: Condition, column: Column) -> Iterator[_Change]:
    if (order := bind(condition, column).order) is None:
        return
    if unplaced := {level: n for level, n in level_sizes(column).items() if level not in order}:
        words = (
            f"{quoted(column.name)} holds {listed(unplaced)}, which the saved order "
            f"{listed(order)} lacks. Pass the column as an ordered category, or write the "
            "check again."
        )
        yield f"order of {column.name}", sum(unplaced.values()) / len(column.values), words


def _distribution_changes(column: Column, summary: ColumnSummary) -> Iterator[_Change]:
    rows, saved = len(column.values), summary.missing_share
    missing = count(column.missing)
    if _has_moved(saved, summary.rows, missing / rows, rows):
        words = (
            f"{quoted(column.name)} is missing in {missing / rows:.1%} of the rows, and was in "
            f"{saved:.1%} when it was saved. Look at how it is filled."
        )
        yield f"missing values of {column.name}", abs(missing / rows - saved), words
    if column.kind == "number" and summary.usual_range and rows - missing >= _FEWEST_VALUES:
        low, high = summary.usual_range
        room = 1e-6 * max(abs(low), abs(high))  # A file may hold float32 values in fewer digits.
        outside = count((column.values < low - room) | (column.values > high + room))
        if 2 * outside > rows - missing:
            words = (
                f"{outside / (rows - missing):.0%} of {quoted(column.name)} lies outside {low:g} "
                f"to {high:g}, which held 90% of it when it was saved. Its unit may have changed."
            )
            yield f"range of {column.name}", outside / rows, words


def _has_moved(saved: float, saved_rows: float, share: float, rows: int) -> bool:
    """Return whether two shares differ by a large ratio, and by more than chance."""
    if max(saved, share) <= _RATIO * min(saved, share):
        return False
    # The arcsine transform gives a share of n rows the variance 1 / (4n), however small it is.
    gap = abs(math.asin(math.sqrt(share)) - math.asin(math.sqrt(saved)))
    return gap > CLEAR_Z * math.sqrt((1 / rows + 1 / saved_rows) / 4)
