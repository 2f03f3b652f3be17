"""Further fits of the baseline's recipe, with other training seeds."""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import scipy  # loads scipy.spatial on first use

from ...doubts import CLEAR_Z
from ...errors import InputError, InputTypeError
from ...metrics.rows import RANKING, ModelRows
from ...stats.arrays import Floats, Ints, thinned_rows
from .mismatches import link_to_outcomes
from .outputs import Output
from .scored import Scored
from .scoring import score

FEWEST_RUNS, MOST_RUNS = 3, 100
# A fit of another recipe lies three times as far from the others as they do from each other, and
# its squared error differs by over 5%. Early stopping alone can do the one, but hardly both.
_FAR, _OTHER_ERROR = 3, 0.05
_COMPARED_VALUES = 100_000  # Of each fit: enough to show so gross a fault.
_SAME_RECIPE = (
    "Each of baseline_runs must be the baseline's recipe with another seed, on the same rows in "
    "the same order."
)


def named_runs(baseline_runs: Any) -> dict[str, Any]:
    """Return each run under the name that an error would give it."""
    if baseline_runs is None:
        return {}
    if isinstance(baseline_runs, pd.DataFrame | Mapping):
        baseline_runs = [run for _, run in baseline_runs.items()]
    if not isinstance(baseline_runs, list | tuple | np.ndarray):
        raise InputTypeError(
            "baseline_runs must be a list of predictions or of models, but is a "
            f"{type(baseline_runs).__name__}.",
            "baseline_runs",
        )
    if not FEWEST_RUNS <= len(baseline_runs) <= MOST_RUNS:
        raise InputError(
            f"baseline_runs takes {FEWEST_RUNS} to {MOST_RUNS} runs, but has "
            f"{len(baseline_runs):,}. Pass one entry for each further training seed.",
            "baseline_runs",
        )
    return {f"baseline_runs[{index}]": run for index, run in enumerate(baseline_runs)}


def score_runs(
    scored: Scored, y: Any, baseline: Output, runs: Sequence[Output]
) -> tuple[Scored, ...]:
    """Return the baseline paired with each distinct run, scored as the comparison is."""
    spec, distinct = scored.spec, {}
    if spec.thresholds is not None:
        spec = replace(spec, thresholds=(spec.thresholds[0], spec.thresholds[0]))
    for run in runs:
        paired = score(scored.table, y, [baseline, run], spec, scored.weights, scored.dependence)
        if not np.array_equal(paired.baseline, paired.candidate):
            distinct[zlib.crc32(paired.candidate.tobytes())] = paired
    if runs and len(distinct) < FEWEST_RUNS:
        raise InputError(
            f"baseline_runs holds identical predictions: only {len(distinct)} of its {len(runs)} "
            f"runs differ from the baseline and each other, and it takes {FEWEST_RUNS}. Train each "
            "with another seed; a recipe without randomness has no retraining noise to allow for.",
            "baseline_runs",
        )
    fits = [scored.pair.baseline, *(run.pair.candidate for run in distinct.values())]
    if runs and not scored.pair.labelled:
        _refuse_far_fit(fits)
    elif runs:
        _refuse_misordered_fit(fits)
        if spec.task != RANKING and not scored.pair.has_raw_scores:  # They estimate no y.
            _refuse_odd_fit(fits)
    return tuple(distinct.values())


def _refuse_far_fit(fits: Sequence[ModelRows]) -> None:
    """Without outcomes, refuse a run that lies much further from the baseline than two fits do."""
    rows = _compared_rows(fits[0])
    distances = scipy.spatial.distance.pdist([fit.predictions[rows].ravel() for fit in fits])
    from_baseline = distances[: len(fits) - 1]
    if from_baseline.max() > _FAR * distances.min():
        raise InputError(
            f"{fits[1 + int(from_baseline.argmax())].name} differs from the baseline far more than "
            f"other fits do from each other. {_SAME_RECIPE}",
            "baseline_runs",
        )


def _refuse_misordered_fit(fits: Sequence[ModelRows]) -> None:
    links = np.array([link_to_outcomes(fit) for fit in fits])
    if links[0] > 2 * CLEAR_Z and links.min() < links[0] / 3:
        odd = fits[int(links.argmin())]
        raise InputError(
            f"{odd.name} hardly follows y, while the baseline does: its rows may be "
            "in another order. Put them in the order of y, or leave that run out.",
            "baseline_runs",
        )


def _refuse_odd_fit(fits: Sequence[ModelRows]) -> None:
    """Refuse a run, or a baseline, that is plainly no fit of the others' recipe to these rows."""
    errors = np.array([_errors(fit) for fit in fits])
    distances = scipy.spatial.distance.squareform(scipy.spatial.distance.pdist(errors))
    losses = np.square(errors).mean(axis=1)
    for position, fit in reversed(list(enumerate(fits))):
        others = np.delete(np.arange(len(fits)), position)
        usual = np.median(distances[np.ix_(others, others)][np.triu_indices(len(others), 1)])
        typical = np.median(losses[others])
        is_far = np.median(distances[position, others]) > _FAR * usual
        if is_far and abs(losses[position] - typical) > _OTHER_ERROR * typical:
            raise InputError(
                f"{fit.name} differs from the other fits far more than they do from each other, "
                f"with a squared error of {losses[position]:.3g} against {typical:.3g}. "
                + _SAME_RECIPE,
                "baseline_runs",
            )


def _errors(fit: ModelRows) -> Floats:
    rows = _compared_rows(fit)
    y, predictions = fit.y[rows], fit.predictions[rows]
    errors: Floats = predictions - (y if predictions.ndim == 1 else np.eye(fit.class_count)[y])
    return errors.ravel()


def _compared_rows(fit: ModelRows) -> Ints:
    return thinned_rows(len(fit.y), _COMPARED_VALUES // fit.predictions[0].size)
