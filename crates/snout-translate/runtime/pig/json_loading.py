"""JsonLoader, which takes a line's tokens in order and ignores their keys.

Spark's JSON reader goes by keys, so each type is matched with a regular expression
here. Once a value does not fit its type, the rest of the row is null, as it is in Pig.
"""

from __future__ import annotations

import re

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from . import sql
from .columns import let
from .inputs import read_lines, roots
from .rows import columns_of, computed_once, typed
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
_PAIR = r"\\u[dD][89abAB]..\\u[dD][c-fC-F].."
_LONE_SURROGATE = rf"\G((?:[^\\]++|{_PAIR}|\\(?!u[dD][89a-fA-F]).)*+)\\u...."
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
    if all(field.dataType.simpleString() in _USUAL_VALUES for field in fields):
        return _simple_rows(lines, fields)
    split = _split(F.col("line"), fields)
    lines = lines.select(F.explode(F.array(split)).alias("values"))
    return lines.select(*_fields(F.col("values"), fields))


def _simple_rows(lines: DataFrame, fields: list[T.StructField]) -> DataFrame:
    """The usual line has no escapes and no surprises, so it is split at its quotes."""
    values = [_USUAL_VALUES[field.dataType.simpleString()] for field in fields]
    names = [re.sub(r"\W", "_", field.name) for field in fields]

    def line_with(keys: list[str], space: str) -> str:
        members = (f'"{key}":{space}{value}' for key, value in zip(keys, values))
        return "\\{" + f",{space}".join(members) + "\\}"

    # Keys and spaces that are spelled out take half the time to match.
    any_keys = line_with([_PLAIN] * len(fields), " ?+")
    forms = [line_with(names, ""), line_with(names, " "), any_keys]
    is_usual = sql.matches("line", f"\\A(?:{'|'.join(forms)})\\z")
    lines = lines.selectExpr("line", f"{is_usual} as is_usual")
    tokens = (
        f"split({sql.replaced('line', *_members_of(fields))}, {sql.literal(_BETWEEN)})"
    )
    cut = f"if(is_usual, split(line, '\"'), {tokens})"
    texts, quotes = [], 0
    for index, field in enumerate(fields):
        token = f"get(pieces, {index})"
        if isinstance(field.dataType, (T.StringType, T.BinaryType)):
            quotes += 4
            usual, odd = f"get(pieces, {quotes - 1})", _text_in_sql(token)
            texts.append(f"if(is_usual, {usual}, {odd})")
        else:
            quotes += 2
            end = "}" if index + 1 == len(fields) else ","
            usual = f"substring_index(substring(get(pieces, {quotes}), 2), '{end}', 1)"
            # No cast reads `null` or an empty token.
            texts.append(
                f"if(is_usual, ltrim({usual}), if({token} = '-0', '0', {token}))"
            )
    return typed(computed_once(lines, cut, "pieces", fields), fields, texts)


def _members_of(fields: list[T.StructField]) -> tuple[str, str]:
    """A pattern for an object, and the replacement that leaves its fields' values."""
    members = "".join(
        f"(?:{_ANY}({_pattern(field.dataType)}){_AFTER}|.*+)" for field in fields
    )
    groups = _BETWEEN.join(f"${number + 1}" for number in range(len(fields)))
    return f"(?s)^(?:\\s*+\\{{\\s*+{members})?.*+", groups


def _split(text: Column, fields: list[T.StructField]) -> Column:
    """The text of each field's value in an object, which is empty if there is none."""
    return F.split(F.regexp_replace(text, *_members_of(fields)), _BETWEEN)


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


def _text_in_sql(token: str) -> str:
    """The same as `_text`. Spark cannot generate code for `from_json`."""
    whole = sql.replaced(token, _LONE_SURROGATE, "$1?")
    unescaped = f"get_json_object(concat('[', {whole}, ']'), '$[0]')"
    return (
        f"case when contains({token}, chr(92)) then {unescaped} "
        f"when startswith({token}, '\"') then substring({token}, 2, length({token}) - 2) "
        f"when {token} not in ('', 'null') then {token} end"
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
