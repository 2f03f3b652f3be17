"""The report's static views."""

import json
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

import modeldiff_nb as md
from modeldiff_nb.views.formats import numbers

from ..cases import HOSTILE, compare, features, harmed


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def views(result):
    markdown = re.sub(r"\\(.)", r"\1", result.to_markdown())
    htmls = result._repr_html_(), result.to_html(), markdown
    return [" ".join(result.summary().split()), *(Parsed(html).text for html in htmls)]


def test_the_headline_comes_first_and_names_the_bug(report):
    assert re.fullmatch(
        r"Better overall: log loss 0.588 → 0.553 \(−6.0%, 95% CI −\S+% to −\S+%\)\. "
        r"Worse where x1 > 0.6 and x2 ≤ −0.4: \S+ → \S+ \(\+\d+%\) on 9.\d% of rows\.",
        report.headline,
    )
    assert report.summary().splitlines()[0] == report.headline
    assert Parsed(report._repr_html_()).text.strip().startswith(report.headline)
    assert repr(report) == f"<ModelDiffReport: {report.headline}>"


@pytest.mark.parametrize(
    "fact", ["10,000 resamples, seed 2026", "Benjamini–Hochberg", "Holm", "DeLong", "McNemar"]
)
def test_every_view_names_its_methods(report, fact):
    assert all(fact in view for view in views(report))


def test_an_unconfirmed_region_is_in_the_data_but_is_no_finding():
    X = features()
    early = X.index < 2000
    split = {"discovery_indices": early, "validation_indices": ~early}
    report = compare(X, 2.0 * ((X.age > 60) & early), validation_strategy="explicit", **split)
    assert report.to_frame().set_index("description").significant.to_dict()["age > 60"] is False
    assert "age > 60" not in report.summary() + report._repr_html_() + report.to_markdown()


def test_rows_are_the_regions_own_worst_first_on_the_users_index():
    X = features().set_axis([f"r{i}" for i in range(4000)]).rename(columns={"score": "delta"})
    report = compare(X, 2.0 * (X.age > 60))
    rows = report.rows(report.regressions()[0])
    assert sorted(rows.index) == sorted(X.index[X.age > 60])
    assert rows.delta.is_monotonic_decreasing
    assert np.allclose(rows.delta, (rows.candidate - rows.y).abs() - (rows.baseline - rows.y).abs())
    assert rows["delta (feature)"].equals(X.delta[rows.index])


def test_saved_files_hold_no_rows():
    X = features().assign(email=[f"someone{i}@example.org" for i in range(4000)])
    report = compare(X, 2.0 * (X.age > 60))
    for saved in (report.to_json(), report.to_html()):
        assert "example.org" not in saved
        assert not any(str(income) in saved for income in X.income[X.income % 1 > 0][:200])


def test_a_report_reopens_with_the_same_views(report, tmp_path):
    text = report.to_json(tmp_path / "report.json")
    json.loads(text, parse_constant=pytest.fail)
    reopened = md.load_report(tmp_path / "report.json")
    assert reopened == report
    assert (reopened.to_json(), reopened.to_html()) == (
        text,
        replace(report, _describer=None).to_html(),
    )
    assert reopened.to_frame().equals(report.to_frame())
    assert reopened.export_checks() == report.export_checks()


def test_the_notebook_view_needs_nothing_that_an_untrusted_notebook_strips(report):
    html = report._repr_html_()
    assert not {"style", "svg", "script"} & set(Parsed(html).tags)
    assert not re.search(r"var\(|currentColor| id=", html)


@pytest.mark.parametrize("text", HOSTILE)
def test_names_and_levels_stay_text_in_every_view(text):
    def results(name):
        X = features().replace({"plan": {"pro": name}}).rename(columns={"plan": name})
        report = compare(X, shift := 2.0 * (X[name] == name))
        suite = report.export_checks(names=[name])
        return report, suite, md.evaluate_checks(suite, *harmed(X, shift))

    shown = text.replace("\t", "\\t")
    hostile = results(text)
    for result, harmless in zip(hostile, results("plain"), strict=True):
        assert all(shown in view for view in views(result))
        for view in ("_repr_html_", "to_html", "to_markdown"):
            tags = [Parsed(getattr(each, view)()).tags for each in (result, harmless)]
            assert tags[0] == tags[1]
        bars = [len(re.findall(r"(?<!\\)\|", each.to_markdown())) for each in (result, harmless)]
        assert bars[0] == bars[1]
    assert shown in ElementTree.fromstring(hostile[2].to_junit_xml())[0].get("name")


@pytest.mark.parametrize(
    ("value", "width", "text"),
    [
        (-0.01234, 0.006, "−0.0123"),
        (1234.56, 120, "+1,235"),
        (2.5e-9, 1e-10, "+2.50e−9"),
        (-7.5e-5, 7e-5, "−0.000075"),
    ],
)
def test_a_number_has_the_digits_that_its_interval_deserves(value, width, text):
    assert numbers.number(value, True, width) == text


def test_a_range_whose_ends_are_apart_has_its_tree(report):
    region = report.evaluate([("x1", "<=", 1), ("plan", "==", "pro"), ("x1", ">", -1)])
    assert [len(step.conditions) for step in region.tree] == [2, 3]
    assert region.tree[-1].kept == region.validation
