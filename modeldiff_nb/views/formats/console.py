"""Text that `print` can write whatever the encoding of standard output."""

from __future__ import annotations

import sys

_ASCII = str.maketrans(
    {"−": "-", "–": "-", "→": "->", "≤": "<=", "≥": ">=", "≠": "!=", "Δ": "Delta"}
)


class ConsoleText(str):
    """A string that prints with plain stand-ins where standard output cannot encode it.

    On Windows, a pipe is in a code page such as cp1252, which lacks arrows and minus signs.
    """

    __slots__ = ()

    def __str__(self) -> str:
        text, encoding = str.__str__(self), getattr(sys.stdout, "encoding", None) or "utf-8"
        try:
            text.encode(encoding)
        except UnicodeEncodeError:
            return text.translate(_ASCII).encode(encoding, "backslashreplace").decode(encoding)
        return text
