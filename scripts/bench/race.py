#!/usr/bin/env python3
"""Time the jobs in jobs/ on snout, DuckDB, Polars and Apache Pig, side by side, and check that they agree.

It needs the packages in requirements.txt. DuckDB makes the data. Both peers run the job's SQL on the same
files, and their times leave out process start. Polars sits out where its SQL cannot do the job. snout
is held against the faster peer of each job. Pig runs only where --pig names its launcher.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import polars

TABLES = {
    "visits": {
        "user": "TEXT",
        "at": "BIGINT",
        "page": "TEXT",
        "status": "INT",
        "bytes": "BIGINT",
        "revenue": "DOUBLE",
        "country": "TEXT",
        "query": "TEXT",
    },
    "users": {"user": "TEXT", "age": "INT", "city": "TEXT", "plan": "TEXT"},
}
POLARS_TYPES = {"TEXT": polars.String, "INT": polars.Int32, "BIGINT": polars.Int64, "DOUBLE": polars.Float64}
# The files behind each name in the SQL. Every `visits_…` holds the rows of `visits`.
TEXT_FILES = {"visits": "visits.tsv", "users": "users.tsv", "visits_gzip": "visits.tsv.gz", "visits_parts": "parts/*/*"}
GNU_TIME = shutil.which("time")
AS_TSV = "(DELIMITER '\t', HEADER false, QUOTE '')"


def make_data(folder: Path, rows: int) -> None:
    """Skewed, repeatable web-visit data: about 100 bytes a row."""
    folder.mkdir()
    db = duckdb.connect()
    db.execute("CREATE MACRO pick(i, salt, n) AS (md5_number_lower(i || salt) % n)::BIGINT")
    db.execute("CREATE MACRO skewed(i, salt, n) AS floor(pow(pick(i, salt, 1000003) / 1000003, 3) * n)::BIGINT")
    db.execute(
        "CREATE MACRO word(i, salt) AS left(md5(skewed(i, salt, 50000)::TEXT), 3 + pick(i, salt, 1000003) % 2 * 3)"
    )
    db.execute(f"""COPY (SELECT 'user' || skewed(i, 'u', {rows // 10}), 1600000000000 + i * 7919,
        '/' || ['news', 'shop', 'help', 'blog', 'video'][1 + pick(i, 's', 5)]
            || '/item-' || skewed(i, 'p', 4000) || '.html',
        [200, 200, 200, 200, 301, 404, 500][1 + pick(i, 'c', 7)], pick(i, 'b', 90000), pick(i, 'r', 1000) / 100,
        ['de', 'us', 'in', 'br', 'jp', 'ng', 'fr', 'mx'][1 + skewed(i, 'n', 8)],
        concat_ws(' ', word(i, '1'), word(i, '2'), word(i, '3'), word(i, '4'), word(i, '5'))
        FROM range({rows}) t(i)) TO '{folder}/visits.tsv' {AS_TSV}""")
    db.execute(f"""COPY (SELECT 'user' || i, 18 + pick(i, 'a', 60), 'city' || skewed(i, 'y', 500),
        ['free', 'plus', 'pro'][1 + pick(i, 'l', 3)]
        FROM range({rows // 10}) t(i)) TO '{folder}/users.tsv' {AS_TSV}""")
    db.execute(f"CREATE TABLE visits AS FROM {duckdb_sources(folder)['visits']}")
    db.execute(f"COPY visits TO '{folder}/visits.tsv.gz' {AS_TSV}")
    db.execute(f"COPY visits TO '{folder}/visits.csv' (HEADER true, FORCE_QUOTE (page, query))")
    db.execute(f"COPY visits TO '{folder}/visits.json'")
    db.execute(
        f"""COPY (SELECT *, "at" % 997 AS part FROM visits) TO '{folder}/parts' {AS_TSV[:-1]}, PARTITION_BY part)"""
    )
    db.execute(f"COPY visits TO '{folder}/visits.parquet'")


def data_folder(rows: int) -> Path:
    """The data, which is made once and kept in the temporary folder."""
    data = Path(tempfile.gettempdir()) / f"snout-race-{rows}"
    if not (data / "visits.parquet").exists():
        shutil.rmtree(data, ignore_errors=True)
        make_data(data, rows)
    return data


def duckdb_sources(data: Path) -> dict[str, str]:
    def text(name: str, file: str) -> str:
        columns = TABLES[name.split("_")[0]]
        options = "delim='\t', quote='', header=false, auto_detect=false, hive_partitioning=false"
        return f"read_csv('{data}/{file}', {options}, columns={columns})"

    return {name: text(name, file) for name, file in TEXT_FILES.items()} | {
        "visits_csv": f"read_csv('{data}/visits.csv', header=true, auto_detect=false, columns={TABLES['visits']})",
        "visits_json": f"read_json('{data}/visits.json', format='newline_delimited', columns={TABLES['visits']})",
        "visits_parquet": f"read_parquet('{data}/visits.parquet')",
    }


def polars_source(name: str, data: Path) -> polars.LazyFrame:
    schema = {column: POLARS_TYPES[kind] for column, kind in TABLES[name.split("_")[0]].items()}
    if name in TEXT_FILES:
        return polars.scan_csv(
            data / TEXT_FILES[name], separator="\t", quote_char=None, has_header=False, schema=schema
        )
    file = data / name.replace("_", ".")
    return (
        polars.scan_parquet(file)
        if file.suffix == ".parquet"
        else (polars.scan_csv if file.suffix == ".csv" else polars.scan_ndjson)(file, schema=schema)
    )


def sources_in(query: str) -> set[str]:
    return set(re.findall(r"\b(?:visits\w*|users)\b", query))


def run_duckdb(job: Path, data: Path, out: Path) -> None:
    db, query = duckdb.connect(), job.with_suffix(".sql").read_text()
    for name in sources_in(query):
        db.execute(f"CREATE VIEW {name} AS FROM {duckdb_sources(data)[name]}")
    out.mkdir()
    db.execute(f"COPY ({query}) TO '{out}/part-0' {AS_TSV}")


def run_polars(job: Path, data: Path, out: Path) -> None:
    query = job.with_suffix(".sql").read_text()
    out.mkdir()
    try:
        rows = polars.SQLContext({name: polars_source(name, data) for name in sources_in(query)}).execute(query)
        rows.sink_csv(out / "part-0", separator="\t", include_header=False, quote_style="never")
    except polars.exceptions.PolarsError:
        pass


def run_script(launcher: list[str], job: Path, data: Path, out: Path) -> None:
    """Run a Pig script. GNU time, where it is installed, leaves the peak memory beside the output."""
    meter = [GNU_TIME, "-f", "%M", "-o", "peak-kb"] if GNU_TIME else []
    command = [*meter, *launcher, "-x", "local", "-p", f"DATA={data}", "-p", f"OUT={out}", "-f", str(job)]
    subprocess.run(command, check=True, cwd=out.parent, capture_output=True, env=os.environ | {"TZ": "UTC"})


def digest(out: Path, ordered: bool) -> int:
    """A checksum of the rows, which depends on their order only where the job sorts."""
    total = 0
    for part in sorted(out.glob("part-*")):
        with part.open("rb") as rows:
            for row in rows:
                total = hash((total, row)) if ordered else total + hash(row)
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--snout", type=Path)
    parser.add_argument("--pig", type=Path)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--jobs", type=Path, default=Path(__file__).resolve().parent / "jobs")
    parser.add_argument("--only", default="", help="a regular expression over the jobs' names")
    parser.add_argument(
        "--need", type=float, help="exit 1 if snout's time over the faster peer's (geometric mean) is above this"
    )
    parser.add_argument("--worst", type=float, help="exit 1 if that ratio is above this on any one job")
    parser.add_argument("--memory", help="passed to snout run, as in 256M")
    options = parser.parse_args()

    data = data_folder(options.rows)
    budget = ["--memory", options.memory] if options.memory else []
    engines = {"duckdb": run_duckdb, "polars": run_polars}
    if options.snout:
        engines["snout"] = lambda *work: run_script([str(options.snout.resolve()), "run", *budget], *work)
    if options.pig:
        engines["pig"] = lambda *work: run_script([str(options.pig.resolve())], *work)

    ratios: dict[str, list[float]] = {name: [] for name in engines if name not in ("duckdb", "polars")}
    print(f"{'seconds':22}" + "".join(f"{name:>9}" for name in engines))
    for job in sorted(job for job in options.jobs.resolve().glob("*.pig") if re.search(options.only, job.stem)):
        seconds, results, peak = {}, {}, ""
        ordered = "result = ORDER" in job.read_text()
        for name, engine in engines.items():
            times = []
            for _ in range(1 if name == "pig" else options.repeat):
                with tempfile.TemporaryDirectory() as scratch:
                    start = time.perf_counter()
                    engine(job, data, Path(scratch) / "out")
                    times.append(time.perf_counter() - start)
                    if name not in results:
                        results[name] = digest(Path(scratch) / "out", ordered)
                    if name == "snout" and GNU_TIME:
                        peak = f"   snout's peak {int((Path(scratch) / 'peak-kb').read_text()) // 1024} MB"
            if results[name] == results["duckdb"]:
                seconds[name] = statistics.median(times)
            elif name != "polars":
                sys.exit(f"{job.stem}: {name}'s rows differ from DuckDB's")
        for name in ratios:
            ratios[name].append(seconds[name] / min(seconds["duckdb"], seconds.get("polars", seconds["duckdb"])))
        print(
            f"{job.stem:22}"
            + "".join(f"{seconds[name]:9.2f}" if name in seconds else f"{'-':>9}" for name in engines)
            + peak,
            flush=True,
        )
    means = {name: statistics.geometric_mean(values) for name, values in ratios.items()}
    print(
        "time over the faster peer's: "
        + ", ".join(
            f"{name} {mean:.2f} by geometric mean, {max(ratios[name]):.2f} at worst" for name, mean in means.items()
        )
    )
    too_slow = options.need is not None and means["snout"] > options.need
    sys.exit(too_slow or (options.worst is not None and max(ratios["snout"]) > options.worst))


if __name__ == "__main__":
    main()
