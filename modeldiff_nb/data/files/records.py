"""A pass over every line for the damage that pandas reads without a word."""

from __future__ import annotations

import csv
import itertools
import re
from collections.abc import Iterable, Iterator

from ...errors import InputError
from ...messages import option
from .preview import Preview, is_blank

_NUMBER = re.compile(r'[\s"]*[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?[%\s"]*')


def check_records(file: Iterable[str], preview: Preview) -> int:
    """Refuse rows with too few or too many cells, or lost in a quote. Return the widest's width."""
    separator, width = preview.separator, len(preview.names)
    lines = itertools.islice(file, preview.header_lines, None)
    # Counting separators is much quicker than parsing, and as good until a line has a quote.
    for skipped, line in enumerate(lines, preview.header_lines):
        if '"' in line or "\0" in line or line.count(separator) != width - 1:
            return _check_parsed(itertools.chain([line], lines), skipped, preview)
    return width


def _check_parsed(lines: Iterable[str], skipped: int, preview: Preview) -> int:
    width = widest = len(preview.names)
    named_width = max((i for i, name in enumerate(preview.names, 1) if name), default=0)
    reader = csv.reader(
        _without_zero_bytes(lines, skipped),
        delimiter=preview.separator,
        skipinitialspace=preview.skip_initial_space,
    )
    last = skipped
    for cells in reader:
        first, last = last + 1, skipped + reader.line_num
        if last > first and _looks_like_rows(cells, preview):
            raise InputError(
                f"a quote opens a cell on line {first} and runs to line {last}, over lines that "
                'look like rows. Remove the quote, or write it as "" within a quoted cell.'
            )
        if len(cells) == width:
            continue
        if not is_blank(cells[width:]) or (len(cells) < named_width and not is_blank(cells)):
            raise InputError(
                f"line {first} has {len(cells)} cells, but the header has {width}. "
                f"Mend the line, or pass {option('separator')}."
            )
        widest = max(widest, len(cells))
    return widest


def _without_zero_bytes(lines: Iterable[str], skipped: int) -> Iterator[str]:
    for number, line in enumerate(lines, skipped + 1):
        if "\0" in line:  # pandas would end the cell there.
            raise InputError(f"line {number} holds a zero byte. Export the file again.")
        yield line


def _looks_like_rows(cells: list[str], preview: Preview) -> bool:
    """Return whether each line of a record has a row's cells, with a number for each model."""
    rows = (line.split(preview.separator) for line in preview.separator.join(cells).splitlines())
    return all(
        len(row) >= len(preview.names) - 1 and sum(bool(_NUMBER.fullmatch(c)) for c in row) >= 2
        for row in rows
        if not is_blank(row)
    )
