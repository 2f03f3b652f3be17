"""A suite of checks, and its edits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self, get_args

from ..checks.check import (
    DEFAULT_MIN_SAMPLES,
    SavedCheck,
    Severity,
    check_of,
    in_suite,
)
from ..checks.drift import ColumnSummary, summarise_columns
from ..checks.policy import CheckDecisionPolicy, rounded_up, suggested_tolerance
from ..data.predictions.labels import as_labels
from ..data.predictions.loss_spec import LossSpec
from ..data.tables.table import Table
from ..data.units.dependence import ResamplingUnit
from ..errors import InputError, InputTypeError
from ..inference.result import RegionResult
from ..messages import listed, suggestion
from ..metrics.catalog import metric_name
from ..metrics.losses import CustomLoss
from ..metrics.rows import BINARY, MULTICLASS
from ..rules.conditions import as_conditions
from ..rules.partition import partition
from ..stats.arrays import whole_number
from ..storage.migrations import SUITE_VERSIONS, check_version
from ..storage.strict_json import convert, plain
from .modeldiff_ml import MODELDIFF_ML_METRICS, runs_in_modeldiff_ml

MAX_CHECKS = 1000


@dataclass(frozen=True, repr=False)
class Suite:
    """The data of a `CheckSuite`, whose docstring describes each field, and its edits."""

    task: str
    metric: str
    checks: tuple[SavedCheck, ...] = ()
    threshold: float = 0.5
    epsilon: float = 1e-15
    decision_policy: CheckDecisionPolicy = field(default_factory=CheckDecisionPolicy)
    schema_version: str = "1.0"
    _: KW_ONLY
    labels: tuple[str | bool | int | float, ...] | None = None
    weighted: bool = False
    slice_on_target: bool = False
    thresholds: tuple[float, float] | None = None
    resampling_unit: ResamplingUnit | None = None
    columns: Mapping[str, ColumnSummary] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "metric", metric_name(self.metric))
        object.__setattr__(self, "checks", tuple(self.checks))
        if not all(isinstance(check, SavedCheck) for check in self.checks):
            raise InputTypeError(
                "checks must hold SavedCheck objects. To add a region, use with_check.", "checks"
            )
        if not isinstance(self.decision_policy, CheckDecisionPolicy):
            raise InputTypeError(
                f"decision_policy must be a CheckDecisionPolicy, but is {self.decision_policy!r}.",
                "decision_policy",
            )
        refuse_too_many(len(self.checks))
        counts = Counter(check.id for check in self.checks)
        if twice := next((check for check in self.checks if counts[check.id] > 1), None):
            raise InputError(
                f"The suite would have the check {twice.name!r} twice. Add each check once, "
                f"or change it with with_check_settings({twice.id!r}, ...)."
            )
        if self.labels is not None:
            object.__setattr__(self, "labels", labels := as_labels(self.labels))
            wanted = {BINARY: 2, MULTICLASS: max(len(labels), 2)}.get(self.task)
            if not len(labels) == len(set(labels)) == wanted:
                raise InputError(
                    f"labels ({listed(labels)}) do not suit the task {self.task}.", "labels"
                )
        if self.resampling_unit not in (None, *get_args(ResamplingUnit)):
            raise InputError(
                f"resampling_unit must be one of {listed(get_args(ResamplingUnit))}, "
                f"but is {self.resampling_unit!r}.",
                "resampling_unit",
            )
        object.__setattr__(self, "columns", _as_summaries(self.columns))
        object.__setattr__(self, "thresholds", self.loss_spec().thresholds)
        object.__setattr__(
            self, "checks", tuple(in_suite(c, self.metric, self.task) for c in self.checks)
        )
        check_version({"schema_version": self.schema_version}, SUITE_VERSIONS)
        object.__setattr__(self, "schema_version", self._format_version())

    def loss_spec(self, custom: CustomLoss | None = None) -> LossSpec:
        """Return how this suite computes losses.

        Parameters
        ----------
        custom : callable, optional
            The function behind a custom metric, which a suite holds by name only.

        Returns
        -------
        LossSpec
            The task, the metric, the labels and the thresholds.
        """
        return LossSpec(
            self.task,
            self.metric,
            self.threshold,
            self.epsilon,
            self.labels,
            custom,
            self.thresholds,
        )

    def scored_like(self, other: Suite) -> Self:
        """Return a new suite with the labels, thresholds, weighting and grouping of `other`.

        Parameters
        ----------
        other : CheckSuite
            Its checks, metric and policy are not taken.

        Returns
        -------
        CheckSuite
        """
        return replace(
            self,
            labels=other.labels,
            weighted=other.weighted,
            slice_on_target=other.slice_on_target,
            thresholds=other.thresholds,
            resampling_unit=other.resampling_unit,
            columns={**other.columns, **self.columns},
        )

    def with_check_settings(
        self,
        check_id: str,
        *,
        name: str | None = None,
        max_loss_increase: float | None = None,
        min_samples: int | None = None,
        metric: str | None = None,
        max_relative_increase: float | None = None,
        limit: float | None = None,
        severity: Severity | None = None,
    ) -> Self:
        """Return a new suite in which one check has other settings.

        Parameters
        ----------
        check_id : str
            The check's `id`.
        name, max_loss_increase, min_samples, metric, max_relative_increase, limit, severity
            As for `SavedCheck`. Those left out stay as they are.

        Returns
        -------
        CheckSuite
        """
        old = self._find(check_id)
        new = old.with_settings(
            name=name,
            max_loss_increase=max_loss_increase,
            min_samples=min_samples,
            metric=metric,
            max_relative_increase=max_relative_increase,
            limit=limit,
            severity=severity,
        )
        return replace(self, checks=tuple(new if c is old else c for c in self.checks))

    def with_check(
        self,
        conditions: Any = (),
        *,
        name: str | None = None,
        max_loss_increase: float | None = None,
        min_samples: int | None = None,
        metric: str | None = None,
        max_relative_increase: float | None = None,
        limit: float | None = None,
        severity: Severity | None = None,
    ) -> Self:
        """Return a new suite with one more check.

        Parameters
        ----------
        conditions : list of conditions, RegionResult or SavedCheck, optional
            The slice, or by default all rows. A `SavedCheck` keeps any setting that is left out.
        name, max_loss_increase, min_samples, metric, max_relative_increase, limit, severity
            As for `SavedCheck`.

        Returns
        -------
        CheckSuite

        Examples
        --------
        >>> suite = md.CheckSuite("regression", "mae")
        >>> suite.with_check([("age", ">=", 65)], max_relative_increase=0.05).checks[0].name
        'age ≥ 65'
        """
        given = {
            "max_loss_increase": max_loss_increase,
            "min_samples": min_samples,
            "metric": metric,
            "max_relative_increase": max_relative_increase,
            "limit": limit,
            "severity": severity,
        }
        settings: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
        if isinstance(conditions, SavedCheck):
            check = conditions.with_settings(**settings)
        elif isinstance(conditions, RegionResult):
            check = check_of(conditions, **settings)
        else:
            check = SavedCheck(conditions=as_conditions(conditions), **settings)
        return replace(self, checks=(*self.checks, check.with_settings(name=name)))

    def with_checks_by(
        self, X: Any, column: str, *, min_samples: int = DEFAULT_MIN_SAMPLES, **settings: Any
    ) -> Self:
        """Return a new suite with one more check for each level of a column.

        A level that already has the same check, as from an exported finding, keeps it.

        Parameters
        ----------
        X : table
            Rows like those that the suite will run on.
        column : str
            Its levels are used, or its deciles if it holds many numbers or dates.
        min_samples : int, default 30
            A level with fewer rows in `X` gets no check.
        **settings
            `max_loss_increase`, `metric`, `max_relative_increase`, `limit` or `severity`, as for
            `SavedCheck`.

        Returns
        -------
        CheckSuite

        Examples
        --------
        >>> X = md.datasets.make_example().X
        >>> suite = md.CheckSuite("binary_classification", "recall")
        >>> suite.with_checks_by(X, "plan", max_loss_increase=0.02)
        <CheckSuite: A suite of 3 checks.>
        """
        table, column = Table(X), str(column)
        whole_number("min_samples", min_samples, 1)
        strata = [s for s in partition(table[column]) if len(s.rows) >= min_samples]
        if not strata:
            raise InputError(f"No level of {column!r} has {min_samples:,} rows. Lower min_samples.")
        refuse_too_many(len(self.checks) + len(strata))
        checks = [
            SavedCheck(
                conditions=stratum.conditions,
                min_samples=min_samples,
                provenance={
                    "validation_support": len(stratum.rows),
                    "share": len(stratum.rows) / len(table),
                },
                **settings,
            )
            for stratum in strata
        ]
        # A finding is often one of these levels. With other bounds it is refused as a repeat.
        present = set(map(_demands, self.checks))
        checks = [check for check in checks if _demands(check) not in present]
        summary = summarise_columns(table, (), [column])
        return replace(self, checks=(*self.checks, *checks), columns={**summary, **self.columns})

    def without_check(self, check_id: str) -> Self:
        """Return a new suite that lacks one check.

        Parameters
        ----------
        check_id : str
            The check's `id`.

        Returns
        -------
        CheckSuite
        """
        dropped = self._find(check_id)
        return replace(self, checks=tuple(c for c in self.checks if c is not dropped))

    def with_suggested_tolerances(self) -> Self:
        """Return a new suite that an equally good candidate passes about 95% of the time.

        That holds on as many rows as validated the slices. No tolerance is lowered, and a check
        whose noise is not known, such as one written by hand, keeps its own.

        Returns
        -------
        CheckSuite
        """
        checks = []
        for check in self.checks:
            noise = check.provenance.get("noise")
            suggested = suggested_tolerance(noise, self.decision_policy, len(self.checks)) or 0
            if check.max_loss_increase is not None:
                check = replace(check, max_loss_increase=max(suggested, check.max_loss_increase))
            baseline_loss = check.provenance.get("baseline_loss")
            if check.max_relative_increase is not None and baseline_loss:
                share = rounded_up(suggested / abs(baseline_loss))
                check = replace(
                    check, max_relative_increase=max(share, check.max_relative_increase)
                )
            checks.append(check)
        return replace(self, checks=tuple(checks))

    def with_decision_policy(self, policy: CheckDecisionPolicy) -> Self:
        """Return a new suite that is decided by another policy.

        Parameters
        ----------
        policy : CheckDecisionPolicy

        Returns
        -------
        CheckSuite
        """
        return replace(self, decision_policy=policy)

    def to_dict(self) -> dict[str, Any]:
        """Return the suite as JSON types.

        Returns
        -------
        dict
        """
        used = {condition.feature for check in self.checks for condition in check.conditions}
        data = {
            "schema_version": self.schema_version,
            "task": self.task,
            "metric": self.metric,
            "metric_settings": {"threshold": self.threshold, "epsilon": self.epsilon},
            "labels": self.labels,
            "weighted": self.weighted or None,
            "slice_on_target": self.slice_on_target or None,
            "thresholds": self.thresholds,
            "resampling_unit": self.resampling_unit,
            "columns": {name: c for name, c in self.columns.items() if name in used} or None,
            "decision_policy": None if self.schema_version == "1.0" else self.decision_policy,
            "checks": self.checks,
        }
        return {key: plain(value) for key, value in data.items() if value is not None}

    def _format_version(self) -> str:
        """Return a version that modeldiff-ml reads if it can run this suite, else the newest."""
        is_basic = (
            self.task != MULTICLASS
            and self.metric in MODELDIFF_ML_METRICS
            and self.labels in (None, (0, 1))
            and not (self.weighted or self.slice_on_target or self.thresholds)
        )
        if not is_basic or not all(map(runs_in_modeldiff_ml, self.checks)):
            return SUITE_VERSIONS[-1]
        return "1.0" if self.decision_policy == CheckDecisionPolicy() else "1.1"

    def _find(self, check_id: str) -> SavedCheck:
        by_id = {check.id: check for check in self.checks}
        if check_id not in by_id:
            hint = suggestion(str(check_id), by_id) if by_id else "The suite is empty."
            raise InputError(f"No check has the id {check_id!r}. {hint}")
        return by_id[check_id]


def _as_summaries(columns: Mapping[str, Any]) -> dict[str, ColumnSummary]:
    try:
        return convert(dict(columns), dict[str, ColumnSummary])
    except (TypeError, ValueError) as error:
        raise InputError(f"columns must be as in a suite's to_dict(): {error}", "columns") from None


def _demands(check: SavedCheck) -> tuple[object, ...]:
    """Return what a check asks. Its id stands for its slice, metric and severity."""
    bounds = check.max_loss_increase, check.max_relative_increase, check.limit
    return check.id, check.min_samples, *bounds


def refuse_too_many(count: int) -> None:
    if count > MAX_CHECKS:
        raise InputError(
            f"checks has {count:,} entries, and the limit is {MAX_CHECKS:,}.", "checks"
        )
