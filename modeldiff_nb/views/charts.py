"""Altair charts of aggregates. Each chart's `data` is the frame behind it."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import altair as alt
import pandas as pd

from ..inference.profiles import ProfileBin
from ..inference.result import RegionResult
from ..metrics.estimation import MetricComparison
from ..stats.estimate import Estimate
from .document import COLOURS
from .methods import method_of
from .numbers import level
from .text import printable

if TYPE_CHECKING:
    from ..reports.experiments import ForecastReport, Runs

_WIDTH = 440
_VERDICTS = alt.Scale(
    domain=["worse", "better", "unclear"],
    range=[COLOURS["worse"], COLOURS["better"], COLOURS["neutral"]],
)
_SHAPES = alt.Scale(domain=["worse", "better", "unclear"], range=["diamond", "square", "circle"])
_MODELS = alt.Scale(domain=["baseline", "candidate"], range=[COLOURS["neutral"], COLOURS["better"]])
_COLUMNS = ["name", "value", "low", "high", "rows", "verdict"]
_LABEL_WIDTH, _LINE_HEIGHT = 44, 12
# JupyterLab and VS Code draw this type themselves. The charts use nothing newer.
_VEGA_LITE = "application/vnd.vegalite.v5+json"


class _Offline:
    """Shows a chart without a network, where Altair's default fetches its scripts from the web."""

    def _repr_mimebundle_(self: Any, *args: Any, **options: Any) -> Any:
        if alt.renderers.active != "default":
            return alt.TopLevelMixin._repr_mimebundle_(self, *args, **options)
        spec = self.to_dict()
        shown = {_VEGA_LITE: spec, "text/plain": "<Chart: open the notebook in Jupyter to see it>"}
        if find_spec("vl_convert"):  # A picture too, for viewers that run no scripts.
            import vl_convert

            shown["image/png"] = vl_convert.vegalite_to_png(spec)
        return shown


class _OfflineChart(_Offline, alt.Chart):
    pass


class _OfflineLayers(_Offline, alt.LayerChart):
    pass


class _OfflineColumn(_Offline, alt.VConcatChart):
    pass


def _label_lines(name: str) -> list[str]:
    """Return a label in lines, so that no rule is cut. SVG would collapse a run of spaces."""
    text = re.sub(r"(?<= ) ", "\u00a0", printable(name))
    return textwrap.wrap(text, _LABEL_WIDTH, break_long_words=False, break_on_hyphens=False)


def _record(name: str, estimate: Estimate, worse: int) -> list[Any]:
    verdict = {1: "worse", -1: "better", 0: "unclear"}[worse]
    return [name, estimate.value, estimate.low, estimate.high, estimate.n, verdict]


def _title(text: str, estimates: Sequence[Estimate], *notes: str) -> alt.Title:
    methods = {f"{level(e.confidence)} {method_of(e)}": 0 for e in estimates if e.low is not None}
    return alt.Title(text, subtitle=[*methods, *notes], anchor="start", subtitleColor="#62676e")


def _intervals(
    records: list[list[Any]], title: alt.Title, axis: str, names: str | None = None
) -> alt.LayerChart:
    """Draw one interval a record: in rows, or in columns along an axis called `names`."""
    frame = pd.DataFrame(records, columns=_COLUMNS).astype(dict.fromkeys(_COLUMNS[1:4], float))
    if frame["name"].duplicated().any():
        frame["name"] = [f"{i + 1}. {name}" for i, name in enumerate(frame["name"])]
    across, along = ("y", "x") if names is None else ("x", "y")
    lines = [_label_lines(name) for name in frame["name"]]
    frame["label"] = ["\n".join(parts) for parts in lines]
    split = "split(datum.value, '\\n')"
    if names is None:
        centred = alt.ExprRef(f"-{_LINE_HEIGHT / 2} * (length({split}) - 1)")
        labels = alt.Axis(labelOffset=centred, labelLineHeight=_LINE_HEIGHT)
    else:
        labels = alt.Axis(labelAngle=-40)
    labels.labelExpr, labels.labelLimit = split, 0
    position: dict[str, Any] = {
        across: {"field": "label", "type": "nominal", "sort": None, "title": names, "axis": labels}
    }
    colour = alt.Color("verdict:N", scale=_VERDICTS, title=None)
    base = alt.Chart().encode(
        color=colour,
        tooltip=[f"{c}:{'N' if c in ('name', 'verdict') else 'Q'}" for c in _COLUMNS],
        **position,
    )

    def numbers(**channels: str) -> dict[str, Any]:
        first, *second = channels.values()
        encoded: dict[str, Any] = {along: {"field": first, "type": "quantitative", "title": axis}}
        return encoded | {f"{along}2": {"field": field} for field in second}

    zero: dict[str, Any] = {along: alt.datum(0)}
    layers = [
        alt.Chart().mark_rule(color=COLOURS["neutral"], strokeWidth=0.6).encode(**zero),
        base.mark_rule(strokeWidth=2.5).encode(**numbers(low="low", high="high")),
        base.mark_point(filled=True, size=70, opacity=1).encode(
            shape=alt.Shape("verdict:N", scale=_SHAPES, title=None), **numbers(value="value")
        ),
    ]
    row_height = 16 + _LINE_HEIGHT * max(map(len, lines), default=1)
    height = 200 if names else row_height * max(len(frame), 1)
    return _OfflineLayers(data=frame, layer=layers, title=title, width=_WIDTH, height=height)


def regions_chart(regions: Sequence[RegionResult], loss: str) -> alt.LayerChart:
    records = [_record(r.name or r.description, r.effect, r.sign * r.significant) for r in regions]
    text = "Findings on the validation rows" if regions else "No findings"
    title = _title(text, [region.effect for region in regions])
    return _intervals(records, title, f"Δ {loss} (positive is worse)")


def metrics_chart(metrics: Sequence[MetricComparison]) -> alt.VConcatChart:
    """Metrics differ in their units, so each gets an axis of its own."""
    charts = []
    for metric in metrics:
        worse = metric.difference.sign * (-1 if metric.greater_is_better else 1)
        record = _record(metric.label, metric.difference, worse)
        charts.append(_intervals([record], alt.Title(""), ""))
    title = _title("Candidate minus baseline", [metric.difference for metric in metrics])
    return _OfflineColumn(vconcat=charts, title=title, spacing=4)


def profile_chart(bars: Sequence[ProfileBin], along: str, loss: str, rows: str) -> alt.LayerChart:
    shown = [bar for bar in bars if bar.rows]
    records = [_record(bar.label, bar.delta, bar.delta.sign) for bar in shown]
    note = f"{rows}; descriptive and uncorrected"
    title = _title(f"Delta along {along}", [bar.delta for bar in shown], note)
    return _intervals(records, title, f"Δ {loss} (positive is worse)", along)


def forecast_chart(result: ForecastReport) -> alt.Chart:
    frame = pd.DataFrame(list(result.periods))
    kind = "Q" if pd.api.types.is_numeric_dtype(frame["start"]) else "O"
    if (
        kind == "O"
        and pd.to_datetime(frame["start"], format="ISO8601", errors="coerce", utc=True)
        .notna()
        .all()
    ):
        kind = "T"
    frame = frame.melt("start", var_name="forecast", value_name="loss")
    title = alt.Title(
        "Mean loss over time",
        subtitle=f"{len(result.periods)} stretches; descriptive",
        anchor="start",
    )
    chart: alt.Chart = (
        _OfflineChart(frame, title=title, width=_WIDTH + 120, height=200)
        .mark_line(point=len(result.periods) < 30)
        .encode(
            x=alt.X(
                f"start:{kind}",
                title=result.step,
                sort=None,
                axis=_time_axis(frame["start"], kind),
                scale={"T": alt.Scale(type="utc"), "Q": alt.Scale(zero=False)}.get(
                    kind, alt.Scale()
                ),
            ),
            y=alt.Y("loss:Q", title="mean loss"),
            color=alt.Color("forecast:N", scale=_MODELS, title=None),
            strokeDash=alt.StrokeDash(
                "forecast:N", sort=["candidate", "baseline"], title=None, legend=None
            ),
        )
    )
    return chart


def _time_axis(starts: pd.Series[Any], kind: str) -> alt.Axis:
    """Dates always show their year, and a year that is a number gets no comma."""
    if kind == "T":
        moments = pd.to_datetime(starts, format="ISO8601", utc=True)
        days = (moments.max() - moments.min()).days
        form = "%b %Y" if days > 240 else "%Y-%m-%d" if days > 7 else "%Y-%m-%d %H:%M"
        return alt.Axis(format=form, tickCount=6, labelOverlap=True, labelSeparation=8)
    if kind == "Q" and (starts % 1 == 0).all():
        return alt.Axis(format="d", tickMinStep=1)
    return alt.Axis()


def runs_chart(runs: Runs, noun: str) -> alt.Chart:
    scores = {"baseline": runs.baseline_spread.values, "candidate": runs.candidate_spread.values}
    frame = pd.DataFrame(scores).rename_axis(noun).reset_index()
    frame = frame.melt(noun, var_name="model", value_name="score")
    title = alt.Title(
        f"Spread over {noun}s",
        subtitle=f"A line joins the two scores of one {noun}",
        anchor="start",
    )
    chart: alt.Chart = (
        _OfflineChart(frame, title=title, width=240, height=220)
        .mark_line(
            point={"color": COLOURS["better"]}, color=COLOURS["neutral"], opacity=0.6, strokeWidth=1
        )
        .encode(
            x=alt.X("model:N", title=None, axis=alt.Axis(labelAngle=0)),
            y=alt.Y("score:Q", scale=alt.Scale(zero=False)),
            detail=f"{noun}:N",
        )
    )
    return chart
