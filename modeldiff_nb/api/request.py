"""A comparison's arguments as the user gave them, and their reading."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..analysis.pipeline import Job, run
from ..data.dependence import read_dependence
from ..data.loss_spec import LossSpec
from ..data.models import predict, record_model
from ..data.operating_points import at_same_rate, is_same_rate
from ..data.predictions import Output, choose_spec, choose_task, read_output, score
from ..data.scored import Scored
from ..data.splits import SplitStrategy, split_rows
from ..data.suspect_predictions import inferred_task_doubts, own_decision_doubts
from ..data.table import Table
from ..data.vectors import as_weights, check_aligned
from ..inference.margin import read_margin
from ..metrics.catalog import find_metric, metric_name, tasks_of
from ..metrics.losses import CustomLoss
from ..metrics.rows import REGRESSION
from ..reports.report import ModelDiffReport
from ..reports.suite import CheckSuite, as_suite
from ..rules.segments import read_segments
from ..search.config import ModelDiffConfig, StabilityConfig
from ..stats.arrays import whole_number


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
    progress: bool = True
    are_models: bool = True
    stability: StabilityConfig | None = None
    known_checks: CheckSuite | None = None

    def stable(self, settings: StabilityConfig | None, known_checks: Any) -> Request:
        """Return this request with repeated discovery."""
        if settings is None:
            settings = StabilityConfig(random_state=self._config().random_state)
        if not isinstance(settings, StabilityConfig):
            raise TypeError(f"stability_config must be a StabilityConfig, but is {settings!r}.")
        if settings.n_folds and self.validation_strategy == "explicit":
            raise ValueError("n_folds makes its own folds. Drop it, or the explicit split.")
        known = None if known_checks is None else as_suite("known_checks", known_checks)
        return replace(self, stability=settings, known_checks=known)

    def report(self) -> ModelDiffReport:
        return run(self._job(), self.progress)

    def _job(self) -> Job:
        config, table = self._config(), Table(self.X)
        if len(table) < 2:
            raise ValueError(f"X has {len(table)} rows, and a comparison needs at least two.")
        pair = {"baseline": self.baseline, "candidate": self.candidate}
        given = {} if self.are_models else {f"{name}_predictions": v for name, v in pair.items()}
        rows = {name: getattr(self, name) for name in ("groups", "time_values", "sample_weight")}
        check_aligned(X=table.frame, y=self.y, **given, **rows)
        strategy, weights = self.validation_strategy, as_weights(self.sample_weight)
        dependence = read_dependence(self.groups, self.time_values, strategy == "time")
        explicit = self.discovery_indices, self.validation_indices
        split = split_rows(
            len(table),
            strategy,
            config.discovery_fraction,
            config.random_state,
            dependence,
            explicit,
        )
        segments, margin = read_segments(self.segments, table), read_margin(self.margin)

        outputs = [read_output(name, values, self.classes) for name, values in given.items()]
        outputs = outputs or self._ask(pair)
        task = self.task or choose_task(self.y, outputs, self.metric)
        spec = choose_spec(task, self.metric, outputs, config.threshold, config.epsilon)
        if not is_same_rate(self.thresholds):
            spec = replace(spec, thresholds=self.thresholds)
        scored = score(table, self.y, outputs, spec, weights, dependence, self.pos_label)
        if is_same_rate(self.thresholds):
            scored = at_same_rate(scored, split.discovery_indices)
        _refuse_undefined(scored)
        doubts = [] if self.task else list(inferred_task_doubts(scored))
        if not spec.is_regression and self.thresholds is None:
            # A threshold of the user's own is meant to differ from an untuned model's.
            tuned = config.threshold != ModelDiffConfig.threshold
            doubts += [] if tuned else own_decision_doubts(scored, outputs)
        return Job(
            scored.with_true_class() if self.slice_on_target else scored,
            split,
            config,
            segments,
            inferred=tuple(name for name in ("task", "metric") if getattr(self, name) is None),
            slice_on_target=bool(self.slice_on_target),
            models={name: record_model(m) for name, m in pair.items() if self.are_models},
            stability=self.stability,
            known_checks=self.known_checks,
            doubts=tuple(doubts),
            margin=margin,
        )

    def _config(self) -> ModelDiffConfig:
        config = ModelDiffConfig() if self.config is None else self.config
        if not isinstance(config, ModelDiffConfig):
            raise TypeError(f"config must be a ModelDiffConfig, but is {config!r}.")
        if self.random_state is None:
            return config
        return replace(config, random_state=whole_number("random_state", self.random_state))

    def _ask(self, models: dict[str, Any]) -> list[Output]:
        task = self.task or (REGRESSION if tasks_of(self.metric) == (REGRESSION,) else None)
        if task is not None:  # A misspelt name is reported before the models run.
            LossSpec(task, metric_name(self.metric or len))
        is_named = isinstance(self.metric, str)
        labels_suffice = is_named and find_metric(metric_name(self.metric)).uses_threshold
        return [
            predict(name, model, self.X, task, self.classes, labels_suffice)
            for name, model in models.items()
        ]


def _refuse_undefined(scored: Scored) -> None:
    row_weights = scored.columns.row_weights(scored.weights)
    if row_weights is not None and not row_weights.any():
        raise ValueError(
            f"metric {scored.spec.metric!r} is undefined on these rows: {scored.metric.undefined}. "
            "Choose another metric, other thresholds or other rows."
        )
