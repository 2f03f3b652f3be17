"""The columns that folders such as `month=7` stand for."""

from __future__ import annotations

import glob
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from ...errors import InputError

_MISSING = ("__HIVE_DEFAULT_PARTITION__", "NULL")
_WHOLE_NUMBER = r"0|-?[1-9]\d{0,17}"  # A code such as 007 stays text.
_DATE = r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d+)?)?"


def partition_texts(path: Path, files: Sequence[Path]) -> pd.DataFrame:
    """Return a row for each file. Only folders inside the path, or in its pattern, count."""
    fixed = takewhile(lambda part: glob.escape(part) == part, path.parts)
    above = len(path.parts if path.exists() else list(fixed))
    rows = [_named_values(file.parts[above:-1]) for file in files]
    for file, row in zip(files, rows, strict=True):
        if row.keys() != rows[0].keys():
            raise InputError(
                f"The files are partitioned differently: compare {files[0]} with {file}. Pass a "
                "glob of files that are laid out alike, or a DuckDB relation that reads them.",
                "table",
            )
    return pd.DataFrame(rows, dtype="string")


def _named_values(folders: Sequence[str]) -> dict[str, str | None]:
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
    return {unquote(name): None if text in _MISSING else unquote(text) for name, text in pairs}


def typed(texts: pd.Series[Any]) -> pd.Series[Any]:
    """Return a partition column as whole numbers, dates or booleans, if all its values are."""
    present = texts.dropna()
    if present.str.fullmatch(_WHOLE_NUMBER).all():
        return texts.astype("Int64")
    if present.str.fullmatch(_DATE).all():
        dates = pd.to_datetime(texts, format="ISO8601", errors="coerce")
        return dates if dates.count() == len(present) else texts
    if present.isin(["true", "false"]).all():
        return texts == "true"
    return texts
