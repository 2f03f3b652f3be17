"""Numbers, lists and suggestions for messages."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

# The arguments whose flags have other names.
FLAGS = {
    "table": "--data",
    "candidate_table": "--candidate-data",
    "target_table": "--target-data",
    "baseline": "--baseline-pred",
    "candidate": "--candidate-pred",
    "discovery_indices": "--split-column",
    "groups": "--group-column",
    "time_values": "--time-column",
    "sample_weight": "--weight-column",
}


def listed(values: Iterable[object], most: int = 8) -> str:
    """Return the first few values for a message."""
    items = list(values)
    shown = ", ".join(repr(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known name, or lists them."""
    by_folded = {choice.casefold(): choice for choice in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"Choose from {listed(by_folded.values())}."


def short(value: float | None, signed: bool = False) -> str:
    """Return a number in four digits, without an exponent unless it is tiny or vast."""
    sign, number = "+" if signed else "", value or 0.0
    return format(number, f"{sign},.0f" if 1e4 <= abs(round(number)) < 1e15 else f"{sign}.4g")


def option(argument: str) -> str:
    """Return an argument with its flag, for a message that both Python and the command show."""
    return f"{argument}= ({flag(argument)})"


def flag(argument: str) -> str:
    """Return the command's flag for one of the library's arguments."""
    return FLAGS.get(argument, "--" + argument.replace("_", "-"))
