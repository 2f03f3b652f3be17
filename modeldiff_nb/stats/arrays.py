"""Array types, seeded random streams, and checks on arguments."""

from __future__ import annotations

import math
import zlib
from collections import Counter
from collections.abc import Mapping, Sized
from itertools import combinations
from numbers import Integral, Real
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..errors import BadRowsError, InputError, InputTypeError

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Values = TypeVar("Values", bound=NDArray[Any])

DEFAULT_SEED = 2026
DEFAULT_RESAMPLES = 10_000
MAX_RESAMPLES = 200_000
GLANCED_ROWS = 20_000  # Enough to place a quantile or to show a gross fault, and quick to sort.
ROUNDING = 1e-10  # A relative difference that summing in another order can make.
LARGEST = 1e150  # Sums and squares of such numbers stay finite.
UNLABELLED = "modeldiff_nb.unlabelled"  # In `attrs`: this frame was made from data with no index.


class UnsetSeed(int):
    """The default seed, where it gives way to that of the whole comparison."""


UNSET_SEED = UnsetSeed(DEFAULT_SEED)


def count(mask: Mask) -> int:
    """Return how many rows a mask holds."""
    return int(np.count_nonzero(mask))


def stream(seed: int, purpose: str) -> np.random.Generator:
    """Return a generator unrelated to `default_rng(seed)` and to every other purpose's."""
    key = zlib.crc32(purpose.encode())
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(key,)))


def thinned_rows(rows: int, most: int = GLANCED_ROWS) -> Ints:
    """Return the positions of at most so many rows, one from each stretch of equal length.

    Its place in the stretch varies, since every twelfth row of a backtest may be one horizon.
    """
    starts = np.arange(0, rows, length := 1 + rows // most)
    return starts + stream(0, "thinning").integers(0, np.minimum(length, rows - starts))


def thinned(values: Values, most: int = GLANCED_ROWS) -> Values:
    """Return the values in `thinned_rows`."""
    return values if len(values) < most else cast(Values, values[thinned_rows(len(values), most)])


def whole_number(name: str, value: object, least: int = 0, most: float = math.inf) -> int:
    """Return `value` as an int, or raise an error that names the argument."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputTypeError(f"{name} must be a whole number, but is {value!r}.", name)
    if not least <= int(value) <= most:
        wanted = f"at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
        raise InputError(f"{name} must be {wanted}, but is {int(value):,}.", name)
    return int(value)


def real_number(
    name: str, value: object, low: float = 0, high: float = 1, ends: str = "()"
) -> float:
    """Return `value` as a finite float in an interval whose `ends` are such as "(]"."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InputTypeError(f"{name} must be a number, but is {value!r}.", name)
    number = float(value)
    on_closed_end = (ends[0], number) == ("[", low) or (ends[1], number) == ("]", high)
    if not (low < number < high or on_closed_end):
        raise InputError(
            f"{name} must be in {ends[0]}{low:g}, {high:g}{ends[1]}, but is {number}.", name
        )
    return number


def boolean(name: str, value: object) -> bool:
    """Return `value` as a bool, or raise an error that names the argument."""
    if not isinstance(value, bool | np.bool_):
        raise InputTypeError(f"{name} must be True or False, but is {value!r}.", name)
    return bool(value)


def refuse_rows(name: str, bad: Mask, problem: str, fix: str) -> None:
    """Raise an error with the count and the first of the `bad` rows, if there are any."""
    if bad.any():
        rows = np.flatnonzero(bad.reshape(len(bad), -1).any(axis=1))
        raise BadRowsError(name, problem, fix, len(rows), int(rows[0]))


def numbers(name: str, values: ArrayLike) -> Floats:
    """Return `values` as a non-empty vector of finite floats."""
    try:
        if (found := np.asarray(values).dtype).kind in "cmM":  # NumPy would cast these.
            raise TypeError(f"it holds {found}")
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputTypeError(f"{name} must hold numbers only: {error}.", name) from None
    if array.ndim != 1 or not len(array):
        raise InputError(f"{name} must be a non-empty vector, but has shape {array.shape}.", name)
    refuse_rows(name, ~np.isfinite(array), "NaN or infinity", "Drop or fill those rows.")
    refuse_rows(name, np.abs(array) > LARGEST, f"a size above {LARGEST:g}", "Rescale it.")
    return array


def norm(values: Floats) -> float:
    """Return the root of the sum of squares, even where the squares would underflow."""
    scale = float(np.abs(values).max())
    return scale * math.sqrt(np.square(values / scale).sum()) if scale else 0.0


def effective_units(weights: Floats) -> float:
    """Return how many equal units these are worth (Kish)."""
    return (float(weights.sum()) / norm(weights)) ** 2 if weights.any() else 0.0


def flags(name: str, values: ArrayLike) -> Mask:
    """Return a vector of booleans, or of 0 and 1, as booleans."""
    array = numbers(name, values)
    refuse_rows(name, (array != 0) & (array != 1), "other than 0 or 1", "Pass booleans.")
    return array.astype(np.bool_)


def check_aligned(**arguments: Any) -> None:
    """Refuse arguments that differ in length, or whose indexes pair their rows otherwise."""
    given = {name: value for name, value in arguments.items() if value is not None}
    for name, value in given.items():
        if isinstance(value, str | dict | set) or not np.iterable(value) or iter(value) is value:
            raise InputTypeError(
                f"{name} must hold one value a row, but is a {type(value).__name__}. "
                "Pass an array, a list or a Series.",
                name,
            )
    _same_length(given)
    _same_index(given)


def _same_length(arrays: Mapping[str, Sized]) -> None:
    if len({len(array) for array in arrays.values()}) > 1:
        found = ", ".join(f"{name} has {len(array):,}" for name, array in arrays.items())
        usual = Counter(map(len, arrays.values())).most_common(1)[0][0]
        odd = next(name for name, array in arrays.items() if len(array) != usual)
        raise InputError(f"Lengths differ: {found}. Pass one value a row in each.", odd)


def _same_index(arguments: Mapping[str, Any]) -> None:
    """Refuse pandas arguments whose index labels pair their rows otherwise than positions do.

    Indexes that share no label say nothing about each other. Nor does the default index 0, 1, 2, …
    beside the scattered labels of a split, or on values that were computed for `X` or `y`.
    """
    indexes = {
        name: value.index
        for name, value in arguments.items()
        if isinstance(value, pd.Series | pd.DataFrame) and not value.attrs.get(UNLABELLED)
    }
    data = {"X", "y"} & set(indexes)

    def is_positional(name: str, other: pd.Index[Any]) -> bool:
        is_computed = bool(data) and name not in data
        return _counts_from(indexes[name], 0) and (is_computed or not _counts_from(other, other[0]))

    for (owner, reference), (name, index) in combinations(indexes.items(), 2):
        if index.nlevels != reference.nlevels:
            continue
        if index.equals(reference) or not (shared := index.isin(reference)).any():
            continue
        if shared.all() and reference.isin(index).all():
            if index.tolist() == reference.tolist():  # Only their type or time zone differs.
                continue
            raise InputError(
                f"{name} has the same index labels as {owner} in another order. Pass "
                f"{name}.loc[{owner}.index] to pair by label, or {name}.to_numpy() by position.",
                name,
            )
        if not is_positional(name, reference) and not is_positional(owner, index):
            raise InputError(
                f"The index of {name} overlaps that of {owner} but differs from it, as after a "
                f"shift: they run from {index[0]} to {index[-1]}, and from {reference[0]} to "
                f"{reference[-1]}. Select the same rows in both, or pass {name}.to_numpy() to "
                "pair by position.",
                name,
            )


def _counts_from(index: pd.Index[Any], start: Any) -> bool:
    """Return whether an index holds the consecutive whole numbers from `start`."""
    if not isinstance(start, Integral) or not pd.api.types.is_integer_dtype(index):
        return False
    return index.equals(pd.RangeIndex(int(start), int(start) + len(index)))
