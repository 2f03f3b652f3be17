"""Where a text table starts and how it is written, judged from its first lines.

The libraries' sniffers are not told which columns to expect, and go wrong below a title.
"""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ...errors import InputError
from ...messages import option
from ..tables.names import folded
from ..tables.table import MAX_COLUMNS
from .numbers import number_pattern, present_cells

_SEPARATORS = (",", "\t", ";", "|")
_LATEST_HEADER = 50  # No export puts more rows of details above its table.


@dataclass(frozen=True)
class Preview:
    """The start of a table: its dialect, its header, and each column's first cells.

    A quoted cell can span lines, so the header's end is counted both in rows and in lines.
    """

    separator: str
    skip_initial_space: bool
    header_rows: int
    header_lines: int
    names: list[str]
    columns: list[list[str]]


def find_header(lines: Sequence[str], expected: Sequence[str], separator: str | None) -> Preview:
    """Return the table whose header names most `expected` columns, or is the first full row."""
    wanted, candidates = set(map(folded, expected)), []
    for mark in _SEPARATORS if separator is None else [separator]:
        # A quote opens a cell only at its very start, unless spaces are skipped.
        padded = mark != " " and any(f'{mark} "' in line for line in lines)
        reader = csv.reader(lines, delimiter=mark, skipinitialspace=padded)
        rows = [(n, reader.line_num, row) for n, row in enumerate(reader, 1) if not is_blank(row)]
        widths = Counter(len(row) for *_, row in rows)
        for index, (number, _, row) in enumerate(rows[:_LATEST_HEADER]):
            named = len(wanted & set(map(folded, row)))
            usual_width = widths.most_common(1)[0][0]
            is_full = sum(bool(cell.strip()) for cell in row) >= max(usual_width - 1, 2)
            candidates.append(((named, is_full, -number, len(row)), mark, padded, rows[index:]))
    if not candidates:
        raise InputError("it is empty. Pass a table with a header row.")
    _, mark, padded, rows = max(candidates, key=lambda candidate: candidate[0])
    (header_rows, header_lines, header), *body = rows
    if len(header) > MAX_COLUMNS:
        raise InputError(f"it has {len(header):,} columns, and the limit is {MAX_COLUMNS:,}.")
    columns = [[row[i] for *_, row in body if i < len(row)] for i in range(len(header))]
    names = [name.strip() for name in header]
    return Preview(mark, padded, header_rows, header_lines, names, columns)


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def find_decimal(preview: Preview, expected: Sequence[str]) -> str:
    """Return the decimal mark that the `expected` columns show, or else that most columns do."""
    wanted = set(map(folded, expected))
    votes: Counter[str] = Counter()
    either_way = []
    for name, column in zip(preview.names, preview.columns, strict=True):
        cells = present_cells(column)
        marks = [mark for mark in ".," if all(map(number_pattern(mark).fullmatch, cells))]
        if len(marks) == 1:
            votes[marks[0]] += len(preview.names) if folded(name) in wanted else 1
        elif marks:
            either_way += cells
    if votes:
        return votes.most_common(1)[0][0]
    unclear_mark = "," if preview.separator == "," else r"[.,]\d"
    if ambiguous := next((cell for cell in either_way if re.search(unclear_mark, cell)), None):
        raise InputError(
            f"{ambiguous!r} could have a decimal mark or a thousands mark. "
            f"Pass '.' or ',' as {option('decimal')}.",
            "decimal",
        )
    return "."
