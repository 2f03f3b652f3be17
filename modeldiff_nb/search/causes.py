"""One rule for each cause: find the strongest, set its rows aside, and search again."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..stats.arrays import Mask, count
from .beam import Seed, beam_search, measure_harm
from .config import ModelDiffConfig
from .evidence import Evidence
from .histograms import Layout
from .refining import Refiner
from .scoring import balanced
from .terms import Rule, Space
from .untangling import merged, untangled
from .widening import CLEAR, Widener

_GLANCE = 2  # The beam width that tells which direction is the sharper.
_LARGE_EXCEPTION = 0.25  # With more rows going the other way, "all rows" would mislead.
# A later piece counts as a cause of its own if its z-score is this share of the first's, or of 20.
_RIVAL, _STRONG = 0.33, 20
# The harm that a further cause must add, as shares of all in its rows and of the first cause's.
_OWN_HARM, _WORTH_NAMING = 0.25, 0.02


class _Piece(NamedTuple):
    rule: Rule
    z: float


@dataclass
class CauseFinder:
    """Finds causes among the rows in `scope`. `on_search` is called before each search."""

    layout: Layout
    evidence: Evidence
    config: ModelDiffConfig
    scope: Mask
    on_search: Callable[[], object]
    _latest: Refiner | None = field(default=None, init=False)

    @property
    def space(self) -> Space:
        return self.layout.space

    def find(self) -> dict[int, list[Rule]]:
        """Return the rules of each direction: 1 for regressions and -1 for improvements.

        One side of any contrast is worse and the other better. The sharper side goes first, and
        the other direction is searched with it set apart, so that it is not merely mirrored.
        """
        if not self.space.features or count(self.scope) <= self.space.fewest:
            return {1: [], -1: []}
        first = max((1, -1), key=self._sharpness)
        found = {first: self._causes(first, [self.scope])}
        taken = self._rows(found[first])
        parts = [self.scope & ~taken, taken] if taken.any() else [self.scope]
        found[-first] = self._causes(-first, parts)
        found = untangled(self.space, found)
        if taken.any():
            found[-first] += self._remainder(-first, found[-first], self._rows(found[first]))
        for sign in (-first, first):
            found[sign] = self._without_mirrors(sign, found[sign], self._rows(found[-sign]))
        return found

    def _rows(self, rules: list[Rule]) -> Mask:
        rows = np.zeros(self.space.n, bool)
        for rule in rules:
            rows |= self.space.mask(rule)
        return rows & self.scope

    def _within(self, scope: Mask) -> Refiner:
        if self._latest is None or not np.array_equal(self._latest.scope, scope):
            self._latest = Refiner(self.layout, self.evidence, self.config.policy, scope)
        return self._latest

    def _seed(self, sign: int, scope: Mask, width: int) -> Seed | None:
        self.on_search()
        refiner = self._within(scope)
        seeds = beam_search(self.layout, refiner.harms[sign], self.config.policy, width)
        # The search assumes independent rows of equal variance; skip what only that made large.
        sure = (seed for seed in seeds if seed.net > 0 and refiner.stands_out(sign, seed.rule))
        return next(sure, seeds[0] if seeds else None)

    def _sharpness(self, sign: int) -> float:
        seed = self._seed(sign, self.scope, _GLANCE)
        if seed is None or seed.net <= 0:
            return -np.inf if seed is None else seed.net
        harm = self._within(self.scope).harms[sign]
        total = harm.signal.total(seed.rule)[0]
        return float((total.real - harm.mean * total.imag) ** 2 / total.imag / harm.variance)

    def _causes(self, sign: int, parts: list[Mask]) -> list[Rule]:
        """Widen the strongest piece into a cause, with the others in view; then do the rest."""
        causes: list[Rule] = []
        spent: list[Rule] = []  # Pieces that proved to be no cause of their own.
        pieces = self._pieces(sign, parts, [])
        while pieces and len(causes) + len(spent) < self.config.max_regions:
            piece, *later = pieces
            rivals = [other.rule for other in later if other.z > _RIVAL * min(piece.z, _STRONG)]
            # The other direction's causes must not keep this one from being seen as everywhere.
            within = max(parts, key=lambda part: count(part & self.space.mask(piece.rule)))
            widener = Widener(self.space, self.evidence, sign, within, self._rows(causes))
            rule = widener.widened(piece.rule, spent + rivals)
            if rule and self._is_its_own(sign, rule, causes):
                causes.append(rule)
                pieces = later if rule == piece.rule else self._pieces(sign, parts, causes + spent)
            else:
                spent.append(piece.rule)
                pieces = later
        return causes

    def _is_its_own(self, sign: int, rule: Rule, causes: list[Rule]) -> bool:
        """Return whether a rule adds enough harm to that of earlier causes to be one more."""
        if not causes:
            return True
        inside, first = self._rows([rule]), self._rows(causes[:1])
        own, whole, leading = (
            sign * self.evidence.mean(self.evidence.delta, mask) * count(mask)
            for mask in (inside & ~self._rows(causes), inside, first)
        )
        return bool(own >= max(_OWN_HARM * whole, _WORTH_NAMING * leading))

    def _pieces(self, sign: int, parts: list[Mask], known: list[Rule]) -> list[_Piece]:
        """Return the rules that stand out within each part in turn, outside the `known` ones."""
        pieces: list[_Piece] = []
        for part in parts:
            while len(known) + len(pieces) < self.config.max_regions:
                unclaimed = self.scope & ~self._rows([*known, *(piece.rule for piece in pieces)])
                if (piece := self._piece(sign, part & unclaimed, unclaimed)) is None:
                    break
                pieces.append(piece)
        return pieces

    def _piece(self, sign: int, scope: Mask, unclaimed: Mask) -> _Piece | None:
        if count(scope) <= self.space.fewest:
            return None
        if (seed := self._seed(sign, scope, self.config.beam_width)) is None:
            return None
        refiner = self._within(scope)
        if not (rule := refiner.refined(sign, seed) or refiner.faint(sign)):
            return None
        z = refiner.contrast(sign, rule)
        # The rule may also hold rows that were set apart. If they go the other way, shut them out.
        set_apart = self.space.mask(rule) & unclaimed & ~scope
        if sign * self.evidence.z(self.evidence.delta, set_apart) < -CLEAR:
            wider = self._within(unclaimed)
            rule = wider.climb(wider.harms[sign], rule)
        return _Piece(rule, z)

    def _remainder(self, sign: int, causes: list[Rule], opposite: Mask) -> list[Rule]:
        """Return a rule for the remaining rows, if they go this way and "all rows" won't say so."""
        unclaimed = self.scope & ~self._rows(causes)
        delta, z = self.evidence.delta, self.evidence.z
        if sign * z(delta, unclaimed & ~opposite) < CLEAR:
            return []
        if self._all_rows_will_say(sign, unclaimed, opposite):
            return []
        self.on_search()
        remainder = (unclaimed & ~opposite).astype(np.float64)
        match = measure_harm(self.layout, self.evidence, remainder, unclaimed, balanced)[1]
        best = beam_search(self.layout, match, balanced, 1)[:1]
        return [merged(self.space, seed.rule) for seed in best if seed.net > 0]

    def _all_rows_will_say(self, sign: int, unclaimed: Mask, opposite: Mask) -> bool:
        small = count(opposite) <= _LARGE_EXCEPTION * count(self.scope)
        return small and sign * self.evidence.z(self.evidence.delta, unclaimed) > CLEAR

    def _without_mirrors(self, sign: int, rules: list[Rule], opposite: Mask) -> list[Rule]:
        """Drop the rules that, alone or together, say "everywhere but the `opposite` rows"."""
        own = [rule for rule in rules if not self._is_mirror(rule, opposite)]
        if own == rules:
            return rules
        said = self._all_rows_will_say(sign, self.scope & ~self._rows(own), opposite)
        return own if said else rules

    def _is_mirror(self, rule: Rule, opposite: Mask) -> bool:
        inside = self._rows([rule])
        if 2 * count(inside) < count(self.scope) or 2 * count(inside & opposite) >= count(opposite):
            return False
        here, there = (self.evidence.mean(self.evidence.movement, m) for m in (inside, opposite))
        return here < there
