"""Piggybank's loaders for patterns, logs, fixed widths and XML, and MultiStorage."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from . import sql
from .hadoop import Path, jvm
from .inputs import file_by_file, read_lines, roots, without_header
from .rows import FIELDS, by_position, column, columns_of, cut_lines, joined, typed
from .storing import new_output
from .text import to_text

_CLIENT_AND_TIME = r"^(\S+)\s+(\S+)\s+(\S+)\s+.(\S+\s+\S+).\s+"
#: Address, identity, user, time, method, path, protocol, status and size.
COMMON_LOG = _CLIENT_AND_TIME + r".(\S+)\s+(\S+)\s+(\S+.\S+).\s+(\S+)\s+(\S+)$"
#: The same, then the referrer and the agent.
COMBINED_LOG = (
    _CLIENT_AND_TIME
    + r'"(\S+)\s+(.+?)\s+(HTTP[^"]+)"\s+(\S+)\s+(\S+)\s+"([^"]*)"\s+"(.*)"$'
)
_ENDINGS = {None: "", "gzip": ".gz", "bzip2": ".bz2"}


def load_matches(
    spark: SparkSession, path: str, schema: str | None = None, *, pattern: str
) -> DataFrame:
    """Gives a field for each group of a Java pattern. Other lines are skipped."""
    compiled = jvm(spark).java.util.regex.Pattern.compile(pattern)
    numbers = range(1, compiled.matcher("").groupCount() + 1)
    lines = read_lines(roots(spark, path)).where(F.col("line").rlike(pattern))

    def groups(line: str) -> str:
        regex = sql.literal(pattern)
        texts = (f"regexp_extract({line}, {regex}, {group})" for group in numbers)
        return f"array({', '.join(texts)})"

    return cut_lines(lines, schema, groups, keeps_bytes=False)


def load_fixed_width(
    spark: SparkSession,
    path: str,
    schema: str,
    *,
    columns: list[tuple[int, int | None]],
    skip_header: bool = False,
) -> DataFrame:
    """Reads trimmed fields from the first to the last position of each column.

    Positions count from 1, and a column whose last is `None` runs to the line's end.
    """
    lines = read_lines(roots(spark, path))
    if skip_header:
        lines = without_header(lines)
    fields, texts = columns_of(schema), []
    for field, (first, last) in zip(fields, columns):
        length = 2**31 - 1 if last is None else last - first + 1
        padded = f"substring(line, {first:d}, {length:d})"
        text = sql.replaced(padded, r"^[\x00- ]+|[\x00- ]+\z")
        if isinstance(field.dataType, T.BooleanType):
            is_true = f"cast(lower({text}) = 'true' as string)"
            texts.append(f"if({padded} != '', {is_true}, null)")
        else:
            texts.append(f"nullif({text}, '')")
    return typed(lines, fields, texts)


def load_xml(
    spark: SparkSession, path: str, schema: str | None = None, *, element: str
) -> DataFrame:
    """Reads each element of a name as one field: its lines, joined, with their tags."""
    name = re.escape(element)
    # As in Pig, an empty element counts if its name only starts with the wanted one.
    tags = re.compile(
        rf"(?P<close></\s*{name}\s*>)|(?P<empty><\s*{name}[^>]*/>)|<\s*{name}(\s[^>]*)?>"
    )

    def elements(lines: Iterator[str]) -> Iterator[str]:
        parts: list[str] = []
        depth = 0
        for line in lines:
            start = 0
            for tag in tags.finditer(line):
                if tag["empty"]:
                    parts, depth = [], 0
                    yield tag[0]
                elif depth or not tag["close"]:
                    parts.append(line[start if depth else tag.start() : tag.end()])
                    depth += -1 if tag["close"] else 1
                    if depth == 0:
                        yield "".join(parts)
                        parts = []
                start = tag.end()
            if depth:
                parts.append(line[start:])

    records = file_by_file(roots(spark, path), elements)
    return cut_lines(records, schema, lambda line: f"array({line})", keeps_bytes=False)


def store_by_key(
    rows: DataFrame,
    path: str,
    *,
    keys: list[int],
    delimiter: str = "\t",
    compression: str | None = None,
    remove_keys: bool = False,
) -> None:
    """Writes a folder for each value of the columns at `keys`, as MultiStorage does."""
    rows = by_position(rows)
    folders = {
        f"key{level}": _folder_name(rows, position)
        for level, position in enumerate(keys)
    }
    left_out = keys if remove_keys else []
    line = joined(rows, delimiter, without=left_out).alias("line")
    lines = rows.select(line, *(key.alias(name) for name, key in folders.items()))
    with new_output(rows, path) as folder:
        writer = lines.write.partitionBy(*folders)
        writer.text(str(folder), compression=compression or "none")
        _drop_key_names(folder, [], _ENDINGS[compression])


def _folder_name(rows: DataFrame, position: int) -> Column:
    if rows.columns == [FIELDS]:
        text = F.get(FIELDS, position)
    else:
        field = rows.schema[position]
        text = to_text(column(field.name), field.dataType, printed=True)
    name = F.translate(F.coalesce(text, F.lit("null")), "/", "-")
    refusal = F.raise_error(F.format_string("the key '%s' cannot name a folder", name))
    return F.when(name.isin("", ".", ".."), refusal).otherwise(name)


def _drop_key_names(folder: Path, keys: list[str], ending: str) -> None:
    """Renames Spark's `key0=a/part-00000` to MultiStorage's `a/a-0,000`."""
    children = [it for it in folder.children() if it.name.startswith(("key", "part-"))]
    for number, child in enumerate(children):
        if child.is_folder():
            key = unquote(child.name.partition("=")[2])
            _drop_key_names(child, [*keys, key], ending)
            child.rename(folder / f"{key}{ending}")
        else:
            index = f"{number // 1000},{number % 1000:03}"
            child.rename(folder / f"{'-'.join(keys)}-{index}{ending}")
