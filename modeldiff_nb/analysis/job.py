"""One candidate against the baseline, with every choice made."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from ..data.comparison_data import ComparisonData
from ..data.models.asking import ModelRecord
from ..data.predictions.budgets import as_budget
from ..data.predictions.doubts import inferred_task_doubts, own_decision_doubts
from ..data.predictions.loss_spec import LossSpec
from ..data.predictions.operating_points import is_same_rate
from ..data.predictions.outputs import Output
from ..data.predictions.runs import score_runs
from ..data.predictions.scored import Scored
from ..data.predictions.tasks import choose_task
from ..doubts import Doubt
from ..errors import InputError
from ..metrics.catalog import metric_name
from ..metrics.rows import BINARY
from ..rules.conditions import Conditions
from ..search.config import ModelDiffConfig
from .locations import InMemory
from .objectives import LossChange, choose_objective
from .proposers import OneSearch, choose_proposer
from .settings import Settings


@dataclass(frozen=True)
class Job:
    """All that the pipeline needs. It asks the last three, and never which kind they are.

    Each of `runs` pairs the baseline with one of its further runs.
    """

    scored: Scored
    settings: Settings
    segments: Mapping[str, Conditions]
    runs: tuple[Scored, ...]
    models: dict[str, ModelRecord]
    doubts: tuple[Doubt, ...]
    notes: tuple[str, ...]
    location: InMemory
    proposer: OneSearch
    objective: LossChange

    @property
    def config(self) -> ModelDiffConfig:
        return self.proposer.config


def plan_jobs(data: ComparisonData, settings: Settings, location: InMemory) -> Callable[[str], Job]:
    """Return what makes a candidate's job from its name. All share one split.

    A job's arrays are large, so it is made only when its turn comes.
    """
    if len(data.table) < 2:
        raise InputError("X has 1 row, and a comparison needs at least two.", "X")
    objective = choose_objective(data, settings)
    spec = _spec(data, settings, objective)

    @lru_cache(maxsize=1)
    def scored_by(name: str) -> Scored:
        return data.scored(data.candidates[name], spec, settings.pos_label)

    # The first candidate that shows dependence settles it for all.
    each_found = map(location.with_dependence, map(scored_by, data.candidates))
    shown, notes = max(each_found, key=lambda found: bool(found[1]))
    split = location.split(replace(data, dependence=shown.dependence), settings)
    dependence = replace(shown.dependence, by_time=split.strategy == "time")
    config = corrected_config(settings.config, len(data.candidates))
    proposer = choose_proposer(split, config, settings)

    def job(name: str) -> Job:
        scored, candidate = replace(scored_by(name), dependence=dependence), data.candidates[name]
        if is_same_rate(settings.thresholds):
            scored = location.at_same_rate(scored)
        _refuse_undefined(scored)
        scored = scored.with_true_class() if settings.slice_on_target else scored
        return Job(
            scored,
            settings,
            location.segments(settings.segments, scored.table),
            score_runs(scored, data.y, data.baseline, data.runs),
            data.models_of(candidate),
            (*data.doubts, *_doubts(scored, [data.baseline, candidate], settings)),
            (*data.notes, *notes),
            location,
            proposer,
            objective,
        )

    return job


def corrected_config(config: ModelDiffConfig, candidates: int) -> ModelDiffConfig:
    """Return settings under which the stated levels hold for all candidates at once.

    That is Bonferroni's correction. Findings get half of their level, since a reader takes them
    together with the verdicts.
    """
    if candidates == 1:
        return config
    return replace(
        config,
        confidence_level=1 - (1 - config.confidence_level) / candidates,
        significance_level=config.significance_level / (2 * candidates),
    )


def _spec(data: ComparisonData, settings: Settings, objective: LossChange) -> LossSpec:
    outputs, config = [data.baseline, *data.candidates.values()], settings.config
    budget = as_budget(settings.thresholds)
    task = settings.task or (BINARY if budget else choose_task(data.y, outputs, settings.metric))
    metric = objective.metric(task, outputs)
    return LossSpec(
        task,
        metric_name(metric),
        config.threshold,
        config.epsilon,
        custom=metric if callable(metric) else None,
        thresholds=None if budget or is_same_rate(settings.thresholds) else settings.thresholds,
        budget=budget,
    )


def _doubts(scored: Scored, pair: list[Output], settings: Settings) -> Iterator[Doubt]:
    if settings.task is None:
        yield from inferred_task_doubts(scored)
    yield from own_decision_doubts(scored, pair)


def _refuse_undefined(scored: Scored) -> None:
    row_weights = scored.columns.row_weights(scored.weights)
    if row_weights is not None and not row_weights.any():
        raise InputError(
            f"metric {scored.spec.metric!r} is undefined on these rows: {scored.metric.undefined}. "
            "Choose another metric, other thresholds or other rows.",
            "metric",
        )
