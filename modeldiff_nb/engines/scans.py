"""The query that serves most metrics: sums by cell.

A cell holds the rows of one unit that meet the same rules. Any slice that is made of those rules
is a set of cells, so one scan serves many slices.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.tables.pairing import Frame
from ..errors import InputError
from ..inference.disasters import row_errors
from ..inference.measurable import UnitSums, loss_terms
from ..inference.sample import Sample
from ..metrics.base import Metric, TableMetric
from ..metrics.rows import MODELS, MULTICLASS
from ..rules.conditions import select
from ..stats.arrays import Ints, Mask
from .drawing import BUCKETS, FineUnits, Key
from .scoring import OUTCOME, WEIGHT, Guard, ScoredFrame, any_bad
from .slices import ALL_ROWS, Rule, Slice
from .sources.source import EngineLimitError
from .symbolic import Formula, as_flag, as_number, columns, with_formulas

_MOST_RULES = 62  # One bit each of a 64-bit integer.
MOST_CELLS = 600_000  # About as many come back from one scan, however large the table.
WORST = ("baseline_high", "candidate_high")  # Each model's greatest error in a cell.

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Cells:
    """One scan's result. If it is `by_label`, a cell's rows also share their three labels."""

    rules: list[Rule]
    summands: dict[Formula, str]
    by_label: bool
    arrays: Arrays

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.arrays[name]

    def of(self, members: Slice) -> Ints:
        """Return the positions of a slice's cells."""
        return np.flatnonzero(members.evaluate(self._meeting))

    def class_sizes(self, chosen: Ints) -> Ints:
        """Return how many rows of some cells are in each of two classes."""
        rows = self["rows"][chosen]
        events = (
            rows @ (self[OUTCOME][chosen] == 1) if self.by_label else self["events"][chosen].sum()
        )
        return np.array([rows.sum() - events, events])

    def _meeting(self, rule: Rule) -> Mask:
        if not rule:
            return np.ones(len(self["rows"]), bool)
        return np.asarray(self["rules"] & (1 << self.rules.index(rule)) != 0)


class Scans:
    """Runs and remembers the queries on some of a table's rows.

    `sample` holds the sampled ones among them, which tell how to group rules and to bin scores.
    """

    def __init__(
        self, scored: ScoredFrame, frame: Frame, sample: Sample, units: FineUnits, purpose: str
    ) -> None:
        self.scored, self.sample, self.units, self._purpose = scored, sample, units, purpose
        self._frame = frame
        self._cells: list[Cells] = []
        self.expected: Sequence[TableMetric] = ()  # The first scan serves these too.
        # Rows in the same units of which these are some, and the expression that picks them.
        self.within: tuple[Scans, nw.Expr] | None = None

    def cells(self, rules: frozenset[Rule], metrics: Sequence[TableMetric]) -> Cells:
        """Return cells that tell these rules apart, and hold what these metrics need."""
        return self._known(rules, metrics) or self._scan(rules, metrics)

    def expect(self, families: Iterable[frozenset[Rule]], metrics: Sequence[TableMetric]) -> None:
        """Scan for several families of rules at a time."""
        batch: frozenset[Rule] = frozenset()
        for family in [f for f in families if not self._known(f, metrics)]:
            if batch and not self._fit_together(batch | family, metrics):
                self.cells(batch, metrics)
                batch = frozenset()
            batch |= family
        if batch:
            self.cells(batch, metrics)

    def expect_at_once(self, rules: frozenset[Rule], metrics: Sequence[TableMetric]) -> None:
        """Make the first scan serve all these rules and metrics, if one scan can."""
        if self._cells:
            return
        whole, side = self.within or (self, None)
        if side is not None and not whole._cells and whole._fit_together(rules, metrics):
            cells = whole._scan(rules, metrics, side)
            own = {name: values[cells["side"] == 1] for name, values in cells.arrays.items()}
            self._cells.append(replace(cells, arrays=own))
        elif self._fit_together(rules, metrics):
            self._scan(rules, metrics)

    def rows_of(self, members: Slice) -> Frame:
        rows = members.expression(self.scored.source)
        return self.scored.narrow(self._frame if members == ALL_ROWS else self._frame.filter(rows))

    def _by_label(self, metrics: Sequence[TableMetric]) -> bool:
        is_multiclass = self.sample.scored.spec.task == MULTICLASS
        return is_multiclass or any(metric.rests_on != "sums" for metric in metrics)

    def _known(self, rules: frozenset[Rule], metrics: Sequence[TableMetric]) -> Cells | None:
        summands = {formula for metric in metrics for formula in self.scored.summands(metric)}
        fitting = (
            cells
            for cells in self._cells
            if rules <= set(cells.rules)
            and summands <= cells.summands.keys()
            and (cells.by_label or not self._by_label(metrics))
        )
        return min(fitting, key=lambda cells: len(cells["rows"]), default=None)

    def _fit_together(self, rules: frozenset[Rule], metrics: Sequence[TableMetric]) -> bool:
        """Return whether few enough combinations of these rules occur in the sample."""
        if len(rules) > _MOST_RULES:
            return False
        sample, scored = self.sample, self.sample.scored
        codes = np.zeros(len(sample), np.int64)
        for rule in rules:
            codes = 2 * codes + self.sampled(rule)
        combinations = len(pd.unique(codes))
        if self._by_label([*metrics, *self.expected]):
            combinations *= len(scored.spec.labels or ()) ** 3
        return combinations * max(self.units.count, BUCKETS) <= MOST_CELLS

    def sampled(self, rule: Rule) -> Mask:
        return self.sample.own(select(list(rule), self.sample.scored.table))

    def _scan(
        self, rules: frozenset[Rule], metrics: Sequence[TableMetric], side: nw.Expr | None = None
    ) -> Cells:
        metrics, self.expected = [*metrics, *self.expected], ()
        scored, by_label, ordered = self.scored, self._by_label(metrics), list(rules)
        if len(ordered) > _MOST_RULES:
            raise EngineLimitError(
                f"{len(ordered)} regions are too many to judge together in "
                f"{scored.source.engine}. Lower max_regions to {_MOST_RULES // 2}.",
                "table",
            )
        pair: Any = scored.pair()
        refused: list[Guard] = []
        formulas = dict.fromkeys(f for m in metrics for f in scored.summands(m, refused))
        errors, labels = self._errors(), {}
        if not self.sample.scored.spec.is_regression:
            labels = dict(
                zip(MODELS, (m.predicted_labels.formula for m in pair.models), strict=True)
            )
        meets = (Slice(rule).expression(scored.source).cast(nw.Int64) for rule in ordered)
        bits = sum((rows * (1 << bit) for bit, rows in enumerate(meets)), nw.lit(0, nw.Int64))
        chosen = {"rules": bits} | ({} if side is None else {"side": side})
        # A guard names each model's loss, which is then computed once for all that use it.
        frame, known = with_formulas(
            scored.narrow(self._frame, **chosen, bad=any_bad(scored.guards)),
            [*_operands(refused), *formulas, *errors, *labels.values()],
        )
        sizes = {"rules": 2 ** len(ordered), "side": 2}
        keys = {"unit": self.units.as_key} | {n: Key(nw.col(n), sizes[n]) for n in chosen}
        sums = {known[formula]: self.weighted(nw.col(known[formula])) for formula in formulas}
        sums["bad"] = _counted(reduce(or_, (as_flag(g.bad, known) for g in refused), nw.col("bad")))
        if scored.is_weighted:
            sums |= {WEIGHT: nw.col(WEIGHT), "squared_weight": nw.col(WEIGHT) * nw.col(WEIGHT)}
        classes = {OUTCOME: nw.col(OUTCOME)} | {m: nw.col(known[f]) for m, f in labels.items()}
        if by_label:
            keys |= {name: Key(own, pair.baseline.class_count) for name, own in classes.items()}
        elif pair.labelled and labels:
            before, after = (classes[model] == classes[OUTCOME] for model in MODELS)
            sums["events"] = _counted(classes[OUTCOME] == 1)
            sums |= {"broken": _counted(before & ~after), "fixed": _counted(after & ~before)}

        worst = {name: nw.col(known[e]).max() for name, e in zip(WORST, errors, strict=False)}
        arrays = self.grouped(frame, keys, sums, worst)
        if arrays["bad"].any():
            self._refuse(refused)
        cells = Cells(ordered, {formula: known[formula] for formula in formulas}, by_label, arrays)
        if self._cells and cells["rows"].sum() != self._cells[0]["rows"].sum():
            raise changed_table()
        self._cells.append(cells)
        return cells

    def _errors(self) -> list[Formula]:
        """Return each model's `row_errors`, unless there are no outcomes or no row has a loss."""
        spec, pair = self.sample.scored.spec, self.scored.pair()
        metric = spec.definition
        if not metric.needs_outcomes or metric.rests_on != "sums":
            return []
        errors: Any = row_errors(pair, metric.paired_columns(pair), spec.task)
        return [error.formula for error in errors]

    def sums_by(
        self, source: str | None, members: Slice, metric: Metric, least: float | None = None
    ) -> UnitSums:
        """Return the sums of each group or time. Of too many, it is those with the most rows.

        With `least`, only rows count on which a model's loss is greater.
        """
        scored, drawn = self.scored, self.scored.drawn
        weights = columns(WEIGHT) if scored.is_weighted else None
        losses: Any = metric.paired_columns(scored.pair())
        terms: list[Any] = [*loss_terms(losses, weights)]
        frame, known = with_formulas(self.rows_of(members), [term.formula for term in terms])
        if least is not None:
            greater = np.maximum(losses.baseline, losses.candidate)
            frame = frame.filter(as_number(greater.formula, known) > least)
        names = UnitSums._fields[2:]
        sums = {name: nw.col(known[t.formula]) for name, t in zip(names, terms, strict=True)}
        query = (
            frame.select(keys=drawn.key_of(source), **sums)
            .group_by("keys")
            .agg(nw.len().alias("rows"), nw.col(*names).sum())
            .sort("rows", "keys", descending=True)
        )
        found = scored.source.collect(query.head(MOST_CELLS), self._purpose).sort("keys")
        keys, *totals = (found[name].to_numpy() for name in UnitSums._fields)
        return UnitSums(keys, *(values.astype(np.float64) for values in totals))

    def weighted(self, values: nw.Expr) -> nw.Expr:
        return values * nw.col(WEIGHT) if self.scored.is_weighted else values

    def grouped(
        self,
        frame: Frame,
        keys: Mapping[str, Key],
        sums: dict[str, nw.Expr],
        others: Mapping[str, nw.Expr] = {},
    ) -> Arrays:
        """Return the rows, the sums and `others`, which are aggregates, in the keys' order."""
        # An engine groups much faster by one number than by several.
        code, sizes, plain = nw.lit(0, nw.Int64), dict[str, int](), {}
        for name, (values, size) in keys.items():
            if size is None or size * math.prod(sizes.values()) > 2**_MOST_RULES:
                plain[name] = values
            else:
                code, sizes[name] = code * size + values.cast(nw.Int64), size
        terms = {f"{name}_term": values for name, values in sums.items()}
        totals = {name: nw.col(f"{name}_term").sum() for name in sums}
        grouped = frame.with_columns(**plain, code=code, **terms).group_by(*plain, "code")
        query = grouped.agg(rows=nw.len(), **totals, **others)
        found = self.scored.source.collect(query, self._purpose).sort(*plain, "code")
        counts = {"rows", "bad", "events", "broken", "fixed"}.intersection(found.columns)
        # A row without a code has a bad value, and so is about to be refused.
        found = found.with_columns(nw.col(*counts, "code").fill_null(0).cast(nw.Int64))
        arrays = {name: found[name].to_numpy() for name in found.columns}
        arrays |= zip(sizes, np.unravel_index(arrays.pop("code"), [*sizes.values()]), strict=True)
        return {WEIGHT: arrays["rows"].astype(np.float64)} | arrays

    def _refuse(self, refused: Sequence[Guard]) -> None:
        frame, known = with_formulas(self._frame, _operands(refused))
        guards = [*self.scored.guards, *(g._replace(bad=as_flag(g.bad, known)) for g in refused)]
        counts = {f"guard_{i}": _counted(guard.bad).sum() for i, guard in enumerate(guards)}
        found = self.scored.source.collect(frame.select(**counts), "Counting bad values").row(0)
        for guard, rows in zip(guards, map(int, found), strict=True):
            if rows:
                many = "1 row" if rows == 1 else f"{rows:,} rows"
                raise InputError(
                    f"{guard.name} has {guard.problem} in {many}. {guard.fix}", "table"
                )
        raise changed_table()


def changed_table() -> InputError:
    return InputError(
        "The table's rows changed between two scans, so there is no result. Read a snapshot of "
        "it, or store it first if its query samples or limits rows.",
        "table",
    )


def _counted(flags: nw.Expr) -> nw.Expr:
    return flags.fill_null(True).cast(nw.Int32)


def _operands(guards: Iterable[Guard]) -> list[Formula]:
    """Return the computed values that these guards test."""
    tests = (guard.bad[1] if guard.bad[0] == "invert" else guard.bad for guard in guards)
    return [test[1] for test in tests if test[1][0] != "column"]
