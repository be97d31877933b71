"""Play-by-play tables, as CSV or Parquet."""
