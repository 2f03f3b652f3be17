"""Tables in CSV, TSV and Parquet files, as people really save them."""

from .table_file import TableFile

__all__ = ["TableFile"]
