"""The `modeldiff-nb` command."""

from __future__ import annotations

import io
import sys
import traceback
from argparse import Namespace
from collections.abc import Sequence

from ..errors import InputError, MissingExtraError, renaming
from ..messages import flag
from .arguments import files_named, parser
from .commands import check, compare
from .outputs import mark_not_run, say

BAD_INPUT, CRASH, INTERRUPTED = 2, 3, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    named = files_named(argv)
    try:
        return _run(argv, named)
    except (InputError, MissingExtraError) as error:
        code, reason = BAD_INPUT, _with_its_flag(error)
    except OSError as error:
        code = BAD_INPUT
        reason = f"{error.filename}: {error.strerror}." if error.filename else str(error)
    except KeyboardInterrupt:
        code, reason = INTERRUPTED, "interrupted"
    except Exception as error:
        traceback.print_exc()
        code, reason = CRASH, f"a fault in modeldiff-nb itself ({error!r})"
    say("error", reason)
    mark_not_run(named, reason)
    return code


def _run(argv: Sequence[str] | None, named: Namespace) -> int:
    given = parser().parse_args(argv)
    mark_not_run(named, "it has not finished.")  # A run that is killed cannot say so itself.
    with renaming(**{name: flag(name) for name in vars(given)}, stability_config="stability"):
        return check(given) if given.command == "check" else compare(given)


def _with_its_flag(error: Exception) -> str:
    at_fault, message = getattr(error, "argument", None) or "", str(error)
    is_unsaid = at_fault.startswith("--") and at_fault not in message
    return f"{message} ({at_fault})" if is_unsaid else message
