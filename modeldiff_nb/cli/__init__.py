"""The `modeldiff-nb` command."""

from __future__ import annotations

import io
import re
import sys
import traceback
from collections.abc import Sequence

from ..views.text import printable
from .arguments import parser
from .commands import check, compare

BAD_INPUT, CRASH, INTERRUPTED = 2, 3, 130

# The library's messages name its arguments; here the reader has flags.
_FLAGS = {
    r"validation_strategy[= ]'?(\w+)'?": r"--validation-strategy \1",
    r"\b(task|pos_label|classes)=": r"--\1 ",
    r"\b(baseline|candidate)_predictions\b": r"--\1-pred",
    r"\bgroups\b(?==| is| has| holds|\.)=?": "--group-column",
    r"\btime_values\b=?": "--time-column",
    r"\bsample_weight\b": "--weight-column",
    r"--pos_label": "--pos-label",
    r"^y (?=has|holds|must)": "--target ",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    arguments = parser().parse_args(argv)
    try:
        return check(arguments) if arguments.command == "check" else compare(arguments)
    except (ValueError, TypeError, OSError) as error:
        message = " ".join(str(error).split())
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}."
        for pattern, flag in _FLAGS.items():
            message = re.sub(pattern, flag, message)
        print(f"modeldiff-nb: error: {printable(message)}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("modeldiff-nb: interrupted", file=sys.stderr)
        return INTERRUPTED
    except Exception:
        traceback.print_exc()
        return CRASH
