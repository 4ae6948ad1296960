"""Every Spark type comes back exactly, with its type."""

import pytest
from encryption_kit import MODES, rows
from pyspark.ml.linalg import Vectors
from pyspark.sql import functions as F

import ringspark

# Each column's values, as SQL. Shorter lists are filled with nulls.
VALUES = {
    "string": ["''", "'nan'", "'007'", "'é\\u0000😀'", "cast(x'ff80' as string)"],
    "long string": ["repeat('x', 100000)"],
    "binary": ["x''", "x'00ff'"],
    "boolean": ["true", "false"],
    "tinyint": ["-128y", "127y"],
    "smallint": ["-32768s", "32767s"],
    "int": ["-2147483648", "2147483647"],
    "bigint": ["9007199254740993L", "null", "-9223372036854775808L"],
    "float": ["float('nan')", "float('-0.0')", "float('inf')", "1.4e-45f"],
    "double": ["double('nan')", "double('-0.0')", "0d", "double('-inf')", "4.9e-324d"],
    "wide decimal": [f"{sign}{'9' * 28}.{'9' * 10}bd" for sign in "+-"] + ["0.0000000001bd"],
    "narrow decimal": ["-1.50bd", "0.00bd"],
    "date": ["date'0001-01-01'", "date'1582-10-10'", "date'9999-12-31'"],
    "clock change": [f"timestamp'2025-10-26 02:30:00.000001+0{hours}:00'" for hours in (2, 1)],
    "timestamp_ntz": ["timestamp_ntz'2025-03-30 02:30:00.999999'"],
    "year-month": ["interval '-3-2' year to month"],
    "day-time": ["interval '1 02:03:04.000005' day to second"],
    "array": ["array(1, null)", "array()"],
    "full array": ["array(array('a'), array())"],
    "map": ["map('b', double('-0.0'), 'a', null)", "map()"],
    "a.b`c": ["named_struct('x y', 1, 'z`', array(map(1, x'00')))"],
    "null struct": ["named_struct('x', cast(null as timestamp_ntz))"],
}
# Parquet cannot hold these in the clear, though it can once they are encrypted.
MEMORY_ONLY = {"void": ["null"], "interval": ["make_interval(1, 2, 3, 4, 5, 6, 7.000008)"]}
SINCE = {
    "4.0": {
        "variant": ["parse_json('{\"a\": [1, 2.50]}')"],
        "collated": ["'A' collate UTF8_LCASE"],
    },
    "4.3": {
        "time": ["time'23:59:59.999999'"],
        "geometry": [f"st_geomfromwkb(x'0101000000{'000000000000f03f' * 2}')"],
        "geography": [f"st_geogfromwkb(x'0101000000{'000000000000f03f' * 2}')"],
    },
}


@pytest.fixture
def berlin(spark):
    settings = {"spark.sql.timeType.enabled": "true", "spark.sql.session.timeZone": "Europe/Berlin"}
    for name, value in settings.items():
        spark.conf.set(name, value)
    yield spark
    for name in settings:
        spark.conf.unset(name)


def table(spark, values):
    cases = [
        F.expr(f"case {' '.join(f'when id = {i} then {v}' for i, v in enumerate(listed))} end")
        for listed in values.values()
    ]
    return spark.range(0, 6, 1, 1).select("id", *cases).toDF("id", *values)


def exactly(frame):
    """Each value as text that tells -0.0 from 0.0, an instant from its twin, and any bytes."""
    quoted = [F.col("`" + name.replace("`", "``") + "`") for name in frame.columns[1:]]
    texts = [F.hex(F.struct(column).cast("string")) for column in quoted]
    if "clock change" in frame.columns:
        texts.append(F.unix_micros("clock change"))
    return sorted(map(tuple, frame.select("id", *texts).collect()), key=lambda row: row[0])


@pytest.mark.parametrize("mode", MODES)
def test_every_type_comes_back_exactly_through_parquet(berlin, other, tmp_path, mode):
    values = VALUES | MEMORY_ONLY
    for version, newer in SINCE.items():
        values |= newer if berlin.version >= version else {}
    plain = table(berlin, values)
    ringspark.encrypt(plain, values, to=other.pub, mode=mode).write.parquet(str(tmp_path / "t"))
    opened = ringspark.decrypt(berlin.read.parquet(str(tmp_path / "t")), key=other.key)
    assert [c.dataType for c in opened.schema] == [c.dataType for c in plain.schema]
    assert exactly(opened) == exactly(plain)


def test_values_read_from_parquet_columns_come_back_exactly(berlin, other, tmp_path):
    table(berlin, VALUES).write.parquet(str(tmp_path / "t"))
    plain = berlin.read.parquet(str(tmp_path / "t"))
    opened = ringspark.decrypt(ringspark.encrypt(plain, VALUES, to=other.pub), key=other.key)
    assert opened.schema == plain.schema
    assert exactly(opened) == exactly(plain)


def test_cells_tell_their_type_when_the_schema_has_lost_it(berlin, other, tmp_path):
    names = ["wide decimal", "clock change", "day-time", "map", "a.b`c"]
    plain = table(berlin, {name: VALUES[name] for name in names})
    sealed = ringspark.encrypt(plain, names, to=other.pub, bind="id")
    untagged = berlin.createDataFrame(sealed.collect(), ddl_of(sealed))
    assert not any(column.metadata for column in untagged.schema)
    opened = ringspark.decrypt(untagged, key=other.key)
    assert opened.dtypes == plain.dtypes
    assert exactly(opened) == exactly(plain)


def ddl_of(frame):
    return ", ".join(f"`{name.replace('`', '``')}` {kind}" for name, kind in frame.dtypes)


def test_user_defined_types_and_column_metadata_come_back(spark, other):
    plain = spark.createDataFrame([(1, Vectors.sparse(4, [1], [2.5]))], ["id", "features"])
    plain = plain.withMetadata("features", {"comment": "kept"})
    opened = ringspark.decrypt(ringspark.encrypt(plain, "features", to=other.pub), key=other.key)
    assert opened.schema == plain.schema
    assert rows(opened) == rows(plain)


def test_a_null_number_is_encrypted_and_as_long_as_any_other(spark, other):
    plain = table(spark, {name: VALUES[name] for name in ("bigint", "wide decimal")})
    for row in rows(ringspark.encrypt(plain, ["bigint", "wide decimal"], to=other.pub)):
        assert len(row["bigint"]["ciphertext"]) == 4 + 1 + 8 + 16
        assert len(row["wide decimal"]["ciphertext"]) == 4 + 1 + 16 + 16


def test_an_empty_table_keeps_its_types(people, team):
    opened = ringspark.decrypt(ringspark.encrypt(people.limit(0), "id", to=team.pub), key=team.key)
    assert (opened.dtypes, opened.collect()) == (people.dtypes, [])
