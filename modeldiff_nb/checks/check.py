"""One saved check."""

from __future__ import annotations

import hashlib
import json
import math
from dataclasses import dataclass, field, replace
from typing import Any

from ..data.storage import convert, plain
from ..inference.result import RegionResult
from ..metrics.catalog import loss_label
from ..rules.conditions import Condition, Conditions, as_conditions
from ..rules.expressions import Selection
from ..stats.arrays import real_number, whole_number

DEFAULT_MIN_SAMPLES = 30


@dataclass(frozen=True)
class SavedCheck(Selection):
    """A slice of rows, and how much its mean loss may rise.

    Write one by hand as `SavedCheck(conditions=[Condition("age", ">", 60)], name="Seniors")`;
    no conditions means all rows. `check_id` and `name` follow from the conditions if left out.
    `provenance` records where it came from, with the slice's `share` and `noise` at that time.
    """

    check_id: str = ""
    name: str = ""
    conditions: tuple[Condition, ...] = ()
    max_loss_increase: float = 0.0
    min_samples: int = DEFAULT_MIN_SAMPLES
    provenance: dict[str, Any] = field(default_factory=dict, hash=False)
    # The metric in whose units `provenance["noise"]` is, where that is known.
    _noise_metric: str | None = field(default=None, compare=False, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        for name in ("check_id", "name"):
            if not isinstance(text := getattr(self, name), str):
                raise TypeError(f"{name} must be text, but is {text!r}. Pass conditions= by name.")
        object.__setattr__(self, "conditions", as_conditions(self.conditions))
        tolerance = real_number("max_loss_increase", self.max_loss_increase, 0, math.inf, "[)")
        settled = {
            "check_id": self.check_id or check_id(self.conditions),
            "name": self.name or self.description,
            "max_loss_increase": tolerance,
            "min_samples": whole_number("min_samples", self.min_samples, 1),
            "provenance": plain(dict(self.provenance)),
        }
        for name, value in settled.items():
            object.__setattr__(self, name, value)
        for name, most in {"share": 1, "noise": math.inf}.items():
            if (value := self.provenance.get(name)) is not None:
                real_number(f"provenance.{name}", value, 0, most, "[]")

    @property
    def id(self) -> str:
        """The check's identifier within its suite."""
        return self.check_id

    def with_settings(
        self,
        *,
        name: str | None = None,
        max_loss_increase: float | None = None,
        min_samples: int | None = None,
    ) -> SavedCheck:
        """Return a copy with the given settings changed."""
        if isinstance(name, str) and not name.strip():
            raise ValueError("name is empty. Give the check a name that a reader will know.")
        given = {"name": name, "max_loss_increase": max_loss_increase, "min_samples": min_samples}
        changes: dict[str, Any] = {key: v for key, v in given.items() if v is not None}
        return replace(self, **changes)

    def to_dict(self) -> dict[str, Any]:
        """Return the check as JSON types."""
        return {
            "id": self.check_id,
            "name": self.name,
            "conditions": plain(self.conditions),
            "max_loss_increase": self.max_loss_increase,
            "min_samples": self.min_samples,
            "provenance": plain(self.provenance),
        }

    @classmethod
    def from_dict(cls, data: Any) -> SavedCheck:
        """Return the check that `to_dict` describes."""
        return convert(data, StoredCheck, forbid_unknown=True).check()


@dataclass(frozen=True)
class StoredCheck:
    """A check as a file holds it. Nothing that decides its status may be left out."""

    id: str
    name: str
    conditions: tuple[Condition, ...]
    max_loss_increase: float
    min_samples: int
    provenance: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.check()  # Raised from here, an error is given its place in the file.

    def check(self) -> SavedCheck:
        settings = self.max_loss_increase, self.min_samples, self.provenance
        return SavedCheck(self.id, self.name, self.conditions, *settings)


def check_id(conditions: Conditions) -> str:
    """Return an identifier that depends on the conditions alone, whatever their order."""
    terms = sorted(json.dumps(replace(c, cast=None).to_dict(), sort_keys=True) for c in conditions)
    return "slice-" + hashlib.sha256("".join(terms).encode()).hexdigest()[:12]


def check_of(region: RegionResult) -> SavedCheck:
    """Return a check with default settings that guards a region."""
    measure = region.held_out or region.validation  # A segment's own figures are on all rows.
    provenance = {
        "source": region.origin,
        "direction": region.direction,
        "discovery_support": region.discovery_support,
        "validation_support": measure.rows,
        "share": measure.share,
        "noise": measure.noise,
    }
    return SavedCheck(
        name=region.name or "",
        conditions=region.conditions,
        provenance=provenance,
        _noise_metric=region.metric,
    )


def on_metric(check: SavedCheck, metric: str) -> SavedCheck:
    """Return a check for a suite on `metric`, without any noise that another metric measured."""
    if check._noise_metric == metric:
        return check
    provenance = dict(check.provenance)
    if check._noise_metric and loss_label(check._noise_metric) != loss_label(metric):
        provenance.pop("noise", None)
    return replace(check, provenance=provenance, _noise_metric=metric)
