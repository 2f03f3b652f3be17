"""Files of every released format open whole, and damaged ones get a clear error."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import modeldiff_nb as md
from modeldiff_nb.storage import migrations

FILES = sorted((Path(__file__).parents[1] / "fixtures").glob("*.json"))
SQUARED = FILES[0].with_name("report-2.0-rmse.json")
LOADERS = {
    "report": md.load_report,
    "suite": md.CheckSuite.load,
    "result": md.CheckEvaluationResult.load,
}
REMOVED = object()
ODD_VALUES = [REMOVED, None, True, 0, -1, 0.5, 1e308, -1e308, 10**30, "", "x", [], [[]], [1], {}]
each_file = pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)


def open_file(file):
    return LOADERS[file.stem.split("-")[0]](file)


def leaves(data, path=()):
    """Return each plain value of JSON data, by its path."""
    if not (data and isinstance(data, dict | list)):
        return {path: data}
    items = data.items() if isinstance(data, dict) else enumerate(data)
    return {p: leaf for key, item in items for p, leaf in leaves(item, (*path, key)).items()}


def test_every_version_has_a_file():
    kept = {tuple(file.stem.split("-")[:2]) for file in FILES}
    versions = {
        "report": migrations.REPORT_VERSIONS,
        "suite": migrations.SUITE_VERSIONS,
        "result": migrations.SUITE_VERSIONS,
    }
    assert kept == {(kind, version) for kind in versions for version in versions[kind]}


def test_slices_that_were_saved_in_squared_error_open_in_rmse(tmp_path):
    saved, report = json.loads(SQUARED.read_text(encoding="utf-8")), open_file(SQUARED)
    assert leaves(saved).keys() <= leaves(report.to_dict()).keys()
    assert (report.metric, report.headline) == ("rmse", saved["headline"])
    assert report.overall["absolute_delta"] == saved["overall"]["absolute_delta"]
    region, before = report.regressions()[0], saved["regression_regions"][0]
    assert region.candidate_mean_loss**2 == pytest.approx(before["candidate_mean_loss"])
    assert region.validation_delta == pytest.approx(0.116 - 0.052, abs=1e-3)
    assert "+0.064 (+0.056 to +0.071)" in report.summary()  # As the release that saved it showed.
    report.to_json(tmp_path / "again.json")
    assert md.load_report(tmp_path / "again.json").to_dict() == report.to_dict()


@pytest.mark.parametrize("file", [f for f in FILES if f != SQUARED], ids=lambda file: file.stem)
def test_a_saved_file_opens_whole(file):
    opened = open_file(file)
    saved, now = leaves(json.loads(file.read_text(encoding="utf-8"))), leaves(opened.to_dict())
    for path, value in saved.items():
        if str(path[-1]).endswith("schema_version"):  # It is saved again in the newest format.
            assert now[path] >= value
            continue
        assert now[path] == (pytest.approx(value) if isinstance(value, float) else value), path
    assert opened.headline in " ".join(opened.summary().split())


def assert_opens_or_is_refused(file):
    try:
        opened = open_file(file)
    except ValueError as error:
        message = str(error)
    else:
        views = opened.summary(), opened.to_markdown(), opened.to_html(), opened.to_json()
        assert all(views)
        return
    assert message.startswith(f"{file} is not a valid")


@each_file
@settings(max_examples=60)
@given(st.data())
def test_a_changed_field_opens_or_is_refused(tmp_path, file, data):
    content = json.loads(file.read_text(encoding="utf-8"))
    path = data.draw(st.sampled_from(list(leaves(content))))
    *parents, last = path[: len(path) - data.draw(st.integers(0, len(path) - 1))]
    holder = content
    for key in parents:
        holder = holder[key]
    holder[last] = data.draw(st.sampled_from(ODD_VALUES))
    if holder[last] is REMOVED:
        del holder[last]
    (tmp_path / file.name).write_text(json.dumps(content))
    assert_opens_or_is_refused(tmp_path / file.name)


@each_file
@settings(max_examples=15)
@given(st.floats(0, 1), st.binary(max_size=3), st.booleans())
def test_damaged_bytes_open_or_are_refused(tmp_path, file, share, junk, cut_off):
    content = file.read_bytes()
    at = int(share * len(content))
    (tmp_path / file.name).write_bytes(content[:at] + junk + content[at + 1 :] * (not cut_off))
    assert_opens_or_is_refused(tmp_path / file.name)
