"""A comparison's arguments, once they are read and checked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..data.doubts import Doubt
from ..data.models import ModelRecord
from ..data.scored import Scored
from ..data.splits import SplitResult
from ..inference.margin import Margin
from ..inference.sample import Measurable
from ..reports.suite import CheckSuite
from ..rules.conditions import Conditions
from ..search.config import ModelDiffConfig, StabilityConfig
from ..search.discovery import Discovery
from ..stats.resampling import Resampler


@dataclass(frozen=True)
class TableRows:
    """A table in another engine: all its rows, its validation rows, and what to note of it."""

    whole: Measurable
    validation: Measurable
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


@dataclass
class SharedWork:
    """What comparisons of several candidates on the same rows need to do only once.

    Unless it `is_reused`, the binned rows are freed as soon as they have been searched.
    """

    resampler: Resampler | None = None
    discovery: Discovery | None = None
    is_reused: bool = True
