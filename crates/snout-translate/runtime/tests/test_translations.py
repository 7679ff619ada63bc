"""Translates a sample of the conformance cases, and compares what Spark gives with what Pig gave."""

from __future__ import annotations

from pathlib import Path

import pytest
from jobs import ROOT, Case, read_cases, rows, translate_and_run
from pyspark.sql import SparkSession

#: One case in so many of each topic is run.
SAMPLE = {
    "builtins": 20,
    "expressions": 20,
    "macros": 20,
    "operators": 12,
    "parameters": 25,
    "pipelines": 6,
    "storage": 12,
    "streaming": 10,
    "udf-jython": 10,
    "udf-python": 10,
}
#: The cases that each need something of the translation that no other does.
REGRESSIONS = {
    "avro": ["read-defaults", "store-with-a-codec"],
    "contracts": ["avro-default-that-does-not-fit", "avro-namespace-with-a-hyphen"],
    "operators": ["cogroup-used-as-each-kind-of-join", "join-of-inputs-whose-columns-have-the-same-names"],
    "parquet": ["int-and-long-requested-as-long", "small-and-unsigned-ints", "dates-and-json"],
    "saved-files": ["schema-file-with-an-unknown-key"],
    "storage": ["jsonloader-nested-records", "pigstorage-schema-round-trip-by-name", "avrostorage-round-trip-flat"],
    "storage-more": [
        "jsonloader-odd-tokens",
        "jsonloader-odd-encodings",
        "csvexcel-stores-nested-values",
        "cp-and-mv-overwrite-files",
    ],
}


def sample() -> list[Case]:
    chosen = []
    for topic, step in SAMPLE.items():
        cases = read_cases(ROOT / "tests" / "conformance" / "cases" / f"{topic}.cases")
        chosen += [case for case in cases if case.answers.get("run") == "ok\n"][::step]
    for topic, names in REGRESSIONS.items():
        cases = read_cases(ROOT / "tests" / "conformance" / "cases" / f"{topic}.cases")
        chosen += [next(case for case in cases if case.name == name) for name in names]
    return chosen


@pytest.mark.parametrize("case", sample(), ids=lambda case: case.id)
def test_a_translation_without_a_warning_gives_pigs_rows(
    case: Case, snout: str, spark: SparkSession, folder: Path
) -> None:
    outcome = translate_and_run(case, snout, spark, folder)
    assert outcome.outputs is not None, outcome.findings
    wanted = {key: text for key, text in case.answers.items() if key.startswith(("stdout", "stored "))}
    assert outcome.outputs.keys() == wanted.keys()
    if not outcome.findings:
        assert rows(outcome.outputs) == rows(wanted)
