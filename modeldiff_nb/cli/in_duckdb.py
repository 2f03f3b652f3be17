"""The commands on Parquet that stays where it lies: a folder, a glob or a large file."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from ..api.tables import check_table, compare_table
from ..checks.policy import CheckDecisionPolicy
from ..data.files.names import find_name, matching_names
from ..engines.duckdb import ParquetSource
from ..engines.parquet import count_rows, is_pattern, is_text_file, parquet_files
from ..engines.source import EngineLimitError
from ..metrics.catalog import tasks_of
from ..metrics.rows import PRECOMPUTED
from ..reports.check_result import CheckEvaluationResult
from ..reports.report import ModelDiffReport
from ..reports.suite import CheckSuite
from ..search.config import ModelDiffConfig
from .inputs import ROW_COLUMNS, candidate_columns, is_leaderboard, thresholds_of, typed_labels
from .messages import refusals_with_flags, with_flags_in_remarks

LARGE_FILE_ROWS = 2_000_000
_DTYPES = {"text": "object", "boolean": "bool"}
Result = TypeVar("Result")


def in_duckdb_or_memory(
    path: Path, in_duckdb: Callable[[], Result], in_memory: Callable[[], Result]
) -> Result:
    """Run where the data suits. One file can always be read whole, if DuckDB will not do."""
    path = path.expanduser()
    if path.is_dir() or is_pattern(path):
        return in_duckdb()
    with suppress(ImportError, EngineLimitError):
        if path.is_file() and not is_text_file(path) and count_rows(path) > LARGE_FILE_ROWS:
            return in_duckdb()
    return in_memory()


def compare_in_duckdb(given: Namespace, config: ModelDiffConfig) -> ModelDiffReport:
    _refuse_what_needs_memory(given)
    source = _open(given)
    options = _options(given, source)
    if given.segments:
        options["segments"] = [_find(name, given, source) for name in given.segments]
    if given.pos_label is not None:
        outcomes = _no_outcomes(options["target"], source)
        (options["pos_label"],) = typed_labels("--pos-label", [given.pos_label], outcomes)
    with refusals_with_flags(source.fields):
        report = compare_table(
            source,
            task=given.task,
            metric=given.metric,
            exclude=[_find(name, given, source) for name in given.exclude],
            config=config,
            validation_strategy=given.validation_strategy,
            slice_on_target=given.slice_on_target,
            margin=given.margin,
            **options,
        )
    return with_flags_in_remarks(report, source.fields)


def check_in_duckdb(
    given: Namespace, suite: CheckSuite, policy: CheckDecisionPolicy
) -> CheckEvaluationResult:
    source = _open(given)
    options = _options(given, source)
    roles = [options[argument] for argument in ("target", *ROW_COLUMNS)]
    kept = {*roles, *options["baseline"], *options["candidate"]}
    for name in {_find(name, given, source) for name in given.exclude} - kept:
        del source.fields[name]
    for name in {condition.feature for check in suite.checks for condition in check.conditions}:
        if matching_names(name, source.fields):
            source.fields[name] = source.fields[_find(name, given, source)]
    with refusals_with_flags(source.fields):
        result = check_table(suite, source, decision_policy=policy, **options)
    return with_flags_in_remarks(result, source.fields)


def _refuse_what_needs_memory(given: Namespace) -> None:
    is_asked_for = {
        "The command stability": given.command == "stability",
        "--candidate NAME=COLUMN": is_leaderboard(given),
        "--baseline-runs": given.baseline_runs,
        "--split-column": given.split_column,
        f"--metric {given.metric}": tasks_of(given.metric) == (PRECOMPUTED,),
    }
    for name, asked in is_asked_for.items():
        if asked:
            raise EngineLimitError(
                f"{name} needs all rows in memory, and a folder or glob stays in DuckDB. Pass one "
                "file, such as a sample of the rows."
            )


def _open(given: Namespace) -> ParquetSource:
    return ParquetSource(parquet_files(given.data.expanduser()))


def _find(name: str, given: Namespace, source: ParquetSource) -> str:
    return find_name(name, source.fields, given.data)


def _options(given: Namespace, source: ParquetSource) -> dict[str, Any]:
    """Return the keywords that a comparison and a check share."""
    (candidate,) = candidate_columns(given).values()
    single = {"target": given.target}
    single |= {argument: getattr(given, flag) for argument, flag in ROW_COLUMNS.items()}
    options: dict[str, Any] = {
        "baseline": [_find(name, given, source) for name in given.baseline_pred],
        "candidate": [_find(name, given, source) for name in candidate],
        "thresholds": thresholds_of(given),
        "progress": not given.quiet,
    }
    options |= {argument: name and _find(name, given, source) for argument, name in single.items()}
    if given.classes is not None:
        outcomes = _no_outcomes(options["target"], source)
        options["classes"] = typed_labels("--classes", given.classes, outcomes)
    if given.sample_size is not None:
        options["sample_size"] = given.sample_size
    return options


def _no_outcomes(target: str | None, source: ParquetSource) -> pd.Series[Any] | None:
    """Return an empty column of the target's type, by which typed labels are read."""
    if target is None:
        return None
    return pd.Series(dtype=_DTYPES.get(source.field(target).kind, "float64"))
