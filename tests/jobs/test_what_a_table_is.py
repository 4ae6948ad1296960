"""Which files, columns and partition values a table has: the same on every engine."""

import datetime
import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import functions as F

from commands import RING, save, snapshot
from ringspark._files.datasets import partitions

pytestmark = pytest.mark.classic


def part(name, *ids, **columns):
    """A file in which each row's product is the constant that is its id."""
    return save(name, {"id": ids, "a": [[i] for i in ids], "b": [[1]] * len(ids), **columns})


def values(done, *names):
    assert all(row["product"] == [row["id"], 0, 0, 0] for row in done.rows)
    return [tuple(row[name] for name in ("id", *names)) for row in done.rows]


def test_every_finished_file_is_read_wherever_it_lies_and_no_other(multiply):
    for number, name in enumerate(["0.parquet", "jan/1.parquet", "k=x/deep/2", "k=y/3.parquet"]):
        part(f"in/{name}", number)
    for name in ("_temporary/0/p.parquet", ".hidden.parquet", "k=x/p.parquet._COPYING_"):
        part(f"in/{name}", 9)
    done = multiply("in", "-")
    assert values(done, "k") == [(0, None), (1, None), (2, "x"), (3, "y")]
    assert "_COPYING_" in done.err


def test_a_pattern_keeps_the_partitions_below_its_first_wildcard(multiply):
    part("in/k=1/p.parquet", 1), part("in/k=2/p.parquet", 2), part("in/other/p.parquet", 3)
    save("in/k=1/notes.md", "no table")
    assert values(multiply("in/k=*/*.parquet", "-"), "k") == [(1, 1), (2, 2)]
    assert "without **" in multiply("in/**/*.parquet", "-").refusal()


def test_a_link_to_a_folder_of_the_same_table_is_refused(cli):
    part("in/2024/p.parquet", 1)
    Path("in/latest").symlink_to("2024")
    assert "count twice" in cli("multiply", "in", "-", *RING).refusal()


def test_only_what_a_stream_has_committed_is_read(cli, spark):
    for number in range(3):
        part(f"incoming/{number}.parquet", number, k=["x"])
    spark.conf.set("spark.sql.streaming.fileSink.log.compactInterval", 2)
    reader = spark.readStream.schema("id long, a array<long>, b array<long>, k string")
    rows = reader.option("maxFilesPerTrigger", 1).parquet(Path("incoming").resolve().as_uri())
    writer = rows.writeStream.option("checkpointLocation", Path("checkpoint").resolve().as_uri())
    sink = writer.partitionBy("k").trigger(availableNow=True).start(Path("sink").resolve().as_uri())
    sink.awaitTermination()
    spark.conf.unset("spark.sql.streaming.fileSink.log.compactInterval")
    assert Path("sink/_spark_metadata/1.compact").exists()
    os.rename("sink", "moved")
    committed = next(Path("moved/k=x").glob("*.parquet"))
    part("moved/k=x/part-00000-of-a-failed-batch.parquet", 9)
    for source in ("moved", "moved/k=x", "moved/*/*.parquet"):
        assert sorted(values(cli("multiply", source, "-", *RING))) == [(0,), (1,), (2,)]
    committed.unlink()
    assert committed.name in cli("multiply", "moved", "-", *RING).refusal()


@pytest.mark.parametrize(
    "source", ["lake/t", "lake", "lake/t/data/k=1", "lake/t/*/asia", "lake/t/*/*/*.parquet"]
)
@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/x", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
def test_a_table_with_a_log_is_never_read_as_loose_files(cli, source, log, kind):
    part("lake/t/data/k=1/p.parquet", 1), part("lake/t/data/asia/p.parquet", 2)
    save(f"lake/t/{log}", "{}")
    for options in ((), ("--format", "parquet")):
        refusal = cli("multiply", source, "-", *RING, *options).refusal()
        assert f"a table of {kind}" in refusal
        assert f"--format {kind.lower()}" in refusal


def test_orc_is_read_by_spark_under_our_rules(cli, spark, keys):
    for number, folder in enumerate(["zip=00501", "zip=01234/late"]):
        row = spark.range(number, number + 1).select(
            "id", F.array("id").alias("a"), F.array(F.lit(1)).alias("b")
        )
        row.coalesce(1).write.orc(str(Path("in", folder).resolve()))
    assert "--format orc" in cli("multiply", "in", "-", *RING).refusal()
    wanted = [(0, "00501"), (1, "01234")]
    assert sorted(values(cli("multiply", "in", "-", *RING, "--format", "orc"), "zip")) == wanted
    assert cli("encrypt", "in", "sealed", *keys[0], "--columns=zip", "--format=orc").status == 0
    opened = cli("decrypt", "sealed", "-", *keys[1]).rows
    assert sorted((row["id"], row["zip"]) for row in opened) == wanted
    assert (
        'no data source "delta"' in cli("multiply", "in", "-", *RING, "--format", "delta").refusal()
    )


def test_files_whose_columns_differ_are_refused_or_united(multiply):
    part("in/0.parquet", 0, email=["x"], n=pa.array([1], pa.int8()), s=[{"p": 1}])
    part("in/1.parquet", 1, Email=["y"], n=[2**40], s=[{"q": "z", "p": 2}], phone=["5"])
    refusal = multiply("in", "-").refusal()
    assert all(word in refusal for word in ('"phone"', '"Email"', "1.parquet", "--merge-schema"))
    assert values(multiply("in", "-", "--merge-schema"), "email", "n", "s", "phone") == [
        (0, "x", 1, {"p": 1, "q": None}, None),
        (1, "y", 2**40, {"p": 2, "q": "z"}, "5"),
    ]


@pytest.mark.parametrize(
    ("kind", "nest"),
    [
        (pa.list_, lambda item: [item]),
        (lambda leaf: pa.map_(pa.string(), leaf), lambda item: [("key", item)]),
        (lambda leaf: pa.list_(pa.struct({"in": pa.list_(leaf)})), lambda item: [{"in": [item]}]),
    ],
    ids=["list", "map", "list of structs"],
)
def test_nested_nulls_are_widened_where_a_dictionary_shrinks(multiply, kind, nest):
    """A null takes the place of the second entry of the row group before."""
    items = list(map(nest, [1, 2, 3, None, 2**40]))
    narrow = part("in/0.parquet", 0, 1, 2, 3, x=pa.array(items[:4], kind(pa.int32())))
    pq.write_table(pq.read_table(narrow), narrow, row_group_size=2)
    part("in/1.parquet", 4, x=pa.array(items[4:], kind(pa.int64())))
    done = multiply("in", "out", "--merge-schema")
    assert done.status == 0, done.err
    assert pq.read_table("out").sort_by("id")["x"].to_pylist() == items


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [([1], ["1"], "No type holds both"), ([2**60], [0.5], "No type holds both")],
)
def test_types_are_not_united_at_a_loss(cli, first, second, cause):
    part("in/0.parquet", 0, x=first), part("in/1.parquet", 1, x=second)
    refusal = cli("multiply", "in", "-", *RING, "--merge-schema").refusal()
    assert 'column "x"' in refusal
    assert cause in refusal


def test_a_file_whose_column_is_all_null_fits_the_others(multiply):
    day = datetime.date(2024, 1, 5)
    part("in/0.parquet", 0, x=[None]), part("in/1.parquet", 1, x=[day]), part("in/2.parquet")
    pq.write_table(pq.read_table("in/2.parquet").append_column("x", pa.nulls(0)), "in/2.parquet")
    assert values(multiply("in", "-"), "x") == [(0, None), (1, str(day))]
    part("nested/0.parquet", 0, x=[[]]), part("nested/1.parquet", 1, x=[[day]])
    assert values(multiply("nested", "-"), "x") == [(0, []), (1, [str(day)])]


@pytest.mark.parametrize(
    ("texts", "kind"),
    [
        (["2024", "-1", None], pa.int32()),
        (["1", str(2**40)], pa.int64()),
        (["2024-01-05"], pa.date32()),
        (["1.5", "2.0"], pa.float64()),
        *(([text], pa.string()) for text in ("007", "1.10", "+1", "-0", "1_0", " 1", "1e3", "nan")),
        *(([text], pa.string()) for text in ("٣", "2024-1-5", "2024-W01-1", str(2**64), "true")),
        (["1", "1.5"], pa.string()),
        ([None], pa.string()),
    ],
)
def test_a_partition_gets_a_type_only_if_every_value_prints_back(texts, kind):
    assert partitions.type_of(texts) == kind


def test_partition_values_come_through_as_written(multiply):
    written = {
        "00501": "00501",
        "1.10": "1.10",
        "K%C3%B6ln": "Köln",
        "a+b %2F": "a+b /",
        "5%": "5%",
    }
    written |= {"é": "é", partitions.NULL: None}
    for number, text in enumerate(written):
        part(f"in/day=2024-01-05/x={text}/0.parquet", number)
    done = multiply("in", "out")
    assert "--partition-by day,x" in done.err
    table = pq.read_table("out").sort_by("id")
    assert table["x"].to_pylist() == list(written.values())
    assert set(table["day"].to_pylist()) == {datetime.date(2024, 1, 5)}


def test_a_folder_of_text_parts_is_one_table_and_errors_name_the_part(cli):
    save("in/k=01/part-0.csv.gz", gzip.compress(b"id,a,b\n1,1,1\n"))
    (
        save("in/k=02/part-0.csv", "id,a,b\n2,2,1\n"),
        save("in/k=02/part-1.csv", ""),
        save("in/_SUCCESS", ""),
    )
    done = cli("multiply", "in", "out.jsonl.gz", *RING)
    rows = list(map(json.loads, gzip.decompress(Path("out.jsonl.gz").read_bytes()).splitlines()))
    assert [(row["id"], row["k"], row["product"][0]) for row in rows] == [
        ("1", "01", 1),
        ("2", "02", 2),
    ], done.err
    save("in/k=02/part-1.csv", "id,a,b\n3,x,x\n4,0.5,x\n")
    assert 'part-1.csv, column "a", row 2 (line 3)' in cli("multiply", "in", "-", *RING).refusal()
    part("in/stray.parquet", 1)
    assert "mixes formats" in cli("multiply", "in", "-", *RING).refusal()


def test_a_json_column_has_one_type_in_all_the_parts(cli):
    for number, value in enumerate([None, 1, 0.5]):
        save(f"in/{number}.jsonl", [{"id": number, "x": value, "a": [number], "b": [1]}])
    assert values(cli("multiply", "in", "-", *RING), "x") == [(0, None), (1, 1), (2, 0.5)]


def test_a_bad_value_is_named_by_its_file_and_its_row_there(multiply):
    part("in/0.parquet", 0, 1, 2)
    save("in/1.parquet", {"id": [3, 4], "a": [[1], [1] * 5], "b": [[1]] * 2})
    assert '1.parquet, column "a", row 2: it has 5' in multiply("in", "out").refusal()


@pytest.mark.parametrize("options", [(), ("--strategy", "per-product", "--parts", 1)])
@pytest.mark.parametrize("pages", ["1.0", "2.0"])
def test_a_damaged_page_is_refused(cli, spark, options, pages):
    if options and pages == "2.0" and spark.version.startswith("3."):
        pytest.skip("Spark 3.5's own reader ignores the checksums of version 2 pages")
    cli("generate", "made.parquet", "--ring", "saber", "--count", 4, "--seed", 1)
    plain = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    paging = {"data_page_version": pages, "write_page_checksum": True}
    pq.write_table(pq.read_table("made.parquet"), "in.parquet", **plain, **paging)
    data = bytearray(Path("in.parquet").read_bytes())
    data[data.index(pq.read_table("in.parquet")["a"][1].as_py())] ^= 1  # still a coefficient
    save("in.parquet", bytes(data))
    refusal = cli("multiply", "in.parquet", "out", "--ring", "saber", *options).refusal()
    assert "checksum" in refusal


def test_int96_keeps_its_nanoseconds(multiply):
    times = pa.array([1_000_000_001], pa.timestamp("ns"))
    table = pa.table(
        {"id": [1], "a": [[1]], "b": [[1]], "t": pa.ListArray.from_arrays([0, 1], times)}
    )
    pq.write_table(table, "in.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert multiply("in.parquet", "out").status == 0
    kept = pq.read_table("out")["t"].combine_chunks().flatten()
    assert kept == times.cast(pa.timestamp("ns", "UTC"))


def test_sparks_own_types_survive_either_engine(cli, spark):
    columns = "id", "array(id) a", "array(id) b", "interval 14 months x", "interval 3 seconds y"
    plain = spark.range(2).selectExpr(*columns, "named_struct('p', array(interval 1 day)) z")
    plain.write.parquet(str(Path("in").resolve()))
    for name, option in (("l", "--engine=local"), ("b", "--engine=spark"), ("r", "--parts=1")):
        done = cli("multiply", "in", name, *RING, option)
        assert done.status == 0, done.err
        assert spark.read.parquet(str(Path(name).resolve())).dtypes[1:-1] == plain.dtypes[3:]


def test_a_spark_footer_that_another_program_left_stale_is_not_believed(cli, spark):
    columns = "int(id) id", "array(id) a", "array(1L) b", "timestamp'2024-01-05 00:00:00Z' t"
    spark.range(1, 2).selectExpr(*columns).write.parquet(str(Path("first").resolve()))
    table = pq.read_table("first")
    pq.write_table(table.set_column(0, "id", table["id"].cast(pa.int64())), "in.parquet")
    assert values(cli("multiply", "in.parquet", "-", *RING, "--parts=1")) == [(1,)]
    pq.write_table(pq.read_table("in.parquet").drop_columns("t"), "in.parquet")
    cli("multiply", "in.parquet", "out", *RING)
    assert spark.read.parquet(str(Path("out").resolve())).first().id == 1


def test_old_dates_in_the_calendar_of_spark_2_are_converted_or_refused(cli, spark):
    setting = "spark.sql.parquet.datetimeRebaseModeInWrite"
    spark.conf.set(setting, "LEGACY")
    for name, day in (("old", "1500-03-01"), ("new", "1600-03-01")):
        rows = spark.range(1).selectExpr("id", "array(id) a", "array(id) b", f"date'{day}' d")
        rows.write.parquet(str(Path(name).resolve()))
    spark.conf.unset(setting)
    assert values(cli("multiply", "new", "-", *RING), "d") == [(0, "1600-03-01")]
    assert values(cli("multiply", "old", "-", *RING, "--engine=spark"), "d") == [(0, "1500-03-01")]
    assert 'column "d": it has dates before' in cli("multiply", "old", "-", *RING).refusal()


def test_a_job_that_would_lose_a_row_publishes_nothing(multiply, monkeypatch):
    part("in.parquet", 1, 2)
    monkeypatch.setattr("ringspark._files.datasets.dataset.Dataset.rows", 3)
    assert "the input has 3 rows, but 2 were written" in multiply("in.parquet", "out").refusal()
    assert list(snapshot()) == ["in.parquet"]


def test_nested_columns_are_compressed_and_products_are_not(cli):
    save("in.parquet", {"s": [{"t": ["x"]}], "a": [bytes(8)], "b": [bytes(8)]})
    cli("convert", "in.parquet", "out.parquet", *RING)
    group = pq.read_metadata("out.parquet").row_group(0)
    assert [group.column(i).compression for i in range(2)] == ["SNAPPY", "UNCOMPRESSED"]


PEAK = (
    "import sys; from ringspark import _cli; assert _cli.run(sys.argv[1:]) == 0;"
    "print(next(line.split()[1] for line in open('/proc/self/status') if 'VmHWM' in line))"
)


@pytest.mark.parametrize(
    ("kind", "encoding"),
    [(pa.string(), None), (pa.string(), "DELTA_BYTE_ARRAY"), (pa.binary(200_000), None)],
)
def test_a_small_file_of_long_repeated_text_is_read_in_little_memory(cli, kind, encoding):
    rows, text = 4000, pa.array([b"x" * 200_000] * 100, kind)
    table = pa.table(
        {"note": pa.chunked_array([text] * (rows // 100)), "a": [[1]] * rows, "b": [[1]] * rows}
    )
    by_prefix = {"use_dictionary": False, "column_encoding": {"note": encoding}} if encoding else {}
    pq.write_table(table, "in.parquet", **by_prefix)
    command = [sys.executable, "-c", PEAK, "multiply", "in.parquet", "out", *RING]
    # Arrow's usual allocator keeps freed memory for a time, which varies the peak by half.
    plain = os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system"}
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=plain)
    assert f"Multiplied {rows:,} rows" in done.stdout
    assert int(done.stdout.split()[-1]) < 500_000  # kB; the text alone is 800 MB
