"""Tables in CSV, TSV and Parquet files, as people really save them."""
