"""JsonLoader, which takes a line's tokens in order and ignores their keys.

Spark's JSON reader goes by keys, so each type is matched with a regular expression
here. Once a value does not fit its type, the rest of the row is null, as it is in Pig.
"""

from __future__ import annotations

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from .columns import let
from .inputs import read_lines, roots
from .rows import columns_of, computed_once
from .text import from_text
from .types import is_bigdecimal, is_datetime

_CONTROLS = "".join(map(chr, range(32)))
_PLAIN = f'[^"\\\\{_CONTROLS}]*'
_STRING = f'"{_PLAIN}(?:\\\\(?:["\\\\/bfnrt]|u\\p{{XDigit}}{{4}}){_PLAIN})*+"'
_NUMBER = r"-?(?:0(?!\d)|[1-9]\d*+)(?:\.\d++|(?!\.))(?:[eE][-+]?\d++|(?![eE]))"
_TOKEN = f"{_STRING}|{_NUMBER}|true|false|null|[{{}}\\[\\]]"
# What follows a token. Without a separator, Pig's parser reads no further.
_AFTER = r"(?:[,:]\s*+|(?<=[{\[])\s*+|\s*+(?:[,:]\s*+|(?=[}\]])|.*+))"
_ANY = f"(?>{_TOKEN}){_AFTER}"
_KEY = f"{_STRING}\\s*+:"
# No token has this character, which JSON must escape.
_BETWEEN = "\x01"
_USUAL_VALUES = {
    "string": f'"{_PLAIN}"',
    "binary": f'"{_PLAIN}"',
    "boolean": "(?>true|false|null)",
    "int": r"(?>-?[1-9]\d{0,8}|0|null)",
    "bigint": r"(?>-?[1-9]\d{0,17}|0|null)",
    "float": f"(?>(?!-0[,}}]){_NUMBER}|null)",
    "double": f"(?>(?!-0[,}}]){_NUMBER}|null)",
}


def load_json(spark: SparkSession, path: str, schema: str) -> DataFrame:
    """Reads an object from each line.

    Its values are matched to the schema by position.
    """
    fields = columns_of(schema)
    lines = read_lines(roots(spark, path))
    line, values = F.col("line"), F.col("values")
    if not all(field.dataType.simpleString() in _USUAL_VALUES for field in fields):
        return computed_once(lines, _split(line, fields), "values").select(
            *_fields(values, fields)
        )
    # The usual line has no escapes and no surprises, so its quotes show where its
    # values are.
    members = ", ?+".join(
        f'"{_PLAIN}": ?+{_USUAL_VALUES[field.dataType.simpleString()]}'
        for field in fields
    )
    is_usual = line.rlike(f"\\A\\{{{members}\\}}\\z")
    lines = computed_once(lines, F.when(~is_usual, _split(line, fields)), "values")
    columns, quotes = [], 0
    for field, unusual in zip(fields, _fields(values, fields)):
        is_text = isinstance(field.dataType, (T.StringType, T.BinaryType))
        quotes += 4 if is_text else 2
        value = F.substring_index(
            F.substring_index(line, '"', quotes if is_text else quotes + 1), '"', -1
        )
        if not is_text:
            value = F.nullif(F.btrim(value, F.lit(":, }")), F.lit("null")).cast(
                field.dataType
            )
        columns.append(
            F.when(values.isNull(), value).otherwise(unusual).alias(field.name)
        )
    return lines.select(*columns)


def _split(text: Column, fields: list[T.StructField]) -> Column:
    """The text of each field's value in an object, which is empty if there is none."""
    members = "".join(
        f"(?:{_ANY}({_pattern(field.dataType)}){_AFTER}|.*+)" for field in fields
    )
    groups = _BETWEEN.join(f"${number + 1}" for number in range(len(fields)))
    whole = f"(?s)^(?:\\s*+\\{{\\s*+{members})?.*+"
    return F.split(F.regexp_replace(text, whole, groups), _BETWEEN)


def _fields(values: Column, fields: list[T.StructField]) -> list[Column]:
    return [
        _value(F.get(values, index), field.dataType).alias(field.name)
        for index, field in enumerate(fields)
    ]


def _pattern(type: T.DataType) -> str:
    """Matches the tokens that Pig takes for one value, without capturing any."""
    if isinstance(type, T.MapType):
        return f"(?>\\{{\\s*+(?:(?!\\}}){_ANY})*+\\}}|(?!\\{{)(?:{_TOKEN}))"
    if isinstance(type, T.ArrayType):
        fields = _declared(type.elementType)
        odd_object = f"{_members(fields)}(?:{_TOKEN})"
        items = f"\\[\\s*+(?:(?:{_item(fields)}){_AFTER})*+(?:\\]|{odd_object})"
        return f"(?>{items}|(?!\\[)(?:{_TOKEN}))"
    if _is_tuple(type):
        return f"(?>{_members(_declared(type))}(?:{_TOKEN})|(?!\\{{)(?:{_TOKEN}))"
    if isinstance(type, T.BooleanType):
        return "(?>true|false|null)"
    if isinstance(type, (T.IntegerType, T.LongType)):
        bits = 31 if isinstance(type, T.IntegerType) else 63
        fits = f"(?:{_at_most(2**bits - 1)}|-(?:{_at_most(2**bits)}))(?!\\d)"
        return f"(?>(?={fits}){_NUMBER}|null)"
    if isinstance(type, T.NumericType):
        return f"(?>{_NUMBER}|null)"
    if is_datetime(type):
        return f'(?="[-+T\\d][^" ]*+"|null|\\d)(?>{_TOKEN})'
    return f"(?>{_TOKEN})"


def _members(fields: list[T.StructField]) -> str:
    members = (f"{_ANY}{_pattern(field.dataType)}{_AFTER}" for field in fields)
    return "\\{\\s*+" + "".join(members)


def _item(fields: list[T.StructField]) -> str:
    """An object in an array, or else a plain value for the tuple's first field."""
    plain = _pattern(fields[0].dataType) if _is_plain(fields[0].dataType) else "null"
    return f"{_members(fields)}\\}}|(?![{{\\]]){plain}"


def _at_most(limit: int) -> str:
    """Matches the whole numbers up to a limit."""
    digits = str(limit)
    choices = [f"\\d{{1,{len(digits) - 1}}}", digits]
    for index, digit in enumerate(digits):
        if digit != "0":
            rest = len(digits) - index - 1
            choices.append(f"{digits[:index]}[0-{int(digit) - 1}]\\d{{{rest}}}")
    return "|".join(choices)


def _value(text: Column, type: T.DataType) -> Column:
    if isinstance(type, T.MapType):
        return F.when(text.startswith("{"), _map(text, type))
    if isinstance(type, T.ArrayType):
        fields = _declared(type.elementType)
        item = F.lit(f"(?s)\\G(?:^\\[\\s*+)?+({_item(fields)}){_AFTER}")
        items = F.regexp_extract_all(text, item, 1)
        is_whole = text.startswith("[") & text.rlike(
            f"(?s)^\\[\\s*+(?:(?:{_item(fields)}){_AFTER})*+\\]"
        )
        return F.when(is_whole, F.transform(items, lambda it: _tuple(it, fields)))
    if _is_tuple(type):
        is_whole = text.startswith("{") & text.endswith("}")
        return F.when(is_whole, _tuple(text, _declared(type)))
    if isinstance(type, (T.NumericType, T.BooleanType)):
        return from_text(
            F.when(text == "-0", "0").when((text != "") & (text != "null"), text), type
        )
    if isinstance(type, T.BinaryType):
        return _text(text)
    return from_text(_text(text), type)


def _tuple(text: Column, fields: list[T.StructField]) -> Column:
    values = F.when(text.startswith("{"), _split(text, fields)).otherwise(F.array(text))
    return let(values, lambda values: F.struct(*_fields(values, fields)))


def _map(text: Column, type: T.MapType) -> Column:
    """Each key has the last token before the next key, even inside a nested value."""
    entry = F.lit(f"(?s)({_STRING})\\s*+:\\s*+(?:(?!{_KEY}|\\}})({_TOKEN}){_AFTER})++")
    keys = F.transform(F.regexp_extract_all(text, entry, 1), _text)
    values = F.regexp_extract_all(text, entry, 2)

    def last_entries(keys: Column) -> Column:
        def value(key: Column) -> Column:
            token = F.get(
                F.reverse(values), F.array_position(keys, key).cast("int") - 1
            )
            return from_text(_text(token), type.valueType)

        distinct = F.array_distinct(F.reverse(keys))
        return F.map_from_arrays(distinct, F.transform(distinct, value))

    return let(F.reverse(keys), last_entries)


def _text(token: Column) -> Column:
    """A string without its quotes and escapes, or another token as it is written."""
    in_array = F.concat(F.lit("["), token, F.lit("]"))
    return (
        F.when(token.contains("\\"), F.get(F.from_json(in_array, "array<string>"), 0))
        .when(token.startswith('"'), token.substr(F.lit(2), F.length(token) - 2))
        .when((token != "") & (token != "null"), token)
    )


def _declared(type: T.DataType) -> list[T.StructField]:
    if not isinstance(type, T.StructType):
        raise TypeError("JsonLoader needs the fields of each tuple and bag")
    return type.fields


def _is_tuple(type: T.DataType) -> bool:
    is_value = is_datetime(type) or is_bigdecimal(type)
    return isinstance(type, T.StructType) and not is_value


def _is_plain(type: T.DataType) -> bool:
    return not (_is_tuple(type) or isinstance(type, (T.ArrayType, T.MapType)))
