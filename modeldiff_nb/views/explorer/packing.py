"""Results as the front end's payload."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from ...analysis.comparison import Comparison
from ...checks.check import SavedCheck, check_of, fits_first_format
from ...checks.evaluation import Evaluation, slack
from ...checks.policy import headroom, margin
from ...checks.suite import Suite
from ...data.losses import loss_label
from ...data.storage import convert, from_json, plain, to_json
from ...inference.result import RegionResult, Step, measured_region
from ...inference.sample import Measure
from ...rules.conditions import Condition, Conditions
from ...rules.expressions import clauses, describe
from ...stats.estimate import Estimate
from ..checks import CAUTIONS, result_document, result_methods, suite_methods
from ..headline import badge, headline
from ..methods import method_of, report_methods
from ..numbers import capitalised, percent
from ..report import added_by, agreement, context, facts, rest, stand_in
from . import payload

_MOST_FEATURES = 500  # Offered for completion; any other can still be typed.
_SPARE_CHECKS = 60
_TAIL_STEP, _TAIL_END = 0.025, 5


def key_of(conditions: Conditions) -> str:
    return to_json(plain(conditions), indent=None)


def conditions_in(key: str) -> Conditions:
    return tuple(convert(from_json(key), list[Condition]))


def pack_interval(estimate: Estimate) -> payload.Interval:
    method = "; ".join(filter(None, [method_of(estimate), estimate.reason, estimate.caution]))
    return payload.Interval(
        estimate.value, estimate.low, estimate.high, estimate.degenerate, method
    )


def _figures(m: Measure) -> payload.Figures:
    delta = pack_interval(m.delta)
    return payload.Figures(
        m.rows, m.share, delta, m.contribution, m.noise, slack(m), m.broken, m.fixed
    )


def _slice(check: SavedCheck, measure: Measure, label: str = "") -> payload.Slice:
    return payload.Slice(
        id=check.id,
        key=key_of(check.conditions),
        code=repr(list(check.conditions)),
        description=check.description,
        label=label,
        fits_first_format=fits_first_format(check.conditions),
        provenance=check.provenance,
        figures=_figures(measure),
    )


def step_region(step: Step) -> RegionResult:
    """Return an inner node of a condition tree as a region of its own."""
    return measured_region(step.conditions, "exploratory", step.kept)


def parts_of(region: RegionResult) -> Iterator[RegionResult]:
    """Yield a region and all that can be selected in its tree, but for the root."""
    yield region
    yield from map(step_region, region.tree[:-1])
    yield from region.hot_spots
    yield from region.alternatives


def uid_of(region: RegionResult) -> str:
    return "/".join([region.origin, region.direction, check_of(region).id, region.name or ""])


def pack_region(region: RegionResult) -> payload.Region:
    def part(other: RegionResult, label: str = "") -> payload.Slice:
        return _slice(check_of(other), other.validation, label)

    levels = [
        payload.Level(
            describe(clause),
            None if step is region.tree[-1] else part(step_region(step)),
            _figures(step.shut_out),
        )
        for clause, step in zip(clauses(region.conditions), region.tree, strict=False)
    ]
    related = [region, *region.hot_spots, *region.alternatives]
    return payload.Region(
        uid=uid_of(region),
        slice=part(region),
        as_check=_slice(check_of(region), region.held_out) if region.held_out else None,
        name=region.name,
        origin=region.origin,
        direction=region.direction,
        significant=region.significant,
        q_value=region.q_value,
        note=region.note,
        features=list({c.feature: None for other in related for c in other.conditions}),
        facts=list(facts(region)),
        levels=levels,
        hot_spots=[part(spot, added_by(region, spot)) for spot in region.hot_spots],
        alternatives=[
            part(other, f"{stand_in(region, other)} ({percent(other.overlap)} overlap)")
            for other in region.alternatives
        ],
    )


def pack_check(check: SavedCheck, measure: Measure, drift: str | None) -> payload.Check:
    settings = check.name, check.max_loss_increase, check.min_samples
    return payload.Check(_slice(check, measure), *settings, drift)


def unpack_check(item: payload.Check) -> SavedCheck:
    conditions, provenance = conditions_in(item.slice.key), item.slice.provenance
    return SavedCheck(
        item.slice.id, item.name, conditions, item.tolerance, item.min_samples, provenance
    )


def pack_gate(suite: Suite, intervals: dict[str, Estimate]) -> payload.Gate:
    policy, empty = suite.decision_policy, replace(suite, checks=())
    counts = range(len(suite.checks) + _SPARE_CHECKS)
    settings = {k: v for k, v in empty.to_dict().items() if k not in ("schema_version", "checks")}
    default = Suite(suite.task, suite.metric)
    names = "threshold", "epsilon", "decision_policy", "labels", "weighted", "slice_on_target"
    changed = [name for name in names if getattr(suite, name) != getattr(default, name)]
    return payload.Gate(
        by_interval=policy.method == "confidence",
        margins=[margin(policy, count) for count in counts],
        headrooms=[headroom(policy, count) for count in counts],
        tail=ndtr(-np.arange(0, _TAIL_END, _TAIL_STEP)).round(7).tolist(),
        tail_step=_TAIL_STEP,
        intervals={check_id: pack_interval(estimate) for check_id, estimate in intervals.items()},
        version=empty.schema_version,
        settings=to_json(settings, indent=None),
        code=[f"{name}={getattr(suite, name)!r}" for name in ("task", "metric", *changed)],
        methods=suite_methods(suite),
    )


def report_overview(report: Comparison, features: Sequence[str] | None) -> payload.Overview:
    """Return a report's overview. `features` is None where its rows are not at hand."""
    others = [m for m in report.metrics.values() if m.name != report.loss.name]
    metrics = [
        payload.Metric(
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
    return payload.Overview(
        kind="report",
        live=features is not None,
        badge=verdict,
        tone=tone,
        headline=headline(report),
        context=context(report),
        loss=loss_label(report.metric),
        rows="rows" if "n_folds" in report.split else "validation rows",
        confidence=report.loss.difference.confidence,
        significance=report.configuration["significance_level"],
        root=pack_region(report.all_rows),
        regions=[pack_region(region) for region in listed_regions(report)],
        metrics=metrics,
        features=list(features or ())[:_MOST_FEATURES],
        rest=list(rest(report)),
        agreement=list(agreement(report)),
        warnings=report.warnings,
        methods=report_methods(report),
        cautions=list(CAUTIONS),
    )


def listed_regions(report: Comparison) -> list[RegionResult]:
    return [*report.regression_regions, *report.improvement_regions, *report.segments]


def result_overview(
    result: Evaluation, root: RegionResult, regions: list[RegionResult], features: Sequence[str]
) -> payload.Overview:
    document = result_document(result)
    return payload.Overview(
        kind="checks",
        live=True,
        badge=f"As evaluated: {document.badge.lower()}",
        tone=document.tone,
        headline=document.headline,
        context=document.context,
        loss=loss_label(result.metric),
        rows="rows",
        confidence=root.effect.confidence,
        significance=1,
        root=pack_region(root),
        regions=[pack_region(region) for region in regions],
        metrics=[],
        features=list(features)[:_MOST_FEATURES],
        rest=[],
        agreement=[],
        warnings=[],
        methods=result_methods(result),
        cautions=list(CAUTIONS),
    )
