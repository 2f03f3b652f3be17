"""Which class each probability column belongs to, where the columns' names say so."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ...errors import InputError
from ...messages import listed, option
from ..tables.columns import Level
from .labels import Labels, in_order


def labels_from_names(argument: str, names: Sequence[str], labels: Labels) -> Labels | None:
    """Return the label of each column, or None if the names only number the columns.

    Names may be the labels themselves, or share a prefix and a suffix, as `old_low` and
    `old_high` do. Names that match some labels and contradict the sorted order are refused.
    """
    by_spelling = {text: label for label in labels for text in _spellings(label)}
    names = [_folded(name) for name in names]
    stems = max(_stems(names, by_spelling), key=lambda stems: len(set(stems) & by_spelling.keys()))
    if _are_positions(stems):
        return None
    matched = [by_spelling.get(stem) for stem in stems]
    named = {label for label in matched if label is not None}
    if named == set(labels) and len(set(stems)) == len(stems):
        # Any further column is for a class that y happens to lack.
        return tuple(by_spelling.get(stem, stem) for stem in stems)
    in_sorted_order = zip(matched, in_order(labels), strict=False)
    if any(label not in (None, expected) for label, expected in in_sorted_order):
        raise InputError(
            f"{argument} has the columns {listed(names)}, which name only some of the labels "
            f"{listed(labels)}. Pass the label of each column with {option('classes')}.",
            argument,
        )
    return None


def shared_stems(headers: Sequence[Sequence[str]]) -> list[list[str]]:
    """Return each table's names without their affixes, if all tables then name the same classes."""
    if not all(headers):
        return []
    for strip in (_without_words, _without_letters):
        stems = [strip(names) for names in headers]
        if all(sorted(each) == sorted(set(stems[0])) and all(each) for each in stems):
            return stems
    return []


def _without_words(names: Sequence[str]) -> list[str]:
    parts = [re.split(r"([\s_.():=]+|(?<=^p)(?=-?\d))", name) for name in names]
    return ["".join(stem) for stem in _trimmed(parts)]


def _without_letters(names: Sequence[str]) -> list[str]:
    return ["".join(stem) for stem in _trimmed([list(_folded(name)) for name in names])]


def _trimmed(names: list[list[str]]) -> list[list[str]]:
    """Return sequences without the start and the end that they all share."""
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        while all(len(name) > 1 and name[end] == names[0][end] for name in names):
            names = [name[rest] for name in names]
    return names


def _folded(text: str) -> str:
    return re.sub(r"[\s_]+", "_", text.strip().casefold())


def _spellings(label: Level) -> list[str]:
    if isinstance(label, str):
        return [_folded(label)]
    return [str(label).casefold(), f"{label:g}", str(float(label))]


def _stems(names: list[str], spellings: dict[str, Level]) -> Iterator[list[str]]:
    """Yield the names, and what is left of them within each prefix and suffix that all share."""
    yield names
    for name in (names[0], names[-1]):
        for spelling in spellings:
            for found in re.finditer(re.escape(spelling), name):
                prefix, suffix = name[: found.start()], name[found.end() :]
                if all(other.startswith(prefix) and other.endswith(suffix) for other in names):
                    yield [other.removeprefix(prefix).removesuffix(suffix) for other in names]


def _are_positions(stems: list[str]) -> bool:
    return any(stems == [str(first + i) for i in range(len(stems))] for first in (0, 1))
