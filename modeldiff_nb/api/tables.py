"""Comparing and checking predictions that are columns of a table, wherever it lies."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from ..checks.policy import CheckDecisionPolicy
from ..data.files.table_file import TableFile
from ..data.splits import SplitStrategy
from ..data.table import as_frame
from ..data.writing import PathLike
from ..engines.opening import open_source
from ..engines.parquet import is_text_file
from ..engines.roles import Roles, column_names, features_of, read_roles
from ..engines.scoring import refuse_custom
from ..engines.source import Source
from ..metrics.losses import CustomLoss
from ..reports.check_result import CheckEvaluationResult
from ..reports.report import ModelDiffReport
from ..reports.suite import CheckSuite, as_suite
from ..search.config import ModelDiffConfig
from ..stats.arrays import whole_number
from .checking import evaluate_checks
from .in_engine import check_in_engine, compare_in_engine
from .request import Request
from .unlabeled import refuse_without_outcomes

_FEWEST_SAMPLED = 1000
Result = TypeVar("Result", bound=ModelDiffReport | CheckEvaluationResult)


def compare_table(
    table: Any,
    *,
    target: str | None = None,
    baseline: str | Sequence[str],
    candidate: str | Sequence[str],
    task: str | None = None,
    metric: str | CustomLoss | None = None,
    exclude: Sequence[str] = (),
    config: ModelDiffConfig | None = None,
    random_state: int | None = None,
    validation_strategy: SplitStrategy = "random",
    groups: str | None = None,
    time_values: str | None = None,
    sample_weight: str | None = None,
    pos_label: Any = None,
    classes: Any = None,
    segments: Mapping[str, Any] | Sequence[str] | None = None,
    slice_on_target: bool = False,
    thresholds: tuple[float, float] | str | None = None,
    margin: float | str | None = None,
    sample_size: int = 500_000,
    progress: bool = True,
) -> ModelDiffReport:
    """Compare two models whose predictions are columns of a table, of any size.

    A table that is not in memory stays where it is. Regions are found on a sample, and its own
    engine validates them and computes the metrics on all rows.

    Parameters
    ----------
    table : table or path
        A pandas, Polars or Arrow table; a Polars LazyFrame, DuckDB relation or Spark DataFrame;
        or a file, a Parquet folder or a glob. Parquet needs the extra ``duckdb``.
    target : str, optional
        The column of outcomes. Without it, this is `compare_unlabeled`.
    baseline, candidate : str or list of str
        Each model's column, or one column a class.
    task, metric : str, optional
        As for `compare_predictions`. A Python function runs only on a table in memory.
    exclude : list of str, optional
        Columns that are no features. Those named in other arguments never are.
    config, random_state, validation_strategy
        As for `compare_predictions`, but there is no explicit split.
    groups, time_values, sample_weight : str, optional
        The columns that hold them.
    pos_label, classes, segments, slice_on_target, thresholds, margin
        As for `compare_predictions`.
    sample_size : int, default 500000
        About how many rows to fetch from an engine. The search needs some dozens from a cause.
    progress : bool, default True
        Show a bar for each long step.

    Returns
    -------
    ModelDiffReport

    Examples
    --------
    >>> old, new, X, y = md.datasets.make_example()
    >>> table = X.assign(y=y, old=old, new=new)
    >>> md.compare_table(table, target="y", baseline="old", candidate="new").is_worse_anywhere
    True
    """
    if target is None:
        refuse_without_outcomes(metric, margin=margin, slice_on_target=slice_on_target)
    rows = {"groups": groups, "time_values": time_values, "sample_weight": sample_weight}
    roles, excluded = (
        read_roles(target, baseline, candidate, **rows),
        column_names("exclude", exclude),
    )
    whole_number("sample_size", sample_size, _FEWEST_SAMPLED)

    request = Request(
        None,
        None,
        None,
        None,
        task,
        metric,
        config=config,
        random_state=random_state,
        validation_strategy=validation_strategy,
        pos_label=pos_label,
        classes=classes,
        segments=segments,
        slice_on_target=slice_on_target,
        thresholds=thresholds,
        margin=margin,
        progress=progress,
        are_models=False,
        unlabeled=target is None,
    )
    opened = _open(table, roles, progress)
    if isinstance(opened, Source):
        features = features_of(list(opened.fields), roles, excluded)
        return compare_in_engine(request, opened, roles, features, sample_size)
    frame, file = opened
    features = features_of(list(frame.columns), roles, excluded)
    report = request.on_columns(frame, roles, features).report()
    return _with_remarks(report, file, [*features, *roles.names])


def check_table(
    checks: CheckSuite | PathLike,
    table: Any,
    *,
    target: str | None = None,
    baseline: str | Sequence[str],
    candidate: str | Sequence[str],
    decision_policy: CheckDecisionPolicy | None = None,
    groups: str | None = None,
    time_values: str | None = None,
    sample_weight: str | None = None,
    classes: Any = None,
    metric: CustomLoss | None = None,
    thresholds: Any = None,
    sample_size: int = 100_000,
    progress: bool = True,
) -> CheckEvaluationResult:
    """Run a suite on predictions that are columns of a table, of any size.

    A table that is not in memory stays where it is, and its own engine checks all rows.

    Parameters
    ----------
    checks : CheckSuite or path
        The suite.
    table : table or path
        As for `compare_table`.
    target : str, optional
        The column of outcomes. Leave it out only if no check needs one.
    baseline, candidate : str or list of str
        Each model's column, or one column a class.
    decision_policy : CheckDecisionPolicy, optional
        Overrides the suite's own.
    groups, time_values, sample_weight : str, optional
        The columns that hold them.
    classes, metric, thresholds
        As for `evaluate_checks`. A Python function runs only on a table in memory.
    sample_size : int, default 100000
        About how many rows to fetch from an engine, for doubts and the explorer.
    progress : bool, default True
        Show a bar for each long scan.

    Returns
    -------
    CheckEvaluationResult

    Examples
    --------
    >>> old, new, X, y = md.datasets.make_example()
    >>> suite = md.compare_predictions(old, new, X, y).export_checks()
    >>> table = X.assign(y=y, old=old, new=new)
    >>> md.check_table(suite, table, target="y", baseline="old", candidate="new").overall_status
    'fail'
    """
    suite = as_suite("checks", checks)
    rows = {"groups": groups, "time_values": time_values, "sample_weight": sample_weight}
    roles = read_roles(target, baseline, candidate, **rows)
    whole_number("sample_size", sample_size, _FEWEST_SAMPLED)
    options: dict[str, Any] = {
        "decision_policy": decision_policy,
        "classes": classes,
        "thresholds": thresholds,
    }
    opened = _open(table, roles, progress)
    if isinstance(opened, Source):
        refuse_custom(metric, opened)
        return check_in_engine(suite, opened, roles, sample_size, options)
    frame, file = opened
    result = evaluate_checks(suite, X=frame, metric=metric, **roles.arrays(frame), **options)
    return _with_remarks(result, file, roles.names)


def _open(
    table: Any, roles: Roles, progress: bool
) -> Source | tuple[pd.DataFrame, TableFile | None]:
    """Return a table in its engine, or else in memory with any text file that it came from."""
    file = None
    if isinstance(table, str | os.PathLike) and is_text_file(path := Path(table).expanduser()):
        file = TableFile(path, roles.names, as_numbers={*roles.baseline, *roles.candidate})
        table = file.columns(file.names)
    if (source := open_source(table)) is not None:
        roles.require(source.fields)
        source.shows_progress = progress
        return source
    frame = as_frame(table).rename(columns=str)
    roles.require(list(frame.columns))
    return frame, file


def _with_remarks(result: Result, file: TableFile | None, names: list[str]) -> Result:
    """Return a result with what the reading of a text file left to say."""
    if file is None:
        return result
    doubts, notes = (*file.doubts(names), *result.doubts), (*file.notes(names), *result.notes)
    return replace(result, doubts=doubts, notes=notes)
