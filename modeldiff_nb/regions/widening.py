"""From the hottest part of a cause to all of it: the widest rule whose parts are all harmed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..stats.arrays import Floats, Mask
from .binning import BINS, MISSING
from .evidence import Evidence
from .rules import Rule, Space, Term, without

CLEAR = 3.5  # The z-score of clear harm.
_LIKELY, _CLEARLY_MOVED = 1.5, 5.0  # Likely harm is enough where predictions clearly moved too.
_MOSTLY, _SLIVER = 0.8, 0.15
_SAME_HARM = 0.5  # Rows this harmed, next to the finding and for their loss, share its cause.


@dataclass(frozen=True)
class Widener:
    """Widens rules in one direction. `harm` is the deltas, positive in that direction."""

    space: Space
    evidence: Evidence
    harm: Floats
    scope: Mask

    def widen_all(self, pieces: Sequence[Rule]) -> list[Rule]:
        """Return one rule for each cause among `pieces`. A cause that is everywhere has none."""
        rules = dict(enumerate(pieces))
        masks = {i: self.space.mask(rule) & self.scope for i, rule in rules.items()}
        everywhere = set()
        for i in range(len(pieces)):
            if i not in rules:
                continue
            others = [mask for j, mask in masks.items() if j != i]
            rule = rules[i]
            while rule and (wider := self._step(rule, others)) is not None:
                rule = wider
            if not rule:
                everywhere.add(i)
                continue
            rules[i], masks[i] = rule, self.space.mask(rule) & self.scope
            for j in [j for j in rules if j != i and _inside(masks[j], masks[i])]:
                del rules[j], masks[j]
        return [rule for i, rule in rules.items() if i not in everywhere]

    def _step(self, rule: Rule, others: Sequence[Mask]) -> Rule | None:
        """Return the rule with one term dropped or loosened, if the rows let in are harmed."""
        inside = self.space.mask(rule) & self.scope
        most = self.space.largest_share * self.space.n
        for term, looser in self._moves(rule, inside):
            wider = tuple(looser if t == term else t for t in rule if looser or t != term)
            mask = self.space.mask(wider) & self.scope  # type: ignore[arg-type]
            if np.count_nonzero(mask) > most or not wider:
                if self._is_everywhere(term, inside, others):
                    return ()
            elif self._is_harmed(rule, term, looser, mask, inside, others):
                return wider  # type: ignore[return-value]
        return None

    def _moves(self, rule: Rule, inside: Mask) -> Iterator[tuple[Term, Term | None]]:
        for term in reversed(rule):
            yield term, None
        for term in rule:
            shut_out = self.space.mask(without(rule, term)) & self.scope & ~inside
            for looser in self._looser(term, shut_out, inside):
                yield term, looser

    def _looser(self, term: Term, shut_out: Mask, inside: Mask) -> Iterator[Term]:
        """Yield the term with the shut-out bins let in that look most harmed."""
        feature = self.space.features[term.feature]
        rows = np.flatnonzero(shut_out)
        codes, harm = feature.codes.take(rows), self.harm.take(rows)
        counts, sums, squares = (np.bincount(codes, v, BINS) for v in (None, harm, harm**2))
        if term.operator in ("<=", ">"):
            cut = term.bins[0]
            onward = np.arange(cut + 1, feature.size - 1)
            if term.operator == ">":
                onward = np.arange(cut, 0, -1)
            z = self._bin_z(*(np.cumsum(by_bin[onward]) for by_bin in (counts, sums, squares)))
            if len(z) and z.max() > _LIKELY:
                yield term._replace(bins=(int(onward[z.argmax()]) - (term.operator == ">"),))
        elif term.bins != (MISSING,):
            levels = np.array([b for b in feature.points if counts[b]], np.intp)
            z = self._bin_z(counts[levels], sums[levels], squares[levels])
            admitted = np.flatnonzero(term.admits()[: feature.size]).tolist()
            for level in levels[np.argsort(-z, kind="stable")[: min(3, np.sum(z > _LIKELY))]]:
                yield self.space.level_term(term.feature, [*admitted, int(level)])

    def _bin_z(self, counts: Floats, sums: Floats, squares: Floats) -> Floats:
        return sums / np.sqrt(squares + 1e-18)

    def _is_harmed(
        self,
        rule: Rule,
        term: Term,
        looser: Term | None,
        wider: Mask,
        inside: Mask,
        others: Sequence[Mask],
    ) -> bool:
        """Return whether the rows that a wider rule lets in belong to the same cause."""
        gained = wider & ~inside
        kin = _union([mask for mask in others if _inside(mask, wider)], inside)
        claimed = _union(others, inside)
        unexplained = gained & ~claimed
        few_left = np.count_nonzero(wider & ~kin) < _SLIVER * np.count_nonzero(wider)
        if few_left and 2 * np.count_nonzero(gained & kin) > np.count_nonzero(gained):
            return True
        tested = unexplained if looser else self._far_part(term, unexplained)
        # Compare with rows that differ only in the other terms, where there are any.
        codes = self.space.features[term.feature].codes
        alike = (np.bincount(codes.compress(tested), minlength=BINS) > 0).take(codes)
        rest = self.scope & ~wider & ~claimed
        control = rest & alike
        if 2 * np.count_nonzero(control) < min(np.count_nonzero(tested), 200):
            control = rest
        z = self.evidence.z
        harmed = z(self.harm, tested, control)
        if harmed < _LIKELY or (harmed := min(harmed, z(self.harm, tested))) < _LIKELY:
            return False
        return harmed > CLEAR or z(self.evidence.movement, tested, control) > _CLEARLY_MOVED

    def _far_part(self, term: Term, shut_out: Mask) -> Mask:
        """Return the half of the shut-out rows that is least like those let in.

        If even they are harmed, the term is needless, not merely too tight.
        """
        codes = self.space.features[term.feature].codes
        chosen = codes.compress(shut_out)
        counts = np.bincount(chosen, minlength=BINS)
        if term.operator in ("<=", ">"):
            order = np.arange(MISSING)[:: 1 if term.operator == ">" else -1]
        else:
            harm = self.harm.compress(shut_out)
            z = self._bin_z(
                counts, np.bincount(chosen, harm, BINS), np.bincount(chosen, harm**2, BINS)
            )
            order = np.lexsort((np.arange(BINS), np.where(z > CLEAR - 1, z, 0)))
        far = np.zeros(BINS, bool)
        far[order] = np.cumsum(counts[order]) - counts[order] < counts[order].sum() / 2
        if term.operator not in ("<=", ">"):
            far |= z <= CLEAR - 1
        return shut_out & far.take(codes)

    def _is_everywhere(self, term: Term, inside: Mask, others: Sequence[Mask]) -> bool:
        """Return whether the rest is harmed as the rule's rows are, for the size of its losses."""
        rest = self._far_part(term, self.scope & ~_union(others, inside))
        if self.evidence.z(self.harm, rest) < CLEAR:
            return False
        there, here = (
            self.evidence.mean(self.harm, mask) / self.evidence.mean(self.evidence.level, mask)
            for mask in (rest, inside)
        )
        return there >= _SAME_HARM * here


def _inside(part: Mask, whole: Mask) -> bool:
    return bool(np.count_nonzero(part & whole) >= _MOSTLY * np.count_nonzero(part))


def _union(masks: Sequence[Mask], start: Mask) -> Mask:
    union = start.copy()
    for mask in masks:
        union |= mask
    return union
