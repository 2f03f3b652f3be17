"""Keeping a table as it was, although the user may go on to edit theirs in place."""

from __future__ import annotations

import zlib
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError
from ...messages import quoted
from ...stats.arrays import thinned

LARGEST_COPY = 32_000_000  # Bytes.
_SPOT_CHECKS = 256


class _Shared(NamedTuple):
    values: NDArray[Any]
    checksum: int
    spot_checksum: int


class Snapshot:
    """A frame that a later edit of its `source` cannot silently change.

    A small frame is copied. A large one is left to copy-on-write where pandas has that. Otherwise
    its plain numeric columns stay shared, to save memory, and checksums reveal an edit.
    """

    def __init__(self, frame: pd.DataFrame, source: Any) -> None:
        self.frame = frame
        self._shared: dict[str, _Shared] = {}
        if frame.memory_usage(index=False).sum() <= LARGEST_COPY:
            self.frame = frame.copy()
        elif _can_be_edited(source):
            columns = {str(name): self._kept(str(name), series) for name, series in frame.items()}
            self.frame = pd.DataFrame(columns, index=frame.index, copy=False)
            self.frame.columns, self.frame.attrs = frame.columns, frame.attrs

    def _kept(self, name: str, series: pd.Series[Any]) -> Any:
        if not isinstance(series.dtype, np.dtype) or series.dtype.kind not in "biuf":
            return series.array.copy()
        values = series.to_numpy()
        self._shared[name] = _Shared(values, _checksum(values), _spot_checksum(values))
        return values

    def verify(self) -> None:
        """Refuse if any shared value has changed."""
        for name, column in self._shared.items():
            if _checksum(column.values) != column.checksum:
                raise _edited(name)

    def spot_check(self, name: str) -> None:
        """Refuse if a few values of one column have changed, which takes microseconds."""
        column = self._shared.get(name)
        if column is not None and _spot_checksum(column.values) != column.spot_checksum:
            raise _edited(name)


def _can_be_edited(source: Any) -> bool:
    if isinstance(source, pd.DataFrame | pd.Series):
        return pd.__version__.startswith("2.") and pd.get_option("mode.copy_on_write") is not True
    return isinstance(source, np.ndarray)


def _checksum(values: NDArray[Any]) -> int:
    return zlib.crc32(np.ascontiguousarray(values).data)


def _spot_checksum(values: NDArray[Any]) -> int:
    return _checksum(thinned(values, _SPOT_CHECKS))


def _edited(name: str) -> InputError:
    return InputError(
        f"Column {quoted(name)} of X was edited in place after the comparison, and X was too large "
        "to keep a copy of. Compare again, and pass X.copy() if you will go on to edit X.",
        "X",
    )
