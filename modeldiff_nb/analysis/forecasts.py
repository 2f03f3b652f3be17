"""Two forecasts of the same days."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..data.forecasts.history import (
    UNUSED_HISTORY,
    History,
    in_windows,
    seasons_of,
    window_figures,
    windows_of,
)
from ..data.forecasts.quantiles import with_quantiles
from ..data.predictions.doubts import outcome_doubts
from ..data.predictions.loss_spec import LossSpec
from ..data.predictions.outputs import Output, read_output
from ..data.predictions.scored import Scored
from ..data.predictions.scoring import score
from ..data.predictions.tasks import choose_task
from ..data.tables.columns import read_column
from ..data.tables.table import Table
from ..data.tables.vectors import as_series, as_vector
from ..data.units.dependence import Dependence, Timeline, read_timeline
from ..doubts import Doubt
from ..errors import InputError
from ..inference.sample import whole_sample
from ..inference.tails import clipping_doubts
from ..metrics.catalog import metric_name, tasks_of
from ..metrics.estimation import MetricComparison
from ..metrics.families.losses import CustomLoss
from ..metrics.rows import BINARY, REGRESSION
from ..reports.experiments import ForecastReport
from ..results.experiments import Period
from ..stats.arrays import Floats, Ints, check_aligned, whole_number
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
    metric: str | CustomLoss | None,
    time_values: Any,
    origins: Any,
    history: Any,
    resampling: dict[str, Any],
) -> ForecastReport:
    """Return the comparison of a baseline (None for the flat forecast) with a candidate."""
    named = dict(zip(("baseline_predictions", "candidate_predictions"), predictions, strict=True))
    check_aligned(y=y, **named, time_values=time_values, origins=origins)
    horizon, actual = whole_number("horizon", horizon, 1), as_series("y", y)
    if time_values is None:
        time_values = _times_in_index(y, *predictions)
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

    usable, warnings = np.arange(len(actual)), []
    if predictions[0] is None:
        codes, outcomes = pd.factorize(actual)
        if origins is None:
            earlier = _earlier_values(codes, steps, horizon)
        else:
            earlier = _last_known(codes, steps, timeline, horizon)
        named["baseline_predictions"], usable = outcomes[earlier], np.flatnonzero(earlier >= 0)
    if dropped := len(actual) - len(usable):
        rows = "row is" if dropped == 1 else f"{dropped:,} rows are"
        warnings.append(f"The first {rows} left out for both, for want of a flat forecast.")
    kept, step = np.unique(steps[usable], return_inverse=True)
    outputs = [_rows_of(read_output(name, values), usable) for name, values in named.items()]
    outputs = [with_quantiles(output, metric) for output in outputs]
    if history is not None and (seasons := seasons_of([metric])):
        by_origin = None if origins is None else pd.Series(step)
        windows, index = windows_of(as_vector("y", actual.iloc[usable]), outputs, by_origin)
        earlier_outcomes = History(as_vector("history", history))
        figures = window_figures(replace(windows, series=None), earlier_outcomes, seasons)
        outputs = [in_windows(output, figures, index) for output in outputs]
    elif history is not None:
        warnings.append(UNUSED_HISTORY)
    in_time = timeline and replace(timeline, ranks=timeline.ranks[usable])
    scored = _scored(actual.iloc[usable], outputs, metric, Dependence(timeline=in_time))

    totals = _totals(scored, step)
    overlap = horizon if origins is None else _overlap(step, times, usable, horizon)
    few = origins is not None and len(kept) < FEW_ORIGINS
    loss, test = _estimate_and_test(scored, totals, overlap, few, resampling)
    stretch = np.arange(len(kept)) * min(_MOST_POINTS, len(kept)) // len(kept)
    starts = kept[np.unique(stretch, return_index=True)[1]].tolist()
    return ForecastReport(
        metric=scored.spec.metric,
        horizon=horizon,
        flat_baseline=predictions[0] is None,
        sample_count=len(usable),
        step=noun,
        step_count=len(kept),
        loss=loss,
        test=test,
        candidate_wins=int(np.count_nonzero(totals[1] < totals[0])),
        baseline_wins=int(np.count_nonzero(totals[1] > totals[0])),
        periods=tuple(
            Period(label(start), float(before / size), float(after / size))
            for start, before, after, size in zip(
                starts, *_totals(scored, stretch[step]), strict=True
            )
            if size > 0
        ),
        warnings=tuple(warnings),
        doubts=(*scored.doubts, *_row_doubts(scored, resampling), *_caution_doubts(loss, test)),
    )


def _times_in_index(*arguments: Any) -> Any:
    """Return the dates of the first pandas argument that has one level of them in its index."""
    for index in (a.index for a in arguments if isinstance(a, pd.Series | pd.DataFrame)):
        levels = [pd.Series(index.get_level_values(level)) for level in range(index.nlevels)]
        dated = [each for each in levels if read_column("index", each).kind in ("date", "duration")]
        if len(dated) == 1:
            return dated[0]
    return None


def _rows_of(output: Output, rows: Ints) -> Output:
    labels = None if output.labels is None else output.labels.iloc[rows]
    return replace(output, values=output.values[rows], labels=labels, own_labels=None)


def _scored(
    y: pd.Series[Any], outputs: list[Output], metric: Any, dependence: Dependence
) -> Scored:
    """Return the rows as any comparison scores them. Probabilities default to the Brier score."""
    are_probabilities = all(o.values.min() >= 0 and o.values.max() <= 1 for o in outputs)
    of_events = metric is None and are_probabilities and y.isin([0, 1]).all()
    of_classes = any(o.values.ndim == 2 for o in outputs) or not (
        y.dtype.kind == "b" or read_column("y", y).kind == "number"
    )
    task = REGRESSION
    if REGRESSION not in (tasks_of(metric) or [REGRESSION]) or of_classes:
        task = choose_task(y, outputs, metric)
    elif of_events:
        task = BINARY
    if metric is None:
        are_labels = any(output.labels is not None for output in outputs)
        metric = "mae" if task == REGRESSION else "accuracy" if are_labels else "brier"
    spec = LossSpec(task, metric_name(metric), custom=metric if callable(metric) else None)
    if spec.definition.is_movement:
        raise InputError(f"metric {metric!r} measures change alone, and no error.", "metric")
    scored = score(Table(pd.DataFrame(index=range(len(y)))), y, outputs, spec, None, dependence)
    if scored.columns.denominator is not None and not scored.columns.denominator.any():
        raise InputError(
            f"metric {spec.metric!r} is undefined on these rows: {scored.metric.undefined}. "
            "Choose another metric.",
            "metric",
        )
    return scored


def _totals(scored: Scored, step: Ints) -> list[Floats]:
    """Return each step's total of both forecasts' numerators, and of their denominator."""
    columns = scored.baseline_loss, scored.candidate_loss, scored.columns.denominator
    return [np.bincount(step, column).astype(np.float64) for column in columns]


def _row_doubts(scored: Scored, resampling: dict[str, Any]) -> list[Doubt]:
    rows = whole_sample(scored, resampling["confidence"], 0, 0, 0)  # Nothing is resampled.
    return [*outcome_doubts(scored), *clipping_doubts(rows)]


def _caution_doubts(loss: MetricComparison, test: PairedTest) -> list[Doubt]:
    """A verdict needs the test and the interval, so a sound interval makes up for the test."""
    deciding = test.effect if loss.difference.low is None else loss.difference
    if not (caution := deciding.caution):
        return []
    message = f"{caution[0].upper()}{caution[1:]}. Compare on a longer stretch of time."
    return [Doubt("dependence", message, subject="correlated errors")]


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


def _earlier_values(y: Ints, steps: Ints, horizon: int) -> Ints:
    """Return the outcome's code `horizon` steps earlier, or -1."""
    if len(np.unique(steps)) < len(y):
        raise InputError(
            "time_values repeats, so the flat forecast is not known. Pass it as "
            "baseline_predictions, or pass one series.",
            "time_values",
        )
    return np.where(steps >= horizon, y[np.argsort(steps)][steps - horizon], -1)


def _last_known(y: Ints, origins: Ints, timeline: Timeline | None, horizon: int) -> Ints:
    """Return the code of the last outcome before each origin's window, or -1."""
    fix = "Pass the last value known at each origin as baseline_predictions."
    if timeline is None:
        raise InputError(
            f"With origins, the flat forecast needs time_values to find it in y. {fix}"
        )
    days = pd.Series(timeline.ranks).groupby(origins)
    value = np.empty(len(timeline.times.values), y.dtype)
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
    return np.where(known >= 0, value[np.maximum(known, 0)], -1)[origins]


def _overlap(step: Ints, times: Ints | None, usable: Ints, horizon: int) -> int:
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
    scored: Scored, totals: list[Floats], overlap: int, few: bool, resampling: dict[str, Any]
) -> tuple[MetricComparison, PairedTest]:
    confidence, rows, metric = resampling["confidence"], len(scored.y), scored.metric
    *sums, sizes = totals

    def linear(total: Floats) -> Floats:
        """Return one value a step whose mean is the totals' ratio, and varies as that does."""
        ratio = total.sum() / sizes.sum()
        series: Floats = ratio + (total - ratio * sizes) / sizes.mean()
        return series

    def interval(series: Floats) -> Estimate:
        if few:
            reason = f"{len(sizes)} origins are too few for a block bootstrap"
            return without_interval(float(series.mean()), confidence, rows, reason)
        return replace(block_bootstrap_interval(series, overlap, **resampling), n=rows)

    before, after = map(linear, sums)
    estimates = [interval(before), interval(after), interval(after - before)]
    if metric.is_root:
        roots = [math.sqrt(max(series.mean(), 0)) for series in (before, after)]
        moves = [(s - r**2) / (2 * r or 1) + r for s, r in zip((before, after), roots, strict=True)]
        rooted = [transformed(e, lambda value: math.sqrt(max(value, 0))) for e in estimates[:2]]
        estimates = [*rooted, interval(moves[1] - moves[0])]
    if metric.greater_is_better:
        estimates = [interval(1 - before), interval(1 - after), interval(before - after)]
    if few:
        test = sign_test((sums[1] - sums[0]) / np.where(sizes > 0, sizes, sizes.mean()), confidence)
    else:
        test = diebold_mariano(after - before, overlap, confidence)
    first, second, gap = estimates
    return MetricComparison(
        scored.spec.metric, metric.label, metric.greater_is_better, first, second, gap, test
    ), test
