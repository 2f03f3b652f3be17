"""Comparing and checking predictions that are columns of a table, wherever it lies."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..analysis.job import TableRows
from ..analysis.pipeline import run
from ..checks.policy import CheckDecisionPolicy
from ..data.files.table_file import TableFile
from ..data.splits import SplitStrategy
from ..data.table import TRUE_CLASS, as_frame
from ..data.writing import PathLike
from ..engines.drawing import draw, errors_of_a_sample, listed_segments
from ..engines.opening import open_source
from ..engines.parquet import is_text_file
from ..engines.roles import Roles, column_names, features_of, read_roles
from ..engines.sample import EngineRows
from ..engines.scoring import ScoredFrame, refuse_custom, with_table_weights
from ..engines.source import Source
from ..inference.sample import whole_sample
from ..messages import listed
from ..metrics.catalog import find_metric
from ..metrics.losses import CustomLoss
from ..reports.check_result import CheckEvaluationResult
from ..reports.report import ModelDiffReport
from ..reports.suite import CheckSuite, as_suite
from ..search.config import ModelDiffConfig
from ..stats.arrays import whole_number
from .checking import evaluate_checks, read_for_checks, run_checks
from .request import Request

_FEWEST_SAMPLED = 1000
Result = TypeVar("Result", ModelDiffReport, CheckEvaluationResult)


def compare_table(
    table: Any,
    *,
    target: str,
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
    target : str
        The column of outcomes.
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
        raise ValueError("target must name a column. Without outcomes, see compare_unlabeled.")
    rows = {"groups": groups, "time_values": time_values, "sample_weight": sample_weight}
    roles, excluded = (
        read_roles(target, baseline, candidate, **rows),
        column_names("exclude", exclude),
    )
    whole_number("sample_size", sample_size, _FEWEST_SAMPLED)

    def request(frame: pd.DataFrame, features: list[str]) -> Request:
        arrays = roles.arrays(frame)
        return Request(
            arrays["baseline_predictions"],
            arrays["candidate_predictions"],
            frame[features],
            arrays["y"],
            task,
            metric,
            config=config,
            random_state=random_state,
            validation_strategy=validation_strategy,
            groups=arrays["groups"],
            time_values=arrays["time_values"],
            pos_label=pos_label,
            classes=classes,
            sample_weight=arrays["sample_weight"],
            segments=segments,
            slice_on_target=slice_on_target,
            thresholds=thresholds,
            margin=margin,
            progress=progress,
            are_models=False,
        )

    opened = _open(table, roles, progress)
    if not isinstance(opened, Source):
        frame, file = opened
        features = features_of(list(frame.columns), roles, excluded)
        return _with_remarks(request(frame, features).report(), file, [*features, target])
    source = opened
    refuse_custom(metric, source)
    features = features_of(list(source.fields), roles, excluded)
    unread = [name for name in features if source.field(name).kind == "other"]
    features = [name for name in features if name not in unread]
    settings = request(pd.DataFrame(columns=roles.names), [])._config()
    drawn = draw(source, roles, features, sample_size, settings.random_state)
    with errors_of_a_sample():
        discovers, sampled_discovery, split = drawn.split(
            validation_strategy, settings.discovery_fraction, settings.random_state
        )
        on_sample = replace(
            request(drawn.sample, features),
            validation_strategy="explicit",
            discovery_indices=sampled_discovery,
            validation_indices=~sampled_discovery,
            segments=listed_segments(drawn, segments),
        )
        (job,) = on_sample.jobs({"candidate_predictions": on_sample.candidate}).values()
    dependence = replace(job.scored.dependence, by_time=validation_strategy == "time")
    scored = with_table_weights(replace(job.scored, dependence=dependence), roles)
    split = replace(
        split,
        discovery_indices=np.flatnonzero(sampled_discovery),
        validation_indices=np.flatnonzero(~sampled_discovery),
    )
    resamples = settings.n_bootstrap, settings.n_permutations
    sample = whole_sample(scored, settings.confidence_level, *resamples, settings.random_state)
    in_engine = ScoredFrame(drawn, scored, classes, bool(slice_on_target))
    whole = EngineRows(drawn, in_engine, sample)
    whole.fetch_overall()
    validation = EngineRows(drawn, in_engine, sample.narrowed(split.validation_indices), ~discovers)
    notes = [
        f"{source.engine} computed the metrics and the findings on all {drawn.rows:,} rows. The "
        f"search, doubts about single rows, row listings, breakdowns and what-ifs rest on a "
        f"sample of {len(sample):,}."
    ]
    if unread:
        notes.append(f"Not searched: {listed(unread)} (no numbers, text or dates).")
    table_rows = TableRows(whole, validation, tuple(notes))
    return run(replace(job, scored=scored, split=split, table=table_rows), progress)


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
    if not isinstance(opened, Source):
        frame, file = opened
        result = evaluate_checks(suite, X=frame, metric=metric, **roles.arrays(frame), **options)
        return _with_remarks(result, file, roles.names)
    source = opened
    for name in {suite.metric, *(check.metric or suite.metric for check in suite.checks)}:
        refuse_custom(find_metric(name), source)
    refuse_custom(metric, source)
    features = _features_of_checks(suite, source)
    seed = (decision_policy or suite.decision_policy).random_state
    drawn = draw(source, roles, features, sample_size, seed)
    with errors_of_a_sample():
        arrays = roles.arrays(drawn.sample)
        suite, sample = read_for_checks(suite, X=drawn.sample[features], **arrays, **options)
    sample = replace(sample, scored=with_table_weights(sample.scored, roles))
    in_engine = ScoredFrame(drawn, sample.scored, classes, suite.slice_on_target)
    result = run_checks(suite, EngineRows(drawn, in_engine, sample), sample)
    note = (
        f"{source.engine} ran the checks on all {drawn.rows:,} rows. Doubts, row listings and "
        f"what-ifs rest on a sample of {len(sample):,}."
    )
    return replace(result, notes=(*result.notes, note))


def _features_of_checks(suite: CheckSuite, source: Source) -> list[str]:
    features = {}
    for check in suite.checks:
        for name in (condition.feature for condition in check.conditions):
            if name == TRUE_CLASS and suite.slice_on_target:
                continue
            try:
                features[name] = source.field(name)
            except ValueError as error:
                raise ValueError(
                    f"Check {check.name!r} ({check.id}) cannot be run. {error}"
                ) from None
    return list(features)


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
    doubts, notes = ([], []) if file is None else (file.doubts(names), file.notes(names))
    return replace(result, doubts=(*doubts, *result.doubts), notes=(*notes, *result.notes))
