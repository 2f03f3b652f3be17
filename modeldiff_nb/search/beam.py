"""A beam search for the rule whose rows are most harmed, and a local search that refines one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..stats.arrays import Floats, Mask
from .evidence import Evidence
from .histograms import Extensions, Layout, Signal
from .scoring import IGNORE_SPREAD, ScoringPolicy
from .terms import Rule, without

Gain = Callable[[Floats, Floats], Floats]  # From sums and weights to a squared z-score.


class Seed(NamedTuple):
    """A rule, its policy score once its terms are paid for, and its squared z-score less cost."""

    score: float
    net: float
    rule: Rule


@dataclass(frozen=True)
class Harm:
    """How far deltas go in one direction within a scope. Sign 1 looks for regressions."""

    signal: Signal
    sign: int
    weight: float
    mean: float
    variance: float

    @property
    def floor(self) -> float:
        """What a finding's mean must exceed: zero, and the scope's own mean."""
        return max(self.sign * self.mean, 0)

    def gain(self, sums: Floats, weights: Floats) -> Floats:
        """Return regions' squared z-score: against zero or the rest of the scope, if that is less.

        By contrast alone, "everywhere but where it goes the other way" would beat a real cause.
        """
        squares = np.maximum(self.sign * sums, 0) ** 2
        if self.floor:
            excess = np.maximum(self.sign * sums - self.floor * weights, 0)
            squares = np.minimum(squares, excess**2 / np.maximum(1 - weights / self.weight, 1e-9))
        return np.asarray(squares / (np.maximum(weights, 1e-300) * self.variance))

    def net(self, rule: Rule) -> float:
        """Return a rule's squared z-score less its cost."""
        total = self.signal.total(rule)[0]
        return float(self.gain(total.real, total.imag)) - self.signal.space.cost(rule)


def measure_harm(
    layout: Layout, evidence: Evidence, values: Floats, scope: Mask, policy: ScoringPolicy
) -> dict[int, Harm]:
    """Return the harm in each direction. Both share one signal and its histograms."""
    weights, chosen = evidence.weights, values.compress(scope)
    signal = Signal(layout.space, values, scope, weights, squares=policy not in IGNORE_SPREAD)
    if weights is None:
        weight, mean, variance = len(chosen), chosen.mean(), chosen.var()
    else:
        weights = weights.compress(scope)
        weight, mean = weights.sum(), np.average(chosen, weights=weights)
        variance = np.square(weights * (chosen - mean)).sum() / weight
    variance = max(variance, 1e-18)  # Rounding errors are no signal.
    return {s: Harm(signal, s, float(weight), float(mean), float(variance)) for s in (1, -1)}


def beam_search(layout: Layout, harm: Harm, policy: ScoringPolicy, width: int) -> list[Seed]:
    """Return the best extension of each rule that the beam visited, best first.

    The beam itself follows contrast with the scope's mean, whatever its sign: the way to a small
    regression leads through wider rules that are merely less improved than the rest.
    """
    space = layout.space
    most = harm.signal.most_rows
    seeds: list[Seed] = []
    beam: list[Rule] = [()]
    visited: set[frozenset[object]] = set()
    while beam:
        children: list[tuple[float, Rule]] = []
        for parent in beam:
            found = Extensions(layout, harm.signal, parent)
            if not len(found.sums):
                continue
            means = harm.sign * found.sums / found.weights
            share, spread = found.weights / harm.weight, np.ones(len(means))
            if policy not in IGNORE_SPREAD:
                spread = np.sqrt(np.maximum(found.squares / found.weights - means**2, 0))
            noise = harm.variance / found.weights

            cost = space.cost(parent) + space.penalty + found.extra_cost
            allowed = found.rows <= most
            net = np.where(allowed, harm.gain(found.sums, found.weights) - cost, -np.inf)
            effect = _discounted(means - harm.floor, cost * noise) * allowed
            score = policy(effect, share, spread)
            best = int(score.argmax() if effect.any() else net.argmax())
            if allowed[best]:
                seeds.append(Seed(float(score[best]), float(net[best]), found.extended(best)))

            if len(parent) + 1 < space.max_depth:
                effect = _discounted(means - harm.sign * harm.mean, found.extra_cost * noise)
                score = policy(effect, share, spread)
                if not parent and np.max(effect**2 / noise) < space.penalty:
                    width = -(-width // 3)  # No single term stands out, so few leads are worth it.
                # A strong parent must not fill the beam with its own children.
                leaders = found.leaders(score, -(-width // 3) if parent else width)
                children += [(score[i], found.extended(i)) for i in leaders if score[i] > 0]
        beam = []
        for _, rule in sorted(children, key=lambda child: -child[0]):
            if len(beam) < width and len(rule) < space.max_depth and frozenset(rule) not in visited:
                visited.add(frozenset(rule))
                beam.append(rule)
    return sorted(seeds, key=lambda seed: (-seed.score, -seed.net))


def _discounted(effect: Floats, chance: Floats) -> Floats:
    """Return effects less what picking the best of many gives by chance, in squares."""
    return np.asarray(np.sqrt(np.maximum(np.maximum(effect, 0) ** 2 - chance, 0)))


def best_neighbour(layout: Layout, signal: Signal, gain: Gain, rule: Rule) -> Rule:
    """Return the best of the rule and all that drop, replace or add one term."""
    space = layout.space
    most = signal.most_rows
    bases = [without(rule, term) for term in rule] + [rule] * (len(rule) < space.max_depth)
    options: list[tuple[float, Rule]] = []
    for base in bases:
        found = Extensions(layout, signal, base)
        net = gain(found.sums, found.weights) - found.extra_cost - space.cost(base) - space.penalty
        net[found.rows > most] = -np.inf
        options += [(net[i], found.extended(i)) for i in found.leaders(net, 1)]
    for kept in (rule, *bases):
        total = signal.total(kept)
        if kept == rule or (kept and space.fewest <= total[-1].imag <= most):
            net = gain(total[0].real, total[0].imag) - space.cost(kept)
            options.append((float(net) + 0.01 * (kept == rule), kept))  # Ties change nothing.
    return max(options, key=lambda option: option[0])[1]
