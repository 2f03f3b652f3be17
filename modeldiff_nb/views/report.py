"""A comparison as a document."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..inference.reach import TYPICAL_SHARE
from ..inference.result import RegionResult
from ..inference.sample import Measure
from ..inference.stable import StableRegionResult
from ..metrics.catalog import loss_label
from ..metrics.estimation import MetricComparison
from ..metrics.rows import BINARY
from ..rules.expressions import describe, value_text
from .document import (
    Axis,
    Cell,
    Document,
    Row,
    Section,
    Tone,
    doubt_sections,
    estimate_cell,
    tone_of,
)
from .headline import badge, headline
from .methods import report_methods
from .numbers import (
    capitalised,
    counted,
    equals,
    interval,
    level,
    number,
    percent,
    point,
    probability,
    width_of,
    with_interval,
)

if TYPE_CHECKING:
    from ..reports.report import ModelDiffReport


def report_document(report: ModelDiffReport) -> Document:
    worse, better = report.regressions(True), report.improvements(True)
    axis = Axis(region.effect for region in [*worse, *better, *report.segments])
    confidence = level(report.loss.difference.confidence)
    delta = f"Δ {loss_label(report.metric)} ({confidence} CI)"

    def section(title: str, regions: Sequence[RegionResult], held_out: bool = True) -> Section:
        rows, tested = ("Validation rows", "q") if held_out else ("Rows", "Holm p")
        headers = ["Region", rows, delta, "Adds to mean", tested]
        return Section(title, headers, [_region_row(region, axis) for region in regions])

    return Document(
        *badge(report),
        headline(report),
        context(report),
        [
            *doubt_sections(report.doubts, report.notes),
            section("Where the candidate is worse", worse),
            section("Where the candidate is better", better),
            Section(
                "The other rows" if worse or better else "No findings", lines=list(rest(report))
            ),
            section("Declared segments, on all rows", report.segments, held_out=False),
            metrics_section(
                "Metrics on all rows", list(report.metrics.values()), list(agreement(report))
            ),
            Section("Methods and seeds", lines=report_methods(report), folded=True),
        ],
    )


def context(report: ModelDiffReport) -> str:
    """Return what was compared, and what of that was chosen for the user."""
    task, metric = (
        getattr(report, name).replace("_classification", " classification")
        + " (chosen from the data)" * (name in report.inferred)
        for name in ("task", "metric")
    )
    parts = [counted(report.sample_count, "weighted row" if report.weighted else "row"), task]
    if report.labels and report.task == BINARY:
        parts.append(f"positive label {report.labels[1]!r}")
    if report.thresholds:
        parts.append("thresholds {:g} and {:g}".format(*report.thresholds))
    return " · ".join([*parts, f"metric {metric}"])


def _region_row(region: RegionResult, axis: Axis) -> Row:
    tone: Tone = ("worse" if region.sign > 0 else "better") if region.significant else "neutral"
    name = Cell(region.name, region.description) if region.name else Cell(region.description)
    notes = list(facts(region))
    if region.origin == "segment":
        notes.insert(
            0, f"{capitalised(tone)}." if region.significant else f"Not confirmed: {region.note}."
        )
    notes += [
        f"Hot spot: {added_by(region, spot)} ({_fare(spot.validation)})."
        for spot in region.hot_spots
    ]
    notes += [
        f"Nearly the same rows ({percent(other.overlap)} overlap): {stand_in(region, other)}."
        for other in region.alternatives
    ]
    cells = [
        name,
        Cell(percent(region.validation_fraction), f"{region.validation_support:,}"),
        estimate_cell(region.effect, signed=True),
        Cell(number(region.contribution, signed=True)),
        Cell(probability(region.q_value)),
    ]
    return Row(cells, notes, axis.bar(region.effect, tone))


def added_by(region: RegionResult, part: RegionResult) -> str:
    """Return the conditions that a hot spot or an alternative has and its region lacks."""
    return describe([c for c in part.conditions if c not in region.conditions])


def stand_in(region: RegionResult, other: RegionResult) -> str:
    """Return how an alternative differs, such as `born ≤ 1964 in place of age`."""
    kept = {condition.feature for condition in other.conditions}
    replaced = {c.feature: None for c in region.conditions if c.feature not in kept}
    return f"{added_by(region, other)} in place of {', '.join(replaced)}"


def _fare(measure: Measure) -> str:
    return f"{percent(measure.share)} of rows, {with_interval(measure.delta, signed=True)}"


def facts(region: RegionResult) -> Iterator[str]:
    """Yield what there is to say of a region beyond its size and delta."""
    if region.validation_delta is None:
        return
    line = f"Mean loss {number(region.baseline_mean_loss)} → {number(region.candidate_mean_loss)}"
    if region.broken is not None:
        line += f"; {counted(region.broken, 'row')} broken, {region.fixed:,} fixed"
    if (contrast := region.contrast) and contrast.value is not None:
        line += f"; against the remaining rows {point(contrast, True)} ({interval(contrast, True)})"
    yield line + "."
    if region.outside and region.outside.rows < 0.95 * region.validation_support:
        yield f"Outside the other findings of its kind: {_fare(region.outside)}."
    if region.confusions:
        grown = (
            f"{c.actual!r} called {c.predicted!r} {c.baseline:,} → {c.candidate:,}"
            for c in region.confusions[:3]
        )
        yield f"Confusions that grew: {'; '.join(grown)}."
    if isinstance(region, StableRegionResult):
        yield from _stability(region)


def _stability(region: StableRegionResult) -> Iterator[str]:
    parts = [
        f"Found in {region.selected_resamples} of {region.total_resamples} repeats",
        f"same sign on {percent(region.sign_consistency)} of their left-out rows",
    ]
    if (deltas := region.discovery_delta_range) and (sizes := region.discovery_support_range):
        parts.append(f"delta {number(deltas[0], True)} to {number(deltas[1], True)}")
        if region.conditions:
            parts.append(" to ".join(f"{size:,}" for size in dict.fromkeys(sizes)) + " rows")
    parts += [
        f"{low.feature} cut at {value_text(low.value)}"
        + f" to {value_text(high.value)}" * (low != high)
        for low, high in region.threshold_ranges
    ]
    yield "; ".join(parts) + "."
    if region.triage != "unclassified":
        status = capitalised(region.triage.replace("_", " "))
        yield f"{status}: the known checks hold {percent(region.known_coverage)} of its rows."


def rest(report: ModelDiffReport) -> Iterator[str]:
    """Yield how the rows outside all findings fare, or what an empty search rules out."""
    regions = [*report.regression_regions, *report.improvement_regions]
    if (remainder := report.remainder) and remainder.rows:
        word = {1: "worse", -1: "better", 0: "not clearly different"}[remainder.delta.sign]
        yield f"Outside the regions named above, the candidate is {word}: {_fare(remainder)}."
    if not (report.search.shortage or any(r.conditions for r in report.regressions(True))):
        search, depth = report.search, report.configuration["max_depth"]
        yield (
            f"No region stands out as worse among rules of up to {counted(depth, 'condition')} on "
            f"{counted(len(search.features), 'feature')} that hold at least "
            f"{counted(search.fewest_rows, 'discovery row')}."
        )
        if search.detectable:
            yield (
                f"With this many rows, a region with {TYPICAL_SHARE:.0%} of them would usually "
                f"have been found if its {loss_label(report.metric)} had risen by about "
                f"{number(float(f'{search.detectable:.2g}'), width=search.detectable)} or more."
            )
    if unconfirmed := sum(not region.significant for region in regions):
        yield f"Validation did not confirm {counted(unconfirmed, 'region')} that the search found."


def agreement(report: ModelDiffReport) -> Iterator[str]:
    """Yield how often two classifiers disagree, and which is then right."""
    if (rate := report.disagreement_rate) is None or rate.value is None:
        return
    ends = f" ({percent(rate.low)} to {percent(rate.high)})" * (rate.low is not None)
    yield f"The models call {percent(rate.value)}{ends} of the rows differently."
    for test in (metric.test for metric in report.metrics.values()):
        if test and test.odds_ratio and test.odds_ratio.value is not None:
            yield (
                f"Rows broken for each row fixed: {with_interval(test.odds_ratio)} "
                f"(McNemar's odds ratio, {equals('p', test.p_value)})."
            )


def _tests_that_disagree(metrics: Sequence[MetricComparison]) -> Iterator[str]:
    for metric in metrics:
        is_clear, p_value = metric.verdict != "inconclusive", metric.p_value
        if p_value is not None and is_clear != (p_value <= 1 - metric.difference.confidence):
            yield (
                f"For {metric.label}, the interval {'excludes' if is_clear else 'includes'} zero "
                f"although {equals('p', p_value)}. The two methods differ this near the limit, and "
                "the verdict follows the interval, which also shows the size."
            )


def metrics_section(
    title: str, metrics: Sequence[MetricComparison], lines: Sequence[str], verdict: str = ""
) -> Section:
    """Return both models' metrics side by side. `verdict` overrules each metric's own."""
    if not verdict:
        lines = [*lines, *_tests_that_disagree(metrics)]
    rows = []
    for metric in metrics:
        said = verdict or metric.verdict
        width = min(filter(None, map(width_of, (metric.baseline, metric.candidate))), default=None)
        cells = [
            Cell(capitalised(metric.label)),
            estimate_cell(metric.baseline, width=width),
            estimate_cell(metric.candidate, width=width),
            estimate_cell(metric.difference, signed=True),
            Cell(probability(metric.p_value)),
            Cell("unclear") if said == "inconclusive" else Cell(said, tone=tone_of(said)),
        ]
        rows.append(Row(cells))
    return Section(
        title, ["Metric", "Baseline", "Candidate", "Difference", "p", "Verdict"], rows, lines
    )
