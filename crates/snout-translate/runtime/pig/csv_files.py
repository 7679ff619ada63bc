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

from . import sql
from .inputs import file_by_file, first_line, read_lines, roots, without_header
from .jars import new_object, sql_function
from .loading import require_no_schema_file
from .rows import by_position, delimiter_byte, from_pieces, joined
from .storing import codec_of, new_output, with_header, write_lines
from .text import java_text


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
    cutter = _cutter(spark, byte, is_excel=True, opens_first=not quote_may_be_escaped)
    return _rows(lines, schema, cutter)


def load_simple_csv(
    spark: SparkSession, path: str, schema: str | None = None
) -> DataFrame:
    """Reads CSV as CSVLoader does. A last field that is empty is left out."""
    cutter = _cutter(spark, ord(","), is_excel=False, opens_first=True)
    return _rows(read_lines(roots(spark, path)), schema, cutter)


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
def _cutter(
    spark: SparkSession, delimiter: int, *, is_excel: bool, opens_first: bool
) -> str:
    """The SQL function that cuts a line. `CsvLine.java` explains the options."""
    cutter = new_object(spark, "CsvLine")
    cutter.plan(delimiter, is_excel, opens_first)
    return sql_function(spark, "csv_line", cutter, T.ArrayType(T.StringType()))


def _rows(lines: DataFrame, schema: str | None, cutter: str) -> DataFrame:
    def text(piece: str, is_bytearray: bool) -> str:
        return piece if is_bytearray else sql.as_utf8(piece)

    return from_pieces(lines, schema, f"{cutter}(binary(line))", text)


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
