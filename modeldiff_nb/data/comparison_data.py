"""The rows of a comparison or a check, read and checked once for every entrance."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from ..doubts import Doubt
from ..errors import InputError, InputTypeError, blaming
from ..messages import listed, quoted
from ..metrics.catalog import find_metric, metric_name, tasks_of
from ..metrics.rows import RANKING, REGRESSION
from ..stats.arrays import Floats, check_aligned, whole_number
from .deriving import name_of, with_candidate_inputs, with_predictions, with_units
from .forecasts.quantiles import with_quantiles
from .models.asking import ModelRecord, is_model, predict, record_model
from .predictions.budgets import as_budget
from .predictions.loss_spec import LossSpec
from .predictions.outputs import Output, read_output
from .predictions.runs import named_runs
from .predictions.scored import Scored
from .predictions.scoring import score
from .tables.table import Table
from .tables.vectors import as_weights, refuse_several_outcomes
from .units.dependence import Dependence, read_dependence
from .units.queries import Queries

MAX_CANDIDATES = 100
ONLY = "candidate"  # The name of a candidate that stands alone.


@dataclass(frozen=True)
class Named:
    """A baseline or a candidate, from an entrance whose `argument` for it has another name."""

    argument: str
    value: Any


def as_predictions(baseline: Any, candidate: Any) -> tuple[Named, Named]:
    return Named("baseline_predictions", baseline), Named("candidate_predictions", candidate)


@dataclass(frozen=True)
class ComparisonData:
    """Features, outcomes, each model's output, weights and units, on the same rows.

    `y` is None where there are no outcomes. Candidates that came by name are to be `ranked`.
    `doubts` and `notes` are what the reading of the rows left to say. For a ranking, each row
    is one of the `queries`.
    """

    table: Table
    y: Any
    baseline: Output
    candidates: dict[str, Output]
    ranked: bool
    runs: list[Output]
    weights: Floats | None
    dependence: Dependence
    models: dict[str, ModelRecord]
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[str, ...] = ()
    column_names: dict[str, str | None] = field(default_factory=dict)  # By each output's name.
    queries: Queries | None = None

    def scored(self, candidate: Output, spec: LossSpec, pos_label: object = None) -> Scored:
        """Return the baseline paired with one other output."""
        pair = [self.baseline, candidate]
        scored = score(self.table, self.y, pair, spec, self.weights, self.dependence, pos_label)
        return with_predictions(scored, [self.column_names.get(each.name) for each in pair])

    @property
    def outputs(self) -> list[Output]:
        return [self.baseline, *self.candidates.values(), *self.runs]

    def with_outputs(self, change: Callable[[Output], Output]) -> ComparisonData:
        """Return the same rows with each output changed."""
        candidates = {name: change(output) for name, output in self.candidates.items()}
        runs = [change(run) for run in self.runs]
        return replace(self, baseline=change(self.baseline), candidates=candidates, runs=runs)

    def models_of(self, candidate: Output) -> dict[str, ModelRecord]:
        """Return the records of those of a pair that were given as models."""
        names = {"baseline": self.baseline.name, "candidate": candidate.name}
        return {role: self.models[name] for role, name in names.items() if name in self.models}


def read_data(
    X: Any,
    y: Any,
    baseline: Any,
    candidate: Any,
    *,
    candidate_X: Any = None,
    baseline_runs: Any = None,
    groups: Any = None,
    time_values: Any = None,
    sample_weight: Any = None,
    classes: Any = None,
    task: str | None = None,
    metric: Any = None,
    thresholds: Any = None,
) -> ComparisonData:
    """Return the user's rows. Models are asked last, for what the `task` and the `metric` need."""
    baseline = baseline if isinstance(baseline, Named) else Named("baseline", baseline)
    candidate = candidate if isinstance(candidate, Named) else Named("candidate", candidate)
    ranked, runs = isinstance(candidate.value, Mapping), named_runs(baseline_runs)
    candidates = by_name(candidate.value, candidate.argument) if ranked else {ONLY: candidate.value}
    arguments = {
        name: candidate.argument + (f"[{quoted(name)}]" if ranked else "") for name in candidates
    }
    given = {baseline.argument: baseline.value} | runs
    given |= {arguments[name]: value for name, value in candidates.items()}
    models = {name: value for name, value in given.items() if is_model(value)}
    ready = {name: value for name, value in given.items() if name not in models}
    table = Table(_without_features(ready, models) if X is None else X)
    if not len(table):
        raise InputError("X has 0 rows. Pass the rows to compare on.", "X")
    rows = {"groups": groups, "time_values": time_values, "sample_weight": sample_weight}
    check_aligned(X=None if X is None else table.frame, y=y, **ready, **rows)
    refuse_several_outcomes(y)
    if candidate_X is not None:
        _refuse_candidate_inputs(X, task)
        table = with_candidate_inputs(table, candidate_X)
    if queries := Queries(groups, y) if task == RANKING else None:
        groups, time_values = None, queries.shared("time_values", time_values)
        sample_weight = queries.shared("sample_weight", sample_weight)
    weights = as_weights(sample_weight)
    dependence = read_dependence(groups, time_values, "queries" if queries else "rows")

    outputs = {name: read_output(name, values, classes) for name, values in ready.items()}
    task = task or (REGRESSION if tasks_of(metric) == (REGRESSION,) else None)
    chosen = find_metric(metric_name(metric)) if isinstance(metric, str) else None
    labels_suffice = chosen is not None and chosen.uses_threshold
    scores_suffice = bool(queries or as_budget(thresholds) or (chosen and chosen.takes_raw_scores))
    for name, model in models.items():
        own = candidate_X if candidate_X is not None and name in arguments.values() else X
        outputs[name] = predict(name, model, own, task, classes, labels_suffice, scores_suffice)
    outputs = {name: with_quantiles(output, metric) for name, output in outputs.items()}
    if queries:
        outputs = {name: queries.ranked(output) for name, output in outputs.items()}
        table, y = queries.described(table), queries.relevant
    return ComparisonData(
        with_units(table, groups, time_values, dependence),
        y,
        outputs[baseline.argument],
        {name: outputs[argument] for name, argument in arguments.items()},
        ranked,
        [outputs[name] for name in runs],
        weights,
        dependence,
        {outputs[name].name: record_model(model) for name, model in models.items()},
        column_names={outputs[n].name: _column_name(outputs[n], each) for n, each in ready.items()},
        notes=tuple(queries.notes(table)) if queries else (),
        queries=queries,
    )


def _refuse_candidate_inputs(X: Any, task: str | None) -> None:
    if X is None:
        raise InputError("candidate_X is compared with X, which is None. Pass both.", "candidate_X")
    if task == RANKING:
        raise InputError(
            "candidate_X is compared row by row, but a ranking is judged by whole queries. Pass "
            "the candidate's predictions on its own table, and leave that table out.",
            "candidate_X",
        )


def _column_name(output: Output, given: Any) -> str | None:
    """Return the name of the column that holds an output's values, if one does."""
    if 0.5 in output.quantiles and isinstance(given, pd.DataFrame):
        return str(given.columns[list(output.quantiles).index(0.5)])
    return name_of(given)


def _without_features(ready: Mapping[str, Any], models: Mapping[str, Any]) -> pd.DataFrame:
    """Return a table without columns, on the rows of the predictions."""
    for name in models:
        raise InputError(f"X is None, and {name} is a model. Pass X, or its predictions.", "X")
    check_aligned(**ready)
    first = next(iter(ready.values()))
    is_indexed = isinstance(first, pd.Series | pd.DataFrame)
    return pd.DataFrame(index=first.index if is_indexed else range(len(first)))


def by_name(candidates: Any, argument: str) -> dict[str, Any]:
    """Return several candidates, from a dict, a DataFrame or a list of pairs."""
    pairs = list(candidates.items()) if hasattr(candidates, "items") else candidates
    is_pairs = isinstance(pairs, list | tuple) and all(
        isinstance(p, tuple) and len(p) == 2 for p in pairs
    )
    if not is_pairs or isinstance(candidates, pd.Series):
        example = "{'deep': predictions, 'wide': model}"
        raise InputTypeError(f"{argument} must be a dict such as {example}.", argument)
    with blaming(argument):
        whole_number("The number of candidates", len(pairs), 1, MAX_CANDIDATES)
    if twice := [name for name, n in Counter(str(name) for name, _ in pairs).items() if n > 1]:
        message = f"{argument} has the name {listed(twice)} twice. Give each its own."
        raise InputError(message, argument)
    return {str(name): value for name, value in pairs}
