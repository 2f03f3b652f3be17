"""A classifier's overall metrics."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..data.losses import BINARY
from ..inference.sample import Sample
from ..stats.arrays import Floats, Mask
from ..stats.auc import (
    auc_caution,
    delong_from_gaps,
    placements,
    resampled_aucs,
)
from ..stats.estimate import Estimate, without_interval
from ..stats.f1 import f1_estimate, why_no_f1_interval
from ..stats.intervals import wilson_interval
from ..stats.paired import mcnemar_from_counts
from ..stats.resampling import COSTLY_RESAMPLES, FEW_UNITS, Resampler, Statistic
from ..stats.units import Tally
from .metrics import Ingredient, Recipe, loss_tallies, paired_means, paired_statistics

_MANY_CLASSES = 10  # Beyond this, macro metrics count as costly statistics.


def classification_recipes(sample: Sample) -> list[Recipe]:
    """Return accuracy, precision, recall, F1, log loss, Brier score and, for two classes, AUC."""
    losses = [
        Recipe(name, label, False, loss_tallies(sample, name))
        for name, label in {"log_loss": "log loss", "brier": "Brier score"}.items()
    ]
    if sample.scored.spec.task != BINARY:
        return [_accuracy(sample), *_macro(sample), *losses]
    return [_accuracy(sample), *_positive_class(sample), *losses, _auc(sample)]


def disagreement_rate(sample: Sample) -> Estimate:
    """Return the share of rows that the two models call differently."""
    rate = _rate(
        sample, replace(sample.total, sums=_count(sample, np.not_equal(*sample.scored.calls)))
    )
    return rate if isinstance(rate, Estimate) else sample.resampler.means([rate])[0]


def _plain(sample: Sample) -> bool:
    """Return whether rows are independent and equal, as the classical methods assume."""
    return sample.scored.dependence.independent and sample.weights is None


def _count(sample: Sample, mask: Mask) -> Floats:
    return sample.resampler.units.sums(sample.weights, np.flatnonzero(mask))


def _rate(sample: Sample, tally: Tally) -> Tally | Estimate:
    if not _plain(sample):
        return tally
    hits, tries = round(tally.sums.sum()), round(tally.weights.sum())
    return wilson_interval(hits, tries, sample.resampler.confidence)


def _accuracy(sample: Sample) -> Recipe:
    total = sample.total
    wrong = [calls != sample.scored.y for calls in sample.scored.calls]
    before, after = (replace(total, sums=total.weights - _count(sample, w)) for w in wrong)
    broken, fixed = _count(sample, wrong[1] & ~wrong[0]), _count(sample, wrong[0] & ~wrong[1])
    test = None
    if _plain(sample):
        counts = round(broken.sum()), round(fixed.sum())
        test = mcnemar_from_counts(*counts, len(sample), sample.resampler.confidence)
    parts = [_rate(sample, before), _rate(sample, after), replace(total, sums=fixed - broken)]
    return Recipe("accuracy", "accuracy", True, parts, (0, 1), test)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / bottom


def _positive_class(sample: Sample) -> list[Recipe]:
    """Return precision, recall and F1."""
    positive, calls, rows = sample.scored.y == 1, sample.scored.calls, len(sample)
    actual = _count(sample, positive)
    hits = [_count(sample, positive & called) for called in calls]
    called = [h + _count(sample, ~positive & c) for h, c in zip(hits, calls, strict=True)]

    pairs = list(zip(hits, called, strict=True))
    counts = [int(np.count_nonzero(mask)) for mask in (*calls, positive)]
    precision = [_rate(sample, Tally(*pair, n)) for pair, n in zip(pairs, counts, strict=False)]
    gap = paired_statistics(_ratio, pairs[0], pairs[1], rows, "a model calls no row positive")[2]
    recall = [Tally(h, actual, counts[2]) for h in hits]

    f1: list[Ingredient] = []
    halves = [[2 * h, actual + c] for h, c in pairs]
    statistics = paired_statistics(_ratio, halves[0], halves[1], rows, "no row is positive")
    for models, statistic in zip((calls[:1], calls[1:], calls), statistics, strict=True):
        if _plain(sample):
            f1.append(f1_estimate(positive, models, sample.resampler))
        elif reason := why_no_f1_interval(positive, models):
            value = sample.resampler.statistics([statistic])[0].value
            f1.append(without_interval(value, sample.resampler.confidence, rows, reason))
        else:
            f1.append(statistic)
    recall_parts = [*(_rate(sample, tally) for tally in recall), paired_means(*recall)[2]]
    return [
        Recipe("precision", "precision", True, [*precision, gap], (0, 1)),
        Recipe("recall", "recall", True, recall_parts, (0, 1)),
        Recipe("f1", "F1", True, f1, (0, 1)),
    ]


def _costly(resampler: Resampler) -> Resampler:
    return replace(resampler, n_resamples=min(resampler.n_resamples, COSTLY_RESAMPLES))


def _auc(sample: Sample) -> Recipe:
    scored, resampler, rows = sample.scored, sample.resampler, len(sample)
    positive, outputs = scored.y == 1, (scored.baseline, scored.candidate)
    classes = [_count(sample, members) for members in (positive, ~positive)]
    if not all(weights.any() for weights in classes):
        nothing = without_interval(None, resampler.confidence, rows, "y holds one class only")
        return Recipe("roc_auc", "ROC AUC", True, [nothing] * 3)
    placed = [placements(positive, output, sample.weights) for output in outputs]
    values = [float(np.average(p, weights=_own_weights(sample, positive))) for p in placed]

    if _plain(sample) and not resampler.units.bucketed and rows >= FEW_UNITS:
        costly = _costly(resampler)
        estimates = [
            costly.percentile(value, resampled_aucs(positive, output, costly.draws()), rows)
            for value, output in zip(values, outputs, strict=True)
        ]
    else:
        sums = [_class_sums(sample, positive, p) for p in placed]
        statistics = [
            _placement_mean(*parts, classes, rows)
            for parts in zip(
                [*sums, sums[1] - sums[0]], [*values, values[1] - values[0]], strict=True
            )
        ]
        estimates = [
            replace(e, method=f"{e.method}, of DeLong's placement values")
            if e.low is not None
            else e
            for e in resampler.statistics(statistics)
        ]
    cautions = [auc_caution(positive, value) for value in (*values, 0.5)]
    estimates = [
        replace(e, caution=c or e.caution) for e, c in zip(estimates, cautions, strict=False)
    ]
    if not _plain(sample):
        return Recipe("roc_auc", "ROC AUC", True, estimates, (0, 1))
    test = delong_from_gaps(positive, placed[1] - placed[0], resampler.confidence)
    return Recipe("roc_auc", "ROC AUC", True, [*estimates[:2], test.effect], (0, 1), test)


def _own_weights(sample: Sample, members: Mask) -> Floats | Mask:
    return members if sample.weights is None else sample.weights * members


def _class_sums(sample: Sample, positive: Mask, values: Floats) -> Floats:
    """Return each unit's weighted sum of `values` over its negatives, and over its positives."""
    units = sample.resampler.units
    weighted = values if sample.weights is None else values * sample.weights
    sums = np.bincount(2 * units.index + positive, weighted, 2 * units.count)
    return sums.reshape(-1, 2).T.astype(np.float64)


def _placement_mean(sums: Floats, value: float, classes: list[Floats], rows: int) -> Statistic:
    """To first order, a resample's AUC moves by the sum of what each class's mean moves."""
    return Statistic(
        lambda low, high, positives, negatives: high / positives + low / negatives - value,
        [*sums, *classes],
        rows,
    )


def _macro(sample: Sample) -> list[Recipe]:
    """Return macro precision, recall and F1, over the classes that occur or are called."""
    scored, units, count = (
        sample.scored,
        sample.resampler.units,
        len(sample.scored.spec.labels or ()),
    )

    def by_class(classes: np.ndarray, weights: Floats | Mask | None) -> list[Floats]:
        table = np.bincount(
            classes.astype(np.intp) * units.count + units.index, weights, count * units.count
        )
        return list(table.reshape(count, -1).astype(np.float64))

    actual = by_class(scored.y, sample.weights)
    before, after = (
        [*by_class(c, _own_weights(sample, c == scored.y)), *by_class(c, sample.weights), *actual]
        for c in scored.calls
    )
    resampler = _costly(sample.resampler) if count > _MANY_CLASSES else sample.resampler
    recipes = []
    for name, label, share_called in (
        ("precision",) * 2 + (1,),
        ("recall",) * 2 + (0,),
        ("f1", "F1", 0.5),
    ):
        parts = paired_statistics(_macro_mean(float(share_called)), before, after, len(sample), "")
        estimates = [resampler.statistics([part])[0] for part in parts]
        recipes.append(Recipe(f"macro_{name}", f"macro {label}", True, estimates, (0, 1)))
    return recipes


def _macro_mean(share_called: float) -> Callable[..., Floats]:
    """Each of the three divides hits by a mix of a class's called rows and its actual rows."""

    def of(*totals: Floats) -> Floats:
        hits, called, actual = np.split(np.array(totals), 3)
        mix = share_called * called + (1 - share_called) * actual
        scores = hits / np.where(mix > 0, mix, 1)
        mean: Floats = scores.sum(axis=0) / (called + actual > 0).sum(axis=0)
        return mean

    return of
