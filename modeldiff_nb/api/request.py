"""A comparison's arguments as the user gave them, and their reading."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ..analysis.job import Job
from ..analysis.pipeline import run
from ..data.dependence import read_dependence
from ..data.doubts import Doubt
from ..data.loss_spec import LossSpec
from ..data.models import is_model, predict, record_model
from ..data.operating_points import at_same_rate, is_same_rate
from ..data.predictions import Output, choose_spec, choose_task, could_be_labels, read_output, score
from ..data.runs import named_runs, score_runs
from ..data.scored import Scored
from ..data.splits import SplitStrategy, split_rows
from ..data.suspect_predictions import inferred_task_doubts, own_decision_doubts
from ..data.table import Table
from ..data.vectors import as_weights, check_aligned
from ..engines.roles import Roles
from ..inference.margin import read_margin
from ..metrics.catalog import find_metric, metric_name, tasks_of
from ..metrics.losses import CustomLoss
from ..metrics.movement import FLIP_RATE, PREDICTION_SHIFT
from ..metrics.rows import CLASSIFICATION, REGRESSION
from ..reports.report import ModelDiffReport
from ..reports.suite import CheckSuite, as_suite
from ..rules.segments import read_segments
from ..search.config import ModelDiffConfig, StabilityConfig
from ..stats.arrays import UnsetSeed, whole_number


@dataclass(frozen=True)
class Request:
    baseline: Any
    candidate: Any
    X: Any
    y: Any
    task: str | None
    metric: str | CustomLoss | None
    config: ModelDiffConfig | None = None
    random_state: int | None = None
    validation_strategy: SplitStrategy = "random"
    groups: Any = None
    time_values: Any = None
    discovery_indices: Any = None
    validation_indices: Any = None
    pos_label: Any = None
    classes: Any = None
    sample_weight: Any = None
    segments: Mapping[str, Any] | Sequence[str] | None = None
    slice_on_target: bool = False
    thresholds: Any = None
    margin: float | str | None = None
    baseline_runs: Any = None
    progress: bool = True
    are_models: bool | None = True  # None where each may be a model or its predictions.
    unlabeled: bool = False
    stability: StabilityConfig | None = None
    known_checks: CheckSuite | None = None

    def stable(self, settings: StabilityConfig | None, known_checks: Any) -> Request:
        """Return this request with repeated discovery."""
        if settings is None:
            settings = StabilityConfig()
        if not isinstance(settings, StabilityConfig):
            raise TypeError(f"stability_config must be a StabilityConfig, but is {settings!r}.")
        if isinstance(settings.random_state, UnsetSeed):
            settings = replace(settings, random_state=self.seeded_config().random_state)
        if settings.n_folds and self.validation_strategy == "explicit":
            raise ValueError("n_folds makes its own folds. Drop it, or the explicit split.")
        known = None if known_checks is None else as_suite("known_checks", known_checks)
        return replace(self, stability=settings, known_checks=known)

    def on_columns(self, frame: pd.DataFrame, roles: Roles, features: list[str]) -> Request:
        """Return this request with a table's columns as its rows."""
        arrays = roles.arrays(frame)
        baseline, candidate = (
            arrays.pop("baseline_predictions"),
            arrays.pop("candidate_predictions"),
        )
        return replace(self, baseline=baseline, candidate=candidate, X=frame[features], **arrays)

    def report(self) -> ModelDiffReport:
        name = "candidate_predictions" if self.are_models is False else "candidate"
        return run(self.jobs({name: self.candidate})[name], self.progress)

    def jobs(self, candidates: Mapping[str, Any]) -> dict[str, Job]:
        """Return a job for each candidate, by its argument's name. All share one split."""
        config, table = self.seeded_config(), Table(self.X)
        if len(table) < 2:
            raise ValueError(f"X has {len(table)} rows, and a comparison needs at least two.")
        first = "baseline_predictions" if self.are_models is False else "baseline"
        given, runs = {first: self.baseline, **candidates}, named_runs(self.baseline_runs)
        models = {name: value for name, value in given.items() if self._is_model(value)}
        models |= {name: value for name, value in runs.items() if is_model(value)}
        ready = {name: value for name, value in (given | runs).items() if name not in models}
        rows = {name: getattr(self, name) for name in ("groups", "time_values", "sample_weight")}
        check_aligned(X=table.frame, y=self.y, **ready, **rows)
        strategy, weights = self.validation_strategy, as_weights(self.sample_weight)
        dependence = read_dependence(self.groups, self.time_values, strategy == "time")
        explicit = self.discovery_indices, self.validation_indices
        fraction, seed = config.discovery_fraction, config.random_state
        split = split_rows(len(table), strategy, fraction, seed, dependence, explicit)
        segments, margin = read_segments(self.segments, table), read_margin(self.margin)

        outputs = {name: read_output(name, values, self.classes) for name, values in ready.items()}
        outputs |= self._ask(models)
        spec = self._spec([outputs[name] for name in given], config)
        jobs = {}
        for name in candidates:
            pair = [outputs[first], outputs[name]]
            scored = score(table, self.y, pair, spec, weights, dependence, self.pos_label)
            if is_same_rate(self.thresholds):
                scored = at_same_rate(scored, split.discovery_indices)
            _refuse_undefined(scored)
            scored = scored.with_true_class() if self.slice_on_target else scored
            roles = {"baseline": first, "candidate": name}
            jobs[name] = Job(
                scored,
                split,
                config,
                segments,
                inferred=tuple(n for n in ("task", "metric") if getattr(self, n) is None),
                slice_on_target=bool(self.slice_on_target),
                models={role: record_model(models[n]) for role, n in roles.items() if n in models},
                stability=self.stability,
                known_checks=self.known_checks,
                doubts=tuple(self._doubts(scored, pair, config)),
                margin=margin,
                runs=score_runs(scored, self.y, outputs[first], [outputs[run] for run in runs]),
            )
        return jobs

    def _is_model(self, value: Any) -> bool:
        return is_model(value) if self.are_models is None else self.are_models

    def _spec(self, outputs: list[Output], config: ModelDiffConfig) -> LossSpec:
        task, metric = self.task or choose_task(self.y, outputs, self.metric), self.metric
        if self.unlabeled and metric is None:
            only_labels = task in CLASSIFICATION and any(map(could_be_labels, outputs))
            metric = FLIP_RATE.name if only_labels else PREDICTION_SHIFT.name
        spec = choose_spec(task, metric, outputs, config.threshold, config.epsilon)
        if spec.definition.is_movement and not self.unlabeled:
            raise ValueError(
                f"metric {spec.metric!r} measures change alone. Use compare_unlabeled."
            )
        return spec if is_same_rate(self.thresholds) else replace(spec, thresholds=self.thresholds)

    def _doubts(
        self, scored: Scored, pair: list[Output], config: ModelDiffConfig
    ) -> Iterator[Doubt]:
        if self.task is None:
            yield from inferred_task_doubts(scored)
        # A threshold of the user's own is meant to differ from the model's.
        has_own = self.thresholds is not None or config.threshold != ModelDiffConfig.threshold
        if not scored.spec.is_regression and not has_own:
            yield from own_decision_doubts(scored, pair)

    def seeded_config(self) -> ModelDiffConfig:
        config = ModelDiffConfig() if self.config is None else self.config
        if not isinstance(config, ModelDiffConfig):
            raise TypeError(f"config must be a ModelDiffConfig, but is {config!r}.")
        if self.random_state is None:
            return config
        return replace(config, random_state=whole_number("random_state", self.random_state))

    def _ask(self, models: dict[str, Any]) -> dict[str, Output]:
        if not models:
            return {}
        task = self.task or (REGRESSION if tasks_of(self.metric) == (REGRESSION,) else None)
        if task is not None:  # A misspelt name is reported before the models run.
            LossSpec(task, metric_name(self.metric or len))
        is_named = isinstance(self.metric, str)
        labels_suffice = is_named and find_metric(metric_name(self.metric)).uses_threshold
        return {
            name: predict(name, model, self.X, task, self.classes, labels_suffice)
            for name, model in models.items()
        }


def _refuse_undefined(scored: Scored) -> None:
    row_weights = scored.columns.row_weights(scored.weights)
    if row_weights is not None and not row_weights.any():
        raise ValueError(
            f"metric {scored.spec.metric!r} is undefined on these rows: {scored.metric.undefined}. "
            "Choose another metric, other thresholds or other rows."
        )
