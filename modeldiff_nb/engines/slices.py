"""A choice of rows that is only described, until an engine is asked for its sums."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from operator import and_, invert, or_
from typing import Any

from ..rules.conditions import Condition

Rule = frozenset[Condition]


@dataclass(frozen=True)
class Slice:
    """The rows of one `rule`, or an `operation` on other slices. The empty rule is all rows."""

    rule: Rule = frozenset()
    operation: Callable[..., Any] | None = None
    operands: tuple[Slice, ...] = ()

    def __and__(self, other: Slice) -> Slice:
        if self == ALL_ROWS:
            return other
        return Slice(operation=and_, operands=(self, other))

    def __or__(self, other: Slice) -> Slice:
        return Slice(operation=or_, operands=(self, other))

    def __invert__(self) -> Slice:
        return Slice(operation=invert, operands=(self,))

    @property
    def rules(self) -> frozenset[Rule]:
        """The rules that it is made of, but for the empty one."""
        own = frozenset([self.rule] if self.rule else [])
        return own.union(*(operand.rules for operand in self.operands))

    def evaluate(self, rows_of: Callable[[Rule], Any]) -> Any:
        """Return its rows, as a mask or an expression, from those of each rule."""
        if self.operation is None:
            return rows_of(self.rule)
        return self.operation(*(operand.evaluate(rows_of) for operand in self.operands))


ALL_ROWS = Slice()
