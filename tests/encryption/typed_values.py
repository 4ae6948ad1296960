"""A table with the awkward values of each Spark type."""

from pyspark.sql import functions as F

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
