"""The `modeldiff-nb` command."""

from __future__ import annotations

import io
import sys
import traceback
from collections.abc import Sequence

from ..errors import InputError, MissingExtraError, renaming
from ..messages import flag
from .arguments import parser
from .commands import check, compare
from .outputs import say

BAD_INPUT, CRASH, INTERRUPTED = 2, 3, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    arguments = parser().parse_args(argv)
    try:
        with renaming(
            **{name: flag(name) for name in vars(arguments)}, stability_config="stability"
        ):
            return check(arguments) if arguments.command == "check" else compare(arguments)
    except (InputError, MissingExtraError) as error:
        say("error", _with_its_flag(error))
        return BAD_INPUT
    except OSError as error:
        say("error", f"{error.filename}: {error.strerror}." if error.filename else str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        print("modeldiff-nb: interrupted", file=sys.stderr)
        return INTERRUPTED
    except Exception:
        traceback.print_exc()
        return CRASH


def _with_its_flag(error: Exception) -> str:
    at_fault = getattr(error, "argument", None) or ""
    return (
        f"{error} ({at_fault})"
        if at_fault[:2] == "--" and at_fault not in str(error)
        else str(error)
    )
