"""From conditions to regions with their figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import accumulate, pairwise
from typing import Self

import numpy as np

from ..metrics.rows import MULTICLASS
from ..metrics.table import on_slice
from ..rules.conditions import Condition, Conditions, bind, column_of, select
from ..rules.expressions import clauses
from ..stats.arrays import Ints
from .confined import on_own_units
from .measurable import Measurable, Measure, Members, Part
from .result import Confusion, Origin, RegionResult, Step, measured_region
from .sample import Sample

_MOST_CONFUSIONS = 5


@dataclass(frozen=True)
class RegionDescriber:
    """Measures regions on `sample`, and notes their size and delta on `discovery_rows`."""

    sample: Measurable
    discovery_rows: Ints | None = None

    def bound(self, conditions: Conditions) -> Conditions:
        """Return a user's conditions with the types of their columns."""
        return tuple(bind(c, column_of(c, self.sample.scored.table)) for c in conditions)

    def under(self, metric: str) -> Self:
        """Return what measures the same rows in another metric."""
        return replace(self, sample=self.sample.with_metric(metric))

    def explored(self, conditions: Conditions) -> RegionResult:
        """Return a region of the user's own, which gets no p-value."""
        return self.in_full([self.bound(conditions)], "exploratory")[0]

    def in_full(
        self,
        rules: Sequence[Conditions],
        origin: Origin,
        masks: Sequence[Members] | None = None,
    ) -> list[RegionResult]:
        """Return regions with bootstrap intervals, contrasts and trees.

        Discovered regions and segments also get p-values. `masks` replace the rules' own rows.
        """
        sample, resampler = self.sample, self.sample.resampler
        sample.expect(map(prefixes, rules))
        parts = sample.each(sample.part, masks or map(sample.members, rules))
        tallies = [part.tally for part in parts]
        some = [part for part in parts if 0 < part.tally.rows < len(sample)]
        is_tested = origin in ("discovered", "segment")
        means, tested, contrasts = resampler.together(
            means=() if is_tested else tallies,
            tests=tallies if is_tested else (),
            statistics=sample.each(sample.contrast, some),
        )
        tests = list(tested)
        effects = [*means, *(test.effect for test in tests)]

        def described(index: int) -> RegionResult:
            rule, part = rules[index], parts[index]
            region = self.region(rule, origin, sample.measure(part, effects[index]))
            return replace(region, confusions=self._confusions(part))

        regions = [
            replace(region, contrast=next(contrasts) if 0 < tally.rows < len(sample) else None)
            for region, tally in zip(
                sample.each(described, range(len(rules))), tallies, strict=True
            )
        ]
        for i, test in enumerate(tests):
            regions[i] = replace(regions[i], p_value=test.p_value, test_method=test.method)
        return self._with_trees(regions)

    def with_metrics(self, region: RegionResult) -> RegionResult:
        """Return a region with the task's main metrics on its rows."""
        sample, metrics = self.sample, self.sample.slice_metrics()
        if not region.validation_support or region.validation_delta is None:
            return region
        totals = sample.totals(sample.members(region.conditions), metrics)
        rows = {metric.name: on_slice(metric, totals) for metric in metrics}
        if (own := sample.scored.metric).name in rows:
            rows[own.name] = replace(rows[own.name], difference=own.figure_change(region.effect))
        return replace(region, metrics=rows)

    def briefly(self, rules: Sequence[Conditions], origin: Origin) -> list[RegionResult]:
        """Return regions with their figures and intervals, and nothing more."""
        measures = self.sample.measures(map(self.sample.members, rules))
        return [self.region(rule, origin, m) for rule, m in zip(rules, measures, strict=True)]

    def again(self, parts: Sequence[RegionResult]) -> tuple[RegionResult, ...]:
        """Return hot spots or alternatives that were measured in another metric, in this one."""
        measures = self.sample.measures(self.sample.members(part.conditions) for part in parts)
        return tuple(
            replace(self.region(part.conditions, part.origin, measure), overlap=part.overlap)
            for part, measure in zip(parts, measures, strict=True)
        )

    def region(self, conditions: Conditions, origin: Origin, measure: Measure) -> RegionResult:
        """Return a measured region, with its figures on the discovery rows."""
        region = measured_region(conditions, origin, measure, self.sample.scored.spec.metric)
        if self.discovery_rows is None:
            return region
        scored, rows = self.sample.scored, self.discovery_rows
        if conditions:
            rows = rows.compress(select(conditions, scored.table)[rows])
        return replace(
            region,
            discovery_support=len(rows),
            discovery_fraction=len(rows) / len(self.discovery_rows),
            discovery_delta=scored.mean_delta(rows) if conditions else self._discovery_delta,
        )

    @cached_property
    def _discovery_delta(self) -> float | None:
        rows = self.discovery_rows
        return None if rows is None else self.sample.scored.mean_delta(rows)

    def _with_trees(self, regions: list[RegionResult]) -> list[RegionResult]:
        members, paths = cache(self.sample.members), [prefixes(r.conditions) for r in regions]
        inner = {rule: members(rule) for path in paths for rule in path[:-1]}
        outer = {
            rule: members(parent) & ~members(rule)
            for path in paths
            for parent, rule in pairwise([(), *path])
        }
        measures = self.sample.measures([*inner.values(), *outer.values()])
        kept = dict(zip(inner, measures[: len(inner)], strict=True))
        shut_out = dict(zip(outer, measures[len(inner) :], strict=True))

        def tree(region: RegionResult, path: list[Conditions]) -> tuple[Step, ...]:
            # A range's two ends are read together, so the last step may reorder the conditions.
            own = kept | dict.fromkeys(path[-1:], region.validation)
            return tuple(Step(rule, own[rule], shut_out[rule]) for rule in path)

        return [replace(r, tree=tree(r, path)) for r, path in zip(regions, paths, strict=True)]

    def _confusions(self, part: Part) -> tuple[Confusion, ...]:
        """Return the confusions between classes that grew most among a part's rows."""
        scored, labels = self.sample.scored, self.sample.scored.spec.labels
        if scored.spec.task != MULTICLASS or labels is None or not scored.pair.labelled:
            return ()
        count = len(labels)
        before, after = self.sample.confusions(part)
        growth = after - before
        growth[:: count + 1] = 0
        return tuple(
            Confusion(
                labels[cell // count], labels[cell % count], int(before[cell]), int(after[cell])
            )
            for cell in np.argsort(-growth, kind="stable")[:_MOST_CONFUSIONS]
            if growth[cell] > 0
        )


@dataclass(frozen=True)
class Describer(RegionDescriber):
    """Describes regions of rows in memory, which can also be listed and profiled.

    Where they are only a sample of a table in an engine, `table` measures all its rows, and
    `close_ups` holds those of each finding that the sample hardly shows.
    """

    sample: Sample
    table: Measurable | None = None
    close_ups: Mapping[frozenset[Condition], Sample] = field(default_factory=dict)

    def listing(self, conditions: Conditions) -> Describer:
        """Return what holds the most of a region's rows."""
        own = self.close_ups.get(frozenset(conditions))
        return self if own is None else Describer(own.with_metric(self.sample.scored.spec.metric))

    def explored(self, conditions: Conditions) -> RegionResult:
        """Groups or times that the validation rows cannot judge are measured on all rows."""
        rule, sample = self.bound(conditions), self.sample
        if on_own_units(sample, rule) is sample:
            return super().explored(rule)
        return Describer(on_own_units(sample.whole(), rule)).in_full([rule], "exploratory")[0]


def prefixes(conditions: Conditions) -> list[Conditions]:
    """Return a rule's first clause, its first two, and so on to the whole rule."""
    return list(accumulate(clauses(conditions)))
