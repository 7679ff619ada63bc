"""The files that a LOAD reads, and their lines."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import groupby
from operator import itemgetter
from urllib.parse import unquote
from uuid import uuid4

from pyspark.sql import Column, DataFrame, DataFrameReader, Row, SparkSession
from pyspark.sql import functions as F

from . import sql
from .hadoop import Path, escape_glob, jvm
from .session import prepare

#: Hadoop's setting for the text that ends a line, in place of any line break.
RECORD_DELIMITER = "textinputformat.record.delimiter"
_HIDDEN = ("_", ".")
_SPLIT_BYTES = 128 << 20
_MOST_TASKS = 2**31 - 1


def roots(spark: SparkSession, path: str) -> list[Path]:
    """The files and folders that a list of globs names, but for the hidden ones."""
    prepare(spark)
    found: list[Path] = []
    for glob in _split_list(path):
        matches = Path.of(spark, glob.strip()).matches()
        visible = [match for match in matches if not match.name.startswith(_HIDDEN)]
        if not visible:
            raise FileNotFoundError(f"the input {glob} does not exist, or is hidden")
        found += visible
    return found


def read_files(
    found: list[Path], read: Callable[[DataFrameReader, list[str]], DataFrame]
) -> DataFrame:
    """Calls `read` to scan every file in and below the paths.

    As in Pig, a file that is named twice is read twice, and a folder such as
    `day=1` adds no column.
    """
    spark = found[0].spark

    def scan(paths: list[str]) -> DataFrame:
        # An option of its own keeps a scan from using rows that an earlier one cached.
        reader = spark.read.options(recursiveFileLookup="true", scan=uuid4().hex)
        return read(reader, [escape_glob(path) for path in paths])

    scans = []
    for paths in _without_overlaps([str(root) for root in found]):
        rows = scan(paths)
        files = file_names(rows)
        # Spark takes a hidden name such as `_day=1` for a partition.
        visible = [file for file in files if not _is_hidden_below(paths, file)]
        scans.append(rows if visible == files else scan(visible))
    return reduce(DataFrame.union, scans) if len(scans) > 1 else scans[0]


def read_lines(found: list[Path], *more: Column) -> DataFrame:
    """The column `line`, and `more` columns of each file's `_metadata`."""
    line_end = found[0].spark.conf.get(RECORD_DELIMITER, None) or None

    def read(reader: DataFrameReader, paths: list[str]) -> DataFrame:
        lines = reader.text(paths, lineSep=line_end)
        return lines.select(F.expr("value as line"), *more)

    return read_files(found, read)


def first_line(lines: DataFrame) -> bytes | None:
    """The first line of the first file behind a DataFrame."""
    for file in file_names(lines):
        first = read_lines([Path.of(lines.sparkSession, file)])
        if row := first.select(F.col("line").cast("binary")).head():
            return bytes(row[0])
    return None


def without_header(lines: DataFrame) -> DataFrame:
    """Drops every line that equals the first, as piggybank's loaders do."""
    header = first_line(lines)
    if header is None:
        return lines
    return lines.where(f"line != {sql.literal(header)}")


def file_by_file(
    found: list[Path], parse: Callable[[Iterator[str]], Iterable[str]]
) -> DataFrame:
    """The column `line`, with the records that `parse` makes of each file's lines.

    `parse` runs on the workers, so it must not use this package's globals.
    """
    start = F.col("_metadata.file_block_start").alias("start")
    lines = read_lines(found, file_path().alias("file"), start)
    lines = lines.withColumn("number", F.monotonically_increasing_id())
    lines = lines.repartition("file").sortWithinPartitions("file", "start", "number")

    def parse_files(rows: Iterable[Row]) -> Iterator[tuple[str]]:
        for _, file in groupby(rows, key=itemgetter(1)):
            for record in parse(row[0] for row in file):
                yield (record,)

    return lines.rdd.mapPartitions(parse_files).toDF("line string")


def in_pig_tasks(rows: DataFrame) -> DataFrame:
    """Merges partitions as Pig merges small files: one for each 128 MB of input."""
    leaves = rows._jdf.queryExecution().analyzed().collectLeaves()
    tasks = 0.0
    for index in range(leaves.size()):
        leaf = leaves.apply(index)
        if leaf.nodeName() == "LogicalRDD":
            tasks = max(tasks, leaf.rdd().getNumPartitions())
        else:
            tasks += int(str(leaf.stats().sizeInBytes())) / _SPLIT_BYTES
    return rows.coalesce(min(max(math.ceil(tasks), 1), _MOST_TASKS))


def file_path() -> Column:
    """For `read_lines`: the URI of each line's file, as Hadoop prints it."""
    return F.url_decode(F.regexp_replace("_metadata.file_path", r"\+", "%2B"))


def file_names(rows: DataFrame) -> list[str]:
    """The files behind a DataFrame, by name."""
    # PySpark's `inputFiles` calls the JVM for each file.
    mapper = jvm(rows.sparkSession).com.fasterxml.jackson.databind.ObjectMapper()
    uris = json.loads(mapper.writeValueAsString(rows._jdf.inputFiles()))
    return sorted(unquote(uri).replace(":///", ":/", 1) for uri in uris)


def _split_list(path: str) -> list[str]:
    """Splits at the commas that are not between braces."""
    globs, depth = [""], 0
    for character in path:
        depth += {"{": 1, "}": -1}.get(character, 0)
        if character == "," and depth == 0:
            globs.append("")
        else:
            globs[-1] += character
    return globs


def _without_overlaps(paths: list[str]) -> list[list[str]]:
    """Groups of paths, none of which is in another of its group."""
    groups: list[dict[str, None]] = []
    for path in sorted(paths, key=lambda path: path.count("/")):
        for group in groups:
            if not any(holder in group for holder in _holders(path)):
                group[path] = None
                break
        else:
            groups.append({path: None})
    return [list(group) for group in groups]


def _holders(path: str) -> list[str]:
    """The path and each folder above it, the innermost first."""
    names = path.split("/")
    return ["/".join(names[:count]) for count in range(len(names), 0, -1)]


def _is_hidden_below(paths: list[str], file: str) -> bool:
    if "/_" not in file:
        return False
    for holder in _holders(file):
        if holder in paths:
            return False
        if holder.rpartition("/")[2].startswith(_HIDDEN):
            return True
    return False
