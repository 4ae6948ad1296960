"""Arrow types as Spark holds them, worked out without pyspark.

Spark finds column metadata only in a Parquet footer that spells out the whole schema.
"""

import json
from typing import Any

import pyarrow as pa

from ringspark._files.table import column_metadata, is_binary, is_list, is_string

FOOTER_KEY = b"org.apache.spark.sql.parquet.row.metadata"

_NAMES = {
    pa.bool_(): "boolean",
    pa.int8(): "byte",
    pa.int16(): "short",
    pa.int32(): "integer",
    pa.int64(): "long",
    pa.float32(): "float",
    pa.float64(): "double",
    pa.string(): "string",
    pa.binary(): "binary",
    pa.date32(): "date",
    pa.timestamp("us", "UTC"): "timestamp",
    pa.timestamp("us"): "timestamp_ntz",
}
_WIDENED = {
    pa.null(): pa.int32(),
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20, 0),
    pa.float16(): pa.float32(),
    pa.date64(): pa.date32(),
}


def spark_compatible(schema: pa.Schema, *, keep_nanoseconds: bool = False) -> pa.Schema:
    """Return the schema in the types that a trip through Spark would leave."""

    def column(field: pa.Field) -> pa.Field:
        return field.with_type(convert(field.type)).with_nullable(True)

    def convert(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_dictionary(kind):
            return convert(kind.value_type)
        if is_string(kind) or is_binary(kind):
            return pa.string() if is_string(kind) else pa.binary()
        if is_list(kind):
            return pa.list_(pa.field("element", convert(kind.value_type)))
        if pa.types.is_struct(kind):
            return pa.struct(map(column, kind))
        if pa.types.is_map(kind):
            return pa.map_(convert(kind.key_type), convert(kind.item_type))
        if pa.types.is_timestamp(kind):
            unit = "ns" if keep_nanoseconds and kind.unit == "ns" else "us"
            return pa.timestamp(unit, kind.tz and "UTC")
        return _WIDENED.get(kind, kind)

    return pa.schema(map(column, schema))


def spark_json(schema: pa.Schema) -> str | None:
    """Return a compatible schema in Spark's JSON, or None if Spark lacks one of its types."""
    try:
        return json.dumps(_describe(pa.struct(schema)))
    except KeyError:
        return None


def _describe(kind: pa.DataType) -> Any:
    if pa.types.is_struct(kind):
        return {"type": "struct", "fields": [_describe_field(field) for field in kind]}
    if pa.types.is_map(kind):
        types = {"keyType": _describe(kind.key_type), "valueType": _describe(kind.item_type)}
        return {"type": "map", **types, "valueContainsNull": True}
    if is_list(kind):
        return {"type": "array", "elementType": _describe(kind.value_type), "containsNull": True}
    if pa.types.is_decimal128(kind):
        return f"decimal({kind.precision},{kind.scale})"
    return _NAMES[kind]


def _describe_field(field: pa.Field) -> dict[str, Any]:
    kind, metadata = _describe(field.type), column_metadata(field)
    return {"name": field.name, "type": kind, "nullable": True, "metadata": metadata}
