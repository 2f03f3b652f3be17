"""DuckDB: a user's relation, or a path that a connection of our own reads."""

from __future__ import annotations

import glob
import tempfile
import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from ...data.tables.pairing import Frame
from ...errors import InputError
from ...extras import import_extra
from ...messages import quoted
from .parquet import common_schema, parquet_files, period_of, with_arrow_type
from .partitions import partition_texts, typed
from .source import KEY_BITS, Field, Source, read_fields
from .waiting import Query

_OFFLINE = {"autoinstall_known_extensions": False}


class DuckDBSource(Source):
    """A relation does not tell its `connection`, so that is known only where it is our own."""

    engine = "DuckDB"

    def __init__(self, relation: Any, connection: Any = None) -> None:
        import_extra("pyarrow", "duckdb", "Reading a DuckDB relation")
        try:
            relation.project("1")
        except import_extra("duckdb", "duckdb", "Reading a relation").ConnectionException:
            # Older versions of DuckDB close a connection as soon as no variable holds it.
            raise InputError(
                "The relation's DuckDB connection is closed. Keep it open, in a variable of its "
                "own, for as long as the relation is used.",
                "table",
            ) from None
        self._connection, fields = connection, self._read_fields(relation)
        columns = []
        for position, field in enumerate(fields.values()):
            column, kind = f"#{position + 1}", relation.types[position].id
            if kind == "uuid":
                column, fields[field.name] = f"{column}::VARCHAR", replace(field, kind="text")
            elif field.is_temporal and kind != "bigint":
                column = f"epoch_{field.unit}({column})"
            elif kind == "decimal":  # Only the way through text always gives the nearest float.
                column += "::BIGINT" if field.kind == "integer" else "::VARCHAR::DOUBLE"
            elif kind in ("hugeint", "uhugeint"):
                column, fields[field.name] = f"{column}::DOUBLE", replace(field, kind="float")
            columns.append(f"{column} AS {field.alias}")
        self.fields, self.frame = fields, nw.from_native(relation.project(", ".join(columns)))

    def _read_fields(self, relation: Any) -> dict[str, Field]:
        return read_fields(relation.columns, nw.from_native(relation).collect_schema().dtypes())

    def _frame_of(self, rows: Any) -> Frame:
        # A relation runs a query on its own connection, which finds `rows` here by its name.
        frame: Frame = nw.from_native(self.frame.to_native().query("modeldiff_rows", 'FROM "rows"'))
        return frame

    def can_join(self, other: Source) -> bool:
        if not super().can_join(other):
            return False
        try:
            self.frame.to_native().project("1").union(other.frame.to_native().project("1"))
        except import_extra("duckdb", "duckdb", "Reading a relation").Error:  # Two connections.
            return False
        return True

    def with_key(self, frame: Frame, name: str, columns: Sequence[str], seed: int) -> Frame:
        key = f"hash(hash(hash({', '.join(columns)}), {seed}::UBIGINT)) >> {64 - KEY_BITS}"
        keyed: Frame = nw.from_native(frame.to_native().project(f"*, ({key})::BIGINT AS {name}"))
        return keyed

    def _query(self, frame: Frame) -> Query:
        fetch, connection = frame.to_native().to_arrow_table, self._connection
        if connection is None:  # One on another connection than the default ends its scan.
            return Query(fetch, import_extra("duckdb", "duckdb", "Reading a relation").interrupt)
        return Query(fetch, connection.interrupt, lambda: connection.query_progress() / 100)


class ParquetSource(DuckDBSource):
    """The files that a path stands for, with the columns that their folders' names hold."""

    def __init__(self, path: Path, connection: Any) -> None:
        files = parquet_files(path)
        self._schema, folders = common_schema(files), partition_texts(path, files)
        self._partitions = [name for name in folders.columns if name not in self._schema.names]
        relation = _read_files(connection, files, len(self._schema))
        by_file = _by_file(connection, folders)
        for place, name in enumerate(folders.columns):
            if name not in self._partitions:
                position = self._schema.names.index(name)
                _refuse_disagreement(name, relation.join(by_file, "file_index"), position, place)
        if self._partitions:
            by_file = _by_file(connection, folders[self._partitions].apply(typed))
            relation = relation.join(by_file, "file_index")
        super().__init__(relation.project("* EXCLUDE (file_index)"), connection)
        self._read_periods({column.name: period_of(column) for column in self._schema})

    def _read_fields(self, relation: Any) -> dict[str, Field]:
        names = [*self._schema.names, *self._partitions]
        fields = read_fields(names, nw.from_native(relation).collect_schema().dtypes())
        return fields | {c.name: with_arrow_type(fields[c.name], c.type) for c in self._schema}


def _read_files(connection: Any, files: Sequence[Path], width: int) -> Any:
    """Return the files' columns as `c0`, `c1`, …, and each row's `file_index`."""
    paths = ", ".join("'" + glob.escape(str(file)).replace("'", "''") + "'" for file in files)
    names = ", ".join(f"c{position}" for position in range(width))
    rows = f"read_parquet([{paths}], hive_partitioning = false) AS files({names})"
    return connection.sql(f"SELECT *, file_index::BIGINT AS file_index FROM {rows}")


def _by_file(connection: Any, columns: pd.DataFrame) -> Any:
    """Return one row a file, with its columns as `p0`, `p1`, …."""
    named = {f"p{place}": columns[name] for place, name in enumerate(columns)}
    arrow = import_extra("pyarrow", "duckdb", "Reading Parquet where it lies")
    return connection.from_arrow(arrow.table(named | {"file_index": np.arange(len(columns))}))


def _refuse_disagreement(name: str, rows: Any, position: int, place: int) -> None:
    kind = rows.types[position]
    differs = f"p{place} IS NOT NULL AND c{position} IS DISTINCT FROM TRY_CAST(p{place} AS {kind})"
    if found := rows.filter(differs).project(f"c{position}::VARCHAR, p{place}").limit(1).fetchall():
        raise InputError(
            f"Column {quoted(name)} is {found[0][0]} in a file, but {found[0][1]} in the name of "
            "its folder. Rename one of them, or pass a DuckDB relation that reads the files.",
            "table",
        )


def own_connection() -> Any:
    duckdb = import_extra("duckdb", "duckdb", "Reading Parquet where it lies")
    spill = Path(tempfile.gettempdir()) / f"modeldiff-{uuid.uuid4().hex}"
    return duckdb.connect(config=_OFFLINE | {"temp_directory": str(spill)}).execute(
        "SET TimeZone = 'UTC'; SET enable_external_file_cache = false; "
        "SET enable_progress_bar = true; SET enable_progress_bar_print = false; "
        "SET progress_bar_time = 0; SET perfect_ht_threshold = 18"
    )
