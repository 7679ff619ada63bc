"""Grunt's file commands. Only the paths of `fs` are globs."""

from __future__ import annotations

import os
import subprocess
import tempfile
from functools import partial

from pyspark.sql import SparkSession

from .hadoop import WORKING_FOLDER, Path, configuration, jvm
from .storing import print_bytes


def rmf(spark: SparkSession, *paths: str) -> None:
    """Deletes files and folders, if they exist."""
    for path in paths:
        Path.of(spark, path).delete()


def rm(spark: SparkSession, *paths: str) -> None:
    """Deletes files and folders, which must exist."""
    for path in paths:
        _existing(spark, path).delete()


def require_one_file(spark: SparkSession, path: str) -> None:
    """Fails if an input has several files, so that its rows have no fixed order."""
    found = Path.of(spark, path).children()
    if sum(not file.name.startswith(("_", ".")) for file in found) > 1:
        raise ValueError(
            f"{path} is a folder, so RANK may number its rows in another order than "
            "Pig; sort them first, or remove this check"
        )


def mkdir(spark: SparkSession, path: str) -> None:
    Path.of(spark, path).make_folder()


def cp(spark: SparkSession, source: str, target: str) -> None:
    """Copies a file or folder to `target`, or into it if it is a folder."""
    _copy(_existing(spark, source), Path.of(spark, target))


def copy_from_local(spark: SparkSession, source: str, target: str) -> None:
    """As `cp`, from the driver's own disk."""
    _copy(_existing(spark, source, local=True), Path.of(spark, target))


def copy_to_local(spark: SparkSession, source: str, target: str) -> None:
    """As `cp`, to the driver's own disk."""
    _copy(_existing(spark, source), Path.of(spark, target, local=True))


def mv(spark: SparkSession, source: str, target: str) -> None:
    """Moves a file or folder to `target`, or into it if it is a folder."""
    moved, place = _existing(spark, source), Path.of(spark, target)
    # On a local disk Pig replaces a file, which newer releases of Hadoop will not do.
    is_local_file = (
        str(place).startswith("file:") and place.exists() and not place.is_folder()
    )
    if is_local_file and str(moved).startswith("file:") and not moved.is_folder():
        os.replace(moved.java.toUri().getPath(), place.java.toUri().getPath())
        for file in (moved, place):
            (file.parent / f".{file.name}.crc").delete()
    else:
        moved.rename(place)


def cat(spark: SparkSession, *paths: str) -> None:
    """Prints files, and the files that are directly in folders."""
    for path in paths:
        for file in _existing(spark, path).children():
            if not file.is_folder():
                print_bytes(file.blocks())


def ls(spark: SparkSession, path: str = ".") -> None:
    for entry in _existing(spark, path).children():
        status = entry.files.getFileStatus(entry.java)
        if status.isDirectory():
            print(f"{entry}\t<dir>")
        else:
            print(f"{entry}<r {status.getReplication()}>\t{status.getLen()}")


def cd(spark: SparkSession, path: str | None = None) -> None:
    """Makes later relative paths start in a folder, or again where they did at
    first.
    """
    if path is None:
        spark.conf.unset(WORKING_FOLDER)
        return
    folder = _existing(spark, path)
    if not folder.is_folder():
        raise NotADirectoryError(f"{folder} is not a folder")
    spark.conf.set(WORKING_FOLDER, str(folder))


def pwd(spark: SparkSession) -> None:
    print(Path.of(spark, "."))


def fs(spark: SparkSession, *words: str) -> None:
    """Runs a command of `hadoop fs`, such as `fs(spark, "-rm", "-r", "out")`."""
    java = jvm(spark)
    arguments = spark.sparkContext._gateway.new_array(java.String, len(words))  # type: ignore[union-attr]
    for index, word in enumerate(words):
        arguments[index] = word
    shell = java.org.apache.hadoop.fs.FsShell(configuration(spark))
    here = Path.of(spark, ".")
    earlier_folder, earlier_out = here.files.getWorkingDirectory(), java.System.out
    # The command prints in the JVM, whose output need not be this program's.
    with tempfile.NamedTemporaryFile() as printed:
        out = java.java.io.PrintStream(printed.name)
        try:
            java.System.setOut(out)
            here.files.setWorkingDirectory(here.java)
            status = shell.run(arguments)
        finally:
            here.files.setWorkingDirectory(earlier_folder)
            java.System.setOut(earlier_out)
            out.close()
        print_bytes(iter(partial(printed.read, 1 << 20), b""))
    if status != 0:
        raise OSError(f"fs {' '.join(words)} failed with status {status}")


def sh(command: str) -> None:
    """Runs a shell command on the driver, and fails if it does."""
    with subprocess.Popen(
        ["sh", "-c", command], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as shell:
        print_bytes(shell.stdout or [])
    if shell.returncode != 0:
        raise subprocess.CalledProcessError(shell.returncode, command)


def _existing(spark: SparkSession, text: str, *, local: bool = False) -> Path:
    path = Path.of(spark, text, local=local)
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist")
    return path


def _copy(source: Path, target: Path) -> None:
    spark = source.spark
    copy = jvm(spark).org.apache.hadoop.fs.FileUtil.copy
    settings = configuration(spark)
    if not copy(source.files, source.java, target.files, target.java, False, settings):
        raise OSError(f"cannot copy {source} to {target}")
