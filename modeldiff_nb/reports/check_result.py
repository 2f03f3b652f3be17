"""A suite's outcomes with their views, and their file format."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from ..checks.outcome import CheckOutcome
from ..doubts import Doubt
from ..errors import InputError
from ..results.checks import CheckResults
from ..storage.migrations import migrated_result
from ..storage.strict_json import convert, load
from ..storage.writing import PathLike, save
from ..views.checks import result_document
from ..views.explorer.opening import result_subject
from ..views.junit import junit_xml
from .displayable import Gate
from .suite import CheckSuite

if TYPE_CHECKING:
    from ..views.explorer.widget import Explorer

_COLUMNS = [
    *("id", "name", "description", "status", "severity", "metric", "support_count"),
    *("baseline_mean_loss", "candidate_mean_loss", "loss_delta", "low", "high"),
    *("max_loss_increase", "limit", "noise_chance", "suggested_tolerance", "explanation"),
]


@dataclass(frozen=True, kw_only=True, repr=False)
class CheckEvaluationResult(CheckResults, Gate):
    """A suite's outcomes on fresh rows, as `evaluate_checks` returns them.

    Gate on `overall_status`, or call `raise_for_status` in a test.

    Attributes
    ----------
    suite : CheckSuite
        The suite that was run.
    outcomes : tuple of CheckOutcome
        One for each check, in the suite's order.
    sample_count : int
        The number of rows.
    weighted : bool
        Whether the rows had weights.
    doubts : tuple of Doubt
        Why the statuses may not mean what they say.
    notes : tuple of str
        Harmless remarks, and the doubts that the suite accepts.
    strict : bool
        Whether a doubt keeps the result from passing.

    Examples
    --------
    >>> suite = md.CheckSuite("binary_classification", "log_loss").with_check()
    >>> suite = suite.with_check([("x1", ">", 0.6), ("x2", "<=", -0.4)])
    >>> result = md.evaluate_checks(suite, *md.datasets.make_example())
    >>> result.overall_status, [outcome.status for outcome in result.outcomes]
    ('fail', ['pass', 'fail'])
    """

    _title = "Check results"
    _document = result_document

    suite: CheckSuite

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each check, indexed by its `id`.

        Returns
        -------
        DataFrame
            The attributes of each `CheckOutcome`, with the delta's interval from `low` to `high`.

        Examples
        --------
        >>> suite = md.CheckSuite("binary_classification", "log_loss").with_check()
        >>> md.evaluate_checks(suite, *md.datasets.make_example()).to_frame().status.tolist()
        ['pass']
        """
        records = [
            outcome.to_dict() | {end: getattr(outcome.effect, end, None) for end in ("low", "high")}
            for outcome in self.outcomes
        ]
        return pd.DataFrame(records, columns=_COLUMNS).set_index("id")

    def to_junit_xml(self, path: PathLike | None = None, *, strict: bool | None = None) -> str:
        """Return the result as JUnit XML, with one test case for each check.

        Parameters
        ----------
        path : str or path-like, optional
            A file to write it to.
        strict : bool, optional
            Overrides the result's own, by which a doubt is a failure.

        Returns
        -------
        str
        """
        return save(junit_xml(self._held_to(strict)), path)

    def explore(self) -> Explorer:
        """Return the widget, to tune this suite against these rows.

        A result that `load` reopened holds no rows, and cannot be explored.

        Returns
        -------
        Explorer
        """
        from ..views.explorer.widget import Explorer

        if self._sample is None:
            raise InputError("A reopened result holds no rows. Call evaluate_checks again.")
        return Explorer(result_subject(self, self._sample, CheckSuite.from_json))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Return the result in a file that `to_json` wrote.

        Parameters
        ----------
        path : str or path-like

        Returns
        -------
        CheckEvaluationResult
        """
        return load(path, "check result", cls._from_dict)

    @classmethod
    def _from_dict(cls, data: Any) -> Self:
        stored = convert(migrated_result(data), _StoredResult)
        outcomes = [outcome | {"check_id": outcome.get("id")} for outcome in stored.checks]
        return cls(
            suite=CheckSuite.from_dict(stored.suite),
            outcomes=tuple(convert(outcomes, list[CheckOutcome])),
            sample_count=stored.sample_count,
            weighted=stored.weighted,
            doubts=stored.doubts,
            notes=stored.notes,
            strict=stored.strict,
        )


@dataclass(frozen=True)
class _StoredResult:
    suite: dict[str, Any]
    checks: list[dict[str, Any]]
    sample_count: int
    weighted: bool
    doubts: tuple[Doubt, ...]
    strict: bool
    notes: tuple[str, ...] = ()
