"""Tables that stay in DuckDB, Polars or Spark, which return only sums."""
