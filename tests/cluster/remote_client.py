"""A client of the service at sys.argv[1]: sends the table `in`, and saves three answers."""

import sys

import pyarrow.parquet as pq
from pyspark.sql import SparkSession

import ringspark

spark = SparkSession.builder.remote(sys.argv[1]).getOrCreate()
pairs = spark.createDataFrame(pq.read_table("in"))

# SQL goes first, before anything of ours could have sent the jar.
query = "SELECT id, ringspark.multiply(a, b, 'kyber') AS product FROM {pairs}"
pq.write_table(spark.sql(query, pairs=pairs).toArrow(), "remote-sql")
for strategy in ("per-product", "coefficient-split"):
    products = ringspark.multiply(pairs, "kyber", strategy=strategy, parts=3)
    pq.write_table(products.toArrow(), f"remote-{strategy}")
