"""The input whose damage would make a sound candidate predict as this one does in a finding."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import logit

from ..data.predictions.scored import Scored
from ..data.tables.changed import ColumnPair, as_numbers
from ..data.tables.columns import Column
from ..inference.result import Suspect
from ..rules.expressions import value_text
from ..stats.arrays import Floats, Ints, Mask
from .surrogate import Input, Surrogate, fit_surrogate

_FITTED_ROWS, _JUDGED_ROWS = 4000, 600  # Outside the findings, and in each. They fix the cost.
_FEWEST_ROWS = 20  # Among hundreds of changes, one would fit fewer rows by chance.
_SUREST = 1e-4  # Beyond this, a probability's log-odds would outweigh all other rows.
_OF_NEXT_INPUT = 0.9  # A suspect stands out if it leaves this share of the next input's error.
# A change that is picked from many values or sizes fits more by chance, so its error counts more.
_ANY_VALUE, _ANY_SIZE = 1.1, 1.4
_SATURATED = 0.8  # The share of rows in an outermost bin from which only that is said.
_FACTORS = {
    0.5: "were halved",
    2: "were doubled",
    -1: "had the opposite sign",
    **{factor: f"were multiplied by {factor}" for factor in (10, 100, 1000)},
    **{1 / factor: f"were divided by {factor}" for factor in (10, 100, 1000)},
}
_ROUGH_FACTORS, _SHIFTS = (0.25, 0.7, 0.85, 1.2, 1.5, 4), (0.25, 0.5, 0.75, 1, 1.5, 2)


class _Change(NamedTuple):
    """The words that follow an input's name, and how each row's prediction would move."""

    words: str
    moves: Floats
    penalty: float = 1


@dataclass(frozen=True)
class Behaviour:
    """How a sound candidate responds to its inputs, on a scale where their effects add up.

    Several predictions a row are reduced to one, along the `direction` in which they moved.
    """

    scored: Scored
    surrogate: Surrogate
    direction: Floats
    fitted: Ints

    def bins(self, rows: Ints) -> Ints:
        table, inputs = self.scored.table, self.surrogate.inputs
        return np.array([own.bins(as_numbers(table[own.name].take(rows))) for own in inputs])

    def moves(self, pair: ColumnPair, rows: Ints) -> Floats:
        """Return how far a column's real change would move these rows' predictions."""
        for index, own in enumerate(self.surrogate.inputs):
            if own.name == pair.before.name:
                bins, changed = self.bins(rows), pair.changed[rows]
                sound = self.surrogate.predict(bins)
                bins[index, changed] = own.bins(pair.values(rows[changed])[1])
                return self.surrogate.predict(bins) - sound
        return np.zeros(len(rows))

    def evidence(self, rows: Ints) -> Evidence:
        baseline, candidate = additive(self.scored, rows) @ self.direction
        bins = self.bins(rows)
        sound = self.surrogate.predict(bins)
        return Evidence(bins, sound, candidate - sound, baseline - sound)


class Evidence(NamedTuple):
    """Some rows' `sound` predictions, and how far from them each model's are."""

    bins: Ints
    sound: Floats
    candidate: Floats
    baseline: Floats

    def error(self, moves: Floats | float) -> float:
        """Return the mean square of what these moves leave unexplained.

        What the surrogate misses of the baseline, it partly misses of the candidate too.
        """
        left, missed = self.candidate - moves, self.baseline
        shared = np.clip(left @ missed / (missed @ missed or 1), 0, 1)
        return float(np.mean((left - shared * missed) ** 2))

    def explained(self, moves: Floats) -> float:
        unchanged = self.error(0)
        return max(1 - self.error(moves) / unchanged, 0) if unchanged else 0.0

    def error_without_inputs(self) -> float:
        """Return the least error of an offset or a rescaling of the predictions themselves."""
        ones, candidate = np.ones(len(self.sound)), self.sound + self.candidate

        def fit(target: Floats, *terms: Floats) -> tuple[Floats, float]:
            design = np.column_stack([*terms, self.baseline, ones])
            factors = np.linalg.lstsq(design, target, rcond=None)[0]
            return factors, float(np.mean((target - design @ factors) ** 2))

        (slope, *_), rescaled = fit(candidate, self.sound)
        # Predictions that lost their main input are flat, which is no rescaling.
        return min(fit(self.candidate)[1], rescaled / float(np.clip(slope**2, 1e-12, 1)))


def some(rows: Ints, most: int, rng: Generator) -> Ints:
    return rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))


def learn_behaviour(
    scored: Scored, names: Sequence[str], findings: Sequence[Mask], counted: Mask, rng: Generator
) -> Behaviour | None:
    """Fit the candidate's predictions outside the findings, and the baseline's inside them."""
    harmed = reduce(np.logical_or, findings, np.zeros(len(counted), bool))
    outside = some(np.flatnonzero(counted & ~harmed), _FITTED_ROWS, rng)
    each = (_FITTED_ROWS + _JUDGED_ROWS - len(outside)) // max(len(findings), 1)
    rows = np.concatenate([outside, *(some(np.flatnonzero(f), each, rng) for f in findings)])
    baseline, candidate = additive(scored, rows)
    moves = (candidate - baseline)[harmed[rows] | (not findings)]
    direction = np.linalg.svd(moves, full_matrices=False)[2][0]
    direction = direction / (np.abs([baseline, candidate]).max() or 1)  # No square overflows.
    sound = np.where(harmed[rows], baseline @ direction, candidate @ direction)
    surrogate = fit_surrogate([scored.table[name].take(rows) for name in names], sound)
    return Behaviour(scored, surrogate, direction, rows) if surrogate else None


def additive(scored: Scored, rows: Ints) -> Floats:
    """Return predictions by model, row and output. Probabilities become log-odds."""
    both = np.array([m.predictions[rows].reshape(len(rows), -1) for m in scored.pair.models], float)
    has_labels = any(model.only_labels for model in scored.pair.models)
    if scored.spec.is_regression or has_labels or both.min() < 0 or both.max() > 1:
        return both
    return np.asarray(logit(both.clip(_SUREST, 1 - _SUREST)))


def judged_rows(finding: Mask, rng: Generator) -> Ints:
    return some(np.flatnonzero(finding), _JUDGED_ROWS, rng)


def suspect_of(behaviour: Behaviour, rows: Ints) -> Suspect | None:
    """Return the input that stands out in reproducing the candidate on these rows, if one does."""
    if len(rows) < _FEWEST_ROWS:
        return None
    evidence, surrogate = behaviour.evidence(rows), behaviour.surrogate
    accounts = []
    for own, responses in zip(surrogate.inputs, surrogate.responses(evidence.bins), strict=True):
        column = behaviour.scored.table[own.name]
        usual, here = column.take(behaviour.fitted), as_numbers(column.take(rows))
        changes = list(_changes(own, usual, here, responses, evidence))
        errors = np.array([change.penalty * evidence.error(change.moves) for change in changes])
        accounts.append((errors.min(), own.name, changes[errors.argmin()]))
    (error, name, change), *others = sorted(accounts, key=lambda account: account[0])
    rivals = [_OF_NEXT_INPUT * other[0] for other in others]
    if error >= min([evidence.error_without_inputs(), *rivals]):
        return None
    if behaviour.scored.table[name].kind == "date":  # It stands in for whatever varies over time.
        return None
    return Suspect(name, change.words, evidence.explained(change.moves))


def _changes(
    own: Input, usual: Column, here: Floats, responses: Floats, evidence: Evidence
) -> Iterator[_Change]:
    """Yield the ways in which an input could be damaged, as far as they can be told apart."""
    values = as_numbers(usual)
    bins, finite = own.bins(values), values[np.isfinite(values)]
    shares, rows = np.bincount(bins, minlength=len(responses)) / len(bins), np.arange(len(here))

    # Values from other rows move predictions as an average one does, but also scatter them.
    average = shares @ responses
    if 2 * evidence.error(average) > np.mean(shares @ (responses - average) ** 2):
        yield _Change("came from other rows", average)
    if shares[0]:
        yield _Change("were missing", responses[0])
    is_amount = usual.kind == "number" and len(own.edges) > 1 and len(finite) > 0
    held = np.flatnonzero(shares[1:]) + 1
    for each in held:
        is_end = is_amount and each in (held[0], held[-1])
        words = _held(usual, bins == each)
        if is_end:
            side, edge = ("less", np.max) if each == held[0] else ("more", np.min)
            words = f"were {_rough(edge(values[bins == each]))} or {side}"
        yield _Change(words, responses[each], 1 if is_end else _ANY_VALUE)
    if not is_amount:
        return
    with np.errstate(over="ignore", invalid="ignore"):
        changed = [(words, here * factor, 1.0) for factor, words in _FACTORS.items()]
        changed += [(f"were about {f} times as large", here * f, _ANY_SIZE) for f in _ROUGH_FACTORS]
        for step in np.ptp(np.quantile(finite, [0.16, 0.84])) / 2 * np.array(_SHIFTS):
            for sign, way in ((1, "higher"), (-1, "lower")):
                changed.append((f"were about {_rough(step)} {way}", here + sign * step, _ANY_SIZE))
    for words, damaged, penalty in changed:
        landing = own.bins(damaged)
        # Beyond the values that were seen, one factor cannot be told from another.
        if max(np.mean(landing <= held[0]), np.mean(landing >= held[-1])) < _SATURATED:
            yield _Change(words, responses[landing, rows], penalty)


def _held(column: Column, rows: Mask) -> str:
    """Return the words for an input that always has a value like those of these rows."""
    values = np.sort(column.values[rows])
    middle = column.typed(values[len(values) // 2])
    if values[0] == values[-1]:
        return f"were always {value_text(middle)}"
    if not column.ordered:
        return "were a rare or unknown level"
    return (
        f"were always about {_rough(middle) if isinstance(middle, float) else value_text(middle)}"
    )


def _rough(number: float) -> str:
    return value_text(float(f"{number:.2g}" if abs(number) < 1000 else f"{number:.4g}"))
