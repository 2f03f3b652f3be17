"""The reports on forecasts, folds and seeds."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from ..data.doubts import Doubt
from ..data.storage import plain, plain_fields
from ..metrics.estimation import MetricComparison
from ..stats.estimate import Estimate, PairedTest
from ..views.document import Document
from ..views.experiments import folds_document, forecast_document, seeds_document
from .displayable import Displayable

if TYPE_CHECKING:
    import altair as alt


@dataclass(frozen=True, kw_only=True, repr=False)
class _Experiment(Displayable):
    _saved_headline: str | None = field(default=None, compare=False)

    @abstractmethod
    def _fresh_document(self) -> Document: ...

    def _document(self) -> Document:
        document = self._fresh_document()
        return replace(document, headline=self._saved_headline or document.headline)

    def to_dict(self) -> dict[str, Any]:
        """Return the result as JSON types.

        Returns
        -------
        dict
        """
        derived = (name for name in ("verdict", "doubts", "headline") if hasattr(self, name))
        return plain_fields(self) | {name: plain(getattr(self, name)) for name in derived}


@dataclass(frozen=True)
class Period:
    """Both forecasts' mean loss over one stretch of steps, which begins at `start`."""

    start: str | float
    baseline: float
    candidate: float


@dataclass(frozen=True, kw_only=True, repr=False)
class ForecastReport(_Experiment):
    """Two forecasts' errors and the test of their difference, from `compare_forecasts`.

    Attributes
    ----------
    loss : MetricComparison
        Both errors and their difference, with intervals.
    test : PairedTest
        The Diebold–Mariano test, or with fewer than 20 origins the sign test.
    metric : str
        The name of the error measure.
    horizon : int
        How many steps ahead the forecasts look.
    flat_baseline : bool
        Whether the baseline is the flat (naive) forecast.
    step : {"row", "time", "origin"}
        What counts as one observation.
    sample_count, step_count : int
        How many rows and how many steps were compared.
    candidate_wins, baseline_wins : int
        At how many steps each has the lower loss.
    periods : tuple
        Both mean losses over at most 120 stretches of time, which `plot` draws.
    warnings : tuple of str
        Harmless remarks. See `doubts` for the others.
    schema_version, analysis : str
        The format and the kind of report, by which `load_report` reopens it.

    Examples
    --------
    >>> y = np.random.default_rng(0).normal(size=200).cumsum()
    >>> report = md.compare_forecasts(None, y + 0.1, y)
    >>> report.flat_baseline, report.step_count, round(report.candidate.value, 2)
    (True, 199, 0.1)
    """

    _title = "Forecast comparison"

    schema_version: str = "1.0"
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
    def doubts(self) -> tuple[Doubt, ...]:
        """Why the interval or the test may mislead. `warnings` holds mere notes."""
        cautions = {e.caution: None for e in (self.difference, self.test.effect) if e.caution}
        return tuple(Doubt("dependence", f"{c[0].upper()}{c[1:]}.") for c in cautions)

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
        if (self.test.statistic or 0) * (gap.value or 0) <= 0:
            return "inconclusive"
        return "worse" if (gap.value or 0) > 0 else "better"

    def _fresh_document(self) -> Document:
        return forecast_document(self)

    def plot(self) -> alt.Chart:
        """Return an Altair chart of both forecasts' loss over time.

        Returns
        -------
        altair.Chart
        """
        from ..views.charts import forecast_chart

        return forecast_chart(self)


@dataclass(frozen=True)
class Spread:
    """How some scores scatter. It describes these runs, and is no confidence interval."""

    mean: float
    standard_deviation: float | None
    minimum: float
    maximum: float
    values: tuple[float, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Runs(_Experiment):
    """Paired scores. `difference_spread` is of candidate minus baseline."""

    schema_version: str = "1.0"
    greater_is_better: bool
    baseline_spread: Spread
    candidate_spread: Spread
    difference_spread: Spread
    candidate_wins: int
    baseline_wins: int
    ties: int


@dataclass(frozen=True, kw_only=True, repr=False)
class SeedsReport(Runs):
    """Two models' scores over training seeds, from `compare_seeds`. It makes no test.

    Attributes
    ----------
    seeds : tuple or None
        Each run's seed, if they were given.
    baseline_spread, candidate_spread, difference_spread
        The `mean`, `standard_deviation`, `minimum`, `maximum` and `values` of each model's scores,
        and of the candidate's minus the baseline's.
    candidate_wins, baseline_wins, ties : int
        On how many seeds each model scores better, and on how many neither does.
    greater_is_better : bool
        Whether a higher score is a better one.
    schema_version, analysis : str
        The format and the kind of report, by which `load_report` reopens it.

    Examples
    --------
    >>> report = md.compare_seeds([0.80, 0.83, 0.81], [0.82, 0.82, 0.85])
    >>> report.candidate_spread.minimum, report.candidate_spread.maximum
    (0.82, 0.85)
    """

    _title = "Comparison over seeds"

    analysis: str = "seeds"
    seeds: tuple[str | bool | int | float, ...] | None

    def _fresh_document(self) -> Document:
        return seeds_document(self)

    def plot(self) -> alt.Chart:
        """Return an Altair chart of each seed's two scores.

        Returns
        -------
        altair.Chart
        """
        from ..views.charts import runs_chart

        return runs_chart(self, "seed")


@dataclass(frozen=True, kw_only=True, repr=False)
class FoldsReport(Runs):
    """Two models' cross-validation scores and the test of their difference, from `compare_folds`.

    Attributes
    ----------
    score : MetricComparison
        Both mean scores and their difference, with intervals.
    test : PairedTest
        The corrected resampled t test.
    n_train, n_test : float
        The numbers of training and test rows within one fold.
    fold_seed : int or None
        The seed of the folds, if it was given.
    baseline_spread, candidate_spread, difference_spread
        The `mean`, `standard_deviation`, `minimum`, `maximum` and `values` of each model's scores,
        and of the candidate's minus the baseline's.
    candidate_wins, baseline_wins, ties : int
        On how many folds each model scores better, and on how many neither does.
    greater_is_better : bool
        Whether a higher score is a better one.
    schema_version, analysis : str
        The format and the kind of report, by which `load_report` reopens it.

    Examples
    --------
    >>> report = md.compare_folds([0.80, 0.82, 0.78], [0.83, 0.81, 0.82], n_train=200, n_test=100)
    >>> round(report.difference.value, 2), report.candidate_wins, report.verdict
    (0.02, 2, 'inconclusive')
    """

    _title = "Cross-validation comparison"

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

    def _fresh_document(self) -> Document:
        return folds_document(self)

    def plot(self) -> alt.Chart:
        """Return an Altair chart of each fold's two scores.

        Returns
        -------
        altair.Chart
        """
        from ..views.charts import runs_chart

        return runs_chart(self, "fold")
