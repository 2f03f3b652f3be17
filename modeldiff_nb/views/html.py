"""A document as HTML: a fragment for a notebook, or one offline page."""

from __future__ import annotations

from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from .document import COLOURS, Document
from .text import printable


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or ""),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )


def bundle() -> str:
    """Return the explorer's front end, as one ES module."""
    return (files(__package__ or "") / "static" / "explorer.js").read_text(encoding="utf-8")


def as_fragment(document: Document) -> str:
    """Return HTML that keeps its looks in an untrusted notebook, in light and dark themes."""
    template = _templates().get_template("document.html")
    return template.render(document=document, colours=COLOURS, printable=printable)


def as_page(document: Document, title: str, explorer: dict[str, Any] | None = None) -> str:
    """Return a self-contained page. With scripts on, `explorer` replaces the document."""
    return (
        _templates()
        .get_template("page.html")
        .render(title=title, body=as_fragment(document), explorer=explorer, bundle=bundle)
    )
