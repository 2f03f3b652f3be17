"""Harm that one side of the split cannot confirm for the other.

That is harm in a few groups, since some moment, in a level that only one side holds, or in a
handful of rows. All of it is judged on every row, wherever the rows lie.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from ...data.predictions.scored import Scored
from ...data.units.dependence import Dependence
from ...diagnosis.onsets import onset_of
from ...exploration.profiles import from_the_start
from ...inference.confined import (
    beside_peers,
    is_confined,
    names_unit,
    unit_column,
    with_finer_units,
)
from ...inference.describing import RegionDescriber
from ...inference.disasters import disasters
from ...inference.measurable import Measurable, Members, union_of
from ...inference.peers.changes import loss_sums
from ...inference.peers.outliers import is_worse_throughout, outlying_groups, unmirrored_groups
from ...inference.peers.rules import chance_among_peers
from ...inference.result import RegionResult
from ...inference.retraining import describer_of
from ...inference.sample import Sample
from ...inference.steps import MOMENTS, chance_of_step
from ...inference.validation import decided, overlap
from ...rules.conditions import LOWER_BOUNDS, Conditions, select
from ...search.covering import find_regressions
from ...search.discovery import prepare
from ...search.selectors.refinements import MOST_LISTED
from ...search.subgroups import NEGLIGIBLE_SHARE, union
from ...stats.arrays import Ints, count
from ...threads import threads
from ..job import Job

_SEARCHES = 3  # Groups, one-sided regions and disasters share one significance level.
# The latest rows are searched apart too. There a late harm is undiluted, and needs no condition.
_LATEST_SHARE = 1 / 3


@dataclass(frozen=True)
class BeyondSplit:
    """Looks at the rows for which `whole` stands, and `tested`, the same as tests see them."""

    job: Job
    whole: Sample
    tested: Sample
    margin: float | None

    def merged(
        self, regions: Sequence[RegionResult]
    ) -> tuple[list[RegionResult], list[RegionResult]]:
        """Return the split's regions that still hold, and the further findings."""
        groups = list(self._groups())
        further = [f for f in groups if len(f.conditions[0].values) <= MOST_LISTED]
        has_long_list = len(further) < len(groups)
        further += self._one_sided([finding.conditions for finding in further])
        same, rows = self.job.config.jaccard_threshold, self._all_rows
        known = [rows.members(r.conditions) for r in _local_findings(regions)] if further else []
        further = [
            finding
            for finding in further
            if all(overlap(rows, rows.members(finding.conditions), own) <= same for own in known)
        ]
        regions = self._holding_outside(regions, further)
        claimed = self._rows_of(_local_findings(regions))
        further = [f for f in further if not self._is_within(f.conditions, claimed)]
        if has_long_list:  # It says less than any rule, and so takes only what those leave.
            rules = [finding.conditions for finding in [*_local_findings(regions), *further]]
            further += self._groups(rules) if rules else groups
        further += self._small_groups([*_local_findings(regions), *further])
        few = list(self._disasters(~claimed & ~self._rows_of(further)))
        return self._holding_outside(regions, few), further + few

    @property
    def _level(self) -> float:
        return self.job.config.significance_level / _SEARCHES

    @property
    def _all_rows(self) -> Measurable:
        return self.job.location.measurable(self.tested)

    def _rows_of(self, regions: Sequence[RegionResult]) -> Members:
        members = self._all_rows.members
        return union_of([~members(()), *(members(region.conditions) for region in regions)])

    def _is_within(self, rule: Conditions, others: Members) -> bool:
        rows = self._all_rows
        inside = rows.members(rule)
        return rows.count(inside & ~others) <= NEGLIGIBLE_SHARE * rows.count(inside)

    def _is_on_one_side(self, rule: Conditions) -> bool:
        validation = self._narrowed(self.job.proposer.split.validation_indices)
        own, held_out = (rows.count(rows.members(rule)) for rows in (self._all_rows, validation))
        return min(held_out, own - held_out) <= NEGLIGIBLE_SHARE * own

    def _narrowed(self, rows: Ints) -> Measurable:
        return self.job.location.measurable(self.tested.narrowed(rows))

    def _groups(self, outside: Sequence[Conditions] = ()) -> Iterator[RegionResult]:
        """Yield the longest list of groups that is a finding, if any is."""
        found = outlying_groups(self.tested, self._level, self.job.location.measurable, outside)
        rows = np.arange(len(self.whole))
        yield from islice((f for each in found for f in self._confirmed(*each, rows, None)), 1)

    def _small_groups(self, findings: Sequence[RegionResult]) -> Iterator[RegionResult]:
        """Yield groups that are too small to stand out alone. Half of their rows choose them."""
        outside = [finding.conditions for finding in findings]
        if not (overall := unmirrored_groups(self._all_rows, outside, self._level)):
            return
        searched, held_out = self.job.location.second_split(len(self.whole), self.job.config)
        if found := unmirrored_groups(self._narrowed(searched), outside, 1):
            yield from self._confirmed(found[0], overall[1], held_out, searched)

    def _one_sided(self, claimed: Sequence[Conditions]) -> Iterator[RegionResult]:
        """Search a random half of every group and time, and confirm on the other half."""
        split, config, location = self.job.proposer.split, self.job.config, self.job.location
        if split.strategy == "random":
            return
        searched, held_out = location.second_split(len(self.whole), config)
        scored, rows = location.with_late_rows(self.tested.scored, searched, config)
        for rule in claimed:
            rows = rows[~select(rule, scored.table)[rows]]
        if not len(rows) or (scored.weights is not None and not scored.weights[rows].any()):
            return
        with threads(2) as pool:
            discovery = prepare(replace(scored, dependence=Dependence()), rows, config, pool, True)
        causes = discovery.regressions()
        if (timeline := scored.dependence.timeline) is not None:
            times = timeline.ranks[discovery.rows]
            latest = times >= np.quantile(times, 1 - _LATEST_SHARE)
            if count(latest := latest & ~union(causes, latest)) > discovery.task.limits.fewest_rows:
                causes += find_regressions(discovery.task, latest)
        rules, features = [cause.conditions for cause in causes], len(discovery.task.space.features)
        for found in rules:
            for rule, chance in self._chances(found, (scored, rows)):
                # Both halves share each group's and time's luck, so a rule's choice must be paid.
                if (p_value := len(rules) * features ** (len(rule) - 1) * chance) <= self._level:
                    yield from self._confirmed(rule, p_value, held_out, searched, len(rules))
                    break

    def _chances(
        self, rule: Conditions, searched: tuple[Scored, Ints]
    ) -> Iterator[tuple[Conditions, float]]:
        """Yield the rule with the chance that luck explains it: among peers, then as a step.

        The search may have had no room or no need for a start, so the `searched` rows place one.
        """
        rows, scored = self._all_rows, self.tested.scored
        if is_confined(rule, scored) or self._is_on_one_side(rule):
            yield rule, chance_among_peers(rows, rule)
        timeline, time = scored.dependence.timeline, unit_column(scored, "time_values")
        if timeline is None or time is None or timeline.steps is not None:
            return  # A forecast's luck follows its cutoffs and horizons, which only peers share.
        if any(names_unit(condition, scored, "groups") for condition in rule):
            return
        # A step lasts. Luck makes far better episodes, since both of their ends can be chosen.
        rule = tuple(c for c in rule if c.feature != time or c.operator in LOWER_BOUNDS)
        if not any(condition.feature == time for condition in rule):
            if (since := onset_of(rule, *searched, self.job.config)) is None:
                return
            rule = (*rule, since)
        inside = rows.members(rule)
        earlier = rows.members(from_the_start(rule, time)) & ~inside
        before, after = (loss_sums(rows, "time_values", side) for side in (earlier, inside))
        moments = max(MOMENTS, before.rows.sum() / max(after.rows.sum(), 1))
        yield rule, moments * chance_of_step(before, after)

    def _confirmed(
        self,
        rule: Conditions,
        among_peers: float,
        rows: Ints,
        searched: Ints | None,
        tests: int = 1,
    ) -> Iterator[RegionResult]:
        """Yield a region that stands out among its peers, if it is also harmed on its own rows."""
        tested = beside_peers(self.tested.narrowed(rows), rule, self.job.location.measurable)
        describer = self._describer(tested, searched)
        (region,) = describer.in_full([rule], "discovered")
        if region.p_value is not None:
            method = region.test_method
            if not self.tested.scored.dependence.independent:
                method = f"{method}, and the spread between groups or times"
            q_value = max(tests * region.p_value, _SEARCHES * among_peers)
            p_value = max(region.p_value, among_peers / tests)
            region = replace(region, direction="regression", p_value=p_value, test_method=method)
            region = replace(region, _on_second_split=searched is not None)
            region = decided(region, q_value, self.job.config.significance_level)
        if (
            searched is None
            and not region.significant
            and is_worse_throughout(describer.sample, rule)
        ):
            # A short series can show no more than that, and so its peers alone decide.
            region = replace(region, direction="regression", significant=True, note=None)
            region = replace(region, p_value=among_peers, q_value=_SEARCHES * among_peers)
            region = replace(region, test_method="the spread between groups")
        yield from self._finished(region, tested, searched)

    def _disasters(self, among: Members) -> Iterator[RegionResult]:
        location = self.job.location
        if not (found := disasters(*location.with_extreme_rows(self.whole, among), self._level)):
            return
        rule, p_value = found
        describer = self._describer(with_finer_units(self.whole, rule, location.measurable), None)
        (region,) = describer.in_full([rule], "discovered")
        if (region.effect.value or 0) > 0:
            method, q_value = "the gap to the tail of all other rows", _SEARCHES * p_value
            region = replace(region, p_value=p_value, q_value=q_value, test_method=method)
            region = region if region.effect.low is None else describer.with_metrics(region)
            yield replace(region, significant=True)

    def _describer(self, sample: Sample, searched: Ints | None) -> RegionDescriber:
        job, level = self.job, self.job.config.significance_level
        return job.location.describer(describer_of(sample, searched, job.runs, level))

    def _finished(
        self, region: RegionResult, tested: Sample, searched: Ints | None
    ) -> Iterator[RegionResult]:
        scored = replace(self.whole.scored, dependence=tested.scored.dependence)
        objective, describer = (
            self.job.objective,
            self._describer(replace(tested, scored=scored), searched),
        )
        if region.significant and region._on_second_split:
            since = onset_of(region.conditions, self.whole.scored, None, self.job.config)
            region = replace(region, _since=since)
        if region.significant and objective.is_listed(region, scored.metric):
            region = objective.finished(region, describer, self.margin)
            yield from [region] if region.significant else []

    def _holding_outside(
        self, regions: Sequence[RegionResult], further: Sequence[RegionResult]
    ) -> list[RegionResult]:
        """Return the regions less the regressions that owe their harm to further findings."""
        if not further:
            return list(regions)
        rows, claimed = self._all_rows, self._rows_of(further)
        validation = self._narrowed(self.job.proposer.sides.validation_indices)
        shared = union_of(validation.members(finding.conditions) for finding in further)

        def holds(region: RegionResult) -> bool:
            inside = rows.members(region.conditions)
            owed, own = (loss_sums(rows, None, inside & m).gap.sum() for m in (claimed, ~claimed))
            if owed <= max(own, 0):
                return True
            rest = validation.quick_measure(validation.members(region.conditions) & ~shared)
            return rest.delta.sign > 0

        return [region for region in regions if region.sign < 0 or holds(region)]


def _local_findings(regions: Sequence[RegionResult]) -> list[RegionResult]:
    return [r for r in regions if r._is_harm and r.conditions]
