"""How a sound candidate would have predicted, and how far the real one is from that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import logit

from ..data.predictions.scored import Scored
from ..data.tables.changed import ColumnPair
from ..stats.arrays import Floats, Ints, Mask
from .surrogate import Surrogate, fit_surrogate

_FITTED_ROWS, JUDGED_ROWS = 4000, 600  # Outside the findings, and in each. They fix the cost.
_TREES, _GAP_TREES = 80, 15  # Two models differ in simpler ways than either follows its inputs.
LEAST_EXPLAINED = 0.1  # A change that reproduces less of a move may merely coincide with it.
_SUREST = 1e-4  # Beyond this, a probability's log-odds would outweigh all other rows.
# A factor on a model's main input both rescales and offsets its predictions. So the two together
# are no rival to a change that leaves less than this share of an offset's error.
_MAIN_INPUT = 0.1


class Evidence(NamedTuple):
    """Some rows' `sound` predictions, and how far from them each model's are."""

    sound: Floats
    candidate: Floats
    baseline: Floats

    def left(self, moves: Floats, slack: float = 0) -> Floats:
        """Return what each row of moves leaves unexplained, less a `slack` share of the mean move.

        What the surrogate misses of the baseline, it partly misses of the candidate too.
        """
        left, missed = self.candidate - moves, self.baseline - self.baseline.mean()
        shared = np.clip(left @ missed / (missed @ missed or 1), 0, 1)
        left = left - shared[..., None] * self.baseline
        most = slack * abs(self.candidate.mean())
        return np.asarray(left - left.mean(axis=-1, keepdims=True).clip(-most, most))

    def explained(self, moves: Floats) -> float:
        """Return the share of the candidate's move, in squares, that these moves reproduce."""
        before, after = np.square(self.left(np.array([0 * moves, moves]))).sum(axis=1)
        return float(max(1 - after / before, 0)) if before else 0.0

    def error_without_inputs(self) -> float:
        """Return the least error of an offset or a rescaling of the predictions, or of both."""
        ones, candidate = np.ones(len(self.sound)), self.sound + self.candidate

        def fit(target: Floats, *terms: Floats) -> tuple[float, float]:
            design = np.column_stack([*terms, self.baseline])
            factors = np.linalg.lstsq(design, target, rcond=None)[0]
            return factors[0], float(np.mean((target - design @ factors) ** 2))

        def rescaled(*terms: Floats) -> float:
            # Predictions that lost their main input are flat, which is no rescaling.
            slope, error = fit(candidate, self.sound, *terms)
            return error / float(np.clip(slope**2, 1e-12, 1))

        offset = fit(self.candidate, ones)[1]
        return min(offset, rescaled(), max(rescaled(ones), _MAIN_INPUT * offset))


@dataclass(frozen=True)
class Behaviour:
    """How a sound candidate responds to its inputs, on a scale where their effects add up.

    Several predictions a row are reduced to one, along the `direction` in which they moved.
    `gap` is how the two models differ outside the findings.
    """

    scored: Scored
    surrogate: Surrogate
    gap: Surrogate | None
    direction: Floats
    fitted: Ints

    def moves(self, pair: ColumnPair, rows: Ints) -> Floats:
        """Return how far a column's real change would move these rows' predictions."""
        for index, own in enumerate(self.surrogate.inputs):
            if own.column.name == pair.before.name:
                bins, changed = self.surrogate.bins(rows), pair.changed[rows]
                sound = self.surrogate.predict(bins)
                bins[index, changed] = own.bins(pair.values(rows[changed])[1])
                return self.surrogate.predict(bins) - sound
        return np.zeros(len(rows))

    def evidence(self, rows: Ints) -> Evidence:
        baseline, candidate = additive(self.scored, rows) @ self.direction
        sound = _predicted(self.surrogate, rows)
        return Evidence(sound, candidate - sound, baseline + _predicted(self.gap, rows) - sound)


def learn_behaviour(
    scored: Scored, names: Sequence[str], findings: Sequence[Mask], counted: Mask, rng: Generator
) -> Behaviour | None:
    """Fit the candidate's predictions outside the findings, and the baseline's inside them.

    Those are first moved by the gap between the models, or the fit would take it for an effect
    of the findings' conditions.
    """
    harmed = reduce(np.logical_or, findings, np.zeros(len(counted), bool))
    outside = some(np.flatnonzero(counted & ~harmed), _FITTED_ROWS, rng)
    each = (_FITTED_ROWS + JUDGED_ROWS - len(outside)) // max(len(findings), 1)
    rows = np.concatenate([outside, *(some(np.flatnonzero(f), each, rng) for f in findings)])
    both, inside = additive(scored, rows), harmed[rows]
    moves = (both[1] - both[0])[inside | (not findings)]
    direction = np.linalg.svd(moves, full_matrices=False)[2][0]
    direction = direction / (np.abs(both).max() or 1)  # No square overflows.
    baseline, candidate = both @ direction
    columns, gap = [scored.table[name] for name in names], None
    if findings and len(outside):
        gap = fit_surrogate(columns, outside, (candidate - baseline)[~inside], _GAP_TREES)
    sound = np.where(inside, baseline + _predicted(gap, rows), candidate)
    surrogate = fit_surrogate(columns, rows, sound, _TREES)
    return Behaviour(scored, surrogate, gap, direction, rows) if surrogate else None


def _predicted(surrogate: Surrogate | None, rows: Ints) -> Floats:
    return surrogate.predict(surrogate.bins(rows)) if surrogate else np.zeros(len(rows))


def additive(scored: Scored, rows: Ints) -> Floats:
    """Return predictions by model, row and output. Probabilities become log-odds."""
    both = np.array([m.predictions[rows].reshape(len(rows), -1) for m in scored.pair.models], float)
    has_labels = any(model.only_labels for model in scored.pair.models)
    if scored.spec.is_regression or has_labels or both.min() < 0 or both.max() > 1:
        return both
    return np.asarray(logit(both.clip(_SUREST, 1 - _SUREST)))


def some(rows: Ints, most: int, rng: Generator) -> Ints:
    return rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))
