"""Values that may stand where a check's own used to: other spellings, and placeholders."""

from __future__ import annotations

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from ..data.files.numbers import MISSING_WORDS
from ..data.tables.columns import Column, Level, as_level
from ..data.tables.table import Table
from ..rules.conditions import PRESENCE, Condition, column_of
from ..stats.arrays import thinned

_NEAR_SPELLING = 0.8  # difflib's ratio for one typo in a word of five letters.
_MOST_COMPARED = 5_000  # Levels whose spellings can be compared at once.
_PLACEHOLDERS = {*map(str.casefold, MISSING_WORDS), "unknown", "missing", "undefined"}
# A number stands for a missing one if it lies this share of the others' range beyond them.
_APART, _FEWEST_NUMBERS = 0.1, 20


def other_spellings(named: Sequence[Level], held: Collection[Level]) -> dict[Level, list[Level]]:
    """Return the levels that a column holds which may be each named one, spelled otherwise."""
    others: dict[str, list[Level]] = {}
    for level in set(held) - set(named):
        others.setdefault(_canonical(level), []).append(level)

    def alike(level: Level) -> list[Level]:
        spellings = [_canonical(level)]
        if level not in held and len(others) <= _MOST_COMPARED:
            spellings += _near_spellings(spellings[0], others)
        return sorted((other for text in spellings for other in others.get(text, ())), key=str)

    return {level: alike(level) for level in named}


def lost_values(condition: Condition, table: Table) -> Iterator[Condition]:
    """Yield tests for the rows whose true value might meet a condition, but is not there.

    It is missing, or a placeholder such as "unknown" or −999, or has grown, as "pro" to "pro_v2".
    """
    if condition.operator in PRESENCE:
        return
    column = column_of(condition, table)
    if column.missing.any():
        yield Condition(condition.feature, "is_missing", derived=condition.derived)
    if condition.derived is None:
        for value in _stand_ins(condition, column):
            yield Condition(condition.feature, "==", value)


def _stand_ins(condition: Condition, column: Column) -> Iterable[Level]:
    if column.kind == "number":
        return _sentinels(column)
    if column.kind != "category" or len(column.levels) > _MOST_COMPARED:
        return ()
    wanted = named_levels(condition) if condition.operator in ("==", "in") else ()
    stems = tuple(f"{level}{mark}" for level in wanted for mark in "_-")
    return [
        level
        for level in column.levels.difference(list(condition.values), sort=False)
        if isinstance(level, str)
        and (level.strip().casefold() in _PLACEHOLDERS or level.startswith(stems))
    ]


def _sentinels(column: Column) -> Iterator[float]:
    """Yield the least or the greatest of many numbers, if it repeats and lies apart."""
    sampled = thinned(column.values, _MOST_COMPARED)
    values, counts = np.unique(sampled[np.isfinite(sampled)].astype(float), return_counts=True)
    for end, inner in ((0, 1), (-1, -2)) if len(values) >= _FEWEST_NUMBERS else ():
        if counts[end] > 1 and abs(values[end] - values[inner]) > _APART * np.ptp(values[1:-1]):
            yield float(values[end])


def _near_spellings(text: str, others: Iterable[str]) -> list[str]:
    # Codes that differ in a digit are different things, not misspellings.
    digits = re.findall(r"\d+", text)
    same_digits = [other for other in others if re.findall(r"\d+", other) == digits]
    return difflib.get_close_matches(text, same_digits, cutoff=_NEAR_SPELLING)


def named_levels(condition: Condition) -> tuple[Level, ...]:
    is_membership = condition.operator in ("==", "!=", "in", "not_in")
    return condition.values if is_membership and condition.value_type is None else ()


def level_sizes(column: Column) -> dict[Level, int]:
    sizes = np.bincount(column.values[column.values >= 0], minlength=len(column.levels))
    present = np.flatnonzero(sizes)
    return dict(zip(map(as_level, column.levels[present]), sizes[present].tolist(), strict=True))


def _canonical(level: Level) -> str:
    """Return a level without what spreadsheets and people change: case, accents, zeros, spaces."""
    text = unicodedata.normalize("NFKD", str(level)).casefold().strip(" '\"").rstrip(".,;")
    text = "".join(
        c for c in text if not unicodedata.combining(c) and unicodedata.category(c) != "Cf"
    )
    return re.sub(r"^0+(?=\d)|(?<=\d)\.0+$|(?<=.)[\s_-]+(?=\D)|\s", "", text)
