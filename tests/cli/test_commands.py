"""The commands, run in this process. `test_installed.py` runs the installed program."""

import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import modeldiff_nb as md
from modeldiff_nb.cli import main
from modeldiff_nb.storage.migrations import REPORT_VERSIONS

from ..cases import features, harmed, three_classes

COLUMNS = "--target y --baseline-pred old --candidate-pred new"
QUICK = "--n-bootstrap 500 --n-permutations 500"


def table(shift=2.0):
    X = features()
    old, new, X, y = harmed(X, shift * ((X.age > 60) & (X.plan == "pro")))
    return X.assign(y=y, old=old, new=new)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table().to_csv("data.csv", index=False)

    def run(command, flags="", data="data.csv", columns=COLUMNS):
        quick = QUICK if command != "check" else "--checks checks.json"
        code = main(f"{command} --data {data} {columns} {quick} {flags}".split())
        return code, *capsys.readouterr()

    return run


def test_compare_prints_and_saves_what_the_library_returns(run, tmp_path):
    code, out, err = run("compare", "--json r.json --html r.html --markdown r.md --random-state 7")
    data = table()
    config = md.ModelDiffConfig(n_bootstrap=500, n_permutations=500, random_state=7)
    report = md.compare_predictions(data.old, data.new, features(), data.y, config=config)
    assert (code, out, err) == (0, report.summary() + "\n", "")
    assert md.load_report("r.json").summary() == report.summary()
    assert (tmp_path / "r.md").read_text(encoding="utf-8") == report.to_markdown()
    assert "modeldiff-state" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("d.parquet", lambda data, path: data.to_parquet(path)),
        ("d.tsv", lambda data, path: data.to_csv(path, sep="\t")),
        ("d.csv.gz", lambda data, path: data.to_csv(path, sep=";", decimal=",", index=False)),
    ],
)
def test_other_formats_give_the_same_report(run, name, save):
    save(table(), name)
    assert run("compare", data=name)[:2] == run("compare")[:2]


def test_a_tripped_gate_still_writes_its_files(run):
    code, _, err = run("compare", "--fail-on-significant-regression --export-checks checks.json")
    assert code == 1
    assert "gate tripped" in err
    assert len(md.CheckSuite.load("checks.json").checks) == 1
    assert [run("compare", f"--max-overall-regression {x}")[0] for x in (0.05, 0.5)] == [1, 0]


def test_check_gives_each_status_its_exit_code(run):
    def status(flags="", data="data.csv"):
        code, *_ = run("check", f"--json out.json --junit out.xml {flags}", data)
        return md.CheckEvaluationResult.load("out.json").overall_status, code

    run("compare", "--export-checks checks.json --check-max-loss-increase 0.05")
    assert status() == ("fail", 1)
    assert ElementTree.parse("out.xml").getroot().get("failures") == "1"
    table(0).rename(columns=str.upper).to_csv("fixed.csv")
    assert status(data="fixed.csv") == ("pass", 0)
    assert status("--decision confidence --confidence-level 0.9999", "fixed.csv") == (
        "inconclusive",
        1,
    )
    table()[:50].to_csv("few.csv")
    assert status(data="few.csv") == ("insufficient_data", 1)
    run("compare", "--export-checks none.json", "fixed.csv")
    assert status("--checks none.json") == ("no_checks", 1)


def test_drift_is_a_doubt_on_standard_error(run):
    run("compare", "--export-checks checks.json")
    data = table()
    data.assign(age=data.age.mask(data.index % 5 > 0)).to_csv("drifted.csv")
    assert "doubt: The slice of check" in run("check", data="drifted.csv")[2]


@pytest.mark.parametrize(
    ("strategy", "flag"),
    [("group", "--group-column"), ("time", "--time-column"), ("explicit", "--split-column")],
)
def test_a_split_column_steers_the_split_and_is_no_feature(run, strategy, flag):
    rows = np.arange(4000)
    steer = np.where(rows % 2, "discovery", "validation") if strategy == "explicit" else rows // 8
    table().assign(steer=steer).to_csv("split.csv")
    flags = f"--validation-strategy {strategy} {flag} steer --exclude score --json r.json"
    assert run("compare", flags, "split.csv")[0] == 0
    report = md.load_report("r.json")
    assert report.split["strategy"] == strategy
    assert list(report.search.features) == ["age", "income", "plan", "prediction"]


def test_stability_triages_against_known_checks(run, tmp_path):
    run("compare", "--export-checks checks.json")
    assert run("stability", "--n-resamples 5 --known-checks checks.json --json r.json")[0] == 0
    saved = json.loads((tmp_path / "r.json").read_text())
    assert (saved["schema_version"], saved["triage_counts"]["known"]) == (REPORT_VERSIONS[-1], 1)


def test_several_classes_with_weights_reach_a_failing_check(run):
    old, new, X, y = three_classes()
    X[["o1", "o2", "o3"]], X[["n1", "n2", "n3"]] = old, new
    X.assign(y=y, w=1 + X.index % 3).to_csv("classes.csv")
    columns = "--target y --baseline-pred o1 o2 o3 --candidate-pred n1 n2 n3 --weight-column w"
    _, out, _ = run(
        "compare", "--slice-on-target --export-checks checks.json", "classes.csv", columns
    )
    assert 'true_class = "cat"' in out
    assert run("check", "", "classes.csv", columns)[0] == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--target yy", "Did you mean 'y'"),
        ("--data nowhere.csv", "nowhere.csv does not exist"),
        ("--data nowhere.csv --json no/r.json", "Cannot write no/r.json"),
        ("--json data.csv", "would be overwritten"),
        ("--metric rsme", "rmse"),
        ("--validation-strategy group", "--group-column"),
        ("--group-column plan --validation-strategy random", "--validation-strategy"),
        ("--validation-strategy explicit --split-column plan", "Use only 'discovery'"),
        ("--max-depth 99", "--max-depth must be from 1 to 8"),
        ("--candidate-pred score", "--candidate-pred has"),
        ("--candidate-pred new new", "names a column twice"),
        ("--pos-label yes", "--pos-label is 'yes', but the target holds numbers"),
        ("--data sample_weight.csv", "sample_weight.csv does not exist"),
        ("--validation-strategy time", "needs time_values= (--time-column)"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(run, flags, message):
    code, out, err = run("compare", flags)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_checked_column_that_is_gone_is_named_with_its_check(run):
    run("compare", "--export-checks checks.json")
    table().rename(columns={"plan": "plans"}).to_csv("renamed.csv")
    code, _, err = run("check", data="renamed.csv")
    assert code == 2
    assert all(part in err for part in ("Check '", "'plan'", "'plans'"))


def test_a_column_keeps_its_name_in_a_message(run):
    table().assign(sample_weight=1).to_csv("weighted.csv")
    _, _, err = run("compare", "--weight-column sample_wieght", "weighted.csv")
    assert "no column 'sample_wieght'. Did you mean 'sample_weight'?" in err


@pytest.mark.parametrize("mistake", [lambda *_: np.ones(2) + np.ones(3), None])
def test_an_internal_error_is_a_crash_and_not_bad_input(run, monkeypatch, mistake):
    monkeypatch.setattr("modeldiff_nb.cli.commands._overridden", mistake)
    code, _, err = run("compare")
    assert code == 3
    assert "Traceback" in err


@pytest.mark.parametrize("command", ["compare", "check", "stability --n-resamples 3"])
def test_a_doubt_of_the_reader_reaches_every_file_and_trips_the_gate(run, tmp_path, command):
    md.CheckSuite("regression", "mae").with_check(
        [("mass", "is_present")], max_loss_increase=1
    ).to_json("checks.json")
    data = table(0).assign(mass=[*range(3999), "12 kg"])
    data.to_csv("odd.csv")
    files = ["json", "html", "markdown", *(["junit"] if command == "check" else [])]
    flags = " ".join(f"--{kind} out.{kind}" for kind in files)
    assert run(command, f"{flags} --no-strict", "odd.csv")[0] == 0
    for kind in files:
        assert "looks numeric" in (tmp_path / f"out.{kind}").read_text("utf-8")
    gate = "" if command == "check" else "--fail-on-significant-regression"
    code, _, err = run(command, gate, "odd.csv")
    assert code == 1
    assert "modeldiff-nb: doubt: Column 'mass'" in err
    assert "gate tripped: a doubt is no pass, and the input may be misread" in err


def test_a_note_or_an_unchecked_column_does_not_trip_strict(run):
    md.CheckSuite("regression", "mae").with_check(max_loss_increase=1).to_json("checks.json")
    data = table(0).assign(version=["1.1", "1.10"] * 2000)
    data.to_csv("noted.csv")
    code, _, err = run("compare", "--strict", "noted.csv")
    assert code == 0
    assert err.startswith("modeldiff-nb: note: Column 'version'")
    data.assign(mass=[*range(3999), "12 kg"]).to_csv("odd.csv")
    assert run("check", "--strict", "odd.csv")[::2] == (0, "")


def test_worse_overall_trips_the_gate_without_a_region(run):
    table().assign(new=lambda d: d.old + 2, site=np.arange(4000) % 8).to_csv("sites.csv")
    flags = "--validation-strategy group --group-column site --fail-on-significant-regression"
    code, _, err = run("compare", flags, "sites.csv")
    assert code == 1
    assert "significantly worse overall" in err


def test_exporting_onto_a_suite_keeps_its_checks(run, tmp_path):
    own = md.CheckSuite("regression", "mae").with_check([("age", "<=", 30)], max_loss_increase=3)
    own.to_json("checks.json")
    table(0).to_csv("fixed.csv")
    run("compare", "--export-checks checks.json", "fixed.csv")
    assert md.CheckSuite.load("checks.json") == own
    for tolerance in (0.1, 0.2):
        run("compare", f"--export-checks checks.json --check-max-loss-increase {tolerance}")
        kept, added = md.CheckSuite.load("checks.json").checks
        assert (kept, added.max_loss_increase) == (own.checks[0], 0.1)


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (md.CheckSuite("regression", "mse").with_check().to_json(), "--metric mae", "'mse'"),
        (md.CheckSuite("regression", "mse").with_check().to_json(), "", "'mse'"),
        ("my notes", "", "not a valid check suite"),
    ],
    ids=["told", "found out", "no suite"],
)
def test_a_file_that_cannot_take_the_checks_is_left_alone(run, tmp_path, content, flags, message):
    (tmp_path / "checks.json").write_text(content)
    code, _, err = run("compare", f"--export-checks checks.json {flags}")
    assert (code, (tmp_path / "checks.json").read_text()) == (2, content)
    assert message in err


@pytest.mark.parametrize("name", ["indexed.csv", "indexed.parquet"])
def test_a_saved_index_of_times_can_be_the_time_column(run, name):
    data = table().set_axis(pd.date_range("2024-01-01", periods=4000, freq="h"))
    (data.to_csv if name.endswith("csv") else data.to_parquet)(name)
    assert "call it 'Unnamed: 0' in time_values= (--time-column)" in run("compare", data=name)[2]
    flags = ["--validation-strategy=time", "--time-column=Unnamed: 0", "--json=r.json"]
    assert main(["compare", "--data", name, *COLUMNS.split(), *QUICK.split(), *flags]) == 0
    report = md.load_report("r.json")
    assert (report.split["strategy"], report.notes) == ("time", ())


def test_a_suite_asks_for_its_grouping_by_the_flag(run):
    table().assign(site=np.arange(4000) // 8).to_csv("sites.csv")
    grouped = "--validation-strategy group --group-column site"
    export = "--export-checks checks.json --check-max-loss-increase 5"
    run("compare", f"{grouped} {export}", "sites.csv")
    code, _, err = run("check", "--strict", "sites.csv")
    assert code == 1
    assert "(--group-column) again." in err
    assert run("check", "--strict --group-column site", "sites.csv")[::2] == (0, "")
