"""Everything that is decided on the discovery rows. After this the rules are frozen."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from scipy.special import logit, ndtri

from ..data.losses import BINARY, MULTICLASS
from ..data.predictions import Scored
from ..rules.conditions import Conditions, select
from ..stats.arrays import Floats, Ints, Mask, count, stream
from .beam import measure_harm
from .binning import Feature, bin_column
from .causes import CauseFinder
from .config import FEWEST_REGION_ROWS, ModelDiffConfig
from .evidence import Evidence, gather
from .histograms import Extensions, Layout, Signal
from .scoring import balanced
from .terms import Rule, Space, jaccard
from .thresholds import conditions_of

_GRID_SAMPLE = 20_000  # Enough rows to place 255 bins; every row is then counted in them.
_HOTTER = 1.25
_MOST_HOT_SPOTS, _MOST_ALTERNATIVES = 2, 3


@dataclass(frozen=True, eq=False)
class Proposal:
    """A frozen rule that awaits validation. Sign 1 is a regression, and -1 an improvement.

    Cross-validation names the `held_out` rows to judge it on, and the `least_p` it may claim.
    """

    sign: int
    conditions: Conditions
    hot_spots: tuple[Conditions, ...] = ()
    alternatives: tuple[Conditions, ...] = ()
    rule: Rule = ()
    held_out: Mask | None = None
    least_p: float = 0.0


@dataclass(frozen=True)
class Discovery:
    """The discovery rows in bins, ready to be searched whole or in subsamples."""

    scored: Scored
    rows: Ints
    config: ModelDiffConfig
    layout: Layout
    evidence: Evidence
    skipped: dict[str, str]

    @property
    def space(self) -> Space:
        return self.layout.space

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The columns that are searched."""
        return tuple(feature.column.name for feature in self.space.features)

    @property
    def smallest_region(self) -> int:
        """The fewest discovery rows that a region may hold."""
        return self.space.fewest

    def detectable(self, share: float, standard_error: float, validation_rows: int) -> float | None:
        """Return the least mean delta that is found and confirmed four times in five.

        That is for a region of one condition that holds `share` of the rows, and None if regions
        so small are not searched. `standard_error` is that of all validation rows' mean delta.
        """
        if share * self.space.n < self.smallest_region:
            return None
        power, confirmed = ndtri(0.8), ndtri(1 - self.config.significance_level / 2)
        on_discovery = standard_error * math.sqrt(validation_rows / self.space.n)
        to_find = on_discovery * (math.sqrt(self.space.penalty) + power)
        return float(max(to_find, standard_error * (confirmed + power)) / math.sqrt(share))

    def search(self, on_search: Callable[[], object]) -> list[Proposal]:
        """Return what all the discovery rows propose."""
        return self.proposals(self.rules(np.ones(self.space.n, bool), on_search))

    def rules(self, scope: Mask, on_search: Callable[[], object]) -> list[tuple[int, Rule]]:
        """Return each cause's sign and rule among the rows in `scope`."""
        found = CauseFinder(self.layout, self.evidence, self.config, scope, on_search).find()
        return [(sign, rule) for sign in (1, -1) for rule in found[sign]]

    def conditions(self, rule: Rule, scope: Mask) -> Conditions:
        """Return a rule as conditions, with its thresholds made sharp on the rows in `scope`."""
        if self.config.quantiles is None and any(t.operator in ("<=", ">") for t in rule):
            likeness = self.evidence.likeness(self.space.mask(rule), scope)
            sharp = conditions_of(self.space, rule, self.rows, scope, likeness)
            if self._fits(self.members(sharp)):
                return sharp
        return conditions_of(self.space, rule, self.rows, scope, None)

    def members(self, conditions: Conditions) -> Mask:
        """Return whether each discovery row meets the conditions."""
        return select(conditions, self.scored.table).take(self.rows)

    def proposals(self, rules: list[tuple[int, Rule]]) -> list[Proposal]:
        """Return the rules, less near-copies, then "all rows" for each direction."""
        everything = np.ones(self.space.n, bool)
        proposals, catch_alls = [], []
        every_mask = {rule: self.space.mask(rule) for _, rule in rules}
        rest = everything & ~np.any(list(every_mask.values()), axis=0)
        for sign in (1, -1):
            kept: list[Mask] = []
            masks = [(rule, every_mask[rule]) for found, rule in rules if found == sign]
            for rule, mask in masks:
                copy = any(jaccard(mask, other) > self.config.jaccard_threshold for other in kept)
                if copy or not self._fits(mask) or len(kept) == self.config.max_regions:
                    continue
                others = np.any([other for _, other in masks if other is not mask], axis=0)
                kept.append(mask)
                conditions = self.conditions(rule, mask | ~others)
                hot_spots = tuple(self._hot_spots(sign, conditions, mask & ~others))
                alternatives = self._alternatives(rule)
                proposals.append(Proposal(sign, conditions, hot_spots, alternatives, rule))
            catch_alls.append(Proposal(sign, (), tuple(self._hot_spots(sign, (), rest))))
        return proposals + catch_alls

    def _fits(self, mask: Mask) -> bool:
        space = self.space
        return bool(space.fewest <= count(mask) <= space.largest_share * space.n)

    def _hot_spots(self, sign: int, conditions: Conditions, inside: Mask) -> Iterator[Conditions]:
        """Yield the parts of a region, each one condition narrower, that are much worse than it."""
        mean = sign * self.evidence.mean(self.evidence.delta, inside)
        if mean <= 0 or not self.space.features:
            return
        fewest = max(FEWEST_REGION_ROWS, count(inside) // 20)
        space = self.space.with_limits(fewest, 1, 1)
        layout, values = Layout(space), self.evidence.clipped(inside)
        for _ in range(_MOST_HOT_SPOTS):
            harm = measure_harm(layout, self.evidence, values, inside, balanced)[sign]
            found = Extensions(layout, harm.signal, ())
            hot = sign * found.sums > _HOTTER * mean * found.weights
            net = hot * harm.gain(found.sums, found.weights) - found.extra_cost
            if not hot.any() or net.max() < 1.5 * space.penalty:
                return
            rule = found.extended(int(net.argmax()))
            spot = space.mask(rule)
            if sign * self.evidence.z(values, inside & spot, inside & ~spot) < space.penalty**0.5:
                return
            likeness = None if self.config.quantiles else self.evidence.likeness(spot, inside)
            (added,) = conditions_of(space, rule, self.rows, inside, likeness)
            superseded = (added.feature, added.operator if added.operator != "not_in" else "")
            yield (*(c for c in conditions if (c.feature, c.operator) != superseded), added)
            inside = inside & ~spot

    def _alternatives(self, rule: Rule) -> tuple[Conditions, ...]:
        """Return rules that pick nearly the same rows with one term on another feature."""
        inside, everything = self.space.mask(rule), np.ones(self.space.n, bool)
        signal = Signal(self.space, inside.astype(np.float64), everything)
        size, used = count(inside), [term.feature for term in rule]
        stand_ins: dict[int, tuple[float, Rule]] = {}
        for feature in dict.fromkeys(used):
            base = tuple(term for term in rule if term.feature != feature)
            found = Extensions(self.layout, signal, base)
            overlap = found.sums / (size + found.weights - found.sums)
            # A stand-in must do the work of the term it replaces, not ride on the others.
            unaided = size / signal.total(base)[0].imag
            overlap[np.isin(found.features, used) | (found.extra_cost > self.space.penalty)] = 0
            for best in found.leaders(overlap, 2 * _MOST_ALTERNATIVES):
                if overlap[best] > max(self.config.jaccard_threshold, (1 + unaided) / 2):
                    stand_ins.setdefault(
                        found.features[best], (overlap[best], found.extended(best))
                    )
        ranked = sorted(stand_ins.values(), key=lambda stand_in: -stand_in[0])[:_MOST_ALTERNATIVES]
        likeness = None if self.config.quantiles else np.where(inside, 1.0, -1.0)
        return tuple(
            conditions_of(self.space, r, self.rows, everything, likeness) for _, r in ranked
        )


def prepare(scored: Scored, rows: Ints, config: ModelDiffConfig, pool: Executor) -> Discovery:
    """Bin the discovery `rows`. Nothing from here on reads any other row."""
    weights = None
    if scored.weights is not None:
        rows = rows[scored.weights[rows] > 0]
        if not len(rows):
            raise ValueError("sample_weight is zero in every discovery row. Use another split.")
        weights = scored.weights[rows] / scored.weights[rows].mean()
    n, seed = len(rows), config.random_state
    sample = (
        np.arange(n) if n <= _GRID_SAMPLE else stream(seed, "grid").integers(0, n, _GRID_SAMPLE)
    )
    columns = [scored.table[name] for name in scored.table.names]
    binning = pool.map(lambda column: bin_column(column, rows, sample, config), columns)
    dependent = not scored.dependence.independent
    units = scored.dependence.units(scored.delta, seed, rows).index if dependent else None
    before, after = scored.baseline_loss.take(rows), scored.candidate_loss.take(rows)
    evidence = gather(before, after, _shift(scored, rows), weights, units, sample)

    binned = dict(zip(scored.table.names, binning, strict=True))
    features = [feature for feature in binned.values() if isinstance(feature, Feature)]
    skipped = {name: reason for name, reason in binned.items() if isinstance(reason, str)}
    by_share = max(FEWEST_REGION_ROWS, math.ceil(config.min_region_fraction * n))
    fewest = config.min_region_size or by_share
    space = Space(features, n, fewest, config.max_region_fraction, config.max_depth)
    return Discovery(scored, rows, config, Layout(space), evidence, skipped)


def _shift(scored: Scored, rows: Ints) -> Floats:
    """Return how each prediction moved: in log-odds for two classes, and how far for more."""
    before, after = scored.baseline.take(rows, axis=0), scored.candidate.take(rows, axis=0)
    if scored.spec.task == BINARY:
        before, after = (logit(np.clip(p, 1e-9, 1 - 1e-9)) for p in (before, after))
    return np.abs(after - before).sum(axis=1) if scored.spec.task == MULTICLASS else after - before
