"""The noise that a sound candidate would have on a slice, as far as this one shows it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..doubts import CLEAR_Z
from ..inference.measurable import Measurable, Measure
from ..inference.result import RegionResult
from ..stats.means import standard_error

if TYPE_CHECKING:
    from .check import SavedCheck

_MOST_SET_ASIDE = 16  # Harmed slices whose rows are combined in one scan.

# Refits of boosted trees on eight real tables varied by 1 to 3 times what their rows explain.
_LEAST_RETRAINING, _MOST_RETRAINING = 1.5, 3
_BEYOND_RETRAINING = 6  # Standard errors.


def _is_harmed(measure: Measure, saved_noise: float | None = None) -> bool:
    """A harm in a few rows or groups is its own noise, so only the saved noise may show it."""
    noise = min(measure.noise or 0, saved_noise or math.inf)
    return noise > 0 and (measure.delta.value or 0) > CLEAR_Z * noise


def _saved_noise(check: SavedCheck, rows: int) -> float | None:
    noise, support = check.provenance.get("noise"), check.provenance.get("validation_support")
    if not (noise and rows and isinstance(support, int)):
        return None
    return float(noise * math.sqrt(max(support, 0) / rows))


def sound_noises(
    checks: Sequence[SavedCheck], measures: Sequence[Measure], sample: Measurable
) -> list[float | None]:
    """Return each slice's noise. A bug inflates its own, so a harmed slice takes the least of:

    - what the baseline's own noise allows two equally good models;
    - the noise of the rows outside all harmed slices, scaled to its size and its loss;
    - the noise that was saved with its check, scaled to its size.
    """
    noises = [measure.noise for measure in measures]
    saved = [_saved_noise(check, m.rows) for check, m in zip(checks, measures, strict=True)]
    harmed = [i for i, measure in enumerate(measures) if _is_harmed(measure, saved[i])]
    harmed.sort(key=lambda i: -measures[i].contribution)
    local = [checks[i].conditions for i in harmed if checks[i].conditions][:_MOST_SET_ASIDE]
    rest = sample.quick_measure(sample.meeting_none(local)) if local else None
    for i in harmed:
        own = measures[i]
        part = sample.part(sample.members(checks[i].conditions))
        baseline = replace(part.candidate, sums=part.candidate.sums - part.tally.sums)
        error, own_error = standard_error(baseline), standard_error(part.tally)
        bound = math.sqrt(2) * (error or 0) / (own_error or 1) * (own.noise or 0)
        around = None if rest is None else _like_others(own, rest)
        noises[i] = min(filter(None, [own.noise, bound, around, saved[i]]))
    return noises


def _like_others(own: Measure, others: Measure) -> float | None:
    """Return the noise of other rows, if they are sound, scaled to a slice's size and loss."""
    if not (others.noise and others.baseline_loss) or _is_harmed(others):
        return None
    harder = max((own.baseline_loss or 0) / others.baseline_loss, 1)
    return harder * others.noise * math.sqrt(others.rows / own.rows)


def noise_if_mended(own: Measure, region: RegionResult) -> float | None:
    """Return a finding's noise between sound fits, from its figures and those of the rows around.

    Where those are harmed too, the baseline's own noise bounds it, as in `sound_noises`.
    """
    if not (_is_harmed(own) and own.baseline_loss and own.candidate_loss):
        return own.noise
    around = (_like_others(own, step.shut_out) for step in region.tree[:1])
    bound = math.sqrt(2) * (own.candidate_noise or 0) * abs(own.baseline_loss / own.candidate_loss)
    noise = next(filter(None, [*around, bound, own.noise]))
    if region.reseeding:
        return min(math.hypot(noise, math.sqrt(2) * region.reseeding.spread), own.noise or 0)
    return min(_LEAST_RETRAINING * noise, own.noise or 0)


def with_retraining(
    checks: Sequence[SavedCheck], deltas: Sequence[float | None], noises: Sequence[float | None]
) -> list[float | None]:
    """Return the slices' noises, widened for what retraining adds, where no further runs tell.

    Two fits differ in real, local ways, which show as deltas that scatter by more than their
    noise. A harm tells nothing of that, and neither does a plain change on all rows.
    """
    errors = [
        (delta or 0) / (noise or math.inf) for delta, noise in zip(deltas, noises, strict=True)
    ]
    pairs = list(zip(checks, errors, strict=True))
    is_retrain = all(abs(z) <= _BEYOND_RETRAINING for check, z in pairs if not check.conditions)
    sound = [z for z in errors if z <= CLEAR_Z and is_retrain]
    scatter = math.sqrt(sum(z * z for z in sound) / (len(sound) or 1))
    factor = min(_LEAST_RETRAINING * max(scatter, 1), _MOST_RETRAINING)
    # A harm stays well outside the noise, so that no tolerance comes to cover it.
    factors = (
        min(factor, max(z / _BEYOND_RETRAINING, 1)) if z > CLEAR_Z else factor for z in errors
    )
    return [noise and noise * each for noise, each in zip(noises, factors, strict=True)]
