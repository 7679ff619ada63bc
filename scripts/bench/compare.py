#!/usr/bin/env python3
"""Time `snout diff` on two outputs beside DuckDB's EXCEPT ALL both ways, and `snout run` with and without `--stats`.

It uses the data of race.py. The second output has the rows of the first in another order, with one in 10,000 changed.
"""

from __future__ import annotations

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb
from race import AS_TSV, data_folder, duckdb_sources


def median_seconds(work: Callable[[], object], repeat: int) -> float:
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def compare_outputs(snout: Path, data: Path, scratch: Path, repeat: int) -> None:
    old, new = duckdb_sources(data)["visits"], duckdb_sources(scratch)["visits"]
    changed = f"""SELECT * REPLACE (bytes + ("at" % 10000 = 0)::INT AS bytes) FROM {old} ORDER BY hash("at")"""
    duckdb.connect().execute(f"COPY ({changed}) TO '{scratch}/visits.tsv' {AS_TSV}")

    def with_duckdb() -> None:
        query = (
            f"SELECT count(*) FROM ((FROM {old} EXCEPT ALL FROM {new}) UNION ALL (FROM {new} EXCEPT ALL FROM {old}))"
        )
        duckdb.connect().execute(query).fetchall()

    def with_snout() -> None:
        result = subprocess.run([snout, "diff", data / "visits.tsv", scratch / "visits.tsv"], capture_output=True)
        if result.returncode != 1:
            raise SystemExit(f"snout diff ended with status {result.returncode}")

    print(f"diff: snout {median_seconds(with_snout, repeat):.2f} s, DuckDB {median_seconds(with_duckdb, repeat):.2f} s")


def compare_statistics(snout: Path, data: Path, scratch: Path, repeat: int) -> None:
    ratios = {}
    for job in sorted((Path(__file__).parent / "jobs").resolve().glob("*.pig")):
        command = [str(snout), "run", "--overwrite", "-p", f"DATA={data}", "-p", "OUT=out", "-f", str(job)]
        plain, counted = (
            median_seconds(
                partial(subprocess.run, command + flags, cwd=scratch, check=True, capture_output=True), repeat
            )
            for flags in ([], ["--stats"])
        )
        ratios[job.stem] = counted / plain
        print(f"{job.stem:22}{plain:6.2f} s, and {counted:.2f} s with --stats", flush=True)
    mean = statistics.geometric_mean(ratios.values())
    print(f"--stats: {mean:.2f} times as long by geometric mean, {max(ratios.values()):.2f} at worst")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--snout", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    data = data_folder(options.rows)
    with tempfile.TemporaryDirectory() as scratch:
        compare_outputs(options.snout.resolve(), data, Path(scratch), options.repeat)
        compare_statistics(options.snout.resolve(), data, Path(scratch), options.repeat)


if __name__ == "__main__":
    main()
