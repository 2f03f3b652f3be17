"""Where results go: files, a suite that may exist already, and the standard streams."""

from __future__ import annotations

import glob
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..checks.check import SavedCheck
from ..errors import InputError
from ..messages import short
from ..metrics.catalog import metric_name
from ..reports.check_result import CheckEvaluationResult
from ..reports.leaderboard import Leaderboard
from ..reports.report import ModelDiffReport
from ..reports.suite import CheckSuite
from ..search.config import ModelDiffConfig
from ..storage.writing import check_writable, is_stream, locked
from ..views.formats.numbers import NOTHING, level
from ..views.formats.text import printable

# The checks of one suite share these, and a tolerance means something else under others.
_SCORING = (
    "task",
    "metric",
    "threshold",
    "thresholds",
    "epsilon",
    "labels",
    "weighted",
    "resampling_unit",
)


def check_outputs(
    inputs: Iterable[Path | None], outputs: Iterable[Path | None], suite: Path | None = None
) -> None:
    """Refuse an output that cannot be written, or would change an input or another output."""
    taken = [path.expanduser() for path in inputs if path]
    for path in filter(None, [*outputs, suite]):
        target = path.expanduser()
        if not is_stream(path) and (other := next((p for p in taken if _holds(p, target)), None)):
            raise InputError(
                f"{path} is, or lies in, {other}, which would be overwritten. Choose another file."
            )
        check_writable(path, is_suite=path is suite)
        taken.append(target)


def _holds(place: Path, file: Path) -> bool:
    """Return whether a file, a folder or a glob stands for this file."""
    places = [place, *map(Path, glob.glob(str(place), recursive=True))]  # noqa: PTH207
    return any(file.resolve().is_relative_to(each.resolve()) for each in places) or (
        file.exists() and any(each.exists() and each.samefile(file) for each in places)
    )


def check_extensible(given: Namespace, config: ModelDiffConfig) -> None:
    """Refuse the suite that `--export-checks` names, if the flags show that it cannot grow."""
    if given.export_checks is None or (suite := _saved_suite(given.export_checks)) is None:
        return
    settings = {
        "task": given.task,
        "metric": None if given.metric is None else metric_name(given.metric),
        "threshold": config.threshold,
        "epsilon": config.epsilon,
        "weighted": False if given.sample_weight is None else None,
    }
    known = {name: value for name, value in settings.items() if value is not None}
    _refuse_other_scoring(given.export_checks, suite, known)


def _saved_suite(path: Path) -> CheckSuite | None:
    file = path.expanduser()
    is_empty = is_stream(path) or not file.exists() or not file.stat().st_size
    return None if is_empty else CheckSuite.load(path)


def export_checks(found: CheckSuite, path: Path) -> None:
    """Save the checks that were found, after those of the suite that is there by now."""
    with nullcontext() if is_stream(path) else locked(path):
        _extend(_saved_suite(path), found, path)


def _extend(existing: CheckSuite | None, found: CheckSuite, path: Path) -> None:
    if existing is None or not existing.checks:
        policy = (found if existing is None else existing).decision_policy
        found.with_decision_policy(policy).to_json(path)
        return
    known = {_what_it_guards(check) for check in existing.checks}
    ids = {check.id for check in existing.checks}
    added = [c for c in found.checks if c.id not in ids and _what_it_guards(c) not in known]
    if added:
        _refuse_other_scoring(path, existing, {name: getattr(found, name) for name in _SCORING})
        extended = replace(
            existing.scored_like(found),
            checks=(*existing.checks, *added),
            slice_on_target=existing.slice_on_target or found.slice_on_target,
        )
        extended.to_json(path)
    say(
        "note",
        f"{path} keeps its checks ({len(existing.checks)}) with their own tolerances, and gains "
        f"{len(added) or 'none'}. To start afresh, delete it first.",
    )


def _what_it_guards(check: SavedCheck) -> tuple[object, ...]:
    return frozenset(check.conditions), check.metric, check.limit is None, check.severity


def levels_text(report: ModelDiffReport, column: str, candidate: str) -> str:
    """Return `report.by(column)` for a terminal."""
    frame = report.by(column).rename(index=lambda level: printable(str(level)))
    table = frame.fillna({"note": ""}).to_string(
        float_format=short, na_rep=NOTHING, index_names=False
    )
    about = f"{frame.attrs['metric']}; {level(frame.attrs['confidence'])} {frame.attrs['method']}"
    return f"By {printable(column)} ({about}), for {printable(candidate)}\n{table}"


def _refuse_other_scoring(path: Path, suite: CheckSuite, settings: Mapping[str, Any]) -> None:
    for name, value in settings.items():
        saved = getattr(suite, name)
        if suite.checks and saved is not None and saved != value:
            raise InputError(
                f"{path} holds checks whose {name} is {saved!r}, and this comparison's is "
                f"{value!r}. It is left as it was: export to another file, or delete it first."
            )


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
