"""A comparison's arguments, once they are read and checked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..data.doubts import Doubt
from ..data.models import ModelRecord
from ..data.scored import Scored
from ..data.splits import SplitResult
from ..engines.sample import EngineRows
from ..inference.excess import excess_metric, with_excess
from ..inference.margin import Margin
from ..metrics.movement import Movement
from ..reports.suite import CheckSuite
from ..rules.conditions import Conditions
from ..search.config import ModelDiffConfig, StabilityConfig
from ..search.discovery import Discovery
from ..stats.resampling import Resampler


@dataclass(frozen=True)
class TableRows:
    """A table in another engine: all its rows, its validation rows, and what to note of it."""

    whole: EngineRows
    validation: EngineRows
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Job:
    """All that the pipeline needs to compare one candidate with the baseline."""

    scored: Scored
    split: SplitResult
    config: ModelDiffConfig
    segments: Mapping[str, Conditions] = field(default_factory=dict)
    inferred: tuple[str, ...] = ()
    slice_on_target: bool = False
    models: dict[str, ModelRecord] = field(default_factory=dict)
    stability: StabilityConfig | None = None
    known_checks: CheckSuite | None = None
    doubts: tuple[Doubt, ...] = ()
    margin: Margin | None = None
    runs: tuple[Scored, ...] = ()  # Each pairs the baseline with one of its further runs.
    table: TableRows | None = None  # Where there is one, `scored` and `split` are of its sample.

    @property
    def folds(self) -> int | None:
        return self.stability.n_folds if self.stability else None

    @property
    def searches(self) -> int | None:
        """How often discovery is repeated, if it is."""
        return (self.folds or self.stability.n_resamples) if self.stability else None

    def as_tested(self) -> Job:
        """Return what the search and the tests see: without outcomes, the excess of each move."""
        if not isinstance(metric := self.scored.metric, Movement):
            return self
        excess, table = excess_metric(self.scored, metric, self.split.discovery_indices), self.table
        if table is not None:
            table = TableRows(
                table.whole.with_deltas_of(excess),
                table.validation.with_deltas_of(excess),
                table.notes,
            )
        return replace(self, scored=with_excess(self.scored, excess), table=table)


@dataclass
class SharedWork:
    """What comparisons of several candidates on the same rows need to do only once.

    Unless it `is_reused`, the binned rows are freed as soon as they have been searched.
    """

    resampler: Resampler | None = None
    discovery: Discovery | None = None
    is_reused: bool = True
