"""Where results go: files, and the standard streams."""

from __future__ import annotations

import glob
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from ..messages import printable, short
from ..reports.check_result import CheckEvaluationResult
from ..reports.leaderboard import Leaderboard
from ..reports.report import ModelDiffReport
from ..storage.migrations import NOT_RUN
from ..storage.strict_json import to_json
from ..storage.writing import check_writable, is_stream, save
from ..views.formats.document import Document
from ..views.formats.html import as_page
from ..views.formats.markdown import as_markdown
from ..views.formats.numbers import NOTHING, level
from ..views.junit import not_run_xml


def check_outputs(
    inputs: Iterable[Path | None],
    outputs: Iterable[Path | None],
    suites: Sequence[Path | None] = (),
) -> None:
    """Refuse an output that cannot be written, or would change an input or another output."""
    taken = [path.expanduser() for path in inputs if path]
    for path in filter(None, [*outputs, *suites]):
        target = path.expanduser()
        if not is_stream(path) and (other := next((p for p in taken if _holds(p, target)), None)):
            raise InputError(
                f"{path} is, or lies in, {other}, which would be overwritten. Choose another file."
            )
        check_writable(path, is_suite=any(path is suite for suite in suites))
        taken.append(target)


def mark_not_run(named: Namespace, reason: str) -> None:
    """Make each output say that there is no result, so that an earlier pass cannot stand."""
    document = Document("Did not run", "worse", f"Did not run: {reason}", "")
    texts = {
        "json": to_json({"overall_status": NOT_RUN, "headline": document.headline}),
        "html": as_page(document, document.badge),
        "markdown": as_markdown(document),
        "junit": not_run_xml(document.headline),
    }
    others = [path for flag, path in vars(named).items() if flag not in texts]
    for flag, text in texts.items():
        if (path := getattr(named, flag)) and not is_stream(path):
            with suppress(OSError, InputError):  # The run itself reports such an output.
                check_outputs(others, [path])
                save(text, path)


def _holds(place: Path, file: Path) -> bool:
    """Return whether a file, a folder or a glob stands for this file."""
    places = [place, *map(Path, glob.glob(str(place), recursive=True))]  # noqa: PTH207
    return any(file.resolve().is_relative_to(each.resolve()) for each in places) or (
        file.exists() and any(each.exists() and each.samefile(file) for each in places)
    )


def levels_text(report: ModelDiffReport, column: str, candidate: str) -> str:
    """Return `report.by(column)` for a terminal."""
    frame = report.by(column).rename(index=lambda level: printable(str(level)))
    table = frame.fillna({"note": ""}).to_string(
        float_format=short, na_rep=NOTHING, index_names=False
    )
    about = f"{frame.attrs['metric']}; {level(frame.attrs['confidence'])} {frame.attrs['method']}"
    about += "; a positive delta is worse"
    return f"By {printable(column)} ({about}), for {printable(candidate)}\n{table}"


def deliver(
    result: ModelDiffReport | Leaderboard | CheckEvaluationResult,
    files: Iterable[tuple[Path | None, Callable[[Path], object]]],
    tables: Iterable[str] = (),
) -> None:
    """Write each file that has a path, then print the doubts, the notes and the summary."""
    stream = sys.stdout
    for path, write in files:
        if path is None:
            continue
        if _is_standard_output(path):  # Whatever reads that file must get nothing else.
            stream = sys.stderr
        with suppress(BrokenPipeError):
            write(path)
    for doubt in result.doubts:
        say("doubt", doubt.message)
    for note in result.notes:
        say("note", note)
    try:
        print(result.summary(), *tables, sep="\n\n", file=stream, flush=True)
    except BrokenPipeError:  # A reader such as `head` has left. The exit code is still the gate's.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _is_standard_output(path: Path) -> bool:
    try:
        return is_stream(path) and os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except OSError:  # Standard output is no file, as in a notebook.
        return False


def say(kind: str, message: str) -> None:
    """Print one line on standard error."""
    line = " ".join(part.strip() for part in message.splitlines())
    print(f"modeldiff-nb: {kind}: {printable(line)}", file=sys.stderr)
