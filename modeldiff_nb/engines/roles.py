"""Which columns of a table hold what."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..messages import suggestion


@dataclass(frozen=True)
class Roles:
    """The names of the columns that are no features."""

    target: str | None
    baseline: tuple[str, ...]
    candidate: tuple[str, ...]
    groups: str | None = None
    time_values: str | None = None
    sample_weight: str | None = None

    @property
    def by_argument(self) -> dict[str, tuple[str, ...]]:
        single = {
            "target": self.target,
            "groups": self.groups,
            "time_values": self.time_values,
            "sample_weight": self.sample_weight,
        }
        named = {argument: (name,) for argument, name in single.items() if name is not None}
        return {"baseline": self.baseline, "candidate": self.candidate, **named}

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for own in self.by_argument.values() for name in own))

    def require(self, held: Collection[str]) -> None:
        """Raise an error that names any column which the table lacks."""
        for argument, names in self.by_argument.items():
            require_columns(argument, names, held)

    def arrays(self, frame: pd.DataFrame) -> dict[str, Any]:
        """Return a frame's columns as the keywords that every comparison and check takes."""

        def column(name: str | None) -> pd.Series[Any] | None:
            return None if name is None else frame[name]

        return {
            "baseline_predictions": frame[list(self.baseline)],
            "candidate_predictions": frame[list(self.candidate)],
            "y": column(self.target),
            "groups": column(self.groups),
            "time_values": column(self.time_values),
            "sample_weight": column(self.sample_weight),
        }


def read_roles(target: Any, baseline: Any, candidate: Any, **others: Any) -> Roles:
    """Return the roles that a user's arguments give."""
    for argument, name in {"target": target, **others}.items():
        if name is not None and not isinstance(name, str):
            raise TypeError(
                f"{argument} must be a column's name, but is a {type(name).__name__}. Put the "
                "values in the table, and pass their name."
            )
    models = {"baseline": baseline, "candidate": candidate}
    before, after = (column_names(argument, names) for argument, names in models.items())
    for argument, names in zip(models, (before, after), strict=True):
        if not names or len(set(names)) < len(names):
            raise ValueError(f"{argument} must name one column, or one column a class.")
    return Roles(target, before, after, **others)


def features_of(held: Sequence[str], roles: Roles, excluded: Sequence[str]) -> list[str]:
    """Return the columns that have no role, are not excluded, and are no index saved by pandas."""
    require_columns("exclude", excluded, held)
    others = {*roles.names, *excluded}
    return [name for name in held if name not in others and not name.startswith("__index_level_")]


def column_names(argument: str, names: Any) -> tuple[str, ...]:
    names = [names] if isinstance(names, str) else names
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise TypeError(f"{argument} must be a column's name, or a list of names.")
    return tuple(names)


def require_columns(argument: str, names: Sequence[str], held: Collection[str]) -> None:
    for name in names:
        if name not in held:
            raise ValueError(
                f"{argument} names {name!r}, and the table has no such column. "
                f"{suggestion(name, held)}"
            )
