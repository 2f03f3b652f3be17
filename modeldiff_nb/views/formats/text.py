"""A document as plain text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from ...rules.expressions import is_legible
from .document import Cell, Document, Section

_WIDTH, _WIDEST_NAME = 100, 34


def printable(text: str) -> str:
    """Return text with its control characters spelled out, so that none can act."""
    return "".join(c if is_legible(c) else c.encode("unicode_escape").decode() for c in text)


def as_text(document: Document) -> str:
    """Return a document for a terminal. The headline is its first line."""
    lines = [printable(document.headline), *_wrapped(document.context, "")]
    for section in document.sections:
        lines += ["", section.title, *_table(section)]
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
    return printable(f"{cell.text} ({cell.detail})" if cell.detail else cell.text)


def _table(section: Section) -> Iterator[str]:
    if not section.rows:
        return
    table = [list(section.headers), *([flat(c) for c in row.cells] for row in section.rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    widths[0] = max(len(texts[0]) for texts in table if len(texts[0]) <= _WIDEST_NAME)
    for texts, notes in zip(table, [(), *(row.notes for row in section.rows)], strict=True):
        if len(texts[0]) > _WIDEST_NAME:
            yield f"  {texts[0]}"
            texts[0] = ""
        yield "  " + "  ".join(map(str.ljust, texts, widths)).rstrip()
        for note in notes:
            yield from _wrapped(note, "      ")
