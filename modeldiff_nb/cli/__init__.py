"""The `modeldiff-nb` command."""

from __future__ import annotations

import io
import sys
import traceback
from collections.abc import Sequence

from .arguments import parser
from .commands import check, compare
from .messages import is_refusal, say

BAD_INPUT, CRASH, INTERRUPTED = 2, 3, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    arguments = parser().parse_args(argv)
    try:
        return check(arguments) if arguments.command == "check" else compare(arguments)
    except OSError as error:
        say("error", f"{error.filename}: {error.strerror}." if error.filename else str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        print("modeldiff-nb: interrupted", file=sys.stderr)
        return INTERRUPTED
    except Exception as error:
        if not is_refusal(error):
            traceback.print_exc()
            return CRASH
        say("error", str(error))
        return BAD_INPUT
