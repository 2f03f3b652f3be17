"""No output destroys a table or a suite."""

import os
from pathlib import Path

import pytest

import modeldiff_nb as md
from modeldiff_nb.cli import commands, main

from .test_commands import COLUMNS, QUICK, table

SUITE = md.CheckSuite("regression", "mae").with_check([("age", "<=", 30)], max_loss_increase=3)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pq").mkdir()
    for name in ("pq/a.parquet", "pq/b"):
        table().to_parquet(name)
    table().to_csv("data.txt", index=False)
    table().to_csv("other.csv.gz", index=False)
    os.link("data.txt", "link.txt")
    SUITE.to_json("checks.json")
    Path("typo.json").write_text(SUITE.to_json().replace('"mae",', '"mae"'))


def compare(flags):
    return main(f"compare {COLUMNS} {QUICK} {flags}".split())


def contents():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    "flags",
    [
        "--data pq --json pq/b",
        "--data pq --markdown pq/new.md",
        "--data p*/* --html pq/b",
        "--data data.txt --json link.txt",
        "--data data.txt --json other.csv.gz",
        "--data data.txt --json checks.json",
        "--data data.txt --html typo.json",
        "--data data.txt --json new.json --export-checks new.json",
    ],
)
def test_an_output_that_would_destroy_a_file_is_refused_before_the_work(flags, capsys):
    before = contents()
    assert compare(flags) == 2
    assert "would be overwritten" in capsys.readouterr().err
    assert contents() == before


def test_only_a_suite_replaces_a_suite(report):
    with pytest.raises(FileExistsError, match="is a suite of checks"):
        report.to_json("checks.json")
    report.export_checks().to_json("checks.json")
    assert md.CheckSuite.load("checks.json") == report.export_checks()


def test_a_check_that_another_run_exported_meanwhile_is_kept(monkeypatch):
    deliver = commands.deliver

    def after_another_run(*arguments):
        SUITE.with_check([("age", ">", 70)]).to_json("checks.json")
        deliver(*arguments)

    monkeypatch.setattr(commands, "deliver", after_another_run)
    assert compare("--data data.txt --export-checks checks.json") == 0
    assert len(md.CheckSuite.load("checks.json").checks) == 3
    assert not list(Path().glob(".*.lock"))


def test_a_suite_too_large_to_open_is_not_written():
    vast = SUITE.with_check(name="x" * 20_000_000)
    with pytest.raises(ValueError, match="is left as it was"):
        vast.to_json("checks.json")
    assert md.CheckSuite.load("checks.json") == SUITE
