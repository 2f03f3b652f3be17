"""Tolerances that allow for noise, or for a harm that was accepted."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from scipy.special import ndtri

from ..errors import InputError, InputTypeError
from ..inference.result import RegionResult
from ..messages import listed, quoted
from ..metrics.catalog import find_metric
from ..stats.estimate import Estimate
from .check import SavedCheck, check_of
from .noise import with_retraining
from .outcome import CheckOutcome
from .policy import CheckDecisionPolicy, headroom, rounded_up, suggested_tolerance
from .tolerances import widened


def calibrated(
    checks: Sequence[SavedCheck], suite_metric: str, policy: CheckDecisionPolicy, result: Any
) -> tuple[SavedCheck, ...]:
    """Return checks whose tolerances allow for their noise: in a `result`, or else as saved."""
    if result is not None:
        checks = _with_noise_of(result, checks, suite_metric)
    unknown = [
        check.name
        for check in checks
        if "noise" not in check.provenance
        and check.limit is None
        and not (check.max_loss_increase or check.max_relative_increase)
        and not find_metric(check.metric or suite_metric).is_movement
    ]
    if unknown:
        raise InputError(
            f"The noise of {listed(unknown, 3)} is not known, so a tolerance of 0 would stay. Run "
            "the suite once, and pass its result: with_suggested_tolerances(result).",
            "result",
        )
    return tuple(
        widened(
            check,
            find_metric(check.metric or suite_metric),
            suggested_tolerance(check.provenance.get("noise"), policy, len(checks)) or 0,
            check.provenance.get("baseline_loss"),
        )
        for check in checks
    )


def _with_noise_of(result: Any, checks: Sequence[SavedCheck], metric: str) -> list[SavedCheck]:
    if not hasattr(result, "outcomes"):
        kind = type(result).__name__
        raise InputTypeError(f"result must be a run of this suite, but is a {kind}.", "result")
    outcomes = {(o.conditions, o.metric or result.metric): o for o in result.outcomes}
    own = []
    for check in checks:
        if (outcome := outcomes.get((check.conditions, check.metric or metric))) is None:
            message = f"result has no outcome for check {quoted(check.name)}. Run this suite again."
            raise InputError(message, "result")
        own.append(outcome)
    noises = with_retraining(checks, [o.loss_delta for o in own], [o.noise for o in own])
    seen = (
        {
            "validation_support": outcome.support_count,
            "share": outcome.support_fraction,
            "noise": noise,
            "baseline_loss": outcome.baseline_mean_loss,
        }
        for outcome, noise in zip(own, noises, strict=True)
    )
    return [replace(c, provenance=c.provenance | new) for c, new in zip(checks, seen, strict=True)]


def accepting(
    harm: object,
    reason: str,
    checks: Sequence[SavedCheck],
    suite_metric: str,
    policy: CheckDecisionPolicy,
) -> SavedCheck:
    """Return a check, new or one of `checks`, that lets a finding or an outcome pass again."""
    # Today's figure and the next run's are both noisy.
    errors = math.sqrt(2) * headroom(policy, len(checks) + 1)
    if isinstance(harm, RegionResult) and harm._far_shift is not None:
        # Other rows will be hit next time, so what is accepted is their share and their harm.
        share = harm.validation.share * (1 + errors / math.sqrt(harm.validation.rows))
        provenance = {"hot_spot": max(harm.effect.high or 0, harm.effect.value or 0)}
        return replace(
            check_of(harm),
            max_loss_increase=rounded_up(share),
            provenance=provenance,
            reason=reason,
        )
    if isinstance(harm, RegionResult):
        name = harm.metric or suite_metric
        check = check_of(harm, metric=None if name == suite_metric else name)
        delta, candidate, before = harm.effect, harm.validation.candidate, harm.baseline_mean_loss
        hottest = max((spot.effect.high or 0 for spot in harm.hot_spots), default=0)
        provenance = check.provenance | ({"hot_spot": hottest} if hottest > 0 else {})
        same = (c for c in checks if _guards_alike(c, check, suite_metric) and c.limit is None)
        check = replace(next(same, check), provenance=provenance)
    elif isinstance(harm, CheckOutcome):
        own = next((check for check in checks if check.id == harm.id), None)
        if own is None or harm.effect is None:
            raise InputError(
                f"Check {quoted(harm.name)} is not in this suite, or had too few rows to show a "
                "harm. Lower its min_samples, make it warn-only, or remove it.",
                "doubt_or_finding",
            )
        check, delta, candidate, before = own, harm.effect, harm.candidate, harm.baseline_mean_loss
    else:
        raise InputTypeError(
            "doubt_or_finding must be one of a result's doubts, findings or outcomes, but is a "
            f"{type(harm).__name__}.",
            "doubt_or_finding",
        )
    metric = find_metric(check.metric or suite_metric)
    if check.limit is not None and candidate is not None:
        worst = min(_reach(candidate, errors), 1 if metric.greater_is_better else math.inf)
        check = replace(check, limit=metric.figure(max(worst, metric.loss(check.limit))))
    allowed = rounded_up(max(_reach(delta, errors), 0))
    return replace(widened(check, metric, allowed, before), reason=reason)


def _guards_alike(first: SavedCheck, second: SavedCheck, suite_metric: str) -> bool:
    same_metric = (first.metric or suite_metric) == (second.metric or suite_metric)
    return same_metric and set(first.conditions) == set(second.conditions)


def _reach(estimate: Estimate, errors: float) -> float:
    """Return an estimate's value plus so many standard errors, as its interval implies them."""
    value = estimate.value or 0.0
    high = value if estimate.high is None else estimate.high
    return value + errors * (high - value) / float(ndtri((1 + estimate.confidence) / 2))
