"""Piggybank's CSVExcelStorage and CSVLoader, which read stray quotes in their own
way.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from .inputs import file_by_file, first_line, read_lines, roots, without_header
from .jars import new_object, sql_function
from .loading import require_no_schema_file
from .rows import by_position, columns_of, delimiter_byte, from_pieces, joined
from .storing import codec_of, new_output, with_header, write_lines
from .text import java_text
from .types import has_bytearray


def load_csv(
    spark: SparkSession,
    path: str,
    schema: str | None = None,
    *,
    delimiter: str = ",",
    multiline: bool = False,
    skip_header: bool = False,
    quote_may_be_escaped: bool = False,
    ignore_schema_file: bool = False,
) -> DataFrame:
    """Reads CSV as CSVExcelStorage does. An empty field is an empty string.

    With `quote_may_be_escaped`, a field of two quotes is one quote, as before Pig 0.17.
    """
    found = roots(spark, path)
    if not ignore_schema_file:
        require_no_schema_file(found, schema)
    byte = delimiter_byte(delimiter)
    lines = read_lines(found)
    if multiline:
        header = first_line(lines) if skip_header else None
        lines = file_by_file(found, _record_joiner(chr(byte), header))
    elif skip_header:
        lines = without_header(lines)
    cut = _cut(spark, schema, byte, is_excel=True, opens_first=not quote_may_be_escaped)
    return from_pieces(lines, schema, cut)


def load_simple_csv(
    spark: SparkSession, path: str, schema: str | None = None
) -> DataFrame:
    """Reads CSV as CSVLoader does. A last field that is empty is left out."""
    cut = _cut(spark, schema, ord(","), is_excel=False, opens_first=True)
    return from_pieces(read_lines(roots(spark, path)), schema, cut)


def store_csv(
    rows: DataFrame,
    path: str,
    *,
    delimiter: str = ",",
    multiline: bool = False,
    line_end: str | None = None,
    header: list[str] | None = None,
    compression: str | None = None,
    parts: str | None = None,
) -> None:
    """Writes CSV as CSVExcelStorage does. Each file starts with the `header`.

    A `line_end` also replaces the line breaks inside fields.
    """
    byte = delimiter_byte(delimiter)
    needs_quotes = f'["\\x{byte:02x}' + ("\\r\\n]" if multiline else "]")

    def escape(text: Column) -> Column:
        escaped = F.replace(text, F.lit('"'), F.lit('""'))
        if line_end is not None:
            escaped = F.regexp_replace(escaped, "\\r?\\n", line_end)
        quoted = F.concat(F.lit('"'), escaped, F.lit('"'))
        return F.when(text.rlike(needs_quotes), quoted).otherwise(escaped)

    rows = by_position(rows)
    lines = rows.select(
        joined(rows, delimiter, as_text=java_text, escape=escape).alias("line")
    )
    if header is not None:
        lines = with_header(lines, chr(byte).join(header) + (line_end or "\n"))
    with new_output(rows, path, parts=parts) as folder:
        write_lines(lines, folder, compression or codec_of(path), line_end)


@cache
def _cut(
    spark: SparkSession,
    schema: str | None,
    delimiter: int,
    *,
    is_excel: bool,
    opens_first: bool,
) -> str:
    """SQL for the fields of `line`. `CsvLine.java` explains the options."""
    fields = [] if schema is None else columns_of(schema)
    is_decoded = [not has_bytearray(field.dataType) for field in fields]
    cutter = new_object(spark, "CsvLine")
    cutter.plan(delimiter, is_excel, opens_first, is_decoded)
    name = sql_function(spark, "csv_line", cutter, T.ArrayType(T.StringType()))
    return f"{name}(binary(line))"


def _record_joiner(
    delimiter: str, header: bytes | None
) -> Callable[[Iterator[str]], Iterator[str]]:
    """Joins the lines of a record.

    A last record whose quotes never close is dropped.
    """
    heading = None if header is None else header.decode(errors="replace")
    mark = re.escape(delimiter)
    closed_early = re.compile(f'"[^"{mark}]+\\Z')

    def join(lines: Iterator[str]) -> Iterator[str]:
        pending: list[str] = []
        quotes = 0
        for line in lines:
            if quotes % 2 == 0 and line == heading:
                continue
            quotes += line.count('"')
            if quotes % 2:
                pending += [line, "\n"]
            elif closed_early.search(line.replace('""', "")):
                # Pig takes this line's end for a delimiter.
                pending += [line, delimiter]
            else:
                yield "".join([*pending, line])
                pending = []

    return join
