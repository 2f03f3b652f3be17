"""Scores, segments, unlabelled rows, further runs and several candidates on the command line."""

import numpy as np
import pytest

import modeldiff_nb as md
from modeldiff_nb.cli import main

OLD, NEW, X, Y = md.datasets.make_example(8000)
NOISE = np.random.default_rng(0).normal(0, 0.01, (4, len(Y)))
RUNS = {f"run{i}": np.clip(OLD + noise, 0.001, 0.999) for i, noise in enumerate(NOISE)}
PAIR = "--baseline-pred old --candidate-pred new"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(command, **columns):
        X.assign(**columns).to_csv("data.csv", index=False)
        quick = "" if command.startswith("check") else "--n-bootstrap 500 --n-permutations 500"
        code = main(f"{command} --data data.csv {quick}".split())
        return code, "".join(capsys.readouterr())

    return run


def test_a_score_with_thresholds_segments_and_its_own_checks(run):
    columns = {"y": Y, "old": OLD, "new": NEW}
    flags = "--metric cost:1,5 --thresholds same_rate --segments plan --by plan --margin 1%"
    export = "--export-checks c.json --check-metric recall --check-limit 0.2 --json r.json"
    code, said = run(f"compare --target y {PAIR} {flags} {export}", **columns)
    report, (check, *_) = md.load_report("r.json"), md.CheckSuite.load("c.json").checks
    assert (code, len(report.segments), report.thresholds[0]) == (0, 3, 0.5)
    assert (check.metric, check.limit, check.max_loss_increase) == ("recall", 0.2, None)
    assert f"pro {(X.plan == 'pro').sum()} " in " ".join(said.split())
    assert run(f"check --target y {PAIR} --checks c.json", **columns)[0] == 0
    assert run(f"check --target y {PAIR} --checks c.json --thresholds 0.5 0.95", **columns)[0] == 1


def test_predicted_labels_and_figures_from_elsewhere(run):
    words = {
        name: np.where(p >= 0.5, "yes", "no")
        for name, p in {"y": Y, "old": OLD, "new": NEW}.items()
    }
    code, said = run(
        f"compare --target y {PAIR} --metric recall --fail-on-significant-regression", **words
    )
    assert (code, "x2 ≤ −0.4: 9" in said) == (1, True)
    code, said = run(f"compare {PAIR} --metric score", old=OLD, new=OLD - 0.1 * (X.plan == "pro"))
    assert 'Worse where plan = "pro"' in said


def test_without_a_target_it_says_where_predictions_moved(run):
    moved = np.where(X.plan == "pro", OLD / 3, RUNS["run0"])
    export = (
        "--export-checks c.json --check-max-loss-increase 0.05 --fail-on-significant-regression"
    )
    code, said = run(f"compare {PAIR} {export}", old=OLD, new=moved)
    assert (code, 'moved most where plan = "pro"' in said, "worse" in said) == (1, True, False)
    assert run(f"check {PAIR} --checks c.json", old=OLD, new=moved)[0] == 1
    assert run(f"check {PAIR} --checks c.json --strict", old=OLD, new=RUNS["run0"])[0] == 0


def test_several_candidates_with_further_runs(run):
    flags = "--candidate buggy=new --candidate same=run3 --baseline-runs run0 run1 run2"
    gates = "--json b.json --export-checks c.json --fail-on-significant-regression"
    code, said = run(
        f"compare --target y --baseline-pred old {flags} {gates}", y=Y, old=OLD, new=NEW, **RUNS
    )
    board = md.load_report("b.json")
    assert (code, board.best, board["same"].reseeding.runs) == (1, ["buggy"], 3)
    assert "gate tripped: buggy is significantly worse" in said
    assert board["same"].search.features == (*X, "prediction")
    assert len(md.CheckSuite.load("c.json").checks) == 1


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("compare --target y --baseline-pred old --candidate a=new --candidate a=old", "'a' twice"),
        (f"compare --target y {PAIR} --thresholds 0.5", "--thresholds must be the baseline's"),
        (f"compare {PAIR} --exclude y --metric recall", "needs outcomes"),
        (f"stability {PAIR}", "stability is for a comparison with outcomes"),
    ],
)
def test_what_does_not_go_together_is_refused(run, flags, reason):
    code, said = run(flags, y=Y, old=OLD, new=NEW)
    assert (code, reason in said) == (2, True)
