"""The time from which a finding's harm holds."""

from __future__ import annotations

import numpy as np
from scipy.special import ndtri

from ..data.predictions.scored import Scored
from ..exploration.profiles import from_the_start
from ..inference.confined import unit_column
from ..inference.measurable import UnitSums
from ..inference.peers.changes import stand_in
from ..inference.steps import MOMENTS, chance_of_step
from ..metrics.columns import PairedColumns
from ..rules.conditions import Condition, Conditions, bind, select, wants_change
from ..search.config import ModelDiffConfig
from ..stats.arrays import Floats, Ints, stream
from .behaviour import additive, some

_MOST_ROWS = 50_000  # More would place an onset no better, and take longer.
_LEVEL = 0.05 / MOMENTS
_EARLIER_HARM = 1 / 3  # With more than this share of the later harm, it was there before.
_EARLIER_MOVE = 2 / 3  # The same for moves, without outcomes.
_AS_LIKELY = 12  # In squared standard errors: steps that fit within this of the best may be it.


def onset_of(
    conditions: Conditions, scored: Scored, rows: Ints | None, config: ModelDiffConfig
) -> Condition | None:
    """Return the condition on time since which all rows, or those given, show a new harm."""
    timeline, name = scored.dependence.timeline, unit_column(scored, "time_values")
    if timeline is None or name is None or not scored.table[name].ordered:
        return None
    inside = select(from_the_start(conditions, name), scored.table)
    inside = inside if scored.weights is None else inside & (scored.weights > 0)
    rows = np.flatnonzero(inside) if rows is None else rows[inside[rows]]
    rows = some(rows, _MOST_ROWS, stream(config.random_state, "onsets"))
    _, firsts, times = np.unique(timeline.ranks[rows], return_index=True, return_inverse=True)
    if len(firsts) < 3:
        return None
    pair, metric = scored.pair.take(rows), stand_in(scored)
    columns = metric.paired_columns(pair) if metric else scored.columns_of(rows)
    # The rows in which a column has not changed stand for no harm from it.
    own = select([c for c in conditions if wants_change(c)], scored.table)[rows]
    if not (scale := np.abs(deltas := columns.delta * own).max()):
        return None
    columns = PairedColumns(columns.baseline / scale, (columns.baseline + deltas) / scale)
    series = UnitSums.of(times, columns, pair.weights)
    baseline, candidate = additive(scored, rows)
    moves = (candidate - baseline) * own[:, None]
    start = _best_step(series, times, moves[:, np.abs(moves).sum(axis=0).argmax()])
    before, after = _part(series, slice(start)), _part(series, slice(start, None))
    # Two models always differ, so without outcomes the earlier moves need not be near zero.
    most = _EARLIER_MOVE if scored.metric.is_movement else _EARLIER_HARM
    if not _is_new(before, after, most) or chance_of_step(before, after) > _LEVEL:
        return None
    column = scored.table[name]
    return bind(Condition(name, ">=", column.typed(column.values[rows[firsts[start]]])), column)


def _part(series: UnitSums, times: slice) -> UnitSums:
    return UnitSums._make(totals[times] for totals in series)


def _sides(totals: Floats) -> Floats:
    """Return the sums before and after each gap between two times."""
    return np.array([np.cumsum(totals)[:-1], np.cumsum(totals[::-1])[-2::-1]])


def _best_step(series: UnitSums, times: Ints, moves: Floats) -> int:
    """Return the first time after the step up that fits best.

    Outcomes blur the deltas. So of steps that fit them about as well, the one is taken at which
    the `moves` of the predictions change most clearly, in mean or in spread.
    """
    sizes, gaps, weights = map(_sides, (series.rows, series.gap, series.weight))
    means = gaps / weights
    fits = (means[1] - means[0]).clip(0) ** 2 / (1 / weights).sum(axis=0)
    spreads = (_sides(series.gap_squares) - gaps**2 / sizes) / weights
    noise = max(spreads[:, fits.argmax()].max(), 0)

    _, codes, ties = np.unique(moves, return_inverse=True, return_counts=True)
    moves = ndtri((ties.cumsum() - ties / 2) / len(moves))[codes]  # So that no outlier decides.
    sums, squares = (
        _sides(np.bincount(times, moves**power).astype(np.float64)) for power in (1, 2)
    )
    # One more row of the usual spread keeps a side of few, equal rows from fitting perfectly.
    scatter = ((squares - sums**2 / sizes).clip(0) + moves.var() + 1e-12) / sizes
    surprise = (sizes * np.log(scatter)).sum(axis=0)
    return 1 + int(np.where(fits >= fits.max() - _AS_LIKELY * noise, surprise, np.inf).argmin())


def _is_new(before: UnitSums, after: UnitSums, most: float) -> bool:
    """Return whether the harm was small before, also beside the loss then, and has lasted."""
    latest = _part(after, slice(len(after.keys) * 2 // 3, None))
    harms = [side.gap.sum() / side.weight.sum() for side in (before, after, latest)]
    earlier, later = (side.base.sum() / side.weight.sum() for side in (before, after))
    growth = later / earlier if 0 < earlier < later else 1
    return bool(harms[0] * growth <= most * harms[1] and 0 < _EARLIER_HARM * harms[1] <= harms[2])
