"""What the command says on standard error, in its own terms."""

from __future__ import annotations

import dis
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from ..reports.check_result import CheckEvaluationResult
from ..reports.report import ModelDiffReport
from ..views.text import printable

Result = TypeVar("Result", bound=ModelDiffReport | CheckEvaluationResult)
_PACKAGE = __name__.partition(".")[0]

# The library's messages name its arguments; here the reader has flags.
_FLAGS = {
    "validation_strategy": "--validation-strategy",
    "baseline_predictions": "--baseline-pred",
    "candidate_predictions": "--candidate-pred",
    "baseline_runs": "--baseline-runs",
    "sample_size": "--sample-size",
    "thresholds": "--thresholds",
    "time_values": "--time-column",
    "sample_weight": "--weight-column",
    "pos_label": "--pos-label",
    "slice_on_target": "--slice-on-target",
    "groups": "--group-column",
    "task": "--task",
    "classes": "--classes",
    "y": "--target",
}
_ARGUMENT = "|".join(
    [
        *(name for name in _FLAGS if "_" in name),
        # These are English words too, and arguments only in these places.
        r"(?:groups|task|classes|thresholds)(?==)",
        r"(?:(?<=[Pp]ass )|(?<=needs )|(?<=without ))groups",
        r"^(?:groups|classes|thresholds|y)(?= (?:is|has|holds|must) )",
        r"(?<=Pass )y(?=[;.])",
    ]
)
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""


def say(kind: str, message: str) -> None:
    """Print one line on standard error."""
    line = " ".join(part.strip() for part in message.splitlines())
    print(f"modeldiff-nb: {kind}: {printable(line)}", file=sys.stderr)


def is_refusal(error: BaseException) -> bool:
    """Return whether this package raised the error on purpose, as it does for bad input.

    A `ValueError` from within NumPy, or from an expression of ours that went wrong, is a crash.
    """
    origin = error.__traceback__
    if origin is None or not isinstance(error, ValueError | TypeError | ImportError):
        return False
    while origin.tb_next is not None:
        origin = origin.tb_next
    package = origin.tb_frame.f_globals.get("__name__", "").partition(".")[0]
    instruction = dis.opname[origin.tb_frame.f_code.co_code[origin.tb_lasti]]
    return package == _PACKAGE and instruction == "RAISE_VARARGS"


def with_flags(message: str, features: Collection[str] = ()) -> str:
    """Return a message of the library's with flags in place of its arguments' names.

    The user's own words stay: whatever is quoted, and the features, which rules show unquoted.
    """
    lookalikes = [name for name in features if "_" in name and re.search(_ARGUMENT, name)]
    kept = "|".join([_QUOTED, *map(re.escape, sorted(lookalikes, key=len, reverse=True))])

    def flag(match: re.Match[str]) -> str:
        if match["argument"] is None:
            return match[0]
        return _FLAGS[match["argument"]] + (" " if match["before_value"] else "")

    pattern = rf"{kept}|\b(?P<argument>{_ARGUMENT})\b(?:(?P<before_value>=(?=[\w'\"-]))|=)?"
    translated = re.sub(pattern, flag, message)
    return re.sub(rf"{_QUOTED}|(--validation-strategy|--task) '(\w+)'", _unquoted, translated)


def with_flags_in_remarks(result: Result, features: Collection[str]) -> Result:
    """Return the result with its doubts and notes in terms of flags."""
    doubts = (replace(d, message=with_flags(d.message, features)) for d in result.doubts)
    notes = (with_flags(note, features) for note in result.notes)
    return replace(result, doubts=tuple(doubts), notes=tuple(notes))


def _unquoted(match: re.Match[str]) -> str:
    return f"{match[1]} {match[2]}" if match[1] else match[0]


@contextmanager
def refusals_with_flags(features: Collection[str]) -> Iterator[None]:
    """Reword the refusals of a call to the library."""
    try:
        yield
    except (ValueError, TypeError) as error:
        if not is_refusal(error):
            raise
        error.args = (with_flags(str(error), features),)
        raise
