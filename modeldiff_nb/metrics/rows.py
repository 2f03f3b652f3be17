"""What a metric is computed from: outcomes, each model's predictions, and weights."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..stats.arrays import Floats, Ints, Mask, count, refuse_rows
from ..stats.auc import dense_ranks
from .lists import RankedLists

BINARY, MULTICLASS, REGRESSION = "binary_classification", "multiclass_classification", "regression"
CLASSIFICATION = (BINARY, MULTICLASS)
TASKS = (*CLASSIFICATION, REGRESSION)
PRECOMPUTED = "precomputed"  # The predictions are themselves each row's loss or score.
RANKING = "ranking"  # Each row is a query: `y` counts its relevant items.
NAMED_TASKS = (*TASKS, RANKING)
HOLD_FIGURES = (PRECOMPUTED, RANKING)  # Their predictions judge a row, and do not estimate `y`.

MODELS = ("baseline", "candidate")
Target = NDArray[Any]  # Numbers, or each row's position among the labels.


@dataclass(frozen=True)
class ModelRows:
    """One model's predictions beside the outcomes. `name` is the argument that they came from.

    A classifier's predictions are the positive class's probability, or one column a class. Where
    it gave `only_labels`, they are 1 for the class predicted and 0 otherwise. A forecast of several
    `quantiles` has those by level, and its predictions are their median. `window` holds what
    scaled errors need: see `families/scaled.py`.
    Scores that are `raw` only order the rows. Under a budget, `flags` are its decisions. A ranker
    has `lists`.
    """

    name: str
    y: Target
    predictions: Floats
    threshold: float = 0.5
    epsilon: float = 1e-15
    only_labels: bool = False
    quantiles: Mapping[float, Floats] = field(default_factory=dict, kw_only=True)
    window: Mapping[str, Floats] = field(default_factory=dict, kw_only=True)
    raw: bool = field(default=False, kw_only=True)
    flags: Mask | None = field(default=None, kw_only=True)
    lists: RankedLists | None = field(default=None, kw_only=True)

    @cached_property
    def predicted_labels(self) -> Target:
        """The position of the class that a classifier predicts for each row."""
        if self.flags is not None:
            return self.flags
        if self.predictions.ndim == 1:
            return self.predictions >= (0.5 if self.only_labels else self.threshold)
        labels: Target = self.predictions.argmax(axis=1)
        return labels

    @cached_property
    def ranks(self) -> Ints:
        """Each row's place among the distinct probabilities of the positive class, from 0 up."""
        return dense_ranks(self.predictions)

    @property
    def class_count(self) -> int:
        return 2 if self.predictions.ndim == 1 else int(self.predictions.shape[1])

    @property
    def confidence(self) -> tuple[Floats, Target]:
        """The probability of the positive or else the predicted class, and whether it occurred."""
        if self.predictions.ndim == 1:
            return self.predictions, self.y
        return self.predictions.max(axis=1), self.predicted_labels == self.y

    @property
    def outputs(self) -> list[Floats]:
        """All that the model said: its quantiles by rising level, or else its predictions."""
        return [self.quantiles[level] for level in sorted(self.quantiles)] or [self.predictions]

    def take(self, rows: Ints, y: Target) -> ModelRows:
        """Return some rows, whose outcomes are `y`."""
        return replace(
            self,
            y=y,
            predictions=self.predictions.take(rows, axis=0),
            quantiles={level: values.take(rows) for level, values in self.quantiles.items()},
            window={key: values.take(rows) for key, values in self.window.items()},
            flags=None if self.flags is None else self.flags.take(rows),
            lists=None if self.lists is None else self.lists.take(rows),
        )

    def at_outcome(self, by_class: Floats) -> Floats:
        """Return each row's entry for its true class."""
        entries: Floats = by_class[np.arange(len(self.y)), self.y]
        return entries

    def refuse(self, name: str, bad: Mask, problem: str, fix: str) -> None:
        """Raise an error if a metric cannot be computed on some rows."""
        refuse_rows(name, bad, problem, fix)


class Spending(NamedTuple):
    """What each row takes of one model's budget, in `excess` of its share.

    A budget that is larger or smaller, by `width` between them, would flag `more` or `fewer`.
    """

    excess: Floats
    more: Mask
    fewer: Mask
    width: float


class Budget(NamedTuple):
    """Each model's spending on all rows, with a random lot for each. A slice holds some `rows`."""

    spendings: tuple[Spending, ...]
    lots: Ints
    rows: Ints


@dataclass(frozen=True)
class PairedRows:
    """Both models on the same rows. Without `weights`, every row counts the same.

    Without outcomes (`labelled` is False), `y` holds zeros. With `counts`, each entry stands for so
    many like rows, and its weight is their total. Under a `budget`, the table's own rows set the
    thresholds.
    """

    baseline: ModelRows
    candidate: ModelRows
    weights: Floats | None = None
    labelled: bool = True
    counts: Ints | None = None
    budget: Budget | None = field(default=None, kw_only=True)

    @property
    def models(self) -> tuple[ModelRows, ModelRows]:
        return self.baseline, self.candidate

    @property
    def y(self) -> Target:
        return self.baseline.y

    @property
    def rows(self) -> int:
        return len(self.y) if self.counts is None else int(self.counts.sum())

    @property
    def is_binary(self) -> bool:
        """Whether `y` holds positions among two classes, and not numbers."""
        return self.labelled and self.y.dtype.kind != "f" and self.baseline.class_count == 2

    @property
    def has_raw_scores(self) -> bool:
        return any(model.raw for model in self.models)

    @property
    def has_probabilities(self) -> bool:
        return not any(model.raw or model.only_labels for model in self.models)

    @property
    def typical_outcome(self) -> float:
        """A number near the mean of `y`, and exactly `y` where that is constant."""
        return float(self.y[0] + np.mean(self.y - self.y[0]))

    def count(self, mask: Mask) -> int:
        """Return how many rows the marked entries stand for."""
        return count_rows(mask, self.counts)

    def take(self, rows: Ints) -> PairedRows:
        y = self.y.take(rows)
        baseline, candidate = (model.take(rows, y) for model in self.models)
        weights = None if self.weights is None else self.weights.take(rows)
        counts = None if self.counts is None else self.counts.take(rows)
        budget = self.budget and self.budget._replace(rows=self.budget.rows.take(rows))
        return PairedRows(baseline, candidate, weights, self.labelled, counts, budget=budget)


def count_rows(mask: Mask, counts: Ints | None) -> int:
    """Return how many rows are marked, where each entry stands for its `counts` or for one."""
    return count(mask) if counts is None else int(counts[mask].sum())


def weighted(values: NDArray[Any], weights: Floats | None) -> NDArray[Any]:
    """Return each value times its row's weight."""
    return values if weights is None else values * weights
