"""Each feature's discovery rows as one byte a row, for the search alone."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.columns import Column
from ..stats.arrays import Floats, Ints, Mask
from .config import MAX_CUTS, ModelDiffConfig

Codes = NDArray[np.uint8]
BINS, MISSING = 256, 255

_MOST_POINTS = 32
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|uuid|index|rownames?|unnamed: \d+)$)|[a-z]I[Dd]$")


@dataclass(frozen=True)
class Feature:
    """A binned column. Bins 0 to `size - 1` hold values, in order if the feature is `ordered`.

    `points` maps each bin that holds a single value to that value, as the column stores it.
    """

    column: Column
    codes: Codes
    size: int
    ordered: bool
    points: dict[int, Any]


def bin_column(column: Column, rows: Ints, sample: Ints, config: ModelDiffConfig) -> Feature | str:
    """Return the column's `rows` in bins, or why it is of no use. `sample` places the bins."""
    if column.kind == "other":
        return "list-valued"
    chosen = column.take(rows)
    missing = chosen.missing
    if missing.all():
        return "all missing"
    if not missing.any() and chosen.values.min() == chosen.values.max():
        return "constant"
    if not column.ordered:
        return _bin_levels(column, chosen.values, config.max_categories or MAX_CUTS)
    values = _as_floats(chosen, missing)
    if column.kind == "number" and _ID_NAME.search(column.name) and _is_serial(values[~missing]):
        return "ID-like"
    return _bin_ordered(column, values, missing, sample, config.quantiles)


def _as_floats(column: Column, missing: Mask) -> Floats:
    if column.kind == "number":
        return column.values.astype(np.float64, copy=False)
    return np.where(missing, np.nan, column.values.astype(np.int64))


def _is_serial(values: Floats) -> bool:
    return bool(np.all(values == np.rint(values))) and len(np.unique(values)) == len(values)


def _bin_levels(column: Column, codes: Ints, most: int) -> Feature | str:
    shifted = codes.astype(np.intp) + 1
    counts = np.bincount(shifted, minlength=len(column.levels) + 1)[1:]
    seen = np.flatnonzero(counts)
    if len(seen) > max(20, counts.sum() / 2) and counts.max() < max(10, 0.01 * len(codes)):
        return "ID-like"
    # Ties go by first row, not by code: codes also depend on the validation rows.
    first_row = np.empty(len(counts) + 1, np.intp)
    first_row[shifted[::-1]] = np.arange(len(codes))[::-1]
    kept = seen[np.lexsort((first_row[seen + 1], -counts[seen]))][: min(most, MAX_CUTS)]
    bins = np.full(len(counts) + 1, len(kept), np.uint8)  # The rarer levels share a last bin.
    bins[0], bins[kept + 1] = MISSING, np.arange(len(kept))
    size = len(kept) + (len(kept) < len(seen))
    return Feature(column, bins.take(shifted), size, False, dict(enumerate(kept.tolist())))


def _bin_ordered(
    column: Column, values: Floats, missing: Mask, sample: Ints, quantiles: tuple[float, ...] | None
) -> Feature:
    common = np.empty(0)
    if quantiles is None:
        edges, common = _fine_edges(values[sample], column.kind in ("number", "category"))
    else:
        edges = np.unique(np.quantile(values[~missing], quantiles, method="lower"))
    codes = digitize(values, edges)
    codes[missing] = MISSING
    if not len(common):
        return Feature(column, codes, len(edges) + 1, True, {})
    occupied = np.bincount(codes, minlength=BINS)[:MISSING] > 0
    renumbered = np.append(np.cumsum(occupied) - 1, MISSING).astype(np.uint8)
    bins = renumbered[np.searchsorted(edges, common)].tolist()
    points = dict(zip(bins, common.astype(column.values.dtype), strict=True))
    return Feature(column, renumbered.take(codes), int(occupied.sum()), True, points)


def _fine_edges(sample: Floats, has_points: bool) -> tuple[Floats, Floats]:
    """Return the bins' upper edges, and the values so common that they get a bin of their own."""
    ordered = np.sort(sample[np.isfinite(sample)])
    if not len(ordered):
        return ordered, ordered
    distinct, counts = np.unique(ordered, return_counts=True)
    frequent = np.argsort(-counts, kind="stable")[: _MOST_POINTS * has_points]
    common = distinct[frequent[counts[frequent] >= max(5, 0.005 * len(ordered))]]
    common = common[np.abs(common) < 2**53]  # Beyond that, one float stands for many integers.
    cuts = MAX_CUTS - 2 * len(common)
    if len(distinct) > cuts:
        rest = ordered[~np.isin(ordered, common)]
        distinct = rest[np.arange(1, cuts + 1) * len(rest) // (cuts + 1)]
    with np.errstate(under="ignore"):
        just_below = np.nextafter(common, -np.inf)
    return np.unique(np.concatenate([distinct, common, just_below])), common


def digitize(values: Floats, edges: Floats) -> Codes:
    """Return how many of the sorted `edges` lie below each value.

    A binary search is slow on unsorted values. The top 16 bits of a float keep its order, so a
    table on them gives all but the edges that share those bits, and a comparison each settles it.
    """
    if not len(edges):
        return np.zeros(len(values), np.uint8)
    edges = edges + 0.0  # No negative zero.
    centre = edges[len(edges) // 2]

    def leading_bits(numbers: Floats) -> NDArray[np.uint32]:
        with np.errstate(over="ignore", under="ignore", invalid="ignore"):
            return np.asarray((numbers - centre).astype(np.float32).view(np.uint32) >> 16)

    in_order = np.concatenate([np.arange(2**16 - 1, 2**15 - 1, -1), np.arange(2**15)])
    sharing = np.bincount(leading_bits(edges), minlength=2**16)[in_order]
    if (crowd := sharing.max()) > 6:
        return np.searchsorted(edges, values).astype(np.uint8)
    below = np.empty(2**16, np.uint8)
    below[in_order] = np.cumsum(sharing) - sharing
    codes, limits = below.take(leading_bits(values)), np.append(edges, np.inf)
    for _ in range(crowd):
        codes += values > limits.take(codes)
    return codes
