"""The report of a comparison."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, get_args

import pandas as pd

from ..checks.check import DEFAULT_MIN_SAMPLES, SavedCheck, check_of
from ..checks.drift import summarise_columns
from ..checks.tolerances import refuse_unfailing
from ..errors import InputError
from ..exploration.suggested_checks import suggested_checks
from ..inference.result import RegionResult
from ..rules.conditions import as_conditions
from ..stability.regions import StableRegionResult, TriageStatus
from ..storage.writing import PathLike, save
from ..views.explorer.opening import report_subject
from ..views.explorer.saved import saved_state
from ..views.explorer.subject import Subject
from ..views.formats.console import ConsoleText
from ..views.formats.html import as_page
from ..views.headline import headline
from ..views.report import report_document
from .displayable import Gate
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
class ModelDiffReport(Plots, Gate):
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
        Harmless remarks, and the doubts and harms that ``known_checks`` accepts.
    known_harms : tuple
        The `conditions` of each harm that passing known checks account for, with their `check_ids`.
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
    dependence_found : bool
        Whether groups or an order in time were found in the rows, and not passed.
    resampling_unit : {"rows", "groups", "time"}
        What was taken to be independent.
    panel : bool
        Whether the rows have both groups and times, which intervals then both respect.
    columns : dict
        A summary of each column, by which exported checks notice drift.
    weighted, slice_on_target, thresholds, threshold_rule, margin, split, configuration, models
        How to get the result again.
    strict : bool
        Whether a doubt keeps `overall_status` from "pass".
    overall_limit
        The `most` of the command's ``--max-overall-regression``, and whether it `is_only_gate`.
    schema_version : str
        The format of `to_dict`.

    Examples
    --------
    >>> report = md.compare(*md.datasets.make_example())
    >>> report.verdict, report.is_worse_anywhere
    ('better', True)
    """

    _title = "Model comparison"
    _document = report_document
    _derived: ClassVar[tuple[str, ...]] = (
        *("headline", "overall_status", "verdict", "warnings"),
        *("overall", "aggregate_metrics", "sample_counts"),
    )

    @property
    def headline(self) -> str:
        """The verdict, the worst finding and any doubt. A reopened report keeps its own words."""
        return ConsoleText(headline(self))

    @property
    def input_changes(self) -> pd.DataFrame:
        """Each column that differs in ``candidate_X``, most harmful first.

        It gives the `share` of rows that changed, the kind of `change`, `where` those rows are,
        and their mean `delta`. Columns that only one model has come last.
        """
        columns = ["column", "share", "change", "where", "delta"]
        frame = pd.DataFrame([vars(each) for each in self._changed_inputs or ()], columns=columns)
        return self._marked(frame.astype({"share": float, "delta": float}).set_index("column"))

    def to_html(self, path: PathLike | None = None) -> str:
        """Return the explorer as one offline page, and write it to `path` if given.

        The page holds no rows, and shows the static report where scripts are off. A reopened
        report's page lacks the findings' pictures and the suggested suite, which need them.

        Parameters
        ----------
        path : str or Path, optional

        Returns
        -------
        str
        """
        state = saved_state(replace(self, _describer=None)._subject(), self._subject())
        return save(as_page(self._document(), self._title, state), path)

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
            for region in self._listed_regions
        ]
        return pd.DataFrame(
            records, columns=[*_BEFORE_INTERVAL, "low", "high", *_AFTER_INTERVAL, *extra]
        )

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
        >>> md.compare(*md.datasets.make_example()).export_checks()
        <CheckSuite: A suite of 1 check.>
        """
        like = SavedCheck(max_loss_increase=max_loss_increase, min_samples=min_samples)
        refuse_unfailing(like, self.metric)
        if isinstance(regions, RegionResult):
            regions = [regions]
        chosen = self._worse_regions() if regions is None else list(regions)
        if names is not None and (isinstance(names, str) or len(names) != len(chosen)):
            raise InputError(
                f"names must list one name for each of {len(chosen)} regions, not {names!r}.",
                "names",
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
            threshold_rule=self.threshold_rule,
            # What was found is looked for again on each run, and need not be passed.
            resampling_unit="rows" if self.dependence_found else self.resampling_unit,
            panel=self.panel and not self.dependence_found,
            columns=self.columns,
        )

    def suggest_checks(self) -> CheckSuite:
        """Return a whole suite from a healthy comparison, for later candidates to pass.

        It checks all rows on each main metric, each segment and finding, and the levels and tails
        of the columns that move predictions most. On as many fresh rows, about 95% of equally good
        retrains pass it if the comparison had ``baseline_runs``, and about 90% otherwise. No
        tolerance covers a harm that this comparison found.

        Returns
        -------
        CheckSuite

        Examples
        --------
        >>> suite = md.compare(*md.datasets.make_example(bug=False)).suggest_checks()
        >>> md.evaluate_checks(suite, *md.datasets.make_example(random_state=1)).overall_status
        'fail'
        """
        describer, regions = self._live(), [*self.segments, *self.regressions(True)]
        checks = suggested_checks(describer, regions, self.search.features)
        conditions = [condition for check in checks for condition in check.conditions]
        columns = summarise_columns(describer.sample.scored.table, conditions)
        suite = replace(self.export_checks([]), checks=tuple(checks), columns=columns)
        return suite.with_suggested_tolerances()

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

    def _subject(self) -> Subject:
        suite, read = self.export_checks(), CheckSuite.from_json
        return report_subject(self, self._describer, suite, read, self.suggest_checks)


@dataclass(frozen=True, kw_only=True, repr=False)
class StabilityReport(ModelDiffReport):
    """A report whose regions recurred over repeated searches, under a `stability_config`.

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
    >>> report = md.compare(*example, stability_config=repeats)
    >>> report.stability_configuration["n_resamples"], list(report.triage_counts)
    (3, ['new', 'known', 'partially_covered', 'unclassified'])
    """

    _derived = (*ModelDiffReport._derived, "analysis", "triage_counts")
    analysis: ClassVar[str] = "stability_selection"

    regression_regions: list[StableRegionResult]  # type: ignore[assignment]
    improvement_regions: list[StableRegionResult]  # type: ignore[assignment]
    stability_configuration: dict[str, Any]

    @property
    def triage_counts(self) -> dict[str, int]:
        """How many regressions have each triage status."""
        counts = Counter(region.triage for region in self.regression_regions)
        return {status: counts[status] for status in get_args(TriageStatus)}
