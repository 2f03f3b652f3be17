"""Two models' scores over cross-validation folds, or over training seeds."""

from __future__ import annotations

from typing import Any, TypedDict

import numpy as np

from ..data.tables.columns import as_level
from ..errors import InputTypeError
from ..metrics.estimation import MetricComparison
from ..reports.experiments import FoldsReport, SeedsReport
from ..results.experiments import Spread
from ..stats.arrays import Floats, numbers, same_index, same_length, whole_number
from ..stats.intervals import corrected_t


def _spread(values: Floats) -> Spread:
    deviation = float(values.std(ddof=1)) if len(values) > 1 else None
    ends = float(values.min()), float(values.max())
    return Spread(float(values.mean()), deviation, *ends, tuple(values.tolist()))


class _RunFields(TypedDict):
    greater_is_better: bool
    baseline_spread: Spread
    candidate_spread: Spread
    difference_spread: Spread
    candidate_wins: int
    baseline_wins: int
    ties: int


def _runs(baseline_scores: Any, candidate_scores: Any, greater_is_better: bool) -> _RunFields:
    before = numbers("baseline_scores", baseline_scores)
    after = numbers("candidate_scores", candidate_scores)
    same_length(baseline_scores=before, candidate_scores=after)
    same_index(baseline_scores=baseline_scores, candidate_scores=candidate_scores)
    if not isinstance(greater_is_better, bool | np.bool_):
        raise InputTypeError(
            f"greater_is_better must be True or False, but is {greater_is_better!r}.",
            "greater_is_better",
        )
    gains = (after - before) * (1 if greater_is_better else -1)
    return _RunFields(
        greater_is_better=bool(greater_is_better),
        baseline_spread=_spread(before),
        candidate_spread=_spread(after),
        difference_spread=_spread(after - before),
        candidate_wins=int(np.count_nonzero(gains > 0)),
        baseline_wins=int(np.count_nonzero(gains < 0)),
        ties=int(np.count_nonzero(gains == 0)),
    )


def over_seeds(scores: tuple[Any, Any], seeds: Any, greater_is_better: bool) -> SeedsReport:
    """Return the comparison of a baseline's and a candidate's scores, paired by seed."""
    runs = _runs(*scores, greater_is_better)
    if seeds is not None:
        seeds = tuple(map(as_level, seeds))
        same_length(baseline_scores=runs["baseline_spread"].values, seeds=seeds)
    return SeedsReport(**runs, seeds=seeds)


def over_folds(
    scores: tuple[Any, Any],
    sizes: tuple[float, float],
    greater_is_better: bool,
    fold_seed: int | None,
    confidence: float,
) -> FoldsReport:
    """Return the comparison of a baseline's and a candidate's scores, paired by fold."""
    runs = _runs(*scores, greater_is_better)
    spreads = runs["baseline_spread"], runs["candidate_spread"], runs["difference_spread"]
    before, after, test = (
        corrected_t("baseline_scores", spread.values, *sizes, confidence) for spread in spreads
    )
    estimates = before.effect, after.effect, test.effect
    return FoldsReport(
        **runs,
        n_train=float(sizes[0]),
        n_test=float(sizes[1]),
        fold_seed=None if fold_seed is None else whole_number("fold_seed", fold_seed),
        score=MetricComparison("score", "mean score", runs["greater_is_better"], *estimates, test),
        test=test,
    )
