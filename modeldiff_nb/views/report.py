"""A comparison as a document."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..inference.retraining import WITHIN_NOISE
from ..metrics.catalog import find_metric, loss_label
from ..metrics.estimation import MetricComparison
from ..results.comparison import Changes, Comparison
from .changes import changes_rest, changes_sections
from .diagnosis import inputs_section
from .figures import change_of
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

_MOST_SEGMENTS = 12  # Of more, those that are not worse are folded away.


def report_document(report: Comparison) -> Document:
    sections = changes_sections(report) if isinstance(report, Changes) else _sections(report)
    advice = advice_on(report.overall_status, report.doubts)
    return Document(
        *badge(report), headline(report), context(report), sections, failures(report), advice
    )


def _sections(report: Comparison) -> list[Section]:
    worse, better = report.regressions(True), report.improvements(True)
    metric = find_metric(report.metric)
    noisy = [r for r in [*report.regressions(), *report.improvements()] if r.note == WITHIN_NOISE]
    axis = Axis(
        change_of(r.validation, metric) for r in [*worse, *better, *noisy, *report.segments]
    )
    shown, others = report.segments, []
    if len(shown) > _MOST_SEGMENTS:
        shown = [segment for segment in report.segments if segment.significant and segment.sign > 0]
        others = [segment for segment in report.segments if segment not in shown]
    return [
        *doubt_sections(report.doubts, report.notes),
        regions_section("Where the candidate is worse", worse, metric, axis),
        inputs_section(report),
        regions_section("Where the candidate is better", better, metric, axis),
        regions_section(f"Regions {WITHIN_NOISE}", noisy, metric, axis),
        Section("The other rows" if worse or better else "No findings", lines=list(rest(report))),
        regions_section("Declared segments, on all rows", shown, metric, axis),
        regions_section("Segments that are not worse", others, metric, axis, folded=True),
        metrics_section(
            "Metrics on all rows",
            list(report.metrics.values()),
            [*agreement(report), *reseeding_lines(report)],
        ),
        Section(
            "Methods and seeds",
            lines=report_methods(report),
            folded=True,
            brief=brief_methods(report),
        ),
    ]


def rest(report: Comparison) -> Iterator[str]:
    """Yield how the rows outside all findings fare, or what an empty search rules out."""
    if isinstance(report, Changes):
        yield from changes_rest(report)
        return
    regions, metric = (
        [*report.regression_regions, *report.improvement_regions],
        find_metric(report.metric),
    )
    if (remainder := report.remainder) and remainder.rows:
        word = {1: "worse", -1: "better", 0: "not clearly different"}[remainder.delta.sign]
        where = "In the validation rows that meet none of the findings' conditions"
        yield f"{where}, the candidate is {word}: {fare(remainder, metric)}."
    yield from reach_lines(report, metric)
    if unconfirmed := sum(not r.significant and r.note != WITHIN_NOISE for r in regions):
        yield f"Validation did not confirm {counted(unconfirmed, 'region')} that the search found."


def reseeding_lines(report: Comparison) -> Iterator[str]:
    if found := report.reseeding:
        yield (
            f"Reseeding alone changes the {loss_label(report.metric)} by {number(found.low, True)} "
            f"to {number(found.high, True)}. This table's verdicts do not allow for that."
        )


def agreement(report: Comparison) -> Iterator[str]:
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
            Cell(
                capitalised(metric.label),
                "" if metric.ideal is None else f"ideally {number(metric.ideal)}",
            ),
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
