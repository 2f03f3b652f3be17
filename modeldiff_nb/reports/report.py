"""The report of a comparison."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, cast, get_args

import numpy as np
import pandas as pd

from .. import compat
from ..checks.check import DEFAULT_MIN_SAMPLES, SavedCheck, check_of
from ..checks.drift import ColumnSummary
from ..data.dependence import ResamplingUnit
from ..data.doubts import Doubt
from ..data.models import ModelRecord
from ..data.storage import plain, plain_fields
from ..data.writing import PathLike, save
from ..inference.breakdown import breakdown_frame
from ..inference.describing import Describer
from ..inference.margin import lies_within
from ..inference.measurable import Measure
from ..inference.reach import SearchSummary
from ..inference.result import RegionResult, Reseeding
from ..inference.rows import frame_of, worst_first
from ..inference.stable import StableRegionResult, TriageStatus
from ..metrics.catalog import find_metric, metric_name
from ..metrics.estimation import MetricComparison
from ..rules.conditions import Condition, as_conditions, select
from ..stats.estimate import Estimate
from ..views.console import ConsoleText
from ..views.document import Document
from ..views.explorer.packing import listed_regions, report_overview
from ..views.explorer.subject import Subject
from ..views.headline import headline
from ..views.html import as_page
from ..views.report import report_document
from .displayable import Displayable
from .plots import Plots
from .suite import CheckSuite, as_suite

if TYPE_CHECKING:
    from ..views.explorer.widget import Explorer

_BEFORE_INTERVAL = [
    "description",
    "direction",
    "significant",
    "validation_support",
    "validation_fraction",
    "validation_delta",
]
_AFTER_INTERVAL = [
    "p_value",
    "q_value",
    "contribution",
    "baseline_mean_loss",
    "candidate_mean_loss",
    "broken",
    "fixed",
    "discovery_support",
    "discovery_delta",
    "origin",
    "name",
]
_STABILITY = ["selection_frequency", "sign_consistency", "triage"]


@dataclass(frozen=True, kw_only=True, repr=False)
class ModelDiffReport(Displayable, Plots):
    """Where a candidate model is worse or better than its baseline, and how sure that is.

    Start from `headline`, `regressions` and `explore`. Deltas are the candidate's loss minus the
    baseline's, so positive is worse; a score's loss is 1 − score.

    Attributes
    ----------
    loss : MetricComparison
        The chosen metric on all rows, as a loss. The verdict rests on it.
    relative_change : Estimate or None
        Its figure's change as a share of the baseline's.
    metrics : dict of MetricComparison
        The task's usual metrics, by name.
    regression_regions, improvement_regions : list of RegionResult
        Every tested region, as `regressions` and `improvements` return them.
    segments : list of RegionResult
        The regions that were declared in advance, on all rows.
    all_rows : RegionResult
        All validation rows.
    remainder : Measure or None
        The validation rows outside the findings, if there are findings.
    identical : bool
        Whether the two models' predictions are the same.
    disagreement_rate : Estimate or None
        For classifiers, the share of rows to which they give different labels.
    prediction_diagnostics : dict
        How far the two models' predictions are apart.
    doubts : tuple of Doubt
        Why the result may not mean what it says.
    notes : tuple of str
        Harmless remarks.
    reseeding
        With ``baseline_runs``, the range of overall deltas that reseeding alone gives.
    search
        What was searched, and how large a harm could have been missed.
    task, metric : str
        What was compared. See `compare`.
    inferred : tuple of str
        Which of "task" and "metric" were not passed, but chosen from the data.
    labels : tuple or None
        A classifier's classes, with the positive one last.
    sample_count : int
        The number of rows.
    resampling_unit : {"rows", "groups", "time"}
        What was taken to be independent.
    columns : dict
        A summary of each column, by which exported checks notice drift.
    weighted, slice_on_target, thresholds, margin, split, configuration, models
        How to get the result again.

    Examples
    --------
    >>> report = md.compare_predictions(*md.datasets.make_example())
    >>> report.verdict, report.is_worse_anywhere
    ('better', True)
    """

    _title = "Model comparison"

    task: str
    metric: str
    labels: tuple[str | bool | int | float, ...] | None
    inferred: tuple[str, ...]
    weighted: bool
    slice_on_target: bool
    thresholds: tuple[float, float] | None = None
    resampling_unit: ResamplingUnit | None = None
    columns: dict[str, ColumnSummary] = field(default_factory=dict)
    identical: bool
    sample_count: int
    split: dict[str, Any]
    loss: MetricComparison
    relative_change: Estimate | None = None
    margin: float | None = None
    reseeding: Reseeding | None = None
    metrics: dict[str, MetricComparison]
    prediction_diagnostics: dict[str, float | None]
    disagreement_rate: Estimate | None
    regression_regions: list[RegionResult]
    improvement_regions: list[RegionResult]
    segments: list[RegionResult]
    all_rows: RegionResult
    remainder: Measure | None
    search: SearchSummary
    models: dict[str, ModelRecord] = field(default_factory=dict)
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[str, ...] = ()
    configuration: dict[str, Any]
    # The rows, as a `Describer`, unless reopened. Loading inspects each field's type, hence Any.
    _describer: Any = field(default=None, compare=False)
    _saved_headline: str | None = field(default=None, compare=False)

    overall = property(compat.overall)
    aggregate_metrics = property(compat.aggregate_metrics)
    disagreement = property(compat.disagreement)

    def regressions(self, significant_only: bool = False) -> list[RegionResult]:
        """Return where the candidate is worse, significant regions first.

        They are ordered by the end of the delta's interval that is nearer to no harm, times the
        square root of their share of the rows. Regions that are no worse than the remaining rows
        come after those that are.

        Parameters
        ----------
        significant_only : bool, default False
            Leave out the regions that validation did not confirm.

        Returns
        -------
        list of RegionResult
        """
        return [r for r in self.regression_regions if r.significant or not significant_only]

    def improvements(self, significant_only: bool = False) -> list[RegionResult]:
        """Return where the candidate is better, ordered as in `regressions`.

        Parameters
        ----------
        significant_only : bool, default False
            Leave out the regions that validation did not confirm.

        Returns
        -------
        list of RegionResult
        """
        return [r for r in self.improvement_regions if r.significant or not significant_only]

    @property
    def verdict(self) -> str:
        """Over all rows: "better", "worse", "inconclusive", or with a margin "equivalent"."""
        if lies_within(self.loss.difference, self.margin):
            return "equivalent"
        return "inconclusive" if self._is_within_noise() else self.loss.verdict

    @property
    def schema_version(self) -> str:
        """The format version of `to_dict`: the oldest that can hold the content."""
        return compat.report_version(self, isinstance(self, StabilityReport))

    @property
    def is_worse_anywhere(self) -> bool:
        """Whether the candidate is significantly worse overall, in a region or in a segment."""
        return self.verdict == "worse" or bool(self._worse_regions())

    @property
    def warnings(self) -> list[str]:
        """The message of each doubt, and then the notes."""
        return [*map(str, self.doubts), *self.notes]

    @property
    def discovery_count(self) -> int:
        """How many rows the search saw."""
        return int(self.split["discovery_count"])

    @property
    def validation_count(self) -> int:
        """How many rows judged the regions."""
        return int(self.split["validation_count"])

    @property
    def sampled_count(self) -> int | None:
        """How many of a table's `sample_count` rows were fetched, if they lay in another engine.

        The search, `rows`, `evaluate`, and the explorer's what-ifs, columns and curves see only
        those, and so do all charts but `plot_regions` and `plot_metrics`.
        """
        return self.split.get("sampled_count")

    @property
    def _is_sampled(self) -> bool:
        return self.sampled_count not in (None, self.sample_count)

    def _marked(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return a frame of the rows at hand, which says in its corner if they are a sample."""
        return frame.rename_axis(columns="in the sample") if self._is_sampled else frame

    def _document(self) -> Document:
        return report_document(self)

    @property
    def headline(self) -> str:
        """The verdict, the worst finding and any doubt. A reopened report keeps its own words."""
        return ConsoleText(self._saved_headline or headline(self))

    def to_dict(self) -> dict[str, Any]:
        """Return the report as JSON types. It holds no model and no rows.

        Returns
        -------
        dict
        """
        brief = {
            "schema_version": self.schema_version,
            "headline": self.headline,
            "verdict": self.verdict,
            "warnings": self.warnings,
        }
        return (
            {k: plain(v) for k, v in brief.items()} | compat.report_keys(self) | plain_fields(self)
        )

    def to_html(self, path: PathLike | None = None) -> str:
        """Return the explorer as one offline page, and write it to `path` if given.

        The page holds no rows, and shows the static report where scripts are off.

        Parameters
        ----------
        path : str or Path, optional

        Returns
        -------
        str
        """
        state = replace(self._subject(), describer=None).offline_state()
        return save(as_page(self._document(), self._title, state), path)

    def raise_for_status(self, strict: bool = False) -> None:
        """Raise an `AssertionError` with the summary, if the candidate is worse anywhere.

        That is overall, in a significant region, or in a declared segment.

        Parameters
        ----------
        strict : bool, default False
            Raise on any doubt too.
        """
        __tracebackhide__ = True
        if self.is_worse_anywhere or (strict and self.doubts):
            raise AssertionError(self.summary())

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each tested region and declared segment, significant or not.

        Returns
        -------
        DataFrame
            Its deltas, from `low` to `high`, are in the metric's loss: positive is worse.
        """
        extra: list[str] = _STABILITY if isinstance(self, StabilityReport) else []
        records = [
            [
                *(getattr(region, name) for name in _BEFORE_INTERVAL),
                *region.confidence_interval,
                *(getattr(region, name, None) for name in [*_AFTER_INTERVAL, *extra]),
            ]
            for region in listed_regions(self)
        ]
        return pd.DataFrame(
            records, columns=[*_BEFORE_INTERVAL, "low", "high", *_AFTER_INTERVAL, *extra]
        )

    def rows(self, region: Any = ()) -> pd.DataFrame:
        """Return a region's rows on your own index, worst first, with both predictions and delta.

        Parameters
        ----------
        region : RegionResult, SavedCheck or list of conditions, optional
            By default, all rows.

        Returns
        -------
        DataFrame
            `used_for` gives each row's side of the split. No row has a score of its own, so for a
            score `delta` is the row's influence on the overall fall.

        Examples
        --------
        >>> report = md.compare_predictions(*md.datasets.make_example(4000))
        >>> report.rows([("x1", ">", 1)]).columns[:4].tolist()
        ['y', 'baseline', 'candidate', 'delta']
        """
        scored = self._live().sample.scored
        rows = np.flatnonzero(select(as_conditions(region, "region"), scored.table))
        return self._marked(frame_of(self._live(), worst_first(scored, rows), scored.table.names))

    def by(self, column: str, metric: str | None = None) -> pd.DataFrame:
        """Return both models' figures for each level of a column, on all rows.

        The intervals are descriptive and uncorrected. To test the levels, pass the column in
        ``segments``. A table in an engine is scanned again, so these figures are not a sample's.

        Parameters
        ----------
        column : str
            Its levels are used, or its deciles if it holds more than 24 numbers or dates.
        metric : str, optional
            Another metric than the comparison's.

        Returns
        -------
        DataFrame
            One row a level. `baseline` and `candidate` are the figure itself, such as recall or
            RMSE. `delta`, with its interval from `low` to `high`, is in the same unit and positive
            where the candidate is worse. `note` says why a figure is missing or uncertain, and
            ``attrs`` holds the method and the seed.

        Examples
        --------
        >>> report = md.compare_predictions(*md.datasets.make_example(), metric="recall")
        >>> report.by("plan").columns.tolist()
        ['rows', 'baseline', 'candidate', 'delta', 'low', 'high', 'note']
        """
        describer = self._live()
        rows = describer.sample.whole() if describer.table is None else describer.table
        return breakdown_frame(rows.with_metric(metric_name(metric or self.metric)), str(column))

    def evaluate(self, conditions: Any) -> RegionResult:
        """Return a region of your own on the validation rows.

        It is exploratory and has no q-value. To test a region, declare it in ``segments``. Of a
        table in an engine, only the sampled validation rows are used.

        Parameters
        ----------
        conditions : list of Condition or tuple
            Such as ``[("age", ">", 60)]``.

        Returns
        -------
        RegionResult
        """
        describer = self._live()
        return describer.with_metrics(describer.explored(as_conditions(conditions)))

    def export_checks(
        self,
        regions: Sequence[Any] | None = None,
        max_loss_increase: float = 0.0,
        min_samples: int = DEFAULT_MIN_SAMPLES,
        names: Sequence[str] | None = None,
    ) -> CheckSuite:
        """Return a suite that guards some regions, scored as this comparison was.

        Parameters
        ----------
        regions : list of regions or of lists of conditions, optional
            By default, the findings and the declared segments that are significantly worse.
        max_loss_increase : float, default 0
            How much each slice's loss may rise. At 0, noise alone fails a check half the time:
            see `CheckSuite.with_suggested_tolerances`.
        min_samples : int, default 30
            With fewer rows, a check has insufficient data.
        names : list of str, optional
            One name a region.

        Returns
        -------
        CheckSuite

        Examples
        --------
        >>> md.compare_predictions(*md.datasets.make_example()).export_checks()
        <CheckSuite: A suite of 1 check.>
        """
        SavedCheck(max_loss_increase=max_loss_increase, min_samples=min_samples)
        if isinstance(regions, RegionResult):
            regions = [regions]
        chosen = self._worse_regions() if regions is None else list(regions)
        if names is not None and (isinstance(names, str) or len(names) != len(chosen)):
            raise ValueError(
                f"names must list one name for each of {len(chosen)} regions, not {names!r}."
            )
        checks = []
        for index, region in enumerate(chosen):
            if not isinstance(region, RegionResult):
                region = self._live().explored(as_conditions(region))
            check = check_of(region, max_loss_increase=max_loss_increase, min_samples=min_samples)
            checks.append(check if names is None else check.with_settings(name=names[index]))
        return CheckSuite(
            self.task,
            self.metric,
            tuple(checks),
            self.configuration["threshold"],
            self.configuration["epsilon"],
            labels=self.labels,
            weighted=self.weighted,
            slice_on_target=self.slice_on_target,
            thresholds=self.thresholds,
            resampling_unit=self.resampling_unit,
            columns=self.columns,
        )

    def _is_within_noise(self) -> bool:
        """Return whether reseeding the baseline explains the overall difference."""
        metric, before, after = find_metric(self.metric), self.loss.baseline, self.loss.candidate
        if self.reseeding is None or before.value is None or after.value is None:
            return False
        if metric.is_root:
            return self.reseeding.explains(metric.loss(after.value) - metric.loss(before.value))
        return self.reseeding.explains(self.loss.difference.value)

    def _worse_regions(self) -> list[RegionResult]:
        worse: dict[frozenset[Condition], RegionResult] = {}
        for region in [*self.regression_regions, *self.segments]:
            if region.significant and region.sign > 0:
                worse.setdefault(frozenset(region.conditions), region)
        return list(worse.values())

    def explore(self, checks: CheckSuite | PathLike | None = None) -> Explorer:
        """Return the widget, to inspect the findings and tune checks.

        Parameters
        ----------
        checks : CheckSuite, str or Path, optional
            The suite to start from. By default it is `export_checks()`.

        Returns
        -------
        Explorer
        """
        from ..views.explorer.widget import Explorer

        return Explorer(self._subject(), None if checks is None else as_suite("checks", checks))

    def _live(self) -> Describer:
        if self._describer is None:
            raise ValueError(
                "A reopened report holds no rows, and this needs them. Run the comparison again."
            )
        return cast(Describer, self._describer)

    def _subject(self) -> Subject:
        scored = self._describer.sample.scored if self._describer else None
        return Subject(
            report_overview(self, scored),
            self.all_rows,
            listed_regions(self),
            self.export_checks(),
            self._describer,
            self.all_rows.validation_support,
        )


@dataclass(frozen=True, kw_only=True, repr=False)
class StabilityReport(ModelDiffReport):
    """A report whose regions recurred over repeated searches, from `compare_stable`.

    It has every attribute and method of `ModelDiffReport`.

    Attributes
    ----------
    regression_regions, improvement_regions : list of StableRegionResult
        Each has its `selection_frequency` and `triage`.
    stability_configuration : dict
        The `StabilityConfig` that was used.

    Examples
    --------
    >>> example, repeats = md.datasets.make_example(4000), md.StabilityConfig(n_resamples=3)
    >>> report = md.compare_stable_predictions(*example, stability_config=repeats)
    >>> report.stability_configuration["n_resamples"], list(report.triage_counts)
    (3, ['new', 'known', 'partially_covered', 'unclassified'])
    """

    regression_regions: list[StableRegionResult]  # type: ignore[assignment]
    improvement_regions: list[StableRegionResult]  # type: ignore[assignment]
    stability_configuration: dict[str, Any]

    @property
    def triage_counts(self) -> dict[str, int]:
        """How many regressions have each triage status."""
        counts = Counter(region.triage for region in self.regression_regions)
        return {status: counts[status] for status in get_args(TriageStatus)}

    def to_dict(self) -> dict[str, Any]:
        """Return the report as JSON types.

        Returns
        -------
        dict
        """
        own = {"analysis": "stability_selection", "triage_counts": self.triage_counts}
        return super().to_dict() | own
