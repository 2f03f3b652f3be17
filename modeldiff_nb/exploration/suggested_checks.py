"""A whole suite from one healthy comparison: its slices, and tolerances that allow for noise."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice

import numpy as np
import pandas as pd

from ..checks.check import SavedCheck, provenance_of
from ..checks.noise import sound_noises, with_retraining
from ..checks.policy import rounded_up
from ..checks.tolerances import widened
from ..data.predictions.scored import Scored
from ..data.tables.horizons import CUTOFFS
from ..inference.confined import names_unit
from ..inference.describing import Describer
from ..inference.measurable import Measurable, Measure
from ..inference.result import RegionResult
from ..inference.retraining import ReseedingDescriber
from ..metrics.base import Metric
from ..metrics.catalog import main_metrics
from ..metrics.families.movement import Mismatch, Movement
from ..rules.conditions import UPPER_BOUNDS, Conditions, select
from ..rules.partition import Stratum, partition
from ..stats.arrays import thinned_rows

_MOST_COLUMN_CHECKS = 20  # With those on all rows, about a screenful.
_MOST_LEVELS = 5  # Of one column. The others are pooled.
_TAIL_DECILES = 2  # A tail holds a fifth of the rows.
_FEWEST_ROWS = 100  # So that the slice still has its 30 on fresh rows, and a noise that is known.
_NEXT_MOVE = 1.5  # Another sound retrain may move predictions this much further than this one.


def suggested_checks(
    describer: Describer, regions: Sequence[RegionResult], features: Sequence[str]
) -> list[SavedCheck]:
    """Return checks on all rows, on these `regions`, and along the `features` that matter most."""
    whole, scored = describer.table or describer.sample.whole(), describer.sample.scored
    own = scored.spec.metric
    lasting = (r for r in regions if r.conditions and not _lies_in_the_past(r.conditions, scored))
    names = {frozenset(r.conditions): (r.conditions, r.name) for r in lasting}
    for rule in islice(_column_slices(scored, features), _MOST_COLUMN_CHECKS):
        names.setdefault(frozenset(rule), (rule, None))
    checks = [SavedCheck(metric=None if m == own else m) for m in _overall_metrics(scored)]
    checks += [SavedCheck(conditions=rule, name=name or "") for rule, name in names.values()]
    whole.expect([check.conditions] for check in checks)

    def measure(check: SavedCheck) -> Measure:
        rows = whole.with_metric(check.metric or own)
        return rows.quick_measure(rows.members(check.conditions))

    measured = [
        (check, found)
        for check, found in zip(checks, whole.each(measure, checks), strict=True)
        if check is checks[0] or _can_be_judged(found)
    ]
    if isinstance(scored.metric, Movement):
        return [_allowing_the_move(check, found, scored.metric) for check, found in measured]
    noises = _noises(describer, whole, measured)
    return [
        replace(
            check,
            provenance={"source": "suggested"}
            | provenance_of(replace(m, noise=noise), check.metric or own),
        )
        for (check, m), noise in zip(measured, noises, strict=True)
    ]


def _lies_in_the_past(rule: Conditions, scored: Scored) -> bool:
    """Return whether a rule ends at some time or cutoff, so that later rows cannot meet it."""
    return any(
        each.operator in (*UPPER_BOUNDS, "==", "in")
        and (each.feature in CUTOFFS or names_unit(each, scored, "time_values"))
        for each in rule
    )


def _overall_metrics(scored: Scored) -> list[str]:
    """Return the comparison's own metric, and then the task's main ones."""
    main = main_metrics(scored.spec.task, scored.pair)
    others = [m.name for m in main if isinstance(m, Metric) and m.name != scored.metric.name]
    return [scored.spec.metric, *others]


def _can_be_judged(measure: Measure) -> bool:
    rows = measure.rows if measure.effective_rows is None else measure.effective_rows
    return rows >= _FEWEST_ROWS and measure.delta.low is not None


def _column_slices(scored: Scored, features: Sequence[str]) -> Iterator[Conditions]:
    """Yield the levels or tails of each column, starting with those that move predictions most."""
    rows = thinned_rows(len(scored.y))
    predictions = (scored.baseline[rows] + scored.candidate[rows]).reshape(len(rows), -1)
    ranks = pd.DataFrame(predictions).rank(pct=True).to_numpy() - 0.5
    columns = []
    for name in features:
        # A check on a range of dates or cutoffs would be empty next month.
        is_own = name in scored.table.names and name not in CUTOFFS
        if is_own and scored.table[name].kind not in ("date", "other"):
            strata = partition(scored.table[name].take(rows))
            between = sum(np.square(ranks[s.rows].sum(axis=0)).sum() / len(s.rows) for s in strata)
            columns.append((between - len(strata) * ranks.var(axis=0).sum(), name, strata))
    fewest = _FEWEST_ROWS * len(rows) / len(scored.y)
    seen = set()  # Several columns may hold the same rows, under a level such as "No service".
    for _, name, strata in sorted(columns, key=lambda column: -column[0]):
        for rule in _slices_of(name, strata, fewest) if len(strata) > 1 else ():
            if (members := np.packbits(select(rule, scored.table)).tobytes()) not in seen:
                seen.add(members)
                yield rule


def _slices_of(name: str, strata: Sequence[Stratum], fewest: float) -> Iterator[Conditions]:
    present = [s for s in strata if s.conditions[0].operator != "is_missing"]
    yield from (s.conditions for s in strata[len(present) :] if len(s.rows) >= fewest)
    if present[0].conditions[0].operator != "==":
        lower, upper = present[:_TAIL_DECILES][-1], present[-_TAIL_DECILES:][0]
        yield from dict.fromkeys([lower.conditions[-1:], upper.conditions[:1]])
        return
    large = sorted((s for s in present if len(s.rows) >= fewest), key=lambda s: -len(s.rows))
    named = [stratum.conditions for stratum in large[:_MOST_LEVELS]]
    yield from named
    if named and len(named) < len(present):
        levels = [condition.value for (condition,) in named]
        yield (replace(named[0][0], operator="not_in", value=levels),)


def _noises(
    describer: Describer, whole: Measurable, measured: Sequence[tuple[SavedCheck, Measure]]
) -> list[float | None]:
    """Return each slice's noise between fresh rows and between fits."""
    own, noises = whole.scored.spec.metric, []
    for name, group in groupby(measured, lambda pair: pair[0].metric or own):
        checks, measures = zip(*group, strict=True)
        noises += sound_noises(checks, measures, whole.with_metric(name))
    if not isinstance(describer, ReseedingDescriber):
        deltas = [measure.delta.value for _, measure in measured]
        return with_retraining([check for check, _ in measured], deltas, noises)
    return [
        noise if noise is None else math.hypot(noise, _between_fits(describer, check, own))
        for (check, _), noise in zip(measured, noises, strict=True)
    ]


def _between_fits(describer: ReseedingDescriber, check: SavedCheck, suite_metric: str) -> float:
    under = describer.under(check.metric or suite_metric)
    of_rows = under.sample.quick_measure(under.sample.members(check.conditions))
    of_both = under.region(check.conditions, "check", of_rows).validation
    return math.sqrt(max((of_both.noise or 0) ** 2 - (of_rows.noise or 0) ** 2, 0))


def _allowing_the_move(check: SavedCheck, measure: Measure, metric: Movement) -> SavedCheck:
    check = replace(check, provenance={"source": "suggested"} | provenance_of(measure, metric.name))
    if isinstance(metric, Mismatch):
        return check
    return widened(check, metric, rounded_up(_NEXT_MOVE * (measure.delta.high or 0)), None)
