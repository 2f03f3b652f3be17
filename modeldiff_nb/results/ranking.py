"""Several candidates, ranked against one baseline."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from ..doubts import Doubt
from ..inference.measurable import Measure
from ..messages import listed, quoted, suggestion
from ..rules.conditions import Condition
from ..rules.expressions import Selection
from ..storage.migrations import REPORT_VERSIONS
from .comparison import Comparison

Report = TypeVar("Report", bound=Comparison, covariant=True)


@dataclass(frozen=True)
class SharedFinding(Selection):
    """A regression of the candidates that it was `found_in`, with every candidate's figures."""

    conditions: tuple[Condition, ...]
    found_in: list[str]
    measures: dict[str, Measure]


@dataclass(frozen=True, kw_only=True, repr=False)
class Ranking(Generic[Report]):
    """The data of a `Leaderboard`, whose docstring describes each field."""

    schema_version: str = REPORT_VERSIONS[-1]
    analysis: str = "candidates"
    reports: Mapping[str, Report]
    best: list[str]
    confidence: float
    findings: list[SharedFinding]

    def __getitem__(self, name: str) -> Report:
        if name not in self.reports:
            raise KeyError(
                f"No candidate is called {quoted(name)}. {suggestion(str(name), self.reports)}"
            )
        return self.reports[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.reports)

    def __len__(self) -> int:
        return len(self.reports)

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        """Every candidate's doubts. One that concerns only some of them names those."""
        concerned: dict[Doubt, list[str]] = {}
        for name, report in self.reports.items():
            for doubt in report.doubts:
                concerned.setdefault(doubt, []).append(name)
        return tuple(
            doubt
            if len(names) == len(self)
            else replace(doubt, message=f"{listed(names)}: {doubt}")
            for doubt, names in concerned.items()
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """The harmless remarks that every candidate's report makes."""
        first, *others = (report.notes for report in self.reports.values())
        return tuple(note for note in first if all(note in notes for notes in others))
