"""SUM, AVG, MIN and MAX where Spark's differ from Pig's: as aggregates, and as
`array_` functions of a bag's values.
"""

from __future__ import annotations

from collections.abc import Callable

from pyspark.sql import Column, WindowSpec
from pyspark.sql import functions as F

from . import decimals
from .casts import JAVA_DOUBLE
from .columns import bind, fail, let, once
from .numbers import add_long, is_negative_zero, signed
from .strings import utf16
from .types import BIGINTEGER

_LOW_BITS = 2**32 - 1


@once
def number(text: Column) -> Column:
    """A bytearray as the double that SUM, MIN, MAX, ABS or ROUND reads.

    As in Pig, other text fails the job.
    """
    plain = F.when(text.rlike(JAVA_DOUBLE), text.cast("double"))
    return plain.when(text.isNotNull(), fail("`", text, "` is not a number"))


def _over(total: Column, window: WindowSpec | None) -> Column:
    return total if window is None else total.over(window)


def sum_long(value: Column, over: WindowSpec | None = None) -> Column:
    """SUM of longs, which wraps around.

    Spark's raises in ANSI mode, so the two halves are summed apart.
    """
    high, low = (
        _over(F.sum(F.shiftright(value, 32)), over),
        _over(F.sum(value.bitwiseAND(_LOW_BITS)), over),
    )
    return F.shiftleft(high + F.shiftright(low, 32), 32).bitwiseOR(
        low.bitwiseAND(_LOW_BITS)
    )


def avg_long(value: Column, over: WindowSpec | None = None) -> Column:
    """AVG of longs, which divides their exact sum. Spark's adds them up as doubles."""
    return F.try_divide(sum_long(value, over), _over(F.count(value), over))


def avg_biginteger(value: Column) -> Column:
    """AVG of bigintegers, which is a bigdecimal."""
    return decimals.mean(decimals.whole_to_bigdecimal(F.try_sum(value)), F.count(value))


def avg_bigdecimal(value: Column) -> Column:
    """AVG of bigdecimals."""
    return decimals.mean(decimals.sum_bigdecimal(value), F.count(value))


def max_double(value: Column, over: WindowSpec | None = None) -> Column:
    """MAX of floats or doubles, for which 0.0 is above -0.0."""
    largest, has_zero = (
        _over(F.max(value), over),
        _over(F.max((value == 0) & ~is_negative_zero(value)), over),
    )
    return (
        F.when(largest != 0, largest)
        .when(has_zero, F.abs(largest))
        .otherwise(-F.abs(largest))
    )


def min_double(value: Column, over: WindowSpec | None = None) -> Column:
    """MIN of floats or doubles.

    One NaN makes it NaN, where Spark's takes NaN to be the greatest number.
    """
    return -max_double(-value, over)


def min_text(value: Column) -> Column:
    """MIN of chararrays, in the order of their UTF-16 units."""
    return F.min_by(value, utf16(value))


def max_text(value: Column) -> Column:
    """MAX of chararrays, in the order of their UTF-16 units."""
    return F.max_by(value, utf16(value))


def _present(values: Column) -> Column:
    return F.filter(values, lambda value: value.isNotNull())


def array_count(values: Column) -> Column:
    """COUNT: the number of values that are not null."""
    return F.array_size(_present(values)).cast("long")


def _fold(
    values: Column, zero: Column, add: Callable[[Column, Column], Column]
) -> Column:
    def total(present: Column) -> Column:
        return F.when(
            F.array_size(present) > 0,
            F.aggregate(present, zero, lambda done, value: add(done, value)),
        )

    return bind(_present(values), total)


def array_sum_long(values: Column) -> Column:
    """SUM of ints or longs.

    Like the other sums, it skips nulls and is null without a value.
    """
    return _fold(values, F.lit(0).cast("long"), add_long)


def array_sum_double(values: Column) -> Column:
    """SUM of floats or doubles."""
    return _fold(values, F.lit(0.0), lambda total, value: total + value)


def array_sum_biginteger(values: Column) -> Column:
    """SUM of bigintegers."""
    return _fold(values, F.lit(0).cast(BIGINTEGER), F.try_add)


def array_sum_bigdecimal(values: Column) -> Column:
    """SUM of bigdecimals."""
    return _fold(
        values, decimals.whole_to_bigdecimal(F.lit(0)), decimals.add_bigdecimal
    )


@once
def array_avg_long(values: Column) -> Column:
    """AVG of ints or longs."""
    return F.try_divide(array_sum_long(values), array_count(values))


@once
def array_avg_double(values: Column) -> Column:
    """AVG of floats or doubles."""
    return F.try_divide(array_sum_double(values), array_count(values))


@once
def array_avg_biginteger(values: Column) -> Column:
    """AVG of bigintegers, which is a bigdecimal."""
    return decimals.mean(
        decimals.whole_to_bigdecimal(array_sum_biginteger(values)), array_count(values)
    )


@once
def array_avg_bigdecimal(values: Column) -> Column:
    """AVG of bigdecimals."""
    return decimals.mean(array_sum_bigdecimal(values), array_count(values))


def _first_best(values: Column, beats: Callable[[Column, Column], Column]) -> Column:
    def best(present: Column) -> Column:
        return F.aggregate(
            present,
            F.get(present, 0),
            lambda kept, new: F.when(beats(new, kept), new).otherwise(kept),
        )

    return let(values, best)


def array_min_by(values: Column, key: Callable[[Column], Column]) -> Column:
    """The first value with the least key, among those whose key is not null."""
    return _first_best(
        F.filter(values, lambda value: key(value).isNotNull()),
        lambda a, b: key(a) < key(b),
    )


def array_max_by(values: Column, key: Callable[[Column], Column]) -> Column:
    """The first value with the greatest key, among those whose key is not null."""
    return _first_best(
        F.filter(values, lambda value: key(value).isNotNull()),
        lambda a, b: key(a) > key(b),
    )


def array_max_double(values: Column) -> Column:
    """MAX of floats or doubles, for which 0.0 is above -0.0."""
    return array_max_by(values, signed)


def array_min_double(values: Column) -> Column:
    """MIN of floats or doubles. One NaN makes it NaN."""
    return array_max_by(values, lambda value: signed(-value))
