"""A comparison as a document."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..inference.result import RegionResult
from ..inference.retraining import WITHIN_NOISE
from ..metrics.catalog import find_metric, loss_label
from ..metrics.estimation import MetricComparison
from ..metrics.families.calibration import MEAN_PREDICTION
from ..results.comparison import Changes, Comparison
from .changes import changes_rest, flip_lines
from .diagnosis import inputs_section
from .formats.document import (
    Axis,
    Cell,
    Document,
    Row,
    Section,
    advice_on,
    doubt_sections,
    estimate_cell,
    tone_of,
)
from .formats.numbers import (
    NOTHING,
    capitalised,
    counted,
    equals,
    number,
    percent_and_ends,
    probability,
    width_of,
    with_interval,
)
from .headline import badge, failures, headline
from .methods import brief_methods, context, report_methods
from .reach import reach_lines
from .regions import fare, regions_section
from .rows import RowNames, explanations, the

_MOST_SEGMENTS = 12  # Of more, those that are not worse are folded away.


def report_document(report: Comparison) -> Document:
    metric, names = find_metric(report.metric), RowNames.of(report)
    tables, segments = _region_tables(report), report.segments
    listed = [region for found in tables.values() for region in found]
    axis = Axis(metric.figure_change(region.validation.delta) for region in [*listed, *segments])
    table = partial(regions_section, metric=metric, axis=axis, names=names)
    findings = [table(title, found) for title, found in tables.items() if found]
    used = [*map(names.of_region, listed), *([names.judged] if report.remainder else [])]
    is_few = len(segments) <= _MOST_SEGMENTS
    shown = [s for s in segments if is_few or s._is_harm]
    methods = report_methods(report)
    sections = [
        *doubt_sections(report.doubts, report.notes),
        *(replace(first, lines=explanations(report, used)) for first in findings[:1]),
        inputs_section(report),
        *findings[1:],
        Section(_title_of_rest(report, names.noun), lines=[*rest(report)]),
        table(f"Declared segments, on all {names.noun}", shown),
        replace(table("The other segments", [s for s in segments if s not in shown]), folded=True),
        overall_section(report),
        Section("Methods and seeds", lines=methods, folded=True, brief=brief_methods(report)),
    ]
    advice = advice_on(report.overall_status, report.doubts, metric.is_movement)
    return Document(
        *badge(report), headline(report), context(report), sections, failures(report), advice
    )


def _title_of_rest(report: Comparison, noun: str) -> str:
    if report.remainder:
        return f"The other {noun}"
    return "Single regions" if any(r.significant for r in _discovered(report)) else "No findings"


def _discovered(report: Comparison) -> list[RegionResult]:
    return [*report.regression_regions, *report.improvement_regions]


def _region_tables(report: Comparison) -> dict[str, list[RegionResult]]:
    noise = {f"Regions {WITHIN_NOISE}": [r for r in _discovered(report) if r.note == WITHIN_NOISE]}
    if isinstance(report, Changes):
        return {"Where predictions moved most": report.regressions(True), **noise}
    return {
        "Where the candidate is worse": report.regressions(True),
        "Where the candidate is better": report.improvements(True),
        **noise,
    }


def overall_section(report: Comparison) -> Section:
    """Return the table of every metric on all rows."""
    noun, metrics = find_metric(report.metric).rows, list(report.metrics.values())
    if not isinstance(report, Changes):
        lines = [*_agreement(report), *_reseeding_lines(report)]
        lines += _tests_that_disagree(metrics)
        return metrics_section(f"Metrics on all {noun}", metrics, lines)
    rows = []
    for row in metrics:
        is_mean = row.name == MEAN_PREDICTION.name
        own = (
            estimate_cell(e) if is_mean else Cell(NOTHING) for e in (row.baseline, row.candidate)
        )
        change = estimate_cell(row.difference, signed=is_mean)
        rows.append(Row([Cell(capitalised(row.label)), *own, change]))
    headers = ["Figure", "Baseline", "Candidate", "Change"]
    return Section(f"On all {noun}", headers, rows, list(flip_lines(report.flips)))


def rest(report: Comparison) -> Iterator[str]:
    """Yield how the rows outside all findings fare, or what an empty search rules out."""
    if isinstance(report, Changes):
        yield from changes_rest(report)
        return
    regions, metric = _discovered(report), find_metric(report.metric)
    if (remainder := report.remainder) and remainder.rows:
        word = {1: "worse", -1: "better", 0: "not clearly different"}[remainder.delta.sign]
        where = f"In {the(RowNames.of(report).judged)} that meet none of the findings' conditions"
        yield f"{where}, the candidate is {word}: {fare(remainder, metric)}."
    yield from reach_lines(report, metric)
    if unconfirmed := sum(not r.significant and r.note != WITHIN_NOISE for r in regions):
        yield f"Validation did not confirm {counted(unconfirmed, 'region')} that the search found."


def _reseeding_lines(report: Comparison) -> Iterator[str]:
    if found := report.reseeding:
        yield (
            f"Reseeding alone changes the {loss_label(report.metric)} by {number(found.low, True)} "
            f"to {number(found.high, True)}. This table's verdicts do not allow for that."
        )


def _agreement(report: Comparison) -> Iterator[str]:
    """Yield how often two classifiers disagree, and which is then right."""
    if (rate := report.disagreement_rate) is None or rate.value is None:
        return
    share, ends = percent_and_ends(rate)
    yield f"The models predict different labels for {share} ({ends}) of the rows."
    for test in (metric.test for metric in report.metrics.values()):
        if test and test.odds_ratio and test.odds_ratio.value is not None:
            yield (
                f"Rows broken for each row fixed: {with_interval(test.odds_ratio)} "
                f"(McNemar's odds ratio, {equals('p', test.p_value)})."
            )


def _tests_that_disagree(metrics: Sequence[MetricComparison]) -> Iterator[str]:
    for metric in metrics:
        is_clear, p_value = metric.verdict != "inconclusive", metric.p_value
        if (
            metric.ideal is None
            and p_value is not None
            and is_clear != (p_value <= 1 - metric.difference.confidence)
        ):
            yield (
                f"For {metric.label}, the interval {'excludes' if is_clear else 'includes'} zero "
                f"although {equals('p', p_value)}. The two methods differ this near the limit, and "
                "the verdict follows the interval, which also shows the size."
            )


def verdict_of(metric: MetricComparison, overruled: str = "") -> str:
    if (verdict := overruled or metric.verdict) != "inconclusive":
        return verdict
    return "same" if metric.difference.degenerate and not metric.difference.value else "unclear"


def metrics_section(
    title: str, metrics: Sequence[MetricComparison], lines: Sequence[str], verdict: str = ""
) -> Section:
    """Return both models' metrics side by side. `verdict` overrules each metric's own."""
    rows = []
    for metric in metrics:
        said = verdict_of(metric, verdict)
        width = min(filter(None, map(width_of, (metric.baseline, metric.candidate))), default=None)
        ideal = "" if metric.ideal is None else f"ideally {number(metric.ideal)}"
        cells = [
            Cell(capitalised(metric.label), ideal),
            estimate_cell(metric.baseline, width=width),
            estimate_cell(metric.candidate, width=width),
            estimate_cell(metric.difference, signed=True),
            Cell(probability(metric.p_value)),
            Cell(said) if said in ("unclear", "same") else Cell(said, tone=tone_of(said)),
        ]
        rows.append(Row(cells))
    return Section(
        title, ["Metric", "Baseline", "Candidate", "Difference", "p", "Verdict"], rows, lines
    )
