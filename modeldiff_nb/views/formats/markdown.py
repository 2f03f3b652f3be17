"""A document as a pull request comment, in GitHub's Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ...messages import printable
from .document import Document, Section
from .text import flat

# Underscores within a word, and "<" before a space, mean nothing to Markdown.
_MARKUP = re.compile(r"[\\`*\[\]|~$!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[>+=#-]")
_SIGNS = {"worse": "❌ ", "caution": "⚠️ ", "better": "✅ ", "neutral": ""}
# In characters. The first three, with the advice, fill about one screen.
_HEADLINE, _FAILURE, _MOST_FAILURES = 400, 130, 3
_LINE, _FOLDED = 2_000, 55_000  # GitHub refuses a comment of more than 65,536.


def as_markdown(document: Document) -> str:
    """Return the decision, what failed and what to do next, with the rest folded away."""
    decision, failures = document.headline.removeprefix(f"{document.badge}: "), document.failures
    headline = _escaped(decision, _HEADLINE)
    listed = [f"- {_escaped(failure, _FAILURE)}" for failure in failures[:_MOST_FAILURES]]
    if more := len(failures[_MOST_FAILURES:]):
        listed.append(f"- and {more:,} more")
    advice = document.advice and f"**Next:** {_escaped(document.advice)}"
    blocks = [f"### {_SIGNS[document.tone]}{document.badge}", headline, "\n".join(listed), advice]
    about = [_escaped(text) for text in (decision, document.context)]
    details = [*(text for text in about if text != headline), *_sections(document.sections)]
    blocks += ["<details><summary>Details</summary>", *details, "</details>"]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _sections(sections: Sequence[Section]) -> Iterator[str]:
    """Yield each section, cut where it would leave less than a fair share of room to the rest."""
    bodies = [[*_table(s), "", *(f"- {_escaped(line)}" for line in s.lines)] for s in sections]
    sizes, room = [len("\n".join(body)) for body in bodies], _FOLDED
    for place, (section, lines) in enumerate(zip(sections, bodies, strict=True)):
        share = room - min(sum(sizes[place + 1 :]), room // 2)
        fitting = sum(end <= share for end in accumulate(len(line) + 1 for line in lines))
        text = f"#### {_escaped(section.title)}\n\n" + "\n".join(lines[:fitting]).strip()
        if fitting < len(lines) or room < len(text):
            text += "\n\nThe rest is in the page and in the JSON."
        if (room := room - len(text)) < -_LINE:
            return
        yield text


def _table(section: Section) -> list[str]:
    if not section.rows:
        return []
    table = [list(map(_escaped, section.headers)), ["---"] * len(section.headers)]
    for row in section.rows:
        first, *rest = (_escaped(flat(cell)) for cell in row.cells)
        notes = (f"<sub>{_escaped(note)}</sub>" for note in row.notes)
        table.append(["<br>".join([first, *notes]), *rest])
    return [f"| {' | '.join(texts)} |" for texts in table]


def _escaped(text: str, most: int = _LINE) -> str:
    """Return text that Markdown shows as it is, cut to `most` characters."""
    entities = re.sub(r"<(?! )", "&lt;", printable(text).replace("&", "&amp;"))
    escaped = _MARKUP.sub(lambda match: "\\" + match[0], entities)
    escaped = re.sub(r"(?<= ) ", "&nbsp;", escaped)  # A run of spaces would collapse into one.
    # GitHub mentions a person or an issue even after a backslash, but not across a comment.
    escaped = re.sub(r"(@|#|(?i:\bgh-))(?=\w)", r"\1<!-- -->", escaped)
    if len(escaped) <= most:
        return escaped
    return _escaped(text[: len(text) * (most - 1) // len(escaped) - 1] + "…", most)
