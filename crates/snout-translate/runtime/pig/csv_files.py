"""Piggybank's CSVExcelStorage and CSVLoader, which read stray quotes in their own
way.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from .inputs import file_by_file, first_line, read_lines, roots, without_header
from .loading import require_no_schema_file
from .rows import by_position, cut_lines, delimiter_byte, joined, literal_pattern
from .storing import codec_of, new_output, with_header, write_lines
from .text import java_text

# Text in which each quote is doubled.
_ESCAPED = '[^"]*+(?:""[^"]*+)*+'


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
    opening_quote = f'^(|{_ESCAPED})"'
    if quote_may_be_escaped:
        opening_quote = f'^({_ESCAPED})"'

    def unquoted(piece: Column) -> Column:
        opened = F.regexp_replace(piece, opening_quote, "$1")
        closed = F.regexp_replace(
            opened, f'\\G({_ESCAPED})"({_ESCAPED})("?)', "$1$2$3$3"
        )
        return _unless_plain(piece, F.replace(closed, F.lit('""'), F.lit('"')))

    def cut(line: Column) -> Column:
        # Most lines have quotes only around whole fields, and no delimiter in those.
        mark = f"\\x{byte:02x}"
        is_plain = line.rlike(f'\\A[^"]*(?:"[^"{mark}]+"(?:\\z|{mark}[^"]*))*+\\z')
        plain = F.split(F.replace(line, F.lit('"')), literal_pattern(chr(byte)))
        return F.when(is_plain, plain).otherwise(_pieces(line, byte))

    return cut_lines(lines, schema, cut, field=unquoted, by_bytes=byte > 127)


def load_simple_csv(
    spark: SparkSession, path: str, schema: str | None = None
) -> DataFrame:
    """Reads CSV as CSVLoader does. A last field that is empty is left out."""

    def cut(line: Column) -> Column:
        pieces = _pieces(line, ord(","))
        has_empty_end = line.rlike('^(?:[^"]*+"[^"]*+")*+[^"]*+(?<![^,])\\z')
        return F.slice(pieces, 1, F.size(pieces) - has_empty_end.cast("int"))

    def unquoted(piece: Column) -> Column:
        opened = F.regexp_replace(piece, '^([^"]*+)"', "$1")
        return _unless_plain(piece, F.regexp_replace(opened, '"([^"]*+)("?)', "$1$2"))

    return cut_lines(read_lines(roots(spark, path)), schema, cut, field=unquoted)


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


def _pieces(line: Column, delimiter: int) -> Column:
    """Splits a line at each delimiter that has an even number of quotes before it."""
    mark = f"\\x{delimiter:02x}"
    piece = f'{mark}([^"{mark}]*+(?:"[^"]*+"?[^"{mark}]*+)*+)'
    return F.regexp_extract_all(F.concat(F.lit(chr(delimiter)), line), F.lit(piece), 1)


def _unless_plain(piece: Column, unquoted: Column) -> Column:
    return F.when(piece.contains('"'), unquoted).otherwise(piece)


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
