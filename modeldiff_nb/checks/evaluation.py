"""Evaluating a suite on fresh rows. Nothing is searched."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from ..data.storage import plain_fields
from ..inference.sample import Measure, Sample
from ..rules.conditions import Condition
from ..rules.expressions import Selection
from ..stats.arrays import Mask
from ..stats.estimate import Estimate
from .check import SavedCheck
from .drift import slice_drift
from .policy import CheckDecisionPolicy, noise_chance, suggested_tolerance

if TYPE_CHECKING:
    from ..reports.suite import CheckSuite

Status = Literal["pass", "fail", "inconclusive", "insufficient_data"]

ROUNDING = 1e-10  # A delta this near its tolerance, for its size, equals it.


@dataclass(frozen=True, kw_only=True)
class CheckOutcome(Selection):
    """One check's status on fresh rows, with the numbers behind it.

    The losses are None where there were too few rows. `effect` is the delta with its interval;
    `confidence_interval` is set where that interval decided the status. `noise_chance` is how
    often an equally good candidate would not pass on this many rows, and `suggested_tolerance`
    would make that rare. `drift` is a warning where the slice's share has moved a lot.
    """

    check_id: str
    name: str
    conditions: tuple[Condition, ...]
    support_count: int
    support_fraction: float
    baseline_mean_loss: float | None
    candidate_mean_loss: float | None
    loss_delta: float | None
    max_loss_increase: float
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

    @property
    def id(self) -> str:
        """The check's identifier within its suite."""
        return self.check_id

    def to_dict(self) -> dict[str, Any]:
        """Return the outcome as JSON types."""
        data = plain_fields(self)
        return {"id": data.pop("check_id"), "description": self.description, **data}


def evaluate(suite: CheckSuite, sample: Sample) -> tuple[CheckOutcome, ...]:
    """Return each check's outcome. The sample's resampler has the level of one check."""
    outcomes: list[CheckOutcome] = []
    for start in range(0, len(suite.checks), 16):  # A few slices' rows in memory at a time.
        checks = suite.checks[start : start + 16]
        parts = [sample.part(members(check, sample)) for check in checks]
        effects = sample.resampler.means([part.tally for part in parts])
        measures = map(sample.measure, parts, effects)
        outcomes += [
            _outcome(*pair, suite, len(sample)) for pair in zip(checks, measures, strict=True)
        ]
    return tuple(outcomes)


def members(check: SavedCheck, sample: Sample) -> Mask:
    """Return the check's rows, or raise an error that names it."""
    try:
        return sample.members(check.conditions)
    except ValueError as error:
        raise ValueError(f"Check {check.name!r} ({check.id}) cannot be run. {error}") from None


def _outcome(check: SavedCheck, measure: Measure, suite: CheckSuite, rows: int) -> CheckOutcome:
    policy, count = suite.decision_policy, len(suite.checks)
    status, explanation = status_of(check, measure, policy)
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
        max_loss_increase=check.max_loss_increase,
        min_samples=check.min_samples,
        status=status,
        explanation=explanation,
        confidence_interval=bounds if enough and by_interval else None,
        decision_method=policy.method,
        simultaneous_confidence_level=policy.confidence_level if by_interval else None,
        effect=effect if enough else None,
        noise_chance=noise_chance(check.max_loss_increase, noise, policy, count),
        suggested_tolerance=suggested_tolerance(noise, policy, count),
        saved_fraction=check.provenance.get("share"),
        drift=slice_drift(check, measure.share, rows),
    )


def slack(measure: Measure) -> float:
    """Return how far rounding alone can put a delta above a tolerance that it equals."""
    return ROUNDING * abs(measure.delta.value or 0)


def status_of(
    check: SavedCheck, measure: Measure, policy: CheckDecisionPolicy
) -> tuple[Status, str]:
    """Return a check's status on the measured rows, and the reason for it."""
    effect, tolerance = measure.delta, f"the tolerance {check.max_loss_increase:g}"
    limit = check.max_loss_increase + slack(measure)
    if measure.rows < check.min_samples:
        return "insufficient_data", f"{measure.rows:,} rows, and it needs {check.min_samples:,}."
    if effect.value is None:
        return "insufficient_data", "All its rows have a weight of zero."
    if measure.effective_rows is not None and measure.effective_rows < check.min_samples:
        return "insufficient_data", (
            f"Its {measure.rows:,} rows are weighted so unevenly that they count as "
            f"{measure.effective_rows:,}, and it needs {check.min_samples:,}."
        )
    if policy.method == "observed" or effect.degenerate:
        if effect.value > limit:
            return "fail", f"The mean loss rose by {effect.value:.4g}, above {tolerance}."
        return "pass", f"The mean loss changed by {effect.value:+.4g}, within {tolerance}."
    if effect.low is None or effect.high is None:
        return "inconclusive", f"There is no interval: {effect.reason}."
    interval = f"The interval {effect.low:+.4g} to {effect.high:+.4g}"
    if effect.low > limit:
        return "fail", f"{interval} is wholly above {tolerance}."
    if effect.high <= limit:
        return "pass", f"{interval} is wholly within {tolerance}."
    return "inconclusive", f"{interval} includes {tolerance}."
