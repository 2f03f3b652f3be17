"""Taking out of each rule what only describes another cause.

Where two causes meet, their effects add or cancel, and the search carves those rows out of one
rule or lumps them into it. Each rule should name its own cause alone.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from ..stats.arrays import Mask, count
from .binning import MISSING
from .terms import Rule, Space, Term, swapped, without

_MOSTLY, _MINORITY, _HARDLY_ANY = 0.85, 0.35, 0.01


def untangled(space: Space, found: dict[int, list[Rule]]) -> dict[int, list[Rule]]:
    """Return each direction's rules without the terms and levels that belong to another rule."""
    rules = {
        sign: [_plain_presence(space, merged(space, rule)) for rule in own]
        for sign, own in found.items()
    }
    for sign, own in [*rules.items()] * 2:  # One rule's cleaning can reveal another's.
        for index, rule in enumerate(own):
            alike = own[:index] + own[index + 1 :]
            for term in reversed(rule):
                if _carves_out(space, rule, term, [*alike, *rules[-sign]]):
                    rule = without(rule, term)
                elif term.operator == "in" and len(term.bins) > 1:
                    rule = _own_levels(space, rule, term, alike)
            own[index] = rule
    return rules


def merged(space: Space, rule: Rule) -> Rule:
    """Return the same rows in fewer terms, where several terms are on one feature."""
    for first, second in itertools.permutations(rule, 2):
        if first.feature != second.feature:
            continue
        both, feature = first.admits() & second.admits(), space.features[first.feature]
        if np.array_equal(both, first.admits()):
            return merged(space, without(rule, second))
        if first.operator == second.operator == "not_in" or (
            not feature.ordered and "in" in (first.operator, second.operator)
        ):
            joined = space.level_term(first.feature, np.flatnonzero(both[: feature.size]).tolist())
            return merged(space, swapped(without(rule, second), first, joined))
    return rule


def _plain_presence(space: Space, rule: Rule) -> Rule:
    """Say "is present" for a threshold whose real work is to shut out missing values."""
    for term in rule:
        present = Term(term.feature, "not_in", (MISSING,))
        if term.operator in ("<=", ">") and present not in rule:
            others, kept = space.mask(without(rule, term)), count(space.mask(rule))
            with_values = count(others & space.holds(present))
            if with_values - kept < min(_HARDLY_ANY * kept, count(others) - with_values):
                rule = swapped(rule, term, present)
    return rule


def _carves_out(space: Space, rule: Rule, term: Term, others: Sequence[Rule]) -> bool:
    rest = without(rule, term)
    wider = space.mask(rest)
    shut_out = wider & ~space.holds(term)
    if not rest or wider.mean() > space.largest_share or shut_out.sum() > _MINORITY * wider.sum():
        return False
    own_features = {other.feature for other in rest}
    for other in others:
        # The other rule may carve this one out in turn, so leave out its terms on these features.
        core = tuple(t for t in other if t.feature not in own_features)
        if any(t.feature == term.feature for t in core) and _mostly(shut_out, space.mask(core)):
            return True
    return False


def _own_levels(space: Space, rule: Rule, term: Term, alike: Sequence[Rule]) -> Rule:
    def has_own_cause(level: int) -> bool:
        rows = space.mask(swapped(rule, term, term._replace(bins=(level,))))
        return any(_mostly(rows, space.mask(other)) for other in alike)

    own = term._replace(bins=tuple(level for level in term.bins if not has_own_cause(level)))
    narrower = swapped(rule, term, own)
    return narrower if own.bins and space.mask(narrower).sum() >= space.fewest else rule


def _mostly(part: Mask, whole: Mask) -> bool:
    return bool(count(part & whole) >= _MOSTLY * count(part))
