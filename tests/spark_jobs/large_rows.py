"""Multiplies 32 MB polynomials by x, which in this ring rotates them."""

import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

import ringspark
from ringspark import functions as R

RING, N, WIDTH = "x^1048576-1 mod 2^256", 2**20, 32

spark = ringspark.configure(SparkSession.builder).getOrCreate()
pattern = F.concat(F.sha2(F.col("id").cast("string"), 256), F.lit("!"))  # 65 bytes
a = F.repeat(pattern, N * WIDTH // 65 + 1).cast("binary").substr(1, N * WIDTH)
df = spark.range(4).select(a.alias("a"), R.pack(F.lit([0, 1]), RING).alias("b"))
result = ringspark.multiply(df, RING, strategy=sys.argv[1], parts=3)
rotated = F.concat(F.col("a").substr(-WIDTH, WIDTH), F.col("a").substr(1, (N - 1) * WIDTH))
exact = [row[0] for row in result.select(F.col("product") == rotated).collect()]
print(f"{sum(exact)} of {len(exact)} exact")
