"""Discovery repeated on subsamples or folds, to see which regions come back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ..data.predictions.scored import Scored
from ..data.units.dependence import Dependence
from ..data.units.splits import SplitResult
from ..errors import InputError
from ..inference.sample import Sample
from ..progress import Tick
from ..rules.conditions import select
from ..search.config import ModelDiffConfig, StabilityConfig
from ..search.discovery import Discovery, Proposal, prepare
from ..search.selectors.space import jaccard
from ..search.subgroups import Subgroup, union
from ..stats.arrays import Floats, Ints, Mask, count, stream
from .recurrence import Pick, Stability, recurring, stability_of

_EVERYWHERE = 2.0  # The z-score at which a repeat counts as having found "all rows".

Recurring = list[tuple[Proposal, Stability]]


@dataclass(frozen=True)
class _Repeat:
    """What one repeat found, and the table's rows that it did not see."""

    picks: list[Pick]
    left_out: Ints


def on_subsamples(discovery: Discovery, settings: StabilityConfig, tick: Tick) -> Recurring:
    """Return the rules that enough subsamples of the discovery rows find, then "all rows"."""
    everything = np.ones(len(discovery.rows), bool)
    repeats = []
    for index, scope in enumerate(_subsamples(discovery, settings)):
        left_out = discovery.rows[scope if scope.all() else ~scope]
        repeats.append(_Repeat(list(_picks(discovery, scope, index)), left_out))
        tick()
    # All the discovery rows place a rule's cuts best, so their rule speaks for its cluster.
    preferred = list(_picks(discovery, everything, -1))
    clusters = _clusters(discovery.scored, discovery.rows, repeats, preferred, settings)
    causes: dict[int, list[Subgroup]] = {1: [], -1: []}
    for leader, *_ in clusters:
        if leader.rule:
            mask = discovery.task.members(leader.conditions)
            causes[leader.sign].append(Subgroup(leader.rule, leader.conditions, mask))
    by_rule = {(cluster[0].sign, cluster[0].conditions): cluster for cluster in clusters}
    found = []
    for proposal in discovery.proposals(causes):
        cluster = by_rule.get((proposal.sign, proposal.conditions), [])
        stability = _stability(discovery.scored, discovery.rows, proposal, cluster, repeats)
        found.append((proposal, stability))
    return found


def on_folds(
    sample: Sample,
    split: SplitResult,
    config: ModelDiffConfig,
    settings: StabilityConfig,
    pool: Executor,
    tick: Tick,
) -> tuple[Recurring, Discovery]:
    """Return the rules that recur over folds, each with the rows that were scored without them.

    Pooled out-of-fold rows are not independent of the rules, since each fold helped to find the
    other folds' rules. So a rule must also pass one of two valid tests, each at half the level.
    Either a majority of folds confirm it, each alone (Meinshausen, Meier and Bühlmann, 2009), or
    the ordinary `split` finds and confirms it. The first has more rows to find a rule on, and the
    second more to test it on. What only the split finds is judged on its validation rows.
    """
    scored, n_folds = sample.scored, settings.n_folds or 0

    def search(rows: Ints, index: int) -> tuple[list[Pick], Discovery]:
        discovery = prepare(scored, rows, config, pool)
        return list(_picks(discovery, np.ones(len(discovery.rows), bool), index)), discovery

    fold, repeats = _folds(scored, n_folds, settings.random_state), []
    by_fold: dict[Pick, float] = {}
    for index in range(n_folds):
        picks, _ = search(np.flatnonzero(fold != index), index)
        repeats.append(_Repeat(picks, np.flatnonzero(fold == index)))
        by_fold |= _held_out_p_values(sample.narrowed(repeats[-1].left_out), picks)
        tick()
    picks, discovery = search(split.discovery_indices, n_folds)
    by_split = _held_out_p_values(sample.narrowed(split.validation_indices), picks)

    def is_alike(first: Pick, second: Pick) -> bool:
        overlap = jaccard(sample.members(first.conditions), sample.members(second.conditions))
        return first.sign == second.sign and overlap >= settings.cluster_jaccard_threshold

    def propose(cluster: list[Pick]) -> Proposal:
        leader, majority = cluster[0], n_folds // 2 + 1
        ordered = sorted([by_fold[pick] for pick in cluster] + [1.0] * n_folds)
        p_values = [ordered[majority - 1] * n_folds / majority]
        p_values += [p_value for pick, p_value in by_split.items() if is_alike(leader, pick)]
        unseen = [sample.members(pick.conditions) & (fold == pick.repeat) for pick in cluster]
        held_out, least_p = np.any(unseen, axis=0), min(1.0, 2 * min(p_values))
        return Proposal(leader.sign, leader.conditions, held_out=held_out, least_p=least_p)

    rows = np.arange(len(fold))
    clusters = _clusters(scored, rows, repeats, [], settings)
    found = []
    for sign in (1, -1):
        local = [cluster for cluster in clusters if cluster[0].sign == sign and cluster[0].rule]
        own = [(propose(cluster), cluster) for cluster in local]
        for pick, p_value in by_split.items():
            is_confirmed = pick.sign == sign and 2 * p_value <= config.significance_level
            if is_confirmed and not any(is_alike(cluster[0], pick) for cluster in local):
                alike = {p.repeat: p for p in by_fold if is_alike(p, pick)}
                unseen = sample.members(pick.conditions) & np.isin(rows, split.validation_indices)
                proposal = Proposal(sign, pick.conditions, held_out=unseen, least_p=2 * p_value)
                own.append((proposal, list(alike.values())))
        found += own[: config.max_regions]
    for sign in (1, -1):
        everywhere = (c for c in clusters if c[0].sign == sign and not c[0].rule)
        found.append((Proposal(sign, ()), next(everywhere, [])))
    return [(p, _stability(scored, rows, p, cluster, repeats)) for p, cluster in found], discovery


def _subsamples(discovery: Discovery, settings: StabilityConfig) -> Iterator[Mask]:
    rng, dependence = stream(settings.random_state, "subsamples"), discovery.scored.dependence
    for _ in range(settings.n_resamples):
        # One stretch of the order, which wraps around so that every row is as often left out.
        order = _order(dependence, discovery.rows, rng)[0]
        through = np.cumsum(np.bincount(order))[order] / len(order)
        chosen = (through - rng.random()) % 1 < settings.subsample_fraction
        yield chosen if chosen.any() else ~chosen


def _folds(scored: Scored, n_folds: int, seed: int) -> Ints:
    """Return each row's fold."""
    order, noun = _order(scored.dependence, np.arange(len(scored.y)), stream(seed, "folds"))
    sizes = np.bincount(order)
    fold: Ints = ((np.cumsum(sizes) - sizes) * n_folds // len(order))[order]
    if len(np.unique(fold)) < n_folds:
        raise InputError(
            f"n_folds is {n_folds}, but the {len(sizes):,} {noun} cannot fill so many. Pass fewer.",
            "n_folds",
        )
    return fold


def _order(dependence: Dependence, rows: Ints, rng: Generator) -> tuple[Ints, str]:
    """Return each row's place in an order that keeps groups or times whole, and what it orders."""
    if dependence.follows_time and dependence.timeline is not None:
        return dependence.timeline.ranks[rows], "distinct times"
    if dependence.groups is not None and np.ptp(dependence.groups[rows]):
        return rng.permutation(dependence.groups.max() + 1)[dependence.groups[rows]], "groups"
    return rng.permutation(len(rows)), "rows"


def _picks(discovery: Discovery, scope: Mask, repeat: int) -> Iterator[Pick]:
    """Yield the causes among the rows in `scope`, and "all rows" where the rest leans one way."""
    evidence, everything = discovery.task.evidence, Subgroup((), (), np.ones(len(scope), bool))
    for sign, causes in discovery.causes(scope, lambda: None).items():
        rest = scope & ~union(causes, scope)
        leans = sign * evidence.z(evidence.delta, rest) > _EVERYWHERE
        for cause in [*causes, everything] if leans else causes:
            delta = discovery.scored.mean_delta(discovery.rows[cause.mask & scope]) or 0.0
            yield Pick(repeat, sign, cause.rule, cause.conditions, delta, count(cause.mask))


def _held_out_p_values(unseen: Sample, picks: Sequence[Pick]) -> dict[Pick, float]:
    """Return each rule's p-value on rows that it has not seen, corrected for their number."""
    local = [pick for pick in picks if pick.rule]
    tests = unseen.resampler.tests([unseen.part(unseen.members(p.conditions)).tally for p in local])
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

    def is_kept(cluster: list[Pick]) -> bool:
        # A harm that the plain search finds is always tested, or repeating it could hide one.
        if not cluster[0].rule or (cluster[0].repeat < 0 < cluster[0].sign):
            return True
        return sum(pick.repeat >= 0 for pick in cluster) >= max(least, 1)

    return list(filter(is_kept, clusters))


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
