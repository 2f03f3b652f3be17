"""The three sentences from which a reader knows whether to ship: overall, where, and any doubt."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ..doubts import DOUBT_KINDS, Doubt
from ..inference.measurable import Measure
from ..inference.result import RegionResult
from ..inference.retraining import WITHIN_NOISE
from ..messages import kept_in_order, quoted, short
from ..metrics.base import Metric
from ..metrics.catalog import find_metric
from ..metrics.estimation import MetricComparison
from ..results.comparison import Changes, Comparison
from ..rules.expressions import describe
from .changes import changes_headline
from .diagnosis import on_all_rows, since_clause, suspect_clause
from .figures import from_to, move_of, relative_with_interval
from .formats.document import Tone, tone_of
from .formats.numbers import capitalised, counted, percent, row_noun, with_interval
from .reach import reach_sentence

_OPENINGS = {
    "better": "Better",
    "worse": "Worse",
    "equivalent": "Equivalent",
    "inconclusive": "No clear difference",
}
_MOST_DOUBTS = 3


def opening(verdict: str, metric: MetricComparison, scope: str = "") -> str:
    """Return such as `Better (MAE 3.1 → 2.4: −0.7, 95% CI −0.9 to −0.5)`."""
    figures = from_to(metric.baseline.value, metric.candidate.value)
    gap = with_interval(metric.difference, True)
    return f"{_OPENINGS[verdict]}{scope} ({metric.label} {figures}: {gap})"


def headline(report: Comparison) -> str:
    if report._saved_headline:  # A reopened report keeps its own words.
        return report._saved_headline
    if report.identical:
        rows = counted(report.sample_count, row_noun(report.task))
        result = f"No difference: the two models' predictions are the same on all {rows}."
    elif isinstance(report, Changes):
        result = changes_headline(report)
    else:
        metric = find_metric(report.metric)
        where = _harms(report, metric) or reach_sentence(report, metric)
        result = f"{overall_sentence(report, metric)} {where}"
    return result + limit_sentence(report) + doubt_sentence(report.doubts)


def limit_sentence(report: Comparison) -> str:
    """Return how the overall change stands to the command's limit, led by a space."""
    if (limit := report.overall_limit) is None:
        return ""
    change = short(report.loss.difference.value, signed=True)
    side = "above" if report._is_over_limit else "within"
    return f" The overall {report.loss.label} changed by {change}, {side} the limit {limit.most:g}."


def doubt_sentence(doubts: Sequence[Doubt]) -> str:
    """Return the sentence that follows a headline with doubts, led by a space."""
    causes = list({d.summary or DOUBT_KINDS.get(d.kind, d.kind): None for d in doubts})
    if len(causes) > _MOST_DOUBTS:
        causes[_MOST_DOUBTS:] = [f"and {len(causes) - _MOST_DOUBTS} more"]
    return f" In doubt: {'; '.join(causes)}." if causes else ""


def badge(report: Comparison) -> tuple[str, Tone]:
    """Return the gate's status in two or three words. Only a failure has the tone "worse"."""
    status, is_movement = report.overall_status, isinstance(report, Changes)
    if status == "inconclusive":
        return "Too little data" if report.search.shortage else "In doubt", "caution"
    if report._is_over_limit:
        return "Over the limit", "worse"
    if status == "pass" and report.is_worse_anywhere:
        return "Within the limit", "neutral"
    if status == "fail" and is_movement:
        is_local = all(region.conditions for region in report._worse_regions())
        return "Moved in places" if is_local else "Moved", "worse"
    if status == "fail":
        return "Worse" if report.verdict == "worse" else "Worse in places", "worse"
    if report.known_harms:
        return "Known harm only", "neutral"
    if report.identical:
        return "Identical", "neutral"
    if is_movement:
        is_uneven = any(region.note == WITHIN_NOISE for region in report._listed_regions)
        return capitalised(WITHIN_NOISE) if is_uneven else "Moved evenly", "neutral"
    return _OPENINGS[report.verdict], tone_of(report.verdict)


def failures(report: Comparison) -> list[str]:
    """Return each harm and each doubt that keeps a report from passing, in a few words."""
    metric = find_metric(report.metric)
    harms = [
        f"{kept_in_order(r.name or r.description)}: {_size(r.validation, metric)}"
        for r in report._worse_regions()
        if report._fails_on_harm
    ]
    harms += [limit_sentence(report).strip()] if report._is_over_limit else []
    return [*harms, *map(str, report.doubts if report.strict else ())]


def is_retraining_noise(report: Comparison) -> bool:
    """Return whether the overall change is clear on these rows, but reseeding explains it."""
    return report.verdict == "inconclusive" and report.loss.verdict != report.verdict


def overall_sentence(report: Comparison, metric: Metric) -> str:
    row = report.metrics.get(metric.name, report.loss)
    figures = from_to(row.baseline.value, row.candidate.value, metric.is_rate)
    change = with_interval(row.difference, signed=True)
    if report.relative_change is not None:
        change = relative_with_interval(report.relative_change)
    within = f", within the margin of {report.margin:.3g}" if report.verdict == "equivalent" else ""
    if is_retraining_noise(report):
        within = f", {WITHIN_NOISE}"
    return f"{_OPENINGS[report.verdict]} overall{within}: {row.label} {figures} ({change})."


def _harms(report: Comparison, metric: Metric) -> str | None:
    """Return the sentence on where the candidate is worse, if it is anywhere."""
    worse = [r for r in report._listed_regions if r._is_harm]
    new = [region for region in worse if not report._is_known(region.conditions)]
    findings = [region for region in new if region.origin != "segment"]
    segments = [region for region in new if region.origin == "segment"]
    everywhere = next((region for region in findings if not region.conditions), None)
    named = [region for region in findings if region.conditions]
    if everywhere is not None:  # A region that only shares the general harm is no lead.
        named = [region for region in named if not region.contrast or region.contrast.sign > 0]
    named += sorted(segments, key=lambda segment: -segment.stake)
    if named:
        # A segment with a finding's rule takes its place, so that the user's own name is shown.
        first, *others = {region.conditions: region for region in named}.values()
        kinds = Counter("segment" if other.name else "more region" for other in others)
        further = [counted(count, kind) for kind, count in kinds.items()]
        if len(others) == 1 and others[0].name:
            further = [f"the segment {quoted(others[0].name)}"]
        further += [f"the remaining {metric.rows}"] if everywhere else []
        also = f"; also in {' and '.join(further)}" if further else ""
        also = suspect_clause(first) + also
        if first._far_shift is not None:
            return f"{first.description}: {move_of(first.validation, metric)}{also}."
        return f"Worse {_place(first)}: {_size(first.validation, metric)}{also}."
    if everywhere is not None:
        return on_all_rows(_everywhere(report, everywhere, metric), everywhere)
    if report.known_harms and not report.is_worse_anywhere:
        places = (describe(harm.conditions) for harm in report.known_harms)
        return f"Worse only within the known checks: {'; '.join(places)}."
    if report.remainder and report._is_worse_outside_findings:
        return f"Worse outside its improvements: {_size(report.remainder, metric)}."
    return "No single region is confirmed as worse." if report.verdict == "worse" else None


def _everywhere(report: Comparison, region: RegionResult, metric: Metric) -> str:
    figures, is_later = move_of(region.validation, metric), report.split["strategy"] == "time"
    noun = metric.rows
    rows = f"the later {noun}" if is_later else f"the {noun} that were held out from the search"
    if report.verdict != "worse":
        return f"Worse on {rows} alone: {figures}; the verdict follows all {noun}, which are more."
    if is_later:
        return f"Worse across {rows}: {figures}."
    return "No single region was found to account for the harm."


def _place(region: RegionResult) -> str:
    if region.name and region.name != region.description:
        return f"in the segment {quoted(region.name)}{since_clause(region)}"
    return f"where {region.description}{since_clause(region)}"


def _size(measure: Measure, metric: Metric) -> str:
    return f"{move_of(measure, metric)} on {percent(measure.share)} of {metric.rows}"
