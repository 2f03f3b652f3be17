import re

import numpy as np
import pandas as pd
import pytest
import vl_convert

import modeldiff_nb as md

from ..cases import HOSTILE, compare, features


def drawn(chart):
    return vl_convert.vegalite_to_svg(chart.to_dict())


def test_regions_are_drawn_with_their_own_intervals(report):
    chart, finding = report.plot_regions(), report.regressions()[0]
    first = chart.data.iloc[0]
    assert (first.low, first.high, first.verdict) == (*finding.confidence_interval, "worse")
    assert "10,000 resamples, seed 2026" in drawn(chart)


def test_a_higher_score_is_drawn_as_better(report):
    charts = {c.data.name[0]: c.data.iloc[0] for c in report.plot_metrics().vconcat}
    assert charts["ROC AUC"].value > 0 > charts["log loss"].value
    assert charts["ROC AUC"].verdict == charts["log loss"].verdict == "better"


@pytest.mark.parametrize("name", ["x1", "plan"])
def test_a_feature_is_drawn_from_aggregates_that_add_up(report, name):
    bars = report.plot_feature(name).data
    assert len(bars) <= 30
    assert bars.rows.sum() == report.validation_count
    assert np.average(bars.value, weights=bars.rows) == pytest.approx(report.all_rows.effect.value)


def test_time_shows_harm_that_starts_late(report):
    X = features()
    timed = compare(X, 2.0 * (X.index >= 3000), validation_strategy="time", time_values=X.index)
    bars = timed.plot_time().data
    assert abs(bars.value.iloc[0]) < 0.2 < 1 < bars.value.iloc[-1]
    with pytest.raises(ValueError, match="no time_values"):
        report.plot_time()


def test_hostile_names_and_no_findings_are_drawn():
    X = features().rename(columns={"age": (name := HOSTILE[0] + ".a[0]")})
    assert "&lt;/script&gt;" in drawn(compare(X, 2.0 * (X[name] > 60)).plot_feature(name))
    assert "No findings" in drawn(compare(X, 0).plot_regions())


def test_a_reopened_report_draws_what_needs_no_rows(report, tmp_path):
    report.to_json(tmp_path / "report.json")
    reopened = md.load_report(tmp_path / "report.json")
    assert reopened.plot_regions().data.equals(report.plot_regions().data)
    with pytest.raises(ValueError, match="holds no rows"):
        reopened.plot_feature("x1")


def test_a_bar_is_named_by_the_values_that_it_holds():
    X = features().assign(visits=np.arange(4000) % 12)
    report = compare(X, 0)
    assert list(report.plot_feature("visits").data.name) == [str(i) for i in range(12)]
    assert list(report.plot_feature("age").data.name[:3]) == ["≤ 21", "22 to 25", "26 to 29"]


def test_a_long_rule_is_drawn_whole():
    X = features().rename(
        columns={"age": (name := "age of the holder when the policy began " * 2 + "x")}
    )
    chart = compare(X, 2.0 * (X[name] > 60)).plot_regions()
    lines = re.findall(r"<tspan[^>]*>([^<]*)</tspan>", drawn(chart))
    assert f"{name} &gt; 60" in " ".join(lines)


@pytest.mark.parametrize(
    ("times", "label"),
    [(1970 + np.arange(48), "1990"), (pd.date_range("2023-01-01", periods=730), "Jan 2024")],
)
def test_a_time_axis_shows_its_years(times, label):
    y, before, after = np.random.default_rng(0).normal(size=(3, len(times)))
    chart = md.compare_forecasts(before, after, y, time_values=times).plot()
    assert f">{label}</text>" in drawn(chart)


def test_a_chart_shows_without_a_network(report):
    shown = report.plot_regions().properties(width=300)._repr_mimebundle_()
    assert "text/html" not in shown
    assert shown["image/png"].startswith(b"\x89PNG")
    assert shown["application/vnd.vegalite.v5+json"]["width"] == 300
