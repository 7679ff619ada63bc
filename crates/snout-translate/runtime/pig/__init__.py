"""Pig's meanings on Spark, for the jobs that `snout translate` writes."""

from .avro_files import load_avro, store_avro
from .columnar_files import load_orc, load_parquet, load_table, store_orc, store_parquet, store_table
from .csv_files import load_csv, load_simple_csv, store_csv
from .files import cat, cd, copy_from_local, copy_to_local, cp, fs, ls, mkdir, mv, pwd, rm, rmf, sh
from .job import run
from .json_loading import load_json
from .json_storing import store_json
from .loading import load, load_lines
from .piggybank_files import COMBINED_LOG, COMMON_LOG, load_fixed_width, load_matches, load_xml, store_by_key
from .storing import dump, store
from .streaming import stream

__all__ = [
    "COMBINED_LOG",
    "COMMON_LOG",
    "cat",
    "cd",
    "copy_from_local",
    "copy_to_local",
    "cp",
    "dump",
    "fs",
    "load",
    "load_avro",
    "load_csv",
    "load_fixed_width",
    "load_json",
    "load_lines",
    "load_matches",
    "load_orc",
    "load_parquet",
    "load_simple_csv",
    "load_table",
    "load_xml",
    "ls",
    "mkdir",
    "mv",
    "pwd",
    "rm",
    "rmf",
    "run",
    "sh",
    "store",
    "store_avro",
    "store_by_key",
    "store_csv",
    "store_json",
    "store_orc",
    "store_parquet",
    "store_table",
    "stream",
]
