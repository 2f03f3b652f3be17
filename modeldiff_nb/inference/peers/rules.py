"""The chance that the groups or the stretch of time that a rule picks stand out by luck."""

from __future__ import annotations

import numpy as np
from scipy.special import comb

from ...data.tables.derived import Source
from ...data.tables.horizons import CUTOFFS
from ...rules.conditions import Conditions
from ...stats.dependence.units import FEWEST_TIME_BLOCKS
from ..confined import is_confined, names_unit
from ..measurable import Measurable
from .changes import (
    FEWEST_PEERS,
    GROUP_TAILS,
    loss_changes,
    loss_sums,
    tail_chance,
)

_TIME_TAILS = 10  # Stretches of time average many shocks, so their tails are lighter than groups'.
_MOST_ALIKE = 0.9  # The correlation at which a dozen blocks already count as one.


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
    control = control if len(control.keys) > FEWEST_PEERS else loss_sums(rows, source, ~inside)
    if (available := len(control.keys)) < FEWEST_PEERS:
        return 1.0
    own = loss_changes(loss_sums(rows, None, inside), scored)
    width = max(min(length, available // FEWEST_TIME_BLOCKS), 1) if by_time else 1
    stretches = np.arange(available) * (available // width) // available
    peers = loss_changes(control.merged(stretches), scored)
    if not by_time:
        return available * tail_chance(own, peers, GROUP_TAILS)
    # A longer stretch averages several blocks, which count for less if neighbours are alike.
    centred = peers.ratios - peers.ratios.mean()
    alike = max(centred[1:] @ centred[:-1] / (centred @ centred or 1), 0)
    alike = min(alike + (1 + 3 * alike) / len(centred), _MOST_ALIKE)  # Few blocks understate it.
    memory = (1 + alike) / (1 - alike)
    blocks, tails = max(length / width / memory, 1), min(len(centred) / memory, _TIME_TAILS)
    # A list of times can be picked in far more ways than one stretch.
    is_list = any(c.operator in ("in", "not_in") for c in conditions if c not in others)
    ways = comb(available + length, length) if is_list else 1 + available / length
    return choices * float(ways) * tail_chance(own, peers, max(tails, 1), blocks)
