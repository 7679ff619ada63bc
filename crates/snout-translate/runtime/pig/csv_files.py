"""Piggybank's CSVExcelStorage and CSVLoader, which read stray quotes in their own
way.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from . import sql
from .inputs import file_by_file, first_line, read_lines, roots, without_header
from .loading import require_no_schema_file
from .rows import (
    by_position,
    cut_lines,
    delimiter_byte,
    joined,
    literal_pattern,
)
from .storing import codec_of, new_output, with_header, write_lines
from .text import java_text

# Text in which each quote is doubled.
_ESCAPED = '[^"]*+(?:""[^"]*+)*+'
_QUOTE = "'\"'"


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

    def unquoted(piece: str) -> str:
        opened = sql.replaced(piece, opening_quote, "$1")
        closing = f'\\G({_ESCAPED})"({_ESCAPED})("?)'
        closed = sql.replaced(opened, closing, "$1$2$3$3")
        return _unless_plain(piece, f"replace({closed}, '\"\"', {_QUOTE})")

    def cut(line: str) -> str:
        # Most lines have quotes only around whole fields, and no delimiter in those.
        mark = f"\\x{byte:02x}"
        quoted = f'(?<![^{mark}])"[^"{mark}]{"+" if quote_may_be_escaped else "*"}"'
        is_plain = sql.matches(line, f'\\A[^"]*(?:{quoted}(?:\\z|{mark}[^"]*))*+\\z')
        plain = f"split({line}, {sql.literal(literal_pattern(chr(byte)))})"
        requoted = f"concat({_QUOTE}, {unquoted('piece')}, {_QUOTE})"
        other = f"transform({_pieces(line, byte)}, piece -> {requoted})"
        return f"if(not contains(line, {_QUOTE}) or {is_plain}, {plain}, {other})"

    def inside_quotes(piece: str) -> str:
        length = f"octet_length({piece}) - 2"
        inside = f"cast(substring(cast({piece} as binary), 2, {length}) as string)"
        return f"if(startswith({piece}, {_QUOTE}), {inside}, {piece})"

    return cut_lines(lines, schema, cut, field=inside_quotes, by_bytes=byte > 127)


def load_simple_csv(
    spark: SparkSession, path: str, schema: str | None = None
) -> DataFrame:
    """Reads CSV as CSVLoader does. A last field that is empty is left out."""

    def cut(line: str) -> str:
        pieces = _pieces(line, ord(","))
        has_empty_end = sql.matches(line, '^(?:[^"]*+"[^"]*+")*+[^"]*+(?<![^,])\\z')
        return f"slice({pieces}, 1, size({pieces}) - cast({has_empty_end} as int))"

    def unquoted(piece: str) -> str:
        opened = sql.replaced(piece, '^([^"]*+)"', "$1")
        return _unless_plain(piece, sql.replaced(opened, '"([^"]*+)("?)', "$1$2"))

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


def _pieces(line: str, delimiter: int) -> str:
    """Splits a line at each delimiter that has an even number of quotes before it."""
    mark = f"\\x{delimiter:02x}"
    piece = sql.literal(f'{mark}([^"{mark}]*+(?:"[^"]*+"?[^"{mark}]*+)*+)')
    marked = f"concat({sql.literal(chr(delimiter))}, {line})"
    return f"regexp_extract_all({marked}, {piece}, 1)"


def _unless_plain(piece: str, unquoted: str) -> str:
    return f"if(contains({piece}, {_QUOTE}), {unquoted}, {piece})"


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
