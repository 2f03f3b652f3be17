"""A document as plain text."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from itertools import zip_longest

from ...messages import kept_in_order, printable
from .document import Cell, Document, Section

# In characters. A table may be wider than prose, and gives a long name a line of its own.
_WIDTH, _TABLE_WIDTH, _WIDEST_NAME, _NARROWEST = 100, 120, 34, 22


def as_text(document: Document) -> str:
    """Return a document for a terminal. The headline is its first line."""
    lines = [printable(document.headline), *_wrapped(document.context, "")]
    for section in document.sections:
        lines += ["", printable(section.title), *_table(section)]
        lines += [part for line in section.lines for part in _wrapped(line, "  ")]
    return "\n".join([*lines, *(["", *_wrapped(document.advice, "")] if document.advice else [])])


def _wrapped(text: str, indent: str) -> list[str]:
    return textwrap.wrap(
        printable(text),
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + "  ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def flat(cell: Cell) -> str:
    text = kept_in_order(printable(cell.text))
    return f"{text} ({printable(cell.detail)})" if cell.detail else text


def _table(section: Section) -> Iterator[str]:
    """Yield a table's lines. Where it would be too wide, each cell wraps within its column."""
    if not section.rows:
        return
    table = [list(section.headers), *([flat(c) for c in row.cells] for row in section.rows)]
    columns = list(zip(*table, strict=True))
    widths = [max(map(len, column)) for column in columns]
    room = _TABLE_WIDTH - 2 * len(widths)
    longest = max(min(_WIDEST_NAME, room - sum(widths[1:])), _NARROWEST)
    widths[0] = max(len(name) for name in columns[0] if len(name) <= longest)
    if sum(widths) > room:
        widths[1:] = _narrowed(section, room - widths[0])
    for (name, *cells), notes in zip(table, [(), *(r.notes for r in section.rows)], strict=True):
        if len(name) > longest:
            yield f"  {name}"
            name = ""
        for texts in zip_longest([name], *map(_cell_lines, cells, widths[1:]), fillvalue=""):
            yield "  " + "  ".join(map(str.ljust, texts, widths)).rstrip()
        for note in notes:
            yield from _wrapped(note, "      ")


def _narrowed(section: Section, room: int) -> list[int]:
    """Return widths for all columns but the first, with details below their figures."""
    widths = []
    for index, header in enumerate(section.headers[1:], 1):
        cells = [row.cells[index] for row in section.rows]
        parts = [header, *(c.text for c in cells), *(f"({c.detail})" for c in cells)]
        widths.append(max(map(len, parts)))
    while sum(widths) > room and max(widths) > _NARROWEST:
        widths[widths.index(max(widths))] -= 1
    return widths


def _cell_lines(text: str, width: int) -> list[str]:
    """A detail is parted from its figure before either is broken."""
    parts = [text] if len(text) <= width else re.split(r" (?=\()", text, maxsplit=1)
    wrapper = textwrap.TextWrapper(width or 1, break_long_words=False, break_on_hyphens=False)
    return [line for part in parts for line in wrapper.wrap(part)]
