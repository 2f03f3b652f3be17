"""What rows are read for, which is the same whether they come as arrays or as tables."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..analysis.settings import Settings
from ..checks.suite import Suite
from ..data.comparison_data import ComparisonData, read_data
from .panels import Panel


@dataclass(frozen=True)
class Purpose:
    """A comparison or, if it `is_check`, a `suite`. A comparison's suite is its known checks."""

    task: str | None
    metric: Any
    thresholds: Any
    slice_on_target: bool
    seed: int
    suite: Suite | None
    is_check: bool = False
    ignores_outcomes: bool = False
    repeats_search: bool = False

    @classmethod
    def to_compare(cls, settings: Settings) -> Purpose:
        return cls(
            settings.task,
            settings.metric,
            settings.thresholds,
            settings.slice_on_target,
            settings.config.random_state,
            settings.known_checks,
            ignores_outcomes=not settings.needs_outcomes,
            repeats_search=settings.stability is not None,
        )

    @classmethod
    def to_check(cls, suite: Suite, thresholds: Any) -> Purpose:
        """Return a suite's. Any `thresholds` override its own."""
        rule = suite.threshold_rule if thresholds is None else thresholds
        seed = suite.decision_policy.random_state
        return cls(
            suite.task, suite.metric, rule, suite.slice_on_target, seed, suite, is_check=True
        )

    @property
    def metrics(self) -> list[Any]:
        """Its own metric, and those of the suite's checks."""
        suite = self.suite
        return [self.metric, *((c.metric or suite.metric for c in suite.checks) if suite else ())]

    def read(self, X: Any, y: Any, baseline: Any, candidate: Any, **others: Any) -> ComparisonData:
        """Return the rows as `read_data` does, with the outputs that this purpose needs."""
        y = None if self.ignores_outcomes else y
        scoring = {"task": self.task, "metric": self.metric, "thresholds": self.thresholds}
        return read_data(X, y, baseline, candidate, **others, **scoring)

    def read_arrays(self, *given: Any, history: Any, **others: Any) -> ComparisonData:
        """Return the rows as `read` does, with what forecasts need beyond them."""
        data, units = self.read(*given, **others), (others["groups"], others["time_values"])
        return Panel(history, self.metrics).of_arrays(data, *units)
