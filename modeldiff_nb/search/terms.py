"""Rules over bins: the search's own form of a region."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from ..stats.arrays import Floats, Mask, count
from .binning import BINS, MISSING, Feature


class Term(NamedTuple):
    """One condition on a feature's bins: `<=` or `>` one bin, or `in` or `not_in` several.

    Missing values are `in` the bin MISSING, and present ones `not_in` it.
    """

    feature: int
    operator: str
    bins: tuple[int, ...]

    def admits(self) -> Mask:
        """Return whether each bin passes."""
        every = np.arange(BINS)
        if self.operator in ("<=", ">"):
            return np.asarray(
                ((every <= self.bins[0]) == (self.operator == "<=")) & (every != MISSING)
            )
        listed = np.zeros(BINS, bool)
        listed[list(self.bins)] = True
        return listed if self.operator == "in" else ~listed & (every != MISSING)


Rule = tuple[Term, ...]


def without(rule: Rule, term: Term) -> Rule:
    """Return the rule less one term."""
    return tuple(other for other in rule if other != term)


def swapped(rule: Rule, old: Term, new: Term) -> Rule:
    """Return the rule with one term in the place of another."""
    return tuple(new if term == old else term for term in rule)


def jaccard(first: Mask, second: Mask) -> float:
    """Return the rows in both as a share of the rows in either."""
    return float(count(first & second) / max(count(first | second), 1))


def set_cost(chosen: Floats | int, levels: int) -> Floats:
    """Return what picking several of many levels adds to a term's cost, over picking one."""
    ways = gammaln(levels + 1) - gammaln(chosen + 1) - gammaln(np.maximum(levels - chosen, 0) + 1)
    return np.asarray(np.maximum(2 * (ways - math.log(max(levels, 20))), 0))


@dataclass(frozen=True)
class Space:
    """The rules that can be made: binned features over `n` rows, and the limits on a rule."""

    features: Sequence[Feature]
    n: int
    fewest: int
    largest_share: float
    max_depth: int

    @cached_property
    def penalty(self) -> float:
        """The squared z-score that the best of all single terms reaches by chance."""
        return 2 * math.log(20 * max(len(self.features), 2))

    @cached_property
    def paired_codes(self) -> list[NDArray[np.uint16]]:
        """The codes of features 0 and 1 as one number a row, those of 2 and 3, and so on."""
        pairs = zip(self.features[::2], self.features[1::2], strict=False)
        return [
            (first.codes.astype(np.uint16) << 8 | second.codes).view(np.uint16)
            for first, second in pairs
        ]

    def with_limits(self, fewest: int, largest_share: float, max_depth: int) -> Space:
        """Return the same features under other limits, without pairing their codes again."""
        other = copy.copy(self)
        vars(other).update(fewest=fewest, largest_share=largest_share, max_depth=max_depth)
        return other

    def cost(self, rule: Rule) -> float:
        """Return how much squared z-score a rule must earn to be worth its terms."""
        sets = [term for term in rule if len(term.bins) > 1]
        extra = sum(set_cost(len(t.bins), self.features[t.feature].size) for t in sets)
        return self.penalty * len(rule) + float(extra)

    def holds(self, term: Term, codes: np.ndarray | None = None) -> Mask:
        """Return whether each row passes, or each of the given codes of the term's feature."""
        codes = self.features[term.feature].codes if codes is None else codes
        first = term.bins[0]
        if len(term.bins) > 1:
            return term.admits().take(codes)
        if term.operator == "<=":
            return codes <= first
        if term.operator == "in":
            return np.equal(codes, first)
        return np.asarray(
            (codes > first if term.operator == ">" else codes != first) & (codes != MISSING)
        )

    def mask(self, rule: Rule) -> Mask:
        """Return whether each row passes every term."""
        mask = np.ones(self.n, bool)
        for term in rule:
            mask &= self.holds(term)
        return mask

    def level_term(self, feature: int, bins: Iterable[int]) -> Term:
        """Return the shorter of `in` these bins and `not_in` the others, if both can be written."""
        binned = self.features[feature]
        inside = set(bins)
        outside = set(range(binned.size)) - inside
        if not outside:
            return Term(feature, "not_in", (MISSING,))
        nameable = [side <= binned.points.keys() for side in (inside, outside)]
        if not nameable[0] or (nameable[1] and len(outside) < len(inside)):
            return Term(feature, "not_in", tuple(sorted(outside)))
        return Term(feature, "in", tuple(sorted(inside)))
