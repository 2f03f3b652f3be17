"""Accepting a harm, and telling it from another that its wider tolerance would let through."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..doubts import ACCEPTED_GROWTH
from ..errors import InputError, InputTypeError
from ..inference.measurable import Measurable, Measure
from ..inference.result import RegionResult
from ..messages import quoted, short
from ..metrics.base import Metric
from ..metrics.catalog import find_metric
from ..rules.conditions import Conditions
from ..rules.expressions import describe
from ..stats.estimate import Estimate, z_multiplier
from .check import AcceptedHarm, SavedCheck, accepted_harm, check_of
from .outcome import CheckOutcome, saved_measure
from .policy import CheckDecisionPolicy, headroom, rounded_up
from .tolerances import tolerance, widened

_UNEVEN = 1.25  # Part of an accepted harm may be this much larger than its mean, and no new harm.


class HarmedParts(NamedTuple):
    """The `worst` parts of a slice by their rules and, if they explain its harm, the `rest`."""

    worst: dict[Conditions, Measure]
    rest: Measure | None = None


def accepting(
    harm: object,
    reason: str,
    checks: Sequence[SavedCheck],
    suite_metric: str,
    policy: CheckDecisionPolicy,
) -> SavedCheck:
    """Return a check, new or one of `checks`, that lets a finding or an outcome pass again."""
    check, today, parts = _guarded(harm, checks, suite_metric)
    metric, room = find_metric(check.metric or suite_metric), headroom(policy, len(checks) + 1)
    errors = math.sqrt(2) * room  # Today's figure and the next run's are both noisy.
    before, delta = today.baseline_loss or 0, today.delta.value or 0
    allowed = rounded_up(max(_reach(today.delta, errors), 0))
    hottest = max([0, *(part.delta.high or 0 for part in parts.worst.values())])
    # Where the slice itself was not searched, a part may lie as far out as its rows do.
    spread = 0 if parts.rest else (_reach(today.delta, 1) - delta) * math.sqrt(today.rows)

    earlier = accepted_harm(check)
    usual = earlier.usual if earlier else tolerance(check, metric, before) or 0
    usual = max(usual, room * (today.noise or 0))
    own = today.candidate
    unsure = _reach(own, errors) - own.value if own and own.value else 0
    accepted = AcceptedHarm(
        usual,
        today.share * max(ACCEPTED_GROWTH, 1 + errors / math.sqrt(max(today.rows, 1))),
        # Once the candidate has shipped, its harm is the baseline's, and none is left to accept.
        before + max(delta / 2, unsure),
        _UNEVEN * max(allowed, hottest, delta + spread),
        tuple(parts.worst) if parts.rest else (),
        max(usual, _reach(parts.rest.delta, errors)) if parts.rest else 0.0,
    )
    provenance = check.provenance | {"accepted": accepted, "hot_spot": hottest}

    if check.limit is not None and own is not None:
        worst = min(_reach(own, errors), 1 if metric.greater_is_better else math.inf)
        check = replace(check, limit=metric.figure(max(worst, metric.loss(check.limit))))
    return replace(widened(check, metric, allowed, before), reason=reason, provenance=provenance)


def _guarded(
    harm: object, checks: Sequence[SavedCheck], suite_metric: str
) -> tuple[SavedCheck, Measure, HarmedParts]:
    """Return the check on a harm's rows, with today's figures of all and of parts of them."""
    if isinstance(harm, RegionResult):
        name = harm.metric or suite_metric
        new = check_of(harm, metric=None if name == suite_metric else name)
        alike = (c for c in checks if (c.metric or suite_metric) == name and c.limit is None)
        check = next((c for c in alike if set(c.conditions) == set(new.conditions)), new)
        return (
            replace(check, provenance=check.provenance | new.provenance),
            replace(harm.validation, noise=new.provenance["noise"]),
            HarmedParts({spot.conditions: spot.validation for spot in harm.hot_spots}),
        )
    if not isinstance(harm, CheckOutcome):
        raise InputTypeError(
            "doubt_or_finding must be one of a result's doubts, findings or outcomes, but is a "
            f"{type(harm).__name__}.",
            "doubt_or_finding",
        )
    own = next((check for check in checks if check.id == harm.id), None)
    if own is None or harm.effect is None:
        raise InputError(
            f"Check {quoted(harm.name)} is not in this suite, or had too few rows to show a "
            "harm. Lower its min_samples, make it warn-only, or remove it.",
            "doubt_or_finding",
        )
    return own, saved_measure(harm), harm._harmed_parts() if harm._harmed_parts else HarmedParts({})


def _reach(estimate: Estimate, errors: float) -> float:
    """Return an estimate's value plus so many standard errors, as its interval implies them."""
    value = estimate.value or 0.0
    if estimate.high is None:  # Too few rows to tell their noise.
        return max(value, _UNEVEN * value)
    return value + errors * (estimate.high - value) / z_multiplier(estimate.confidence)


def most_in_a_part(check: SavedCheck, metric: Metric, baseline_loss: float | None) -> float:
    """Return the largest delta that a check allows in part of its slice."""
    hottest: float = check.provenance.get("hot_spot") or 0
    return _UNEVEN * max(tolerance(check, metric, baseline_loss) or 0, hottest)


def needs_acceptance(check: SavedCheck, today: Measure) -> bool:
    accepted = accepted_harm(check)
    return accepted is not None and (today.delta.value or 0) > accepted.usual


def other_harm(
    check: SavedCheck, today: Measure, rows: Measurable, search: Callable[[], HarmedParts]
) -> str | None:
    """Return how a slice's harm differs from the one that its check accepts, if it needs that."""
    if (accepted := accepted_harm(check)) is None or not needs_acceptance(check, today):
        return None
    if today.share > accepted.share:
        return f"its slice has grown to {today.share:.2%} of the rows"
    if (today.baseline_loss or 0) > accepted.baseline_loss:
        return "the baseline has become worse there itself, as after shipping that harm"
    if accepted.causes and (elsewhere := _harm_elsewhere(check, accepted, rows)):
        return elsewhere
    for rule, part in search().worst.items():
        if (part.delta.low or 0) > accepted.worst_part:
            return f"it is worse by {short(part.delta.value)} where {describe(rule)}"
    return None


def _harm_elsewhere(check: SavedCheck, accepted: AcceptedHarm, rows: Measurable) -> str | None:
    places = " or ".join(map(describe, accepted.causes))
    try:
        rest = outside_of(accepted.causes, check, rows)
    except InputError:
        return f"these rows lack the columns to tell whether it lies where {places}"
    if (rest.delta.low or 0) > accepted.elsewhere:
        return f"it is also worse, by {short(rest.delta.value)}, other than where {places}"
    return None


def outside_of(rules: Iterable[Conditions], check: SavedCheck, rows: Measurable) -> Measure:
    """Return the figures of a check's rows that meet none of some rules."""
    return rows.quick_measure(rows.members(check.conditions) & rows.meeting_none([*rules]))
