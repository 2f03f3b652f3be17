"""The input whose damage would make a sound candidate predict as this one does in a finding."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from ..data.tables.changed import as_numbers
from ..data.tables.columns import Column
from ..inference.result import Suspect
from ..rules.expressions import value_text
from ..stats.arrays import Floats, Ints, Mask
from .behaviour import LEAST_EXPLAINED, Behaviour, Evidence
from .surrogate import BINS, Input

_FEWEST_ROWS = 20  # Among hundreds of changes, one would fit fewer rows by chance.
_MOST_TRIED = 6  # Inputs for which every change is tried.
_OF_NEXT_INPUT = 0.9  # A suspect stands out if it leaves this share of the next input's error.
_SLACK = 0.25  # The surrogate gets the pattern of a move right, and its size only to this share.
# A change that is picked from many values or sizes fits more by chance, so its error counts more.
_ANY_VALUE, _ANY_SIZE = 1.1, 1.4
_OF_OTHER_FORM = 0.5  # A factor is told from a shift if it leaves this share of its error.
_SATURATED = 0.9  # The share of rows in an outermost bin from which only that is said.
_FACTORS = {
    0: "were always 0",
    0.5: "were halved",
    2: "were doubled",
    3: "were tripled",
    -1: "had the opposite sign",
    **{factor: f"were multiplied by {factor}" for factor in (10, 100, 1000)},
    **{1 / factor: f"were divided by {factor}" for factor in (10, 100, 1000)},
}
_ROUGH_FACTORS = np.power.outer(1 + np.geomspace(0.1, 6, 22), [1, -1]).ravel()
_SHIFTS = np.outer([1, -1], np.geomspace(0.15, 3, 20)).ravel()  # In standard deviations.


class _Change(NamedTuple):
    """The words that follow an input's name, and how each row's prediction would move.

    A shift or a factor also has its `form`, and the mean `step` that it adds to the values.
    """

    words: str
    moves: Floats
    penalty: float = 1
    form: Literal["shift", "factor"] | None = None
    step: float = 0


def suspect_of(behaviour: Behaviour, rows: Ints) -> Suspect | None:
    """Return the input that stands out in reproducing the candidate on these rows, if one does."""
    if len(rows) < _FEWEST_ROWS:
        return None
    evidence, surrogate = behaviour.evidence(rows), behaviour.surrogate
    by_input, accounts = surrogate.responses(rows), []
    for index in _most_like_the_move(by_input, evidence):
        own, responses = surrogate.inputs[index], by_input[index]
        usual = own.column.take(behaviour.fitted)
        shares = np.bincount(own.bins(as_numbers(usual)), minlength=BINS) / len(usual.values)
        changes = [_Change("came from other rows", shares @ responses)]
        with np.errstate(over="ignore", invalid="ignore"):  # Values may be vast or infinite.
            changes += _changes(own, usual, as_numbers(own.column.take(rows)), responses)
        loosely, exactly = (_errors(changes, evidence, s, responses, shares) for s in (_SLACK, 0))
        accounts.append((loosely.min(), own.column, _worded(changes, exactly)))
    (error, column, change), *others = sorted(accounts, key=lambda account: account[0])
    rivals = [evidence.error_without_inputs(), *(_OF_NEXT_INPUT * other[0] for other in others)]
    # A date stands in for whatever varies over time.
    if error >= min(rivals) or column.kind == "date":
        return None
    explained = evidence.explained(change.moves)
    return Suspect(column.name, change.words, explained) if explained >= LEAST_EXPLAINED else None


def _most_like_the_move(by_input: Floats, evidence: Evidence) -> Ints:
    """Return the inputs for which some one value would give most of the move's pattern."""
    patterns = by_input - by_input.mean(axis=2, keepdims=True)
    fits = patterns @ evidence.left(0 * evidence.sound) / (np.linalg.norm(patterns, axis=2) + 1e-12)
    return np.argsort(-np.abs(fits).max(axis=1), kind="stable")[:_MOST_TRIED]


def _errors(
    changes: list[_Change], evidence: Evidence, slack: float, responses: Floats, shares: Floats
) -> Floats:
    """Return the mean square that each change leaves, with its penalty.

    In the first, each row got a value at random. Its error is the variance of the normal noise
    that would be as likely as that mixture.
    """
    left = evidence.left(np.array([change.moves for change in changes]), slack)
    errors = np.square(left).mean(axis=1)
    squares = np.square(left[0] + changes[0].moves - responses[shares > 0])
    variances = (errors[0] + 1e-30) * np.array([1, 0.6, 0.3, 0.1, 0.03])[:, None]
    densities = shares[shares > 0] @ np.exp(-squares / (2 * variances[..., None]))
    densities = densities / np.sqrt(variances) + 1e-3 / np.sqrt(variances[0])  # Allows outliers.
    errors[0] = np.exp(-2 * np.log(densities).mean(axis=1).max() - 1)
    return np.asarray(errors * [change.penalty for change in changes])


def _worded(changes: list[_Change], errors: Floats) -> _Change:
    """Return the best change. If a shift and a factor fit alike, its words are true of both."""
    best = changes[errors.argmin()]
    other_form = errors[[change.form not in (None, best.form) for change in changes]]
    if best.form and (_OF_OTHER_FORM * other_form < errors.min()).any():
        named = f"{best.words}, or " if best.words in _FACTORS.values() else ""
        return best._replace(words=f"{named}{_shifted(best.step)} on average")
    return best


def _changes(own: Input, usual: Column, here: Floats, responses: Floats) -> Iterator[_Change]:
    """Yield the ways in which an input could be damaged, as far as they can be told apart."""
    values = as_numbers(usual)
    bins, finite = own.bins(values), np.isfinite(values)
    if not bins.all():
        yield _Change("were missing", responses[0])
    held = np.unique(bins[bins > 0])
    is_amount = usual.kind == "number" and len(np.unique(bins[finite])) > 2
    for each in held:
        if is_amount and each in (held[0], held[-1]):
            side, edge = ("less", np.max) if each == held[0] else ("more", np.min)
            yield _Change(f"were {_rough(edge(values[bins == each]))} or {side}", responses[each])
        else:
            yield _Change(_held(usual, bins == each), responses[each], _ANY_VALUE)
    if is_amount:
        yield from _resized(own, values[finite], here, responses)


def _resized(own: Input, usual: Floats, here: Floats, responses: Floats) -> Iterator[_Change]:
    """Yield the shifts and the factors of an amount."""
    bins, rows, known = own.bins(usual), np.arange(len(here)), np.isfinite(here)
    if not known.any():
        return
    low, below, above, high = np.quantile(usual, [1 / BINS / 2, 0.16, 0.84, 1 - 1 / BINS / 2])
    width, mean = high - low or 1, here[known].mean()
    places = (usual.clip(low, high) - low) / width
    slope = np.cov(places, responses.mean(axis=1)[bins])[0, 1] / (places.var() or 1) / width
    ways = [(1, step, _shifted(step)) for step in (above - below) / 2 * _SHIFTS]
    ways += [(f, 0, f"were about {_rough(f)} times as large") for f in _ROUGH_FACTORS]
    for factor, step, words in [*ways, *((f, 0, words) for f, words in _FACTORS.items())]:
        landing = own.bins(damaged := here * factor + step)
        change = _Change(
            words,
            responses[landing, rows],
            1 if factor in _FACTORS else _ANY_SIZE,
            "shift" if factor == 1 else "factor" if factor > 0 else None,
            mean * (factor - 1) + step,
        )
        # Beyond the values that were seen, trees stay level and tell no factor from another.
        if max(np.mean(landing <= bins.min()), np.mean(landing >= bins.max())) < _SATURATED:
            yield change
        # Other models carry on. To them a shift is a mere offset, and a tiny factor is zero.
        if factor != 1 and not 0 < factor < 0.1:
            beyond = (damaged - damaged.clip(low, high)) - (here - here.clip(low, high))
            moves = change.moves + slope * np.where(np.isfinite(beyond), beyond, 0)
            yield change._replace(moves=moves, penalty=change.penalty * _ANY_VALUE)


def _shifted(step: float) -> str:
    return f"were about {_rough(abs(step))} {'higher' if step > 0 else 'lower'}"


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
