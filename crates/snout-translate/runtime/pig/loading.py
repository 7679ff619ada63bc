"""LOAD with PigStorage and TextLoader.

A schema is Spark's text for some columns, such as `id int, name string`. A column
that is `binary` there is a bytearray: a string that has the file's bytes, even where
they are not UTF-8. Without a schema, the only column is an array of those.
"""

from __future__ import annotations

from typing import Literal

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import BinaryType

from . import sql
from .hadoop import Path
from .inputs import file_path, read_lines, roots
from .rows import columns_of, cut_lines, split_lines
from .schema_file import is_schema_file

SCHEMA_FILE = ".pig_schema"


def load(
    spark: SparkSession,
    path: str,
    schema: str | None = None,
    *,
    delimiter: str = "\t",
    tag: Literal["name", "path"] | None = None,
    ignore_schema_file: bool = False,
) -> DataFrame:
    """Reads lines of delimited fields, as PigStorage does.

    Unlike in Spark's CSV reader, a blank line is a row, quotes are ordinary text, and
    numbers are read by Pig's rules. With `tag`, the first field names the row's file.
    """
    found = roots(spark, path)
    if not ignore_schema_file:
        require_no_schema_file(found, schema)
    tags = []
    if tag is not None:
        source = (
            file_path() if tag == "path" else F.substring_index(file_path(), "/", -1)
        )
        tags.append(source.alias("tag"))
    return split_lines(read_lines(found, *tags), schema, delimiter)


def load_lines(spark: SparkSession, path: str, schema: str | None = None) -> DataFrame:
    """Reads each line as one field, as TextLoader does."""
    lines = read_lines(roots(spark, path))
    return cut_lines(lines, schema, lambda line: f"array({sql.as_utf8(line)})")


def require_no_schema_file(found: list[Path], schema: str | None) -> None:
    """Fails if Pig would take types from a file that the translation did not see."""
    types = [field.dataType for field in columns_of(schema)] if schema else None
    if types is not None and BinaryType() not in types:
        return
    folder = found[0] if found[0].is_folder() else found[0].parent
    if is_schema_file(folder / SCHEMA_FILE):
        raise ValueError(
            f"Pig would take the types of this input from {folder / SCHEMA_FILE}; "
            "translate the script again with that file beside its sample, "
            "or pass ignore_schema_file=True"
        )
