"""From one row an item to one row a query, which is what a ranker is judged on."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError
from ...messages import listed, option
from ...metrics.lists import falling_order, ranked_lists
from ...stats.arrays import count, refuse_rows
from ..predictions.outputs import Output
from ..tables.table import Table
from ..tables.vectors import as_series, as_vector
from .splits import explicit_sides

_GLANCE = 1000  # Items. A column that describes items nearly always differs within so many.
_SUMMARISE = "A region holds whole queries, so add a column with each one's mean or first value."


class Queries:
    """The queries that `groups` names, in the order of their IDs, with each item's relevance."""

    def __init__(self, groups: Any, y: Any) -> None:
        if groups is None:
            message = f"A ranking needs each item's query. Pass it as {option('groups')}."
            raise InputError(message, "groups")
        if y is None:
            raise InputError("A ranking needs each item's relevance. Pass it as y.", "y")
        ids = as_series("groups", groups)
        self.codes, distinct = pd.factorize(ids, sort=True)
        self.ids = pd.Index(distinct, name=ids.name)
        if len(self.ids) == len(ids):
            message = "groups gives each row a query of its own. Pass the ID that its items share."
            raise InputError(message, "groups")
        self.relevance = as_vector("y", y, "Pass grades of relevance, with 0 for none.")
        refuse_rows("y", self.relevance < 0, "a negative relevance", "Give such items 0.")
        if not self.relevance.any():
            raise InputError("y is 0 in every row, so no item is relevant to any query.", "y")
        self.relevant = np.asarray(np.bincount(self.codes, self.relevance > 0), np.float64)
        self._ideal = self.relevance[falling_order(self.codes, self.relevance)]
        self._items = np.empty(len(self.ids), np.intp)  # One of each query.
        self._items[self.codes] = np.arange(len(ids))

    def _differs(self, values: NDArray[Any], items: slice = slice(None)) -> NDArray[np.bool_]:
        own, shared = values[items], values[self._items[self.codes[items]]]
        return np.asarray((own != shared) & ~(pd.isna(own) & pd.isna(shared)))

    def shared(self, name: str, values: Any) -> pd.Series[Any] | None:
        """Return each query's value of an argument, which its items must agree on."""
        if values is None:
            return None
        series = as_series(name, values)
        fix = "Give all its items one value, or make separate queries of them."
        differs = self._differs(pd.factorize(series)[0])
        refuse_rows(name, differs, "a value that differs within a query", fix)
        return series.iloc[self._items].set_axis(self.ids)

    def sides(self, explicit: tuple[Any, Any]) -> tuple[Any, Any]:
        """Return an explicit split of the items as one of the queries."""
        if any(side is None for side in explicit):
            return explicit
        discovers = explicit_sides(len(self.codes), *explicit)
        problem, fix = "a query on both sides", "Keep the items of each query together."
        refuse_rows("The explicit split", self._differs(discovers), problem, fix)
        return discovers[self._items], ~discovers[self._items]

    def described(self, table: Table) -> Table:
        """Return the columns that describe whole queries, with the query as the index."""
        kept = [
            name
            for name in table.names
            if not any(
                self._differs(table[name].values, items).any()
                for items in (slice(_GLANCE), slice(None))
            )
        ]
        own = Table(table.frame[kept].iloc[self._items].set_axis(self.ids))
        left_out = (name for name in table.names if name not in kept)
        own.unusable = dict.fromkeys(left_out, f"differs within a query. {_SUMMARISE}")
        return own

    def ranked(self, output: Output) -> Output:
        """Return a model's lists. Its value for a query is the NDCG of the whole list."""
        scores = output.values
        if scores.shape[1:] == (2,) and output.columns == (0, 1):  # A classifier of clicks.
            scores = scores[:, 1]
        if scores.ndim > 1 or output.labels is not None:
            message = f"{output.name} must hold one score an item, higher for one to show earlier."
            raise InputError(message, output.name)
        lists = ranked_lists(self.codes, self.relevance, self._ideal, scores)
        return Output(output.name, lists.figures("gain"), lists=lists)

    def notes(self, table: Table) -> Iterator[str]:
        yield (
            f"Each row of this result is one of {len(self.ids):,} queries, which hold "
            f"{len(self.codes):,} items."
        )
        if empty := count(self.relevant == 0):
            yield (
                f"Nothing is relevant in {empty:,} of the queries ({empty / len(self.ids):.1%}). "
                "They count, and score 0 for both models."
            )
        if table.unusable:
            names = listed(table.unusable)
            yield f"Not searched: {names} (they differ within a query). {_SUMMARISE}"
