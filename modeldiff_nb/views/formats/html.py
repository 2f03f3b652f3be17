"""A document as HTML: a fragment for a notebook, or one offline page."""

from __future__ import annotations

import math
import re
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from ...messages import printable
from .document import COLOURS, Document, Section

_VIEWS = "modeldiff_nb.views"  # It holds the templates and the bundle.
_DIGIT = 8.3  # Pixels, in the widest of the usual fonts. Untrusted notebooks drop the unit `ch`.
_WORD = re.compile(r"\S+(?: →)?")  # An arrow alone on a line says nothing.


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(_VIEWS),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )


def bundle() -> str:
    """Return the explorer's front end, as one ES module."""
    return (files(_VIEWS) / "static" / "explorer.js").read_text(encoding="utf-8")


def as_fragment(document: Document, unfolded: bool = False) -> str:
    """Return HTML that keeps its looks in an untrusted notebook, in light and dark themes."""
    template = _templates().get_template("document.html")
    return template.render(
        document=document, colours=COLOURS, printable=printable, widths=_widths, unfolded=unfolded
    )


def as_page(document: Document, title: str, explorer: dict[str, Any] | None = None) -> str:
    """Return a self-contained page. With scripts on, `explorer` stands in for the document.

    On paper it is always the document, with nothing folded away.
    """
    body = as_fragment(document, unfolded=True)
    template = _templates().get_template("page.html")
    return template.render(title=title, body=body, explorer=explorer, bundle=bundle)


def _digits(text: str) -> float:
    """Return how many digits are about as wide as a text."""
    wide, narrow = (sum(map(text.count, characters)) for characters in ("%→+−<", " .,"))
    return len(text) + 0.55 * wide - 0.45 * narrow


def _widths(section: Section) -> list[tuple[int, int]]:
    """Return each column's least and best width in pixels: its longest word, and longest line.

    Rows wrap one by one where space is short, so only equal widths keep their cells in line.
    """
    widths = []
    for index, header in enumerate(section.headers):
        cells = [row.cells[index] for row in section.rows]
        # Details, headers and badges are in smaller type. A badge has padding, and never wraps.
        lines = [(cell.text, 1.0) for cell in cells if not cell.tone]
        lines += [(cell.detail, 0.85) for cell in cells]
        words = [_digits(word) * size for text, size in lines for word in _WORD.findall(text)]
        words += [len(word) * 0.75 + 1.5 for word in header.split()]
        badges = [len(cell.text) * 0.8 + 2 for cell in cells if cell.tone]
        least = max([*words, *badges], default=0)
        best = max(least, *(_digits(text) * size for text, size in lines))
        widths.append((math.ceil(least * _DIGIT), math.ceil(best * _DIGIT)))
    return widths
