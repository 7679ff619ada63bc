"""Pig's text for values of any type, such as `{(1,a),(2,b)}`.

Nothing in it is quoted or escaped.
"""

from __future__ import annotations

from collections.abc import Callable

from pyspark.sql import Column
from pyspark.sql import functions as F
from pyspark.sql import types as T

from . import casts
from .columns import bind, let, once
from .date_parsing import to_datetime
from .date_patterns import to_string
from .decimals import bigdecimal_text, to_bigdecimal, to_biginteger
from .maps import entries, map_of_entries
from .types import data_type, has_bytearray, is_bag, is_bigdecimal, is_datetime

#: The encoding in which each byte is one character, and so survives in Java.
LATIN_1 = "ISO-8859-1"
_SIMPLE_CASTS = {
    "boolean": casts.to_boolean,
    "integer": casts.to_int,
    "long": casts.to_long,
    "float": casts.to_float,
    "double": casts.to_double,
    "decimal": to_biginteger,
}
# How deep brackets may nest in a value that has no declared type.
_DEEPEST = 16


def _untyped_item() -> str:
    """A regular expression for the text up to a comma or closing bracket that is in
    no inner bracket.
    """
    inner = r"[^(){}\[\]]*+"
    for _ in range(_DEEPEST):
        inner = rf"(?:[^(){{}}\[\]]++|[({{\[]{inner}[)}}\]])*+"
    return rf"(?:[^,(){{}}\[\]]++|[({{\[]{inner}[)}}\]])*+"


_ITEM = _untyped_item()
# Pig skips whatever stands before an opening bracket.
_TUPLE_START, _BAG_START, _MAP_START = r"[^(}]*+\(", r"[^{]*+\{", r"[^\[]*+\["
_NO_MORE_TUPLES = r"[^(}]*+(?=\})"


def _is_complex(spark_type: T.DataType) -> bool:
    if is_datetime(spark_type) or is_bigdecimal(spark_type):
        return False
    return isinstance(spark_type, (T.StructType, T.ArrayType, T.MapType))


def _regex(spark_type: T.DataType, capture: bool = False) -> str:
    """A regular expression for a tuple, bag or map.

    With `capture`, it has a group for each field of a tuple.
    """
    if isinstance(spark_type, T.MapType):
        return rf"{_MAP_START}(?:\]|(?:[^#]++#{_ITEM},)*+[^#]++#{_ITEM}\])"
    if isinstance(spark_type, T.ArrayType) and is_bag(spark_type):
        return rf"{_BAG_START}(?:(?:{_regex(spark_type.elementType)}|{_NO_MORE_TUPLES})[^,}}]*+,?+)++\}}"
    if not isinstance(spark_type, T.StructType):
        return rf"{_TUPLE_START}(?:{_ITEM},)*+{_ITEM}\)"
    regex = _TUPLE_START
    for index, field in enumerate(spark_type.fields):
        end = ")" if index + 1 == len(spark_type) else ","
        rest, opening = rf"[^{end}]*+", "(" if capture else "(?:"
        if _is_complex(field.dataType):
            regex += rf"{opening}{_regex(field.dataType)}){rest}[{end}]"
        else:
            regex += rf"{opening}{rest})[{end}]"
    return regex


def _listed(text: Column, start: str, item: str, end: str, group: int = 1) -> Column:
    """A group of each item of a list that is known to be well formed."""
    return F.regexp_extract_all(
        text, F.lit(rf"(?:\A{start}|\G(?<=,)){item}[,{end}]"), group
    )


def _parse_complex(text: Column, spark_type: T.DataType, by_bytes: bool) -> Column:
    if isinstance(spark_type, T.StructType):
        regex = r"\A" + _regex(spark_type, capture=True)
        fields = [
            bind(
                F.regexp_extract(text, regex, index + 1),
                _parser(field.dataType, by_bytes),
            ).alias(field.name)
            for index, field in enumerate(spark_type.fields)
        ]
        return F.struct(*fields)
    if isinstance(spark_type, T.MapType):
        parse_key = _parser(T.StringType(), by_bytes)
        parse = _parser(spark_type.valueType, by_bytes)
        keys, values = (
            _listed(text, _MAP_START + r"(?!\])", rf"([^#]++)#({_ITEM})", r"\]", n)
            for n in (1, 2)
        )

        def entry(key: Column, value: Column) -> Column:
            return F.struct(
                parse_key(key).alias("key"),
                F.when(value != "", parse(value)).alias("value"),
            )

        mapping = map_of_entries(F.zip_with(keys, values, entry))
        if not _is_complex(spark_type.valueType):
            return mapping
        # One malformed tuple, bag or map makes the whole map null.
        well_formed = rf"\A(?:\z|{_regex(spark_type.valueType)})"
        return F.when(F.forall(values, lambda value: value.rlike(well_formed)), mapping)
    if isinstance(spark_type, T.ArrayType) and is_bag(spark_type):
        row = spark_type.elementType
        return F.transform(
            _listed(text, _BAG_START, rf"({_regex(row)})[^,}}]*+", "}"),
            lambda t: _parse_complex(t, row, by_bytes),
        )
    items = _listed(text, _TUPLE_START, f"({_ITEM})", ")")
    return F.transform(items, _encoded) if by_bytes else items


def _encoded(text: Column) -> Column:
    return F.encode(text, LATIN_1).cast("string")


def _parser(spark_type: T.DataType, by_bytes: bool) -> Callable[[Column], Column]:
    """With `by_bytes`, each character of the text stands for one byte."""
    if isinstance(spark_type, T.BinaryType) and by_bytes:
        return _encoded
    if isinstance(spark_type, T.StringType) and by_bytes:
        return lambda text: casts.to_chararray(_encoded(text))
    if isinstance(spark_type, (T.StringType, T.BinaryType)):
        return lambda text: text
    if is_datetime(spark_type):
        return to_datetime
    if is_bigdecimal(spark_type):
        return to_bigdecimal
    if not _is_complex(spark_type):
        return _SIMPLE_CASTS[spark_type.typeName()]
    return once(
        lambda text: F.when(
            text.rlike(r"\A" + _regex(spark_type)),
            _parse_complex(text, spark_type, by_bytes),
        )
    )


def from_text(text: Column, spark_type: T.DataType | str) -> Column:
    """Pig's cast of a bytearray to any type. Text that does not fit is null.

    In the type, `binary` is a bytearray: a string that keeps bytes that are not UTF-8.
    """
    exact = data_type(spark_type)
    by_bytes = _is_complex(exact) and has_bytearray(exact)
    if by_bytes:
        text = F.decode(text.cast("binary"), LATIN_1)
    return _parser(exact, by_bytes)(text)


def _enclosed(brackets: str, texts: Column, separator: str = ",") -> Column:
    return F.concat(
        F.lit(brackets[0]), F.array_join(texts, separator, ""), F.lit(brackets[1])
    )


def _map_text(
    value: Column, map_type: T.MapType, printed: bool, as_java: bool
) -> Column:
    def entry(pair: Column) -> Column:
        inner = map_type.valueType
        # DUMP leaves a map inside a map to Java.
        text = (
            _map_text(pair["value"], inner, True, True)
            if printed and isinstance(inner, T.MapType)
            else None
        )
        text = to_text(pair["value"], inner, printed) if text is None else text
        return F.concat(
            pair["key"],
            F.lit("=" if as_java else "#"),
            F.coalesce(text, F.lit("null" if as_java else "")),
        )

    texts = F.transform(entries(value, printed), entry)
    return _enclosed("{}", texts, ", ") if as_java else _enclosed("[]", texts)


def to_text(
    value: Column, spark_type: T.DataType | str, printed: bool = False
) -> Column:
    """The text that PigStorage writes, or with `printed` the text that DUMP prints.

    A null stays null.
    """
    held = data_type(spark_type)
    if is_datetime(held):
        return to_string(value)
    if is_bigdecimal(held):
        return bigdecimal_text(value)
    if isinstance(held, T.StructType):
        fields = held.fields

        def tuple_text(row: Column) -> Column:
            texts = F.array(
                *(to_text(row[field.name], field.dataType, printed) for field in fields)
            )
            return F.when(row.isNotNull(), _enclosed("()", texts.cast("array<string>")))

        return let(value, tuple_text)
    if isinstance(held, T.ArrayType) and is_bag(held):
        row_type = held.elementType
        return _enclosed(
            "{}", F.transform(value, lambda row: to_text(row, row_type, printed))
        )
    if isinstance(held, T.ArrayType):
        return _enclosed("()", value)
    if isinstance(held, T.MapType):
        return _map_text(value, held, printed, False)
    return value.cast("string")


def java_text(value: Column, spark_type: T.DataType | str) -> Column:
    """The text that Java's toString gives, which is DUMP's except that a map is
    `{key=value}`.
    """
    held = data_type(spark_type)
    return (
        _map_text(value, held, True, True)
        if isinstance(held, T.MapType)
        else to_text(value, held, True)
    )
