"""Where the rows are: all in memory, or in an engine with only a sample in memory."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from ..data.comparison_data import ComparisonData
from ..data.predictions.scored import Scored
from ..data.tables.table import Table
from ..data.units.splits import SplitResult, split_rows
from ..data.units.undeclared_dependence import dependence_doubts, with_found_dependence
from ..engines.drawing import Drawn
from ..engines.sample import EngineRows
from ..engines.scoring import ScoredFrame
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
        return split_rows(rows, strategy, fraction, seed, data.dependence, self.explicit)

    def with_dependence(self, scored: Scored) -> tuple[Scored, list[str]]:
        """Return the rows with any dependence that shows in them, and notes that say so."""
        return with_found_dependence(scored)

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
        return replace(scored, doubts=(*scored.doubts, *dependence_doubts(scored))), []

    def measurable(self, sample: Sample) -> EngineRows:
        side, where = ("all", None) if sample.rows is None else ("validation", ~self._discovers)
        if side not in self._rows:
            frame = ScoredFrame(self.drawn, sample.scored, self.classes, self.slice_on_target)
            self._rows[side] = EngineRows(self.drawn, frame, sample, where)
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
