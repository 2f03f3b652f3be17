"""The README's and the manual's code runs, and their links lead somewhere."""

import json
import re
import shlex

import pytest

import modeldiff_nb as md
from modeldiff_nb.cli import main
from tests.benchmarks.pages import PAGES, ROOT


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(f"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_a_pages_code_runs_and_prints_what_it_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    code, names = "\n".join(blocks(page, "python")), {}
    exec(code, names)
    for name in [name for name in names if name.startswith("test_")]:
        names[name]()
    printed = capsys.readouterr().out
    for shown in blocks(page, "text") + re.findall(r"^print.*\n# (.*)", code, re.MULTILINE):
        assert shown in printed
    for line in "".join(blocks(page, "console")).replace("\\\n", "").splitlines():
        _, _, *arguments = shlex.split(line, comments=True)
        assert main(arguments) == line.endswith("# exits 1")


def test_the_ci_job_gates_a_candidate(example, report, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report.export_checks().to_json("checks.json")
    old, new, X, y = example
    X.assign(y=y, old=old, new=new).to_csv("predictions.csv", index=False)
    (job,) = blocks(ROOT / "docs" / "checks.md", "yaml")
    assert main(re.search(r"modeldiff-nb (check.*?)\n +- ", job, re.DOTALL)[1].split()) == 1
    assert {file.name for file in tmp_path.glob("gate.*")} == {"gate.md", "gate.xml", "gate.json"}


def test_the_formats_page_shows_valid_json():
    condition, suite = map(json.loads, blocks(ROOT / "docs" / "formats.md", "json"))
    assert md.Condition(**condition).to_dict() == condition
    assert md.CheckSuite.from_dict(suite).to_dict() == suite


def test_links_lead_to_files():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert [link for link in links if not link.exists()] == []
    assert set(PAGES[1:]) <= set(links)


def test_the_api_page_names_everything_public():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in md.__all__ if not re.search(rf"`{name}\b", page)] == []
