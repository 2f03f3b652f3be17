"""Why a suite's statuses may not mean what they say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..data.predictions.scored import Scored
from ..data.tables.table import Table
from ..doubts import CLEAR_Z, Doubt
from ..inference.measurable import Measurable, union_of
from ..inference.tails import tail_doubts
from ..messages import listed, option, quoted
from ..metrics.catalog import metric_name
from ..metrics.families.losses import CUSTOM
from ..rules.expressions import describe
from .check import SavedCheck, picks_far_moves
from .drift import column_doubts
from .outcome import CheckOutcome
from .policy import CheckDecisionPolicy
from .spellings import lost_values
from .status import status_of
from .suite import Suite
from .tolerances import tolerance


def settings_doubts(suite: Suite, scored: Scored) -> Iterator[Doubt]:
    """Yield each way in which these rows were scored otherwise than the suite's own were."""
    unit, dependence = suite.resampling_unit, scored.dependence
    ways = ("groups", "groups", dependence.groups), ("time", "time_values", dependence.timeline)
    for way, argument, given in ways:
        if given is None and (way == unit or suite.panel):
            yield Doubt(
                "dependence",
                f"This suite was made on rows that depend on each other through {way}. Without "
                "that, its intervals and its chances of failing by noise mislead. "
                f"Pass {option(argument)} again.",
                subject=argument,
            )
    if unit is not None and not suite.weighted and scored.weights is not None:
        yield Doubt(
            "settings",
            "This suite's tolerances are for unweighted means, but these rows are weighted. "
            "Leave out sample_weight=, or export the suite from a weighted comparison.",
            subject="weights",
        )
    if scored.spec.custom is not None:
        passed = metric_name(scored.spec.custom)
        for saved in sorted(custom_metrics(suite) - {passed}):
            yield Doubt(
                "settings",
                f"This suite's tolerances are for the loss {saved.removeprefix(CUSTOM)!r}, but the "
                f"function passed is {passed.removeprefix(CUSTOM)!r}. Pass the suite's own.",
                subject=passed,
            )
    if suite.checks and all(check.severity == "warn" for check in suite.checks):
        message = "Every check is warn-only, so this suite cannot fail. Let one decide."
        yield Doubt("settings", message, summary="every check is warn-only", subject="warn-only")


def custom_metrics(suite: Suite) -> set[str]:
    """Return the names of the custom losses that a suite uses."""
    names = {suite.metric, *(check.metric or suite.metric for check in suite.checks)}
    return {name for name in names if name.startswith(CUSTOM)}


def check_doubts(
    suite: Suite, outcomes: Sequence[CheckOutcome], table: Table, measured: Measurable
) -> Iterator[Doubt]:
    """Yield the doubts that concern one check each. `table` shows the checked columns."""
    for check, outcome in zip(suite.checks, outcomes, strict=True):
        if outcome.drift:
            moved = abs(outcome.support_fraction - (outcome.saved_fraction or 0))
            yield Doubt("drift", outcome.drift, check.id, subject="share of the rows", size=moved)
        yield from column_doubts(check, table, suite.columns)
        if outcome.status != "pass" or outcome.effect is None or picks_far_moves(check.conditions):
            continue
        yield from _harm_in_lost_rows(check, suite, table, measured)
        by_interval, effect = outcome.decision_method == "confidence", outcome.effect
        if flaw := effect.reason if effect.low is None else by_interval and effect.caution:
            message = f"Check {quoted(check.name)} passed, but {flaw}. Run it on more rows."
            yield Doubt("too_few_units", message, check.id, subject="interval")
        elif by_interval and outcome.max_loss_increase is not None:
            claim = f"The pass of check {quoted(check.name)}"
            rows = measured.with_metric(check.metric or suite.metric)
            allowed = outcome.max_loss_increase
            yield from tail_doubts(
                rows, rows.members(check.conditions), -1, claim, allowed, check.id
            )


def _harm_in_lost_rows(
    check: SavedCheck, suite: Suite, table: Table, measured: Measurable
) -> Iterator[Doubt]:
    """Yield a doubt if rows that only a lost value keeps out of a slice would clearly fail."""
    guarded = {frozenset(c.conditions) for c in suite.checks if c.severity == "fail"}
    lacking = {
        condition: tests
        for condition in check.conditions
        if (tests := [t for t in lost_values(condition, table) if frozenset([t]) not in guarded])
    }
    if not lacking:
        return
    rows = measured.with_metric(check.metric or suite.metric)
    unknown = ~rows.members(check.conditions)
    for condition in check.conditions:
        tests = [condition, *lacking.get(condition, ())]
        unknown &= union_of(rows.members((test,)) for test in tests)
    measure, metric = rows.quick_measure(unknown), rows.scored.metric
    allowed = tolerance(check, metric, measure.baseline_loss) or 0
    is_clear = (measure.delta.value or 0) > allowed + CLEAR_Z * (measure.noise or 0)
    if is_clear and status_of(check, measure, CheckDecisionPolicy(), metric).status == "fail":
        names = listed(sorted({condition.feature for condition in lacking}))
        where = " or ".join(describe([test]) for tests in lacking.values() for test in tests)
        yield Doubt(
            "drift",
            f"Check {quoted(check.name)} cannot see the {measure.share:.1%} of the rows where "
            f"{where}, and would fail there. Restore the values, or add a check on those rows.",
            check.id,
            "a check cannot see harmed rows",
            f"harm where {names} is missing",
            measure.contribution,
        )
