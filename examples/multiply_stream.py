"""Multiplies Parquet files of packed pairs (id, a, b) as they arrive in a folder.

    python examples/multiply_stream.py inbox products checkpoint --ring kyber

Stop or kill it at any moment: started again with the same checkpoint, it loses and repeats no row.
"""

import argparse

from pyspark.sql import DataFrame, SparkSession

import ringspark


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Multiply Parquet files as they arrive.")
    parser.add_argument("inbox", help="the folder to watch; move files in once they are complete")
    parser.add_argument("products", help="gets a folder batch=N for each batch of files")
    parser.add_argument("checkpoint", help="remembers which files are done")
    parser.add_argument("--ring", type=ringspark.Ring, required=True)
    parser.add_argument("--files-per-batch", type=int, default=100)
    parser.add_argument("--once", action="store_true", help="stop when every file is done")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    spark = ringspark.configure(SparkSession.builder.appName("ringspark stream")).getOrCreate()

    def write_products(pairs: DataFrame, batch_id: int) -> None:
        # After a crash Spark repeats the unfinished batch, with the same files and the same id.
        # Overwriting that batch's own folder makes the repeat harmless, for any Parquet reader.
        products = ringspark.multiply(pairs, options.ring, strategy="per-product").drop("a", "b")
        products.write.mode("overwrite").parquet(f"{options.products}/batch={batch_id}")

    stream = (
        spark.readStream.schema("id BIGINT, a BINARY, b BINARY")
        .options(maxFilesPerTrigger=options.files_per_batch, recursiveFileLookup=True)
        .parquet(options.inbox)
        .writeStream.foreachBatch(write_products)
        .option("checkpointLocation", options.checkpoint)
    )
    if options.once:
        stream = stream.trigger(availableNow=True)
    else:
        stream = stream.trigger(processingTime="1 second")
    stream.start().awaitTermination()


if __name__ == "__main__":
    main()
