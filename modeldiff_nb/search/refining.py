"""From a promising rule to the right one: its terms and cuts, judged by losses and by predictions.

A cause moves predictions in its own way. That needs no labels, so it marks the cause's rows far
more sharply than their noisy losses do. The losses still decide whether there is a finding.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

from ..stats.arrays import Floats, Mask
from .beam import Harm, Seed, best_neighbour, measure_harm
from .evidence import Evidence
from .histograms import Layout, Signal
from .scoring import ScoringPolicy, balanced
from .terms import Rule, Space, without

_MOST_MOVES = 8
# Following the predictions must keep this much of a rule's total harm and of its squared z-score.
_KEPT_HARM, _KEPT_GAIN = 0.7, 0.35
# A rule chosen without labels has not had its pick of the losses, so it needs less from them.
_UNSELECTED, _UNSELECTED_CONTRAST = 1.5, 3.0


@dataclass(frozen=True)
class Refiner:
    """Refines rules on the rows in `scope`. Both directions share its histograms."""

    layout: Layout
    evidence: Evidence
    policy: ScoringPolicy
    scope: Mask

    @property
    def space(self) -> Space:
        return self.layout.space

    @cached_property
    def harms(self) -> dict[int, Harm]:
        values = self.evidence.clipped(self.scope)
        return measure_harm(self.layout, self.evidence, values, self.scope, self.policy)

    def contrast(self, sign: int, rule: Rule) -> float:
        """Return a rule's z-score with the rows' real variances and dependence."""
        harm, inside = self.harms[sign], self._rows(rule)
        rest = self.scope & ~inside if harm.floor else None
        return sign * self.evidence.z(harm.signal.values, inside, rest)

    def stands_out(self, sign: int, rule: Rule) -> bool:
        return self.contrast(sign, rule) > math.sqrt(self.space.penalty)

    def refined(self, sign: int, seed: Seed) -> Rule | None:
        """Return the seed with the right terms and cuts, or None if it is only noise."""
        harm = self.harms[sign]
        if seed.net < -self.space.penalty / 2 or not self.stands_out(sign, seed.rule):
            return None
        rule = self.climb(harm, seed.rule)
        if self.policy is not balanced and not self._holds_the_harm(harm, rule, seed.rule):
            rule = seed.rule  # Climbing follows z-scores, and has left the cause that was chosen.
        start = rule = self._pruned(harm, rule)
        if self._holds_the_harm(harm, moved := self.climb(self._movement, rule), start):
            rule = moved
        rule, support = self._follow_predictions(harm, rule, start)
        rule = self._pruned(harm, rule)
        earned = self.contrast(sign, rule) ** 2 - self.space.cost(rule)
        return rule if self.stands_out(sign, rule) and max(earned, support) > 0 else None

    def faint(self, sign: int) -> Rule | None:
        """Return a rule where predictions moved, if its rows are harmed too."""
        harm, z = self.harms[sign], self.evidence.z
        for rule in self._footprints:
            inside, values = self._rows(rule), harm.signal.values
            apart = sign * z(values, inside, self.scope & ~inside) > _UNSELECTED_CONTRAST
            if apart and sign * z(values, inside) > _UNSELECTED:
                return self._follow_predictions(harm, self._pruned(harm, rule), rule)[0]
        return None

    def climb(self, harm: Harm, rule: Rule) -> Rule:
        for _ in range(_MOST_MOVES):
            if (better := best_neighbour(self.layout, harm.signal, harm.gain, rule)) == rule:
                break
            rule = better
        return rule

    def _rows(self, rule: Rule) -> Mask:
        return self.space.mask(rule) & self.scope

    def _around(self, values: Floats, mean: float) -> dict[int, Harm]:
        """Return how far `values` go each way, once their mean in scope is moved to `mean`."""
        moved = values - (self.evidence.mean(values, self.scope) - mean)
        measured = measure_harm(self.layout, self.evidence, moved, self.scope, balanced)
        return {sign: replace(harm, mean=mean) for sign, harm in measured.items()}

    @cached_property
    def _movement(self) -> Harm:
        # Above zero, a region is measured against the other rows, so a majority can stand out too.
        return self._around(self.evidence.movement, 1)[1]

    @cached_property
    def _footprints(self) -> list[Rule]:
        """The rules whose predictions moved furthest one way, and furthest either way."""
        found = []
        for signals in (self._around(self.evidence.shift, 0).values(), [self._movement]):
            climbed = [(signal, self.climb(signal, ())) for signal in signals]
            net, rule = max((signal.net(rule), rule) for signal, rule in climbed)
            found += [rule] * (net > self.space.penalty)
        return found

    def _holds_the_harm(self, harm: Harm, new: Rule, old: Rule) -> bool:
        """Return whether the losses still back a rule that the predictions have moved."""
        if self.space.mask(new).mean() > self.space.largest_share:
            return False
        before = self._rows(old)
        shared = self.space.mask(new) & before
        kept, whole = (harm.sign * harm.signal.values.compress(m).sum() for m in (shared, before))
        gains = [harm.net(rule) + self.space.cost(rule) for rule in (new, old)]
        return bool(kept >= _KEPT_HARM * whole and gains[0] >= _KEPT_GAIN * gains[1])

    def _follow_predictions(self, harm: Harm, rule: Rule, start: Rule) -> tuple[Rule, float]:
        """Move to the rule whose rows are most alike, as far as the losses allow.

        Also return that rule's likelihood-ratio statistic, less its cost.
        """
        seen, support = {frozenset(rule)}, 0.0
        for _ in range(_MOST_MOVES):
            likeness = self.evidence.likeness(self.space.mask(rule), self.scope)
            signal = Signal(self.space, likeness, self.scope)
            better = best_neighbour(self.layout, signal, _twice_the_sum, rule)
            support = 2 * signal.total(rule)[0].real - self.space.cost(rule)
            if support < -self.space.cost(rule) or frozenset(better) in seen:
                break
            if not self._holds_the_harm(harm, better, start):
                break
            rule = better
            seen.add(frozenset(rule))
        return rule, float(support)

    def _pruned(self, harm: Harm, rule: Rule) -> Rule:
        """Drop the terms whose shut-out rows are like the rule's own.

        The search takes rows as independent and of equal variance, which flatters such terms.
        """
        z, space = self.evidence.z, self.space
        for term in reversed(rule):
            wider = space.mask(without(rule, term))
            if len(rule) == 1 or wider.mean() > space.largest_share:
                continue
            inside = self._rows(rule)
            shut_out, needed = wider & self.scope & ~inside, space.cost((term,)) ** 0.5
            signals = (self.evidence.movement, 1), (harm.signal.values, harm.sign)
            alike = all(sign * z(values, inside, shut_out) < needed for values, sign in signals)
            if alike and abs(z(self.evidence.shift, inside, shut_out)) < 2 * needed:
                rule = without(rule, term)
        return rule


def _twice_the_sum(sums: Floats, weights: Floats) -> Floats:
    return 2 * sums
