"""Why a suite's statuses may not mean what they say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..data.predictions.scored import Scored
from ..doubts import Doubt
from ..inference.sample import Sample
from ..inference.tails import tail_doubts
from ..messages import option
from ..metrics.catalog import metric_name
from ..metrics.losses import CUSTOM
from .drift import column_doubts
from .evaluation import CheckOutcome
from .suite import Suite


def settings_doubts(suite: Suite, scored: Scored) -> Iterator[Doubt]:
    """Yield each way in which these rows were scored otherwise than the suite's own were."""
    unit, dependence = suite.resampling_unit, scored.dependence
    forgotten = {
        "groups": unit == "groups" and dependence.groups is None,
        "time_values": unit == "time" and dependence.timeline is None,
    }
    for argument in (argument for argument, is_forgotten in forgotten.items() if is_forgotten):
        yield Doubt(
            "dependence",
            f"This suite was made on rows that depend on each other through {unit}. Without that, "
            f"its intervals and its chances of failing by noise mislead. "
            f"Pass {option(argument)} again.",
        )
    if unit is not None and not suite.weighted and scored.weights is not None:
        yield Doubt(
            "settings",
            "This suite's tolerances are for unweighted means, but these rows are weighted. "
            "Leave out sample_weight=, or export the suite from a weighted comparison.",
        )
    if scored.spec.custom is not None:
        passed = metric_name(scored.spec.custom)
        for saved in sorted(custom_metrics(suite) - {passed}):
            yield Doubt(
                "settings",
                f"This suite's tolerances are for the loss {saved.removeprefix(CUSTOM)!r}, but the "
                f"function passed is {passed.removeprefix(CUSTOM)!r}.",
            )
    if suite.checks and all(check.severity == "warn" for check in suite.checks):
        message = "Every check is warn-only, so this suite cannot fail."
        yield Doubt("settings", message, summary="every check is warn-only")


def custom_metrics(suite: Suite) -> set[str]:
    """Return the names of the custom losses that a suite uses."""
    names = {suite.metric, *(check.metric or suite.metric for check in suite.checks)}
    return {name for name in names if name.startswith(CUSTOM)}


def check_doubts(suite: Suite, outcomes: Sequence[CheckOutcome], sample: Sample) -> Iterator[Doubt]:
    """Yield the doubts that concern one check each."""
    for check, outcome in zip(suite.checks, outcomes, strict=True):
        if outcome.drift:
            yield Doubt("drift", outcome.drift, check.id)
        yield from column_doubts(check, sample.scored.table, suite.columns)
        if outcome.status != "pass" or outcome.effect is None:
            continue
        passed, by_interval = (
            f"Check {check.name!r} passed",
            outcome.decision_method == "confidence",
        )
        if outcome.effect.low is None:
            yield Doubt("too_few_units", f"{passed}, but {outcome.effect.reason}.", check.id)
        elif by_interval and outcome.effect.caution:
            yield Doubt("too_few_units", f"{passed}, but {outcome.effect.caution}.", check.id)
        elif by_interval and outcome.max_loss_increase is not None:
            rows = np.flatnonzero(sample.members(check.conditions))
            claim = f"The pass of check {check.name!r}"
            scored = sample.scored.with_metric(check.metric or suite.metric)
            yield from tail_doubts(scored, rows, -1, claim, outcome.max_loss_increase, check.id)
