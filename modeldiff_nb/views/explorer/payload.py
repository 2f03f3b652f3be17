"""Everything that passes between the kernel and the front end.

The kernel owns all state, and publishes it as one `ViewState`. The page sends edits, which are
applied once each and in order, and questions, which change nothing.

`js/src/payload.ts` is generated from these classes. Conditions, provenance and a suite's settings
travel as JSON text that the front end never parses, so that no large integer loses digits there.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from ...checks.check import Severity
from ...checks.status import Status
from ...data.tables.columns import Kind
from ...inference.result import Direction, Origin
from ..formats.document import Tone


@dataclass(frozen=True)
class Metric:
    """A metric as the page words it. Its figure runs from `least` to `most`, where it has ends.

    It counts `rows`, or for a ranker queries.
    """

    name: str
    rows: str
    label: str
    greater_is_better: bool
    is_rate: bool
    is_movement: bool
    least: float | None
    most: float | None


@dataclass(frozen=True)
class Bounds:
    value: float | None
    low: float | None
    high: float | None
    degenerate: bool


@dataclass(frozen=True)
class Interval(Bounds):
    method: str


@dataclass(frozen=True)
class Difference(Interval):
    """The candidate's figure minus the baseline's.

    `figures` has both, or why there are none. `details` put the difference itself in words.
    """

    figures: str
    details: list[str]
    tone: Literal["worse", "better", "neutral", "moved"]


@dataclass(frozen=True)
class Figures:
    """`contribution` has the sign of `change`."""

    rows: int
    share: float
    change: Difference
    contribution: float
    broken: int | None
    fixed: int | None


@dataclass(frozen=True)
class Losses:
    """What a check is ruled on. A relative tolerance is a share of `base`.

    A suggested tolerance rests on `noise` and `usual_base`.
    """

    effective_rows: int | None
    baseline: float | None
    delta: Bounds
    candidate: Bounds
    noise: float | None
    candidate_noise: float | None
    base: float | None
    usual_base: float | None


@dataclass(frozen=True)
class CheckSettings:
    """The fields of a `SavedCheck` that the page can change, under their own names."""

    name: str
    max_loss_increase: float | None
    max_relative_increase: float | None
    limit: float | None
    min_samples: int
    severity: Severity


@dataclass(frozen=True)
class Slice:
    """Rows that can be selected and made a check. `label` is what it adds to its parent.

    `terms` is its description with each end of a range apart, for a search to find.
    `stored` and `code` hold such a check but for its settings, as JSON and as Python arguments.
    It is `sampled` if its figures are on the sample of a table that lies in an engine.
    """

    id: str
    key: str
    name: str
    description: str
    terms: str
    label: str
    stored: str
    code: list[str]
    features: list[str]
    sampled: bool
    figures: Figures
    losses: Losses


@dataclass(frozen=True)
class Branch:
    """A condition in a tree, with the rows that it keeps and, if known, those it shuts out."""

    kept: Slice
    shut_out: Figures | None


@dataclass(frozen=True)
class Region:
    """A listed region. Its `figures` and `facts` are the report's own.

    Its tree's last branch is the region itself. `rows` and `tree_rows` name the rows of the figures
    and of the tree, where those are not the overview's. `suspect` and `onset` are sentences.
    """

    uid: str
    name: str | None
    origin: Origin
    direction: Direction
    significant: bool
    q_value: float | None
    note: str | None
    within_noise: bool
    rows: str
    tree_rows: str
    figures: Figures
    suspect: str | None
    onset: str | None
    facts: list[str]
    branches: list[Branch]
    hot_spots: list[Slice]
    alternatives: list[Slice]


@dataclass(frozen=True)
class MetricRow:
    """A movement has only its difference. Without outcomes, no metric has a `verdict`."""

    label: str
    baseline: Interval | None
    candidate: Interval | None
    difference: Difference
    ideal: float | None
    p_value: float | None
    verdict: str | None


@dataclass(frozen=True)
class Section:
    title: str
    headers: list[str]
    rows: list[list[str]]
    lines: list[str]


@dataclass(frozen=True)
class Overview:
    """What never changes. `rows` names the rows that trees, charts and checks are on.

    A figure on other rows is known by their count, which `rows_by_count` names; "" is the usual.
    `choices` are the metrics that figures can be shown in, and `has_curves` says whether a
    `CurvesQuestion` has an answer. If it is `sampled`, the kernel holds only a sample of the rows,
    and all that it measures is on those. If it is `reseeded`, the headline allows for retraining
    noise, which the metrics' own verdicts do not. If it `suggests`, `SuggestChecks` has an effect.
    """

    kind: Literal["report", "checks"]
    badge: str
    tone: Tone
    headline: str
    context: str
    metric: Metric
    choices: list[Metric]
    has_curves: bool
    rows: str
    rows_by_count: dict[str, str]
    sampled: bool
    cross_validated: bool
    confidence: float
    significance: float
    metrics: list[MetricRow]
    features: list[str]
    inputs: Section | None
    rest: list[str]
    agreement: list[str]
    reseeded: bool
    suggests: bool
    notes: list[str]
    methods: list[str]


@dataclass(frozen=True)
class Ruling:
    """What the kernel makes of a check. The suggestion is of the check's kind of tolerance."""

    status: Status
    noise_chance: float | None
    suggested_tolerance: float | None


@dataclass(frozen=True)
class Check:
    """The slice's losses have the intervals that decide it. An edit on the page clears `ruling`."""

    slice: Slice
    metric: Metric
    settings: CheckSettings
    drift: str | None
    ruling: Ruling | None


@dataclass(frozen=True)
class Gate:
    """What the page needs to estimate a ruling that the kernel has not given.

    `margins` and `headrooms` are in standard errors, by the number of checks. `tail` is the normal
    upper tail at steps of `tail_step`.
    """

    by_interval: bool
    rounding: float
    margins: list[float]
    headrooms: list[float]
    tail: list[float]
    tail_step: float


@dataclass(frozen=True)
class Doubt:
    """A doubt about the result, with the reason for which the suite has `accepted` it, if any."""

    message: str
    accepted: str | None


@dataclass(frozen=True)
class SuiteState:
    """`stored` and `code` hold the suite but for its checks, as JSON and as Python arguments.

    `columns` holds, by a feature's name, its entry in the argument of that name. A suite that is
    `in_doubt` does not pass, whatever its checks do.
    """

    checks: list[Check]
    defaults: CheckSettings
    gate: Gate
    stored: str
    code: list[str]
    columns: dict[str, str]
    imports: list[str]
    doubts: list[Doubt]
    in_doubt: bool
    methods: list[str]


@dataclass(frozen=True)
class TypedCondition:
    """A condition as the user edits it. Until it is edited, `key` holds it exactly."""

    feature: str
    operator: str
    values: list[str]
    key: str | None


@dataclass(frozen=True)
class ProfileBar:
    label: str
    rows: int
    change: Difference
    inside: float


@dataclass(frozen=True)
class Profile:
    """The change along a feature. The last bar holds its missing values.

    `places` has each threshold's position among the stops; `levels` counts a category's levels.
    """

    feature: str
    kind: Kind
    ordered: bool
    stops: list[str]
    stops_a_bar: int
    places: dict[str, float]
    levels: int
    bars: list[ProfileBar]


@dataclass(frozen=True)
class Trace:
    along: str
    ordered: bool
    places: list[str]
    baseline: list[float]
    candidate: list[float]
    outcome: list[float]


@dataclass(frozen=True)
class Details:
    """Without outcomes, `facts` say which way the slice's predictions and decisions went.

    `over_time` is on both sides of the split, as is the `series` of a slice that picks groups.
    The `profiles` are `on_both_sides` where the validation rows cannot judge it.
    """

    facts: list[str]
    conditions: list[TypedCondition]
    profiles: list[Profile]
    on_both_sides: bool
    over_time: list[ProfileBar]
    series: Trace | None


@dataclass(frozen=True)
class Pictures:
    """Of a finding's suspect and its onset, on both sides of the split."""

    along_suspect: Trace | None
    over_time: list[ProfileBar]


@dataclass(frozen=True)
class Inspected:
    """A region, the `key` of the selected slice in its tree, and what the rows say of that."""

    region: Region
    key: str
    details: Details | None
    pictures: Pictures | None


@dataclass(frozen=True)
class Receipt:
    """The number of the last edit taken from one view, and why recent ones were refused."""

    applied: int
    refusals: dict[str, str]


@dataclass(frozen=True)
class Findings:
    """The list of regions. Its `metric` is the one that trees and charts are shown in too.

    Where the `root` is not sampled and some trees are, those start from `sampled_root`.
    """

    metric: Metric
    root: Slice
    sampled_root: Slice | None
    regions: list[Region]


@dataclass(frozen=True)
class Step:
    """An edit in a log. Its `label` follows "Undo"."""

    id: str
    label: str


@dataclass(frozen=True)
class Log:
    """The steps after `at` were undone. A suite's first is named for the result and that suite."""

    steps: list[Step]
    at: int


@dataclass(frozen=True)
class ViewState:
    suite: SuiteState
    inspected: Inspected
    log: Log
    what_ifs: Log
    receipts: dict[str, Receipt]


@dataclass(frozen=True, kw_only=True)
class SuiteEdit:
    """An edit that adds a step to the suite's log."""

    label: str = "an edit"


@dataclass(frozen=True)
class AddCheck(SuiteEdit):
    kind: Literal["add_check"]
    stored: str
    settings: CheckSettings
    position: int | None


@dataclass(frozen=True)
class CheckWhatIf(SuiteEdit):
    """Add a check on conditions that the kernel had not measured when they were on the page."""

    kind: Literal["check_what_if"]
    conditions: list[TypedCondition]
    metric: str | None = None


@dataclass(frozen=True)
class CheckLevels(SuiteEdit):
    """Add a check on each of some levels. `keys` holds their keys by their ids."""

    kind: Literal["check_levels"]
    metric: str
    keys: dict[str, str]


@dataclass(frozen=True)
class RemoveChecks(SuiteEdit):
    kind: Literal["remove_checks"]
    ids: list[str]


@dataclass(frozen=True)
class ChangeChecks(SuiteEdit):
    """`changes` holds, by a check's id, only the settings that the user changed."""

    kind: Literal["change_checks"]
    changes: dict[str, dict[str, Any]]


@dataclass(frozen=True)
class AcceptDoubt(SuiteEdit):
    """`doubt` is a position among the suite's `doubts`."""

    kind: Literal["accept_doubt"]
    doubt: int
    reason: str


@dataclass(frozen=True)
class SuggestChecks(SuiteEdit):
    kind: Literal["suggest_checks"]


@dataclass(frozen=True)
class Restore(SuiteEdit):
    """Take the suite that the browser kept from an earlier kernel."""

    kind: Literal["restore"]
    file: str


@dataclass(frozen=True)
class Move:
    """Undo a `step` of the suite or of the what-ifs, if it goes `back`, or else redo it."""

    kind: Literal["move_suite", "move_what_if"]
    step: str
    back: bool


@dataclass(frozen=True)
class Select:
    kind: Literal["select"]
    uid: str
    key: str


@dataclass(frozen=True)
class WhatIf:
    """The edits of one `gesture`, such as a drag, are one step."""

    kind: Literal["what_if"]
    conditions: list[TypedCondition]
    gesture: str | None = None


@dataclass(frozen=True)
class ShowFeature:
    kind: Literal["show_feature"]
    feature: str
    shown: bool


@dataclass(frozen=True)
class ShowMetric:
    kind: Literal["show_metric"]
    metric: str


Edit = (
    AddCheck
    | CheckWhatIf
    | CheckLevels
    | RemoveChecks
    | ChangeChecks
    | AcceptDoubt
    | SuggestChecks
    | Restore
    | Move
    | Select
    | WhatIf
    | ShowFeature
    | ShowMetric
)


@dataclass(frozen=True)
class RowsQuestion:
    kind: Literal["rows"]
    key: str
    metric: str
    page: int


@dataclass(frozen=True)
class RowsPage:
    rows: int
    page: int
    pages: int
    columns: list[str]
    cells: list[list[str]]
    features_left_out: int


@dataclass(frozen=True)
class LevelsQuestion:
    """Ask for the `Profile` of the levels whose names hold `search`. It counts only those."""

    kind: Literal["levels"]
    key: str
    metric: str
    feature: str
    search: str


@dataclass(frozen=True)
class BreakdownQuestion:
    """Ask for a page of `report.by`, with the levels whose names hold `search`."""

    kind: Literal["breakdown"]
    metric: str
    feature: str
    search: str
    order: Literal["level", "rows", "worst"]
    page: int


@dataclass(frozen=True)
class Level:
    """`id` is that of a check on it."""

    id: str
    key: str
    label: str
    rows: int
    share: float
    change: Difference


@dataclass(frozen=True)
class Breakdown:
    """`checkable` holds, by id, the key of each matching level that a check could judge."""

    feature: str
    metric: Metric
    matching: int
    page: int
    pages: int
    levels: list[Level]
    checkable: dict[str, str]


@dataclass(frozen=True)
class CurvesQuestion:
    kind: Literal["curves"]


@dataclass(frozen=True)
class OperatingCurve:
    """The shares of all weight that are flagged from each threshold up. `own` is a position."""

    thresholds: list[float]
    true_positives: list[float]
    false_positives: list[float]
    own: int


@dataclass(frozen=True)
class ReliabilityBin:
    predicted: float
    observed: Interval
    rows: int


@dataclass(frozen=True)
class Curves:
    """The baseline's curves and then the candidate's. Only two classes have `operating` ones.

    Where scores are small, thresholds are drawn on a log scale, from `log_from` to 1.
    """

    of_quantiles: bool
    operating: list[OperatingCurve]
    log_from: float | None
    false_positive_cost: float
    false_negative_cost: float
    reliability: list[list[ReliabilityBin]]


@dataclass(frozen=True)
class SuiteFileQuestion:
    """Ask for the text of the suite's file."""

    kind: Literal["suite_file"]


Question = RowsQuestion | LevelsQuestion | BreakdownQuestion | CurvesQuestion | SuiteFileQuestion
