"""Finding the groups or times that are worse, and far from all the others."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import cast

import numpy as np
from scipy.special import ndtr

from ...data.tables.columns import level_order
from ...metrics.columns import PairedColumns
from ...metrics.families.regression import MAE
from ...metrics.rows import REGRESSION
from ...rules.conditions import MAX_LEVELS, Conditions, bind, one_of
from ...search.discovery import smooth_loss
from ...search.selectors.refinements import MOST_LISTED
from ...stats.arrays import Floats, Ints
from ..confined import Measuring, unit_column
from ..measurable import Measurable, UnitSums
from ..sample import Sample
from .changes import (
    FEWEST_PEERS,
    GROUP_TAILS,
    Changes,
    changes_of,
    group_chance,
    loss_changes,
    loss_sums,
    scores_of,
    stand_in,
    standardised,
    tail_chance,
)

FEWEST_GROUP_ROWS = 6  # The signs of fewer rows give no p-value under 0.05.
_BET = 0.8  # Of the stake. It pays best where nine groups in ten are worse.
_SIZE = replace(MAE, name="size", row_losses=lambda own: np.abs(own.y) + np.abs(own.predictions))


def outlying_groups(
    sample: Sample, level: float, measuring: Measuring, outside: Sequence[Conditions] = ()
) -> list[tuple[Conditions, float]]:
    """Return the groups that are worse and far from the others, with a p-value for all groups.

    Many such groups come first, and then the worst few. Only rows `outside` some rules count.
    """
    scored, name = sample.scored, unit_column(sample.scored, "groups")
    if scored.dependence.groups is None or name is None:
        return []
    if scored.dependence.groups.max() < FEWEST_PEERS:
        return list(filter(None, [_among_few(measuring(sample), name, level)]))
    measures, rules = list(_group_changes(sample, measuring(sample), outside)), []
    for sizes in (many, few):
        found = [
            (rows, *outliers(losses, changes, fewest, sizes, level / len(measures)))
            for rows, losses, changes, fewest in measures
        ]
        rows, keys, chance = max(found, key=lambda each: (len(each[1]), -each[2]))
        if len(keys):
            rules.append((rule_of(rows, name, keys[:MAX_LEVELS]), len(measures) * chance))
    return rules


def unmirrored_groups(
    rows: Measurable, outside: Sequence[Conditions], level: float
) -> tuple[Conditions, float] | None:
    """Return the groups that changed most, if nearly all of those got worse, with a p-value.

    Between two uneven models, a group is as likely to lie far below the median as far above it.
    So bet on "worse" for each in turn, from the furthest in. By Ville's inequality, the stake
    ever grows k-fold with a chance of at most 1 / k, whatever the tails.
    """
    scored, name = rows.scored, unit_column(rows.scored, "groups")
    if scored.dependence.groups is None or name is None or scored.metric.is_movement:
        return None
    losses = loss_sums(rows, "groups", rows.meeting_none(outside))
    if not (changed := losses.gap != 0).any():
        return None
    # A few rows can have any ratio by luck, so every group gains the usual group's loss.
    usual = float(np.median((losses.before + losses.after)[changed])) / 2
    counts = losses.weight > 0
    keys, ratios = losses.keys[counts], changes_of(losses, usual).ratios[counts]
    signs = np.sign(distances := ratios - np.median(ratios))
    order = np.lexsort((signs, -np.abs(distances)))
    gains = np.cumsum(np.log1p(_BET * signs[order]))
    furthest = order[: gains.argmax() + 1]
    worse = keys[furthest[(signs[furthest] > 0) & (ratios[furthest] > 0)]]
    if not len(worse) or (chance := math.exp(-gains.max())) > level:
        return None
    return rule_of(rows, name, worse[:MAX_LEVELS]), chance


def is_worse_throughout(sample: Measurable, conditions: Conditions) -> bool:
    """Return whether a rule's rows are worse in every unit that they span."""
    tally = sample.part(sample.members(conditions)).tally
    return bool(tally.weights.any() and (tally.sums[tally.weights > 0] > 0).all())


def rule_of(rows: Measurable, name: str, keys: Ints) -> Conditions:
    values = sorted(rows.group_levels(name, keys), key=level_order)
    return (bind(one_of(name, values), rows.scored.table[name]),)


def _among_few(rows: Measurable, name: str, level: float) -> tuple[Conditions, float] | None:
    """Two or three series have no spread, so the others' single times stand in as peers.

    Those vary more than whole series do, which only a change in the size of predictions outdoes.
    """
    if rows.scored.dependence.timeline is None or rows.scored.spec.task != REGRESSION:
        return None
    losses = loss_sums(rows, "groups", rows.members(()))
    for key in losses.keys[losses.gap > 0]:
        inside = rows.members(rule := rule_of(rows, name, np.array([key])))
        own = changes_of(rows.sums_by(None, inside, _SIZE))
        peers = changes_of(rows.sums_by("time_values", ~inside, _SIZE))
        if len(peers.ratios) > FEWEST_PEERS:
            chance = tail_chance(own, peers, GROUP_TAILS)
            if (chance := 2 * len(losses.keys) * min(chance, 1 - chance)) <= level:
                return rule, chance
    return None


def outliers(
    losses: UnitSums, changes: Changes, fewest: int, sizes: Callable[[Floats], Ints], level: float
) -> tuple[Ints, float]:
    """Return the keys of the worse units that stand out, among those with the `fewest` rows.

    Several could hide one another, so the last of each of some `sizes` is set against those below.
    """
    codes = np.flatnonzero(changes.rows >= fewest)
    if len(codes) <= FEWEST_PEERS:
        return codes[:0], 1.0
    scores = scores_of(changes.take(codes), changes.take(codes))
    order = np.argsort(-scores, kind="stable")
    codes = codes[order]
    for size in sizes(scores[order]):
        last, peers = changes.take(codes[size - 1 : size]), changes.take(codes[size:])
        # A few are each accused by name. Many are judged together, by Simes' rule.
        choices = len(codes) / (size if size > MOST_LISTED else 1)
        if choices * ndtr(-standardised(last, peers)) > level:  # Quick, and never the higher.
            continue
        if (chance := choices * group_chance(last, peers)) <= level:
            return losses.keys[codes[:size][losses.gap[codes[:size]] > 0]], chance
    return codes[:0], 1.0


def few(falling: Floats) -> Ints:
    return np.arange(min(MOST_LISTED, len(falling) // (FEWEST_PEERS + 1)), 0, -1)


def many(falling: Floats) -> Ints:
    """Return the one count, from over a few to half of all, at which scores fall most clearly."""
    most = min(len(falling) // 2, len(falling) - FEWEST_PEERS)
    sizes = np.arange(len(few(falling)) + 1, most + 1)
    mean, square = (
        np.cumsum(falling[::-1] ** power)[::-1][sizes] / (len(falling) - sizes) for power in (1, 2)
    )
    spread = np.sqrt(np.maximum(square - mean**2, 1e-18))
    return sizes[np.argsort((mean - falling[sizes - 1]) / spread)[:1]]


def _group_changes(
    sample: Sample, rows: Measurable, outside: Sequence[Conditions]
) -> Iterator[tuple[Measurable, UnitSums, Changes, int]]:
    """Yield each way to tell a broken group: on which rows, their losses, and the rows it takes.

    Errors that last make a series' loss one draw, however many rows it has. The size of its
    predictions owes nothing to luck, and each step of its errors is a new draw.
    """
    scored, timeline = sample.scored, sample.scored.dependence.timeline
    losses = loss_sums(rows, "groups", rows.meeting_none(outside))
    yield rows, losses, loss_changes(losses, scored), FEWEST_GROUP_ROWS
    if (smooth := smooth_loss(scored)) not in (None, stand_in(scored)):
        sums = rows.sums_by("groups", rows.meeting_none(outside), smooth)
        yield rows, sums, changes_of(sums), FEWEST_GROUP_ROWS
    if timeline is None or scored.spec.task != REGRESSION:
        return
    sizes = changes_of(rows.sums_by("groups", rows.meeting_none(outside), _SIZE))
    moves = np.abs(sizes.ratios - np.median(sizes.ratios))
    yield rows, losses, sizes._replace(ratios=np.sign(losses.gap) * moves), 1
    if timeline.steps is None or not scored.pair.labelled:
        return
    groups = cast(Ints, scored.dependence.groups)
    cutoffs = timeline.ranks - timeline.steps + timeline.steps.max()
    windows = groups * (cutoffs.max() + 1) + cutoffs
    order = np.argsort(windows * (timeline.steps.max() + 1) + timeline.steps, kind="stable")
    continues = np.append(False, np.diff(windows[order]) == 0)

    def steps(errors: Floats) -> Floats:
        ordered = errors[order]
        errors[order] = np.abs(ordered - continues * np.roll(ordered, 1))
        return errors

    # Steps need the rows in order, so those in memory serve.
    before, after = (steps(model.predictions - scored.y) for model in scored.pair.models)
    own = np.flatnonzero(counted := sample.meeting_none(outside))
    weights = None if scored.weights is None else scored.weights[own]
    sums = UnitSums.of(groups[own], PairedColumns(before, after).take(own), weights)
    losses = losses if rows is sample else loss_sums(sample, "groups", counted)
    yield sample, losses, changes_of(sums), FEWEST_GROUP_ROWS
