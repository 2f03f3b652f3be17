"""Column names as people type them."""

from __future__ import annotations

import re
from collections.abc import Collection

from ...errors import InputError
from ...messages import listed, quoted, suggestion


def folded(name: str) -> str:
    """Return a column name without what people vary: letter case and stray spaces."""
    return " ".join(name.casefold().split())


def matching_names(name: str, held: Collection[str]) -> list[str]:
    """Return the columns that a name could mean."""
    return [name] if name in held else [known for known in held if folded(known) == folded(name)]


def find_name(name: str, held: Collection[str], table: str, argument: str = "table") -> str:
    """Return a column's name as the table spells it."""
    matches = matching_names(name, held)
    if len(matches) > 1:
        message = (
            f"{quoted(name)} could be any of the columns {listed(matches)}. Spell one exactly."
        )
        raise InputError(message, argument)
    if not matches:
        raise InputError(
            f"{table} has no column {quoted(name)}. {suggestion(name, held)}", argument
        )
    return matches[0]


def is_unnamed(name: str) -> bool:
    """Return whether a name is none at all, or what pandas gives an index that it saves."""
    return re.fullmatch(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__", name) is not None
