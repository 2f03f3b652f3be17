"""From the hottest part of a cause to all of it: the widest rule whose parts are all harmed."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..stats.arrays import Floats, Mask, count
from .binning import BINS, MISSING
from .evidence import Evidence
from .terms import Rule, Space, Term, swapped, without

CLEAR = 3.5  # The z-score of clear harm.
_LIKELY, _CLEARLY_MOVED = 1.5, 5.0
_MOSTLY, _GAPS, _SLIVER, _TRIFLE = 0.8, 0.3, 0.25, 0.1  # Shares of a rule's rows.
_MOVED = 0.25  # On a log scale: predictions moved a quarter further than those of like rows.
# Shares of the finding's own movement, or of its harm for the size of its losses.
_SAME_MOVEMENT, _SOME_HARM, _SAME_HARM = 0.5, 0.3, 0.5


@dataclass(frozen=True)
class Widener:
    """Widens rules in the direction `sign`. Earlier causes explain the `settled` rows."""

    space: Space
    evidence: Evidence
    sign: int
    scope: Mask
    settled: Mask

    @cached_property
    def harm(self) -> Floats:
        return self.sign * self.evidence.clipped(self._open)

    @cached_property
    def softened(self) -> Floats:
        return self.sign * self.evidence.softened

    @cached_property
    def _open(self) -> Mask:
        return self.scope & ~self.settled

    def widened(self, rule: Rule, rivals: Sequence[Rule]) -> Rule:
        """Return the rule of a piece's whole cause, or no terms if that cause is everywhere.

        Rows of `rivals` may be harmed by other causes, and count only if the wider rule holds them.
        """
        others = [self.space.mask(rival) & self._open for rival in rivals]
        while rule and (wider := self._step(rule, others)) is not None:
            rule = wider
        return rule

    def _step(self, rule: Rule, others: Sequence[Mask]) -> Rule | None:
        """Return the rule with one term dropped or loosened, if the rows let in are harmed."""
        inside = self.space.mask(rule) & self._open
        for moves in (self._drops, self._loosenings):
            options = []
            for term, wider in moves(rule, inside):
                mask = self.space.mask(wider)
                if not wider or mask.mean() > self.space.largest_share:
                    if self._is_everywhere(term, inside, others):
                        return ()
                elif self._belongs(term, len(wider) < len(rule), mask & self._open, inside, others):
                    gained = mask & self._open & ~inside
                    options.append((self.evidence.mean(self.softened, gained), wider))
            if options:
                return max(options)[1]
        return None

    def _drops(self, rule: Rule, inside: Mask) -> Iterator[tuple[Term, Rule]]:
        return ((term, without(rule, term)) for term in rule)

    def _loosenings(self, rule: Rule, inside: Mask) -> Iterator[tuple[Term, Rule]]:
        for term in rule:
            shut_out = self.space.mask(without(rule, term)) & self._open & ~inside
            for looser in self._looser(term, shut_out):
                yield term, swapped(rule, term, looser)

    def _looser(self, term: Term, shut_out: Mask) -> Iterator[Term]:
        """Yield the term with the shut-out bins let in that look most harmed."""
        feature = self.space.features[term.feature]
        rows = np.flatnonzero(shut_out)
        codes, harm = feature.codes.take(rows), self.softened.take(rows)
        counts, sums, squares = (np.bincount(codes, v, BINS) for v in (None, harm, harm**2))
        if term.operator in ("<=", ">"):
            cut = term.bins[0]
            onward = np.arange(cut + 1, feature.size - 1)
            if term.operator == ">":
                onward = np.arange(cut, 0, -1)
            z = _z(np.cumsum(sums[onward]), np.cumsum(squares[onward]))
            if len(z) and z.max() > _LIKELY:
                yield term._replace(bins=(int(onward[z.argmax()]) - (term.operator == ">"),))
        elif term.bins != (MISSING,):
            levels = np.array([b for b in feature.points if counts[b]], np.intp)
            z = _z(sums[levels], squares[levels])
            admitted = np.flatnonzero(term.admits()[: feature.size]).tolist()
            for level in levels[np.argsort(-z, kind="stable")[: min(3, np.sum(z > _LIKELY))]]:
                yield self.space.level_term(term.feature, [*admitted, int(level)])

    def _belongs(
        self, term: Term, dropped: bool, wider: Mask, inside: Mask, others: Sequence[Mask]
    ) -> bool:
        """Return whether the rows that a wider rule lets in belong to the same cause."""
        gained, claimed = wider & ~inside, _union(others, inside)
        kin = _union([mask for mask in others if _inside(mask, wider)], inside)
        size, new = count(wider), count(gained)
        left = count(wider & ~kin)
        if dropped and (new < _TRIFLE * size or left < min(_GAPS * size, new / 2)):
            return True
        sliver, own = dropped and new < _SLIVER * size, gained & (kin | ~claimed)
        tested = self._far_part(term, gained & ~claimed) if dropped and not sliver else own
        rest = self._open & ~wider & ~claimed
        control, z = self._control(term, tested, rest), self.evidence.z
        movement = self.evidence.movement
        there, usual, here = (self.evidence.mean(movement, m) for m in (tested, control, inside))
        clarity = z(movement, tested, control)
        moved_alike = clarity > _CLEARLY_MOVED and there - usual > _SAME_MOVEMENT * abs(
            here - usual
        )
        if moved_alike or (dropped and clarity > CLEAR and there - usual > _MOVED):
            # A sliver is not worth a term, unless it goes the other way.
            needed = -math.inf if sliver else _LIKELY if moved_alike else CLEAR
            harmed = self._harmed(own, self._control(term, own, rest))
            return harmed > needed and z(self.softened, tested) > (-CLEAR if sliver else -_LIKELY)
        return self._harmed(tested, control) > CLEAR and self._as_harmed(tested, inside, _SOME_HARM)

    def _harmed(self, rows: Mask, control: Mask) -> float:
        """Return the z-score by which rows are worse than zero, and than the control."""
        z = self.evidence.z
        return max(min(z(v, rows, control), z(v, rows)) for v in (self.harm, self.softened))

    def _control(self, term: Term, tested: Mask, rest: Mask) -> Mask:
        """Return the rows to compare with: those that differ only in the other terms, if any do."""
        codes = self.space.features[term.feature].codes
        alike = rest & (np.bincount(codes.compress(tested), minlength=BINS) > 0).take(codes)
        return rest if 2 * count(alike) < min(count(tested), 200) else alike

    def _as_harmed(self, rows: Mask, inside: Mask, share: float) -> bool:
        """Return whether rows have this `share` of the finding's harm, for their losses' size."""
        there, here = (
            self.evidence.mean(self.harm, mask)
            / (self.evidence.mean(self.evidence.level, mask) or 1)
            for mask in (rows, inside)
        )
        return there >= share * here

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
            harm = self.softened.compress(shut_out)
            z = _z(np.bincount(chosen, harm, BINS), np.bincount(chosen, harm**2, BINS))
            order = np.lexsort((np.arange(BINS), np.where(z > CLEAR - 1, z, 0)))
        far = np.zeros(BINS, bool)
        far[order] = np.cumsum(counts[order]) - counts[order] < counts[order].sum() / 2
        if term.operator not in ("<=", ">"):
            far |= z <= CLEAR - 1
        return shut_out & far.take(codes)

    def _is_everywhere(self, term: Term, inside: Mask, others: Sequence[Mask]) -> bool:
        """Return whether the rest is harmed as the rule's rows are, for the size of its losses."""
        rest = self._far_part(term, self._open & ~_union(others, inside))
        return self.evidence.z(self.harm, rest) > CLEAR and self._as_harmed(
            rest, inside, _SAME_HARM
        )


def _z(sums: np.ndarray, squares: np.ndarray) -> Floats:
    return np.asarray(sums / np.sqrt(squares + 1e-18))


def _inside(part: Mask, whole: Mask) -> bool:
    return bool(count(part & whole) >= _MOSTLY * count(part))


def _union(masks: Sequence[Mask], start: Mask) -> Mask:
    union = start.copy()
    for mask in masks:
        union |= mask
    return union
