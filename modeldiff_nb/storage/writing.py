"""Files that are written whole or not at all."""

from __future__ import annotations

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PathLike = str | os.PathLike[str]

_TABLE_SUFFIXES = {".csv", ".tsv", ".parquet", ".pq"}
_LOCK_SECONDS = 60  # A lock is held only while one small file is read and written.


def save(text: str, path: PathLike | None, is_suite: bool = False) -> str:
    """Return `text`, having written it to `path` if there is one.

    An interrupted write leaves any older file whole.
    """
    if path is None:
        return text
    check_writable(path, is_suite)
    content = text if text.endswith("\n") else text + "\n"
    if is_stream(path):
        with Path(path).expanduser().open("a", encoding="utf-8", newline="\n") as stream:
            stream.write(content)
    else:
        _replace(Path(path).expanduser().resolve(), content)
    return text


def check_writable(path: PathLike, is_suite: bool = False) -> None:
    """Raise an error that names why `path` cannot be written, or must not be replaced."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise IsADirectoryError(f"Cannot write {path}: it is a folder. Name a file.")
    changed = target if is_stream(target) else target.resolve().parent
    if not is_stream(target) and not changed.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: its folder does not exist. Create it first.")
    if not os.access(changed, os.W_OK):
        raise PermissionError(f"Cannot write {path}: permission denied. Choose another folder.")
    if is_stream(target) or not target.exists() or not target.stat().st_size:
        return
    if _TABLE_SUFFIXES.intersection(suffix.lower() for suffix in target.suffixes[-2:]):
        raise FileExistsError(f"{path} is a table, and would be overwritten. Choose another file.")
    if not is_suite and _holds_a_suite(target):
        raise FileExistsError(
            f"{path} is a suite of checks, and would be overwritten. Choose another file."
        )


def _holds_a_suite(file: Path) -> bool:
    """Go by its keys, so that a suite which an edit has left invalid is kept too."""
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        if not stream.read(100).lstrip().startswith("{"):
            return False
        stream.seek(0)
        keys = set(re.findall(r'"(checks|overall_status|headline)"\s*:', stream.read()))
    return keys == {"checks"}


@contextmanager
def locked(path: PathLike) -> Iterator[None]:
    """Keep other processes from changing a file between its reading and its writing."""
    from filelock import SoftFileLock, Timeout

    target = Path(path).expanduser().resolve()
    lock = target.with_name(f".{target.name}.lock")
    try:
        with SoftFileLock(lock, timeout=_LOCK_SECONDS):
            yield
    except Timeout:
        raise TimeoutError(f"Another run is writing {path}. If none is, delete {lock}.") from None


def is_stream(path: PathLike) -> bool:
    """Return whether `path` is a pipe, a device or an open descriptor, which cannot be replaced."""
    target = Path(path).expanduser()
    # Under `> log.txt`, /dev/stdout is a link to a plain file that the shell still holds open.
    is_descriptor = target.is_symlink() and target.parent in (Path("/dev"), Path("/dev/fd"))
    return target.exists() and (is_descriptor or not target.is_file())


def _replace(target: Path, content: str) -> None:
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
