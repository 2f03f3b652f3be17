"""A suite's outcomes on fresh rows."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from .. import compat
from ..checks.evaluation import CheckOutcome
from ..checks.policy import CheckDecisionPolicy, any_of
from ..checks.status import GRAVEST_FIRST
from ..data.doubts import Doubt
from ..data.storage import check_version, convert, load, plain
from ..data.writing import PathLike, save
from ..inference.describing import Describer
from ..inference.sample import Sample
from ..metrics.catalog import find_metric
from ..views.checks import result_document
from ..views.document import Document
from ..views.explorer.packing import result_overview
from ..views.explorer.subject import Subject
from ..views.junit import junit_xml
from .displayable import Displayable
from .suite import CheckSuite

if TYPE_CHECKING:
    from ..views.explorer.widget import Explorer


@dataclass(frozen=True, kw_only=True, repr=False)
class CheckEvaluationResult(Displayable):
    """A suite's outcomes on fresh rows, as `evaluate_checks` returns them.

    Gate on `overall_status`, or call `raise_for_status` in a test.

    Attributes
    ----------
    suite : CheckSuite
        The suite that was run.
    outcomes : tuple of CheckOutcome
        One for each check, in the suite's order.
    sample_count : int
        The number of rows.
    weighted : bool
        Whether the rows had weights.
    doubts : tuple of Doubt
        Why the statuses may not mean what they say.
    notes : tuple of str
        Harmless remarks.

    Examples
    --------
    >>> suite = md.CheckSuite("binary_classification", "log_loss").with_check()
    >>> suite = suite.with_check([("x1", ">", 0.6), ("x2", "<=", -0.4)])
    >>> result = md.evaluate_checks(suite, *md.datasets.make_example())
    >>> result.overall_status, [outcome.status for outcome in result.outcomes]
    ('fail', ['pass', 'fail'])
    """

    _title = "Check results"

    suite: CheckSuite
    outcomes: tuple[CheckOutcome, ...]
    sample_count: int
    weighted: bool
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[str, ...] = ()
    _sample: Sample | None = field(default=None, compare=False)

    @property
    def task(self) -> str:
        """The suite's task."""
        return self.suite.task

    @property
    def metric(self) -> str:
        """The suite's metric."""
        return self.suite.metric

    @property
    def threshold(self) -> float:
        """The probability from which a row is called positive."""
        return self.suite.threshold

    @property
    def epsilon(self) -> float:
        """How far the log loss keeps probabilities from 0 and 1."""
        return self.suite.epsilon

    @property
    def decision_policy(self) -> CheckDecisionPolicy:
        """The policy that decided the statuses."""
        return self.suite.decision_policy

    @property
    def suite_schema_version(self) -> str:
        """The format version of the suite."""
        return self.suite.schema_version

    @property
    def schema_version(self) -> str:
        """The format version of `to_dict`: the lowest that can hold the content."""
        return compat.result_version(self)

    @property
    def loss_unit(self) -> str:
        """The unit of the losses and tolerances: always a mean loss per row."""
        return find_metric(self.metric).unit

    @property
    def overall_status(self) -> str:
        """The gravest status of any check that is not warn-only; an empty suite has "no_checks"."""
        if not self.outcomes:
            return "no_checks"
        return next((status for status in GRAVEST_FIRST if self._count(status)), "pass")

    @property
    def warned_count(self) -> int:
        """How many warn-only checks did not pass. No other count includes them."""
        return sum(o.severity == "warn" and o.status != "pass" for o in self.outcomes)

    @property
    def passed_count(self) -> int:
        """How many checks passed."""
        return self._count("pass")

    @property
    def failed_count(self) -> int:
        """How many checks failed."""
        return self._count("fail")

    @property
    def inconclusive_count(self) -> int:
        """How many checks had an interval on both sides of their tolerance."""
        return self._count("inconclusive")

    @property
    def insufficient_data_count(self) -> int:
        """How many checks had too few rows."""
        return self._count("insufficient_data")

    @property
    def any_evaluated(self) -> bool:
        """Whether any check had enough rows."""
        return any(outcome.status != "insufficient_data" for outcome in self.outcomes)

    @property
    def noise_chance(self) -> float | None:
        """About how often an equally good candidate would not pass the whole suite."""
        return any_of(o.noise_chance for o in self.outcomes if o.severity == "fail")

    @property
    def warnings(self) -> list[str]:
        """The message of each doubt, and then the notes."""
        return [*map(str, self.doubts), *self.notes]

    @property
    def prediction_warnings(self) -> tuple[str, ...]:
        """The messages of the doubts about the predictions themselves."""
        return tuple(doubt.message for doubt in self.doubts if doubt.kind == "predictions")

    def to_dict(self) -> dict[str, Any]:
        """Return the result as JSON types.

        Returns
        -------
        dict
        """
        names = ["passed", "failed", "inconclusive", "insufficient_data", "warned"]
        data = {
            "schema_version": self.schema_version,
            "suite_schema_version": self.suite_schema_version,
            "task": self.task,
            "metric": self.metric,
            "loss_unit": self.loss_unit,
            "metric_settings": {"threshold": self.threshold, "epsilon": self.epsilon},
            "thresholds": self.suite.thresholds,
            "labels": self.suite.labels,
            "weighted": self.weighted,
            "decision_policy": self.decision_policy,
            "sample_count": self.sample_count,
            "overall_status": self.overall_status,
            "any_checks_evaluated": self.any_evaluated,
            "counts": {"total": len(self.outcomes)}
            | {name: getattr(self, f"{name}_count") for name in names},
            "noise_chance": self.noise_chance,
            "doubts": self.doubts,
            "notes": self.notes,
            "warnings": self.warnings,
            "prediction_warnings": self.prediction_warnings,
            "checks": self.outcomes,
            "suite": self.suite,
        }
        return {key: plain(value) for key, value in data.items()}

    @property
    def _is_sampled(self) -> bool:
        return self._sample is not None and len(self._sample) < self.sample_count

    def _count(self, status: str) -> int:
        deciding = (o for o in self.outcomes if o.severity == "fail" or o.status == "pass")
        return sum(outcome.status == status for outcome in deciding)

    def _document(self) -> Document:
        return result_document(self)

    def to_junit_xml(self, path: PathLike | None = None, *, strict: bool = False) -> str:
        """Return the result as JUnit XML, with one test case for each check.

        Parameters
        ----------
        path : str or path-like, optional
            A file to write it to.
        strict : bool, default False
            Report any doubt as a failure too.

        Returns
        -------
        str
        """
        return save(junit_xml(self, strict), path)

    def raise_for_status(self, strict: bool = False) -> None:
        """Raise an `AssertionError` with the summary, unless `overall_status` is "pass".

        An empty suite never passes.

        Parameters
        ----------
        strict : bool, default False
            Raise on any doubt too.
        """
        __tracebackhide__ = True
        if self.overall_status != "pass" or (strict and self.doubts):
            raise AssertionError(self.summary())

    def explore(self) -> Explorer:
        """Return the widget, to tune this suite against these rows.

        A result that `load` reopened holds no rows, and cannot be explored.

        Returns
        -------
        Explorer
        """
        from ..views.explorer.widget import Explorer

        if self._sample is None:
            raise ValueError("A reopened result holds no rows. Call evaluate_checks again.")
        resampler = replace(
            self._sample.resampler, confidence=self.decision_policy.confidence_level
        )
        describer = Describer(replace(self._sample, resampler=resampler))
        # Regions are listed in the suite's metric, so a check with its own lends them no name.
        names = {c.conditions: None for c in self.suite.checks}
        named = {c.conditions: c.name for c in self.suite.checks if c.metric is None}
        regions = [
            replace(describer.in_full([conditions], "check")[0], name=name)
            for conditions, name in (names | named).items()
        ]
        root = describer.briefly((), "exploratory")
        overview = result_overview(self, self._sample.scored)
        scored = self._sample.scored
        scored_as = replace(
            self.suite,
            labels=scored.spec.labels,
            weighted=self.weighted,
            resampling_unit=self.suite.resampling_unit
            if scored.dependence.independent
            else scored.dependence.unit,
        )
        return Explorer(
            Subject(overview, root, regions, scored_as, describer, self.sample_count, self.outcomes)
        )

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Return the result in a file that `to_json` wrote.

        Parameters
        ----------
        path : str or path-like

        Returns
        -------
        CheckEvaluationResult
        """
        return load(path, "check result", cls._from_dict)

    @classmethod
    def _from_dict(cls, data: Any) -> Self:
        check_version(data, compat.SUITE_VERSIONS)
        stored = convert(compat.upgraded_result(data), _StoredResult)
        outcomes = [outcome | {"check_id": outcome.get("id")} for outcome in stored.checks]
        return cls(
            suite=CheckSuite.from_dict(stored.suite),
            outcomes=tuple(convert(outcomes, list[CheckOutcome])),
            sample_count=stored.sample_count,
            weighted=stored.weighted,
            doubts=stored.doubts,
            notes=stored.notes,
        )


@dataclass(frozen=True)
class _StoredResult:
    suite: dict[str, Any]
    checks: list[dict[str, Any]]
    sample_count: int
    weighted: bool
    doubts: tuple[Doubt, ...]
    notes: tuple[str, ...] = ()
