"""Results as the front end's payload."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...checks.check import SavedCheck, check_of
from ...checks.status import slack
from ...data.storage import convert, from_json, plain, to_json
from ...inference.result import RegionResult, Step, measured_region
from ...inference.sample import Measure
from ...metrics.catalog import loss_label
from ...rules.conditions import Condition, Conditions
from ...rules.expressions import clauses, describe
from ...stats.estimate import Estimate
from ..checks import CAUTIONS, result_document, result_methods
from ..headline import badge
from ..methods import context, method_of, report_methods
from ..numbers import capitalised, percent
from ..regions import added_by, facts, stand_in
from ..report import agreement, rest
from . import payload
from .exports import check_code, stored_check

if TYPE_CHECKING:
    from ...reports.check_result import CheckEvaluationResult
    from ...reports.report import ModelDiffReport

_MOST_FEATURES = 500  # Offered for completion; any other can still be typed.


def key_of(conditions: Conditions) -> str:
    return to_json(plain(conditions), indent=None)


def conditions_in(key: str) -> Conditions:
    return tuple(convert(from_json(key), list[Condition]))


def pack_interval(estimate: Estimate) -> payload.Interval:
    method = "; ".join(filter(None, [method_of(estimate), estimate.reason, estimate.caution]))
    return payload.Interval(
        estimate.value, estimate.low, estimate.high, estimate.degenerate, method
    )


def pack_figures(measure: Measure) -> payload.Figures:
    return payload.Figures(
        rows=measure.rows,
        effective_rows=measure.effective_rows,
        share=measure.share,
        delta=pack_interval(measure.delta),
        contribution=measure.contribution,
        noise=measure.noise,
        slack=slack(measure.delta),
        broken=measure.broken,
        fixed=measure.fixed,
    )


def pack_slice(check: SavedCheck, measure: Measure, label: str = "") -> payload.Slice:
    return payload.Slice(
        id=check.id,
        key=key_of(check.conditions),
        description=check.description,
        label=label,
        stored=stored_check(check),
        code=check_code(check),
        figures=pack_figures(measure),
    )


@dataclass(frozen=True)
class RegionTree:
    """A region, with the `steps` of its tree and its own `measure` on the explorer's rows.

    `rows` names the rows of the region's own figures where they are others.
    """

    region: RegionResult
    steps: tuple[Step, ...]
    measure: Measure
    rows: str = ""

    @classmethod
    def of(cls, region: RegionResult) -> RegionTree:
        return cls(region, region.tree, region.validation)

    @property
    def uid(self) -> str:
        region = self.region
        return "/".join([region.origin, region.direction, check_of(region).id, region.name or ""])

    def inner_nodes(self) -> list[RegionResult]:
        return [measured_region(s.conditions, "exploratory", s.kept) for s in self.steps[:-1]]

    def parts(self) -> Iterator[RegionResult]:
        """Yield all that can be selected in the tree, but for its root."""
        yield self.region
        yield from self.inner_nodes()
        yield from self.region.hot_spots
        yield from self.region.alternatives


def pack_region(tree: RegionTree) -> payload.Region:
    region = tree.region

    def part(other: RegionResult, label: str) -> payload.Slice:
        measure = tree.measure if other is region else other.validation
        return pack_slice(check_of(other), measure, label)

    nodes = zip([*tree.inner_nodes(), region], clauses(region.conditions), tree.steps, strict=False)
    branches = [
        payload.Branch(part(node, describe(clause)), pack_figures(step.shut_out))
        for node, clause, step in nodes
    ]
    return payload.Region(
        uid=tree.uid,
        name=region.name,
        origin=region.origin,
        direction=region.direction,
        significant=region.significant,
        q_value=region.q_value,
        note=region.note,
        rows=tree.rows,
        figures=pack_figures(region.validation),
        facts=list(facts(region)),
        branches=branches or [payload.Branch(part(region, region.description), None)],
        hot_spots=[part(spot, added_by(region, spot)) for spot in region.hot_spots],
        alternatives=[
            part(other, f"{stand_in(region, other)} ({percent(other.overlap)} overlap)")
            for other in region.alternatives
        ],
    )


def report_overview(report: ModelDiffReport, features: Sequence[str] | None) -> payload.Overview:
    """Return a report's overview. `features` is None where its rows are not at hand."""
    others = [m for m in report.metrics.values() if m.name != report.loss.name]
    metrics = [
        payload.MetricRow(
            capitalised(m.label),
            pack_interval(m.baseline),
            pack_interval(m.candidate),
            pack_interval(m.difference),
            m.p_value,
            m.verdict,
        )
        for m in [report.loss, *others]
    ]
    verdict, tone = badge(report)
    cross_validated = "n_folds" in report.split
    return payload.Overview(
        kind="report",
        badge=verdict,
        tone=tone,
        headline=report.headline,
        context=context(report),
        loss=loss_label(report.metric),
        rows="rows" if cross_validated else "validation rows",
        cross_validated=cross_validated,
        confidence=report.loss.difference.confidence,
        significance=report.configuration["significance_level"],
        metrics=metrics,
        features=list(features or ())[:_MOST_FEATURES],
        rest=list(rest(report)),
        agreement=list(agreement(report)),
        doubts=[doubt.message for doubt in report.doubts],
        notes=list(report.notes),
        methods=report_methods(report),
        cautions=list(CAUTIONS),
    )


def listed_regions(report: ModelDiffReport) -> list[RegionResult]:
    return [*report.regression_regions, *report.improvement_regions, *report.segments]


def result_overview(result: CheckEvaluationResult, features: Sequence[str]) -> payload.Overview:
    document = result_document(result)
    return payload.Overview(
        kind="checks",
        badge=f"As evaluated: {document.badge.lower()}",
        tone=document.tone,
        headline=document.headline,
        context=document.context,
        loss=loss_label(result.metric),
        rows="rows",
        cross_validated=False,
        confidence=result.decision_policy.confidence_level,
        significance=1,
        metrics=[],
        features=list(features)[:_MOST_FEATURES],
        rest=[],
        agreement=[],
        doubts=[doubt.message for doubt in result.doubts],
        notes=list(result.notes),
        methods=result_methods(result),
        cautions=list(CAUTIONS),
    )
