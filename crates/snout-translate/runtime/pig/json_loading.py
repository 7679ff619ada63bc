"""JsonLoader, which takes a line's tokens in order and ignores their keys.

Spark's JSON reader goes by keys, so `JsonLine.java` reads each line instead. Once a
value does not fit its type, the rest of the row is null, as it is in Pig.
"""

from __future__ import annotations

import operator
from functools import cache, reduce

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from .inputs import read_lines, roots
from .jars import java_type, new_object, sql_function
from .rows import by_position, columns_of
from .text import from_text
from .types import held_type, is_bigdecimal, is_datetime


def load_json(spark: SparkSession, path: str, schema: str) -> DataFrame:
    """Reads an object from each line.

    Its values are matched to the schema by position.
    """
    fields = columns_of(schema)
    types = [held_type(field.dataType) for field in fields]
    lines = read_lines(roots(spark, path))
    # With `inline`, Spark does not read the line again for each later filter.
    read = f"inline(array({_reader(spark, schema)}(binary(line))))"
    rows = by_position(lines.selectExpr(read))
    if any(_as_read(type) != type for type in types):
        rows = _with_pig_types(rows, types)
    return rows.toDF(*(field.name for field in fields))


@cache
def _reader(spark: SparkSession, schema: str) -> str:
    """The SQL function that reads a line into a struct."""
    row_type = held_type(T.StructType(columns_of(schema)))
    reader = new_object(spark, "JsonLine")
    reader.plan(java_type(spark, row_type))
    return sql_function(spark, "json_line", reader, _as_read(row_type))


def _is_read_as_text(type: T.DataType) -> bool:
    return is_datetime(type) or is_bigdecimal(type) or isinstance(type, T.DecimalType)


def _as_read(type: T.DataType) -> T.DataType:
    """The type that `JsonLine` gives for a value of this type."""
    if _is_read_as_text(type):
        return T.StringType()
    if isinstance(type, T.MapType):
        return T.MapType(type.keyType, T.StringType())
    if isinstance(type, T.ArrayType):
        return T.ArrayType(_as_read(type.elementType))
    if isinstance(type, T.StructType):
        return T.StructType(
            [T.StructField(field.name, _as_read(field.dataType)) for field in type]
        )
    return type


def _with_pig_types(rows: DataFrame, types: list[T.DataType]) -> DataFrame:
    """Converts what was read as text. A datetime that is not one ends its row."""
    names = rows.columns
    stops = [
        F.when(_has_bad_datetime(F.col(name), type), index)
        for index, (name, type) in enumerate(zip(names, types))
        if _has_datetime(type)
    ]
    rows = rows.withColumn("read", F.coalesce(*stops, F.lit(len(names))))
    values = [
        F.when(F.col("read") > index, _converted(F.col(name), type))
        for index, (name, type) in enumerate(zip(names, types))
    ]
    return rows.select(*values)


def _converted(value: Column, type: T.DataType) -> Column:
    if _as_read(type) == type:
        return value
    if isinstance(type, T.MapType):
        return F.transform_values(value, lambda _, it: from_text(it, type.valueType))
    if isinstance(type, T.ArrayType):
        return F.transform(value, lambda item: _converted(item, type.elementType))
    if isinstance(type, T.StructType) and not _is_read_as_text(type):
        cells = [_converted(value[it.name], it.dataType).alias(it.name) for it in type]
        return F.when(value.isNotNull(), F.struct(*cells))
    return from_text(value, type)


def _has_datetime(type: T.DataType) -> bool:
    """A datetime in a map does not count, since Pig leaves it as text."""
    if isinstance(type, T.ArrayType):
        return _has_datetime(type.elementType)
    if isinstance(type, T.StructType):
        return is_datetime(type) or any(_has_datetime(it.dataType) for it in type)
    return False


def _has_bad_datetime(value: Column, type: T.DataType) -> Column:
    """The test of a value as it was read, for a type that has a datetime."""
    if isinstance(type, T.ArrayType):
        return F.exists(value, lambda item: _has_bad_datetime(item, type.elementType))
    if isinstance(type, T.StructType) and not is_datetime(type):
        fields = [it for it in type if _has_datetime(it.dataType)]
        tests = (_has_bad_datetime(value[it.name], it.dataType) for it in fields)
        return reduce(operator.or_, tests)
    is_unparsed = value.isNotNull() & from_text(value, type).isNull()
    return value.contains(" ") | is_unparsed
