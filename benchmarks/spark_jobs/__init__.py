"""Whole Spark jobs, from Parquet to Parquet."""
