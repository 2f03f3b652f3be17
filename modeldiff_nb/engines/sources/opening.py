"""Which engine a table belongs to."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...data.tables.table import comes_from
from .duckdb import DuckDBSource, ParquetSource, own_connection
from .polars import PolarsSource
from .source import Source
from .spark import SparkSource
from .versioned import current_delta_rows, is_delta_table


def open_source(table: Any, connect: Callable[[], Any] = own_connection) -> Source | None:
    """Return a table in its engine, or None if it is in memory."""
    if isinstance(table, str | os.PathLike):
        path, connection = Path(table).expanduser(), connect()
        if is_delta_table(path):
            return DuckDBSource(connection.from_arrow(current_delta_rows(path)), connection)
        return ParquetSource(path, connection)
    if comes_from(table, "duckdb", "_duckdb") and hasattr(table, "project"):
        return DuckDBSource(table)
    if comes_from(table, "polars") and hasattr(table, "collect"):
        return PolarsSource(table)
    if comes_from(table, "pyspark"):
        return SparkSource(table.to_spark() if hasattr(table, "to_spark") else table)
    return None
