"""Between Pig's values and those of files that have types of their own."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from .dates import from_timestamp, to_timestamp
from .decimals import from_decimal, to_decimal
from .rows import by_position, column, columns_of
from .types import held_type, is_bigdecimal, is_datetime

_TIMES = (T.DateType, T.TimestampType, T.TimestampNTZType)


def from_files(rows: DataFrame, schema: str, names: Sequence[str] | None) -> DataFrame:
    """Takes the schema's columns by their `names` in the files.

    A missing one is null.
    """
    fields, values = columns_of(schema), []
    for field, name in zip(fields, names or [field.name for field in fields]):
        found = _named(rows.schema, name)
        if found is None:
            value = F.lit(None).cast(held_type(field.dataType))
        else:
            value = _from_file(column(found.name), found.dataType, field.dataType)
        values.append(value.alias(field.name))
    return rows.select(*values)


def to_files(
    rows: DataFrame,
    schema: str,
    names: Sequence[str] | None,
    time: Callable[[Column], Column] = to_timestamp,
) -> DataFrame:
    """Gives the columns their `names` in the files, and Spark's usual types."""
    rows, fields = by_position(rows), columns_of(schema)
    values = [
        _to_file(F.col(name), field.dataType, time)
        for name, field in zip(rows.columns, fields)
    ]
    return rows.select(*values).toDF(*(names or [field.name for field in fields]))


def as_stored(found: T.DataType, wanted: T.DataType) -> T.DataType:
    """The type that reads Parquet's times and decimals as the whole numbers that
    hold them.
    """
    if isinstance(found, (*_TIMES, T.DecimalType)) and isinstance(
        wanted, T.IntegralType
    ):
        return T.IntegerType() if isinstance(found, T.DateType) else wanted
    if isinstance(found, T.ArrayType) and isinstance(wanted, T.ArrayType):
        item = _only_field(found.elementType, wanted.elementType)
        return T.ArrayType(
            as_stored(
                found.elementType, wanted.elementType if item is None else item.dataType
            )
        )
    if isinstance(found, T.MapType) and isinstance(wanted, T.MapType):
        return T.MapType(found.keyType, as_stored(found.valueType, wanted.valueType))
    if isinstance(found, T.StructType) and isinstance(wanted, T.StructType):
        read = T.StructType()
        for own, field in zip(_counterparts(found, wanted), wanted):
            if own is not None:
                read.add(own.name, as_stored(own.dataType, field.dataType))
        return read
    return found


def _from_file(value: Column, found: T.DataType, wanted: T.DataType) -> Column:
    if found == wanted:
        return value.cast(held_type(wanted))
    if is_datetime(wanted) and isinstance(found, _TIMES):
        return from_timestamp(value.cast("timestamp"))
    if is_bigdecimal(wanted) and isinstance(found, T.DecimalType):
        return from_decimal(value, found.scale)
    if isinstance(found, T.StructType) and isinstance(wanted, T.StructType):
        fields = [
            F.lit(None)
            if own is None
            else _from_file(value[own.name], own.dataType, field.dataType)
            for own, field in zip(_counterparts(found, wanted), wanted)
        ]
        return F.when(value.isNotNull(), F.struct(*fields).cast(held_type(wanted)))
    if isinstance(found, T.ArrayType) and isinstance(wanted, T.ArrayType):
        return F.transform(
            value, lambda item: _tuple_of(item, found.elementType, wanted.elementType)
        )
    if isinstance(found, T.MapType) and isinstance(wanted, T.MapType):
        values = F.transform_values(
            value, lambda _, item: _from_file(item, found.valueType, wanted.valueType)
        )
        return values.cast(held_type(wanted))
    if not _keeps_values(found, wanted):
        raise TypeError(
            f"the input has a {found.simpleString()} where the job expects a {wanted.simpleString()}"
        )
    if isinstance(found, T.NumericType) and isinstance(wanted, T.BinaryType):
        return value.cast("string")
    return value.cast(held_type(wanted))


def _keeps_values(found: T.DataType, wanted: T.DataType) -> bool:
    widening = ["byte", "short", "integer", "long"]
    if isinstance(found, T.IntegralType) and isinstance(wanted, T.IntegralType):
        return widening.index(found.typeName()) <= widening.index(wanted.typeName())
    if isinstance(wanted, (T.StringType, T.BinaryType)):
        return isinstance(found, T.AtomicType) and not isinstance(found, _TIMES)
    return isinstance(found, T.NumericType) and isinstance(
        wanted, (T.FloatType, T.DoubleType)
    )


def _tuple_of(item: Column, found: T.DataType, wanted: T.DataType) -> Column:
    only = _only_field(found, wanted)
    if only is None:
        return _from_file(item, found, wanted)
    return F.struct(_from_file(item, found, only.dataType).alias(only.name))


def _only_field(item: T.DataType, row: T.DataType) -> T.StructField | None:
    """The one field of a bag's tuples, if it holds each whole item of an array."""
    if not isinstance(row, T.StructType) or len(row) != 1:
        return None
    if isinstance(item, T.StructType) and _named(item, row[0].name) is not None:
        return None
    return (
        row[0]
        if isinstance(row[0].dataType, T.StructType)
        or not isinstance(item, T.StructType)
        else None
    )


def _counterparts(
    found: T.StructType, wanted: T.StructType
) -> list[T.StructField | None]:
    """Fields go by name, or by position where a name has been changed."""
    named = [_named(found, field.name) for field in wanted]
    if len(found) != len(wanted):
        return named
    return [
        own if same is None and own not in named else same
        for own, same in zip(found, named)
    ]


def _named(fields: T.StructType, name: str) -> T.StructField | None:
    alike = [field for field in fields if field.name.lower() == name.lower()]
    return min(alike, key=lambda field: field.name != name, default=None)


def _to_file(
    value: Column, exact: T.DataType, time: Callable[[Column], Column]
) -> Column:
    if is_datetime(exact):
        return time(value)
    if is_bigdecimal(exact):
        return to_decimal(value)
    if isinstance(exact, T.StructType):
        fields = [
            _to_file(value[field.name], field.dataType, time).alias(field.name)
            for field in exact
        ]
        return F.when(value.isNotNull(), F.struct(*fields))
    if isinstance(exact, T.ArrayType):
        return F.transform(value, lambda item: _to_file(item, exact.elementType, time))
    if isinstance(exact, T.MapType):
        return F.transform_values(
            value, lambda _, item: _to_file(item, exact.valueType, time)
        )
    return value.cast(exact)
