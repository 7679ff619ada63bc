"""Translates a conformance case, and runs the job in the tests' Spark session."""

from __future__ import annotations

import contextlib
import io
import json
import re
import runpy
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

ROOT = Path(__file__).parents[4]
sys.path.append(str(ROOT / "scripts" / "record"))

from casefile import SCRIPT, Case, printable, read_cases, stored_outputs  # noqa: E402

__all__ = ["ROOT", "SCRIPT", "Case", "printable", "read_cases", "stored_outputs"]

#: The text of `stdout`, and of `stored FOLDER` for each output.
Outputs = dict[str, str]


@dataclass
class Outcome:
    #: The warnings and refusals.
    findings: list[str]
    #: None if the script was refused.
    outputs: Outputs | None


def translate_and_run(case: Case, snout: str, spark: SparkSession, folder: Path) -> Outcome:
    """`folder` must be empty, and be the working folder."""
    case.lay_out(folder)
    before = set(folder.rglob("*"))
    with tempfile.TemporaryDirectory() as code:
        command = [snout, "translate", "--trust", "--format", "json", "--out", code, *case.args, SCRIPT]
        translated = subprocess.run(command, capture_output=True, check=False)
        assert translated.returncode in (0, 3), translated.stdout + translated.stderr
        reported = json.loads(translated.stdout)
        findings = [found["message"] for found in reported if found["severity"] in ("error", "warning")]
        if translated.returncode == 3:
            return Outcome(findings, None)
        printed = _run(spark, code, case.args)
    return Outcome(findings, {"stdout": printable(printed), **stored_outputs(folder, before)})


def _run(spark: SparkSession, code: str, arguments: list[str]) -> bytes:
    modules, printed = set(sys.modules), io.BytesIO()
    stdout = io.TextIOWrapper(printed, "utf-8", write_through=True)
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(stdout):
        patch.syspath_prepend(code)
        patch.setattr(sys, "argv", ["script.py", *arguments])
        try:
            runpy.run_path(f"{code}/script.py", run_name="__main__")
        finally:
            spark.catalog.clearCache()
            for name in sys.modules.keys() - modules:
                if code in repr(sys.modules[name]) or name.endswith("_udfs"):
                    del sys.modules[name]
    return printed.getvalue()


def rows(outputs: Outputs, *, is_ordered: bool = False) -> dict[str, list[str]]:
    """The lines of each output, with the tuples of each bag sorted."""

    def sorted_bag(bag: re.Match[str]) -> str:
        return "<" + "|".join(sorted(bag[1].split("),("))) + ">"

    lines = {}
    for key, text in outputs.items():
        text, changes = text.replace("{}", "<empty>"), 1
        while changes:
            text, changes = re.subn(r"\{\(([^{}\n]*)\)\}", sorted_bag, text)
        lines[key] = text.splitlines() if is_ordered else sorted(text.splitlines())
    return lines
