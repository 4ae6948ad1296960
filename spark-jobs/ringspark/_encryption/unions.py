"""One type for plaintexts of several, as a union of the plain tables would have."""

from __future__ import annotations

from collections.abc import Callable

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from ringspark._spark.widening import fields_by_name


def united(spark: SparkSession, a: T.DataType, b: T.DataType) -> T.DataType | None:
    """The type that `unionByName(allowMissingColumns=True)` gives, or None if there is none.

    Text unites only with text: Spark's versions disagree on the rest, and a failed cast would
    show plaintext in its error.
    """
    if a == b:
        return a
    left, right = (spark.range(0).select(F.lit(None).cast(kind).alias("x")) for kind in (a, b))
    try:
        both = left.unionByName(right, allowMissingColumns=True).schema[0].dataType
    except AnalysisException:
        return None
    return nullable(both) if _keeps_text(a, both) and _keeps_text(b, both) else None


def _keeps_text(kind: T.DataType, target: T.DataType) -> bool:
    if isinstance(kind, T.StructType) and isinstance(target, T.StructType):
        own = fields_by_name(kind, target)
        return all(_keeps_text(f.dataType, target[name].dataType) for name, f in own.items())
    if isinstance(kind, T.ArrayType) and isinstance(target, T.ArrayType):
        return _keeps_text(kind.elementType, target.elementType)
    if isinstance(kind, T.MapType) and isinstance(target, T.MapType):
        keys = _keeps_text(kind.keyType, target.keyType)
        return keys and _keeps_text(kind.valueType, target.valueType)
    is_text = isinstance(kind, T.StringType)
    return isinstance(kind, T.NullType) or is_text == isinstance(target, T.StringType)


def nullable(
    kind: T.DataType, leaf: Callable[[T.DataType], T.DataType] = lambda k: k
) -> T.DataType:
    """Cells do not say where a null may be, and another write may have allowed one."""
    if isinstance(kind, T.StructType):
        fields = ((f.name, nullable(f.dataType, leaf), True, f.metadata) for f in kind)
        return T.StructType([T.StructField(*parts) for parts in fields])
    if isinstance(kind, T.ArrayType):
        return T.ArrayType(nullable(kind.elementType, leaf))
    if isinstance(kind, T.MapType):
        return T.MapType(nullable(kind.keyType, leaf), nullable(kind.valueType, leaf))
    return leaf(kind)


def stored(kind: T.DataType) -> str:
    """What a cell records of a type: no collation, and a user-defined type's own fields."""

    def plain(leaf: T.DataType) -> T.DataType:
        if isinstance(leaf, T.UserDefinedType):
            return nullable(leaf.sqlType(), plain)
        return T.StringType() if isinstance(leaf, T.StringType) else leaf

    return nullable(kind, plain).simpleString()
