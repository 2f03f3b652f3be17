"""Evaluating a suite on fresh rows. Nothing is searched."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TypeVar

from ..errors import blaming
from ..inference.measurable import Measurable, Measure, Members
from ..messages import quoted
from ..metrics.estimation import approximated
from ..rules.conditions import Conditions
from .check import SavedCheck
from .drift import slice_drift
from .noise import sound_noises
from .outcome import CheckOutcome
from .policy import suggested_tolerance
from .status import chance_of_tripping, status_of
from .suite import Suite
from .tolerances import tolerance

_AT_ONCE = 16  # Slices whose rows are in memory together.
Rows = TypeVar("Rows", bound=Measurable)


def evaluate(
    suite: Suite, sample: Measurable, finer: Mapping[str, Measurable] | None = None
) -> tuple[CheckOutcome, ...]:
    """Return each check's outcome. The sample's resampler has the level of one check.

    `finer` holds the same rows in finer units, for each check that spans too few of the sample's.
    """
    outcomes: dict[str, CheckOutcome] = {}
    alike: dict[tuple[str, str, bool], tuple[Measurable, list[SavedCheck]]] = {}
    for check in suite.checks:
        rows = (finer or {}).get(check.id, sample)
        key = check.metric or suite.metric, rows.scored.dependence.unit, rows is sample
        alike.setdefault(key, (rows, []))[1].append(check)
    for (metric, *_), (rows, own) in alike.items():
        scored = under_metric(own[0], metric, rows)
        scored.expect(_rules_of(own, scored))
        batches = (own[start : start + _AT_ONCE] for start in range(0, len(own), _AT_ONCE))
        measures = [measure for batch in batches for measure in measure_checks(batch, scored)]
        noises = sound_noises(own, measures, scored)
        for check, measure, noise in zip(own, measures, noises, strict=True):
            outcomes[check.id] = _outcome(check, measure, noise, suite, scored)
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
    return blaming("checks", f"Check {quoted(check.name)} ({check.id}) cannot be run. ")


def _outcome(
    check: SavedCheck, measure: Measure, noise: float | None, suite: Suite, sample: Measurable
) -> CheckOutcome:
    policy, count = suite.decision_policy, len(suite.checks)
    metric = sample.scored.metric
    status, explanation = status_of(check, measure, policy, metric)
    enough = status != "insufficient_data" and measure.rows > 0
    by_interval = policy.method == "confidence"
    effect, sound = measure.delta, replace(measure, noise=noise if enough else None)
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
        max_loss_increase=tolerance(check, metric, measure.baseline_loss),
        min_samples=check.min_samples,
        status=status,
        explanation=explanation,
        confidence_interval=bounds if enough and by_interval else None,
        decision_method=policy.method,
        simultaneous_confidence_level=policy.confidence_level if by_interval else None,
        effect=effect if enough else None,
        noise_chance=chance_of_tripping(check, sound, policy, metric, count) if enough else None,
        suggested_tolerance=suggested_tolerance(sound.noise, policy, count),
        saved_fraction=check.provenance.get("share"),
        drift=slice_drift(check, measure.share, len(sample)),
        metric=sample.scored.spec.metric,
        max_relative_increase=check.max_relative_increase,
        limit=check.limit,
        severity=check.severity,
        candidate=measure.candidate if enough else None,
        noise=sound.noise,
        reason=check.reason,
        _measure=measure,
    )
