"""Two models' scores over cross-validation folds, or over training seeds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.columns import as_level
from ..data.doubts import Doubt
from ..stats.arrays import Floats, numbers, same_index, same_length, whole_number
from ..stats.estimate import Estimate, PairedTest
from ..stats.intervals import corrected_t
from .metrics import MetricComparison


@dataclass(frozen=True)
class Spread:
    """How some scores scatter. It describes these runs, and is no confidence interval."""

    mean: float
    standard_deviation: float | None
    minimum: float
    maximum: float
    values: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class Runs:
    """Paired scores. `difference_spread` is of candidate minus baseline."""

    schema_version: str = "1.0"
    greater_is_better: bool
    baseline_spread: Spread
    candidate_spread: Spread
    difference_spread: Spread
    candidate_wins: int
    baseline_wins: int
    ties: int


@dataclass(frozen=True, kw_only=True)
class SeedComparison(Runs):
    """Scores of runs that differ in their training seed."""

    analysis: str = "seeds"
    seeds: tuple[str | bool | int | float, ...] | None


@dataclass(frozen=True, kw_only=True)
class FoldComparison(Runs):
    """Cross-validation scores, with the corrected resampled t test of their difference."""

    analysis: str = "folds"
    n_train: float
    n_test: float
    fold_seed: int | None
    score: MetricComparison
    test: PairedTest

    @property
    def baseline(self) -> Estimate:
        """The baseline's mean score with its interval."""
        return self.score.baseline

    @property
    def candidate(self) -> Estimate:
        """The candidate's mean score with its interval."""
        return self.score.candidate

    @property
    def difference(self) -> Estimate:
        """The candidate's mean score minus the baseline's, with its interval."""
        return self.score.difference

    @property
    def verdict(self) -> str:
        """Whether the difference's interval says "better", "worse" or "inconclusive"."""
        return self.score.verdict

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        """Why the verdict may mislead."""
        if self.test.p_value is not None:
            return ()
        message = (
            "The scores differ by exactly the same amount on every fold, so there is no variance "
            "to test against, and the verdict follows the folds' wins. Check how they were made."
        )
        return (Doubt("input", message),)


def _spread(values: Floats) -> Spread:
    deviation = float(values.std(ddof=1)) if len(values) > 1 else None
    ends = float(values.min()), float(values.max())
    return Spread(float(values.mean()), deviation, *ends, tuple(values.tolist()))


def _runs(baseline_scores: Any, candidate_scores: Any, greater_is_better: bool) -> Runs:
    before = numbers("baseline_scores", baseline_scores)
    after = numbers("candidate_scores", candidate_scores)
    same_length(baseline_scores=before, candidate_scores=after)
    same_index(baseline_scores=baseline_scores, candidate_scores=candidate_scores)
    if not isinstance(greater_is_better, bool | np.bool_):
        raise TypeError(f"greater_is_better must be True or False, but is {greater_is_better!r}.")
    gains = (after - before) * (1 if greater_is_better else -1)
    return Runs(
        greater_is_better=bool(greater_is_better),
        baseline_spread=_spread(before),
        candidate_spread=_spread(after),
        difference_spread=_spread(after - before),
        candidate_wins=int(np.count_nonzero(gains > 0)),
        baseline_wins=int(np.count_nonzero(gains < 0)),
        ties=int(np.count_nonzero(gains == 0)),
    )


def over_seeds(scores: tuple[Any, Any], seeds: Any, greater_is_better: bool) -> SeedComparison:
    """Return the comparison of a baseline's and a candidate's scores, paired by seed."""
    runs = _runs(*scores, greater_is_better)
    if seeds is not None:
        seeds = tuple(map(as_level, seeds))
        same_length(baseline_scores=runs.baseline_spread.values, seeds=seeds)
    return SeedComparison(**vars(runs), seeds=seeds)


def over_folds(
    scores: tuple[Any, Any],
    sizes: tuple[float, float],
    greater_is_better: bool,
    fold_seed: int | None,
    confidence: float,
) -> FoldComparison:
    """Return the comparison of a baseline's and a candidate's scores, paired by fold."""
    runs = _runs(*scores, greater_is_better)
    spreads = runs.baseline_spread, runs.candidate_spread, runs.difference_spread
    before, after, test = (
        corrected_t("baseline_scores", spread.values, *sizes, confidence) for spread in spreads
    )
    estimates = before.effect, after.effect, test.effect
    return FoldComparison(
        **vars(runs),
        n_train=float(sizes[0]),
        n_test=float(sizes[1]),
        fold_seed=None if fold_seed is None else whole_number("fold_seed", fold_seed),
        score=MetricComparison("score", "mean score", runs.greater_is_better, *estimates, test),
        test=test,
    )
