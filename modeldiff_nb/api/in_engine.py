"""A comparison or a check of a table in an engine: read a sample as usual, and measure all rows."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from ..analysis.job import TableRows
from ..analysis.pipeline import run
from ..data.table import TRUE_CLASS
from ..engines.drawing import draw, errors_of_a_sample, listed_segments
from ..engines.roles import Roles
from ..engines.sample import EngineRows
from ..engines.scoring import ScoredFrame, refuse_custom, with_table_weights
from ..engines.source import Source
from ..inference.sample import whole_sample
from ..messages import listed
from ..metrics.catalog import find_metric
from ..reports.check_result import CheckEvaluationResult
from ..reports.report import ModelDiffReport
from ..reports.suite import CheckSuite
from .checking import read_for_checks, run_checks
from .request import Request


def compare_in_engine(
    request: Request, source: Source, roles: Roles, columns: list[str], sample_size: int
) -> ModelDiffReport:
    """Search a sample of these columns, and leave validation and metrics to the engine."""
    refuse_custom(request.metric, source)
    unread = [name for name in columns if source.field(name).kind == "other"]
    features = [name for name in columns if name not in unread]
    config, strategy = request.seeded_config(), request.validation_strategy
    drawn = draw(source, roles, features, sample_size, config.random_state)
    with errors_of_a_sample():
        discovers, discovery, split = drawn.split(
            strategy, config.discovery_fraction, config.random_state
        )
        on_sample = replace(
            request.on_columns(drawn.sample, roles, features),
            validation_strategy="explicit",
            discovery_indices=discovery,
            validation_indices=~discovery,
            segments=listed_segments(drawn, request.segments),
        )
        (job,) = on_sample.jobs({"candidate_predictions": on_sample.candidate}).values()
    dependence = replace(job.scored.dependence, by_time=strategy == "time")
    scored = with_table_weights(replace(job.scored, dependence=dependence), roles)
    split = replace(
        split,
        discovery_indices=np.flatnonzero(discovery),
        validation_indices=np.flatnonzero(~discovery),
    )
    resamples = config.n_bootstrap, config.n_permutations
    sample = whole_sample(scored, config.confidence_level, *resamples, config.random_state)
    frame = ScoredFrame(drawn, scored, request.classes, bool(request.slice_on_target))
    whole = EngineRows(drawn, frame, sample)
    whole.fetch_overall()
    validation = EngineRows(drawn, frame, sample.narrowed(split.validation_indices), ~discovers)
    notes = _sampling_notes(
        f"{source.engine} computed the metrics and the findings on all {drawn.rows:,} rows. The "
        "search, doubts about single rows, row listings and what-ifs",
        len(sample),
        drawn.rows,
    )
    if unread:
        notes.append(f"Not searched: {listed(unread)} (no numbers, text or dates).")
    table = TableRows(whole, validation, tuple(notes))
    return run(replace(job, scored=scored, split=split, table=table), request.progress)


def check_in_engine(
    suite: CheckSuite, source: Source, roles: Roles, sample_size: int, options: dict[str, Any]
) -> CheckEvaluationResult:
    """Run a suite on all rows. `options` are those of `evaluate_checks` that hold no rows."""
    for name in {suite.metric, *(check.metric or suite.metric for check in suite.checks)}:
        refuse_custom(find_metric(name), source)
    features = _features_of_checks(suite, source)
    seed = (options["decision_policy"] or suite.decision_policy).random_state
    drawn = draw(source, roles, features, sample_size, seed)
    with errors_of_a_sample():
        arrays = roles.arrays(drawn.sample)
        suite, sample = read_for_checks(suite, X=drawn.sample[features], **arrays, **options)
    sample = replace(sample, scored=with_table_weights(sample.scored, roles))
    frame = ScoredFrame(drawn, sample.scored, options["classes"], suite.slice_on_target)
    result = run_checks(suite, EngineRows(drawn, frame, sample), sample)
    notes = _sampling_notes(
        f"{source.engine} ran the checks on all {drawn.rows:,} rows. Doubts, row listings and "
        "what-ifs",
        len(sample),
        drawn.rows,
    )
    return replace(result, notes=(*result.notes, *notes))


def _sampling_notes(subject: str, sampled: int, rows: int) -> list[str]:
    return [f"{subject} rest on a sample of {sampled:,}."] if sampled < rows else []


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
