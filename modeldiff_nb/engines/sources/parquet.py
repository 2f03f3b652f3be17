"""The Parquet files that a path stands for."""

from __future__ import annotations

import glob
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...extras import import_extra
from ...messages import quoted
from .source import Field
from .versioned import refuse_versioned

_SUFFIXES = (".parquet", ".pq")


def is_text_file(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() not in _SUFFIXES


def is_pattern(path: Path) -> bool:
    return not path.exists() and glob.escape(str(path)) != str(path)


def parquet_files(path: Path) -> list[Path]:
    """Return a file, all the files under a folder, or those that match a glob, in order."""
    if path.is_file():
        return [path]
    if not path.exists() and not is_pattern(path):
        raise FileNotFoundError(
            f"{path} does not exist. Pass a local file, folder or glob; for remote storage, "
            "pass a DuckDB relation or a Polars LazyFrame that reads it."
        )
    matches = [path] if path.is_dir() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    files = sorted({file for match in matches for file in _data_files(match)})
    if not files:
        raise FileNotFoundError(f"{path} holds no Parquet file. Check the path.")
    refuse_versioned(files)
    return files


def _data_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [] if _is_marker(path) else [path]
    return [file for own in path.iterdir() if not _is_marker(own) for file in _data_files(own)]


def _is_marker(path: Path) -> bool:
    """Writers name their markers, checksums and unfinished work so, but also some partitions."""
    return path.name.startswith((".", "_")) and "=" not in path.name


def common_schema(files: Sequence[Path]) -> Any:
    """Return the files' Arrow schema. DuckDB would silently cast the others to the first's."""
    first = _schema(files[0])
    expected = _types(first)
    for file in files[1:]:
        found = _types(_schema(file))
        for name in expected | found:
            if expected.get(name) != found.get(name):
                raise InputError(
                    f"The files have different schemas: column {quoted(name)} is "
                    f"{expected.get(name, 'absent')} in {files[0]}, but "
                    f"{found.get(name, 'absent')} in {file}. Write them alike, or pass the "
                    "relation duckdb.read_parquet(files, union_by_name=True).",
                    "table",
                )
    return first


def count_rows(file: Path) -> int:
    return int(_metadata(file).num_rows)


def _schema(file: Path) -> Any:
    return _metadata(file).schema.to_arrow_schema()


def _metadata(file: Path) -> Any:
    parquet = import_extra("pyarrow.parquet", "duckdb", "Reading Parquet where it lies")
    try:
        return parquet.read_metadata(file)
    except ValueError as error:
        raise InputError(
            f"Cannot read {file}: it is damaged, or is not Parquet ({error}). Write it again, or "
            "pass a glob that leaves it out.",
            "table",
        ) from None


def _types(schema: Any) -> dict[str, str]:
    """Return each column's type, apart from how Arrow lays it out in memory."""
    is_dictionary = import_extra("pyarrow.types", "duckdb", "Reading Parquet").is_dictionary
    stored = (
        period_of(c) or (c.type.value_type if is_dictionary(c.type) else c.type) for c in schema
    )
    names = (str(kind).replace("large_", "").replace("_view", "") for kind in stored)
    return dict(zip(schema.names, names, strict=True))


def period_of(column: Any) -> str | None:
    """Return the pandas type of a column of periods, whether or not Arrow knows that type yet."""
    metadata = column.metadata or {}
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        return f"period[{json.loads(metadata[b'ARROW:extension:metadata'])['freq']}]"
    is_period = getattr(column.type, "extension_name", None) == "pandas.period"
    return f"period[{column.type.freq}]" if is_period else None


def with_arrow_type(field: Field, arrow_type: Any) -> Field:
    """Return a field with what only Arrow's own metadata holds: a zone, or a duration's unit."""
    if str(arrow_type).startswith("duration"):
        return replace(field, kind="duration", unit=arrow_type.unit)
    return replace(field, zone=getattr(arrow_type, "tz", None) or field.zone)
