"""Where the rows are: all in memory, or in an engine with only a sample in memory."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..data.comparison_data import ComparisonData
from ..data.predictions.operating_points import at_same_rate
from ..data.predictions.scored import Scored
from ..data.tables.table import Table
from ..data.units.splits import SplitResult, split_rows
from ..data.units.undeclared_dependence import with_found_dependence
from ..engines.drawing import Drawn
from ..engines.sample import EngineRows
from ..engines.scoring import ScoredFrame
from ..engines.unsampled import found_dependence, same_rate_threshold, with_rare_values
from ..inference.describing import Describer, RegionDescriber
from ..inference.measurable import Measurable
from ..inference.sample import Sample
from ..rules.conditions import Conditions
from ..rules.segments import MAX_SEGMENTS, read_segments
from .settings import Settings


@dataclass
class InMemory:
    """Rows that are all at hand. `explicit` holds the two sides of a split, if they were given."""

    explicit: tuple[Any, Any] = (None, None)

    def split(self, data: ComparisonData, settings: Settings) -> SplitResult:
        fraction, seed = settings.config.discovery_fraction, settings.config.random_state
        rows, strategy = len(data.table), settings.strategy
        dependence, explicit = data.dependence, self.explicit
        if data.queries is not None:
            explicit = data.queries.sides(explicit)
            if strategy == "group" and dependence.groups is None:
                dependence = replace(dependence, groups=np.arange(rows))
        return split_rows(rows, strategy, fraction, seed, dependence, explicit)

    def with_dependence(self, scored: Scored) -> tuple[Scored, list[str]]:
        """Return the rows with any dependence that shows in them, and notes that say so."""
        return with_found_dependence(scored)

    def at_same_rate(self, scored: Scored) -> Scored:
        """Return the rows with a candidate that flags as many of them all as the baseline."""
        return at_same_rate(scored)

    def with_every_value(self, table: Table, names: Iterable[str]) -> Table:
        """Return a table in which these columns show each level that they have, however rare."""
        return table

    def segments(self, segments: Any, table: Table) -> dict[str, Conditions]:
        return read_segments(segments, lambda name: table)

    def measurable(self, sample: Sample) -> Measurable:
        """Return what measures every row that `sample` stands for."""
        return sample

    def describer(self, at_hand: Describer) -> RegionDescriber:
        """Return what describes regions on every row that `at_hand` stands for."""
        return at_hand

    def with_overall_figures(self, whole: Sample) -> Measurable:
        """Return all rows, ready for another thread to work out their metrics."""
        return whole

    def kept(self, at_hand: Describer) -> Describer:
        """Return what a report keeps, to answer later questions about rows."""
        return at_hand

    def split_record(self, split: SplitResult) -> dict[str, Any]:
        return split.to_dict()


@dataclass(kw_only=True)
class InEngine(InMemory):
    """A table that its engine sums. The data in memory is the sample that was `drawn` from it."""

    drawn: Drawn
    classes: Any
    slice_on_target: bool
    _discovers: Any = None
    _rows: dict[str, EngineRows] = field(default_factory=dict)

    def split(self, data: ComparisonData, settings: Settings) -> SplitResult:
        self._discovers, split = self.drawn.split(
            super().split(data, settings), settings.config.random_state
        )
        return split

    def segments(self, segments: Any, table: Table) -> dict[str, Conditions]:
        return read_segments(segments, lambda name: self.drawn.levels(name, MAX_SEGMENTS))

    def with_dependence(self, scored: Scored) -> tuple[Scored, list[str]]:
        scored, notes = found_dependence(self.drawn, self._frame(scored), scored)
        self.drawn = self.drawn.depending_on(scored.dependence.found)
        return scored, notes

    def at_same_rate(self, scored: Scored) -> Scored:
        scored = at_same_rate(scored)
        threshold = same_rate_threshold(self._frame(scored))
        return scored.with_thresholds(scored.pair.baseline.threshold, threshold)

    def with_every_value(self, table: Table, names: Iterable[str]) -> Table:
        return with_rare_values(self.drawn, table, names)

    def _frame(self, scored: Scored) -> ScoredFrame:
        return ScoredFrame(self.drawn, scored, self.classes, self.slice_on_target)

    def measurable(self, sample: Sample) -> EngineRows:
        side = "all" if sample.rows is None else "validation"
        if (
            side in self._rows
            and self._rows[side].scored.dependence is not sample.scored.dependence
        ):
            side += f" by {sample.scored.dependence.unit}"  # Finer units, for one group's check.
        if side not in self._rows:
            self._rows[side] = (
                EngineRows(self.drawn, self._frame(sample.scored), sample)
                if sample.rows is None
                else self._rows["all"].narrowed(sample, ~self._discovers)
            )
        return self._rows[side].with_deltas_of(sample.scored.tested_by or sample.scored.metric)

    def describer(self, at_hand: Describer) -> RegionDescriber:
        return RegionDescriber(self.measurable(at_hand.sample), at_hand.discovery_rows)

    def with_overall_figures(self, whole: Sample) -> Measurable:
        rows = self.measurable(whole)
        rows.fetch_overall()
        return rows

    def kept(self, at_hand: Describer) -> Describer:
        return replace(at_hand, table=self._rows["all"])

    def split_record(self, split: SplitResult) -> dict[str, Any]:
        validation = len(self._rows["validation"])
        return split.to_dict() | {
            "actual_discovery_fraction": 1 - validation / self.drawn.rows,
            "validation_count": validation,
            "sampled_count": len(self.drawn.sample),
        }
