"""Column names as people type them."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from ...messages import listed, suggestion


def folded(name: str) -> str:
    """Return a column name without what people vary: letter case and stray spaces."""
    return " ".join(name.casefold().split())


def matching_names(name: str, held: Collection[str]) -> list[str]:
    """Return the columns that a name could mean."""
    return [name] if name in held else [known for known in held if folded(known) == folded(name)]


def find_name(name: str, held: Collection[str], path: Path) -> str:
    """Return a column's name as the file at `path` spells it."""
    matches = matching_names(name, held)
    if len(matches) > 1:
        raise ValueError(
            f"{name!r} could be any of the columns {listed(matches)}. Spell one exactly."
        )
    if not matches:
        raise ValueError(f"{path} has no column {name!r}. {suggestion(name, held)}")
    return matches[0]
