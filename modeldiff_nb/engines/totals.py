"""A slice's cells in the form from which every metric is estimated."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..metrics.base import Metric, TableMetric, UnitTotals
from ..metrics.columns import PairedColumns
from ..metrics.ranking import RankingScore
from ..metrics.rows import ModelRows, PairedRows
from ..stats.arrays import Floats, Ints
from ..stats.resampling import Resampler
from ..stats.units import Tally
from .scans import SCORE_BINS, Arrays, Cells, Scans
from .scoring import OUTCOME, WEIGHT
from .slices import Slice

COARSE = 0.01  # From this error of binning on, a ranking score comes with a caution.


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
    cells: Cells
    chosen: Ints
    unit_keys: UnitKeys

    @property
    def is_simple_sample(self) -> bool:
        return self.resampler.units.noun == "rows" and not self.scans.scored.is_weighted

    def summed(self, metric: TableMetric) -> list[Floats]:
        names = (self.cells.summands[formula] for formula in self.scans.scored.summands(metric))
        return [self.resampler.units.sums(self.cells[name][self.chosen]) for name in names]

    def by_score(self) -> list[tuple[ModelRows, UnitTotals]]:
        return self._by_score

    def approximation(self, metric: TableMetric) -> str | None:
        if metric.rests_on != "scores" or not self.weights.any():
            return None
        binned = f"from scores in {SCORE_BINS:,} bins"
        if not isinstance(metric, RankingScore):
            return binned
        before, after = self._binning_errors(metric)
        return (
            f"{binned}, which moves the baseline's figure by at most {before:.2g} and the "
            f"candidate's by at most {after:.2g}"
        )

    def tallies(self, metric: Metric) -> list[Tally]:
        if not self.weights.any():
            return [Tally(self.weights, self.weights, self.rows, metric.undefined)] * 3
        if metric.rests_on == "labels":
            columns = replace(metric.paired_columns(self.pair), counts=self.pair.counts)
            weights = self.pair.weights
            return metric.qualified(columns, weights).tallies(self.resampler.units, weights)
        caution = None
        if isinstance(metric, RankingScore):
            before, gap, weights, reason, caution = self._ranked(metric)
        else:
            before, gap, *denominator = self.summed(metric)
            weights = denominator[0] if denominator else self.weights
            reason = None
        reason = reason if weights.any() else metric.undefined
        return [Tally(s, weights, self.rows, reason, caution) for s in (before, before + gap, gap)]

    def _ranked(
        self, metric: RankingScore
    ) -> tuple[Floats, Floats, Floats, str | None, str | None]:
        sums = []
        for model, totals in self.by_score():
            columns, scale = metric.columns(model, totals.pair.weights), self.rows / len(model.y)
            sums.append([scale * totals.sums(np.asarray(column)) for column in columns])
        (before, weights), (after, _) = sums
        sized = metric.with_class_sizes(PairedColumns(before, after), self.pair)
        caution = sized.caution
        if (error := sum(self._binning_errors(metric))) > COARSE:
            caution = f"its scores are binned or tied so coarsely that it may be off by {error:.2g}"
        return before, after - before, weights, sized.reason, caution

    def _binning_errors(self, metric: RankingScore) -> list[float]:
        errors = []
        for model, totals in self.by_score():
            weights = np.asarray(totals.pair.weights)
            by_class: list[Any] = [
                np.bincount(model.ranks, weights * (model.y == y)) for y in (0, 1)
            ]
            errors.append(metric.binning_error(*by_class))
        return errors

    @cached_property
    def _by_score(self) -> list[tuple[ModelRows, UnitTotals]]:
        return [self._binned(histogram) for histogram in self.scans.histograms(self.members)]

    def _binned(self, histogram: Arrays) -> tuple[ModelRows, UnitTotals]:
        """Return a histogram's cells as rows that each have their bin's mean score."""
        held = {name: values[histogram[WEIGHT] > 0] for name, values in histogram.items()}
        bins, weights = held["bin"], held[WEIGHT]
        scores = np.bincount(bins, held["score"])[bins] / np.bincount(bins, weights)[bins]
        model = ModelRows("scores", held[OUTCOME], scores)
        pair = PairedRows(model, model, weights, counts=held["rows"])
        return model, UnitTotals(pair, self.unit_keys.of(held["unit"]))


def cell_totals(scans: Scans, members: Slice, cells: Cells, unit_keys: UnitKeys) -> CellTotals:
    chosen = cells.of(members)
    return CellTotals(
        cells_as_rows(cells, chosen, scans.sample.scored.pair),
        unit_keys.of(cells["unit"][chosen]),
        scans=scans,
        members=members,
        cells=cells,
        chosen=chosen,
        unit_keys=unit_keys,
    )


def cells_as_rows(cells: Cells, chosen: Ints, like: PairedRows) -> PairedRows:
    """Return some cells as weighted rows of labels. Where they have none, all are zero."""

    def labels(name: str) -> Ints:
        return cells[name][chosen].astype(np.intp) if cells.by_label else np.zeros_like(chosen)

    y, classes = labels(OUTCOME), like.baseline.class_count
    coding = np.arange(2.0) if like.baseline.predictions.ndim == 1 else np.eye(classes)
    baseline, candidate = (
        ModelRows(role, y, coding[labels(role)], only_labels=True)
        for role in ("baseline", "candidate")
    )
    weights, counts = cells[WEIGHT][chosen], cells["rows"][chosen]
    return PairedRows(baseline, candidate, weights, like.labelled, counts)
