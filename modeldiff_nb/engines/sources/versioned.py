"""Folders in which a log says which files count, as Delta Lake's and Iceberg's."""

from __future__ import annotations

import importlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...errors import InputError

# Each format, by what its folder holds, and how to pass its current version.
_FORMATS = {
    "_delta_log": ("a Delta table", "polars.scan_delta(path) or a Spark DataFrame"),
    "metadata/*.metadata.json*": (
        "an Iceberg table",
        "polars.scan_iceberg(...), a DuckDB relation of iceberg_scan or a Spark DataFrame",
    ),
    ".hoodie": ("a Hudi table", 'spark.read.format("hudi").load(path)'),
    "snapshot/snapshot-*": ("a Paimon table", 'spark.read.format("paimon").load(path)'),
    "_spark_metadata": ("the output of a Spark stream", "spark.read.parquet(path)"),
}


def is_delta_table(path: Path) -> bool:
    return (path / "_delta_log").is_dir()


def current_delta_rows(path: Path) -> Any:
    """Return a Delta table's current version as an Arrow dataset."""
    instead = f"Pass {_FORMATS['_delta_log'][1]}"
    try:
        deltalake = importlib.import_module("deltalake")
    except ImportError:
        message = f"{path} is a Delta table. {instead}, or run: pip install deltalake"
        raise InputError(message, "table") from None
    # Arrow's own file system, since one that calls into Python can hang as the process ends.
    files = importlib.import_module("pyarrow.fs")
    folder = files.SubTreeFileSystem(str(path.resolve()), files.LocalFileSystem())
    try:
        return deltalake.DeltaTable(path).to_pyarrow_dataset(filesystem=folder)
    except deltalake.exceptions.DeltaError as error:
        message = f"Cannot read the Delta table {path}. {instead}. deltalake said: {error}"
        raise InputError(message, "table") from None


def refuse_versioned(files: Iterable[Path]) -> None:
    """Raise an error for files of which some may be superseded or unfinished."""
    folders = {file.resolve().parent for file in files}
    for folder in sorted(folders.union(*(folder.parents for folder in folders))):
        for marker, (kind, fix) in _FORMATS.items():
            if any(folder.glob(marker)):
                whole = "its whole folder, " if is_delta_table(folder) else ""
                raise InputError(
                    f"{folder} is {kind}, whose log says which of its files count. To read its "
                    f"current version, pass {whole}{fix}.",
                    "table",
                )
