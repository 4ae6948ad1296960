"""Gives a value, or a whole DataFrame, a type that holds more."""

from __future__ import annotations

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from ringspark._files.datasets.schemas import united_names
from ringspark._spark.columns import column_named


def widened_frame(frame: DataFrame, schema: T.StructType) -> DataFrame:
    """Like `DataFrame.to`, which runs a lambda over every list and map: see `_needs_lambda`."""
    own = {field.name: field.dataType for field in frame.schema}

    def column(field: T.StructField) -> Column:
        if field.name not in own:
            return F.lit(None).cast(field.dataType)
        return widened(column_named(field.name), own[field.name], field.dataType)

    return frame.select(*(column(f).alias(f.name, metadata=f.metadata) for f in schema))


def widened(value: Column, kind: T.DataType, target: T.DataType) -> Column:
    """A cast alone would match struct fields by place."""
    if kind == target:
        return value
    if isinstance(kind, T.StructType) and isinstance(target, T.StructType):
        own = fields_by_name(kind, target)
        fields = [
            widened(value[own[f.name].name], own[f.name].dataType, f.dataType).alias(f.name)
            if f.name in own
            else F.lit(None).cast(f.dataType).alias(f.name)
            for f in target
        ]
        value = F.when(value.isNotNull(), F.struct(*fields))
    elif isinstance(kind, T.ArrayType) and isinstance(target, T.ArrayType):
        if _needs_lambda(*(items := (kind.elementType, target.elementType))):
            value = F.transform(value, lambda item: widened(item, *items))
    elif isinstance(kind, T.MapType) and isinstance(target, T.MapType):
        if _needs_lambda(*(keys := (kind.keyType, target.keyType))):
            value = F.transform_keys(value, lambda key, _: widened(key, *keys))
        if _needs_lambda(*(items := (kind.valueType, target.valueType))):
            value = F.transform_values(value, lambda _, item: widened(item, *items))
    return value.cast(target)


def fields_by_name(kind: T.StructType, target: T.StructType) -> dict[str, T.StructField]:
    return dict(zip(united_names(kind.names, target.names), kind, strict=True))


def _needs_lambda(kind: T.DataType, target: T.DataType) -> bool:
    """Only structs do. Spark 4.3's lambdas fail on some nulls in dictionary-encoded Parquet."""
    return kind != target and "struct<" in kind.simpleString()
