"""Comparing and checking predictions that are columns of a table, wherever it lies."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..analysis.checking import prepared_suite, run_checks
from ..analysis.comparison import analyse
from ..analysis.settings import Settings, read_settings
from ..checks.policy import CheckDecisionPolicy
from ..data.comparison_data import ComparisonData
from ..data.roles import Roles, column_names
from ..data.tables.derived import PREDICTION_NAMES
from ..data.tables.names import find_name
from ..data.tables.table import TRUE_CLASS
from ..data.units.splits import SplitStrategy
from ..errors import renaming
from ..metrics.families.losses import CustomLoss
from ..reading.columns import TableReader, typed_labels
from ..reading.opening import TextFormat, read_tables
from ..reading.purpose import Purpose
from ..reports.check_result import CheckEvaluationResult
from ..reports.suite import CheckSuite
from ..search.config import ModelDiffConfig, StabilityConfig
from ..storage.writing import PathLike

_AS_TABLE = {"X": "table", "y": "target", "discovery_indices": "split_column"}


@renaming(**_AS_TABLE)
def compare_table(
    table: Any,
    *,
    target: str | None = None,
    baseline: Any,
    candidate: Any,
    key: str | Sequence[str] | None = None,
    candidate_table: Any = None,
    target_table: Any = None,
    task: str | None = None,
    metric: str | CustomLoss | None = None,
    exclude: Sequence[str] = (),
    config: ModelDiffConfig | None = None,
    random_state: int | None = None,
    validation_strategy: SplitStrategy | None = None,
    groups: str | None = None,
    time_values: str | None = None,
    sample_weight: str | None = None,
    history: Any = None,
    pos_label: Any = None,
    classes: Any = None,
    segments: Mapping[str, Any] | Sequence[str] | None = None,
    slice_on_target: bool = False,
    thresholds: tuple[float, float] | str | None = None,
    margin: float | str | None = None,
    split_column: str | None = None,
    baseline_runs: Sequence[Any] | None = None,
    stability_config: StabilityConfig | None = None,
    known_checks: CheckSuite | PathLike | None = None,
    strict: bool = True,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
    date_format: str | None = None,
    sample_size: int | None = None,
    progress: bool = True,
) -> Any:
    """Compare two models whose predictions are columns of a table, of any size.

    A table that is not in memory stays where it is. Regions are found on a sample, and its own
    engine validates them and computes the metrics on all rows.

    Parameters
    ----------
    table : table or path
        A pandas, Polars or Arrow table; a Polars LazyFrame, DuckDB relation or Spark DataFrame;
        or a file, a Parquet folder or a glob. The last two need the extra ``duckdb``.
    target : str, optional
        The column of outcomes. Without it, the report says where predictions moved.
    baseline, candidate : str, list of str or model
        Each model's column, or one column a class. For a table in memory, either may be the model
        itself, and `candidate` a dict of several by name.
    key : str or list of str, optional
        The columns that identify a row, by which the next two are paired with `table`.
    candidate_table, target_table : table or path, optional
        Where the candidate's and the target's columns are, if not in `table`. Rows that the
        candidate lacks are a doubt, and other unmatched rows are counted in a note. Features that
        `candidate_table` holds are the candidate's own, as ``candidate_X`` is for `compare`.
    task, metric : str, optional
        As for `compare`. A Python function runs only on a table in memory.
    exclude : list of str, optional
        Columns that are no features. Those named in other arguments never are, but for the parts
        of a key of several columns.
    config, random_state, validation_strategy
        As for `compare`.
    groups, time_values, sample_weight : str, optional
        The columns that hold them.
    history : table or path, optional
        For "mase" and "rmsse": earlier outcomes, with the same group, time and target columns.
    pos_label, classes, segments, slice_on_target, thresholds, margin
        As for `compare`.
    split_column : str, optional
        For an explicit split, the column that says "discovery" or "validation".
    baseline_runs : list, optional
        Each further run of the baseline, named as `baseline` is.
    stability_config, known_checks, strict
        As for `compare`.
    separator, decimal, encoding, date_format : str, optional
        How a text file is written, where that is not recognised.
    sample_size : int, optional
        About how many rows to fetch from an engine: 500,000 by default. The search needs some
        dozens from a cause. One Parquet file stays in DuckDB if it has more rows than are given
        here, or else more than 2,000,000.
    progress : bool, default True
        Show a bar for each long step.

    Returns
    -------
    ModelDiffReport
        Or another kind of report, as from `compare`.

    Examples
    --------
    >>> old, new, X, y = md.datasets.make_example()
    >>> table = X.assign(y=y, old=old, new=new)
    >>> md.compare_table(table, target="y", baseline="old", candidate="new").is_worse_anywhere
    True
    """
    settings = read_settings(
        task,
        metric,
        config=config,
        random_state=random_state,
        validation_strategy=validation_strategy,
        pos_label=pos_label,
        segments=segments,
        slice_on_target=slice_on_target,
        thresholds=thresholds,
        margin=margin,
        stability_config=stability_config,
        known_checks=known_checks,
        strict=strict,
        progress=progress,
    )
    text = TextFormat(separator, decimal, encoding, date_format)
    tables = read_tables(table, key, candidate_table, target_table, progress, text)
    roles = Roles(
        target, baseline, candidate, groups, time_values, sample_weight, split_column, baseline_runs
    ).checked()
    purpose = Purpose.to_compare(settings)
    reader = TableReader(purpose, tables, roles, exclude, sample_size, classes, history)
    return reader.run(lambda data, location: analyse(data, _as_held(settings, data), location))


@renaming(**_AS_TABLE)
def check_table(
    checks: CheckSuite | PathLike,
    table: Any,
    *,
    target: str | None = None,
    baseline: Any,
    candidate: Any,
    key: str | Sequence[str] | None = None,
    candidate_table: Any = None,
    target_table: Any = None,
    decision_policy: CheckDecisionPolicy | None = None,
    groups: str | None = None,
    time_values: str | None = None,
    sample_weight: str | None = None,
    history: Any = None,
    classes: Any = None,
    metric: CustomLoss | None = None,
    thresholds: Any = None,
    strict: bool = True,
    exclude: Sequence[str] = (),
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
    date_format: str | None = None,
    sample_size: int | None = None,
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
    baseline, candidate, key, candidate_table, target_table
        As for `compare_table`.
    decision_policy : CheckDecisionPolicy, optional
        Overrides the suite's own.
    groups, time_values, sample_weight : str, optional
        The columns that hold them.
    history : table or path, optional
        For "mase" and "rmsse": earlier outcomes, with the same group, time and target columns.
    classes, metric, thresholds, strict
        As for `evaluate_checks`. A Python function runs only on a table in memory.
    exclude, separator, decimal, encoding, date_format
        As for `compare_table`.
    sample_size : int, optional
        As for `compare_table`, but 100,000 by default. The sample serves doubts and the explorer.
    progress : bool, default True
        Show a bar for each long scan.

    Returns
    -------
    CheckEvaluationResult

    Examples
    --------
    >>> old, new, X, y = md.datasets.make_example()
    >>> suite = md.compare(old, new, X, y).export_checks()
    >>> table = X.assign(y=y, old=old, new=new)
    >>> md.check_table(suite, table, target="y", baseline="old", candidate="new").overall_status
    'fail'
    """
    suite = prepared_suite(checks, decision_policy, metric, sample_weight is not None)
    text = TextFormat(separator, decimal, encoding, date_format)
    tables = read_tables(table, key, candidate_table, target_table, progress, text)
    roles = Roles(target, baseline, candidate, groups, time_values, sample_weight).checked()
    purpose = Purpose.to_check(suite, thresholds)
    reader = TableReader(purpose, tables, roles, exclude, sample_size, classes, history)
    return reader.run(
        lambda data, location: run_checks(suite, data, location, metric, thresholds, strict)
    )


def _as_held(settings: Settings, data: ComparisonData) -> Settings:
    """Return the settings with the positive label and the segments named as in the table."""
    segments = settings.segments
    if isinstance(segments, str | list | tuple):
        names = column_names("segments", segments)
        known = dict.fromkeys([*data.table.features, *PREDICTION_NAMES.values(), TRUE_CLASS])
        segments = [find_name(name, known, "The table", "segments") for name in names]
    (pos_label,) = typed_labels("pos_label", [settings.pos_label], data.y)
    return replace(settings, segments=segments, pos_label=pos_label)
