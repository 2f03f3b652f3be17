"""Why a suite's statuses may not mean what they say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..data.doubts import Doubt
from ..data.scored import Scored
from ..inference.sample import Sample
from ..inference.tails import tail_doubts
from ..metrics.catalog import metric_name
from ..metrics.losses import CUSTOM
from .drift import column_doubts
from .evaluation import CheckOutcome

if TYPE_CHECKING:
    from ..reports.suite import CheckSuite


def settings_doubts(suite: CheckSuite, scored: Scored) -> Iterator[Doubt]:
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
            f"its intervals and its chances of failing by noise mislead. Pass {argument}= again.",
        )
    if unit is not None and not suite.weighted and scored.weights is not None:
        yield Doubt(
            "settings",
            "This suite's tolerances are for unweighted means, but these rows are weighted. "
            "Leave out sample_weight=, or export the suite from a weighted comparison.",
        )
    if scored.spec.custom is not None and (name := metric_name(scored.spec.custom)) != suite.metric:
        yield Doubt(
            "settings",
            f"This suite's tolerances are for the loss {suite.metric.removeprefix(CUSTOM)!r}, but "
            f"the function passed is {name.removeprefix(CUSTOM)!r}.",
        )


def check_doubts(
    suite: CheckSuite, outcomes: Sequence[CheckOutcome], sample: Sample
) -> Iterator[Doubt]:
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
        elif by_interval:
            rows = np.flatnonzero(sample.members(check.conditions))
            claim = f"The pass of check {check.name!r}"
            yield from tail_doubts(
                sample.scored, rows, -1, claim, check.max_loss_increase, check.id
            )
