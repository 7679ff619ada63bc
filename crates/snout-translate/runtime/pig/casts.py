"""Casts between text and simple types.

They never raise, whether ANSI mode is on or off.

Pig has two sets of rules for text: one for a bytearray, such as a loaded field, and one
for a chararray.
"""

from __future__ import annotations

from decimal import Decimal

from pyspark.sql import Column
from pyspark.sql import functions as F

from .columns import once

INT_MIN, INT_MAX = -(2**31), 2**31 - 1
LONG_MIN, LONG_MAX = -(2**63), 2**63 - 1

_DECIMAL = r"(?:\d++\.?+\d*+|\.\d++)(?:[eE][+-]?\d++)?"
_HEXADECIMAL = r"0[xX](?:\p{XDigit}++\.?+\p{XDigit}*+|\.\p{XDigit}++)[pP][+-]?\d++"
# What Java's Double.parseDouble accepts, and so Spark's cast too.
JAVA_DOUBLE = rf"\A[\x00- ]*+[+-]?+(?:(?:{_DECIMAL}|{_HEXADECIMAL})[fFdD]?|NaN|Infinity)[\x00- ]*+\z"
LONG_PADDING = r"\A[\x00- ]+|[lL]?[\x00- ]*\z"
_PLAIN_INT = r"\A-?+\d{1,9}+\z"
_PLAIN_LONG = r"\A-?+\d{1,18}+\z"


def _parse(text: Column, spark_type: str) -> Column:
    return F.when(text.rlike(JAVA_DOUBLE), text.cast(spark_type))


def _exact_long(text: Column, sign: str) -> Column:
    is_in_range = text.cast("decimal(19,0)").between(
        Decimal(LONG_MIN), Decimal(LONG_MAX)
    )
    return F.when(
        text.rlike(rf"\A{sign}?0*\d{{1,19}}\z"), F.when(is_in_range, text.cast("long"))
    )


def _saturated(number: Column, least: int, most: int, spark_type: str) -> Column:
    clamped = F.greatest(
        F.least(F.nanvl(number, F.lit(0.0)), F.lit(float(most))), F.lit(float(least))
    )
    return clamped.cast(spark_type)


def to_chararray(text: Column) -> Column:
    """A bytearray as a chararray, with U+FFFD for the bytes that are not UTF-8."""
    # Spark splits a Java string. Into at most one part, that takes no search.
    return F.split(text, ",", 1)[0]


@once
def to_double(text: Column) -> Column:
    """Text as a double, or null. Unlike Spark, Pig does not read `inf` or `nan`."""
    return _parse(text, "double")


@once
def to_float(text: Column) -> Column:
    """A bytearray as a float, or null."""
    return F.coalesce(
        _parse(text, "float"), _parse(F.regexp_replace(text, r"[fF]\z", ""), "float")
    )


@once
def to_int(text: Column) -> Column:
    """A bytearray as an int.

    `3.9` and `1e3` are 3 and 1000; other text and numbers out of range are null.
    """
    number = text.cast("double")
    fits = (number > float(INT_MIN - 1)) & (number < float(INT_MAX + 1))
    plain = F.when(text.rlike(_PLAIN_INT), text.cast("int"))
    return plain.when(text.rlike(JAVA_DOUBLE), F.when(fits, number.cast("int")))


@once
def to_long(text: Column) -> Column:
    """A bytearray as a long, by the rules of `to_int`. It may end in `L`."""
    bare = F.regexp_replace(text, LONG_PADDING, "")
    number = bare.cast("double")
    rounded = F.when(
        bare.rlike(JAVA_DOUBLE),
        F.when(F.abs(number) <= float(LONG_MAX), number.cast("long")),
    )
    return F.when(text.rlike(_PLAIN_LONG), text.cast("long")).otherwise(
        F.coalesce(_exact_long(bare, "-"), rounded)
    )


@once
def to_boolean(text: Column) -> Column:
    """`true` or `false` in any letter case.

    Unlike Spark, Pig does not read `1`, `yes` or padded text.
    """
    return F.when(text.rlike(r"\A(?i:true|false)\z"), text.cast("boolean"))


def _whole_up_to(text: Column, least: int, most: int, spark_type: str) -> Column:
    """Pig tests only the upper bound, and lets the number just past it through."""
    number = text.cast("double")
    fits = F.isnan(number) | (number <= float(most + 1))
    return F.when(
        text.rlike(JAVA_DOUBLE),
        F.when(fits, _saturated(number, least, most, spark_type)),
    )


@once
def chararray_to_int(text: Column) -> Column:
    """A chararray as an int.

    It differs from `to_int` for NaN, which is 0, and for numbers out of range.
    """
    return F.when(text.rlike(_PLAIN_INT), text.cast("int")).otherwise(
        _whole_up_to(text, INT_MIN, INT_MAX, "int")
    )


@once
def chararray_to_long(text: Column) -> Column:
    """A chararray as a long, by the rules of `chararray_to_int`."""
    return F.coalesce(
        _exact_long(text, "[+-]"), _whole_up_to(text, LONG_MIN, LONG_MAX, "long")
    )


@once
def chararray_to_float(text: Column) -> Column:
    """A chararray as a float, or null."""
    return _parse(text, "float")


@once
def double_to_int(number: Column) -> Column:
    """Java's cast: the fraction is cut off, NaN is 0, and a number out of range is
    the nearest int.
    """
    return F.when(number.isNotNull(), _saturated(number, INT_MIN, INT_MAX, "int"))


@once
def double_to_long(number: Column) -> Column:
    """Java's cast: the fraction is cut off, NaN is 0, and a number out of range is
    the nearest long.
    """
    return F.when(number.isNotNull(), _saturated(number, LONG_MIN, LONG_MAX, "long"))


def long_to_int(number: Column) -> Column:
    """Java's cast, which keeps the low 32 bits."""
    return F.shiftright(F.shiftleft(number, 32), 32).cast("int")


def biginteger_to_long(number: Column) -> Column:
    """Java's longValue, which keeps the low 64 bits."""
    span, half = F.lit(Decimal(2**64)), F.lit(Decimal(2**63))
    return (F.pmod(number % span + half, span) - half).cast("long")
