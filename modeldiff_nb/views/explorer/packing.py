"""Results as the front end's payload."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...checks.check import SavedCheck, check_of
from ...checks.tolerances import relative_base
from ...data.predictions.scored import Scored
from ...exploration.curves import why_no_calibration
from ...inference.measurable import Measure
from ...inference.result import RegionResult, Step, measured_region
from ...inference.retraining import WITHIN_NOISE
from ...metrics.base import Metric
from ...metrics.catalog import METRICS, find_metric, is_computable
from ...metrics.rows import PRECOMPUTED
from ...results.checks import CheckResults
from ...results.comparison import Changes, Comparison
from ...rules.conditions import Condition, Conditions
from ...rules.expressions import clauses, describe
from ...storage.strict_json import convert, from_json, plain, to_json
from ..changes import flip_lines
from ..checks import result_document, result_methods
from ..diagnosis import diagnosis_facts, inputs_section
from ..formats.document import Section
from ..formats.numbers import percent
from ..headline import badge, headline
from ..methods import context, report_methods
from ..regions import added_by, facts, stand_in
from ..report import agreement, reseeding_lines, rest
from . import payload
from .exports import check_code, stored_check
from .figures import pack_bounds, pack_figures, pack_metric, pack_metric_row
from .intervals import Intervals

_NEED_PARAMETERS = ("cost", "pinball", "mismatch_rate")


def key_of(conditions: Conditions) -> str:
    return to_json(plain(conditions), indent=None)


def conditions_in(key: str) -> Conditions:
    return tuple(convert(from_json(key), list[Condition]))


def noise_basis(check: SavedCheck, measure: Measure) -> tuple[float | None, float | None]:
    """Return a slice's noise and baseline loss: those saved with the check, or else measured.

    The saved ones are what `with_suggested_tolerances` goes by.
    """
    saved = check.provenance
    if saved.get("noise") is None:
        return measure.noise, measure.baseline_loss
    return saved["noise"], saved.get("baseline_loss", measure.baseline_loss)


def pack_losses(check: SavedCheck, measure: Measure, metric: Metric) -> payload.Losses:
    noise, usual_baseline = noise_basis(check, measure)
    candidate = payload.Bounds(measure.candidate_loss, None, None, False)
    return payload.Losses(
        effective_rows=measure.effective_rows,
        baseline=measure.baseline_loss,
        delta=pack_bounds(measure.delta),
        candidate=pack_bounds(measure.candidate) if measure.candidate else candidate,
        noise=noise,
        candidate_noise=measure.candidate_noise,
        base=relative_base(check, metric, measure.baseline_loss),
        usual_base=relative_base(check, metric, usual_baseline),
    )


def pack_slice(
    check: SavedCheck, measure: Measure, metric: Metric, label: str = "", sampled: bool = False
) -> payload.Slice:
    return payload.Slice(
        id=check.id,
        key=key_of(check.conditions),
        name=check.name,
        description=check.description,
        terms=" and ".join(describe([condition]) for condition in check.conditions),
        label=label,
        stored=stored_check(check),
        code=check_code(check),
        features=[condition.feature for condition in check.conditions],
        sampled=sampled,
        figures=pack_figures(measure, metric),
        losses=pack_losses(check, measure, metric),
    )


@dataclass(frozen=True)
class RegionTree:
    """A region, with the `steps` of its tree and its own `measure` on the explorer's rows.

    `rows` names the rows of the region's own figures where they are others, and `tree_rows`
    those of its steps. `other_metric` is
    set where it was measured again, in another metric than the one that found it. The tree is
    `sampled` if it is on the sample of a table that lies in an engine.
    """

    region: RegionResult
    steps: tuple[Step, ...]
    measure: Measure
    rows: str = ""
    other_metric: str | None = None
    sampled: bool = False
    tree_rows: str = ""

    @classmethod
    def of(cls, region: RegionResult, sampled: bool = False) -> RegionTree:
        return cls(region, region.tree, region.validation, sampled=sampled)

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


def check_under(region: RegionResult, other_metric: str | None) -> SavedCheck:
    """Return a check on a region that was measured in the suite's metric, or else in the other."""
    if other_metric and region.name:
        name = f"{region.name} ({find_metric(other_metric).label})"
        return check_of(region, metric=other_metric, name=name)
    return check_of(region, metric=other_metric)


def pack_region(tree: RegionTree, metric: Metric, intervals: Intervals) -> payload.Region:
    region = tree.region

    def part(other: RegionResult, label: str) -> payload.Slice:
        measure = tree.measure if other is region else other.validation
        check = check_under(other, tree.other_metric)
        return pack_slice(check, intervals.of(measure), metric, label, tree.sampled)

    nodes = zip([*tree.inner_nodes(), region], clauses(region.conditions), tree.steps, strict=False)
    branches = [
        payload.Branch(
            part(node, describe(clause)), pack_figures(intervals.of(step.shut_out), metric)
        )
        for node, clause, step in nodes
    ]
    diagnosis = list(diagnosis_facts(region))
    return payload.Region(
        uid=tree.uid,
        name=region.name,
        origin=region.origin,
        direction=region.direction,
        significant=region.significant,
        q_value=region.q_value,
        note=region.note,
        within_noise=region.note == WITHIN_NOISE,
        rows=tree.rows,
        tree_rows=tree.tree_rows,
        figures=pack_figures(region.validation, metric),
        suspect=diagnosis[0] if region.suspect else None,
        onset=diagnosis[-1] if region.since else None,
        facts=[] if tree.other_metric else [f for f in facts(region) if f not in diagnosis],
        branches=branches or [payload.Branch(part(region, region.description), None)],
        hot_spots=[part(spot, added_by(region, spot)) for spot in region.hot_spots],
        alternatives=[
            part(other, f"{stand_in(region, other)} ({percent(other.overlap)} overlap)")
            for other in region.alternatives
        ],
    )


def metric_choices(chosen: Metric, scored: Scored | None, in_use: Sequence[str]) -> list[Metric]:
    """Return the chosen metric, those `in_use` by checks, and any other that these rows allow."""
    if scored is None or scored.spec.task == PRECOMPUTED:
        return [chosen]
    usual = [
        metric
        for metric in METRICS.values()
        if scored.spec.task in metric.tasks
        and is_computable(metric, scored.pair)
        and metric.is_movement == chosen.is_movement
        and metric.name not in _NEED_PARAMETERS
    ]
    return list({m.name: m for m in [chosen, *map(find_metric, in_use), *usual]}.values())


def report_overview(report: Comparison, scored: Scored | None) -> payload.Overview:
    """Return a report's overview. `scored` is None where its rows are not at hand."""
    chosen = find_metric(report.metric)
    first = report.metrics.get(chosen.name, report.loss)
    metrics = [first, *(row for row in report.metrics.values() if row is not first)]
    verdict, tone = badge(report)
    cross_validated = "n_folds" in report.split
    return payload.Overview(
        kind="report",
        badge=verdict,
        tone=tone,
        headline=headline(report),
        context=context(report),
        metric=pack_metric(chosen),
        choices=[pack_metric(metric) for metric in metric_choices(chosen, scored, ())],
        has_curves=scored is not None and not why_no_calibration(scored),
        rows=chosen.rows if cross_validated else f"validation {chosen.rows}",
        rows_by_count=_rows_by_count(report, chosen.rows),
        sampled=report._is_sampled,
        cross_validated=cross_validated,
        confidence=report.loss.difference.confidence,
        significance=report.configuration["significance_level"],
        metrics=[pack_metric_row(row, chosen) for row in metrics],
        features=scored.table.features if scored else [],
        inputs=_pack_section(inputs_section(report)),
        rest=list(rest(report)),
        agreement=list(flip_lines(report.flips))
        if isinstance(report, Changes)
        else [*agreement(report), *reseeding_lines(report)],
        reseeded=report.reseeding is not None,
        suggests=scored is not None and not report.is_worse_anywhere,
        notes=list(report.notes),
        methods=report_methods(
            report, trees_resampled=scored is not None and not report._is_sampled
        ),
    )


def _pack_section(section: Section) -> payload.Section | None:
    rows = [[cell.text for cell in row.cells] for row in section.rows]
    packed = payload.Section(section.title, list(section.headers), rows, list(section.lines))
    return packed if rows or section.lines else None


def _rows_by_count(report: Comparison, rows: str) -> dict[str, str]:
    names = {report.sample_count: rows}
    if report._is_sampled and (sampled := report.sampled_count):
        names |= {sampled: f"sampled {rows}", sampled - report.discovery_count: ""}
    names |= {report.all_rows.validation_support: ""}
    return {str(count): name for count, name in names.items()}


def result_overview(result: CheckResults, scored: Scored) -> payload.Overview:
    document, chosen = result_document(result), find_metric(result.metric)
    in_use = [check.metric for check in result.suite.checks if check.metric]
    return payload.Overview(
        kind="checks",
        badge=f"As evaluated: {document.badge.lower()}",
        tone=document.tone,
        headline=document.headline,
        context=document.context,
        metric=pack_metric(chosen),
        choices=[pack_metric(metric) for metric in metric_choices(chosen, scored, in_use)],
        has_curves=not why_no_calibration(scored),
        rows=chosen.rows,
        rows_by_count={str(count): "" for count in (result.sample_count, len(scored.y))},
        sampled=result._is_sampled,
        cross_validated=False,
        confidence=result.decision_policy.confidence_level,
        significance=1,
        metrics=[],
        features=list(scored.table.names),
        inputs=None,
        rest=[],
        agreement=[],
        reseeded=False,
        suggests=False,
        notes=list(result.notes),
        methods=result_methods(result),
    )
