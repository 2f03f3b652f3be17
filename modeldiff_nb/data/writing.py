"""Files that are written whole or not at all."""

from __future__ import annotations

import os
import shutil
import uuid
from pathlib import Path

PathLike = str | os.PathLike[str]


def save(text: str, path: PathLike | None) -> str:
    """Return `text`, having written it to `path` if there is one.

    An interrupted write leaves any older file whole.
    """
    if path is None:
        return text
    check_writable(path)
    content = text if text.endswith("\n") else text + "\n"
    if is_stream(path):
        with Path(path).expanduser().open("a", encoding="utf-8", newline="\n") as stream:
            stream.write(content)
    else:
        _replace(Path(path).expanduser().resolve(), content)
    return text


def check_writable(path: PathLike) -> None:
    """Raise an error that names why `path` cannot be written, if it cannot."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise IsADirectoryError(f"Cannot write {path}: it is a folder. Name a file.")
    changed = target if is_stream(target) else target.resolve().parent
    if not is_stream(target) and not changed.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: its folder does not exist. Create it first.")
    if not os.access(changed, os.W_OK):
        raise PermissionError(f"Cannot write {path}: permission denied. Choose another folder.")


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
