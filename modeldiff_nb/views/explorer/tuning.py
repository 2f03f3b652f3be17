"""What an explorer starts from, and how a suite's checks are measured for its tuner."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from ...checks.check import SavedCheck
from ...checks.drift import slice_drift
from ...checks.evaluation import members
from ...checks.policy import check_level
from ...checks.suite import Suite
from ...data.losses import loss_label
from ...data.storage import plain
from ...inference.describing import Describer
from ...inference.result import RegionResult
from ...inference.sample import Measure
from ...rules.conditions import Conditions
from . import payload
from .packing import key_of, pack_check, pack_gate, pack_region, parts_of


@dataclass(frozen=True)
class Subject:
    """A report or a check result, as the explorer needs it. A reopened one has no `describer`."""

    overview: payload.Overview
    root: RegionResult
    regions: list[RegionResult]
    suite: Suite
    describer: Describer | None

    @property
    def first_finding(self) -> RegionResult | None:
        return next((r for r in self.regions if r.significant or r.origin == "check"), None)

    def offline_state(self) -> dict[str, Any]:
        """Return the synced traits as they start, for a page without a kernel."""
        state = {
            "_overview": replace(self.overview, live=False, features=[]),
            "_selection": selection_of(self.first_finding),
            "_checks": self.checks(self.suite),
            "_gate": self.gate(self.suite),
        }
        return {name: plain(value) for name, value in state.items()}

    def accept(self, suite: Suite) -> None:
        """Raise an error unless the suite's losses are those of the rows at hand."""
        ours = _loss_settings(self.suite)
        for name, theirs in _loss_settings(suite).items():
            if theirs is not None and theirs != ours[name]:
                raise ValueError(
                    f"checks has {name} {theirs!r}, but these results have {ours[name]!r}. "
                    "Use evaluate_checks(checks, ...).explore() instead."
                )
        self.checks(suite)

    def checks(self, suite: Suite) -> list[payload.Check]:
        rows = self.root.validation_support
        measures = ((check, self._measure(check)) for check in suite.checks)
        return [pack_check(check, m, slice_drift(check, m.share, rows)) for check, m in measures]

    def gate(self, suite: Suite) -> payload.Gate:
        policy = suite.decision_policy
        if policy.method == "observed" or self.describer is None:
            return pack_gate(suite, {})
        sample = self.describer.sample
        resampler = replace(
            sample.resampler,
            confidence=check_level(policy, len(suite.checks)),
            n_resamples=policy.n_bootstrap,
            seed=policy.random_state,
        )
        effects = resampler.means([sample.part(members(c, sample)).tally for c in suite.checks])
        return pack_gate(suite, {c.id: e for c, e in zip(suite.checks, effects, strict=True)})

    def explored(self, conditions: Conditions) -> RegionResult:
        if self.describer is None:
            raise ValueError(
                "A reopened report holds no rows, so only its own regions can be used."
            )
        return self.describer.explored(conditions)

    def _measure(self, check: SavedCheck) -> Measure:
        for region in [*self.regions, self.root]:
            for part in parts_of(region):
                if part.conditions == check.conditions:
                    return part.held_out or part.validation
        if self.describer is not None:
            members(check, self.describer.sample)
        return self.explored(check.conditions).validation


def selection_of(
    region: RegionResult | None, part: RegionResult | None = None
) -> payload.Selection | None:
    """Return the selection of a region, or of a `part` of its tree."""
    if region is None:
        return None
    return payload.Selection(pack_region(region), key_of((part or region).conditions))


def _loss_settings(suite: Suite) -> dict[str, object]:
    shared = {name: getattr(suite, name) for name in ("task", "threshold", "epsilon", "labels")}
    return shared | {"metric": loss_label(suite.metric), "weighted": suite.weighted or None}
