"""From a seed to its cause's own rule, by following the predictions.

The losses find a cause, but they are noisy and favour its hottest part. How the predictions
moved marks its rows far more sharply. The losses still decide whether there is a finding.
"""

from __future__ import annotations

import numpy as np

from ..stats.arrays import Mask
from .beam import hill_climb
from .constants import CLEAR, FOLLOWING_ROUNDS, KEPT_HARM, SEPARATE, TRIFLE
from .histograms import Histograms
from .refinements import Limits
from .space import Rule, Selector, jaccard, without
from .subgroups import SearchTask


def follow_predictions(
    task: SearchTask, sign: int, seed: Rule, scope: Mask, limits: Limits
) -> Rule:
    """Return the rule whose rows are most like the seed's, as far as it keeps the seed's harm.

    As in classification EM, two steps alternate: estimate the likelihood ratio from the rule's
    rows, and climb to the rule with the highest total log-likelihood ratio less its cost.
    """
    space, evidence = task.space, task.evidence
    rule, inside = seed, space.mask(seed) & scope
    core, core_harm = inside, sign * evidence.total(evidence.softened, inside)
    for _ in range(FOLLOWING_ROUNDS):
        ratios = Histograms(space, evidence.log_likelihood_ratio(inside, scope), scope)
        moved = hill_climb(task.catalogue, ratios, limits, rule)
        mask = space.mask(moved) & scope
        kept_harm = sign * evidence.total(evidence.softened, mask & core)
        if core_harm > 0 and kept_harm < KEPT_HARM * core_harm:
            break
        settled = jaccard(mask, inside) > 1 - TRIFLE
        rule, inside = moved, mask
        if settled:
            break
    return rule


def without_odd_levels(task: SearchTask, sign: int, rule: Rule, scope: Mask) -> Rule:
    """Take out of each list the levels with no harm, and those with a far worse cause."""
    for selector in rule:
        if selector.operator == "in" and len(selector.bins) > 1:
            others = task.space.mask(without(rule, selector)) & scope
            even = selector._replace(bins=_even_levels(task, sign, selector, others))
            narrower = tuple(even if own == selector else own for own in rule)
            if even.bins and task.fits(task.space.mask(narrower)):
                rule = narrower
    return rule


def _even_levels(task: SearchTask, sign: int, selector: Selector, others: Mask) -> tuple[int, ...]:
    evidence, codes = task.evidence, task.space.features[selector.feature].codes
    masks = [others & (codes == level) for level in selector.bins]
    harms = [sign * evidence.mean(evidence.delta, mask) for mask in masks]
    usual = np.median(np.repeat(harms, [np.count_nonzero(mask) for mask in masks]))
    kept = []
    for level, mask, harm in zip(selector.bins, masks, harms, strict=True):
        far_worse = harm > SEPARATE * usual > 0 and (
            sign * evidence.z(evidence.delta - sign * usual, mask) > CLEAR
        )
        if harm > 0 and not far_worse:
            kept.append(level)
    return tuple(kept)
