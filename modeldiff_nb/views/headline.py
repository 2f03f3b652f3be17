"""The one sentence from which a reader knows whether to ship."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..data.doubts import DOUBT_KINDS, Doubt
from ..inference.disagreement import clearly_worse
from ..inference.result import RegionResult
from ..metrics.estimation import MetricComparison
from .document import Tone, tone_of
from .numbers import counted, number, percent, point, with_interval

if TYPE_CHECKING:
    from ..reports.report import ModelDiffReport

_OPENINGS = {"better": "Better", "worse": "Worse", "inconclusive": "No clear difference"}


def opening(verdict: str, metric: MetricComparison, scope: str = "") -> str:
    """Return such as `Better overall (log loss −0.012, 95% CI −0.015 to −0.009)`."""
    return f"{_OPENINGS[verdict]}{scope} ({metric.label} {with_interval(metric.difference, True)})"


def headline(report: ModelDiffReport) -> str:
    moves = [
        f"{m.label} {number(m.baseline.value)} → {number(m.candidate.value)}"
        for m in clearly_worse(report.loss, report.metrics.values())
    ]
    return _result(report) + doubt_sentence(report.doubts, moves)


def doubt_sentence(doubts: Sequence[Doubt], worse_metrics: Sequence[str] = ()) -> str:
    """Return the sentence that follows a headline with doubts, led by a space."""
    causes = {doubt.kind: DOUBT_KINDS.get(doubt.kind, doubt.kind) for doubt in doubts}
    if worse_metrics and "metrics_disagree" in causes:
        causes["metrics_disagree"] = f"other metrics got worse ({', '.join(worse_metrics[:2])})"
    return f" In doubt: {'; '.join(causes.values())}." if causes else ""


def _result(report: ModelDiffReport) -> str:
    if report.identical:
        rows = counted(report.sample_count, "row")
        return f"No difference: the two models' predictions are the same on all {rows}."
    start = opening(report.verdict, report.loss, " overall")
    harm, findings = _harms(report), report.regressions(significant_only=True)
    only_all_rows = len(harm) == len(findings) == 1 and not findings[0].conditions
    if report.verdict == "worse" and only_all_rows and report.split["strategy"] != "time":
        return f"{start}, with harm that is not confined to any region."
    if harm:
        return f"{start}, {'and' if report.verdict == 'worse' else 'but'} {' and '.join(harm)}."
    if report.verdict == "worse":
        return f"{start}, though no single region is confirmed as worse."
    if shortage := report.search.shortage:
        return f"{start}, but the validation rows hold {shortage}: too few to rule out local harm."
    gains = [region for region in report.improvements(True) if region.conditions]
    if report.verdict == "inconclusive" and gains:
        return f"{start}; better {_where(gains)}, and no region was found to be worse."
    return f"{start}, and no region was found to be worse."


def badge(report: ModelDiffReport) -> tuple[str, Tone]:
    """Return the verdict in two or three words. A better model with a regression is not clean."""
    if report.verdict != "worse" and _harms(report):
        return "Worse in places", "worse"
    if report.verdict != "worse" and report.search.shortage and not report.identical:
        return "Too little data", "caution"
    if report.verdict != "worse" and report.doubts and not report.identical:
        return "In doubt", "caution"
    return ("Identical" if report.identical else _OPENINGS[report.verdict]), tone_of(report.verdict)


def _harms(report: ModelDiffReport) -> list[str]:
    findings = report.regressions(significant_only=True)
    local = [region for region in findings if region.conditions]
    harms = [f"worse {_where(local)}"] if local else []
    for region in findings:
        if not region.conditions:
            rows = "the other" if local else "all"
            later = " (the later ones)" if report.split["strategy"] == "time" else ""
            delta = point((region.outside or region.validation).delta, True)
            harm = f"worse across {rows} validation rows{later}, by {delta}"
            if not local and report.verdict != "worse":
                harm = (
                    f"worse on the validation rows alone{later}, by {delta}; the verdict follows "
                    "all rows, which hold more evidence"
                )
            harms.append(harm)
    if not findings and report.remainder and report.remainder.delta.sign > 0:
        size = f"{percent(report.remainder.share)} of rows, {point(report.remainder.delta, True)}"
        harms.append(f"worse in the rows outside its improvements ({size})")
    if segments := [s for s in report.segments if s.significant and s.sign > 0]:
        worst = max(segments, key=lambda segment: segment.stake)
        others = f" and {len(segments) - 1} more" if len(segments) > 1 else ""
        harms.append(f"worse in the segment {worst.name!r} ({_size(worst)}){others}")
    return harms


def _where(regions: list[RegionResult]) -> str:
    first, *rest = regions
    more = f" and in {counted(len(rest), 'more region')}" if rest else ""
    return f"where {first.description} ({_size(first)}){more}"


def _size(region: RegionResult) -> str:
    return f"{percent(region.validation_fraction)} of rows, {point(region.effect, True)}"
