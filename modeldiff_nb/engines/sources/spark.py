"""A Spark DataFrame. Its workers run no Python, and need nothing installed."""

from __future__ import annotations

import re
import uuid
import zoneinfo
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw

from ...data.tables.pairing import Frame
from ...errors import InputError
from ...extras import import_extra
from .source import KEY_BITS, Source, read_fields
from .waiting import Query

_EPOCH = "TIMESTAMP_NTZ '1970-01-01 00:00:00'"
# By the name of Spark's type. Only a timestamp with a zone may meet the session's zone.
_CONVERSIONS = {
    "timestamp": "unix_micros({})",
    "timestamp_ntz": f"timestampdiff(MICROSECOND, {_EPOCH}, {{}})",
    "date": "unix_date({}) * 86400000000L",
    "daytimeinterval": f"timestampdiff(MICROSECOND, {_EPOCH}, {_EPOCH} + {{}})",
}
_OFFSET = re.compile(r"(?:UTC?|GMT)?(?:([+-])(\d\d?):?(\d\d)?(?::?00)?)?|Z")


class SparkSource(Source):
    engine = "Spark"

    def __init__(self, frame: Any) -> None:
        import_extra("pyarrow", "spark", "Reading a Spark DataFrame")
        self._pyspark = import_extra("pyspark", "spark", "Reading from Spark")
        self._functions = import_extra("pyspark.sql.functions", "spark", "Reading from Spark")
        self._session = frame.sparkSession
        self._context = getattr(self._session, "sparkContext", None)  # Spark Connect has none.
        renamed = frame.toDF(*(f"c{position}" for position in range(len(frame.columns))))
        for column in renamed.schema:
            if column.dataType.typeName() == "vectorudt":
                to_list = import_extra("pyspark.ml.functions", "spark", "Reading a vector")
                renamed = renamed.withColumn(
                    column.name, to_list.vector_to_array(renamed[column.name])
                )
        kinds = {column.name: column.dataType.typeName() for column in renamed.schema}
        dtypes = [
            nw.Duration() if kinds[alias] == "daytimeinterval" else dtype
            for alias, dtype in nw.from_native(renamed).collect_schema().items()
        ]
        self.fields, columns = read_fields(frame.columns, dtypes), []
        for field, kind in zip(list(self.fields.values()), kinds.values(), strict=True):
            conversion = _CONVERSIONS.get(kind, "{}")
            if kind == "decimal":
                conversion = "double({})" if field.is_float else "bigint({})"
            if field.zone:  # narwhals remembers a session's first zone.
                zone = _zone_for_pandas(self._session.conf.get("spark.sql.session.timeZone"))
                self.fields[field.name] = replace(field, zone=zone)
            columns.append(f"{conversion.format(field.alias)} AS {field.alias}")
        self.frame = nw.from_native(renamed.selectExpr(*columns))

    def _frame_of(self, rows: Any) -> Frame:
        unsigned = nw.selectors.by_dtype(nw.UInt8, nw.UInt16, nw.UInt32, nw.UInt64)
        signed = nw.from_native(rows).with_columns(unsigned.cast(nw.Int64)).to_native()
        frame: Frame = nw.from_native(self._session.createDataFrame(signed))
        return frame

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


def _zone_for_pandas(zone: str) -> str:
    """Return the name of a session's zone, which Java also lets be `Z`, `+08` or `GMT+8`."""
    if offset := _OFFSET.fullmatch(zone):
        sign, hours, minutes = offset.groups("00")
        return "UTC" if hours == minutes == "00" else f"{sign}{hours:0>2}:{minutes}"
    try:
        return zoneinfo.ZoneInfo(zone).key
    except zoneinfo.ZoneInfoNotFoundError:
        raise InputError(
            f"Python does not know Spark's time zone {zone!r}. Set spark.sql.session.timeZone to "
            "a name such as 'America/Los_Angeles', or to an offset such as '+08:00'.",
            "table",
        ) from None
