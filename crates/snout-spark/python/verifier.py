"""Runs jobs for `snout translate --verify`, on one local Spark.

The argument is the folder of the jobs. Each line of standard input asks for one run, in JSON, and gets one line back.
A job's loaders and storers are its real ones, but each is given a temporary folder in place of its path.
"""

from __future__ import annotations

import importlib.util
import json
import os
import shutil
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

MESSAGE_LINES = 3


def missing_part() -> str | None:
    if sys.version_info[:2] < (3, 9):
        return f"Python 3.9 or later is needed, and {sys.executable} is older; set PYSPARK_PYTHON to a newer one"
    if importlib.util.find_spec("pyspark") is None:
        return (
            f"PySpark is not installed for {sys.executable}; "
            "run `pip install pyspark`, or set PYSPARK_PYTHON to a Python that has it"
        )
    from pyspark.version import __version__

    if [int(part) for part in __version__.split(".")[:2]] < [3, 5]:
        return f"PySpark 3.5 or later is needed, and {sys.executable} has {__version__}"
    home = os.environ.get("JAVA_HOME")
    if home and not shutil.which("java", path=os.path.join(home, "bin")):
        return f"JAVA_HOME is `{home}`, which has no Java; install Java 17, and set JAVA_HOME to it"
    if not home and not shutil.which("java"):
        return "Java is missing; install Java 17, and put `java` on the PATH or set JAVA_HOME"
    return None


def start_spark() -> SparkSession:
    from pyspark.sql import SparkSession

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    here = os.getcwd()
    # The jobs are so small that Java's optimising compiler only costs time.
    java_options = (
        f'-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData "-Djava.io.tmpdir={Path(here).as_posix()}"'
    )
    settings: dict[str, Any] = {
        "spark.driver.extraJavaOptions": java_options,
        "spark.driver.host": "127.0.0.1",
        "spark.hadoop.fs.defaultFS": "file:///",
        "spark.local.dir": here,
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "2",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    return SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()


class Run:
    """One run of a job, as a request describes it."""

    def __init__(self, spark: SparkSession, code: Path, request: dict[str, Any]) -> None:
        import pig

        self.spark, self.job, self.request = spark, code / request["job"], request
        self.helpers: dict[str, Callable[..., Any]] = {name: getattr(pig, name) for name in pig.__all__}
        self.is_storing = False

    def start(self) -> None:
        from pyspark.sql import DataFrameWriter, DataFrameWriterV2

        import pig
        from pig.job_file import JobFile, without_effects

        with ExitStack() as stack:
            stack.enter_context(without_effects(self.spark))
            replacements: dict[str, Callable[..., Any]] = {"dump": self.dump, "backticks": lambda command: ""}
            for name in self.helpers:
                if name.startswith(("load", "store")):
                    replacements[name] = partial(self.load if name.startswith("load") else self.store, name)
            if self.request["runs_code"]:
                self.find_code()
            else:
                replacements["register"] = lambda spark, path: None
            stack.enter_context(patch.multiple(pig, **replacements))  # type: ignore[call-overload]
            for writer in (DataFrameWriter, DataFrameWriterV2):
                stack.enter_context(patch.object(writer, "__init__", self.guarded(writer.__init__)))
            job = JobFile(self.job, self.request["parameters"])
            job.run(self.spark, dict.fromkeys(self.request["relations"], self.show))

    def find_code(self) -> None:
        """Lets the job find its jars and its commands' files."""
        import pig
        from pig.hadoop import WORKING_FOLDER

        os.chdir(self.request["working_folder"])
        self.spark.conf.set(WORKING_FOLDER, f"file:{Path.cwd().as_posix()}")
        os.environ["PIG_CLASSPATH"] = os.pathsep.join(self.request["pig_jars"])
        for jar in self.request["users_jars"]:
            pig.register(self.spark, jar)

    def guarded(self, create: Callable[..., None]) -> Callable[..., None]:
        def create_writer(*arguments: object) -> None:
            if not self.is_storing:
                raise PermissionError(
                    "the job writes by itself, and only `pig.store` can be sent to a temporary folder"
                )
            create(*arguments)

        return create_writer

    def stand_in(self, kind: str, path: str) -> tuple[str, bool]:
        """The folder for a path, and whether it is plain text. The statements that share a path take turns."""
        files = [file for file in self.request[kind] if file["written"] == path]
        if not files:
            raise LookupError(f"the job {kind} `{path}`, and the script does not")
        if len(files) > 1:
            self.request[kind].remove(files[0])
        return files[0]["folder"], files[0]["is_plain_text"]

    def load(self, helper: str, spark: SparkSession, path: str, *arguments: Any, **options: Any) -> Any:
        from pig.hadoop import escape_glob

        folder, is_plain_text = self.stand_in("loads", path)
        pattern = escape_glob(uri(folder))
        if is_plain_text:
            return self.helpers["load"](spark, pattern, *arguments[:1])
        return self.helpers[helper](spark, pattern, *arguments, **options)

    def store(self, helper: str, rows: DataFrame, path: str, *arguments: Any, **options: Any) -> None:
        folder, is_plain_text = self.stand_in("stores", path)
        with self.storing():
            if is_plain_text:
                self.helpers["store"](rows, uri(folder))
            else:
                self.helpers[helper](rows, uri(folder), *arguments, **options)

    def dump(self, rows: DataFrame) -> None:
        if not self.request["dumps"]:
            raise LookupError("the job dumps more often than the script")
        with self.storing():
            self.helpers["store"](rows, uri(self.request["dumps"].pop(0)))

    def show(self, variable: str, rows: DataFrame) -> None:
        with self.storing():
            self.helpers["store"](rows, uri(self.request["relations"][variable]))

    @contextmanager
    def storing(self) -> Iterator[None]:
        """While relations are shown, one that fails is known by its missing folder, and the job goes on."""
        self.is_storing = True
        try:
            with suppress(*([Exception] if self.request["relations"] else [])):
                yield
        finally:
            self.is_storing = False

    def failure(self) -> str | None:
        try:
            self.start()
        except Exception as error:
            if self.request["relations"]:
                return None
            lines = [
                frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(self.job)
            ]
            place = f"{self.job.name}:{lines[-1]}: " if lines else ""
            return place + "\n".join(f"{type(error).__name__}: {error}".strip().splitlines()[:MESSAGE_LINES])
        return None


def uri(folder: str) -> str:
    return f"file:///{Path(folder).as_posix().lstrip('/')}"


def main() -> None:
    # Whatever a job or the JVM prints goes to the log.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def reply(kind: str, text: str | None) -> None:
        print(json.dumps({kind: text}), file=replies, flush=True)

    if reason := missing_part():
        reply("unavailable", reason)
        return
    spark, code = start_spark(), Path(sys.argv[1])
    # The folder comes last, so that a job called `select.py` does not hide Python's module.
    sys.path.append(str(code))
    is_ansi = spark.conf.get("spark.sql.ansi.enabled") == "true"
    reply("started", f"Spark {spark.version} with ANSI mode {'on' if is_ansi else 'off'}")
    for line in sys.stdin.buffer:
        reply("ended", Run(spark, code, json.loads(line)).failure())


if __name__ == "__main__":
    main()
