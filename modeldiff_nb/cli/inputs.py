"""The library's arguments, from the file and the flags."""

from __future__ import annotations

from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..data.doubts import Doubt
from ..data.files.dates import is_unambiguous_time
from ..data.files.numbers import MISSING_WORDS
from ..data.files.table_file import TableFile
from ..data.labels import as_labels
from ..data.times import written_zones
from ..messages import listed
from ..metrics.rows import REGRESSION
from ..reports.suite import CheckSuite
from ..rules.conditions import ORDERING, Condition

ROW_COLUMNS = {
    "groups": "group_column",
    "time_values": "time_column",
    "sample_weight": "weight_column",
}
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_SIDES = ("discovery", "validation")


@dataclass(frozen=True)
class Inputs:
    """The arguments of a comparison or a check, and what the reading of them left to say."""

    baseline: pd.DataFrame
    candidates: dict[str, pd.DataFrame]
    X: pd.DataFrame
    y: pd.Series[Any] | None
    options: dict[str, Any]
    features: list[str]
    doubts: list[Doubt]
    notes: list[str]

    @property
    def candidate(self) -> pd.DataFrame:
        (only,) = self.candidates.values()
        return only


def is_leaderboard(given: Namespace) -> bool:
    """Return whether the candidates have names. A lone bare --candidate is --candidate-pred."""
    named = given.candidate or ()
    return len(named) > 1 or any("=" in candidate for candidate in named)


def candidate_columns(given: Namespace) -> dict[str, list[str]]:
    """Return each candidate's columns, by its name."""
    if not is_leaderboard(given):
        return {"candidate": given.candidate_pred or given.candidate}
    candidates = {}
    for text in given.candidate:
        name, _, columns = text.partition("=")
        if name in candidates:
            raise ValueError(f"--candidate has the name {name!r} twice. Give each its own.")
        candidates[name] = (columns or name).split(",")
    return candidates


def for_comparison(given: Namespace, known: CheckSuite | None) -> Inputs:
    """Read the file with every column as a feature, but those that a flag names."""
    file = _open(given, known, given.task)
    roles = [getattr(given, flag) for flag in (*ROW_COLUMNS.values(), "split_column")]
    named = [*_main_columns(given), *roles, *given.exclude]
    not_features = {file.find(name) for name in named if name is not None}
    features = [name for name in file.names if name not in not_features]
    y = _target(file, given)
    options = _row_options(file, given)
    if given.baseline_runs:
        options["baseline_runs"] = [_columns(file, "--baseline-runs", run) for run in _runs(given)]
    if given.segments:
        options["segments"] = [file.find(name) for name in given.segments]
    if given.pos_label is not None:
        (options["pos_label"],) = typed_labels("--pos-label", [given.pos_label], y)
    if given.split_column is not None:
        options |= _explicit_split(file.column(given.split_column))
    baseline, candidates = _predictions(file, given)
    doubts = file.doubts([*features, *_target_and_time(given)])
    notes = file.notes([*features, *_target_and_time(given)])
    notes += [
        f"A column without a name is no feature. To use it, name it in the file, or call it "
        f"{name!r} in a flag such as --time-column."
        for name in file.unused_without_name()
        if name not in not_features
    ]
    return Inputs(baseline, candidates, file.columns(features), y, options, features, doubts, notes)


def for_check(given: Namespace, suite: CheckSuite) -> Inputs:
    """Read only the columns that the suite uses. The evaluation names a check that lacks one."""
    file = _open(given, suite, suite.task)
    excluded = {file.find(name) for name in given.exclude}
    used = {
        name: conditions
        for name, conditions in _conditions_by_feature(suite).items()
        if file.matches(name) and file.find(name) not in excluded
    }
    doubts = file.doubts([*used, *_target_and_time(given)])
    for check in suite.checks:
        for condition in check.conditions:
            if condition.feature in used and (problem := _unanswerable(condition, file)):
                raise ValueError(f"Check {check.name!r} ({check.id}) cannot be run. {problem}")
    for name, conditions in used.items():
        doubts += _doubts_of_missing_words(name, conditions, file)
    # The other columns are there only by name, for the hint beside a misspelt one.
    unused = {name: pd.NA for name in file.names if name not in excluded}
    y = _target(file, given)
    baseline, candidates = _predictions(file, given)
    X = pd.DataFrame(unused | {name: file.column(name) for name in used}, baseline.index)
    options = _row_options(file, given)
    return Inputs(baseline, candidates, X, y, options, list(used), doubts, file.notes(used))


def _open(given: Namespace, suite: CheckSuite | None, task: str | None) -> TableFile:
    """Read the file. A suite's conditions say whether a column of digits is text or numbers."""
    as_text = set()
    as_numbers = set(_prediction_columns(given))
    as_numbers |= {given.time_column, given.weight_column} - {None}
    for name, conditions in _conditions_by_feature(suite).items():
        if any(map(_names_text, conditions)):
            as_text.add(name)
        elif any(condition.values for condition in conditions):
            as_numbers.add(name)
    labels = () if suite is None or suite.labels is None else suite.labels
    if given.target and any(isinstance(label, str) for label in labels):
        as_text.add(given.target)
    elif given.target and (labels or task == REGRESSION):
        as_numbers.add(given.target)
    return TableFile(
        given.data.expanduser(),
        _main_columns(given),
        given.separator,
        given.decimal,
        given.encoding,
        given.date_format,
        as_text,
        as_numbers,
    )


def _main_columns(given: Namespace) -> list[str]:
    return [*filter(None, [given.target]), *_prediction_columns(given)]


def _runs(given: Namespace) -> list[list[str]]:
    return [run.split(",") for run in getattr(given, "baseline_runs", None) or ()]


def _prediction_columns(given: Namespace) -> list[str]:
    models = [given.baseline_pred, *candidate_columns(given).values(), *_runs(given)]
    return [name for columns in models for name in columns]


def _target(file: TableFile, given: Namespace) -> pd.Series[Any] | None:
    return None if given.target is None else file.column(given.target)


def _target_and_time(given: Namespace) -> list[str]:
    """Return the columns, besides features, that a misreading would change without an error."""
    return [name for name in (given.target, given.time_column) if name is not None]


def _conditions_by_feature(suite: CheckSuite | None) -> dict[str, list[Condition]]:
    conditions = defaultdict(list)
    for check in () if suite is None else suite.checks:
        for condition in check.conditions:
            conditions[condition.feature].append(condition)
    return conditions


def _names_text(condition: Condition) -> bool:
    """Return whether a condition names levels. By hand, dates and durations are text too."""
    texts = [value for value in condition.values if isinstance(value, str)]
    if condition.order is not None:
        return bool(texts)
    return condition.operator not in ORDERING and not all(map(is_unambiguous_time, texts))


def _unanswerable(condition: Condition, file: TableFile) -> str | None:
    """Return why a condition needs something that a text file has lost, if it does."""
    name, reading = condition.feature, file.reading(condition.feature)
    if reading.has_several_offsets and (zoneless := list(filter(_lacks_zone, condition.values))):
        return (
            f"The times in column {name!r} have several offsets from UTC, so the zone of "
            f"{str(zoneless[0])!r} is not known. Give it an offset in the suite, or use "
            "Parquet, which keeps the zone."
        )
    is_text = file.is_text and isinstance(reading.values.dtype, pd.CategoricalDtype)
    if not is_text or condition.operator not in ORDERING or condition.order is not None:
        return None
    if reading.doubt is None and isinstance(condition.value, str):
        return (
            f"A text file does not say in which order the levels of {name!r} are. List them in "
            "the condition's order, or use Parquet, which keeps an ordered category."
        )
    return reading.doubt


def _lacks_zone(time: object) -> bool:
    return bool(written_zones(pd.Series([str(time)])).iloc[0] == "")


def _doubts_of_missing_words(
    name: str, conditions: Sequence[Condition], file: TableFile
) -> list[Doubt]:
    """Doubt a level such as "NA" where the rows would differ if it meant a missing value."""
    values = file.column(name)
    if not file.is_text or not isinstance(values.dtype, pd.CategoricalDtype):
        return []
    named = {value for condition in conditions for value in condition.order or condition.values}
    words = [word for word in MISSING_WORDS if word in values.cat.categories and word not in named]
    if not words or all(c.operator in ("==", "in", *ORDERING) for c in conditions):
        return []
    message = (
        f"Column {name!r} holds {listed(words)}, which is read as a level and not as missing. "
        "Leave missing cells empty, or use Parquet, which tells the two apart."
    )
    return [Doubt("input", message)]


def _predictions(file: TableFile, given: Namespace) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    candidates = {
        name: _columns(file, "--candidate-pred", columns)
        for name, columns in candidate_columns(given).items()
    }
    return _columns(file, "--baseline-pred", given.baseline_pred), candidates


def _columns(file: TableFile, flag: str, typed: Sequence[str]) -> pd.DataFrame:
    """Return a model's columns under their own names, by which the library finds the classes."""
    names = [file.find(name) for name in typed]
    if len(set(names)) < len(names):
        raise ValueError(f"{flag} names a column twice. Name one column a class.")
    for name in names:
        reading = file.reading(name)
        if reading.doubt and reading.values.dtype.kind not in "iuf":
            raise ValueError(reading.doubt)
    return file.columns(names)


def _row_options(file: TableFile, given: Namespace) -> dict[str, Any]:
    named = {argument: getattr(given, flag) for argument, flag in ROW_COLUMNS.items()}
    options: dict[str, Any] = {
        argument: file.column(name) for argument, name in named.items() if name is not None
    }
    if given.classes is not None:
        options["classes"] = typed_labels("--classes", given.classes, _target(file, given))
    if given.thresholds is not None:
        options["thresholds"] = thresholds_of(given)
    return options


def thresholds_of(given: Namespace) -> Any:
    is_one = given.thresholds is not None and len(given.thresholds) == 1
    return given.thresholds[0] if is_one else given.thresholds


def typed_labels(flag: str, texts: Sequence[str], y: pd.Series[Any] | None) -> list[Any]:
    """Return labels typed on the command line in the type that the target column has."""
    if y is None:
        return list(texts)
    held = y.cat.categories.dtype if isinstance(y.dtype, pd.CategoricalDtype) else y.dtype
    if held.kind == "b":
        return [_BOOLEANS.get(text.lower(), text) for text in texts]
    if held.kind not in "iuf":
        return list(texts)
    try:
        return list(as_labels(pd.to_numeric(list(texts))))
    except ValueError:
        raise ValueError(
            f"{flag} is {listed(texts)}, but the target holds numbers. Pass its own labels."
        ) from None


def _explicit_split(sides: pd.Series[Any]) -> dict[str, Any]:
    if len(unknown := sides[~sides.isin(_SIDES)].unique()):
        raise ValueError(
            f"--split-column holds {listed(unknown.tolist())}. Use only {listed(_SIDES)}."
        )
    return {f"{side}_indices": (sides == side).to_numpy() for side in _SIDES}
