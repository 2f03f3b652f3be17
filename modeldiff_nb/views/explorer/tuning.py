"""How a suite's checks are measured and ruled on."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from ...checks.check import SavedCheck, check_of
from ...checks.drift import slice_drift
from ...checks.evaluation import measure_checks, members, under_metric
from ...checks.policy import (
    CheckDecisionPolicy,
    check_level,
    headroom,
    margin,
    rounded_up,
    suggested_tolerance,
)
from ...checks.status import ROUNDING, chance_of_tripping, status_of
from ...checks.suite import Suite
from ...checks.tolerances import refuse_unfailing, relative_base
from ...doubts import Doubt, after_acceptances
from ...errors import InputError
from ...inference.measurable import Measure
from ...metrics.base import Metric
from ...metrics.catalog import find_metric, loss_label
from ...rules.conditions import Conditions
from ...stats.estimate import without_interval
from ..checks import suite_methods
from . import payload
from .exports import columns_code, settings_of, stored_suite, suite_code
from .figures import pack_metric
from .packing import noise_basis, pack_losses, pack_slice
from .subject import Subject

_SPARE_CHECKS = 60
_TAIL_STEP, _TAIL_END = 0.025, 5


@dataclass(frozen=True)
class Tuner:
    """Measures each check once, in its own metric, on the subject's rows."""

    subject: Subject
    _deciding: dict[object, Measure] = field(default_factory=dict, init=False)

    def accepted(self, suite: Suite) -> Suite:
        """Return the suite as it is scored on these rows, or raise an error if it cannot be."""
        ours = _loss_settings(self.subject.suite)
        for name, theirs in _loss_settings(suite).items():
            if theirs is not None and theirs != ours[name]:
                raise InputError(
                    f"checks has {name} {theirs!r}, but these results have {ours[name]!r}. "
                    "Use evaluate_checks(checks, ...).explore() instead.",
                    "checks",
                )
        for check in suite.checks:
            refuse_unfailing(check, suite.metric)
            self._measure(check)
        return suite.scored_like(self.subject.suite)

    def checks_on(self, rules: list[Conditions], metric: str) -> list[SavedCheck]:
        """Return a new check on each rule, which knows its noise on these rows."""
        regions = self.subject.measured(rules, metric)
        self._measures.update({(r.conditions, loss_label(metric)): r.validation for r in regions})
        known, checks = self.subject.from_engine, []
        for region in regions:
            measure = known.get((region.conditions, loss_label(metric)), region.validation)
            region = replace(region, validation=measure)
            checks.append(check_of(region, metric=self.subject.other(metric)))
        return checks

    def state(self, suite: Suite) -> payload.SuiteState:
        code, imports = suite_code(suite)
        features = {c.feature for rule, _ in self._measures for c in rule}
        checks = [self._packed(check, suite) for check in suite.checks]
        deciding = {None, *(check.id for check in suite.checks if check.severity == "fail")}
        doubts = (doubt for doubt in self.subject.doubts if doubt.check_id in deciding)
        return payload.SuiteState(
            checks=checks,
            doubts=[_pack_doubt(doubt, suite) for doubt in self.subject.doubts],
            in_doubt=self.subject.strict and bool(after_acceptances(doubts, suite.accepted)[0]),
            defaults=settings_of(SavedCheck()),
            gate=pack_gate(suite.decision_policy, len(suite.checks) + _SPARE_CHECKS),
            stored=stored_suite(suite, features),
            code=code,
            columns=columns_code(suite, features),
            imports=imports,
            methods=suite_methods(suite),
        )

    def _packed(self, check: SavedCheck, suite: Suite) -> payload.Check:
        policy, count = suite.decision_policy, len(suite.checks)
        metric = find_metric(check.metric or suite.metric)
        known = self._from_engine(check, policy, count)
        measure = known or self._deciding_measure(check, policy, count)
        describer = self.subject.describer
        rows = self.subject.row_count if known or not describer else len(describer.sample)
        drift = slice_drift(check, measure.share, rows)
        piece = pack_slice(check, measure, metric, "", self.subject.overview.sampled and not known)
        if self.subject.overview.kind == "checks":  # A result goes by its fresh rows' noise.
            check = replace(check, provenance={})
            measure = replace(
                measure,
                noise=self._sound_noises.get((check.conditions, metric.name), measure.noise),
            )
            piece = replace(piece, losses=pack_losses(check, measure, metric))
        ruling = ruling_on(check, measure, policy, count, metric)
        return payload.Check(piece, pack_metric(metric), settings_of(check), drift, ruling)

    @cached_property
    def _sound_noises(self) -> dict[tuple[Conditions, str | None], float | None]:
        return {(o.conditions, o.metric): o.noise for o in self.subject.outcomes if o.noise}

    def _from_engine(
        self, check: SavedCheck, policy: CheckDecisionPolicy, count: int
    ) -> Measure | None:
        """Return a check's figures beyond the sample, if they are known and can decide it."""
        key = check.conditions, loss_label(check.metric or self.subject.metric)
        known = self.subject.from_engine.get(key)
        if known is None or policy.method == "observed" or self.subject.describer is None:
            return known
        return known if math.isclose(known.delta.confidence, check_level(policy, count)) else None

    @cached_property
    def _measures(self) -> dict[tuple[Conditions, str], Measure]:
        """By conditions and by the name of the loss, which "mse" and "rmse" share."""
        trees, loss = self.subject.trees, loss_label(self.subject.metric)
        parts = {(p.conditions, loss): p.validation for tree in trees for p in tree.parts()}
        return parts | {(tree.region.conditions, loss): tree.measure for tree in trees}

    def _measure(self, check: SavedCheck) -> Measure:
        metric = check.metric or self.subject.metric
        key = check.conditions, loss_label(metric)
        if key not in self._measures:
            try:
                (region,) = self.subject.measured([check.conditions], metric)
            except ValueError:
                if describer := self.subject.describer:  # These two errors name the check.
                    members(check, under_metric(check, metric, describer.sample))
                raise
            self._measures[key] = region.validation
        return self.subject.intervals.of(self._measures[key])

    def _deciding_measure(
        self, check: SavedCheck, policy: CheckDecisionPolicy, count: int
    ) -> Measure:
        """Return a check's figures, with the intervals that `evaluate_checks` would decide on."""
        if policy.method == "observed" or self.subject.describer is None:
            return self._measure(check)
        metric, level = check.metric or self.subject.metric, check_level(policy, count)
        key = check.conditions, metric, policy, level
        if key not in self._deciding:
            sample = self.subject.describer_under(metric).sample
            resampler = replace(
                sample.resampler,
                confidence=level,
                n_resamples=policy.n_bootstrap,
                seed=policy.random_state,
            )
            # The page may add a limit at any time, so the candidate's interval is always drawn.
            limited = replace(check, limit=0)
            (found,) = measure_checks([limited], replace(sample, resampler=resampler))
            measure = found if self.subject.overview.sampled else self._measure(check)
            self._deciding[key] = replace(measure, delta=found.delta, candidate=found.candidate)
        return self._deciding[key]


def _pack_doubt(doubt: Doubt, suite: Suite) -> payload.Doubt:
    reasons = (accepted.reason for accepted in suite.accepted if accepted.covers(doubt))
    return payload.Doubt(doubt.message, next(reasons, None))


def ruling_on(
    check: SavedCheck, measure: Measure, policy: CheckDecisionPolicy, count: int, metric: Metric
) -> payload.Ruling:
    if measure.candidate is None:  # An older file holds no interval for it.
        loss = without_interval(measure.candidate_loss, policy.confidence_level, measure.rows, "")
        measure = replace(measure, candidate=loss)
    status, _ = status_of(check, measure, policy, metric)
    if status == "insufficient_data":
        return payload.Ruling(status, None, None)
    noise, usual_baseline = noise_basis(check, measure)
    chance = chance_of_tripping(check, replace(measure, noise=noise), policy, metric, count)
    suggested = suggested_tolerance(noise, policy, count)
    if suggested is not None and check.max_loss_increase is None:
        base = check.max_relative_increase is not None and relative_base(
            check, metric, usual_baseline
        )
        suggested = rounded_up(suggested / base) if base else None
    return payload.Ruling(status, chance, suggested)


def pack_gate(policy: CheckDecisionPolicy, most_checks: int) -> payload.Gate:
    return payload.Gate(
        by_interval=policy.method == "confidence",
        rounding=ROUNDING,
        margins=[margin(policy, count) for count in range(most_checks)],
        headrooms=[headroom(policy, count) for count in range(most_checks)],
        tail=ndtr(-np.arange(0, _TAIL_END, _TAIL_STEP)).round(7).tolist(),
        tail_step=_TAIL_STEP,
    )


def _loss_settings(suite: Suite) -> dict[str, object]:
    shared = {name: getattr(suite, name) for name in ("task", "threshold", "epsilon", "labels")}
    shared["thresholds"] = suite.threshold_rule or suite.thresholds
    return shared | {"metric": loss_label(suite.metric), "weighted": suite.weighted or None}
