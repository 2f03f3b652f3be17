"""What differs between DuckDB, Polars and Spark."""
