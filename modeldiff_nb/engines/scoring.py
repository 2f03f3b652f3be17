"""An engine's columns as outcomes, predictions and weights, with guards against bad values.

The sample was read as any rows are, and so has settled the task, the labels and their order.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import add, or_
from typing import Any, NamedTuple, cast

import narwhals as nw
import numpy as np
import pandas as pd

from ..data.forecasts.quantiles import median
from ..data.predictions.class_columns import labels_from_names
from ..data.predictions.labels import Labels, as_labels, in_order
from ..data.predictions.layouts import split_predictions
from ..data.predictions.scored import Scored
from ..data.tables.derived import FORMULAS, Derived, derivation, prediction_column
from ..data.tables.pairing import Frame
from ..data.tables.table import TRUE_CLASS, Table
from ..data.units.dependence import Dependence
from ..messages import listed, option, quoted
from ..metrics.base import TableMetric
from ..metrics.families.losses import UserLoss
from ..metrics.rows import BINARY, MODELS, ModelRows, PairedRows
from ..stats.arrays import LARGEST
from .drawing import GROUP_KEY, ROW_KEY, TIME, Drawn
from .panels import window_column
from .sources.source import EngineLimitError, Field, Source
from .symbolic import Formula, columns

OUTCOME, WEIGHT = "outcome", "weight"
MAX_CLASSES = 20


class Guard(NamedTuple):
    """The rows on which `name` has a `problem`."""

    name: str
    bad: Any
    problem: str
    fix: str


def any_bad(guards: Iterable[Guard]) -> nw.Expr:
    bad: nw.Expr = reduce(or_, (guard.bad for guard in guards))
    return bad.fill_null(True)


@dataclass(frozen=True)
class _SymbolicModel(ModelRows):
    guards: list[Guard] = field(default_factory=list)

    def at_outcome(self, by_class: Any) -> Any:
        return by_class.at(self.y)

    def refuse(self, name: str, bad: Any, problem: str, fix: str) -> None:
        self.guards.append(Guard(name, bad.formula, problem, fix))


@dataclass(frozen=True)
class _SymbolicPair(PairedRows):
    typical_outcome: float = 0.0


class ScoredFrame:
    """A `frame` with columns of floats for the outcome, the predictions and the weight."""

    def __init__(self, drawn: Drawn, scored: Scored, classes: Any, slice_on_target: bool) -> None:
        source, roles, labels = drawn.source, drawn.roles, scored.spec.labels or ()
        if len(labels) > MAX_CLASSES:
            raise EngineLimitError(
                f"There are {len(labels)} classes, and the limit in {source.engine} is "
                f"{MAX_CLASSES}. Collect the table, or pass each row's loss to compare_losses.",
                "table",
            )
        self.drawn, self._has_true_class = drawn, slice_on_target and TRUE_CLASS in scored.table
        self.source, self.scored, self.guards = source, scored, list(_missing_guards(drawn))
        self._columns = {OUTCOME: nw.lit(0.0, nw.Float64)}
        if roles.target is not None:
            target = source.field(roles.target)
            if slice_on_target:
                source.fields[TRUE_CLASS] = target
            self._columns[OUTCOME] = self._positions(target) if labels else self._number(target)
        if roles.sample_weight is not None:
            weight = self._columns[WEIGHT] = self._number(source.field(roles.sample_weight))
            self._guard(
                [roles.sample_weight], weight < 0, "a negative value", "Weights are 0 or more."
            )
        self._predictions = []
        for role, model in zip(MODELS, scored.pair.models, strict=True):
            read = self._read_model(drawn, roles.by_argument[role], model, classes)
            if model.quantiles:  # They are held in the order of their columns.
                by_level = dict(zip(model.quantiles, read, strict=True))
                self._columns |= {_extra(role, level): each for level, each in by_level.items()}
                read = [median(by_level)]
            self._columns |= {n: nw.col(n) for n in (window_column(role, k) for k in model.window)}
            named = {f"{role}_{position}": values for position, values in enumerate(read)}
            self._columns |= named
            self._predictions.append(list(named))
        self.frame: Frame = drawn.frame.with_columns(**self._columns)

    @property
    def is_weighted(self) -> bool:
        return WEIGHT in self._columns

    def pair(self, guards: list[Guard] | None = None) -> PairedRows:
        """Return both models as symbolic rows. What a metric refuses is added to `guards`."""
        own, kind = (
            self.scored.pair,
            partial(_SymbolicModel, guards=[] if guards is None else guards),
        )
        models = self._models(kind, columns(OUTCOME), columns)
        return _SymbolicPair(*models, None, own.labelled, None, own.typical_outcome)

    def _models(
        self, kind: Callable[..., ModelRows], y: Any, read: Callable[..., Any]
    ) -> tuple[ModelRows, ModelRows]:
        """Return both models on other rows, whose columns are `read` by their names."""
        baseline, candidate = (
            kind(
                model.name,
                y,
                read(*names),
                model.threshold,
                model.epsilon,
                model.only_labels,
                quantiles={level: read(_extra(role, level)) for level in model.quantiles},
                window={key: read(window_column(role, key)) for key in model.window},
            )
            for role, model, names in zip(
                MODELS, self.scored.pair.models, self._predictions, strict=True
            )
        )
        return baseline, candidate

    def summands(self, metric: TableMetric, guards: list[Guard] | None = None) -> list[Formula]:
        """Return the formulas that a metric needs summed."""
        refuse_custom(metric, self.source)
        if metric.rests_on != "sums":
            return []
        symbolic: Sequence[Any] = metric.summands(self.pair(guards))
        return [values.formula for values in symbolic]

    def narrow(self, rows: Frame, **others: nw.Expr) -> Frame:
        """Return rows without their features, each of which would slow every step of a query."""
        return rows.select(
            *self.drawn.keys.keys() & {ROW_KEY, GROUP_KEY, TIME}, *self._columns, **others
        )

    def collect(self, rows: Frame, *others: str) -> nw.DataFrame[Any]:
        """Return the outcomes, predictions and weights of some rows, and these other columns."""
        # Bad rows are refused by the scan, which can count them and name their column.
        query = rows.filter(~any_bad(self.guards)).select(ROW_KEY, *self._columns, *others)
        return self.source.collect(query, "Sampling").sort(ROW_KEY)

    def as_scored(self, found: nw.DataFrame[Any], table: Table) -> Scored:
        """Return collected rows as the sample is scored, but as if they were independent."""
        scored, y = self.scored, found[OUTCOME].to_numpy()
        y = y if scored.spec.is_regression else np.nan_to_num(y).astype(np.int16)

        def read(*names: str) -> Any:
            return found[names[0]].to_numpy() if len(names) == 1 else found.select(names).to_numpy()

        weights = found[WEIGHT].to_numpy() if self.is_weighted else None
        pair = PairedRows(*self._models(ModelRows, y, read), weights, scored.pair.labelled)
        losses = (scored.tested_by or scored.metric).paired_columns(pair)
        table = self.with_derived(table, pair)
        return scored.with_columns(losses, table=table, pair=pair, dependence=Dependence())

    def with_derived(self, table: Table, pair: PairedRows) -> Table:
        """Return other rows' features, with those that follow from outcomes and predictions."""
        own, predictions = self.scored.table, [model.predictions for model in pair.models]
        for source, name in own.sources.items():
            if source in FORMULAS:
                derived = cast(Derived, derivation(own[name]))
                read = partial(prediction_column, name, derived, *predictions)
                table = table.with_source(source, name, read)
        if self._has_true_class:
            return table.with_true_class(self.scored.labels_of(pair.y))
        return table

    def _read_model(
        self, drawn: Drawn, names: Sequence[str], model: ModelRows, classes: Any
    ) -> list[nw.Expr]:
        if len(names) > 1:  # Predicted labels may stand beside the probabilities.
            names = list(
                pd.DataFrame(split_predictions(model.name, drawn.sample[list(names)])[0]).columns
            )
        if model.raw:
            raise EngineLimitError(
                f"{model.name} holds raw scores, which need all rows in memory, and this table "
                f"stays in {self.source.engine}. Collect it, or map them into 0 to 1.",
                model.name,
            )
        spec, fields = self.scored.spec, [self.source.field(name) for name in names]
        if not model.only_labels and (texts := [f.name for f in fields if f.kind == "text"]):
            raise EngineLimitError(
                f"Column {listed(texts)} holds numbers as text, which is not read in "
                f"{self.source.engine}. Cast it to numbers, or to a list of them.",
                model.name,
            )
        if spec.labels is None:
            return [self._number(each) for each in fields]
        if len(fields) > 1:
            read = self._by_class(fields, spec.labels, classes)
        elif spec.task == BINARY and _reads_as(drawn.sample[names[0]], model.predictions):
            read = [self._probability(fields[0])]
        else:
            positions = self._positions(fields[0])
            one_hot = [(positions == place).cast(nw.Float64) for place in range(len(spec.labels))]
            return one_hot[1:] if spec.task == BINARY else one_hot
        if model.only_labels:
            fractional = reduce(or_, ((values != 0) & (values != 1) for values in read))
            fix = "The sampled rows hold only 0 and 1. Pass labels or probabilities, not both."
            self._guard(names, fractional, "another value than 0 or 1", fix)
        return read

    def _by_class(self, fields: Sequence[Field], labels: Labels, classes: Any) -> list[nw.Expr]:
        names, values = [f.name for f in fields], [self._probability(f) for f in fields]
        unnormalised = (reduce(add, values) - 1).abs() > 0.02
        self._guard(names, unnormalised, "probabilities that do not sum to 1", "Normalise them.")
        order = (
            labels_from_names(names[0], names, labels) if classes is None else as_labels(classes)
        )
        own = dict(zip(order or in_order(labels), values, strict=True))
        ordered = [own.get(label, nw.lit(0.0, nw.Float64)) for label in labels]
        return ordered[1:] if self.scored.spec.task == BINARY else ordered

    def _number(self, field: Field) -> nw.Expr:
        values = field.values.cast(nw.Float64)
        problem = f"infinity or a size above {LARGEST:g}"
        self._guard([field.name], values.abs() > LARGEST, problem, "Drop or mend those rows.")
        return values

    def _probability(self, field: Field) -> nw.Expr:
        values, fix = field.values.cast(nw.Float64), "Pass probabilities, not logits or margins."
        self._guard([field.name], (values < 0) | (values > 1), "a probability outside 0 to 1", fix)
        return values

    def _positions(self, field: Field) -> nw.Expr:
        """Return each row's position among the labels."""
        labels = self.scored.spec.labels or ()
        positions = nw.lit(None, nw.Float64)
        for position, label in enumerate(labels):
            if isinstance(label, str) == (field.kind == "text"):
                value = nw.lit(int(label) if isinstance(label, bool) else label)
                positions = (
                    nw.when(field.values == value).then(float(position)).otherwise(positions)
                )
        positions = positions.cast(nw.Float64)
        fix = f"Mend those rows, or name every class with {option('classes')}."
        self._guard([field.name], positions.is_null(), f"another label than {listed(labels)}", fix)
        return positions

    def _guard(self, names: Sequence[str], bad: nw.Expr, problem: str, fix: str) -> None:
        self.guards.append(Guard(f"Column {listed(names)}", bad, problem, fix))


def _extra(role: str, key: object) -> str:
    """Return the name of a column that a model has beside its predictions."""
    return re.sub(r"\W", "_", f"{role}_at_{key}")


def _missing_guards(drawn: Drawn) -> list[Guard]:
    problem, fix = "a missing value (null or NaN)", "Drop or fill those rows."
    fields = map(drawn.source.field, drawn.roles.names)
    return [Guard(f"Column {quoted(f.name)}", f.missing, problem, fix) for f in fields]


def _reads_as(raw: Any, probabilities: Any) -> bool:
    """Return whether a column was taken for probabilities, and not for labels."""
    return raw.dtype.kind in "biuf" and np.array_equal(raw.to_numpy(np.float64), probabilities)


def refuse_custom(metric: object, source: Source) -> None:
    """Raise an error for a loss that is a Python function."""
    if callable(metric) or isinstance(metric, UserLoss):
        name = getattr(metric, "label", None) or getattr(metric, "__name__", repr(metric))
        raise EngineLimitError(
            f"The custom loss {quoted(name)} is Python code, which cannot run in {source.engine}. "
            "Use a built-in metric, or collect the table.",
            "table",
        )
