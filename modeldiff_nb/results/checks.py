"""A suite's outcomes on fresh rows."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..checks.outcome import CheckOutcome
from ..checks.policy import CheckDecisionPolicy, any_of
from ..checks.status import GRAVEST_FIRST
from ..checks.suite import Suite
from ..doubts import Doubt
from ..inference.sample import Sample
from ..metrics.catalog import find_metric
from ..storage.migrations import SUITE_VERSIONS
from ..storage.strict_json import plain


@dataclass(frozen=True, kw_only=True, repr=False)
class CheckResults:
    """The data of a `CheckEvaluationResult`, whose docstring describes each field."""

    suite: Suite
    outcomes: tuple[CheckOutcome, ...]
    sample_count: int
    weighted: bool
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[str, ...] = ()
    strict: bool = True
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
        """The format version of `to_dict`."""
        return SUITE_VERSIONS[-1]

    @property
    def loss_unit(self) -> str:
        """The unit of the losses and tolerances: always a mean loss per row."""
        return find_metric(self.metric).unit

    @property
    def overall_status(self) -> str:
        """The gravest status of any check that is not warn-only; an empty suite has "no_checks".

        A doubt makes "inconclusive" of a pass, unless the result is not `strict`.
        """
        if not self.outcomes:
            return "no_checks"
        status = next((status for status in GRAVEST_FIRST if self._count(status)), "pass")
        return "inconclusive" if status == "pass" and self.strict and self.doubts else status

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
            "strict": self.strict,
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
