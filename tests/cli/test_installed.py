"""Every exit code of the installed program."""

import os
import subprocess
import sysconfig
from pathlib import Path

import pytest

import modeldiff_nb as md

from .test_commands import COLUMNS, table

PROGRAM = Path(sysconfig.get_path("scripts")) / "modeldiff-nb"
COMPARE = f"compare --data data.csv {COLUMNS}"


@pytest.fixture
def run(tmp_path):
    table().to_csv(tmp_path / "data.csv", index=False)
    return lambda line, **variables: subprocess.run(
        [PROGRAM, *line.split()],
        cwd=tmp_path,
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
    )


def test_version_and_help(run):
    assert run("--version").stdout == f"modeldiff-nb {md.__version__}\n"
    assert "Exit codes" in run("stability --help").stdout


def test_0_also_on_a_terminal_that_is_not_utf_8(run):
    done = run(COMPARE, PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (0, "")
    assert "→" in done.stdout


def test_1_for_a_gate(run):
    assert run(f"{COMPARE} --fail-on-significant-regression").returncode == 1


def test_2_for_bad_usage(run):
    done = run("check --data data.csv")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


@pytest.mark.parametrize(("error", "code"), [("MemoryError", 3), ("KeyboardInterrupt", 130)])
def test_a_crash_or_an_interrupt_never_looks_like_a_gate(run, tmp_path, error, code):
    sabotage = f"import pandas\ndef fail(*a, **k): raise {error}\npandas.read_csv = fail\n"
    (tmp_path / "sitecustomize.py").write_text(sabotage)
    assert run(COMPARE, PYTHONPATH=str(tmp_path)).returncode == code


@pytest.mark.usefixtures("run")
def test_a_reader_that_leaves_early_changes_no_exit_code(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [PROGRAM, *COMPARE.split()], cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(not Path("/dev/stdout").exists(), reason="There is no /dev/stdout")
def test_a_file_written_to_a_pipe_is_all_that_the_pipe_gets(run, tmp_path):
    done = run(f"{COMPARE} --markdown /dev/stdout --json r.json")
    report = md.load_report(tmp_path / "r.json")
    assert (done.returncode, done.stdout) == (0, report.to_markdown())
    assert report.summary() in done.stderr
