"""A Spark DataFrame. Its workers run no Python, and need nothing installed."""

from __future__ import annotations

import uuid
from collections.abc import Sequence
from typing import Any

import narwhals as nw

from ...data.tables.pairing import Frame
from ...extras import import_extra
from .progress import Query
from .source import KEY_BITS, Source, read_fields

_EPOCH = "TIMESTAMP_NTZ '1970-01-01 00:00:00'"
# By the name of Spark's type. Only a timestamp with a zone may meet the session's zone.
_CONVERSIONS = {
    "timestamp": "unix_micros({})",
    "timestamp_ntz": f"timestampdiff(MICROSECOND, {_EPOCH}, {{}})",
    "date": "unix_date({}) * 86400000000L",
    "daytimeinterval": f"timestampdiff(MICROSECOND, {_EPOCH}, {_EPOCH} + {{}})",
    "decimal": "double({})",
}


class SparkSource(Source):
    engine = "Spark"

    def __init__(self, frame: Any) -> None:
        import_extra("pyarrow", "spark", "Reading a Spark DataFrame")
        self._pyspark = import_extra("pyspark", "spark", "Reading from Spark")
        self._functions = import_extra("pyspark.sql.functions", "spark", "Reading from Spark")
        self._session = frame.sparkSession
        self._context = getattr(self._session, "sparkContext", None)  # Spark Connect has none.
        renamed = frame.toDF(*(f"c{position}" for position in range(len(frame.columns))))
        kinds = {column.name: column.dataType.typeName() for column in renamed.schema}
        dtypes = [
            nw.Duration() if kinds[alias] == "daytimeinterval" else dtype
            for alias, dtype in nw.from_native(renamed).collect_schema().items()
        ]
        self.fields = read_fields(frame.columns, dtypes)
        columns = (
            f"{_CONVERSIONS.get(kind, '{}').format(alias)} AS {alias}"
            for alias, kind in kinds.items()
        )
        self.frame = nw.from_native(renamed.selectExpr(*columns))

    def adopt(self, rows: Any) -> Source:
        return SparkSource(self._session.createDataFrame(rows))

    def with_key(self, frame: Frame, name: str, columns: Sequence[str], seed: int) -> Frame:
        functions = self._functions
        hashed = functions.xxhash64(functions.lit(seed), *columns)
        key = functions.shiftrightunsigned(hashed, 64 - KEY_BITS)
        keyed: Frame = nw.from_native(frame.to_native().withColumn(name, key))
        return keyed

    def _query(self, frame: Frame) -> Query:
        session, context, tag = self._session, self._context, f"modeldiff-{uuid.uuid4().hex}"
        add_tag = context.addJobTag if context else session.addTag
        cancel = context.cancelJobsWithTag if context else session.interruptTag

        def fetch() -> Any:
            add_tag(tag)
            return frame.to_native().toArrow()

        with_settings = self._pyspark.inheritable_thread_target(session)
        return Query(with_settings(fetch), lambda: cancel(tag), self._share_done)

    def _share_done(self) -> float:
        if self._context is None:
            return 0
        tracker = self._context.statusTracker()
        stages = filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds()))
        return min((s.numCompletedTasks / max(s.numTasks, 1) for s in stages), default=0)
