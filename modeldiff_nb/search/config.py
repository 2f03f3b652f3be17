"""The settings of a comparison."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..data.storage import plain_fields
from ..messages import suggestion
from ..metrics.catalog import metric_name
from ..metrics.losses import CUSTOM
from ..stats.arrays import (
    DEFAULT_RESAMPLES,
    DEFAULT_SEED,
    MAX_RESAMPLES,
    UNSET_SEED,
    real_number,
    whole_number,
)
from .scoring import POLICIES, ScoringPolicy

MAX_DEPTH, MAX_BEAM_WIDTH, MAX_REGIONS, MAX_REPEATS, MAX_CUTS = 8, 500, 100, 1000, 253
MAX_FOLDS = 50


@dataclass(frozen=True)
class ModelDiffConfig:
    """Settings for `compare` and `compare_predictions`.

    discovery_fraction: share of rows on which regions are found; the rest validate them.
    max_depth: most conditions in a region. A range counts as two.
    beam_width: rules kept at each depth of the search.
    max_regions: most regions in each direction.
    min_region_size: fewest discovery rows in a region. Replaces `min_region_fraction` if set.
    min_region_fraction, max_region_fraction: a region's least and greatest share of rows.
    quantiles: the only cuts to try on ordered features. None searches every value.
    max_categories: most frequent levels to try. None tries up to 253.
    jaccard_threshold: overlap above which two regions count as the same rows.
    n_bootstrap, n_permutations: resamples for intervals, and sign flips for p-values.
    confidence_level, significance_level: of the intervals, and the limit for q-values.
    random_state: seed of the split and of all resampling.
    threshold: a probability at or above it is called positive.
    epsilon: probabilities are kept this far from 0 and 1 in the log loss.
    scoring: "balanced", "total_loss", "t_statistic", or a `ScoringPolicy` of your own.
    """

    discovery_fraction: float = 0.5
    max_depth: int = 3
    beam_width: int = 6
    max_regions: int = 10
    min_region_size: int | None = None
    min_region_fraction: float = 0.0
    max_region_fraction: float = 0.9
    quantiles: tuple[float, ...] | None = None
    max_categories: int | None = None
    jaccard_threshold: float = 0.8
    n_bootstrap: int = DEFAULT_RESAMPLES
    n_permutations: int = DEFAULT_RESAMPLES
    confidence_level: float = 0.95
    significance_level: float = 0.05
    random_state: int = DEFAULT_SEED
    threshold: float = 0.5
    epsilon: float = 1e-15
    scoring: Any = "balanced"

    def __post_init__(self) -> None:
        for name in ("discovery_fraction", "confidence_level", "significance_level"):
            real_number(name, getattr(self, name))
        real_number("min_region_fraction", self.min_region_fraction, ends="[)")
        real_number("max_region_fraction", self.max_region_fraction, ends="(]")
        real_number("jaccard_threshold", self.jaccard_threshold, ends="[]")
        real_number("threshold", self.threshold, ends="[]")
        real_number("epsilon", self.epsilon, 0, 0.5)
        whole_number("max_depth", self.max_depth, 1, MAX_DEPTH)
        whole_number("beam_width", self.beam_width, 1, MAX_BEAM_WIDTH)
        whole_number("max_regions", self.max_regions, 1, MAX_REGIONS)
        whole_number("n_bootstrap", self.n_bootstrap, 1, MAX_RESAMPLES)
        whole_number("n_permutations", self.n_permutations, 1, MAX_RESAMPLES)
        whole_number("random_state", self.random_state)
        for name in ("min_region_size", "max_categories"):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), 1)
        if self.min_region_fraction > self.max_region_fraction:
            raise ValueError("min_region_fraction is above max_region_fraction. Lower it.")
        if self.quantiles is not None:
            cuts = tuple(real_number("Each of quantiles", q) for q in self.quantiles)
            whole_number("The number of quantiles", len(cuts), 1, MAX_CUTS)
            object.__setattr__(self, "quantiles", cuts)
        scoring = self.scoring
        if not (callable(scoring) or str(scoring) in POLICIES or str(scoring).startswith(CUSTOM)):
            raise ValueError(
                f"scoring {scoring!r} is unknown. {suggestion(str(scoring), POLICIES)}"
            )

    @property
    def policy(self) -> ScoringPolicy:
        """The scoring policy as a function."""
        if isinstance(self.scoring, str) and self.scoring not in POLICIES:
            raise ValueError(f"scoring {self.scoring!r} was saved by name only. Pass the function.")
        return POLICIES[self.scoring] if isinstance(self.scoring, str) else self.scoring

    def to_dict(self) -> dict[str, Any]:
        """Return the settings as JSON types. A scoring function is given by name."""
        return plain_fields(self) | {"scoring": metric_name(self.scoring)}


@dataclass(frozen=True)
class StabilityConfig:
    """Settings for `compare_stable` and `compare_stable_predictions`.

    n_resamples: how often discovery is repeated.
    subsample_fraction: share of the discovery rows in each repeat.
    min_selection_frequency: share of repeats that must find a region for it to be kept.
    cluster_jaccard_threshold: overlap at which two repeats' regions count as the same.
    known_coverage_threshold: share of a regression's rows that known checks must cover.
    random_state: seed of the subsamples or folds.
    n_folds: for a small table, cross-validate instead of splitting and subsampling: each fold is
        scored by rules found on the others, so every row serves both purposes.
    """

    n_resamples: int = 30
    subsample_fraction: float = 0.75
    min_selection_frequency: float = 0.5
    cluster_jaccard_threshold: float = 0.7
    known_coverage_threshold: float = 0.8
    random_state: int = UNSET_SEED
    n_folds: int | None = None

    def __post_init__(self) -> None:
        if self.n_folds is not None:
            whole_number("n_folds", self.n_folds, 2, MAX_FOLDS)
        whole_number("n_resamples", self.n_resamples, 1, MAX_REPEATS)
        whole_number("random_state", self.random_state)
        real_number("subsample_fraction", self.subsample_fraction, ends="(]")
        real_number("min_selection_frequency", self.min_selection_frequency, ends="[]")
        real_number("cluster_jaccard_threshold", self.cluster_jaccard_threshold, ends="(]")
        real_number("known_coverage_threshold", self.known_coverage_threshold, ends="(]")

    def to_dict(self) -> dict[str, Any]:
        """Return the settings as JSON types."""
        return plain_fields(self)
