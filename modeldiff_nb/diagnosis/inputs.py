"""The columns that differ between the two models' tables: how, where, and with what harm."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.random import Generator

from ..data.predictions.loss_spec import LossSpec
from ..data.predictions.outputs import read_output
from ..data.predictions.scored import Scored
from ..data.predictions.scoring import score
from ..data.tables.changed import CandidateInputs, ColumnPair
from ..data.units.dependence import Dependence
from ..inference.result import Suspect
from ..metrics.families.losses import GIVEN_LOSS
from ..metrics.rows import PRECOMPUTED
from ..results.comparison import InputChange
from ..rules.conditions import select
from ..rules.expressions import ALL_ROWS, describe, value_text
from ..search.config import ModelDiffConfig
from ..search.discovery import prepare
from ..search.selectors.space import jaccard
from ..stats.arrays import Floats, Ints, Mask, count
from ..threads import threads
from .behaviour import LEAST_EXPLAINED, Behaviour, some

_USUAL_ROWS, _CHANGED_ROWS = 20_000, 2000  # Sampled of all rows, and of each column's changed ones.
_NEARLY_ALL = 0.9  # Words that fit this share of the changed rows describe the change.
_BLUR = 0.02  # Rounding blurs a factor or a step by about this share.
_FEWEST_ALIKE = 5  # Fewer rows show no pattern.
_MOST_PLACED = 8  # Each column's "where" takes a search.
_CLEAR_Z = 3  # Harm goes with a change if it is so many standard errors from none.


def input_changes(
    scored: Scored,
    inputs: CandidateInputs,
    behaviour: Behaviour | None,
    config: ModelDiffConfig,
    rng: Generator,
) -> Iterator[InputChange]:
    """Yield each column that differs, most harmful first, and then those without a partner."""
    pairs = inputs.differing
    for rank, name in enumerate(_by_harm(scored, pairs, behaviour, rng)):
        rows = np.flatnonzero(changed := pairs[name].changed)
        where = _where(scored, changed, config, rng) if rank < _MOST_PLACED else None
        how = _how(pairs[name], some(rows, _CHANGED_ROWS, rng))
        yield InputChange(name, how, len(rows) / len(changed), where, scored.mean_delta(rows))
    yield from (InputChange(name, reason) for name, reason in inputs.unpaired.items())


def changed_suspect(
    inputs: CandidateInputs, behaviour: Behaviour | None, finding: Mask, rows: Ints
) -> Suspect | None:
    """Return the changed column that best accounts for a finding, judged on some of its `rows`.

    It must have changed in most of them, and either reproduce their move or be rarer elsewhere.
    """
    accounts = []
    for name, pair in inputs.differing.items():
        inside = count(pair.changed & finding) / max(count(finding), 1)
        outside = count(pair.changed & ~finding) / max(count(~finding), 1)
        if inside < 0.5:
            continue
        explained = behaviour and behaviour.evidence(rows).explained(behaviour.moves(pair, rows))
        if not explained or explained < LEAST_EXPLAINED:
            explained = None
            if 2 * outside > inside or (finding.all() and behaviour):
                continue
        suspect = Suspect(name, _how(pair, rows[pair.changed[rows]]), explained, observed=True)
        accounts.append(((explained or 0, inside - outside), suspect))
    return max(accounts, key=lambda account: account[0])[1] if accounts else None


def _by_harm(
    scored: Scored, pairs: dict[str, ColumnPair], behaviour: Behaviour | None, rng: Generator
) -> list[str]:
    """Return the names by the harm that each accounts for, beyond those that account for more.

    Harm is traced to the rows in which a column changed, and to how far that would move their
    predictions. The second tells apart columns that changed in the same rows.
    """
    if len(pairs) < 2:
        return list(pairs)
    chances = np.full(len(scored.y), _USUAL_ROWS / len(scored.y))
    for pair in pairs.values():
        chances = np.maximum(chances, pair.changed * (_CHANGED_ROWS / count(pair.changed)))
    rows = np.flatnonzero(rng.random(len(chances)) < chances)
    own = np.ones(len(rows)) if scored.weights is None else scored.weights[rows]
    stands_for = own / chances[rows].clip(max=1)
    moves = {
        name: np.abs(behaviour.moves(pair, rows)) if behaviour else np.zeros(len(rows))
        for name, pair in pairs.items()
    }
    names = sorted(pairs, key=lambda name: -(moves[name] @ stands_for))
    terms = np.array([term for name in names for term in (pairs[name].changed[rows], moves[name])])
    deltas = scored.delta[rows] / (np.abs(scored.delta[rows]).max() or 1)
    harms = _shares_of(deltas, terms.astype(np.float64), own) * (terms @ stands_for)
    return [names[index] for index in np.argsort(-harms[::2] - harms[1::2], kind="stable")]


def _shares_of(target: Floats, terms: Floats, weights: Floats) -> Floats:
    """Return each term's factor in the target, taking one clear term after another."""
    left, shapes = (
        (each - np.average(each, -1, weights)[..., None]) * np.sqrt(weights)
        for each in (target, terms)
    )
    sizes, factors = np.linalg.norm(shapes, axis=1) + 1e-9, np.zeros(len(terms))
    for _ in terms:
        fits = shapes @ left / sizes
        if fits.max() <= _CLEAR_Z * left.std() + 1e-3:
            break
        best = np.argmax(fits >= _NEARLY_ALL * fits.max())  # Of like terms, the earlier.
        factors[best] += fits[best] / sizes[best]
        left = left - fits[best] / sizes[best] * shapes[best]
    return factors


def _how(pair: ColumnPair, rows: Ints) -> str:
    """Return how a column differs in these rows, such as `× 10`."""
    (old, new), after = pair.values(rows), pair.after.take(rows)

    def mostly(fits: Mask) -> bool:
        return count(fits) >= _NEARLY_ALL * len(fits)

    if mostly(np.isnan(new)) or mostly(np.isnan(old)):
        return "now missing" if mostly(np.isnan(new)) else "no longer missing"
    if len(rows) < _FEWEST_ALIKE:
        return "other values"
    if mostly(after.values == (middle := np.sort(after.values)[len(rows) // 2])):
        return f"stuck at {value_text(after.typed(middle))}"
    if pair.before.kind == "category":
        is_mapping = pd.Series(after.values).groupby(old).nunique().max() == 1
        return "recoded" if is_mapping else "other values"
    is_number = pair.before.kind == "number"
    with np.errstate(all="ignore"):
        factor, step = (np.sort(each)[len(rows) // 2] for each in (new / old, new - old))
        slack = _BLUR * np.abs(new - old)
        if mostly(np.abs(old + step - new) < slack):
            size = float(f"{abs(step):.4g}") if is_number else pd.Timedelta(abs(step), "us")
            return f"{'+' if step > 0 else '−'} {value_text(size)}"
        if is_number and mostly(np.abs(old * factor - new) < slack):
            return f"× {value_text(float(f'{factor:.4g}'))}"
    return "other values"


def _where(scored: Scored, changed: Mask, config: ModelDiffConfig, rng: Generator) -> str:
    """Return the rule that picks the changed rows, by searching as if a change were a loss."""
    if count(changed) >= _NEARLY_ALL * len(changed):
        return ALL_ROWS if changed.all() else "nearly all rows"
    table, spec = (
        scored.table.with_changes(None),
        LossSpec(PRECOMPUTED, GIVEN_LOSS.name, config.threshold, config.epsilon),
    )
    losses = [read_output("loss", changed * factor, None) for factor in (0.0, 1.0)]
    rows = np.sort(
        np.concatenate(
            [some(np.flatnonzero(side), _CHANGED_ROWS, rng) for side in (changed, ~changed)]
        )
    )
    with threads(2) as pool:
        as_loss = score(table, None, losses, spec, None, Dependence())
        causes = prepare(as_loss, rows, config, pool, with_units=True).regressions()
    for cause in causes[:1]:
        if (overlap := jaccard(select(cause.conditions, table), changed)) > 0.5:
            return ("" if overlap >= _NEARLY_ALL else "roughly ") + describe(cause.conditions)
    return "scattered rows"
