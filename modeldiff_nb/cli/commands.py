"""What each command does: read the file, call the library, write the results."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..api.checking import evaluate_checks
from ..api.comparing import compare_predictions, compare_stable_predictions
from ..checks.check import SavedCheck
from ..data.files import TableFile
from ..data.labels import as_labels
from ..data.table import listed
from ..data.writing import check_writable
from ..results.checks import CheckSuite
from ..results.report import ModelDiffReport
from ..results.shown import Shown
from ..rules.conditions import Condition
from ..search.config import ModelDiffConfig, StabilityConfig
from ..views.text import printable

_ROW_COLUMNS = {
    "groups": "group_column",
    "time_values": "time_column",
    "sample_weight": "weight_column",
}


def compare(given: Namespace) -> int:
    """Run `compare` or `stability`, and return 1 if a gate trips."""
    known = getattr(given, "known_checks", None)
    _check_outputs(given, [known], [given.export_checks])
    SavedCheck(max_loss_increase=given.check_max_loss_increase, min_samples=given.check_min_samples)
    if (given.validation_strategy == "explicit") != (given.split_column is not None):
        raise ValueError(
            "--split-column and --validation-strategy explicit go together. Pass both."
        )
    options: dict[str, Any] = {"config": _overridden(ModelDiffConfig(), given)}
    function: Callable[..., ModelDiffReport] = compare_predictions
    suite = CheckSuite.load(known) if known else None
    if given.command == "stability":
        function = compare_stable_predictions
        options |= {
            "stability_config": _overridden(StabilityConfig(), given),
            "known_checks": suite,
        }

    file = _open(given, suite)
    roles = [*_main_columns(given), *(getattr(given, flag) for flag in _ROW_COLUMNS.values())]
    not_features = {
        file.find(name) for name in [*roles, given.split_column, *given.exclude] if name
    }
    X = file.columns(name for name in file.names if name not in not_features)
    baseline, candidate, y, rows = _read_rows(file, given)
    if given.split_column:
        options |= _explicit_split(file.column(given.split_column))
    report = function(
        *(baseline, candidate, X, y, given.task, given.metric),
        validation_strategy=given.validation_strategy,
        pos_label=given.pos_label and _labels([given.pos_label], y)[0],
        slice_on_target=given.slice_on_target,
        progress=not given.quiet,
        **rows,
        **options,
    )
    report = replace(report, notes=(*file.warnings, *report.notes))
    if given.export_checks:
        settings = given.check_max_loss_increase, given.check_min_samples
        report.export_checks(None, *settings).to_json(given.export_checks)
    _deliver(report, given, report.warnings)
    return _gates(report, given)


def check(given: Namespace) -> int:
    """Run `check`, and return 0 only if a non-empty suite passes whole."""
    _check_outputs(given, [given.checks], [given.junit])
    suite = CheckSuite.load(given.checks)
    policy = _overridden(suite.decision_policy, given)
    file = _open(given, suite)
    excluded = {file.find(name) for name in given.exclude}
    features = {}
    for name in {condition.feature: None for condition in _conditions(suite)}:
        try:
            spelling = file.find(name)
        except ValueError:
            continue  # The evaluation names the check that lacks it.
        if spelling not in excluded:
            features[name] = file.column(spelling)
    baseline, candidate, y, rows = _read_rows(file, given)
    X = pd.DataFrame(dict.fromkeys(set(file.names) - excluded, pd.NA) | features, y.index)
    result = evaluate_checks(suite, baseline, candidate, X, y, policy, **rows)
    if given.junit:
        result.to_junit_xml(given.junit)
    _deliver(result, given, [*file.warnings, *result.warnings])
    return int(result.overall_status != "pass")


def _overridden(settings: Any, given: Namespace) -> Any:
    flags = {field.name: getattr(given, field.name, None) for field in fields(settings)}
    return replace(settings, **{name: value for name, value in flags.items() if value is not None})


def _check_outputs(given: Namespace, inputs: list[Path | None], outputs: list[Path | None]) -> None:
    taken = {path.expanduser().resolve() for path in [given.data, *inputs] if path}
    for path in filter(None, [given.json, given.html, given.markdown, *outputs]):
        check_writable(path)
        if (target := path.expanduser().resolve()) in taken:
            raise ValueError(
                f"{path} is named twice, and would be overwritten. Choose another file."
            )
        taken.add(target)


def _main_columns(given: Namespace) -> list[str]:
    return [given.target, *given.baseline_pred, *given.candidate_pred]


def _conditions(suite: CheckSuite | None) -> list[Condition]:
    return [
        condition for check in (suite.checks if suite else ()) for condition in check.conditions
    ]


def _open(given: Namespace, suite: CheckSuite | None) -> TableFile:
    """Read the file. A suite's conditions say whether a column of digits is text or numbers."""
    kinds = [(c.feature, isinstance(value, str)) for c in _conditions(suite) for value in c.values]
    kinds += [(given.target, isinstance(label, str)) for label in (suite and suite.labels) or ()]
    return TableFile(
        given.data.expanduser(),
        _main_columns(given),
        given.separator,
        given.decimal,
        given.encoding,
        given.date_format,
        as_text={name for name, is_text in kinds if is_text},
        as_numbers={name for name, is_text in kinds if not is_text} | {given.time_column or ""},
    )


def _read_rows(
    file: TableFile, given: Namespace
) -> tuple[Any, Any, pd.Series[Any], dict[str, Any]]:
    y = file.column(given.target)
    named = {argument: getattr(given, flag) for argument, flag in _ROW_COLUMNS.items()}
    rows: dict[str, Any] = {argument: file.column(name) for argument, name in named.items() if name}
    rows["classes"] = given.classes and _labels(given.classes, y)
    return file.columns(given.baseline_pred), file.columns(given.candidate_pred), y, rows


def _labels(texts: Sequence[str], y: pd.Series[Any]) -> list[Any]:
    """Return labels typed on the command line in the type that the target column has."""
    if y.dtype.kind == "b":
        return [{"true": True, "false": False}.get(text.lower(), text) for text in texts]
    return list(as_labels(pd.to_numeric(list(texts))) if y.dtype.kind in "iuf" else texts)


def _explicit_split(sides: pd.Series[Any]) -> dict[str, Any]:
    known: Collection[str] = ("discovery", "validation")
    if len(unknown := sides[~sides.isin(known)].unique()):
        raise ValueError(
            f"--split-column holds {listed(unknown.tolist())}. Use only {listed(known)}."
        )
    return {f"{side}_indices": (sides == side).to_numpy() for side in known}


def _deliver(result: Shown, given: Namespace, warnings: Iterable[str]) -> None:
    for path, write in [
        (given.json, result.to_json),
        (given.html, result.to_html),
        (given.markdown, result.to_markdown),
    ]:
        if path:
            write(path)
    for warning in warnings:
        print(f"modeldiff-nb: warning: {printable(warning)}", file=sys.stderr)
    try:
        print(result.summary(), flush=True)
    except BrokenPipeError:  # A reader such as `head` has left. The exit code is still the gate's.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _gates(report: ModelDiffReport, given: Namespace) -> int:
    tripped = []
    if given.fail_on_significant_regression and (
        found := report.regressions(significant_only=True)
    ):
        tripped.append(f"the candidate is significantly worse for {found[0].description}")
    limit, rise = given.max_overall_regression, report.overall["absolute_delta"]
    if limit is not None and rise > limit:
        tripped.append(f"the overall {report.loss.label} changed by {rise:+.4g}, above {limit:g}")
    for reason in tripped:
        print(f"modeldiff-nb: gate tripped: {printable(reason)}", file=sys.stderr)
    return int(bool(tripped))
