"""Compares the translations of random pipelines with snout's executor. See docs/random-pipelines.md."""

from __future__ import annotations

import os
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pytest
from jobs import SCRIPT, Case, Outputs, printable, read_cases, rows, stored_outputs, translate_and_run
from pyspark.sql import SparkSession


def pipelines() -> list[Case]:
    """scripts/test-spark has the generator write them."""
    path = os.environ.get("RANDOM_CASES")
    return read_cases(Path(path)) if path else []


@pytest.fixture(scope="module")
def tally(request: pytest.FixtureRequest) -> Iterator[Counter[str]]:
    """How many pipelines have each outcome, which is printed after the last one."""
    counts: Counter[str] = Counter()
    yield counts
    with request.config.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
        print("\nrandom pipelines:", ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))


def run_on_the_executor(case: Case, snout: str, folder: Path) -> Outputs | None:
    """None for the rare pipeline that fails on its own data, as by dividing a bigdecimal by zero."""
    case.lay_out(folder)
    before = set(folder.rglob("*"))
    done = subprocess.run([snout, "run", SCRIPT], cwd=folder, capture_output=True, check=False)
    if b"error[job-failed]" in done.stderr:
        return None
    assert done.returncode == 0, done.stderr
    return {"stdout": printable(done.stdout), **stored_outputs(folder, before)}


@pytest.mark.parametrize("case", pipelines(), ids=lambda case: case.name)
def test_a_pipeline_gives_the_executors_rows_or_has_a_warning(
    case: Case,
    snout: str,
    spark: SparkSession,
    folder: Path,
    tmp_path_factory: pytest.TempPathFactory,
    tally: Counter[str],
) -> None:
    is_ordered = "ordered" in case.flags
    by_executor = run_on_the_executor(case, snout, tmp_path_factory.mktemp("executor"))
    if by_executor is None:
        tally["without rows to compare"] += 1
        return
    wanted = rows(by_executor, is_ordered=is_ordered)
    outcome = translate_and_run(case, snout, spark, folder)
    if outcome.outputs is None:
        tally["refused"] += 1
        return
    found = rows(outcome.outputs, is_ordered=is_ordered)
    if outcome.findings:
        tally["same but warned" if found == wanted else "different and warned"] += 1
        return
    assert found == wanted, case.inputs[SCRIPT]
    tally["same"] += 1
