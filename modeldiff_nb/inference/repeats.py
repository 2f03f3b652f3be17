"""Discovery repeated on subsamples or folds, to see which regions come back."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from ..data.predictions import Scored
from ..data.splits import choose_groups, choose_rows
from ..rules.conditions import Conditions, select
from ..search.config import ModelDiffConfig, StabilityConfig
from ..search.discovery import Discovery, Proposal, prepare
from ..search.terms import Rule
from ..stats.arrays import Floats, Ints, Mask, stream
from .recurrence import Pick, Stability, recurring, stability_of
from .sample import Sample

_EVERYWHERE = 2.0  # The z-score at which a repeat counts as having found "all rows".

Tick = Callable[[], object]
Recurring = list[tuple[Proposal, Stability]]


@dataclass(frozen=True)
class _Repeat:
    """What one repeat found, and the table's rows that it did not see."""

    picks: list[Pick]
    left_out: Ints


def on_subsamples(discovery: Discovery, settings: StabilityConfig, tick: Tick) -> Recurring:
    """Return the rules that enough subsamples of the discovery rows find, then "all rows"."""
    everything = np.ones(discovery.space.n, bool)
    repeats = []
    for index, scope in enumerate(_subsamples(discovery, settings)):
        left_out = discovery.rows[scope if scope.all() else ~scope]
        repeats.append(_Repeat(list(_picks(discovery, scope, index)), left_out))
        tick()
    # All the discovery rows place a rule's cuts best, so their rule speaks for its cluster.
    preferred = list(_picks(discovery, everything, -1))
    clusters = _clusters(discovery.scored, discovery.rows, repeats, preferred, settings)
    proposals = discovery.proposals([(c[0].sign, c[0].rule) for c in clusters if c[0].rule])
    by_rule = {(cluster[0].sign, cluster[0].rule): cluster for cluster in clusters}
    return [
        (
            p,
            _stability(
                discovery.scored, discovery.rows, p, by_rule.get((p.sign, p.rule), []), repeats
            ),
        )
        for p in proposals
    ]


def on_folds(
    sample: Sample,
    config: ModelDiffConfig,
    settings: StabilityConfig,
    pool: Executor,
    tick: Tick,
) -> tuple[Recurring, Discovery]:
    """Return the rules that recur over folds, each with the rows that were scored without them.

    Pooled out-of-fold rows are not independent of the rules, since each fold helped to find the
    other folds' rules. So a proposal's p-value is at least that of Meinshausen, Meier and
    Bühlmann (2009): each fold is tested alone, and a majority of folds must agree.
    """
    scored, count = sample.scored, settings.n_folds or 0
    fold, repeats = _folds(scored, count, settings.random_state), []
    for index in range(count):
        discovery = prepare(scored, np.flatnonzero(fold != index), config, pool)
        picks = _picks(discovery, np.ones(discovery.space.n, bool), index)
        repeats.append(_Repeat(list(picks), np.flatnonzero(fold == index)))
        tick()
    p_values = [_fold_p_values(sample.narrowed(r.left_out), r.picks) for r in repeats]
    rows, majority = np.arange(len(fold)), count // 2 + 1
    clusters = _clusters(scored, rows, repeats, [], settings)
    found = []
    for sign in (1, -1):
        for cluster in [c for c in clusters if c[0].sign == sign and c[0].rule][
            : config.max_regions
        ]:
            held_out = np.any(
                [select(p.conditions, scored.table) & (fold == p.repeat) for p in cluster], axis=0
            )
            ordered = sorted([p_values[p.repeat][p] for p in cluster] + [1.0] * count)
            least_p = min(1.0, ordered[majority - 1] * count / majority)
            found.append(
                (Proposal(sign, cluster[0].conditions, held_out=held_out, least_p=least_p), cluster)
            )
    for sign in (1, -1):
        everywhere = [c for c in clusters if c[0].sign == sign and not c[0].rule]
        found.append((Proposal(sign, ()), everywhere[0] if everywhere else []))
    return [(p, _stability(scored, rows, p, cluster, repeats)) for p, cluster in found], discovery


def _subsamples(discovery: Discovery, settings: StabilityConfig) -> Iterator[Mask]:
    rng, share = stream(settings.random_state, "subsamples"), settings.subsample_fraction
    n, dependence = discovery.space.n, discovery.scored.dependence
    for _ in range(settings.n_resamples):
        if share == 1 or n < 2:
            yield np.ones(n, bool)
        elif dependence.follows_time and dependence.timeline is not None:
            # One stretch of time, which wraps around so that every row is as often left out.
            ranks = dependence.timeline.ranks[discovery.rows]
            earlier = np.cumsum(np.bincount(ranks))[ranks] / n
            chosen = (earlier - rng.random()) % 1 < share
            yield chosen if chosen.any() else ~chosen
        elif dependence.groups is not None and np.ptp(dependence.groups[discovery.rows]):
            yield choose_groups(dependence.groups[discovery.rows], share, rng)
        else:
            yield choose_rows(n, share, rng)


def _folds(scored: Scored, count: int, seed: int) -> Ints:
    """Return each row's fold: whole groups or stretches of time where rows are not independent."""
    dependence, rng = scored.dependence, stream(seed, "folds")
    if dependence.follows_time and dependence.timeline is not None:
        order, noun = dependence.timeline.ranks, "distinct times"
    elif dependence.groups is not None:
        order, noun = rng.permutation(dependence.groups.max() + 1)[dependence.groups], "groups"
    else:
        order, noun = rng.permutation(len(scored.y)), "rows"
    sizes = np.bincount(order)
    fold: Ints = ((np.cumsum(sizes) - sizes) * count // len(order))[order]
    if len(np.unique(fold)) < count:
        raise ValueError(
            f"n_folds is {count}, but the {len(sizes):,} {noun} cannot fill so many. Pass fewer."
        )
    return fold


def _picks(discovery: Discovery, scope: Mask, repeat: int) -> Iterator[Pick]:
    def pick(sign: int, rule: Rule, conditions: Conditions, mask: Mask) -> Pick:
        delta = discovery.scored.mean_delta(discovery.rows[mask & scope]) or 0.0
        return Pick(repeat, sign, rule, conditions, delta, int(np.count_nonzero(mask)))

    rules, evidence = discovery.rules(scope, lambda: None), discovery.evidence
    rest = {sign: scope.copy() for sign in (1, -1)}
    for sign, rule in rules:
        mask = discovery.space.mask(rule)
        rest[sign] &= ~mask
        yield pick(sign, rule, discovery.conditions(rule, scope), mask)
    for sign, mask in rest.items():
        if sign * evidence.z(evidence.delta, mask) > _EVERYWHERE:
            yield pick(sign, (), (), np.ones(len(scope), bool))


def _fold_p_values(fold: Sample, picks: Sequence[Pick]) -> dict[Pick, float]:
    """Return each rule's p-value on the fold that it has not seen, corrected for their number."""
    local = [pick for pick in picks if pick.rule]
    tests = fold.resampler.tests([fold.part(fold.members(p.conditions)).tally for p in local])
    return {
        pick: len(local) * test.p_value
        if test.p_value is not None and pick.sign * (test.effect.value or 0) > 0
        else 1.0
        for pick, test in zip(local, tests, strict=True)
    }


def _clusters(
    scored: Scored,
    rows: Ints,
    repeats: Sequence[_Repeat],
    preferred: list[Pick],
    settings: StabilityConfig,
) -> list[list[Pick]]:
    picks = preferred + [pick for repeat in repeats for pick in repeat.picks]
    clusters = recurring(picks, scored.table, rows, settings)
    least = settings.min_selection_frequency * len(repeats) - 1e-9
    counted = ((c, sum(pick.repeat >= 0 for pick in c)) for c in clusters)
    return [c for c, count in counted if not c[0].rule or count >= max(least, 1)]


def _stability(
    scored: Scored, rows: Ints, proposal: Proposal, cluster: list[Pick], repeats: Sequence[_Repeat]
) -> Stability:
    inside = select(proposal.conditions, scored.table)
    deltas: Floats = np.array(
        [scored.mean_delta(r.left_out[inside[r.left_out]]) or 0.0 for r in repeats]
    )
    picks = [pick for pick in cluster if pick.repeat >= 0]
    stability = stability_of(proposal.conditions, picks, scored.table, rows, len(repeats))
    return replace(stability, sign_consistency=float(np.mean(proposal.sign * deltas > 0)))
