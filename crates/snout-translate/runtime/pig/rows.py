"""Between a relation's columns and the texts of its fields."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, StructField, StructType

from . import sql
from .text import LATIN_1, from_text, to_text
from .types import data_type, has_bytearray

#: The only column of a relation that has no schema: an array of its fields' texts.
FIELDS = "_fields"


def column(name: str) -> Column:
    """The column with this name, whatever characters it has."""
    return F.col("`" + name.replace("`", "``") + "`")


@cache
def columns_of(schema: str) -> list[StructField]:
    """The columns of a schema such as `id int, name string`."""
    parsed = data_type(f"struct<{schema}>")
    assert isinstance(parsed, StructType)
    return parsed.fields


def _with_pieces(rows: DataFrame, cut: str, fields: Sequence[StructField]) -> DataFrame:
    """Adds the column `pieces`, which Spark will not compute again in each filter.

    `cut` is SQL. A null as wide as the `fields` goes with it. Spark scales a file's size
    by the widths of rows, and would otherwise take the fields for larger than the file,
    and not broadcast them in a join.
    """
    kinds = [field.dataType.simpleString() for field in fields[1:]]
    widths = ", ".join(
        f"_{index}: {kind if kind in sql.CASTS else 'string'}"
        for index, kind in enumerate(kinds)
    )
    row = f"struct({cut}, cast(null as struct<{widths or '_0: boolean'}>))"
    return rows.selectExpr("*", f"inline(array({row})) as (pieces, pieces_width)")


def literal_pattern(character: str) -> str:
    """A regular expression for one character, which Java splits by without a
    matcher.
    """
    return "\\" + character if re.fullmatch(r"[^\w\s]", character) else character


def cut_lines(
    lines: DataFrame,
    schema: str | None,
    cut: Callable[[str], str],
    *,
    field: Callable[[str], str] = lambda piece: piece,
    keeps_bytes: bool = True,
    by_bytes: bool = False,
) -> DataFrame:
    """Makes a row of each `line` with Spark's functions of text.

    In SQL, `cut` gives the array of a line's pieces, and `field` the text of a piece.
    With `by_bytes`, each character that `cut` sees is one byte. Without `keeps_bytes`,
    even a bytearray loses the bytes that are not UTF-8.
    """
    line = "line"
    # Java's strings lose the bytes that are not UTF-8, which a bytearray must keep.
    has_bytearrays = schema is None or has_bytearray(StructType(columns_of(schema)))
    may_be_bytes = by_bytes or keeps_bytes and has_bytearrays
    if may_be_bytes:
        as_bytes = "true" if by_bytes else f"line != {sql.as_utf8('line')}"
        lines = lines.selectExpr("*", f"{as_bytes} as as_bytes")
        line = f"if(as_bytes, decode(cast(line as binary), '{LATIN_1}'), line)"

    def text(piece: str, is_bytearray: bool) -> str:
        found = field(piece)
        if not may_be_bytes:
            return found
        raw = f"cast(encode({found}, '{LATIN_1}') as string)"
        return f"if(as_bytes, {raw if is_bytearray else sql.as_utf8(raw)}, {found})"

    return from_pieces(lines, schema, cut(line), text)


def from_pieces(
    lines: DataFrame,
    schema: str | None,
    cut: str,
    text: Callable[[str, bool], str] = lambda piece, is_bytearray: piece,
) -> DataFrame:
    """Makes a row of each line's pieces, after a column `tag` if there is one.

    In SQL, `cut` is the array of pieces. `text` gives the text of a piece, and is told
    whether its field is or has a bytearray.
    """
    texts = ["tag"] if "tag" in lines.columns else []
    fields = [] if schema is None else columns_of(schema)
    pieces = _with_pieces(lines, cut, fields)
    if schema is None:
        row = f"transform(pieces, piece -> {text('piece', True)})"
        tagged = f"concat(array(tag), {row})" if texts else row
        return pieces.selectExpr(f"{tagged} as {FIELDS}")
    for index, wanted in enumerate(fields[len(texts) :]):
        texts.append(text(f"get(pieces, {index})", has_bytearray(wanted.dataType)))
    return typed(pieces, fields, texts)


def split_lines(lines: DataFrame, schema: str | None, delimiter: str) -> DataFrame:
    """Cuts each `line` as PigStorage does: nothing is quoted, and empty is null."""
    byte = delimiter_byte(delimiter)
    pattern = sql.literal(literal_pattern(chr(byte)))
    return cut_lines(
        lines,
        schema,
        lambda line: f"split({line}, {pattern})",
        field=lambda piece: f"if({piece} != '', {piece}, null)",
        by_bytes=byte > 127,
    )


def typed(rows: DataFrame, fields: list[StructField], texts: list[str]) -> DataFrame:
    """Casts a text, in SQL, to each field's type. A field that has no text is null."""
    missing = ["cast(null as string)"] * (len(fields) - len(texts))
    named, values, others = [], [], {}
    for index, (field, text) in enumerate(zip(fields, texts + missing)):
        name, cast = f"_{index}", sql.CASTS.get(field.dataType.simpleString())
        named.append(f"{text} as {name}")
        values.append(name if cast is None else f"{cast(name)} as {name}")
        if cast is None:
            others[name] = from_text(F.col(name), field.dataType)
    rows = rows.selectExpr(*named).selectExpr(*values)
    if others:
        rows = rows.withColumns(others)
    return rows.toDF(*(field.name for field in fields))


def by_position(rows: DataFrame) -> DataFrame:
    """Names the columns `_0`, `_1` and so on, unless the relation has no schema."""
    if rows.columns == [FIELDS]:
        return rows
    return rows.toDF(*(f"_{index}" for index in range(len(rows.columns))))


def joined(
    rows: DataFrame,
    delimiter: str,
    *,
    as_text: Callable[[Column, DataType], Column] = to_text,
    escape: Callable[[Column], Column] = lambda text: text,
    without: Sequence[int] = (),
) -> Column:
    """A row of `by_position` as text, in which a null is empty."""
    byte = delimiter_byte(delimiter)
    between = F.lit(chr(byte)) if byte < 128 else F.lit(bytes([byte])).cast("string")

    def text(value: Column) -> Column:
        return F.coalesce(escape(value), F.lit(""))

    if rows.columns == [FIELDS]:
        kept = F.filter(FIELDS, lambda _, index: ~index.isin(*without))
        texts = [F.transform(kept if without else FIELDS, text)]
    else:
        texts = [
            text(as_text(column(field.name), field.dataType))
            for index, field in enumerate(rows.schema)
            if index not in without
        ]
    return F.call_function("concat_ws", between, *texts)


def stored_line(rows: DataFrame, delimiter: str) -> Column:
    """A row of `by_position` as PigStorage writes it."""
    if any(field.dataType.simpleString() not in sql.CASTS for field in rows.schema):
        return joined(rows, delimiter)
    between = sql.literal(bytes([delimiter_byte(delimiter)]))
    texts = (f"coalesce(cast({name} as string), '')" for name in rows.columns)
    return F.expr(f"concat_ws({between}, {', '.join(texts)})")


def delimiter_byte(delimiter: str) -> int:
    """The byte of a delimiter: one character, or Pig's `\\t`, `\\x7c` or `\\u001`."""
    if len(delimiter) == 1:
        return ord(delimiter) & 0xFF
    if delimiter == r"\t":
        return ord("\t")
    if re.fullmatch(r"\\x[0-9a-fA-F]+|\\u[0-9]+", delimiter):
        return int(delimiter[2:], 16 if delimiter[1] == "x" else 10) & 0xFF
    raise ValueError(f"the delimiter must be a single character, not {delimiter!r}")
