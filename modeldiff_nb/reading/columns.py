"""The data of a comparison or a check, from an opened table's columns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ..analysis.locations import InEngine, InMemory
from ..checks.check import accepted_harm
from ..checks.evaluation import running
from ..data.comparison_data import ComparisonData
from ..data.deriving import with_candidate_inputs, with_units
from ..data.predictions.budgets import as_budget
from ..data.predictions.labels import as_labels
from ..data.roles import Roles, column_names
from ..data.tables.changed import CANDIDATE_ONLY
from ..data.tables.horizons import HORIZON
from ..data.tables.loaded import LoadedTable
from ..data.tables.names import find_name, is_unnamed, matching_names
from ..data.tables.table import TRUE_CLASS, Table
from ..data.units.dependence import read_dependence
from ..doubts import Doubt
from ..engines.changes import with_changes
from ..engines.drawing import draw, is_suspect
from ..engines.scoring import refuse_custom
from ..engines.sources.source import EngineLimitError, Source
from ..errors import BadRowsError, InputError, MissingExtraError
from ..messages import listed, option, quoted
from ..metrics.catalog import find_metric
from ..metrics.rows import PRECOMPUTED, RANKING
from ..rules.conditions import column_needed
from ..stats.arrays import whole_number
from .joining import Opened
from .opening import Tables
from .panels import Panel, as_backtest
from .purpose import Purpose
from .text_files import missing_word_doubts, refuse_unanswerable

_FEWEST_SAMPLED = 1000  # Fewer rows could not even settle the task and the labels.
_SEARCHED_ROWS, _CHECKED_ROWS = 500_000, 100_000  # A check samples only for its doubts.
LARGE_FILE_ROWS = 2_000_000  # Up to here, one Parquet file is quicker to read whole.
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_SIDES = ("discovery", "validation")
Result = TypeVar("Result")


class _Chosen(NamedTuple):
    """The features, with the table's name for each one that is `checked`, or `served` otherwise."""

    features: list[str]
    checked: dict[str, str]
    served: dict[str, str]


@dataclass(frozen=True)
class TableReader:
    """Reads the tables' columns in their `roles`, and the others as features."""

    purpose: Purpose
    tables: Tables
    roles: Roles
    exclude: Any
    sample_size: int | None
    classes: Any
    history: Any

    @property
    def _panel(self) -> Panel:
        return Panel(self.history, self.purpose.metrics, self.tables.text)

    def run(self, work: Callable[[ComparisonData, InMemory], Result]) -> Result:
        """Return the result of some work on the rows, in the engine if they lie in one."""
        if self.sample_size is not None:
            whole_number("sample_size", self.sample_size, _FEWEST_SAMPLED)
        if large := self.tables.files_beyond(self.sample_size or LARGE_FILE_ROWS):
            with suppress(MissingExtraError, EngineLimitError):  # One file can be read whole.
                return self._run(work, large)
        return self._run(work, ())

    def _run(
        self, work: Callable[[ComparisonData, InMemory], Result], on_disk: Collection[str]
    ) -> Result:
        roles, exclude = self.roles, column_names("exclude", self.exclude)
        if roles.target and self.purpose.ignores_outcomes:
            exclude, roles = (*exclude, roles.target), replace(roles, target=None)
        table, roles, doubts, notes, served = self.tables.open(
            roles, self.purpose.suite, self.purpose.task, on_disk
        )
        roles, cutoff, layout = as_backtest(table, roles)
        notes = [*notes, *layout]
        excluded = {find_name(name, table.held, table.label, "exclude") for name in exclude}
        excluded |= set(served.values()) - set(served)
        offered = [name for name in table.held if name not in excluded]
        # The parts of a longer key repeat, and so can describe a region.
        ids = [find_name(name, table.held, table.label) for name in self.tables.key]
        others = {*roles.names, *(ids if len(ids) == 1 else ())}
        features = [name for name in offered if name not in others and not is_unnamed(name)]
        chosen = _Chosen(
            features,
            self._checked_columns(offered, table, roles),
            self._own_features(served, features, roles),
        )
        if isinstance(table, LoadedTable):
            data, location = self._from_memory(table, roles, chosen)
            data = self._panel.of_table(data, table, roles, cutoff)
            unused = [name for name in offered if is_unnamed(name) and name not in others]
            notes = [*notes, *(() if self.purpose.is_check else _unnamed_notes(table, unused))]
            return work(_with_remarks(data, doubts, notes), location)
        try:
            data, location = self._from_engine(table, roles, chosen, cutoff)
            return work(_with_remarks(data, doubts, notes), location)
        except BadRowsError as error:
            raise error.of_a_sample() from None

    def _own_features(
        self, served: Mapping[str, str], features: list[str], roles: Roles
    ) -> dict[str, str]:
        """Return where the candidate's features are, or nothing if its table is only a log."""
        own = {name: copy for name, copy in served.items() if name in features}
        has_copies = any(name != copy for name, copy in own.items())
        is_asked = not roles.by_argument["candidate"]
        return own if has_copies and (is_asked or self.purpose.task != RANKING) else {}

    def _checked_columns(self, offered: list[str], table: Opened, roles: Roles) -> dict[str, str]:
        """Return the table's name for each column that the suite's conditions name."""
        found = {}
        for check in self.purpose.suite.checks if self.purpose.suite else ():
            for condition in check.conditions:
                name, derived = column_needed(condition, offered), condition.derived
                if name is None or (name == TRUE_CLASS and self.purpose.slice_on_target):
                    continue
                role = getattr(roles, derived.source, None) if derived and derived.source else None
                if role and matching_names(name, offered) in ([], [role]):
                    if isinstance(table, Source):  # In memory, the role itself serves.
                        table.fields[name] = table.fields[role]
                    continue
                with running(check):
                    found[name] = find_name(name, offered, table.label)
                    if isinstance(table, LoadedTable) and name == condition.feature:
                        refuse_unanswerable(condition, table.reading(name))
        return found

    def _from_memory(
        self, table: LoadedTable, roles: Roles, chosen: _Chosen
    ) -> tuple[ComparisonData, InMemory]:
        features, checked, served = chosen
        for name in roles.prediction_names:
            reading = table.reading(name)
            if reading.doubt and reading.values.dtype.kind not in "iuf":
                raise InputError(reading.doubt, "table")
        relied_on, doubts = features, list[Doubt]()
        if self.purpose.is_check and self.purpose.suite:
            conditions = [c for check in self.purpose.suite.checks for c in check.conditions]
            for condition in (c for c in conditions if c.feature in checked):
                doubts += missing_word_doubts(condition, table.reading(condition.feature))
            if not roles.has_models:  # The suite does not need the others, so they cannot stop it.
                relied_on = list(checked)
                features = [name for name in features if _is_readable(table, name)]
                served = {name: own for name, own in served.items() if name in checked}
            features = list(dict.fromkeys([*features, *checked]))
        relied_on = [*relied_on, *filter(None, [roles.target, roles.time_values])]
        rows = table.columns([*roles.names, *features, *served.values()])
        location = InMemory(_explicit_split(roles.values(rows)["split_column"]))
        data = self._data(rows, roles, features, served)
        doubts = list(dict.fromkeys([*table.doubts(relied_on), *doubts]))
        return _with_remarks(data, doubts, table.notes(relied_on)), location

    def _from_engine(
        self, source: Source, roles: Roles, chosen: _Chosen, cutoff: str | None
    ) -> tuple[ComparisonData, InMemory]:
        (features, checked, served), purpose = chosen, self.purpose
        self._refuse_what_needs_memory(source, roles)
        source.fields |= {name: source.fields[own] for name, own in checked.items()}
        unread = [name for name in features if source.field(name).kind == "other"]
        features = [name for name in features if name not in unread]
        if purpose.is_check and purpose.suite:
            # Another harm than an accepted one may lie along any column.
            searches = any(map(accepted_harm, purpose.suite.checks))
            needed = (name for name in features if searches or is_suspect(source.field(name)))
            features = list(dict.fromkeys([*checked, *needed]))
            served = {name: own for name, own in served.items() if name in checked}
        served = {
            n: own
            for n, own in served.items()
            if n in features and source.field(own).kind != "other"
        }
        size = self.sample_size or (_CHECKED_ROWS if purpose.is_check else _SEARCHED_ROWS)
        of_forecasts = [name for name in (cutoff, HORIZON) if name and name in source.fields]
        drawn = draw(
            source, roles, [*features, *of_forecasts, *served.values()], size, purpose.seed
        )
        drawn = replace(drawn, read=partial(_features_alone, roles, features, served))
        data = self._data(drawn.sample, roles, features, served)
        if data.table.changes:
            drawn = with_changes(drawn, data.table.changes, served, checked)
        data, drawn = self._panel.of_engine(data, drawn, cutoff)
        if roles.sample_weight is not None and data.weights is None:  # Only the sample's are equal.
            data = replace(data, weights=np.ones(len(data.table)))
        notes = []
        if drawn.is_partial:
            did = "ran the checks" if purpose.is_check else "computed the metrics and the findings"
            rest = "Some doubts" if purpose.is_check else "The search, some doubts"
            notes.append(
                f"{source.engine} {did} on all {drawn.rows:,} rows. {rest}, row listings and "
                f"what-ifs rest on a sample of {len(drawn.sample):,}.",
            )
        if unread and not purpose.is_check:
            notes.append(f"Not searched: {listed(unread)} (no numbers, text or dates).")
        classes = data.baseline.columns
        location = InEngine(drawn=drawn, classes=classes, slice_on_target=purpose.slice_on_target)
        return replace(data, notes=(*notes, *data.notes)), location

    def _refuse_what_needs_memory(self, source: Source, roles: Roles) -> None:
        purpose, are_several = self.purpose, isinstance(roles.candidate, dict)
        for metric in purpose.metrics if purpose.is_check else [purpose.metric]:
            refuse_custom(find_metric(metric) if isinstance(metric, str) else metric, source)
        has_losses = purpose.task == PRECOMPUTED and not purpose.is_check
        asked = [
            (are_several, "candidate", "candidate holds several candidates, and that"),
            (roles.has_models, "candidate", "A model that is given itself"),
            (roles.baseline_runs, "baseline_runs", "baseline_runs"),
            (roles.split_column, "split_column", "split_column"),
            (purpose.task == RANKING, "task", "A ranking"),
            (as_budget(purpose.thresholds), "thresholds", "A budget"),
            (has_losses, "metric", f"metric {purpose.metric}"),
            (purpose.repeats_search, "stability_config", "stability_config"),
        ]
        for _, argument, subject in (each for each in asked if each[0]):
            raise EngineLimitError(
                f"{subject} needs all rows in memory, and this table stays in {source.engine}. "
                "Collect it, or pass one file, such as a sample of the rows.",
                argument,
            )

    def _data(
        self, rows: pd.DataFrame, roles: Roles, features: list[str], served: dict[str, str]
    ) -> ComparisonData:
        values, candidate_X = roles.values(rows), _as_served(rows, served)
        del values["split_column"]
        y = values.pop("target")
        classes = None if self.classes is None else typed_labels("classes", self.classes, y)
        data = self.purpose.read(
            rows[features], y, **values, candidate_X=candidate_X, classes=classes
        )
        if changes := data.table.changes:  # The join has made the candidate's new columns features.
            new = {
                n: CANDIDATE_ONLY
                for n, own in served.items()
                if n == own and n not in self.tables.key
            }
            # The horizon follows from the times, and is no input that the candidate lost.
            lone = {n: why for n, why in changes.unpaired.items() if n != HORIZON}
            changes = replace(changes, unpaired=lone | new)
            data = replace(data, table=data.table.with_changes(changes))
        return data


def _as_served(rows: pd.DataFrame, served: dict[str, str]) -> pd.DataFrame | None:
    return rows[list(served.values())].set_axis(list(served), axis=1) if served else None


def _features_alone(
    roles: Roles, features: list[str], served: dict[str, str], rows: pd.DataFrame
) -> Table:
    """Return the features of further rows, whose predictions may be too few to judge."""
    table, values = Table(rows[features]), roles.values(rows)
    table = with_candidate_inputs(table, _as_served(rows, served)) if served else table
    units = values["groups"], values["time_values"]
    return with_units(table, *units, read_dependence(*units))


def typed_labels(argument: str, labels: Iterable[Any], y: pd.Series[Any] | None) -> list[Any]:
    """Return labels in the type of the target, since a command line can only give text."""
    given = list(labels)
    if y is None or not all(isinstance(label, str) for label in given):
        return given
    held = y.cat.categories.dtype if isinstance(y.dtype, pd.CategoricalDtype) else y.dtype
    if held.kind == "b":
        return [_BOOLEANS.get(text.lower(), text) for text in given]
    try:
        return list(as_labels(pd.to_numeric(given))) if held.kind in "iuf" else given
    except ValueError:
        message = f"{argument} is {listed(given)}, but the target holds numbers."
        raise InputError(f"{message} Pass its own labels.", argument) from None


def _with_remarks(
    data: ComparisonData, doubts: Iterable[Doubt], notes: Iterable[str]
) -> ComparisonData:
    return replace(data, doubts=(*doubts, *data.doubts), notes=(*notes, *data.notes))


def _is_readable(table: LoadedTable, name: str) -> bool:
    try:
        table.reading(name)
    except InputError:
        return False
    return True


def _unnamed_notes(table: LoadedTable, names: Iterable[str]) -> Iterator[str]:
    for name in names:
        if not _is_readable(table, name) or table.column(name).dtype.kind not in "iu":
            yield (
                "A column without a name is no feature. To use it, name it in the file, or call "
                f"it {quoted(name)} in {option('time_values')} or the like."
            )


def _explicit_split(sides: pd.Series[Any] | None) -> tuple[Any, Any]:
    if sides is None:
        return None, None
    if len(unknown := sides[~sides.isin(_SIDES)].unique()):
        message = f"split_column holds {listed(unknown.tolist())}. Use only {listed(_SIDES)}."
        raise InputError(message, "split_column")
    return (sides == _SIDES[0]).to_numpy(), (sides == _SIDES[1]).to_numpy()
