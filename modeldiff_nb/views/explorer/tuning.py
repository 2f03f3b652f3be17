"""What an explorer starts from, and how a suite's checks are measured and ruled on."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import ndtr

from ...checks.check import SavedCheck, check_of
from ...checks.drift import slice_drift
from ...checks.evaluation import members
from ...checks.policy import (
    CheckDecisionPolicy,
    check_level,
    headroom,
    margin,
    suggested_tolerance,
)
from ...checks.status import chance_of_tripping, status_of
from ...data.storage import plain
from ...inference.describing import Describer
from ...inference.result import RegionResult
from ...inference.sample import Measure
from ...metrics.base import Metric
from ...metrics.catalog import find_metric, loss_label
from ...rules.conditions import Conditions
from ...stats.estimate import Estimate
from ..checks import suite_methods
from . import payload
from .exports import settings_of, stored_suite, suite_code
from .packing import RegionTree, key_of, pack_region, pack_slice

if TYPE_CHECKING:
    from ...reports.suite import CheckSuite

_SPARE_CHECKS = 60
_TAIL_STEP, _TAIL_END = 0.025, 5


@dataclass(frozen=True)
class Subject:
    """A report or a check result, as the explorer needs it. A reopened one has no `describer`."""

    overview: payload.Overview
    root: RegionResult
    regions: list[RegionResult]
    suite: CheckSuite
    describer: Describer | None
    _intervals: dict[object, Estimate] = field(default_factory=dict, init=False)

    @property
    def first_finding(self) -> RegionResult | None:
        return next((r for r in self.regions if r.significant or r.origin == "check"), None)

    @cached_property
    def trees(self) -> list[RegionTree]:
        """The tree of each region, and last that of all rows."""
        return [*map(self._tree, self.regions), RegionTree.of(self.root)]

    def findings(self) -> payload.Findings:
        root = pack_slice(check_of(self.root), self.root.validation)
        return payload.Findings(root, [pack_region(tree) for tree in self.trees[:-1]])

    def offline_state(self) -> dict[str, Any]:
        """Return the synced traits as they start, for a page without a kernel."""
        tree = next((t for t in self.trees if t.region is self.first_finding), self.trees[-1])
        inspected = payload.Inspected(pack_region(tree), key_of(tree.region.conditions), None)
        return {
            "_overview": plain(replace(self.overview, features=[])),
            "_findings": plain(self.findings()),
            "_state": plain(payload.ViewState(self.suite_state(self.suite), inspected, {})),
        }

    def accepted(self, suite: CheckSuite) -> CheckSuite:
        """Return the suite as it is scored on these rows, or raise an error if it cannot be."""
        ours = _loss_settings(self.suite)
        for name, theirs in _loss_settings(suite).items():
            if theirs is not None and theirs != ours[name]:
                raise ValueError(
                    f"checks has {name} {theirs!r}, but these results have {ours[name]!r}. "
                    "Use evaluate_checks(checks, ...).explore() instead."
                )
        for check in suite.checks:
            self._measure(check)
        return suite.scored_like(self.suite)

    def suite_state(self, suite: CheckSuite) -> payload.SuiteState:
        policy, count = suite.decision_policy, len(suite.checks)
        checks = []
        for check in suite.checks:
            measure = self._deciding_measure(check, policy, count)
            checks.append(
                payload.Check(
                    pack_slice(check, measure),
                    settings_of(check),
                    slice_drift(check, measure.share, self.root.validation_support),
                    ruling_on(check, measure, policy, count, find_metric(suite.metric)),
                )
            )
        code, imports = suite_code(suite)
        return payload.SuiteState(
            checks=checks,
            defaults=settings_of(SavedCheck()),
            gate=pack_gate(policy, count + _SPARE_CHECKS),
            stored=stored_suite(suite, {c.feature for rule in self._measures for c in rule}),
            code=code,
            imports=imports,
            methods=suite_methods(suite),
        )

    def explored(self, conditions: Conditions) -> RegionResult:
        if self.describer is None:
            raise ValueError(
                "A reopened report holds no rows, so only its own regions can be used."
            )
        return self.describer.explored(conditions)

    def _tree(self, region: RegionResult) -> RegionTree:
        """A segment's own figures are on all rows, and a cross-validated region's out of fold."""
        if region.origin == "segment":
            rows = "all rows"
        elif self.overview.cross_validated and region.conditions:
            rows = "out-of-fold rows"
        else:
            return RegionTree.of(region)
        if self.describer is None:
            return RegionTree(region, (), region.held_out or region.validation, rows)
        again = self.describer.explored(region.conditions)
        return RegionTree(region, again.tree, again.validation, rows)

    @cached_property
    def _measures(self) -> dict[Conditions, Measure]:
        parts = {p.conditions: p.validation for tree in self.trees for p in tree.parts()}
        return parts | {tree.region.conditions: tree.measure for tree in self.trees}

    def _measure(self, check: SavedCheck) -> Measure:
        if check.conditions not in self._measures:
            if self.describer is not None:
                members(check, self.describer.sample)  # Its error names the check.
            self._measures[check.conditions] = self.explored(check.conditions).validation
        return self._measures[check.conditions]

    def _deciding_measure(
        self, check: SavedCheck, policy: CheckDecisionPolicy, count: int
    ) -> Measure:
        """Return a check's figures, with the interval that `evaluate_checks` would decide on."""
        if policy.method == "observed" or self.describer is None:
            return self._measure(check)
        sample, level = self.describer.sample, check_level(policy, count)
        key = check.conditions, policy, level
        if key not in self._intervals:
            resampler = replace(
                sample.resampler,
                confidence=level,
                n_resamples=policy.n_bootstrap,
                seed=policy.random_state,
            )
            (self._intervals[key],) = resampler.means([sample.part(members(check, sample)).tally])
        return replace(self._measure(check), delta=self._intervals[key])


def ruling_on(
    check: SavedCheck, measure: Measure, policy: CheckDecisionPolicy, count: int, metric: Metric
) -> payload.Ruling:
    status, _ = status_of(check, measure, policy, metric)
    noise = None if status == "insufficient_data" else measure.noise
    return payload.Ruling(
        status,
        None if noise is None else chance_of_tripping(check, measure, policy, metric, count),
        suggested_tolerance(noise, policy, count),
    )


def pack_gate(policy: CheckDecisionPolicy, most_checks: int) -> payload.Gate:
    return payload.Gate(
        by_interval=policy.method == "confidence",
        margins=[margin(policy, count) for count in range(most_checks)],
        headrooms=[headroom(policy, count) for count in range(most_checks)],
        tail=ndtr(-np.arange(0, _TAIL_END, _TAIL_STEP)).round(7).tolist(),
        tail_step=_TAIL_STEP,
    )


def _loss_settings(suite: CheckSuite) -> dict[str, object]:
    shared = {name: getattr(suite, name) for name in ("task", "threshold", "epsilon", "labels")}
    return shared | {"metric": loss_label(suite.metric), "weighted": suite.weighted or None}
