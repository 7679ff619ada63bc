#!/usr/bin/env python3
"""Time the translation of each job in jobs/ against the same job in Spark SQL, and check that they agree.

It needs the packages in requirements.txt. Both run in one warm local session. The SQL reads its
files with Spark's own readers, and is NAME.spark.sql where Spark's dialect differs from NAME.sql.
"""

from __future__ import annotations

import argparse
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

import psutil
from pyspark.sql import DataFrame, SparkSession
from race import TABLES, TEXT_FILES, data_folder, digest, sources_in

JOBS = Path(__file__).resolve().parent / "jobs"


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
    spark.catalog.clearCache()


def processor_seconds() -> float:
    """The time that this program and its JVM have computed for, which other programs disturb less than the clock."""
    own = psutil.Process()
    return float(sum(sum(process.cpu_times()[:2]) for process in [own, *own.children(recursive=True)]))


def measure(run: Callable[[Path], None], clock: Callable[[], float], ordered: bool) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as scratch:
        start = clock()
        run(Path(scratch) / "out")
        return clock() - start, digest(Path(scratch) / "out", ordered)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("snout", type=Path)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--repeat", type=int, default=3, help="how many runs to take the fastest of")
    parser.add_argument("--only", default="", help="a regular expression over the jobs' names")
    parser.add_argument("--cpu", action="store_true", help="measure processor time, for a busy machine")
    options = parser.parse_args()

    data, ratios = data_folder(options.rows), []
    settings = {"spark.ui.enabled": False, "spark.ui.showConsoleProgress": False, "spark.sql.session.timeZone": "UTC"}
    spark = SparkSession.builder.config("spark.driver.memory", "2g").config(map={**settings}).getOrCreate()
    clock = processor_seconds if options.cpu else time.perf_counter
    print(f"{'seconds':22}{'Spark SQL':>12}{'translated':>12}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as code:
        sys.path.insert(0, code)
        for job in sorted(job for job in JOBS.glob("*.pig") if re.search(options.only, job.stem)):
            parameters = ["-p", f"DATA={data}", "-p", "OUT=out"]
            subprocess.run(
                [options.snout, "translate", "--out", code, *parameters, job], check=True, capture_output=True
            )
            by_hand = partial(run_sql, spark, job, data)
            translated = partial(run_translation, spark, Path(code) / f"{job.stem}.py", data)
            ordered = "result = ORDER" in job.read_text()
            rounds = [[measure(run, clock, ordered) for run in (by_hand, translated)] for _ in range(options.repeat)]
            if len({rows for both in rounds for _, rows in both}) > 1:
                sys.exit(f"{job.stem}: the translation's rows differ from those of the SQL")
            sql, own = (min(seconds for seconds, _ in runs) for runs in zip(*rounds, strict=True))
            ratios.append(own / sql)
            print(f"{job.stem:22}{sql:12.2f}{own:12.2f}{own / sql:8.2f}", flush=True)
    print(f"{statistics.geometric_mean(ratios):.2f} by geometric mean, {max(ratios):.2f} at worst")


if __name__ == "__main__":
    main()
