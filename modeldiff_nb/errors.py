"""The errors that bad input raises."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the fix.

    Input of the wrong type raises an `InputError` that is a `TypeError` too.

    Parameters
    ----------
    message : str
        The cause and the fix.
    argument : str, optional
        The name of the argument at fault, kept as the attribute ``argument``.

    Examples
    --------
    >>> try:
    ...     md.compare(*md.datasets.make_example(100), metric="rsme")
    ... except md.InputError as error:
    ...     print(error.argument)
    metric
    """

    def __init__(self, message: str, argument: str | None = None) -> None:
        super().__init__(message)
        # One entry, such as `baseline_runs[2]` or `baseline's output`, belongs to its argument.
        self.argument = argument and re.split(r"[\[']", argument)[0]


class InputTypeError(InputError, TypeError):
    """Input of the wrong type."""


class BadRowsError(InputError):
    """Some rows hold a bad value. A sample tells neither how many a table has, nor where."""

    def __init__(self, name: str, problem: str, fix: str, rows: int, first: int | None) -> None:
        self._parts = name, problem, fix, rows
        many = "1 row" if rows == 1 else f"{rows:,} rows"
        where = f"at least {many}" if first is None else f"{many}, first at position {first}"
        super().__init__(f"{name} has {problem} in {where}. {fix}", name)

    def of_a_sample(self) -> BadRowsError:
        return BadRowsError(*self._parts, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, (str(self), self.argument)


class MissingExtraError(ImportError):
    """An optional library that a feature needs is not installed."""


@contextmanager
def blaming(argument: str, context: str = "") -> Iterator[None]:
    """Attribute any `InputError` to an argument, and put some `context` before its message."""
    try:
        yield
    except InputError as error:
        error.args, error.argument = (context + str(error),), argument
        raise


@contextmanager
def renaming(**names: str) -> Iterator[None]:
    """Let an `InputError` name its argument as the entrance does, where that has another name."""
    try:
        yield
    except InputError as error:
        if error.argument in names:
            if str(error).startswith((f"{error.argument} ", f"{error.argument}[")):
                error.args = (names[error.argument] + str(error).removeprefix(error.argument),)
            error.argument = names[error.argument]
        raise
