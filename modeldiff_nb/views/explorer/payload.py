"""Everything that passes between the kernel and the front end.

`js/src/payload.ts` is generated from these classes. Conditions travel as JSON text in a `key`,
which the front end never parses, so that no large integer loses digits there.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from ...inference.result import Direction, Origin
from ..document import Tone


@dataclass(frozen=True)
class Interval:
    value: float | None
    low: float | None
    high: float | None
    degenerate: bool
    method: str


@dataclass(frozen=True)
class Figures:
    rows: int
    share: float
    delta: Interval
    contribution: float
    noise: float | None
    slack: float
    broken: int | None
    fixed: int | None


@dataclass(frozen=True)
class Slice:
    """Rows that can be selected and made a check. `label` is what it adds to its parent."""

    id: str
    key: str
    code: str
    description: str
    label: str
    fits_first_format: bool
    provenance: dict[str, Any]
    figures: Figures


@dataclass(frozen=True)
class Level:
    """A level of a condition tree. The last has no `kept`: that is the region itself."""

    label: str
    kept: Slice | None
    shut_out: Figures


@dataclass(frozen=True)
class Region:
    """`as_check` is set where a check on it is measured on other rows, as a segment's is."""

    uid: str
    slice: Slice
    as_check: Slice | None
    name: str | None
    origin: Origin
    direction: Direction
    significant: bool
    q_value: float | None
    note: str | None
    features: list[str]
    facts: list[str]
    levels: list[Level]
    hot_spots: list[Slice]
    alternatives: list[Slice]


@dataclass(frozen=True)
class Metric:
    label: str
    baseline: Interval
    candidate: Interval
    difference: Interval
    p_value: float | None
    verdict: str


@dataclass(frozen=True)
class Overview:
    """What never changes. `live` says whether a kernel holds the rows."""

    kind: Literal["report", "checks"]
    live: bool
    badge: str
    tone: Tone
    headline: str
    context: str
    loss: str
    rows: str
    confidence: float
    significance: float
    root: Region
    regions: list[Region]
    metrics: list[Metric]
    features: list[str]
    rest: list[str]
    agreement: list[str]
    warnings: list[str]
    methods: list[str]
    cautions: list[str]


@dataclass(frozen=True)
class Selection:
    """The region whose tree is shown, and the `key` of the selected slice in that tree."""

    region: Region
    key: str


@dataclass(frozen=True)
class Check:
    slice: Slice
    name: str
    tolerance: float
    min_samples: int
    drift: str | None


@dataclass(frozen=True)
class Gate:
    """What the tuner needs to judge, copy and download a suite without a kernel.

    `margins` and `headrooms` are in standard errors, by the number of checks. `tail` is the normal
    upper tail at steps of `tail_step`. `intervals` holds, by check, the interval that decides it.
    """

    by_interval: bool
    margins: list[float]
    headrooms: list[float]
    tail: list[float]
    tail_step: float
    intervals: dict[str, Interval]
    version: str
    settings: str
    code: list[str]
    methods: list[str]


@dataclass(frozen=True)
class Term:
    """A condition as the user edits it. `place` is a threshold's position among the stops."""

    feature: str
    operator: str
    values: list[str]
    place: float | None = None


@dataclass(frozen=True)
class ProfileBar:
    label: str
    rows: int
    delta: Interval
    inside: float


@dataclass(frozen=True)
class Profile:
    """Delta along a feature. The last bar holds its missing values."""

    feature: str
    ordered: bool
    stops: list[str]
    stops_a_bar: int
    bars: list[ProfileBar]


@dataclass(frozen=True)
class Details:
    key: str
    terms: list[Term]
    profiles: list[Profile]
    over_time: list[ProfileBar]


@dataclass(frozen=True)
class RowsPage:
    page: int
    pages: int
    columns: list[str]
    cells: list[list[str]]


@dataclass(frozen=True)
class DetailsRequest:
    kind: Literal["details"]
    key: str
    extra_feature: str | None


@dataclass(frozen=True)
class RowsRequest:
    kind: Literal["rows"]
    key: str
    page: int


@dataclass(frozen=True)
class WhatIfRequest:
    """Put `term` in the place of condition `index`. No index adds it, and no term drops one."""

    kind: Literal["what_if"]
    key: str
    index: int | None
    term: Term | None
