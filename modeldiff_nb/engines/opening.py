"""Which engine a table belongs to."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ..data.table import comes_from
from .duckdb import DuckDBSource, ParquetSource
from .parquet import parquet_files
from .polars import PolarsSource
from .source import Source
from .spark import SparkSource


def open_source(table: Any) -> Source | None:
    """Return a table in its engine, or None if it is in memory."""
    if isinstance(table, Source):
        return table
    if isinstance(table, str | os.PathLike):
        return ParquetSource(parquet_files(Path(table).expanduser()))
    if comes_from(table, "duckdb", "_duckdb") and hasattr(table, "project"):
        return DuckDBSource(table)
    if comes_from(table, "polars") and hasattr(table, "collect"):
        return PolarsSource(table)
    if comes_from(table, "pyspark"):
        return SparkSource(table.to_spark() if hasattr(table, "to_spark") else table)
    return None
