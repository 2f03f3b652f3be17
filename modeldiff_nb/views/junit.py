"""Check results as JUnit XML."""

from __future__ import annotations

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..checks.outcome import CheckOutcome
from ..messages import printable
from ..results.checks import CheckResults
from .checks import result_headline, result_methods
from .formats.numbers import percent


def junit_xml(result: CheckResults) -> str:
    """Return one test case a check and one a doubt. One fails exactly if the gate does."""
    root = Element("testsuite", name="modeldiff-nb checks", errors="0")
    for outcome in result.outcomes:
        _add_check(root, outcome)
    if not result.outcomes:
        case = SubElement(root, "testcase", classname="modeldiff_nb.checks", name="The suite")
        _add_problem(case, "failure", result_headline(result))
    for number, doubt in enumerate(result.doubts, 1):
        name = printable(f"Doubt {number} ({doubt.kind})")
        case = SubElement(root, "testcase", classname="modeldiff_nb.doubts", name=name)
        _add_problem(case, "failure" if result.strict else "skipped", doubt.message)
    counted = {"tests": "testcase", "failures": "*/failure", "skipped": "*/skipped"}
    root.attrib |= {name: str(len(root.findall(path))) for name, path in counted.items()}
    _add_output(root, [result_headline(result), *result.notes, *result_methods(result)])
    indent(root)
    return tostring(root, encoding="unicode")


def _add_check(root: Element, outcome: CheckOutcome) -> None:
    name = printable(f"{outcome.name} ({outcome.id})")
    case = SubElement(root, "testcase", classname="modeldiff_nb.checks", name=name)
    if outcome.status != "pass":
        tag = "failure" if outcome.severity == "fail" else "skipped"
        _add_problem(case, tag, outcome.explanation, f"Rows: {outcome.description}")
    lines = [outcome.explanation]
    if outcome.noise_chance:
        lines.append(f"Chance of failing by noise: {percent(outcome.noise_chance)}.")
    _add_output(case, lines)


def _add_problem(case: Element, tag: str, reason: str, *details: str) -> None:
    # Some CI services show only the message, and others only the text.
    problem = SubElement(case, tag, message=printable(reason))
    problem.text = "\n".join(map(printable, [reason, *details]))


def _add_output(parent: Element, lines: Iterable[str]) -> None:
    SubElement(parent, "system-out").text = "\n".join(map(printable, lines))


def not_run_xml(reason: str) -> str:
    """Return one test case in error, for a run that gave no result."""
    root = Element("testsuite", name="modeldiff-nb checks", tests="1", errors="1", failures="0")
    case = SubElement(root, "testcase", classname="modeldiff_nb.checks", name="The run")
    _add_problem(case, "error", reason)
    return tostring(root, encoding="unicode")
