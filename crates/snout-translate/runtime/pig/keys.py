"""Values by which Spark compares, groups and sorts as Pig does."""

from __future__ import annotations

from pyspark.sql import Column
from pyspark.sql import functions as F
from pyspark.sql import types as T

from .columns import let
from .dates import to_millis
from .decimals import bigdecimal_key
from .numbers import signed
from .strings import utf16
from .types import data_type, is_bag, is_bigdecimal, is_datetime


def _shorter_first(values: Column) -> Column:
    return F.when(
        values.isNotNull(),
        F.struct(F.array_size(values).alias("size"), values.alias("values")),
    )


def key(value: Column, spark_type: T.DataType | str) -> Column:
    """A key for a value of any type.

    The order inside a bag or map does not count, and a shorter one comes first.
    In the type, `binary` is a bytearray, which is sorted by its bytes.
    """
    held = data_type(spark_type)
    if is_datetime(held):
        return to_millis(value)
    if is_bigdecimal(held):
        return bigdecimal_key(value)
    if isinstance(held, (T.FloatType, T.DoubleType)):
        return signed(value)
    if isinstance(held, T.StringType):
        return utf16(value)
    if isinstance(held, T.StructType):
        fields = held.fields

        def tuple_key(row: Column) -> Column:
            keys = (
                key(row[field.name], field.dataType).alias(f"_{n}")
                for n, field in enumerate(fields)
            )
            return F.when(row.isNotNull(), F.struct(*keys))

        return let(value, tuple_key)
    if isinstance(held, T.MapType):
        entry = T.StructType().add("key", T.StringType()).add("value", held.valueType)
        return key(F.map_entries(value), T.ArrayType(entry))
    if isinstance(held, T.ArrayType):
        inner = held.elementType
        keys = F.transform(value, lambda element: key(element, inner))
        return let(F.sort_array(keys) if is_bag(held) else keys, _shorter_first)
    return value
