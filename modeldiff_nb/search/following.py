"""From a seed to its cause's own rule, by following the predictions.

The losses find a cause, but they are noisy and favour its hottest part. How the predictions
moved marks its rows far more sharply. The losses still decide whether there is a finding.
"""

from __future__ import annotations

from ..stats.arrays import Mask
from .beam import hill_climb
from .constants import FOLLOWING_ROUNDS, KEPT_HARM, TRIFLE
from .histograms import Histograms
from .refinements import Limits
from .space import Rule, jaccard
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
