"""The figures of forecasts, folds and seeds."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..doubts import Doubt
from ..metrics.estimation import MetricComparison
from ..stats.estimate import Estimate, PairedTest
from ..storage.migrations import REPORT_VERSIONS


@dataclass(frozen=True, kw_only=True, repr=False)
class Experiment:
    schema_version: str = REPORT_VERSIONS[-1]
    _saved_headline: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Period:
    """Both forecasts' mean loss over one stretch of steps, which begins at `start`."""

    start: str | float
    baseline: float
    candidate: float


@dataclass(frozen=True)
class Spread:
    """How some scores scatter. It describes these runs, and is no confidence interval."""

    mean: float
    standard_deviation: float | None
    minimum: float
    maximum: float
    values: tuple[float, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Runs(Experiment):
    """Paired scores. `difference_spread` is of candidate minus baseline."""

    greater_is_better: bool
    baseline_spread: Spread
    candidate_spread: Spread
    difference_spread: Spread
    candidate_wins: int
    baseline_wins: int
    ties: int


@dataclass(frozen=True, kw_only=True, repr=False)
class Forecasts(Experiment):
    """The data of a `ForecastReport`, whose docstring describes each field."""

    analysis: str = "forecasts"
    metric: str
    horizon: int
    flat_baseline: bool
    sample_count: int
    step: str
    step_count: int
    loss: MetricComparison
    test: PairedTest
    candidate_wins: int
    baseline_wins: int
    periods: tuple[Period, ...]
    warnings: tuple[str, ...]
    doubts: tuple[Doubt, ...] = ()

    @property
    def baseline(self) -> Estimate:
        """The baseline's error with its interval."""
        return self.loss.baseline

    @property
    def candidate(self) -> Estimate:
        """The candidate's error with its interval."""
        return self.loss.candidate

    @property
    def difference(self) -> Estimate:
        """The candidate's error minus the baseline's, with its interval."""
        return self.loss.difference

    @property
    def verdict(self) -> str:
        """Whether the test and any interval agree on "better" or "worse"; else "inconclusive"."""
        gap, p_value = self.difference, self.test.p_value
        if gap.degenerate:
            return self.loss.verdict
        if p_value is None or p_value > 1 - gap.confidence:
            return "inconclusive"
        if gap.low is not None:
            return self.loss.verdict
        worse_by = (gap.value or 0) * (-1 if self.loss.greater_is_better else 1)
        if (self.test.statistic or 0) * worse_by <= 0:
            return "inconclusive"
        return "worse" if worse_by > 0 else "better"


@dataclass(frozen=True, kw_only=True, repr=False)
class Seeds(Runs):
    """The data of a `SeedsReport`, whose docstring describes each field."""

    analysis: str = "seeds"
    seeds: tuple[str | bool | int | float, ...] | None


@dataclass(frozen=True, kw_only=True, repr=False)
class Folds(Runs):
    """The data of a `FoldsReport`, whose docstring describes each field."""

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
        return (Doubt("input", message, subject="equal differences on all folds"),)
