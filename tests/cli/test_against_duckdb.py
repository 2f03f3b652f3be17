"""The commands on Parquet folders, globs and large files."""

import sys

import pytest

import modeldiff_nb as md
from modeldiff_nb.cli import main
from modeldiff_nb.reading import columns

from ..engines.cases import folder_of, scored

TABLE = scored("binary", 6000).rename(columns={"plan": "Plan"})
PAIR = "--baseline-pred OLD --candidate-pred new --quiet"
QUICK = "--n-bootstrap 300 --n-permutations 300"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    folder_of(TABLE, tmp_path / "rows")
    TABLE.to_parquet("all.parquet")

    def run(command):
        code = main(f"{command} {PAIR} {'' if command.startswith('check') else QUICK}".split())
        return code, " ".join("".join(capsys.readouterr()).split())

    return run


@pytest.mark.parametrize("data", ["rows", "rows/part-*.parquet"])
def test_a_folder_is_compared_and_gated_on_all_its_rows(run, data):
    flags = f"--data {data} --target y --weight-column w --sample-size 2000"
    outputs = "--export-checks c.json --json r.json --by Plan --pos-label yes --exclude user"
    code, said = run(f"compare {flags} {outputs} --fail-on-significant-regression")
    report = md.load_report("r.json")
    assert (code, report.sample_count, report.weighted) == (1, 6000, True)
    assert report.sampled_count == pytest.approx(2000, rel=0.1)
    assert f"pro {(TABLE.Plan == 'pro').sum()} " in said
    assert run(f"check {flags} --checks c.json --json c1.json")[0] == 1
    one_file = "--data all.parquet --target y --weight-column w"
    assert run(f"check {one_file} --checks c.json --json c2.json")[0] == 1
    ours, exact = (md.CheckEvaluationResult.load(f"c{i}.json").outcomes[0] for i in (1, 2))
    assert (ours.support_count, ours.status) == (exact.support_count, "fail")
    assert ours.loss_delta == pytest.approx(exact.loss_delta)


def test_a_check_finds_its_column_in_any_letter_case(run):
    suite = md.CheckSuite("binary_classification", "log_loss").with_check([("plan", "==", "pro")])
    suite.to_json("c.json")
    assert run("check --data rows --target y --checks c.json")[0] == 1
    code, said = run("check --data rows --target y --checks c.json --exclude plan")
    assert (code, "has no column 'plan'" in said) == (2, True)


def test_a_folder_without_labels(run):
    code, said = run("compare --data rows --exclude y")
    assert (code, 'moved most where Plan = "pro"' in said) == (0, True)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("stability", "stability"),
        ("compare --baseline-runs old old old", "--baseline-runs"),
        ("compare --metric loss", "--metric loss"),
        ("compare --split-column x --validation-strategy explicit", "--split-column"),
    ],
)
def test_what_needs_memory_is_refused_for_a_folder(run, command, name):
    code, said = run(f"{command} --data rows --target y")
    assert (code, f"{name} needs all rows in memory" in said) == (2, True)


def test_a_large_file_stays_in_duckdb_unless_the_work_needs_memory(run, monkeypatch):
    monkeypatch.setattr(columns, "LARGE_FILE_ROWS", 5000)
    flags = "--data all.parquet --target y --sample-size 2000"
    assert "DuckDB computed" in run(f"compare {flags}")[1]
    code, said = run(f"stability {flags} --n-resamples 2")
    assert (code, "DuckDB" in said) == (0, False)
    classes = "class " + (TABLE.user % 25).astype(str)
    TABLE.assign(y=classes, old=classes, new=classes).to_parquet("all.parquet")
    code, said = run(f"compare {flags}")
    assert (code, "DuckDB" in said) == (0, False)


def test_without_duckdb_a_folder_names_the_extra_and_a_file_is_read_whole(run, monkeypatch):
    monkeypatch.setattr(columns, "LARGE_FILE_ROWS", 5000)
    monkeypatch.setitem(sys.modules, "duckdb", None)
    code, said = run("compare --data rows --target y")
    assert (code, "the extra 'duckdb'" in said) == (2, True)
    assert run("compare --data all.parquet --target y")[0] == 0
