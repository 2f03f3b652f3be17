"""Altair charts of aggregates. Each chart's `data` is the frame behind it."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import altair as alt
import pandas as pd

from ..exploration.breakdown import Figures
from ..exploration.curves import OperatingCurve, ReliabilityBin, log_scale_from
from ..exploration.profiles import Bar
from ..inference.result import RegionResult
from ..messages import printable
from ..metrics.base import Metric
from ..metrics.catalog import TABLE_METRICS
from ..metrics.estimation import MetricComparison
from ..metrics.families.cost import Cost
from ..metrics.rows import MODELS
from ..results.experiments import Forecasts, Runs
from ..rules.conditions import Condition
from ..stats.estimate import Estimate
from .diagnosis import moment
from .figures import CALIBRATION_TITLES, direction_of, from_to, known_figures
from .formats.document import COLOURS
from .formats.numbers import capitalised, level, width_of
from .methods import method_of
from .rows import RowNames, the

_WIDTH = 440
_VERDICTS = alt.Scale(
    domain=["worse", "better", "unclear"],
    range=[COLOURS["worse"], COLOURS["better"], COLOURS["neutral"]],
)
_SHAPES = alt.Scale(domain=["worse", "better", "unclear"], range=["diamond", "square", "circle"])
_MODELS = alt.Scale(domain=["baseline", "candidate"], range=[COLOURS["neutral"], COLOURS["better"]])
_DASHES = alt.Scale(domain=["baseline", "candidate"], range=[[5, 3], [1, 0]])
_MOVED = "moved"  # Without outcomes, no change is better or worse.
_COLUMNS = ["name", "value", "low", "high", "rows", "verdict", "figures"]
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


def _record(name: str, change: Estimate, verdict: str, figures: str) -> list[Any]:
    return [name, change.value, change.low, change.high, change.n, verdict, figures]


def _verdict(worse: int, metric: Metric) -> str:
    return _MOVED if metric.is_movement else {1: "worse", -1: "better", 0: "unclear"}[worse]


def _slice_record(name: str, figures: Figures, worse: int, metric: Metric) -> list[Any]:
    """Return some rows' change in the figure that people know, or why it is undefined."""
    before, after, change = figures
    text = "" if metric.is_movement else from_to(before, after, metric.is_rate)
    text = f"undefined: {change.reason}" if change.value is None else text
    return _record(name, change, _verdict(worse, metric), text)


def _change_axis(metric: Metric) -> str:
    if metric.is_movement:
        return capitalised(metric.label)
    worse = "negative" if metric.greater_is_better else "positive"
    return f"Change in {metric.label} ({worse} is worse)"


def _title(text: str, estimates: Sequence[Estimate], *notes: str) -> alt.Title:
    """JupyterLab's dark theme recolours a title but not its subtitle, hence a grey for both."""
    shown = [e for e in estimates if width_of(e)]
    methods = {f"{level(e.confidence)} {method_of(e)}": 0 for e in shown}
    return alt.Title(
        text, subtitle=[*methods, *notes], subtitleColor=COLOURS["neutral"], anchor="start"
    )


def _intervals(
    records: list[list[Any]], title: alt.Title, axis: str, names: str | None = None
) -> alt.LayerChart:
    """Draw one interval a record: in rows, or in columns along an axis called `names`."""
    frame = pd.DataFrame(records, columns=_COLUMNS).astype(dict.fromkeys(_COLUMNS[1:4], float))
    if frame["name"].duplicated().any():
        frame["name"] = [f"{i + 1}. {name}" for i, name in enumerate(frame["name"])]
    across, along = ("y", "x") if names is None else ("x", "y")
    lines = [_label_lines(name) for name in frame["name"]]
    split, labels = "split(datum.value, '\\n')", alt.Axis(labelAngle=-40)
    if names is None:
        below = map(_label_lines, frame["figures"])
        lines = [[*own, *figures] for own, figures in zip(lines, below, strict=True)]
        centred = alt.ExprRef(f"-{_LINE_HEIGHT / 2} * (length({split}) - 1)")
        labels = alt.Axis(labelOffset=centred, labelLineHeight=_LINE_HEIGHT)
    frame["label"] = ["\n".join(parts) for parts in lines]
    labels.labelExpr, labels.labelLimit = split, 0
    position: dict[str, Any] = {
        across: {"field": "label", "type": "nominal", "sort": None, "title": names, "axis": labels}
    }
    colour: Any = alt.Color("verdict:N", scale=_VERDICTS, title=None)
    shape: Any = alt.Shape("verdict:N", scale=_SHAPES, title=None)
    if not frame["verdict"].ne(_MOVED).any():
        colour, shape = alt.value(COLOURS["caution"]), alt.value("circle")
    base = alt.Chart().encode(
        color=colour,
        tooltip=[f"{c}:{'N' if c in ('name', 'verdict', 'figures') else 'Q'}" for c in _COLUMNS],
        **position,
    )
    value: dict[str, Any] = {along: {"field": "value", "type": "quantitative", "title": axis}}
    ends = {along: value[along] | {"field": "low"}, f"{along}2": {"field": "high"}}
    zero: dict[str, Any] = {along: alt.datum(0)}
    layers = [
        alt.Chart().mark_rule(color=COLOURS["neutral"], strokeWidth=0.6).encode(**zero),
        base.mark_rule(strokeWidth=2.5).encode(**ends),
        base.mark_point(filled=True, size=70, opacity=1).encode(shape=shape, **value),
    ]
    row_height = 16 + _LINE_HEIGHT * max(map(len, lines), default=1)
    height = 200 if names else row_height * max(len(frame), 1)
    return _OfflineLayers(data=frame, layer=layers, title=title, width=_WIDTH, height=height)


def regions_chart(
    regions: Sequence[RegionResult], metric: Metric, names: RowNames
) -> alt.LayerChart:
    records, notes = [], []
    usual = next((names.of_region(r) for r in regions if not r.name), names.noun)
    for region in regions:
        name, figures = region.name or region.description, known_figures(region.validation, metric)
        records.append(_slice_record(name, figures, region.sign * region.significant, metric))
        if (rows := names.of_region(region)) != usual:
            notes.append(f"On {the(rows)}: {'declared segments' if region.name else name}")
    text, notes = f"Findings on {the(usual)}" if regions else "No findings", [*dict.fromkeys(notes)]
    title = _title(text, [region.effect for region in regions], *notes)
    return _intervals(records, title, _change_axis(metric))


def metrics_chart(metrics: Sequence[MetricComparison], chosen: Metric) -> alt.VConcatChart:
    """Metrics differ in their units, so each gets an axis of its own."""
    charts = []
    for metric in metrics:
        worse = {"worse": 1, "better": -1}.get(metric.verdict, 0)
        known = TABLE_METRICS.get(metric.name)
        is_rate = known is not None and known.is_rate
        figures = from_to(metric.baseline.value, metric.candidate.value, is_rate)
        if metric.difference.value is None:
            figures = f"undefined: {metric.difference.reason}"
        elif isinstance(known, Metric) and known.is_movement:
            figures = ""
        record = _record(metric.label, metric.difference, _verdict(worse, chosen), figures)
        charts.append(_intervals([record], alt.Title(""), ""))
    title = _title(
        f"Candidate minus baseline, on all {chosen.rows}", [m.difference for m in metrics]
    )
    return _OfflineColumn(vconcat=charts, title=title, spacing=4)


def profile_chart(
    bars: Sequence[Bar], along: str, metric: Metric, rows: str, since: Condition | None = None
) -> alt.LayerChart:
    shown = [bar for bar in bars if bar.rows]
    changes = [bar.figures.change for bar in shown]
    records = [
        _slice_record(bar.label, bar.figures, direction_of(change, metric), metric)
        for bar, change in zip(shown, changes, strict=True)
    ]
    reasons = {f"No point where {change.reason}": 0 for change in changes if change.value is None}
    notes = f"{capitalised(rows)}; descriptive and uncorrected", *reasons
    notes += (f"The dashed line marks the onset, {moment(since)}",) if since else ()
    title = _title(f"{capitalised(metric.label)} along {along}", changes, *notes)
    chart = _intervals(records, title, _change_axis(metric), along)
    if since:
        first = "\n".join(_label_lines(next(bar.label for bar in shown if bar.inside)))
        line = alt.Chart().mark_rule(color=COLOURS["caution"], strokeDash=[4, 3])
        chart.layer.append(line.transform_sample(1).encode(x=alt.XDatum(first, bandPosition=0)))
    return chart


def _by_model(field: str = "model:N", **options: Any) -> Any:
    return _OfflineChart(**options).encode(color=alt.Color(field, scale=_MODELS, title=None))


def _model_lines(chart: Any, field: str = "model:N", **style: Any) -> Any:
    dashes = alt.StrokeDash(field, scale=_DASHES, title=None)
    return chart.mark_line(**style).encode(strokeDash=dashes)


def calibration_chart(
    curves: Sequence[Sequence[ReliabilityBin]], task: str, rows: str
) -> alt.LayerChart:
    records = [
        [model, b.predicted, b.observed.value, b.observed.low, b.observed.high, b.observed.n]
        for model, curve in zip(MODELS, curves, strict=True)
        for b in curve
    ]
    figures = ["predicted", "observed", "low", "high"]
    frame = pd.DataFrame(records, columns=["model", *figures, "rows"])
    frame = frame.astype(dict.fromkeys(figures, float))
    top = float(frame[figures].max().max())
    scale = alt.Scale(domain=[0, top], nice=True)
    subject, across, up = CALIBRATION_TITLES[task]
    base = _by_model().encode(x=alt.X("predicted:Q", title=across, scale=scale))
    observed = base.encode(y=alt.Y("observed:Q", title=up, scale=scale))
    diagonal = alt.Chart().mark_rule(color=COLOURS["neutral"], strokeWidth=0.6)
    layers = [
        diagonal.transform_sample(1).encode(
            x=alt.datum(0), y=alt.datum(0), x2=alt.datum(top), y2=alt.datum(top)
        ),
        base.mark_rule().encode(y="low:Q", y2="high:Q"),
        _model_lines(observed),
        observed.mark_circle(opacity=1).encode(tooltip=[f"{c}:Q" for c in [*figures, "rows"]]),
    ]
    estimates = [b.observed for curve in curves for b in curve]
    title = _title(f"{subject} on {rows}", estimates, "A calibrated model lies on the diagonal")
    return _OfflineLayers(data=frame, layer=layers, title=title, width=320, height=320)


def thresholds_chart(curves: Sequence[OperatingCurve], prices: Cost, rows: str) -> alt.VConcatChart:
    frames = []
    for model, curve in zip(MODELS, curves, strict=True):
        figures = {"precision": curve.precision, "recall": curve.recall, "cost": curve.cost(prices)}
        frame = pd.DataFrame({"model": model, "threshold": curve.thresholds, **figures})
        frames.append(frame.assign(own=frame.index == curve.own))
    panels, least = [], log_scale_from(curves)
    scale = alt.Scale(type="log", domain=[least, 1]) if least else alt.Scale()
    for name in figures:
        axis = alt.Axis(title=capitalised(name), format="~g" if name == "cost" else "%")
        base = _by_model().encode(
            x=alt.X("threshold:Q", title="Threshold" if name == "cost" else None, scale=scale),
            y=alt.Y(f"{name}:Q", axis=axis),
        )
        base = base.transform_filter(alt.datum.threshold >= (least or 0))
        own = base.transform_filter("datum.own").mark_circle(size=80, opacity=1)
        own = own.encode(tooltip=[f"{column}:Q" for column in ["threshold", *figures]])
        panels.append(alt.layer(_model_lines(base), own, width=_WIDTH, height=120))
    title = _title(
        f"Precision, recall and cost on {rows}",
        [],
        "A point marks each model's own threshold",
        f"Mean cost a row, at {prices.false_positive:g} for a false positive and "
        f"{prices.false_negative:g} for a false negative",
    )
    data = pd.concat(frames, ignore_index=True)
    return _OfflineColumn(data=data, vconcat=panels, title=title, spacing=8)


def forecast_chart(result: Forecasts) -> alt.Chart:
    frame = pd.DataFrame(list(result.periods)).melt("start", var_name="forecast", value_name="loss")
    title = _title("Mean loss over time", [], f"{len(result.periods)} stretches; descriptive")
    base = _by_model("forecast:N", data=frame, title=title, width=_WIDTH + 120, height=200)
    lines = _model_lines(base, "forecast:N", point=len(result.periods) < 30)
    across = _time_axis(frame["start"]).title(result.step).sort(None)
    chart: alt.Chart = lines.encode(x=across, y=alt.Y("loss:Q", title="mean loss"))
    return chart


def _time_axis(starts: pd.Series[Any]) -> alt.X:
    """Dates always show their year, and a year that is a number gets no comma."""
    if pd.api.types.is_numeric_dtype(starts):
        axis = alt.Axis(format="d", tickMinStep=1) if (starts % 1 == 0).all() else alt.Axis()
        return alt.X("start:Q", axis=axis, scale=alt.Scale(zero=False))
    moments = pd.to_datetime(starts, format="ISO8601", errors="coerce", utc=True)
    if moments.isna().any():
        return alt.X("start:O")
    days = (moments.max() - moments.min()).days
    form = "%b %Y" if days > 240 else "%Y-%m-%d" if days > 7 else "%Y-%m-%d %H:%M"
    axis = alt.Axis(format=form, tickCount=6, labelOverlap=True, labelSeparation=8)
    return alt.X("start:T", axis=axis, scale=alt.Scale(type="utc"))


def runs_chart(runs: Runs, noun: str) -> alt.Chart:
    scores = {"baseline": runs.baseline_spread.values, "candidate": runs.candidate_spread.values}
    frame = pd.DataFrame(scores).rename_axis(noun).reset_index()
    frame = frame.melt(noun, var_name="model", value_name="score")
    title = _title(f"Spread over {noun}s", [], f"A line joins the two scores of one {noun}")
    style: Any = {
        "point": {"color": COLOURS["better"]},
        "color": COLOURS["neutral"],
        "opacity": 0.6,
    }
    lines = _OfflineChart(frame, title=title, width=240, height=220).mark_line(
        strokeWidth=1, **style
    )
    chart: alt.Chart = lines.encode(
        x=alt.X("model:N", title=None, axis=alt.Axis(labelAngle=0)),
        y=alt.Y("score:Q", scale=alt.Scale(zero=False)),
        detail=f"{noun}:N",
    )
    return chart
