"""Harm that is confined to a few groups or to a stretch of time.

Other groups and times cannot confirm it. So it is tested on its own rows, and it must also stand
out from the spread between groups or times, or a model that is merely uneven would be accused.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np
from scipy.special import comb, ndtr, stdtr

from ..data.predictions.scored import Scored
from ..data.tables.columns import level_order
from ..data.tables.derived import Source
from ..data.tables.horizons import CUTOFFS
from ..doubts import Doubt
from ..metrics.base import Metric
from ..metrics.columns import PairedColumns
from ..metrics.families.decisions import ACCURACY
from ..metrics.families.losses import LOG_LOSS
from ..metrics.families.regression import MAE
from ..metrics.rows import REGRESSION
from ..rules.conditions import MAX_LEVELS, Conditions, bind, one_of
from ..rules.expressions import describe
from ..search.selectors.refinements import MOST_LISTED
from ..stats.arrays import Floats, Ints, Mask
from ..stats.dependence.clusters import Component, p_value
from ..stats.dependence.units import FEWEST_TIME_BLOCKS
from .confined import Measuring, is_confined, names_unit, unit_column
from .measurable import Measurable, Members, UnitSums
from .sample import Sample

_FEWEST_GROUP_ROWS = 6  # The signs of fewer rows give no p-value under 0.05.
_FEWEST_PEERS = 3  # Fewer have no spread to speak of.
# The peers' tails are taken to be as heavy as Student's with so many degrees of freedom. Groups
# differ in kind, and stretches of time by averages of many shocks.
_GROUP_TAILS, _TIME_TAILS = 5, 10
_LIGHTEST_TAILS = 30  # Many groups can show that theirs are lighter, but not that they are normal.
_MOST_ALIKE = 0.9  # The correlation at which a dozen blocks already count as one.
_DOUBT_LEVEL = 0.01  # Sound runs stay well under it, since tails are taken to be heavy.
_SIZE = replace(MAE, name="size", row_losses=lambda own: np.abs(own.y) + np.abs(own.predictions))


class _Changes(NamedTuple):
    """Each unit's log ratio of the two losses, its sampling variance, and its count of rows."""

    ratios: Floats
    variances: Floats
    rows: Floats

    def take(self, units: Ints | Mask) -> _Changes:
        return _Changes(*(values[units] for values in self))


def is_worse_throughout(sample: Measurable, conditions: Conditions) -> bool:
    """Return whether a rule's rows are worse in every unit that they span."""
    tally = sample.part(sample.members(conditions)).tally
    return bool(tally.weights.any() and (tally.sums[tally.weights > 0] > 0).all())


def outlying_groups(
    sample: Sample, level: float, measuring: Measuring, outside: Sequence[Conditions] = ()
) -> list[tuple[Conditions, float]]:
    """Return the groups that are worse and far from the others, with a p-value for all groups.

    Many such groups come first, and then the worst few. Only rows `outside` some rules count.
    """
    scored, name = sample.scored, unit_column(sample.scored, "groups")
    if scored.dependence.groups is None or name is None:
        return []
    if scored.dependence.groups.max() < _FEWEST_PEERS:
        return list(filter(None, [_among_few(measuring(sample), name, level)]))
    measures, rules = list(_group_changes(sample, measuring(sample), outside)), []
    for sizes in (_many, _few):
        found = [
            (rows, *_outliers(losses, changes, fewest, sizes, level / len(measures)))
            for rows, losses, changes, fewest in measures
        ]
        rows, keys, chance = max(found, key=lambda each: (len(each[1]), -each[2]))
        if len(keys):
            rules.append((_rule(rows, name, keys[:MAX_LEVELS]), len(measures) * chance))
    return rules


def broken_series_doubts(
    sample: Sample,
    checked: Sequence[Conditions],
    accepted: Sequence[Conditions],
    measuring: Measuring,
) -> Iterator[Doubt]:
    """Yield a doubt for a panel's outlying series, unless a `checked` rule picks them.

    The rows of a harm that is `accepted` do not count.
    """
    if not sample.scored.dependence.is_panel or sample.scored.metric.is_movement:
        return
    for found, _ in outlying_groups(sample, _DOUBT_LEVEL, measuring, accepted)[:1]:
        rows, place = measuring(sample), describe(found)
        unchecked = rows.members(found)
        for rule in checked:
            if any(names_unit(c, sample.scored, "groups") for c in rule):
                unchecked = unchecked & ~rows.members(rule)
        if rows.count(unchecked):
            yield Doubt(
                "predictions",
                f"The candidate is worse where {place}, far beyond how the other series differ, "
                "and no check picks those rows. Look at their predictions, or add a check.",
                subject=f"harm where {place}",
                size=rows.part(unchecked).tally.mean,
            )


def outlying_time_doubts(rows: Measurable, outside: Sequence[Conditions]) -> Iterator[Doubt]:
    """Yield a doubt for separate times that are far worse, `outside` some rules.

    No later rows could confirm those. A forecast is left out, since its luck follows its cutoffs.
    """
    timeline = rows.scored.dependence.timeline
    if timeline is None or timeline.steps is not None or not all(outside):
        return
    if len(timeline.times.values) * _FEWEST_GROUP_ROWS > len(rows):
        return
    losses = loss_sums(rows, "time_values", rows.meeting_none(outside))
    changes = _loss_changes(losses, rows.scored)
    for sizes in (_many, _few):
        if len(keys := _outliers(losses, changes, _FEWEST_GROUP_ROWS, sizes, _DOUBT_LEVEL)[0]):
            yield Doubt(
                "predictions",
                f"At {len(keys):,} of {len(losses.keys):,} times, the candidate stands out far "
                "beyond how the other times differ. See which with plot_time() or rows().",
                summary="some times stand out",
                subject="outlying times",
                size=len(keys) / len(losses.keys),
            )
            return


def _rule(rows: Measurable, name: str, keys: Ints) -> Conditions:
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
        inside = rows.members(rule := _rule(rows, name, np.array([key])))
        own = _changes(rows.sums_by(None, inside, _SIZE))
        peers = _changes(rows.sums_by("time_values", ~inside, _SIZE))
        if len(peers.ratios) > _FEWEST_PEERS:
            chance = _tail_chance(own, peers, _GROUP_TAILS)
            if (chance := 2 * len(losses.keys) * min(chance, 1 - chance)) <= level:
                return rule, chance
    return None


def _outliers(
    losses: UnitSums, changes: _Changes, fewest: int, sizes: Callable[[Floats], Ints], level: float
) -> tuple[Ints, float]:
    """Return the keys of the worse units that stand out, among those with the `fewest` rows.

    Several could hide one another, so the last of each of some `sizes` is set against those below.
    """
    codes = np.flatnonzero(changes.rows >= fewest)
    if len(codes) <= _FEWEST_PEERS:
        return codes[:0], 1.0
    scores = _scores(changes.take(codes), changes.take(codes))
    order = np.argsort(-scores, kind="stable")
    codes = codes[order]
    for size in sizes(scores[order]):
        last, peers = changes.take(codes[size - 1 : size]), changes.take(codes[size:])
        # A few are each accused by name. Many are judged together, by Simes' rule.
        choices = len(codes) / (size if size > MOST_LISTED else 1)
        if choices * ndtr(-_standardised(last, peers)) > level:  # Quick, and never the higher.
            continue
        if (chance := choices * _group_chance(last, peers)) <= level:
            return losses.keys[codes[:size][losses.gap[codes[:size]] > 0]], chance
    return codes[:0], 1.0


def _few(falling: Floats) -> Ints:
    return np.arange(min(MOST_LISTED, len(falling) // (_FEWEST_PEERS + 1)), 0, -1)


def _many(falling: Floats) -> Ints:
    """Return the one count, from over a few to half of all, at which scores fall most clearly."""
    most = min(len(falling) // 2, len(falling) - _FEWEST_PEERS)
    sizes = np.arange(len(_few(falling)) + 1, most + 1)
    mean, square = (
        np.cumsum(falling[::-1] ** power)[::-1][sizes] / (len(falling) - sizes) for power in (1, 2)
    )
    spread = np.sqrt(np.maximum(square - mean**2, 1e-18))
    return sizes[np.argsort((mean - falling[sizes - 1]) / spread)[:1]]


def _group_changes(
    sample: Sample, rows: Measurable, outside: Sequence[Conditions]
) -> Iterator[tuple[Measurable, UnitSums, _Changes, int]]:
    """Yield each way to tell a broken group: on which rows, their losses, and the rows it takes.

    Errors that last make a series' loss one draw, however many rows it has. The size of its
    predictions owes nothing to luck, and each step of its errors is a new draw.
    """
    scored, timeline = sample.scored, sample.scored.dependence.timeline
    losses = loss_sums(rows, "groups", rows.meeting_none(outside))
    yield rows, losses, _loss_changes(losses, scored), _FEWEST_GROUP_ROWS
    if timeline is None or scored.spec.task != REGRESSION:
        return
    sizes = _changes(rows.sums_by("groups", rows.meeting_none(outside), _SIZE))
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
    yield sample, losses, _changes(sums), _FEWEST_GROUP_ROWS


def chance_among_peers(rows: Measurable, conditions: Conditions) -> float:
    """Return how often one of as many groups or stretches of time would stand out so far.

    The peers are other groups' or times' rows that meet the rule's other conditions.
    """
    scored, inside = rows.scored, rows.members(conditions)
    given: dict[Source, object] = {
        "time_values": scored.dependence.timeline,
        "groups": scored.dependence.groups,
    }
    spans = {
        source: [len(loss_sums(rows, source, own).keys) for own in (inside, rows.members(()))]
        for source, units in given.items()
        if units is not None
    }
    if not spans:
        return 0.0
    source = min(spans, key=lambda own: spans[own][0] / spans[own][1])
    by_time, length = source == "time_values", spans[source][0]
    others = tuple(c for c in conditions if not names_unit(c, scored, source))
    choices = 1.0
    if "groups" in spans and by_time and is_confined(others, scored):
        choices = float(comb(*spans["groups"][::-1]))  # It picked those too.
    if by_time and any(c.feature in CUTOFFS for c in others):
        if len(others) < len(conditions):  # A corner of times and cutoffs has no peers.
            return 1.0
        others = tuple(c for c in others if c.feature not in CUTOFFS)
    control = loss_sums(rows, source, rows.members(others) & ~inside)
    control = control if len(control.keys) > _FEWEST_PEERS else loss_sums(rows, source, ~inside)
    if (available := len(control.keys)) < _FEWEST_PEERS:
        return 1.0
    own = _loss_changes(loss_sums(rows, None, inside), scored)
    width = max(min(length, available // FEWEST_TIME_BLOCKS), 1) if by_time else 1
    stretches = np.arange(available) * (available // width) // available
    peers = _loss_changes(control.merged(stretches), scored)
    if not by_time:
        return available * _tail_chance(own, peers, _GROUP_TAILS)
    # A longer stretch averages several blocks, which count for less if neighbours are alike.
    centred = peers.ratios - peers.ratios.mean()
    alike = max(centred[1:] @ centred[:-1] / (centred @ centred or 1), 0)
    alike = min(alike + (1 + 3 * alike) / len(centred), _MOST_ALIKE)  # Few blocks understate it.
    memory = (1 + alike) / (1 - alike)
    blocks, tails = max(length / width / memory, 1), min(len(centred) / memory, _TIME_TAILS)
    # A list of times can be picked in far more ways than one stretch.
    is_list = any(c.operator in ("in", "not_in") for c in conditions if c not in others)
    ways = comb(available + length, length) if is_list else 1 + available / length
    return choices * float(ways) * _tail_chance(own, peers, max(tails, 1), blocks)


def loss_sums(rows: Measurable, source: Source | None, members: Members) -> UnitSums:
    """Return `sums_by`. In a score such as ROC AUC no row has a loss, so another stands in."""
    return rows.sums_by(source, members, stand_in(rows.scored))


def stand_in(scored: Scored) -> Metric | None:
    if scored.metric.additive or scored.pair.has_raw_scores:
        return None
    return LOG_LOSS if scored.pair.has_probabilities else ACCURACY


def _loss_changes(sums: UnitSums, scored: Scored) -> _Changes:
    counts_mistakes = (stand_in(scored) or scored.metric).uses_threshold
    return _changes(sums, counts_mistakes * sums.weight.sum() / max(sums.rows.sum(), 1))


def _changes(sums: UnitSums, least: float = 0) -> _Changes:
    """Ratios put series of all sizes on one scale. Both totals gain `least`, if it is given."""
    totals = np.array([sums.before, sums.after])
    # A unit in which one model is never wrong would have an endless ratio.
    totals += (least or 1e-3 * totals.sum(axis=0)) + 1e-150
    ratios = np.sign(sums.gap) * np.log1p(np.abs(sums.gap) / totals.min(axis=0))
    # A row's influence is its share of the candidate's total, less its share of the baseline's.
    of_gap, of_base = 1 / totals[1], 1 / totals[1] - 1 / totals[0]
    first = of_gap * sums.gap + of_base * sums.base
    second = of_gap**2 * sums.gap_squares + of_base**2 * sums.base_squares
    second += 2 * of_gap * of_base * sums.products
    return _Changes(ratios, np.maximum(second - first**2 / sums.rows, 0), sums.rows)


def _scores(own: _Changes, peers: _Changes) -> Floats:
    """Return ratios less the peers' median, scaled so that small units do not stand out."""
    return np.asarray((own.ratios - np.median(peers.ratios)) / _spreads(own, peers))


def _spreads(own: _Changes, peers: _Changes) -> Floats:
    typical = np.median(np.abs(peers.ratios - np.median(peers.ratios)))
    return np.asarray(np.sqrt(typical**2 + own.variances + 1e-18))


def _tails_shown(peers: _Changes) -> int:
    """Return the degrees of freedom for the peers' kurtosis, taken two standard errors higher."""
    scores = _scores(peers, peers)
    squares = np.square(scores - scores.mean())
    excess = max(np.square(squares).mean() / (squares.mean() ** 2 or 1) - 3, 0)
    shown = 4 + 6 / (excess + 2 * math.sqrt(24 / len(scores)))
    return int(np.clip(shown, _GROUP_TAILS, _LIGHTEST_TAILS))


def _group_chance(own: _Changes, peers: _Changes) -> float:
    """Return the chance that a further group is as high as this one.

    Only the part of their spread that sampling does not explain can have heavy tails.
    """
    score, scores = _standardised(own, peers), _scores(peers, peers)
    sampling = peers.variances / _spreads(peers, peers) ** 2
    share = min(sampling.mean() / (scores.var(ddof=1) or 1), 1)
    tails = np.minimum([min(own.rows[0], _LIGHTEST_TAILS), _tails_shown(peers)], len(scores) - 1)
    parts = list(map(Component, np.sqrt([share, 1 - share]), tails))
    return p_value(score, parts) / 2


def _tail_chance(own: _Changes, peers: _Changes, tails: float, blocks: float = 1) -> float:
    """Return the chance that the mean of so many further peers is as high as this unit."""
    return float(stdtr(min(len(peers.ratios) - 1, tails), -_standardised(own, peers, blocks)))


def _standardised(own: _Changes, peers: _Changes, blocks: float = 1) -> float:
    """Return a unit's score in standard errors of the mean of so many further peers."""
    scores = _scores(peers, peers)
    typical = np.median(peers.variances) / blocks
    own = own._replace(variances=np.maximum(own.variances, typical) * blocks)
    # A peer that did not change shows no noise, so the unit's own stands in for it.
    unseen = np.mean(peers.variances == 0) * own.variances[0] / _spreads(own, peers)[0] ** 2
    error = math.sqrt(max(scores.var(ddof=1) + unseen, 1e-18) * (1 / blocks + 1 / len(scores)))
    return float(_scores(own, peers)[0] / error)
