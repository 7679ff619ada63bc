"""The Spark types that hold those of Pig's types that Spark lacks."""

from __future__ import annotations

from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import (
    ArrayType,
    BinaryType,
    DataType,
    DecimalType,
    IntegerType,
    LongType,
    MapType,
    StringType,
    StructField,
    StructType,
)

BIGINTEGER = DecimalType(38, 0)
# Each bigdecimal has a scale of its own, which shows in its text: 1.50 is not written
# as 1.5.
BIGDECIMAL = StructType().add("unscaled_value", BIGINTEGER).add("scale", IntegerType())
# Each datetime has a zone of its own, which decides its hour and its text.
DATETIME = StructType().add("epoch_millis", LongType()).add("time_zone", StringType())


def data_type(spark_type: DataType | str) -> DataType:
    """A type, given as an object or in Spark's DDL."""
    if isinstance(spark_type, DataType):
        return spark_type
    return (
        SparkSession.active()
        .range(0)
        .select(F.lit(None).cast(spark_type))
        .schema[0]
        .dataType
    )


def held_type(exact: DataType) -> DataType:
    """The type that holds a value, in which each bytearray is a string."""
    if isinstance(exact, StructType):
        return StructType(
            [StructField(field.name, held_type(field.dataType)) for field in exact]
        )
    if isinstance(exact, ArrayType):
        return ArrayType(held_type(exact.elementType))
    if isinstance(exact, MapType):
        return MapType(exact.keyType, held_type(exact.valueType))
    return StringType() if isinstance(exact, BinaryType) else exact


def has_bytearray(exact: DataType) -> bool:
    """Whether the type is `binary`, or has that inside it."""
    return held_type(exact).simpleString() != exact.simpleString()


def is_bigdecimal(spark_type: DataType) -> bool:
    """Whether the type is the struct that holds a bigdecimal."""
    return spark_type.simpleString() == BIGDECIMAL.simpleString()


def is_datetime(spark_type: DataType) -> bool:
    """Whether the type is the struct that holds a datetime."""
    return spark_type.simpleString() == DATETIME.simpleString()


def is_bag(spark_type: DataType) -> bool:
    """Whether the type holds a bag.

    An array of strings holds a tuple without a schema.
    """
    return isinstance(spark_type, ArrayType) and not isinstance(
        spark_type.elementType, (StringType, BinaryType)
    )
