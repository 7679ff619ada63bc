"""Functions of text.

Pig counts UTF-16 units where Spark counts characters, so an emoji has length 2.
"""

from __future__ import annotations

import re

from pyspark.sql import Column
from pyspark.sql import functions as F

from .casts import INT_MAX, INT_MIN, JAVA_DOUBLE, LONG_MAX, LONG_MIN, long_to_int
from .columns import Number, Text, bind, let, once, unless_null

# A character that Unicode never assigns. It stands for the second unit of a surrogate
# pair.
_SECOND_HALF = "\U0010ffff"
_FIRST_HALF = r"[\x{10000}-\x{10FFFE}]"
_CONTROLS_AND_SPACE = "".join(map(chr, range(33)))


def _is_ascii(text: Column) -> Column:
    return F.length(text) == F.octet_length(text)


def utf16(text: Text) -> Column:
    """A value to compare or sort text by.

    Pig puts emoji before the characters from U+E000 to U+FFFF.
    """
    return F.encode(F.lit(text), "UTF-16BE")


@once
def units(text: Text) -> Column:
    """The text with one character for each UTF-16 unit."""
    value = F.lit(text)
    return F.when(_is_ascii(value), value).otherwise(
        F.regexp_replace(value, _FIRST_HALF, f"$0{_SECOND_HALF}")
    )


def _from_units(text: Column) -> Column:
    """Pig writes a question mark for half of a pair."""
    lone_half = f"{_FIRST_HALF}(?!{_SECOND_HALF})|(?<!{_FIRST_HALF}){_SECOND_HALF}"
    return F.replace(F.regexp_replace(text, lone_half, "?"), F.lit(_SECOND_HALF))


@once
def length(text: Column) -> Column:
    """The number of UTF-16 units, as an int."""
    return F.when(_is_ascii(text), F.octet_length(text)).otherwise(
        F.shiftright(F.octet_length(utf16(text)), 1)
    )


def text_size(text: Column) -> Column:
    """SIZE of a chararray: the number of UTF-16 units, as a long."""
    return length(text).cast("long")


@once
def substring(text: Column, start: Number, end: Number) -> Column:
    """SUBSTRING: from `start` up to `end`, counted from 0.

    It is null if `start` is negative or past either end.
    """
    first, last = F.lit(start), F.lit(end)

    def cut(whole: Column) -> Column:
        fits = (first >= 0) & (first <= last) & (first <= F.length(whole))
        return F.when(fits, F.substr(whole, first + 1, last - first))

    wide = _from_units(cut(F.regexp_replace(text, _FIRST_HALF, f"$0{_SECOND_HALF}")))
    return F.when(_is_ascii(text), cut(text)).otherwise(wide)


@once
def _index_in_units(text: Column, sought: Column, start: Column) -> Column:
    first = F.least(F.greatest(start, F.lit(0)), F.length(text))
    return unless_null(
        F.when(sought == "", first).otherwise(F.position(sought, text, first + 1) - 1),
        text,
        start,
    )


def index_of(text: Column, sought: Text, start: Number = 0) -> Column:
    """INDEXOF: the first position of `sought` from `start` on, counted from 0, or
    -1.
    """
    return _index_in_units(units(text), units(sought), F.lit(start))


@once
def _last_index_in_units(text: Column, sought: Column) -> Column:
    from_end = F.position(F.reverse(sought), F.reverse(text))
    return F.when(from_end == 0, -1).otherwise(
        F.length(text) - F.length(sought) - from_end + 1
    )


def last_index_of(text: Column, sought: Text) -> Column:
    """LAST_INDEX_OF: the last position of `sought`, counted from 0, or -1."""
    return _last_index_in_units(units(text), units(sought))


def trim(text: Column) -> Column:
    """TRIM, which strips tabs and other control characters too."""
    return F.btrim(text, F.lit(_CONTROLS_AND_SPACE))


def _upper_character(character: Column) -> Column:
    """Java's Character.toUpperCase leaves a letter alone if its capital takes
    several, as that of ß does.
    """
    changes = (F.length(F.upper(character)) == 1) & (F.octet_length(character) < 4)
    return F.when(changes, F.upper(character)).otherwise(character)


def _lower_character(character: Column) -> Column:
    return F.when(
        F.octet_length(character) < 4, F.substring(F.lower(character), 1, 1)
    ).otherwise(character)


@once
def upper_first(text: Column) -> Column:
    """UCFIRST: the text with its first letter in upper case."""
    return F.concat(_upper_character(F.substring(text, 1, 1)), F.substr(text, F.lit(2)))


@once
def lower_first(text: Column) -> Column:
    """LCFIRST: the text with its first letter in lower case."""
    return F.concat(_lower_character(F.substring(text, 1, 1)), F.substr(text, F.lit(2)))


def _characters(text: Column) -> Column:
    return F.regexp_extract_all(text, F.lit("(?s)."), 0)


@once
def equals_ignore_case(left: Text, right: Text) -> Column:
    """EqualsIgnoreCase, which compares letter by letter: ß does not equal SS."""

    def folded(text: Column) -> Column:
        letters = F.transform(
            _characters(text), lambda letter: _lower_character(_upper_character(letter))
        )
        return F.when(_is_ascii(text), F.lower(text)).otherwise(
            F.array_join(letters, "")
        )

    return folded(F.lit(left)) == folded(F.lit(right))


def tokenize(text: Column, delimiters: Text = ' ",()*') -> Column:
    """The words of TOKENIZE, as an array of strings.

    Any one of the delimiters ends a word.
    """
    if isinstance(delimiters, str):
        word = F.lit(f"[^{re.escape(delimiters)}]+" if delimiters else "(?s).+")
    else:
        quoted = F.regexp_replace(delimiters, r"[^A-Za-z0-9]", r"\\$0")
        word = F.concat(F.lit(f"[^{_SECOND_HALF}"), quoted, F.lit("]+"))
    return F.regexp_extract_all(text, word, 0)


@once
def sprintf(template: Text, *values: Text | Number) -> Column:
    """SPRINTF. It is null if any value is, where Spark's printf writes `null`."""
    return unless_null(F.printf(F.lit(template), *map(F.lit, values)), *values)


def reverse(text: Column) -> Column:
    """Piggybank's Reverse, which breaks surrogate pairs: the halves of neighbouring
    ones join up anew.
    """

    def backwards(four_digits: Column) -> Column:
        reversed_units = F.array_join(F.reverse(four_digits), " ")
        lone = r"D[89AB]..(?! D[C-F])(?= |\z)|(?<!D[89AB].. )D[C-F]..(?= |\z)"
        return F.decode(
            F.unhex(
                F.replace(F.regexp_replace(reversed_units, lone, "003F"), F.lit(" "))
            ),
            "UTF-16BE",
        )

    return let(
        text,
        lambda value: F.when(_is_ascii(value), F.reverse(value)).otherwise(
            backwards(_hex_units(value))
        ),
    )


def _hex_units(text: Column) -> Column:
    return F.regexp_extract_all(F.hex(utf16(text)), F.lit("...."), 0)


@once
def stuff(text: Column, start: Number, count: Number, replacement: Text) -> Column:
    """Piggybank's Stuff: replace `count` units from `start` on.

    A null replacement deletes them.
    """
    first, removed = (
        F.lit(start).cast("int"),
        F.least(F.lit(count), F.length(text) * 2).cast("int"),
    )
    inserted = F.when(removed > 0, F.coalesce(units(replacement), F.lit(""))).otherwise(
        ""
    )
    return bind(
        units(text),
        lambda whole: _from_units(
            F.concat(
                F.left(whole, first), inserted, F.substr(whole, first + removed + 1)
            )
        ),
    )


def hash_code(text: Column) -> Column:
    """Java's String.hashCode."""

    def step(hashed: Column, unit: Column) -> Column:
        return long_to_int(hashed.cast("long") * 31 + F.conv(unit, 16, 10).cast("int"))

    return F.aggregate(_hex_units(text), F.lit(0), step)


@once
def hash_fnv(text: Column, modulus: Number = 0) -> Column:
    """Piggybank's HashFNV, or its remainder if the modulus is positive."""

    def step(hashed: Column, digits: Column) -> Column:
        signed_byte = F.shiftright(
            F.shiftleft(F.conv(digits, 16, 10).cast("int"), 24), 24
        )
        return long_to_int(hashed.cast("long") * 0x01000193).bitwiseXOR(signed_byte)

    hashed = F.aggregate(
        F.regexp_extract_all(F.hex(text), F.lit(".."), 0), F.lit(0x02000023), step
    )
    divisor = F.when(F.lit(modulus) > 0, modulus).when(F.lit(modulus) <= 0, LONG_MAX)
    return F.abs(hashed.cast("long")) % divisor


def is_numeric(text: Column) -> Column:
    """Piggybank's IsNumeric: digits, perhaps with a minus and a fraction.

    It is false for null.
    """
    return F.coalesce(text.rlike(r"\A-?\d+(\.\d+)?\z"), F.lit(False))


def is_double(text: Column) -> Column:
    """Piggybank's IsDouble and IsFloat. It is false for null."""
    return F.coalesce(text.rlike(JAVA_DOUBLE), F.lit(False))


def _is_whole(text: Column, least: int, most: int) -> Column:
    """Java reads the decimal digits of every script."""
    digits = [chr(code) for code in range(0x80, 0x10000) if chr(code).isdecimal()]
    plain = F.translate(
        text, "".join(digits), "".join(str(int(digit)) for digit in digits)
    )

    def fits(number: Column) -> Column:
        in_range = number.cast("decimal(19,0)").between(least, most)
        return F.when(number.rlike(r"\A[+-]?0*\d{1,19}\z"), in_range).otherwise(False)

    return bind(plain, fits)


def is_int(text: Column) -> Column:
    """Piggybank's IsInt. It is false for null."""
    return _is_whole(text, INT_MIN, INT_MAX)


def is_long(text: Column) -> Column:
    """Piggybank's IsLong. It is false for null."""
    return _is_whole(text, LONG_MIN, LONG_MAX)


def unique_id() -> Column:
    """UniqueID: the number of the partition, a hyphen, and a count from 0."""
    return F.concat_ws(
        "-", F.spark_partition_id(), F.monotonically_increasing_id() % 2**33
    )
