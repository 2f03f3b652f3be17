"""One subgroup for each cause: find the strongest, set its rows aside, and search again."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from ..stats.arrays import Floats, Mask, count, thinned
from .beam import Objective, beam_search, hill_climb
from .evidence import STRONG_Z, WEAK_Z, Evidence
from .padding import trim
from .scoring import ScoringPolicy
from .selectors.histograms import Histograms
from .selectors.refinements import Limits, Refinements
from .selectors.space import Rule
from .subgroups import SearchTask, Subgroup, union
from .widening import widen

_MIN_HARM_RATIO = 2.0  # Where the rest is harmed too, a cause has this many times its harm.
_OUTLIER_SHARE = 0.1  # Wide enough to hold most of a rare cause's rows, and few of the others.
_OUTLIER_SEARCHES = 3  # Two fits have a few wide regions of outliers, which hide a rare cause.
_MOST_SET_ASIDE = 2  # Subgroups that prove to be no cause, before a direction is given up.
# Two fits always differ a little somewhere. So a further cause is left out if its loss changes by
# less than the first share, and its squared score is under the second share of the first cause's.
MIN_RELATIVE_DELTA, _MIN_STRENGTH_RATIO = 0.25, 0.005


def find_causes(
    task: SearchTask, scope: Mask, on_search: Callable[[], object]
) -> dict[int, list[Subgroup]]:
    """Return the causes among the rows in `scope`: regressions under 1, improvements under -1.

    One side of any contrast is worse and the other better. The sharper side goes first. If the
    remaining rows are the majority and lean the other way, they are searched apart, or
    "everywhere else" would win.
    """
    if not task.space.features or count(scope) <= task.limits.fewest_rows:
        return {1: [], -1: []}
    evidence, first = task.evidence, _sharper_direction(task, scope)
    causes = _cover(task, first, [scope], on_search)
    taken, parts = union(causes, scope), [scope]
    is_minority = 0 < count(taken) < count(scope) / 2
    if is_minority and -first * evidence.z(evidence.delta, scope & ~taken) > STRONG_Z:
        parts = [scope & ~taken, taken]
    return {first: causes, -first: _cover(task, -first, parts, on_search)}


def find_regressions(task: SearchTask, scope: Mask) -> list[Subgroup]:
    """Return the causes of harm alone."""
    return _cover(task, 1, [scope], lambda: None) if task.space.features else []


def _sharper_direction(task: SearchTask, scope: Mask) -> int:
    """Return the direction in which one selector's rows are furthest from the mean."""
    mean = task.evidence.mean(task.evidence.softened, scope)
    found = Refinements(task.catalogue, task.harms.within(scope), (), task.limits, centre=mean)
    contrast = found.viable * (found.sums - mean * found.weights) / np.sqrt(found.weights)
    return 1 if contrast.max() >= -contrast.min() else -1


def _led_by_surrogate(
    task: SearchTask, sign: int, parts: list[Mask], on_search: Callable[[], object]
) -> list[Subgroup]:
    """Return the surrogate loss's causes that clearly go the same way in the metric itself.

    A score changes only in the few rows that cross a threshold or one another, so it shows a
    cause's hottest part. A smooth loss shows all of it, but can miss what only the score feels.
    """
    if task.by_surrogate is None:
        return []
    evidence, searched = task.evidence, np.any(parts, axis=0)
    return [
        cause
        for cause in _cover(task.by_surrogate, sign, parts, on_search)
        if sign * evidence.z(evidence.delta, cause.mask & searched) > STRONG_Z
    ]


def _cover(
    task: SearchTask, sign: int, parts: list[Mask], on_search: Callable[[], object]
) -> list[Subgroup]:
    """Return one direction's causes, from each part of the rows in turn."""
    pieces = _led_by_surrogate(task, sign, parts, on_search)
    evidence, unclaimed = task.evidence, ~union(pieces, np.ones(task.space.n, bool))
    for part in parts:
        set_aside = 0
        while len(pieces) < task.config.max_regions and set_aside < _MOST_SET_ASIDE:
            scope = part & unclaimed
            if count(scope) <= task.limits.fewest_rows:
                break
            on_search()
            if (found := Round(task, sign, scope).strongest()) is None:
                break
            unclaimed &= ~found.mask
            if is_everywhere(evidence, sign, found.mask & scope, scope & unclaimed):
                set_aside += 1
            else:
                pieces.append(found)
    searched = np.any(parts, axis=0)
    return without_minor(task, sign, widen(task, sign, pieces, searched), searched)


@dataclass(frozen=True)
class Round:
    """One search of the rows in `scope`, in the direction `sign`."""

    task: SearchTask
    sign: int
    scope: Mask

    @cached_property
    def harms(self) -> Histograms:
        return self.task.harms.within(self.scope)

    @cached_property
    def objective(self) -> Objective:
        return Objective.of(self.task.evidence, self.sign, self.scope)

    @cached_property
    def limits(self) -> Limits:
        most_rows = self.task.config.max_region_fraction * count(self.scope)
        return replace(self.task.limits, most_rows=most_rows)

    def strongest(self) -> Subgroup | None:
        """Return the most harmed subgroup, or None if all is noise."""
        if found := self.harmed():
            return found
        if found := next(filter(None, map(self._harmed, self._outlier_seeds())), None):
            return found
        # A rule that was chosen without the losses has not had its pick of them, so it needs less.
        if seed := self._shift_seed():
            found = self._finished(self.followed(seed))
            harm, contrast = self._z_scores(found.mask)
            if harm > WEAK_Z and contrast > STRONG_Z:
                return found
        return None

    def harmed(self) -> Subgroup | None:
        """Return the subgroup that the losses themselves point to, if there is one."""
        return self._harmed(self._loss_seed())

    def _harmed(self, seed: Rule | None) -> Subgroup | None:
        if seed:
            # Predictions also differ for harmless reasons, and may have led away from the harm.
            for rule in dict.fromkeys([self.followed(seed), seed]):
                found = self._finished(rule)
                if min(self._z_scores(found.mask)) > math.sqrt(self.task.space.cost(found.rule)):
                    return found
        return None

    def followed(self, seed: Rule) -> Rule:
        """Return the rule whose rows are most like the seed's, by their likelihood ratio.

        The losses find a cause, but they are noisy and favour its hottest part. How the
        predictions moved marks its rows far more sharply.
        """
        task, scope = self.task, self.scope
        ratios = task.evidence.log_likelihood_ratio(task.space.mask(seed), scope)
        return hill_climb(task.catalogue, Histograms(task.space, ratios, scope), self.limits, seed)

    def _loss_seed(self) -> Rule | None:
        """Return the beam's best rule that does not owe its score to unequal or dependent noise."""
        seeds = self._beam(self.harms, self.objective, self.task.config.policy)
        return next(filter(self._is_promising, seeds), None)

    def _outlier_seeds(self) -> Iterator[Rule]:
        """Yield rules that gather the rows which both moved furthest and lost most.

        Among noisy losses, neither condition of a rare cause need lead the beam to the other.
        These rows are few, so a sample of the others is enough to set them against.
        """
        if self.sign < 0:  # A rare improvement is not worth the time.
            return
        evidence, rows = self.task.evidence, np.flatnonzero(self.scope)
        sampled = thinned(rows)
        is_outlier = self.scope.copy()
        for values in (evidence.movement, evidence.delta):
            is_outlier &= values > np.quantile(values.take(sampled), 1 - _OUTLIER_SHARE)
        outliers, chosen = np.flatnonzero(is_outlier), np.zeros(len(is_outlier), bool)
        chosen[sampled] = chosen[thinned(outliers)] = True
        for _ in range(_OUTLIER_SEARCHES):
            if count(is_outlier & chosen) < self.limits.fewest_rows:
                return
            share = count(is_outlier & chosen) / count(chosen)
            objective = Objective(1, count(chosen), share, max(share * (1 - share), 1e-9))
            histograms = Histograms(self.task.space, is_outlier, chosen)
            if not (seeds := self._beam(histograms, objective, _purest_first)):
                return
            yield from islice(filter(self._is_promising, seeds), 1)
            chosen = chosen & ~self.task.space.mask(seeds[0])

    def _beam(self, values: Histograms, objective: Objective, policy: ScoringPolicy) -> list[Rule]:
        width = self.task.config.beam_width
        return beam_search(self.task.catalogue, values, objective, self.limits, policy, width)

    def _is_promising(self, seed: Rule) -> bool:
        space = self.task.space
        return min(self._z_scores(space.mask(seed))) > math.sqrt(space.penalty)

    def _shift_seed(self) -> Rule | None:
        """Return the rule whose predictions moved most unlike the rest, if it leans this way."""
        task, shifts = self.task, self.task.shifts.within(self.scope)
        ranks = shifts.values.compress(self.scope)
        mean, variance = ranks.mean(), max(ranks.var(), 1e-9)
        seeds = []
        for way in (1, -1):
            found = Refinements(task.catalogue, shifts, (), self.limits, way, mean)
            excess = np.maximum(way * (found.sums - mean * found.weights), 0) * found.allowed
            net = excess**2 / (found.weights * variance) - found.cost - task.space.penalty
            for index in found.leaders(net, 1):
                harm = self.harms.total(found[index])[0]
                if self.sign * (harm.real - self.objective.mean * harm.imag) > 0:
                    seeds.append((net[index], found[index]))
        return max(seeds)[1] if seeds else None

    def _finished(self, rule: Rule) -> Subgroup:
        """Return a rule's subgroup, without padding and with sharp thresholds."""
        task, scope = self.task, self.scope
        rule = trim(task, self.sign, rule, scope)
        ratios = task.evidence.log_likelihood_ratio(task.space.mask(rule), scope)
        return task.subgroup(rule, scope, ratios)

    def _z_scores(self, mask: Mask) -> tuple[float, float]:
        """Return the z-scores of some rows' harm: against zero, and against the rest."""
        evidence, inside = self.task.evidence, mask & self.scope
        harm = self.sign * evidence.z(evidence.delta, inside)
        return harm, self.sign * evidence.z(evidence.delta, inside, self.scope & ~inside)


def _purest_first(effect: Floats, share: Floats, spread: Floats) -> Floats:
    """Nearly all of a cause's rows are outliers, so that counts for more than a region's size."""
    return effect * share**0.25


def is_everywhere(evidence: Evidence, sign: int, inside: Mask, rest: Mask) -> bool:
    """Return whether the rest is harmed nearly as much as a subgroup, for its losses' size."""
    here, there = (sign * evidence.relative_delta(mask) for mask in (inside, rest))
    return here < _MIN_HARM_RATIO * there and sign * evidence.z(evidence.delta, rest) > STRONG_Z


def without_minor(
    task: SearchTask, sign: int, causes: list[Subgroup], scope: Mask
) -> list[Subgroup]:
    """Drop further causes that are slight, and either minor or usual for these two models."""
    evidence = task.evidence

    def strength(mask: Mask) -> float:
        return evidence.mean(evidence.delta, mask) ** 2 * evidence.weight(mask)

    kept = causes[:1]
    for cause in causes[1:]:
        rest = scope & ~union(kept, scope)
        own = cause.mask & rest
        is_slight = sign * evidence.relative_delta(own) < MIN_RELATIVE_DELTA
        is_minor = strength(own) < _MIN_STRENGTH_RATIO * strength(causes[0].mask & scope)
        if not (is_slight and (is_minor or _is_usual(task, cause, own, rest & ~own))):
            kept.append(cause)
    return kept


def _is_usual(task: SearchTask, cause: Subgroup, own: Mask, rest: Mask) -> bool:
    """Return whether two fits that differ as these do elsewhere would give such a region.

    This is an empirical null (Efron, 2004): a squared z-score is divided by the mean one of the
    bins of the rule's features, in the rest of the rows, and must still exceed the rule's cost.
    """
    evidence, space = task.evidence, task.space
    if not rest.any():
        return False
    usual = Objective.of(evidence, 1, rest)
    sums = task.harms.within(rest).of(())[0]
    inflation = 1.0
    for feature in {selector.feature for selector in cause.rule}:
        bins = sums[space.offsets[feature] : space.offsets[feature + 1]]
        bins = bins[bins.imag >= 1]
        squares = (bins.real - usual.mean * bins.imag) ** 2 / (bins.imag * usual.variance)
        inflation = max(inflation, squares.sum() / max(len(bins), 1))
    return evidence.z(evidence.delta, own, rest) ** 2 < inflation * space.cost(cause.rule)
