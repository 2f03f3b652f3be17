"""Suites and their results."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from ..checks.evaluation import CheckOutcome, Evaluation
from ..checks.suite import VERSIONS, Suite
from ..data.doubts import Doubt
from ..data.storage import PathLike, check_version, convert, load, save
from ..inference.describing import Describer
from ..inference.sample import Sample
from ..views.checks import result_document, suite_document
from ..views.document import Document
from ..views.explorer.packing import result_overview
from ..views.explorer.tuning import Subject
from ..views.junit import junit_xml
from .shown import Shown

if TYPE_CHECKING:
    from ..views.explorer.widget import Explorer


class CheckSuite(Suite, Shown):
    """Saved checks: slices of rows, each with a limit on how much its mean loss may rise.

    Get one from `report.export_checks()` or `CheckSuite.load(path)`, or write one by hand:
    `CheckSuite("regression", "mae").with_check([Condition("age", ">", 60)], name="Seniors")`.
    It never changes: each `with_` method returns a new suite. Run it with `evaluate_checks`.
    """

    _title = "Check suite"
    __repr__ = Shown.__repr__

    def _document(self) -> Document:
        return suite_document(self)


def as_suite(name: str, checks: object) -> CheckSuite:
    """Return the suite that the argument called `name` is, or names the file of."""
    if isinstance(checks, CheckSuite):
        return checks
    if isinstance(checks, str) or hasattr(checks, "__fspath__"):
        return CheckSuite.load(checks)
    raise TypeError(
        f"{name} must be a CheckSuite or the path of one, but is a {type(checks).__name__}."
    )


@dataclass(frozen=True, kw_only=True, repr=False)
class CheckEvaluationResult(Evaluation, Shown):
    """A suite's `outcomes` on fresh rows, and its `overall_status`."""

    _title = "Check results"
    _sample: Sample | None = field(default=None, compare=False)
    __repr__ = Shown.__repr__

    def _document(self) -> Document:
        return result_document(self)

    def to_junit_xml(self, path: PathLike | None = None, *, strict: bool = False) -> str:
        """Return JUnit XML with one test case a check, and write it to `path` if given."""
        return save(junit_xml(self, strict), path)

    def raise_for_status(self, strict: bool = False) -> None:
        """Raise an `AssertionError` with the summary, unless a non-empty suite passed whole.

        With `strict`, a pass with any doubt raises too.
        """
        __tracebackhide__ = True
        if self.overall_status != "pass" or (strict and self.doubts):
            raise AssertionError(self.summary())

    def explore(self) -> Explorer:
        """Return the widget, to tune this suite against these rows."""
        from ..views.explorer.widget import Explorer

        if self._sample is None:
            raise ValueError("A reopened result holds no rows. Call evaluate_checks again.")
        resampler = replace(
            self._sample.resampler, confidence=self.decision_policy.confidence_level
        )
        describer = Describer(replace(self._sample, resampler=resampler))
        checks = self.suite.checks
        regions = [
            replace(describer.in_full([check.conditions], "check")[0], name=check.name)
            for check in checks
        ]
        root = describer.briefly((), "exploratory")
        overview = result_overview(self, self._sample.scored.table.names)
        return Explorer(Subject(overview, root, regions, self.suite, describer))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Return the result in a file that `to_json` wrote."""
        return load(path, "check result", cls._from_dict)

    @classmethod
    def _from_dict(cls, data: Any) -> Self:
        check_version(data, VERSIONS)
        stored = convert(data, _StoredResult)
        outcomes = [outcome | {"check_id": outcome.get("id")} for outcome in stored.checks]
        read = tuple(convert(outcomes, list[CheckOutcome]))
        doubts = stored.doubts
        if doubts is None:  # Saved before doubts had kinds.
            doubts = (
                *(Doubt("predictions", message) for message in stored.prediction_warnings),
                *(Doubt("drift", outcome.drift, outcome.id) for outcome in read if outcome.drift),
            )
        return cls(
            suite=CheckSuite.from_dict(stored.suite),
            outcomes=read,
            sample_count=stored.sample_count,
            weighted=stored.weighted,
            doubts=doubts,
            notes=stored.notes,
        )


@dataclass(frozen=True)
class _StoredResult:
    suite: dict[str, Any]
    checks: list[dict[str, Any]]
    sample_count: int
    weighted: bool
    prediction_warnings: tuple[str, ...]
    doubts: tuple[Doubt, ...] | None = None
    notes: tuple[str, ...] = ()
