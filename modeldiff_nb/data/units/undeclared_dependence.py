"""Signs that rows are not independent, where no groups or times were passed."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...doubts import CLEAR_Z, Doubt
from ...messages import option
from ...stats.arrays import Floats, Ints, count, stream
from ..predictions.scored import Scored
from ..tables.columns import is_id_name

_SAMPLED_ROWS = 20_000  # Dependence that matters shows in so many.
_FEWEST_CLUSTERS = 30
_REPEATED_SHARE = 0.1
_INFLATION = 1.5  # From this ratio of variances, a 95% interval covers under 90%.
_MOST_COLUMNS = 30


def dependence_doubts(scored: Scored) -> Iterator[Doubt]:
    """Yield at most one doubt, for the first kind of dependence that shows."""
    if not scored.dependence.independent:
        return
    for find in (_repeated_rows, _shared_identifier, _serial_correlation):
        if message := find(scored):
            yield Doubt("dependence", message)
            return


def _repeated_rows(scored: Scored) -> str | None:
    """Look for copies of rows, as a join that fans out leaves them.

    Rows may share their predictions by chance, but then their outcomes differ as often as those
    of rows with neighbouring predictions do. Copies never differ.
    """
    first, second = (p if p.ndim == 1 else p[:, 0] for p in (scored.baseline, scored.candidate))
    # Sampling by a hash keeps copies together.
    hashes = pd.util.hash_array(first)
    most = min(len(hashes), _SAMPLED_ROWS)
    rows = np.flatnonzero(hashes <= np.partition(hashes, most - 1)[most - 1])
    frame = pd.DataFrame({"baseline": first[rows], "candidate": second[rows]})
    same_predictions = frame.groupby(["baseline", "candidate"]).ngroup().to_numpy()
    if same_predictions.max() + 1 > (1 - _REPEATED_SHARE) * len(rows):
        return None
    same_features = same_predictions
    for name in scored.table.names[:_MOST_COLUMNS]:
        codes = pd.factorize(scored.table[name].values[rows])[0] + 1
        same_features = pd.factorize(same_features * (len(rows) + 1) + codes, sort=True)[0]
    y = pd.factorize(scored.y[rows])[0]
    copies = pd.Series(same_features * (len(rows) + 1) + y).value_counts().to_numpy()
    alike = pd.Series(same_predictions * (len(rows) + 1) + y).value_counts().to_numpy()
    if np.average(alike, weights=alike) < _INFLATION:
        return None
    each_repeats = len(copies) >= _FEWEST_CLUSTERS and np.gcd.reduce(copies) > 1
    if not (each_repeats or _are_copies(same_predictions, y) or _are_copies(same_features, y)):
        return None
    return (
        "Many rows are copies of others, with the same predictions and outcome, as after a join "
        "that fans out. They count as fresh evidence, so the intervals are too narrow. Drop the "
        f"copies, or pass {option('groups')} to keep them together."
    )


def _are_copies(clusters: Ints, y: Ints) -> bool:
    order = np.lexsort((stream(0, "copies").random(len(y)), clusters))
    within, differs = np.diff(clusters[order]) == 0, np.diff(y[order]) != 0
    if count(within) < _REPEATED_SHARE * len(y) or count(differs & ~within) < _FEWEST_CLUSTERS:
        return False
    # Each cluster of several rows counts once, or a large pure one would decide alone.
    first_pairs = within & ~np.append(False, within[:-1])
    borders = ~within & np.append(False, within[:-1])
    inside, across = count(differs & first_pairs), count(differs & borders)
    return inside < across / 2 and across - inside > CLEAR_Z * math.sqrt(across + inside)


def _shared_identifier(scored: Scored) -> str | None:
    """Look for a column such as `customer_id` whose rows' deltas go together."""
    for name in [name for name in scored.table.names if is_id_name(name)][:_MOST_COLUMNS]:
        codes = pd.factorize(scored.table[name].values)[0] + 1
        sizes = np.bincount(codes)
        if count(sizes > 1) < _FEWEST_CLUSTERS:
            continue
        # Signs, so that a bug in one group cannot pass for dependence in all.
        signs = np.sign(scored.delta - np.median(scored.delta))
        signs -= signs.mean()
        squares = np.bincount(codes, signs)[sizes > 1] ** 2 / sizes[sizes > 1]
        in_groups = sizes[sizes > 1].sum() / len(codes)
        if in_groups > _REPEATED_SHARE and _is_inflated(squares, float(signs.var())):
            return (
                f"Rows with the same {name!r} fare alike, but were treated as independent, so the "
                f"intervals are too narrow. Pass that column as {option('groups')}."
            )
    return None


def _serial_correlation(scored: Scored) -> str | None:
    """Look for deltas that run in streaks, in the rows' own order or that of a date column."""
    orders: dict[str, Ints] = {}
    steps = np.diff(scored.y)
    if steps.min(initial=0) < 0 < steps.max(initial=0) or not steps.any():  # Not sorted by y.
        orders["the rows' order"] = np.arange(min(len(scored.y), _SAMPLED_ROWS))
    dates = [name for name in scored.table.names if scored.table[name].kind == "date"]
    for name in dates[:_MOST_COLUMNS]:
        times, most = scored.table[name].values, min(len(scored.y), _SAMPLED_ROWS)
        earliest = np.sort(np.argpartition(times, most - 1)[:most])
        orders[f"the order of {name!r}"] = earliest[np.argsort(times[earliest], kind="stable")]
    for order, rows in orders.items():
        if _runs_in_streaks(scored.delta[rows]):
            return (
                f"In {order}, neighbouring rows fare alike, but they were treated as independent, "
                "so the intervals are too narrow. If that order is time, pass "
                f"{option('time_values')}; if it keeps a customer's or a site's rows together, "
                f"pass {option('groups')}."
            )
    return None


def _runs_in_streaks(deltas: Floats) -> bool:
    """Return whether the means of adjacent batches differ more than independent rows would.

    Differences of neighbours ignore a slow trend, as in a table that is sorted by a feature.
    """
    if len(deltas) < 4 * _FEWEST_CLUSTERS:
        return False
    ranks = pd.Series(deltas).rank().to_numpy()
    row_variance = float(np.mean(np.diff(ranks) ** 2))
    length = 4
    while (batches := len(ranks) // length) >= _FEWEST_CLUSTERS:
        means = ranks[: batches * length].reshape(batches, length).mean(axis=1)
        if _is_inflated(length * np.diff(means) ** 2, row_variance):
            return True
        length *= 4
    return False


def _is_inflated(squares: Floats, variance: float) -> bool:
    """Return whether squared normal values are clearly larger than their `variance` allows."""
    # Leaving out the largest tenth keeps a few real steps from counting. Of a normal sample's
    # variance, that leaves 62%, and the logarithm's standard error is about 1.8 / sqrt(n).
    kept = np.sort(squares)[: math.ceil(0.9 * len(squares))]
    needed = max(_INFLATION, math.exp(CLEAR_Z * 1.8 / math.sqrt(len(squares))))
    return bool(kept.mean() / 0.62 > needed * variance)
