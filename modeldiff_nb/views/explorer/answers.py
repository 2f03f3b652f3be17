"""The kernel's answers to the explorer's questions about rows."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...analysis.profiles import Bar, Profiler
from ...analysis.rows import frame_of, worst_first
from ...data.columns import Column, as_level
from ...data.table import suggestion
from ...inference.describing import Describer
from ...inference.result import RegionResult
from ...rules.conditions import ORDERING, PRESENCE, Condition, as_conditions
from ..numbers import NOTHING
from . import payload
from .packing import conditions_in, pack_interval

_PAGE_ROWS, _MOST_PAGES, _SHOWN_FEATURES, _LONGEST_CELL = 8, 125, 10, 60
_MANY = {"==": "in", "!=": "not_in"}


@dataclass(frozen=True)
class Answers:
    describer: Describer

    @cached_property
    def _profiler(self) -> Profiler:
        return Profiler(self.describer.sample)

    def details(self, request: payload.DetailsRequest) -> payload.Details:
        conditions, profiler = conditions_in(request.key), self._profiler
        terms = [
            payload.Term(
                c.feature,
                c.operator,
                [_editable(value) for value in c.values],
                profiler.scale(c.feature).place(c.value) if c.operator in ORDERING else None,
            )
            for c in conditions
        ]
        names = [c.feature for c in conditions] + [request.extra_feature] * bool(
            request.extra_feature
        )
        profiles = []
        for name in dict.fromkeys(map(str, names)):
            scale, bars = profiler.scale(name), _bars(profiler.along(name, conditions))
            stops = [_editable(stop) for stop in scale.stops]
            profiles.append(
                payload.Profile(name, scale.column.ordered, stops, scale.slots_a_bar, bars)
            )
        return payload.Details(request.key, terms, profiles, _bars(profiler.over_time(conditions)))

    def rows(self, request: payload.RowsRequest) -> payload.RowsPage:
        sample, conditions = self.describer.sample, conditions_in(request.key)
        scored, rows = sample.scored, sample.positions(np.flatnonzero(sample.members(conditions)))
        pages = min(math.ceil(len(rows) / _PAGE_ROWS), _MOST_PAGES)
        page = max(0, min(request.page, pages - 1))
        shown = worst_first(scored, rows, (page + 1) * _PAGE_ROWS)[page * _PAGE_ROWS :]
        features = list(dict.fromkeys([*(c.feature for c in conditions), *scored.table.names]))
        frame = frame_of(self.describer, shown, features[:_SHOWN_FEATURES])
        frame = frame.drop(columns=["baseline_loss", "candidate_loss"])
        cells = [[_cell(value) for value in row] for row in frame.itertuples(name=None)]
        return payload.RowsPage(page, pages, ["index", *frame.columns], cells)

    def what_if(self, request: payload.WhatIfRequest) -> RegionResult:
        conditions, term = list(conditions_in(request.key)), request.term
        at = len(conditions) if request.index is None else request.index
        table = self.describer.sample.scored.table
        conditions[at : at + 1] = [] if term is None else [_condition(term, table[term.feature])]
        return self.describer.explored(as_conditions(conditions))


def _bars(bars: list[Bar]) -> list[payload.ProfileBar]:
    return [payload.ProfileBar(b.label, b.rows, pack_interval(b.delta), b.inside) for b in bars]


def _cell(value: Any) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return NOTHING
    if isinstance(value, float | np.floating):
        return f"{value:.0f}" if 1e4 <= abs(float(value)) < 1e15 else f"{value:.4g}"
    text = _editable(value)
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…"


def _editable(value: Any) -> str:
    """Return a value as text that `_parsed` reads back exactly."""
    if isinstance(value, pd.Timestamp):
        return value.isoformat(sep=" ").removesuffix(" 00:00:00")
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _condition(term: payload.Term, column: Column) -> Condition:
    if term.operator in PRESENCE:
        return Condition(term.feature, term.operator)
    values = [_parsed(text, column) for text in term.values]
    operator = _MANY.get(term.operator, term.operator)
    if len(values) != 1:
        return Condition(term.feature, operator, values)
    single = {many: one for one, many in _MANY.items()}.get(operator, operator)
    return Condition(term.feature, single, values[0])


def _parsed(text: str, column: Column) -> Any:
    if column.kind == "category":
        levels = {_editable(level): level for level in map(as_level, column.levels)}
        if text not in levels:
            raise ValueError(f"{column.name} has no level {text!r}. {suggestion(text, levels)}")
        return levels[text]
    plain = text.strip().replace("−", "-")
    try:
        if column.kind == "date":
            return pd.to_datetime(plain, format="ISO8601")
        if column.kind == "duration":
            return pd.Timedelta(plain)
        return int(plain) if plain.lstrip("+-").isdigit() else float(plain)
    except ValueError:
        example = {"date": "2024-03-07", "duration": "2 days"}.get(column.kind, "1.5")
        raise ValueError(f"{text!r} is not a {column.kind}. Write it like {example}.") from None
