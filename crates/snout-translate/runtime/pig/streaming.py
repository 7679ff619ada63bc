"""STREAM."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from pyspark import cloudpickle
from pyspark.sql import DataFrame, Row, SparkSession
from pyspark.sql import functions as F

from . import stream_task
from .hadoop import Path
from .inputs import in_pig_tasks
from .rows import by_position, joined, split_lines

# The workers need not have this package.
cloudpickle.register_pickle_by_value(stream_task)  # type: ignore[no-untyped-call]


def stream(
    rows: DataFrame,
    command: str,
    schema: str | None = None,
    *,
    input_delimiter: str = "\t",
    output_delimiter: str = "\t",
    input_file: str | None = None,
    output_file: str | None = None,
    ship: Sequence[str] = (),
    cache: Sequence[str] = (),
    environment: Mapping[str, str] | None = None,
) -> DataFrame:
    """Sends rows through a shell command as lines, and reads rows from its lines.

    The command runs once for each 128 MB of input, in a temporary folder. That has the
    driver's files in `ship`, those that the command names, and the cluster's files in
    `cache`, each of which is written `path#name`.
    """
    spark = rows.sparkSession
    shipped = spark.sparkContext.broadcast(_files(spark, command, ship, cache))
    task = stream_task.Command(
        command, input_file, output_file, environment or {}, os.getcwd()
    )

    def run(part: Iterable[Row]) -> Iterator[tuple[bytes]]:
        return zip(task.run((bytes(row[0]) for row in part), shipped.value))

    rows = by_position(rows)
    line = F.concat(joined(rows, input_delimiter), F.lit("\n")).cast("binary")
    sent = in_pig_tasks(rows.select(line))
    received = spark.createDataFrame(sent.rdd.mapPartitions(run), "line binary")
    lines = received.select(F.col("line").cast("string").alias("line"))
    return split_lines(lines, schema, output_delimiter)


def _files(
    spark: SparkSession, command: str, ship: Sequence[str], cache: Sequence[str]
) -> dict[str, bytes]:
    """The contents of the command's files, by their paths in its folder."""
    files: dict[str, bytes] = {}
    # Pig ships the program, or the script that an interpreter is given.
    for program in re.finditer(
        r"(?:^|\|)\s*(?:(?:perl|python)[\d.]*\s+(?:-\S+\s+)*)?([^\s|]+)", command
    ):
        name = os.path.normpath(program[1])
        if os.path.isfile(name) and not name.startswith(("/", "..")):
            files.update(
                _contents(Path.of(spark, os.path.abspath(name), local=True), name)
            )
    for written in ship:
        path = Path.of(spark, written, local=True)
        files.update(_contents(path, path.name))
    for written in cache:
        location, _, name = written.partition("#")
        path = Path.of(spark, location)
        files.update(_contents(path, os.path.basename(name) or path.name))
    return files


def _contents(path: Path, name: str) -> Iterator[tuple[str, bytes]]:
    if not path.is_folder():
        yield name, b"".join(path.blocks())
        return
    for child in path.children():
        yield from _contents(child, f"{name}/{child.name}")
