"""Evaluating a suite on fresh rows. Nothing is searched."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ..errors import blaming
from ..inference.measurable import Measurable, Measure, Members
from ..metrics.estimation import approximated
from ..rules.conditions import Condition, Conditions
from ..rules.expressions import Selection
from ..stats.estimate import Estimate
from ..storage.strict_json import plain_fields
from .check import SavedCheck, Severity, tolerance
from .drift import slice_drift
from .policy import suggested_tolerance
from .status import Status, chance_of_tripping, status_of
from .suite import Suite

_AT_ONCE = 16  # Slices whose rows are in memory together.
Rows = TypeVar("Rows", bound=Measurable)


@dataclass(frozen=True, kw_only=True)
class CheckOutcome(Selection):
    """One check's status on fresh rows, with the numbers behind it.

    Attributes
    ----------
    status : {"pass", "fail", "inconclusive", "insufficient_data"}
        What the suite's policy decided.
    explanation : str
        The reason for the status, in a sentence.
    check_id, name, conditions, min_samples, max_relative_increase, limit, severity
        As in its `SavedCheck`.
    metric : str
        The check's own metric, or else the suite's.
    support_count, support_fraction
        Its count and its share of the rows.
    baseline_mean_loss, candidate_mean_loss, loss_delta : float or None
        In the loss of its `metric`; None where there was too little data.
    effect, candidate : Estimate or None
        The delta and the candidate's own loss, with their intervals.
    confidence_interval : tuple or None
        The delta's interval, where it decided the status.
    decision_method : {"observed", "confidence"}
        The policy's method.
    simultaneous_confidence_level : float or None
        The policy's confidence level, where intervals decided.
    max_loss_increase : float or None
        The tolerance that applied: for a relative one, that share of the baseline's loss.
    noise_chance, suggested_tolerance : float or None
        How often an equally good candidate would not pass on this many rows, and the tolerance
        that would make that rare.
    saved_fraction : float or None
        The slice's share of the rows when the check was saved.
    drift : str or None
        A warning, where the slice's share of the rows has moved far from `saved_fraction`.

    Examples
    --------
    >>> suite = md.CheckSuite("binary_classification", "log_loss").with_check()
    >>> md.evaluate_checks(suite, *md.datasets.make_example(4000)).outcomes[0].status
    'pass'
    """

    check_id: str
    name: str
    conditions: tuple[Condition, ...]
    support_count: int
    support_fraction: float
    baseline_mean_loss: float | None
    candidate_mean_loss: float | None
    loss_delta: float | None
    max_loss_increase: float | None
    min_samples: int
    status: Status
    explanation: str
    confidence_interval: tuple[float, float] | None
    decision_method: str
    simultaneous_confidence_level: float | None
    effect: Estimate | None
    noise_chance: float | None
    suggested_tolerance: float | None
    saved_fraction: float | None
    drift: str | None
    metric: str | None = None
    max_relative_increase: float | None = None
    limit: float | None = None
    severity: Severity = "fail"
    candidate: Estimate | None = None
    # The `Measure` behind it, unless reopened. Loading inspects each field's type, hence Any.
    _measure: Any = field(default=None, compare=False, repr=False)

    @property
    def id(self) -> str:
        """The check's identifier within its suite."""
        return self.check_id

    def to_dict(self) -> dict[str, Any]:
        """Return the outcome as JSON types.

        Returns
        -------
        dict
        """
        data = plain_fields(self)
        return {"id": data.pop("check_id"), "description": self.description, **data}


def evaluate(suite: Suite, sample: Measurable) -> tuple[CheckOutcome, ...]:
    """Return each check's outcome. The sample's resampler has the level of one check."""
    outcomes: dict[str, CheckOutcome] = {}
    for metric in dict.fromkeys(check.metric or suite.metric for check in suite.checks):
        own = [check for check in suite.checks if (check.metric or suite.metric) == metric]
        scored = under_metric(own[0], metric, sample)
        scored.expect(_rules_of(own, scored))
        for start in range(0, len(own), _AT_ONCE):
            checks = own[start : start + _AT_ONCE]
            for check, measure in zip(checks, measure_checks(checks, scored), strict=True):
                outcomes[check.id] = _outcome(check, measure, suite, scored)
    return tuple(outcomes[check.id] for check in suite.checks)


def _rules_of(checks: Sequence[SavedCheck], sample: Measurable) -> Iterator[list[Conditions]]:
    for check in checks:
        members(check, sample)  # A check that does not fit is refused by its name.
        yield [check.conditions]


def under_metric(check: SavedCheck, metric: str, sample: Rows) -> Rows:
    """Return the sample under a check's metric, or raise an error that names the check."""
    with running(check):
        return sample.with_metric(metric)


def measure_checks(checks: Sequence[SavedCheck], sample: Measurable) -> list[Measure]:
    """Return each check's figures, with a bootstrap interval for whatever may decide it."""
    parts = [sample.part(members(check, sample)) for check in checks]
    measures = list(map(sample.measure, parts, sample.resampler.means([p.tally for p in parts])))
    limited = [i for i, check in enumerate(checks) if check.limit is not None]
    for i, loss in zip(
        limited, sample.resampler.means([parts[i].candidate for i in limited]), strict=True
    ):
        measures[i] = replace(measures[i], candidate=approximated(loss, parts[i].approximation))
    return measures


def members(check: SavedCheck, sample: Measurable) -> Members:
    """Return the check's rows, or raise an error that names it."""
    with running(check):
        return sample.members(check.conditions)


def running(check: SavedCheck) -> AbstractContextManager[None]:
    """Let any refusal name this check."""
    return blaming("checks", f"Check {check.name!r} ({check.id}) cannot be run. ")


def _outcome(check: SavedCheck, measure: Measure, suite: Suite, sample: Measurable) -> CheckOutcome:
    policy, count = suite.decision_policy, len(suite.checks)
    metric = sample.scored.metric
    status, explanation = status_of(check, measure, policy, metric)
    enough, by_interval = status != "insufficient_data", policy.method == "confidence"
    effect, noise = measure.delta, measure.noise if enough else None
    bounds = None if effect.low is None or effect.high is None else (effect.low, effect.high)
    return CheckOutcome(
        check_id=check.id,
        name=check.name,
        conditions=check.conditions,
        support_count=measure.rows,
        support_fraction=measure.share,
        baseline_mean_loss=measure.baseline_loss if enough else None,
        candidate_mean_loss=measure.candidate_loss if enough else None,
        loss_delta=effect.value if enough else None,
        max_loss_increase=tolerance(check, measure.baseline_loss),
        min_samples=check.min_samples,
        status=status,
        explanation=explanation,
        confidence_interval=bounds if enough and by_interval else None,
        decision_method=policy.method,
        simultaneous_confidence_level=policy.confidence_level if by_interval else None,
        effect=effect if enough else None,
        noise_chance=chance_of_tripping(check, measure, policy, metric, count) if enough else None,
        suggested_tolerance=suggested_tolerance(noise, policy, count),
        saved_fraction=check.provenance.get("share"),
        drift=slice_drift(check, measure.share, len(sample)),
        metric=sample.scored.spec.metric,
        max_relative_increase=check.max_relative_increase,
        limit=check.limit,
        severity=check.severity,
        candidate=measure.candidate if enough else None,
        _measure=measure,
    )
