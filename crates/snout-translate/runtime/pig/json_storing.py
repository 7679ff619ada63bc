"""JsonStorage."""

from __future__ import annotations

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from .rows import by_position
from .schema_file import Field, parse_schema, stored_names, write_schema_files
from .storing import new_output, write_lines
from .text import to_text

_QUOTED = ("chararray", "bytearray", "datetime", "NULL")
_PAST_16_BITS = r"[\x{10000}-\x{10ffff}]"


def store_json(
    rows: DataFrame,
    path: str,
    schema: str,
    *,
    compression: str | None = None,
    parts: str | None = None,
) -> None:
    """Writes an object on each line, and `.pig_schema`, as JsonStorage does.

    `schema` has the names and Pig's types, as DESCRIBE prints them.
    """
    rows = by_position(rows)
    line = _object(F.struct("*"), rows.schema, parse_schema(schema))
    with new_output(rows, path, parts=parts) as folder:
        write_lines(rows.select(line), folder, compression)
        write_schema_files(folder, schema, ord("\t"))


def _object(value: Column, type: T.DataType, fields: tuple[Field, ...]) -> Column:
    if not isinstance(type, T.StructType):
        return F.raise_error("JsonStorage needs the fields of each tuple").cast(
            "string"
        )
    members = [
        F.concat(F.lit(f'"{name}":'), _json(value[held.name], held.dataType, field))
        for name, held, field in zip(stored_names(fields), type.fields, fields)
    ]
    return _enclosed("{", F.concat_ws(",", *members), "}")


def _json(value: Column, type: T.DataType, field: Field) -> Column:
    if field.type == "tuple":
        text = _object(value, type, field.inner)
    elif isinstance(type, T.ArrayType):
        row, fields = type.elementType, field.inner[0].inner if field.inner else ()
        items = F.transform(value, lambda item: _object(item, row, fields))
        text = _enclosed("[", F.array_join(items, ","), "]")
    elif isinstance(type, T.MapType):
        text = _enclosed("{", F.array_join(_entries(value, type), ","), "}")
    elif field.type in _QUOTED:
        text = _string(to_text(value, type))
    else:
        text = to_text(value, type)
        if field.type in ("float", "double"):
            is_word = text.isin("NaN", "Infinity", "-Infinity")
            text = F.when(is_word, _enclosed('"', text, '"')).otherwise(text)
    return F.when(value.isNull(), "null").otherwise(text)


def _entries(value: Column, type: T.MapType) -> Column:
    """Every value of a map is written as a string."""

    def entry(pair: Column) -> Column:
        text = _string(to_text(pair["value"], type.valueType, printed=True))
        text = F.when(pair["value"].isNull(), "null").otherwise(text)
        return F.concat(_string(pair["key"]), F.lit(":"), text)

    return F.transform(F.map_entries(value), entry)


def _string(text: Column) -> Column:
    """A JSON string, in which a character past U+FFFF is two escapes."""
    quoted = F.regexp_replace(F.to_json(F.array(text)), r"^\[|\]\z", "")

    def escaped(part: Column) -> Column:
        units = F.hex(F.encode(part, "UTF-16BE"))
        pair = F.regexp_replace(units, "....", r"\\u$0")
        return F.when(part.rlike(_PAST_16_BITS), pair).otherwise(part)

    parts = F.regexp_extract_all(quoted, F.lit("(?s)."), 0)
    rewritten = F.array_join(F.transform(parts, escaped), "")
    return F.when(text.rlike(_PAST_16_BITS), rewritten).otherwise(quoted)


def _enclosed(opener: str, text: Column, closer: str) -> Column:
    return F.concat(F.lit(opener), text, F.lit(closer))
