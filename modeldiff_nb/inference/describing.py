"""From conditions to regions with their figures."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..metrics.catalog import main_metrics
from ..metrics.rows import MULTICLASS
from ..rules.conditions import Conditions, bind, select
from ..rules.expressions import clauses
from ..stats.arrays import Ints, Mask
from .result import Confusion, Origin, RegionResult, Step, measured_region
from .sample import Measure, Sample

_MOST_CONFUSIONS = 5


@dataclass(frozen=True)
class Describer:
    """Measures regions on `sample`, and notes their size and delta on `discovery_rows`."""

    sample: Sample
    discovery_rows: Ints | None = None

    def bound(self, conditions: Conditions) -> Conditions:
        """Return a user's conditions with the types of their columns."""
        return tuple(bind(c, self.sample.scored.table[c.feature]) for c in conditions)

    def under(self, metric: str) -> Describer:
        """Return what measures the same rows in another metric."""
        return replace(self, sample=self.sample.with_metric(metric))

    def explored(self, conditions: Conditions) -> RegionResult:
        """Return a region of the user's own, which gets no p-value."""
        return self.in_full([self.bound(conditions)], "exploratory")[0]

    def in_full(
        self,
        rules: Sequence[Conditions],
        origin: Origin,
        masks: Sequence[Mask] | None = None,
    ) -> list[RegionResult]:
        """Return regions with bootstrap intervals, contrasts and trees.

        Discovered regions and segments also get p-values. `masks` replace the rules' own rows.
        """
        sample, resampler = self.sample, self.sample.resampler
        parts = [sample.part(mask) for mask in masks or map(sample.members, rules)]
        tallies = [part.tally for part in parts]
        tests = resampler.tests(tallies) if origin in ("discovered", "segment") else []
        effects = [test.effect for test in tests] or resampler.means(tallies)
        some = [part for part in parts if 0 < len(part.rows) < len(sample)]
        contrasts = iter(resampler.statistics([sample.contrast(part) for part in some]))
        regions = []
        for rule, part, effect in zip(rules, parts, effects, strict=True):
            region = self.region(rule, origin, sample.measure(part, effect))
            region = replace(
                region,
                contrast=next(contrasts) if 0 < len(part.rows) < len(sample) else None,
                confusions=self._confusions(sample.positions(part.rows)),
                tree=self._tree(rule, region.validation),
            )
            regions.append(region)
        for i, test in enumerate(tests):
            regions[i] = replace(regions[i], p_value=test.p_value, test_method=test.method)
        return regions

    def with_metrics(self, region: RegionResult) -> RegionResult:
        """Return a region with the task's main metrics on its rows."""
        scored, rows = self.sample.scored, np.flatnonzero(self.sample.members(region.conditions))
        if not len(rows) or region.validation_delta is None:
            return region
        totals = self.sample.totals_at(rows)
        metrics = main_metrics(scored.spec.task, scored.pair)
        return replace(region, metrics={metric.name: metric.on_slice(totals) for metric in metrics})

    def briefly(self, conditions: Conditions, origin: Origin) -> RegionResult:
        """Return a region with a t interval and nothing more."""
        sample = self.sample
        return self.region(
            conditions, origin, sample.measure(sample.part(sample.members(conditions)))
        )

    def region(self, conditions: Conditions, origin: Origin, measure: Measure) -> RegionResult:
        """Return a measured region, with its figures on the discovery rows."""
        region = measured_region(conditions, origin, measure, self.sample.scored.spec.metric)
        if self.discovery_rows is None:
            return region
        scored = self.sample.scored
        rows = self.discovery_rows.compress(select(conditions, scored.table)[self.discovery_rows])
        return replace(
            region,
            discovery_support=len(rows),
            discovery_fraction=len(rows) / len(self.discovery_rows),
            discovery_delta=scored.mean_delta(rows),
        )

    def _tree(self, conditions: Conditions, whole: Measure) -> tuple[Step, ...]:
        sample, steps = self.sample, []
        parent, so_far = np.ones(len(sample), bool), Conditions()
        for clause in clauses(conditions):
            so_far += clause
            kept = parent & sample.members(clause)
            last = len(so_far) == len(conditions)
            measure = whole if last else sample.measure(sample.part(kept))
            steps.append(Step(so_far, measure, sample.measure(sample.part(parent & ~kept))))
            parent = kept
        return tuple(steps)

    def _confusions(self, rows: Ints) -> tuple[Confusion, ...]:
        """Return the confusions between classes that grew most among the table's `rows`."""
        scored, labels = self.sample.scored, self.sample.scored.spec.labels
        if scored.spec.task != MULTICLASS or labels is None or not scored.pair.labelled:
            return ()
        count = len(labels)
        actual = scored.y[rows].astype(np.intp) * count
        before, after = (
            np.bincount(actual + c[rows], minlength=count**2) for c in scored.predicted_labels
        )
        growth = after - before
        growth[:: count + 1] = 0
        return tuple(
            Confusion(
                labels[cell // count], labels[cell % count], int(before[cell]), int(after[cell])
            )
            for cell in np.argsort(-growth, kind="stable")[:_MOST_CONFUSIONS]
            if growth[cell] > 0
        )
