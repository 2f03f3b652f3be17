"""Which harms and doubts a team has already accepted, in a comparison or in a suite's run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from ..checks.acceptance import (
    HarmedParts,
    most_in_a_part,
    needs_acceptance,
    other_harm,
    outside_of,
)
from ..checks.check import SavedCheck, accepted_harm
from ..checks.evaluation import members
from ..checks.outcome import CheckOutcome
from ..checks.policy import CheckDecisionPolicy
from ..checks.status import status_of
from ..checks.suite import Suite
from ..checks.tolerances import widened
from ..doubts import OTHER_HARM, Doubt, after_acceptances
from ..inference.confined import on_own_units
from ..inference.measurable import Measurable, Measure
from ..inference.result import RegionResult
from ..inference.sample import Sample
from ..messages import listed, quoted, short
from ..metrics.catalog import loss_label
from ..results.comparison import Comparison, KnownHarm
from ..rules.expressions import describe
from ..search.config import ModelDiffConfig
from ..search.discovery import prepare
from ..stats.arrays import thinned
from ..threads import threads

_DESCRIBED = 0.8  # A check describes a finding if it holds this share of the finding's rows.
_SEARCHED_ROWS = 50_000  # Of one slice: enough to place a harm that fails its check.
Report = TypeVar("Report", bound=Comparison)


def with_known_checks(report: Report, suite: Suite, whole: Measurable, at_hand: Sample) -> Report:
    """Return a report in which the suite's passing checks and acceptances are accounted for.

    `at_hand` holds those of the `whole` table's rows that are in memory.
    """
    loss = whole.scored.metric.loss_label
    own = [c for c in suite.checks if loss_label(c.metric or suite.metric) == loss]
    known = _Known(*_passing(own, suite, whole, at_hand), whole)
    harms = [
        KnownHarm(region.conditions, (check.id,))
        for region in report._worse_regions()
        if region.conditions and (check := known.describing(region))
    ]
    everywhere = next((r for r in report._worse_regions() if not r.conditions), None)
    has_overall_harm = everywhere is not None or report._is_worse_overall
    if has_overall_harm and (ids := known.overall(report, everywhere, harms)):
        harms.append(KnownHarm((), ids))
    by_id = {check.id: check for check in suite.checks}
    doubts, notes = after_acceptances(report.doubts, suite.accepted)
    notes += tuple(_note(harm, [by_id[i] for i in harm.check_ids]) for harm in harms)
    return replace(report, known_harms=tuple(harms), doubts=doubts, notes=(*notes, *report.notes))


def _passing(
    checks: Sequence[SavedCheck], suite: Suite, whole: Measurable, at_hand: Sample
) -> tuple[list[SavedCheck], list[SavedCheck]]:
    """Return the checks that pass, and those that do so only by accepting another harm."""
    whole.expect([check.conditions] for check in checks)
    passing, doubted = list[SavedCheck](), list[SavedCheck]()
    for check in checks:
        measure = whole.quick_measure(members(check, whole))
        if status_of(check, measure, suite.decision_policy, whole.scored.metric).status == "pass":
            is_other = other_harm(
                check, measure, whole, partial(harmed_parts, check, suite, at_hand)
            )
            (doubted if is_other else passing).append(check)
    return passing, doubted


@dataclass(frozen=True)
class _Known:
    passing: list[SavedCheck]
    doubted: list[SavedCheck]
    whole: Measurable

    def describing(self, region: RegionResult) -> SavedCheck | None:
        """Return a check that holds a finding's rows, and allows the harm in each part of them."""
        whole, inside = self.whole, self.whole.members(region.conditions)
        for checked in (whole.members(check.conditions) for check in self.doubted):
            if whole.count(inside & checked) >= _DESCRIBED * min(
                map(whole.count, [inside, checked])
            ):
                return None  # Another check on these rows cannot vouch for that harm.
        for check in (check for check in self.passing if check.conditions):
            checked = whole.members(check.conditions)
            if whole.count(inside & checked) < _DESCRIBED * whole.count(inside):
                continue
            beyond = whole.quick_measure(inside & ~checked)
            if self._allows(check, whole.quick_measure(inside), region, beyond):
                return check
        return None

    def overall(
        self, report: Comparison, finding: RegionResult | None, local: Sequence[KnownHarm]
    ) -> tuple[str, ...]:
        """Return the checks that account for a harm on all rows: one on those, or `local` ones."""
        region, parts = finding or report.all_rows, [report.remainder] if report.remainder else []
        for check in (check for check in self.passing if not check.conditions):
            if self._allows(check, region.validation, region, *parts):
                return (check.id,)
        if not local or self.whole.scored.metric.is_movement:
            return ()
        ids = tuple(dict.fromkeys(check_id for harm in local for check_id in harm.check_ids))
        rules = [c.conditions for c in self.passing if c.id in ids] + [h.conditions for h in local]
        rest = self.whole.quick_measure(self.whole.meeting_none(rules))
        return ids if rest.delta.sign <= 0 else ()

    def _allows(
        self, check: SavedCheck, own: Measure, region: RegionResult, *parts: Measure
    ) -> bool:
        """Return whether a finding is within a check's bounds, and no part is clearly beyond."""
        metric = self.whole.scored.metric
        most = most_in_a_part(check, metric, own.baseline_loss)
        wider = widened(replace(check, min_samples=1), metric, most, own.baseline_loss)
        observed, by_interval = CheckDecisionPolicy(), CheckDecisionPolicy("confidence")
        return status_of(wider, own, observed, metric).status == "pass" and all(
            status_of(wider, part, by_interval, metric).status != "fail"
            for part in [*parts, *(spot.validation for spot in region.hot_spots)]
        )


def _note(harm: KnownHarm, checks: Sequence[SavedCheck]) -> str:
    reasons = "; ".join(dict.fromkeys(check.reason for check in checks if check.reason))
    where = f"where {describe(harm.conditions)}" if harm.conditions else "on all rows"
    standing = f"Accepted ({reasons})" if reasons else "Known"
    return f"{standing}: the harm {where} is within the check {listed(c.name for c in checks)}."


def harmed_parts(check: SavedCheck, suite: Suite, sample: Sample) -> HarmedParts:
    """Search a check's rows for the parts that hold its harm.

    A narrower check that accepts a harm of its own answers for its rows.
    """
    sample = sample.with_metric(metric := check.metric or suite.metric)
    inside = sample.members(check.conditions)
    narrower = [
        other.conditions
        for other in suite.checks
        if accepted_harm(other)
        and (other.metric or suite.metric, other.severity) == (metric, "fail")
        and sample.count(sample.members(other.conditions)) < sample.count(inside)
    ]
    inside = inside & sample.meeting_none(narrower)
    rows = np.flatnonzero(inside if sample.weights is None else inside & (sample.weights > 0))
    if not len(rows):
        return HarmedParts({})
    with threads(2) as pool:
        searched = thinned(rows, _SEARCHED_ROWS)
        discovery = prepare(sample.scored, searched, ModelDiffConfig(), pool, with_units=True)
    worst = {}
    for cause in discovery.regressions():
        own = on_own_units(sample, cause.conditions)
        worst[cause.conditions] = own.quick_measure(inside & sample.members(cause.conditions))
    return HarmedParts(worst, outside_of(worst, check, sample) if worst else None)


def other_harm_doubts(
    suite: Suite, outcomes: Sequence[CheckOutcome], sample: Sample
) -> Iterator[Doubt]:
    """Yield a doubt for each check that passes only by accepting another harm than today's."""
    for check, outcome in zip(suite.checks, outcomes, strict=True):
        if outcome.status != "pass" or not needs_acceptance(check, today := outcome._measure):
            continue
        rows = sample.with_metric(check.metric or suite.metric)
        if difference := other_harm(check, today, rows, outcome._harmed_parts):
            yield Doubt(
                OTHER_HARM,
                f"Check {quoted(check.name)} passes only because a harm was accepted, and today's "
                f"of {short(today.delta.value)} looks like another: {difference}. Fix it, or "
                "accept the check's outcome again.",
                check.id,
            )
