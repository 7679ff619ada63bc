"""Translates a sample of the conformance cases, and compares what Spark gives with what Pig gave."""

from __future__ import annotations

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

ROOT = Path(__file__).parents[4]
sys.path.append(str(ROOT / "scripts" / "record"))

from casefile import SCRIPT, Case, printable, read_cases, stored_outputs  # noqa: E402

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
    "parquet": ["int-and-long-requested-as-long", "small-and-unsigned-ints", "dates-and-json"],
    "storage": ["jsonloader-nested-records", "pigstorage-schema-round-trip-by-name", "avrostorage-round-trip-flat"],
    "storage-more": ["jsonloader-odd-tokens", "csvexcel-stores-nested-values", "cp-and-mv-overwrite-files"],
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


def unordered(text: str) -> list[str]:
    """The lines, sorted, with the tuples of each bag sorted too."""

    def sorted_bag(bag: re.Match[str]) -> str:
        return "<" + "|".join(sorted(bag[1].split("),("))) + ">"

    changes = 1
    while changes:
        text, changes = re.subn(r"\{\(([^{}\n]*)\)\}", sorted_bag, text)
    return sorted(text.splitlines())


@pytest.mark.parametrize("case", sample(), ids=lambda case: case.id)
def test_a_translation_without_a_warning_gives_pigs_rows(
    case: Case,
    snout: str,
    spark: SparkSession,
    folder: Path,
    tmp_path_factory: pytest.TempPathFactory,
    monkeypatch: pytest.MonkeyPatch,
    capfdbinary: pytest.CaptureFixture[bytes],
) -> None:
    case.lay_out(folder)
    before, code = set(folder.rglob("*")), tmp_path_factory.mktemp("code")
    command = [snout, "translate", "--trust", "--format", "json", "--out", str(code), *case.args, SCRIPT]
    translated = subprocess.run(command, capture_output=True, check=False)
    assert translated.returncode == 0, translated.stdout + translated.stderr
    findings = [
        found["message"] for found in json.loads(translated.stdout) if found["severity"] in ("error", "warning")
    ]

    monkeypatch.syspath_prepend(code)
    monkeypatch.setattr(sys, "argv", ["script.py", *case.args])
    modules = set(sys.modules)
    try:
        runpy.run_path(str(code / "script.py"), run_name="__main__")
    finally:
        spark.catalog.clearCache()
        for name in sys.modules.keys() - modules:
            if str(code) in repr(sys.modules[name]) or name.endswith("_udfs"):
                del sys.modules[name]
    outputs = {"stdout": printable(capfdbinary.readouterr().out), **stored_outputs(folder, before)}
    wanted = {key: text for key, text in case.answers.items() if key.startswith(("stdout", "stored "))}
    assert outputs.keys() == wanted.keys()
    if not findings:
        assert {key: unordered(text) for key, text in outputs.items()} == {
            key: unordered(text) for key, text in wanted.items()
        }
