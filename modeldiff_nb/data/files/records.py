"""A pass over every line for the damage that pandas reads without a word."""

from __future__ import annotations

import csv
import itertools
import re
from collections.abc import Iterable, Iterator

from .preview import Preview, is_blank

_NUMBER = re.compile(r'[\s"]*[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?[%\s"]*')


def check_records(file: Iterable[str], preview: Preview) -> int:
    """Refuse rows with too few or too many cells, or lost in a quote. Return the widest's width."""
    separator, width = preview.separator, len(preview.names)
    named_width = max((i for i, name in enumerate(preview.names, 1) if name), default=0)
    widest = width
    lines = itertools.islice(enumerate(file, 1), preview.header_lines, None)
    for number, line in lines:
        if "\0" in line:
            raise ValueError(f"line {number} holds a zero byte. Export the file again.")
        if '"' not in line and line.count(separator) == width - 1:
            continue
        cells, spanned = _record(line, lines, preview)
        if len(spanned) > 1 and all(_could_be_row(text, preview) for text in spanned):
            raise ValueError(
                f"a quote opens a cell on line {number} and runs to line "
                f"{number + len(spanned) - 1}, over lines that look like rows. Remove the quote, "
                'or write it as "" within a quoted cell.'
            )
        if not is_blank(cells[width:]) or (len(cells) < named_width and not is_blank(cells)):
            raise ValueError(
                f"line {number} has {len(cells)} cells, but the header has {width}. "
                "Mend the line, or pass --separator."
            )
        widest = max(widest, len(cells))
    return widest


def _record(
    first: str, later: Iterator[tuple[int, str]], preview: Preview
) -> tuple[list[str], list[str]]:
    """Return the cells of the row that starts on the line `first`, and the lines that it takes."""
    spanned = [first]

    def lines() -> Iterator[str]:
        yield first
        for _, line in later:
            spanned.append(line)
            yield line

    reader = csv.reader(
        lines(), delimiter=preview.separator, skipinitialspace=preview.skip_initial_space
    )
    return next(reader), spanned


def _could_be_row(line: str, preview: Preview) -> bool:
    """Return whether a line is blank, or has a row's cells with a number for each model."""
    cells = line.split(preview.separator)
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    return is_blank(cells) or (len(cells) >= len(preview.names) - 1 and numbers >= 2)
