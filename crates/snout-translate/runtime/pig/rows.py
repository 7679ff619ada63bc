"""Between a relation's columns and the texts of its fields."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import BinaryType, DataType, StructField, StructType

from .text import from_text, to_text
from .types import data_type

#: The only column of a relation that has no schema: an array of its fields' texts.
FIELDS = "_fields"
_LATIN_1 = "ISO-8859-1"


def column(name: str) -> Column:
    """The column with this name, whatever characters it has."""
    return F.col("`" + name.replace("`", "``") + "`")


@cache
def columns_of(schema: str) -> list[StructField]:
    """The columns of a schema such as `id int, name string`."""
    parsed = data_type(f"struct<{schema}>")
    assert isinstance(parsed, StructType)
    return parsed.fields


def has_bytearrays(schema: str | None) -> bool:
    return schema is None or any(map(_is_bytearray, columns_of(schema)))


def computed_once(rows: DataFrame, value: Column, name: str) -> DataFrame:
    """Adds a column that Spark will not compute again in each later filter."""
    return rows.select("*", F.explode(F.array(value)).alias(name))


def literal_pattern(character: str) -> str:
    """A regular expression for one character, which Java splits by without a
    matcher.
    """
    return "\\" + character if re.fullmatch(r"[^\w\s]", character) else character


def cut_lines(
    lines: DataFrame,
    schema: str | None,
    cut: Callable[[Column], Column],
    *,
    field: Callable[[Column], Column] = lambda piece: piece,
    keeps_bytes: bool = True,
    by_bytes: bool = False,
) -> DataFrame:
    """Makes a row of each `line`, after a column `tag` if there is one.

    `cut` gives the array of a line's pieces, and `field` gives the text of a piece.
    With `by_bytes`, each character that `cut` sees is one byte. Without `keeps_bytes`,
    even a bytearray loses the bytes that are not UTF-8.
    """
    line = F.col("line")
    # Java's strings lose the bytes that are not UTF-8, which a bytearray must keep.
    as_bytes = None
    if by_bytes or keeps_bytes and has_bytearrays(schema):
        as_bytes = F.col("as_bytes")
        lines = lines.withColumn("as_bytes", F.lit(by_bytes) | line.rlike("\ufffd"))
        line = F.when(as_bytes, F.decode(line.cast("binary"), _LATIN_1)).otherwise(line)

    def text(piece: Column, is_bytearray: bool) -> Column:
        found = field(piece)
        if as_bytes is None:
            return found
        raw = F.encode(found, _LATIN_1).cast("string")
        # Splitting at nothing replaces the bytes that are not UTF-8, as Pig does.
        repaired = raw if is_bytearray else F.split(raw, "(?!)")[0]
        return F.when(as_bytes, repaired).otherwise(found)

    tags = [F.col("tag")] if "tag" in lines.columns else []
    pieces = computed_once(lines, cut(line), "pieces")
    if schema is None:
        texts = F.transform("pieces", lambda piece: text(piece, True))
        row = F.concat(F.array(*tags), texts) if tags else texts
        return pieces.select(row.alias(FIELDS))
    fields = columns_of(schema)
    for index, wanted in enumerate(fields[len(tags) :]):
        tags.append(text(F.get("pieces", index), _is_bytearray(wanted)))
    return typed(pieces, fields, tags)


def split_lines(lines: DataFrame, schema: str | None, delimiter: str) -> DataFrame:
    """Cuts each `line` as PigStorage does: with no quoting, and an empty field is
    null.
    """
    byte = delimiter_byte(delimiter)
    pattern = literal_pattern(chr(byte))
    return cut_lines(
        lines,
        schema,
        lambda line: F.split(line, pattern),
        field=lambda piece: F.when(piece != "", piece),
        by_bytes=byte > 127,
    )


def typed(rows: DataFrame, fields: list[StructField], texts: list[Column]) -> DataFrame:
    """Casts a text to each field's type. A field that has no text is null."""
    missing = [F.lit(None).cast("string")] * (len(fields) - len(texts))
    names = [f"_{index}" for index in range(len(fields))]
    rows = rows.select(
        *(text.alias(name) for name, text in zip(names, texts + missing))
    )
    values = []
    for name, field in zip(names, fields):
        text = F.col(name)
        value = text if _is_bytearray(field) else from_text(text, field.dataType)
        values.append(value.alias(field.name))
    return rows.select(*values)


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


def delimiter_byte(delimiter: str) -> int:
    """The byte of a delimiter: one character, or Pig's `\\t`, `\\x7c` or `\\u001`."""
    if len(delimiter) == 1:
        return ord(delimiter) & 0xFF
    if delimiter == r"\t":
        return ord("\t")
    if re.fullmatch(r"\\x[0-9a-fA-F]+|\\u[0-9]+", delimiter):
        return int(delimiter[2:], 16 if delimiter[1] == "x" else 10) & 0xFF
    raise ValueError(f"the delimiter must be a single character, not {delimiter!r}")


def _is_bytearray(field: StructField) -> bool:
    return isinstance(field.dataType, BinaryType)
