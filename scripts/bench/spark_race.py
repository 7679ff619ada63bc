#!/usr/bin/env python3
"""Time the translation of each text job in jobs/ against the same job in Spark SQL, and check that they agree.

It needs the packages in requirements.txt. Both run in one warm local session, in turns. The SQL reads its
files with Spark's own readers, and is NAME.spark.sql where Spark's dialect differs from NAME.sql. Pig runs
each job once, in a process of its own, where --pig names its launcher. The result is a Markdown table.
"""

from __future__ import annotations

import argparse
import os
import re
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil
from pyspark.sql import DataFrame, SparkSession
from race import TABLES, TEXT_FILES, data_folder, digest, run_script, sources_in

JOBS = Path(__file__).resolve().parent / "jobs"
Run = Callable[[Path], None]


class Seconds(NamedTuple):
    clock: float
    #: Of this program and its children. Other programs disturb it less than the clock.
    processor: float


def source(spark: SparkSession, name: str, data: Path) -> DataFrame:
    columns = TABLES[name.split("_")[0]]
    reader = spark.read.schema(
        ", ".join(f"{column} {kind}" for column, kind in columns.items()).replace("TEXT", "STRING")
    )
    if name in TEXT_FILES:
        return reader.csv(
            str(data / TEXT_FILES[name].removesuffix("/*/*")), sep="\t", quote="", recursiveFileLookup=True
        )
    return reader.load(str(data / name.replace("_", ".")), name.split("_")[1], header=True)


def run_sql(spark: SparkSession, job: Path, data: Path, out: Path) -> None:
    own = job.with_suffix(".spark.sql")
    query = (own if own.exists() else job.with_suffix(".sql")).read_text().replace('"', "`")
    for name in sources_in(query):
        source(spark, name, data).createOrReplaceTempView(name)
    spark.sql(query).write.csv(str(out), sep="\t", quote="")


def run_translation(spark: SparkSession, program: Path, data: Path, out: Path) -> None:
    runpy.run_path(str(program))["main"](spark, data=str(data), out=str(out))


def processor_seconds() -> float:
    own = psutil.Process()
    return float(sum(sum(process.cpu_times()[:4]) for process in [own, *own.children(recursive=True)]))


def fastest(job: Path, runs: list[Run], repeat: int) -> list[Seconds]:
    """The least times of each way to run a job. The ways take turns, and their first outputs must agree."""
    times: list[list[Seconds]] = [[] for _ in runs]
    digests = set()
    for _ in range(repeat):
        for run, own in zip(runs, times, strict=True):
            with tempfile.TemporaryDirectory() as scratch:
                processor, clock = processor_seconds(), time.perf_counter()
                run(Path(scratch) / "out")
                own.append(Seconds(time.perf_counter() - clock, processor_seconds() - processor))
                if len(own) == 1:
                    digests.add(digest(Path(scratch) / "out", ordered="result = ORDER" in job.read_text()))
    if len(digests) > 1:
        sys.exit(f"{job.stem}: the translation's rows differ from those of the SQL")
    return [Seconds(*map(min, zip(*own, strict=True))) for own in times]


def print_row(*cells: str | float) -> None:
    print("|", " | ".join(cell if isinstance(cell, str) else f"{cell:.2f}" for cell in cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("snout", type=Path)
    parser.add_argument("--pig", type=Path, help="Pig's launcher")
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--repeat", type=int, default=3, help="how many runs on Spark to take the fastest of")
    parser.add_argument("--only", default="", help="a regular expression over the jobs' names")
    options = parser.parse_args()

    data = data_folder(options.rows)
    jobs = [job for job in sorted(JOBS.glob("*.pig")) if re.search(options.only, job.stem)]
    jobs = [job for job in jobs if "ParquetLoader" not in job.read_text()]
    settings: dict[str, float | str | None] = {
        "spark.driver.memory": "2g",
        "spark.sql.session.timeZone": "UTC",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
    }
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    print(f"Seconds for {options.rows:,} rows, on Spark {spark.version} with {os.cpu_count()} cores.\n")
    pig_headings = ["Pig", "Pig, CPU"] if options.pig else []
    headings = ["Spark SQL", "Translated", "Ratio", "Spark SQL, CPU", "Translated, CPU", "Ratio, CPU", *pig_headings]
    print_row("Job", *headings)
    print_row("---", *["--:"] * len(headings))
    ratios, loads = [], []
    with tempfile.TemporaryDirectory() as code:
        sys.path.insert(0, code)
        parameters = ["-p", f"DATA={data}", "-p", "OUT=out"]
        translate = [options.snout.resolve(), "translate", "--out", code, *parameters, *jobs]
        subprocess.run(translate, check=True, capture_output=True)
        for job in jobs:
            by_hand = partial(run_sql, spark, job, data)
            translated = partial(run_translation, spark, Path(code) / f"{job.stem}.py", data)
            # The first job also warms the JVM up.
            sql, own = fastest(job, [by_hand, translated], options.repeat + 2 * (job == jobs[0]))
            loads.append(os.getloadavg()[0])
            ratio = Seconds(own.clock / sql.clock, own.processor / sql.processor)
            ratios.append(ratio)
            cells = [sql.clock, own.clock, ratio.clock, sql.processor, own.processor, ratio.processor]
            if options.pig:
                cells += fastest(job, [partial(run_script, [str(options.pig.resolve())], job, data)], 1)[0]
            print_row(f"`{job.stem}`", *cells)
    print()
    for name, values in zip(["The ratio", "The ratio of CPU times"], zip(*ratios, strict=True), strict=True):
        print(f"{name} is {statistics.geometric_mean(values):.2f} by geometric mean, and {max(values):.2f} at worst.")
    print(f"The machine's load average was from {min(loads):.1f} to {max(loads):.1f}.")


if __name__ == "__main__":
    main()
