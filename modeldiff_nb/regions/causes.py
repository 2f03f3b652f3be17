"""One rule for each cause: find the strongest, set its rows aside, and search again."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ..stats.arrays import Floats, Mask
from .config import ModelDiffConfig
from .evidence import Evidence
from .histograms import Layout, Signal
from .rules import Rule, Space, jaccard, without
from .search import Harm, Seed, beam_search, best_neighbour, measure_harm
from .widening import CLEAR, Widener

_MOST_MOVES = 8
_KEPT_HARM = 0.75  # Following the predictions may not cost more of a rule's squared z-score.
_LARGE_EXCEPTION = 0.25  # With more rows going the other way, "all rows" would mislead.


@dataclass
class CauseFinder:
    """Finds causes among the rows in `scope`. `on_search` is called before each search."""

    layout: Layout
    evidence: Evidence
    config: ModelDiffConfig
    scope: Mask
    on_search: Callable[[], object]
    _latest: tuple[Mask, dict[int, Harm]] | None = field(default=None, init=False)

    @property
    def space(self) -> Space:
        return self.layout.space

    def find(self) -> dict[int, list[Rule]]:
        """Return the rules of each direction: 1 for regressions and -1 for improvements.

        One side of any contrast is worse and the other better. The sharper side goes first, and
        the other direction is searched with it set apart, so that it is not merely mirrored.
        """
        if not self.space.features or np.count_nonzero(self.scope) <= self.space.fewest:
            return {1: [], -1: []}
        seeds = {sign: self._seed(sign, self.scope) for sign in (1, -1)}
        first = max(seeds, key=lambda sign: self._sharpness(sign, seeds[sign]))
        found = {first: self._widened(first, self._pieces(first, self.scope, [], seeds[first]))}
        taken = self._rows(found[first])
        if not taken.any():
            pieces = self._pieces(-first, self.scope, [], seeds[-first])
        else:
            pieces = []
            for part in (self.scope & ~taken, taken):
                pieces = self._pieces(-first, part, pieces)
            pieces = self._with_remainder(-first, pieces, taken)
        found[-first] = self._widened(-first, pieces)
        return found

    def _rows(self, rules: list[Rule]) -> Mask:
        rows = np.zeros(self.space.n, bool)
        for rule in rules:
            rows |= self.space.mask(rule)
        return rows & self.scope

    def _harm(self, sign: int, scope: Mask) -> Harm:
        if self._latest is None or not np.array_equal(self._latest[0], scope):
            values = self.evidence.clipped(scope)
            harms = measure_harm(self.layout, self.evidence, values, scope, self.config.policy)
            self._latest = scope, harms
        return self._latest[1][sign]

    def _seed(self, sign: int, scope: Mask) -> Seed | None:
        if np.count_nonzero(scope) <= self.space.fewest:
            return None
        self.on_search()
        harm = self._harm(sign, scope)
        seeds = beam_search(self.layout, harm, self.config.policy, self.config.beam_width)
        # The search assumes independent rows of equal variance; skip what only that made large.
        doubtless = (seed for seed in seeds if seed.net > 0 and self._stands_out(harm, seed.rule))
        return next(doubtless, seeds[0] if seeds else None)

    def _stands_out(self, harm: Harm, rule: Rule) -> bool:
        scope, values, z = harm.signal.scope, harm.signal.values, self.evidence.z
        inside = self.space.mask(rule) & scope
        contrast = harm.sign * z(values, inside, scope & ~inside if harm.floor else None)
        return contrast > 0 and contrast**2 > self.space.penalty

    def _sharpness(self, sign: int, seed: Seed | None) -> float:
        if seed is None or seed.net <= 0:
            return -np.inf if seed is None else seed.net
        harm = self._harm(sign, self.scope)
        total = harm.signal.total(seed.rule)[0]
        return float((total.real - harm.mean * total.imag) ** 2 / total.imag / harm.variance)

    def _pieces(
        self, sign: int, part: Mask, known: list[Rule], seed: Seed | None = None
    ) -> list[Rule]:
        """Return `known` and the further rules whose rows within `part` stand out."""
        pieces = list(known)
        while len(pieces) < self.config.max_regions + 4:
            unclaimed = self.scope & ~self._rows(pieces)
            scope = part & unclaimed
            seed = seed or self._seed(sign, scope)
            if seed is None or (rule := self._refined(sign, seed, scope, unclaimed)) is None:
                break
            pieces.append(rule)
            seed = None
        return pieces

    def _refined(self, sign: int, seed: Seed, scope: Mask, unclaimed: Mask) -> Rule | None:
        """Return the seed with the right terms and cuts, or None if it is only noise."""
        harm = self._harm(sign, scope)
        if seed.net < -self.space.penalty / 2 or not self._stands_out(harm, seed.rule):
            return None
        rule = self._climb(harm, seed.rule)
        rule, support = self._follow_predictions(harm, rule)
        rule = self._pruned(harm, rule)
        if not self._stands_out(harm, rule) or max(harm.net(rule), support) <= 0:
            return None
        # The rule may also hold rows that were set apart. If they go the other way, shut them out.
        set_apart = self.space.mask(rule) & unclaimed & ~scope
        if sign * self.evidence.z(self.evidence.delta, set_apart) < -CLEAR:
            rule = self._climb(self._harm(sign, unclaimed), rule)
        return rule

    def _climb(self, harm: Harm, rule: Rule) -> Rule:
        for _ in range(_MOST_MOVES):
            if (better := best_neighbour(self.layout, harm.signal, harm.gain, rule)) == rule:
                break
            rule = better
        return rule

    def _follow_predictions(self, harm: Harm, rule: Rule) -> tuple[Rule, float]:
        """Among rules that the losses cannot tell apart, move to the one whose rows are most alike.

        Also return that rule's likelihood-ratio statistic, less its cost.
        """
        scope, seen, support = harm.signal.scope, {frozenset(rule)}, 0.0
        least = _KEPT_HARM * harm.net(rule) - self.space.penalty
        for _ in range(_MOST_MOVES):
            likeness = self.evidence.likeness(self.space.mask(rule), scope)
            signal = Signal(self.space, likeness, scope)
            better = best_neighbour(self.layout, signal, _twice_the_sum, rule)
            support = 2 * signal.total(rule)[0].real - self.space.cost(rule)
            if support < -self.space.cost(rule) or frozenset(better) in seen:
                break
            if harm.net(better) < least:
                break
            rule = better
            seen.add(frozenset(rule))
        return rule, float(support)

    def _pruned(self, harm: Harm, rule: Rule) -> Rule:
        """Drop the terms that only look needed if grouped or ordered rows count as independent."""
        if self.evidence.units is None:
            return rule
        scope, z = harm.signal.scope, self.evidence.z
        for term in reversed(rule):
            inside, wider = (self.space.mask(r) & scope for r in (rule, without(rule, term)))
            if len(rule) == 1 or wider.mean() > self.space.largest_share:
                continue
            signals = harm.sign * harm.signal.values, self.evidence.likeness(inside, scope)
            if all(z(values, inside, wider & ~inside) < CLEAR for values in signals):
                rule = without(rule, term)
        return rule

    def _with_remainder(self, sign: int, pieces: list[Rule], opposite: Mask) -> list[Rule]:
        """Add a rule for the remaining rows, if they go this way and "all rows" will not say so."""
        unclaimed = self.scope & ~self._rows(pieces)
        delta, z = self.evidence.delta, self.evidence.z
        if sign * z(delta, unclaimed & ~opposite) < CLEAR:
            return pieces
        small = np.count_nonzero(opposite) <= _LARGE_EXCEPTION * np.count_nonzero(self.scope)
        if small and sign * z(delta, unclaimed) > CLEAR:
            return pieces
        self.on_search()
        remainder = (unclaimed & ~opposite).astype(np.float64)
        policy = ModelDiffConfig().policy
        match = measure_harm(self.layout, self.evidence, remainder, unclaimed, policy)[1]
        seeds = beam_search(self.layout, match, policy, 1)
        return [*pieces, *(seed.rule for seed in seeds[:1] if seed.net > 0)]

    def _widened(self, sign: int, pieces: list[Rule]) -> list[Rule]:
        if not pieces:
            return []
        harm = sign * self.evidence.clipped(self.scope)
        return Widener(self.space, self.evidence, harm, self.scope).widen_all(pieces)


def _twice_the_sum(sums: Floats, weights: Floats) -> Floats:
    return 2 * sums
