"""Several candidates, ranked against one baseline."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..data.doubts import Doubt
from ..data.storage import plain, plain_fields
from ..inference.measurable import Measure
from ..messages import listed, suggestion
from ..rules.conditions import Condition
from ..rules.expressions import Selection
from ..views.document import Document
from ..views.leaderboard import leaderboard_document
from .displayable import Displayable
from .report import ModelDiffReport

if TYPE_CHECKING:
    from ..views.explorer.candidates import CandidateExplorer


@dataclass(frozen=True)
class SharedFinding(Selection):
    """A regression of the candidates that it was `found_in`, with every candidate's figures."""

    conditions: tuple[Condition, ...]
    found_in: list[str]
    measures: dict[str, Measure]


@dataclass(frozen=True, kw_only=True, repr=False)
class Leaderboard(Displayable):
    """Candidates ranked against one baseline. ``board[name]`` is one candidate's full report.

    Intervals and findings are corrected for the number of candidates.

    Attributes
    ----------
    reports : dict of ModelDiffReport
        By name, best first.
    best : list of str
        The candidates that the data cannot tell from the best one.
    confidence : float
        The level that holds for all intervals at once, and for `best`.
    findings : list
        Each region in which any candidate is worse, with every candidate's figures there.
    schema_version, analysis : str
        The format and the kind of report, by which `load_report` reopens it.

    Examples
    --------
    >>> baseline, buggy, X, y = md.datasets.make_example()
    >>> sound = md.datasets.make_example(bug=False).candidate_predictions
    >>> board = md.compare_candidates(baseline, {"buggy": buggy, "sound": sound}, X, y)
    >>> board.best, board["buggy"].is_worse_anywhere
    (['sound'], True)
    """

    _title = "Candidates"

    schema_version: str = "2.0"
    analysis: str = "candidates"
    reports: dict[str, ModelDiffReport]
    best: list[str]
    confidence: float
    findings: list[SharedFinding]

    def __getitem__(self, name: str) -> ModelDiffReport:
        if name not in self.reports:
            raise KeyError(
                f"No candidate is called {name!r}. {suggestion(str(name), self.reports)}"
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

    def to_frame(self) -> pd.DataFrame:
        """Return one row a candidate, indexed by name, best first.

        Returns
        -------
        DataFrame
            `delta` is its loss less the baseline's, with its interval from `low` to `high`.
            `verdict` is its report's, and `worst_finding` describes its first regression, if any.
        """
        records = []
        for report in self.reports.values():
            gap, worse = report.loss.difference, report._worse_regions()
            worst = worse[0].description if worse else None
            records.append((gap.value, gap.low, gap.high, report.verdict, worst))
        columns = ["delta", "low", "high", "verdict", "worst_finding"]
        return pd.DataFrame(records, pd.Index(list(self.reports), name="candidate"), columns)

    def explore(self) -> CandidateExplorer:
        """Return a widget with the ranking, the findings, and any one candidate's explorer.

        Returns
        -------
        CandidateExplorer
            Its `candidate` names the one that is open, and `explorer` holds that one's checks.

        Examples
        --------
        >>> baseline, buggy, X, y = md.datasets.make_example(4000)
        >>> board = md.compare_candidates(baseline, {"buggy": buggy, "same": baseline}, X, y)
        >>> widget = board.explore()
        >>> widget.candidate = "same"
        >>> widget.explorer.checks
        <CheckSuite: An empty suite, which never passes.>
        """
        from ..views.explorer.candidates import CandidateExplorer

        return CandidateExplorer(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the leaderboard, with every report, as JSON types.

        Returns
        -------
        dict
        """
        return {"headline": plain(self.headline), "doubts": plain(self.doubts)} | plain_fields(self)

    def _document(self) -> Document:
        return leaderboard_document(self)
