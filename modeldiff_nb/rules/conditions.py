"""Conditions on features, and the one function from conditions to rows."""

from __future__ import annotations

import datetime as dt
import re
import sys
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from decimal import Decimal
from operator import ge, gt, le, lt
from typing import Any, Literal, cast

import numpy as np
import pandas as pd

from ..data.tables.columns import Column, Level, as_level
from ..data.tables.derived import CHANGE, CHANGED, PART_LEVELS, Derived, derivation, derived_by_name
from ..data.tables.names import matching_names
from ..data.tables.table import Table
from ..errors import InputError, InputTypeError
from ..messages import listed, quoted
from ..stats.arrays import Mask

OPERATORS = ("<", "<=", ">", ">=", "==", "!=", "in", "not_in", "is_missing", "is_present")
UPPER_BOUNDS, LOWER_BOUNDS = ("<", "<="), (">", ">=")
ORDERING, PRESENCE = (*UPPER_BOUNDS, *LOWER_BOUNDS), ("is_missing", "is_present")
COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge}
MAX_CONDITIONS, MAX_LEVELS = 32, 10_000
_YEAR_LAST = re.compile(r"\s*(\d\d?)[./ -](\d\d?)[./ -](\d{4}|\d\d)(?!\d)")
_CASTS = (None, "str", "Float64", "datetime64[us]", "datetime64[us, UTC]", "timedelta64[ns]")


@dataclass(frozen=True)
class Condition:
    """A test of one feature. A missing value fails every operator but ``is_missing``.

    Parameters
    ----------
    feature : str
        A column's name, or a derived feature: "weekday of at" (or hour, day, month) for a column
        of dates, "prediction" for the mean of both models' predictions, or "prediction shift".
        With ``candidate_X``, "income changed" is True or False.
    operator : {"<", "<=", ">", ">=", "==", "!=", "in", "not_in", "is_missing", "is_present"}
        How the column is tested.
    value : number, str, bool, date, duration or list, optional
        What it is compared with: a list for ``in`` and ``not_in``, and nothing for the last two.
    value_type : {"date", "duration"}, optional
        Marks such values in JSON. It is filled in for you, as are the next three.
    order : tuple, optional
        An ordered category's levels.
    cast : str, optional
        The type that a pandas query must cast the column to.
    derived : dict, optional
        How a derived feature is worked out, such as ``{"part": "hour", "zone": "Asia/Tokyo"}``.

    Examples
    --------
    >>> md.Condition("age", ">=", 40).apply(pd.DataFrame({"age": [39, 40, None]}))
    array([False,  True, False])
    """

    feature: str
    operator: str
    value: Any = None
    _: KW_ONLY
    value_type: Literal["date", "duration"] | None = None
    order: tuple[str | bool | int | float, ...] | None = None
    cast: str | None = field(default=None, compare=False)
    derived: Derived | None = None

    def __post_init__(self) -> None:
        if isinstance(given := cast(Any, self.derived), dict):
            object.__setattr__(self, "derived", Derived(**given))
        object.__setattr__(self, "feature", str(self.feature))
        if self.operator not in OPERATORS:
            raise InputError(
                f"operator {self.operator!r} is unknown. Use {listed(OPERATORS)}.", "operator"
            )
        if self.cast not in _CASTS:
            raise InputError(f"cast {self.cast!r} is unknown. Leave it out.", "cast")
        if self.operator in PRESENCE:
            if self.value is not None:
                raise InputError(f"{self.operator} takes no value, but got {self.value!r}.")
            return
        many = self.operator in ("in", "not_in")
        if many != pd.api.types.is_list_like(self.value) or isinstance(self.value, dict):
            wanted = "a list of values" if many else "one value"
            raise InputTypeError(
                f"value must be {wanted} for {self.operator!r}, but is {self.value!r}.", "value"
            )
        given = sorted(self.value, key=str) if isinstance(self.value, set) else self.value
        values = tuple(_typed(value, self.value_type) for value in (given if many else [given]))
        if not 0 < len(values) <= MAX_LEVELS:
            raise InputError(
                f"value must list 1 to {MAX_LEVELS:,} values, not {len(values):,}.", "value"
            )
        kinds = {_KINDS.get(type(value)) for value in values}
        if len(kinds) > 1:
            raise InputTypeError(
                f"value mixes dates or durations with other values: {listed(values)}.", "value"
            )
        object.__setattr__(self, "value", values if many else values[0])
        object.__setattr__(self, "value_type", kinds.pop())
        names = PART_LEVELS.get(str(self.derived and self.derived.part))
        if names and (self.operator in ORDERING or not set(values) <= set(names)):
            raise InputError(f"{self.feature} is tested by name: {listed(names, 12)}.", "value")
        if self.order is not None:
            object.__setattr__(self, "order", tuple(self.order))
            if self.operator not in ORDERING or self.value not in self.order:
                raise InputError(
                    f"value {self.value!r} is no threshold in {listed(self.order)}.", "value"
                )

    @property
    def values(self) -> tuple[Any, ...]:
        """The values compared with, as a tuple whatever the operator."""
        if self.operator in PRESENCE:
            return ()
        return self.value if isinstance(self.value, tuple) else (self.value,)

    def unordered(self) -> Condition:
        """Return a threshold on an ordered category as the list of levels that it lets in.

        Returns
        -------
        Condition
            A test of membership. Any other kind of condition is returned as it is.
        """
        if self.order is None:
            return self
        cut, passes = self.order.index(self.value), COMPARISONS[self.operator]
        levels = [level for rank, level in enumerate(self.order) if passes(rank, cut)]
        if not levels:
            return replace(self, operator="not_in", value=self.order, order=None)
        return replace(self, operator="in", value=levels, order=None)

    def apply(self, X: Any) -> Mask:
        """Return whether each row meets this condition.

        Parameters
        ----------
        X : DataFrame or 2-D array
            The rows to test.

        Returns
        -------
        ndarray of bool
        """
        return select([self], Table(X))

    def to_dict(self) -> dict[str, Any]:
        """Return the condition as JSON types.

        Returns
        -------
        dict
        """
        values = [value.isoformat() if self.value_type else value for value in self.values]
        value = values if isinstance(self.value, tuple) else next(iter(values), None)
        order = None if self.order is None else list(self.order)
        extras: dict[str, Any] = {"value_type": self.value_type, "order": order, "cast": self.cast}
        extras["derived"] = self.derived and self.derived.to_dict()
        core = {"feature": self.feature, "operator": self.operator, "value": value}
        return core | {key: extra for key, extra in extras.items() if extra is not None}

    def __repr__(self) -> str:
        """Python that rebuilds the condition, with no import but `Condition`."""
        data = self.to_dict()
        arguments = [data.pop("feature"), data.pop("operator"), data.pop("value")]
        positional = [repr(argument) for argument in arguments if argument is not None]
        return f"Condition({', '.join(positional + [f'{k}={v!r}' for k, v in data.items()])})"


Conditions = tuple[Condition, ...]

_KINDS: dict[type, Literal["date", "duration"]] = {pd.Timestamp: "date", pd.Timedelta: "duration"}


def _typed(value: Any, value_type: str | None) -> Any:
    if pd.api.types.is_list_like(value):
        raise InputTypeError(f"value must hold single values, but holds {value!r}.", "value")
    if value_type == "date" or isinstance(value, dt.date | np.datetime64):
        _refuse_ambiguous_date(value)
        value = pd.Timestamp(value)
    elif value_type == "duration" or isinstance(value, dt.timedelta | np.timedelta64):
        value = pd.Timedelta(value)
    if pd.isna(value):
        raise InputError("value is missing. To select missing values, use 'is_missing'.", "value")
    if isinstance(value, Decimal):
        value = float(value)
    value = value.item() if isinstance(value, np.floating) else value
    if isinstance(value, int | float) and not abs(value) <= sys.float_info.max:
        raise InputError(f"value must be a finite number, but is {value}.", "value")
    return value if type(value) in _KINDS else as_level(value)


def _refuse_ambiguous_date(value: Any) -> None:
    if isinstance(value, str) and (match := _YEAR_LAST.match(value)):
        first, second = int(match[1]), int(match[2])
        if len(match[3]) == 2 or (first != second and max(first, second) <= 12):
            raise InputError(
                f"The date {value!r} can be read in several ways. Write the year first, as in "
                "2024-12-31.",
                "value",
            )


def as_conditions(conditions: Any, name: str = "conditions") -> tuple[Condition, ...]:
    """Return a region, one condition, or a list of conditions or their tuples, as conditions."""
    conditions = getattr(conditions, "conditions", conditions)
    if isinstance(conditions, Condition):
        return (conditions,)
    if isinstance(conditions, str | dict) or not isinstance(conditions, Iterable):
        conditions = [None]
    read = []
    for condition in conditions:
        if isinstance(condition, dict):
            condition = Condition(**condition)
        elif isinstance(condition, tuple | list) and len(condition) in (2, 3):
            condition = Condition(*condition)
        elif not isinstance(condition, Condition):
            raise InputTypeError(
                f"{name} must be a list such as [Condition('age', '>', 40)].", name
            )
        read.append(condition)
    if len(read) > MAX_CONDITIONS:
        raise InputError(
            f"{name} has {len(read)} conditions, and the limit is {MAX_CONDITIONS}.", name
        )
    return tuple(read)


def one_of(feature: str, values: Sequence[Any], negated: bool = False) -> Condition:
    """Return the plainest condition that a feature has one of these values, or none of them."""
    if len(values) == 1:
        return Condition(feature, "!=" if negated else "==", values[0])
    return Condition(feature, "not_in" if negated else "in", values)


def select(conditions: Sequence[Condition], table: Table) -> Mask:
    """Return whether each row meets all the conditions."""
    mask = np.ones(len(table), bool)
    for condition in conditions:
        mask &= column_mask(condition, column_of(condition, table))
    return mask


def column_of(condition: Condition, table: Table) -> Column:
    """Return the values that a condition tests."""
    return table.column(condition.feature, condition.derived)


def columns_read(condition: Condition) -> tuple[str, ...]:
    """Return the columns from which a query works out a condition's feature."""
    if (derived := condition.derived) is None:
        return (condition.feature,)
    return derived.columns if derived.from_predictions else (derived.stem(condition.feature),)


def column_needed(condition: Condition, held: Collection[str]) -> str | None:
    """Return the column that a condition reads in a table of these, unless it reads predictions."""
    name, derived = condition.feature, condition.derived
    if derived is None and not matching_names(name, held):
        derived = derived_by_name(name)
    if derived is None:
        return name
    if derived == CHANGE:
        return name.removesuffix(CHANGED)
    return None if derived.from_predictions else derived.stem(name)


def wants_change(condition: Condition) -> bool | None:
    """Return whether a condition picks the changed rows of a column or the others, if either."""
    if condition.derived != CHANGE or condition.values not in ((True,), (False,)):
        return None
    return bool(condition.values[0]) == (condition.operator in ("==", "in"))


def numbered(condition: Condition) -> tuple[Any, ...]:
    """Return a condition's values, with weekdays and months as their numbers from 1 up."""
    names = PART_LEVELS.get(str(condition.derived and condition.derived.part))
    return tuple(names.index(v) + 1 for v in condition.values) if names else condition.values


def bind(condition: Condition, column: Column) -> Condition:
    """Return the condition with what its column adds: a date's type, an order, a derivation."""
    if condition.derived is None and (derived := derivation(column)):
        condition = replace(condition, derived=derived)
    if condition.operator in PRESENCE:
        return condition
    changes: dict[str, Any] = {"cast": column.cast}
    if column.kind == "category":
        condition = _spelled_as_in(column, condition)
    if column.kind in ("date", "duration") and all(isinstance(v, str) for v in condition.values):
        try:
            condition = replace(condition, value_type=column.kind)
        except InputError:
            raise
        except ValueError:
            raise _mismatch(condition, column) from None
    if condition.value_type == "date" and column.zone:
        zoned = [_in_zone(moment, column.zone) for moment in condition.values]
        changes["value"] = zoned if isinstance(condition.value, tuple) else zoned[0]
    ordered_category = column.kind == "category" and column.ordered
    if ordered_category and condition.operator in ORDERING and condition.value in column.levels:
        changes["order"] = _extended_order(condition.order, tuple(column.levels))
    return replace(condition, **changes)


def _spelled_as_in(column: Column, condition: Condition) -> Condition:
    """Return the condition with its accents composed or decomposed, as the column's are."""

    def spelled(value: Any) -> Any:
        if not isinstance(value, str) or value.isascii():
            return value
        forms = value, unicodedata.normalize("NFC", value), unicodedata.normalize("NFD", value)
        return next((form for form in forms if form in column.levels), value)

    values = tuple(map(spelled, condition.values))
    order = condition.order and tuple(map(spelled, condition.order))
    if (values, order) == (condition.values, condition.order):
        return condition
    value = values if isinstance(condition.value, tuple) else values[0]
    return replace(condition, value=value, order=order)


def _in_zone(moment: pd.Timestamp, zone: Any) -> pd.Timestamp:
    if moment.tz:
        return moment.tz_convert(zone)
    if pd.isna(zoned := moment.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")):
        raise InputError(
            f"Clocks in {zone} skipped or repeated {moment}. Choose another time, or add its "
            f"offset, as in {moment}+01:00.",
            "value",
        )
    return zoned


def _extended_order(saved: tuple[Level, ...] | None, own: tuple[Level, ...]) -> tuple[Level, ...]:
    """Return a column's own order, with any new levels, unless it contradicts the saved one."""
    if saved is None:
        return own
    shared = set(saved) & set(own)
    agree = [level for level in saved if level in shared] == [x for x in own if x in shared]
    return own if agree and len(shared) < len(own) else saved


def column_mask(condition: Condition, column: Column) -> Mask:
    if condition.operator in PRESENCE:
        return np.asarray(column.missing == (condition.operator == "is_missing"))
    condition = bind(condition, column).unordered()
    if not _comparable(condition, column):
        if column.missing.all():  # A column without values has no type to disagree with.
            return ~column.missing
        raise _mismatch(condition, column)
    if column.kind == "category":
        levels = column.levels
        if condition.operator in ORDERING:
            passing = _compare(levels.to_numpy(float), condition.operator, condition.values)
        else:
            passing = levels.isin(condition.values) == (condition.operator in ("==", "in"))
        return np.asarray(np.append(passing, False)[column.values])  # Code -1 is a missing value.
    values = [value.to_numpy() if condition.value_type else value for value in condition.values]
    return _compare(column.values, condition.operator, values)


def _compare(values: np.ndarray, operator: str, others: Sequence[Any]) -> Mask:
    # Python numbers take the column's precision, so float32 0.1 is on the printed side of 0.1.
    with np.errstate(over="ignore"):
        if operator in ORDERING:
            return np.asarray(COMPARISONS[operator](values, others[0]))
        equal = np.isin(
            values, np.array(others, values.dtype if values.dtype.kind == "f" else None)
        )
    return equal if operator in ("==", "in") else ~equal & ~np.isnan(values)


def _comparable(condition: Condition, column: Column) -> bool:
    if condition.value_type or column.kind in ("date", "duration", "other"):
        zoned = any(getattr(value, "tz", None) for value in condition.values)
        return condition.value_type == column.kind and (column.zone is not None or not zoned)
    wanted = {isinstance(value, str) for value in condition.values}
    held = _holds_text(column)
    return wanted == held == {False} if condition.operator in ORDERING else wanted <= held


def _holds_text(column: Column) -> set[bool]:
    if column.kind == "number":
        return {False}
    if pd.api.types.infer_dtype(column.levels) == "string":
        return {True}
    return {isinstance(level, str) for level in column.levels}


def _mismatch(condition: Condition, column: Column) -> InputError:
    held = {
        "date": "dates with a time zone" if column.zone else "dates without a time zone",
        "duration": "durations",
        "other": "lists or other objects",
    }.get(column.kind) or ("unordered text" if True in _holds_text(column) else "numbers")
    shown = listed(str(v) if condition.value_type else v for v in condition.values)
    return InputError(
        f"Column {quoted(column.name)} holds {held}, which cannot be tested with "
        f"{condition.operator} {shown}. Give the column the type that the condition was made for."
    )
