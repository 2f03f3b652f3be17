"""Which of a comparison's harms and doubts a team has already accepted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from ..checks.check import SavedCheck
from ..checks.evaluation import members
from ..checks.policy import CheckDecisionPolicy
from ..checks.status import status_of
from ..checks.suite import Suite
from ..checks.tolerances import tolerance, widened
from ..doubts import after_acceptances
from ..inference.measurable import Measurable, Measure, union_of
from ..inference.result import RegionResult
from ..messages import listed
from ..metrics.catalog import find_metric, loss_label
from ..metrics.movement import Mismatch
from ..results.comparison import Comparison, KnownHarm
from ..rules.expressions import describe

_DESCRIBED = 0.8  # A check describes a finding if it holds this share of the finding's rows.
_UNEVEN = 1.25  # Part of an accepted harm may be this much larger than its mean, and no new harm.
Report = TypeVar("Report", bound=Comparison)


def with_known_checks(report: Report, suite: Suite, whole: Measurable) -> Report:
    """Return a report in which the suite's passing checks and acceptances are accounted for."""
    loss = whole.scored.metric.loss_label
    own = [c for c in suite.checks if loss_label(c.metric or suite.metric) == loss]
    known = _Known(_passing(own, suite, whole), whole)
    harms = [
        KnownHarm(region.conditions, (check.id,))
        for region in report._worse_regions()
        if region.conditions
        and (check := known.describing(region) or _allowing_disasters(region, suite, whole))
    ]
    everywhere = next((r for r in report._worse_regions() if not r.conditions), None)
    has_overall_harm = everywhere is not None or report._is_worse_overall
    if has_overall_harm and (ids := known.overall(report, everywhere, harms)):
        harms.append(KnownHarm((), ids))
    by_id = {check.id: check for check in suite.checks}
    doubts, notes = after_acceptances(report.doubts, suite.accepted)
    notes += tuple(_note(harm, [by_id[i] for i in harm.check_ids]) for harm in harms)
    return replace(report, known_harms=tuple(harms), doubts=doubts, notes=(*notes, *report.notes))


def _passing(checks: Sequence[SavedCheck], suite: Suite, whole: Measurable) -> list[SavedCheck]:
    whole.expect([check.conditions] for check in checks)
    policy, metric = suite.decision_policy, whole.scored.metric
    measures = (whole.measure(whole.part(members(check, whole))) for check in checks)
    pairs = zip(checks, measures, strict=True)
    return [c for c, measure in pairs if status_of(c, measure, policy, metric).status == "pass"]


def _allowing_disasters(region: RegionResult, suite: Suite, whole: Measurable) -> SavedCheck | None:
    """Return a passing check by which as many rows were accepted to be as far worse as these."""
    for check in suite.checks if region._far_shift is not None else ():
        metric, most = find_metric(check.metric or suite.metric), check.provenance.get("hot_spot")
        if isinstance(metric, Mismatch) and (region.effect.value or 0) <= _UNEVEN * (most or 0):
            rows = whole.with_metric(metric.name)
            holds_them = rows.part(rows.members(region.conditions)).tally.mean == 1
            if holds_them and _passing([check], suite, rows):
                return check
    return None


@dataclass(frozen=True)
class _Known:
    passing: list[SavedCheck]
    whole: Measurable

    def describing(self, region: RegionResult) -> SavedCheck | None:
        """Return a check that holds a finding's rows, and allows the harm in each part of them."""
        whole, inside = self.whole, self.whole.members(region.conditions)
        for check in (check for check in self.passing if check.conditions):
            checked = whole.members(check.conditions)
            if whole.count(inside & checked) < _DESCRIBED * whole.count(inside):
                continue
            beyond = whole.measure(whole.part(inside & ~checked))
            if self._allows(check, whole.measure(whole.part(inside)), region, beyond):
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
        rest = self.whole.part(~union_of(map(self.whole.members, rules)))
        return ids if self.whole.measure(rest).delta.sign <= 0 else ()

    def _allows(
        self, check: SavedCheck, own: Measure, region: RegionResult, *parts: Measure
    ) -> bool:
        """Return whether a finding is within a check's bounds, and no part is clearly beyond."""
        metric = self.whole.scored.metric
        usual = tolerance(check, metric, own.baseline_loss) or 0
        most = max(_UNEVEN * usual, check.provenance.get("hot_spot") or 0)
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
