"""Logging to real MLflow, on a local store."""

import sys

import pytest

import modeldiff_nb as md
from modeldiff_nb.cli import main

from ..cases import HOSTILE

pytestmark = pytest.mark.filterwarnings("ignore")  # MLflow's own.
ROWS = md.datasets.make_example(2000)
SUITE = md.CheckSuite("binary_classification", "log_loss")


@pytest.fixture(scope="module")
def mlflow(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mlflow")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
        patch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{folder}/runs.db")
        import mlflow

        mlflow.set_tracking_uri(f"sqlite:///{folder}/runs.db")
        experiment = mlflow.create_experiment("gate", (folder / "files").as_uri())
        patch.setenv("MLFLOW_EXPERIMENT_ID", experiment)
        yield mlflow


def logged(mlflow, result):
    with mlflow.start_run() as run:
        result.to_mlflow()
    files = mlflow.artifacts.download_artifacts(run_id=run.info.run_id, artifact_path="modeldiff")
    return mlflow.get_run(run.info.run_id).data, md.load_report(f"{files}/report.json")


def test_a_report_is_logged_with_its_figures_status_and_files(mlflow, report):
    data, saved = logged(mlflow, report)
    assert data.metrics["modeldiff/roc_auc/candidate"] == report.metrics["roc_auc"].candidate.value
    assert data.metrics["modeldiff/log_loss/difference_high"] == report.loss.difference.high
    assert (data.tags["modeldiff.status"], data.metrics["modeldiff/passed"]) == ("fail", 0)
    assert saved.headline == data.tags["modeldiff.headline"] == report.headline


def test_odd_names_and_missing_figures_are_logged(mlflow):
    names = [*HOSTILE, "..", "a/../b", "x" * 300, "x" * 301]
    checks = [
        md.SavedCheck(str(i), name, min_samples=30 + 5000 * (i % 2)) for i, name in enumerate(names)
    ]
    data, _ = logged(
        mlflow, md.evaluate_checks(md.CheckSuite(SUITE.task, SUITE.metric, checks), *ROWS)
    )
    assert sum("/checks/" in name and "passed" in name for name in data.metrics) == len(names)


@pytest.mark.parametrize("failure", ["", "no run", "no such run", "no extra"])
def test_the_gates_result_stands_whatever_mlflow_does(
    mlflow, tmp_path, monkeypatch, capsys, failure
):
    monkeypatch.chdir(tmp_path)
    ROWS.X.assign(y=ROWS.y, old=ROWS[0], new=ROWS[1]).to_csv("data.csv", index=False)
    with mlflow.start_run() as run:
        pass
    if failure != "no run":
        monkeypatch.setenv("MLFLOW_RUN_ID", "0" * 32 if failure else run.info.run_id)
    if failure == "no extra":
        monkeypatch.setitem(sys.modules, "mlflow", None)
    command = (
        "check --checks c.json --data data.csv --target y --baseline-pred old --candidate-pred new"
    )
    for limit, code in [(0.1, 1), (9, 0)]:
        SUITE.with_check(limit=limit).to_json("c.json")
        assert main([*command.split(), "--mlflow", "--no-strict"]) == code
        assert ("The gate's result stands" in capsys.readouterr().err) == bool(failure)
    assert mlflow.get_run(run.info.run_id).data.tags.get("modeldiff.status") == (
        None if failure else "pass"
    )
