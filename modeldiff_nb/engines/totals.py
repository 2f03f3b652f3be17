"""A slice's cells in the form from which every metric is estimated."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..metrics.base import Metric, TableMetric, UnitTotals
from ..metrics.columns import PairedColumns
from ..metrics.families.ranking import RankingScore
from ..metrics.rows import MODELS, ModelRows, PairedRows
from ..stats.arrays import ROUNDING, Floats, Ints
from ..stats.dependence.units import Tally
from ..stats.resampling import Resampler
from ..stats.unseen import FEW_EVENTS
from .histograms import Histogram
from .scans import Cells, Scans
from .scoring import OUTCOME, WEIGHT
from .slices import Slice


@dataclass(frozen=True)
class UnitKeys:
    """The engine's units in order, and a resampler whose index places each of them."""

    keys: Ints
    resampler: Resampler

    def of(self, keys: Ints) -> Resampler:
        """Return the resampler of entries that lie in these units."""
        units = self.resampler.units
        index = units.index[np.searchsorted(self.keys, keys)]
        return replace(self.resampler, units=replace(units, index=index))


@dataclass(frozen=True, kw_only=True)
class CellTotals(UnitTotals):
    """Each entry of `pair` is a cell: so many rows with the same labels, and their weight."""

    scans: Scans
    members: Slice
    histograms: Callable[[], list[Histogram]]
    cells: Cells
    chosen: Ints
    unit_keys: UnitKeys

    @property
    def is_simple_sample(self) -> bool:
        return self.resampler.units.are_rows and not self.scans.scored.is_weighted

    def summed(self, metric: TableMetric) -> list[Floats]:
        names = (self.cells.summands[formula] for formula in self.scans.scored.summands(metric))
        return [self.resampler.units.sums(self.cells[name][self.chosen]) for name in names]

    def by_score(self) -> list[tuple[ModelRows, UnitTotals]]:
        return self._by_score

    def approximation(self, metric: TableMetric) -> str | None:
        if bound := self.error_bound(metric):
            return f"from scores in bins, which can move it by at most {bound:.2g}"
        return None

    def error_bound(self, metric: TableMetric) -> float:
        if metric.rests_on != "scores" or not self.weights.any():
            return 0
        return sum(
            h.bounds.get(metric.name, 0) for h in self.histograms() if metric.name not in h.exact
        )

    def tallies(self, metric: Metric) -> list[Tally]:
        if not self.weights.any():
            return [Tally(self.weights, self.weights, self.rows, metric.undefined)] * 3
        if metric.rests_on == "labels":
            columns = replace(metric.paired_columns(self.pair), counts=self.pair.counts)
            weights = self.pair.weights
            return metric.qualified(columns, weights).tallies(self.resampler.units, weights)
        if isinstance(metric, RankingScore):
            before, gap, weights, reason = self._ranked(metric)
        else:
            before, gap, *denominator = self.summed(metric)
            weights = denominator[0] if denominator else self.weights
            reason = None
        reason = reason if weights.any() else metric.undefined
        sums = zip((before, before + gap, gap), self._steps(metric), strict=True)
        return [Tally(each, weights, self.rows, reason, step=step) for each, step in sums]

    def _steps(self, metric: Metric) -> list[float]:
        """Return how far one more row of a rare class would move each tally, by the sample."""
        sample = self.scans.sample
        pair = sample.scored.pair
        if not (pair.is_binary and pair.labelled):
            return [0, 0, 0]
        sizes = self.cells.class_sizes(self.chosen)
        if not metric.lacks_events(np.repeat([0, 1], np.minimum(sizes, FEW_EVENTS))):
            return [0, 0, 0]
        rows = np.flatnonzero(self.members.evaluate(self.scans.sampled))
        pair = pair.take(sample.positions(rows if len(rows) else np.arange(len(sample))))
        steps = metric.with_unseen_events(metric.paired_columns(pair), pair).steps
        return [step * pair.rows / self.rows for step in steps]

    def _ranked(self, metric: RankingScore) -> tuple[Floats, Floats, Floats, str | None]:
        sums = []
        for histogram, (model, totals) in zip(self.histograms(), self.by_score(), strict=True):
            columns, scale = metric.columns(model, totals.pair.weights), self.rows / len(model.y)
            losses, weights = (scale * totals.sums(np.asarray(column)) for column in columns)
            if metric.name in histogram.exact:
                losses += weights * (
                    1 - histogram.exact[metric.name] - losses.sum() / weights.sum()
                )
            sums.append(losses)
        before, after = sums
        sized = metric.with_class_sizes(PairedColumns(before, after), self.pair)
        # An engine adds in any order, which must not set two equal rankings apart.
        gap = np.where(np.abs(after - before) > ROUNDING * weights, after - before, 0)
        return before, gap, weights, sized.reason

    @cached_property
    def _by_score(self) -> list[tuple[ModelRows, UnitTotals]]:
        by_score = []
        for entries in (histogram.entries for histogram in self.histograms()):
            model = ModelRows("scores", entries[OUTCOME], entries["score"])
            pair = PairedRows(model, model, entries[WEIGHT], counts=entries["rows"])
            by_score.append((model, UnitTotals(pair, self.unit_keys.of(entries["unit"]))))
        return by_score


def cells_as_rows(cells: Cells, chosen: Ints, like: PairedRows) -> PairedRows:
    """Return some cells as weighted rows of labels. Where they have none, all are zero."""

    def labels(name: str) -> Ints:
        return cells[name][chosen].astype(np.intp) if cells.by_label else np.zeros_like(chosen)

    y, classes = labels(OUTCOME), like.baseline.class_count
    coding = np.arange(2.0) if like.baseline.predictions.ndim == 1 else np.eye(classes)
    baseline, candidate = (
        ModelRows(role, y, coding[labels(role)], only_labels=True) for role in MODELS
    )
    weights, counts = cells[WEIGHT][chosen], cells["rows"][chosen]
    return PairedRows(baseline, candidate, weights, like.labelled, counts)
