"""STORE with PigStorage, and DUMP."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from .hadoop import Path
from .inputs import file_names, in_pig_tasks
from .rows import by_position, delimiter_byte, joined, stored_line
from .schema_file import write_schema_files
from .text import to_text

_CODECS_BY_ENDING = {".gz": "gzip", ".bz2": "bzip2", ".bz": "bzip2"}
_IDS_PER_PARTITION = 1 << 33


def store(
    rows: DataFrame,
    path: str,
    *,
    delimiter: str = "\t",
    compression: str | None = None,
    schema_file: str | None = None,
    overwrite: bool = False,
    parts: str | None = None,
) -> None:
    """Writes lines of delimited fields into a new folder, as PigStorage does.

    A folder whose name ends in `.gz` or `.bz2` is compressed. `schema_file` is the
    schema to write into `.pig_schema`, as DESCRIBE prints it. `parts` is what the
    names of the files start with, such as `part-r`, for jobs that need Pig's names.
    """
    rows = by_position(rows)
    lines = rows.select(stored_line(rows, delimiter))
    with new_output(rows, path, overwrite=overwrite, parts=parts) as folder:
        write_lines(lines, folder, compression or codec_of(path))
        if schema_file is not None:
            write_schema_files(folder, schema_file, delimiter_byte(delimiter))


def dump(rows: DataFrame) -> None:
    """Prints each row as DUMP does. The driver holds one partition at a time."""
    rows = by_position(rows)
    line = F.concat(
        F.lit("("),
        joined(rows, ",", as_text=partial(to_text, printed=True)),
        F.lit(")\n"),
    )
    lines = rows.select(line.cast("binary")).toLocalIterator()
    # Unlike STORE, DUMP replaces the bytes that are not UTF-8.
    print_bytes(text.decode(errors="replace").encode() for (text,) in lines)


def print_bytes(texts: Iterable[bytes]) -> None:
    """Prints bytes as they are, where standard output allows that."""
    sys.stdout.flush()
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.writelines(texts)
    else:
        sys.stdout.writelines(text.decode(errors="replace") for text in texts)
    sys.stdout.flush()


@contextmanager
def new_output(
    rows: DataFrame, path: str, *, overwrite: bool = False, parts: str | None = None
) -> Iterator[Path]:
    """The folder to write into. It must not exist, and is removed if writing fails."""
    spark = rows.sparkSession
    folder = Path.of(spark, path)
    if overwrite:
        _clear(rows, folder)
    if folder.exists():
        raise FileExistsError(f"the output {folder} already exists")
    try:
        yield folder
    except BaseException:
        _remove_unfinished(folder)
        raise
    if parts is not None:
        _rename_parts(folder, parts)


def write_lines(
    lines: DataFrame, folder: Path, compression: str | None, line_end: str | None = None
) -> None:
    lines.write.text(str(folder), compression=compression or "none", lineSep=line_end)


def with_header(lines: DataFrame, header: str) -> DataFrame:
    """Puts a header, with its line break, before the first `line` of each file."""
    is_first = F.monotonically_increasing_id() % _IDS_PER_PARTITION == 0
    before = F.when(is_first, header).otherwise("")
    return in_pig_tasks(lines).select(F.concat(before, "line"))


def codec_of(path: str) -> str | None:
    """The compression that the ending of an output's name asks for."""
    return _CODECS_BY_ENDING.get("." + path.rstrip("/").rpartition(".")[2])


def _clear(rows: DataFrame, folder: Path) -> None:
    inside = f"{folder}/"
    if any(f"{file}/".startswith(inside) for file in file_names(rows)):
        raise ValueError(f"cannot overwrite {folder}, because the job reads from it")
    folder.delete()


def _remove_unfinished(folder: Path) -> None:
    # Another job may have made the folder in the meantime, so its files must stay.
    if folder.exists() and not folder.children():
        folder.delete()


def _rename_parts(folder: Path, prefix: str) -> None:
    files = [file for file in folder.children() if file.name.startswith("part-")]
    for number, file in enumerate(files):
        ending = re.sub(r"^[^.]*(\.txt)?", "", file.name)
        file.rename(folder / f"{prefix}-{number:05}{ending}")
