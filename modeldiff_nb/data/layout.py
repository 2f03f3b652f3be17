"""Where a text table starts and how it is written, judged from its first lines."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from .cells import decimal_marks

_SEPARATORS = (",", "\t", ";", "|")
_LATEST_HEADER = 50


@dataclass(frozen=True)
class Layout:
    """`columns` holds each column's first cells, and `header_rows` the rows before them."""

    separator: str
    header_rows: int
    names: list[str]
    columns: list[Sequence[str]]


def folded(name: str) -> str:
    """Return a column name without what people vary: letter case and stray spaces."""
    return " ".join(name.casefold().split())


def find_layout(lines: Sequence[str], expected: Sequence[str], separator: str | None) -> Layout:
    """Return the layout whose header names most `expected` columns, or is the first full row."""
    wanted, options = set(map(folded, expected)), []
    for mark in _SEPARATORS if separator is None else [separator]:
        reader = csv.reader(lines, delimiter=mark, skipinitialspace=mark != " ")
        # A quoted cell can span lines. pandas counts rows, and an editor counts lines.
        rows = [
            (n, reader.line_num, row) for n, row in enumerate(reader, 1) if "".join(row).strip()
        ]
        usual = Counter(len(row) for *_, row in rows).most_common(1)
        for index, (number, _, row) in enumerate(rows[:_LATEST_HEADER]):
            named = len(wanted & set(map(folded, row)))
            full = sum(bool(cell.strip()) for cell in row) >= max(usual[0][0] - 1, 2)
            options.append(((named, full, -number, len(row)), mark, rows[index:]))
    if not options:
        raise ValueError("it is empty. Pass a table with a header row.")
    _, mark, ((header_rows, _, header), *body) = max(options, key=lambda option: option[0])
    for _, line, row in body[:-1]:  # The last may be cut off within a quoted cell.
        if "".join(row[len(header) :]).strip() or len(row) < len(header) - 1 > 1 < len(row):
            raise ValueError(
                f"line {line} has {len(row)} cells, but the header has {len(header)}. "
                "Mend the line, or pass --separator."
            )
    table = [header, *(row for *_, row in body)]
    width = max(map(len, table))
    padded = [row + [""] * (width - len(row)) for row in table]
    columns = list(zip(*padded, strict=True))
    return Layout(
        mark, header_rows, [cells[0].strip() for cells in columns], [c[1:] for c in columns]
    )


def find_decimal(layout: Layout, expected: Sequence[str]) -> str:
    """Return the decimal mark that the `expected` columns show, or else that most columns do."""
    marks = [decimal_marks(cells) for cells in layout.columns]
    wanted = set(map(folded, expected))
    votes: Counter[str] = Counter()
    for name, possible in zip(layout.names, marks, strict=True):
        if len(possible) == 1:
            votes[possible[0]] += len(marks) if folded(name) in wanted else 1
    if votes:
        return votes.most_common(1)[0][0]
    numeric = (c for cells, m in zip(layout.columns, marks, strict=True) if m for c in cells)
    doubt = "," if layout.separator == "," else r"[.,]\d"
    if ambiguous := next((cell for cell in numeric if re.search(doubt, cell)), None):
        raise ValueError(
            f"{ambiguous!r} could have a decimal mark or a thousands mark. "
            "Pass --decimal . or --decimal ,"
        )
    return "."
