"""Where the rows are: all in memory, or in an engine with only a sample in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..data.comparison_data import ComparisonData
from ..data.predictions.operating_points import at_same_rate
from ..data.predictions.scored import Scored
from ..data.tables.table import Table
from ..data.units.splits import SplitResult, choose_rows, split_rows
from ..data.units.undeclared_dependence import with_found_dependence
from ..engines.drawing import Drawn
from ..engines.notable import close_up, with_extreme_rows, with_late_rows
from ..engines.sample import EngineRows
from ..engines.scoring import ScoredFrame
from ..engines.unsampled import found_dependence, same_rate_threshold, with_rare_values
from ..inference.describing import Describer, RegionDescriber
from ..inference.disasters import could_be_disasters
from ..inference.measurable import Measurable, Members, Result
from ..inference.result import RegionResult
from ..inference.sample import Sample, whole_sample
from ..rules.conditions import Condition, Conditions
from ..rules.segments import MAX_SEGMENTS, read_segments
from ..search.config import ModelDiffConfig
from ..stats.arrays import Ints, Mask, stream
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

    def second_split(self, count: int, config: ModelDiffConfig) -> tuple[Ints, Ints]:
        """Return so many rows in two random parts, each of which holds every group and time."""
        rng = stream(config.random_state, "second split")
        searched = choose_rows(count, config.discovery_fraction, rng)
        return np.flatnonzero(searched), np.flatnonzero(~searched)

    def with_late_rows(
        self, scored: Scored, searched: Ints, config: ModelDiffConfig
    ) -> tuple[Scored, Ints]:
        """Return the second split's rows to search, with enough of them since any moment."""
        return scored, searched

    def with_extreme_rows(self, whole: Sample, among: Members) -> tuple[Scored, Mask]:
        """Return rows that include the greatest errors and moves, and which are `among` some."""
        return whole.scored, among

    def with_dependence(self, scored: Scored) -> tuple[Scored, list[str]]:
        """Return the rows with any dependence that shows in them, and notes that say so."""
        return with_found_dependence(scored)

    def at_same_rate(self, scored: Scored) -> Scored:
        """Return the rows with a candidate that flags as many of them all as the baseline."""
        return at_same_rate(scored)

    def with_every_value(self, scored: Scored, conditions: Iterable[Condition]) -> Table:
        """Return a table in which the tested columns show each of their levels, however rare."""
        return scored.table

    def segments(self, segments: Any, table: Table) -> dict[str, Conditions]:
        return read_segments(segments, lambda name: table)

    def measurable(self, sample: Sample) -> Measurable:
        """Return what measures every row that `sample` stands for."""
        return sample

    def describer(self, at_hand: Describer) -> RegionDescriber:
        """Return what describes regions on every row that `at_hand` stands for."""
        return at_hand

    def with_overall_figures(self, whole: Sample) -> Measurable:
        """Return all rows, whose usual metrics will be asked for."""
        return whole

    def meanwhile(self, thread: Executor, work: Callable[[], Result]) -> Callable[[], Result]:
        """Start some work on all rows, and return what waits for its result."""
        return thread.submit(work).result

    def kept(self, at_hand: Describer, findings: Iterable[RegionResult]) -> Describer:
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
    # Each side of a split that is measured: its sampled rows, and the expression for them all.
    _sides: list[tuple[Ints, Any]] = field(default_factory=list)
    _rows: dict[tuple[int | None, bool, bool, bool], EngineRows] = field(default_factory=dict)

    def split(self, data: ComparisonData, settings: Settings) -> SplitResult:
        discovers, split = self.drawn.split(
            super().split(data, settings), settings.config.random_state
        )
        self._sides.append((split.validation_indices, ~discovers))
        return split

    def second_split(self, count: int, config: ModelDiffConfig) -> tuple[Ints, Ints]:
        searches, searched = self.drawn.random_part(config.discovery_fraction)
        sides = np.flatnonzero(searched), np.flatnonzero(~searched)
        self._sides += zip(sides, (searches, ~searches), strict=True)
        return sides

    def with_late_rows(
        self, scored: Scored, searched: Ints, config: ModelDiffConfig
    ) -> tuple[Scored, Ints]:
        searches, _ = self.drawn.random_part(config.discovery_fraction)
        found = with_late_rows(self._frame(scored), searches)
        return (scored, searched) if found is None else (found, np.arange(len(found.y)))

    def with_extreme_rows(self, whole: Sample, among: Members) -> tuple[Scored, Mask]:
        rows = self.measurable(whole)
        before, after = rows.worst_errors(rows.members(())), rows.worst_errors(among)
        if before and after and not could_be_disasters(before[0], after[1]):
            return whole.scored, np.zeros(len(whole), bool)
        return with_extreme_rows(self._frame(whole.scored), among)

    def segments(self, segments: Any, table: Table) -> dict[str, Conditions]:
        def levels_of(name: str) -> Table:
            return self.drawn.levels(name, MAX_SEGMENTS) if name in self.drawn.sample else table

        return read_segments(segments, levels_of)

    def with_dependence(self, scored: Scored) -> tuple[Scored, list[str]]:
        scored, notes = found_dependence(self._frame(scored))
        self.drawn = self.drawn.depending_on(scored.dependence.found)
        return scored, notes

    def at_same_rate(self, scored: Scored) -> Scored:
        scored = at_same_rate(scored)
        threshold = same_rate_threshold(self._frame(scored))
        return scored.with_thresholds(scored.pair.baseline.threshold, threshold)

    def with_every_value(self, scored: Scored, conditions: Iterable[Condition]) -> Table:
        return with_rare_values(self._frame(scored), conditions)

    def _frame(self, scored: Scored) -> ScoredFrame:
        return ScoredFrame(self.drawn, scored, self.classes, self.slice_on_target)

    def measurable(self, sample: Sample) -> EngineRows:
        scored, dependence, side = sample.scored, sample.scored.dependence, None
        if sample.rows is not None:
            side = next(i for i, (own, _) in enumerate(self._sides) if own is sample.rows)
        units = dependence.groups is None, dependence.timeline is None
        key = side, *units, sample.beside_peers
        if key not in self._rows:
            self._rows[key] = (
                EngineRows(self._frame(scored), sample)
                if side is None
                else self._whole.narrowed(sample, self._sides[side][1])
            )
        return self._rows[key].scored_as(scored)

    @property
    def _whole(self) -> EngineRows:
        """All rows in their own units, which are always the first to be measured."""
        return next(iter(self._rows.values()))

    def describer(self, at_hand: Describer) -> RegionDescriber:
        return RegionDescriber(self.measurable(at_hand.sample), at_hand.discovery_rows)

    def with_overall_figures(self, whole: Sample) -> Measurable:
        rows = self.measurable(whole)
        rows.expect_overall()
        return rows

    def meanwhile(self, thread: Executor, work: Callable[[], Result]) -> Callable[[], Result]:
        return work  # Done last, it is served by the scan that validates the regions.

    def kept(self, at_hand: Describer, findings: Iterable[RegionResult]) -> Describer:
        frame, close_ups = self._frame(at_hand.sample.scored), {}
        for finding in findings:
            members = self._whole.members(finding.conditions)
            if own := close_up(frame, members, finding.validation.share):
                close_ups[members.rule] = whole_sample(own, 0.95, 0, 0, 0)  # It is only listed.
        return replace(at_hand, table=self._whole, close_ups=close_ups)

    def split_record(self, split: SplitResult) -> dict[str, Any]:
        validation = len(next(rows for (side, *_), rows in self._rows.items() if side == 0))
        return split.to_dict() | {
            "actual_discovery_fraction": 1 - validation / self.drawn.rows,
            "validation_count": validation,
            "sampled_count": len(self.drawn.sample),
        }
