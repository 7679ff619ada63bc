"""Paths on any file system that Spark can reach, through Hadoop's classes in the
driver.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from pyspark.sql import SparkSession

#: The setting that holds the folder which `cd` has moved to.
WORKING_FOLDER = "spark.pig.workingFolder"
_BLOCK_BYTES = 1 << 20


def jvm(spark: SparkSession) -> Any:
    """The driver's Java classes, by their packages."""
    return spark.sparkContext._jvm


def configuration(spark: SparkSession) -> Any:
    """Hadoop's settings, together with those of the session."""
    return spark._jsparkSession.sessionState().newHadoopConf()


def escape_glob(text: str) -> str:
    """A glob that matches only this text."""
    return re.sub(r"[\\{}\[\]*?]", r"\\\g<0>", text)


class Path:
    """A file or folder. `str(path)` is its full URI."""

    def __init__(self, spark: SparkSession, files: Any, java: Any) -> None:
        self.spark, self.files, self.java = spark, files, java

    @staticmethod
    def of(spark: SparkSession, text: str, *, local: bool = False) -> Path:
        """The path that a script means. A `local` one is on the driver's own disk."""
        hadoop = jvm(spark).org.apache.hadoop.fs
        java_path = hadoop.Path
        path, settings = java_path(text), configuration(spark)
        folder = spark.conf.get(WORKING_FOLDER, None)
        if folder and (not local or folder.startswith("file:")):
            path = java_path(folder, path)
        if local:
            files = hadoop.FileSystem.getLocal(settings)
        else:
            files = path.getFileSystem(settings)
        return Path(spark, files, files.makeQualified(path))

    def __str__(self) -> str:
        return str(self.java.toString())

    def __truediv__(self, name: str) -> Path:
        separator = "" if self.java.isRoot() else "/"
        return self._other(self.java.suffix(separator + name))

    @property
    def name(self) -> str:
        return str(self.java.getName())

    @property
    def parent(self) -> Path:
        return self._other(self.java.getParent())

    def exists(self) -> bool:
        return bool(self.files.exists(self.java))

    def is_folder(self) -> bool:
        return bool(self.files.isDirectory(self.java))

    def children(self) -> list[Path]:
        """What is directly in a folder, by name. A file is its own only child."""
        return self._sorted(self.files.listStatus(self.java))

    def matches(self) -> list[Path]:
        """The paths that this one matches as a glob, by name."""
        return self._sorted(self.files.globStatus(self.java) or [])

    def blocks(self) -> Iterator[bytes]:
        """The contents of a file, a part at a time."""
        size = self.files.getFileStatus(self.java).getLen()
        read = jvm(self.spark).org.apache.commons.io.IOUtils.toByteArray
        stream = self.files.open(self.java)
        try:
            for start in range(0, size, _BLOCK_BYTES):
                yield bytes(read(stream, min(_BLOCK_BYTES, size - start)))
        finally:
            stream.close()

    def write(self, content: bytes) -> None:
        stream = self.files.create(self.java)
        try:
            stream.write(bytearray(content))
        finally:
            stream.close()

    def make_folder(self) -> None:
        if not self.files.mkdirs(self.java):
            raise OSError(f"cannot create {self}")

    def rename(self, target: Path) -> None:
        if not self.files.rename(self.java, target.java):
            raise OSError(f"cannot move {self} to {target}")

    def delete(self) -> None:
        """Deletes a file, or a folder with all that is in it."""
        if not self.files.delete(self.java, True) and self.exists():
            raise OSError(f"cannot delete {self}")

    def _other(self, java: Any) -> Path:
        return Path(self.spark, self.files, java)

    def _sorted(self, statuses: Any) -> list[Path]:
        return sorted((self._other(status.getPath()) for status in statuses), key=str)
