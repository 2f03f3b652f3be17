"""Two forecasts of the same days."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..data.predictions.loss_spec import LossSpec
from ..data.tables.vectors import as_series, as_vector, check_aligned
from ..data.units.dependence import Timeline, read_timeline
from ..errors import InputError
from ..metrics.catalog import metric_name
from ..metrics.estimation import MetricComparison
from ..metrics.losses import CustomLoss
from ..metrics.rows import REGRESSION
from ..reports.experiments import ForecastReport
from ..results.experiments import Period
from ..stats.arrays import Floats, Ints, whole_number
from ..stats.estimate import Estimate, PairedTest, transformed, without_interval
from ..stats.paired import sign_test
from ..stats.series import block_bootstrap_interval, diebold_mariano

FEW_ORIGINS = 20
_MOST_POINTS = 120
_UNEVEN_STEPS = 1.2  # Months differ in length, and so do days where clocks change.


def compare_series(
    predictions: tuple[Any, Any],
    y: Any,
    horizon: int,
    metric: str | CustomLoss,
    time_values: Any,
    origins: Any,
    resampling: dict[str, Any],
) -> ForecastReport:
    """Return the comparison of a baseline (None for the flat forecast) with a candidate."""
    named = dict(zip(("baseline_predictions", "candidate_predictions"), predictions, strict=True))
    check_aligned(y=y, **named, time_values=time_values, origins=origins)
    horizon, actual = whole_number("horizon", horizon, 1), as_vector("y", y)
    after = as_vector("candidate_predictions", predictions[1])
    if origins is None and horizon >= len(actual):
        raise InputError(
            f"horizon is {horizon}, but there are only {len(actual)} errors. Pass more than that.",
            "horizon",
        )
    timeline = None if time_values is None else read_timeline(time_values)
    times = None if timeline is None else timeline.ranks
    steps, noun = (np.arange(len(actual)), "row") if times is None else (times, "time")
    label: Callable[[int], str | float] = float if timeline is None else timeline.label
    if origins is not None:
        steps, names = _origin_steps(origins, times)
        noun, label = "origin", names.__getitem__

    if predictions[0] is not None:
        before = as_vector("baseline_predictions", predictions[0])
    elif origins is None:
        before = _earlier_values(actual, steps, horizon)
    else:
        before = _last_known(actual, steps, timeline, horizon)
    usable, warnings = ~np.isnan(before), []
    if not usable.all():
        dropped = np.count_nonzero(~usable)
        rows = "row is" if dropped == 1 else f"{dropped:,} rows are"
        warnings.append(f"The first {rows} left out for both, for want of a flat forecast.")

    spec = LossSpec(REGRESSION, metric_name(metric), custom=metric if callable(metric) else None)
    kept, step = np.unique(steps[usable], return_inverse=True)
    sizes = np.bincount(step)
    sums = [
        np.bincount(step, spec.losses(name, actual[usable], values[usable])).astype(np.float64)
        for name, values in zip(named, (before, after), strict=True)
    ]
    overlap = horizon if origins is None else _overlap(step, times, usable, horizon)
    loss, test = _estimate_and_test(spec, sums, sizes, overlap, origins is not None, resampling)
    stretch = np.arange(len(sizes)) * min(_MOST_POINTS, len(sizes)) // len(sizes)
    means = [np.bincount(stretch, total) / np.bincount(stretch, sizes) for total in sums]
    starts = kept[np.unique(stretch, return_index=True)[1]].tolist()
    return ForecastReport(
        metric=spec.metric,
        horizon=horizon,
        flat_baseline=predictions[0] is None,
        sample_count=int(sizes.sum()),
        step=noun,
        step_count=len(sizes),
        loss=loss,
        test=test,
        candidate_wins=int(np.count_nonzero(sums[1] < sums[0])),
        baseline_wins=int(np.count_nonzero(sums[1] > sums[0])),
        periods=tuple(map(Period, map(label, starts), means[0].tolist(), means[1].tolist())),
        warnings=tuple(warnings),
    )


def _origin_steps(origins: Any, times: Ints | None) -> tuple[Ints, list[str | float]]:
    """Return each row's origin by its rank in time, and the origins' names in that order."""
    try:
        timeline = read_timeline(as_series("origins", origins))
    except TypeError:  # Mere names: they follow their first day, or else their first row.
        codes, distinct = pd.factorize(as_series("origins", origins))
        first = pd.Series(codes if times is None else times).groupby(codes).min().to_numpy()
        order = np.argsort(first, kind="stable")
        return np.argsort(order)[codes], [str(name) for name in distinct[order]]
    return timeline.ranks, [timeline.label(rank) for rank in range(len(timeline.times.values))]


def _earlier_values(y: Floats, steps: Ints, horizon: int) -> Floats:
    if len(np.unique(steps)) < len(y):
        raise InputError(
            "time_values repeats, so the flat forecast is not known. Pass it as "
            "baseline_predictions, or pass one series.",
            "time_values",
        )
    return np.where(steps >= horizon, y[np.argsort(steps)][steps - horizon], np.nan)


def _last_known(y: Floats, origins: Ints, timeline: Timeline | None, horizon: int) -> Floats:
    """Return the last value before each origin's window, where `y` plainly holds it."""
    fix = "Pass the last value known at each origin as baseline_predictions."
    if timeline is None:
        raise InputError(
            f"With origins, the flat forecast needs time_values to find it in y. {fix}"
        )
    days = pd.Series(timeline.ranks).groupby(origins)
    value = np.empty(len(timeline.times.values))
    value[timeline.ranks] = y
    if not np.array_equal(value[timeline.ranks], y):
        raise InputError(
            f"y has several values for one time, so there is no flat forecast. {fix}", "y"
        )
    # A window shorter than the horizon holds its last steps.
    first = days.min().to_numpy()
    known = first - max(1, horizon - days.nunique().max() + 1)
    gaps = np.diff(timeline.times.values).astype(np.float64)
    between = np.zeros(len(gaps), bool)
    between[first[first > 0] - 1] = True
    usual = gaps.min(initial=np.inf) if between.all() else gaps[~between].max()
    if (known < 0).all() or (gaps[between] > _UNEVEN_STEPS * usual).any():
        raise InputError(f"y does not hold the time just before each origin's window. {fix}", "y")
    return np.where(known >= 0, value[np.maximum(known, 0)], np.nan)[origins]


def _overlap(step: Ints, times: Ints | None, usable: np.ndarray, horizon: int) -> int:
    """Return over how many origins the errors are tied, because their windows share days."""
    if times is None:
        return horizon
    days = pd.Series(times[usable]).groupby(step)
    first, last = days.min().to_numpy(), days.max().to_numpy()
    reach = np.maximum(last, first + horizon - 1)
    return int(
        max(1, (np.searchsorted(np.sort(first), reach, "right") - np.arange(len(first))).max())
    )


def _estimate_and_test(
    spec: LossSpec,
    sums: list[Floats],
    sizes: Ints,
    overlap: int,
    by_origin: bool,
    resampling: dict[str, Any],
) -> tuple[MetricComparison, PairedTest]:
    confidence, rows = resampling["confidence"], int(sizes.sum())
    few = by_origin and len(sizes) < FEW_ORIGINS

    def linear(total: Floats) -> Floats:
        """Return one value a step whose mean is the mean over rows, and varies as that does."""
        mean = total.sum() / rows
        series: Floats = mean + (total - mean * sizes) / sizes.mean()
        return series

    def interval(series: Floats) -> Estimate:
        if few:
            reason = f"{len(sizes)} origins are too few for a block bootstrap"
            return without_interval(float(series.mean()), confidence, rows, reason)
        return replace(block_bootstrap_interval(series, overlap, **resampling), n=rows)

    before, after = map(linear, sums)
    estimates = [interval(before), interval(after), interval(after - before)]
    if spec.definition.is_root:
        roots = [math.sqrt(max(series.mean(), 0)) for series in (before, after)]
        moves = [(s - r**2) / (2 * r or 1) + r for s, r in zip((before, after), roots, strict=True)]
        rooted = [transformed(e, lambda value: math.sqrt(max(value, 0))) for e in estimates[:2]]
        estimates = [*rooted, interval(moves[1] - moves[0])]
    if few:
        test = sign_test((sums[1] - sums[0]) / sizes, confidence)
    else:
        test = diebold_mariano(after - before, overlap, confidence)
    first, second, gap = estimates
    return MetricComparison(
        spec.metric, spec.definition.label, False, first, second, gap, test
    ), test
