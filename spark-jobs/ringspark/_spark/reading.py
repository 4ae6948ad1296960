"""Hands Spark a table whose files, columns and partition values are already decided."""

import contextlib
import json
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from ringspark._files import spark_types
from ringspark._files.binary.parquet import chunks
from ringspark._files.datasets.dataset import Dataset, Part, assemble
from ringspark._files.datasets.listing import is_hidden, list_files
from ringspark._files.datasets.schemas import united_names
from ringspark._files.locations import Location, hadoop_url
from ringspark._files.output.ordering import ROW
from ringspark._spark.columns import column_named
from ringspark._spark.hadoop import unglobbed
from ringspark._spark.widening import widened_frame

# The file that a row is in, and its number there, for the errors that name it.
FILE, NUMBER = "__ringspark_file", "__ringspark_number"
_KEY, _FIRST = "__ringspark_key", "__ringspark_first"
# Sources that are plain files, like Parquet. Any other keeps a log of its own.
FILE_FORMATS = ("orc", "avro")


def why_not_spark(dataset: Dataset) -> str | None:
    """Say why Spark's Parquet reader would not give the rows that ours does, or return None."""
    if not dataset.files:
        return "it is not Parquet"
    for column in dataset.schema:
        if (kind := spark_types.lacking(column)) is not None:
            return f'Spark has no type for the {kind} in column "{column.name}"'
    for file in dataset.files:
        names = united_names(file.schema.names, dataset.schema.names)
        for column, united in zip(file.schema, map(dataset.schema.field, names), strict=True):
            holds_nulls = pa.types.is_nested(column.type) and pa.null() in spark_types.leaves(
                column.type
            )
            if holds_nulls and column.type != united.type:
                return f'part of column "{column.name}" has no type in {file.location}'
            if pa.float16() in spark_types.leaves(column.type):
                return f'Spark cannot read the float16 in column "{column.name}"'
        for chunk in (chunk for group in file.row_groups for chunk in chunks(group)):
            if chunk.compression == "BROTLI":
                return f"Spark lacks Brotli, the codec of {file.location}"
            if "BYTE_STREAM_SPLIT" in chunk.encodings:
                return f'Spark cannot read the BYTE_STREAM_SPLIT in column "{chunk.path_in_schema}"'
    return why_not_hadoop(dataset)


def why_not_hadoop(dataset: Dataset) -> str | None:
    for part in dataset.parts:
        url, name = hadoop_url(part.location), part.location.name
        is_pattern_with_colon = unglobbed(url) != url and ":" in url.split("/", 3)[-1]
        if is_hidden(name) or ":" in name or is_pattern_with_colon or not url.isprintable():
            return f"Hadoop cannot open a file named {part.location}"
    return None


def frame_of(
    spark: SparkSession,
    dataset: Dataset,
    *,
    placed: bool = False,
    ordered: bool = False,
    source: str = "parquet",
    options: Mapping[str, str] | None = None,
) -> DataFrame:
    """The table as a DataFrame: with FILE and NUMBER if `placed`, and with ROW if `ordered`."""
    alike: dict[str, list[Part]] = {}
    for part in dataset.parts:
        alike.setdefault(_spark_json(_filled(part.schema)), []).append(part)
    added = [(FILE, pa.string()), (NUMBER, pa.int64())] * placed + [(ROW, pa.int64())] * ordered
    schema = struct_of(pa.schema([*dataset.schema, *added]))
    first_rows, total = {}, 0
    for file in dataset.files:
        first_rows[str(file.location)], total = total, total + file.footer.num_rows

    def read(parts: Sequence[Part]) -> DataFrame:
        own = _filled(parts[0].schema)
        files = [part.location for part in parts]
        frame = load_files(spark, source, files, struct_of(own), options)
        names = united_names(own.names, dataset.schema.names)
        columns = [column_named(old).alias(new) for old, new in zip(own.names, names, strict=True)]
        if placed or ordered:
            hidden = "_metadata"
            while hidden in own.names:
                hidden = f"_{hidden}"  # as Spark renames it
            columns += [F.col(f"{hidden}.file_path").alias(FILE)]
            columns += [(F.col(f"{hidden}.row_index") + 1).alias(NUMBER)]
        facts = [{**p.constants, _FIRST: first_rows.get(str(p.location))} for p in parts]
        keys = [key for key in dataset.schema.names if any(key in p.constants for p in parts)]
        if keys or ordered:
            kinds = pa.schema([*map(dataset.schema.field, keys), (_FIRST, pa.int64())])
            frame = _with_facts(frame, columns, parts, facts, struct_of(kinds))
        else:
            frame = frame.select(*columns)
        frame = frame.withColumn(ROW, F.col(_FIRST) + F.col(NUMBER)) if ordered else frame
        return frame if frame.schema == schema else widened_frame(frame, schema)

    first, *others = map(read, alike.values())
    for other in others:
        first = first.union(other)
    return first


def open_files(spark: SparkSession, location: Location, source: str, *, merge: bool) -> Dataset:
    """A table of files that only Spark's `source` reads, found and united by our own rules."""

    def part(file: Location) -> Part:
        schema = load_files(spark, source, [file]).schema
        return Part(file, spark_types.with_spark_facts(to_arrow_schema(schema), schema.json()), {})

    listing = list_files(location)
    return assemble(location, listing, [part(file) for file, _ in listing.files], merge=merge)


def stream(
    spark: SparkSession, batches: Callable[[Any], Iterator[pa.RecordBatch]], schema: pa.Schema
) -> DataFrame:
    """The rows that one task gets from `batches`, in a Python worker that has ringspark."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # about pandas, which Arrow does not use
        return spark.range(1, numPartitions=1).mapInArrow(batches, struct_of(schema))


def struct_of(schema: pa.Schema) -> StructType:
    return StructType.fromJson(json.loads(_spark_json(schema)))


@contextlib.contextmanager
def exact_settings(spark: SparkSession, row_bytes: int) -> Iterator[None]:
    """Within the block, Spark changes and skips nothing that it reads, and sizes its buffers."""
    settings = {
        "spark.sql.caseSensitive": "true",
        "spark.sql.files.ignoreCorruptFiles": "false",
        "spark.sql.files.ignoreMissingFiles": "false",
        "spark.sql.sources.parallelPartitionDiscovery.threshold": str(2**31 - 1),
        "spark.sql.parquet.columnarReaderBatchSize": str(max(1, min(4096, 2**18 // row_bytes))),
        "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
        "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
        "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
        "spark.sql.parquet.int96RebaseModeInRead": "CORRECTED",
    }
    before = {name: spark.conf.get(name) for name in settings}
    try:
        for name, value in settings.items():
            spark.conf.set(name, value)
        yield
    finally:
        with contextlib.suppress(Exception):  # the JVM may be what failed
            for name, previous in before.items():
                spark.conf.set(name, str(previous))


def _filled(schema: pa.Schema) -> pa.Schema:
    """A column of only nulls is not read, so that it can take the type that other files give it."""
    return pa.schema(column for column in schema if column.type != pa.null())


def _spark_json(schema: pa.Schema) -> str:
    described = spark_types.spark_json(schema)
    assert described is not None, "the caller replaces the types that Spark lacks"
    return described


def load_files(
    spark: SparkSession,
    source: str,
    files: Sequence[Location],
    schema: StructType | None = None,
    options: Mapping[str, str] | None = None,
) -> DataFrame:
    reader = spark.read.format(source).option("recursiveFileLookup", True)  # infers no partition
    reader = reader.option("parquet.page.verify-checksum.enabled", True).options(**options or {})
    return reader.load([unglobbed(hadoop_url(file)) for file in files], schema=schema)


def _with_facts(
    frame: DataFrame,
    columns: Sequence[Any],
    parts: Sequence[Part],
    facts: Sequence[dict[str, Any]],
    kinds: StructType,
) -> DataFrame:
    """Select `columns`, and add to each row what is known of its file."""
    by_path = {_path_of(hadoop_url(p.location)): fact for p, fact in zip(parts, facts, strict=True)}
    rows = [
        [url, *(_as_text(by_path[unquote(urlsplit(url).path)].get(name)) for name in kinds.names)]
        for url in frame.inputFiles()
    ]
    # As one literal, the rows need no Python worker.
    listed = F.explode(F.from_json(F.lit(json.dumps(rows)), "array<array<string>>")).alias("row")
    typed = (F.col("row")[i].cast(f.dataType).alias(f.name) for i, f in enumerate(kinds.fields, 1))
    known = frame.sparkSession.range(1, numPartitions=1).select(listed)
    known = known.select(F.col("row")[0].alias(_KEY), *typed)
    return frame.select(*columns, F.input_file_name().alias(_KEY)).join(F.broadcast(known), _KEY)


def _path_of(url: str) -> str:
    after_scheme = url.partition(":")[2]
    return "/" + after_scheme.split("/", 3)[3] if after_scheme.startswith("//") else after_scheme


def _as_text(value: object) -> str | None:
    return None if value is None else str(value)
