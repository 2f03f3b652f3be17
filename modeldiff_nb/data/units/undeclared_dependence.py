"""Finding what rows depend on, where no groups or times were passed."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from ...doubts import CLEAR_Z
from ...messages import option, quoted
from ...metrics.rows import RANKING
from ...stats.arrays import GLANCED_ROWS, Floats, Ints, count, stream, thinned, thinned_rows
from ...stats.dependence.autocorrelation import independent_stretches, without_episode
from ...stats.dependence.units import MOST_UNITS, coarse_series
from ..predictions.scored import Scored
from ..tables.columns import is_id_name
from ..tables.table import Table
from .dependence import Dependence, Timeline

_FEWEST_CLUSTERS = 30  # In fewer, a bug in some cannot be told from dependence in all.
_REPEATED_SHARE = 0.1  # Fewer repeated rows hardly narrow an interval.
_INFLATION = 1.25  # From this ratio of variances, a 95% interval covers under 92%.
# Streaks are sought at several lengths, and a steep trend in a sorted table looks like faint ones.
_STREAK_INFLATION = 1.5
_MOST_COLUMNS = 30  # Of each kind, so that a wide table stays quick.
_LEAST_Z = 3  # A bug in k groups alone gives at most the root of k.
_RANKS = 32  # Enough to keep the order of the values, and few enough to look up quickly.


def with_found_dependence(scored: Scored) -> tuple[Scored, list[str]]:
    """Return the rows with the groups and times that they turn out to depend on, and notes."""
    if not scored.dependence.independent:
        return scored, []
    found: dict[str, str | None] = {}
    notes, groups, timeline = [], None, None
    if identifier := _shared_identifier(scored):
        found["groups"], groups = identifier
        notes.append(
            f"Rows with the same {quoted(found['groups'])} fare alike, so they are split and "
            f"resampled together, as if that column were passed as {option('groups')}."
        )
    elif (groups := _copies(scored)) is not None:
        note = (
            "Many rows are copies of others, with the same predictions and outcome, as after a "
            "join that fans out. Each row is split and resampled together with its copies."
        )
        return replace(scored, dependence=Dependence(groups, found={"groups": None})), [note]
    if date := _date_with_streaks(scored):
        found["time_values"], timeline = date
        notes.append(
            f"In the order of {quoted(found['time_values'])}, neighbouring rows fare alike, so "
            "they are resampled in blocks, as if that column were passed as "
            f"{option('time_values')}."
        )
    elif groups is None and (groups := _runs_of_rows(scored)) is not None:
        found["groups"] = None
        notes.append(
            "In the rows' order, neighbouring rows fare alike, so they are split and resampled in "
            f"runs. If a column explains that, pass it as {option('groups')} or "
            f"{option('time_values')}."
        )
    if not found:
        return scored, []
    dependence = Dependence(groups, timeline, by_time=groups is None, found=found)
    return replace(scored, dependence=dependence), notes


def suspects(table: Table) -> list[str]:
    """Return the columns that rows may depend on: identifiers, and then dates."""
    return [*_identifiers(table), *_dates(table)]


def _identifiers(table: Table) -> list[str]:
    return [name for name in table.names if is_id_name(name)][:_MOST_COLUMNS]


def _dates(table: Table) -> list[str]:
    return [name for name in table.names if table[name].kind == "date"][:_MOST_COLUMNS]


def _copies(scored: Scored) -> Ints | None:
    """Return a code that each row shares with its copies, if there are many.

    Rows may share their predictions by chance, but then their outcomes differ as often as those
    of rows with neighbouring predictions do. Copies never differ.
    """
    if scored.spec.task == RANKING:  # Short lists often score alike.
        return None
    first, second = (p if p.ndim == 1 else p[:, 0] for p in (scored.baseline, scored.candidate))
    # Sampling by a hash keeps copies together.
    hashes = pd.util.hash_array(first)
    most = min(len(hashes), GLANCED_ROWS)
    rows = np.flatnonzero(hashes <= np.partition(hashes, most - 1)[most - 1])
    frame = pd.DataFrame({"baseline": first[rows], "candidate": second[rows]})
    same_predictions = frame.groupby(["baseline", "candidate"]).ngroup().to_numpy()
    if same_predictions.max() + 1 > (1 - _REPEATED_SHARE) * len(rows):
        return None
    same_features = _refined(same_predictions, scored.table, rows)
    y = pd.factorize(scored.y[rows])[0]
    copies = pd.Series(same_features * (len(rows) + 1) + y).value_counts().to_numpy()
    alike = pd.Series(same_predictions * (len(rows) + 1) + y).value_counts().to_numpy()
    if np.average(alike, weights=alike) < _INFLATION:
        return None
    each_repeats = len(copies) >= _FEWEST_CLUSTERS and np.gcd.reduce(copies) > 1
    by_features = each_repeats or _are_copies(same_features, y)
    if not (by_features or _are_copies(same_predictions, y)):
        return None
    codes = (
        pd.DataFrame({"a": first, "b": second, "y": scored.y})
        .groupby(["a", "b", "y"], sort=False)
        .ngroup()
        .to_numpy(copy=True)
    )
    # Copies may differ in a joined column. But a crowd that shares its predictions, as rows with
    # a default value do, is no set of copies unless its features agree too.
    sizes = np.bincount(codes)
    crowds = np.flatnonzero(by_features | (sizes[codes] > 2 * np.quantile(sizes[sizes > 1], 0.9)))
    codes[crowds] = len(sizes) + _refined(codes[crowds], scored.table, crowds)
    return pd.factorize(codes)[0]


def _refined(codes: Ints, table: Table, rows: Ints) -> Ints:
    """Return codes, in the same order, that these rows share only if their features agree too."""
    hashes = np.zeros(len(rows), np.uint64)
    for name in table.names[:_MOST_COLUMNS]:
        hashes = pd.util.hash_array(hashes ^ pd.util.hash_array(table[name].values[rows]))
    levels = pd.factorize(hashes)[0]
    return pd.factorize(codes * len(rows) + levels, sort=True)[0]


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


def _shared_identifier(scored: Scored) -> tuple[str, Ints] | None:
    """Return the column such as `customer_id` whose rows go together most, and its codes."""
    found = []
    for name in _identifiers(scored.table):
        column = scored.table[name]
        codes, unknown = pd.factorize(column.values)[0], column.missing
        codes[unknown] = codes.max() + 1 + np.arange(count(unknown))
        sizes = np.bincount(codes)
        if count(sizes > 1) < _FEWEST_CLUSTERS or sizes[sizes > 1].sum() < _REPEATED_SHARE * len(
            codes
        ):
            continue
        inflation = _inflation(codes, scored.delta)
        if inflation > _INFLATION or _repeats_outcomes(codes, scored.y):
            found.append((inflation, name, pd.factorize(codes)[0]))
    return max(found, key=lambda each: each[0])[1:] if found else None


def _repeats_outcomes(codes: Ints, y: Floats) -> bool:
    """Return whether each code has one outcome, as a row's ID has in repeated cross-validation."""
    outcomes = np.zeros(codes.max() + 1, y.dtype)
    outcomes[codes] = y
    repeated = outcomes[np.bincount(codes) > 1]
    # Where nearly all outcomes are the same, they could agree by chance.
    return (
        np.array_equal(outcomes[codes], y) and count(repeated != np.median(repeated)) > _LEAST_Z**2
    )


def _inflation(codes: Ints, deltas: Floats) -> float:
    """Return by what factor groups inflate the variance of ranks, or 1 unless that is clear."""
    edges = np.quantile(thinned(deltas), np.linspace(0, 1, _RANKS))
    ranks = np.searchsorted(edges, deltas, "left") + np.searchsorted(edges, deltas, "right")
    sizes = np.bincount(codes)
    several = sizes > 1
    means = np.bincount(codes, ranks)[several] / sizes[several]
    inflations = []
    # A bug in a few groups moves the mean, from which all the others then seem to differ.
    for centre in (ranks.mean(), np.median(means)):
        squares = np.bincount(codes, (ranks - centre) ** 2)
        products = (sizes[several] * (means - centre)) ** 2 - squares[several]
        alike = products / sizes[several]  # So that a few large groups cannot decide.
        if alike.sum() <= _LEAST_Z * math.sqrt(np.square(alike).sum()):
            return 1.0
        inflations.append(1 + float(products.sum() / squares.sum()))
    return min(inflations)


def _date_with_streaks(scored: Scored) -> tuple[str, Timeline] | None:
    """Return the first date column in whose order the deltas run in streaks, and its timeline."""
    rows = len(scored.y)
    most = min(rows, GLANCED_ROWS)
    for name in _dates(scored.table):
        column = scored.table[name]
        if column.missing.any():
            continue
        # The earliest rows show short streaks, and rows from all over show long ones.
        samples: list[Ints] = [np.sort(np.argpartition(column.values, most - 1)[:most])]
        samples += [thinned_rows(rows)] if rows >= 2 * most else []
        # Rows of one time are shuffled, or their order in the table would be put down to it.
        shuffled = (stream(0, "ties").permutation(sample) for sample in samples)
        orders = (each[np.argsort(column.values[each], kind="stable")] for each in shuffled)
        if any(_runs_in_streaks(scored.delta[order]) for order in orders):
            timeline = Timeline.of(column)
            if len(timeline.times.values) >= _FEWEST_CLUSTERS:
                return name, timeline
    return None


def _runs_of_rows(scored: Scored) -> Ints | None:
    """Return each row's run of neighbours, if the deltas run in streaks in the rows' order."""
    steps, order = np.diff(scored.y), np.arange(len(scored.y))
    is_sorted_by_y = steps.any() and not steps.min() < 0 < steps.max()
    if is_sorted_by_y or not _runs_in_streaks(scored.delta[:GLANCED_ROWS]):
        return None
    runs = independent_stretches(without_episode(coarse_series(order, scored.delta)))
    return order * int(np.clip(runs, _FEWEST_CLUSTERS, MOST_UNITS)) // len(order)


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
    needed = max(_STREAK_INFLATION, math.exp(CLEAR_Z * 1.8 / math.sqrt(len(squares))))
    return bool(kept.mean() / 0.62 > needed * variance)
