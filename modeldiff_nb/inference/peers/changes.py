"""How much the loss of each group or time changed, and the chance of one among its peers."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from ...data.predictions.scored import Scored
from ...data.tables.derived import Source
from ...metrics.base import Metric
from ...metrics.families.decisions import ACCURACY
from ...metrics.families.losses import LOG_LOSS
from ...stats.arrays import Floats, Ints, Mask
from ...stats.dependence.clusters import Component, p_value
from ..measurable import Measurable, Members, UnitSums

FEWEST_PEERS = 3  # Fewer have no spread to speak of.
GROUP_TAILS = 5  # Groups differ in kind, with tails like Student's at so many degrees of freedom.
_LIGHTEST_TAILS = 30  # Many groups can show that theirs are lighter, but not that they are normal.


class Changes(NamedTuple):
    """Each unit's log ratio of the two losses, its sampling variance, and its count of rows."""

    ratios: Floats
    variances: Floats
    rows: Floats

    def take(self, units: Ints | Mask) -> Changes:
        return Changes(*(values[units] for values in self))


def loss_sums(rows: Measurable, source: Source | None, members: Members) -> UnitSums:
    """Return `sums_by`. In a score such as ROC AUC no row has a loss, so another stands in."""
    return rows.sums_by(source, members, stand_in(rows.scored))


def stand_in(scored: Scored) -> Metric | None:
    if scored.metric.additive or scored.pair.has_raw_scores:
        return None
    return LOG_LOSS if scored.pair.has_probabilities else ACCURACY


def loss_changes(sums: UnitSums, scored: Scored) -> Changes:
    counts_mistakes = (stand_in(scored) or scored.metric).uses_threshold
    return changes_of(sums, counts_mistakes * sums.weight.sum() / max(sums.rows.sum(), 1))


def changes_of(sums: UnitSums, least: float = 0) -> Changes:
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
    return Changes(ratios, np.maximum(second - first**2 / sums.rows, 0), sums.rows)


def scores_of(own: Changes, peers: Changes) -> Floats:
    """Return ratios less the peers' median, scaled so that small units do not stand out."""
    return np.asarray((own.ratios - np.median(peers.ratios)) / _spreads(own, peers))


def _spreads(own: Changes, peers: Changes) -> Floats:
    typical = np.median(np.abs(peers.ratios - np.median(peers.ratios)))
    return np.asarray(np.sqrt(typical**2 + own.variances + 1e-18))


def _tails_shown(peers: Changes) -> int:
    """Return the degrees of freedom for the peers' kurtosis, taken two standard errors higher."""
    scores = scores_of(peers, peers)
    squares = np.square(scores - scores.mean())
    excess = max(np.square(squares).mean() / (squares.mean() ** 2 or 1) - 3, 0)
    shown = 4 + 6 / (excess + 2 * math.sqrt(24 / len(scores)))
    return int(np.clip(shown, GROUP_TAILS, _LIGHTEST_TAILS))


def group_chance(own: Changes, peers: Changes) -> float:
    """Return the chance that a further group is as high as this one.

    Only the part of their spread that sampling does not explain can have heavy tails.
    """
    score, scores = standardised(own, peers), scores_of(peers, peers)
    sampling = peers.variances / _spreads(peers, peers) ** 2
    share = min(sampling.mean() / (scores.var(ddof=1) or 1), 1)
    tails = np.minimum([min(own.rows[0], _LIGHTEST_TAILS), _tails_shown(peers)], len(scores) - 1)
    parts = list(map(Component, np.sqrt([share, 1 - share]), tails))
    return p_value(score, parts) / 2


def tail_chance(own: Changes, peers: Changes, tails: float, blocks: float = 1) -> float:
    """Return the chance that the mean of so many further peers is as high as this unit."""
    return float(stdtr(min(len(peers.ratios) - 1, tails), -standardised(own, peers, blocks)))


def standardised(own: Changes, peers: Changes, blocks: float = 1) -> float:
    """Return a unit's score in standard errors of the mean of so many further peers."""
    scores = scores_of(peers, peers)
    typical = np.median(peers.variances) / blocks
    own = own._replace(variances=np.maximum(own.variances, typical) * blocks)
    # A peer that did not change shows no noise, so the unit's own stands in for it.
    unseen = np.mean(peers.variances == 0) * own.variances[0] / _spreads(own, peers)[0] ** 2
    error = math.sqrt(max(scores.var(ddof=1) + unseen, 1e-18) * (1 / blocks + 1 / len(scores)))
    return float(scores_of(own, peers)[0] / error)
