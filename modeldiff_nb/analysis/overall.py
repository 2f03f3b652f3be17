"""Both models' metrics on all rows."""

from __future__ import annotations

from ..inference.sample import Sample
from .classification import classification_recipes
from .metrics import MetricComparison, cook, overall_loss, regression_recipes, with_chosen_loss


def overall_metrics(sample: Sample) -> tuple[MetricComparison, dict[str, MetricComparison]]:
    """Return the chosen metric as a loss, and the task's usual metrics by name."""
    spec = sample.scored.spec
    recipes = regression_recipes(sample) if spec.is_regression else classification_recipes(sample)
    metrics = cook(with_chosen_loss(recipes, sample), sample.resampler)
    return overall_loss(metrics, spec.metric), metrics
