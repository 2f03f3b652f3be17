"""DuckDB: a user's relation, or Parquet files."""

from __future__ import annotations

import glob
import tempfile
import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import narwhals as nw

from ...data.tables.pairing import Frame
from ...errors import InputError
from ...extras import import_extra
from .parquet import common_schema, with_arrow_type
from .progress import Query
from .source import KEY_BITS, Field, Source, read_fields

_OFFLINE = {"autoinstall_known_extensions": False}


class DuckDBSource(Source):
    engine = "DuckDB"

    def __init__(self, relation: Any) -> None:
        import_extra("pyarrow", "duckdb", "Reading a DuckDB relation")
        fields = self._read_fields(relation)
        columns = []
        for position, field in enumerate(fields.values()):
            column, kind = f"#{position + 1}", relation.types[position].id
            if kind == "uuid":
                column, fields[field.name] = f"{column}::VARCHAR", replace(field, kind="text")
            elif field.is_temporal and kind != "bigint":
                column = f"epoch_{field.unit}({column})"
            elif kind in ("decimal", "hugeint", "uhugeint"):
                column, fields[field.name] = f"{column}::DOUBLE", replace(field, kind="float")
            columns.append(f"{column} AS {field.alias}")
        self.fields, self.frame = fields, nw.from_native(relation.project(", ".join(columns)))

    def _read_fields(self, relation: Any) -> dict[str, Field]:
        return read_fields(relation.columns, nw.from_native(relation).collect_schema().dtypes())

    def adopt(self, rows: Any) -> Source:
        # A relation does not tell its connection, but runs a query there, which finds `rows` here.
        return DuckDBSource(self.frame.to_native().query("modeldiff_source", 'FROM "rows"'))

    def with_key(self, frame: Frame, name: str, columns: Sequence[str], seed: int) -> Frame:
        key = f"hash(hash(hash({', '.join(columns)}), {seed}::UBIGINT)) >> {64 - KEY_BITS}"
        keyed: Frame = nw.from_native(frame.to_native().project(f"*, ({key})::BIGINT AS {name}"))
        return keyed

    def _query(self, frame: Frame) -> Query:
        # A relation does not tell its connection. One on another than the default ends its scan.
        duckdb = import_extra("duckdb", "duckdb", "Reading a DuckDB relation")
        return Query(frame.to_native().to_arrow_table, duckdb.interrupt)


class ParquetSource(DuckDBSource):
    """Files that a connection of our own reads. It downloads nothing."""

    def __init__(self, files: Sequence[Path], connection: Any) -> None:
        self._schema, self._connection = common_schema(files), connection
        super().__init__(self._with_partition_columns([glob.escape(str(f)) for f in files]))

    def _with_partition_columns(self, paths: list[str]) -> Any:
        """Return the files' rows, with the columns that only folders such as `month=7` hold."""
        duckdb = import_extra("duckdb", "duckdb", "Reading Parquet where it lies")
        fix = "Pass a glob of files that are laid out alike, or a DuckDB relation that reads them."
        stored = self._connection.read_parquet(paths, hive_partitioning=False)
        try:
            partitioned = self._connection.read_parquet(paths, hive_partitioning=True)
        except duckdb.BinderException as error:
            raise InputError(
                f"The files are partitioned differently ({error}). {fix}", "table"
            ) from None
        if len(partitioned.columns) == len(stored.columns):
            return stored
        # A folder's text would take the place of a stored column with the same name.
        for name, own, read in zip(stored.columns, stored.types, partitioned.types, strict=False):
            if own != read:
                raise InputError(
                    f"Column {name!r} is {own}, but {read} in folder names. {fix}", "table"
                )
        return partitioned

    def _read_fields(self, relation: Any) -> dict[str, Field]:
        # DuckDB renames columns that differ only in case. Those from the folders' names come last.
        names = [*self._schema.names, *relation.columns[len(self._schema) :]]
        fields = read_fields(names, nw.from_native(relation).collect_schema().dtypes())
        return fields | {c.name: with_arrow_type(fields[c.name], c.type) for c in self._schema}

    def _query(self, frame: Frame) -> Query:
        return Query(
            frame.to_native().to_arrow_table,
            self._connection.interrupt,
            lambda: self._connection.query_progress() / 100,
        )


def own_connection() -> Any:
    duckdb = import_extra("duckdb", "duckdb", "Reading Parquet where it lies")
    spill = Path(tempfile.gettempdir()) / f"modeldiff-{uuid.uuid4().hex}"
    return duckdb.connect(config=_OFFLINE | {"temp_directory": str(spill)}).execute(
        "SET TimeZone = 'UTC'; SET enable_external_file_cache = false; "
        "SET enable_progress_bar = true; SET enable_progress_bar_print = false; "
        "SET progress_bar_time = 0"
    )
