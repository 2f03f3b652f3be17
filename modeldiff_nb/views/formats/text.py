"""A document as plain text and as Markdown."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator

from ...rules.expressions import is_legible
from .document import Cell, Document, Section

_WIDTH, _WIDEST_NAME = 100, 34
# Underscores within a word, and "<" before a space, mean nothing to Markdown.
_MARKUP = re.compile(r"[\\`*\[\]|~$#@!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[>+=-]")


def printable(text: str) -> str:
    """Return text with its control characters spelled out, so that none can act."""
    return "".join(c if is_legible(c) else c.encode("unicode_escape").decode() for c in text)


def as_text(document: Document) -> str:
    """Return a document for a terminal. The headline is its first line."""
    lines = [printable(document.headline), *_wrapped(document.context, "")]
    for section in document.sections:
        lines += ["", section.title, *_table(section)]
        lines += [part for line in section.lines for part in _wrapped(line, "  ")]
    return "\n".join(lines)


def _wrapped(text: str, indent: str) -> list[str]:
    return textwrap.wrap(
        printable(text),
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + "  ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def _flat(cell: Cell) -> str:
    return printable(f"{cell.text} ({cell.detail})" if cell.detail else cell.text)


def _table(section: Section) -> Iterator[str]:
    if not section.rows:
        return
    table = [list(section.headers), *([_flat(c) for c in row.cells] for row in section.rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    widths[0] = max(len(texts[0]) for texts in table if len(texts[0]) <= _WIDEST_NAME)
    for texts, notes in zip(table, [(), *(row.notes for row in section.rows)], strict=True):
        if len(texts[0]) > _WIDEST_NAME:
            yield f"  {texts[0]}"
            texts[0] = ""
        yield "  " + "  ".join(map(str.ljust, texts, widths)).rstrip()
        for note in notes:
            yield from _wrapped(note, "      ")


def _escaped(text: str) -> str:
    entities = re.sub(r"<(?! )", "&lt;", printable(text).replace("&", "&amp;"))
    escaped = _MARKUP.sub(lambda match: "\\" + match[0], entities)
    return re.sub(r"(?<= ) ", "&nbsp;", escaped)  # A run of spaces would collapse into one.


def as_markdown(document: Document) -> str:
    """Return a document as GitHub's Markdown, for a pull-request comment."""
    blocks = [f"**{_escaped(document.headline)}**", _escaped(document.context)]
    for section in document.sections:
        body = list(_markdown_body(section))
        if section.folded:
            blocks += [f"<details><summary>{section.title}</summary>", *body, "</details>"]
        else:
            blocks += [f"### {section.title}", *body]
    return "\n\n".join(blocks) + "\n"


def _markdown_body(section: Section) -> Iterator[str]:
    if section.rows:
        table = [list(map(_escaped, section.headers)), ["---"] * len(section.headers)]
        for row in section.rows:
            first, *rest = (_escaped(_flat(cell)) for cell in row.cells)
            notes = (f"<sub>{_escaped(note)}</sub>" for note in row.notes)
            table.append(["<br>".join([first, *notes]), *rest])
        yield "\n".join(f"| {' | '.join(texts)} |" for texts in table)
    if section.lines:
        yield "\n".join(f"- {_escaped(line)}" for line in section.lines)
