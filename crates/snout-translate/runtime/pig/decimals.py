"""Bigintegers and bigdecimals. A result of more than 38 digits is null."""

from __future__ import annotations

from decimal import Decimal

from pyspark.sql import Column
from pyspark.sql import functions as F

from .columns import Number, Text, bind, let, once
from .types import BIGINTEGER

_NUMBER = r"\A([+-]?(?=\.?\d)\d*)(?:\.(\d*))?(?:[eE]([+-]?\d{1,9}))?\z"
# The digits of an average, as in Java's MathContext.DECIMAL128.
_AVERAGE_DIGITS = 34
# The decimal places that a sum keeps.
_SUMMED_PLACES = 24


def _whole(number: Number) -> Column:
    return F.lit(number).cast(BIGINTEGER)


def _digits(number: Column) -> Column:
    return F.abs(number).cast("string")


def _zeros(count: Column) -> Column:
    return F.call_function("repeat", F.lit("0"), F.least(count, F.lit(39)))


def _sign(number: Column) -> Column:
    return F.signum(number).cast("int")


@once
def _make(unscaled: Column, scale: Column) -> Column:
    fields = (
        unscaled.cast(BIGINTEGER).alias("unscaled_value"),
        scale.cast("int").alias("scale"),
    )
    return F.when(unscaled.isNotNull(), F.struct(*fields))


def _parts(number: Column) -> tuple[Column, Column]:
    return number["unscaled_value"], number["scale"]


@once
def _shift(number: Column, places: Column) -> Column:
    """A whole number times a power of ten, cut towards zero."""
    digits = F.concat(_digits(number), _zeros(places))
    kept = F.left(digits, F.length(digits) + F.least(places, F.lit(0)))
    return to_biginteger(F.concat(F.when(number < 0, "-0").otherwise("0"), kept))


@once
def to_biginteger(text: Text) -> Column:
    """Text as a biginteger, or null."""
    return F.when(
        F.lit(text).rlike(r"\A[+-]?0*\d{1,38}\z"), F.lit(text).cast(BIGINTEGER)
    )


@once
def to_bigdecimal(text: Text) -> Column:
    """Text as a bigdecimal, or null. It keeps trailing zeros."""
    whole, fraction, exponent = (
        F.regexp_extract(F.lit(text), _NUMBER, group) for group in (1, 2, 3)
    )
    scale = F.length(fraction) - F.when(exponent != "", exponent.cast("int")).otherwise(
        0
    )
    return _make(to_biginteger(F.concat(whole, fraction)), scale)


@once
def bigdecimal_text(number: Column) -> Column:
    """The text of a bigdecimal, as Java writes it."""
    unscaled, scale = _parts(number)
    digits = _digits(unscaled)
    exponent = F.length(digits) - 1 - scale
    scientific = F.concat(
        F.regexp_replace(digits, r"\A(\d)(?=\d)", "$1."),
        F.format_string("E%+d", exponent),
    )
    unsigned = (
        F.when(scale == 0, digits)
        .when((scale < 0) | (exponent < -6), scientific)
        .when(
            exponent >= 0,
            F.concat(F.left(digits, exponent + 1), F.lit("."), F.right(digits, scale)),
        )
        .otherwise(F.concat(F.lit("0."), _zeros(-exponent - 1), digits))
    )
    return F.concat(F.when(unscaled < 0, "-").otherwise(""), unsigned)


def whole_to_bigdecimal(number: Column) -> Column:
    """An int, long or biginteger as a bigdecimal."""
    return _make(_whole(number), F.lit(0))


@once
def bigdecimal_to_biginteger(number: Column) -> Column:
    """The whole part of a bigdecimal."""
    unscaled, scale = _parts(number)
    return _shift(unscaled, -scale)


def from_decimal(number: Column, scale: int) -> Column:
    """One of Spark's decimals, whose type has this scale, as a bigdecimal."""
    return let(
        to_bigdecimal(number.cast("string")),
        lambda value: _make(value["unscaled_value"], F.lit(scale)),
    )


def to_decimal(number: Column) -> Column:
    """A bigdecimal as Spark's decimal(38,18)."""
    return bigdecimal_text(number).cast("decimal(38,18)")


def negate_bigdecimal(number: Column) -> Column:
    """The negative of a bigdecimal."""
    return let(number, lambda value: _make(-value["unscaled_value"], value["scale"]))


def abs_bigdecimal(number: Column) -> Column:
    """ABS of a bigdecimal."""
    return let(
        number, lambda value: _make(F.abs(value["unscaled_value"]), value["scale"])
    )


@once
def add_bigdecimal(left: Column, right: Column) -> Column:
    """The sum, with the greater of the two scales."""
    (a, a_scale), (b, b_scale) = _parts(left), _parts(right)
    scale = F.greatest(a_scale, b_scale)
    return _make(
        F.try_add(_shift(a, scale - a_scale), _shift(b, scale - b_scale)), scale
    )


def subtract_bigdecimal(left: Column, right: Column) -> Column:
    """The difference, with the greater of the two scales."""
    return add_bigdecimal(left, negate_bigdecimal(right))


@once
def multiply_bigdecimal(left: Column, right: Column) -> Column:
    """The product, with the sum of the two scales."""
    (a, a_scale), (b, b_scale) = _parts(left), _parts(right)
    return _make(F.try_multiply(a, b), a_scale + b_scale)


@once
def divide_biginteger(left: Column, right: Column) -> Column:
    """The quotient, cut towards zero. It is null if the divisor is 0."""
    # Spark's quotient has room for only 32 whole digits, so the last six are divided in
    # a second step.
    million = F.lit(Decimal(10**6))

    def short_quotient(top: Column, bottom: Column) -> Column:
        return _whole((top - top % bottom) / bottom)

    def quotient(high: Column) -> Column:
        rest = _whole(high % right * million + left % million)
        return _whole(
            short_quotient(high, right) * million + short_quotient(rest, right)
        )

    return F.when(right != 0, bind(short_quotient(left, million), quotient))


@once
def mod_biginteger(left: Column, right: Column) -> Column:
    """The remainder, which is never negative."""
    return F.when(left % right < 0, left % right + right).otherwise(left % right)


@once
def _rounded_quotient(top: Column, bottom: Column, half_even: bool) -> Column:
    rest, size = F.abs(top % bottom), F.abs(bottom)

    def rounded(quotient: Column) -> Column:
        tie_goes_up = quotient % 2 != 0 if half_even else F.lit(True)
        goes_up = (rest > size - rest) | ((rest == size - rest) & tie_goes_up)
        return F.when(goes_up, quotient + _sign(top) * _sign(bottom)).otherwise(
            quotient
        )

    return F.when(bottom != 0, bind(divide_biginteger(top, bottom), rounded))


@once
def divide_bigdecimal(left: Column, right: Column) -> Column:
    """The quotient, rounded half up to six or more decimal places.

    It is null if the divisor is 0.
    """
    (a, a_scale), (b, b_scale) = _parts(left), _parts(right)
    scale = F.greatest(a_scale + F.length(_digits(b)) + 1, F.lit(6))
    places = scale + b_scale - a_scale
    top, bottom = (
        _shift(a, F.greatest(places, F.lit(0))),
        _shift(b, F.greatest(-places, F.lit(0))),
    )
    return _make(_rounded_quotient(top, bottom, False), scale)


@once
def mean(total: Column, count: Column) -> Column:
    """A bigdecimal divided by a count to 34 digits, without needless zeros if it is
    exact.
    """
    unscaled, scale = _parts(total)
    divisor = _whole(count)
    widening = F.greatest(30 - F.length(_digits(unscaled)), F.lit(0))

    @once
    def extended(top: Column, head: Column) -> Column:
        more = F.greatest(_AVERAGE_DIGITS - F.length(_digits(head)), F.lit(0))
        return finished(
            _shift(head, more), _shift(top % divisor, more), widening + more
        )

    @once
    def finished(head: Column, rest: Column, added: Column) -> Column:
        def trimmed(quotient: Column) -> Column:
            zeros = F.length(F.regexp_extract(_digits(quotient), r"0*\z", 0))
            dropped = F.when(rest % divisor == 0, F.least(zeros, added)).otherwise(0)
            return _make(_shift(quotient, -dropped), scale + added - dropped)

        return bind(head + _rounded_quotient(rest, divisor, True), trimmed)

    widened = bind(
        _shift(unscaled, widening),
        lambda top: extended(top, divide_biginteger(top, divisor)),
    )
    return F.when(unscaled == 0, total).otherwise(widened)


def sum_bigdecimal(number: Column) -> Column:
    """The aggregate SUM of bigdecimals, with the greatest of their scales, up to 24."""

    def fraction(value: Column) -> Column:
        unscaled, scale = _parts(value)
        return _shift(
            unscaled - _shift(_shift(unscaled, -scale), scale), _SUMMED_PLACES - scale
        )

    @once
    def total(wholes: Column, fractions: Column, scale: Column) -> Column:
        return _make(
            F.try_add(_shift(wholes, scale), _shift(fractions, scale - _SUMMED_PLACES)),
            scale,
        )

    scale = F.least(F.greatest(F.max(number["scale"]), F.lit(0)), F.lit(_SUMMED_PLACES))
    return total(
        F.try_sum(bigdecimal_to_biginteger(number)),
        F.try_sum(let(number, fraction)),
        scale,
    )


@once
def bigdecimal_key(number: Column) -> Column:
    """A value to compare, group or sort bigdecimals by: 1.50 equals 1.5."""
    unscaled, scale = _parts(number)
    digits, sign = _digits(unscaled), _sign(unscaled)
    exponent, mantissa = (
        F.length(digits) - scale,
        F.rpad(digits, 38, "0").cast(BIGINTEGER),
    )
    fields = (
        sign.alias("sign"),
        (sign * exponent).alias("exponent"),
        (sign * mantissa).alias("mantissa"),
    )
    return F.when(number.isNotNull(), F.struct(*fields))
