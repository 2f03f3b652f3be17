"""A region with its figures."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from ..metrics.catalog import find_metric
from ..metrics.estimation import MetricComparison
from ..rules.conditions import Condition, Conditions
from ..rules.expressions import Selection, name_text
from ..stats.estimate import Estimate
from ..storage.strict_json import SAVED, plain_fields
from .measurable import Measure

Direction = Literal["regression", "improvement"]
Origin = Literal["discovered", "segment", "hot_spot", "alternative", "exploratory", "check"]


@dataclass(frozen=True)
class Step:
    """One level of a condition tree: the rows that meet all `conditions` so far, and the rows
    that the newest of them shuts out."""

    conditions: tuple[Condition, ...]
    kept: Measure
    shut_out: Measure


@dataclass(frozen=True)
class Confusion:
    """How many rows of the class `actual` each model calls `predicted`."""

    actual: str | bool | int | float
    predicted: str | bool | int | float
    baseline: int
    candidate: int


@dataclass(frozen=True)
class Reseeding:
    """The range of deltas that a reseeded baseline would have on some rows.

    `low` to `high` is a prediction interval, from so many further `runs`, for one more run's loss
    less the baseline's. `spread` is the standard deviation of one run's loss.
    """

    runs: int
    spread: float
    low: float
    high: float

    def explains(self, delta: float | None) -> bool:
        """Return whether a delta goes no further from zero than reseeding could take it."""
        return min(self.low, 0) <= (delta or 0) <= max(self.high, 0)


@dataclass(frozen=True)
class Flip:
    """How many rows the baseline gives one label and the candidate another."""

    baseline: str | bool | int | float
    candidate: str | bool | int | float
    rows: int


@dataclass(frozen=True)
class Suspect:
    """The input that stands out in a finding. It describes behaviour, and claims no cause.

    Its `change` was either `observed` in ``candidate_X``, or inferred from the predictions.
    `explained` is the share of the predictions' move, in squares, that the change reproduces.
    """

    feature: str
    change: str
    explained: float | None
    observed: bool = False

    @property
    def description(self) -> str:
        """One sentence, such as "The candidate predicts here as if carat were halved."."""
        return self._clause("The candidate", " here") + "."

    def _clause(self, subject: str, place: str) -> str:
        name = name_text(self.feature)
        if self.observed:
            return f"{name} changed{place} ({self.change})"
        return f"{subject} predicts{place} as if {name} {self.change}"

    def to_dict(self) -> dict[str, Any]:
        return plain_fields(self, "description")


@dataclass(frozen=True, kw_only=True, repr=False)
class RegionResult(Selection):
    """Rows picked by some conditions, and how the candidate fares on them.

    Deltas are the candidate's loss minus the baseline's, so positive is worse; a score's loss is
    1 − score. Figures are on the validation rows, and a declared segment's on all rows.

    Attributes
    ----------
    conditions : tuple of Condition
        What a row must meet. None means all rows.
    direction : {"regression", "improvement"}
        The way that it was found to go.
    origin : str
        "discovered", "segment", "hot_spot", "alternative", "exploratory" or "check".
    significant : bool
        Whether it is a finding.
    note : str or None
        Why it is not a finding.
    name : str or None
        The name of a declared segment or a check.
    metric : str or None
        The metric that its deltas are in.
    p_value, q_value : float or None
        Its test, before and after the correction for all regions tested.
    test_method : str or None
        The name of that test.
    discovery_support, discovery_fraction, discovery_delta
        Its count of discovery rows, its share of them, and its delta there.
    suspect : Suspect or None
        For a finding of harm, the input that stands out: its `feature`, a `description`, and the
        share of the predictions' move that is `explained`.
    metrics : dict of MetricComparison
        For a finding or a segment, the main metrics on its rows. "mean_prediction" says which way
        the predictions moved, and its `ideal` is the mean outcome.
    contrast : Estimate or None
        Its delta less that of the remaining rows.
    tree : tuple
        For each condition in turn, the figures of the rows that it keeps and that it excludes.
    confusions : tuple
        For a classifier, how many rows of one class each model gives to another.
    flips : tuple
        Without labels, how many decisions change from each class to each other one.
    reseeding
        With ``baseline_runs``, the range of deltas that reseeding alone gives on its rows.
    hot_spots, alternatives : tuple of RegionResult
        Its worst parts, and rules that pick nearly the same rows.
    overlap : float or None
        For an alternative, its Jaccard overlap with the region that it belongs to.
    validation, outside, held_out : Measure or None
        Its figures in full; those of its rows outside earlier findings; and a segment's on the
        validation rows alone.

    Examples
    --------
    >>> report = md.compare_predictions(*md.datasets.make_example())
    >>> finding = report.regressions(significant_only=True)[0]
    >>> finding.description
    'x1 > 0.6 and x2 ≤ −0.4'
    """

    conditions: tuple[Condition, ...]
    direction: Direction
    origin: Origin
    validation: Measure
    discovery_support: int = 0
    discovery_fraction: float = 0.0
    discovery_delta: float | None = None
    p_value: float | None = None
    q_value: float | None = None
    significant: bool = False
    test_method: str | None = None
    note: str | None = None
    name: str | None = None
    metric: str | None = None
    overlap: float | None = None
    suspect: Suspect | None = None
    _since: Condition | None = field(default=None, metadata=SAVED)  # The onset as a condition.
    contrast: Estimate | None = None
    outside: Measure | None = None
    held_out: Measure | None = None
    # Whether its figures are on a held-out half of every group and time, as a late harm's are.
    _on_second_split: bool = field(default=False, metadata=SAVED)
    metrics: dict[str, MetricComparison] = field(default_factory=dict, hash=False)
    confusions: tuple[Confusion, ...] = ()
    flips: tuple[Flip, ...] = ()
    reseeding: Reseeding | None = None
    tree: tuple[Step, ...] = ()
    hot_spots: tuple[RegionResult, ...] = ()
    alternatives: tuple[RegionResult, ...] = ()

    @property
    def description(self) -> str:
        """The conditions in words. Each threshold is printed exactly as it is applied."""
        words, rows = super().description, self.validation.rows
        if self._far_shift is None:
            return words
        subject, verb = ("1 row", "is") if rows == 1 else (f"{rows:,} rows", "are")
        has_moved = self.metric and find_metric(self.metric).is_movement
        return f"{subject} {'moved far more' if has_moved else f'{verb} far worse'} ({words})"

    @property
    def _far_shift(self) -> float | None:
        """For a handful of disastrous rows, the shift in the prediction that picks them out."""
        if self.origin != "discovered" or len(self.conditions) != 1:
            return None
        (condition,) = self.conditions
        return (
            condition.value if condition.derived and condition.derived.source == "shift" else None
        )

    @property
    def onset(self) -> Any:
        """With ``time_values``, the time from which the harm holds. None if it always did."""
        return None if self._since is None else self._since.value

    @property
    def sign(self) -> int:
        """1 for a regression, and -1 for an improvement."""
        return 1 if self.direction == "regression" else -1

    @property
    def _is_harm(self) -> bool:
        return self.significant and self.sign > 0

    @property
    def exploratory(self) -> bool:
        """Whether it was picked after seeing the results, and so has no q-value."""
        return self.origin not in ("discovered", "segment")

    @property
    def effect(self) -> Estimate:
        """The validation delta with its interval, method and seed."""
        return self.validation.delta

    @property
    def validation_support(self) -> int:
        """Its count of validation rows."""
        return self.validation.rows

    @property
    def validation_fraction(self) -> float:
        """Its share of the validation rows."""
        return self.validation.share

    @property
    def validation_delta(self) -> float | None:
        """Its mean delta on the validation rows, or None if it has none."""
        return self.effect.value

    @property
    def confidence_interval(self) -> tuple[float | None, float | None]:
        """The interval of `validation_delta`. Both ends are None where there is none."""
        return self.effect.low, self.effect.high

    @property
    def baseline_mean_loss(self) -> float | None:
        """The baseline's mean loss on its validation rows."""
        return self.validation.baseline_loss

    @property
    def candidate_mean_loss(self) -> float | None:
        """The candidate's mean loss on its validation rows."""
        return self.validation.candidate_loss

    @property
    def contribution(self) -> float:
        """What it adds to the overall mean delta: its share of the weight times its delta."""
        return self.validation.contribution

    @property
    def broken(self) -> int | None:
        """Its validation rows that only the baseline classifies rightly."""
        return self.validation.broken

    @property
    def fixed(self) -> int | None:
        """Its validation rows that only the candidate classifies rightly."""
        return self.validation.fixed

    @property
    def score(self) -> float:
        """`abs(mean delta) * sqrt(share of rows)` on the discovery rows."""
        return abs(self.discovery_delta or 0) * math.sqrt(self.discovery_fraction)

    @property
    def stake(self) -> float:
        """The loss at stake: its contribution, unless most of that is an earlier finding's."""
        whole, own = (
            self.sign * m.contribution for m in (self.validation, self.outside or self.validation)
        )
        return own if 2 * own < whole or not self.conditions else whole

    def to_dict(self) -> dict[str, Any]:
        """Return the region as JSON types.

        Returns
        -------
        dict
        """
        size = ("description", "validation_support", "validation_fraction", "validation_delta")
        figures = ("confidence_interval", "baseline_mean_loss", "candidate_mean_loss", "score")
        onset = None if self._since is None else self._since.to_dict()["value"]
        return plain_fields(self, *size, *figures) | {"onset": onset}

    def __repr__(self) -> str:
        status = self.origin.replace("_", " ")
        if self.metric and find_metric(self.metric).is_movement:
            status = "moved" if self.significant else status
        elif not self.exploratory:
            status = f"{'significant' if self.significant else 'unconfirmed'} {self.direction}"
        delta = "no delta" if self.effect.value is None else f"delta {self.effect.value:+.3g}"
        return f"<{type(self).__name__} {self.description}: {delta}, {status}>"


def measured_region(
    conditions: Conditions, origin: Origin, measure: Measure, metric: str | None = None
) -> RegionResult:
    """Return an untested region, in the direction that its delta has."""
    direction: Direction = "regression" if (measure.delta.value or 0) > 0 else "improvement"
    return RegionResult(
        conditions=conditions, direction=direction, origin=origin, validation=measure, metric=metric
    )
