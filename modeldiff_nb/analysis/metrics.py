"""Each model's overall metrics and their differences, with the method that fits the rows."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..data.losses import CUSTOM, MULTICLASS, loss_label
from ..inference.sample import Sample
from ..stats.arrays import Floats
from ..stats.estimate import Estimate, PairedTest, transformed
from ..stats.resampling import Resampler, Statistic
from ..stats.units import Tally

Ingredient = Tally | Statistic | Estimate
_LOSS_ROWS = {"squared_error": "mse", "absolute_error": "mae"}


@dataclass(frozen=True)
class MetricComparison:
    """One metric for both models. `difference` is candidate minus baseline."""

    name: str
    label: str
    greater_is_better: bool
    baseline: Estimate
    candidate: Estimate
    difference: Estimate
    test: PairedTest | None = None

    @property
    def p_value(self) -> float | None:
        """The paired test's p-value, where the metric has one. It is not corrected."""
        return None if self.test is None else self.test.p_value

    @property
    def verdict(self) -> str:
        """Whether the difference's interval says "better", "worse" or "inconclusive"."""
        worse = self.difference.sign * (-1 if self.greater_is_better else 1)
        return {1: "worse", -1: "better", 0: "inconclusive"}[worse]


@dataclass(frozen=True)
class Recipe:
    """A metric whose three numbers may still need resampling. A mean difference is also tested."""

    name: str
    label: str
    greater_is_better: bool
    parts: Sequence[Ingredient]
    limits: tuple[float, float] = (0, math.inf)
    test: PairedTest | None = None


def cook(recipes: Sequence[Recipe], resampler: Resampler) -> dict[str, MetricComparison]:
    """Resample all that the recipes need, in one pass for each kind."""
    parts = [(i % 3, part) for i, part in enumerate(p for r in recipes for p in r.parts)]
    means = iter(resampler.means([p for i, p in parts if i < 2 and isinstance(p, Tally)]))
    tests = iter(resampler.tests([p for i, p in parts if i == 2 and isinstance(p, Tally)]))
    others = iter(resampler.statistics([p for _, p in parts if isinstance(p, Statistic)]))

    def estimate(part: Ingredient) -> Estimate:
        if isinstance(part, Estimate):
            return part
        return next(means if isinstance(part, Tally) else others)

    metrics = {}
    for recipe in recipes:
        before, after = (_within(estimate(part), *recipe.limits) for part in recipe.parts[:2])
        gap, test = recipe.parts[2], recipe.test
        if isinstance(gap, Tally):
            resampled = next(tests)
            gap = resampled.effect
            test = resampled if test is None else replace(test, effect=gap)
        metrics[recipe.name] = MetricComparison(
            recipe.name, recipe.label, recipe.greater_is_better, before, after, estimate(gap), test
        )
    return metrics


def _within(estimate: Estimate, least: float, most: float) -> Estimate:
    if estimate.low is None or estimate.high is None:
        return estimate
    return replace(
        estimate, low=float(max(estimate.low, least)), high=float(min(estimate.high, most))
    )


def paired_means(before: Tally, after: Tally) -> list[Ingredient]:
    """Return two means over the same rows, and their difference."""
    return [before, after, replace(after, sums=after.sums - before.sums)]


def paired_statistics(
    of: Callable[..., Floats],
    before: Sequence[Floats],
    after: Sequence[Floats],
    rows: int,
    undefined: str,
) -> list[Statistic]:
    """Return a statistic of each model's columns, and their difference."""
    count = len(before)

    def difference(*totals: Floats) -> Floats:
        return of(*totals[count:]) - of(*totals[:count])

    columns = [(of, before), (of, after), (difference, [*before, *after])]
    return [Statistic(function, chosen, rows, undefined) for function, chosen in columns]


def loss_tallies(sample: Sample, metric: str) -> list[Tally]:
    """Return each model's mean of a per-row loss, and their difference."""
    scored, units = sample.scored, sample.resampler.units
    before, after = scored.baseline_loss, scored.candidate_loss
    if scored.spec.metric != metric:
        first, second = replace(scored.spec, metric=metric, custom=None).per_model
        before = first.losses("baseline", scored.y, scored.baseline)
        after = second.losses("candidate", scored.y, scored.candidate)
    # Rows are subtracted before they are summed, or one huge loss would swallow the others.
    losses = before, after, after - before
    return [_with_sums(sample, units.sums(_weighted(sample, loss))) for loss in losses]


def _weighted(sample: Sample, values: Floats) -> Floats:
    return values if sample.weights is None else values * sample.weights


def _with_sums(sample: Sample, sums: Floats) -> Tally:
    return replace(sample.total, sums=sums)


def regression_recipes(sample: Sample) -> list[Recipe]:
    """Return MAE, MSE, RMSE and R²."""
    absolute, squared = loss_tallies(sample, "mae"), loss_tallies(sample, "mse")
    y, weights, rows = sample.scored.y, sample.total.weights, len(sample)
    centred = y - y[0] - np.mean(y - y[0])  # Exactly zero where y is constant.
    spread = [sample.resampler.units.sums(_weighted(sample, centred**power)) for power in (1, 2)]

    def explained(errors: Floats, weight: Floats, first: Floats, second: Floats) -> Floats:
        return 1 - errors / (second - first**2 / weight)

    def root(errors: Floats, weight: Floats) -> Floats:
        return np.sqrt(errors / weight)

    before, after = ([tally.sums, weights] for tally in squared[:2])
    r2 = paired_statistics(explained, before + spread, after + spread, rows, "y is constant")
    return [
        Recipe("mae", "MAE", False, absolute),
        Recipe("mse", "MSE", False, squared),
        Recipe("rmse", "RMSE", False, paired_statistics(root, before, after, rows, "")),
        Recipe("r2", "R²", True, r2, (-math.inf, 1)),
    ]


def with_chosen_loss(recipes: list[Recipe], sample: Sample) -> list[Recipe]:
    """Return the recipes with one for the chosen metric, if they lack it."""
    metric = sample.scored.spec.metric
    if _LOSS_ROWS.get(metric, metric) in [recipe.name for recipe in recipes]:
        return recipes
    least = -math.inf if metric.startswith(CUSTOM) else 0
    own = Recipe(metric, loss_label(metric), False, loss_tallies(sample, metric), (least, math.inf))
    return [own, *recipes]


def overall_loss(metrics: dict[str, MetricComparison], metric: str) -> MetricComparison:
    """Return the chosen metric as a loss, on which the verdict rests."""
    chosen = metrics[_LOSS_ROWS.get(metric, metric)]
    if metric == "rmse":  # Either is zero exactly where the other is, so one test serves both.
        return replace(chosen, test=metrics["mse"].test)
    if metric != "accuracy":
        return chosen
    before, after = (transformed(e, lambda v: 1 - v) for e in (chosen.baseline, chosen.candidate))
    gap = transformed(chosen.difference, lambda v: 0.0 - v)
    test = chosen.test and replace(chosen.test, effect=gap)
    return MetricComparison("error_rate", "error rate", False, before, after, gap, test)


def prediction_diagnostics(sample: Sample) -> dict[str, float | None]:
    """Return how far the two models' predictions lie apart, with every row counted once."""
    scored = sample.scored
    before, after = scored.baseline, scored.candidate
    gaps = np.abs(after - before)
    if scored.spec.task == MULTICLASS:
        gaps = gaps.sum(axis=1) / 2
    noun = "prediction_difference" if scored.spec.is_regression else "probability_shift"
    mean = float(gaps.mean())
    median, p95 = np.quantile(gaps, [0.5, 0.95], overwrite_input=True).tolist()
    named = {"mean": mean, "median": median, "p95": p95}
    figures: dict[str, float | None] = {f"{k}_absolute_{noun}": v for k, v in named.items()}
    if scored.spec.is_regression:
        return figures | {"prediction_correlation": _correlation(before, after)}
    sure = [(p.max(axis=1) if p.ndim == 2 else np.abs(2 * p - 1)).mean() for p in (before, after)]
    return figures | {
        "hard_classification_disagreement_rate": float(np.not_equal(*scored.calls).mean()),
        "mean_candidate_confidence_change": float(sure[1] - sure[0]),
    }


def _correlation(first: Floats, second: Floats) -> float | None:
    if not (np.ptp(first) and np.ptp(second)):
        return None
    # einsum, unlike BLAS, sums in one order whatever the thread count.
    a, b = ((values - values.mean()) / np.ptp(values) for values in (first, second))
    ab, aa, bb = (np.einsum("i,i", *pair) for pair in ((a, b), (a, a), (b, b)))
    return float(np.clip(ab / math.sqrt(aa * bb), -1, 1))
