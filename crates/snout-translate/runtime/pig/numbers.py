"""Arithmetic and functions of numbers.

Pig's ints and longs wrap around on overflow, and a division by zero is null. Spark
raises for both in ANSI mode.
"""

from __future__ import annotations

import math

from pyspark.sql import Column
from pyspark.sql import functions as F

from .casts import (
    LONG_MIN,
    biginteger_to_long,
    double_to_int,
    double_to_long,
    long_to_int,
)
from .columns import Number, let, once, unless_null


def _long(number: Number) -> Column:
    return F.lit(number).cast("long")


def _exact(number: Number) -> Column:
    return F.lit(number).cast("decimal(19,0)")


def add_int(left: Number, right: Number) -> Column:
    """The sum of two ints, which wraps around."""
    return long_to_int(_long(left) + right)


def subtract_int(left: Number, right: Number) -> Column:
    """The difference of two ints, which wraps around."""
    return long_to_int(_long(left) - right)


def multiply_int(left: Number, right: Number) -> Column:
    """The product of two ints, which wraps around."""
    return long_to_int(_long(left) * right)


def divide_int(left: Number, right: Number) -> Column:
    """The quotient of two ints, cut towards zero. It is null if the divisor is 0."""
    divisor = let(F.lit(right), lambda number: F.when(number != 0, number))
    return long_to_int(F.call_function("div", _long(left), divisor))


def negate_int(number: Column) -> Column:
    """The negative of an int. The least int stays as it is."""
    return long_to_int(-_long(number))


def abs_int(number: Column) -> Column:
    """ABS of an int. The least int stays as it is."""
    return long_to_int(F.abs(_long(number)))


@once
def add_long(left: Number, right: Number) -> Column:
    """The sum of two longs, which wraps around."""
    return F.coalesce(
        F.try_add(_long(left), _long(right)),
        biginteger_to_long(_exact(left) + _exact(right)),
    )


@once
def subtract_long(left: Number, right: Number) -> Column:
    """The difference of two longs, which wraps around."""
    return F.coalesce(
        F.try_subtract(_long(left), _long(right)),
        biginteger_to_long(_exact(left) - _exact(right)),
    )


@once
def multiply_long(left: Number, right: Number) -> Column:
    """The product of two longs, which wraps around."""
    return F.coalesce(
        F.try_multiply(_long(left), _long(right)),
        biginteger_to_long(_exact(left) * _exact(right)),
    )


def divide_long(left: Number, right: Number) -> Column:
    """The quotient of two longs, cut towards zero. It is null if the divisor is 0."""
    if isinstance(right, int) and right > 0:
        return F.call_function("div", _long(left), F.lit(right))
    return _divide_by_any(_long(left), _long(right))


@once
def _divide_by_any(left: Column, right: Column) -> Column:
    return F.when(right == -1, negate_long(left)).when(
        right != 0, F.call_function("div", left, right)
    )


@once
def negate_long(number: Column) -> Column:
    """The negative of a long. The least long stays as it is."""
    return F.when(number == LONG_MIN, number).otherwise(-number)


@once
def abs_long(number: Column) -> Column:
    """ABS of a long. The least long stays as it is."""
    return F.when(number == LONG_MIN, number).otherwise(F.abs(number))


def whole_to_float(number: Column) -> Column:
    """An int or long as a float. Spark drops a bare cast that a wider one follows."""
    return number.cast("float") + F.lit(0).cast("float")


def is_negative_zero(number: Column) -> Column:
    """Whether a float or double is -0.0, which Spark takes to be equal to 0.0."""
    return (number == 0) & (F.pow(number, -1.0) < 0)


@once
def divide(left: Number, right: Number) -> Column:
    """The quotient of two doubles.

    It is null if the divisor is 0.0, and infinite if it is -0.0.
    """
    top, bottom = F.lit(left), F.lit(right)
    return F.when(bottom != 0, top / bottom).when(
        is_negative_zero(bottom), top * -math.inf
    )


@once
def signed(number: Column) -> Column:
    """A double to compare, group or sort by: as in Pig, -0.0 is below 0.0."""
    return F.when(is_negative_zero(number), -5e-324).otherwise(number)


@once
def floor(number: Column) -> Column:
    """FLOOR, whose result is a double. Spark's is a long."""
    return F.when(F.rint(number) > number, F.rint(number) - 1).otherwise(F.rint(number))


def ceil(number: Column) -> Column:
    """CEIL, whose result is a double. Spark's is a long."""
    return -floor(-number)


@once
def _round_half_up(number: Column) -> Column:
    return F.when(number - F.rint(number) == 0.5, F.rint(number) + 1).otherwise(
        F.rint(number)
    )


def round_to_long(number: Column) -> Column:
    """ROUND of a double.

    Halves go up, so -2.5 gives -2, where Spark's round gives -3.
    """
    return double_to_long(_round_half_up(number))


def round_to_int(number: Column) -> Column:
    """ROUND of a float.

    Halves go up, so -2.5 gives -2, where Spark's round gives -3.
    """
    return double_to_int(_round_half_up(number.cast("double")))


@once
def finite(number: Column) -> Column:
    """The number, or null for NaN and the infinities."""
    return F.when(F.abs(number) < math.inf, number)


@once
def round_to(number: Column, digits: Number, mode: Number = 6) -> Column:
    """ROUND_TO in any of Java's rounding modes, or to a number of digits that comes
    from a column.
    """
    places, size = F.lit(digits), F.abs(number)
    power = F.pow(10.0, F.least(F.abs(places.cast("double")), F.lit(308.0)))

    def unscaled(count: Column) -> Column:
        return F.when(places >= 0, count / power).otherwise(count * power)

    def rounded(count: Column) -> Column:
        # The candidates are compared with the number itself, because scaling it may
        # round it onto a tie.
        low, middle, way = unscaled(count), unscaled(count + 0.5), F.lit(mode)
        tie_goes_up = (way == 4) | ((way == 6) & (count % 2 == 1))
        goes_up = (
            F.when(
                way.isin(0, 1, 2, 3),
                (way == 0) | ((way == 2) & (number > 0)) | ((way == 3) & (number < 0)),
            )
            .when(size == middle, tie_goes_up)
            .otherwise(size > middle)
        )
        return (
            F.when((size > low) & goes_up, unscaled(count + 1)).otherwise(low)
            * F.signum(number)
            + 0.0
        )

    scaled = F.when(places >= 0, size * power).otherwise(size / power)
    below = let(
        F.rint(scaled),
        lambda near: F.when(unscaled(near) > size, near - 1).otherwise(near),
    )
    return unless_null(
        F.when(scaled < 2.0**52, let(below, rounded)).otherwise(number), digits, mode
    )


def _logarithm(result: Column, number: Column, limit: int) -> Column:
    return (
        F.when(number > limit, result)
        .when(number == limit, -math.inf)
        .when(number < limit, math.nan)
    )


@once
def log(number: Column) -> Column:
    """LOG: -Infinity for 0 and NaN below it, where Spark gives null."""
    return _logarithm(F.log(number), number, 0)


@once
def log10(number: Column) -> Column:
    """LOG10: -Infinity for 0 and NaN below it, where Spark gives null."""
    return _logarithm(F.log10(number), number, 0)


@once
def log1p(number: Column) -> Column:
    """LOG1P: -Infinity for -1 and NaN below it, where Spark gives null."""
    return _logarithm(F.log1p(number), number, -1)


@once
def copy_sign(size: Number, sign: Number) -> Column:
    """The first number with the sign of the second."""
    return F.when(signed(F.lit(sign)) < 0, -F.abs(F.lit(size))).when(
        F.lit(sign).isNotNull(), F.abs(F.lit(size))
    )


@once
def atan2(y: Number, x: Number) -> Column:
    """ATAN2. Spark's ignores the sign of a zero."""
    return copy_sign(
        F.when((F.lit(y) == 0) & is_negative_zero(F.lit(x)), math.pi).otherwise(
            F.atan2(y, x)
        ),
        y,
    )


@once
def larger(left: Number, right: Number) -> Column:
    """Piggybank's MAX of floats or doubles, which skips a null."""
    a, b = F.lit(left), F.lit(right)
    return F.when(a.isNull() | (signed(b) > signed(a)), b).otherwise(a)


@once
def smaller(left: Number, right: Number) -> Column:
    """Piggybank's MIN. It is null or NaN if either number is."""
    a, b = F.lit(left), F.lit(right)
    is_second = F.when(a == b, is_negative_zero(b)).otherwise(
        F.isnan(b) | ((b < a) & ~F.isnan(a))
    )
    return unless_null(F.when(is_second, b).otherwise(a), left, right)
